// What a grammar may say about a table. The functions are the registry's primitives in order, then
// `related`, then the relations; the compiler relies on that order.
#include <algorithm>
#include <charconv>
#include <numeric>

#include <fmt/format.h>

#include "grammar/vectors.hpp"
#include "semantics/columnar/column.hpp"
#include "semantics/primitive.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

std::vector<Value> values_of(const Feature& feature) {
  if (feature.type.kind == Kind::text) return transformed(feature.texts, text_value);
  return transformed(feature.numbers, [&](double number) {
    return feature.type.kind == Kind::boolean ? boolean_value(number != 0) : number_value(number);
  });
}

/// The midpoint, rounded to the fewest digits that leave it strictly between the two.
double between(double low, double high) {
  if (low < 0 && high > 0) return 0;
  const double middle = std::midpoint(low, high);
  for (int decimals = 0; decimals < std::numeric_limits<double>::max_digits10; ++decimals) {
    const std::string text = fmt::format("{:.{}e}", middle, decimals);
    double rounded = middle;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (low < rounded && rounded < high) return rounded;
  }
  return high;
}

/// Chooses `count` of the gaps between a feature's values, with about equally many rows between
/// them. A value that has more than its share of the rows counts as one share, or several chosen
/// gaps would coincide.
std::vector<std::size_t> even_gaps(const Objects& objects, const Feature& feature,
                                   std::size_t count) {
  std::vector<std::size_t> weights(feature.numbers.size());
  for (std::size_t row = 0; row < feature.codes.size(); ++row) {
    // Even a row that counts no times has a value, which needs a weight to get a place.
    if (feature.codes[row] != kMissing)
      weights[feature.codes[row]] += std::max(1U, objects.repeats_of(row));
  }
  std::vector<std::size_t> commonest = weights;
  std::ranges::sort(commonest, std::ranges::greater());
  std::size_t shares = count + 1;
  std::size_t rows = std::reduce(weights.begin(), weights.end());
  for (const std::size_t weight : commonest) {
    if (weight * shares <= rows) break;
    rows -= weight;
    --shares;
  }
  // Weights are scaled by `shares`, so that one share is the whole number `rows`.
  for (std::size_t& weight : weights) weight = std::min(weight * shares, rows);
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  std::vector<std::size_t> gaps;
  gaps.reserve(count);
  for (std::size_t i = 1; i <= count; ++i) {
    gaps.push_back(std::ranges::lower_bound(weights, i * rows) - weights.begin());
  }
  return gaps;
}

std::vector<Value> thresholds_of(const Objects& objects, const Feature& feature, std::size_t most) {
  const std::vector<double>& levels = feature.numbers;
  if (feature.type.kind == Kind::text || levels.size() < 2) return {};
  // Gap i lies above level i.
  std::vector<std::size_t> gaps;
  if (levels.size() - 1 <= most) {
    gaps.resize(levels.size() - 1);
    std::iota(gaps.begin(), gaps.end(), std::size_t{0});
  } else {
    gaps = even_gaps(objects, feature, most);
  }
  return transformed(
      gaps, [&](std::size_t gap) { return number_value(between(levels[gap], levels[gap + 1])); });
}

Value call_on_constants(const Primitive& primitive, std::span<const Value> arguments) {
  Strings strings;
  const auto cells =
      transformed(arguments, [&](const Value& value) { return strings.cell_of(value); });
  const auto columns = transformed(cells, [](const double& cell) { return &cell; });
  double result = kUndefined;
  call_primitive(primitive, {columns, 1, &result, strings}, limit_of(primitive.result));
  return strings.value_of(result, primitive.result);
}

}  // namespace

Vocabulary make_vocabulary(const Objects& objects, const Registry& registry,
                           std::size_t max_thresholds) {
  Vocabulary vocabulary{.has_scenes = !objects.scenes.empty()};
  for (const Feature& feature : objects.features) {
    vocabulary.columns.push_back({feature.name, feature.type, feature.categorical,
                                  [&feature] { return values_of(feature); },
                                  [&objects, &feature, max_thresholds] {
                                    return thresholds_of(objects, feature, max_thresholds);
                                  },
                                  contains(feature.codes, kMissing)});
  }
  for (const Primitive& primitive : registry.primitives()) {
    vocabulary.functions.push_back({primitive.name,
                                    primitive.parameters,
                                    primitive.result,
                                    {},
                                    primitive.domain,
                                    primitive.yields_name,
                                    primitive.usage,
                                    primitive.reads_cells,
                                    primitive.is_random()});
    if (!primitive.apply) continue;
    vocabulary.functions.back().call = [&primitive](std::span<const Value> arguments) {
      return call_on_constants(primitive, arguments);
    };
  }
  const Type object{Kind::object};
  vocabulary.functions.push_back({"related", {{Kind::text}, object, object}, {Kind::boolean}});
  for (const Relation& relation : objects.relations) {
    vocabulary.functions.push_back({relation.name, {object, object}, {Kind::boolean}});
    vocabulary.relations.push_back(relation.name);
  }
  return vocabulary;
}

}  // namespace gramarye

#include "semantics/crossing.hpp"

#include <fmt/format.h>

#include "data/features.hpp"
#include "grammar/vectors.hpp"
#include "semantics/grouping.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostCombinations = 1'000'000;

/// Its levels must all be things already.
void take_things_as_levels(Feature& feature, const Things& things) {
  std::vector<std::string> names = things.texts;
  names.resize(things.count);
  std::ranges::sort(names);
  for (std::uint32_t& code : feature.codes) {
    if (code != kMissing)
      code = std::ranges::lower_bound(names, feature.texts[code]) - names.begin();
  }
  feature.texts = std::move(names);
}

}  // namespace

std::vector<std::uint32_t> thing_columns(const Grammar& grammar, const Registry& registry) {
  std::vector<std::uint32_t> columns;
  for_each_term(grammar, [&](const Expr& term) {
    if (intrinsic_of(term, registry) != Intrinsic::thing || term.args[0].op != Op::column) return;
    append_new(columns, std::array{term.args[0].index});
  });
  return columns;
}

Objects cross_columns(const Grammar& grammar, const Registry& registry, const Objects& objects) {
  if (looks_beyond_x(grammar)) {
    throw InputError("the likelihood `referents` needs rules that read only the columns of `x`");
  }
  Objects crossed{.rows = objects.rows, .features = objects.features, .things = objects.things};
  for (const std::uint32_t column : thing_columns(grammar, registry)) {
    take_things_as_levels(crossed.features[column], *objects.things);
  }
  const std::vector<bool> read = columns_read(grammar, objects);
  std::size_t combinations = 1;
  std::vector<std::size_t> strides;
  for (std::size_t i = 0; i < read.size(); ++i) {
    strides.push_back(combinations);
    if (read[i]) combinations *= level_count(crossed.features[i]);
    if (combinations <= kMostCombinations) continue;
    throw InputError(fmt::format(
        "the columns that the rules read have over {} combinations, too many for `referents`",
        kMostCombinations));
  }
  crossed.rows += combinations;
  for (std::size_t i = 0; i < read.size(); ++i) {
    Feature& feature = crossed.features[i];
    for (std::size_t row = 0; row < combinations; ++row) {
      feature.codes.push_back(read[i] ? row / strides[i] % level_count(feature) : kMissing);
    }
  }
  return crossed;
}

}  // namespace gramarye

// Outputs from an open set. No list of statistics could name every value, so predictions are read
// from the posterior's trees (jobs/infer/value_predictions.hpp). The statistics here serve only to
// tell a sampler when those have settled: they are a few bits of a hash of each output.
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/exec/work_costs.hpp"
#include "data/features.hpp"
#include "data/formatting.hpp"
#include "data/list_cells.hpp"
#include "grammar/vectors.hpp"
#include "semantics/outputs/categorical_output.hpp"
#include "semantics/strings.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kHashBits = 4;

std::string shown_value(const std::string& value) {
  constexpr std::size_t kWidest = 32;
  return value.empty() ? std::string(kEmptyText) : shorten(value, kWidest);
}

/// Adds the column's labels to the classes, which are spelled as predictions are.
/// `empty_text`, unless it is empty itself, is how a cell spells the text with no characters.
std::vector<double> code_values(const LabelColumn& source, const Type& type,
                                std::string_view empty_text, Labels& labels) {
  if (!source.column) return {};
  const Column& column = source.table->columns[*source.column];
  std::optional<ColumnNumbers> numbers;
  if (type.depth == 0 && type.kind != Kind::text) {
    numbers = require_numbers(*source.table, *source.column, "the grammar's rules give numbers");
  }
  std::map<std::string, double> index;
  for (const std::string& name : labels.classes) index.emplace(name, index.size());
  std::vector<double> by_level(column.levels.size(), kUndefined);
  for (std::size_t level = 0; level < by_level.size(); ++level) {
    if (column.levels[level].empty()) continue;
    Value value = type.depth > 0 ? require_list(*source.table, *source.column, level, type.kind)
                  : numbers
                      ? number_value(numbers->values[level].value_or(kUndefined))
                      : text_value(column.levels[level] == empty_text ? "" : column.levels[level]);
    const auto [entry, fresh] = index.try_emplace(to_cell(value), index.size());
    by_level[level] = entry->second;
    if (!fresh) continue;
    labels.classes.push_back(entry->first);
    labels.values.push_back(std::move(value));
  }
  return transformed(column.codes, [&](std::uint32_t level) { return by_level[level]; });
}

class ValueOutput : public OutputKind {
 public:
  [[nodiscard]] std::string_view name() const override { return "values"; }
  [[nodiscard]] bool is_open() const override { return true; }

  Labels code_labels(const LabelSource& source,
                     std::vector<std::string>& /*warnings*/) const override {
    Labels labels;
    labels.data = code_values(source.data, label_type(source.rule), empty_text(), labels);
    labels.test = code_values(source.test, label_type(source.rule), empty_text(), labels);
    return labels;
  }

  [[nodiscard]] std::size_t statistics_per_object(const Statistics& /*statistics*/) const override {
    return kHashBits;
  }
  std::uint64_t accumulate(const Statistics& statistics, const Outputs& outputs,
                           const LabelNoise& /*learned*/, double weight,
                           std::span<double> sums) const override {
    std::size_t outcomes = 0;
    for (std::size_t object = 0; object < statistics.objects; ++object) {
      outputs.for_each_outcome(object, [&](const Outcome& outcome) {
        const std::uint64_t hash =
            mix(1, outputs.strings->hash_of(outcome.cell, statistics.rule)) >> 32U;
        for_each_bit(hash % (1U << kHashBits), object * kHashBits,
                     [&](std::size_t at) { sums[at] += weight * outcome.probability; });
        ++outcomes;
      });
    }
    return cost::kTextFingerprint(outcomes);
  }
  void predict(std::span<const RowMeans> /*parts*/, Prediction& /*prediction*/) const override {
    throw std::logic_error("values from an open set are predicted from trees");
  }

  [[nodiscard]] Estimate error(const Prediction& prediction) const override {
    const Estimate right = prediction.observed_entry.estimate;
    return {1 - right.value, right.mcse};
  }
  [[nodiscard]] std::optional<double> probability_correct(
      const Prediction& prediction) const override {
    return prediction.observed_entry.estimate.value;
  }
  [[nodiscard]] std::vector<Measurement> score(
      std::span<const Prediction* const> predictions) const override {
    double right = 0;
    double loss = 0;
    for (const Prediction* prediction : predictions) {
      right += prediction->hit ? 1 : 0;
      loss -= prediction->log_observed;
    }
    const auto count = static_cast<double>(predictions.size());
    return accuracy_and_log_loss(right / count, loss / count);
  }

  void add_fields(const Prediction& prediction, std::span<const std::string> classes,
                  Json& row) const override {
    const bool answered = !prediction.values.empty();
    const Prediction::Entry first = answered ? prediction.entries[0] : Prediction::Entry{};
    row["probability"] = first.estimate.value;
    row["mcse"] = first.estimate.mcse;
    row["predicted"] = answered ? Json(prediction.values[0]) : Json();
    row["observed"] = prediction.observed >= 0
                          ? Json(classes[static_cast<std::size_t>(prediction.observed)])
                          : Json();
    row["label_probability"] = first.label_probability;
    row["unanswered"] = prediction.unanswered;
    Json& values = row["values"] = Json::array();
    for (std::size_t i = 0; i < prediction.values.size(); ++i) {
      const Estimate& estimate = prediction.entries[i].estimate;
      values.push_back({{"value", prediction.values[i]},
                        {"probability", estimate.value},
                        {"mcse", estimate.mcse}});
    }
  }
  [[nodiscard]] std::vector<std::string> headings(
      std::span<const std::string> /*classes*/) const override {
    return {"label", "predicted", "probability", "undefined"};
  }
  [[nodiscard]] std::vector<std::string> cells(
      const Prediction& prediction, std::span<const std::string> classes) const override {
    const std::string label =
        prediction.observed >= 0
            ? shown_value(classes[static_cast<std::size_t>(prediction.observed)])
            : "";
    if (prediction.values.empty()) return {label, "none"};
    return {label, shown_value(prediction.values[0]), with_error(prediction.entries[0].estimate),
            three_decimals(prediction.unanswered)};
  }

 private:
  [[nodiscard]] virtual std::string_view empty_text() const { return {}; }
};

class DistributionOutput final : public ValueOutput {
 public:
  [[nodiscard]] std::string_view name() const override { return "distributions"; }

  [[nodiscard]] bool allows(const Outputs& outputs, std::size_t object,
                            double label) const override {
    return contains(outputs.distributions[object], label, &Outcome::cell);
  }

  void add_fields(const Prediction& prediction, std::span<const std::string> classes,
                  Json& row) const override {
    ValueOutput::add_fields(prediction, classes, row);
    row["observed_probability"] = prediction.observed_entry.estimate.value;
    row["cut_off"] = prediction.cut_off;
  }
  [[nodiscard]] std::vector<std::string> headings(
      std::span<const std::string> /*classes*/) const override {
    return {"label", "P(label)", "likeliest", "P(likeliest)", "cut off"};
  }
  [[nodiscard]] std::vector<std::string> cells(
      const Prediction& prediction, std::span<const std::string> classes) const override {
    std::vector<std::string> row = ValueOutput::cells(prediction, classes);
    row.resize(3);
    row.insert(row.begin() + 1,
               prediction.observed >= 0
                   ? fmt::format("{:.3g}", prediction.observed_entry.estimate.value)
                   : "");
    row.push_back(three_decimals(prediction.cut_off));
    return row;
  }

 private:
  [[nodiscard]] std::string_view empty_text() const override { return kEmptyText; }
};

class ReferentOutput final : public ValueOutput {
 public:
  [[nodiscard]] std::string_view name() const override { return "referents"; }

  [[nodiscard]] Type label_type(const Type& rule) const override { return {rule.kind}; }
  [[nodiscard]] bool allows(const Outputs& outputs, std::size_t object,
                            double label) const override {
    const double cell = outputs.cells[object];
    return !std::isnan(cell) && contains(outputs.strings->list(cell), label);
  }

  void add_fields(const Prediction& prediction, std::span<const std::string> classes,
                  Json& row) const override {
    ValueOutput::add_fields(prediction, classes, row);
    // What is predicted is a list, which no label is.
    row.erase("label_probability");
    row["observed_probability"] = prediction.observed_entry.estimate.value;
  }
};

}  // namespace

const OutputKind& value_output() { return instance<ValueOutput>(); }
const OutputKind& distribution_output() { return instance<DistributionOutput>(); }
const OutputKind& referent_output() { return instance<ReferentOutput>(); }

}  // namespace gramarye

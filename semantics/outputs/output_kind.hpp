// The seam between what rules give and everything that depends on it. An output kind codes the
// labels, adds up rules' outputs, makes predictions of those sums, and scores and shows them. Each
// likelihood names the kind that it scores.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "core/posterior.hpp"
#include "data/dataset.hpp"
#include "data/labels.hpp"
#include "semantics/columnar/column.hpp"

namespace gramarye {

using Json = nlohmann::ordered_json;
class OutputKind;

/// The distribution of a new label, given a rule. The chance of a class (for a Boolean rule, of a
/// positive label) is `base`, plus `gain` if the rule gives it. The default is no noise.
struct LabelNoise {
  double base = 0;
  double gain = 1;
  /// In place of those, for a rule that gives a leaf: the statistics of an object in each leaf.
  std::vector<double> leaves;
};

/// Where numeric labels lie, so that statistics of them can be of order one.
struct LabelScale {
  double centre = 0;
  double spread = 1;
};

/// Finds which class an output cell is.
class ClassIndex {
 public:
  explicit ClassIndex(std::span<const double> cells = {});
  /// -1 if it is none of them.
  [[nodiscard]] std::ptrdiff_t find(double cell) const;
  [[nodiscard]] std::size_t size() const { return sorted_.size(); }

 private:
  std::vector<std::pair<double, std::ptrdiff_t>> sorted_;
};

/// The numbers that are averaged over a posterior's rules to predict a table. Rows that no rule can
/// tell apart are one object, and share theirs.
struct Statistics {
  const OutputKind* kind = nullptr;
  std::size_t objects = 0;
  std::vector<std::uint32_t> object_of_row;
  ClassIndex classes;
  LabelScale scale;
  /// None if it is learned, and so differs from rule to rule.
  std::optional<LabelNoise> noise;
  /// The type of the outputs.
  Type rule;

  [[nodiscard]] std::size_t per_object() const;
  [[nodiscard]] std::size_t size() const { return objects * per_object(); }
  /// Where a row's statistics start.
  [[nodiscard]] std::size_t first(std::size_t row) const {
    return object_of_row[row] * per_object();
  }
};

/// One of the posteriors that an answer is made of: one category of two, or one class against the
/// rest.
struct Component {
  /// The class that a Boolean rule is to pick out; none if the rule gives the label itself.
  std::optional<std::size_t> category;
  /// Its share of a mixture; 1 for each class against the rest, which are no mixture.
  double weight = 1;

  /// Of two classes: whether its rules pick out the one that is not the concept.
  [[nodiscard]] bool opposite() const { return category == 0; }
};

/// The means of one row's statistics, under one component's posterior.
struct RowMeans {
  Component component;
  const Statistics* statistics = nullptr;
  /// Empty if no rule was found.
  std::span<const Estimate> means;
};

/// What is predicted of one row. NaN stands for what is not known.
struct Prediction {
  struct Entry {
    Estimate estimate{kUndefined, kUndefined};
    /// The chance that a new label is this class, noise included.
    double label_probability = kUndefined;
  };

  std::string id;
  /// The row's label, coded as in Labels.
  double observed = kUndefined;
  /// The probability of the concept, the mean, or the probability of each class.
  std::vector<Entry> entries;
  /// The share of the posterior that gives the row no number, or none of the classes.
  double unanswered = kUndefined;
  /// The least probability at which the concept is predicted.
  double cutoff = 0.5;
  /// How many times the row counts in a score.
  std::uint32_t repeats = 1;

  // For outputs from an open set.

  /// The likeliest values as cells, best first, with an entry for each. If the rules give none,
  /// there is one entry of probability 0.
  std::vector<std::string> values;
  /// Of the row's label, however unlikely: the chance that the rule gives it, the log of the chance
  /// that a new label is it, and whether it is the likeliest value.
  Entry observed_entry;
  double log_observed = kUndefined;
  bool hit = false;
  /// The mean probability of the runs that a limit cut off, for programs that make random choices.
  double cut_off = 0;

  [[nodiscard]] bool known() const { return std::isfinite(entries[0].estimate.value); }
  /// If so, no class or number is predicted.
  [[nodiscard]] bool mostly_unanswered() const { return unanswered > 0.5; }
};

/// One measure of how well some rows were predicted.
struct Measurement {
  /// Its key in JSON.
  std::string name;
  double value = kUndefined;
  /// As in "accuracy 95.0%"; empty to leave it out of the text.
  std::string text;
};

/// Kinds have no state, and last as long as the program.
class OutputKind {
 public:
  virtual ~OutputKind() = default;
  /// The "task" of results and saved runs.
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// Whether a rule's output may be any value of its type. Predictions then come from the
  /// posterior's trees, and a saved run keeps no classes.
  [[nodiscard]] virtual bool is_open() const { return false; }
  /// The type of a label, where rules have this type.
  [[nodiscard]] virtual Type label_type(const Type& rule) const { return rule; }
  /// For a kind whose rules give labels: whether a rule's output on an object can be, or holds,
  /// this label.
  [[nodiscard]] virtual bool allows(const Outputs& outputs, std::size_t object,
                                    double label) const {
    return outputs.at(object) == label;
  }
  /// Whether it heeds Prediction::cutoff.
  [[nodiscard]] virtual bool has_cutoff() const { return false; }

  // Coding labels. By default they are numbers, and there are no classes.

  /// The kind that serves these labels, where that depends on how many classes they have.
  [[nodiscard]] virtual const OutputKind& for_labels(const LabelSource& source) const;
  /// The same, once they are coded as this many Labels::values.
  [[nodiscard]] virtual const OutputKind& for_classes(std::size_t /*classes*/) const {
    return *this;
  }
  virtual Labels code_labels(const LabelSource& source, std::vector<std::string>& warnings) const;
  /// Another table's labels, coded as `labels` were.
  virtual std::vector<double> code_like(const Labels& labels, const LabelColumn& column,
                                        std::vector<std::string>& warnings) const;
  /// Whether it could have made the classes that a saved run holds, for rules of this type.
  [[nodiscard]] virtual bool could_have_coded(const Labels& labels, const Type& rule) const;
  /// By default one. The concept comes first.
  [[nodiscard]] virtual std::vector<Component> components(const Labels& labels) const;
  [[nodiscard]] virtual LabelScale scale_of(std::span<const Observation> examples) const;

  // Accumulating predictions.

  /// How many statistics an object has. Each must be of order one, and linear in a rule's noise.
  [[nodiscard]] virtual std::size_t statistics_per_object(const Statistics& statistics) const = 0;
  /// Adds `weight` times a rule's statistics to `sums`, object by object, and returns the work
  /// done. `learned` is the rule's own noise, if `statistics` has none.
  virtual std::uint64_t accumulate(const Statistics& statistics, const Outputs& outputs,
                                   const LabelNoise& learned, double weight,
                                   std::span<double> sums) const = 0;
  /// True if an object's one statistic is whether the rule holds, which an evaluator can add up
  /// without calling `accumulate`.
  [[nodiscard]] virtual bool counts_truths(const Statistics& /*statistics*/) const { return false; }
  /// How many entries a prediction has.
  [[nodiscard]] virtual std::size_t entries(const Labels& /*labels*/) const { return 1; }
  /// Fills in a prediction's entries. There is a part for each component, and each has means.
  virtual void predict(std::span<const RowMeans> parts, Prediction& prediction) const = 0;

  // Scoring predictions that are known, of rows that have labels.

  /// None unless labels are classes, and one of them is predicted.
  [[nodiscard]] virtual std::optional<std::size_t> predicted_class(
      const Prediction& /*prediction*/) const {
    return std::nullopt;
  }
  /// What a learning curve averages.
  [[nodiscard]] virtual Estimate error(const Prediction& prediction) const = 0;
  /// The probability that the rule gives the row's label, if labels are classes.
  [[nodiscard]] virtual std::optional<double> probability_correct(
      const Prediction& prediction) const;
  [[nodiscard]] virtual std::vector<Measurement> score(
      std::span<const Prediction* const> predictions) const = 0;

  // Showing predictions, known or not. `classes` are the names in Labels.

  /// Adds keys to the row's JSON object, which are also its columns in CSV.
  virtual void add_fields(const Prediction& prediction, std::span<const std::string> classes,
                          Json& row) const = 0;
  /// For the terminal, after the id: the label first, and at most six in all.
  [[nodiscard]] virtual std::vector<std::string> headings(
      std::span<const std::string> classes) const = 0;
  [[nodiscard]] virtual std::vector<std::string> cells(
      const Prediction& prediction, std::span<const std::string> classes) const = 0;
};

template <class Output>
const OutputKind& instance() {
  static const Output kKind;
  return kKind;
}

/// A Boolean rule picks out the concept from the rest.
const OutputKind& concept_output();
/// A Boolean rule for each class.
const OutputKind& one_vs_rest_output();
/// One rule gives the class.
const OutputKind& class_output();
const OutputKind& number_output();
/// One rule gives a list, a text or a number, which need not be among the labels.
const OutputKind& value_output();
/// The same, but the rule makes random choices, and so gives a distribution of those.
const OutputKind& distribution_output();
/// One rule gives the list of things that a label may be.
const OutputKind& referent_output();
/// A rule gives a leaf, whose examples predict a class or a number. This is the kind for two
/// classes, and it leads to the others.
const OutputKind& leaf_output();

}  // namespace gramarye

// A grammar, a table and a likelihood, put together as a model that the core can run.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/model.hpp"
#include "grammar/load.hpp"
#include "semantics/dataset.hpp"

namespace gramarye {

class Registry;

/// What a rule says of an object, which the likelihood decides. It sets the statistics of each
/// predicted object:
enum class Output {
  boolean,  ///< one: whether the rule holds
  classes,  ///< one for each of Observations::classes: whether the rule gives that class
  real,     ///< three, all 0 if it is undefined: (value - centre) / scale; 1; value / far_scale
};

/// The distribution of a new label, given a rule. The chance of a class (for a Boolean rule, of a
/// positive label) is `base`, plus `gain` if the rule gives it. The default is no noise.
struct LabelNoise {
  double base = 0;
  double gain = 1;
};

/// The noise that the labels suggest, if a certain rule is the true one.
struct RuleNoise {
  LabelNoise label;
  /// The likelihood's first parameters, of which only those that are `unknown` mean anything.
  std::array<double, 2> parameters{};
};

/// All must outlive the model.
struct ModelInputs {
  const Grammar& grammar;
  const Registry& registry;
  const Directive& likelihood;
  const Objects& data;
  const Observations& observations;
  /// The rows to predict: `data` itself, or a table with the same features in the same order.
  const Objects& predicted;
};

class TableModel : public Model {
 public:
  [[nodiscard]] virtual Output output() const = 0;
  /// Where a predicted row's statistics start. Rows that no rule can tell apart share theirs.
  [[nodiscard]] virtual std::size_t first_statistic(std::size_t row) const = 0;
  /// Without a `label_noise`, those that Output lists are followed by each of them times the
  /// rule's `gain`, and then by its `base`.
  [[nodiscard]] virtual std::size_t statistics_per_row() const = 0;
  /// None if it is learned, and so differs from rule to rule.
  [[nodiscard]] virtual std::optional<LabelNoise> label_noise() const = 0;
  /// For a likelihood with an `unknown` parameter, given all the trials.
  [[nodiscard]] virtual std::vector<RuleNoise> learn_noise(
      std::span<const Derivation* const> rules) const = 0;
  /// For real outputs: the labels' mean and spread.
  [[nodiscard]] virtual double centre() const = 0;
  [[nodiscard]] virtual double scale() const = 0;
  /// A value far smaller than the centre is lost in their difference, so it is also summed as it
  /// is, on a scale so large that it has no say in when a run stops.
  [[nodiscard]] double far_scale() const { return scale() * 0x1p40; }
};

/// Throws InputError if the likelihood is unknown, has a bad parameter or does not suit the
/// grammar's type, or if evaluation would take more memory or work than the limits allow.
std::unique_ptr<TableModel> make_model(const ModelInputs& inputs);

/// Applies finished rules to a table, for summaries. Not thread-safe.
class RuleRunner {
 public:
  RuleRunner(const Grammar& grammar, const Registry& registry, const Objects& objects);
  ~RuleRunner();

  /// The rule's value on each row, NaN where undefined: 1 or 0, a number, or for a rule that gives
  /// text the index of that text in `classes` (-1 if absent). Valid until the next call.
  std::span<const double> values(const Derivation& rule, std::span<const Value> classes = {});
  /// Equal for rules that agree on every row. Far cheaper than `values`.
  std::uint64_t fingerprint(const Derivation& rule);
  /// Whether it gives every row the same value, or is undefined on all.
  bool is_constant(const Derivation& rule);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gramarye

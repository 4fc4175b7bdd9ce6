// A grammar, a table and a likelihood, put together as a model that the core can run.
#pragma once

#include <cstdint>
#include <memory>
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
  real,     ///< two: (value - centre) / scale, or 0 if undefined; and whether it is defined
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
  /// For real outputs: the labels' mean and spread.
  [[nodiscard]] virtual double centre() const = 0;
  [[nodiscard]] virtual double scale() const = 0;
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

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gramarye

// Applies finished rules to a table, for summaries and predictions.
#pragma once

#include "semantics/back_end.hpp"
#include "semantics/grouping.hpp"

namespace gramarye {

/// Not thread-safe.
class RuleRunner {
 public:
  RuleRunner(const Grammar& grammar, const Registry& registry, const Objects& objects,
             std::span<const Value> classes = {});
  /// On a back end that is already made.
  RuleRunner(const Grammar& grammar, std::shared_ptr<const BackEnd> back_end,
             std::vector<std::uint32_t> object_of_row)
      : grammar_(grammar),
        groups_{.group_of = std::move(object_of_row)},
        back_end_(std::move(back_end)),
        runner_(back_end_->runner()) {}

  /// On the objects of `layout`. Valid until the next call.
  Outputs outputs(const Derivation& rule) { return runner_->outputs(make_tree(grammar_, rule)); }
  /// The rule's cell on each row, NaN where it is undefined. A Boolean is 1 or 0.
  std::vector<double> values(const Derivation& rule);
  [[nodiscard]] std::uint32_t object_of(std::size_t row) const { return groups_.group_of[row]; }
  /// Whether its outputs allow an example, whose label is one of its classes.
  [[nodiscard]] bool allows(const OutputKind& kind, const Outputs& given,
                            const Observation& example) const {
    return kind.allows(given, object_of(example.row),
                       back_end_->class_cells[static_cast<std::size_t>(example.label)]);
  }
  /// Equal for rules that agree on every row. Far cheaper than `values`.
  std::uint64_t fingerprint(const Derivation& rule) {
    return runner_->fingerprint(make_tree(grammar_, rule));
  }
  /// That of finding its outputs, in the units of Evaluator::work.
  std::uint64_t work_of(const Derivation& rule) {
    runner_->take_work();
    outputs(rule);
    return runner_->take_work();
  }
  /// Of the statistics that predict this table.
  [[nodiscard]] Statistics layout(const OutputKind& kind, std::optional<LabelNoise> noise,
                                  LabelScale scale = {}) const;
  [[nodiscard]] const BackEnd& back_end() const { return *back_end_; }

 private:
  const Grammar& grammar_;
  Grouping groups_;
  std::shared_ptr<const BackEnd> back_end_;
  std::unique_ptr<TreeRunner> runner_;
};

}  // namespace gramarye

// The interpreter back end: it runs a tree on one object at a time. That is slower than columns,
// but lazy, so a rule may call itself, and a binder may run over any list.
#pragma once

#include "semantics/back_end.hpp"
#include "semantics/interpreter/runs.hpp"
#include "semantics/interpreter/word_cache.hpp"

namespace gramarye::interpreter {

struct Interpreted final : BackEnd {
  Interpreted(const Grammar& grammar, const Registry& registry, const Objects& objects,
              std::vector<std::uint32_t> object_rows, std::span<const Value> classes);
  Interpreted(const Interpreted&) = delete;
  Interpreted& operator=(const Interpreted&) = delete;

  [[nodiscard]] std::unique_ptr<TreeRunner> runner() const override;
  [[nodiscard]] MakeEvaluator evaluators(const BackEnd& predicted,
                                         const Statistics& statistics) const override;
  [[nodiscard]] std::unique_ptr<Evaluator> search_evaluator(
      std::shared_ptr<const Likelihood> likelihood, const Statistics& statistics) const override;
  [[nodiscard]] const Strings& strings() const override { return code.strings; }

  [[nodiscard]] std::span<const double> inputs_of(std::size_t object) const {
    return std::span(inputs).subspan(object * code.inputs.size(), code.inputs.size());
  }

  ProgramCode code;
  /// For each object, the inputs outside any self-call.
  std::vector<double> inputs;
  /// Whether `class_cells` are values that a rule could give.
  bool labels_are_outputs = true;
  /// For probes of a stochastic grammar, whose parts make texts of their own.
  std::vector<double> made_up_texts;
};

/// Runs whole trees on the objects of a back end.
class ProgramRunner final : public TreeRunner {
 public:
  explicit ProgramRunner(const Interpreted& back_end);

  Outputs outputs(TreeView tree) override;
  std::uint64_t fingerprint(TreeView tree) override;
  std::uint64_t take_work() override { return std::exchange(machine.work, 0); }

  double run(TreeView tree, std::size_t object) {
    return machine.run(tree, back_end_.rows[object], back_end_.inputs_of(object));
  }
  /// Folds the contents of a cell of the machine's into a running hash.
  std::uint64_t hash_cell(std::uint64_t hash, double cell, const Type& type);

  /// The same for a distribution, so that the order and the rounding of its outcomes do not count.
  std::uint64_t hash_outcomes(std::uint64_t hash, const Type& type);
  /// Readies `runs` for its first pass.
  void start_runs(TreeView tree, std::size_t object) {
    runs.start(tree, type_, back_end_.rows[object], back_end_.inputs_of(object));
  }

  Machine machine;
  Runs runs{machine};

 private:
  /// With any list interned.
  double cell_on(TreeView tree, std::size_t object);
  /// Takes `runs` through all of its passes.
  void follow_runs(TreeView tree, std::size_t object);
  Outputs distributions(TreeView tree);

  const Interpreted& back_end_;
  const Type& type_;
  std::vector<double> cells_;
  Buffer planes_;
  std::optional<WordCache> words_;
  std::vector<std::vector<Outcome>> distributions_;
  /// What those refer to.
  Strings outcome_strings_;
};

}  // namespace gramarye::interpreter

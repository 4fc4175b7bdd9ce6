// Runs a tree on one object. Calls of children and self-calls go on the machine's own stack, and
// the grammar's limits bound that, so no program can exhaust its host's stack, time or memory.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "core/tree.hpp"
#include "semantics/interpreter/code.hpp"

namespace gramarye::interpreter {

/// Never shared between threads.
class Machine {
 public:
  explicit Machine(const ProgramCode& code);

  /// The tree's value on a row, given the inputs and any variables that are free in it. NaN if it
  /// is undefined or passes a limit. A list is valid until the next run.
  double run(TreeView tree, std::uint32_t row, std::span<const double> inputs);
  /// An input's value outside any self-call.
  Value first_input(std::size_t input, std::uint32_t row);
  void set_variable(std::uint32_t variable, double cell) {
    registers_[code_.register_of(variable)] = cell;
  }
  /// Drops the text that runs have made, if there is much. That changes its cells.
  void forget_text();
  /// How often it has.
  [[nodiscard]] std::uint64_t times_forgotten() const { return times_forgotten_; }

  /// If set, a self-call does not run the rule, and this gives its value from the new inputs.
  std::function<double(std::span<const double>)> stand_in;
  ListStore lists;
  Strings strings;
  /// In the units of Evaluator::work.
  std::uint64_t work = 0;
  /// Gains a bit for each rule of a lexicon that is run. The last bit stands for all later rules.
  Word rules_run = 0;

 private:
  /// It takes a stochastic program's runs through their pauses.
  friend class Runs;

  /// Where a run stands.
  struct Position {
    /// Of the stack.
    std::uint32_t height = 0;
    std::uint32_t next = 0;
    std::uint32_t node = 0;
  };
  struct CachedCall {
    const Primitive* primitive = nullptr;
    std::array<double, 2> arguments{};
    double result = 0;
    std::uint64_t steps = 0;
  };

  void begin(const Node* tree, std::uint32_t row, std::uint64_t most_steps);
  /// The start of a run that leaves `height` cells of the stack alone.
  Position open_frame(std::uint32_t height, std::uint32_t start);
  /// Goes on to a pause or to `halt`, and returns that instruction; null if a limit is passed.
  const Instruction* advance(Position& at);
  double execute(const Node* tree, std::uint32_t start, std::uint32_t row);
  std::uint32_t dispatch(const Instruction& step, std::uint32_t otherwise);
  double call_cached(const Instruction& step, double* arguments);
  double* make_room(double* top);
  double call_primitive_on(const Instruction& step, const double* arguments);
  double combine(const Instruction& step, double* arguments);
  [[nodiscard]] double related(const double* arguments) const;
  double reduce(const Instruction& step, double list);
  double first_total(const Instruction& step, double list);
  bool take_in(const Instruction& step, double* frame, double value);

  const ProgramCode& code_;
  std::vector<double> registers_;
  std::vector<double> stack_;
  const Node* tree_ = nullptr;
  std::uint32_t row_ = 0;
  /// Besides those of `lists`.
  std::uint64_t steps_ = 0;
  std::uint64_t most_steps_ = 0;
  /// The runs of stochastic programs join the same few texts again and again.
  std::vector<CachedCall> cache_;
  std::vector<Word> marks_;
  std::uint64_t times_forgotten_ = 0;
};

}  // namespace gramarye::interpreter

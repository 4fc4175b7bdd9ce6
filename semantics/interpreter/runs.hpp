// The distribution of a stochastic program, from all of its runs that are probable enough. The runs
// of one call are followed depth first. Those that end alike are merged, and the call's outcomes go
// in a table, so that to its callers it is a single choice.
//
// It works in passes, each with a lower cutoff than the last. Every pass leaves a distribution that
// is nowhere above the true one, so a hopeless program can be dropped after the first. The order of
// the work depends on the tree alone, and so do the results, to the last bit.
#pragma once

#include <optional>

#include "semantics/interpreter/machine.hpp"
#include "semantics/interpreter/position_table.hpp"

namespace gramarye::interpreter {

/// Self-calls of a stochastic program nest on the host's stack, so they may go no deeper.
inline constexpr std::uint32_t kDeepestRandomCall = 2000;

class Runs {
 public:
  explicit Runs(Machine& machine)
      : limits(machine.code_.grammar.limits), machine_(machine), code_(machine.code_) {}

  /// The grammar's, unless a search lowers them.
  ProgramLimits limits;

  /// The tree may be part of a rule, whose values have this type. It must outlive the passes.
  void start(TreeView tree, const Type& type, std::uint32_t row, std::span<const double> inputs);
  /// Makes one more pass. False if the limits allow none, or there is nothing more to find.
  bool deepen();

  /// Likeliest first. A list's cell is one of the machine's strings.
  [[nodiscard]] std::span<const Outcome> outcomes() const { return outcomes_; }
  /// No less than further passes could add to those.
  [[nodiscard]] double unexplored() const { return unexplored_; }
  /// Whether `deepen` is known to have nothing more to do.
  [[nodiscard]] bool finished() const { return finished_; }

 private:
  /// How a run ends, or one way for a choice to go.
  struct Ending {
    double cell = 0;
    double probability = 0;
    /// What `recall` has drawn by then: the last of a chain of `memories_`, or 0.
    std::uint32_t memory = 0;
    /// Breaks ties.
    std::uint32_t order = 0;
  };
  /// Some of `endings_`, likeliest first.
  struct Options {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    double total = 0;
    /// The probability of the runs that fell below the cutoff.
    double unexplored = 0;
    bool too_deep = false;
  };
  struct Call {
    Options options;
    /// Those with which it was worked out, and the cutoff of the innermost such call under way.
    double cutoff = HUGE_VAL;
    std::uint32_t depth = 0;
    double open_cutoff = 0;
  };
  struct Choice {
    Machine::Position at;
    /// Where its registers and its part of the stack start in `saved_`.
    std::uint32_t saved = 0;
    /// Those that are still to be taken.
    Options options;
    double weight = 0;
    bool gives_list = false;
    /// The hash of the inputs, if the value is to be remembered.
    std::optional<std::uint64_t> remembered;
  };
  struct Memory {
    std::uint64_t inputs = 0;
    double cell = 0;
    std::uint32_t earlier = 0;
  };
  /// A call whose runs are being followed, and the run in hand.
  struct Frame {
    std::uint32_t base = 0;
    double cutoff = 0;
    std::uint32_t depth = 0;
    std::size_t first_choice = 0;
    Machine::Position at;
    double weight = 1;
    std::uint32_t memory = 0;
    Options found;
  };

  /// On the inputs in the machine's registers. These give nothing once the steps are spent.
  std::optional<Options> call(std::uint64_t inputs, Frame frame);
  std::optional<Options> follow(Frame frame, const Type& type);
  bool pause(const Instruction& step, Frame& frame);
  bool self_call(const Instruction& step, Frame& frame, Choice& choice);
  Options random_options(const Instruction& step, double argument, std::uint32_t memory);
  Options equal_options(std::span<const double> cells, std::uint32_t memory);
  bool take_next_option(Frame& frame);
  std::uint32_t remember(const Memory& memory);
  std::uint64_t hash_inputs(std::span<const double> inputs);
  /// Moves the ends of runs, from `first` on, into `endings_`.
  void merge(std::size_t first, Options& options);
  void publish(const Options& options);

  Machine& machine_;
  const ProgramCode& code_;
  const Type* type_ = nullptr;
  std::vector<double> first_registers_;
  double cutoff_ = 1;
  double unexplored_ = 1;
  bool finished_ = false;
  std::vector<Outcome> outcomes_;

  std::vector<Ending> endings_;
  std::vector<Ending> ends_;
  std::vector<Call> calls_;
  std::vector<Choice> choices_;
  std::vector<double> saved_;
  std::vector<Memory> memories_;
  PositionTable call_positions_;
  PositionTable memory_positions_;
  PositionTable ending_positions_;
};

}  // namespace gramarye::interpreter

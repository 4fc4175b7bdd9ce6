// Builds routines out of instructions. An instruction whose arguments are all constants is run on
// the spot, and its result is shared by every production that asks for the same thing.
#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "semantics/columnar/program.hpp"

namespace gramarye {

/// What a value depends on: x if it is `wide`, and some variables, outermost first. A value with
/// variables is always wide.
struct Frame {
  bool wide = false;
  std::vector<std::uint32_t> axes;

  bool operator==(const Frame&) const = default;
};

/// Everything that either depends on, with the axes in their usual, descending order.
Frame join(const Frame& a, const Frame& b);

/// A value during compiling.
struct Term {
  Frame frame;
  bool bits = false;
  Operand operand;
  /// For a constant: its data, and a hash of how they were made.
  std::shared_ptr<const Buffer> data;
  std::uint64_t key = 0;
};

class Assembler {
 public:
  Assembler(Program& program, std::size_t axes);

  /// The length of each axis, to be set before a frame has it.
  std::vector<std::size_t> slots;
  /// What to blame for a value that is too large.
  Place place;
  /// Spent on constants so far, in the units of Evaluator::work.
  std::uint64_t constant_work = 0;

  /// These throw InputError rather than make something too large.
  [[nodiscard]] Shape shape_of(const Frame& frame, bool bits) const;
  void check_size(double words) const;
  /// Makes a constant last as long as the program.
  const Word* keep(const Term& constant);

  /// `fill` is called, on zeroed words, unless a constant with this key is at hand.
  Term constant(std::uint64_t key, const Frame& frame, bool bits,
                const std::function<void(const Shape&, Word*)>& fill);
  Term cell(double value);
  Term truth(bool value) { return as_bits(cell(value ? 1 : 0)); }

  /// The arguments are already in the frames that the instruction needs.
  Term emit(Instruction instruction, const Frame& frame, bool bits,
            std::span<const Term> arguments);
  /// An instruction that works place by place, in the join of its arguments' frames.
  Term map(Instruction instruction, bool bits, std::vector<Term> arguments);
  Term lift(const Term& term, const Frame& frame);
  Term as_bits(const Term& term);
  Term as_cells(const Term& term);

  /// Ends the routine whose value is `result`, for a production with `arity` children.
  Routine finish(const Term& result, const Frame& frame, bool bits, std::size_t arity);

 private:
  Term append(Instruction instruction, const Frame& frame, std::span<const Term> arguments);
  [[nodiscard]] Instruction lifting(const Term& term, const Frame& frame) const;

  Program& program_;
  ScratchSpace scratch_space_;
  Routine routine_;
  std::size_t temporary_words_ = 0;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Buffer>> known_;
  std::size_t bytes_since_sweep_ = 0;
  std::unordered_set<const Buffer*> kept_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace gramarye

// The loops that large tables spend their time in, in vector instructions chosen at run time.
// Every target gives the same bits.
#pragma once

#include <span>

#include "grammar/expr.hpp"
#include "semantics/columnar/column.hpp"

namespace gramarye {

/// Any function of two bits, for 64 objects at once and without a branch.
struct Gate {
  Word one = 0;
  Word first = 0;
  Word second = 0;
  Word both = 0;

  /// From its values where neither input, only a, only b, and both are set.
  static Gate from_table(Word neither, Word a, Word b, Word ab) {
    return {neither, neither ^ a, neither ^ b, neither ^ a ^ b ^ ab};
  }
  Word operator()(Word a, Word b) const { return one ^ (first & a) ^ (b & (second ^ (both & a))); }
};

void apply_gate_wide(const Gate& gate, const Word* a, const Word* b, Word* out, std::size_t words);

inline void apply_gate(const Gate& gate, const Word* a, const Word* b, Word* out,
                       std::size_t words) {
  constexpr std::size_t kWorthDispatch = 6;
  if (words >= kWorthDispatch) return apply_gate_wide(gate, a, b, out, words);
  for (std::size_t i = 0; i < words; ++i) out[i] = gate(a[i], b[i]);
}

void select_bits(const Word* condition, const Word* yes, const Word* no, Word* out,
                 std::size_t words);

/// The plane `base ^ (bits & mask)`, never stored; just `bits` when there is no mask.
struct Blend {
  const Word* bits = nullptr;
  const Word* mask = nullptr;
  const Word* base = nullptr;
};

/// A weighted count of a plane's bits, in exact integers so that no route to it can round
/// differently. It is fastest when equal weights are neighbours.
class Tally {
 public:
  static constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max();

  /// Each piece adds `weight` for each bit under `mask` that differs from `flip`. Weights are
  /// positive, so a partial sum is a lower bound. A piece of several words has a full mask.
  struct Piece {
    std::uint32_t first;
    std::uint32_t words;
    Word mask;
    Word flip;
    std::int64_t weight;
  };

  Tally() = default;
  /// Sums are `offset` plus the weight of each set bit.
  explicit Tally(std::span<const std::int64_t> weights, std::int64_t offset = 0);

  /// May stop early, with any lower bound above `limit`.
  [[nodiscard]] std::int64_t sum(const Blend& plane, std::int64_t limit = kNoLimit) const;
  [[nodiscard]] std::int64_t least() const { return least_; }
  [[nodiscard]] std::int64_t most() const { return most_; }
  [[nodiscard]] std::uint64_t work() const { return work_; }

 private:
  void add_word(std::uint32_t word, std::span<const std::int64_t> weights);
  void add_piece(std::uint32_t word, Word mask, std::int64_t weight);

  std::vector<Piece> pieces_;
  std::int64_t least_ = 0;
  std::int64_t most_ = 0;
  std::uint64_t work_ = 0;
};

std::int64_t sum_pieces(std::span<const Tally::Piece> pieces, const Blend& plane, std::int64_t sum,
                        std::int64_t limit);

/// The sum of the values whose bits are set, and the adding of a term to each of those.
double sum_where(const Word* bits, std::span<const double> values);
void add_where(const Word* bits, double term, std::span<double> values);
/// Multiplies each value by one factor or the other, and returns their new sum. Any that falls
/// below kLeastScaled becomes zero, since arithmetic near underflow is very slow.
double scale_where(const Word* bits, double if_set, double if_clear, std::span<double> values);
inline constexpr double kLeastScaled = 1e-200;

/// Cells, or a single one that stands for them all.
struct Cells {
  const double* data = nullptr;
  bool single = false;

  double operator[](std::size_t at) const { return data[single ? 0 : at]; }
  [[nodiscard]] Cells from(std::size_t at) const { return {single ? data : data + at, single}; }
};

/// Add, subtract, multiply or divide, with each result `bounded` by `limit`.
void calculate(Op op, Cells a, Cells b, double limit, double* out, std::size_t count);

/// Any of the six comparisons: false for a missing operand, else undefined for an undefined one.
void compare(Op op, Cells a, Cells b, Word* holds, Word* fails, std::size_t count);

}  // namespace gramarye

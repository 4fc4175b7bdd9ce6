// Highway compiles this file once for each instruction set, by including it again.
#include "semantics/columnar/kernels.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "semantics/columnar/kernels.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace gramarye::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kMostLanes = 8;
using Words = hn::CappedTag<Word, kMostLanes>;
using Doubles = hn::CappedTag<double, kMostLanes>;

void gate_loop(const Gate& gate, const Word* a, const Word* b, Word* out, std::size_t words) {
  const Words d;
  const auto one = hn::Set(d, gate.one);
  const auto first = hn::Set(d, gate.first);
  const auto second = hn::Set(d, gate.second);
  const auto both = hn::Set(d, gate.both);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= words; i += hn::Lanes(d)) {
    const auto left = hn::LoadU(d, a + i);
    const auto right = hn::And(hn::LoadU(d, b + i), hn::Xor(second, hn::And(both, left)));
    hn::StoreU(hn::Xor(hn::Xor(one, hn::And(first, left)), right), d, out + i);
  }
  for (; i < words; ++i) out[i] = gate(a[i], b[i]);
}

void select_loop(const Word* condition, const Word* yes, const Word* no, Word* out,
                 std::size_t words) {
  const Words d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= words; i += hn::Lanes(d)) {
    const auto mask = hn::LoadU(d, condition + i);
    const auto otherwise = hn::AndNot(mask, hn::LoadU(d, no + i));
    hn::StoreU(hn::Or(hn::And(mask, hn::LoadU(d, yes + i)), otherwise), d, out + i);
  }
  for (; i < words; ++i) out[i] = (condition[i] & yes[i]) | (~condition[i] & no[i]);
}

template <bool Blended>
HWY_INLINE Word word_of(const Blend& plane, std::size_t at) {
  return Blended ? plane.base[at] ^ (plane.bits[at] & plane.mask[at]) : plane.bits[at];
}

template <bool Blended>
HWY_INLINE std::size_t count_run(const Blend& plane, std::size_t at, std::size_t end) {
  const Words d;
  std::size_t count = 0;
  if (end - at >= 4 * hn::Lanes(d)) {
    auto counts = hn::Zero(d);
    for (; at + hn::Lanes(d) <= end; at += hn::Lanes(d)) {
      auto bits = hn::LoadU(d, plane.bits + at);
      if constexpr (Blended) {
        bits = hn::Xor(hn::LoadU(d, plane.base + at), hn::And(bits, hn::LoadU(d, plane.mask + at)));
      }
      counts = hn::Add(counts, hn::PopulationCount(bits));
    }
    count = hn::GetLane(hn::SumOfLanes(d, counts));
  }
  for (; at < end; ++at) count += hwy::PopCount(word_of<Blended>(plane, at));
  return count;
}

template <bool Blended>
HWY_INLINE std::int64_t sum_of(std::span<const Tally::Piece> pieces, const Blend plane,
                               std::int64_t sum, std::int64_t limit) {
  for (const Tally::Piece& piece : pieces) {
    std::size_t count = 0;
    if (piece.words == 1) {
      count = hwy::PopCount((word_of<Blended>(plane, piece.first) ^ piece.flip) & piece.mask);
    } else {
      count = count_run<Blended>(plane, piece.first, piece.first + piece.words);
      if (piece.flip != 0) count = piece.words * kWordBits - count;
    }
    sum += piece.weight * static_cast<std::int64_t>(count);
    if (sum > limit) break;
  }
  return sum;
}

std::int64_t sum_loop(std::span<const Tally::Piece> pieces, const Blend& plane, std::int64_t sum,
                      std::int64_t limit) {
  return plane.mask != nullptr ? sum_of<true>(pieces, plane, sum, limit)
                               : sum_of<false>(pieces, plane, sum, limit);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag d, Cells cells, std::size_t at) {
  return cells.single ? hn::Set(d, *cells.data) : hn::LoadU(d, cells.data + at);
}

/// Does as many whole vectors as fit from `at` on, and returns where it stopped.
template <Op Which, class Tag>
HWY_INLINE std::size_t calculate_from(Tag d, std::size_t at, Cells a, Cells b, double limit,
                                      double* out, std::size_t count) {
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    auto value = load(d, a, at);
    const auto right = load(d, b, at);
    if constexpr (Which == Op::add) value = hn::Add(value, right);
    if constexpr (Which == Op::subtract) value = hn::Sub(value, right);
    if constexpr (Which == Op::multiply) value = hn::Mul(value, right);
    if constexpr (Which == Op::divide) value = hn::Div(value, right);
    const auto fits = hn::Le(hn::Abs(value), hn::Set(d, limit));
    value = hn::IfThenElse(fits, hn::Add(value, hn::Zero(d)), hn::Set(d, kUndefined));
    hn::StoreU(value, d, out + at);
  }
  return at;
}

template <Op Which>
void calculate_all(Cells a, Cells b, double limit, double* out, std::size_t count) {
  const std::size_t done = calculate_from<Which>(Doubles(), 0, a, b, limit, out, count);
  calculate_from<Which>(hn::CappedTag<double, 1>(), done, a, b, limit, out, count);
}

void calculate_loop(Op op, Cells a, Cells b, double limit, double* out, std::size_t count) {
  if (op == Op::add) return calculate_all<Op::add>(a, b, limit, out, count);
  if (op == Op::subtract) return calculate_all<Op::subtract>(a, b, limit, out, count);
  if (op == Op::multiply) return calculate_all<Op::multiply>(a, b, limit, out, count);
  calculate_all<Op::divide>(a, b, limit, out, count);
}

/// Where a < b and where a >= b, or the same for == and !=. A NaN is in neither.
struct Order {
  Word yes = 0;
  Word no = 0;
};

template <bool Equality, class Tag>
HWY_INLINE std::size_t order_from(Tag d, std::size_t at, Cells a, Cells b, std::size_t count,
                                  Order& order) {
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    const auto left = load(d, a, at);
    const auto right = load(d, b, at);
    std::uint8_t yes[8] = {};
    std::uint8_t no[8] = {};
    if constexpr (Equality) {
      hn::StoreMaskBits(d, hn::Eq(left, right), yes);
      hn::StoreMaskBits(d, hn::Or(hn::Lt(left, right), hn::Gt(left, right)), no);
    } else {
      hn::StoreMaskBits(d, hn::Lt(left, right), yes);
      hn::StoreMaskBits(d, hn::Ge(left, right), no);
    }
    order.yes |= Word{yes[0]} << at;
    order.no |= Word{no[0]} << at;
  }
  return at;
}

template <bool Equality>
void compare_all(bool negated, Cells a, Cells b, Word* holds, Word* fails, std::size_t count) {
  for (std::size_t word = 0; word < words_for(count); ++word) {
    const Cells left = a.from(word * kWordBits);
    const Cells right = b.from(word * kWordBits);
    const std::size_t size = std::min(kWordBits, count - word * kWordBits);
    Order order;
    const std::size_t done = order_from<Equality>(Doubles(), 0, left, right, size, order);
    order_from<Equality>(hn::CappedTag<double, 1>(), done, left, right, size, order);
    holds[word] = negated ? order.no : order.yes;
    fails[word] = negated ? order.yes : order.no;
    for (Word rest = ~(order.yes | order.no) & tail_mask(size); rest != 0; rest &= rest - 1) {
      const int at = std::countr_zero(rest);
      if (is_missing(left[at]) || is_missing(right[at])) fails[word] |= Word{1} << at;
    }
  }
}

void compare_loop(Op op, Cells a, Cells b, Word* holds, Word* fails, std::size_t count) {
  if (op == Op::equal || op == Op::not_equal) {
    return compare_all<true>(op == Op::not_equal, a, b, holds, fails, count);
  }
  if (op == Op::greater || op == Op::less_equal) std::swap(a, b);
  compare_all<false>(op == Op::less_equal || op == Op::greater_equal, a, b, holds, fails, count);
}

/// The mask of a vector's worth of bits, from this one on.
HWY_INLINE auto mask_at(const Word* bits, std::size_t at) {
  const Word own = bits[at / kWordBits] >> at % kWordBits;
  return hn::LoadMaskBits(Doubles(), reinterpret_cast<const std::uint8_t*>(&own));
}

// There are always the same partial sums, however many a vector holds.
double sum_where_loop(const Word* bits, std::span<const double> values) {
  constexpr std::size_t kSums = 2 * kMostLanes;
  const Doubles d;
  const std::size_t whole = values.size() - values.size() % kSums;
  std::array<double, kMostLanes> sums{};
  for (std::size_t lane = 0; lane < kMostLanes; lane += hn::Lanes(d)) {
    auto low = hn::Zero(d);
    auto high = hn::Zero(d);
    for (std::size_t i = lane; i < whole; i += kSums) {
      const std::size_t next = i + kMostLanes;
      low = hn::Add(low, hn::IfThenElseZero(mask_at(bits, i), hn::LoadU(d, &values[i])));
      high = hn::Add(high, hn::IfThenElseZero(mask_at(bits, next), hn::LoadU(d, &values[next])));
    }
    hn::StoreU(hn::Add(low, high), d, &sums[lane]);
  }
  double sum = 0;
  for (const double each : sums) sum += each;
  for (std::size_t i = whole; i < values.size(); ++i) sum += bit_at(bits, i) ? values[i] : 0;
  return sum;
}

void add_where_loop(const Word* bits, double term, std::span<double> values) {
  const Doubles d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    const auto terms = hn::IfThenElseZero(mask_at(bits, i), hn::Set(d, term));
    hn::StoreU(hn::Add(hn::LoadU(d, &values[i]), terms), d, &values[i]);
  }
  for (; i < values.size(); ++i) values[i] += bit_at(bits, i) ? term : 0;
}

double scale_where_loop(const Word* bits, double if_set, double if_clear,
                        std::span<double> values) {
  constexpr std::size_t kSums = 2 * kMostLanes;
  const Doubles d;
  const auto scale_at = [&](std::size_t i) HWY_ATTR {
    const auto factors = hn::IfThenElse(mask_at(bits, i), hn::Set(d, if_set), hn::Set(d, if_clear));
    const auto scaled = hn::Mul(hn::LoadU(d, &values[i]), factors);
    const auto kept = hn::IfThenZeroElse(hn::Lt(scaled, hn::Set(d, kLeastScaled)), scaled);
    hn::StoreU(kept, d, &values[i]);
    return kept;
  };
  const std::size_t whole = values.size() - values.size() % kSums;
  std::array<double, kMostLanes> sums{};
  for (std::size_t lane = 0; lane < kMostLanes; lane += hn::Lanes(d)) {
    auto low = hn::Zero(d);
    auto high = hn::Zero(d);
    for (std::size_t i = lane; i < whole; i += kSums) {
      low = hn::Add(low, scale_at(i));
      high = hn::Add(high, scale_at(i + kMostLanes));
    }
    hn::StoreU(hn::Add(low, high), d, &sums[lane]);
  }
  double sum = 0;
  for (const double each : sums) sum += each;
  for (std::size_t i = whole; i < values.size(); ++i) {
    const double scaled = values[i] * (bit_at(bits, i) ? if_set : if_clear);
    sum += values[i] = scaled < kLeastScaled ? 0 : scaled;
  }
  return sum;
}

}  // namespace gramarye::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gramarye {

HWY_EXPORT(gate_loop);
HWY_EXPORT(select_loop);
HWY_EXPORT(sum_loop);
HWY_EXPORT(calculate_loop);
HWY_EXPORT(compare_loop);
HWY_EXPORT(sum_where_loop);
HWY_EXPORT(add_where_loop);
HWY_EXPORT(scale_where_loop);

void apply_gate_wide(const Gate& gate, const Word* a, const Word* b, Word* out, std::size_t words) {
  HWY_DYNAMIC_DISPATCH(gate_loop)(gate, a, b, out, words);
}

void select_bits(const Word* condition, const Word* yes, const Word* no, Word* out,
                 std::size_t words) {
  HWY_DYNAMIC_DISPATCH(select_loop)(condition, yes, no, out, words);
}

std::int64_t sum_pieces(std::span<const Tally::Piece> pieces, const Blend& plane, std::int64_t sum,
                        std::int64_t limit) {
  return HWY_DYNAMIC_DISPATCH(sum_loop)(pieces, plane, sum, limit);
}

double sum_where(const Word* bits, std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_where_loop)(bits, values);
}

void add_where(const Word* bits, double term, std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(add_where_loop)(bits, term, values);
}

double scale_where(const Word* bits, double if_set, double if_clear, std::span<double> values) {
  return HWY_DYNAMIC_DISPATCH(scale_where_loop)(bits, if_set, if_clear, values);
}

void calculate(Op op, Cells a, Cells b, double limit, double* out, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(calculate_loop)(op, a, b, limit, out, count);
}

void compare(Op op, Cells a, Cells b, Word* holds, Word* fails, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(compare_loop)(op, a, b, holds, fails, count);
}

}  // namespace gramarye
#endif

// How a value is held for many objects at once. Booleans are packed into planes of bits; anything
// else is a double a cell: a number, a row of the table, or the id of interned bytes.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <vector>

namespace gramarye {

class Strings;

using Word = std::uint64_t;
inline constexpr std::size_t kWordBits = 64;
inline constexpr std::size_t kCacheLine = 64;

constexpr std::size_t words_for(std::size_t bits) { return (bits + kWordBits - 1) / kWordBits; }
/// The bits in use in the last word of a plane. The others are always zero.
constexpr Word tail_mask(std::size_t bits) { return ~Word{0} >> (-bits % kWordBits); }
inline bool bit_at(const Word* plane, std::size_t at) {
  return ((plane[at / kWordBits] >> (at % kWordBits)) & 1) != 0;
}
inline void set_bit(Word* plane, std::size_t at) {
  plane[at / kWordBits] |= Word{1} << (at % kWordBits);
}
template <class Visit>
void for_each_bit(Word word, std::size_t first, const Visit& visit) {
  for (; word != 0; word &= word - 1) visit(first + std::countr_zero(word));
}

/// A missing cell is a NaN of its own, so that it is still known after passing through a hole.
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr Word kMissingBits = std::bit_cast<Word>(kUndefined) | 1;
inline constexpr double kMissingCell = std::bit_cast<double>(kMissingBits);
inline bool is_missing(double cell) { return std::bit_cast<Word>(cell) == kMissingBits; }

/// The result of a computation: undefined beyond `limit`, and with one zero and one NaN, so that
/// equal values have equal bits.
inline double bounded(double value, double limit) {
  return std::fabs(value) <= limit ? value + 0.0 : kUndefined;
}

inline const double* as_cells(const Word* column) {
  return reinterpret_cast<const double*>(column);
}
inline double* as_cells(Word* column) { return reinterpret_cast<double*>(column); }

/// A value has a plane for each assignment of its free variables, and in each plane a place for
/// each object. Bits come in two halves: every plane's "true", then every plane's "false".
struct Shape {
  bool bits = false;
  std::size_t planes = 1;
  std::size_t width = 1;

  [[nodiscard]] std::size_t plane_words() const { return bits ? words_for(width) : width; }
  [[nodiscard]] std::size_t half() const { return planes * plane_words(); }
  [[nodiscard]] std::size_t words() const { return bits ? 2 * half() : half(); }
  [[nodiscard]] std::size_t cells() const { return planes * width; }
};

/// Gives out whole cache lines, so that one chain's writes never slow another's.
template <class T>
struct LineAllocator {
  using value_type = T;
  LineAllocator() = default;
  template <class Other>
  explicit LineAllocator(const LineAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    const std::size_t lines = (count * sizeof(T) + kCacheLine - 1) / kCacheLine;
    return static_cast<T*>(::operator new(lines * kCacheLine, std::align_val_t{kCacheLine}));
  }
  void deallocate(T* memory, std::size_t /*count*/) {
    ::operator delete(static_cast<void*>(memory), std::align_val_t{kCacheLine});
  }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using LineVector = std::vector<T, LineAllocator<T>>;
using Buffer = LineVector<Word>;

/// Zeroed, and with an address even for a table with no rows.
inline Buffer make_buffer(std::size_t words) { return Buffer(words == 0 ? 1 : words); }

/// Folds `value` into a running hash.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  const auto product = static_cast<__uint128_t>(hash ^ value) * 0x9e3779b97f4a7c15U;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// A value that a stochastic program gives, or NaN if it is undefined, and how often.
struct Outcome {
  double cell = 0;
  double probability = 0;
};

/// For a probability that is one less a sum of others.
inline double without_rounding(double rest) { return rest < 1e-13 ? 0 : rest; }

/// What a whole rule gives for each object: `cells`, or for a Boolean rule the planes where it is
/// true and false, or the plane of each leaf. `fails` is null when the rule is nowhere undefined.
struct Outputs {
  const Word* holds = nullptr;
  const Word* fails = nullptr;
  const double* cells = nullptr;
  /// What the cells of text and lists refer to.
  const Strings* strings = nullptr;
  /// In the order in which the formula has them.
  std::span<const Word* const> leaves;
  /// Of a stochastic program: each object's outcomes, likeliest first. What they lack of one was
  /// cut off by a limit. `cells` has the first of each.
  std::span<const std::vector<Outcome>> distributions;

  /// A rule that makes no random choice has one outcome.
  template <class Visit>
  void for_each_outcome(std::size_t object, const Visit& visit) const {
    if (distributions.empty()) return visit(Outcome{at(object), 1});
    for (const Outcome& outcome : distributions[object]) visit(outcome);
  }
  /// As a cell, where a Boolean is 1, 0 or NaN, and a leaf is its number.
  [[nodiscard]] double at(std::size_t object) const {
    if (cells != nullptr) return cells[object];
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
      if (bit_at(leaves[leaf], object)) return static_cast<double>(leaf);
    }
    if (bit_at(holds, object)) return 1;
    return fails == nullptr || bit_at(fails, object) ? 0 : kUndefined;
  }
};

}  // namespace gramarye

// Counter-based random streams: a (seed, stream) pair names a sequence outright, so chains need no
// shared state. Distributions are our own because the standard library's differ between vendors.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace gramarye {

/// The streams with one use each. Chains and populations count up from zero, so these lie far
/// above. Changing a value changes what a seed gives.
enum class Stream : std::uint64_t {
  population = 0xFFFF'FFF9,
  simulated_parameters,
  random_concepts,
  simulated_responses,
  permutations,
  held_out_units,
  pool_thinning,
  pilot_probabilities,
  size_limit,
  quadrature_shifts,
  recursion_penalty,
  nearby_search = ~std::uint64_t{2},
  best_tree_draws,
  folds
};

class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : key_{seed, stream} {}
  Random(std::uint64_t seed, Stream stream) : Random(seed, static_cast<std::uint64_t>(stream)) {}

  /// Gives 32 bits. Most choices need no more, and random bits are a tenth of the cost of a step.
  std::uint32_t half() {
    if (left_ == 0) refill();
    return buffer_[--left_];
  }

  std::uint64_t bits() {
    const std::uint64_t high = half();
    return high << 32U | half();
  }

  /// Uniform on the open interval (0, 1).
  double uniform() { return to_uniform(bits()); }
  static double to_uniform(std::uint64_t bits) {
    return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
  }

  /// Standard normal.
  double normal();

  /// Uniform on 0 .. count - 1, to within count / 2^32 of each probability.
  std::uint32_t below(std::uint32_t count) { return (std::uint64_t{half()} * count) >> 32U; }

  /// An index in proportion to some weights, given their running totals.
  std::size_t pick(std::span<const double> cumulative) {
    return std::ranges::lower_bound(cumulative, uniform() * cumulative.back()) - cumulative.begin();
  }

 private:
  void refill();

  std::array<std::uint64_t, 2> key_;
  std::uint64_t counter_ = 0;
  std::size_t left_ = 0;
  std::array<std::uint32_t, 64> buffer_{};
};

/// Makes many small choices from each 64 random bits, as an arithmetic decoder would. They are as
/// even as those of Random::below.
class SmallChoices {
 public:
  explicit SmallChoices(Random& random) : random_(random) {}

  /// Uniform on 0 .. count - 1, where count is at most 2^`width`.
  std::uint32_t below(std::uint32_t count, std::int32_t width) {
    spare_ -= width;
    if (spare_ < 0) {
      bits_ = random_.bits();
      spare_ = 32 - width;
    }
    const __uint128_t product = static_cast<__uint128_t>(bits_) * count;
    bits_ = static_cast<std::uint64_t>(product);
    return static_cast<std::uint32_t>(product >> 64U);
  }

 private:
  Random& random_;
  std::uint64_t bits_ = 0;
  /// How many more bits may be used, with 32 left over.
  std::int32_t spare_ = 0;
};

/// Folds a value into a hash in which order matters.
constexpr std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) {
  const __uint128_t product =
      static_cast<__uint128_t>(hash ^ (value + 0x2545F4914F6CDD1DU)) * 0x9E3779B97F4A7C15U;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

}  // namespace gramarye

// Points that fill the unit cube more evenly than random ones, so that averages over them converge
// sooner. They are Sobol's, with a random digital shift, which makes every average unbiased.
#pragma once

#include <memory>
#include <vector>

#include "core/random.hpp"

namespace gramarye::core {

class QuasiRandom {
 public:
  static constexpr std::size_t kMostDimensions = 3667;

  QuasiRandom(std::size_t dimensions, Random random);
  QuasiRandom(const QuasiRandom&) = delete;
  QuasiRandom& operator=(const QuasiRandom&) = delete;
  ~QuasiRandom();

  /// Its coordinates lie strictly between 0 and 1. Asking for the points in order is quickest.
  void get(std::uint64_t index, std::vector<double>& point);

 private:
  struct Sequence;

  std::unique_ptr<Sequence> sequence_;
  std::vector<std::uint64_t> shifts_;
  std::uint64_t next_ = 1;
};

}  // namespace gramarye::core

// The asymptotic variance of an estimate from a pool. One part is the noise in each
// extension's share of the prior. The other is that of the proposals' normalisers, which moves many
// shares at once, and is the larger where two kinds of rule trade places.
#pragma once

#include <span>
#include <vector>

#include "fitting/pool.hpp"

namespace gramarye {

class PoolNoise {
 public:
  /// The pool must outlive it.
  explicit PoolNoise(const Pool& pool);

  /// `pulls` has the estimate's derivative by the log of each extension's share.
  [[nodiscard]] double variance(std::span<const double> pulls) const;

 private:
  using Matrix = std::vector<std::vector<double>>;

  std::span<const double> spread_;
  /// For each proposal, its posterior over extensions times the root of its draws.
  Matrix posteriors_;
  /// How far an error in one proposal's normaliser is passed on to another's.
  Matrix echo_;
};

}  // namespace gramarye

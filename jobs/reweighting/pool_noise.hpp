// The Monte Carlo error of a pool. One part is the noise in each extension's share of the prior.
// The other is that of the proposals' normalisers, which moves many shares at once, and is the
// larger where two kinds of rule trade places. A summed pool lists its own errors, which are all of
// the second kind.
#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "jobs/reweighting/pool.hpp"

namespace gramarye {

class PoolNoise {
 public:
  /// Of these masses of the pool.
  PoolNoise(const Pool& pool, const Masses& masses);

  /// The asymptotic variance of an estimate, given its derivative by each extension's log mass.
  [[nodiscard]] double variance(std::span<const double> pulls) const;
  /// Errors that the log masses might have, for an estimate that has no such derivative.
  [[nodiscard]] std::vector<float> draw(Random& random) const;

 private:
  std::vector<double> spread_;
  /// For each proposal, how far one standard error of its own in its normaliser moves each log
  /// mass.
  Matrix effects_;
  /// The Cholesky factor of the covariance that those errors have once they have been passed on
  /// from proposal to proposal.
  Matrix factor_;
};

}  // namespace gramarye

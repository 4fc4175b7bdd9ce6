#include "jobs/reweighting/pool_noise.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye {

PoolNoise::PoolNoise(const Pool& pool, const Masses& masses) : spread_(masses.spread) {
  if (pool.summed()) {
    std::ranges::fill(spread_, 0);
    effects_ = pool.sum_errors();
    for (std::size_t k = 0; k < effects_.size(); ++k) factor_.emplace_back(effects_.size())[k] = 1;
    return;
  }
  Matrix scaled = pool.posteriors();
  std::vector<double> draws(pool.size());
  for (std::size_t k = 0; k < scaled.size(); ++k) {
    const double root = std::sqrt(pool.proposals()[k].draws);
    for (std::size_t i = 0; i < draws.size(); ++i) draws[i] += root * (scaled[k][i] *= root);
  }
  effects_ = scaled;
  for (std::vector<double>& effect : effects_) {
    for (std::size_t i = 0; i < draws.size(); ++i) effect[i] /= draws[i] > 0 ? draws[i] : 1;
  }
  // What is known of the normalisers: from the draws that proposals share, and from the engine.
  Matrix precision(scaled.size(), std::vector<double>(scaled.size()));
  for (std::size_t k = 0; k < scaled.size(); ++k) {
    for (std::size_t j = 0; j <= k; ++j)
      precision[k][j] = precision[j][k] = -dot(scaled[k], effects_[j]);
    precision[k][k] += 1 + pool.proposals()[k].certainty() / pool.proposals()[k].draws;
  }
  const Matrix upper = cholesky(std::move(precision));
  Matrix covariance;
  for (std::size_t k = 0; k < upper.size(); ++k) covariance.push_back(inverse_column(upper, k));
  factor_ = cholesky(std::move(covariance));
}

double PoolNoise::variance(std::span<const double> pulls) const {
  double own = 0;
  for (std::size_t i = 0; i < pulls.size(); ++i) own += pulls[i] * pulls[i] * spread_[i];
  const std::vector<double> shared = apply_to(factor_, apply_to(effects_, pulls));
  return own + dot(shared, shared);
}

std::vector<float> PoolNoise::draw(Random& random) const {
  std::vector<double> shifts(factor_.size());
  for (const std::vector<double>& row : factor_) {
    const double normal = random.normal();
    for (std::size_t k = 0; k < shifts.size(); ++k) shifts[k] += normal * row[k];
  }
  std::vector<float> errors(spread_.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    // A log-normal factor with a mean of one and the mass's relative variance.
    const double variance = std::log1p(spread_[i]);
    double error = std::sqrt(variance) * random.normal() - variance / 2;
    for (std::size_t k = 0; k < shifts.size(); ++k) error += shifts[k] * effects_[k][i];
    errors[i] = static_cast<float>(error);
  }
  return errors;
}

}  // namespace gramarye

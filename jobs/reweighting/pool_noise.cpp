#include "jobs/reweighting/pool_noise.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye {
namespace {

/// One matrix times the transpose of another, where that is known to be symmetric.
Matrix product_of(const Matrix& a, const Matrix& b) {
  Matrix product(a.size(), std::vector<double>(a.size()));
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) product[i][j] = product[j][i] = dot(a[i], b[j]);
  }
  return product;
}

/// The inverse of (1 - overlap), as the first 48 terms of its series. It is singular, and cutting
/// it short mirrors the pool, whose own balancing stops before it can move a proposal that overlaps
/// no other.
Matrix passed_on(const Matrix& overlap) {
  constexpr int kDoublings = 4;
  Matrix sum = product_of(overlap, overlap);
  Matrix power = product_of(sum, overlap);
  const auto add = [&](const Matrix& more) {
    for (std::size_t i = 0; i < sum.size(); ++i)
      std::ranges::transform(sum[i], more[i], sum[i].begin(), std::plus());
  };
  add(overlap);
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i][i] += 1;
  for (int i = 0; i < kDoublings; ++i) {
    add(product_of(sum, power));
    power = product_of(power, power);
  }
  return sum;
}

}  // namespace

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
  factor_ = cholesky(passed_on(product_of(scaled, effects_)));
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

#include "fitting/sweep_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gramarye {
namespace {

/// The inverse of (1 - overlap) is summed as a series. It is singular, and cutting it short mirrors
/// the pool, whose own balancing stops before it can move a proposal that overlaps no other.
constexpr int kTerms = 48;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<double> apply_to(std::span<const std::vector<double>> rows,
                             std::span<const double> vector) {
  std::vector<double> result(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) result[i] = dot(rows[i], vector);
  return result;
}

std::vector<double> each_times(std::span<const double> a, std::span<const double> b) {
  std::vector<double> result(a.size());
  std::ranges::transform(a, b, result.begin(), std::multiplies());
  return result;
}

}  // namespace

PoolNoise::PoolNoise(const Pool& pool) : spread_(pool.masses().spread) {
  for (const Pool::Proposal& proposal : pool.proposals()) {
    posteriors_.push_back(pool.posterior(proposal.lesson, pool.masses()));
    for (double& share : posteriors_.back()) share *= std::sqrt(proposal.draws);
  }
  Matrix overlap;
  for (const std::vector<double>& posterior : posteriors_) {
    overlap.push_back(apply_to(posteriors_, each_times(posterior, spread_)));
  }
  for (std::size_t proposal = 0; proposal < overlap.size(); ++proposal) {
    std::vector<double> sum(overlap.size());
    for (int term = 0; term < kTerms; ++term) {
      sum = apply_to(overlap, sum);
      sum[proposal] += 1;
    }
    echo_.push_back(std::move(sum));
  }
}

double PoolNoise::variance(std::span<const double> pulls) const {
  const std::vector<double> noise = each_times(pulls, spread_);
  const std::vector<double> shared = apply_to(posteriors_, noise);
  return dot(pulls, noise) + std::max(0.0, dot(shared, apply_to(echo_, shared)));
}

}  // namespace gramarye

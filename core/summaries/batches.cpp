#include "core/summaries/batches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "grammar/vectors.hpp"

namespace gramarye::core {

void BatchSums::add(const BatchSums& other) {
  weight += other.weight;
  sums.resize(std::max(sums.size(), other.sums.size()));
  for (std::size_t i = 0; i < other.sums.size(); ++i) sums[i] += other.sums[i];
}

std::vector<const BatchSums*> pointers_to(const std::vector<BatchSums>& batches) {
  return transformed(batches, [](const BatchSums& batch) { return &batch; });
}

Estimate batch_mean(std::span<const BatchSums* const> batches, std::size_t statistic) {
  constexpr double kUnknown = 0.5;
  double weight = 0;
  double sum = 0;
  for (const BatchSums* batch : batches) {
    weight += batch->weight;
    sum += batch->sums[statistic];
  }
  const double mean = sum / weight;
  // Dividing each square by the weight of the other batches makes up for the pull that a heavy
  // batch has on the mean; with equal weights it is the usual n / (n - 1).
  double variance = 0;
  for (const BatchSums* batch : batches) {
    const double others = weight - batch->weight;
    if (!(others > 1e-9 * weight)) return {mean, kUnknown};
    const double residual = batch->sums[statistic] - batch->weight * mean;
    variance += residual * residual / (weight * others);
  }
  return {mean, std::sqrt(variance)};
}

Estimate allow_for_unseen(Estimate estimate, double effective_size) {
  const double unseen = std::min(0.5, 1 / effective_size);
  return {estimate.value, std::sqrt(estimate.mcse * estimate.mcse + unseen * unseen)};
}

double jackknife_error(std::span<const double> left_out) {
  const auto count = static_cast<double>(left_out.size());
  const double mean = std::accumulate(left_out.begin(), left_out.end(), 0.0) / count;
  double squares = 0;
  for (const double value : left_out) squares += (value - mean) * (value - mean);
  return std::sqrt(squares * (count - 1) / count);
}

}  // namespace gramarye::core

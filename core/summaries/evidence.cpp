#include "core/summaries/evidence.hpp"

#include "core/summaries/chain_summary.hpp"

namespace gramarye::core {
namespace {

double log_product_of_means(std::span<const ChainBatch* const> batches,
                            const ChainBatch* left_out) {
  double visits = 0;
  std::vector<LogSum> sums(batches[0]->weights.size());
  for (const ChainBatch* batch : batches) {
    if (batch == left_out) continue;
    visits += static_cast<double>(batch->visits);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i].add(batch->weights[i].log());
  }
  double total = 0;
  for (const LogSum& sum : sums) total += sum.log() - std::log(visits);
  return total;
}

}  // namespace

std::optional<Estimate> stepping_stone_evidence(const Ensemble& ensemble) {
  std::vector<const ChainBatch*> batches;
  for (const Chain* chain : ensemble.chains()) {
    for (const ChainBatch& batch : chain->record.batches()) batches.push_back(&batch);
  }
  if (batches.size() < 2) return std::nullopt;
  const auto without = [&](const ChainBatch* left_out) {
    return log_product_of_means(batches, left_out);
  };
  return Estimate{without(nullptr), jackknife_error(transformed(batches, without))};
}

std::optional<Estimate> reference_set_evidence(const Ensemble& ensemble,
                                               Estimate log_within_limit) {
  const Estimate mass = reference_mass(ensemble);
  // A share that rests on a few visits says nothing, and its logarithm is badly biased.
  if (!(mass.value > 4 * mass.mcse)) return std::nullopt;
  return Estimate{
      log_total(ensemble.reference().trees) - std::log(mass.value) - log_within_limit.value,
      std::hypot(mass.mcse / mass.value, log_within_limit.mcse)};
}

Estimate log_share_within_limit(const Prior& prior, std::uint64_t within, std::uint64_t draws) {
  if (!prior.limit_binds()) return {0, 0};
  // Half a draw each way keeps the estimate and its error finite.
  const double inside = static_cast<double>(within) + 0.5;
  const double share = inside / (static_cast<double>(draws) + 1);
  return {std::log(share), std::sqrt((1 - share) / inside)};
}

}  // namespace gramarye::core

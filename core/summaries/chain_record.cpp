#include "core/summaries/chain_record.hpp"

namespace gramarye::core {

ChainRecord::ChainRecord(const Prior& prior, std::size_t statistics, std::size_t most_batches,
                         std::size_t most_draws, std::size_t most_trees)
    : prior_(prior),
      statistics_(statistics),
      most_batches_(most_batches + most_batches % 2),
      most_draws_(most_draws + most_draws % 2),
      best_(prior, most_trees) {}

void ChainRecord::restart() {
  recording_ = true;
  best_.forget_visits();
  batches_.clear();
  draws_.clear();
  batch_length_ = 1;
  draw_spacing_ = 1;
  visits_ = 0;
}

void ChainRecord::visit(const ScoredTree& state, Evaluator& evaluator,
                        std::span<const double> log_weights, const ReferenceSet& reference) {
  const bool possible = is_possible(state.score);
  const std::uint64_t hash = possible ? best_.offer(state.tree, state.score, 1) : 0;
  if (!recording_) return;

  ChainBatch& batch = current_batch(log_weights.size());
  ++batch.visits;
  for (std::size_t i = 0; i < log_weights.size(); ++i) batch.weights[i].add(log_weights[i]);
  if (possible) {
    std::vector<double>& sums = batch.totals.sums;
    batch.totals.weight += 1;
    evaluator.add_statistics(state.tree, 1, std::span(sums).first(statistics_));
    const bool is_reference = state.tree.size() <= reference.largest &&
                              reference.hashes.contains(hash != 0 ? hash : hash_of(state.tree));
    sums[statistics_ + in_reference] += is_reference ? 1 : 0;
    sums[statistics_ + near_limit] += prior_.near_limit(state.tree.size()) ? 1 : 0;
  }
  // The spacing is a power of two.
  if ((visits_++ & (draw_spacing_ - 1)) == 0) keep_draw(state);
}

ChainBatch& ChainRecord::current_batch(std::size_t weights) {
  if (!batches_.empty() && batches_.back().visits < batch_length_) return batches_.back();
  if (batches_.size() == most_batches_) {
    for (std::size_t i = 0; i < most_batches_; i += 2) {
      ChainBatch merged = std::move(batches_[i]);
      const ChainBatch& next = batches_[i + 1];
      merged.totals.add(next.totals);
      merged.visits += next.visits;
      for (std::size_t k = 0; k < weights; ++k) merged.weights[k].add(next.weights[k].log());
      batches_[i / 2] = std::move(merged);
    }
    batches_.resize(most_batches_ / 2);
    batch_length_ *= 2;
  }
  return batches_.emplace_back(ChainBatch{.totals = {0, std::vector<double>(statistics_ + extras)},
                                          .weights = std::vector<LogSum>(weights)});
}

void ChainRecord::keep_draw(const ScoredTree& state) {
  if (draws_.size() == most_draws_) {
    for (std::size_t i = 1; i < most_draws_ / 2; ++i) draws_[i] = std::move(draws_[2 * i]);
    draws_.resize(most_draws_ / 2);
    draw_spacing_ *= 2;
  }
  draws_.push_back({derivation_of(state.tree), is_possible(state.score) ? 1.0 : 0.0,
                    best_.log_prior(state.tree), state.score});
}

}  // namespace gramarye::core

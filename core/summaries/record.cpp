#include "core/summaries/record.hpp"

namespace gramarye::core {

Record::Record(const Prior& prior, std::size_t statistics, std::size_t most_stretches,
               std::size_t most_draws, std::size_t most_trees)
    : prior_(prior),
      statistics_(statistics),
      most_stretches_(most_stretches + most_stretches % 2),
      most_draws_(most_draws + most_draws % 2),
      best_(prior, most_trees) {}

void Record::restart() {
  recording_ = true;
  best_.forget_visits();
  stretches_.clear();
  draws_.clear();
  stretch_length_ = 1;
  draw_spacing_ = 1;
  visits_ = 0;
}

void Record::visit(const Walker& walker, Evaluator& evaluator, std::span<const double> log_weights,
                   const Anchors& anchors) {
  const bool possible = is_possible(walker.score);
  const std::uint64_t hash = possible ? best_.offer(walker.tree(), walker.score, 1) : 0;
  if (!recording_) return;

  Stretch& stretch = current_stretch(log_weights.size());
  ++stretch.visits;
  for (std::size_t i = 0; i < log_weights.size(); ++i) stretch.weights[i].add(log_weights[i]);
  if (possible) {
    std::vector<double>& sums = stretch.batch.sums;
    stretch.batch.weight += 1;
    evaluator.add_statistics(walker.tree(), 1, std::span(sums).first(statistics_));
    const bool anchored = walker.nodes.size() <= anchors.largest &&
                          anchors.hashes.contains(hash != 0 ? hash : hash_of(walker.tree()));
    sums[statistics_ + in_anchors] += anchored ? 1 : 0;
    sums[statistics_ + near_limit] += prior_.near_limit(walker.nodes.size()) ? 1 : 0;
  }
  // The spacing is a power of two.
  if ((visits_++ & (draw_spacing_ - 1)) == 0) keep_draw(walker);
}

Stretch& Record::current_stretch(std::size_t weights) {
  if (!stretches_.empty() && stretches_.back().visits < stretch_length_) return stretches_.back();
  if (stretches_.size() == most_stretches_) {
    for (std::size_t i = 0; i < most_stretches_; i += 2) {
      Stretch merged = std::move(stretches_[i]);
      const Stretch& next = stretches_[i + 1];
      merged.batch.add(next.batch);
      merged.visits += next.visits;
      for (std::size_t k = 0; k < weights; ++k) merged.weights[k].add(next.weights[k].log());
      stretches_[i / 2] = std::move(merged);
    }
    stretches_.resize(most_stretches_ / 2);
    stretch_length_ *= 2;
  }
  return stretches_.emplace_back(Stretch{.batch = {0, std::vector<double>(statistics_ + extras)},
                                         .weights = std::vector<LogSum>(weights)});
}

void Record::keep_draw(const Walker& walker) {
  if (draws_.size() == most_draws_) {
    for (std::size_t i = 1; i < most_draws_ / 2; ++i) draws_[i] = std::move(draws_[2 * i]);
    draws_.resize(most_draws_ / 2);
    draw_spacing_ *= 2;
  }
  draws_.push_back({derivation_of(walker.tree()), is_possible(walker.score) ? 1.0 : 0.0,
                    best_.log_prior(walker.tree()), walker.score});
}

}  // namespace gramarye::core

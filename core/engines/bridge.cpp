#include "core/engines/bridge.hpp"

#include <cmath>
#include <utility>

namespace gramarye::core {

void Bridge::extend(std::unique_ptr<Evaluator> next) {
  before_ = std::move(after_);
  after_ = std::move(next);
  share = 0;
}

double Bridge::score(std::span<Node> tree, Stale stale, double floor) {
  double total = 0;
  if (before_) {
    total = share * after_->score(tree, stale, kNoFloor);
    total += (1 - share) * before_->score(tree, {}, kNoFloor);
  } else {
    const double score = after_->score(tree, stale, floor / share);
    // Rounding must not lift a score that was cut short back above the floor.
    total = score < floor / share ? floor - 1 - std::abs(floor) : share * score;
  }
  collect_work();
  return total;
}

std::uint64_t Bridge::fingerprint(std::span<Node> tree, Stale stale) {
  return after_->fingerprint(tree, stale);
}

void Bridge::add_statistics(TreeView tree, double weight, std::span<double> sums) {
  after_->add_statistics(tree, weight, sums);
  collect_work();
}

void Bridge::score_options(std::span<Node> tree, Stale stale, std::uint32_t site,
                           std::span<const Tree* const> options, std::span<double> scores) {
  after_->score_options(tree, stale, site, options, scores);
  scores_before_.assign(scores.size(), 0);
  if (before_) before_->score_options(tree, {}, site, options, scores_before_);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = share * scores[i] + (1 - share) * scores_before_[i];
  }
  collect_work();
}

double Bridge::ceiling() const {
  const double after = share > 0 ? share * after_->ceiling() : 0;
  return after + (before_ && share < 1 ? (1 - share) * before_->ceiling() : 0);
}

void Bridge::rescore(Particle& particle, Stale stale) {
  particle.after = after_->score(particle.tree, stale, kNoFloor);
  particle.before = before_ ? before_->score(particle.tree, {}, kNoFloor) : 0;
  collect_work();
}

void Bridge::collect_work() {
  work += std::exchange(after_->work, 0);
  if (before_) work += std::exchange(before_->work, 0);
}

}  // namespace gramarye::core

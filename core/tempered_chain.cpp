#include "core/tempered_chain.hpp"

#include <algorithm>

#include "core/moves.hpp"

namespace gramarye::core {
double tune(const char* name, double fallback);
namespace {

const int kMovesPerRung = tune("MOVES", 4);
const int kMovesOnTopRung = tune("TOP", 8);

}  // namespace

void TemperedChain::set_ladder(const Ladder& ladder, const Mixture& mixture) {
  std::vector<Rung> rungs;
  rungs.reserve(ladder.size());
  for (const double beta : ladder) {
    Walker& walker = rungs.emplace_back(Rung{Walker(kernel().prior)}).walker;
    if (rungs_.empty()) {
      kernel().start(walker, redraw_by_weights);
    } else {
      const Walker& old = rungs_[std::ranges::lower_bound(ladder_, beta) - ladder_.begin()].walker;
      walker.assign(old.tree(), old.score);
    }
  }
  rungs_ = std::move(rungs);
  ladder_ = ladder;
  mixture_ = &mixture;
  rejected_.assign(ladder.size() - 1, 0);
  offered_.assign(ladder.size() - 1, 0);
  log_weights_.resize(ladder.size() - 1);
  round_trips = 0;
}

void TemperedChain::advance(std::uint64_t steps) {
  for (std::uint64_t i = 0; i < steps; ++i) {
    move_walkers();
    swap_walkers();
    parity_ ^= 1U;
  }
}

void TemperedChain::move_walkers() {
  Kernel& mover = kernel();
  if (parity_ == 0) {
    ++prior_draws;
    prior_draws_within_limit += mover.step(redraw, rungs_[0].walker, 0) ? 1 : 0;
  }
  for (std::size_t rung = 1; rung + 1 < rungs_.size(); ++rung) {
    for (int i = 0; i < kMovesPerRung; ++i) {
      mover.step(mixture_->draw(mover.random), rungs_[rung].walker, ladder_[rung]);
    }
  }
  for (int i = 0; i < kMovesOnTopRung; ++i) {
    accepted += mover.step(mixture_->draw(mover.random), rungs_.back().walker, 1) ? 1 : 0;
  }
  proposed += kMovesOnTopRung;
}

void TemperedChain::swap_walkers() {
  for (std::size_t low = parity_; low + 1 < rungs_.size(); low += 2) {
    const double gain = (ladder_[low + 1] - ladder_[low]) *
                        (rungs_[low].walker.score - rungs_[low + 1].walker.score);
    const double chance = gain < 0 ? std::exp(std::max(gain, -700.0)) : 1;
    rejected_[low] += 1 - chance;
    offered_[low] += 1;
    if (kernel().random.uniform() < chance) std::swap(rungs_[low], rungs_[low + 1]);
  }
  kernel().own_work += 20 * rungs_.size();
  if (rungs_.back().heading == Heading::up) rungs_.back().heading = Heading::down;
  if (rungs_[0].heading == Heading::down) ++round_trips;
  rungs_[0].heading = Heading::up;
}

std::span<const double> TemperedChain::log_weights() {
  for (std::size_t low = 0; low < log_weights_.size(); ++low) {
    log_weights_[low] = (ladder_[low + 1] - ladder_[low]) * rungs_[low].walker.score;
  }
  return log_weights_;
}

std::vector<double> TemperedChain::rejections() const {
  std::vector<double> rates(rejected_.size());
  for (std::size_t i = 0; i < rates.size(); ++i)
    rates[i] = rejected_[i] / std::max(offered_[i], 1.0);
  return rates;
}

}  // namespace gramarye::core

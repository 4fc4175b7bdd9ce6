#include "core/engines/tempered_chain.hpp"

#include <algorithm>

#include "core/engines/serialization.hpp"
#include "core/exec/work_costs.hpp"
#include "core/moves/moves.hpp"

namespace gramarye::core {

void TemperedChain::set_ladder(const Ladder& ladder, const Mixture& mixture) {
  std::vector<Rung> rungs;
  rungs.reserve(ladder.powers.size());
  for (const double beta : ladder.powers) {
    Walker& walker = rungs.emplace_back(Rung{Walker(kernel().prior)}).walker;
    if (rungs_.empty()) {
      kernel().start(walker, redraw_by_weights);
    } else {
      const Walker& old =
          rungs_[std::ranges::lower_bound(ladder_.powers, beta) - ladder_.powers.begin()].walker;
      walker.assign(old.tree(), old.score);
    }
  }
  rungs_ = std::move(rungs);
  ladder_ = ladder;
  mixture_ = &mixture;
  rejected_.assign(ladder.powers.size() - 1, 0);
  offered_.assign(ladder.powers.size() - 1, 0);
  log_weights_.resize(ladder.powers.size() - 1);
  turn_ = 1;
  moves_in_turn_ = 0;
  round_trips = 0;
  jumps = 0;
}

void TemperedChain::start_from(std::span<const StartTree> starts) {
  for (const StartTree& start : starts) {
    start_trees.push_back(derivation_of(start.tree));
    append(trees_near_starts, start.nearby);
  }
  for (std::size_t i = 1; i <= std::min(starts.size(), rungs_.size() - 1); ++i) {
    const StartTree& start = starts[starts.size() - i];
    rungs_[rungs_.size() - i].walker.assign(start.tree, start.score);
  }
}

std::uint64_t TemperedChain::sweep_length() const {
  return ladder_.moves * (rungs_.size() - 2) + ladder_.top_moves;
}

void TemperedChain::advance(std::uint64_t steps) {
  while (steps > 0) {
    const bool top = turn_ + 1 == rungs_.size();
    const int due = top ? ladder_.top_moves : ladder_.moves;
    const auto count = static_cast<int>(std::min<std::uint64_t>(steps, due - moves_in_turn_));
    const int taken = mixture_->apply(kernel(), rungs_[turn_].walker, ladder_.powers[turn_], count);
    if (top) {
      proposed += count;
      accepted += taken;
    }
    steps -= count;
    moves_in_turn_ += count;
    if (moves_in_turn_ < due) return;
    moves_in_turn_ = 0;
    turn_ = top ? 1 : turn_ + 1;
    if (!top) continue;
    swap_walkers();
    jumps += kernel().step(jump, rungs_.back().walker, 1) ? 1 : 0;
    for (std::uint32_t word = 0; word < kernel().prior.words(); ++word) {
      kernel().step(recombine_word, rungs_.back().walker, 1);
    }
  }
}

void TemperedChain::swap_walkers() {
  if (parity_ == 0) {
    ++prior_draws;
    prior_draws_within_limit += kernel().step(redraw, rungs_[0].walker, 0) ? 1 : 0;
  }
  for (std::size_t low = parity_; low + 1 < rungs_.size(); low += 2) {
    const double gain = (ladder_.powers[low + 1] - ladder_.powers[low]) *
                        (rungs_[low].walker.score - rungs_[low + 1].walker.score);
    const double chance = gain < 0 ? std::exp(std::max(gain, -700.0)) : 1;
    rejected_[low] += 1 - chance;
    offered_[low] += 1;
    if (kernel().random.uniform() < chance) std::swap(rungs_[low], rungs_[low + 1]);
  }
  kernel().own_work += cost::kSwapRound(rungs_.size());
  if (rungs_.back().heading == Heading::up) rungs_.back().heading = Heading::down;
  if (rungs_[0].heading == Heading::down) ++round_trips;
  rungs_[0].heading = Heading::up;
  parity_ ^= 1U;
}

std::span<const double> TemperedChain::log_weights() {
  for (std::size_t low = 0; low < log_weights_.size(); ++low) {
    log_weights_[low] = (ladder_.powers[low + 1] - ladder_.powers[low]) * rungs_[low].walker.score;
  }
  return log_weights_;
}

std::string TemperedChain::pack() const {
  const auto pack_rung = [](const Rung& rung) { return to_bytes(rung.walker, rung.heading); };
  return to_bytes(transformed(rungs_, pack_rung), saved_state(*this));
}

void TemperedChain::unpack(std::string_view bytes) {
  std::vector<std::string> rungs;
  auto state = saved_state(*this);
  load_bytes(bytes, rungs, state);
  rungs_.clear();
  for (const std::string& packed : rungs) {
    Rung& rung = rungs_.emplace_back(Rung{Walker(kernel().prior)});
    load_bytes(packed, rung.walker, rung.heading);
  }
  log_weights_.resize(rungs_.size() - 1);
}

std::vector<double> TemperedChain::rejections() const {
  std::vector<double> rates(rejected_.size());
  for (std::size_t i = 0; i < rates.size(); ++i)
    rates[i] = rejected_[i] / std::max(offered_[i], 1.0);
  return rates;
}

}  // namespace gramarye::core

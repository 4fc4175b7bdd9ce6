#include "core/ensemble.hpp"

#include <algorithm>

namespace gramarye::core {
namespace {

constexpr std::size_t kAnchors = 2048;
constexpr std::size_t kDrawsInAll = 16384;
constexpr std::size_t kDistinctTrees = 1U << 16U;
constexpr double kVisitWork = 200;

Record make_record(const Problem& problem, std::size_t chains) {
  // Few, long batches keep slow drifts inside the error bars. On huge tables they are fewer still,
  // since each holds a sum for every object.
  const bool huge = problem.model.statistics() > 200'000;
  const std::size_t stretches = std::max<std::size_t>(huge ? 2 : 8, (huge ? 16 : 64) / chains);
  const std::size_t trees = problem.settings.estimator == Estimator::distinct
                                ? kDistinctTrees
                                : std::max<std::size_t>(kAnchors, problem.settings.best);
  return {problem.prior, problem.model.statistics(), stretches,
          std::max<std::size_t>(kDrawsInAll / chains, 64), trees};
}

}  // namespace

Ensemble::Ensemble(const Problem& problem, std::span<Chain* const> chains)
    : problem_(problem), chains_(chains.begin(), chains.end()) {
  seats_.reserve(chains.size());
  for (std::size_t i = 0; i < chains.size(); ++i) {
    seats_.push_back({make_record(problem, chains.size())});
  }
}

void Ensemble::run(std::uint64_t steps) {
  const double work_before = work();
  if (problem_.settings.steps) {
    steps = std::min(steps, *problem_.settings.steps - steps_);
  } else if (work_per_step_ > 0) {
    const double affordable = std::max(0.0, problem_.budget() - work_before) / work_per_step_ + 1;
    steps = static_cast<std::uint64_t>(std::min(static_cast<double>(steps), affordable));
  }
  if (steps == 0) return;
  // Slices of equal steps keep the chains abreast, so that they finish together.
  const double share = static_cast<double>(chains_.size()) / std::max(work_per_step_, 1.0);
  const auto slice =
      static_cast<std::uint64_t>(std::min(static_cast<double>(steps) / 16, kSliceWork * share) + 1);
  steps_ += steps;
  problem_.workers.run(chains_.size(),
                       [&](std::size_t chain) { return run_slice(chain, steps_, slice); });
  work_per_step_ = (work() - work_before) / static_cast<double>(steps);
}

bool Ensemble::run_slice(std::size_t index, std::uint64_t goal, std::uint64_t most_steps) {
  Chain& chain = *chains_[index];
  Seat& seat = seats_[index];
  const std::uint64_t end = std::min(goal, seat.steps + most_steps);
  const std::uint64_t work_limit = chain.kernel().work() + 4 * kSliceWork;
  while (seat.steps < end && chain.kernel().work() < work_limit) {
    const std::uint64_t steps = std::min(seat.until_visit, end - seat.steps);
    chain.advance(steps);
    seat.steps += steps;
    seat.until_visit -= steps;
    if (seat.until_visit > 0) break;
    seat.until_visit = stride_;
    seat.record.visit(chain.walker(), *chain.kernel().evaluator, chain.log_weights());
    chain.kernel().own_work += static_cast<std::uint64_t>(kVisitWork);
  }
  if (const std::optional<std::uint64_t> all = problem_.settings.steps) {
    problem_.workers.report(static_cast<double>(seat.steps) / static_cast<double>(*all));
  }
  return seat.steps < goal && !problem_.workers.halt();
}

void Ensemble::start_sampling() {
  anchors_ = {best(kAnchors)};
  for (const WeightedTree& tree : anchors_.trees) {
    anchors_.hashes.insert(hash_of(tree.derivation));
    anchors_.largest = std::max(anchors_.largest, tree.derivation.size());
  }
  sampling_from_ = steps_;
  choose_stride();
  for (std::size_t i = 0; i < seats_.size(); ++i) {
    Chain& chain = *chains_[i];
    seats_[i].record.restart(anchors_);
    seats_[i].until_visit = stride_;
    // So that there is something to report however soon the run ends.
    seats_[i].record.visit(chain.walker(), *chain.kernel().evaluator, chain.log_weights());
  }
}

void Ensemble::pause() {
  for (Seat& seat : seats_) seat.record.pause();
}

// Neighbouring states are much alike, so visits are spaced until they take a small part of the
// work.
void Ensemble::choose_stride() {
  if (problem_.settings.estimator == Estimator::distinct || work_per_step_ == 0) return;
  Evaluator& evaluator = *chains_[0]->kernel().evaluator;
  std::vector<double> sums(problem_.model.statistics());
  const std::uint64_t before = evaluator.work;
  evaluator.add_statistics(chains_[0]->walker().tree(), 1, sums);
  const double visit_work = kVisitWork + static_cast<double>(evaluator.work - before);
  double stride = (visit_work < 1000 ? 24 : 8) * visit_work * static_cast<double>(chains_.size()) /
                  work_per_step_;
  stride = std::max(stride, static_cast<double>(chains_[0]->sweep_length()) / 3);
  if (problem_.settings.steps) {
    constexpr double kVisitsWanted = 2048;
    stride = std::min(stride, static_cast<double>(*problem_.settings.steps) / kVisitsWanted);
  }
  stride_ = static_cast<std::uint64_t>(std::max(stride, 1.0));
}

std::optional<Stop> Ensemble::spent() const {
  if (problem_.settings.steps && total_steps() == *problem_.settings.steps * chains_.size()) {
    return Stop::steps;
  }
  if (const std::optional<Stop> halt = problem_.workers.halt()) return halt;
  if (!problem_.settings.steps && used() >= 1) return Stop::budget;
  return std::nullopt;
}

double Ensemble::used() const {
  if (!problem_.settings.steps) return work() / problem_.budget();
  return static_cast<double>(steps_) / static_cast<double>(*problem_.settings.steps);
}

std::uint64_t Ensemble::next_round(double error_ratio) {
  const double shortfall = error_ratio * error_ratio;
  if (!problem_.settings.steps) {
    problem_.workers.report(std::max(used(), std::min(0.95, 1 / shortfall)));
  }
  const auto sampled = static_cast<double>(sampled_steps());
  const double wanted = sampled * std::clamp(shortfall - 1, 0.1, 0.6);
  const double longest = problem_.budget() / 25 / work_per_step_;
  return static_cast<std::uint64_t>(std::min(wanted, longest)) + stride_;
}

std::uint64_t Ensemble::total_steps() const {
  std::uint64_t total = 0;
  for (const Seat& seat : seats_) total += seat.steps;
  return total;
}

std::vector<WeightedTree> Ensemble::best(std::size_t count) const {
  BestTrees all(problem_.prior, count);
  for (const Seat& seat : seats_) all.merge(seat.record.best());
  return all.top(count);
}

double Ensemble::work() const {
  std::uint64_t total = 0;
  for (Chain* chain : chains_) total += chain->kernel().work();
  return static_cast<double>(total);
}

}  // namespace gramarye::core

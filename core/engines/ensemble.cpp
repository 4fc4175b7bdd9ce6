#include "core/engines/ensemble.hpp"

#include <algorithm>

#include "core/engines/state.hpp"
#include "core/exec/work_costs.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kAnchors = 2048;
constexpr std::size_t kDrawsInAll = 16384;
constexpr std::size_t kDistinctTrees = 1U << 16U;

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

constexpr auto kPack = [](const auto&... values) { return to_bytes(values...); };

}  // namespace

void Chain::renew_evaluator(const Problem& problem) {
  const std::uint64_t work = evaluator_->work;
  evaluator_ = problem.evaluator();
  evaluator_->work = work;
  kernel_.use(*evaluator_);
}

Ensemble::Ensemble(const Problem& problem, std::span<Chain* const> chains)
    : problem_(problem),
      chains_(chains.begin(), chains.end()),
      bookmark_(problem.workers.bookmark()) {
  seats_.reserve(chains.size());
  for (std::size_t i = 0; i < chains.size(); ++i) {
    seats_.push_back({make_record(problem, chains.size())});
  }
}

template <class Transfer>
auto Ensemble::transfer_chain(std::size_t index, std::string& own, const Transfer& transfer) {
  Chain& chain = *chains_[index];
  Kernel& kernel = chain.kernel();
  auto& [record, steps, until_visit, leg_start, statistics_work] = seats_[index];
  return transfer(own, chain.proposed, chain.accepted, kernel.random, kernel.own_work,
                  kernel.evaluator->work, record, steps, until_visit, leg_start, statistics_work);
}

template <class Transfer>
auto Ensemble::transfer_rest(std::vector<std::string>& parts, const Transfer& transfer) {
  return transfer(parts, anchors_.trees, round_.steps, round_.slice, round_.work_before, steps_,
                  sampling_from_, stride_, work_per_step_);
}

std::string Ensemble::pack(std::size_t index) {
  std::string own = chains_[index]->pack();
  return transfer_chain(index, own, kPack);
}

void Ensemble::unpack(std::size_t index, std::string_view bytes) {
  std::string own;
  transfer_chain(index, own, [&](auto&... values) { load_bytes(bytes, values...); });
  chains_[index]->unpack(own);
}

std::optional<std::string> Ensemble::resume() {
  if (bookmark_.earlier == nullptr) return std::nullopt;
  std::vector<std::string> parts;
  transfer_rest(parts, [&](auto&... values) { load_bytes(*bookmark_.earlier, values...); });
  index_anchors();
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    chains_[i]->renew_evaluator(problem_);
    unpack(i, parts[i]);
  }
  if (!problem_.settings.steps) problem_.workers.report(used());
  return parts.back();
}

void Ensemble::end_leg(const std::function<std::string()>& state) {
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    chains_[i]->renew_evaluator(problem_);
    seats_[i].leg_start = chains_[i]->kernel().work();
  }
  bookmark_.keep([&] {
    std::vector<std::string> parts(chains_.size());
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = pack(i);
    parts.push_back(state());
    return transfer_rest(parts, kPack);
  });
}

void Ensemble::spread(const Workers::Slice& slice) {
  problem_.workers.spread(chains_.size(), slice,
                          {[this](std::size_t i) { return pack(i); },
                           [this](std::size_t i, std::string_view bytes) { unpack(i, bytes); }});
}

void Ensemble::for_each_chain(const std::function<void(std::size_t)>& action) {
  spread([&](std::size_t index) {
    action(index);
    return false;
  });
}

void Ensemble::plan(std::uint64_t steps) {
  const double work_before = work();
  if (problem_.settings.steps) {
    steps = std::min(steps, *problem_.settings.steps - steps_);
  } else if (work_per_step_ > 0) {
    const double affordable = std::max(0.0, problem_.budget() - work_before) / work_per_step_ + 1;
    steps = static_cast<std::uint64_t>(std::min(static_cast<double>(steps), affordable));
  }
  // Slices of equal steps keep the chains abreast, so that they finish together.
  const double share = static_cast<double>(chains_.size()) / std::max(work_per_step_, 1.0);
  const auto slice =
      static_cast<std::uint64_t>(std::min(static_cast<double>(steps) / 16, kSliceWork * share) + 1);
  steps_ += steps;
  round_ = {steps, slice, work_before};
}

void Ensemble::run(const std::function<std::string()>& state) {
  if (round_.steps == 0) return;
  do {
    spread([this](std::size_t index) { return run_slice(index); });
    if (problem_.workers.halted()) break;
    for (std::size_t i = 0; i < chains_.size(); ++i) {
      if (leg_is_over(i)) end_leg(state);
    }
  } while (total_steps() < steps_ * chains_.size());
  work_per_step_ = (work() - round_.work_before) / static_cast<double>(round_.steps);
  round_ = {};
}

bool Ensemble::leg_is_over(std::size_t index) const {
  return chains_[index]->kernel().work() - seats_[index].leg_start >= problem_.settings.leg_work;
}

bool Ensemble::run_slice(std::size_t index) {
  Chain& chain = *chains_[index];
  Seat& seat = seats_[index];
  const std::uint64_t end = std::min(steps_, seat.steps + round_.slice);
  const std::uint64_t work_before = chain.kernel().work();
  const std::uint64_t work_limit = work_before + 4 * kSliceWork;
  while (seat.steps < end && chain.kernel().work() < work_limit) {
    const std::uint64_t steps = std::min(seat.until_visit, end - seat.steps);
    chain.advance(steps);
    seat.steps += steps;
    seat.until_visit -= steps;
    if (seat.until_visit > 0) break;
    seat.until_visit = stride_;
    seat.record.visit(chain.walker(), *chain.kernel().evaluator, chain.log_weights(), anchors_);
    chain.kernel().own_work += cost::kRecordVisit;
  }
  if (const std::optional<std::uint64_t> all = problem_.settings.steps) {
    problem_.workers.report(static_cast<double>(seat.steps) / static_cast<double>(*all));
  } else {
    problem_.workers.spend(chain.kernel().work() - work_before);
  }
  return seat.steps < steps_ && !leg_is_over(index) && !problem_.workers.halt();
}

void Ensemble::index_anchors() {
  anchors_ = {std::move(anchors_.trees)};
  for (const WeightedTree& tree : anchors_.trees) {
    anchors_.hashes.insert(hash_of(tree.derivation));
    anchors_.largest = std::max(anchors_.largest, tree.derivation.size());
  }
}

void Ensemble::start_sampling() {
  anchors_.trees = best(kAnchors);
  index_anchors();
  sampling_from_ = steps_;
  for_each_chain([this](std::size_t index) {
    Chain& chain = *chains_[index];
    Seat& seat = seats_[index];
    Evaluator& evaluator = *chain.kernel().evaluator;
    if (index == 0 && spaces_visits()) {
      std::vector<double> sums(problem_.model.statistics());
      const std::uint64_t before = evaluator.work;
      evaluator.add_statistics(chain.walker().tree(), 1, sums);
      seat.statistics_work = evaluator.work - before;
    }
    seat.record.restart();
    // So that there is something to report however soon the run ends.
    seat.record.visit(chain.walker(), evaluator, chain.log_weights(), anchors_);
  });
  if (spaces_visits()) choose_stride();
  for (Seat& seat : seats_) seat.until_visit = stride_;
}

void Ensemble::pause() {
  for (Seat& seat : seats_) seat.record.pause();
}

bool Ensemble::spaces_visits() const {
  return problem_.settings.estimator != Estimator::distinct && work_per_step_ > 0;
}

// Neighbouring states are much alike, so visits are spaced until they take a small part of the
// work.
void Ensemble::choose_stride() {
  const auto visit_work = static_cast<double>(cost::kRecordVisit + seats_[0].statistics_work);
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
  if (const std::optional<Stop> halt = problem_.workers.halted()) return halt;
  if (!problem_.settings.steps && used() >= 1) return Stop::budget;
  return std::nullopt;
}

double Ensemble::used() const {
  if (!problem_.settings.steps) return work() / problem_.budget();
  return static_cast<double>(steps_) / static_cast<double>(*problem_.settings.steps);
}

std::uint64_t Ensemble::next_round(double error_ratio) {
  const double shortfall = error_ratio * error_ratio;
  if (!problem_.settings.steps) problem_.workers.report(std::min(0.8, 1 / shortfall));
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

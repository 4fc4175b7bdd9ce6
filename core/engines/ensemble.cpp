#include "core/engines/ensemble.hpp"

#include <algorithm>

#include "core/engines/serialization.hpp"
#include "core/exec/work_costs.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kReferenceTrees = 2048;
constexpr std::size_t kDrawsInAll = 16384;
constexpr std::size_t kDistinctTrees = 1U << 16U;

ChainRecord make_record(const Problem& problem, bool afresh) {
  const std::size_t chains = problem.settings.chains.value_or(kDefaultChains);
  // Few, long batches keep slow drifts inside the error bars. On huge tables they are fewer still,
  // since each holds a sum for every object.
  const bool huge = problem.model.statistics() > 200'000;
  // Independent draws need no long batches, and more of them make the errors less rough.
  const bool many = afresh && problem.model.statistics() < 10'000;
  const std::size_t in_all = many ? 256 : 64;
  const std::size_t batches = std::max<std::size_t>(huge ? 2 : 8, (huge ? 16 : in_all) / chains);
  const std::size_t trees =
      problem.settings.estimator == Estimator::distinct
          ? kDistinctTrees
          : std::max<std::size_t>(afresh ? kReferenceTrees / 8 : kReferenceTrees,
                                  problem.settings.best);
  return {problem.prior, problem.model.statistics(), batches,
          std::max<std::size_t>(kDrawsInAll / chains, 64), trees};
}

/// What is saved of any kind of chain.
auto saved_state_of(Chain& chain) {
  Kernel& kernel = chain.kernel();
  return std::tie(chain.proposed, chain.accepted, kernel.random, kernel.own_work,
                  kernel.evaluator->work, chain.record, chain.steps_done, chain.until_visit,
                  chain.segment_start, chain.statistics_work);
}

}  // namespace

Chain::Chain(const Problem& problem, const Sites& sites, std::uint64_t stream, bool afresh)
    : draws_afresh(afresh),
      record(make_record(problem, afresh)),
      evaluator_(problem.evaluator()),
      kernel_(sites, *evaluator_, Random(problem.settings.seed, stream)) {}

void Chain::renew_evaluator(const Problem& problem) {
  const std::uint64_t work = evaluator_->work;
  evaluator_ = problem.evaluator();
  evaluator_->work = work;
  kernel_.use(*evaluator_);
}

auto Ensemble::saved_state() {
  return std::tie(reference_.trees, round_.steps, round_.slice, round_.work_before, steps_,
                  sampling_from_, stride_, work_per_step_);
}

std::string Ensemble::pack(std::size_t index) {
  return to_bytes(chains_[index]->pack(), saved_state_of(*chains_[index]));
}

void Ensemble::unpack(std::size_t index, std::string_view bytes) {
  std::string own;
  auto common = saved_state_of(*chains_[index]);
  load_bytes(bytes, own, common);
  chains_[index]->unpack(own);
}

std::optional<std::string> Ensemble::resume() {
  if (checkpoint_slot_.earlier == nullptr) return std::nullopt;
  std::vector<std::string> parts;
  auto rest = saved_state();
  load_bytes(*checkpoint_slot_.earlier, parts, rest);
  index_reference();
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    chains_[i]->renew_evaluator(problem_);
    unpack(i, parts[i]);
  }
  if (!problem_.settings.steps) problem_.workers.report(used());
  return parts.back();
}

void Ensemble::end_segment(const std::function<std::string()>& state) {
  for (Chain* chain : chains_) {
    chain->renew_evaluator(problem_);
    chain->segment_start = chain->work();
  }
  checkpoint_slot_.keep([&] {
    std::vector<std::string> parts(chains_.size());
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = pack(i);
    parts.push_back(state());
    return to_bytes(parts, saved_state());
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
  // Slices of equal steps keep the chains level, so that they finish together.
  const double share = static_cast<double>(chains_.size()) / std::max(work_per_step_, 1.0);
  const auto slice =
      static_cast<std::uint64_t>(std::min(static_cast<double>(steps) / 16, kSliceWork * share) + 1);
  steps_ += steps;
  round_ = {steps, slice, work_before};
}

void Ensemble::run(const std::function<std::string()>& state) {
  if (round_.steps == 0) return;
  do {
    spread([this](std::size_t index) { return run_slice(*chains_[index]); });
    if (problem_.workers.halted()) break;
    for (const Chain* chain : chains_) {
      if (segment_is_over(*chain)) end_segment(state);
    }
  } while (total_steps() < steps_ * chains_.size());
  work_per_step_ = (work() - round_.work_before) / static_cast<double>(round_.steps);
  round_ = {};
}

Stop Ensemble::run_rounds(const std::function<std::optional<Stop>(std::uint64_t)>& decide) {
  std::uint64_t rounds = 0;
  if (const std::optional<std::string> earlier = resume()) load_bytes(*earlier, rounds);
  for (;;) {
    run([&] { return to_bytes(rounds); });
    if (const std::optional<Stop> stop = decide(rounds++)) return *stop;
  }
}

bool Ensemble::segment_is_over(const Chain& chain) const {
  return chain.work() - chain.segment_start >= problem_.settings.segment_work;
}

bool Ensemble::run_slice(Chain& chain) {
  const std::uint64_t end = std::min(steps_, chain.steps_done + round_.slice);
  const std::uint64_t work_before = chain.work();
  const std::uint64_t work_limit = work_before + 4 * kSliceWork;
  while (chain.steps_done < end && chain.work() < work_limit) {
    const std::uint64_t steps = std::min(chain.until_visit, end - chain.steps_done);
    chain.advance(steps);
    chain.steps_done += steps;
    chain.until_visit -= steps;
    if (chain.until_visit > 0) break;
    chain.until_visit = stride_;
    chain.record.visit(chain.state(), *chain.kernel().evaluator, chain.log_weights(), reference_);
    chain.kernel().own_work += cost::kRecordVisit;
  }
  if (const std::optional<std::uint64_t> all = problem_.settings.steps) {
    problem_.workers.report(static_cast<double>(chain.steps_done) / static_cast<double>(*all));
  } else {
    problem_.workers.spend(chain.work() - work_before);
  }
  return chain.steps_done < steps_ && !segment_is_over(chain) && !problem_.workers.halt();
}

void Ensemble::index_reference() {
  reference_ = {std::move(reference_.trees)};
  for (const WeightedTree& tree : reference_.trees) {
    reference_.hashes.insert(hash_of(tree.derivation));
    reference_.largest = std::max(reference_.largest, tree.derivation.size());
  }
}

void Ensemble::start_sampling() {
  reference_.trees = best(kReferenceTrees);
  index_reference();
  sampling_from_ = steps_;
  for_each_chain([this](std::size_t index) {
    Chain& chain = *chains_[index];
    Evaluator& evaluator = *chain.kernel().evaluator;
    if (index == 0 && spaces_visits()) {
      std::vector<double> sums(problem_.model.statistics());
      const std::uint64_t before = evaluator.work;
      evaluator.add_statistics(chain.state().tree, 1, sums);
      chain.statistics_work = evaluator.work - before;
    }
    chain.record.restart();
    // One visit is recorded now, so that there is something to report however soon the run ends.
    chain.record.visit(chain.state(), evaluator, chain.log_weights(), reference_);
  });
  if (spaces_visits()) choose_stride();
  for (Chain* chain : chains_) chain->until_visit = stride_;
}

void Ensemble::pause() {
  for (Chain* chain : chains_) chain->record.pause();
}

bool Ensemble::spaces_visits() const {
  return problem_.settings.estimator != Estimator::distinct && work_per_step_ > 0 &&
         !chains_[0]->draws_afresh;
}

// Neighbouring states are much alike, so visits are spaced until they take a small part of the
// work.
void Ensemble::choose_stride() {
  const auto visit_work = static_cast<double>(cost::kRecordVisit + chains_[0]->statistics_work);
  double stride = (visit_work < 1000 ? 24 : 8) * visit_work * static_cast<double>(chains_.size()) /
                  work_per_step_;
  stride = std::max(stride, static_cast<double>(chains_[0]->sweep_length()) / 3);
  if (problem_.settings.steps) {
    constexpr double kVisitsWanted = 2048;
    stride = std::min(stride, static_cast<double>(*problem_.settings.steps) / kVisitsWanted);
  }
  stride_ = static_cast<std::uint64_t>(std::max(stride, 1.0));
}

std::optional<Stop> Ensemble::stop_reason() const {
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

std::vector<WeightedTree> Ensemble::best(std::size_t count) const {
  BestTrees all(problem_.prior, count);
  for (const Chain* chain : chains_) all.merge(chain->record.best());
  return all.top(count);
}

double Ensemble::work() const { return static_cast<double>(total_of(chains_, &Chain::work)); }

}  // namespace gramarye::core

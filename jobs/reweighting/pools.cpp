#include "jobs/reweighting/pools.hpp"

#include <algorithm>

#include "core/exec/pieces.hpp"
#include "core/random.hpp"
#include "jobs/reweighting/pool_checks.hpp"

namespace gramarye {

namespace {

constexpr double kBudgetShare = 0.01;
/// No run counts for more than this many times the effective size that is wanted.
constexpr double kSurplus = 8;

/// Keeps the heavy trees as they are and a systematic sample of the rest: more trees than a run has
/// independent draws would slow every reweighting and add nothing.
WeightedSample thinned_sample(const Posterior& posterior, double most, Random random) {
  if (!posterior.possible) return {};
  const bool exact = posterior.stop == Stop::exact;
  const double worth =
      std::max(8.0, exact ? most : std::min(most, posterior.diagnostics.ess.value_or(0)));
  const double step = 1 / std::max(2 * worth, 256.0);
  const bool whole = exact && static_cast<double>(posterior.sample.size()) * step <= 1;
  WeightedSample sample{.log_normaliser = posterior.log_normaliser.value_or(0),
                        .complete = whole && posterior.sample.size() <= posterior.best.size(),
                        .check = check_run(posterior)};
  double reach = random.uniform() * step;
  for (const WeightedTree& tree : posterior.sample) {
    const bool light = !whole && tree.probability < step;
    if (tree.probability == 0) continue;
    if (light) {
      reach -= tree.probability;
      if (reach >= 0) continue;
      reach += step;
    }
    sample.trees.push_back(tree.derivation);
    sample.draws.push_back((light ? step : tree.probability) * worth);
  }
  return sample;
}

/// The examples shown several times over, which is a sharper likelihood of any kind.
PosteriorRequest repeated(PosteriorRequest request, std::size_t times) {
  std::vector<Observation> examples;
  for (const Observation& example : request.examples)
    examples.insert(examples.end(), times, example);
  request.examples = std::move(examples);
  return request;
}

}  // namespace

Pools::Pools(const Experiment& experiment, std::span<const Episode> episodes,
             const RunSettings& settings, std::vector<Component> components,
             const Scheduler& scheduler)
    : experiment_(&experiment), settings_(settings), components_(std::move(components)) {
  constexpr std::uint32_t kFactor = 3;
  constexpr std::size_t kFewExamples = 40;
  const Problem& problem = experiment.problem;
  settings_.budget *= kBudgetShare;
  std::vector<PosteriorRequest> requests;
  std::map<std::uint32_t, std::size_t> whole_sizes;
  for (const Episode& episode : episodes) {
    if (pools_.contains(episode.design)) continue;
    pools_[episode.design] = std::make_shared<Pool>(problem, experiment.designs[episode.design]);
    whole_sizes[episode.design] = episode.examples.size();
    requests.push_back(experiment.after(episode, 0, components_[0]));
    if (episode.trials() == 0) continue;
    for (const Component& component : components_) {
      const PosteriorRequest whole = experiment.after(episode, episode.trials(), component);
      for (std::uint32_t trials = episode.trials() / kFactor; trials > 1; trials /= kFactor) {
        requests.push_back(experiment.after(episode, trials, component));
      }
      requests.push_back(whole);
      if (whole.examples.size() >= kFewExamples) continue;
      requests.push_back(repeated(whole, kFactor));
      requests.push_back(repeated(whole, std::size_t{kFactor} * kFactor));
    }
  }
  // The longest runs go first, so that threads and ranks finish together.
  std::ranges::stable_sort(requests, std::greater(),
                           [](const PosteriorRequest& each) { return each.examples.size(); });
  Scheduler rest = scheduler;
  const std::vector<RunCheck> checks = sample(requests, rest.take(0.8, 0.8));
  // A short run that seldom started afresh may have missed a narrow mode and still look sound.
  // Further runs of the same posterior find the mode, or show that chains get stuck.
  constexpr std::size_t kMostRepeats = 6;
  const std::size_t repeats =
      std::clamp<std::size_t>(2 * kMostRepeats / experiment.designs.size(), 1, kMostRepeats);
  std::vector<PosteriorRequest> again;
  for (std::size_t i = 0; i < requests.size() && !settings.steps; ++i) {
    const bool whole = requests[i].examples.size() == whole_sizes[design_of(requests[i])];
    if (whole && !checks[i].thorough && checks[i].doubt == Doubt::none) {
      again.insert(again.end(), repeats, requests[i]);
    }
  }
  sample_if_time_allows(again, rest.take(1));
}

bool Pools::sample_if_time_allows(std::span<const PosteriorRequest> requests,
                                  const Scheduler& scheduler) {
  // Shorter runs than this would add more doubt than draws.
  constexpr double kLeastSecondsEach = 0.02;
  if (requests.empty() ||
      scheduler.spent(kLeastSecondsEach * static_cast<double>(requests.size()))) {
    return false;
  }
  sample(requests, scheduler);
  return true;
}

std::vector<RunCheck> Pools::sample(std::span<const PosteriorRequest> requests,
                                    const Scheduler& scheduler) {
  const auto sample_one = [&](std::size_t i, const Scheduler& own) {
    own.heed_interrupt();
    RunSettings settings = own.applied_to(settings_);
    settings.seed = mix_hash(mix_hash(settings_.seed, runs_ + i), design_of(requests[i]));
    const Problem& problem = experiment_->problem;
    return thinned_sample(
        solve(problem, requests[i], *model_for(problem, requests[i]), settings, own.monitor()),
        kSurplus * wanted_size(), Random(settings.seed, Stream::pool_thinning));
  };
  const std::vector<WeightedSample> samples = run_pieces(scheduler, requests.size(), sample_one);
  runs_ += requests.size();
  std::map<std::uint32_t, Pool> grown;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    scheduler.heed_interrupt();
    const std::uint32_t design = design_of(requests[i]);
    grown.try_emplace(design, *pools_[design]).first->second.add(requests[i], samples[i]);
  }
  for (auto& [design, pool] : grown) {
    if (pool.size() == 0) throw std::runtime_error("stopped before any rule had been sampled");
    scheduler.heed_interrupt();
    pool.balance();
    pools_[design] = std::make_shared<Pool>(std::move(pool));
  }
  return transformed(samples, &WeightedSample::check);
}

std::vector<PosteriorRequest> Pools::choose_top_ups(std::vector<Shortfall> shortfalls,
                                                    std::size_t most) {
  constexpr std::size_t kMostAtOnce = 3;
  std::ranges::stable_sort(shortfalls, std::greater(), &Shortfall::need);
  std::map<std::pair<std::uint32_t, bool>, std::vector<std::uint32_t>> chosen;
  std::vector<PosteriorRequest> requests;
  for (const Shortfall& each : shortfalls) {
    std::vector<std::uint32_t>& taken = chosen[{each.design, each.component.opposite()}];
    const auto near = [&](std::uint32_t other) {
      return 2 * std::max(each.trials, other) <= 3 * std::min(each.trials, other);
    };
    if (taken.size() == kMostAtOnce || std::ranges::any_of(taken, near)) continue;
    if (top_ups_[each.design]++ >= most * components_.size()) continue;
    taken.push_back(each.trials);
    requests.push_back(each.request());
  }
  return requests;
}

// A probability's standard error is then at most about twice the tolerance, and usually under it.
double Pools::wanted_size() const { return 0.05 / (settings_.tolerance * settings_.tolerance); }

}  // namespace gramarye

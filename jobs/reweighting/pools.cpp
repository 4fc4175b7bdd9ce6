#include "jobs/reweighting/pools.hpp"

#include <algorithm>
#include <set>

#include "core/exec/pieces.hpp"
#include "core/random.hpp"
#include "jobs/reweighting/pool_checks.hpp"

namespace gramarye {

namespace {

constexpr double kBudgetShare = 0.01;
/// No run counts for more than this many times the effective size that is wanted.
constexpr double kSurplus = 8;

/// Less than this share of the wanted size is too little to trust.
constexpr double kPoorShare = 0.1;
/// A long run has this many times the budget of the others.
constexpr std::size_t kLongRun = 16;
constexpr double kSecondsForLongRun = 10;

Estimate normaliser_of(const Posterior& posterior) {
  constexpr double kLeastError = 0.01;
  constexpr double kUnknown = 30;
  if (!posterior.log_normaliser || !posterior.log_evidence) {
    return {posterior.log_normaliser.value_or(0), kUnknown};
  }
  const double error = std::fmin(posterior.log_evidence->mcse, kUnknown);
  return {*posterior.log_normaliser, std::max(error, kLeastError)};
}

/// Keeps the heavy trees as they are and a systematic sample of the rest: more trees than a run has
/// independent draws would slow every reweighting and add nothing.
WeightedSample thinned_sample(const Posterior& posterior, double most, Random random) {
  if (!posterior.possible) return {};
  const bool exact = posterior.stop == Stop::exact;
  const double worth =
      std::max(8.0, exact ? most : std::min(most, posterior.diagnostics.ess.value_or(0)));
  const double step = 1 / std::max(2 * worth, 256.0);
  const bool whole = exact && static_cast<double>(posterior.sample.size()) * step <= 1;
  WeightedSample sample{.log_normaliser = normaliser_of(posterior), .check = check_run(posterior)};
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

/// Whether another run may join those of one round, which are few and at least `apart` times as
/// many trials as each other.
bool has_room(std::span<const std::uint32_t> taken, std::uint32_t trials, double apart) {
  constexpr std::size_t kMostAtOnce = 3;
  return taken.size() < kMostAtOnce &&
         std::ranges::none_of(
             taken,
             [&](std::uint32_t other) {
               return std::max(trials, other) <= apart * std::min(trials, other);
             });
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

Pools::Pools(const Experiment& experiment, const RunSettings& settings,
             std::vector<Component> components, bool any_weights, Scheduler scheduler)
    : experiment_(&experiment),
      settings_(settings),
      components_(std::move(components)),
      any_weights_(any_weights) {
  const Problem& problem = experiment.problem;
  if (problem.prior.recursion > 0 && uses(problem.grammar, Op::recurse)) {
    throw InputError("a model of people's responses cannot have a penalty for recursion",
                     "set recursion = 0, and give the productions that call the rule less weight");
  }
  // A number of steps asks for sampling.
  if (settings.steps) return;
  std::vector<std::uint32_t> firsts;
  for (std::uint32_t design = 0; design < experiment.designs.size(); ++design) {
    if (experiment.first_alike[design] == design) firsts.push_back(design);
  }
  std::ranges::stable_sort(firsts, {},
                           [&](std::uint32_t design) { return experiment.designs[design].rows; });
  const auto sum_one = [&](std::size_t i, const Scheduler& own) {
    own.heed_interrupt();
    const PosteriorRequest prior =
        request_for(problem, components_[0], experiment.designs[firsts[i]], {});
    return sum_prior(problem.grammar, problem.prior, *model_for(problem, prior), any_weights,
                     own.applied_to(settings), own.monitor());
  };
  // If the fewest objects are too many, the others are not tried.
  auto sums = run_pieces(scheduler.take(0.5), 1, sum_one);
  if (!sums[0]) return;
  append(sums,
         run_pieces(scheduler.take(1), firsts.size() - 1,
                    [&](std::size_t i, const Scheduler& own) { return sum_one(i + 1, own); }));
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (!sums[i]) continue;
    const auto pool = std::make_shared<Pool>(problem, experiment.designs[firsts[i]]);
    pool->fill(*sums[i]);
    pools_[firsts[i]] = pool;
  }
  for (std::uint32_t design = 0; design < experiment.designs.size(); ++design) {
    const auto found = pools_.find(experiment.first_alike[design]);
    if (found != pools_.end()) pools_[design] = found->second;
  }
}

void Pools::find_modes_of(std::span<const PosteriorRequest> requests, const Scheduler& scheduler) {
  // With more designs than this, they share the work that this many would get.
  constexpr double kMostFullSearches = 8;
  const Problem& problem = experiment_->problem;
  const auto search = [&](std::size_t i, const Scheduler& own) {
    own.heed_interrupt();
    RunSettings settings = own.applied_to(settings_);
    settings.seed = mix_hash(settings_.seed, design_of(requests[i]));
    settings.budget *=
        std::min(1.0, kMostFullSearches / static_cast<double>(experiment_->designs.size()));
    return find_modes(problem.grammar, problem.prior, *model_for(problem, requests[i]), settings,
                      own.monitor());
  };
  std::vector<std::vector<Derivation>> found = run_pieces(scheduler, requests.size(), search);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    modes_[{design_of(requests[i]), requests[i].component.category}] =
        std::make_shared<const std::vector<Derivation>>(std::move(found[i]));
  }
}

/// Runs that know the same rules can all weigh them, and so agree. Where no chain can be trapped
/// they are left to check each other.
std::vector<Derivation> Pools::known_trees(const PosteriorRequest& request) const {
  constexpr std::size_t kFromPool = 32;
  const std::uint32_t design = design_of(request);
  const auto modes = modes_.find({design, request.component.category});
  if (modes == modes_.end() || modes->second->empty()) return {};
  std::vector<Derivation> known = (*this)[design].best_trees(request, kFromPool);
  append(known, *modes->second);
  return known;
}

void Pools::begin_sampling(std::span<const Episode> episodes, Scheduler scheduler) {
  constexpr std::uint32_t kFactor = 3;
  constexpr std::size_t kFewExamples = 40;
  const Experiment& experiment = *experiment_;
  const Problem& problem = experiment.problem;
  std::vector<PosteriorRequest> requests;
  std::vector<PosteriorRequest> wholes;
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
      wholes.push_back(whole);
      if (whole.examples.size() >= kFewExamples) continue;
      requests.push_back(repeated(whole, kFactor));
      requests.push_back(repeated(whole, std::size_t{kFactor} * kFactor));
    }
  }
  // The longest runs go first, so that threads and ranks finish together.
  std::ranges::stable_sort(requests, std::greater(),
                           [](const PosteriorRequest& each) { return each.examples.size(); });
  if (!settings_.steps) find_modes_of(wholes, scheduler.take(0.1, 0.2));
  const std::vector<RunCheck> checks = sample(requests, scheduler.take(0.8, 0.8));
  // A short run that seldom started afresh may have missed a narrow mode and still look sound.
  // Further runs of the same posterior find the mode, or show that chains get stuck.
  constexpr std::size_t kMostRepeats = 6;
  const std::size_t repeats =
      std::clamp<std::size_t>(2 * kMostRepeats / experiment.designs.size(), 1, kMostRepeats);
  std::vector<PosteriorRequest> again;
  for (std::size_t i = 0; i < requests.size() && !settings_.steps; ++i) {
    const bool whole = requests[i].examples.size() == whole_sizes[design_of(requests[i])];
    if (whole && !checks[i].thorough && checks[i].doubt == Doubt::none) {
      again.insert(again.end(), repeats, requests[i]);
    }
  }
  sample_if_time_allows(again, scheduler.take(1));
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

/// The runs that are worth so few draws that they are better made again at length: the poorest of
/// each category, and never so many as to double the work.
std::vector<std::size_t> Pools::choose_long_runs(std::span<const PosteriorRequest> requests,
                                                 std::span<const WeightedSample> samples) const {
  constexpr std::size_t kMostLongRuns = 12;
  std::vector<std::pair<double, std::size_t>> by_worth;
  for (std::size_t i = 0; i < samples.size() && !settings_.steps; ++i) {
    const double worth = total_of(samples[i].draws, std::identity());
    if (worth > 0 && worth < kPoorShare * wanted_size()) by_worth.emplace_back(worth, i);
  }
  std::ranges::sort(by_worth);
  const std::size_t allowed =
      std::min(kMostLongRuns - long_runs_, (runs_ % kLongRun + samples.size()) / kLongRun);
  std::set<Category> categories;
  std::vector<std::size_t> chosen;
  for (const auto& [worth, i] : by_worth) {
    const Category own(design_of(requests[i]), requests[i].component.category);
    if (chosen.size() < allowed && categories.insert(own).second) chosen.push_back(i);
  }
  return chosen;
}

std::vector<RunCheck> Pools::sample(std::span<const PosteriorRequest> wanted,
                                    const Scheduler& scheduler) {
  std::vector<PosteriorRequest> requests;
  std::ranges::copy_if(wanted, std::back_inserter(requests), [&](const PosteriorRequest& request) {
    return !(*this)[design_of(request)].summed();
  });
  const auto sample_one = [&](std::size_t i, double times, const Scheduler& own) {
    own.heed_interrupt();
    RunSettings settings = own.applied_to(settings_);
    settings.seed = mix_hash(mix_hash(settings_.seed, runs_ + i), design_of(requests[i]));
    settings.budget *= kBudgetShare * times;
    settings.known = known_trees(requests[i]);
    const Problem& problem = experiment_->problem;
    WeightedSample sample = thinned_sample(
        solve(problem, requests[i], *model_for(problem, requests[i]), settings, own.monitor()),
        kSurplus * wanted_size(), Random(settings.seed, Stream::pool_thinning));
    return any_weights_ ? sample : (*this)[design_of(requests[i])].simplified(std::move(sample));
  };
  Scheduler rest = scheduler;
  std::vector<WeightedSample> samples =
      run_pieces(rest.take(0.8), requests.size(),
                 [&](std::size_t i, const Scheduler& own) { return sample_one(i, 1, own); });
  const std::vector<std::size_t> poor = choose_long_runs(requests, samples);
  if (!poor.empty() && !rest.spent(kSecondsForLongRun * static_cast<double>(poor.size()))) {
    std::vector<WeightedSample> longer = run_pieces(
        rest.take(1), poor.size(),
        [&](std::size_t i, const Scheduler& own) { return sample_one(poor[i], kLongRun, own); });
    for (std::size_t i = 0; i < poor.size(); ++i) samples[poor[i]] = std::move(longer[i]);
    long_runs_ += poor.size();
  }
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
    if (!any_weights_) pool.keep_simplest_trees();
    pool.balance();
    pools_[design] = std::make_shared<Pool>(std::move(pool));
  }
  return transformed(samples, &WeightedSample::check);
}

std::vector<PosteriorRequest> Pools::choose_top_ups(std::vector<Shortfall> shortfalls,
                                                    std::size_t most) {
  std::ranges::stable_sort(shortfalls, std::greater(), &Shortfall::need);
  std::map<Category, std::vector<std::uint32_t>> chosen;
  std::vector<PosteriorRequest> requests;
  for (const Shortfall& each : shortfalls) {
    std::vector<std::uint32_t>& taken = chosen[{each.design, each.component.category}];
    if ((*this)[each.design].summed() || !has_room(taken, each.trials, 1.5)) continue;
    if (top_ups_[each.design]++ >= most * components_.size()) continue;
    taken.push_back(each.trials);
    requests.push_back(each.request());
  }
  return requests;
}

bool Pools::top_up_orders(std::vector<Shortfall> shortfalls, const Scheduler& scheduler) {
  constexpr std::size_t kMostForDesign = 320;
  std::map<std::uint32_t, std::set<std::uint64_t>> orders;
  for (const Shortfall& each : shortfalls) orders[each.design].insert(each.order);
  std::ranges::stable_sort(shortfalls, std::greater(), &Shortfall::need);
  std::map<std::pair<Category, std::uint64_t>, std::vector<std::uint32_t>> chosen;
  std::vector<PosteriorRequest> requests;
  for (const Shortfall& each : shortfalls) {
    if (each.need * kPoorShare <= 1 || orders[each.design].size() == 1) continue;
    std::vector<std::uint32_t>& taken =
        chosen[{{each.design, each.component.category}, each.order}];
    if (!has_room(taken, each.trials, 1.2) || order_top_ups_[each.design]++ >= kMostForDesign)
      continue;
    taken.push_back(each.trials);
    requests.push_back(each.request());
  }
  return sample_if_time_allows(requests, scheduler);
}

// A probability's standard error is then at most about twice the tolerance, and usually under it.
double Pools::wanted_size() const { return 0.05 / (settings_.tolerance * settings_.tolerance); }

}  // namespace gramarye

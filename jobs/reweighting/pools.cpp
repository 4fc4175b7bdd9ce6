#include "jobs/reweighting/pools.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/exec/archive.hpp"
#include "core/random.hpp"
#include "jobs/problem/advice.hpp"
#include "jobs/reweighting/pool_checks.hpp"

namespace gramarye {

template <class Archive>
void serialize(Archive& archive, WeightedSample& sample) {
  archive(sample.trees, sample.draws, sample.log_normaliser, sample.complete, sample.check.doubt,
          sample.check.thorough);
}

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

void refuse_examples(const Experiment& experiment) {
  throw InputError(fmt::format("{}: some examples are impossible under the likelihood `{}`: no "
                               "rule was found that allows every label",
                               experiment.table.name, experiment.problem.likelihood.name),
                   leniency_hint(experiment.problem));
}

Directive directive_of(const LikelihoodInfo& info, const ParameterValues& parameters) {
  Directive directive{.name = info.name};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::optional<double>& value = parameters[i];
    directive.arguments.push_back(
        {info.parameters[i].name, value ? number_value(*value) : text_value("unknown")});
  }
  return directive;
}

Posterior solve(const Experiment& experiment, const PosteriorRequest& request,
                const RunSettings& settings, const Allowance& allowance) {
  const Problem& problem = experiment.problem;
  const Objects& objects = experiment.designs[request.design]->objects;
  const Directive likelihood = directive_of(*request.likelihood, request.parameters);
  const Observations observations{request.examples};
  const std::unique_ptr<TableModel> model =
      make_model({problem.grammar, *problem.registry, likelihood, objects, observations, objects});
  Grammar reweighted = request.weights.empty() ? Grammar() : problem.grammar;
  for (std::size_t i = 0; i < request.weights.size(); ++i) {
    reweighted.productions[i].weight = request.weights[i];
  }
  return run_engine(request.weights.empty() ? problem.grammar : reweighted, problem.prior, *model,
                    allowance.applied_to(settings), allowance.monitor());
}

Pools::Pools(const Experiment& experiment, std::span<const Episode> episodes,
             const RunSettings& settings, bool two_category, const Allowance& allowance)
    : experiment_(&experiment), settings_(settings) {
  constexpr std::uint32_t kFactor = 3;
  constexpr std::size_t kFewExamples = 40;
  const Problem& problem = experiment.problem;
  settings_.budget *= kBudgetShare;
  blank_.likelihood = &problem.registry->likelihood(problem.likelihood);
  blank_.parameters = parameter_values(*blank_.likelihood, problem.likelihood);
  std::vector<PosteriorRequest> requests;
  std::map<std::uint32_t, std::size_t> whole_sizes;
  for (const Episode& episode : episodes) {
    if (pools_.contains(episode.design)) continue;
    pools_[episode.design] = std::make_shared<Pool>(problem, *experiment.designs[episode.design]);
    whole_sizes[episode.design] = episode.examples.size();
    requests.push_back(request_for(episode, 0, false));
    for (int side = 0; side < (two_category ? 2 : 1) && episode.trials() > 0; ++side) {
      const PosteriorRequest whole = request_for(episode, episode.trials(), side == 1);
      for (std::uint32_t trials = episode.trials() / kFactor; trials > 1; trials /= kFactor) {
        requests.push_back(request_for(episode, trials, side == 1));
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
  Allowance rest = allowance;
  const std::vector<RunCheck> checks = sample(requests, rest.take(0.8, 0.8));
  // A short run that seldom started afresh may have missed a narrow mode and still look sound.
  // Further runs of the same posterior find the mode, or show that chains get stuck.
  constexpr std::size_t kMostRepeats = 6;
  const std::size_t repeats =
      std::clamp<std::size_t>(2 * kMostRepeats / experiment.designs.size(), 1, kMostRepeats);
  std::vector<PosteriorRequest> again;
  for (std::size_t i = 0; i < requests.size() && !settings.steps; ++i) {
    const bool whole = requests[i].examples.size() == whole_sizes[requests[i].design];
    if (whole && !checks[i].thorough && checks[i].doubt == Doubt::none) {
      again.insert(again.end(), repeats, requests[i]);
    }
  }
  sample_if_time_allows(again, rest.take(1));
}

bool Pools::sample_if_time_allows(std::span<const PosteriorRequest> requests,
                                  const Allowance& allowance) {
  // Shorter runs than this would add more doubt than draws.
  constexpr double kLeastSecondsEach = 0.02;
  if (requests.empty() ||
      allowance.spent(kLeastSecondsEach * static_cast<double>(requests.size()))) {
    return false;
  }
  sample(requests, allowance);
  return true;
}

std::vector<RunCheck> Pools::sample(std::span<const PosteriorRequest> requests,
                                    const Allowance& allowance) {
  const auto sample_one = [&](std::size_t i, const Allowance& own) {
    RunSettings settings = settings_;
    settings.seed = mix_hash(mix_hash(settings_.seed, runs_ + i), requests[i].design);
    const Posterior posterior = solve(*experiment_, requests[i], settings, own);
    if (!posterior.possible && posterior.stop == Stop::exact) refuse_examples(*experiment_);
    return to_bytes(thinned_sample(posterior, kSurplus * wanted_size(),
                                   Random(settings.seed, Stream::pool_thinning)));
  };
  const std::vector<std::string> samples = allowance.run(requests.size(), sample_one);
  runs_ += requests.size();
  std::map<std::uint32_t, Pool> grown;
  std::vector<RunCheck> checks;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    allowance.heed_interrupt();
    const std::uint32_t design = requests[i].design;
    const auto sample = from_bytes<WeightedSample>(samples[i]);
    grown.try_emplace(design, *pools_[design]).first->second.add(requests[i], sample);
    checks.push_back(sample.check);
  }
  for (auto& [design, pool] : grown) {
    if (pool.size() == 0) throw std::runtime_error("stopped before any rule had been sampled");
    allowance.heed_interrupt();
    pool.balance();
    pools_[design] = std::make_shared<Pool>(std::move(pool));
  }
  return checks;
}

PosteriorRequest Pools::request_for(const Episode& episode, std::uint32_t trials,
                                    bool opposite) const {
  PosteriorRequest request = blank_;
  request.design = episode.design;
  request.examples = episode.seen(trials, opposite);
  return request;
}

// A probability's standard error is then at most about twice the tolerance, and usually under it.
double Pools::wanted_size() const { return 0.05 / (settings_.tolerance * settings_.tolerance); }

}  // namespace gramarye

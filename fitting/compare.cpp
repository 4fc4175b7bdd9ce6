#include "fitting/compare.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "core/archive.hpp"
#include "core/random.hpp"
#include "study/cells.hpp"
#include "study/runs.hpp"

namespace gramarye {
namespace {

using Plans = std::vector<std::unique_ptr<const FitPlan>>;

/// One run's share of the budget, when there is one for each of several sets of examples.
constexpr double kEvidenceBudget = 0.05;

/// None if it cannot be trusted.
std::optional<Estimate> evidence_of(const Posterior& posterior) {
  return posterior.diagnostics.evidence_reliable ? posterior.log_evidence : std::nullopt;
}

/// The sum of independent parts, each an even mixture of `sides` runs.
std::optional<Estimate> total_evidence(std::span<const std::optional<Estimate>> runs,
                                       std::size_t sides) {
  Estimate total;
  std::vector<Estimate> mixed;
  for (const std::optional<Estimate>& run : runs) {
    if (!run) return std::nullopt;
    mixed.push_back(*run);
    if (mixed.size() < sides) continue;
    const Estimate part = log_mean(std::exchange(mixed, {}));
    total = {total.value + part.value, std::hypot(total.mcse, part.mcse)};
  }
  return total;
}

std::optional<Estimate> table_evidence(const Problem& problem, const FitRequest& request,
                                       const Monitor& monitor) {
  const std::vector<Target> targets = targets_of(problem, request.two_category);
  Schedule schedule(request.settings, monitor, targets.size());
  std::vector<std::optional<Estimate>> runs;
  for (const Run& run :
       run_targets(problem, targets, problem.data.examples, problem.data.rows.objects, schedule)) {
    runs.push_back(evidence_of(run.posterior));
  }
  return total_evidence(runs, request.two_category ? 2 : 1);
}

/// Showing the same examples to a second person is no further evidence of what made their labels.
std::optional<Estimate> episode_evidence(const Experiment& experiment, const FitRequest& request,
                                         const Monitor& monitor) {
  const Problem& problem = experiment.problem;
  const LikelihoodInfo& likelihood = problem.registry->likelihood(problem.likelihood);
  const std::size_t sides = request.two_category ? 2 : 1;
  std::set<std::uint64_t> known;
  std::vector<Lesson> lessons;
  for (const Episode& episode : experiment.episodes) {
    if (!known.insert(episode.teaching).second) continue;
    for (std::size_t side = 0; side < sides; ++side) {
      lessons.push_back({episode.design, episode.seen(episode.trials(), side == 1), &likelihood,
                         parameter_values(likelihood, problem.likelihood)});
    }
  }
  const auto weigh = [&](std::size_t i, const Share& share) {
    RunSettings settings = request.settings;
    settings.seed = mix_hash(settings.seed, i);
    settings.budget *= std::max(kEvidenceBudget, 1 / static_cast<double>(lessons.size()));
    return to_bytes(evidence_of(run_lesson(experiment, lessons[i], settings, share)));
  };
  std::vector<std::optional<Estimate>> runs;
  for (const std::string& bytes :
       run_pieces(monitor, request.settings.threads, lessons.size(), weigh)) {
    runs.push_back(from_bytes<std::optional<Estimate>>(bytes));
  }
  return total_evidence(runs, sides);
}

void add_probabilities(CompareResult& result) {
  std::vector<double> logs;
  for (const ComparedModel& model : result.models) {
    if (model.log_evidence) {
      logs.push_back(model.log_evidence->value);
      continue;
    }
    result.warnings.push_back(
        describe({}, fmt::format("the evidence of {} could not be estimated reliably", model.name),
                 "allow more work with --budget"));
  }
  if (logs.size() < result.models.size()) return;
  normalise_logs(logs);
  for (std::size_t i = 0; i < logs.size(); ++i) result.models[i].probability = logs[i];
}

std::vector<std::string> chosen_baselines(std::vector<std::string> names) {
  const std::vector<std::string> known = {"best_rule", "exemplar", "prototype", "none"};
  if (names.empty()) names = known;
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw InputError(fmt::format("--baselines: there is no baseline {}", quote(name)),
                     suggest(name, known));
  }
  std::erase(names, "none");
  return names;
}

std::unique_ptr<Learner> make_baseline(std::string_view name, const FitPlan& plan,
                                       const Pools& pools) {
  if (name == "exemplar") return make_exemplar_learner(*plan.experiment);
  if (name == "prototype") return make_prototype_learner(*plan.experiment);
  return std::make_unique<RuleLearner>(pools, RuleOptions{plan.request.two_category, false, true});
}

/// The held-out parts of every model, which pair off since all hold out the same responses.
void rank_models(std::span<const std::vector<double>> parts, CompareResult& result) {
  std::vector<ComparedModel>& models = result.models;
  const auto total = [](const ComparedModel& model) {
    return std::accumulate(model.by_group.begin(), model.by_group.end(), 0.0);
  };
  const std::size_t best = std::ranges::max_element(models, {}, total) - models.begin();
  const auto count = static_cast<double>(parts[best].size());
  for (std::size_t m = 0; m < models.size(); ++m) {
    models[m].difference = total(models[m]) - total(models[best]);
    double squares = 0;
    for (std::size_t i = 0; i < parts[m].size(); ++i) {
      squares += std::pow(parts[m][i] - parts[best][i] - models[m].difference / count, 2);
    }
    if (count > 1) models[m].difference_error = std::sqrt(squares * count / (count - 1));
  }
  for (std::size_t group = 0; group < result.groups.size(); ++group) {
    const auto winner = std::ranges::max_element(
        models, {}, [&](const ComparedModel& model) { return model.by_group[group]; });
    ++winner->wins;
    result.best.push_back(winner - models.begin());
  }
}

void fit_people(const Plans& plans, std::span<const std::string> baselines, const Monitor& monitor,
                CompareResult& result) {
  const FitRequest& request = plans[0]->request;
  const std::size_t groups = plans[0]->answers.size();
  result.groups = plans[0]->experiment->groups;
  std::vector<Pools> pools;
  for (const auto& plan : plans) {
    pools.emplace_back(*plan->experiment, request.settings, request.two_category,
                       request.share(monitor.stage(0.2, 0.2)));
  }
  for (const std::string& name : baselines) result.models.push_back({name, true});
  const auto fit_one = [&](std::size_t piece, const Share& share) {
    const std::size_t model = piece / groups;
    const std::size_t group = piece % groups;
    if (model >= plans.size()) {
      const auto learner = make_baseline(result.models[model].name, *plans[0], pools[0]);
      return to_bytes(fit_group(*plans[0], group, *learner, false, share), HUGE_VAL);
    }
    RuleLearner learner(pools[model], {request.two_category, request.fits_weights()});
    const GroupFit fit = fit_group(*plans[model], group, learner, false, share);
    return to_bytes(fit, effort_of(*plans[model], group, learner, pools[model], fit).least);
  };
  const std::vector<std::string> pieces = run_pieces(
      monitor.stage(0.2, 1), request.settings.threads, result.models.size() * groups, fit_one);

  std::vector<std::vector<double>> parts(result.models.size());
  for (std::size_t m = 0; m < result.models.size(); ++m) {
    ComparedModel& model = result.models[m];
    std::vector<GroupFit> fits(groups);
    std::vector<double> sizes(groups);
    std::vector<ResponseCell> cells;
    for (std::size_t group = 0; group < groups; ++group) {
      load_bytes(pieces[m * groups + group], fits[group], sizes[group]);
      const std::vector<double>& own = fits[group].held_out_parts;
      parts[m].insert(parts[m].end(), own.begin(), own.end());
      model.by_group.push_back(std::accumulate(own.begin(), own.end(), 0.0));
      std::ranges::move(make_cells(*plans[0], group, fits[group]), std::back_inserter(cells));
    }
    model.quality = quality_of(fits, cells);
    if (groups == 1) model.parameters = fits[0].solution.parameters;
    std::ranges::move(effort_warnings(model.name, std::ranges::min(sizes)),
                      std::back_inserter(result.warnings));
  }
  rank_models(parts, result);
}

void warn_of_unlike_evidence(std::span<const Problem* const> problems, CompareResult& result) {
  const auto scope = [](const Problem* problem) {
    return problem->registry->likelihood(problem->likelihood).scope;
  };
  if (std::ranges::count(problems, scope(problems[0]), scope) == std::ssize(problems)) return;
  result.warnings.push_back(describe(
      {},
      "some of these likelihoods explain which objects were shown and others only their labels, "
      "so their evidence is of different data",
      "give them all the same with --likelihood"));
}

}  // namespace

CompareResult compare(std::vector<ProblemRequest> requests, CompareRequest request,
                      const Monitor& monitor,
                      const std::function<void(std::span<const std::string>)>& warn) {
  const auto start = std::chrono::steady_clock::now();
  FitRequest& fit = request.fit;

  const std::vector<std::string> baselines = chosen_baselines(request.baselines);
  const std::optional<Tables>& tables = requests[0].tables;
  const ResponseOptions& responses = fit.responses;
  const bool people = responses.column || responses.out_of || responses.against ||
                      responses.online || responses.measure != Measure::answer ||
                      fit.choice != Choice::matching || fit.folds || fit.hold_out || fit.fixed ||
                      !fit.free.empty() || (tables && find_column(tables->data, "response"));
  if (!fit.hold_out && !fit.folds) fit.folds = kUsualFolds;
  const bool episodic = people || !fit.episodes.concepts.empty() || !fit.episodes.by.empty();

  // Without responses or episodes, any kind of label will do.
  Plans plans;
  std::vector<std::shared_ptr<const Experiment>> experiments;
  std::vector<std::unique_ptr<const Problem>> plain;
  std::vector<const Problem*> problems;
  CompareResult result{.request = fit};
  for (ProblemRequest& each : requests) {
    if (people) {
      experiments.push_back(
          plans.emplace_back(std::make_unique<FitPlan>(std::move(each), fit))->experiment);
    } else if (episodic) {
      experiments.push_back(std::make_shared<Experiment>(std::move(each), fit.episodes));
    } else {
      plain.push_back(std::make_unique<Problem>(prepare_problem(std::move(each))));
    }
    problems.push_back(episodic ? &experiments.back()->problem : plain.back().get());
    for (const std::string& warning : problems.back()->warnings) {
      if (std::ranges::count(result.warnings, warning) == 0) result.warnings.push_back(warning);
    }
  }
  if (people) {
    check_free(plans);
    std::ranges::copy(plans[0]->warnings, std::back_inserter(result.warnings));
    check_holding_out(*plans[0]);
  }
  warn_of_unlike_evidence(problems, result);
  warn(result.warnings);
  result.setup = setup_of(*problems[0]);

  const double each_stage = (people ? 0.2 : 1) / static_cast<double>(problems.size());
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const double from = each_stage * static_cast<double>(i);
    const Monitor stage = monitor.stage(from, from + each_stage);
    result.models.push_back({.name = problems[i]->name,
                             .log_evidence = episodic
                                                 ? episode_evidence(*experiments[i], fit, stage)
                                                 : table_evidence(*problems[i], fit, stage)});
  }
  add_probabilities(result);
  if (people) fit_people(plans, baselines, monitor, result);
  if (monitor.stopping()) result.warnings.emplace_back(kCutShort);
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace gramarye

#include "jobs/compare/compare.hpp"

#include <algorithm>
#include <chrono>

#include <cereal/types/map.hpp>
#include <fmt/format.h>

#include "core/exec/archive.hpp"
#include "core/random.hpp"
#include "data/cells.hpp"
#include "jobs/compare/ranking.hpp"
#include "jobs/experiment/concepts.hpp"
#include "jobs/fit/fit_warnings.hpp"
#include "jobs/problem/runs.hpp"

namespace gramarye {
namespace {

using Plans = std::vector<std::unique_ptr<const FitPlan>>;

/// One run's share of the budget, when there is one for each of several sets of examples.
constexpr double kEvidenceBudget = 0.05;

struct Evidence {
  /// None if it is too rough to be of use.
  std::optional<Estimate> estimate;
  /// Without a round trip a whole mode may be missing, but the rest is still worth knowing.
  bool reliable = true;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(estimate, reliable);
  }
};

Evidence evidence_of(const Posterior& posterior) {
  const Diagnostics& diagnostics = posterior.diagnostics;
  const bool usable =
      diagnostics.evidence_reliable || (diagnostics.round_trips == std::uint64_t{0} &&
                                        diagnostics.chains_agree && !diagnostics.undervisited);
  return {usable ? posterior.log_evidence : std::nullopt, diagnostics.evidence_reliable};
}

/// The sum of independent parts, each an even mixture of `sides` runs.
Evidence total_evidence(std::span<const Evidence> runs, std::size_t sides) {
  Estimate total;
  std::vector<Estimate> mixed;
  for (const Evidence& run : runs) {
    if (!run.estimate) return {std::nullopt, false};
    mixed.push_back(*run.estimate);
    if (mixed.size() < sides) continue;
    const Estimate part = log_mean(std::exchange(mixed, {}));
    total = {total.value + part.value, std::hypot(total.mcse, part.mcse)};
  }
  return {total, std::ranges::all_of(runs, &Evidence::reliable)};
}

Evidence table_evidence(const Problem& problem, const FitRequest& request,
                        const Allowance& allowance) {
  const std::vector<Target> targets = targets_of(problem, request.two_category);
  Schedule schedule(allowance.applied_to(request.settings), allowance.monitor(), targets.size());
  std::vector<Evidence> runs;
  for (const Run& run :
       run_targets(problem, targets, problem.data.examples, problem.data.rows.objects, schedule)) {
    runs.push_back(evidence_of(run.posterior));
  }
  return total_evidence(runs, request.two_category ? 2 : 1);
}

/// Showing the same examples to a second person is no further evidence of what made their labels.
Evidence episode_evidence(const Experiment& experiment, const Concepts& concepts,
                          const FitRequest& request, const Allowance& allowance) {
  const Problem& problem = experiment.problem;
  const LikelihoodInfo& likelihood = problem.registry->likelihood(problem.likelihood);
  const std::size_t sides = request.two_category ? 2 : 1;
  std::vector<PosteriorRequest> posterior_requests;
  for (const std::uint32_t fullest : concepts.fullest) {
    const Episode& episode = experiment.episodes[fullest];
    for (std::size_t side = 0; side < sides; ++side) {
      posterior_requests.push_back({episode.design, episode.seen(episode.trials(), side == 1),
                                    &likelihood, parameter_values(likelihood, problem.likelihood)});
    }
  }
  const auto weigh = [&](std::size_t i, const Allowance& own) {
    RunSettings settings = request.settings;
    settings.seed = mix_hash(settings.seed, i);
    settings.budget *=
        std::max(kEvidenceBudget, 1 / static_cast<double>(posterior_requests.size()));
    return to_bytes(evidence_of(solve(experiment, posterior_requests[i], settings, own)));
  };
  std::vector<Evidence> runs;
  for (const std::string& bytes : allowance.run(posterior_requests.size(), weigh)) {
    runs.push_back(from_bytes<Evidence>(bytes));
  }
  return total_evidence(runs, sides);
}

void add_probabilities(CompareResult& result) {
  std::vector<double> logs;
  for (const ComparedModel& model : result.models) {
    if (!model.log_evidence) return;
    logs.push_back(model.log_evidence->value);
  }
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
  return std::make_unique<RuleLearner>(
      pools, RuleOptions{.two_category = plan.request.two_category, .best_only = true});
}

/// The best formula is found or not, and has no draws of its own to judge by. So it is as doubtful
/// as the grammar whose pool it comes from, and its error is known only if that is exact.
void take_doubts(const GroupFit& grammar, GroupFit& best_rule) {
  best_rule.effort = grammar.effort;
  if (!grammar.replicate_gaps || !grammar.replicate_gaps->empty()) best_rule.replicate_gaps.reset();
}

bool got_stuck(const GroupFit& fit) { return fit.effort.worst.doubt >= Doubt::chains_disagree; }

void fit_people(const Plans& plans, std::span<const std::string> baselines, Allowance allowance,
                CompareResult& result) {
  const FitPlan& first = *plans[0];
  const FitRequest& request = first.request;
  const std::size_t groups = first.answers.size();
  result.groups = first.experiment->groups;
  result.folds = first.folds;
  for (const std::string& note : first.notes) {
    if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
  }
  Allowance sampling = allowance.take(0.25, 0.3);
  std::vector<Pools> pools;
  for (const auto& plan : plans) {
    const double part = 1 / static_cast<double>(plans.size() - pools.size());
    pools.emplace_back(*plan->experiment, plan->experiment->episodes, request.settings,
                       request.two_category, sampling.take(part, part));
  }
  for (const std::string& name : baselines) result.models.push_back({name, true});
  // Baselines go first: they are quick, and leave the grammars the time that they do not need.
  const std::size_t count = result.models.size() * groups;
  const auto fit_one = [&](std::size_t piece, Allowance own) {
    const std::size_t model = (count - 1 - piece) / groups;
    const bool grammar = model < plans.size();
    const std::unique_ptr<Learner> learner =
        grammar ? std::make_unique<RuleLearner>(pools[model],
                                                RuleOptions{.two_category = request.two_category,
                                                            .fit_weights = request.fits_weights()})
                : make_baseline(result.models[model].name, first, pools[0]);
    return to_bytes(fit_group(grammar ? *plans[model] : first, (count - 1 - piece) % groups,
                              *learner, false, std::move(own)));
  };
  const std::vector<std::string> pieces = allowance.take(1).run(count, fit_one);

  std::vector<std::vector<GroupFit>> fits(result.models.size(), std::vector<GroupFit>(groups));
  for (std::size_t m = 0; m < result.models.size(); ++m) {
    ComparedModel& model = result.models[m];
    std::vector<ResponseCell> cells;
    for (std::size_t group = 0; group < groups; ++group) {
      GroupFit& fit = fits[m][group];
      load_bytes(pieces[count - 1 - (m * groups + group)], fit);
      if (model.baseline && model.name == "best_rule") take_doubts(fits[0][group], fit);
      std::ranges::move(make_cells(first, group, fit), std::back_inserter(cells));
    }
    model.quality = quality_of(fits[m], cells);
    result.converged = result.converged && model.quality->converged;
    if (model.log_evidence && std::ranges::any_of(fits[m], got_stuck)) {
      result.warnings.push_back(describe(
          {},
          fmt::format("the evidence of {} may lack a rule that is hard to find, since other "
                      "runs on the same examples got stuck",
                      model.name),
          "see whether another --seed gives the same"));
    }
    if (groups == 1) model.parameters = fits[m][0].solution.parameters;
    std::ranges::move(fit_warnings(model.name, fits[m], first),
                      std::back_inserter(result.warnings));
  }
  rank_models(fits, result);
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
                      fit.choice != Choice::matching || fit.hold_out.wanted() ||
                      !fit.hold_out.by.empty() || !responses.answers.empty() || fit.fixed ||
                      !fit.free.empty() || (tables && find_column(tables->data, "response"));
  if (!fit.hold_out.wanted()) fit.hold_out.folds = kUsualFolds;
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
  }
  warn_of_unlike_evidence(problems, result);
  warn(result.warnings);
  result.setup = setup_of(*problems[0]);

  const Concepts concepts = episodic ? find_concepts(*experiments[0]) : Concepts{{0}, {0}};
  result.concepts = concepts.fullest.size();
  result.episodes = concepts.of_episode.size();
  if (episodic) result.notes = concept_notes(*experiments[0], concepts);

  Allowance allowance(fit.settings, monitor);
  Allowance weighing = allowance.take(people ? 0.2 : 1, people ? 0.25 : 1);
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const double part = 1 / static_cast<double>(problems.size() - i);
    const Allowance own = weighing.take(part, part);
    const auto [estimate, reliable] = episodic
                                          ? episode_evidence(*experiments[i], concepts, fit, own)
                                          : table_evidence(*problems[i], fit, own);
    result.models.push_back({.name = problems[i]->name, .log_evidence = estimate});
    if (reliable && estimate) continue;
    result.converged = false;
    result.warnings.push_back(describe(
        {},
        fmt::format("the evidence of {} {}", problems[i]->name,
                    estimate ? "may be further off than its standard error says, since no rule "
                               "travelled from the prior to the posterior and back"
                             : "could not be estimated reliably"),
        more_work_hint(fit.settings)));
  }
  add_probabilities(result);
  if (people) fit_people(plans, baselines, allowance.take(1), result);
  if (monitor.stopping()) result.warnings.emplace_back(kCutShort);
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace gramarye

#include "jobs/compare/compare.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "core/exec/pieces.hpp"
#include "core/random.hpp"
#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/compare/ranking.hpp"
#include "jobs/experiment/concepts.hpp"
#include "jobs/fit/fit_warnings.hpp"

namespace gramarye {
namespace {

using Experiments = std::vector<std::shared_ptr<const Experiment>>;
using Plans = std::vector<std::unique_ptr<const FitPlan>>;

/// The least share of the budget that a concept gets.
constexpr double kEvidenceBudget = 0.05;

struct Evidence {
  /// None if it is too rough to be of use.
  std::optional<Estimate> estimate;
  /// Without a round trip a whole mode may be missing, but the rest is still worth knowing.
  bool reliable = true;
};

Evidence evidence_of(const Posterior& posterior) {
  const Diagnostics& diagnostics = posterior.diagnostics;
  const bool usable =
      diagnostics.evidence_reliable || (diagnostics.round_trips == std::uint64_t{0} &&
                                        diagnostics.chains_agree && !diagnostics.undervisited);
  return {usable ? posterior.log_evidence : std::nullopt, diagnostics.evidence_reliable};
}

/// Summed over the concepts, each as its fullest episode has it: showing the same examples to a
/// second person is no further evidence of what made their labels.
Evidence total_evidence(const Experiment& experiment, const Concepts& concepts,
                        const FitRequest& request, const Scheduler& scheduler) {
  const Problem& problem = experiment.problem;
  const std::vector<Component> components = components_of(problem, request.two_category);
  const std::size_t count = concepts.fullest.size() * components.size();
  RunSettings shared = request.settings;
  shared.budget *= std::max(kEvidenceBudget, 1 / static_cast<double>(concepts.fullest.size()));
  const std::vector<Evidence> runs =
      run_pieces(scheduler, count, [&](std::size_t i, const Scheduler& own) {
        own.heed_interrupt();
        const Episode& episode = experiment.episodes[concepts.fullest[i / components.size()]];
        const PosteriorRequest asked =
            experiment.after(episode, episode.trials(), components[i % components.size()]);
        const auto [settings, monitor] = allot(shared, i, count, own);
        return evidence_of(solve(problem, asked, *model_for(problem, asked), settings, monitor));
      });
  // Two categories are a mixture, but each class against the rest has labels of its own to explain.
  const std::size_t mixed = problem.has_rule_for_each_class() ? 1 : components.size();
  const std::vector<std::optional<Estimate>> parts = transformed(runs, &Evidence::estimate);
  Estimate total;
  for (std::size_t first = 0; first < count; first += mixed) {
    const std::optional<Estimate> part = mixture_evidence(std::span(parts).subspan(first, mixed));
    if (!part) return {std::nullopt, false};
    total = {total.value + part->value, std::hypot(total.mcse, part->mcse)};
  }
  return {total, std::ranges::all_of(runs, &Evidence::reliable)};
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

/// The best formula is found or not, and has no draws of its own to judge by. So it is as doubtful
/// as the grammar whose pool it comes from, and its error is known only if that is exact.
void take_doubts(const GroupFit& grammar, GroupFit& best_rule) {
  best_rule.effort = grammar.effort;
  if (!grammar.replicate_gaps || !grammar.replicate_gaps->empty()) best_rule.replicate_gaps.reset();
}

bool got_stuck(const GroupFit& fit) { return fit.effort.worst.doubt >= Doubt::chains_disagree; }

/// `result` has a model for each grammar and each baseline, and then for each of `outside`.
void fit_people(const Plans& plans, std::span<const std::unique_ptr<Learner>> outside,
                Scheduler scheduler, CompareResult& result) {
  const FitPlan& first = *plans[0];
  const std::size_t groups = first.answers.size();
  result.groups = first.experiment->groups;
  result.folds = first.folds;
  append_new(result.notes, first.notes);
  Scheduler sampling = scheduler.take(0.25, 0.3);
  std::vector<std::optional<Pools>> pools;
  for (const auto& plan : plans) {
    const double part = 1 / static_cast<double>(plans.size() - pools.size());
    pools.push_back(plan->make_pools(sampling.take(part, part)));
  }
  // Baselines go first: they are quick, and leave the grammars the time that they do not need.
  const std::size_t count = result.models.size() * groups;
  const auto fit_one = [&](std::size_t piece, Scheduler own) {
    own.heed_interrupt();
    const std::size_t model = (count - 1 - piece) / groups;
    const bool grammar = model < plans.size();
    const std::size_t group = (count - 1 - piece) % groups;
    if (result.models[model].kind == ModelKind::outside) {
      Learner& learner = *outside[model + outside.size() - result.models.size()];
      return fit_group(first, group, learner, false, std::move(own));
    }
    const FitPlan& plan = grammar ? *plans[model] : first;
    const std::unique_ptr<Learner> learner =
        plan.make_learner(grammar ? "" : result.models[model].name, pools[grammar ? model : 0]);
    return fit_group(plan, group, *learner, false, std::move(own));
  };
  std::vector<GroupFit> pieces = run_pieces(scheduler.take(1), count, fit_one);

  std::vector<std::vector<GroupFit>> fits(result.models.size(), std::vector<GroupFit>(groups));
  for (std::size_t m = 0; m < result.models.size(); ++m) {
    ComparedModel& model = result.models[m];
    std::vector<ResponseCell> cells;
    for (std::size_t group = 0; group < groups; ++group) {
      GroupFit& fit = fits[m][group] = std::move(pieces[count - 1 - (m * groups + group)]);
      if (model.kind == ModelKind::baseline && model.name == "best_rule")
        take_doubts(fits[0][group], fit);
      append(cells, make_cells(m < plans.size() ? *plans[m] : first, group, fit));
    }
    model.quality = quality_of(fits[m], cells);
    result.converged = result.converged && model.quality->converged;
    if (model.log_evidence && std::ranges::any_of(fits[m], got_stuck)) {
      result.warnings.push_back(with_hint(
          fmt::format("the evidence of {} may lack a rule that is hard to find, since other "
                      "runs on the same examples got stuck",
                      model.name),
          "see whether another --seed gives the same"));
    }
    if (groups == 1) model.parameters = fits[m][0].solution.parameters;
    append(result.warnings, fit_warnings(model.name, fits[m], first));
  }
  rank_models(fits, result);
}

void warn_of_unlike_evidence(const Experiments& experiments, CompareResult& result) {
  const auto scope = [](const auto& experiment) {
    return experiment->problem.likelihood.info->scope;
  };
  const auto ranks = [](const auto& experiment) {
    const Problem& problem = experiment->problem;
    return gives_leaves(problem.grammar) && problem.labels.classes.empty();
  };
  if (std::ranges::count(experiments, ranks(experiments[0]), ranks) != std::ssize(experiments)) {
    result.warnings.push_back(
        with_hint("`leaves` explains the ranks of numeric labels, and other likelihoods the labels "
                  "themselves, so their evidence is of different data",
                  "compare the errors of `infer --folds` instead"));
  }
  if (std::ranges::count(experiments, scope(experiments[0]), scope) == std::ssize(experiments))
    return;
  result.warnings.push_back(with_hint(
      "some of these likelihoods explain which objects were shown and others only their labels, "
      "so their evidence is of different data",
      "give them all the same with --likelihood"));
}

}  // namespace

CompareResult compare(std::vector<ProblemRequest> requests, CompareRequest request,
                      const Monitor& monitor,
                      const std::function<void(std::span<const std::string>)>& warn) {
  FitRequest& fit = request.fit;

  if (request.baselines.empty()) {
    request.baselines = {"best_rule", "exemplar", "prototype"};
    // The others cannot judge a scene.
    if (requests[0].options.scene_labels) request.baselines.resize(1);
  }
  const std::vector<std::string> baselines = chosen_rivals(request.baselines);
  append(fit.models, baselines);
  const std::optional<Tables>& tables = requests[0].tables;
  const ResponseOptions& responses = fit.responses;
  const bool people = responses.column || responses.out_of || responses.against ||
                      responses.online || responses.measure != Measure::answer ||
                      fit.choice != Choice::matching || fit.hold_out.wanted() ||
                      !fit.hold_out.by.empty() || !responses.answers.empty() || fit.fixed ||
                      !fit.free.empty() || !request.outside.empty() ||
                      (tables && find_column(tables->data, "response"));
  if (!fit.hold_out.wanted()) fit.hold_out.folds = kUsualFolds;
  const bool episodic = people || !fit.episodes.concepts.empty() || !fit.episodes.by.empty();

  Plans plans;
  Experiments experiments;
  CompareResult result{.request = fit};
  for (ProblemRequest& each : requests) {
    each.options.one_learner = !episodic;
    experiments.push_back(
        people ? plans.emplace_back(std::make_unique<FitPlan>(std::move(each), fit))->experiment
               : std::make_shared<Experiment>(std::move(each), fit.episodes));
    // Without responses or episodes, any kind of label will do.
    if (episodic) experiments.back()->problem.require_classes("this job");
    append_new(result.warnings, experiments.back()->problem.warnings);
  }
  std::vector<std::unique_ptr<Learner>> outside;
  for (const Table& table : request.outside) {
    append(result.warnings, table.warnings);
    outside.push_back(make_outside_learner(*experiments[0], table, plans[0]->answers, result.notes,
                                           result.warnings));
  }
  if (people) {
    check_free(plans);
    append(result.warnings, plans[0]->warnings);
  }
  warn_of_unlike_evidence(experiments, result);
  warn(result.warnings);
  result.setup = setup_of(experiments[0]->problem);

  const Concepts concepts = episodic ? find_concepts(*experiments[0]) : Concepts{{0}, {0}};
  result.concepts = concepts.fullest.size();
  result.episodes = concepts.of_episode.size();
  if (episodic) append(result.notes, concept_notes(*experiments[0], concepts));

  Scheduler scheduler(fit.settings, monitor);
  Scheduler weighing = scheduler.take(people ? 0.2 : 1, people ? 0.25 : 1);
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    const double part = 1 / static_cast<double>(experiments.size() - i);
    const auto [estimate, reliable] =
        total_evidence(*experiments[i], concepts, fit, weighing.take(part, part));
    result.models.push_back({.name = experiments[i]->problem.name, .log_evidence = estimate});
    if (reliable && estimate) continue;
    result.converged = false;
    result.warnings.push_back(with_hint(
        fmt::format("the evidence of {} {}", experiments[i]->problem.name,
                    estimate ? "may be further off than its standard error says, since no rule "
                               "travelled from the prior to the posterior and back"
                             : "could not be estimated reliably"),
        more_work_hint(fit.settings)));
  }
  add_probabilities(result);
  if (people) {
    for (const std::string& name : baselines) result.models.push_back({name, ModelKind::baseline});
    for (const Table& table : request.outside)
      result.models.push_back({table.name, ModelKind::outside});
    fit_people(plans, outside, scheduler.take(1), result);
  }
  if (monitor.stopping()) result.warnings.emplace_back(kCutShort);
  result.seconds = scheduler.seconds();
  return result;
}

}  // namespace gramarye

#include "jobs/fit/fit.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include <fmt/format.h>

#include "core/exec/pieces.hpp"
#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/fit/fit_warnings.hpp"
#include "jobs/hierarchy/hierarchical_fit.hpp"

namespace gramarye {
namespace {

GroupFindings study_group(const FitPlan& plan, const std::optional<Pools>& pools, std::size_t group,
                          Scheduler scheduler) {
  scheduler.heed_interrupt();
  const FitRequest& request = plan.request;
  const std::unique_ptr<Learner> learner = plan.make_learner(request.models[0], pools);
  const std::size_t runs_before = learner->sampled_runs();
  const double part = request.permutations > 0 ? 0.8 : 0.95;
  const GroupFit fit = fit_group(plan, group, *learner, true, scheduler.take(part, part));
  GroupFindings findings{fit, learner->sampled_runs() - runs_before,
                         explain_runs(plan, group, *learner, fit.solution, scheduler)};
  if (request.permutations > 0) {
    findings.permuted = permuted_fits(plan, group, *learner, scheduler.take(1));
  }
  return findings;
}

/// Whether some fit is to the responses of what may be several people.
bool is_pooled(const FitPlan& plan) {
  return std::ranges::any_of(plan.answers, [](const Answers& answers) {
    return answers.tallying != Tallying::trials ||
           answers.blocks.front().episode != answers.blocks.back().episode;
  });
}

FitResult::Names names_of(const Experiment& experiment, std::uint32_t index) {
  const Episode& episode = experiment.episodes[index];
  return {experiment.groups[episode.group], episode.name};
}

std::optional<FitResult::Permutation> test_permutations(std::span<const GroupFindings> groups) {
  std::vector<double> totals = groups[0].permuted;
  for (const GroupFindings& group : groups.subspan(1)) {
    totals.resize(std::min(totals.size(), group.permuted.size()));
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += group.permuted[i];
  }
  if (totals.size() < 2) return std::nullopt;
  constexpr double kRounding = 1e-6;
  const auto as_good =
      std::ranges::count_if(totals, [&](double total) { return total >= totals[0] - kRounding; });
  return {{totals.size() - 1, totals[0], std::ranges::max(std::span(totals).subspan(1)),
           static_cast<double>(as_good) / static_cast<double>(totals.size())}};
}

void count_forms(FitResult& result) {
  std::map<std::string, std::size_t> forms;
  for (const auto& [names, run] : result.runs) ++forms[run.form];
  result.forms.assign(forms.begin(), forms.end());
  std::ranges::stable_sort(result.forms, std::greater(),
                           &std::pair<std::string, std::size_t>::second);
}

/// Only runs that share their parameters and their questions have one distribution of patterns.
void count_patterns(const Experiment& experiment, FitResult& result) {
  std::map<std::string, FitResult::PatternShare> patterns;
  double runs = 0;
  for (const auto& [names, run] : result.runs) {
    if (run.pattern.empty()) continue;
    ++runs;
    FitResult::PatternShare& share = patterns[run.pattern];
    share = {run.pattern, share.observed + 1, share.predicted + run.pattern_probability};
  }
  if (result.groups.size() > 1 || runs < 2) return;
  for (const Episode::Row& item : pattern_items(experiment)) {
    result.pattern_ids.push_back(experiment.problem.data.rows.name(item.row));
  }
  for (const auto& [pattern, sums] : patterns) {
    result.patterns.push_back({pattern, sums.observed / runs, sums.predicted / sums.observed});
  }
  std::ranges::stable_sort(result.patterns, std::greater(), &FitResult::PatternShare::observed);
}

void add_grammar(const FitPlan& plan, std::span<const WeightFactor> factors,
                 const Solution& solution, FitResult& result) {
  const Problem& problem = plan.experiment->problem;
  std::vector<std::string> arguments;
  for (const auto& [name, value] : result.setup.parameters) {
    const auto fitted = std::ranges::find(solution.parameters, name, &FitParameter::name);
    const double number = fitted != solution.parameters.end() ? fitted->value : value.value_or(0);
    const bool worded = !value || std::isinf(number);
    arguments.push_back(worded ? fmt::format("{} = \"{}\"", name, value ? "inf" : "unknown")
                               : fmt::format("{} = {:.6g}", name, number));
  }
  for (const FitParameter& noise : std::span(solution.parameters).subspan(solution.own())) {
    result.noise.push_back(fmt::format("{}={:.6g}", noise.name, noise.value));
  }
  const auto values = transformed(result.groups[0].weights, &FitResult::Weight::factor);
  PriorSettings prior = problem.prior;
  if (plan.rule_options().fit_alpha) prior.alpha = solution.parameters[solution.own() - 1].value;
  result.grammar = fmt::format(
      "# Fitted to people's responses. Their noise is no part of a grammar; to predict them, use\n"
      "#   gramarye fit ... --fixed --set {}\n"
      "prior {}max_nodes = {});\nlikelihood {}({});\n\n{}",
      fmt::join(result.noise, " --set "),
      prior.dirichlet ? fmt::format("dirichlet(alpha = {}, ", prior.alpha) : "fixed(",
      prior.max_nodes, problem.likelihood.info->name, fmt::join(arguments, ", "),
      rewrite_weights(problem.document, factors, values));
}

void add_groups(const FitPlan& plan, std::span<const GroupFit> fits,
                std::span<const GroupFindings> findings, FitResult& result) {
  const Experiment& experiment = *plan.experiment;
  const Problem& problem = experiment.problem;
  std::vector<WeightFactor> factors;
  if (plan.request.fits_weights()) {
    factors = weight_factors(problem.document, problem.grammar, problem.prior.dirichlet);
  }
  std::vector<ResponseCell> all;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const std::vector<ResponseCell> cells = make_cells(plan, i, fits[i]);
    append(all, cells);
    FitResult::Group group{experiment.groups[i],
                           fits[i].solution.parameters,
                           quality_of(fits.subspan(i, 1), cells),
                           {},
                           fits[i].effort,
                           findings[i].sampled_runs,
                           experiment.conditions[experiment.condition_of_group[i]]};
    for (std::size_t k = 0; k < factors.size(); ++k) {
      group.weights.push_back({factors[k].name, std::exp(fits[i].solution.log_factors[k])});
      const auto& errors = fits[i].factor_errors;
      if (errors && !errors->empty()) group.weights[k].error = (*errors)[k];
    }
    result.groups.push_back(std::move(group));
    result.sampled_runs += findings[i].sampled_runs;
    for (const PersonRun& run : findings[i].runs) {
      result.runs.emplace_back(names_of(experiment, run.episode), run);
    }
  }
  const bool predictions_converged = result.quality.converged;
  result.quality = quality_of(fits, all);
  result.quality.converged = result.quality.converged && predictions_converged;
  for (const ResponseCell& cell : all) {
    result.cells.emplace_back(names_of(experiment, cell.episode), cell).first.row =
        problem.data.rows.name(cell.row);
  }
  if (fits.size() == 1 && plan.request.models[0].empty())
    add_grammar(plan, factors, fits[0].solution, result);
}

void add_findings(const FitPlan& plan, std::span<const GroupFindings> findings,
                  const CurveLayout& curves, FitResult& result) {
  const std::vector<GroupFit> fits = transformed(findings, &GroupFindings::fit);
  result.tallying = plan.answers[0].tallying;
  result.calibration = calibrate(plan, fits);
  result.permutation = test_permutations(findings);
  add_groups(plan, fits, findings, result);
  if (!plan.request.curve.empty()) result.curves = error_curves(plan, curves, fits);
  count_forms(result);
  count_patterns(*plan.experiment, result);
  append(result.warnings, fit_warnings(plan.model_name(), fits, plan));
}

void fit_groups(const FitPlan& plan, const std::optional<Pools>& pools, const Scheduler& scheduler,
                FitResult& result) {
  const CurveLayout curves(plan);
  const std::vector<GroupFindings> findings =
      run_pieces(scheduler, plan.answers.size(), [&](std::size_t group, Scheduler own) {
        return study_group(plan, pools, group, std::move(own));
      });
  add_findings(plan, findings, curves, result);
  if (is_pooled(plan) && !free_parameters(findings[0].fit.solution).empty()) {
    result.notes.emplace_back(
        "the intervals take every response as independent, so they ignore differences between "
        "people, and are too narrow wherever one fit pools several; --hierarchical allows for "
        "that");
  }
}

void fit_population(const FitPlan& plan, const std::optional<Pools>& pools,
                    const Scheduler& scheduler, FitResult& result) {
  const CurveLayout curves(plan);
  HierarchicalFit found = fit_hierarchically(plan, pools, curves, scheduler);
  add_findings(plan, found.people, curves, result);
  const PopulationFit& population = result.population.emplace(std::move(found.population));
  for (std::size_t i = 0; result.curves && i < population.bands.size(); ++i) {
    std::tie(result.curves->points[i].low, result.curves->points[i].high) = population.bands[i];
  }
  // People who are drawn towards each other have no whole number of parameters.
  for (FitResult::Group& group : result.groups) group.quality.aic = group.quality.bic = NAN;
  result.quality.aic = result.quality.bic = NAN;
  result.quality.converged = result.quality.converged && population.converged();
  result.sampled_runs += found.sampled_runs;
  append(result.notes, found.notes);
  append(result.warnings, found.warnings);
}

/// Returns the pools as that has left them.
Pools predict_rows(const FitPlan& plan, const Pools& pools, const Scheduler& scheduler,
                   FitResult& result) {
  const Experiment& experiment = *plan.experiment;
  RuleLearner learner(pools, {});
  const Solution solution = plan.start(learner);
  std::vector<std::uint32_t> episodes(experiment.episodes.size());
  std::iota(episodes.begin(), episodes.end(), 0);
  const Answers questions = ask_every_row(experiment, episodes, plan.request.responses.online);
  learner.prepare(questions, solution.learner_parameters(), scheduler);
  const Beliefs beliefs =
      learner.believe(questions, solution.learner_parameters(), false, scheduler);
  const std::vector<Reliability> blocks =
      learner.reliability(questions, solution.learner_parameters(), scheduler);
  const Reliability worst = worst_of(blocks);
  const std::vector<double> chances =
      solution.noise().probabilities(beliefs.chances, questions.classes);
  result.predictions.resize(experiment.problem.data.rows.objects.rows);
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    const ResponseBlock& block = questions.blocks[at];
    for (std::size_t i = block.first; i < block.last; ++i) {
      const std::uint32_t row = questions.responses[i].row;
      const auto own = std::span(chances).subspan(i * questions.classes, questions.classes);
      result.predictions[row] = {
          names_of(experiment, block.episode), {own.begin(), own.end()}, blocks[at]};
      result.predictions[row].names.row = experiment.problem.data.rows.name(row);
    }
  }
  std::erase_if(result.predictions, [](const auto& row) { return row.probabilities.empty(); });
  result.quality.converged = is_trusted(worst);
  append(result.warnings, sampling_warnings(experiment.problem.name, worst, plan.request.settings));
  return learner.pools();
}

}  // namespace

FitResult fit(const FitPlan& plan, const Monitor& monitor) {
  const FitRequest& request = plan.request;
  const Experiment& experiment = *plan.experiment;
  FitResult result{.setup = setup_of(experiment.problem),
                   .request = request,
                   .experiment = plan.experiment,
                   .episodes = experiment.episodes.size(),
                   .folds = plan.folds,
                   .notes = plan.notes,
                   .warnings = experiment.problem.warnings};
  append(result.warnings, plan.warnings);
  if (request.hierarchy.wanted) check_hierarchy(plan);
  Scheduler scheduler(request.settings, monitor);
  std::optional<Pools> pools = plan.make_pools(scheduler.take(0.3, 0.4));
  if (pools && request.predict_rows)
    pools = predict_rows(plan, *pools, scheduler.take(0.5, 0.5), result);
  result.sampled_runs = pools ? pools->runs() : 0;
  if (!plan.answers.empty()) {
    (request.hierarchy.wanted ? fit_population : fit_groups)(plan, pools, scheduler.take(1),
                                                             result);
  }
  if (monitor.stopping()) {
    result.warnings.emplace_back(kCutShort);
    result.grammar.reset();
  }
  result.seconds = scheduler.seconds();
  return result;
}

}  // namespace gramarye

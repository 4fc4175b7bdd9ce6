#include "jobs/infer/infer.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/prior.hpp"
#include "core/summaries/worst.hpp"
#include "data/cells.hpp"
#include "jobs/infer/patterns.hpp"
#include "jobs/problem/advice.hpp"

namespace gramarye {
namespace {

std::optional<std::string> category_of(const Problem& problem, std::span<const Run> runs,
                                       const Run& run) {
  if (runs.size() == 1) return std::nullopt;
  return problem.labels.classes[*run.target.category];
}

Outcome combine(std::span<const Outcome> runs, Task task) {
  Outcome all = runs[0];
  all.category.reset();
  for (const Outcome& run : runs.subspan(1)) {
    if (all.engine == Engine::exact) all.engine = run.engine;
    all.stop = std::max(all.stop, run.stop);
    all.converged = all.converged && run.converged;
    all.steps += run.steps;
    all.chains += run.chains;
    keep_worse(all.diagnostics, run.diagnostics);
  }
  std::vector<Estimate> evidence;
  for (const Outcome& run : runs) {
    if (run.log_evidence) evidence.push_back(*run.log_evidence);
  }
  // Classes against the rest are separate models of separate data, with no joint evidence.
  all.log_evidence.reset();
  if (evidence.size() == runs.size() && task != Task::one_vs_rest) {
    all.log_evidence = log_mean(evidence);
  }
  return all;
}

void add_outcomes(const Problem& problem, std::span<const Run> runs, InferResult& result) {
  for (const Run& run : runs) {
    const Posterior& posterior = run.posterior;
    const auto category = category_of(problem, runs, run);
    result.runs.push_back({category, posterior.engine, posterior.stop,
                           posterior.converged && posterior.possible, posterior.steps,
                           posterior.chains, posterior.log_evidence, posterior.diagnostics});
  }
  result.outcome = combine(result.runs, problem.labels.task);

  // One set of warnings for the worst of the runs says as much as a set for each.
  const Outcome& all = result.outcome;
  const Posterior worst{
      .engine = all.engine,
      .stop = all.stop,
      .converged = all.converged,
      .possible = std::ranges::all_of(runs, [](const Run& run) { return run.posterior.possible; }),
      .log_evidence = all.log_evidence,
      .diagnostics = all.diagnostics};
  std::ranges::move(run_warnings(problem, result.request.settings, worst),
                    std::back_inserter(result.warnings));
}

/// Orders a list that holds the rules of every run, and returns the mass that it covers.
double finish_list(std::vector<Rule>& rules, std::size_t top, std::size_t posteriors) {
  rank_rules(rules, top * posteriors);
  double mass = 0;
  for (const Rule& rule : rules) mass += rule.probability;
  return std::min(1.0, mass / static_cast<double>(posteriors));
}

void add_rules(const Problem& problem, std::span<const Run> runs, RuleLister& lister,
               InferResult& result) {
  const std::size_t top = result.request.top;
  for (const Run& run : runs) {
    RuleLists lists = lister.list(run.posterior, top);
    result.best_rules.push_back(best_rule_of(run, lists.merged));
    const auto append = [&](std::vector<Rule> rules, std::vector<Rule>& list) {
      for (Rule& rule : rules) {
        rule.probability *= run.target.weight;
        rule.category = category_of(problem, runs, run);
        rule.fit =
            measure_fit(lister.on_data(), rule.derivation, run.target, *run.model.observations);
        list.push_back(std::move(rule));
      }
    };
    append(std::move(lists.formulas), result.rules);
    append(std::move(lists.merged), result.merged_rules);
    if (result.request.rule_name && &run == runs.data() && !result.merged_rules.empty()) {
      result.definition =
          print_definition(problem.document, problem.grammar, result.merged_rules[0].derivation,
                           *result.request.rule_name);
    }
  }
  const std::size_t posteriors = problem.labels.task == Task::one_vs_rest ? runs.size() : 1;
  result.rules_mass = finish_list(result.rules, top, posteriors);
  result.merged_rules_mass = finish_list(result.merged_rules, top, posteriors);
  if (!result.merged_rules.empty()) warn_of_clamping(result.merged_rules[0], result.warnings);
}

void apply_best_rules(const Problem& problem, RuleRunner& on_data, InferResult& result) {
  const Data& data = problem.data;
  std::optional<RuleRunner> on_test;
  if (data.test) {
    on_test.emplace(problem.grammar, *problem.registry, data.test->objects);
    result.best_rule_scores =
        score_best_rule(problem.labels, result.best_rules, *on_test, problem.labels.test);
  }
  warn_of_undefined_rules(problem.labels, result.best_rules, on_test ? *on_test : on_data,
                          data.predicted(), result.warnings);
}

void warn_of_unscored(const std::optional<Scores>& scores, std::string_view kind,
                      InferResult& result) {
  if (!scores || scores->unscored == 0) return;
  result.warnings.push_back(
      fmt::format("the {} score leaves out {} with no prediction, so it may flatter the rules",
                  kind, counted(scores->unscored, "labelled row")));
}

/// Finds a name that will not do before the run rather than after it.
void check_rule_name(const Problem& problem, const std::string& name) {
  if (problem.labels.task == Task::one_vs_rest) {
    throw InputError("--save-rule saves one rule, but there is one for each class",
                     "choose the class with --positive");
  }
  const Derivation any = core::Prior(problem.grammar, problem.prior).smallest_derivation();
  print_definition(problem.document, problem.grammar, any, name);
}

}  // namespace

InferResult summarise_runs(const Problem& problem, const InferRequest& request,
                           std::span<const Run> runs) {
  InferResult result{.setup = setup_of(problem), .request = request, .warnings = problem.warnings};
  add_outcomes(problem, runs, result);
  RuleLister lister(problem);
  add_rules(problem, runs, lister, result);
  apply_best_rules(problem, lister.on_data(), result);
  for (const Run& run : runs) result.noise.push_back(learn_noise(problem, run));
  result.profile = make_profile(problem, runs);
  if (request.pattern_noise) {
    result.patterns = std::make_shared<GeneralisationPatterns>(
        generalisation_patterns(problem, runs, *request.pattern_noise));
  }

  const Rows& table = problem.data.predicted();
  std::vector<std::uint32_t> rows(table.objects.rows);
  std::iota(rows.begin(), rows.end(), 0);
  result.predictions = no_predictions(problem.labels);
  add_predictions(result.predictions, runs, table,
                  problem.data.test ? problem.labels.test : problem.labels.data, rows);
  if (problem.data.test) result.test_scores = score_predictions(result.predictions);
  warn_of_unanswered(result.predictions, result.warnings);
  warn_of_unscored(result.test_scores, "test", result);
  return result;
}

InferResult infer(const Problem& problem, const InferRequest& request, const Monitor& monitor) {
  const std::vector<Target> targets = targets_of(problem, request.two_category);
  if (request.rule_name) check_rule_name(problem, *request.rule_name);
  if (request.pattern_noise) check_patterns(problem, *request.pattern_noise);
  std::vector<std::uint32_t> folds;
  if (request.folds) folds = assign_folds(problem, *request.folds, request.settings.seed);

  RunSettings settings = request.settings;
  settings.best = std::max(settings.best, 4 * request.top);
  if (request.start) settings.start = derive_formula(problem.grammar, *request.start)[0].example;
  Schedule schedule(settings, monitor, targets.size() * (1 + request.folds.value_or(0)));
  std::vector<Run> runs = run_targets(problem, targets, problem.data.examples,
                                      problem.data.predicted().objects, schedule);
  InferResult result = summarise_runs(problem, request, runs);
  for (Run& run : runs) result.posteriors.emplace_back(std::move(run.posterior)).statistics = {};
  runs.clear();
  if (request.folds) {
    const auto& validation =
        result.cross_validation.emplace(cross_validate(problem, targets, folds, schedule));
    warn_of_unscored(validation.scores, "held-out", result);
    if (validation.finished < validation.folds) {
      result.warnings.push_back(describe(
          {},
          fmt::format(
              "only {} of the {} folds were run, and the held-out scores leave out the rest",
              validation.finished, validation.folds),
          "raise --time-limit, or let it run to the end"));
    }
    if (validation.converged < validation.finished) {
      result.warnings.push_back(describe(
          {},
          fmt::format("only {} of the {} folds converged, so the held-out scores are rough",
                      validation.converged, validation.finished),
          "allow more work with --budget, --steps or --time-limit"));
    }
  }
  result.seconds = schedule.seconds();
  return result;
}

}  // namespace gramarye

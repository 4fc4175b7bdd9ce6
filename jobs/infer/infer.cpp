#include "jobs/infer/infer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/prior.hpp"
#include "core/summaries/worst.hpp"
#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/infer/cut_off_rivals.hpp"
#include "jobs/infer/input_column.hpp"
#include "jobs/presentation/rule_advice.hpp"
#include "jobs/problem/advice.hpp"

namespace gramarye {
namespace {

Posterior combine_runs(const Problem& problem, std::span<const Run> runs) {
  Posterior all = worst_outcome(transformed(runs, [](const Run& run) { return &run.posterior; }));
  if (problem.has_rule_for_each_class()) return all;
  all.log_evidence = mixture_evidence(
      transformed(runs, [](const Run& run) { return run.posterior.log_evidence; }));
  return all;
}

/// Orders a list that holds the rules of every run, and returns the mass that it covers.
double finish_list(std::vector<Rule>& rules, std::size_t top, std::size_t posteriors) {
  rank_rules(rules, top * posteriors);
  double mass = 0;
  for (const Rule& rule : rules) mass += rule.probability;
  return std::min(1.0, mass / static_cast<double>(posteriors));
}

/// Makes one list of the rules of two categories, which starts with the best rule.
void mix_shown_rules(InferResult& result) {
  std::vector<ShownRule>& rules = result.shown_rules;
  const Rule& best = result.merged_rules[0];
  std::ranges::stable_sort(rules, std::ranges::greater(), [&](const ShownRule& shown) {
    const Rule& rule = shown.rule;
    return std::pair(rule.category == best.category && rule.formula == best.formula,
                     rule.probability);
  });
  rules.resize(std::min<std::size_t>(rules.size(), result.request.top));
}

void add_rules(const Problem& problem, std::span<const Run> runs, RuleLister& lister,
               InferResult& result) {
  const std::size_t top = result.request.top;
  for (const Run& run : runs) {
    RuleLists lists = lister.list(run.posterior, top);
    InferredComponent& part = result.runs.emplace_back(InferredComponent{
        .best_rule = best_rule_of(run, lists.merged), .noise = learn_noise(problem, run)});
    if (runs.size() > 1) part.category = problem.labels.classes[*run.request.component.category];
    for (std::vector<Rule>* list : {&lists.formulas, &lists.merged, &lists.with_twins}) {
      for (Rule& rule : *list) {
        rule.probability *= run.request.component.weight;
        rule.category = part.category;
        rule.fit = measure_fit(problem, lister.on_data(), rule.derivation, run.request);
      }
    }
    append(result.rules, lists.formulas);
    append(result.merged_rules, lists.merged);
    append(result.shown_rules, show_rules(problem, *run.model, lists.with_twins));
    if (!lists.merged.empty() && !result.request.two_category) {
      warn_of_form(problem, lister.on_data(), lists.merged[0], run.request.examples,
                   result.warnings);
    }
    if (result.request.rule_name && &run == runs.data() && !result.merged_rules.empty()) {
      result.definition =
          print_definition(problem.document, problem.grammar, result.merged_rules[0].derivation,
                           *result.request.rule_name);
    }
  }
  const std::size_t posteriors = problem.has_rule_for_each_class() ? runs.size() : 1;
  result.rules_mass = finish_list(result.rules, top, posteriors);
  result.merged_rules_mass = finish_list(result.merged_rules, top, posteriors);
  if (result.merged_rules.empty()) return;
  warn_of_clamping(result.merged_rules[0], result.warnings);
  if (runs.size() > posteriors) mix_shown_rules(result);
}

void present_best_rule(const Problem& problem, const Run& run, InferResult& result) {
  // Fewer nodes than this make no further line of a list.
  constexpr std::size_t kRoom = 4;
  const BestRule& best = result.runs[0].best_rule;
  result.leaves = show_leaves(problem, *run.model, best.derivation);
  result.best_is_at_limit =
      !problem.analysis.groups.empty() && best.derivation.size() + kRoom > problem.prior.max_nodes;
  result.exported =
      export_rule(problem, transformed(result.runs, &InferredComponent::best_rule), result.leaves);
  result.trust = trust_line(problem, run.posterior, best.probability);
}

void apply_best_rules(const Problem& problem, RuleRunner on_predicted, InferResult& result) {
  const Data& data = problem.data;
  const std::vector<BestRule> rules = transformed(result.runs, &InferredComponent::best_rule);
  if (data.test) {
    result.best_rule_scores = score_predictions(
        problem, predict_by_rule(problem, rules, on_predicted, *data.test, problem.labels.test));
  }
  warn_of_undefined_rules(rules, on_predicted, data.predicted(), result.warnings);
}

/// Finds a name that will not do before the run rather than after it.
void check_rule_name(const Problem& problem, const std::string& name) {
  if (problem.has_rule_for_each_class()) {
    throw InputError("--save-rule saves one rule, but there is one for each class",
                     "choose the class with --positive");
  }
  const Derivation any = core::Prior(problem.grammar, problem.prior).smallest_derivation();
  print_definition(problem.document, problem.grammar, any, name);
}

InferResult summarise_runs(const Problem& problem, const InferRequest& request,
                           std::vector<Run> runs) {
  InferResult result{.setup = setup_of(problem),
                     .request = request,
                     .outcome = combine_runs(problem, runs),
                     .warnings = problem.warnings};
  // It would come with no warning.
  if (gives_leaves(problem.grammar) && !result.outcome.diagnostics.evidence_reliable) {
    result.outcome.log_evidence.reset();
  }
  // One set of warnings for the worst of the runs says as much as a set for each.
  append(result.warnings, run_warnings(problem, request.settings, result.outcome));
  RuleLister lister(problem, problem.data.test
                                 ? RuleRunner(problem.grammar, *problem.registry,
                                              problem.data.rows.objects, problem.labels.values)
                                 : runs[0].model->runner());
  add_rules(problem, runs, lister, result);
  apply_best_rules(problem, runs[0].model->runner(), result);
  present_best_rule(problem, runs[0], result);
  if (const Derivation& best = result.runs[0].best_rule.derivation;
      runs.size() == 1 && !best.empty()) {
    result.words = list_words(problem, runs[0].posterior, best, request.top);
    warn_of_rare_words(result.words, result.warnings);
    if (problem.grammar.stochastic) {
      result.best_outputs = outputs_of_rule(problem, lister.on_data(), best, result.warnings);
      warn_of_cut_off_rivals(problem, runs[0], lister.on_data().back_end(), result.warnings);
    }
  }
  result.profile = make_profile(problem, runs);
  result.input = input_column(problem, result.runs[0].best_rule.derivation);
  if (request.pattern_noise) {
    result.patterns = generalisation_patterns(problem, runs, *request.pattern_noise);
  }
  result.predictions = predict_runs(problem, runs, problem.data.predicted(),
                                    problem.data.test ? problem.labels.test : problem.labels.data);
  if (problem.data.test) result.test_scores = score_predictions(problem, result.predictions);
  warn_of_unanswered(problem, result.predictions, result.warnings);
  warn_of_unscored(result.test_scores, "test score", result.warnings);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    result.runs[i].posterior = std::move(runs[i].posterior);
    result.runs[i].model = std::move(runs[i].model);
  }
  return result;
}

}  // namespace

InferResult infer(const Problem& problem, const InferRequest& request, const Monitor& monitor) {
  const std::vector<Component> components = components_of(problem, request.two_category);
  if (request.rule_name) check_rule_name(problem, *request.rule_name);
  if (request.pattern_noise) check_patterns(problem, *request.pattern_noise);
  std::vector<std::uint32_t> folds;
  if (request.folds) folds = assign_folds(problem, *request.folds, request.settings.seed);
  RunSettings settings = request.settings;
  settings.best = std::max(settings.best, 4 * request.top);
  if (request.start) settings.start = derive_formula(problem.grammar, *request.start)[0].example;

  Scheduler scheduler(settings, monitor);
  const double share = 1.0 / (1 + request.folds.value_or(0));
  InferResult result = summarise_runs(
      problem, request,
      solve_components(problem, components, problem.data.examples, problem.data.predicted().objects,
                       settings, scheduler.take(share, share)));
  if (request.folds) {
    result.cross_validation =
        cross_validate(problem, components, folds, settings, scheduler.take(1), result.warnings);
  }
  result.seconds = scheduler.seconds();
  return result;
}

}  // namespace gramarye

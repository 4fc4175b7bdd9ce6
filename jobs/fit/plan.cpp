#include "jobs/fit/plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

constexpr std::string_view kWeights = "weights";
constexpr std::string_view kAlpha = "alpha";

void check_hierarchy_options(const FitRequest& request) {
  const HierarchyOptions& options = request.hierarchy;
  for (const auto& [name, given] : {std::pair("--between", !request.episodes.between.empty()),
                                    {"--shared", !options.shared.empty()},
                                    {"--median-prior", !options.median_priors.empty()},
                                    {"--spread-prior", !options.spread_priors.empty()},
                                    {"--draws", options.draws.has_value()}}) {
    if (given && !options.wanted) throw InputError(fmt::format("{} needs --hierarchical", name));
  }
  if (!options.wanted) return;
  if (request.episodes.by.empty()) {
    throw InputError("--hierarchical needs to know who each person is",
                     "name their column in --by");
  }
  if (request.fixed) throw InputError("--fixed fits nothing, so there is no population to fit");
  if (request.hold_out.wanted() || request.permutations > 0) {
    throw InputError(
        "a hierarchical fit takes no --folds, --hold-out or --permutations",
        "to score models on people who were held out, use `gramarye compare` with --hold-out-by");
  }
}

void check_request(const FitRequest& request) {
  check_hierarchy_options(request);
  if (!request.hold_out.by.empty() && !request.hold_out.wanted()) {
    throw InputError("--hold-out-by says what is held out together, but nothing is held out",
                     "add --folds or --hold-out");
  }
  if (request.hold_out.folds && request.hold_out.share) {
    throw InputError("--folds and --hold-out are two ways of holding responses out", "choose one");
  }
  if (request.permutations > 0 && !request.models[0].empty()) {
    throw InputError("--permutations tests the grammar's own learner, so it takes no --model");
  }
  if (request.fixed && !request.free.empty()) {
    throw InputError("--fixed fits nothing, so nothing can be --free");
  }
}

/// Whether the one episode repeats its unlabelled objects.
bool looks_pooled(const Experiment& experiment) {
  const Episode& episode = experiment.episodes[0];
  std::map<std::uint32_t, std::size_t> showings;
  for (const Episode::Row& row : episode.rows) {
    if (!experiment.problem.teaches(row.row)) ++showings[row.object];
  }
  return !showings.empty() &&
         std::ranges::all_of(showings, [](const auto& entry) { return entry.second > 1; });
}

}  // namespace

bool FitRequest::fits_weights() const { return contains(free, kWeights); }

void check_choice(const Problem& problem, Choice choice) {
  problem.require_classes("this job");
  if (choice != Choice::sampling || !problem.has_rule_for_each_class()) return;
  throw InputError(
      fmt::format("--choice sampling needs one rule that gives every answer, but there is a rule "
                  "for each of {} classes",
                  problem.labels.classes.size()),
      "use matching, the model `one_rule`, or a grammar whose rules give the class");
}

FitPlan::FitPlan(ProblemRequest problem, FitRequest its_request)
    : request(std::move(its_request)), set(problem.grammar.overrides) {
  check_request(request);
  if (problem.tables) {
    const Table& table = problem.tables->data;
    std::vector<std::string>& ignore = problem.options.ignore;
    append(ignore, request.responses.columns(table));
    for (const std::string& name : request.curve) {
      column_for(table, name, "--curve");
      if (!contains(problem.options.features, name)) ignore.push_back(name);
    }
  }
  experiment = std::make_shared<Experiment>(std::move(problem), request.episodes);
  check_choice(experiment->problem, request.choice);
  set.check(*experiment, request.models, request.choice, request.free);
  components = components_of(experiment->problem, request.two_category);
  if (request.ignore_responses) return;
  if (request.predict_rows && experiment->problem.data.examples.empty()) {
    warnings.push_back(
        with_hint("no row has a label, so these predictions come from the prior alone",
                  "a fit holds how people learn, not what they learned: give it their examples"));
  }
  const auto column = find_column(experiment->table, request.responses.column.value_or("response"));
  if (request.predict_rows &&
      (!column || std::ranges::all_of(experiment->table.columns[*column].levels,
                                      [](const std::string& cell) { return is_missing(cell); }))) {
    return;
  }
  answers = read_answers(*experiment, request.responses, notes, warnings);
  concepts = find_concepts(*experiment);
  folds = deal_folds(*experiment, concepts, answers, request.hold_out, request.settings.seed);
  if (!folds.empty() && request.hold_out.by.empty()) {
    append(notes, concept_notes(*experiment, concepts));
  }
  for (const auto& warning :
       {reversal_warning(*experiment, answers), uneven_folds_warning(folds)}) {
    if (warning) warnings.push_back(*warning);
  }
  if (request.episodes.concepts.empty() && request.episodes.by.empty() &&
      looks_pooled(*experiment)) {
    warnings.push_back(with_hint(
        "every transfer item comes several times, but all the rows are taken as one learner's",
        "if they are several people's, name the column of participants in --concept or --by"));
  }
  if (contains(request.models, "one_rule") && experiment->problem.has_rule_for_each_class()) {
    notes.emplace_back(
        "`one_rule` holds a rule for each class here, and its likelihood is an approximation that "
        "follows each rule apart");
  }
  if (request.choice == Choice::sampling && !answers[0].are_choices) {
    throw InputError(answers[0].tallying == Tallying::trials
                         ? "--choice sampling needs the class that was chosen"
                         : "--choice sampling needs one row for each response of each person",
                     "for counts and proportions it predicts the same as matching, the default");
  }
}

RuleOptions FitPlan::rule_options() const {
  const Problem& problem = experiment->problem;
  // A plugin's likelihood may have a parameter of that name, and then it is meant.
  const bool taken = contains(problem.likelihood.info->parameters, kAlpha, &Parameter::name);
  return {.fit_weights = request.fits_weights(),
          .fit_alpha = problem.prior.dirichlet && !taken && contains(request.free, kAlpha)};
}

std::optional<Pools> FitPlan::make_pools(Scheduler scheduler) const {
  if (std::ranges::none_of(request.models, holds_rules)) return std::nullopt;
  const RuleOptions options = rule_options();
  Pools pools(*experiment, request.settings, components, options.fit_weights || options.fit_alpha,
              scheduler.take(0.1, 0.5));
  pools.begin_sampling(experiment->episodes, scheduler.take(1));
  return pools;
}

std::unique_ptr<Learner> FitPlan::make_learner(std::string_view name,
                                               const std::optional<Pools>& pools) const {
  return gramarye::make_learner(name, *experiment, pools, rule_options());
}

Solution FitPlan::start(const Learner& learner) const {
  Solution solution = set.start(learner, experiment->classes(), request.free);
  solution.factor_spread = request.weight_spread;
  for (FitParameter& parameter : solution.parameters) parameter.free &= !request.fixed;
  return solution;
}

void check_free(std::span<const std::unique_ptr<const FitPlan>> plans) {
  const std::vector<std::string>& models = plans[0]->request.models;
  std::vector<std::string> known = qualified_names(*plans[0]->experiment, models);
  if (contains(models, "")) known.emplace_back(kWeights);
  for (const FitParameter& parameter : noise_parameters()) known.push_back(parameter.name);
  for (const auto& plan : plans) {
    if (plan->rule_options().fit_alpha && contains(models, "")) known.emplace_back(kAlpha);
    for (const auto& [name, value] : setup_of(plan->experiment->problem).parameters) {
      if (std::isfinite(value.value_or(HUGE_VAL)) && !contains(known, name)) known.push_back(name);
    }
  }
  for (const std::string& name : plans[0]->request.free) {
    if (contains(known, name)) continue;
    throw InputError(
        fmt::format("--free: there is no parameter {} to fit", quote(name)),
        name == kAlpha ? "only a grammar with a Dirichlet prior has it" : suggest(name, known));
  }
}

}  // namespace gramarye

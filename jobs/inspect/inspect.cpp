#include "jobs/inspect/inspect.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/log_sum.hpp"
#include "data/cells.hpp"
#include "data/formatting.hpp"
#include "grammar/vectors.hpp"
#include "jobs/infer/best_outputs.hpp"
#include "jobs/infer/probes.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kCheckDraws = 4000;
constexpr std::size_t kFewestCheckDraws = 100;
/// About a second, in the units of `cost_per_node`.
constexpr double kCheckWork = 1e9;

/// Expands the grammar again, with the formula's thresholds beside the table's own. Returns those
/// that were new.
std::vector<Threshold> add_thresholds(Problem& problem, const std::string& formula) {
  Vocabulary vocabulary = make_vocabulary(problem.data.rows.objects, *problem.registry,
                                          problem.data.reading.max_thresholds);
  std::vector<Threshold> added;
  for (const Threshold& threshold : thresholds_in(formula)) {
    const auto column = std::ranges::find(vocabulary.columns, threshold.column, &ColumnInfo::name);
    if (column == vocabulary.columns.end()) continue;
    std::vector<Value> values = column->thresholds();
    // A small table has few values of a measurement, which made it look categorical.
    const bool measured = column->categorical && column->type.kind == Kind::integer &&
                          values != std::vector{number_value(0.5)};
    if (measured) column->categorical = false;
    const auto at = std::ranges::lower_bound(values, threshold.value, {}, &Value::number);
    if (at == values.end() || at->number != threshold.value) {
      values.insert(at, number_value(threshold.value));
    } else if (!measured) {
      continue;
    }
    column->thresholds = [values] { return values; };
    added.push_back(threshold);
  }
  if (!added.empty()) problem.grammar = expand(problem.document, vocabulary).grammar;
  return added;
}

/// A rule learned from one table has that table's thresholds, and must be scored on another.
std::vector<DerivationClass> derive_on_any_grid(Problem& problem, const std::string& formula,
                                                ScoreResult& result) {
  try {
    return derive_formula(problem.grammar, formula);
  } catch (const InputError&) {
    result.added_thresholds = add_thresholds(problem, formula);
    if (result.added_thresholds.empty()) throw;
  }
  const auto names = transformed(result.added_thresholds, [](const auto& added) {
    return fmt::format("{} for {}", added.value, quote(added.column));
  });
  result.warnings.push_back(fmt::format(
      "this table's thresholds do not include {}, so `infer` on it gives the formula a prior of 0. "
      "The prior shown has {} added to them; the likelihood and errors do not depend on that",
      fmt::join(names, ", "), names.size() == 1 ? "it" : "these"));
  return derive_formula(problem.grammar, formula);
}

void count_constant_rules(const Problem& problem, const PriorDraws& draws, CheckResult& result) {
  const std::optional<Objects> made = make_probes(problem);
  const Objects& probes = made ? *made : problem.data.rows.objects;
  RuleRunner runner(problem.grammar, *problem.registry, probes);
  double nodes_left = kCheckWork / cost_per_node(problem.grammar, probes);
  double constant = 0;
  for (const Derivation& rule : draws.derivations) {
    if (nodes_left < 0 && result.draws >= kFewestCheckDraws) break;
    nodes_left -= static_cast<double>(rule.size());
    ++result.draws;
    const std::vector<double> values = runner.values(rule);
    const auto as_first = [&](double value) {
      return value == values[0] || (std::isnan(value) && std::isnan(values[0]));
    };
    if (std::ranges::all_of(values, as_first)) ++constant;
  }
  const auto count = static_cast<double>(result.draws);
  const double share = constant / count;
  result.constant_rules = Estimate{share, std::sqrt(share * (1 - share) / count)};
}

PosteriorRequest first_request(const Problem& problem) {
  return request_for(problem, components_of(problem, false)[0], problem.data.rows.objects,
                     problem.data.examples);
}

CheckResult::Group name_group(const Grammar& grammar, const RecursiveGroup& group) {
  CheckResult::Group named{.growth = group.growth};
  for (const NonterminalId id : group.nonterminals) {
    named.nonterminals.push_back(grammar.nonterminals[id].name);
  }
  for (const ProductionId id : group.branching) {
    named.branching.push_back(print_production(grammar, id));
  }
  return named;
}

}  // namespace

ScoreResult score_formula(Problem problem, const std::string& formula) {
  if (problem.has_rule_for_each_class()) {
    throw InputError(
        "a formula is scored for one class, but the data have several",
        fmt::format("choose it, as in --positive {}; the classes are {}",
                    shell_quoted(problem.labels.classes[0]), list_some(problem.labels.classes)));
  }
  ScoreResult result{.setup = setup_of(problem), .derivations = 0, .warnings = problem.warnings};
  const std::vector<DerivationClass> derivations = derive_on_any_grid(problem, formula, result);
  for (const DerivationClass& alike : derivations) result.derivations += alike.count;
  Rule& rule = result.rule;
  rule.derivation = derivations.front().example;
  rule.formula = print_formula(problem.grammar, rule.derivation);
  rule.log_prior = summed_log_prior(problem, derivations);
  if (summed_log_prior(problem, derivations, problem.prior.max_nodes) == kLogZero) {
    result.warnings.push_back(
        with_hint(fmt::format("the formula has over {} nodes, so inference never considers it",
                              problem.prior.max_nodes),
                  "raise --max-nodes"));
  }

  const Objects& objects = problem.data.rows.objects;
  const PosteriorRequest request = first_request(problem);
  const std::unique_ptr<TableModel> model = model_for(problem, request);
  Tree tree = make_tree(problem.grammar, rule.derivation);
  const double score =
      model->evaluator(model->trials())->score(tree, every_node(tree.size()), kNoFloor);
  rule.log_likelihood = is_possible(score) ? score : kLogZero;
  RuleRunner runner(problem.grammar, *problem.registry, objects, problem.labels.values);
  rule.fit = measure_fit(problem, runner, rule.derivation, request);
  result.examples = request.examples.size();
  if (problem.grammar.stochastic) {
    if (const double lost = cut_off_mass(runner.outputs(rule.derivation)); lost > kNotableCutOff) {
      result.warnings.push_back(with_hint(
          fmt::format("the limits cut off {} of the formula's runs, which then give no label",
                      percent(lost)),
          kLimitsHint));
    }
  } else if (const auto rows = undefined_rows(runner, rule.derivation, problem.data.rows)) {
    result.warnings.push_back(
        fmt::format("the formula is undefined on {}, where it gives no label", *rows));
  }
  warn_of_clamping(rule, result.warnings);
  return result;
}

CheckResult check_problem(const Problem& problem, std::uint64_t seed) {
  const Grammar& grammar = problem.grammar;
  const Analysis& analysis = problem.analysis;
  CheckResult result{.setup = setup_of(problem),
                     .type = to_string(grammar.nonterminals[kStart].type),
                     .nonterminals = grammar.nonterminals.size(),
                     .productions = grammar.productions.size(),
                     .smallest_tree = analysis.smallest_tree,
                     .derivations = analysis.derivations,
                     .warnings = problem.warnings};
  for (const RecursiveGroup& group : analysis.groups)
    result.groups.push_back(name_group(grammar, group));
  if (!problem.prior.dirichlet) {
    result.finite_probability = analysis.finite_probability;
    result.expected_size = analysis.expected_size;
  }
  // Making a model finds the faults that lie between the likelihood and the data.
  if (problem.data.reading.label) model_for(problem, first_request(problem));
  const PriorDraws draws = draw_from_prior(grammar, problem.prior, kCheckDraws, seed);
  result.beyond_limit = draws.beyond_limit;
  try {
    // Random rules have no one value to compare, and made-up things no links to follow.
    if (!grammar.stochastic && !(problem.stand_in && problem.data.rows.objects.things)) {
      count_constant_rules(problem, draws, result);
    }
  } catch (const InputError& error) {
    // A plugin may refuse made-up cells, which is no fault of the grammar's.
    if (!problem.stand_in) throw;
    result.warnings.push_back(
        with_hint(fmt::format("the rules cannot be run on a made-up table: {}", error.what()),
                  "give DATA for a full check"));
  }
  return result;
}

}  // namespace gramarye

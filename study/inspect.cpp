#include "study/inspect.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/log_sum.hpp"
#include "study/outputs.hpp"
#include "study/probes.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kCheckDraws = 4000;
constexpr std::size_t kFewestCheckDraws = 100;
/// About a second, in the units of `cost_per_node`.
constexpr double kCheckWork = 1e9;

bool is_constant(RuleRunner& runner, const Derivation& rule, std::span<const Value> texts) {
  const std::span<const double> values = runner.values(rule, texts);
  return std::ranges::all_of(values, [&](double value) {
    return value == values[0] || (std::isnan(value) && std::isnan(values[0]));
  });
}

void count_constant_rules(const Problem& problem, const PriorDraws& draws, CheckResult& result) {
  const std::optional<Objects> made = make_probes(problem);
  const Objects& probes = made ? *made : problem.data.rows.objects;
  RuleRunner runner(problem.grammar, *problem.registry, probes);
  const std::vector<Value> texts = possible_texts(problem);
  double nodes_left = kCheckWork / cost_per_node(problem.grammar, probes);
  double constant = 0;
  for (const Derivation& rule : draws.derivations) {
    if (nodes_left < 0 && result.draws >= kFewestCheckDraws) break;
    nodes_left -= static_cast<double>(rule.size());
    ++result.draws;
    if (is_constant(runner, rule, texts)) ++constant;
  }
  const auto count = static_cast<double>(result.draws);
  const double share = constant / count;
  result.constant_rules = Estimate{share, std::sqrt(share * (1 - share) / count)};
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

ScoreResult score_formula(const Problem& problem, const std::string& formula) {
  if (problem.labels.task == Task::one_vs_rest) {
    throw InputError("a formula is scored for one class, but the data have several",
                     "choose it with --positive: " + list_some(problem.labels.classes));
  }
  const std::vector<DerivationClass> derivations = derive_formula(problem.grammar, formula);
  ScoreResult result{.setup = setup_of(problem), .derivations = 0, .warnings = problem.warnings};
  for (const DerivationClass& alike : derivations) result.derivations += alike.count;
  Rule& rule = result.rule;
  rule.derivation = derivations.front().example;
  rule.formula = print_formula(problem.grammar, rule.derivation);
  rule.log_prior = summed_log_prior(problem, derivations);
  if (summed_log_prior(problem, derivations, problem.prior.max_nodes) == kLogZero) {
    result.warnings.push_back(
        describe({},
                 fmt::format("the formula has over {} nodes, so inference never considers it",
                             problem.prior.max_nodes),
                 "raise --max-nodes"));
  }

  const Target target = targets_of(problem, false)[0];
  const Objects& objects = problem.data.rows.objects;
  const auto [observations, model] =
      make_target_model(problem, target, problem.data.examples, objects);
  Tree tree = make_tree(problem.grammar, rule.derivation);
  const double score =
      model->evaluator(model->trials())->score(tree, every_node(tree.size()), kNoFloor);
  rule.log_likelihood = is_possible(score) ? score : kLogZero;
  RuleRunner runner(problem.grammar, *problem.registry, objects);
  rule.fit = measure_fit(runner, rule.derivation, target, *observations);
  return result;
}

SampleResult sample_prior(const Problem& problem, const SampleRequest& request) {
  SampleResult result{.setup = setup_of(problem), .request = request, .warnings = problem.warnings};
  const PriorDraws draws =
      draw_from_prior(problem.grammar, problem.prior, request.count, request.seed);
  for (const Derivation& derivation : draws.derivations) {
    result.draws.push_back({print_formula(problem.grammar, derivation), derivation.size(),
                            log_prior(problem.grammar, problem.prior, derivation)});
  }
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
  if (problem.data.reading.label) {
    make_target_model(problem, targets_of(problem, false)[0], problem.data.examples,
                      problem.data.rows.objects);
  }
  const PriorDraws draws = draw_from_prior(grammar, problem.prior, kCheckDraws, seed);
  result.beyond_limit = draws.beyond_limit;
  try {
    count_constant_rules(problem, draws, result);
  } catch (const InputError& error) {
    // A plugin may refuse made-up cells, which is no fault of the grammar's.
    if (!problem.stand_in) throw;
    result.warnings.push_back(
        describe({}, fmt::format("the rules cannot be run on a made-up table: {}", error.what()),
                 "give DATA for a full check"));
  }
  return result;
}

}  // namespace gramarye

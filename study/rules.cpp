#include "study/rules.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "core/log_sum.hpp"
#include "study/probes.hpp"

namespace gramarye {
namespace {

/// Beyond this size, parsing a formula back takes longer than its other derivations are worth.
constexpr std::size_t kLargestParsed = 400;
constexpr std::size_t kMostPrinted = 10'000;
/// About a second. Past it the least probable trees, for their size, stay unmerged.
constexpr double kMergingWork = 1e9;

Rule rule_of(const WeightedTree& tree, std::string formula) {
  return {std::move(formula), tree.derivation, tree.probability, tree.log_prior,
          tree.log_likelihood};
}

/// Brings in the derivations of the rule's formula that the engine did not list.
void add_other_derivations(const Problem& problem, const Posterior& posterior, Rule& rule) {
  if (rule.derivation.size() > kLargestParsed) return;
  std::vector<DerivationClass> derivations;
  try {
    derivations = derive_formula(problem.grammar, rule.formula);
  } catch (const InputError&) {
    return;  // Too many to find: those in hand will have to do.
  }
  rule.log_prior = summed_log_prior(problem, derivations);
  if (posterior.log_normaliser) {
    const double within = summed_log_prior(problem, derivations, problem.prior.max_nodes);
    rule.probability =
        std::min(1.0, std::exp(within + rule.log_likelihood - *posterior.log_normaliser));
  }
}

bool simpler(const WeightedTree& a, const WeightedTree& b) {
  constexpr double kRounding = 1e-9;
  if (std::abs(a.log_prior - b.log_prior) > kRounding) return a.log_prior > b.log_prior;
  return a.derivation < b.derivation;
}

/// Probes can miss the few rows of a large table on which two rules differ, but scores cannot.
bool score_alike(const WeightedTree& a, const WeightedTree& b) {
  constexpr double kRounding = 1e-9;
  return std::abs(a.log_likelihood - b.log_likelihood) <=
         kRounding * (1 + std::abs(a.log_likelihood));
}

}  // namespace

void rank_rules(std::vector<Rule>& rules, std::size_t top) {
  std::ranges::stable_sort(rules, std::ranges::greater(), &Rule::probability);
  if (rules.size() > top) rules.resize(top);
}

double summed_log_prior(const Problem& problem, std::span<const DerivationClass> derivations,
                        std::size_t max_nodes) {
  LogSum sum;
  for (const DerivationClass& alike : derivations) {
    if (alike.example.size() > max_nodes) continue;
    sum.add(log_prior(problem.grammar, problem.prior, alike.example) + std::log(alike.count));
  }
  return sum.log();
}

std::vector<Rule> best_formulas(const Problem& problem, const Posterior& posterior,
                                std::size_t top) {
  std::vector<Rule> rules;
  std::map<std::string, std::size_t> index;
  // They are sorted, and printing the long tail that `distinct` lists would take most of its run.
  const std::size_t printed = std::min(posterior.best.size(), kMostPrinted + 4 * top);
  for (const WeightedTree& tree : std::span(posterior.best).first(printed)) {
    const auto [entry, fresh] =
        index.try_emplace(print_formula(problem.grammar, tree.derivation), rules.size());
    if (fresh) {
      rules.push_back(rule_of(tree, entry->first));
      continue;
    }
    Rule& rule = rules[entry->second];
    LogSum prior;
    prior.add(rule.log_prior);
    prior.add(tree.log_prior);
    rule.log_prior = prior.log();
    rule.probability += tree.probability;
  }
  // A formula may rise once its other derivations count, so more are looked at than are kept.
  rank_rules(rules, 2 * top + 20);
  for (Rule& rule : rules) add_other_derivations(problem, posterior, rule);
  rank_rules(rules, top);
  return rules;
}

std::vector<Rule> merged_rules(const Problem& problem, const Posterior& posterior,
                               RuleRunner& runner, const Objects& probes, std::size_t top) {
  struct Meaning {
    const WeightedTree* simplest;
    double probability;
  };
  std::vector<Meaning> meanings;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> index;
  const auto add = [&](const WeightedTree& tree, double probability) {
    std::vector<std::size_t>& alike = index[runner.fingerprint(tree.derivation)];
    auto same = std::ranges::find_if(
        alike, [&](std::size_t i) { return score_alike(*meanings[i].simplest, tree); });
    if (same == alike.end()) {
      same = alike.insert(same, meanings.size());
      meanings.push_back({&tree, 0});
    }
    Meaning& meaning = meanings[*same];
    meaning.probability += probability;
    if (simpler(tree, *meaning.simplest)) meaning.simplest = &tree;
  };

  std::vector<const WeightedTree*> order;
  order.reserve(posterior.sample.size());
  for (const WeightedTree& tree : posterior.sample) order.push_back(&tree);
  std::ranges::stable_sort(order, std::ranges::greater(), [](const WeightedTree* tree) {
    return tree->probability / static_cast<double>(tree->derivation.size());
  });
  double nodes_left = kMergingWork / cost_per_node(problem.grammar, probes);
  for (const WeightedTree* tree : order) {
    if (nodes_left < 0 && meanings.size() >= top) break;
    nodes_left -= static_cast<double>(tree->derivation.size());
    add(*tree, tree->probability);
  }
  for (const WeightedTree& tree : posterior.best) add(tree, 0);

  std::ranges::stable_sort(meanings, std::ranges::greater(), &Meaning::probability);
  std::vector<Rule> rules;
  for (const auto& [simplest, probability] : meanings) {
    if (rules.size() == top || probability <= 0) break;
    rules.push_back(rule_of(*simplest, print_tidy_formula(problem.grammar, simplest->derivation)));
    rules.back().probability = std::min(1.0, probability);
  }
  return rules;
}

std::optional<RuleFit> measure_fit(RuleRunner& runner, const Derivation& rule, const Target& target,
                                   const Observations& observations) {
  if (!target.category || observations.rows.empty()) return std::nullopt;
  const std::span<const double> values = runner.values(rule);
  RuleFit fit;
  double covered = 0;
  double hits = 0;
  for (const Observation& example : observations.rows) {
    const double value = values[example.row];
    if (value != example.label) ++fit.errors;
    if (value != 1) continue;
    ++covered;
    hits += example.label;
  }
  fit.coverage = covered / static_cast<double>(observations.rows.size());
  if (covered > 0) fit.precision = hits / covered;
  return fit;
}

}  // namespace gramarye

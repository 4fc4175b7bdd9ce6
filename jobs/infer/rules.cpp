#include "jobs/infer/rules.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "core/log_sum.hpp"
#include "data/cells.hpp"
#include "grammar/shorten.hpp"
#include "grammar/vectors.hpp"
#include "jobs/infer/probes.hpp"

namespace gramarye {
namespace {

/// Beyond this size, parsing a formula back takes longer than its other derivations are worth.
constexpr std::size_t kLargestParsed = 400;
constexpr std::size_t kMostNodesPrinted = 20'000;
/// About a second. Past it the least probable trees, for their size, stay unmerged.
constexpr double kMergingWork = 1e9;
/// Past it the least probable of the merged rules keep the simplest formula that the run met.
constexpr double kSimplifyingWork = 5e8;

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
bool score_alike(const Grammar& grammar, const WeightedTree& a, const WeightedTree& b) {
  // The limits cut a little more off one way of writing a distribution than off another.
  const double rounding = grammar.stochastic ? 1e-4 : 1e-9;
  return std::abs(a.log_likelihood - b.log_likelihood) <=
         rounding * (1 + std::abs(a.log_likelihood));
}

/// The most probable formulas, each summed over its derivations: at least `top`, if there are any.
std::vector<Rule> best_formulas(const Problem& problem, const Posterior& posterior,
                                std::size_t top) {
  std::vector<Rule> rules;
  std::map<std::string, std::size_t> index;
  // A formula may rise once its other derivations count, so more are looked at than are kept.
  const std::size_t wanted = 2 * top + 20;
  std::size_t nodes = 0;
  for (const WeightedTree& tree : posterior.best) {
    // They are sorted, and printing the long tail would take most of a short run.
    nodes += tree.derivation.size();
    if (nodes > kMostNodesPrinted && rules.size() >= 2 * wanted) break;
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
  rank_rules(rules, wanted);
  double total = 0;
  for (Rule& rule : rules) {
    add_other_derivations(problem, posterior, rule);
    total += rule.probability;
  }
  // Derivations that the run missed were not in its normaliser.
  for (Rule& rule : rules) rule.probability /= std::max(1.0, total);
  rank_rules(rules, rules.size());
  return rules;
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

RuleLister::RuleLister(const Problem& problem, RuleRunner on_data)
    : problem_(problem),
      probes_(make_probes(problem)),
      on_probes_(problem.grammar, *problem.registry,
                 probes_ ? *probes_ : problem.data.rows.objects),
      on_data_(std::move(on_data)),
      probe_cost_(cost_per_node(problem.grammar, probes_ ? *probes_ : problem.data.rows.objects)) {}

RuleLists RuleLister::list(const Posterior& posterior, std::size_t top) {
  if (!posterior.possible) return {};
  RuleLists lists{best_formulas(problem_, posterior, top)};
  std::vector<Meaning> meanings = merge(posterior, lists.formulas, top);
  if (lists.formulas.size() > top) lists.formulas.resize(top);
  rank_meanings(posterior, meanings, top, lists);

  // Simplified rules may outweigh all that the run took the posterior to hold. That proves its
  // formulas to be less probable than it found them, by at least this factor.
  LogSum known;
  for (const Rule& rule : lists.merged) known.add(rule.log_prior + rule.log_likelihood);
  constexpr double kRounding = 1e-6;
  if (posterior.log_normaliser && known.log() > *posterior.log_normaliser + kRounding) {
    const double factor = std::exp(*posterior.log_normaliser - known.log());
    for (Rule& rule : lists.formulas) rule.probability *= factor;
    for (Meaning& meaning : meanings) meaning.listed *= factor;
    rank_meanings(posterior, std::move(meanings), top, lists);
  }
  return lists;
}

std::vector<Meaning> RuleLister::merge(const Posterior& posterior, std::span<const Rule> formulas,
                                       std::size_t top) {
  std::vector<Meaning> meanings;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> index;
  const auto meaning_of = [&](const WeightedTree& tree) -> Meaning& {
    std::vector<std::size_t>& alike = index[on_probes_.fingerprint(tree.derivation)];
    auto same = std::ranges::find_if(alike, [&](std::size_t i) {
      return score_alike(problem_.grammar, *meanings[i].simplest, tree);
    });
    if (same == alike.end()) {
      same = alike.insert(same, meanings.size());
      meanings.push_back({&tree});
    }
    Meaning& meaning = meanings[*same];
    if (simpler(tree, *meaning.simplest)) meaning.simplest = &tree;
    return meaning;
  };

  auto order = transformed(posterior.sample, [](const WeightedTree& tree) { return &tree; });
  std::ranges::stable_sort(order, std::ranges::greater(), [](const WeightedTree* tree) {
    return tree->probability / static_cast<double>(tree->derivation.size());
  });
  double nodes_left = kMergingWork / probe_cost_;
  for (const WeightedTree* tree : order) {
    if (nodes_left < 0 && meanings.size() >= top) break;
    nodes_left -= static_cast<double>(tree->derivation.size());
    meaning_of(*tree).share += tree->probability;
  }
  std::map<Derivation, double> listed;
  for (const Rule& rule : formulas) listed.emplace(rule.derivation, rule.probability);
  for (const WeightedTree& tree : posterior.best) {
    // A distribution takes too long to work out for a tree that adds nothing.
    constexpr double kNegligible = 1e-9;
    if (problem_.grammar.stochastic && tree.probability < kNegligible && meanings.size() >= top)
      break;
    Meaning& meaning = meaning_of(tree);
    if (const auto own = listed.extract(tree.derivation)) meaning.listed += own.mapped();
  }
  return meanings;
}

void RuleLister::rank_meanings(const Posterior& posterior, std::vector<Meaning> ranked,
                               std::size_t top, RuleLists& lists) {
  raise_to_listed(ranked);
  rank(posterior, ranked);
  std::vector<Meaning> twins = merge_twins(problem_.grammar, ranked);
  const WeightedTree* first = ranked.empty() ? nullptr : ranked[0].simplest;
  rank(posterior, twins);
  if (gives_leaves(problem_.grammar)) {
    lists.merged = lists.with_twins = simplest_rules(twins, top);
    return;
  }
  lists.merged = simplest_rules(ranked, top);
  if (twins.size() == ranked.size()) {
    lists.with_twins = lists.merged;
    return;
  }
  std::ranges::stable_partition(twins, [&](const Meaning& own) { return own.simplest == first; });
  lists.with_twins = simplest_rules(twins, top);
}

std::vector<Rule> RuleLister::simplest_rules(std::span<const Meaning> meanings, std::size_t top) {
  std::vector<Rule> rules;
  double work = kSimplifyingWork;
  for (const Meaning& meaning : meanings) {
    if (rules.size() == top || (meaning.probability <= 0 && !rules.empty())) break;
    Rule& rule = rules.emplace_back(rule_of(*meaning.simplest, {}));
    rule.probability = std::min(1.0, meaning.probability);
    simplify(rule, meaning.by_score, work);
    rule.formula = print_tidy_formula(problem_.grammar, rule.derivation);
  }
  return rules;
}

void RuleLister::simplify(Rule& rule, bool on_data_alone, double& work) {
  if (work <= 0) return;
  const Grammar& grammar = problem_.grammar;
  const double data_cost = cost_per_node(grammar, problem_.data.rows.objects);
  const auto on = [&](RuleRunner& runner, double cost, const Derivation& derivation) {
    work -= cost * static_cast<double>(derivation.size());
    return runner.fingerprint(derivation);
  };
  const std::uint64_t probes = on(on_probes_, probe_cost_, rule.derivation);
  const std::uint64_t data = on(on_data_, data_cost, rule.derivation);
  Derivation shorter = shorten_derivation(
      grammar, rule.derivation,
      [&](const Derivation& other) {
        return (on_data_alone || on(on_probes_, probe_cost_, other) == probes) &&
               on(on_data_, data_cost, other) == data;
      },
      [&] { return work <= 0; });
  if (shorter.size() == rule.derivation.size()) return;
  const double prior = log_prior(grammar, problem_.prior, shorter);
  if (prior <= rule.log_prior) return;
  rule.derivation = std::move(shorter);
  rule.log_prior = prior;
}

std::optional<std::string> undefined_rows(RuleRunner& runner, const Derivation& rule,
                                          const Rows& table) {
  const std::vector<double> values = runner.values(rule);
  std::vector<std::string> ids;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) ids.push_back(table.name(row));
  }
  if (ids.empty()) return std::nullopt;
  return fmt::format("{} ({})", counted(ids.size(), "row"), list_some(ids));
}

void warn_of_clamping(const Rule& rule, std::vector<std::string>& warnings) {
  if (rule.log_likelihood != kMiss / 2) return;
  warnings.push_back(with_hint(
      fmt::format("the log likelihood of {} is below {:g}, where all rules are scored alike, so a "
                  "better fit cannot be told from a worse one",
                  quote(rule.formula), kMiss / 2),
      "allow more noise, as with --set sd=unknown"));
}

std::optional<RuleFit> measure_fit(const Problem& problem, RuleRunner& runner,
                                   const Derivation& rule, const PosteriorRequest& request) {
  const bool open = problem.output->is_open();
  if ((!open && !request.component.category) || request.examples.empty()) return std::nullopt;
  RuleFit fit;
  if (open) {
    const Outputs outputs = runner.outputs(rule);
    fit.errors = std::ranges::count_if(request.examples, [&](const Observation& example) {
      return !runner.allows(*problem.output, outputs, example);
    });
    return fit;
  }
  const std::vector<double> values = runner.values(rule);
  double covered = 0;
  double hits = 0;
  for (const Observation& example : request.examples) {
    const double value = values[example.row];
    if (value != example.label) ++fit.errors;
    if (value != 1) continue;
    ++covered;
    hits += example.label;
  }
  fit.coverage = covered / static_cast<double>(request.examples.size());
  if (covered > 0) fit.precision = hits / covered;
  return fit;
}

}  // namespace gramarye

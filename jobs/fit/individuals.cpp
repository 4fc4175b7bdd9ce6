#include "jobs/fit/individuals.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/random.hpp"
#include "grammar/formula.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kCandidates = 5;
constexpr std::size_t kLongestPattern = 12;

/// The positions of the terms of the disjunction at the top of a tree, other than constants.
std::vector<std::uint32_t> disjuncts(const Grammar& grammar, TreeView tree) {
  const auto is_hole = [](const Expr& part) { return part.op == Op::hole; };
  std::vector<std::uint32_t> terms;
  for (std::uint32_t at = 0; at < tree.size();) {
    const Expr& shape = grammar.productions[tree[at].production].shape;
    const bool joins = shape.op == Op::logical_or && std::ranges::all_of(shape.args, is_hole);
    const bool passed = joins || is_hole(shape) || shape.op == Op::literal;
    if (!passed) terms.push_back(at);
    at += passed ? 1 : tree[at].size;
  }
  return terms;
}

/// A tree as its formula with `f` in place of each test of a feature. The order of the terms of a
/// disjunction is no difference of form, so they are sorted.
std::string form_of(const Grammar& grammar, Derivation rule) {
  Grammar own{.nonterminals = grammar.nonterminals, .variables = grammar.variables};
  for (ProductionId& id : rule) {
    Production& production = own.productions.emplace_back(grammar.productions[id]);
    if (production.children.empty() && !production.features.empty()) {
      production.shape = {.op = Op::name, .name = "f"};
    }
    id = static_cast<ProductionId>(own.productions.size() - 1);
  }
  const Tree tree = make_tree(own, rule);
  const std::vector<std::uint32_t> places = disjuncts(own, tree);
  auto terms = transformed(places, [&](auto at) { return derivation_of(subtree(tree, at)); });
  std::ranges::sort(terms, {}, [&](const auto& term) { return print_tidy_formula(own, term); });
  for (std::size_t i = places.size(); i-- > 0;) {
    const auto first = rule.begin() + places[i];
    rule.insert(rule.erase(first, first + tree[places[i]].size), terms[i].begin(), terms[i].end());
  }
  return print_tidy_formula(own, rule);
}

void add_rules(const Grammar& grammar, const ExtensionPosterior& posterior, PersonRun& run) {
  const auto held = [&](std::size_t rule, double probability) {
    const auto [wrong, guessed] = posterior.misses(rule);
    return HeldRule{
        posterior.formula(grammar, rule), probability,
        1 - static_cast<double>(wrong + guessed) / static_cast<double>(posterior.responses.size())};
  };
  const std::vector<double> explained = posterior.given_responses();
  const std::size_t best = std::ranges::max_element(explained) - explained.begin();
  run.rule = held(best, explained[best]);
  run.judged = posterior.responses.size();
  run.form = form_of(grammar, posterior.tree(best));
  std::vector<std::size_t> order(explained.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t rule) { return posterior.probabilities[rule]; });
  order.resize(std::min(order.size(), kCandidates));
  for (const std::size_t rule : order)
    run.candidates.push_back(held(rule, posterior.probabilities[rule]));
}

std::string pattern_of(std::span<const Episode::Row> items, std::span<const Response> responses) {
  std::string pattern;
  for (const Episode::Row& item : items) {
    const auto given = std::ranges::find(responses, item.object, &Response::object);
    if (given == responses.end() || responses.size() != items.size()) return "";
    pattern += given->yes > 0 ? 'A' : 'B';
  }
  return pattern;
}

std::vector<Solution> spread_over(const std::vector<Solution>& grid, std::size_t parameter,
                                  int points) {
  std::vector<Solution> finer;
  for (const Solution& solution : grid) {
    const auto [low, high] = solution.range(parameter);
    for (int point = 1; point <= points; ++point) {
      finer.emplace_back(solution).move_to(parameter, low + (high - low) * point / points);
    }
  }
  return finer;
}

/// For each point of the grid, each response's log probability of each class and of the rest.
std::vector<std::vector<std::pair<float, float>>> grid_logs(const Answers& answers, Solution start,
                                                            const Learner& learner,
                                                            const Scheduler& scheduler) {
  constexpr int kPoints = 10;
  start.log_factors.clear();
  std::vector<Solution> grid = {start};
  std::vector<std::size_t> own = free_parameters(start);
  std::erase_if(own, [&](std::size_t i) { return i >= start.own(); });
  for (const std::size_t i : own) grid = spread_over(grid, i, own.size() == 1 ? kPoints : 2);
  std::vector<std::vector<std::pair<float, float>>> logs;
  for (const Solution& point : grid) {
    const Beliefs beliefs = learner.believe(answers, point.learner_parameters(), false, scheduler);
    std::vector<Solution> noisy = {point};
    if (start.parameters[start.own()].free) noisy = spread_over(noisy, start.own(), kPoints);
    for (const Solution& each : noisy) {
      auto& row = logs.emplace_back();
      for (const double chance : each.noise().probabilities(beliefs.chances, answers.classes)) {
        const double p = std::clamp(chance, kRarest, 1 - kRarest);
        row.emplace_back(std::log(p), std::log1p(-p));
      }
    }
  }
  return logs;
}

}  // namespace

std::vector<Episode::Row> pattern_items(const Experiment& experiment) {
  std::vector<Episode::Row> items;
  for (const Episode::Row& row : experiment.episodes[0].rows) {
    if (experiment.problem.teaches(row.row) || experiment.asked_row(row.row) != row.row) continue;
    if (items.size() == kLongestPattern || experiment.designs.size() > 1 ||
        experiment.classes() > 2)
      return {};
    items.push_back(row);
  }
  return items;
}

std::vector<PersonRun> explain_runs(const FitPlan& plan, std::size_t group, const Learner& learner,
                                    const Solution& solution, const Scheduler& scheduler) {
  const Answers& answers = plan.answers[group];
  const Problem& problem = plan.experiment->problem;
  const auto* rules = dynamic_cast<const RuleLearner*>(&learner);
  if (rules == nullptr || !learner.name().empty() || problem.has_rule_for_each_class() ||
      !answers.are_choices ||
      std::ranges::max(answers.blocks, {}, &ResponseBlock::size).size() < kFewestForRule) {
    return {};
  }
  const auto fits_of = [&](const Answers& some) {
    const bool sampling = plan.request.choice == Choice::sampling;
    return block_fits(some,
                      learner.believe(some, solution.learner_parameters(), sampling, scheduler),
                      solution.noise());
  };
  const Answers transfer =
      answers.only([&](std::size_t i) { return !problem.teaches(answers.responses[i].row); });
  const std::vector<double> fits = fits_of(answers);
  const std::vector<double> transfer_fits = fits_of(transfer);
  const std::vector<Episode::Row> items = pattern_items(*plan.experiment);
  std::vector<PersonRun> runs;
  for (std::size_t at = 0; at < fits.size();) {
    PersonRun run{answers.blocks[at].episode};
    std::size_t fullest = at;
    for (; at < fits.size() && answers.blocks[at].episode == run.episode; ++at) {
      run.responses += answers.blocks[at].size();
      run.log_likelihood += fits[at];
      if (answers.blocks[at].size() >= answers.blocks[fullest].size()) fullest = at;
    }
    if (answers.blocks[fullest].size() < kFewestForRule) continue;
    rules->for_each_posterior(answers, solution.learner_parameters(), fullest, fullest + 1,
                              scheduler, [&](std::size_t, const ExtensionPosterior& posterior) {
                                add_rules(problem.grammar, posterior, run);
                              });
    run.pattern = pattern_of(items, transfer.of(transfer.blocks[fullest]));
    run.pattern_probability = std::exp(transfer_fits[fullest]);
    runs.push_back(std::move(run));
  }
  return runs;
}

std::vector<double> permuted_fits(const FitPlan& plan, std::size_t group, const Learner& learner,
                                  const Scheduler& scheduler) {
  const Answers& answers = plan.answers[group];
  const auto logs = grid_logs(answers, plan.start(learner), learner, scheduler);
  std::vector<Response> responses = answers.responses;
  Random random(mix_hash(plan.request.settings.seed, group), Stream::permutations);
  std::vector<double> fits;
  while (fits.size() <= plan.request.permutations) {
    double best = -HUGE_VAL;
    for (const auto& row : logs) {
      double fit = 0;
      for (std::size_t i = 0; i < responses.size(); ++i) {
        // Being right is shuffled as such, and stays with the row's own label.
        const std::size_t label = (answers.are_choices ? responses : answers.responses)[i].label;
        const auto [of_label, of_rest] = row[i * answers.classes + label];
        fit += responses[i].yes * of_label + responses[i].no * of_rest;
      }
      best = std::max(best, fit);
    }
    fits.push_back(best);
    scheduler.report(static_cast<double>(fits.size()) / (plan.request.permutations + 1));
    if (scheduler.spent()) break;
    ResponseBlock opening = answers.blocks[0];
    for (const ResponseBlock& block : answers.blocks) {
      if (block.episode != opening.episode) opening = block;
      for (std::uint32_t i = block.first; i < block.last; ++i) {
        std::swap(responses[i], responses[opening.first + random.below(i - opening.first + 1)]);
      }
    }
  }
  return fits;
}

}  // namespace gramarye

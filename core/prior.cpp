#include "core/prior.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "core/engine.hpp"
#include "grammar/graph.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

constexpr std::uint32_t kOversize = kMostNodes + 1;

std::uint32_t add_sizes(std::uint32_t a, std::uint32_t b) { return std::min(a + b, kOversize); }

double total_weight(const Grammar& grammar, NonterminalId id) {
  return total_of(grammar.productions_of(id), &Production::weight);
}

void check(const PriorSettings& settings) {
  if (!(settings.alpha > 0) || !std::isfinite(settings.alpha)) {
    throw InputError(fmt::format("alpha must be positive and finite, not {}", settings.alpha));
  }
  if (settings.max_nodes > kMostNodes) {
    throw InputError(fmt::format("the size limit can be at most {} nodes", kMostNodes));
  }
}

}  // namespace

Prior::Prior(const Grammar& grammar, const PriorSettings& settings)
    : grammar_(grammar), settings_(settings) {
  check(settings);
  productions_.resize(grammar.productions.size());
  if (has_words(grammar)) {
    for (const Production& root : grammar.productions_of(kStart)) {
      words_ = std::max<std::uint32_t>(words_, root.children.size());
    }
  }
  if (settings.recursion > 0 && uses(grammar, Op::recurse)) {
    for (const Production& each : grammar.productions) calls_itself_.push_back(calls_itself(each));
  }
  for (NonterminalId id = 0; id < grammar.nonterminals.size(); ++id) {
    const Nonterminal& nonterminal = grammar.nonterminals[id];
    const double total = total_weight(grammar, id);
    if (!std::isnormal(total * settings.alpha)) {
      throw InputError(nonterminal.place,
                       fmt::format("the weights of `{}` are too extreme", nonterminal.name));
    }
    symbols_.push_back({.first = nonterminal.first,
                        .count = nonterminal.last - nonterminal.first,
                        .pseudo_count = total * settings.alpha,
                        .largest = kOversize,
                        .trees = std::numeric_limits<double>::infinity(),
                        .width = static_cast<std::int32_t>(
                            std::bit_width(nonterminal.last - nonterminal.first - 1))});
    for (ProductionId p = nonterminal.first; p < nonterminal.last; ++p) {
      const Production& production = grammar.productions[p];
      productions_[p] = {.parent = id,
                         .arity = static_cast<std::uint32_t>(production.children.size()),
                         .children = production.children.data(),
                         .probability = production.weight / total,
                         .pseudo_count = production.weight * settings.alpha};
    }
    build_alias_table(symbols_.back());
  }
  measure_smallest();
  measure_largest();
  if (const std::uint32_t smallest = symbols_[kStart].smallest; smallest > max_nodes()) {
    throw InputError(fmt::format("no rule fits the size limit of {} nodes: the smallest has {}{}",
                                 max_nodes(), smallest, smallest == kOversize ? " or more" : ""),
                     fmt::format("raise {}", option::kMaxNodes));
  }
}

void Prior::measure_smallest() {
  const std::vector<std::uint64_t> smallest = smallest_trees(grammar_);
  for (NonterminalId id = 0; id < symbols_.size(); ++id) {
    symbols_[id].smallest = std::min<std::uint64_t>(smallest[id], kOversize);
  }
  for (ProductionId p = 0; p < productions_.size(); ++p) {
    std::uint32_t size = 1;
    for (const NonterminalId child : children(p)) size = add_sizes(size, symbols_[child].smallest);
    productions_[p].surplus = size - symbols_[productions_[p].parent].smallest;
  }
}

// A nonterminal that leads to a cycle keeps the unbounded size and count that it starts with.
void Prior::measure_largest() {
  const auto all = [](const Production& /*production*/) { return true; };
  for (const NonterminalId id : sort_topologically(grammar_, all).acyclic) {
    Symbol& symbol = symbols_[id];
    symbol.largest = 0;
    symbol.trees = 0;
    for (ProductionId p = symbol.first; p < symbol.first + symbol.count; ++p) {
      std::uint32_t size = 1;
      double trees = 1;
      for (const NonterminalId child : children(p)) {
        size = add_sizes(size, symbols_[child].largest);
        trees *= symbols_[child].trees;
      }
      symbol.largest = std::max(symbol.largest, size);
      symbol.trees += trees;
    }
  }
}

void Prior::build_alias_table(const Symbol& symbol) {
  std::vector<double> share(symbol.count);
  std::vector<std::uint32_t> under;
  std::vector<std::uint32_t> over;
  for (std::uint32_t i = 0; i < symbol.count; ++i) {
    ProductionInfo& info = productions_[symbol.first + i];
    info.alias = symbol.first + i;
    share[i] = info.probability * symbol.count;
    (share[i] < 1 ? under : over).push_back(i);
  }
  while (!under.empty() && !over.empty()) {
    const std::uint32_t small = under.back();
    const std::uint32_t large = over.back();
    under.pop_back();
    productions_[symbol.first + small].keep = static_cast<std::uint64_t>(share[small] * 0x1p64);
    productions_[symbol.first + small].alias = symbol.first + large;
    share[large] = (share[large] - 1) + share[small];
    if (share[large] < 1) {
      over.pop_back();
      under.push_back(large);
    }
  }
}

bool Prior::has_more_trees_than(double count) const {
  if (!limit_binds()) return symbols_[kStart].trees > count;
  constexpr double kMostSteps = 1e7;
  // `trees[id][n]` has n nodes, and `lists[p][k][n]` fills the first k holes of p with n nodes.
  std::vector<std::vector<double>> trees(symbols_.size(), {0});
  auto lists = transformed(productions_, [](const ProductionInfo& info) {
    return std::vector<std::vector<double>>(info.arity + 1);
  });
  double steps = 0;
  double total = 0;
  for (std::uint32_t below = 0; below < max_nodes() && total <= count; ++below) {
    for (std::vector<double>& own : trees) own.push_back(0);
    for (ProductionId p = 0; p < productions_.size(); ++p) {
      lists[p][0].push_back(below == 0 ? 1 : 0);
      for (std::size_t k = 0; k < productions_[p].arity; ++k) {
        double ways = 0;
        for (std::uint32_t last = 1; last <= below; ++last) {
          ways += lists[p][k][below - last] * trees[children(p)[k]][last];
        }
        lists[p][k + 1].push_back(ways);
      }
      trees[productions_[p].parent].back() += lists[p].back().back();
      steps += 1 + productions_[p].arity * below;
    }
    total += trees[kStart].back();
    if (steps > kMostSteps) return true;
  }
  return !(total <= count);
}

Derivation Prior::smallest_derivation() const {
  Derivation derivation;
  std::vector<NonterminalId> open{kStart};
  while (!open.empty()) {
    ProductionId p = symbols_[open.back()].first;
    open.pop_back();
    while (productions_[p].surplus != 0) ++p;
    derivation.push_back(p);
    open.insert(open.end(), children(p).rbegin(), children(p).rend());
  }
  return derivation;
}

}  // namespace gramarye::core

double gramarye::log_prior(const Grammar& grammar, const PriorSettings& prior,
                           std::span<const ProductionId> productions) {
  core::check(prior);
  // In a fixed order, so that trees with the same counts get the very same number.
  Derivation sorted(productions.begin(), productions.end());
  std::ranges::sort(sorted);
  double sum = 0;
  double total = 0;
  double uses = 0;
  double uses_of_parent = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i, ++uses, ++uses_of_parent) {
    const Production& production = grammar.productions[sorted[i]];
    if (i == 0 || sorted[i] != sorted[i - 1]) uses = 0;
    if (i == 0 || production.parent != grammar.productions[sorted[i - 1]].parent) {
      uses_of_parent = 0;
      total = core::total_weight(grammar, production.parent);
    }
    sum += std::log(prior.dirichlet ? (prior.alpha * production.weight + uses) /
                                          (prior.alpha * total + uses_of_parent)
                                    : production.weight / total);
  }
  const auto calls = [&](ProductionId id) { return calls_itself(grammar.productions[id]); };
  return prior.recursion > 0 && std::ranges::any_of(sorted, calls) ? sum - prior.recursion : sum;
}

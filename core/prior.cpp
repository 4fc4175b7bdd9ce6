#include "core/prior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

#include <fmt/format.h>

#include "core/engine.hpp"
#include "grammar/option.hpp"

namespace gramarye::core {
namespace {

constexpr std::uint32_t kOversize = kMostNodes + 1;

std::uint32_t add_sizes(std::uint32_t a, std::uint32_t b) { return std::min(a + b, kOversize); }

double total_weight(const Grammar& grammar, NonterminalId id) {
  double total = 0;
  const Nonterminal& nonterminal = grammar.nonterminals[id];
  for (ProductionId p = nonterminal.first; p < nonterminal.last; ++p) {
    total += grammar.productions[p].weight;
  }
  return total;
}

/// For each nonterminal, the productions that have it as a child, once for each time.
std::vector<std::vector<ProductionId>> users_of(const Grammar& grammar) {
  std::vector<std::vector<ProductionId>> users(grammar.nonterminals.size());
  for (ProductionId p = 0; p < grammar.productions.size(); ++p) {
    for (const NonterminalId child : grammar.productions[p].children) users[child].push_back(p);
  }
  return users;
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
  for (NonterminalId id = 0; id < grammar.nonterminals.size(); ++id) {
    const Nonterminal& nonterminal = grammar.nonterminals[id];
    const double total = total_weight(grammar, id);
    if (!std::isnormal(total * settings.alpha)) {
      throw InputError(nonterminal.place,
                       fmt::format("the weights of `{}` are too extreme", nonterminal.name));
    }
    symbols_.push_back({.first = nonterminal.first,
                        .count = nonterminal.last - nonterminal.first,
                        .pseudo_count = total * settings.alpha});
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
                     fmt::format("raise {}", Option::max_nodes));
  }
}

// Knuth's generalisation of Dijkstra's algorithm: settle nonterminals from the smallest up.
void Prior::measure_smallest() {
  const auto users = users_of(grammar_);
  std::vector<std::uint32_t> waiting(productions_.size());
  std::vector<std::uint32_t> size(productions_.size(), 1);
  using Offer = std::pair<std::uint32_t, NonterminalId>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  for (ProductionId p = 0; p < productions_.size(); ++p) {
    waiting[p] = productions_[p].arity;
    if (waiting[p] == 0) offers.emplace(1, productions_[p].parent);
  }
  while (!offers.empty()) {
    const auto [smallest, id] = offers.top();
    offers.pop();
    if (symbols_[id].smallest != 0) continue;
    symbols_[id].smallest = smallest;
    for (const ProductionId p : users[id]) {
      size[p] = add_sizes(size[p], smallest);
      if (--waiting[p] == 0) offers.emplace(size[p], productions_[p].parent);
    }
  }
  for (ProductionId p = 0; p < productions_.size(); ++p) {
    productions_[p].surplus = size[p] - symbols_[productions_[p].parent].smallest;
  }
}

// A nonterminal is finite once all of its children are; those never reached so are recursive.
void Prior::measure_largest() {
  const auto users = users_of(grammar_);
  std::vector<std::size_t> waiting(symbols_.size());
  for (const ProductionInfo& info : productions_) waiting[info.parent] += info.arity;
  std::vector<NonterminalId> ready;
  for (NonterminalId id = 0; id < symbols_.size(); ++id) {
    symbols_[id].largest = kOversize;
    symbols_[id].trees = std::numeric_limits<double>::infinity();
    if (waiting[id] == 0) ready.push_back(id);
  }
  while (!ready.empty()) {
    const NonterminalId id = ready.back();
    ready.pop_back();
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
    for (const ProductionId p : users[id]) {
      if (--waiting[productions_[p].parent] == 0) ready.push_back(productions_[p].parent);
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
  return sum;
}

#include "core/moves/sites.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye::core {
namespace {

constexpr double kMostLeavesOfProduction = 20'000;
constexpr double kMostLeaves = 200'000;
constexpr std::uint32_t kLargestLeaf = 12;

/// How many trees start with a production, or zero if they are too many or large to be leaves.
double leaf_count(const Prior& prior, ProductionId production) {
  double trees = 1;
  std::uint64_t largest = 1;
  for (const NonterminalId child : prior.children(production)) {
    trees *= prior.symbol(child).trees;
    largest += prior.symbol(child).largest;
  }
  return trees <= kMostLeavesOfProduction && largest <= kLargestLeaf ? trees : 0;
}

/// Appends every completion of `prefix`, whose unexpanded nonterminals are the stack `open`. The
/// recursion is no deeper than kLargestLeaf.
void complete(const Prior& prior, Derivation prefix, std::vector<NonterminalId> open,
              ProductionId next, std::vector<Tree>& trees) {
  prefix.push_back(next);
  open.insert(open.end(), prior.children(next).rbegin(), prior.children(next).rend());
  if (open.empty()) {
    trees.push_back(make_tree(prior.grammar(), prefix));
    return;
  }
  const Prior::Symbol& symbol = prior.symbol(open.back());
  open.pop_back();
  for (std::uint32_t i = 0; i < symbol.count; ++i) {
    complete(prior, prefix, open, symbol.first + i, trees);
  }
}

}  // namespace

Sites::Sites(const Prior& prior)
    : prior_(prior),
      wrappers_(prior.symbols().size()),
      wraps_(prior.productions().size()),
      leaves_(prior.symbols().size()),
      starts_leaf_(prior.productions().size()) {
  for (NonterminalId id = 0; id < prior.symbols().size(); ++id) {
    const Prior::Symbol& symbol = prior.symbol(id);
    if (std::isinf(symbol.trees)) unbounded_.push_back(id);
    for (ProductionId p = symbol.first; p < symbol.first + symbol.count; ++p) {
      wraps_[p] = std::ranges::count(prior.children(p), id) > 0 ? 1 : 0;
      if (wraps(p)) wrappers_[id].push_back(p);
    }
    if (!wrappers_[id].empty()) wrappable_.push_back(id);
  }
}

Sites::Sites(const Prior& prior, Evaluator& evaluator) : Sites(prior) {
  // A nonterminal that only occurs inside leaves needs no leaves of its own.
  std::vector<bool> outside_leaves(prior.symbols().size());
  outside_leaves[kStart] = true;
  for (ProductionId p = 0; p < prior.productions().size(); ++p) {
    for (const NonterminalId child : prior.children(p)) {
      if (leaf_count(prior, p) == 0) outside_leaves[child] = true;
    }
  }
  double room = kMostLeaves;
  for (NonterminalId id = 0; id < prior.symbols().size(); ++id) {
    if (outside_leaves[id]) find_leaves(id, evaluator, room);
  }
}

void Sites::find_leaves(NonterminalId id, Evaluator& evaluator, double& room) {
  const Prior::Symbol& symbol = prior_.symbol(id);
  std::vector<ProductionId> roots;
  double total = 0;
  for (ProductionId p = symbol.first; p < symbol.first + symbol.count; ++p) {
    const double trees = leaf_count(prior_, p);
    if (trees > 0) roots.push_back(p);
    total += trees;
  }
  if (total < 2 || total > room) return;
  room -= total;
  guided_.push_back(id);
  for (const ProductionId root : roots) {
    starts_leaf_[root] = 1;
    complete(prior_, {}, {}, root, leaves_[id]);
  }
  for (Tree& leaf : leaves_[id]) evaluator.fingerprint(leaf, every_node(leaf.size()));
}

}  // namespace gramarye::core

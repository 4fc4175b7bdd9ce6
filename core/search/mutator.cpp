#include "core/search/mutator.hpp"

#include <cmath>
#include <numeric>

#include "core/moves/moves.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// New parts come from this many of a nonterminal's likeliest trees.
constexpr std::size_t kMostParts = 2000;
/// The shares of the compound changes. The rest change one subtree.
constexpr double kAddFactor = 0.15;
constexpr double kAddVariant = 0.1;
constexpr double kReplaceLeaves = 0.03;
constexpr double kChangeTwice = 0.15;
/// A new factor is a subtree moved out of the tree, or else a new part: mostly one of the likeliest
/// that call themselves. Its argument may then be the subtree.
constexpr double kMoveToFactor = 0.4;
constexpr double kPassToFactor = 0.25;
constexpr double kRecursiveFactor = 0.6;
constexpr std::size_t kMostRecursiveParts = 300;
constexpr int kMostDraws = 8;

}  // namespace

std::size_t draw_rank(std::size_t count, Random& random) {
  const double scale = std::log(static_cast<double>(count) + 1);
  return std::min(count, static_cast<std::size_t>(std::exp(random.uniform() * scale))) - 1;
}

Mutator::Mutator(const Sites& sites, const Enumeration& parts, const Elite& elite, Random& random)
    : sites_(sites),
      prior_(sites.prior()),
      parts_(parts),
      elite_(elite),
      random_(random),
      factors_(Factors::of(prior_.grammar())) {}

bool Mutator::propose(const Tree& tree, std::uint32_t within) {
  failed_ = false;
  const std::uint32_t site =
      factors_ ? 1 + random_.below(tree.size() - 1) : within + random_.below(tree[within].size);
  if (!prior_.grammar().stochastic && !factors_) {
    change_subtree(tree, site);
    stale.clear();
    for_each_ancestor(tree, site, [&](std::uint32_t at) { stale.push_back(at); });
    stale.push_back(site);
    return !failed_ && proposal.size() <= prior_.max_nodes();
  }
  // One part of a stochastic program shapes all of its outputs, so a single change seldom helps.
  const double choice = random_.uniform();
  if (choice < kAddFactor && factors_) {
    add_factor(tree, site);
  } else if (choice < kAddFactor + kAddVariant) {
    add_variant(tree, site);
  } else if (choice < kAddFactor + kAddVariant + kReplaceLeaves) {
    proposal = tree;
    replace_leaves(site);
  } else if (choice < kAddFactor + kAddVariant + kReplaceLeaves + kChangeTwice) {
    change_twice(tree, site);
  } else {
    change_subtree(tree, site);
  }
  if (failed_ || (factors_ && !factors_->tidy(proposal))) return false;
  stale.resize(proposal.size());
  std::iota(stale.begin(), stale.end(), 0U);
  return proposal.size() <= prior_.max_nodes();
}

void Mutator::open(const Tree& tree, std::uint32_t site) {
  tree_ = tree;
  proposal.assign(tree.begin(), tree.begin() + site);
}

void Mutator::close(std::uint32_t site) {
  if (failed_) return;
  const auto size = static_cast<std::uint32_t>(proposal.size() - site);
  proposal[site].size = size;
  append(proposal, tree_.subspan(site + tree_[site].size));
  for_each_ancestor(tree_, site,
                    [&](std::uint32_t at) { proposal[at].size += size - tree_[site].size; });
}

void Mutator::change_subtree(const Tree& tree, std::uint32_t site) {
  const NonterminalId id = symbol_of(tree[site]);
  open(tree, site);
  const std::uint32_t choice = random_.below(16);
  if (choice >= 5 && choice < 11) {
    append_wrapped(site);
  } else if (choice >= 11 && choice < 13) {
    append_reshaped(site);
  } else if (choice < 5 || !append_borrowed(subtree(tree, site).subspan(1), id)) {
    append_part(id);
  }
  close(site);
}

void Mutator::change_twice(const Tree& tree, std::uint32_t site) {
  change_subtree(tree, site);
  if (failed_) return;
  first_change_.swap(proposal);
  const std::uint32_t first = factors_ ? 1 : 0;
  change_subtree(first_change_, first + random_.below(first_change_.size() - first));
}

/// The subtree and a changed copy of it, side by side under a new node.
void Mutator::add_variant(const Tree& tree, std::uint32_t site) {
  open(tree, site);
  const std::uint32_t copy = append_wrapped(site, subtree(tree, site));
  close(site);
  if (failed_ || copy == 0) return;
  if (random_.below(2) == 0) return replace_leaves(copy);
  first_change_.swap(proposal);
  change_subtree(first_change_, copy + random_.below(first_change_[copy].size));
}

/// Exchanges one production that has no children for another, throughout a subtree of the proposal.
void Mutator::replace_leaves(std::uint32_t site) {
  const std::span<Node> nodes = std::span(proposal).subspan(site, proposal[site].size);
  std::uint32_t at = random_.below(nodes.size());
  while (nodes[at].size > 1) ++at;
  const ProductionId one = nodes[at].production;
  const ProductionId other = prior_.draw_by_weight(symbol_of(nodes[at]), random_);
  failed_ = failed_ || other == one || !prior_.children(other).empty();
  for (Node& node : nodes) {
    if (node.production == one || node.production == other) node.production ^= one ^ other;
  }
}

/// A factor is of use only once it is called, so both come at once.
void Mutator::add_factor(const Tree& tree, std::uint32_t site) {
  const NonterminalId id = factors_->symbol();
  const std::span<const ProductionId> callers = factors_->next_callers(tree);
  if (callers.empty() || symbol_of(tree[site]) != id) return change_subtree(tree, site);
  const ProductionId caller = callers[draw_rank(callers.size(), random_)];
  const auto make = [&](Tree& made, const auto& append_nodes) {
    open(tree, 0);
    append_nodes();
    made.swap(proposal);
  };
  const double choice = random_.uniform();
  const bool moves_subtree = choice < kMoveToFactor;
  make(body_, [&] {
    if (moves_subtree) return append(proposal, subtree(tree, site));
    const std::span<const std::uint32_t> loops = parts_.self_calling(id);
    if (loops.empty() || random_.uniform() > kRecursiveFactor) return append_part(id);
    parts_.append_tree(id, loops[draw_rank(std::min(kMostRecursiveParts, loops.size()), random_)],
                       proposal);
  });
  const bool takes_subtree = !moves_subtree && choice < kMoveToFactor + kPassToFactor;
  make(part_, [&] {
    if (takes_subtree) return append_node(caller, subtree(tree, site));
    // Mostly on the very simplest of inputs.
    proposal.push_back({caller, 1, 0});
    for (const NonterminalId child : prior_.children(caller)) {
      if (parts_.kept(child) == 0 || random_.below(4) == 0) {
        append_part(child);
      } else {
        parts_.append_tree(child, draw_rank(std::min<std::size_t>(3, parts_.kept(child)), random_),
                           proposal);
      }
    }
    proposal[0].size = proposal.size();
  });
  if (failed_) return;
  open(tree, site);
  if (moves_subtree || takes_subtree || random_.below(2) == 0) {
    append(proposal, part_);
  } else {
    append_wrapped(site, part_);
  }
  close(site);
  if (failed_) return;
  const auto factor = static_cast<std::uint32_t>(proposal.size());
  Factors::add(proposal, body_);
  if (!moves_subtree) return;
  // So far it means much the same as before.
  first_change_.swap(proposal);
  switch (random_.below(3)) {
    case 0:
      return change_subtree(first_change_, factor + random_.below(body_.size()));
    case 1:
      return change_subtree(first_change_, site);
    default:
      open(first_change_, site);
      append_wrapped(site, part_);
      return close(site);
  }
}

/// Mostly from the enumeration, and sometimes from this tree or another good one.
void Mutator::append_part(NonterminalId id) {
  const std::uint32_t choice = random_.below(8);
  const std::vector<Elite::Member>& good = elite_.members();
  if (choice == 0 && append_borrowed(tree_, id)) return;
  if (choice == 1 && append_borrowed(good[draw_rank(good.size(), random_)].tree, id)) return;
  if (parts_.kept(id) == 0) {
    failed_ = true;
    return;
  }
  parts_.append_tree(id, draw_rank(std::min(kMostParts, parts_.kept(id)), random_), proposal);
}

/// One of the subtrees of a nonterminal in some nodes, if there is any.
bool Mutator::append_borrowed(TreeView from, NonterminalId id) {
  places_.clear();
  for (std::uint32_t at = 0; at < from.size(); ++at) {
    if (symbol_of(from[at]) == id) places_.push_back(at);
  }
  if (places_.empty()) return false;
  append(proposal, subtree(from, places_[random_.below(places_.size())]));
  return true;
}

/// With `child` as one of its children, if it has a place for that, and new parts as the others.
void Mutator::append_node(ProductionId production, TreeView child) {
  const std::span<const NonterminalId> children = prior_.children(production);
  const std::optional<std::size_t> kept = pick_child(children, symbol_of(child[0]), random_);
  const std::size_t at = proposal.size();
  proposal.push_back({production, 1, 0});
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (i == kept) {
      append(proposal, child);
    } else {
      append_part(children[i]);
    }
  }
  proposal[at].size = proposal.size() - at;
}

/// Evenly, but in a stochastic program half of the time by weight, which favours random choices.
ProductionId Mutator::draw_wrapper(NonterminalId id) {
  const std::span<const ProductionId> wrappers = sites_.wrappers(id);
  const bool by_weight = prior_.grammar().stochastic && random_.below(2) == 0;
  for (int tries = 0; by_weight && tries < kMostDraws; ++tries) {
    const ProductionId drawn = prior_.draw_by_weight(id, random_);
    if (sites_.wraps(drawn)) return drawn;
  }
  return wrappers[random_.below(wrappers.size())];
}

/// A new node above the subtree, with `beside` or new parts as its other children.
std::uint32_t Mutator::append_wrapped(std::uint32_t site, TreeView beside) {
  const NonterminalId id = symbol_of(tree_[site]);
  const std::span<const ProductionId> wrappers = sites_.wrappers(id);
  if (wrappers.empty()) {
    append_part(id);
    return 0;
  }
  ProductionId production = draw_wrapper(id);
  const auto has_two = [&] { return std::ranges::count(prior_.children(production), id) > 1; };
  for (int tries = 0; !beside.empty() && !has_two() && tries < kMostDraws; ++tries) {
    production = wrappers[random_.below(wrappers.size())];
  }
  if (beside.empty() || !has_two()) {
    append_node(production, subtree(tree_, site));
    return 0;
  }
  const std::span<const NonterminalId> children = prior_.children(production);
  const std::optional<std::size_t> kept = pick_child(children, id, random_);
  std::uint32_t placed = 0;
  proposal.push_back({production, 1, 0});
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (i == kept) {
      append(proposal, subtree(tree_, site));
    } else if (children[i] == id && placed == 0) {
      placed = proposal.size();
      append(proposal, beside);
    } else {
      append_part(children[i]);
    }
  }
  return placed;
}

/// Another production, over those of the node's children that it has a place for.
void Mutator::append_reshaped(std::uint32_t site) {
  const TreeView tree = tree_;
  const Prior::Symbol& symbol = prior_.symbol(symbol_of(tree[site]));
  const ProductionId production = symbol.first + random_.below(symbol.count);
  proposal.push_back({production, 1, 0});
  std::uint64_t used = 0;
  for (const NonterminalId id : prior_.children(production)) {
    std::uint32_t child = site + 1;
    std::uint64_t bit = 1;
    const std::uint32_t end = site + tree[site].size;
    for (; child < end && (symbol_of(tree[child]) != id || (used & bit) != 0); bit <<= 1U) {
      child += tree[child].size;
    }
    used |= child < end ? bit : 0;
    if (child < end) {
      append(proposal, subtree(tree, child));
    } else {
      append_part(id);
    }
  }
}

}  // namespace gramarye::core

#include "core/moves/moves.hpp"

#include <algorithm>
#include <array>

#include "core/exec/work_costs.hpp"

namespace gramarye::core {
namespace {

const std::array<double, 256> kSmallLogs = [] {
  std::array<double, 256> logs{};
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(static_cast<double>(i));
  return logs;
}();

double log_ratio(std::uint32_t before, std::uint32_t after) {
  if ((before | after) < kSmallLogs.size()) return kSmallLogs[before] - kSmallLogs[after];
  return std::log(static_cast<double>(before) / after);
}

/// A site chosen by nonterminal first. The reverse choice has one chance in the number of that
/// nonterminal's nodes afterwards, which is all that is left of the Hastings term.
struct Site {
  NonterminalId id;
  std::uint32_t at;
  std::uint32_t choices;

  [[nodiscard]] double log_term(const Kernel& kernel) const {
    return log_ratio(choices, kernel.walker->urn.sites(id));
  }
};

std::optional<Site> pick_among(Kernel& kernel, std::span<const NonterminalId> symbols) {
  if (symbols.empty()) return std::nullopt;
  const NonterminalId id = symbols[kernel.random.below(symbols.size())];
  const std::uint32_t choices = kernel.walker->urn.sites(id);
  if (choices == 0) return std::nullopt;
  return Site{id, kernel.pick_site(id), choices};
}

bool regrow_at(Kernel& kernel, std::uint32_t site, std::uint32_t limit) {
  const TreeView tree = kernel.walker->tree();
  kernel.uncount(subtree(tree, site));
  kernel.proposal.open(tree, site, limit);
  if (!kernel.grow_from_prior(kernel.symbol_at(tree, site))) return false;
  kernel.proposal.close();
  return true;
}

/// Fills the proposal's gap with a subtree drawn by the weights alone. It leaves the counts as they
/// are.
bool grow_by_weights(Kernel& kernel, NonterminalId root) {
  SmallChoices choices(kernel.random);
  return kernel.proposal.grow(root, [&](NonterminalId id) {
    return kernel.prior.draw_by_weight(id, choices, kernel.random);
  });
}

/// Which child of `to` corresponds to child `index` of `from`: the one with the same nonterminal,
/// and as many earlier siblings of that nonterminal. The pairing is the same in both directions.
std::optional<std::size_t> counterpart(std::span<const NonterminalId> from, std::size_t index,
                                       std::span<const NonterminalId> to) {
  auto earlier = std::ranges::count(from.first(index), from[index]);
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i] == from[index] && earlier-- == 0) return i;
  }
  return std::nullopt;
}

/// Eq. 17 under a Dirichlet: the prior no longer cancels the proposal.
double regrow_by_weights_under_dirichlet(Kernel& kernel, std::uint32_t site) {
  const TreeView tree = kernel.walker->tree();
  const Prior& prior = kernel.prior;
  const Urn& urn = kernel.walker->urn;
  LogProduct term;
  for (const Node& node : subtree(tree, site)) {
    kernel.uncount(node.production);
    term.times(prior.production(node.production).probability / urn.probability(node.production));
  }
  kernel.proposal.open(tree, site, kernel.limit);
  SmallChoices choices(kernel.random);
  const bool grown = kernel.proposal.grow(kernel.symbol_at(tree, site), [&](NonterminalId id) {
    const ProductionId production = prior.draw_by_weight(id, choices, kernel.random);
    term.times(urn.probability(production) / prior.production(production).probability);
    kernel.count(production);
    return production;
  });
  if (!grown || kernel.proposal.unchanged()) return kReject;
  kernel.proposal.close();
  term.times(static_cast<double>(tree.size()) / kernel.proposal.size());
  return term.log();
}

}  // namespace

std::uint32_t child_position(TreeView tree, std::uint32_t parent, std::size_t index) {
  std::uint32_t at = parent + 1;
  for (; index > 0; --index) at += tree[at].size;
  return at;
}

std::optional<std::size_t> pick_child(std::span<const NonterminalId> children, NonterminalId id,
                                      Random& random) {
  const auto count = static_cast<std::uint32_t>(std::ranges::count(children, id));
  if (count == 0) return std::nullopt;
  std::uint32_t skip = count == 1 ? 0 : random.below(count);
  std::size_t index = 0;
  while (children[index] != id || skip-- > 0) ++index;
  return index;
}

double regrow_by_weights(Kernel& kernel) {
  const TreeView tree = kernel.walker->tree();
  const std::uint32_t site = kernel.random.below(tree.size());
  if (kernel.prior.dirichlet()) return regrow_by_weights_under_dirichlet(kernel, site);
  const NonterminalId id = kernel.symbol_at(tree, site);
  kernel.proposal.open(tree, site, kernel.limit);
  const bool grown = grow_by_weights(kernel, id);
  kernel.own_work += cost::kGrowByWeights(kernel.proposal.size() - site);
  if (!grown || kernel.proposal.unchanged()) return kReject;
  kernel.proposal.close();
  return log_ratio(tree.size(), kernel.proposal.size());
}

double redraw(Kernel& kernel) { return regrow_at(kernel, 0, kernel.limit) ? 0 : kReject; }

double redraw_by_weights(Kernel& kernel) {
  kernel.uncount(kernel.walker->tree());
  kernel.proposal.open(kernel.walker->tree(), 0, kernel.limit);
  if (!grow_by_weights(kernel, kStart)) return kReject;
  kernel.proposal.close();
  kernel.count(kernel.proposal.nodes());
  return 0;
}

double regrow(Kernel& kernel) {
  const std::uint32_t size = kernel.walker->nodes.size();
  if (!regrow_at(kernel, kernel.random.below(size), kernel.size_worth_trying())) return kReject;
  return log_ratio(size, kernel.proposal.size());
}

double regrow_branch(Kernel& kernel) {
  const std::optional<Site> site = pick_among(kernel, kernel.sites.unbounded());
  if (!site || !regrow_at(kernel, site->at, kernel.limit)) return kReject;
  return site->log_term(kernel);
}

double reshape(Kernel& kernel) {
  const TreeView tree = kernel.walker->tree();
  const Prior& prior = kernel.prior;
  const std::optional<Site> site = pick_among(kernel, kernel.sites.unbounded());
  if (!site) return kReject;
  const ProductionId from = tree[site->at].production;
  const ProductionId to = prior.draw_by_weight(site->id, kernel.random);
  if (from == to) return kReject;
  const std::span<const NonterminalId> old_children = prior.children(from);
  const std::span<const NonterminalId> new_children = prior.children(to);

  kernel.uncount(from);
  for (std::size_t i = 0; i < old_children.size(); ++i) {
    if (counterpart(old_children, i, new_children)) continue;
    kernel.uncount(subtree(tree, child_position(tree, site->at, i)));
  }
  const Urn& urn = kernel.walker->urn;
  const double ratio = (urn.probability(to) / prior.production(to).probability) /
                       (urn.probability(from) / prior.production(from).probability);
  kernel.count(to);
  kernel.proposal.open(tree, site->at, kernel.limit);
  if (!kernel.proposal.add(to)) return kReject;
  for (std::size_t i = 0; i < new_children.size(); ++i) {
    const std::optional<std::size_t> kept = counterpart(new_children, i, old_children);
    const bool fits =
        kept ? kernel.proposal.keep(subtree(tree, child_position(tree, site->at, *kept)))
             : kernel.grow_from_prior(new_children[i]);
    if (!fits) return kReject;
  }
  kernel.proposal.close();
  return std::log(ratio * site->choices / urn.sites(site->id));
}

double swap_subtrees(Kernel& kernel) {
  const TreeView tree = kernel.walker->tree();
  const std::uint32_t one = kernel.random.below(tree.size());
  const auto [first, second] = std::minmax({one, kernel.pick_site(kernel.symbol_at(tree, one))});
  if (second < first + tree[first].size) return kReject;
  kernel.proposal.exchange(tree, first, second);
  return 0;
}

std::optional<Wrapper> propose_insertion(Kernel& kernel) {
  const TreeView tree = kernel.walker->tree();
  const std::optional<Site> site = pick_among(kernel, kernel.sites.wrappable());
  if (!site) return std::nullopt;
  const ProductionId production = kernel.walker->urn.draw(site->id, kernel.random);
  const std::span<const NonterminalId> children = kernel.prior.children(production);
  const std::optional<std::size_t> place = pick_child(children, site->id, kernel.random);
  if (!place) return std::nullopt;

  kernel.count(production);
  kernel.proposal.open(tree, site->at, kernel.limit);
  if (!kernel.proposal.add(production)) return std::nullopt;
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (i == *place) kept = kernel.proposal.size();
    const bool fits = i == *place ? kernel.proposal.keep(subtree(tree, site->at))
                                  : kernel.grow_from_prior(children[i]);
    if (!fits) return std::nullopt;
  }
  kernel.proposal.close();
  return Wrapper{site->at, kept, site->log_term(kernel)};
}

std::optional<Wrapper> propose_deletion(Kernel& kernel) {
  const TreeView tree = kernel.walker->tree();
  const std::optional<Site> site = pick_among(kernel, kernel.sites.wrappable());
  if (!site) return std::nullopt;
  const std::optional<std::size_t> place =
      pick_child(kernel.prior.children(tree[site->at].production), site->id, kernel.random);
  if (!place) return std::nullopt;

  Wrapper wrapper{site->at, child_position(tree, site->at, *place), 0};
  uncount_wrapper(kernel, wrapper);
  kernel.proposal.open(tree, site->at, kernel.limit);
  if (!kernel.proposal.keep(subtree(tree, wrapper.kept))) return std::nullopt;
  kernel.proposal.close();
  wrapper.log_term = site->log_term(kernel);
  return wrapper;
}

void uncount_wrapper(Kernel& kernel, const Wrapper& wrapper) {
  const TreeView tree = kernel.walker->tree();
  const std::uint32_t kept_end = wrapper.kept + tree[wrapper.kept].size;
  kernel.uncount(tree.subspan(wrapper.at, wrapper.kept - wrapper.at));
  kernel.uncount(tree.subspan(kept_end, wrapper.at + tree[wrapper.at].size - kept_end));
}

double insert_or_delete(Kernel& kernel) {
  const std::optional<Wrapper> wrapper =
      kernel.random.below(2) == 0 ? propose_insertion(kernel) : propose_deletion(kernel);
  return wrapper ? wrapper->log_term : kReject;
}

}  // namespace gramarye::core

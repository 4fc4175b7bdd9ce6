// Inserting or deleting many nodes at once. Under a Dirichlet, a tree of thousands of nodes is
// mostly padding that changes no prediction. One node at a time its size is a random walk that
// takes millions of steps to come down; in steps of a sixth it takes hundreds.
#include <algorithm>

#include "core/exec/work_costs.hpp"
#include "core/moves/moves.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// How many nodes one move may insert or delete, given the wrappers of the tree that it starts
/// from.
std::uint32_t most_changes(std::uint32_t wrappers) { return 1 + wrappers / 3; }

class BulkMove {
 public:
  BulkMove(Kernel& kernel, NonterminalId id)
      : kernel_(kernel),
        tree_(kernel.walker->tree()),
        urn_(kernel.walker->urn),
        id_(id),
        productions_(kernel.sites.wrappers(id)),
        chosen_(kernel.scratch.positions),
        unfinished_(kernel.scratch.wrappers),
        wrappers_before_(wrappers()),
        changes_(1 + kernel.random.below(most_changes(wrappers_before_))) {
    chosen_.clear();
    unfinished_.clear();
  }

  /// Wraps a uniformly chosen multiset of the nonterminal's nodes.
  double insert() {
    const std::uint32_t sites = urn_.sites(id_);
    if (sites == 0 || tree_.size() + changes_ > kernel_.limit) return kReject;
    for (std::uint32_t at = 0; at < tree_.size(); ++at) {
      if (kernel_.symbol_at(tree_, at) == id_) chosen_.push_back(at);
    }
    // Drawing from a Pólya urn makes every multiset equally likely.
    for (std::uint32_t i = 0; i < changes_; ++i) {
      chosen_.push_back(chosen_[kernel_.random.below(chosen_.size())]);
    }
    chosen_.erase(chosen_.begin(), chosen_.begin() + sites);
    std::ranges::sort(chosen_);
    // All the wrappers are counted before any of their children are drawn, as deletion assumes.
    for (std::uint32_t i = 0; i < changes_; ++i) {
      const ProductionId production = productions_[kernel_.random.below(productions_.size())];
      odds_.times(urn_.probability(production) * static_cast<double>(productions_.size()));
      kernel_.count(production);
      chosen_.push_back(production);
    }
    if (!rebuild(
            [&](std::uint32_t& at, std::uint32_t i) { return wrap(at, chosen_[changes_ + i]); })) {
      return kReject;
    }
    return log_odds(sites, wrappers()) + log_choice();
  }

  /// Unwraps a uniformly chosen set of the nonterminal's wrappers.
  double remove() {
    if (changes_ > wrappers_before_) return kReject;
    for (std::uint32_t at = 0; at < tree_.size(); ++at) {
      const ProductionId production = tree_[at].production;
      if (kernel_.symbol_at(tree_, at) == id_ && kernel_.sites.wraps(production))
        chosen_.push_back(at);
    }
    for (std::uint32_t i = 0; i < changes_; ++i) {
      std::swap(chosen_[i], chosen_[i + kernel_.random.below(wrappers_before_ - i)]);
    }
    chosen_.resize(changes_);
    std::ranges::sort(chosen_);
    if (!rebuild([&](std::uint32_t& at, std::uint32_t /*i*/) { return unwrap(at); }))
      return kReject;
    for (const std::uint32_t at : chosen_) {
      kernel_.uncount(tree_[at].production);
      odds_.times(urn_.probability(tree_[at].production) *
                  static_cast<double>(productions_.size()));
    }
    return log_choice() - log_odds(urn_.sites(id_), wrappers_before_);
  }

 private:
  [[nodiscard]] std::uint32_t wrappers() const {
    return total_of(productions_,
                    [this](ProductionId production) { return urn_.uses(production); });
  }

  /// The log acceptance term of an insertion: the wrappers' prior over their proposal, times the
  /// multisets of sites in the smaller tree over the sets of wrappers in the larger.
  double log_odds(std::uint32_t sites, std::uint32_t wrappers) {
    for (std::uint32_t i = 0; i < changes_; ++i) {
      odds_.times(static_cast<double>(sites + i) / (wrappers - i));
    }
    return odds_.log();
  }

  /// The Hastings term of the number of changes.
  [[nodiscard]] double log_choice() const {
    const std::uint32_t after = most_changes(wrappers());
    if (changes_ > after) return kReject;
    return std::log(static_cast<double>(most_changes(wrappers_before_)) / after);
  }

  /// Copies the tree into the proposal, calling `change` at each chosen node.
  template <class Change>
  bool rebuild(Change change) {
    Proposal& proposal = kernel_.proposal;
    proposal.open(tree_, 0, kernel_.limit);
    kernel_.own_work += cost::kBulkCopy(tree_.size()) + cost::kBulkChange(changes_);
    std::uint32_t done = 0;
    for (std::uint32_t at = 0; at < tree_.size();) {
      const std::uint32_t next = done < changes_ ? chosen_[done] : tree_.size();
      // A chosen wrapper inside the part that another takes away: no insertion leads here.
      if (next < at) return false;
      if (next == at) {
        if (!change(at, done++)) return false;
      } else if (next < at + tree_[at].size) {
        if (!proposal.add(tree_[at++].production)) return false;
      } else {
        if (!proposal.keep(subtree(tree_, at))) return false;
        at += tree_[at].size;
        if (!finish(at)) return false;
      }
    }
    if (done < changes_) return false;
    proposal.close();
    return true;
  }

  bool wrap(std::uint32_t at, ProductionId production) {
    const auto children = kernel_.prior.children(production);
    const std::size_t place = *pick_child(children, id_, kernel_.random);
    const std::uint32_t end = at + tree_[at].size;
    unfinished_.push_back({end, end, children.subspan(place + 1)});
    return kernel_.proposal.add(production) && grow(children.first(place));
  }

  bool unwrap(std::uint32_t& at) {
    const auto children = kernel_.prior.children(tree_[at].production);
    const std::uint32_t kept =
        child_position(tree_, at, *pick_child(children, id_, kernel_.random));
    const Scratch::Unfinished wrapper{kept + tree_[kept].size, at + tree_[at].size, {}};
    kernel_.uncount(tree_.subspan(at + 1, kept - at - 1));
    kernel_.uncount(tree_.subspan(wrapper.kept_end, wrapper.end - wrapper.kept_end));
    unfinished_.push_back(wrapper);
    at = kept;
    return true;
  }

  /// Deals with the later children of each wrapper whose kept child ends here.
  bool finish(std::uint32_t& at) {
    for (; !unfinished_.empty() && unfinished_.back().kept_end == at; unfinished_.pop_back()) {
      at = unfinished_.back().end;
      if (!grow(unfinished_.back().to_grow)) return false;
    }
    return true;
  }

  bool grow(std::span<const NonterminalId> children) {
    return std::ranges::all_of(children,
                               [&](NonterminalId id) { return kernel_.grow_from_prior(id); });
  }

  Kernel& kernel_;
  TreeView tree_;
  const Urn& urn_;
  NonterminalId id_;
  std::span<const ProductionId> productions_;
  /// The positions to change, ascending; for an insertion, then the production for each.
  std::vector<std::uint32_t>& chosen_;
  std::vector<Scratch::Unfinished>& unfinished_;
  std::uint32_t wrappers_before_;
  std::uint32_t changes_;
  LogProduct odds_;
};

}  // namespace

double insert_or_delete_many(Kernel& kernel) {
  const std::span<const NonterminalId> wrappable = kernel.sites.wrappable();
  if (wrappable.empty()) return kReject;
  BulkMove move(kernel, wrappable[kernel.random.below(wrappable.size())]);
  return kernel.random.below(2) == 0 ? move.insert() : move.remove();
}

}  // namespace gramarye::core

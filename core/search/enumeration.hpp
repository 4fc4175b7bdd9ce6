// Bottom-up enumeration: trees are built from the likeliest down, out of smaller ones. Of the trees
// with one fingerprint only the first is built upon, so it gets much further than a plain list
// would. It finds rules of which no part fits the data, and the parts that it keeps serve other
// searches.
#pragma once

#include <functional>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/exec/work_limit.hpp"
#include "core/model.hpp"
#include "core/prior.hpp"

namespace gramarye::core {

class Enumeration {
 public:
  /// Gets a tree of the start symbol, whose root alone is stale.
  using Visit = std::function<void(std::span<Node> tree)>;

  /// With `parts_only` it builds no lexicon of several rules. There are too many of those to get
  /// anywhere, and nearly all are mere combinations.
  Enumeration(const Prior& prior, Evaluator& evaluator, bool parts_only = false);

  /// Goes on from where it was, for this much more work, its evaluator's included.
  void advance(const WorkLimit& limit, const Visit& visit);

  /// Roughly, the log prior down to which every meaning has been met.
  [[nodiscard]] double log_prior_reached() const;
  /// How many trees of a nonterminal are kept. They are in order of prior.
  [[nodiscard]] std::size_t kept(NonterminalId id) const { return symbols_[id].parts.size(); }
  /// The ranks of those that call themselves.
  [[nodiscard]] std::span<const std::uint32_t> self_calling(NonterminalId id) const {
    return symbols_[id].self_calling;
  }
  /// Whether a production calls a rule of a lexicon by name. No part has one.
  [[nodiscard]] bool calls_another(ProductionId production) const {
    return parts_only_ && calls_[production] == Calls::another;
  }
  /// Appends a kept tree, with its notes.
  void append_tree(NonterminalId id, std::size_t rank, Tree& tree) const {
    const Node* const first = nodes_.data() + symbols_[id].parts[rank];
    tree.insert(tree.end(), first, first + first->size);
  }

 private:
  struct Symbol {
    /// The cost of the cheapest whole tree around it.
    std::uint32_t context = 0;
    /// Where its trees start in `nodes_`, and for each cost, how many cost less.
    std::vector<std::uint32_t> parts;
    std::vector<std::uint32_t> cheaper{0};
    std::vector<std::uint32_t> self_calling;
  };
  /// The ranks of a child's trees that have one cost.
  struct Ranks {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };
  /// A production with a cost chosen for each child.
  struct Split {
    ProductionId production = 0;
    std::vector<Ranks> children;
  };

  [[nodiscard]] bool skips(ProductionId production) const {
    return parts_only_ && prior_.production(production).parent == kStart &&
           prior_.children(production).size() > 1;
  }
  void find_contexts();
  bool plan_next_symbol();
  void plan_children(Split& split, std::uint32_t cost);
  void build(const Split& split, const Visit& visit);

  const Prior& prior_;
  Evaluator& evaluator_;
  bool parts_only_;
  /// For each production of a lexicon's grammar, whether it calls a rule by name, or else itself.
  enum class Calls : std::uint8_t { nothing, itself, another };
  std::vector<Calls> calls_;
  /// For each production: minus its log probability, in whole units.
  std::vector<std::uint32_t> costs_;
  std::vector<Symbol> symbols_;
  /// A child comes before its parent wherever they share a level.
  std::vector<NonterminalId> order_;
  std::vector<Node> nodes_;
  boost::unordered_flat_set<std::uint64_t> meanings_;

  /// The level is the cost of the cheapest whole tree that holds the trees being built.
  std::uint32_t level_ = 0;
  std::size_t next_symbol_ = 0;
  std::vector<Split> splits_;
  /// For the last of `splits_`, each child's rank; empty before the first.
  std::vector<std::uint32_t> odometer_;
  Tree tree_;
  std::uint64_t own_work_ = 0;
};

}  // namespace gramarye::core

// The prior of more nodes given the rest of a tree. With the production probabilities integrated
// out that is a Pólya urn over the tree's counts; with fixed ones the counts serve only to choose
// the site of a move.
#pragma once

#include <cstdint>
#include <vector>

#include "core/log_sum.hpp"
#include "core/prior.hpp"

namespace gramarye::core {

/// Production counts of one tree, kept in step with it so that a move's prior ratio costs time in
/// the size of the change, not of the tree.
class Urn {
 public:
  explicit Urn(const Prior& prior)
      : prior_(&prior), uses_(prior.productions().size()), totals_(prior.symbols().size()) {}

  void add(ProductionId production) {
    ++uses_[production];
    ++totals_[prior_->production(production).parent];
  }
  void remove(ProductionId production) {
    --uses_[production];
    --totals_[prior_->production(production).parent];
  }
  void add(TreeView nodes) {
    for (const Node& node : nodes) add(node.production);
  }
  void remove(TreeView nodes) {
    for (const Node& node : nodes) remove(node.production);
  }

  [[nodiscard]] std::uint32_t uses(ProductionId production) const { return uses_[production]; }
  /// How many nodes expand this nonterminal.
  [[nodiscard]] std::uint32_t sites(NonterminalId id) const { return totals_[id]; }

  /// The probability that the next node of its nonterminal uses this production.
  [[nodiscard]] double probability(ProductionId production) const {
    const Prior::ProductionInfo& info = prior_->production(production);
    if (!prior_->dirichlet()) return info.probability;
    return (info.pseudo_count + uses_[production]) /
           (prior_->symbol(info.parent).pseudo_count + totals_[info.parent]);
  }

  /// The log probability of these nodes given those in the urn, or, once it is sure to be under
  /// `floor`, some value that is.
  double log_probability(TreeView nodes, double floor = kLogZero) {
    LogProduct product;
    std::size_t taken = 0;
    for (; taken < nodes.size() && product.upper_bound() >= floor; ++taken) {
      product.times(probability(nodes[taken].production));
      add(nodes[taken].production);
    }
    remove(nodes.first(taken));
    return product.log();
  }

  /// The same for an empty urn. A long tree's is found from its counts, which is quicker.
  double log_prior(TreeView tree, double floor = kLogZero);

  /// Draws a production of `id` with the probabilities of `probability`, without adding it.
  ProductionId draw(NonterminalId id, Random& random) const {
    const Prior::Symbol& symbol = prior_->symbol(id);
    const std::uint32_t total = totals_[id];
    if (prior_->dirichlet() && total > 0) {
      const double target = random.uniform() * (symbol.pseudo_count + total);
      if (target < total) {
        ProductionId production = symbol.first;
        for (auto skip = static_cast<std::uint32_t>(target); skip >= uses_[production];) {
          skip -= uses_[production++];
        }
        return production;
      }
    }
    return prior_->draw_by_weight(id, random);
  }

 private:
  const Prior* prior_;
  std::vector<std::uint32_t> uses_;
  std::vector<std::uint32_t> totals_;
};

}  // namespace gramarye::core

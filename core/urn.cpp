#include "core/urn.hpp"

#include <utility>

namespace gramarye::core {

double Urn::log_prior(TreeView tree, double floor) {
  if (!prior_->dirichlet()) {
    LogProduct product;
    for (const Node& node : tree) product.times(prior_->production(node.production).probability);
    return product.log();
  }
  // With larger pseudo-counts, the differences below would lose their digits.
  constexpr double kMostPseudoCount = 1e4;
  const auto modest = [](const Prior::Symbol& symbol) {
    return symbol.pseudo_count < kMostPseudoCount;
  };
  if (tree.size() < 8 * uses_.size() || !std::ranges::all_of(prior_->symbols(), modest)) {
    return log_probability(tree, floor);
  }
  const auto rising = [](double from, double steps) {
    return log_gamma(from + steps) - log_gamma(from);
  };
  for (const Node& node : tree) ++uses_[node.production];
  double sum = 0;
  for (const Prior::Symbol& symbol : prior_->symbols()) {
    double total = 0;
    for (ProductionId p = symbol.first; p < symbol.first + symbol.count; ++p) {
      const double count = std::exchange(uses_[p], 0);
      const Prior::ProductionInfo& info = prior_->production(p);
      if (count == 0) continue;
      sum += rising(info.pseudo_count, count);
      total += count;
    }
    if (total > 0) sum -= rising(symbol.pseudo_count, total);
  }
  return sum;
}

}  // namespace gramarye::core

#include "jobs/reweighting/tree_prior.hpp"

#include <algorithm>

#include "core/log_sum.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

ProductionTally tally_productions(Derivation derivation) {
  std::ranges::sort(derivation);
  ProductionTally tally;
  for (const ProductionId production : derivation) {
    if (tally.empty() || tally.back().first != production) tally.emplace_back(production, 0);
    ++tally.back().second;
  }
  return tally;
}

TreePrior::TreePrior(const Problem& problem, std::span<const double> weights)
    : grammar_(problem.grammar),
      dirichlet_(problem.prior.dirichlet),
      totals_(grammar_.nonterminals.size()) {
  for (const Production& production : grammar_.productions) {
    const double weight = weights.empty() ? production.weight : weights[weights_.size()];
    totals_[production.parent] += weights_.emplace_back(weight * problem.prior.alpha);
  }
  for (std::size_t i = 0; !dirichlet_ && i < weights_.size(); ++i) {
    log_probabilities_.push_back(std::log(weights_[i] / totals_[grammar_.productions[i].parent]));
  }
}

/// Each use of a production draws from an urn; it is visited with what the urn then holds of that
/// production and in all. Only a Dirichlet's urn grows.
template <class Visit>
void TreePrior::each_term(const ProductionTally& tally, const Visit& visit) const {
  const double growth = dirichlet_ ? 1 : 0;
  NonterminalId parent = kMissing;
  double total = 0;
  for (const auto& [production, count] : tally) {
    if (grammar_.productions[production].parent != parent) {
      parent = grammar_.productions[production].parent;
      total = totals_[parent];
    }
    for (std::uint32_t use = 0; use < count; ++use) {
      visit(production, weights_[production] + growth * use, parent, total);
      total += growth;
    }
  }
}

double TreePrior::log_prior(const ProductionTally& tally) const {
  if (!dirichlet_) {
    return total_of(tally,
                    [&](const auto& uses) { return uses.second * log_probabilities_[uses.first]; });
  }
  LogProduct product;
  each_term(tally, [&](ProductionId, double own, NonterminalId, double total) {
    product.times(own / total);
  });
  return product.log();
}

void TreePrior::add_slope(const ProductionTally& tally, double scale,
                          std::span<double> sums) const {
  each_term(tally, [&](ProductionId production, double own, NonterminalId parent, double total) {
    sums[production] += scale / own;
    sums[weights_.size() + parent] += scale / total;
  });
}

std::vector<double> TreePrior::slopes(std::span<const double> sums) const {
  std::vector<double> slopes(weights_.size());
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    slopes[i] = weights_[i] * (sums[i] - sums[weights_.size() + grammar_.productions[i].parent]);
  }
  return slopes;
}

}  // namespace gramarye

#include "jobs/infer/profile.hpp"

#include <algorithm>
#include <array>

#include "grammar/formula.hpp"

namespace gramarye {
namespace {

constexpr std::array<std::size_t, 12> kBinStarts = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 21, 101};
constexpr std::size_t kMostProductions = 200;

class ProfileSums {
 public:
  explicit ProfileSums(const Problem& problem)
      : problem_(problem),
        features_(problem.data.rows.objects.features.size()),
        symbols_(problem.grammar.nonterminals.size()),
        productions_(problem.grammar.productions.size()) {
    for (const Production& production : problem.grammar.productions) {
      symbols_[production.parent].pseudo_count += problem.prior.alpha * production.weight;
    }
  }

  void add(const Derivation& derivation, double weight) {
    const std::vector<Production>& productions = problem_.grammar.productions;
    std::size_t mentions = 0;
    for (const ProductionId id : derivation) {
      mentions += productions[id].features.size();
      ++symbols_[productions[id].parent].in_tree;
    }
    const auto bin = std::ranges::upper_bound(kBinStarts, mentions) - kBinStarts.begin() - 1;
    bins_[static_cast<std::size_t>(bin)] += weight;
    for (const ProductionId id : derivation) {
      for (const std::uint32_t column : productions[id].features) {
        features_[column] += weight / static_cast<double>(mentions);
      }
      Symbol& symbol = symbols_[productions[id].parent];
      const double share = weight / (symbol.pseudo_count + symbol.in_tree);
      productions_[id].uses += weight;
      productions_[id].learned += share;
      symbol.learned += share;
    }
    for (const ProductionId id : derivation) symbols_[productions[id].parent].in_tree = 0;
  }

  [[nodiscard]] Profile profile() const {
    Profile profile;
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
      if (bins_[bin] <= 0) continue;
      profile.complexity.push_back({.from = kBinStarts[bin], .probability = bins_[bin]});
      if (bin + 1 < bins_.size()) profile.complexity.back().to = kBinStarts[bin + 1] - 1;
    }
    for (std::size_t i = 0; i < features_.size(); ++i) {
      profile.feature_weights.push_back(
          {problem_.data.rows.objects.features[i].name, features_[i]});
    }
    for (const ProductionId id : most_used()) profile.productions.push_back(use_of(id));
    return profile;
  }

 private:
  /// Under a Dirichlet, a production's mean probability in one tree is
  /// (pseudo-count + uses) / (total + all uses). That is its `learned` share, uses / (total + all
  /// uses), plus its prior part of what the symbol's learned shares leave.
  struct Symbol {
    double pseudo_count = 0;
    double learned = 0;
    double in_tree = 0;
  };
  struct Use {
    double uses = 0;
    double learned = 0;
  };

  [[nodiscard]] std::vector<ProductionId> most_used() const {
    std::vector<ProductionId> ids;
    for (const Nonterminal& symbol : problem_.grammar.nonterminals) {
      if (symbol.last - symbol.first < 2) continue;
      for (ProductionId id = symbol.first; id < symbol.last; ++id) ids.push_back(id);
    }
    std::ranges::stable_sort(ids, std::ranges::greater(),
                             [&](ProductionId id) { return productions_[id].uses; });
    ids.resize(std::min(ids.size(), kMostProductions));
    std::ranges::sort(ids);
    return ids;
  }

  [[nodiscard]] Profile::ProductionUse use_of(ProductionId id) const {
    const Production& production = problem_.grammar.productions[id];
    const Symbol& symbol = symbols_[production.parent];
    const double prior = problem_.prior.alpha * production.weight / symbol.pseudo_count;
    const double posterior = productions_[id].learned + prior * (1 - symbol.learned);
    return {print_production(problem_.grammar, id), prior,
            problem_.prior.dirichlet ? posterior : prior, productions_[id].uses};
  }

  const Problem& problem_;
  std::array<double, kBinStarts.size()> bins_{};
  std::vector<double> features_;
  std::vector<Symbol> symbols_;
  std::vector<Use> productions_;
};

}  // namespace

Profile make_profile(const Problem& problem, std::span<const Run> runs) {
  const auto found = static_cast<double>(
      std::ranges::count_if(runs, [](const Run& run) { return run.posterior.possible; }));
  if (found == 0) return {};
  ProfileSums tally(problem);
  for (const Run& run : runs) {
    for (const WeightedTree& tree : run.posterior.sample) {
      tally.add(tree.derivation, tree.probability / found);
    }
  }
  return tally.profile();
}

}  // namespace gramarye

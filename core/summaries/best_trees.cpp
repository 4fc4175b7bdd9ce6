#include "core/summaries/best_trees.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// Bounds memory when even the best trees are large.
constexpr std::size_t kNodesPerTree = 256;

}  // namespace

void sort_by_probability(std::vector<WeightedTree>& trees) {
  std::ranges::sort(trees, [](const WeightedTree& a, const WeightedTree& b) {
    return std::tie(b.probability, a.derivation) < std::tie(a.probability, b.derivation);
  });
}

std::uint64_t BestTrees::offer(TreeView tree, double score, double visits) {
  // Most visits are to small trees that are here already; a large one usually falls below the
  // cutoff early.
  if (tree.size() <= largest_) {
    if (const auto found = trees_.find(hash_of(tree)); found != trees_.end()) {
      found->second.probability += visits;
      return found->first;
    }
  }
  const double prior = empty_urn_.log_prior(tree, cutoff_ - score);
  if (prior + score <= cutoff_) return 0;
  const std::uint64_t hash = hash_of(tree);
  trees_[hash] = {derivation_of(tree), visits, prior, score};
  nodes_ += tree.size();
  largest_ = std::max(largest_, tree.size());
  if (trees_.size() > 2 * capacity_ || nodes_ > 2 * capacity_ * kNodesPerTree) prune();
  return hash;
}

void BestTrees::merge(const BestTrees& other) {
  for (const auto& [hash, tree] : other.trees_) {
    const auto [found, fresh] = trees_.try_emplace(hash, tree);
    if (!fresh) found->second.probability += tree.probability;
    if (fresh) nodes_ += tree.derivation.size();
  }
  largest_ = std::max(largest_, other.largest_);
}

void BestTrees::forget_visits() {
  for (auto& entry : trees_) entry.second.probability = 0;
}

void BestTrees::prune() {
  std::vector<std::pair<double, std::uint64_t>> ranks;
  ranks.reserve(trees_.size());
  for (const auto& [hash, tree] : trees_) ranks.emplace_back(log_posterior(tree), hash);
  std::ranges::sort(ranks, std::greater());
  nodes_ = 0;
  largest_ = 0;
  std::size_t kept = 0;
  for (; kept < std::min(capacity_, ranks.size() - 1) && nodes_ < capacity_ * kNodesPerTree;
       ++kept) {
    const std::size_t size = trees_[ranks[kept].second].derivation.size();
    nodes_ += size;
    largest_ = std::max(largest_, size);
  }
  cutoff_ = ranks[kept].first;
  for (std::size_t i = kept; i < ranks.size(); ++i) trees_.erase(ranks[i].second);
}

std::vector<WeightedTree> BestTrees::top(std::size_t count) const {
  auto ranked = transformed(trees_, [](const auto& entry) { return &entry.second; });
  std::ranges::sort(ranked, [](const WeightedTree* a, const WeightedTree* b) {
    if (log_posterior(*a) != log_posterior(*b)) return log_posterior(*a) > log_posterior(*b);
    return a->derivation < b->derivation;
  });
  std::vector<WeightedTree> trees;
  for (std::size_t i = 0; i < std::min(count, ranked.size()); ++i) trees.push_back(*ranked[i]);
  return trees;
}

std::vector<WeightedTree> resample(const std::vector<WeightedTree>& trees, std::uint64_t seed) {
  std::vector<double> cumulative = transformed(trees, &WeightedTree::probability);
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
  Random random(seed, Stream::best_tree_draws);
  std::vector<WeightedTree> draws(kMostDraws);
  for (WeightedTree& draw : draws) {
    draw = trees[random.pick(cumulative)];
    draw.probability = 1;
  }
  return draws;
}

double log_total(const std::vector<WeightedTree>& trees) {
  LogSum total;
  for (const WeightedTree& tree : trees) total.add(log_posterior(tree));
  return total.log();
}

double weigh(std::vector<WeightedTree>& trees, double log_normaliser) {
  log_normaliser = std::max(log_normaliser, log_total(trees));
  for (WeightedTree& tree : trees)
    tree.probability = std::exp(log_posterior(tree) - log_normaliser);
  return log_normaliser;
}

std::vector<WeightedTree> stratify(std::vector<WeightedTree> known, double mass,
                                   std::vector<WeightedTree> draws) {
  std::unordered_set<std::uint64_t> is_known;
  for (const WeightedTree& tree : known) is_known.insert(hash_of(tree.derivation));
  std::vector<WeightedTree> rest;
  std::unordered_map<std::uint64_t, std::size_t> position;
  double rest_weight = 0;
  for (WeightedTree& draw : draws) {
    const std::uint64_t hash = hash_of(draw.derivation);
    if (is_known.contains(hash) || draw.probability == 0) continue;
    rest_weight += draw.probability;
    const auto [found, fresh] = position.try_emplace(hash, rest.size());
    if (fresh) {
      rest.push_back(std::move(draw));
    } else {
      rest[found->second].probability += draw.probability;
    }
  }
  mass = rest.empty() ? 1 : std::clamp(mass, 0.0, 1.0);
  weigh(known, log_total(known) - std::log(mass));
  for (WeightedTree& tree : rest) {
    tree.probability *= (1 - mass) / rest_weight;
    known.push_back(std::move(tree));
  }
  std::erase_if(known, [](const WeightedTree& tree) { return !(tree.probability > 0); });
  sort_by_probability(known);
  return known;
}

}  // namespace gramarye::core

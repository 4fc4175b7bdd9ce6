#include "core/moves/reorderings.hpp"

#include <algorithm>
#include <ranges>

#include "core/log_sum.hpp"

namespace gramarye::core {
namespace {

/// The log of the product of the factorials of the lengths of the runs that have one key.
template <class Item, class Key>
double log_repeats(std::span<const Item> sorted, const Key& key) {
  double total = 0;
  for (std::size_t i = 1, run = 1; i < sorted.size(); ++i) {
    run = key(sorted[i]) == key(sorted[i - 1]) ? run + 1 : 1;
    if (run > 1) total += std::log(static_cast<double>(run));
  }
  return total;
}

template <class Item>
void shuffle_items(std::span<Item> items, Random& random) {
  for (std::uint32_t i = 1; i < items.size(); ++i) std::swap(items[i], items[random.below(i + 1)]);
}

}  // namespace

Reorderings::Reorderings(const Prior& prior, TreeView tree) : prior_(&prior) {
  const auto symbol_at = [&](std::uint32_t at) {
    return prior.production(tree[at].production).parent;
  };
  std::vector<std::uint32_t> roots = {0};
  clusters_.reserve(tree.size());
  productions_.reserve(tree.size());
  hanging_.reserve(tree.size());
  roots.reserve(tree.size());
  for (std::size_t next = 0; next < roots.size(); ++next) {
    Cluster cluster{.symbol = symbol_at(roots[next]),
                    .first = static_cast<std::uint32_t>(productions_.size()),
                    .first_hanging = static_cast<std::uint32_t>(hanging_.size())};
    for (std::uint32_t at = roots[next], end = at + tree[at].size; at < end;) {
      if (symbol_at(at) == cluster.symbol) {
        productions_.push_back(tree[at++].production);
        ++cluster.count;
      } else {
        hanging_.push_back(roots.size());
        roots.push_back(at);
        ++cluster.hanging;
        at += tree[at].size;
      }
    }
    clusters_.push_back(cluster);
  }
  for (Cluster& cluster : std::views::reverse(clusters_)) {
    const auto own = std::span(productions_).subspan(cluster.first, cluster.count);
    const auto below = std::span(hanging_).subspan(cluster.first_hanging, cluster.hanging);
    if (cluster.count > 1) {
      std::ranges::sort(own);
      std::ranges::sort(below, {}, [&](std::uint32_t index) {
        return std::pair(clusters_[index].symbol, clusters_[index].hash);
      });
    }
    // It starts from another value than `hash_of`, so that the two never agree.
    for (const ProductionId production : own) cluster.hash = mix_hash(cluster.hash, production);
    for (const std::uint32_t index : below) {
      cluster.hash = mix_hash(cluster.hash, clusters_[index].hash);
    }
  }
}

// Of the n rotations of any order of a cluster's productions, just one is a tree in preorder: that
// is the cycle lemma of Dvoretzky and Motzkin (1947).
double Reorderings::log_count() const {
  double total = 0;
  for (const Cluster& cluster : clusters_) {
    if (cluster.count == 1) continue;
    const auto below = std::span(hanging_).subspan(cluster.first_hanging, cluster.hanging);
    total += log_gamma(cluster.count) -
             log_repeats(std::span(productions_).subspan(cluster.first, cluster.count),
                         std::identity()) +
             log_repeats(below, [&](std::uint32_t index) { return clusters_[index].symbol; }) -
             log_repeats(below, [&](std::uint32_t index) { return clusters_[index].hash; });
  }
  return total;
}

/// Shuffles a cluster's productions, and turns them to the rotation that is a tree.
void Reorderings::arrange(const Cluster& cluster, std::span<ProductionId> productions,
                          Random& random) const {
  shuffle_items(productions, random);
  std::ptrdiff_t open = 0;
  std::ptrdiff_t fewest = 0;
  auto start = productions.begin();
  for (auto at = productions.begin(); at != productions.end(); ++at) {
    open += std::ranges::count(prior_->children(*at), cluster.symbol) - 1;
    if (open >= fewest) continue;
    fewest = open;
    start = at + 1;
  }
  std::ranges::rotate(productions, start);
}

Derivation Reorderings::draw(Random& random) const {
  std::vector<Cluster> left = clusters_;
  std::vector<ProductionId> productions = productions_;
  std::vector<std::uint32_t> hanging = hanging_;
  for (const Cluster& cluster : clusters_) {
    if (cluster.count == 1) continue;
    arrange(cluster, std::span(productions).subspan(cluster.first, cluster.count), random);
    shuffle_items(std::span(hanging).subspan(cluster.first_hanging, cluster.hanging), random);
  }
  Derivation derivation;
  derivation.reserve(productions.size());
  for (std::vector<std::uint32_t> open = {0}; !open.empty();) {
    const std::uint32_t index = open.back();
    open.pop_back();
    Cluster& cluster = left[index];
    const auto children = prior_->children(derivation.emplace_back(productions[cluster.first++]));
    for (const NonterminalId child : std::views::reverse(children)) {
      if (child == cluster.symbol) {
        open.push_back(index);
        continue;
      }
      // The last of those left that suits the place. The rest keep their order.
      const auto rest = std::span(hanging).subspan(cluster.first_hanging, cluster.hanging--);
      auto at = rest.end() - 1;
      while (clusters_[*at].symbol != child) --at;
      open.push_back(*at);
      std::copy(at + 1, rest.end(), at);
    }
  }
  return derivation;
}

}  // namespace gramarye::core

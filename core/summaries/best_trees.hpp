// The most probable trees seen, in bounded memory. The cutoff for entry only rises, so a tree that
// is still here has been here since its first visit, and its count of visits is complete.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/posterior.hpp"
#include "core/urn.hpp"

namespace gramarye::core {

inline double log_posterior(const WeightedTree& tree) {
  return tree.log_prior + tree.log_likelihood;
}

/// Most probable first; the order of ties depends on the trees alone.
void sort_by_probability(std::vector<WeightedTree>& trees);

class BestTrees {
 public:
  /// Holds between `capacity` and twice as many, once that many have been seen.
  BestTrees(const Prior& prior, std::size_t capacity) : empty_urn_(prior), capacity_(capacity) {}

  /// Adds `visits` to a tree with a possible score. Returns its hash, or zero if it is too
  /// improbable to keep.
  std::uint64_t offer(TreeView tree, double score, double visits);
  /// Takes in the other's trees and visits.
  void merge(const BestTrees& other);
  void forget_visits();

  [[nodiscard]] double log_prior(TreeView tree) { return empty_urn_.log_prior(tree); }

  /// The best `count` by prior x likelihood, with their visits as their `probability`.
  [[nodiscard]] std::vector<WeightedTree> top(std::size_t count) const;
  [[nodiscard]] std::size_t size() const { return trees_.size(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(nodes_, largest_, cutoff_, trees_);
  }

 private:
  void prune();

  Urn empty_urn_;
  std::size_t capacity_;
  std::size_t nodes_ = 0;
  std::size_t largest_ = 0;
  double cutoff_ = kLogZero;
  std::unordered_map<std::uint64_t, WeightedTree> trees_;
};

/// A weighted sample of the whole posterior, in two strata. The `known` trees share `mass` in
/// proportion to prior x likelihood, and the other trees among the weighted `draws` share the rest.
std::vector<WeightedTree> stratify(std::vector<WeightedTree> known, double mass,
                                   std::vector<WeightedTree> draws);

/// kMostDraws draws from weighted trees, of which there must be some, for the engines that have no
/// chains.
std::vector<WeightedTree> resample(const std::vector<WeightedTree>& trees, std::uint64_t seed);

/// The log of the sum of prior x likelihood.
double log_total(const std::vector<WeightedTree>& trees);

/// Sets each probability to prior x likelihood / exp(log_normaliser). An estimated normaliser may
/// be too small for the trees in hand; the one used is returned.
double weigh(std::vector<WeightedTree>& trees, double log_normaliser);

}  // namespace gramarye::core

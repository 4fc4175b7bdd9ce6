// What is kept of one chain. Batches merge in pairs and draws are thinned by half as the
// chain grows, so memory does not depend on its length.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "core/moves/kernel.hpp"
#include "core/summaries/batches.hpp"
#include "core/summaries/best_trees.hpp"

namespace gramarye::core {

/// Good trees found in the warm-up. As the set is fixed before sampling starts, the share of visits
/// that fall in it is an unbiased estimate of its posterior mass.
struct ReferenceSet {
  std::vector<WeightedTree> trees;
  std::unordered_set<std::uint64_t> hashes;
  std::size_t largest = 0;
};

struct ChainBatch {
  /// The model's statistics, then those of ChainRecord::Extra. Only possible trees have weight.
  BatchSums totals;
  std::uint64_t visits = 0;
  /// Sums of the sampler's importance weights, such as those between neighbouring temperatures.
  std::vector<LogSum> weights;
};

class ChainRecord {
 public:
  enum Extra : std::size_t { in_reference, near_limit, extras };

  ChainRecord(const Prior& prior, std::size_t statistics, std::size_t most_batches,
              std::size_t most_draws, std::size_t most_trees);

  /// Forgets all but the best trees, and from now on keeps everything.
  void restart();
  /// Keeps only the best trees until the next restart.
  void pause() { recording_ = false; }

  void visit(const ScoredTree& state, Evaluator& evaluator, std::span<const double> log_weights,
             const ReferenceSet& reference);

  [[nodiscard]] const std::vector<ChainBatch>& batches() const { return batches_; }
  /// Evenly spaced, in order; impossible trees too.
  [[nodiscard]] const std::vector<WeightedTree>& draws() const { return draws_; }
  [[nodiscard]] const BestTrees& best() const { return best_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(recording_, best_, batches_, batch_length_, draws_, visits_, draw_spacing_);
  }

 private:
  ChainBatch& current_batch(std::size_t weights);
  void keep_draw(const ScoredTree& state);

  const Prior& prior_;
  std::size_t statistics_;
  std::size_t most_batches_;
  std::size_t most_draws_;
  bool recording_ = false;
  BestTrees best_;
  std::vector<ChainBatch> batches_;
  std::uint64_t batch_length_ = 1;
  std::vector<WeightedTree> draws_;
  std::uint64_t visits_ = 0;
  std::uint64_t draw_spacing_ = 1;
};

}  // namespace gramarye::core

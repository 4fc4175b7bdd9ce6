// Simulated annealing over trees, restarted again and again. Its changes are not reversible, so it
// finds good trees and says nothing of how probable they are. In a lexicon of words each run
// anneals one word, since heating them all at once would lose more than it found.
#pragma once

#include "core/search/mutator.hpp"
#include "core/summaries/best_trees.hpp"

namespace gramarye::core {

/// Aligned so that two never share a cache line.
class alignas(128) Annealer {
 public:
  Annealer(const Sites& sites, std::unique_ptr<Evaluator> evaluator, const Enumeration& parts,
           const Random& random, std::size_t trees_wanted);

  /// Drops the present run for a short, cold one from the best of `elite`.
  void polish();
  /// Goes on until its work has reached this.
  void advance(std::uint64_t until);
  [[nodiscard]] std::uint64_t work() const { return own_work_ + evaluator_->work; }

  /// It must have a member before the first `advance`.
  Elite elite;
  BestTrees best;
  std::uint64_t steps = 0;
  /// Whether no word may call another.
  bool words_stand_alone = false;

 private:
  void restart();
  void start_afresh();
  void rescore(Elite::Member& member);
  void offer_peak();
  void step(double temperature);

  const Prior& prior_;
  std::unique_ptr<Evaluator> evaluator_;
  const Enumeration& parts_;
  Random random_;
  Mutator mutator_;
  std::uint64_t own_work_ = 0;

  Elite::Member current_;
  /// The best since the last restart.
  Elite::Member peak_;
  /// The child of the root that this run changes; none for all of the tree.
  std::optional<std::uint32_t> word_;
  /// As in Evaluator::set_level. The scores above are this level's.
  std::uint32_t level_ = 0;
  double temperature_ = 1;
  double cooling_ = 1;
  std::uint64_t steps_left_ = 0;
};

}  // namespace gramarye::core

// The seam between inference and meaning. An engine learns about trees only through this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/tree.hpp"

namespace gramarye {

/// A score is a log likelihood, but finite: a tree that makes k observations impossible scores
/// k * kMiss. Its posterior is still zero, yet tempering can climb from it towards possible trees.
inline constexpr double kMiss = -1e12;
inline constexpr double kNoFloor = -std::numeric_limits<double>::infinity();

constexpr bool is_possible(double score) { return score > kMiss; }

/// Evaluates trees for one chain; it is never shared between threads. Results and notes depend on
/// the tree alone, so a tree may pass between any evaluators of one model.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Renews the stale notes and returns the score, never NaN or infinite. When the score is below
  /// `floor`, any finite value below `floor` will do and the notes may be left unfinished.
  virtual double score(std::span<Node> tree, Stale stale, double floor) = 0;

  /// Renews the stale notes of a tree rooted at any nonterminal, and hashes its meaning. Trees of
  /// one nonterminal with equal hashes must be interchangeable in every score and statistic.
  virtual std::uint64_t fingerprint(std::span<Node> tree, Stale stale) = 0;

  /// Adds `weight` times each of the tree's statistics to `sums`. Its notes are up to date.
  virtual void add_statistics(TreeView tree, double weight, std::span<double> sums) = 0;

  /// Renews the stale notes, then scores the tree with each option in place of the subtree at
  /// `site`. The options' notes are up to date. Override it when that can be done faster than by
  /// building each tree.
  virtual void score_options(std::span<Node> tree, Stale stale, std::uint32_t site,
                             std::span<const Tree* const> options, std::span<double> scores);

  /// No tree scores higher. The tighter it is, the sooner hopeless proposals are dropped.
  [[nodiscard]] virtual double ceiling() const { return std::numeric_limits<double>::infinity(); }

  /// Even the true rule scores far below that if it makes random choices. This tells whether it
  /// fits.
  virtual bool could_have_drawn_labels(TreeView /*tree*/) { return false; }

  /// A search's evaluator may have quicker, rougher ways to score, from level 1 up to this many.
  /// Level 0 gives the true score. The notes are the same at every level.
  [[nodiscard]] virtual std::uint32_t rough_levels() const { return 0; }
  virtual void set_level(std::uint32_t /*level*/) {}

  /// Effort so far, counted from operations done and never read from a clock, so that a budget
  /// ends a run at the same step on every machine. One unit is meant to be about a nanosecond.
  std::uint64_t work = 0;
};

/// Data and their likelihood; immutable, and shared by all chains.
class Model {
 public:
  virtual ~Model() = default;

  /// The data arrive in this many trials. Zero means that there are none.
  [[nodiscard]] virtual std::size_t trials() const = 0;

  /// How many statistics, such as predictions, a tree has. Each is of order one, so that one
  /// tolerance suits them all.
  [[nodiscard]] virtual std::size_t statistics() const = 0;

  /// An evaluator that has seen the first `trials` trials. Safe to call from several threads.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> evaluator(std::size_t trials) const = 0;

  /// One that has seen every trial, and whose fingerprints need tell apart only the trees that may
  /// score differently. It gives no statistics, and its notes are its own.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> scoring_evaluator() const {
    return evaluator(trials());
  }

  /// Evaluators that score the same trees by distorted likelihoods, whose local optima lie
  /// elsewhere. They serve only to find good trees to start from.
  [[nodiscard]] virtual std::vector<std::unique_ptr<Evaluator>> distorted_evaluators() const {
    return {};
  }

  /// Null unless the good trees are so rare that they must be searched for. It has seen every
  /// trial, and its fingerprints may merge trees that differ only in cases that it does not try.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> search_evaluator() const { return nullptr; }

  /// Set if the model is wanted for its predictions, and usually has far more good trees than a run
  /// can visit. A run then gets this share of the budget, and may end once the predictions settle.
  [[nodiscard]] virtual std::optional<double> budget_to_settle() const { return std::nullopt; }

  /// Whether predictions are read from a posterior's trees, and not from its statistics.
  [[nodiscard]] virtual bool predicts_from_trees() const { return false; }
};

}  // namespace gramarye

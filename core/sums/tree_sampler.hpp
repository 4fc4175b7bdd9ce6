// Draws trees from the posterior with no walk among them: probabilities for the productions, then a
// meaning in proportion to mass x likelihood, then a tree of that meaning.
//
// Under a Dirichlet the probabilities come from a proposal, and each set gets a number of trees in
// proportion to its importance weight. The size limit is met by drawing again.
#pragma once

#include <utility>

#include "core/posterior.hpp"
#include "core/sums/probability_proposal.hpp"
#include "core/sums/quasi_random.hpp"

namespace gramarye::core {

/// What all the samplers of one posterior share.
struct CollapsedPosterior {
  /// `scores` has one for each of the graph's roots, and some must be possible.
  CollapsedPosterior(const Prior& its_prior, const MeaningGraph& graph,
                     std::span<const double> scores);
  CollapsedPosterior(const CollapsedPosterior&) = delete;
  CollapsedPosterior& operator=(const CollapsedPosterior&) = delete;

  /// Finds the masses of a fixed prior, or fits the proposal. False if that passes the limit.
  bool prepare(std::uint64_t seed, const WorkLimit& limit);

  const Prior& prior;
  MassEquations equations;
  /// The possible roots, roughly the most probable first, each with its likelihood over the best.
  std::vector<std::pair<std::uint32_t, double>> likelihoods;
  double best_score;
  /// Under a Dirichlet, the best of the roots' own trees, with log likelihoods over the best.
  std::vector<WeightedTree> best_trees;
  /// One or the other.
  std::optional<Inside> fixed;
  std::optional<ProbabilityProposal> proposal;
  /// The importance weight for which one tree is drawn.
  double weight_per_tree = 0;
  /// The work of proposals that are worth one independent draw of the probabilities.
  double work_per_effective_point = 0;
};

class TreeSampler {
 public:
  /// What a checkpoint holds.
  struct Position {
    /// Which set of probabilities is in use, and how much of it is used, from 0 to 1.
    std::uint64_t point = 0;
    double used = 0;
  };

  TreeSampler(const CollapsedPosterior& posterior, const Random& random, const WorkLimit& limit);

  /// A draw with no notes, valid until the next call, or nothing if the size limit rejects it.
  std::span<Node> attempt(Random& random);

  /// How many sets of probabilities have been used since this was last called, in fractions of a
  /// set. The fewer a tree takes, the greater the evidence.
  double take_points() { return std::exchange(points_, 0); }
  /// The log of the sum of prior x likelihood within the size limit, from the log of the mean
  /// number of points for each tree that was kept.
  [[nodiscard]] double log_normaliser(double log_mean_points) const;

  [[nodiscard]] const Position& position() const { return position_; }
  void go_to(const Position& position);

  std::uint64_t work = 0;

 private:
  [[nodiscard]] std::size_t lane() const { return position_.point % kLanes; }
  void renew_lanes();

  const CollapsedPosterior& posterior_;
  const WorkLimit& limit_;
  Tree room_;
  Position position_;
  std::optional<QuasiRandom> uniforms_;
  std::optional<Inside> own_;
  /// For each lane, the sum of mass x likelihood, and how many trees to draw from it.
  Lanes totals_{};
  Lanes tree_counts_{};
  double points_ = 0;
};

}  // namespace gramarye::core

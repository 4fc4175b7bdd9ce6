// The intermediate likelihoods that SMC passes through as it takes in a batch of data. They are
// wrapped as an Evaluator, so the moves need not know of them.
#pragma once

#include <memory>
#include <vector>

#include "core/model.hpp"

namespace gramarye::core {

struct Particle {
  Tree tree;
  /// Scores before and after the batch of data under way.
  double before = 0;
  double after = 0;
  double log_weight = 0;
};

/// (1 - share) x the score before a batch of data + share x the score after it.
class Bridge final : public Evaluator {
 public:
  /// Starts the next batch of data: the old score after becomes the new score before.
  void extend(std::unique_ptr<Evaluator> next);

  double score(std::span<Node> tree, Stale stale, double floor) override;
  std::uint64_t fingerprint(std::span<Node> tree, Stale stale) override;
  void add_statistics(TreeView tree, double weight, std::span<double> sums) override;
  void score_options(std::span<Node> tree, Stale stale, std::uint32_t site,
                     std::span<const Tree* const> options, std::span<double> scores) override;
  [[nodiscard]] double ceiling() const override;

  /// Fills in both of a particle's scores.
  void rescore(Particle& particle, Stale stale);

  double share = 0;

 private:
  void collect_work();

  /// Null in the first batch of data, where the score before is zero.
  std::unique_ptr<Evaluator> before_;
  std::unique_ptr<Evaluator> after_;
  std::vector<double> scores_before_;
};

}  // namespace gramarye::core

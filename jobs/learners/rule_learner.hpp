// The learner that a grammar describes. Its posteriors come from reweighting pools of rules, and it
// samples again wherever their effective size falls.
#pragma once

#include "grammar/weights.hpp"
#include "jobs/learners/extension_posterior.hpp"
#include "jobs/learners/last_made.hpp"
#include "jobs/learners/learner.hpp"
#include "jobs/reweighting/pools.hpp"

namespace gramarye {

/// Fewer responses in one block than this say nothing of the rule behind them.
inline constexpr std::uint32_t kFewestForRule = 4;

struct RuleOptions {
  bool fit_weights = false;
  /// Whether the Dirichlet's `alpha` is a parameter, after those of the likelihood.
  bool fit_alpha = false;
  /// Holds only the most probable formula, or those that tie for that.
  bool best_only = false;
};

class RuleLearner final : public Learner {
 public:
  RuleLearner(Pools pools, const RuleOptions& options);

  [[nodiscard]] std::string_view name() const override {
    return options_.best_only ? "best_rule" : "";
  }
  [[nodiscard]] std::vector<FitParameter> parameters() const override;
  [[nodiscard]] std::size_t weights() const override { return factors_.size(); }
  [[nodiscard]] Beliefs believe(const Answers& answers, const Parameters& parameters,
                                bool disagreements, const Scheduler& scheduler) const override;
  [[nodiscard]] std::vector<double> weight_slopes(const Answers& answers,
                                                  const Parameters& parameters,
                                                  const Beliefs& slopes,
                                                  const Scheduler& scheduler) const override;
  bool refresh(std::span<const Task> tasks, const Scheduler& scheduler) override;
  void begin_fit() override { pools_.reset_top_ups(); }
  [[nodiscard]] std::size_t sampled_runs() const override { return pools_.runs(); }
  [[nodiscard]] std::vector<Reliability> reliability(const Answers& answers,
                                                     const Parameters& parameters,
                                                     const Scheduler& scheduler) const override;
  [[nodiscard]] std::vector<std::unique_ptr<const Learner>> replicates(
      const Answers& answers, const Parameters& parameters,
      const Scheduler& scheduler) const override;

  /// Calls `visit` with the index and posterior of each of the blocks [first, last) but the empty.
  void for_each_posterior(
      const Answers& answers, const Parameters& parameters, std::size_t first, std::size_t last,
      const Scheduler& scheduler,
      const std::function<void(std::size_t, const ExtensionPosterior&)>& visit) const;

  [[nodiscard]] const Pools& pools() const { return pools_; }
  /// What `replicates` points to.
  [[nodiscard]] std::vector<RuleLearner> with_errors(const Answers& answers,
                                                     const Parameters& parameters,
                                                     const Scheduler& scheduler) const;
  [[nodiscard]] std::shared_ptr<const Masses> masses(std::uint32_t design,
                                                     const Parameters& parameters) const;
  [[nodiscard]] ChosenLikelihood likelihood_at(const Parameters& parameters) const;
  [[nodiscard]] PosteriorRequest request_for(const ResponseBlock& block,
                                             const Parameters& parameters,
                                             const Component& component) const;

 private:
  [[nodiscard]] std::vector<double> production_weights(const Parameters& parameters) const;
  [[nodiscard]] std::shared_ptr<const std::vector<double>> likelihoods(
      const Pool& pool, const ResponseBlock& block, const Parameters& parameters,
      const Component& component) const;
  void find_probabilities(const ResponseBlock& block, const Parameters& parameters,
                          const std::optional<LabelOdds>& odds, const ExtensionPosterior& posterior,
                          std::span<double> probabilities) const;
  [[nodiscard]] std::vector<std::size_t> stretches(const Answers& answers) const;
  [[nodiscard]] PosteriorRequest explaining(std::uint32_t design,
                                            const ExtensionPosterior& posterior,
                                            std::size_t component) const;
  void find_lacks(const Task& task, const Scheduler& scheduler, std::vector<Shortfall>& shortfalls,
                  std::vector<PosteriorRequest>& requests);

  Pools pools_;
  RuleOptions options_;
  std::vector<WeightFactor> factors_;
  /// The likelihood's parameters that have a finite value, and so can be fitted.
  std::vector<std::size_t> fitted_;
  /// The further runs made to explain each block, by its episode and trials.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> runs_for_block_;
  /// In a replicate: what is added to the log masses of each design.
  std::map<std::uint32_t, std::vector<float>> mass_errors_;

  struct Recent {
    /// By design.
    LastMade<std::uint32_t, Masses> masses;
    /// By episode, trials seen and category.
    LastMade<std::tuple<std::uint32_t, std::uint32_t, std::optional<std::size_t>>,
             std::vector<double>>
        likelihoods;
  };
  /// Renewed when a pool changes.
  std::shared_ptr<Recent> recent_ = std::make_shared<Recent>();
};

}  // namespace gramarye

// The pools of an experiment's designs, and the runs of an engine that fill them.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "jobs/reweighting/allowance.hpp"
#include "jobs/reweighting/pool.hpp"

namespace gramarye {

/// Reweighting makes many small runs, so each aims at this standard error unless told otherwise.
inline constexpr double kPoolTolerance = 0.01;

/// A copy shares its pools until it samples again, so copies may go to different threads.
class Pools {
 public:
  /// Samples the prior of each design of these episodes, and posteriors after more and more of the
  /// examples of its first, under the grammar's own parameters.
  Pools(const Experiment& experiment, std::span<const Episode> episodes,
        const RunSettings& settings, bool two_category, const Allowance& allowance);

  /// Samples these posteriors too.
  std::vector<RunCheck> sample(std::span<const PosteriorRequest> requests,
                               const Allowance& allowance);
  /// Says whether it sampled any.
  bool sample_if_time_allows(std::span<const PosteriorRequest> requests,
                             const Allowance& allowance);

  /// The request of an episode's first trials, under the grammar's own parameters and weights.
  [[nodiscard]] PosteriorRequest request_for(const Episode& episode, std::uint32_t trials,
                                             bool opposite) const;

  [[nodiscard]] const Pool& operator[](std::uint32_t design) const { return *pools_.at(design); }
  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] std::uint64_t seed() const { return settings_.seed; }
  /// Below this effective size, a posterior should be sampled afresh.
  [[nodiscard]] double wanted_size() const;
  /// How many posteriors have been sampled.
  [[nodiscard]] std::size_t runs() const { return runs_; }

 private:
  const Experiment* experiment_;
  RunSettings settings_;
  PosteriorRequest blank_;
  std::map<std::uint32_t, std::shared_ptr<const Pool>> pools_;
  std::size_t runs_ = 0;
};

/// Throws the InputError for examples that no rule allows.
[[noreturn]] void refuse_examples(const Experiment& experiment);

/// A likelihood's statement with these values for its parameters.
Directive directive_of(const LikelihoodInfo& info, const ParameterValues& parameters);

/// Runs an engine on one request.
Posterior solve(const Experiment& experiment, const PosteriorRequest& request,
                const RunSettings& settings, const Allowance& allowance);

}  // namespace gramarye

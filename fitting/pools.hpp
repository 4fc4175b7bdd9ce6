// The pools of an experiment's designs, and the runs of an engine that fill them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/pieces.hpp"
#include "fitting/pool.hpp"

namespace gramarye {

/// Reweighting makes many small runs, so each aims at this standard error unless told otherwise.
inline constexpr double kPoolTolerance = 0.01;

/// A copy shares its pools until it samples again, so copies may go to different threads.
class Pools {
 public:
  /// Samples the prior of each design, and posteriors after more and more of the examples of its
  /// first episode, under the grammar's own parameters. Each run gets a hundredth of the budget.
  Pools(const Experiment& experiment, const RunSettings& settings, bool two_category,
        const Share& share);

  /// Samples these posteriors too.
  void sample(std::span<const Lesson> lessons, const Share& share);

  /// The lesson of an episode's first trials, under the grammar's own parameters and weights.
  [[nodiscard]] Lesson lesson(const Episode& episode, std::uint32_t trials, bool opposite) const;

  [[nodiscard]] const Pool& operator[](std::size_t design) const { return *pools_[design]; }
  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  /// Below this effective size, a posterior should be sampled afresh.
  [[nodiscard]] double wanted_size() const;
  /// How many posteriors have been sampled.
  [[nodiscard]] std::size_t runs() const { return runs_; }

 private:
  const Experiment* experiment_;
  RunSettings settings_;
  Lesson blank_;
  std::vector<std::shared_ptr<const Pool>> pools_;
  std::size_t runs_ = 0;
};

/// Throws the InputError for examples that no rule allows.
[[noreturn]] void refuse_examples(const Experiment& experiment);

/// A likelihood's statement with these values for its parameters.
Directive directive_of(const LikelihoodInfo& info, const ParameterValues& parameters);

/// Runs an engine on one lesson.
Posterior run_lesson(const Experiment& experiment, const Lesson& lesson, RunSettings settings,
                     const Share& share);

}  // namespace gramarye

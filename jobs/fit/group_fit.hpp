// One learner fitted to one group's responses, and scored on any that are held out.
#pragma once

#include <map>

#include "jobs/fit/plan.hpp"

namespace gramarye {

/// How far reweighting can be trusted at a fit's parameters, over its blocks.
struct SamplingEffort {
  Reliability worst;
  double median_size = HUGE_VAL;
  std::size_t blocks = 0;
  std::size_t untrusted_blocks = 0;

  void add(std::span<const Reliability> of_blocks);
};

struct GroupFit {
  Solution solution;
  /// Of the responses that it was fitted to.
  double log_likelihood = 0;
  double responses = 0;
  /// For each response in turn, the probability of choosing each class; and the same from a fit
  /// that did not see it, or NaN.
  std::vector<double> predicted;
  std::vector<double> held_out;
  double held_out_responses = 0;
  /// As weight_errors gives them, if they were asked for.
  std::optional<std::vector<double>> factor_errors;
  /// The log likelihood of each unit that was held out, by its number in Folds::unit_of.
  std::map<std::uint32_t, double> held_out_units;
  /// Whether its searches, those of the folds too, all reached a maximum, and it has all its
  /// errors.
  bool finished = true;
  SamplingEffort effort;
  /// How far the log likelihood of each replicate of the learner is from this one. Empty if the
  /// learner is exact, and none if there was no time to see.
  std::optional<std::vector<double>> replicate_gaps = std::vector<double>();

  [[nodiscard]] std::size_t free_count() const;
  [[nodiscard]] double aic() const;
  [[nodiscard]] double bic() const;
  [[nodiscard]] double held_out_log_likelihood() const;
};

/// The maximum for some responses, with the learner refreshed to suit it.
Solution find_maximum(const FitPlan& plan, Learner& learner, const Answers& answers,
                      Scheduler scheduler);

/// With `intervals`, the free parameters get those and their Monte Carlo errors.
GroupFit fit_group(const FitPlan& plan, std::size_t group, Learner& learner, bool intervals,
                   Scheduler scheduler);

}  // namespace gramarye

// What `fit` and `compare` are asked to do, and the first step of both: the experiment, people's
// responses to it, and which parameters are free.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/experiment/concepts.hpp"
#include "jobs/experiment/hold_out.hpp"
#include "jobs/fit/search.hpp"
#include "jobs/learners/rule_learner.hpp"

namespace gramarye {

struct FitRequest {
  RunSettings settings{.tolerance = kPoolTolerance};
  bool two_category = false;
  EpisodeOptions episodes;
  ResponseOptions responses;
  Choice choice = Choice::matching;
  /// What to fit besides eta and the likelihood's parameters, of which --set fixes any it names.
  std::vector<std::string> free;
  /// As Solution::factor_spread.
  double weight_spread = 1;
  /// Fit nothing at all.
  bool fixed = false;
  /// With `fixed`: predict every row, whether or not there are responses to score.
  bool predict_rows = false;
  HoldOutOptions hold_out;
  std::uint32_t permutations = 0;
  /// Error rates are averaged over the rows that agree in these columns.
  std::vector<std::string> curve;

  [[nodiscard]] bool fits_weights() const;
};

/// What --set said.
struct SetValues {
  /// As noise_parameters, with the values given.
  std::vector<FitParameter> noise = noise_parameters();
  std::vector<std::string> names;
};

/// Takes the parameters of the noise out of the overrides, since the likelihood has none of them.
SetValues take_noise(Overrides& overrides);

struct FitPlan {
  /// Throws InputError for a request that cannot work, before anything is sampled.
  FitPlan(ProblemRequest problem, FitRequest its_request);

  FitRequest request;
  SetValues set;
  std::shared_ptr<const Experiment> experiment;
  std::vector<Component> components;
  Concepts concepts;
  /// For each group; empty if rows are only to be predicted.
  std::vector<Answers> answers;
  /// Likewise; empty if nothing is held out.
  std::vector<Folds> folds;

  /// The choices that were made in reading the responses.
  std::vector<std::string> notes;
  /// Besides those of the problem.
  std::vector<std::string> warnings;

  /// The pools of every design, summed or with their first samples.
  [[nodiscard]] Pools make_pools(Scheduler scheduler) const;
  /// Where the search for a learner starts, with what is free marked so.
  [[nodiscard]] Solution start(const Learner& learner) const;
};

/// Throws InputError if --free names something that none of these plans has.
void check_free(std::span<const std::unique_ptr<const FitPlan>> plans);

/// Throws InputError if hypothesis sampling is asked for with noise that it does not have.
void check_noise(Choice choice, std::span<const FitParameter> noise);

}  // namespace gramarye

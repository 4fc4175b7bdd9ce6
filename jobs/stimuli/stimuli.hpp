// Which stimulus to show next. With one grammar, stimuli are ranked by what their labels would tell
// about the rule. With several models, by what a person's response would tell about which is right.
#pragma once

#include "jobs/fit/plan.hpp"

namespace gramarye {

struct StimuliRequest {
  RunSettings settings{.tolerance = kPoolTolerance};
  bool two_category = false;
  EpisodeOptions episodes;
  /// As --baselines.
  std::vector<std::string> baselines;
};

struct StimuliResult {
  /// The rows of an episode that no model can tell apart are one stimulus, named for the first.
  struct Stimulus {
    std::uint32_t episode = 0;
    std::uint32_t row = 0;
    /// Within its episode, from 1.
    std::size_t rank = 0;
    /// In bits.
    Estimate information;
    /// For each model, the probability of each class: that the rule gives it if there is one model,
    /// or else that a person chooses it.
    std::vector<std::vector<double>> probabilities;
  };

  /// Of the first grammar.
  Setup setup;
  StimuliRequest request;
  std::shared_ptr<const Experiment> experiment;
  std::vector<std::string> models;
  /// By episode, and then best first.
  std::vector<Stimulus> stimuli;
  bool converged = true;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  double seconds = 0;
};

/// One problem for each grammar, all with the same tables. Every row is a candidate, and is judged
/// after all the labels of its episode.
StimuliResult rank_stimuli(std::vector<ProblemRequest> problems, const StimuliRequest& request,
                           const Monitor& monitor);

}  // namespace gramarye

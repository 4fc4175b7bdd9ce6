// A learning curve: each trial's rows are predicted from the earlier trials alone, as a learner who
// answers before seeing the labels would.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/infer/predictions.hpp"

namespace gramarye {

struct CurveRequest {
  RunSettings settings;
  bool two_category = false;
};

struct CurveResult {
  struct Trial {
    /// Its rows in `predictions` are [first, last).
    std::size_t first = 0;
    std::size_t last = 0;
    /// Of this trial and all before it.
    std::optional<Estimate> log_evidence;
  };

  Setup setup;
  CurveRequest request;
  std::vector<Trial> trials;
  Predictions predictions;
  std::optional<Scores> scores;
  Stop stop = Stop::exact;
  bool converged = true;
  std::uint64_t steps = 0;
  double largest_mcse = 0;
  std::vector<std::string> warnings;
  double seconds = 0;
};

CurveResult learning_curve(const Problem& problem, const CurveRequest& request,
                           const Monitor& monitor = {});

}  // namespace gramarye

// Families of learning curves: for each concept of a table and each value of some likelihood
// parameters. Every point is a posterior of its own, but all are reweighted from one pool of rules,
// and only a point that the pool estimates badly is sampled afresh.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/infer/predictions.hpp"
#include "jobs/reweighting/pool.hpp"

namespace gramarye {

struct SweptParameter {
  std::string name;
  std::vector<double> values;
};

/// Reads NAME=VALUES: numbers and ranges of whole numbers, as in b=0.5,1..8.
SweptParameter parse_sweep(const std::string& text);

enum class CurveUnit {
  trial,  ///< each trial, predicted from the earlier ones
  block,  ///< every row, predicted from the earlier showings of the labelled ones
  whole,  ///< every row, predicted from all the labelled ones
};

struct SweepRequest {
  RunSettings settings;
  bool two_category = false;
  CurveUnit unit = CurveUnit::trial;
  std::uint32_t blocks = 1;
  /// Every combination of their values is taken, the last changing fastest.
  std::vector<SweptParameter> swept;
};

struct SweepResult {
  struct Point {
    /// The mean chance of a wrong answer on its labelled rows. NaN if no rule was valid.
    Estimate error;
    /// How many independent draws it is worth.
    double ess = 0;
    Doubt doubt = Doubt::none;
    Predictions predictions;
  };
  struct Series {
    /// Its cells in the columns of --concept; empty if there are none.
    std::string name;
    /// One for each swept parameter.
    std::vector<double> values;
    std::vector<Point> points;
  };

  Setup setup;
  SweepRequest request;
  /// By concept, then by values.
  std::vector<Series> curves;
  Stop stop = Stop::tolerance;
  bool converged = true;
  double largest_mcse = 0;
  double least_ess = 0;
  /// How many posteriors were sampled.
  std::size_t samples = 0;
  std::vector<std::string> warnings;
  double seconds = 0;
};

SweepResult sweep_curves(const Experiment& experiment, const SweepRequest& request,
                         const Monitor& monitor = {});

}  // namespace gramarye

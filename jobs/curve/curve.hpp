// Learning curves: rows are predicted from the earlier trials alone, as by a learner who answers
// before seeing the labels. There is a curve for each concept of a table and each value of some
// likelihood parameters, and each of its points is a posterior.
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

struct CurveRequest {
  RunSettings settings;
  bool two_category = false;
  EpisodeOptions episodes;
  CurveUnit unit = CurveUnit::trial;
  std::uint32_t blocks = 1;
  /// Every combination of their values is taken, the last changing fastest.
  std::vector<SweptParameter> swept;

  /// False for the one curve of a table's trials, which is shown in more detail.
  [[nodiscard]] bool is_family() const {
    return unit != CurveUnit::trial || !swept.empty() || !episodes.concepts.empty();
  }
};

struct CurveResult {
  struct Point {
    std::vector<Prediction> predictions;
    /// The mean over its labelled rows. NaN if no rule was valid.
    Estimate error{kUndefined, kUndefined};
    /// If it was reweighted: how many independent draws it is worth, and what is in doubt.
    double ess = kUndefined;
    Doubt doubt = Doubt::none;
    /// If not, and if it is a trial: the evidence of that trial and all before it.
    std::optional<Estimate> log_evidence;
  };
  struct Series {
    /// Its cells in the columns that name concepts; empty if there are none.
    std::string name;
    /// One for each swept parameter.
    std::vector<double> values;
    std::vector<Point> points;
  };

  Setup setup;
  CurveRequest request;
  /// By concept, then by values.
  std::vector<Series> curves;
  /// Of the one curve, unless it is a family.
  std::optional<Scores> scores;
  bool reweighted = false;
  /// Unless it was reweighted: the least exact of the engines that ran.
  Engine engine = Engine::exact;
  Stop stop = Stop::exact;
  bool converged = true;
  double largest_mcse = 0;
  double least_ess = kUndefined;
  /// The runs of an engine, and their steps unless they were reweighted.
  std::size_t runs = 0;
  std::uint64_t steps = 0;
  std::vector<std::string> warnings;
  double seconds = 0;
};

CurveResult learning_curves(const Experiment& experiment, const CurveRequest& request,
                            const Monitor& monitor = {});

}  // namespace gramarye

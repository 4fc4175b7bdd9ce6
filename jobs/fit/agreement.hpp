// A fitted model set against people: cell by cell, by calibration, and along learning curves.
#pragma once

#include "jobs/fit/group_fit.hpp"

namespace gramarye {

/// Responses that the model cannot tell apart: one row of counts or proportions, or the single
/// trials of a group on one object after the same examples.
struct ResponseCell {
  std::uint32_t episode = 0;
  std::uint32_t row = 0;
  bool held_out = false;
  double responses = 0;
  /// The share that chose the concept.
  double observed = 0;
  double predicted = 0;
};

/// With folds every response is in a cell twice: as fitted, and as held out.
std::vector<ResponseCell> make_cells(const FitPlan& plan, std::size_t group, const GroupFit& fit);

struct Agreement {
  /// The squared correlation; none if either side is constant.
  std::optional<double> r2;
  double rmsd = 0;
};

/// Over the cells that are held out, or those that are not, each counted alike.
Agreement agreement_of(std::span<const ResponseCell> cells, bool held_out);

struct FitScores {
  double log_likelihood = 0;
  double responses = 0;
  Agreement agreement;
};

struct FitQuality {
  FitScores fitted;
  std::optional<FitScores> held_out;
  std::size_t free_count = 0;
  double aic = 0;
  double bic = 0;
  /// The Monte Carlo error of the fitted log likelihood, if there was time to find it.
  std::optional<double> mcse;
  bool converged = true;
};

/// Of some groups' fits taken together, given all their cells.
FitQuality quality_of(std::span<const GroupFit> fits, std::span<const ResponseCell> cells);

/// Responses binned by their predicted probability (Fig. 13 of Goodman et al. 2008).
struct CalibrationBin {
  double predicted = 0;
  double observed = 0;
  double responses = 0;
};

std::vector<CalibrationBin> calibrate(const FitPlan& plan, std::span<const GroupFit> fits);

struct ErrorCurves {
  struct Point {
    /// Its cells in all but the last column, and in the last.
    std::string series;
    std::string x;
    ResponseCell errors;
  };
  std::vector<Point> points;
  Agreement agreement;
};

/// Error rates on the labelled rows, averaged over those that agree in the columns of --curve.
ErrorCurves error_curves(const FitPlan& plan, std::span<const GroupFit> fits);

}  // namespace gramarye

// A fitted model set against people: cell by cell, by calibration, and along learning curves.
#pragma once

#include "jobs/fit/group_fit.hpp"

namespace gramarye {

/// Responses that the model cannot tell apart: one row of counts or proportions, or the single
/// trials of a group on one object after the same examples. Choices among more than two classes
/// have a cell for each class.
struct ResponseCell {
  std::uint32_t episode = 0;
  std::uint32_t row = 0;
  bool held_out = false;
  std::uint32_t label = 1;
  double responses = 0;
  /// The share that chose the class `label`.
  double observed = 0;
  double predicted = 0;
};

/// Keeps `observed` and `predicted` as running means.
template <class Cell>
void add_to(Cell& cell, double yes, double no, double predicted) {
  cell.responses += yes + no;
  cell.observed += (yes - cell.observed * (yes + no)) / cell.responses;
  cell.predicted += (predicted - cell.predicted) * (yes + no) / cell.responses;
}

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

}  // namespace gramarye

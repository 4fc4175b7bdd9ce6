// People's error rates and a model's, averaged over the labelled rows that agree in the columns of
// --curve.
#pragma once

#include "jobs/fit/agreement.hpp"

namespace gramarye {

struct ErrorCurves {
  struct Point {
    /// Its cells in all but the last column, and in the last.
    std::string series;
    std::string x;
    ResponseCell errors;
    /// Of a hierarchical fit: where the error rate would lie 95% of the time, if the same people
    /// answered again.
    std::optional<double> low;
    std::optional<double> high;
  };
  std::vector<Point> points;
  Agreement agreement;
};

/// The points of the curves, as yet with no errors, and the point of each row.
struct CurveLayout {
  explicit CurveLayout(const FitPlan& plan);

  std::vector<ErrorCurves::Point> points;
  /// For each of the problem's rows; kMissing for one with no label or no response.
  std::vector<std::uint32_t> point_of_row;
};

ErrorCurves error_curves(const FitPlan& plan, const CurveLayout& layout,
                         std::span<const GroupFit> fits);

}  // namespace gramarye

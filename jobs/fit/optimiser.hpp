// A local maximum within bounds, by L-BFGS. NLopt stays behind this header.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace gramarye {

struct LocalSearch {
  /// It fills in the slope unless that is empty.
  std::function<double(std::span<const double> point, std::span<double> slope)> objective;
  std::vector<double> low;
  std::vector<double> high;
  /// A step that gains less than this ends the search.
  double tolerance = 0;
  /// Asked after each evaluation.
  std::function<bool()> stopped;
};

struct LocalMaximum {
  /// The best that was seen.
  std::vector<double> point;
  double value = 0;
  /// False if the search was stopped, or was still rising when its evaluations ran out.
  bool reached = false;
};

LocalMaximum climb_from(std::vector<double> start, const LocalSearch& search);

}  // namespace gramarye

// Objects as points in a space, for the learners that judge by similarity.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "data/dataset.hpp"

namespace gramarye {

/// An object's category, or its place in a range from 0 to 1, on each feature; NaN if missing.
inline std::vector<double> coordinates(const Objects& objects, std::uint32_t row) {
  std::vector<double> point;
  for (const Feature& feature : objects.features) {
    const std::uint32_t code = feature.codes[row];
    if (code == kMissing || feature.categorical) {
      point.push_back(code == kMissing ? NAN : static_cast<double>(code));
      continue;
    }
    const double range = feature.numbers.back() - feature.numbers.front();
    point.push_back(range > 0 ? (feature.numbers[code] - feature.numbers.front()) / range : 0);
  }
  return point;
}

/// Between two coordinates. Unlike categories are 1 apart, and a missing value is like any other.
inline double distance_between(double a, double b) {
  const double gap = std::abs(a - b);
  return gap > 0 ? std::min(gap, 1.0) : 0;
}

}  // namespace gramarye

#include "core/ladder.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye::core {
double tune(const char* name, double fallback);
namespace {

constexpr double kMostIntervals = 40;

}  // namespace

Ladder initial_ladder(double spread) {
  const double lowest = 1 / std::max(spread, 2.0);
  const int intervals =
      static_cast<int>(std::min(std::ceil(-std::log2(lowest)), kMostIntervals - 1));
  Ladder ladder{0};
  for (int i = intervals; i >= 0; --i) ladder.push_back(std::pow(lowest, 1.0 * i / intervals));
  return ladder;
}

Ladder adapt_ladder(const Ladder& ladder, std::span<const double> rejection) {
  // The barrier up to each rung. The small addition keeps it strictly rising.
  std::vector<double> barrier{0};
  for (const double rate : rejection) barrier.push_back(barrier.back() + rate + 1e-3);
  const int intervals = static_cast<int>(
      std::clamp(std::ceil(barrier.back() / tune("REJ", 0.7)), 2.0, kMostIntervals));

  Ladder adapted{0};
  std::size_t below = 0;
  for (int i = 1; i < intervals; ++i) {
    const double height = barrier.back() * i / intervals;
    while (barrier[below + 1] < height) ++below;
    const double share = (height - barrier[below]) / (barrier[below + 1] - barrier[below]);
    const double low = ladder[below];
    const double high = ladder[below + 1];
    adapted.push_back(low == 0 ? share * high : low * std::pow(high / low, share));
  }
  adapted.push_back(1);
  return adapted;
}

}  // namespace gramarye::core

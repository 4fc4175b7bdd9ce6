#include "core/engines/ladder.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye::core {
namespace {

constexpr double kMostIntervals = 40;
/// The share of swaps that may be rejected. Fewer rungs with more moves each beat the usual half.
constexpr double kRejection = 0.7;

}  // namespace

Ladder initial_ladder(double spread) {
  const double lowest = 1 / std::max(spread, 2.0);
  const int intervals =
      static_cast<int>(std::min(std::ceil(-std::log2(lowest)), kMostIntervals - 1));
  Ladder ladder{{0}};
  for (int i = intervals; i >= 0; --i)
    ladder.powers.push_back(std::pow(lowest, 1.0 * i / intervals));
  return ladder;
}

Ladder adapt_ladder(const Ladder& ladder, std::span<const double> rejection) {
  // The communication barrier up to each rung: the sum of the rejection rates below it. The small
  // addition keeps it strictly rising.
  std::vector<double> barrier{0};
  for (const double rate : rejection) barrier.push_back(barrier.back() + rate + 1e-3);
  const int intervals =
      static_cast<int>(std::clamp(std::ceil(barrier.back() / kRejection), 2.0, kMostIntervals));

  // Over a low barrier fresh trees arrive from the prior in a few swaps, and moves add little. Over
  // a high one they are rare, and the top rung does best by moving on its own.
  const double top_moves = std::clamp(std::exp(2.2 * barrier.back()), 2.0, 100.0);
  Ladder adapted{
      {0}, static_cast<int>(std::clamp(top_moves / 4, 1.0, 8.0)), static_cast<int>(top_moves)};
  std::size_t below = 0;
  for (int i = 1; i < intervals; ++i) {
    const double height = barrier.back() * i / intervals;
    while (barrier[below + 1] < height) ++below;
    const double share = (height - barrier[below]) / (barrier[below + 1] - barrier[below]);
    const double low = ladder.powers[below];
    const double high = ladder.powers[below + 1];
    adapted.powers.push_back(low == 0 ? share * high : low * std::pow(high / low, share));
  }
  adapted.powers.push_back(1);
  return adapted;
}

}  // namespace gramarye::core

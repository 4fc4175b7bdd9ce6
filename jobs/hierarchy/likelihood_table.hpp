// One person's log likelihood as a function of a few parameters. A sampler asks for it millions of
// times, so it is computed once on a grid, and read off by cubic interpolation. The grid is finest
// where the function curves and is near its peak.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

namespace gramarye {

inline constexpr std::size_t kMostTableAxes = 4;

struct TableAxis {
  /// Beyond these the function is taken to be level.
  double low = 0;
  double high = 1;
  /// The widest gap to start from.
  double step = 1;
  /// Near the peak, a gap is halved until the old grid would have been this close at its middle.
  /// The new one is then some 16 times closer.
  double tolerance = 0.1;
};

struct LikelihoodTable {
  /// The four nodes of an axis that a position is read from, and their weights.
  struct Stencil {
    std::size_t first = 0;
    std::array<double, 4> weights{};
  };

  /// Each axis has at least four, ascending.
  std::vector<std::vector<double>> nodes;
  /// The last axis changes fastest.
  std::vector<double> values;

  [[nodiscard]] Stencil stencil(std::size_t axis, double position) const;
  /// With a stencil for each axis.
  [[nodiscard]] double at(std::span<const Stencil> stencils) const;
  [[nodiscard]] double at(std::span<const double> point) const;
};

/// `function` is called with the last axis changing fastest. After `stopped` the grid gets no
/// finer.
LikelihoodTable tabulate(std::span<const TableAxis> axes,
                         const std::function<double(std::span<const double>)>& function,
                         const std::function<bool()>& stopped);

}  // namespace gramarye

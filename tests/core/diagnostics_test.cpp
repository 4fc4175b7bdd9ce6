#include "core/summaries/diagnostics.hpp"

#include <cmath>
#include <cstdint>

#include <doctest/doctest.h>

using namespace gramarye::core;

namespace {

/// Autoregressive chains, each shifted and stretched by its number, and rounded if `levels` is set.
struct Case {
  int chains;
  int draws;
  double correlation;
  double shift;
  double stretch;
  double levels;
  /// From `rhat` and `ess` of ArviZ 0.23.4, with their default methods, on the same numbers.
  double rhat;
  double ess;
};

Traces traces_of(const Case& example) {
  std::uint64_t state = 12345;
  Traces traces(example.chains);
  for (int chain = 0; chain < example.chains; ++chain) {
    double x = 0;
    for (int i = 0; i < example.draws; ++i) {
      state = state * 48271 % 2147483647;
      x = example.correlation * x + (static_cast<double>(state) / 2147483647 - 0.5);
      const double value = x * (1 + example.stretch * chain) + example.shift * chain;
      traces[chain].push_back(example.levels > 0 ? std::floor(value * example.levels) : value);
    }
  }
  return traces;
}

}  // namespace

TEST_CASE("R-hat and the effective sample size agree with ArviZ") {
  const std::vector<Case> cases{
      {4, 1000, 0, 0, 0, 0, 0.9999070722, 3818.929128},
      {4, 1000, 0.9, 0, 0, 0, 1.011372147, 255.982543},
      {4, 501, 0.5, 0.2, 0, 0, 1.223299788, 14.42735404},
      {2, 400, 0.3, 0, 2, 0, 1.269916794, 525.566759},
      {4, 1000, 0.95, 0, 0, 2, 1.022018595, 129.0740635},
      {3, 200, -0.6, 0, 0, 0, 0.9976288912, 1666.89075},
      {4, 9, 0.5, 0, 0, 0, 1.872647065, 48.16479931},
      {4, 100, 0.999, 1, 0, 0, 2.361830305, 5.365558907},
  };
  for (const Case& example : cases) {
    INFO(example.chains, " chains of ", example.draws, ", correlation ", example.correlation);
    CHECK(rank_rhat(traces_of(example)) == doctest::Approx(example.rhat).epsilon(1e-7));
    CHECK(bulk_ess(traces_of(example)) == doctest::Approx(example.ess).epsilon(1e-7));
  }
}

TEST_CASE("chains that sit still agree only if they sit on one value") {
  const std::vector<double> ones(8, 1);
  const std::vector<double> twos(8, 2);
  CHECK(rank_rhat({ones, ones}) == 1);
  CHECK(bulk_ess({ones, ones}) == 16);
  CHECK(std::isinf(rank_rhat({ones, twos})));
}

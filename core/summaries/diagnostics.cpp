#include "core/summaries/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include <boost/math/special_functions/erf.hpp>

#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance(const std::vector<double>& values) {
  if (std::ranges::min(values) == std::ranges::max(values)) return 0;
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum / static_cast<double>(values.size() - 1);
}

/// Each chain's halves as chains of their own, so that a trend shows as disagreement.
Traces split(const Traces& chains) {
  Traces halves;
  for (const std::vector<double>& chain : chains) {
    const auto half = static_cast<std::ptrdiff_t>(chain.size() / 2);
    halves.emplace_back(chain.begin(), chain.begin() + half);
    halves.emplace_back(chain.end() - half, chain.end());
  }
  return halves;
}

/// Replaces each draw by the normal quantile of its rank; ties share their mean rank.
Traces normalise(Traces chains) {
  std::vector<std::pair<double, double*>> draws;
  for (std::vector<double>& chain : chains) {
    for (double& draw : chain) draws.emplace_back(draw, &draw);
  }
  std::ranges::sort(draws, {}, [](const auto& draw) { return draw.first; });
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  for (std::size_t begin = 0, end = 0; begin < draws.size(); begin = end) {
    while (end < draws.size() && draws[end].first == draws[begin].first) ++end;
    const double rank = static_cast<double>(begin + end + 1) / 2;
    const double share = (rank - 0.375) / (static_cast<double>(draws.size()) + 0.25);
    const double z = std::numbers::sqrt2 * boost::math::erf_inv(2 * share - 1, InDoubles());
    for (std::size_t i = begin; i < end; ++i) *draws[i].second = z;
  }
  return chains;
}

/// Distances from the median.
Traces fold(Traces chains) {
  std::vector<double> all;
  for (const std::vector<double>& chain : chains) append(all, chain);
  std::ranges::sort(all);
  const double median = (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
  for (std::vector<double>& chain : chains) {
    for (double& draw : chain) draw = std::abs(draw - median);
  }
  return chains;
}

struct Variances {
  double within;
  /// The estimate of the posterior variance that also counts differences between chains.
  double pooled;
};

Variances variances(const Traces& chains) {
  const auto length = static_cast<double>(chains[0].size());
  const double within = mean(transformed(chains, variance));
  return {within, within * (length - 1) / length + variance(transformed(chains, mean))};
}

double rhat(const Traces& chains) {
  const auto [within, pooled] = variances(chains);
  if (within > 0) return std::sqrt(pooled / within);
  return pooled > 0 ? std::numeric_limits<double>::infinity() : 1;
}

}  // namespace

double rank_rhat(const Traces& chains) {
  const Traces halves = split(chains);
  return std::max(rhat(normalise(halves)), rhat(normalise(fold(halves))));
}

double bulk_ess(const Traces& chains) {
  Traces halves = normalise(split(chains));
  const std::size_t length = halves[0].size();
  const auto draws = static_cast<double>(length * halves.size());
  const Variances spread = variances(halves);
  if (spread.pooled == 0) return draws;
  for (std::vector<double>& chain : halves) {
    const double centre = mean(chain);
    for (double& draw : chain) draw -= centre;
  }
  const auto correlation = [&](std::size_t lag) {
    double sum = 0;
    for (const std::vector<double>& chain : halves) {
      for (std::size_t i = lag; i < length; ++i) sum += chain[i] * chain[i - lag];
    }
    return lag == 0 ? 1 : 1 - (spread.within - sum / draws) / spread.pooled;
  };

  // Geyer's initial monotone sequence: sum pairs of lags while they are positive, never rising.
  double time = -1;
  double last_pair = std::numeric_limits<double>::infinity();
  for (std::size_t lag = 0;; lag += 2) {
    const double even = correlation(lag);
    const double pair = even + correlation(lag + 1);
    if (pair <= 0 || lag + 4 >= length) {
      if (even > 0 || pair >= 0) time += even;
      break;
    }
    last_pair = std::min(last_pair, pair);
    time += 2 * last_pair;
  }
  return draws / std::max(time, 1 / std::log10(draws));
}

}  // namespace gramarye::core

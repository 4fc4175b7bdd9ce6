// A G-test. Each output that is expected at least once is a bin, and all others share one.
#include "semantics/likelihoods/goodness_of_fit.hpp"

#include <map>

namespace gramarye {

bool look_like_draws(std::span<const OpenLikelihood::Target> targets, const Outputs& outputs,
                     const Type& type) {
  // This share of the labels may be noise.
  constexpr double kStray = 0.03;
  double labels = 0;
  double binned = 0;
  double bins = 0;
  double half_g = 0;
  double unexplained = 0;
  const auto add_bin = [&](double seen, double expected) {
    if (seen > 0) half_g += seen * std::log(seen / expected);
  };
  std::vector<double> scratch;
  for (const OpenLikelihood::Target& target : targets) {
    std::map<std::vector<double>, double> counts;
    for (const auto& label : target.labels) counts[label.items] += label.count;
    double seen_in_rest = target.count;
    double expected_in_rest = target.count;
    double cut_off = 1;
    unexplained += target.count;
    for (const auto& [cell, probability] : outputs.distributions[target.object]) {
      const Sequence output = sequence_of(cell, type, *outputs.strings, scratch);
      cut_off -= probability;
      if (!output) continue;
      const double seen = counts[{output->begin(), output->end()}];
      const double expected = (1 - kStray) * probability * target.count;
      unexplained -= seen;
      if (expected < 1) continue;
      add_bin(seen, expected);
      ++bins;
      binned += seen;
      seen_in_rest -= seen;
      expected_in_rest -= expected;
    }
    add_bin(seen_in_rest, expected_in_rest);
    unexplained -= 2 * std::min(cut_off, 0.1) * target.count;
    labels += target.count;
  }
  // Half of G has a mean, and a variance, of half the number of bins.
  const double most = bins / 2 + 3 * std::sqrt(bins / 2) + kStray * labels;
  return 2 * binned >= labels && unexplained <= kStray * labels && half_g <= most;
}

}  // namespace gramarye

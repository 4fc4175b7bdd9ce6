#include "jobs/learners/metropolis_levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "semantics/columnar/kernels.hpp"

namespace gramarye {

MetropolisLevels::MetropolisLevels(std::span<const double> prior)
    : prior_(prior),
      level_of_(prior.size()),
      logs_{0},
      masses_{std::accumulate(prior.begin(), prior.end(), 0.0)} {}

std::vector<std::uint32_t> MetropolisLevels::sort_levels(std::span<const double> candidates) {
  constexpr double kRounding = 1e-9;
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t i = 0; i < candidates.size(); ++i) {
    if (!std::isnan(candidates[i])) order.emplace_back(candidates[i], i);
  }
  std::ranges::sort(order);
  std::vector<std::uint32_t> levels(candidates.size());
  logs_.clear();
  for (const auto& [log, candidate] : order) {
    if (logs_.empty() || log > logs_.back() + kRounding) logs_.push_back(log);
    levels[candidate] = static_cast<std::uint32_t>(logs_.size() - 1);
  }
  masses_.assign(logs_.size(), -0.0);
  return levels;
}

void MetropolisLevels::set_log_likelihoods(std::span<const double> logs) {
  level_of_ = sort_levels(logs);
  for (std::size_t rule = 0; rule < prior_.size(); ++rule) masses_[level_of_[rule]] += prior_[rule];
}

void MetropolisLevels::add_where(const Word* bits, double term) {
  std::vector<double> candidates;
  for (std::size_t level = 0; level < logs_.size(); ++level) {
    const double log = std::signbit(masses_[level]) ? NAN : logs_[level];
    candidates.insert(candidates.end(), {log, log + term});
  }
  const std::vector<std::uint32_t> levels = sort_levels(candidates);
  for (std::size_t rule = 0; rule < prior_.size(); ++rule) {
    std::uint32_t& level = level_of_[rule];
    level = levels[2 * level + static_cast<std::uint32_t>(bit_at(bits, rule))];
    masses_[level] += prior_[rule];
  }
}

// A step from a level is accepted with the chance `above + below`: the prior of the likelier rules,
// and that of the others, each times its likelihood over this one's. The rest of the result is a
// sum over the sampler's eigenvectors, of which there is one for each level.
void MetropolisLevels::advance(double steps, std::span<double> held) const {
  const std::size_t count = logs_.size();
  const double total = std::accumulate(masses_.begin(), masses_.end(), 0.0);
  std::vector<double> at_level(count + 1);
  for (std::size_t rule = 0; rule < held.size(); ++rule) at_level[level_of_[rule]] += held[rule];
  std::vector<double> ratios(count + 1);
  std::vector<double> below(count);
  std::vector<double> up_to(count);
  for (std::size_t j = 0; j < count; ++j) {
    ratios[j] = j > 0 ? std::exp(logs_[j - 1] - logs_[j]) : 0;
    below[j] = (j > 0 ? below[j - 1] * ratios[j] : 0) + masses_[j] / total;
    up_to[j] = (j > 0 ? up_to[j - 1] : 0) + at_level[j];
  }
  // The chance of never moving from each level, and that of arriving there for each unit of prior.
  std::vector<double> stays(count + 1, 1);
  std::vector<double> arrives(count);
  double above = 0;
  double from_lower = 0;
  double from_higher = 0;
  const auto flushed = [](double value) { return value < kLeastScaled ? 0 : value; };
  for (std::size_t j = count; j-- > 0;) {
    stays[j] = flushed(std::exp(-steps * (above + below[j])));
    above += masses_[j] / total;
    const double ratio = ratios[j + 1];
    const double rate = steps * (1 - ratio);
    const double gap = below[j] > kLeastScaled ? -std::expm1(-rate * below[j]) / below[j] : rate;
    from_higher = flushed(ratio * (at_level[j + 1] * from_lower + from_higher));
    from_lower = flushed(ratio * from_lower + stays[j + 1] * gap);
    arrives[j] = (from_lower * up_to[j] + from_higher) / total;
  }
  for (std::size_t rule = 0; rule < held.size(); ++rule) {
    const std::uint32_t level = level_of_[rule];
    held[rule] = flushed(stays[level] * held[rule] + arrives[level] * prior_[rule]);
  }
}

}  // namespace gramarye

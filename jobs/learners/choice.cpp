#include "jobs/learners/choice.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/log_sum.hpp"

namespace gramarye {
namespace {

/// No response is taken as less probable than this, so that every fit is finite.
constexpr double kRarest = 1e-12;

double inside_range(double probability) { return std::clamp(probability, kRarest, 1 - kRarest); }

double sharpened(double inside, double gamma) {
  if (gamma == 1) return inside;
  const double belief = inside_range(inside);
  return 1 / (1 + std::pow((1 - belief) / belief, gamma));
}

double probability_slope(const Noise& noise, double inside) {
  if (noise.gamma == 1) return 1 - 2 * noise.eta;
  const double sharp = sharpened(inside, noise.gamma);
  const double belief = inside_range(inside);
  return (1 - 2 * noise.eta) * noise.gamma * sharp * (1 - sharp) / (belief * (1 - belief));
}

double fit_one_rule(std::span<const double> disagreements, double eta,
                    std::vector<double>* slopes) {
  const double log_wrong = std::log(inside_range(eta));
  const double log_right = std::log1p(-eta);
  const auto log_given = [&](std::size_t count) {
    return static_cast<double>(count) * log_wrong +
           static_cast<double>(disagreements.size() - 1 - count) * log_right;
  };
  LogSum sum;
  for (std::size_t count = 0; count < disagreements.size(); ++count) {
    if (disagreements[count] > 0) sum.add(std::log(disagreements[count]) + log_given(count));
  }
  for (std::size_t count = 0; slopes != nullptr && count < disagreements.size(); ++count) {
    slopes->push_back(disagreements[count] > 0 ? std::exp(log_given(count) - sum.log()) : 0);
  }
  return sum.log();
}

}  // namespace

double Noise::probability(double inside) const {
  return (1 - 2 * eta) * sharpened(inside, gamma) + 2 * eta * bias;
}

std::vector<FitParameter> noise_parameters() {
  return {{"eta", 0.1, 0, 0.5, true}, {"bias", 0.5, 0, 1}, {"gamma", 1, 0.1, 10}};
}

double response_fit(Tallying tallying, const Response& response, double probability) {
  const double p = inside_range(probability);
  if (tallying == Tallying::proportions) return -(p - response.yes) * (p - response.yes);
  return (response.yes > 0 ? response.yes * std::log(p) : 0) +
         (response.no > 0 ? response.no * std::log(1 - p) : 0);
}

std::vector<double> block_fits(const Answers& answers, const Beliefs& beliefs, const Noise& noise,
                               Beliefs* slopes) {
  if (slopes != nullptr) {
    *slopes = {std::vector<double>(beliefs.inside.size()),
               std::vector<std::vector<double>>(beliefs.disagreements.size())};
  }
  const bool squares = answers.tallying == Tallying::proportions;
  std::vector<double> fits(answers.blocks.size());
  for (std::size_t at = 0; at < fits.size(); ++at) {
    const ResponseBlock& block = answers.blocks[at];
    if (!beliefs.disagreements.empty() && block.size() > 0) {
      fits[at] = fit_one_rule(beliefs.disagreements[at], noise.eta,
                              slopes != nullptr ? &slopes->disagreements[at] : nullptr);
      continue;
    }
    for (std::size_t i = block.first; i < block.last; ++i) {
      const double yes = answers.responses[i].yes;
      const double no = answers.responses[i].no;
      const double p = inside_range(noise.probability(beliefs.inside[i]));
      fits[at] += response_fit(answers.tallying, answers.responses[i], p);
      if (slopes == nullptr) continue;
      slopes->inside[i] = (squares ? 2 * (yes - p) : yes / p - no / (1 - p)) *
                          probability_slope(noise, beliefs.inside[i]);
    }
  }
  return fits;
}

double error_variance(double count, double fit) { return std::max(kRarest, -fit / count); }

double normal_log_likelihood(double count, double fit, double variance) {
  return (fit / variance - count * std::log(2 * std::numbers::pi * variance)) / 2;
}

double log_likelihood(const Answers& answers, const Beliefs& beliefs, const Noise& noise,
                      Beliefs* slopes) {
  const std::vector<double> fits = block_fits(answers, beliefs, noise, slopes);
  const double fit = std::accumulate(fits.begin(), fits.end(), 0.0);
  if (answers.tallying != Tallying::proportions) return fit;
  const double variance = error_variance(answers.total(), fit);
  if (slopes != nullptr) {
    for (double& slope : slopes->inside) slope /= 2 * variance;
  }
  return normal_log_likelihood(answers.total(), fit, variance);
}

}  // namespace gramarye

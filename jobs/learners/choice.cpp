#include "jobs/learners/choice.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/log_sum.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

double inside_range(double probability) { return std::clamp(probability, kRarest, 1 - kRarest); }

double sharpened(std::span<const double> chances, std::size_t label, double gamma) {
  if (gamma == 1) return chances[label];
  const double own = inside_range(chances[label]);
  return 1 /
         total_of(chances, [&](double each) { return std::pow(inside_range(each) / own, gamma); });
}

/// Sets the slope in each chance, given that in the probability of choosing `label`.
void set_slopes(const Noise& noise, std::span<const double> chances, std::size_t label,
                double by_probability, std::span<double> slopes) {
  const double by_sharpened = by_probability * (1 - guessing(noise.eta, chances.size()));
  if (noise.gamma == 1) {
    slopes[label] = by_sharpened;
    return;
  }
  const double by_log = by_sharpened * noise.gamma * sharpened(chances, label, noise.gamma);
  for (std::size_t i = 0; i < chances.size(); ++i) {
    slopes[i] = by_log * ((i == label ? 1 : 0) - sharpened(chances, i, noise.gamma)) /
                inside_range(chances[i]);
  }
}

double fit_one_rule(std::span<const double> disagreements, double eta, std::size_t classes,
                    std::vector<double>* slopes) {
  const double log_wrong = std::log(inside_range(eta) / static_cast<double>(classes - 1));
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

double guessing(double eta, std::size_t classes) {
  return std::min(1.0, eta * static_cast<double>(classes) / static_cast<double>(classes - 1));
}

double Noise::probability(std::span<const double> chances, std::size_t label) const {
  const std::size_t classes = chances.size();
  const double guess = classes > 2  ? 1 / static_cast<double>(classes)
                       : label == 1 ? bias
                                    : 1 - bias;
  const double share = guessing(eta, classes);
  return (1 - share) * sharpened(chances, label, gamma) + share * guess;
}

std::vector<double> Noise::probabilities(std::span<const double> chances,
                                         std::size_t classes) const {
  std::vector<double> all(chances.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = probability(chances.subspan(i - i % classes, classes), i % classes);
  }
  return all;
}

std::vector<FitParameter> noise_parameters(std::size_t classes) {
  const double by_guessing = 1 - 1 / static_cast<double>(classes);
  return {{"eta", 0.1, 0, by_guessing, true, {0, by_guessing}},
          {"bias", 0.5, 0, 1, false, {0, 1}},
          {"gamma", 1, 0.1, 10}};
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
    *slopes = {std::vector<double>(beliefs.chances.size()),
               std::vector<std::vector<double>>(beliefs.disagreements.size())};
  }
  const bool squares = answers.tallying == Tallying::proportions;
  std::vector<double> fits(answers.blocks.size());
  for (std::size_t at = 0; at < fits.size(); ++at) {
    const ResponseBlock& block = answers.blocks[at];
    if (!beliefs.disagreements.empty() && block.size() > 0) {
      fits[at] = fit_one_rule(beliefs.disagreements[at], noise.eta, answers.classes,
                              slopes != nullptr ? &slopes->disagreements[at] : nullptr);
      continue;
    }
    for (std::size_t i = block.first; i < block.last; ++i) {
      const auto [row, object, yes, no, label] = answers.responses[i];
      const auto chances = std::span(beliefs.chances).subspan(i * answers.classes, answers.classes);
      const double p = inside_range(noise.probability(chances, label));
      fits[at] += response_fit(answers.tallying, answers.responses[i], p);
      if (slopes == nullptr) continue;
      set_slopes(noise, chances, label, squares ? 2 * (yes - p) : yes / p - no / (1 - p),
                 std::span(slopes->chances).subspan(i * answers.classes));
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
    for (double& slope : slopes->chances) slope /= 2 * variance;
  }
  return normal_log_likelihood(answers.total(), fit, variance);
}

}  // namespace gramarye

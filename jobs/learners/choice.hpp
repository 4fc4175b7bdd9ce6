// From beliefs to the probability of people's responses.
#pragma once

#include <vector>

#include "jobs/learners/learner.hpp"

namespace gramarye {

/// Each response is drawn afresh from the posterior, or all those of one block follow one rule
/// that is drawn from it. On average the two are the same.
enum class Choice { matching, sampling };

/// No response is taken as less probable than this, so that every fit is finite.
inline constexpr double kRarest = 1e-12;

/// The share of responses that are guesses, if this share are not what was meant.
double guessing(double eta, std::size_t classes);

struct Noise {
  /// With an even `bias`, the probability of giving an answer that one does not mean.
  double eta = 0;
  /// Of two classes: a share 2 * eta of responses are guesses, and this share of those choose the
  /// concept. Guesses among more classes are even.
  double bias = 0.5;
  /// Above 1, beliefs are pushed towards certainty.
  double gamma = 1;

  /// Of choosing one class, given the belief that the object is in each.
  [[nodiscard]] double probability(std::span<const double> chances, std::size_t label) const;
  /// The same of every class, for each response that Beliefs::chances has.
  [[nodiscard]] std::vector<double> probabilities(std::span<const double> chances,
                                                  std::size_t classes) const;
};

/// Those of Noise, in its order, with the values to start from. Only eta is free.
std::vector<FitParameter> noise_parameters(std::size_t classes = 2);

/// The log likelihood of a response, given the probability of choosing its label. It has no
/// binomial coefficient, so that counts and single trials give the same. For a bare proportion it
/// is minus the squared error.
double response_fit(Tallying tallying, const Response& response, double probability);

/// The same for each block's responses together. Beliefs that have disagreements are taken as
/// hypothesis sampling. `slopes` gets the sum's slope in each belief.
std::vector<double> block_fits(const Answers& answers, const Beliefs& beliefs, const Noise& noise,
                               Beliefs* slopes = nullptr);

/// The log likelihood of all the responses. Bare proportions have normal errors of the variance
/// that fits best.
double log_likelihood(const Answers& answers, const Beliefs& beliefs, const Noise& noise,
                      Beliefs* slopes = nullptr);

/// That variance, given some proportions' sum of block_fits.
double error_variance(double count, double fit);
/// The log likelihood of some bare proportions, given their sum of block_fits.
double normal_log_likelihood(double count, double fit, double variance);

}  // namespace gramarye

// Which rule a person holds, as far as their responses so far can tell: the forward pass of a
// hidden Markov model.
#pragma once

#include "jobs/learners/choice.hpp"
#include "jobs/learners/extension_posterior.hpp"

namespace gramarye {

class HeldRuleFilter {
 public:
  /// `start` has the distribution of the rule before any trial.
  HeldRuleFilter(ExtensionPosterior start, double eta);

  /// Of each of a component's rules.
  [[nodiscard]] std::span<double> held(std::size_t component) {
    return held_.part(held_.probabilities, component);
  }

  /// The probability of choosing each class for an object, noise included.
  const std::vector<double>& predict(std::uint32_t object);
  /// Takes in one person's response to the object that was last predicted.
  void observe(const Response& response);

 private:
  /// That of a response, from a learner who means its label with this chance.
  [[nodiscard]] double probability_of(const Response& response, double meant) const;

  ExtensionPosterior held_;
  /// The share of responses that are guesses.
  double guessing_;
  /// The sum of each component's probabilities.
  std::vector<double> totals_;
  /// For the last object: the chance that each component's rule holds, and the prediction.
  std::vector<double> holding_;
  std::vector<double> predicted_;
};

}  // namespace gramarye

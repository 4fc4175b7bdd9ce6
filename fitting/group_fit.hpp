// One learner fitted to one group's responses, and scored on any that are held out.
#pragma once

#include "fitting/plan.hpp"

namespace gramarye {

struct GroupFit {
  Solution solution;
  /// Of the responses that it was fitted to.
  double log_likelihood = 0;
  double responses = 0;
  /// For each response, the probability of choosing the concept; and the same from a fit that did
  /// not see it, or NaN.
  std::vector<double> predicted;
  std::vector<double> held_out;
  /// The held-out log likelihood in parts that are about independent: episodes, or else folds.
  std::vector<double> held_out_parts;
  double least_held_out_size = HUGE_VAL;

  [[nodiscard]] std::size_t free_count() const;
  [[nodiscard]] double aic() const;
  [[nodiscard]] double bic() const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(solution.parameters, solution.log_factors, log_likelihood, responses, predicted,
            held_out, held_out_parts, least_held_out_size);
  }
};

template <class Archive>
void serialize(Archive& archive, FitParameter& parameter) {
  auto& [name, value, least, most, free, low, high] = parameter;
  archive(name, value, least, most, free, low, high);
}

/// Throws InputError if some group has too little to hold any out.
void check_holding_out(const FitPlan& plan);

/// What is held out is whole concepts if the group has several, else episodes, else stimuli.
GroupFit fit_group(const FitPlan& plan, std::size_t group, Learner& learner, bool intervals,
                   const Share& share);

}  // namespace gramarye

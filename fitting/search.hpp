// Maximum likelihood for one learner and one set of responses. A parameter is searched on a log
// scale that is shifted to include the lower end of its range, where per-person fits often land.
#pragma once

#include <vector>

#include "fitting/choice.hpp"

namespace gramarye {

/// A candidate fit.
struct Solution {
  /// The learner's parameters, then those of Noise.
  std::vector<FitParameter> parameters;
  std::vector<double> log_factors;
  /// The standard deviation of the normal prior on each of those.
  double factor_spread = 1;

  [[nodiscard]] Guess guess() const;
  [[nodiscard]] Noise noise() const;
  /// How many of the parameters are the learner's.
  [[nodiscard]] std::size_t own() const;

  /// A parameter on the scale of the search.
  [[nodiscard]] double coordinate(std::size_t parameter) const;
  /// Kept within its range.
  void move_to(std::size_t parameter, double coordinate);
  [[nodiscard]] std::pair<double, double> range(std::size_t parameter) const;
};

/// All that it is given must outlive it.
class Search {
 public:
  Search(const Learner& learner, const Answers& answers, Choice choice, const Share& share)
      : learner_(learner), answers_(answers), choice_(choice), share_(share) {}

  /// Remembers recent beliefs, so that changing only the noise is cheap.
  double log_likelihood(const Solution& solution, Beliefs* slopes = nullptr);

  /// Tries each of the learner's free parameters across its range, and keeps the best.
  void survey(Solution& solution);
  /// Climbs to a maximum in the free parameters and, if `weights`, in those too.
  double climb(Solution& solution, bool weights);

  [[nodiscard]] bool interrupted() const;

 private:
  double climb_in(Solution& solution, std::span<const std::size_t> free, bool weights);
  double objective(Solution& solution, std::span<const std::size_t> free, bool weights,
                   std::span<double> slope);

  const Learner& learner_;
  const Answers& answers_;
  Choice choice_;
  const Share& share_;
  std::vector<std::pair<Guess, Beliefs>> recent_;
};

/// The indices of the free parameters.
std::vector<std::size_t> free_parameters(const Solution& solution);

/// Sets the ends of each free parameter's 95% profile-likelihood interval, with the weights held.
/// An end at the limit of the range means that the responses set none. Returns the learner's
/// guesses at those ends that are far from the solution.
std::vector<Guess> add_intervals(Search& search, Solution& solution);

}  // namespace gramarye

// Maximum likelihood for one learner and one set of responses. A parameter is searched on a log
// scale that is shifted to include the lower end of its range, where per-person fits often land.
#pragma once

#include <vector>

#include "jobs/learners/choice.hpp"

namespace gramarye {

/// A candidate fit.
struct Solution {
  /// The learner's parameters, then those of Noise if it `has_noise`.
  std::vector<FitParameter> parameters;
  std::vector<double> log_factors;
  /// The standard deviation of the normal prior on each of those.
  double factor_spread = 1;
  /// False if the climb that gave it ended short of a maximum.
  bool at_maximum = true;
  bool has_noise = true;

  [[nodiscard]] Parameters learner_parameters() const;
  [[nodiscard]] Noise noise() const;
  /// How many of the parameters are the learner's.
  [[nodiscard]] std::size_t own() const;

  /// A parameter on the scale of the search.
  [[nodiscard]] double coordinate(std::size_t parameter) const;
  /// Kept within its range.
  void move_to(std::size_t parameter, double coordinate);
  [[nodiscard]] std::pair<double, double> range(std::size_t parameter) const;
};

struct Scored {
  /// The log likelihood, with the weights' log prior if they were fitted.
  double value = 0;
  Solution solution;

  bool operator<(const Scored& other) const { return value < other.value; }
};

/// The learner and the answers must outlive it.
class Search {
 public:
  Search(const Learner& learner, const Answers& answers, Choice choice, Scheduler scheduler)
      : learner_(learner), answers_(answers), choice_(choice), scheduler_(std::move(scheduler)) {}

  /// Remembers recent beliefs, so that changing only the noise is cheap.
  double log_likelihood(const Solution& solution, Beliefs* slopes = nullptr);

  /// The nearest maximum in the free parameters and, if `weights`, in those too.
  Scored climb(const Solution& start, bool weights = false);
  /// Climbs from several starts, with the weights held. Returns the maximum, and after it the other
  /// good solutions that were met.
  std::vector<Scored> maximise(const Solution& start);

  /// The slope of what `climb` climbs, in these parameters' coordinates and then in the weights.
  std::vector<double> slope(const Solution& solution, std::span<const std::size_t> parameters);

  /// By an interrupt or the time limit.
  [[nodiscard]] bool stopped() const { return scheduler_.spent(); }

 private:
  Scored climb_in(const Solution& start, std::span<const std::size_t> free, bool weights);
  double objective(const Solution& solution, std::span<const std::size_t> free, bool weights,
                   std::span<double> slope);
  Scored with_best_noise(Solution solution, const Solution& start);
  std::vector<Scored> peaks_along(std::size_t parameter, const Scored& through,
                                  const Solution& start, std::vector<Scored>& seen);
  std::vector<Scored> scatter(std::span<const std::size_t> own, const Solution& start);

  const Learner& learner_;
  const Answers& answers_;
  Choice choice_;
  Scheduler scheduler_;
  /// The latest to be used is last.
  std::vector<std::pair<Parameters, Beliefs>> recent_;
  std::size_t evaluations_ = 0;
};

/// The indices of the free parameters.
std::vector<std::size_t> free_parameters(const Solution& solution);

}  // namespace gramarye

// Synthetic learners. What they give is a table of trials that `fit` and `compare` read as they
// would people's, which shows whether a design can recover a parameter, a rule or a grammar.
#pragma once

#include "jobs/fit/plan.hpp"

namespace gramarye {

/// Concepts on every combination of some 0/1 features, with a few objects labelled at random.
struct RandomConcepts {
  std::uint32_t features = 7;
  std::uint32_t count = 1;
  /// Each concept takes the next of these numbers of positive examples.
  std::vector<std::uint32_t> positives = {3, 4, 5, 6};
  std::uint32_t negatives = 2;
};

/// Its columns are `concept`, `f1`, `f2`, ... and `label`.
Table random_concepts(const RandomConcepts& concepts, std::uint64_t seed);

struct SimulateRequest {
  RunSettings settings{.tolerance = kPoolTolerance};
  bool two_category = false;
  EpisodeOptions episodes;
  bool online = false;
  Choice choice = Choice::matching;
  std::uint32_t learners = 20;
};

struct SimulateResult {
  struct Learnt {
    std::uint32_t learner = 0;
    std::string episode;
    std::string formula;
  };

  Setup setup;
  SimulateRequest request;
  std::vector<FitParameter> noise;
  std::shared_ptr<const Experiment> experiment;
  /// Whether each learner chose the concept on each row, learner by learner. The table of trials
  /// may be far longer than memory allows, so it is made a row at a time.
  std::vector<bool> chosen;
  /// Under hypothesis sampling, the simplest formula of the rule that each learner held last.
  std::vector<Learnt> rules;
  std::vector<std::string> warnings;
  double seconds = 0;

  /// Those of the data, between `learner` and `response`.
  [[nodiscard]] std::vector<std::string> columns() const;
  /// The cells of one of the `chosen.size()` trials. A missing one is empty.
  [[nodiscard]] std::vector<std::string> trial(std::size_t index) const;
};

SimulateResult simulate(ProblemRequest problem, const SimulateRequest& request,
                        const Monitor& monitor = {});

}  // namespace gramarye

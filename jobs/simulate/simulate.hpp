// Synthetic learners. What they give is a table of trials that `fit` and `compare` read as they
// would people's, which shows whether a design can recover a parameter, a rule or a grammar.
#pragma once

#include "jobs/fit/plan.hpp"

namespace gramarye {

struct SimulateRequest {
  RunSettings settings{.tolerance = kPoolTolerance};
  bool two_category = false;
  EpisodeOptions episodes;
  bool online = false;
  Choice choice = Choice::matching;
  /// A rival's name, or an empty one for the grammar's learner.
  std::string model;
  std::uint32_t learners = 20;
  /// Each is NAME=SPREAD: learners differ in that parameter, by that much on its Scale.
  std::vector<std::string> vary;
};

/// A long list of classes, each in as few bits as it needs.
struct PackedClasses {
  std::size_t width = 1;
  std::vector<bool> bits;

  [[nodiscard]] std::size_t size() const { return bits.size() / width; }
  [[nodiscard]] std::uint32_t operator[](std::size_t index) const;
  /// The list grows if need be.
  void set(std::size_t index, std::uint32_t label);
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
  /// What each learner chose on each row, learner by learner. The table of trials may be far longer
  /// than memory allows, so it is made a row at a time.
  PackedClasses chosen;
  /// If learners vary: the values of each one's parameters that do.
  std::vector<std::map<std::string, double>> learners;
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

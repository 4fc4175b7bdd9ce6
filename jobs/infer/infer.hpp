// The posterior of a problem. Running and summarising are separate steps, so that a job that needs
// only evidence or predictions pays for no more.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/infer/best_rule.hpp"
#include "jobs/infer/folds.hpp"
#include "jobs/infer/learned_noise.hpp"
#include "jobs/infer/predictions.hpp"
#include "jobs/infer/profile.hpp"
#include "jobs/infer/rules.hpp"

namespace gramarye {

struct InferRequest {
  RunSettings settings;
  bool two_category = false;
  /// How many rules to list; for each class, when each is set against the rest.
  std::uint32_t top = 10;
  std::optional<std::uint32_t> folds;
  /// A formula from which every chain starts.
  std::optional<std::string> start;
  /// The name under which to define the best rule.
  std::optional<std::string> rule_name;
  /// Asks for generalisation patterns, with this chance of a slip in each answer.
  std::optional<double> pattern_noise;
};

/// How one run, or several taken together, went.
struct Outcome {
  /// The class that was learned, if the answer took several runs.
  std::optional<std::string> category;
  Engine engine = Engine::exact;
  Stop stop = Stop::exact;
  bool converged = false;
  std::uint64_t steps = 0;
  std::uint32_t chains = 0;
  std::optional<Estimate> log_evidence;
  Diagnostics diagnostics;
};

struct GeneralisationPatterns;

struct InferResult {
  Setup setup;
  InferRequest request;
  /// The total steps, and otherwise the worst of `runs`.
  Outcome outcome;
  std::vector<Outcome> runs;
  std::vector<Rule> rules;
  std::vector<Rule> merged_rules;
  /// The posterior mass that each list covers; the mean over classes, if each has its own rules.
  double rules_mass = 0;
  double merged_rules_mass = 0;
  Predictions predictions;
  /// One of each for each of `runs`.
  std::vector<BestRule> best_rules;
  std::vector<LearnedNoise> noise;
  std::optional<Scores> test_scores;
  /// Of the first merged rule alone.
  std::optional<Scores> best_rule_scores;
  std::optional<CrossValidation> cross_validation;
  Profile profile;
  /// A .gram file that defines the first merged rule of the concept, if one was asked for and
  /// found.
  std::optional<std::string> definition;
  /// Those of the problem come first.
  std::vector<std::string> warnings;
  double seconds = 0;
  std::shared_ptr<const GeneralisationPatterns> patterns;
  /// One for each of `runs`, without its statistics. Only `infer` fills them in.
  std::vector<Posterior> posteriors;
};

InferResult summarise_runs(const Problem& problem, const InferRequest& request,
                           std::span<const Run> runs);

InferResult infer(const Problem& problem, const InferRequest& request, const Monitor& monitor = {});

}  // namespace gramarye

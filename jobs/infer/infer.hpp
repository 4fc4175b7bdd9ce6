// The posterior of a problem, and its summaries.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/infer/best_outputs.hpp"
#include "jobs/infer/best_rule.hpp"
#include "jobs/infer/folds.hpp"
#include "jobs/infer/learned_noise.hpp"
#include "jobs/infer/patterns.hpp"
#include "jobs/infer/predictions.hpp"
#include "jobs/infer/profile.hpp"
#include "jobs/infer/rules.hpp"
#include "jobs/infer/words.hpp"
#include "jobs/presentation/exported_rule.hpp"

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

/// One component of the answer.
struct InferredComponent {
  /// The class that was learned, if there are several components.
  std::optional<std::string> category;
  /// Without its statistics.
  Posterior posterior;
  BestRule best_rule;
  LearnedNoise noise;
  /// What a saved run needs, to learn each rule's noise.
  std::shared_ptr<const TableModel> model;
};

struct InferResult {
  Setup setup;
  InferRequest request;
  /// How the runs went together: the total steps, and otherwise the worst of each. It has no trees.
  Posterior outcome;
  std::vector<InferredComponent> runs;
  std::vector<Rule> rules;
  std::vector<Rule> merged_rules;
  /// Those again, with near-twins merged.
  std::vector<ShownRule> shown_rules;
  /// Of the best rule, if it gives leaves.
  std::vector<ShownLeaf> leaves;
  /// Of the best rule, if it makes random choices.
  std::optional<BestOutputs> best_outputs;
  /// If the rules are lexicons of words, and there is one posterior.
  std::vector<WordPosterior> words;
  bool best_is_at_limit = false;
  ExportedRule exported;
  /// Empty unless the run aimed only to settle its predictions.
  std::string trust;
  /// The posterior mass that each list covers; the mean over classes, if each has its own rules.
  double rules_mass = 0;
  double merged_rules_mass = 0;
  std::vector<Prediction> predictions;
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
  std::optional<GeneralisationPatterns> patterns;
  /// Has a row for each prediction.
  std::optional<Feature> input;
};

InferResult infer(const Problem& problem, const InferRequest& request, const Monitor& monitor = {});

}  // namespace gramarye

// A saved posterior applied to a new table. The grammar is expanded against the features as they
// were saved, and only evaluated on the new rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/infer/predictions.hpp"
#include "jobs/predict/saved_posterior.hpp"

namespace gramarye {

struct PredictRequest {
  /// What messages call the saved run.
  std::string run;
  GrammarRequest grammar;
  Tables tables;
  /// Its `label`, `id`, `repeats` and `context` replace the saved ones; its `where` is applied.
  DataOptions columns;
  /// In place of the saved one.
  std::optional<double> cutoff;
};

struct PredictResult {
  std::string run;
  /// Its data are the rows predicted.
  Setup setup;
  bool converged = false;
  /// Whether the run has only the best rules that a search found.
  bool searched = false;
  /// How many trees the predictions average, over all runs.
  std::size_t trees = 0;
  std::vector<Prediction> predictions;
  std::optional<Scores> scores;
  /// Of the run's first merged rule alone, if it was saved.
  std::optional<Scores> best_rule_scores;
  std::vector<std::string> warnings;
  /// Has a row for each prediction.
  std::optional<Feature> input;
};

/// After an interrupt there are no predictions: a mean over some of the trees would be biased.
PredictResult predict(SavedPosterior saved, PredictRequest request, const Monitor& monitor = {});

}  // namespace gramarye

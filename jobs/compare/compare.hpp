// Several grammars on one table. The evidence says which best explains the labels; the held-out
// likelihood says which best predicts people. They are different questions, and are kept apart.
#pragma once

#include "jobs/fit/fit.hpp"

namespace gramarye {

inline constexpr std::uint32_t kUsualFolds = 5;

struct CompareRequest {
  FitRequest fit;
  /// Of kRivalNames, `all` and `none`. If empty, the three that are quickest.
  std::vector<std::string> baselines;
  /// The predictions of models that were run elsewhere.
  std::vector<Table> outside;
};

enum class ModelKind { grammar, baseline, outside };

struct ComparedModel {
  std::string name;
  ModelKind kind = ModelKind::grammar;
  /// Summed over the concepts, at the grammar's own parameters.
  std::optional<Estimate> log_evidence;
  /// Among the grammars, from the evidence.
  std::optional<double> probability;

  /// The rest is there only if people's responses are.
  std::optional<FitQuality> quality;
  /// The held-out log likelihood less the best model's, and the standard error of that.
  double difference = 0;
  std::optional<double> difference_error;
  /// The groups that it predicts best, and its held-out log likelihood in each group.
  std::size_t wins = 0;
  std::vector<double> by_group;
  /// Empty if there are several groups.
  std::vector<FitParameter> parameters;
};

struct CompareResult {
  /// Of the first grammar.
  Setup setup;
  FitRequest request;
  std::vector<ComparedModel> models;
  std::vector<std::string> groups;
  /// For each group, the model that predicts it best.
  std::vector<std::size_t> best;
  std::vector<Folds> folds;
  /// How many concepts the evidence is summed over, and how many episodes teach them.
  std::size_t concepts = 1;
  std::size_t episodes = 1;
  /// Whether every evidence is reliable and every fit converged.
  bool converged = true;
  /// Choices that were made for the user, and what the figures leave out.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  double seconds = 0;
};

/// One problem for each grammar, all with the same tables. `warn` gets their warnings early.
CompareResult compare(std::vector<ProblemRequest> requests, CompareRequest request,
                      const Monitor& monitor,
                      const std::function<void(std::span<const std::string>)>& warn);

}  // namespace gramarye

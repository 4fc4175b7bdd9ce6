// What `predict` needs of a run, and its form in a saved run's file.
#pragma once

#include "jobs/predict/saved_posterior.hpp"
#include "jobs/results/document.hpp"
#include "jobs/saved/stored_grammar.hpp"

namespace gramarye {

struct SavedModel {
  StoredGrammar grammar;
  /// From `infer`. A fit has none: its grammar holds what it learned.
  std::optional<SavedPosterior> posterior;
  /// A fit's options, as they would be typed.
  std::vector<std::pair<std::string, std::string>> options;
};

ResultDocument document_of(const SavedModel& model);
/// Throws the JSON library's exceptions for a key that is absent or of the wrong type.
SavedModel model_from(const Json& json);

}  // namespace gramarye

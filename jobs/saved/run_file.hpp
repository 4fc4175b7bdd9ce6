// A saved run: one JSON file that holds a job's result and what it takes to apply it to new data.
// It may come from a stranger, so nothing in it is ever opened as a path or loaded as a library.
// docs/reference/runs.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jobs/predict/saved_posterior.hpp"
#include "jobs/saved/stored_grammar.hpp"

namespace gramarye {

inline constexpr int kRunFormat = 1;

/// What `predict` needs of a run.
struct SavedModel {
  StoredGrammar grammar;
  /// From `infer`. A fit has none: its grammar holds what it learned.
  std::optional<SavedPosterior> posterior;
  /// A fit's options, as they would be typed.
  std::vector<std::pair<std::string, std::string>> options;
};

/// `document` is a job's JSON result; `model` may be null.
std::string run_file_text(std::string_view document, const SavedModel* model);

/// These throw InputError for a file that is cut short, altered, too new or no run at all.
Source read_run_source(const std::string& path);
/// The JSON result in a saved run. The output of --json is accepted too, and is its own result.
std::string result_document(const Source& run);
SavedModel read_saved_model(const Source& run);

}  // namespace gramarye

// A saved run: one JSON file that holds a job's result and what it takes to apply it to new data.
// It may come from a stranger, so nothing in it is ever opened as a path or loaded as a library.
// docs/reference/runs.md describes the format.
#pragma once

#include <string>

#include "jobs/saved/run_model.hpp"

namespace gramarye {

inline constexpr int kRunFormat = 1;

std::string run_file_text(const ResultDocument& result, const std::optional<SavedModel>& model);
/// False for anything else, such as a result alone.
bool is_saved_run(std::string_view text);

/// These throw InputError for a file that is cut short, altered, too new or no run at all.
Source read_run_source(const std::string& path);
/// The result in a saved run. A result alone, as JSON, is accepted too.
ResultDocument result_document(const Source& run);
SavedModel read_saved_model(const Source& run);

}  // namespace gramarye

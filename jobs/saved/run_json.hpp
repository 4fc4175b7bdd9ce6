// The JSON side of saved runs, private to the files that need the JSON library.
#pragma once

#include "jobs/results/json/json_parts.hpp"
#include "jobs/saved/run_file.hpp"

namespace gramarye {

/// The result in a saved run or in the output of --json: an object of bounded depth.
Json parse_result(const std::string& name, std::string_view text);

void write_model(std::ostream& out, const SavedModel& model);

/// Throws the JSON library's exceptions for a key that is absent or of the wrong type.
SavedModel model_from(const Json& json);

}  // namespace gramarye

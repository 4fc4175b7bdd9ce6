// What the cells of a column of responses mean.
#pragma once

#include "jobs/experiment/answers.hpp"

namespace gramarye {

/// How many chose the concept and how many did not; nothing if there was no response.
using Counts = std::optional<std::pair<double, double>>;

struct ResponseCells {
  Tallying tallying = Tallying::trials;
  /// For each of the problem's rows.
  std::vector<Counts> counts;
};

/// Adds to `notes` whatever it had to decide, and to `warnings` what it may have decided wrongly.
/// Throws InputError for a cell that is no response.
ResponseCells read_response_cells(const Experiment& experiment, const ResponseOptions& options,
                                  std::vector<std::string>& notes,
                                  std::vector<std::string>& warnings);

}  // namespace gramarye

// What the cells of a column of responses mean.
#pragma once

#include "jobs/experiment/answers.hpp"

namespace gramarye {

/// As in Response.
struct Count {
  double yes = 0;
  double no = 0;
  std::uint32_t label = 1;

  bool operator==(const Count&) const = default;
};
/// Nothing if there was no response.
using Counts = std::optional<Count>;

struct ResponseCells {
  Tallying tallying = Tallying::trials;
  /// For each of the problem's rows. A whole scene's is at Experiment::asked_row.
  std::vector<Counts> counts;
};

/// Adds to `notes` whatever it had to decide, and to `warnings` what it may have decided wrongly.
/// Throws InputError for a cell that is no response.
ResponseCells read_response_cells(const Experiment& experiment, const ResponseOptions& options,
                                  std::vector<std::string>& notes,
                                  std::vector<std::string>& warnings);

}  // namespace gramarye

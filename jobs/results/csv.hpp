// Tables out, as RFC 4180 with LF endings. A cell that a spreadsheet would run as a formula gets a
// leading apostrophe, which `read_table` takes off again.
#pragma once

#include <iosfwd>

#include "jobs/results/frames.hpp"

namespace gramarye {

/// Null is an empty cell, and Booleans are TRUE and FALSE, which R, pandas and spreadsheets read.
void write_csv(std::ostream& out, const ResultFrame& frame);
void write_csv_row(std::ostream& out, std::span<const FrameCell> row);

}  // namespace gramarye

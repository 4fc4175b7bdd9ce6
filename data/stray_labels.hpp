// One label against the rest makes a negative example of anything else in the column, such as a
// second header or a footer. These show the user what the rest was.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/labels.hpp"

namespace gramarye {

/// As in "counted as negative: `B` (12), `C` (3)". `codes` has 0 for each negative row.
std::optional<std::string> negatives_remark(const LabelColumn& source,
                                            const std::vector<double>& codes);

/// Warns of negative labels that occur only once or twice, in the table's first or last rows.
void warn_of_edge_labels(const LabelColumn& source, const std::vector<double>& codes,
                         std::vector<std::string>& warnings);

/// Among three labels or more, warns of `null`, and of a row that is mostly names of columns, as
/// the header of a second file is.
void warn_of_false_labels(const LabelColumn& source, std::vector<std::string>& warnings);

}  // namespace gramarye

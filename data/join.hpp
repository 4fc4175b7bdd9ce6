// Experiments are often kept as two tables: the trials, and the stimuli that the trials name.
// Joining them is done on the text, before any column has a kind or a role.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/table.hpp"

namespace gramarye {

/// Gives each row of `table` the cells of the one row of `other` that agrees with it in every
/// column of the same name. A missing cell of `table` agrees with anything, and is filled in. A row
/// with no match or several is an InputError, unless the conditions in `where` leave it out.
/// Returns the columns in which it filled a cell.
std::vector<std::size_t> join_table(Table& table, const Table& other,
                                    std::span<const std::string> where);

}  // namespace gramarye

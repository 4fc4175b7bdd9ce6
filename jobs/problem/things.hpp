// For a grammar that speaks of things, --relations is a table with a row for each thing.
#pragma once

#include "jobs/problem/problem.hpp"

namespace gramarye {

/// Takes that table out of `tables`, with its missing cells settled; none if the grammar speaks of
/// no things. Throws InputError if it does, and there is no such table.
std::optional<Table> take_table_of_things(const Problem& problem, const Needs& needs,
                                          Tables& tables);

/// Gives the things to the problem's objects, once its grammar is expanded. Throws InputError for a
/// column or a name that the table of things lacks.
void attach_things(const std::optional<Table>& table, const Tables& tables, Problem& problem);

}  // namespace gramarye

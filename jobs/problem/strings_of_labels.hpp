// What a grammar that learns strings takes from the labels themselves.
#pragma once

#include "jobs/problem/problem.hpp"

namespace gramarye {

/// Whether the grammar makes random choices, which must be known before its tables are read: a cell
/// can then be kEmptyText.
bool reads_empty_text(const GrammarRequest& request);

/// The characters of the labels that teach, in the order of Unicode.
std::vector<std::string> alphabet_of(const Problem& problem, const Table& table, bool empty_text);

/// Gives a likelihood whose `symbols` is 0 the number of different items in the labels that teach.
void count_symbols(Problem& problem);

/// Says which labels were read as the empty string, and warns of any that were read as missing.
void remark_on_strings(const Table& table, Reading& reading, Problem& problem);

}  // namespace gramarye

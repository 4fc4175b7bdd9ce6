// A table with a row for each thing that words can refer to, such as a family tree.
#pragma once

#include "data/dataset.hpp"
#include "data/table.hpp"

namespace gramarye {

/// The column that names the things: `id`, or else the first that has a name.
std::size_t naming_column(const Table& table);

/// It has a column for each of the table's. A thing may have several rows, as for several spouses.
/// A cell that spells a thing's name in another letter case, or a number in another way, is that
/// thing. The table's missing cells must be settled. Throws InputError for a row with no name.
Things read_things(const Table& table);

}  // namespace gramarye

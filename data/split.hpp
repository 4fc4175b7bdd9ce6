// Features from the text of a cell, such as a stimulus's file name.
#pragma once

#include <string>

#include "data/table.hpp"

namespace gramarye {

/// Appends the columns that `request` asks for, and returns the one that they were cut from.
/// `code` makes `code1`, `code2`, ... of its characters, and `code:2..5` of some of them.
/// `code:{colour}_{size}*` makes the columns that it names. Throws InputError for a cell that does
/// not fit.
std::size_t split_column(Table& table, const std::string& request);

/// Whether the table has the first column that `request` would make.
bool is_split_already(const Table& table, const std::string& request);

}  // namespace gramarye

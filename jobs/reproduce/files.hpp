// The files of examples/goodman_2008, as built into the program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/table.hpp"

namespace gramarye::paper {

/// By its path in the project. The build generates it.
std::string_view file_text(std::string_view path);

/// The path of one of the paper's files, such as "table6".
std::string path_of(std::string_view name);

Table load_table(const std::string& path);

/// A column's cells; with a `key`, only in the rows that begin with it.
std::vector<std::string> printed_texts(std::string_view name, std::string_view column,
                                       std::string_view key = {});
/// NaN where the paper prints none.
std::vector<double> printed_numbers(std::string_view name, std::string_view column,
                                    std::string_view key = {});

/// A figure from the paper's running text.
double quoted(std::string_view quantity);

}  // namespace gramarye::paper

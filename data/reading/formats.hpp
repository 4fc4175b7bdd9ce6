// Formats that are not read, told by their content so that the refusal can name them. A file's name
// would mislead: many programs save plain text as .xls.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gramarye {

/// Throws InputError if a file's first bytes are those of a workbook, a Parquet or an SPSS file.
void refuse_binary_formats(const std::string& name, std::string_view start);

/// Throws InputError if a file's first lines are those of Weka's ARFF.
void refuse_arff(const std::string& name, std::span<const std::string> lines);

}  // namespace gramarye

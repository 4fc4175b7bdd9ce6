#include "data/reading/formats.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/reading/records.hpp"
#include "grammar/error.hpp"
#include "grammar/option.hpp"

namespace gramarye {
namespace {

struct Format {
  std::string_view signature;
  std::string_view name;
  std::string_view remedy;
};

constexpr std::string_view kFromSpss = "in SPSS, choose File > Export > CSV Data";

constexpr std::array<Format, 5> kFormats = {{
    {"PK\3\4", "an xlsx workbook or another zip archive",
     "save the sheet as CSV from the spreadsheet program, or unpack the archive"},
    {"\xD0\xCF\x11\xE0", "an xls workbook", "save the sheet as CSV from the spreadsheet program"},
    {"PAR1", "a Parquet file",
     "save it as CSV, or give the Python package the result of pandas.read_parquet"},
    {"$FL2", "an SPSS file", kFromSpss},
    {"$FL3", "an SPSS file", kFromSpss},
}};

[[noreturn]] void refuse(const std::string& file, std::string_view format,
                         std::string_view remedy) {
  throw InputError(
      fmt::format("{}: this is {}, and only text tables such as CSV are read", file, format),
      remedy);
}

}  // namespace

void refuse_binary_formats(const std::string& name, std::string_view start) {
  // A text table may well begin with a column called PAR1.
  const auto is_control = [](unsigned char byte) {
    return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
  };
  for (const Format& format : kFormats) {
    if (start.starts_with(format.signature) && std::ranges::any_of(start, is_control)) {
      refuse(name, format.name, format.remedy);
    }
  }
}

void refuse_arff(const std::string& name, std::span<const std::string> lines) {
  const auto first = std::ranges::find_if(lines, [](const std::string& line) {
    return !trim(line).empty() && !trim(line).starts_with('%');
  });
  if (first == lines.end()) return;
  const std::string opening = fold_case(trim(*first));
  if (!opening.starts_with("@relation ") && !opening.starts_with("@relation\t")) return;
  std::string remedy = "save it as CSV from Weka";
  const auto data = std::ranges::find(
      lines, "@data", [](const std::string& line) { return fold_case(trim(line)); });
  if (data != lines.end()) {
    remedy += fmt::format(", or add {} 1..{} and name its attributes with {}", option::kSkipLines,
                          data - lines.begin() + 1, option::kColumns);
  }
  refuse(name, "an ARFF file", remedy);
}

}  // namespace gramarye

// The results of `fit` and `compare`, as JSON and for a terminal.
#pragma once

#include <array>
#include <iosfwd>

#include "jobs/compare/compare.hpp"

namespace gramarye {

/// Each in the order of its enumeration.
inline constexpr std::array<std::string_view, 2> kChoiceNames = {"matching", "sampling"};
inline constexpr std::array<std::string_view, 3> kMeasureNames = {"answer", "error", "correct"};
inline constexpr std::array<std::string_view, 3> kTallyingNames = {"trials", "counts",
                                                                   "proportions"};

void write_json(std::ostream& out, const FitResult& result);
void write_json(std::ostream& out, const CompareResult& result);

std::string to_text(const FitResult& result);
std::string to_text(const CompareResult& result);

}  // namespace gramarye

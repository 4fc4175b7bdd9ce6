// Each result of the paper: the cases that it needs, and how it is laid out from them.
#pragma once

#include "jobs/reproduce/cases.hpp"

namespace gramarye::paper {

inline constexpr std::array kTypes = {"I", "II", "III", "IV", "V", "VI"};
/// The paper tries each whole b up to this.
inline constexpr int kLargestB = 8;

using Cases = std::span<const Solved>;

struct Recipe {
  /// The first is the one that it goes by.
  std::vector<std::string> names;
  std::string title;
  std::vector<Case> cases;
  /// Gets the cases in the same order, and gives the notes, tables and figures.
  Exhibit (*lay_out)(Cases);
};

/// In the paper's order.
std::vector<Recipe> recipes();

Exhibit table2(Cases cases);
Exhibit table3(Cases cases);
Exhibit fig4(Cases cases);
/// LS at each b, then NLS.
Exhibit fig5(Cases cases);
Exhibit fig6(Cases cases);
/// The six types at b = 3, then at b = 1.
Exhibit shepard(Cases cases);
Exhibit table6(Cases cases);
Exhibit fig7(Cases cases);
Exhibit fig8(Cases cases);
Exhibit fig9(Cases cases);
Exhibit filtration(Cases cases);
Exhibit fig10(Cases cases);
Exhibit table7(Cases cases);

}  // namespace gramarye::paper

// Each result of the paper: the cases that it needs, and how it is laid out from them.
#pragma once

#include "reproduction/cases.hpp"

namespace gramarye::paper {

struct Recipe {
  /// The first is the one that it goes by.
  std::vector<std::string> names;
  std::string title;
  std::vector<Case> cases;
  /// Gets the cases in the same order, and gives the notes, tables and figures.
  Exhibit (*lay_out)(std::span<const Solved>);
};

/// In the paper's order.
std::vector<Recipe> recipes();

// Tables 2 and 7.
Exhibit best_formulas_of_table2(std::span<const Solved> cases);
Exhibit best_formulas_of_table7(std::span<const Solved> cases);

}  // namespace gramarye::paper

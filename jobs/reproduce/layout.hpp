// The shapes that the results share: published values beside both methods', as a table or a figure,
// and the paper's claims in words, each judged from the numbers.
#pragma once

#include <functional>

#include "jobs/reproduce/cases.hpp"

namespace gramarye::paper {

using Cell = Exhibit::Cell;
using Reader = std::function<Estimate(Method)>;

/// One quantity, every way that it is known.
struct Line {
  Cell label;
  /// By Method.
  std::array<Estimate, kMethods.size()> ours;
  double published = kNone;
  double people = kNone;
};

Line line_of(Cell label, const Reader& read, double published = kNone);
/// A line for each entry of a quantity.
std::vector<Line> lines_of(const Solved& solved, Quantity quantity,
                           std::span<const std::string> labels);

/// Lines that belong together, such as those of one concept.
struct Group {
  std::string name;
  std::vector<Line> lines;
};

/// Columns with no number in them are left out. `by` heads the groups' names, if they have any.
Exhibit::Sheet sheet_of(std::string title, const std::string& label, std::span<const Group> groups,
                        const std::string& by = {});

/// Fills in a series for each group and each way.
Exhibit::Figure figure_of(Exhibit::Figure frame, std::span<const Group> groups);

struct Claim {
  std::string text;
  std::function<bool(Method)> holds;
};

Exhibit::Sheet claims_sheet(std::span<const Claim> claims);

/// The squared correlation. Its error allows for the estimates' errors all leaning one way.
Estimate r_squared(std::span<const Estimate> model, std::span<const double> people);

}  // namespace gramarye::paper

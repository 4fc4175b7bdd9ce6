// The pieces that the terminal results about people share.
#pragma once

#include <fmt/format.h>

#include "jobs/fit/fit.hpp"
#include "jobs/results/text/parts.hpp"

namespace gramarye {

inline constexpr std::size_t kMostRows = 40;
inline constexpr std::size_t kMostListed = 10;
inline constexpr std::size_t kLongestCell = 32;
inline constexpr std::size_t kLongestRule = 72;

std::string one_decimal(double number);
std::string r2_of(const Agreement& agreement);
std::string value_of(double number);
std::string with_interval(const FitParameter& parameter);

Grid headed(std::string alignments, std::vector<std::string> headings);

/// A table of the first of some items, whose title says so if there are more.
template <class Items, class Row>
Lines listing(std::string title, Grid grid, const Items& items, std::size_t most, const Row& row) {
  if (items.empty()) return {};
  for (std::size_t i = 0; i < std::min(most, items.size()); ++i) grid.add(row(items[i]));
  if (items.size() > most) title += fmt::format(" ({} of {}; --json has all)", most, items.size());
  return titled(title, grid.lines());
}

std::string describe_choice(const FitRequest& request);
std::string describe_folds(std::span<const Folds> groups, const HoldOutOptions& options);
Lines note_lines(std::span<const std::string> notes);

/// Of a hierarchical fit: how its chains did, and the tables of its populations and contrasts.
std::string describe_chains(const PopulationFit& fit);
std::vector<Lines> population_tables(const Experiment& experiment, const PopulationFit& fit);

}  // namespace gramarye

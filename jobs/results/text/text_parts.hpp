// The pieces that several terminal results share.
#pragma once

#include <string>

#include "jobs/infer/predictions.hpp"
#include "jobs/results/text/grid.hpp"

namespace gramarye {

inline constexpr std::size_t kMostPredictions = 40;

/// Sections with a blank line between them; empty ones are left out.
std::string join_sections(std::span<const Lines> sections);

/// Begins the summary that heads a result: the grammar, the model and how the tables were read.
Grid setup_grid(const Setup& setup);

/// "0.792 ± 0.002", or the value alone if it is exact.
std::string with_error(const Estimate& estimate);
/// To three decimals.
std::string three(double number);
std::string percent(double fraction, int decimals = 0);
std::string describe_scores(const Scores& scores);
std::string describe_stop(Stop stop, bool converged);

/// The headings and cells of one prediction, from its id on, and their alignments.
inline constexpr std::string_view kPredictionAlignments = "lllllll";
std::vector<std::string> prediction_headings(const Setup& setup);
std::vector<std::string> prediction_cells(const Predictions& predictions, const Setup& setup,
                                          std::size_t row);

}  // namespace gramarye

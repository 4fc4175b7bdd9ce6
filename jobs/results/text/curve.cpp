#include "jobs/curve/curve.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "jobs/results/names.hpp"
#include "jobs/results/text/parts.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostCurves = 60;
constexpr std::size_t kMostColumns = 10;

std::string three_or_blank(double number) {
  constexpr double kLongest = 1e6;
  if (std::isnan(number)) return "";
  return std::abs(number) < kLongest ? three_decimals(number) : fmt::format("{:.2e}", number);
}

Lines trial_table(const CurveResult& result) {
  const std::vector<CurveResult::Point>& trials = result.curves[0].points;
  Grid grid("rllllllll");
  const auto add = [&](std::string trial, Lines cells, const Lines& more) {
    cells.resize(5);
    cells.insert(cells.begin(), std::move(trial));
    append(cells, more);
    grid.add(std::move(cells));
  };
  add("trial", prediction_headings(result.setup),
      {result.setup.classes.empty() ? "" : "P(correct)", "",
       trials[0].log_evidence ? "log evidence" : ""});
  // A long curve is thinned evenly, which keeps its shape.
  const std::size_t stride = (result.setup.data.labelled + kMostPredictions - 1) / kMostPredictions;
  for (std::size_t index = 0, row = 0; index < trials.size(); ++index) {
    const std::optional<Estimate>& evidence = trials[index].log_evidence;
    for (const Prediction& prediction : trials[index].predictions) {
      if (row++ % stride != 0) continue;
      const double correct = result.setup.output->probability_correct(prediction).value_or(NAN);
      add(std::to_string(index + 1), prediction_cells(result.setup, prediction),
          {three_or_blank(correct), bar(correct, 10), evidence ? with_error(*evidence) : ""});
    }
  }
  const std::string note = stride > 1 ? fmt::format(" (1 row in {}; --json has all)", stride) : "";
  return titled("Each trial, predicted from the earlier ones" + note, grid.lines());
}

std::string series_name(const CurveResult& result, const CurveResult::Series& curve) {
  std::string name = shorten(curve.name);
  for (std::size_t i = 0; i < curve.values.size(); ++i) {
    name += fmt::format("{}{} = {}", name.empty() ? "" : ", ", result.request.swept[i].name,
                        curve.values[i]);
  }
  return name;
}

/// A line for each curve. A long curve is thinned evenly, but its mean is over every point.
Lines error_table(const CurveResult& result) {
  const bool whole = result.request.unit == CurveUnit::whole;
  const char* unit = result.request.unit == CurveUnit::block ? "block" : "trial";
  const auto shown = std::span(result.curves).first(std::min(result.curves.size(), kMostCurves));
  // An error in the labels' own units may be of any size.
  const auto written = [&](double error) {
    constexpr double kLeastInDecimals = 0.01;
    const bool small = result.setup.classes.empty() && error > 0 && error < kLeastInDecimals;
    return small ? fmt::format("{:.2g}", error) : three_or_blank(error);
  };
  std::size_t longest = 0;
  for (const CurveResult::Series& curve : shown) longest = std::max(longest, curve.points.size());
  const std::size_t stride = (longest + kMostColumns - 1) / kMostColumns;
  Grid grid("l" + std::string(kMostColumns + 2, 'r'));
  Lines headings = {whole ? "" : unit};
  for (std::size_t at = 0; at < longest && !whole; at += stride) {
    headings.push_back(std::to_string(at + 1));
  }
  headings.insert(headings.end(), {whole ? "error" : "mean", whole ? "s.e." : "largest s.e."});
  grid.add(std::move(headings));
  for (const CurveResult::Series& curve : shown) {
    Lines cells = {series_name(result, curve)};
    for (std::size_t at = 0; at < longest && !whole; at += stride) {
      cells.push_back(at < curve.points.size() ? written(curve.points[at].error.value) : "");
    }
    Estimate mean;
    for (const CurveResult::Point& point : curve.points) {
      mean.value += point.error.value / static_cast<double>(curve.points.size());
      mean.mcse = std::max(mean.mcse, point.error.mcse);
    }
    cells.insert(cells.end(), {written(mean.value), written(mean.mcse)});
    grid.add(std::move(cells));
  }
  const bool cut = stride > 1 || shown.size() < result.curves.size();
  const std::string error = result.setup.classes.empty() ? "Mean absolute error" : "Error";
  return titled(
      (whole ? error + " on the labelled rows, having seen them all"
             : fmt::format("{} on each {}, predicted from the earlier ones", error, unit)) +
          (cut ? " (--json has all)" : ""),
      grid.lines());
}

/// The predictions of one concept at each value, if they fit.
Lines value_table(const CurveResult& result) {
  const std::vector<CurveResult::Series>& curves = result.curves;
  const std::vector<Prediction>& first = curves[0].points[0].predictions;
  if (result.request.unit != CurveUnit::whole || result.setup.output != &concept_output() ||
      curves.size() > kMostColumns || curves[0].name != curves.back().name ||
      first.size() > kMostPredictions) {
    return {};
  }
  Grid grid("l" + std::string(kMostColumns, 'r'));
  Lines headings = {"id"};
  for (const CurveResult::Series& curve : curves) headings.push_back(series_name(result, curve));
  grid.add(std::move(headings));
  for (std::size_t row = 0; row < first.size(); ++row) {
    Lines cells = {shorten(first[row].id)};
    for (const CurveResult::Series& curve : curves) {
      cells.push_back(three_or_blank(curve.points[0].predictions[row].entries[0].estimate.value));
    }
    grid.add(std::move(cells));
  }
  return titled("Probability of " + shorten(result.setup.classes[1]), grid.lines());
}

}  // namespace

std::string to_text(const CurveResult& result) {
  Grid grid = setup_grid(result.setup);
  std::string method = "sums over all rules";
  if (result.reweighted ? result.runs > 0 : result.steps > 0) {
    method = fmt::format("{}, seed {}",
                         result.reweighted
                             ? "reweighting " + counted(result.runs, "run")
                             : fmt::format("{}, {} steps", name_of(result.engine), result.steps),
                         result.request.settings.seed);
  }
  grid.add({"Engine", fmt::format("{}, {:.2f} s: {}", method, result.seconds,
                                  describe_stop(result.stop, result.converged, result.engine))});
  if (result.request.is_family()) {
    return join_sections(std::array{grid.lines(), error_table(result), value_table(result)});
  }
  if (const auto& evidence = result.curves[0].points.back().log_evidence) {
    grid.add({"Log evidence", with_error(*evidence)});
  }
  if (result.scores) grid.add({"Score", describe_scores(*result.scores)});
  return join_sections(std::array{grid.lines(), trial_table(result)});
}

}  // namespace gramarye

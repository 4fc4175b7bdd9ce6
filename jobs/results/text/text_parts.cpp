#include "jobs/results/text/text_parts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kLongestName = 24;

std::string some_names(const std::vector<std::string>& names) {
  return shorten(fmt::to_string(fmt::join(names, ", ")), 48);
}

std::string describe_model(const Setup& setup) {
  std::vector<std::string> parameters;
  parameters.reserve(setup.parameters.size());
  for (const auto& [name, value] : setup.parameters) {
    parameters.push_back(value ? fmt::format("{} = {:g}", name, *value) : name + " = unknown");
  }
  return fmt::format(
      "{}: prior {}, likelihood {}({}), at most {} nodes", setup.grammar,
      setup.prior.dirichlet ? fmt::format("dirichlet(alpha = {:g})", setup.prior.alpha) : "fixed",
      setup.likelihood, fmt::join(parameters, ", "), setup.prior.max_nodes);
}

std::string describe_rows(const Reading& reading) {
  std::string text = fmt::format("{}: {}", reading.name, counted(reading.rows, "row"));
  if (reading.scenes > 0) text += " in " + counted(reading.scenes, "scene");
  if (reading.label)
    text += fmt::format(", {} labelled in {}", reading.labelled, quote(*reading.label));
  if (reading.missing_cells > 0) text += ", " + counted(reading.missing_cells, "missing cell");
  for (const std::string& remark : reading.remarks) text += "; " + remark;
  return text;
}

std::string describe_features(const Reading& reading) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view kind, const std::vector<std::string>& names) {
    if (!names.empty())
      parts.push_back(fmt::format("{} {} ({})", names.size(), kind, some_names(names)));
  };
  add("categorical", reading.categorical);
  add("numeric", reading.numeric);
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
}

std::string label_name(const Setup& setup, double label) {
  if (std::isnan(label)) return {};
  if (setup.task == Task::real) return fmt::format("{:g}", label);
  if (label == kUnseenClass) return "(other)";
  return shorten(setup.classes[static_cast<std::size_t>(label)], kLongestName);
}

}  // namespace

std::string join_sections(std::span<const Lines> sections) {
  std::string text;
  for (const Lines& section : sections) {
    if (!section.empty() && !text.empty()) text += '\n';
    for (const std::string& line : section) text += line + '\n';
  }
  return text;
}

Grid setup_grid(const Setup& setup) {
  Grid grid("ll");
  grid.add({"Grammar", describe_model(setup)});
  grid.add(
      {"Data", describe_rows(setup.data) + (setup.stand_in ? " (give DATA to use yours)" : "")});
  if (setup.test) grid.add({"Test", describe_rows(*setup.test)});
  grid.add({"Features", describe_features(setup.data)});
  if (!setup.data.capped.empty()) {
    grid.add({"", fmt::format("only {} thresholds each (--max-thresholds) for {}",
                              setup.data.max_thresholds, some_names(setup.data.capped))});
  }
  return grid;
}

std::string with_error(const Estimate& estimate) {
  if (estimate.mcse == 0) return fmt::format("{:.3f}", estimate.value);
  // Rounded up, so that an estimate never looks exact.
  return fmt::format("{:.3f} ± {:.3f}", estimate.value, std::max(estimate.mcse, 0.001));
}

std::string three(double value) { return fmt::format("{:.3f}", value); }

std::string percent(double fraction, int decimals) {
  // Only none shows as 0% and only all as 100%, give or take the rounding of a sum.
  constexpr double kRounding = 1e-9;
  const double margin = std::min(fraction, 1 - fraction);
  if (margin > kRounding && margin < 0.001) return fraction < 0.5 ? "<0.1%" : ">99.9%";
  if (margin > kRounding && margin < 0.01) decimals = 1;
  return fmt::format("{:.{}f}%", 100 * fraction, decimals);
}

std::string describe_scores(const Scores& scores) {
  const std::string rows = counted(scores.rows, "row");
  if (scores.rmse) return fmt::format("RMSE {:.4g} on {}", *scores.rmse, rows);
  const std::string loss = scores.log_loss ? ", log loss " + three(*scores.log_loss) : "";
  return fmt::format("accuracy {}{} on {}", percent(*scores.accuracy, 1), loss, rows);
}

std::string describe_stop(Stop stop, bool converged) {
  if (stop == Stop::interrupted) return "interrupted";
  if (converged) return stop == Stop::exact ? "no sampling error" : "converged";
  return stop == Stop::time_limit ? "NOT converged at the time limit" : "NOT converged";
}

std::vector<std::string> prediction_headings(const Setup& setup) {
  if (setup.task == Task::real) return {"id", "label", "mean"};
  const std::string probability =
      setup.task == Task::binary ? fmt::format("P({})", label_name(setup, 1)) : "probability";
  return {"id", "label", "predicted", probability, "new label"};
}

std::vector<std::string> prediction_cells(const Predictions& predictions, const Setup& setup,
                                          std::size_t row) {
  std::vector<std::string> cells = {shorten(predictions.ids[row], kLongestName),
                                    label_name(setup, predictions.observed[row])};
  const std::span<const Estimate> estimates = predictions.of(row);
  if (!predictions.known(row) || predictions.mostly_unanswered(row)) {
    cells.emplace_back("none");
  } else if (setup.task == Task::real) {
    cells.push_back(fmt::format("{:.5g}", estimates[0].value));
    if (estimates[0].mcse > 0) cells.push_back(fmt::format("± {:.2g}", estimates[0].mcse));
    if (const double share = predictions.unanswered[row]; share >= 0.005) {
      cells.resize(4);
      cells.push_back(percent(share) + " undefined");
    }
  } else {
    const std::size_t likeliest = predictions.likeliest(row);
    Estimate shown = estimates[setup.task == Task::binary ? 0 : likeliest];
    // Rounded up to 0.500, it would seem to disagree with the class beside it.
    if (setup.task == Task::binary && likeliest == 0) shown.value = std::min(shown.value, 0.499);
    cells.push_back(label_name(setup, static_cast<double>(likeliest)));
    cells.push_back(with_error(shown));
    const double label = predictions.label_probability(
        row, setup.task == Task::binary ? 1 : static_cast<double>(likeliest));
    cells.push_back(std::isnan(label) ? "" : three(label));
    cells.push_back(bar(shown.value, 10));
  }
  return cells;
}

}  // namespace gramarye

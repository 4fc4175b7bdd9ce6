#include <array>

#include <fmt/format.h>

#include "io/text.hpp"
#include "io/text_parts.hpp"

namespace gramarye {
namespace {

Lines trial_table(const CurveResult& result) {
  const Predictions& predictions = result.predictions;
  const bool real = predictions.task == Task::real;
  Grid grid("rlllllll");
  const auto add = [&](std::string trial, std::vector<std::string> cells, const Lines& more) {
    cells.resize(4);
    cells.insert(cells.begin(), std::move(trial));
    cells.insert(cells.end(), more.begin(), more.end());
    grid.add(std::move(cells));
  };
  add("trial", prediction_headings(result.setup), {real ? "" : "P(correct)", "", "log evidence"});
  // A long curve is thinned evenly, which keeps its shape.
  const std::size_t stride = (predictions.size() + kMostPredictions - 1) / kMostPredictions;
  for (std::size_t index = 0; index < result.trials.size(); ++index) {
    const CurveResult::Trial& trial = result.trials[index];
    for (std::size_t row = trial.first; row < trial.last; ++row) {
      if (row % stride != 0) continue;
      Lines more = {"", "", trial.log_evidence ? with_error(*trial.log_evidence) : ""};
      if (!real && predictions.known(row)) {
        const double correct = predictions.probability(row, predictions.observed[row]).value;
        more[0] = three(correct);
        more[1] = bar(correct, 10);
      }
      add(std::to_string(index + 1), prediction_cells(predictions, result.setup, row), more);
    }
  }
  const std::string note = stride > 1 ? fmt::format(" (1 row in {}; --json has all)", stride) : "";
  return titled("Each trial, predicted from the earlier ones" + note, grid.lines());
}

}  // namespace

std::string to_text(const CurveResult& result) {
  Grid grid = setup_grid(result.setup);
  grid.add({"Engine", fmt::format("smc, {} steps, seed {}, {:.2f} s: {}", result.steps,
                                  result.request.settings.seed, result.seconds,
                                  describe_stop(result.stop, result.converged))});
  if (const auto& evidence = result.trials.back().log_evidence) {
    grid.add({"Log evidence", with_error(*evidence)});
  }
  if (result.scores) grid.add({"Score", describe_scores(*result.scores)});
  return join_sections(std::array{grid.lines(), trial_table(result)});
}

}  // namespace gramarye

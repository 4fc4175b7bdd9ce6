#include "io/json.hpp"
#include "io/json_parts.hpp"
#include "io/names.hpp"

namespace gramarye {
namespace {

Json trial_json(const CurveResult& result, std::size_t index) {
  const CurveResult::Trial& trial = result.trials[index];
  const Predictions& predictions = result.predictions;
  Json json = Object()("trial", index + 1)("log_evidence", json_of(trial.log_evidence)).done();
  for (std::size_t row = trial.first; row < trial.last; ++row) {
    Json prediction = prediction_json(predictions, result.setup, row);
    if (predictions.task != Task::real) {
      prediction["probability_correct"] =
          predictions.probability(row, predictions.observed[row]).value;
    }
    json["predictions"].push_back(std::move(prediction));
  }
  return json;
}

}  // namespace

void write_json(std::ostream& out, const CurveResult& result) {
  const CurveRequest& request = result.request;
  ObjectWriter writer(out);
  put_opening(writer, "curve", result.setup, request.settings.seed);
  writer.put("engine", name_of(Engine::smc));
  writer.put("steps", result.steps);
  writer.put("converged", result.converged);
  writer.put("stop", name_of(result.stop));
  writer.put("log_evidence", json_of(result.trials.back().log_evidence));
  writer.put("largest_mcse", result.largest_mcse);
  writer.put_list("trials", result.trials.size(),
                  [&](std::size_t i) { return trial_json(result, i); });
  writer.put("scores", json_of(result.scores));
  put_closing(writer, result.setup, request.settings, request.two_category, result.warnings,
              result.seconds);
}

}  // namespace gramarye

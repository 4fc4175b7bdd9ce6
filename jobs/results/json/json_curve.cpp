#include "jobs/results/json/json.hpp"
#include "jobs/results/json/json_parts.hpp"
#include "jobs/results/names.hpp"
#include "jobs/results/results_curve.hpp"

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

Json point_json(const SweepResult& result, const SweepResult::Point& point, std::size_t index) {
  Json json = Object()("block", result.request.unit == CurveUnit::whole ? Json() : Json(index + 1))(
                  "error", point.error.value)("mcse", point.error.mcse)("ess", point.ess)
                  .done();
  for (std::size_t row = 0; row < point.predictions.size(); ++row) {
    json["predictions"].push_back(prediction_json(point.predictions, result.setup, row));
  }
  return json;
}

Json series_json(const SweepResult& result, const SweepResult::Series& curve) {
  Json json = Object()("concept", name_or_null(curve.name))("parameters", Json::object()).done();
  for (std::size_t i = 0; i < curve.values.size(); ++i) {
    json["parameters"][result.request.swept[i].name] = curve.values[i];
  }
  for (std::size_t i = 0; i < curve.points.size(); ++i) {
    json["points"].push_back(point_json(result, curve.points[i], i));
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

void write_json(std::ostream& out, const SweepResult& result) {
  constexpr std::array kUnits = {"trial", "block", "whole"};
  const SweepRequest& request = result.request;
  ObjectWriter writer(out);
  put_opening(writer, "curve", result.setup, request.settings.seed);
  writer.put("unit", kUnits.at(static_cast<std::size_t>(request.unit)));
  writer.put("samples", result.samples);
  writer.put("converged", result.converged);
  writer.put("stop", name_of(result.stop));
  writer.put("largest_mcse", result.largest_mcse);
  writer.put("ess", result.least_ess);
  writer.put_each("curves", result.curves,
                  [&](const SweepResult::Series& curve) { return series_json(result, curve); });
  put_closing(writer, result.setup, request.settings, request.two_category, result.warnings,
              result.seconds);
}

}  // namespace gramarye

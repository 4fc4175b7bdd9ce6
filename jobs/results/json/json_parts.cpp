#include "jobs/results/json/json_parts.hpp"

#include <cmath>

#include "jobs/results/names.hpp"

namespace gramarye {

Json number_or_text(double number) {
  if (std::isfinite(number)) return number;
  return number > 0 ? "inf" : "-inf";
}

Json json_of(const std::optional<Estimate>& estimate) {
  return estimate ? Object()("value", estimate->value)("mcse", estimate->mcse).done() : Json();
}

Json json_of(const Reading& reading) {
  Json json = Object()("name", reading.name)("rows", reading.rows).done();
  json["labelled"] = reading.labelled;
  json["label"] = or_null(reading.label);
  json["id"] = or_null(reading.id);
  json["categorical"] = reading.categorical;
  json["numeric"] = reading.numeric;
  json["missing_cells"] = reading.missing_cells;
  json["scenes"] = reading.scenes;
  json["capped_thresholds"] = reading.capped;
  json["remarks"] = reading.remarks;
  return json;
}

Json settings_of(const Setup& setup) {
  Json json;
  json["grammar"] = setup.grammar;
  json["prior"]["name"] = setup.prior.dirichlet ? "dirichlet" : "fixed";
  if (setup.prior.dirichlet) json["prior"]["alpha"] = setup.prior.alpha;
  json["likelihood"]["name"] = setup.likelihood;
  Json& parameters = json["likelihood"]["parameters"] = Json::object();
  for (const auto& [name, value] : setup.parameters) {
    parameters[name] = value ? number_or_text(*value) : "unknown";
  }
  json["max_thresholds"] = setup.data.max_thresholds;
  return json;
}

Json settings_of(const Setup& setup, const RunSettings& run, bool two_category) {
  Json json = settings_of(setup);
  json["estimator"] = name_of(run.estimator);
  json["two_category"] = two_category;
  json["tolerance"] = run.tolerance;
  json["budget"] = run.budget;
  json["steps"] = or_null(run.steps);
  json["chains"] = or_null(run.chains);
  json["time_limit"] = or_null(run.time_limit_seconds);
  return json;
}

void put_data(ObjectWriter& writer, const Setup& setup) {
  writer.put("task", name_of(setup.task));
  writer.put("classes", setup.classes);
  writer.put("data", json_of(setup.data));
  if (setup.test) writer.put("test_data", json_of(*setup.test));
}

Json json_of(const std::optional<Scores>& scores) {
  if (!scores) return {};
  Json json = Object()("rows", scores->rows).done();
  if (scores->accuracy) {
    json["accuracy"] = *scores->accuracy;
    json["log_loss"] = or_null(scores->log_loss);
  }
  if (scores->rmse) json["rmse"] = *scores->rmse;
  return json;
}

Json json_of(const std::optional<Scores>& scores, const std::optional<Scores>& best_rule) {
  Json json = json_of(scores);
  if (scores) json["best_rule"] = json_of(best_rule);
  return json;
}

Json prediction_json(const Predictions& predictions, const Setup& setup, std::size_t row) {
  Json json;
  json["id"] = predictions.ids[row];
  const std::span<const Estimate> estimates = predictions.of(row);
  const double observed = predictions.observed[row];
  if (predictions.task == Task::real) {
    json["mean"] = estimates[0].value;
    json["mcse"] = estimates[0].mcse;
    json["observed"] = observed;
    json["unanswered"] = predictions.unanswered[row];
    return json;
  }
  const bool binary = predictions.task == Task::binary;
  const bool answered = predictions.known(row) && !predictions.mostly_unanswered(row);
  const std::size_t likeliest = predictions.likeliest(row);
  const Estimate shown = estimates[binary ? 0 : likeliest];
  const auto if_answered = [&](const Json& value) { return answered ? value : Json(); };
  const auto label_probability = [&](std::size_t label) {
    return predictions.label_probability(row, static_cast<double>(label));
  };
  json["probability"] = if_answered(shown.value);
  json["mcse"] = if_answered(shown.mcse);
  json["predicted"] = if_answered(setup.classes[likeliest]);
  json["observed"] =
      observed >= 0 ? Json(setup.classes[static_cast<std::size_t>(observed)]) : Json();
  json["label_probability"] = if_answered(label_probability(binary ? 1 : likeliest));
  if (predictions.task == Task::classes) json["unanswered"] = predictions.unanswered[row];
  for (std::size_t i = 0; !binary && i < estimates.size(); ++i) {
    Json each = Object()("label", setup.classes[i])("probability", estimates[i].value).done();
    each["mcse"] = estimates[i].mcse;
    each["label_probability"] = label_probability(i);
    json["classes"].push_back(std::move(each));
  }
  return json;
}

void put_opening(ObjectWriter& writer, std::string_view command, const Setup& setup,
                 std::optional<std::uint64_t> seed) {
  writer.put("format", kFormat);
  writer.put("command", command);
  if (seed) writer.put("seed", *seed);
  writer.put("max_nodes", setup.prior.max_nodes);
}

void put_closing(ObjectWriter& writer, const Setup& setup, const RunSettings& run,
                 bool two_category, std::span<const std::string> warnings, double seconds) {
  put_data(writer, setup);
  writer.put("settings", settings_of(setup, run, two_category));
  writer.put("warnings", std::vector(warnings.begin(), warnings.end()));
  writer.put("timing", Object()("seconds", seconds)("threads", run.threads).done());
  writer.finish();
}

}  // namespace gramarye

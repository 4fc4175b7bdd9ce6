#include "jobs/results/documents/parts.hpp"

#include "jobs/infer/rules.hpp"

namespace gramarye {
namespace {

Json value_in_row(const Feature& feature, std::size_t row) {
  const std::uint32_t code = feature.codes[row];
  if (code == kMissing) return {};
  if (feature.type.kind == Kind::text) return feature.texts[code];
  if (feature.type.kind == Kind::real) return feature.numbers[code];
  return std::llround(feature.numbers[code]);
}

}  // namespace

Json number_or_text(double number) {
  if (std::isfinite(number)) return number;
  return number > 0 ? "inf" : "-inf";
}

void to_json(Json& json, const Estimate& estimate) {
  json = {{"value", estimate.value}, {"mcse", estimate.mcse}};
}

void to_json(Json& json, const Reading& reading) {
  json = {{"name", reading.name},
          {"rows", reading.rows},
          {"labelled", reading.labelled},
          {"label", reading.label},
          {"id", reading.id},
          {"categorical", reading.categorical},
          {"numeric", reading.numeric},
          {"missing_cells", reading.missing_cells},
          {"scenes", reading.scenes},
          {"capped_thresholds", reading.capped},
          {"remarks", reading.remarks}};
}

void to_json(Json& json, const Rule& rule) {
  json = {{"formula", rule.formula},
          {"probability", rule.probability},
          {"log_prior", rule.log_prior},
          {"log_likelihood", rule.log_likelihood}};
  if (rule.category) json["category"] = rule.category;
  if (const std::optional<RuleFit>& fit = rule.fit) {
    json["errors"] = fit->errors;
    if (fit->coverage) json.update({{"coverage", fit->coverage}, {"precision", fit->precision}});
  }
}

void to_json(Json& json, const Scores& scores) {
  json = {{"rows", scores.rows}};
  for (const Measurement& each : scores.measurements) json[each.name] = each.value;
  for (const auto& [observed, predicted, rows] : scores.confusion) {
    json["confusion"].push_back({{"observed", observed}, {"predicted", predicted}, {"rows", rows}});
  }
}

Json prediction_json(const Setup& setup, const Prediction& prediction) {
  Json json;
  json["id"] = prediction.id;
  setup.output->add_fields(prediction, setup.classes, json);
  return json;
}

void put_predictions(ResultDocument& document, const Setup& setup,
                     const std::vector<Prediction>& predictions,
                     const std::optional<Feature>& input) {
  document.put_list("predictions", predictions, [&, setup](const Prediction& prediction) {
    Json json = prediction_json(setup, prediction);
    if (input) json["input"] = value_in_row(*input, &prediction - predictions.data());
    return json;
  });
  document.put({{"input_column", input ? Json(input->name) : Json()}});
}

Json features_json(const Objects& objects, std::size_t row) {
  constexpr std::size_t kMostFeatures = 100;
  if (objects.features.size() > kMostFeatures) return {};
  Json json = Json::object();
  for (const Feature& feature : objects.features) json[feature.name] = value_in_row(feature, row);
  return json;
}

Json settings_of(const Setup& setup) {
  Json prior = {{"name", setup.prior.dirichlet ? "dirichlet" : "fixed"}};
  if (setup.prior.dirichlet) prior["alpha"] = setup.prior.alpha;
  if (setup.prior.recursion > 0) prior["recursion"] = setup.prior.recursion;
  Json parameters = Json::object();
  for (const auto& [name, value] : setup.parameters) {
    parameters[name] = value ? number_or_text(*value) : "unknown";
  }
  Json settings = {{"grammar", setup.grammar},
                   {"prior", prior},
                   {"likelihood", {{"name", setup.likelihood}, {"parameters", parameters}}},
                   {"max_thresholds", setup.data.max_thresholds}};
  if (setup.cutoff) settings["cutoff"] = setup.cutoff;
  return settings;
}

ResultDocument open_document(std::string_view command, const Setup& setup,
                             std::optional<std::uint64_t> seed) {
  ResultDocument document({{"format", kFormat}, {"command", command}});
  if (seed) document.put({{"seed", seed}});
  document.put({{"max_nodes", setup.prior.max_nodes}});
  return document;
}

void put_data(ResultDocument& document, const Setup& setup) {
  document.put({{"task", setup.output->name()}, {"classes", setup.classes}, {"data", setup.data}});
  if (setup.test) document.put({{"test_data", setup.test}});
}

}  // namespace gramarye

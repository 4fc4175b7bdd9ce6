#include "io/json.hpp"

#include <cmath>
#include <ostream>

#include <nlohmann/json.hpp>

#include "io/names.hpp"

namespace gramarye {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

/// Writes an object a key at a time, with one line for each item of a list, so that a million
/// predictions never sit in memory as JSON.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::ostream& out) : out_(out) {}

  void put(std::string_view key, const Json& value) {
    start(key);
    write(value);
  }

  template <class Item>
  void put_list(std::string_view key, std::size_t count, Item item) {
    start(key);
    out_ << '[';
    for (std::size_t i = 0; i < count && out_; ++i) {
      out_ << (i == 0 ? "\n    " : ",\n    ");
      write(item(i));
    }
    out_ << (count == 0 ? "]" : "\n  ]");
  }

  template <class Items, class Convert>
  void put_each(std::string_view key, const Items& items, Convert convert) {
    put_list(key, items.size(), [&](std::size_t i) { return convert(items[i]); });
  }

  void put_all(const Json& object) {
    for (const auto& [key, value] : object.items()) put(key, value);
  }

  void finish() { out_ << "\n}\n"; }

 private:
  void start(std::string_view key) {
    out_ << (std::exchange(started_, true) ? ",\n  \"" : "{\n  \"") << key << "\": ";
  }
  void write(const Json& value) {
    out_ << value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  std::ostream& out_;
  bool started_ = false;
};

/// Builds an object without the library's initializer lists, which are slow to compile and to run.
struct Object {
  Json json = Json::object();

  template <class Value>
  Object&& operator()(const char* key, Value&& value) && {
    json[key] = std::forward<Value>(value);
    return std::move(*this);
  }
  Json done() && { return std::move(json); }
};

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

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

Json json_of(const Diagnostics& diagnostics) {
  Json json;
  json["largest_mcse"] = diagnostics.largest_mcse;
  json["rhat"] = diagnostics.rhat && !std::isnan(*diagnostics.rhat)
                     ? number_or_text(*diagnostics.rhat)
                     : Json();
  json["ess"] = or_null(diagnostics.ess);
  json["chains_agree"] = diagnostics.chains_agree;
  json["acceptance_rate"] = or_null(diagnostics.acceptance_rate);
  json["temperatures"] = or_null(diagnostics.temperatures);
  json["round_trips"] = or_null(diagnostics.round_trips);
  json["evidence_reliable"] = diagnostics.evidence_reliable;
  json["mass_near_limit"] = diagnostics.mass_near_limit;
  json["distinct_coverage"] = json_of(diagnostics.distinct_coverage);
  return json;
}

Json outcome_json(const Outcome& outcome) {
  Json json;
  if (outcome.category) json["category"] = *outcome.category;
  json["engine"] = name_of(outcome.engine);
  json["steps"] = outcome.steps;
  json["chains"] = outcome.chains;
  json["converged"] = outcome.converged;
  json["stop"] = name_of(outcome.stop);
  json["log_evidence"] = json_of(outcome.log_evidence);
  json["diagnostics"] = json_of(outcome.diagnostics);
  return json;
}

Json rule_json(const Rule& rule) {
  Json json;
  json["formula"] = rule.formula;
  json["probability"] = rule.probability;
  json["log_prior"] = rule.log_prior;
  json["log_likelihood"] = rule.log_likelihood;
  if (rule.category) json["category"] = *rule.category;
  if (rule.fit) {
    json["errors"] = rule.fit->errors;
    json["coverage"] = rule.fit->coverage;
    json["precision"] = or_null(rule.fit->precision);
  }
  return json;
}

Json json_of(const std::optional<Scores>& scores) {
  if (!scores) return {};
  Json json = Object()("rows", scores->rows).done();
  if (scores->accuracy) json["accuracy"] = *scores->accuracy;
  if (scores->log_loss) json["log_loss"] = *scores->log_loss;
  if (scores->rmse) json["rmse"] = *scores->rmse;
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
    return json;
  }
  const std::size_t likeliest = predictions.likeliest(row);
  const Estimate shown = estimates[predictions.task == Task::binary ? 0 : likeliest];
  json["probability"] = shown.value;
  json["mcse"] = shown.mcse;
  json["predicted"] = predictions.known(row) ? Json(setup.classes[likeliest]) : Json();
  json["observed"] =
      observed >= 0 ? Json(setup.classes[static_cast<std::size_t>(observed)]) : Json();
  for (std::size_t i = 0; predictions.task != Task::binary && i < estimates.size(); ++i) {
    json["classes"].push_back(Object()("label", setup.classes[i])(
                                  "probability", estimates[i].value)("mcse", estimates[i].mcse)
                                  .done());
  }
  return json;
}

void put_profile(ObjectWriter& writer, const Profile& profile) {
  writer.put_each("complexity", profile.complexity, [](const Profile::Complexity& bin) {
    return Object()("from", bin.from)("to", or_null(bin.to))("probability", bin.probability).done();
  });
  writer.put_each("feature_weights", profile.feature_weights,
                  [](const Profile::FeatureWeight& each) {
                    return Object()("feature", each.feature)("weight", each.weight).done();
                  });
  writer.put_each("productions", profile.productions, [](const Profile::ProductionUse& use) {
    Json json = Object()("production", use.production)("prior", use.prior).done();
    json["probability"] = use.probability;
    json["uses"] = use.uses;
    return json;
  });
}

void put_opening(ObjectWriter& writer, const Setup& setup, std::optional<std::uint64_t> seed) {
  writer.put("format", kFormat);
  if (seed) writer.put("seed", *seed);
  writer.put("max_nodes", setup.prior.max_nodes);
}

Json timing_json(double seconds, const RunSettings& settings) {
  return Object()("seconds", seconds)("threads", settings.threads).done();
}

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

void write_json(std::ostream& out, const InferResult& result) {
  const InferRequest& request = result.request;
  ObjectWriter writer(out);
  put_opening(writer, result.setup, request.settings.seed);
  writer.put_all(outcome_json(result.outcome));
  writer.put_each("rules", result.rules, rule_json);
  writer.put("rules_mass", result.rules_mass);
  writer.put_each("merged_rules", result.merged_rules, rule_json);
  writer.put("merged_rules_mass", result.merged_rules_mass);
  writer.put_list("predictions", result.predictions.size(), [&](std::size_t row) {
    return prediction_json(result.predictions, result.setup, row);
  });
  if (result.setup.test) writer.put("test", json_of(result.test_scores));
  if (const auto& validation = result.cross_validation) {
    Json json = Object()("folds", validation->folds)("finished", validation->finished).done();
    json["converged"] = validation->converged;
    if (validation->scores) json.update(json_of(validation->scores));
    writer.put("cross_validation", json);
  }
  put_profile(writer, result.profile);
  if (result.runs.size() > 1) writer.put_each("runs", result.runs, outcome_json);
  put_data(writer, result.setup);
  writer.put("settings", settings_of(result.setup, request.settings, request.two_category));
  writer.put("warnings", result.warnings);
  writer.put("timing", timing_json(result.seconds, request.settings));
  writer.finish();
}

void write_json(std::ostream& out, const CurveResult& result) {
  const CurveRequest& request = result.request;
  ObjectWriter writer(out);
  put_opening(writer, result.setup, request.settings.seed);
  writer.put("engine", name_of(Engine::smc));
  writer.put("steps", result.steps);
  writer.put("converged", result.converged);
  writer.put("stop", name_of(result.stop));
  writer.put("log_evidence", json_of(result.trials.back().log_evidence));
  writer.put("largest_mcse", result.largest_mcse);
  writer.put_list("trials", result.trials.size(),
                  [&](std::size_t i) { return trial_json(result, i); });
  writer.put("scores", json_of(result.scores));
  put_data(writer, result.setup);
  writer.put("settings", settings_of(result.setup, request.settings, request.two_category));
  writer.put("warnings", result.warnings);
  writer.put("timing", timing_json(result.seconds, request.settings));
  writer.finish();
}

void write_json(std::ostream& out, const ScoreResult& result) {
  Json rule = rule_json(result.rule);
  rule["probability"] = nullptr;
  ObjectWriter writer(out);
  writer.put_all(rule);
  writer.put("possible", std::isfinite(result.rule.log_likelihood));
  writer.put("derivations", result.derivations);
  writer.put("warnings", result.warnings);
  writer.finish();
}

void write_json(std::ostream& out, const SampleResult& result) {
  ObjectWriter writer(out);
  put_opening(writer, result.setup, result.request.seed);
  writer.put_each("draws", result.draws, [](const SampleResult::Draw& draw) {
    return Object()("formula", draw.formula)("nodes", draw.nodes)("log_prior", draw.log_prior)
        .done();
  });
  writer.put("stand_in", result.setup.stand_in);
  writer.put("data", json_of(result.setup.data));
  writer.put("settings", settings_of(result.setup));
  writer.put("warnings", result.warnings);
  writer.finish();
}

void write_json(std::ostream& out, const CheckResult& result) {
  ObjectWriter writer(out);
  put_opening(writer, result.setup, std::nullopt);
  writer.put("type", result.type);
  writer.put("nonterminals", result.nonterminals);
  writer.put("productions", result.productions);
  writer.put_each("recursive_groups", result.groups, [](const CheckResult::Group& group) {
    Json json = Object()("nonterminals", group.nonterminals)("branching", group.branching).done();
    json["growth"] = group.growth;
    return json;
  });
  writer.put("smallest_tree", result.smallest_tree);
  writer.put("derivations", number_or_text(result.derivations.value_or(HUGE_VAL)));
  writer.put("finite_probability", or_null(result.finite_probability));
  writer.put("expected_size",
             result.expected_size ? number_or_text(*result.expected_size) : Json());
  writer.put("mass_beyond_limit", json_of(result.beyond_limit));
  writer.put("constant_mass", json_of(result.constant_rules));
  writer.put("stand_in", result.setup.stand_in);
  writer.put("data", json_of(result.setup.data));
  writer.put("settings", settings_of(result.setup));
  writer.put("warnings", result.warnings);
  writer.finish();
}

void write_json(std::ostream& out, std::span<const Preset> presets) {
  ObjectWriter writer(out);
  writer.put("format", kFormat);
  writer.put_each("presets", presets, [](const Preset& preset) {
    return Object()("name", preset.name)("description", preset.description())("text", preset.text)
        .done();
  });
  writer.finish();
}

}  // namespace gramarye

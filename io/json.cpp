#include "io/json.hpp"

#include <cmath>
#include <ostream>

#include "io/json_parts.hpp"
#include "io/names.hpp"

namespace gramarye {
namespace {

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

}  // namespace

void write_json(std::ostream& out, const InferResult& result) {
  const InferRequest& request = result.request;
  ObjectWriter writer(out);
  put_opening(writer, "infer", result.setup, request.settings.seed);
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
  put_closing(writer, result.setup, request.settings, request.two_category, result.warnings,
              result.seconds);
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
  put_opening(writer, "sample", result.setup, result.request.seed);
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
  put_opening(writer, "check", result.setup, std::nullopt);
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

#include "jobs/results/json/json.hpp"

#include <cmath>
#include <ostream>

#include "jobs/infer/detail.hpp"
#include "jobs/infer/patterns.hpp"
#include "jobs/predict/predict.hpp"
#include "jobs/results/json/json_parts.hpp"
#include "jobs/results/names.hpp"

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
  json["checked"] = !diagnostics.unchecked;
  const auto& rule = diagnostics.undervisited;
  json["undervisited"] =
      rule ? Object()("exact_share", rule->exact_share)("visited_share", rule->visited_share).done()
           : Json();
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

Json noise_json(const InferResult& result) {
  Json list = Json::array();
  for (std::size_t run = 0; run < result.noise.size(); ++run) {
    for (const auto& [name, value] : result.noise[run].means) {
      list.push_back(Object()("name", name)("value", value).done());
      if (const auto& category = result.runs[run].category) list.back()["category"] = *category;
    }
  }
  return list;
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

void put_predictions(ObjectWriter& writer, const Predictions& predictions, const Setup& setup) {
  writer.put_list("predictions", predictions.size(),
                  [&](std::size_t row) { return prediction_json(predictions, setup, row); });
}

void put_merged_rules(ObjectWriter& writer, std::span<const Rule> rules,
                      const InferDetail* detail) {
  writer.put_list("merged_rules", rules.size(), [&](std::size_t i) {
    Json json = rule_json(rules[i]);
    if (detail == nullptr) return json;
    for (const OutlineNode& node : detail->outlines[i]) {
      json["tree"].push_back(Object()("production", node.production)(
                                 "parent", or_null(node.parent))("nodes", node.nodes)
                                 .done());
    }
    return json;
  });
}

void put_patterns(ObjectWriter& writer, const GeneralisationPatterns& patterns) {
  writer.put("pattern_noise", patterns.eta);
  writer.put("pattern_ids", patterns.ids);
  writer.put_each("patterns", patterns.entries, [](const GeneralisationPatterns::Entry& entry) {
    return Object()("pattern", entry.pattern)("probability", entry.probability).done();
  });
}

Json trace_json(const ChainDraws& chain, std::size_t number) {
  constexpr std::size_t kLongestTrace = 250;
  Json json = Object()("chain", number)("category", or_null(chain.category)).done();
  const std::size_t length = std::min(chain.draws.size(), kLongestTrace);
  for (std::size_t i = 0; i < length; ++i) {
    const ChainDraws::Draw& draw = chain.draws[i * chain.draws.size() / length];
    json["log_likelihood"].push_back(draw.log_likelihood);
    json["log_prior"].push_back(draw.log_prior);
    json["nodes"].push_back(draw.nodes);
  }
  return json;
}

void put_draws(ObjectWriter& writer, std::span<const ChainDraws> chains) {
  std::vector<std::size_t> traced;
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    if (!chains[chain].unordered) traced.push_back(chain);
    for (std::size_t i = 0; i < chains[chain].draws.size(); ++i) places.emplace_back(chain, i);
  }
  writer.put_each("traces", traced, [&](std::size_t i) { return trace_json(chains[i], i + 1); });
  writer.put_list("draws", places.size(), [&](std::size_t number) {
    const auto [chain, iteration] = places[number];
    const ChainDraws::Draw& draw = chains[chain].draws[iteration];
    Json json = Object()(".chain", chain + 1)(".iteration", iteration + 1).done();
    json[".draw"] = number + 1;
    if (chains[chain].category) json["category"] = *chains[chain].category;
    json["log_prior"] = draw.log_prior;
    json["log_likelihood"] = draw.log_likelihood;
    json["nodes"] = draw.nodes;
    json["formula"] = draw.formula;
    return json;
  });
}

}  // namespace

void write_json(std::ostream& out, const PredictResult& result) {
  ObjectWriter writer(out);
  put_opening(writer, "predict", result.setup, std::nullopt);
  writer.put("run", result.run);
  writer.put("converged", result.converged);
  writer.put("trees", result.trees);
  put_predictions(writer, result.predictions, result.setup);
  writer.put("test", json_of(result.scores, result.best_rule_scores));
  put_data(writer, result.setup);
  Json settings = settings_of(result.setup);
  settings.erase("max_thresholds");
  writer.put("settings", settings);
  writer.put("warnings", result.warnings);
  writer.finish();
}

void write_json(std::ostream& out, const InferResult& result, const InferDetail* detail) {
  const InferRequest& request = result.request;
  ObjectWriter writer(out);
  put_opening(writer, "infer", result.setup, request.settings.seed);
  writer.put_all(outcome_json(result.outcome));
  writer.put_each("rules", result.rules, rule_json);
  writer.put("rules_mass", result.rules_mass);
  put_merged_rules(writer, result.merged_rules, detail);
  writer.put("merged_rules_mass", result.merged_rules_mass);
  writer.put("learned_noise", noise_json(result));
  put_predictions(writer, result.predictions, result.setup);
  if (result.setup.test) writer.put("test", json_of(result.test_scores, result.best_rule_scores));
  if (const auto& validation = result.cross_validation) {
    Json json = Object()("folds", validation->folds)("finished", validation->finished).done();
    json["converged"] = validation->converged;
    if (validation->scores) json.update(json_of(validation->scores, validation->best_rule_scores));
    writer.put("cross_validation", json);
  }
  put_profile(writer, result.profile);
  if (result.runs.size() > 1) writer.put_each("runs", result.runs, outcome_json);
  if (result.patterns) put_patterns(writer, *result.patterns);
  if (detail != nullptr) put_draws(writer, detail->chains);
  put_closing(writer, result.setup, request.settings, request.two_category, result.warnings,
              result.seconds);
}

void write_json(std::ostream& out, const ScoreResult& result) {
  Json rule = rule_json(result.rule);
  rule["probability"] = nullptr;
  ObjectWriter writer(out);
  writer.put("format", kFormat);
  writer.put("command", "score");
  writer.put_all(rule);
  writer.put("possible", std::isfinite(result.rule.log_likelihood));
  writer.put("derivations", result.derivations);
  writer.put_each("added_thresholds", result.added_thresholds, [](const Threshold& threshold) {
    return Object()("column", threshold.column)("value", threshold.value).done();
  });
  writer.put("data", json_of(result.setup.data));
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

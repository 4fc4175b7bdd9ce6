// The documents of `infer` and `predict`.
#include "jobs/infer/infer.hpp"

#include "grammar/formula.hpp"
#include "jobs/predict/predict.hpp"
#include "jobs/results/documents/parts.hpp"

namespace gramarye {
namespace {

Json diagnostics_json(const Diagnostics& all) {
  const std::optional<UndervisitedRule>& rule = all.undervisited;
  return {{"largest_mcse", all.largest_mcse},
          {"typical_mcse", all.typical_mcse},
          {"rhat", all.rhat && !std::isnan(*all.rhat) ? number_or_text(*all.rhat) : Json()},
          {"ess", all.ess},
          {"chains_agree", all.chains_agree},
          {"acceptance_rate", all.acceptance_rate},
          {"temperatures", all.temperatures},
          {"round_trips", all.round_trips},
          {"evidence_reliable", all.evidence_reliable},
          {"mass_near_limit", all.mass_near_limit},
          {"distinct_coverage", all.distinct_coverage},
          {"checked", !all.unchecked},
          {"undervisited",
           rule ? Json{{"exact_share", rule->exact_share}, {"visited_share", rule->visited_share}}
                : Json()}};
}

Json outcome_json(const Posterior& run) {
  return {{"engine", name_of(run.engine)},
          {"steps", run.steps},
          {"chains", run.chains},
          {"converged", run.converged && run.possible},
          {"stop", name_of(run.stop)},
          {"log_evidence", run.log_evidence},
          {"diagnostics", diagnostics_json(run.diagnostics)}};
}

Json with_best_rule(const std::optional<Scores>& scores, const std::optional<Scores>& best_rule) {
  Json json = scores;
  if (scores) json["best_rule"] = best_rule;
  return json;
}

/// The top of a derivation tree, breadth first, so that it can be drawn without its grammar. A node
/// has all of its children or none, and `nodes` counts those that are left out too.
Json outline_json(const Grammar& grammar, const Derivation& derivation) {
  constexpr std::size_t kMostOutlined = 48;
  const Tree tree = make_tree(grammar, derivation);
  Json outline;
  std::vector<std::size_t> positions;
  const auto add = [&](std::size_t at, std::optional<std::size_t> parent) {
    outline.push_back({{"production", print_production(grammar, tree[at].production)},
                       {"parent", parent},
                       {"nodes", tree[at].size}});
    positions.push_back(at);
  };
  add(0, std::nullopt);
  for (std::size_t next = 0; next < positions.size(); ++next) {
    const std::size_t at = positions[next];
    if (positions.size() + grammar.productions[tree[at].production].children.size() > kMostOutlined)
      continue;
    for (std::size_t child = at + 1; child < at + tree[at].size; child += tree[child].size)
      add(child, next);
  }
  return outline;
}

Json merged_rules_json(const InferResult& result, const Problem* problem) {
  constexpr std::size_t kOutlinedRules = 10;
  std::map<std::optional<std::string>, std::size_t> outlined;
  return transformed(result.merged_rules, [&](const Rule& rule) {
    Json json = rule;
    if (problem != nullptr && ++outlined[rule.category] <= kOutlinedRules) {
      json["tree"] = outline_json(problem->grammar, rule.derivation);
    }
    return json;
  });
}

Json shown_rule_json(const ShownRule& shown) {
  Json json = shown.rule;
  json["thresholds"] = transformed(shown.thresholds, [](const ThresholdRange& range) -> Json {
    return {{"column", range.column},
            {"comparison", range.comparison},
            {"value", range.value},
            {"low", range.low},
            {"high", range.high}};
  });
  return json;
}

Json leaf_json(const std::vector<std::string>& classes, const ShownLeaf& leaf) {
  const LeafSummary& summary = leaf.summary;
  const auto& [mean, low, high] =
      summary.estimates[classes.size() == 2 ? 1 : leaf.predicted.value_or(0)];
  Json json = {{"condition", leaf.condition.empty() ? Json() : Json(leaf.condition)},
               {"rows", summary.rows},
               {"predicted", leaf.predicted ? Json(classes[*leaf.predicted]) : Json(mean)},
               {leaf.predicted ? "probability" : "mean", mean},
               {"low", low},
               {"high", high}};
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const LeafSummary::Interval& own = summary.estimates[i];
    json["classes"].push_back({{"label", classes[i]},
                               {"rows", summary.counts[i]},
                               {"probability", own.mean},
                               {"low", own.low},
                               {"high", own.high}});
  }
  return json;
}

void put_outputs(ResultDocument& document, const BestOutputs& best) {
  const auto output_json = [](const BestOutputs::Output& output) -> Json {
    return {{"value", output.value},
            {"probability", output.probability},
            {"observed", output.observed}};
  };
  document.put(
      {{"outputs", transformed(best.outputs, output_json)},
       {"best_program",
        {{"examples", best.examples}, {"cut_off", best.cut_off}, {"undefined", best.undefined}}}});
}

Json word_json(const WordPosterior& word) {
  const auto meaning_json = [](const WordPosterior::Meaning& meaning) -> Json {
    return {{"formula", meaning.formula},
            {"probability", meaning.probability},
            {"errors", meaning.errors}};
  };
  return {{"word", word.word},
          {"examples", word.examples},
          {"meanings", transformed(word.meanings, meaning_json)}};
}

void put_best_rule(ResultDocument& document, const InferResult& result) {
  document.put({{"shown_rules", transformed(result.shown_rules, shown_rule_json)}});
  if (!result.leaves.empty()) {
    document.put(
        {{"leaves", transformed(result.leaves, std::bind_front(leaf_json, result.setup.classes))}});
  }
  if (result.best_outputs) put_outputs(document, *result.best_outputs);
  if (!result.words.empty()) document.put({{"words", transformed(result.words, word_json)}});
  if (!result.trust.empty()) document.put({{"trust", result.trust}});
  Json exported;
  for (std::size_t i = 0; i < kExportNames.size(); ++i) {
    exported[std::string(kExportNames[i])] = result.exported.texts[i];
  }
  document.put({{"export", std::move(exported)}});
}

Json noise_json(const InferResult& result) {
  Json list = Json::array();
  for (const InferredComponent& run : result.runs) {
    for (const auto& [name, value] : run.noise.means) {
      list.push_back({{"name", name}, {"value", value}});
      if (run.category) list.back()["category"] = run.category;
    }
  }
  return list;
}

void put_profile(ResultDocument& document, const Profile& profile) {
  document.put_list("complexity", profile.complexity, [](const auto& bin) -> Json {
    return {{"from", bin.from}, {"to", bin.to}, {"probability", bin.probability}};
  });
  document.put_list("feature_weights", profile.feature_weights, [](const auto& each) -> Json {
    return {{"feature", each.feature}, {"weight", each.weight}};
  });
  document.put_list("productions", profile.productions, [](const auto& use) -> Json {
    return {{"production", use.production},
            {"prior", use.prior},
            {"probability", use.probability},
            {"uses", use.uses}};
  });
}

/// Each run's chains in turn, thinned to one length, as programs that read draws expect.
void put_draws(ResultDocument& document, const InferResult& result, const Grammar& grammar) {
  constexpr std::size_t kLongestTrace = 250;
  std::size_t length = kMostDraws;
  for (const InferredComponent& run : result.runs) {
    for (const auto& chain : run.posterior.draws) length = std::min(length, chain.size());
  }
  // Long formulas would make up most of a saved run, so only so many letters of them are kept.
  constexpr double kMostLetters = 1e6;
  const double letters_each =
      kMostLetters /
      static_cast<double>(length * result.runs.size() * result.runs[0].posterior.draws.size() + 1);
  double allowance = kMostLetters / 10;
  const auto formula_of = [&](const Derivation& derivation) {
    allowance += letters_each;
    if (allowance < 0) return Json();
    const std::string formula = print_formula(grammar, derivation);
    allowance -= static_cast<double>(formula.size());
    return Json(formula);
  };
  Json traces = Json::array();
  Json draws = Json::array();
  for (const auto& [category, posterior, best_rule, noise, model] : result.runs) {
    for (std::size_t own = 0; own < posterior.draws.size() && length > 0; ++own) {
      const std::size_t first = draws.size();
      for (std::size_t i = 0; i < length; ++i) {
        const WeightedTree& tree = posterior.draws[own][i * posterior.draws[own].size() / length];
        Json draw = {
            {".chain", first / length + 1}, {".iteration", i + 1}, {".draw", first + i + 1}};
        if (category) draw["category"] = category;
        draw.update({{"log_prior", tree.log_prior},
                     {"log_likelihood", tree.probability > 0 ? tree.log_likelihood : -HUGE_VAL},
                     {"nodes", tree.derivation.size()},
                     {"formula", formula_of(tree.derivation)}});
        draws.push_back(std::move(draw));
      }
      // Their draws are no Markov chain, so the order shows nothing.
      if (contains(std::array{Engine::exact, Engine::smc, Engine::search}, posterior.engine))
        continue;
      Json trace = {{"chain", first / length + 1}, {"category", category}};
      for (std::size_t i = 0, shown = std::min(length, kLongestTrace); i < shown; ++i) {
        for (const char* key : {"log_likelihood", "log_prior", "nodes"}) {
          trace[key].push_back(draws[first + i * length / shown][key]);
        }
      }
      traces.push_back(std::move(trace));
    }
  }
  document.put({{"traces", std::move(traces)}, {"draws", std::move(draws)}});
}

}  // namespace

ResultDocument document_of(const PredictResult& result) {
  ResultDocument document = open_document("predict", result.setup);
  document.put({{"run", result.run}, {"converged", result.converged}, {"trees", result.trees}});
  if (result.searched) document.put({{"engine", name_of(Engine::search)}});
  put_predictions(document, result.setup, result.predictions, result.input);
  document.put({{"test", with_best_rule(result.scores, result.best_rule_scores)}});
  put_data(document, result.setup);
  Json settings = settings_of(result.setup);
  settings.erase("max_thresholds");
  document.put({{"settings", settings}, {"warnings", result.warnings}});
  return document;
}

ResultDocument document_of(const InferResult& result, const Problem* problem) {
  ResultDocument document = open_document("infer", result.setup, result.request.settings.seed);
  document.put(outcome_json(result.outcome));
  document.put({{"rules", result.rules},
                {"rules_mass", result.rules_mass},
                {"merged_rules", merged_rules_json(result, problem)},
                {"merged_rules_mass", result.merged_rules_mass},
                {"learned_noise", noise_json(result)}});
  put_best_rule(document, result);
  put_predictions(document, result.setup, result.predictions, result.input);
  if (result.setup.test)
    document.put({{"test", with_best_rule(result.test_scores, result.best_rule_scores)}});
  if (const std::optional<CrossValidation>& all = result.cross_validation) {
    Json json = {{"folds", all->folds}, {"finished", all->finished}, {"converged", all->converged}};
    if (all->scores) json.update(with_best_rule(all->scores, all->best_rule_scores));
    document.put({{"cross_validation", json}});
  }
  put_profile(document, result.profile);
  if (result.runs.size() > 1) {
    document.put_list("runs", result.runs, [](const InferredComponent& run) {
      Json json = {{"category", run.category}};
      json.update(outcome_json(run.posterior));
      return json;
    });
  }
  if (const std::optional<GeneralisationPatterns>& patterns = result.patterns) {
    document.put({{"pattern_noise", patterns->eta}, {"pattern_ids", patterns->ids}});
    document.put_list("patterns", patterns->entries, [](const auto& entry) -> Json {
      return {{"pattern", entry.pattern}, {"probability", entry.probability}};
    });
  }
  if (problem != nullptr) put_draws(document, result, problem->grammar);
  return closed(std::move(document), result);
}

}  // namespace gramarye

#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "jobs/results/fit_results.hpp"
#include "jobs/results/json/json_parts.hpp"

namespace gramarye {
namespace {

Json json_of(const FitResult::Names& names) {
  Json json =
      Object()("group", name_or_null(names.group))("concept", name_or_null(names.episode)).done();
  if (!names.row.empty()) json["id"] = names.row;
  return json;
}

Json json_of(std::span<const FitParameter> parameters) {
  Json list = Json::array();
  for (const FitParameter& parameter : parameters) {
    Json json = Object()("name", parameter.name)("value", parameter.value).done();
    json["free"] = parameter.free;
    json["low"] = or_null(parameter.low);
    json["high"] = or_null(parameter.high);
    json["mcse"] = or_null(parameter.mcse);
    list.push_back(std::move(json));
  }
  return list;
}

Json json_of(const FitScores& scores) {
  Json json =
      Object()("log_likelihood", scores.log_likelihood)("responses", scores.responses).done();
  json["r2"] = or_null(scores.agreement.r2);
  json["rmsd"] = scores.agreement.rmsd;
  return json;
}

Json json_of(const FitQuality& quality) {
  Json json = json_of(quality.fitted);
  json["mcse"] = or_null(quality.mcse);
  json["converged"] = quality.converged;
  json["free_parameters"] = quality.free_count;
  json["aic"] = quality.aic;
  json["bic"] = quality.bic;
  json["held_out"] = quality.held_out ? json_of(*quality.held_out) : Json();
  return json;
}

Json group_json(const FitResult::Group& group) {
  Json json =
      Object()("group", name_or_null(group.name))("parameters", json_of(group.parameters)).done();
  json.update(json_of(group.quality));
  json["weights"] = Json::array();
  for (const auto& [name, factor] : group.weights) {
    json["weights"].push_back(Object()("production", name)("factor", factor).done());
  }
  json["ess"] =
      Object()("least", group.effort.worst.effective_size)("median", group.effort.median_size)
          .done();
  json["samples"] = group.sampled_runs;
  return json;
}

/// Of a ResponseCell or a CalibrationBin.
template <class Cell>
Json with_shares(Json json, const Cell& cell) {
  json["observed"] = cell.observed;
  json["predicted"] = cell.predicted;
  json["responses"] = cell.responses;
  return json;
}

Json json_of(const HeldRule& rule) {
  return Object()("formula", rule.formula)("probability", rule.probability)("agreement",
                                                                            rule.agreement)
      .done();
}

Json run_json(const std::pair<FitResult::Names, PersonRun>& entry) {
  const PersonRun& run = entry.second;
  Json json = json_of(entry.first);
  json["responses"] = run.responses;
  json["log_likelihood"] = run.log_likelihood;
  json["rule"] = run.rule.formula;
  json["form"] = run.form;
  json["probability"] = run.rule.probability;
  json["agreement"] = run.rule.agreement;
  json["agreeing"] = run.agreeing();
  json["out_of"] = run.judged;
  for (const HeldRule& rule : run.candidates) json["candidates"].push_back(json_of(rule));
  return json;
}

Json curves_json(const ErrorCurves& curves, const std::vector<std::string>& columns) {
  Json json = Object()("columns", columns)("r2", or_null(curves.agreement.r2)).done();
  json["rmsd"] = curves.agreement.rmsd;
  json["points"] = Json::array();
  for (const auto& [series, x, errors] : curves.points) {
    const std::optional<double> number = parse_number(x);
    json["points"].push_back(with_shares(
        Object()("series", name_or_null(series))("x", number ? Json(*number) : Json(x)).done(),
        errors));
  }
  return json;
}

Json json_of(const FitResult::Permutation& test) {
  Json json = Object()("permutations", test.count)("log_likelihood", test.log_likelihood).done();
  json["best_permuted"] = test.best_permuted;
  json["p"] = test.p;
  return json;
}

Json model_json(const ComparedModel& model) {
  Json json = Object()("name", model.name)("kind", model.baseline ? "baseline" : "grammar").done();
  json["log_evidence"] = gramarye::json_of(model.log_evidence);
  json["probability"] = or_null(model.probability);
  json["held_out"] = nullptr;
  if (!model.quality) {
    for (const char* key : {"log_likelihood", "responses", "r2", "rmsd", "mcse", "converged",
                            "free_parameters", "aic", "bic", "wins"})
      json[key] = nullptr;
    json["parameters"] = Json::array();
    return json;
  }
  json.update(json_of(*model.quality));
  json["held_out"]["difference"] = model.difference;
  json["held_out"]["difference_se"] = or_null(model.difference_error);
  json["wins"] = model.wins;
  json["parameters"] = json_of(model.parameters);
  return json;
}

/// A row for each fold of each group.
void put_folds(ObjectWriter& writer, std::span<const Folds> groups, const HoldOutOptions& options,
               const std::function<std::string(std::size_t)>& group_name) {
  std::vector<Json> rows;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Folds& folds = groups[group];
    for (std::size_t fold = 0; fold < folds.sizes.size(); ++fold) {
      Json& row = rows.emplace_back(
          Object()("group", name_or_null(group_name(group)))("fold", fold + 1).done());
      row["unit"] = folds.unit.empty() ? fmt::to_string(fmt::join(options.by, ",")) : folds.unit;
      row["units"] = folds.sizes[fold].units;
      row["responses"] = folds.sizes[fold].responses;
    }
  }
  writer.put_each("folds", rows, std::identity());
}

void put_learning(ObjectWriter& writer, const FitRequest& request) {
  writer.put("choice", kChoiceNames[static_cast<int>(request.choice)]);
  writer.put("online", request.responses.online);
}

template <class Result>
void put_end(ObjectWriter& writer, const Result& result) {
  writer.put("notes", result.notes);
  put_closing(writer, result.setup, result.request.settings, result.request.two_category,
              result.warnings, result.seconds);
}

}  // namespace

void write_json(std::ostream& out, const FitResult& result) {
  const FitRequest& request = result.request;
  ObjectWriter writer(out);
  put_opening(writer, "fit", result.setup, request.settings.seed);
  put_learning(writer, request);
  writer.put("response_kind", result.groups.empty()
                                  ? Json()
                                  : Json(kTallyingNames[static_cast<int>(result.tallying)]));
  writer.put_each("fits", result.groups, group_json);
  writer.put("total", result.groups.empty() ? Json() : json_of(result.quality));
  writer.put("converged", result.quality.converged);
  put_folds(writer, result.folds, request.hold_out,
            [&](std::size_t group) { return result.groups[group].name; });
  writer.put("samples", result.sampled_runs);
  writer.put("permutation", result.permutation ? json_of(*result.permutation) : Json());
  writer.put_each("calibration", result.calibration, [&](const CalibrationBin& bin) {
    Json json = with_shares(Json(), bin);
    const double error = std::sqrt(bin.observed * (1 - bin.observed) / bin.responses);
    json["se"] = result.tallying == Tallying::proportions ? Json() : Json(error);
    return json;
  });
  writer.put_each("forms", result.forms, [](const auto& form) {
    return Object()("form", form.first)("runs", form.second).done();
  });
  writer.put("pattern_ids", result.pattern_ids);
  writer.put_each("patterns", result.patterns, [](const FitResult::PatternShare& share) {
    return Object()("pattern", share.pattern)("observed", share.observed)("predicted",
                                                                          share.predicted)
        .done();
  });
  writer.put("curves", result.curves ? curves_json(*result.curves, request.curve) : Json());
  writer.put_each("runs", result.runs, run_json);
  writer.put_each("cells", result.cells, [](const auto& entry) {
    Json json = with_shares(json_of(entry.first), entry.second);
    json["held_out"] = entry.second.held_out;
    return json;
  });
  if (request.predict_rows) {
    writer.put_each("predictions", result.predictions, [](const FitResult::RowPrediction& row) {
      Json json = json_of(row.names);
      json["probability"] = row.probability;
      json["ess"] = row.reliability.effective_size;
      return json;
    });
  }
  put_end(writer, result);
}

void write_json(std::ostream& out, const CompareResult& result) {
  ObjectWriter writer(out);
  put_opening(writer, "compare", result.setup, result.request.settings.seed);
  put_learning(writer, result.request);
  writer.put_each("models", result.models, model_json);
  writer.put("concepts", result.concepts);
  writer.put("converged", result.converged);
  put_folds(writer, result.folds, result.request.hold_out,
            [&](std::size_t group) { return result.groups[group]; });
  writer.put_list(
      "groups", result.groups.size() > 1 ? result.groups.size() : 0, [&](std::size_t i) {
        Json json =
            Object()("group", result.groups[i])("best", result.models[result.best[i]].name).done();
        for (const ComparedModel& model : result.models)
          json["log_likelihoods"].push_back(model.by_group[i]);
        return json;
      });
  put_end(writer, result);
}

}  // namespace gramarye

// The documents of `fit`, `compare` and `simulate`.
#include "jobs/fit/fit.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "jobs/compare/compare.hpp"
#include "jobs/results/documents/parts.hpp"
#include "jobs/simulate/simulate.hpp"

namespace gramarye {
namespace {

/// The keys of one object, and then those of another.
Json joined(Json first, const Json& second) {
  first.update(second);
  return first;
}

Json names_json(const FitResult::Names& names) {
  Json json = {{"group", name_or_null(names.group)}, {"concept", name_or_null(names.episode)}};
  if (!names.row.empty()) json["id"] = names.row;
  return json;
}

Json parameter_json(const FitParameter& each) {
  return {{"name", each.name}, {"value", each.value}, {"free", each.free},
          {"low", each.low},   {"high", each.high},   {"mcse", each.mcse}};
}

Json scores_json(const FitScores& scores) {
  return {{"log_likelihood", scores.log_likelihood},
          {"responses", scores.responses},
          {"r2", scores.agreement.r2},
          {"rmsd", scores.agreement.rmsd}};
}

Json quality_json(const FitQuality& quality) {
  return joined(scores_json(quality.fitted),
                {{"mcse", quality.mcse},
                 {"converged", quality.converged},
                 {"free_parameters", quality.free_count},
                 {"aic", quality.aic},
                 {"bic", quality.bic},
                 {"held_out", quality.held_out ? scores_json(*quality.held_out) : Json()}});
}

Json group_json(const FitResult::Group& group) {
  const auto weight_json = [](const auto& weight) -> Json {
    return {{"production", weight.name},
            {"factor", weight.factor},
            {"low", weight.low()},
            {"high", weight.high()}};
  };
  const Json first = {{"group", name_or_null(group.name)},
                      {"condition", name_or_null(group.condition)},
                      {"parameters", transformed(group.parameters, parameter_json)}};
  return joined(
      joined(first, quality_json(group.quality)),
      {{"weights", transformed(group.weights, weight_json)},
       {"ess",
        {{"least", group.effort.worst.effective_size}, {"median", group.effort.median_size}}},
       {"samples", group.sampled_runs}});
}

/// Of a ResponseCell or a CalibrationBin.
template <class Cell>
Json shares_json(const Cell& cell) {
  return {
      {"observed", cell.observed}, {"predicted", cell.predicted}, {"responses", cell.responses}};
}

/// The binomial standard error of the observed share. Proportions do not say of how many they are.
template <class Cell>
double share_error(const Cell& cell, Tallying tallying) {
  if (tallying == Tallying::proportions) return kUndefined;
  return std::sqrt(cell.observed * (1 - cell.observed) / cell.responses);
}

Json run_json(const std::pair<FitResult::Names, PersonRun>& entry) {
  const auto held_json = [](const HeldRule& rule) -> Json {
    return {{"formula", rule.formula},
            {"probability", rule.probability},
            {"agreement", rule.agreement}};
  };
  const PersonRun& run = entry.second;
  return joined(names_json(entry.first), {{"responses", run.responses},
                                          {"log_likelihood", run.log_likelihood},
                                          {"rule", run.rule.formula},
                                          {"form", run.form},
                                          {"probability", run.rule.probability},
                                          {"agreement", run.rule.agreement},
                                          {"agreeing", run.agreeing()},
                                          {"out_of", run.judged},
                                          {"candidates", transformed(run.candidates, held_json)}});
}

Json error_curves_json(const FitResult& result, const ErrorCurves& curves) {
  const auto point_json = [&](const ErrorCurves::Point& point) {
    const std::optional<double> number = parse_number(point.x);
    return joined(joined({{"series", name_or_null(point.series)},
                          {"x", number ? Json(*number) : Json(point.x)}},
                         shares_json(point.errors)),
                  {{"low", point.low},
                   {"high", point.high},
                   {"se", share_error(point.errors, result.tallying)}});
  };
  return {{"columns", result.request.curve},
          {"r2", curves.agreement.r2},
          {"rmsd", curves.agreement.rmsd},
          {"points", transformed(curves.points, point_json)}};
}

Json permutation_json(const FitResult::Permutation& test) {
  return {{"permutations", test.count},
          {"log_likelihood", test.log_likelihood},
          {"best_permuted", test.best_permuted},
          {"p", test.p}};
}

Json model_json(const ComparedModel& model) {
  Json json = {{"name", model.name},
               {"kind", kModelKindNames.at(static_cast<std::size_t>(model.kind))},
               {"log_evidence", model.log_evidence},
               {"probability", model.probability},
               {"held_out", nullptr}};
  const Json fit =
      joined(quality_json(model.quality.value_or(FitQuality())), {{"wins", model.wins}});
  for (const auto& [key, value] : fit.items()) json[key] = model.quality ? value : Json();
  if (model.quality) {
    json["held_out"].update(
        {{"difference", model.difference}, {"difference_se", model.difference_error}});
  }
  return joined(json, {{"parameters", transformed(model.parameters, parameter_json)}});
}

/// A row for each fold of each group.
Json folds_json(std::span<const Folds> groups, const HoldOutOptions& options,
                std::span<const std::string> names) {
  Json rows = Json::array();
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Folds& folds = groups[group];
    const std::string unit =
        folds.unit == HeldUnit::columns
            ? fmt::to_string(fmt::join(options.by, ","))
            : std::string(kHeldUnitNames.at(static_cast<std::size_t>(folds.unit)));
    for (std::size_t i = 0; i < folds.sizes.size(); ++i) {
      rows.push_back({{"group", name_or_null(names[group])},
                      {"fold", i + 1},
                      {"unit", unit},
                      {"units", folds.sizes[i].units},
                      {"responses", folds.sizes[i].responses}});
    }
  }
  return rows;
}

template <class Result>
ResultDocument open_learning(std::string_view command, const Result& result, bool online) {
  ResultDocument document = open_document(command, result.setup, result.request.settings.seed);
  document.put({{"choice", kChoiceNames.at(static_cast<std::size_t>(result.request.choice))},
                {"online", online}});
  return document;
}

}  // namespace

ResultDocument document_of(const FitResult& result, bool draws) {
  const FitRequest& request = result.request;
  const auto if_fitted = [&](const Json& value) { return result.groups.empty() ? Json() : value; };
  ResultDocument document = open_learning("fit", result, request.responses.online);
  document.put(
      {{"model", name_or_null(request.models[0])},
       {"response_kind", if_fitted(kTallyingNames.at(static_cast<std::size_t>(result.tallying)))},
       {"by", request.episodes.by},
       {"fits", transformed(result.groups, group_json)},
       {"total", if_fitted(quality_json(result.quality))},
       {"converged", result.quality.converged},
       {"folds", folds_json(result.folds, request.hold_out,
                            transformed(result.groups, &FitResult::Group::name))},
       {"samples", result.sampled_runs},
       {"permutation", result.permutation ? permutation_json(*result.permutation) : Json()}});
  put_population(document, result, draws);
  document.put_list("calibration", result.calibration, [&](const CalibrationBin& bin) {
    return joined(shares_json(bin), {{"se", share_error(bin, result.tallying)}});
  });
  document.put_list("forms", result.forms, [](const auto& form) -> Json {
    return {{"form", form.first}, {"runs", form.second}};
  });
  document.put({{"pattern_ids", result.pattern_ids}});
  document.put_list("patterns", result.patterns, [](const auto& each) -> Json {
    return {{"pattern", each.pattern}, {"observed", each.observed}, {"predicted", each.predicted}};
  });
  document.put({{"curves", result.curves ? error_curves_json(result, *result.curves) : Json()}});
  document.put_list("runs", result.runs, run_json);
  document.put_list("cells", result.cells, [&](const auto& entry) {
    const ResponseCell& cell = entry.second;
    return joined(
        joined(names_json(entry.first), shares_json(cell)),
        {{"held_out", cell.held_out},
         {"label", result.setup.classes[cell.label]},
         {"features", features_json(result.experiment->problem.data.rows.objects, cell.row)}});
  });
  if (request.predict_rows) {
    document.put_list("predictions", result.predictions, [&](const FitResult::RowPrediction& row) {
      const std::vector<std::string>& classes = result.setup.classes;
      Json json = joined(names_json(row.names), {{"probability", row.probabilities[row.label()]},
                                                 {"ess", row.reliability.effective_size}});
      if (classes.size() > 2) json["predicted"] = classes[row.label()];
      for (std::size_t i = 0; classes.size() > 2 && i < classes.size(); ++i) {
        json["classes"].push_back({{"label", classes[i]}, {"probability", row.probabilities[i]}});
      }
      return json;
    });
  }
  document.put({{"notes", result.notes}});
  return closed(std::move(document), result);
}

ResultDocument document_of(const CompareResult& result) {
  Json groups = Json::array();
  for (std::size_t i = 0; result.groups.size() > 1 && i < result.groups.size(); ++i) {
    const auto own = [&](const ComparedModel& model) { return model.by_group[i]; };
    groups.push_back({{"group", result.groups[i]},
                      {"best", result.models[result.best[i]].name},
                      {"log_likelihoods", transformed(result.models, own)}});
  }
  ResultDocument document = open_learning("compare", result, result.request.responses.online);
  document.put({{"models", transformed(result.models, model_json)},
                {"concepts", result.concepts},
                {"converged", result.converged},
                {"folds", folds_json(result.folds, result.request.hold_out, result.groups)},
                {"by", result.request.episodes.by},
                {"groups", groups},
                {"notes", result.notes}});
  return closed(std::move(document), result);
}

ResultDocument document_of(const SimulateResult& result) {
  Json noise;
  for (const FitParameter& parameter : result.noise) noise[parameter.name] = parameter.value;
  const auto learnt_json = [](const SimulateResult::Learnt& rule) -> Json {
    return {{"learner", rule.learner},
            {"concept", name_or_null(rule.episode)},
            {"formula", rule.formula}};
  };
  ResultDocument document = open_learning("simulate", result, result.request.online);
  Json learners = Json::array();
  for (const auto& values : result.learners) {
    learners.push_back({{"learner", learners.size() + 1}, {"parameters", values}});
  }
  document.put({{"model", name_or_null(result.request.model)},
                {"noise", noise},
                {"learners", learners},
                {"rules", transformed(result.rules, learnt_json)},
                {"responses", nullptr}});
  return closed(std::move(document), result);
}

}  // namespace gramarye

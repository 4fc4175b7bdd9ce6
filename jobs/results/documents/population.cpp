// The part of a fit's document that is of its population.
#include <charconv>

#include <fmt/format.h>

#include "jobs/fit/fit.hpp"
#include "jobs/results/documents/parts.hpp"

namespace gramarye {
namespace {

Json population_json(const Experiment& experiment, const PopulationFit& fit,
                     const PopulationFit::Population& own) {
  const PopulationParameter& prior = fit.model.parameters[own.parameter];
  const auto of_spread = [&](double PosteriorInterval::* part) {
    return own.spread ? Json((*own.spread).*part) : Json();
  };
  return {{"name", prior.parameter.name},
          {"group", name_or_null(own.condition ? experiment.conditions[*own.condition] : "")},
          {"median", own.median.median},
          {"low", own.median.low},
          {"high", own.median.high},
          {"mcse", own.median.mcse},
          {"shared", prior.shared},
          {"scale", prior.parameter.scale.name()},
          {"spread", of_spread(&PosteriorInterval::median)},
          {"spread_low", of_spread(&PosteriorInterval::low)},
          {"spread_high", of_spread(&PosteriorInterval::high)},
          {"rhat", own.rhat},
          {"ess", own.ess},
          {"prior_low", prior.prior_interval().first},
          {"prior_high", prior.prior_interval().second},
          {"prior_spread", prior.shared ? Json() : Json(prior.spread)}};
}

Json contrast_json(const Experiment& experiment, const PopulationFit& fit,
                   const PopulationFit::Contrast& own) {
  const std::string& first = experiment.conditions[own.conditions[0]];
  const std::string& second = experiment.conditions[own.conditions[1]];
  return {{"name", fit.parameter(own.parameter).name},
          {"groups", Json::array({first, second})},
          {"first", first},
          {"second", second},
          {"difference", own.difference.median},
          {"low", own.difference.low},
          {"high", own.difference.high},
          {"mcse", own.difference.mcse},
          {"probability", own.probability}};
}

struct DrawColumn {
  std::string name;
  std::size_t number = 0;
  /// None for a spread, which is given as it is.
  std::optional<Scale> scale;
};

/// Named as R's `posterior` names the elements of a vector.
std::vector<DrawColumn> draw_columns(const Experiment& experiment, const PopulationModel& model) {
  std::vector<DrawColumn> columns;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    const FitParameter& own = model.parameters[i].parameter;
    if (model.parameters[i].shared) {
      columns.push_back({own.name, model.mean_at(i, 0), own.scale});
      continue;
    }
    for (std::size_t k = 0; k < model.conditions; ++k) {
      const std::string& condition = experiment.conditions[k];
      const std::string index = condition.empty() ? "" : '[' + condition + ']';
      columns.push_back({own.name + "_median" + index, model.mean_at(i, k), own.scale});
      columns.push_back({own.name + "_spread" + index, model.spread_at(i, k)});
    }
  }
  for (std::size_t i = 0; model.people() <= kMostPeopleInDraws && i < model.parameters.size();
       ++i) {
    const FitParameter& own = model.parameters[i].parameter;
    for (std::size_t k = 0; !model.parameters[i].shared && k < model.people(); ++k) {
      columns.push_back({fmt::format("{}[{}]", own.name, experiment.groups[k]),
                         model.person_at(i, k), own.scale});
    }
  }
  return columns;
}

/// Six digits are ample for a draw, and make a file a third the size.
double rounded(double value) {
  const std::string text = fmt::format("{:.6g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void visit_draws(const Experiment& experiment, const PopulationFit& fit,
                 const ResultDocument::Visit& visit) {
  const std::vector<DrawColumn> columns = draw_columns(experiment, fit.model);
  std::size_t draw = 0;
  for (std::size_t chain = 0; chain < fit.draws.chains.size(); ++chain) {
    std::size_t iteration = 0;
    for (const std::vector<double>& state : fit.draws.chains[chain]) {
      Json row = {{".chain", chain + 1}, {".iteration", ++iteration}, {".draw", ++draw}};
      // Appending skips the search for each key among those before it.
      auto& members = row.get_ref<Json::object_t&>();
      members.reserve(members.size() + columns.size());
      for (const auto& [name, number, scale] : columns) {
        members.emplace_back(name, rounded(scale ? scale->value(state[number]) : state[number]));
      }
      if (!visit(row)) return;
    }
  }
}

}  // namespace

void put_population(ResultDocument& document, const FitResult& result, bool draws) {
  document.put(
      {{"population", Json::array()}, {"contrasts", Json::array()}, {"diagnostics", nullptr}});
  if (!result.population) return;
  const PopulationFit& fit = *result.population;
  const Experiment& experiment = *result.experiment;
  document.put_list("population", fit.populations,
                    std::bind_front(population_json, std::cref(experiment), std::cref(fit)));
  document.put_list("contrasts", fit.contrasts,
                    std::bind_front(contrast_json, std::cref(experiment), std::cref(fit)));
  document.put({{"diagnostics",
                 {{"rhat", std::ranges::max(fit.draws.rhat)},
                  {"ess", std::ranges::min(fit.draws.ess)},
                  {"chains", fit.draws.chains.size()},
                  {"draws", fit.draws.chains[0].size()},
                  {"thinning", fit.draws.thinning},
                  {"table_error", fit.table_error}}}});
  if (draws)
    document.put_list("draws", std::bind_front(visit_draws, std::cref(experiment), std::cref(fit)));
}

}  // namespace gramarye

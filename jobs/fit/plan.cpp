#include "jobs/fit/plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

constexpr std::string_view kWeights = "weights";

void check_request(const FitRequest& request) {
  if (!request.hold_out.by.empty() && !request.hold_out.wanted()) {
    throw InputError("--hold-out-by says what is held out together, but nothing is held out",
                     "add --folds or --hold-out");
  }
  if (request.hold_out.folds && request.hold_out.share) {
    throw InputError("--folds and --hold-out are two ways of holding responses out", "choose one");
  }
  if (request.fixed && !request.free.empty()) {
    throw InputError("--fixed fits nothing, so nothing can be --free");
  }
}

/// Whether the one episode repeats its unlabelled objects.
bool looks_pooled(const Experiment& experiment) {
  const Episode& episode = experiment.episodes[0];
  std::map<std::uint32_t, std::size_t> showings;
  for (const Episode::Row& row : episode.rows) {
    if (std::isnan(experiment.problem.labels.data[row.row])) ++showings[row.object];
  }
  return !showings.empty() &&
         std::ranges::all_of(showings, [](const auto& entry) { return entry.second > 1; });
}

}  // namespace

bool FitRequest::fits_weights() const { return contains(free, kWeights); }

SetValues take_noise(Overrides& overrides) {
  SetValues set;
  std::erase_if(overrides.parameters, [&](const std::string& text) {
    const std::size_t at = std::min(text.find('='), text.size());
    std::string name = text.substr(0, at);
    std::erase(name, ' ');
    set.names.push_back(name);
    const auto noise = std::ranges::find(set.noise, name, &FitParameter::name);
    if (noise == set.noise.end() || at == text.size()) return false;
    const Value value = parse_constant(text.substr(at + 1));
    const bool number = value.type == Type{Kind::real} || value.type == Type{Kind::integer};
    if (!number || !(value.number >= noise->least && value.number <= noise->most)) {
      throw InputError(fmt::format("--set: `{}` must be a number from {} to {}, not {}", name,
                                   noise->least, noise->most, quote(text.substr(at + 1))));
    }
    noise->value = value.number;
    return true;
  });
  return set;
}

void check_noise(Choice choice, std::span<const FitParameter> noise) {
  const std::vector<FitParameter> usual = noise_parameters();
  for (std::size_t i = 1; choice == Choice::sampling && i < noise.size(); ++i) {
    if (!noise[i].free && noise[i].value == usual[i].value) continue;
    throw InputError(fmt::format("`{}` belongs to probability matching", noise[i].name),
                     "the only noise of --choice sampling is eta");
  }
}

FitPlan::FitPlan(ProblemRequest problem, FitRequest its_request)
    : request(std::move(its_request)), set(take_noise(problem.grammar.overrides)) {
  check_request(request);
  for (FitParameter& parameter : set.noise) {
    parameter.free = (parameter.free && !contains(set.names, parameter.name)) ||
                     contains(request.free, parameter.name);
  }
  check_noise(request.choice, set.noise);
  if (problem.tables) {
    const Table& table = problem.tables->data;
    std::vector<std::string>& ignore = problem.options.ignore;
    append(ignore, request.responses.columns(table));
    for (const std::string& name : request.curve) {
      column_for(table, name, "--curve");
      if (!contains(problem.options.features, name)) ignore.push_back(name);
    }
  }
  experiment = std::make_shared<Experiment>(std::move(problem), request.episodes);
  experiment->problem.require_concept("this job");
  components = components_of(experiment->problem, request.two_category);
  if (request.predict_rows && experiment->problem.data.examples.empty()) {
    warnings.push_back(
        with_hint("no row has a label, so these predictions come from the prior alone",
                  "a fit holds how people learn, not what they learned: give it their examples"));
  }
  const auto column = find_column(experiment->table, request.responses.column.value_or("response"));
  if (request.predict_rows &&
      (!column || std::ranges::all_of(experiment->table.columns[*column].levels,
                                      [](const std::string& cell) { return is_missing(cell); }))) {
    return;
  }
  answers = read_answers(*experiment, request.responses, notes, warnings);
  concepts = find_concepts(*experiment);
  folds = deal_folds(*experiment, concepts, answers, request.hold_out, request.settings.seed);
  if (!folds.empty() && request.hold_out.by.empty()) {
    append(notes, concept_notes(*experiment, concepts));
  }
  for (const auto& warning :
       {reversal_warning(*experiment, answers), uneven_folds_warning(folds)}) {
    if (warning) warnings.push_back(*warning);
  }
  if (request.episodes.concepts.empty() && request.episodes.by.empty() &&
      looks_pooled(*experiment)) {
    warnings.push_back(with_hint(
        "every transfer item comes several times, but all the rows are taken as one learner's",
        "if they are several people's, name the column of participants in --concept or --by"));
  }
  if (request.choice == Choice::sampling && answers[0].tallying != Tallying::trials) {
    throw InputError("--choice sampling needs one row for each response of each person",
                     "for counts and proportions it predicts the same as matching, the default");
  }
}

Pools FitPlan::make_pools(Scheduler scheduler) const {
  Pools pools(*experiment, request.settings, components, request.fits_weights(),
              scheduler.take(0.1, 0.5));
  pools.begin_sampling(experiment->episodes, scheduler.take(1));
  return pools;
}

Solution FitPlan::start(const Learner& learner) const {
  Solution solution{learner.parameters(), std::vector<double>(learner.weights()),
                    request.weight_spread};
  for (FitParameter& parameter : solution.parameters) {
    parameter.free = !contains(set.names, parameter.name) || contains(request.free, parameter.name);
  }
  append(solution.parameters, set.noise);
  for (FitParameter& parameter : solution.parameters) parameter.free &= !request.fixed;
  return solution;
}

void check_free(std::span<const std::unique_ptr<const FitPlan>> plans) {
  std::vector<std::string> known = {std::string(kWeights)};
  for (const FitParameter& parameter : noise_parameters()) known.push_back(parameter.name);
  for (const auto& plan : plans) {
    for (const auto& [name, value] : setup_of(plan->experiment->problem).parameters) {
      if (std::isfinite(value.value_or(HUGE_VAL)) && !contains(known, name)) known.push_back(name);
    }
  }
  for (const std::string& name : plans[0]->request.free) {
    if (contains(known, name)) continue;
    throw InputError(fmt::format("--free: there is no parameter {} to fit", quote(name)),
                     suggest(name, known));
  }
}

}  // namespace gramarye

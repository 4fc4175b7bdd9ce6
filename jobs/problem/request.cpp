#include "jobs/problem/request.hpp"

#include <unordered_map>

#include <fmt/format.h>

#include "core/exec/pieces.hpp"
#include "core/log_sum.hpp"
#include "core/random.hpp"
#include "data/cells.hpp"
#include "jobs/problem/advice.hpp"

namespace gramarye {
namespace {

/// Two examples with different labels that no rule can tell apart.
std::optional<std::pair<std::size_t, std::size_t>> find_conflict(
    const Objects& objects, std::span<const Observation> examples) {
  if (!objects.relations.empty()) return std::nullopt;
  std::unordered_map<std::uint64_t, const Observation*> first;
  for (const Observation& example : examples) {
    std::uint64_t hash = objects.scenes.empty() ? 0 : mix_hash(0, objects.scenes[example.row]);
    for (const Feature& feature : objects.features)
      hash = mix_hash(hash, feature.codes[example.row]);
    const Observation* earlier = first.try_emplace(hash, &example).first->second;
    if (earlier->label != example.label) return std::pair(earlier->row, example.row);
  }
  return std::nullopt;
}

}  // namespace

PosteriorRequest request_for(const Problem& problem, const Component& component,
                             const Objects& objects, std::span<const Observation> examples) {
  PosteriorRequest request{
      &objects, {examples.begin(), examples.end()}, problem.likelihood, {}, component};
  if (!component.category) return request;
  for (Observation& example : request.examples) {
    example.label = example.label == static_cast<double>(*component.category) ? 1 : 0;
  }
  return request;
}

std::unique_ptr<TableModel> model_for(const Problem& problem, const PosteriorRequest& request,
                                      const Objects* predicted) {
  return std::make_unique<TableModel>(ModelInputs{
      problem.grammar, *problem.registry, request.likelihood, *request.objects, request.examples,
      problem.labels.values, predicted != nullptr ? *predicted : *request.objects});
}

void refuse_examples(const Problem& problem, const PosteriorRequest& request) {
  const Rows& rows = problem.data.rows;
  // An episode's objects are not the table's rows. Numbers may differ between like rows, since
  // their likelihood always allows for noise.
  const bool whole = request.objects == &rows.objects;
  const auto conflict = whole && !problem.labels.classes.empty() && !problem.grammar.stochastic
                            ? find_conflict(rows.objects, request.examples)
                            : std::nullopt;
  const auto name = [&](std::size_t row) {
    const std::string number = std::to_string(rows.positions[row] + 1);
    return rows.name(row) == number ? number
                                    : fmt::format("{} ({})", number, quote(rows.name(row)));
  };
  std::string cause = whole ? "no rule of the grammar within the size limit fits every label"
                            : "no rule was found that allows every label";
  if (conflict) {
    cause = fmt::format("rows {} and {} have the same features but different labels",
                        name(conflict->first), name(conflict->second));
  }
  throw InputError(
      fmt::format("{}: {} are impossible under the likelihood `{}`: {}", problem.data.reading.name,
                  whole ? "the data" : "some examples", problem.likelihood.info->name, cause),
      leniency_hint(problem));
}

void refuse_if_ruled_out(const Problem& problem, const PosteriorRequest& request,
                         const TableModel& model) {
  if (!is_possible(model.evaluator(model.trials())->ceiling())) refuse_examples(problem, request);
}

Posterior solve(const Problem& problem, const PosteriorRequest& request, const TableModel& model,
                const RunSettings& settings, const Monitor& monitor) {
  Grammar reweighted = request.weights.empty() ? Grammar() : problem.grammar;
  for (std::size_t i = 0; i < request.weights.size(); ++i) {
    reweighted.productions[i].weight = request.weights[i];
  }
  Posterior posterior = run_engine(request.weights.empty() ? problem.grammar : reweighted,
                                   problem.prior, model, settings, monitor);
  if (!posterior.possible && posterior.stop == Stop::exact) refuse_examples(problem, request);
  return posterior;
}

Allotment allot(const RunSettings& settings, std::size_t number, std::size_t parts,
                const Scheduler& scheduler) {
  constexpr double kLeastSeconds = 0.05;
  const double least = std::min(
      kLeastSeconds, settings.time_limit_seconds.value_or(HUGE_VAL) / static_cast<double>(parts));
  Allotment own{scheduler.applied_to(settings), scheduler.monitor()};
  if (number > 0) own.settings.seed = mix_hash(settings.seed, number);
  const bool late = scheduler.interrupted();
  if (late) own.monitor.interrupted = nullptr;
  if (late || own.settings.time_limit_seconds.value_or(least) < least)
    own.settings.time_limit_seconds = least;
  return own;
}

std::vector<Run> solve_components(const Problem& problem, std::span<const Component> components,
                                  std::span<const Observation> examples, const Objects& predicted,
                                  const RunSettings& settings, const Scheduler& scheduler,
                                  std::size_t first_number) {
  std::vector<Run> runs = transformed(components, [&](const Component& component) {
    Run run{request_for(problem, component, problem.data.rows.objects, examples)};
    run.model = model_for(problem, run.request, &predicted);
    refuse_if_ruled_out(problem, run.request, *run.model);
    return run;
  });
  std::vector<Posterior> posteriors =
      run_pieces(scheduler, runs.size(), [&](std::size_t i, const Scheduler& own) {
        const auto [allowed, monitor] = allot(settings, first_number + i, runs.size(), own);
        Posterior posterior = solve(problem, runs[i].request, *runs[i].model, allowed, monitor);
        if (posterior.stop == Stop::time_limit && own.interrupted())
          posterior.stop = Stop::interrupted;
        return posterior;
      });
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i].posterior = std::move(posteriors[i]);
  return runs;
}

std::optional<Estimate> mixture_evidence(std::span<const std::optional<Estimate>> parts) {
  if (parts.size() == 1) return parts[0];
  LogSum sum;
  for (const std::optional<Estimate>& part : parts) {
    if (!part) return std::nullopt;
    sum.add(part->value);
  }
  double error = 0;
  for (const std::optional<Estimate>& part : parts) {
    error = std::hypot(error, std::exp(part->value - sum.log()) * part->mcse);
  }
  return Estimate{sum.log() - std::log(static_cast<double>(parts.size())), error};
}

}  // namespace gramarye

#include "jobs/curve/curve.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/summaries/worst.hpp"
#include "jobs/problem/advice.hpp"

namespace gramarye {
namespace {

struct CurveRun {
  TargetModel model;
  Curve curve;

  [[nodiscard]] bool reached(std::size_t point) const {
    return point < curve.points.size() && !curve.points[point].statistics.empty();
  }
};

CurveRun run_target(const Problem& problem, const Target& target, Schedule& schedule) {
  const Data& data = problem.data;
  CurveRun run{make_target_model(problem, target, data.examples, data.rows.objects)};
  refuse_if_ruled_out(problem, run.model);
  const TableModel& model = *run.model.model;
  std::vector<std::vector<std::size_t>> wanted(model.trials() + 1);
  for (const Observation& example : data.examples) {
    for (std::size_t i = 0; i < model.statistics_per_row(); ++i) {
      wanted[example.trial].push_back(model.first_statistic(example.row) + i);
    }
  }
  // A point shows that it is possible by having statistics, so the last one needs some too.
  wanted.back() = {0};
  const Schedule::Slot slot = schedule.next();
  run.curve = run_curve(problem.grammar, problem.prior, model, wanted, slot.settings, slot.monitor);
  return run;
}

std::optional<Estimate> evidence_at(std::span<const CurveRun> runs, std::size_t point) {
  std::vector<Estimate> parts;
  for (const CurveRun& run : runs) {
    if (!run.reached(point)) return std::nullopt;
    parts.push_back(run.curve.points[point].log_evidence);
  }
  return log_mean(parts);
}

void add_trials(const Problem& problem, std::span<const CurveRun> runs, CurveResult& result) {
  const std::size_t count = runs[0].model.model->statistics_per_row();
  for (const Observation& example : problem.data.examples) {
    const std::size_t position = result.predictions.size();
    if (example.trial == result.trials.size()) {
      result.trials.push_back({.first = position});
      if (problem.labels.task != Task::one_vs_rest) {
        result.trials.back().log_evidence = evidence_at(runs, example.trial + 1);
      }
    }
    CurveResult::Trial& trial = result.trials.back();
    trial.last = position + 1;
    std::vector<RowStatistics> parts(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (!runs[i].reached(example.trial)) continue;
      parts[i] = {runs[i].model.model.get(),
                  std::span(runs[i].curve.points[example.trial].statistics)
                      .subspan((position - trial.first) * count, count)};
    }
    add_prediction(result.predictions, parts, problem.data.rows.name(example.row),
                   problem.labels.data[example.row]);
  }
}

void add_warnings(const Problem& problem, std::span<const CurveRun> runs,
                  const Diagnostics& diagnostics, CurveResult& result) {
  std::size_t point = 0;
  while (point <= result.trials.size() && evidence_at(runs, point)) ++point;
  if (point <= result.trials.size()) {
    result.warnings.push_back(
        is_halt(result.stop)
            ? fmt::format(
                  "the run was stopped before it had learnt trial {}, so the curve ends there",
                  point)
            : describe(
                  {},
                  fmt::format("no valid rule was found for trials 1 to {}, so the curve ends there",
                              point),
                  leniency_hint(problem)));
  }
  // The points that were reached are judged as one run of `infer` would be.
  const RunSettings& settings = result.request.settings;
  const Posterior worst{
      .engine = Engine::smc,
      .stop = result.stop,
      .converged = diagnostics.errors_reliable() && diagnostics.largest_mcse <= settings.tolerance,
      .log_evidence = Estimate{},
      .diagnostics = diagnostics};
  std::ranges::move(run_warnings(problem, settings, worst), std::back_inserter(result.warnings));
}

}  // namespace

CurveResult learning_curve(const Problem& problem, const CurveRequest& request,
                           const Monitor& monitor) {
  if (problem.data.examples.empty()) {
    throw InputError(fmt::format("{}: no row has a label, so there are no trials to learn from",
                                 problem.data.reading.name));
  }
  CurveResult result{.setup = setup_of(problem),
                     .request = request,
                     .predictions = no_predictions(problem.labels),
                     .warnings = problem.warnings};
  const std::vector<Target> targets = targets_of(problem, request.two_category);
  Schedule schedule(request.settings, monitor, targets.size());
  std::vector<CurveRun> runs;
  Diagnostics diagnostics;
  for (const Target& target : targets) {
    const Curve& curve = runs.emplace_back(run_target(problem, target, schedule)).curve;
    result.stop = std::max(result.stop, curve.stop);
    result.converged = result.converged && curve.converged;
    result.steps += curve.steps;
    keep_worse(diagnostics, curve.diagnostics);
  }
  result.largest_mcse = diagnostics.largest_mcse;
  add_trials(problem, runs, result);
  add_warnings(problem, runs, diagnostics, result);
  warn_of_unanswered(result.predictions, result.warnings);
  result.scores = score_predictions(result.predictions);
  result.seconds = schedule.seconds();
  return result;
}

}  // namespace gramarye

// Curves that follow one posterior through the trials, by a summed prior or by sequential Monte
// Carlo. That suits any kind of label, and gives the evidence too, but each curve takes runs of its
// own.
#include <fmt/format.h>

#include "core/exec/pieces.hpp"
#include "core/summaries/worst.hpp"
#include "data/cells.hpp"
#include "jobs/curve/plan.hpp"
#include "jobs/problem/advice.hpp"

namespace gramarye {
namespace {

struct FollowedCurve {
  std::vector<CurveResult::Point> points;
  /// For each component, without its points.
  std::vector<Curve> runs;
  /// The first number of trials after which some component had no valid rule.
  std::optional<std::size_t> lost_at;
};

FollowedCurve follow(const CurvePlan& plan, std::size_t index, Scheduler scheduler) {
  scheduler.heed_interrupt();
  const Problem& problem = plan.experiment.problem;
  const CurvePlan::Curve& curve = plan.curves[index];
  const bool by_trial = plan.request.unit == CurveUnit::trial;
  const std::uint32_t trials = plan.trials_before(curve, curve.points - (by_trial ? 0 : 1));
  const std::size_t count = plan.components.size();
  FollowedCurve followed;
  std::vector<Statistics> layouts;
  for (const Component& component : plan.components) {
    const PosteriorRequest request = plan.after(curve, trials, component);
    const std::unique_ptr<TableModel> model = model_for(problem, request);
    refuse_if_ruled_out(problem, request, *model);
    const double share = 1 / static_cast<double>(count - layouts.size());
    const auto [settings, monitor] = allot(plan.request.settings, index * count + layouts.size(),
                                           count, scheduler.take(share, share));
    const Statistics& layout = layouts.emplace_back(model->layout());
    CurveTargets targets{.labelled_only = by_trial};
    std::vector<std::vector<std::size_t>>& wanted = targets.wanted;
    wanted.resize(trials + 1);
    for (std::uint32_t point = 0; point < curve.points; ++point) {
      for (const Episode::Row& row : plan.rows_at(curve, point)) {
        if (!problem.teaches(row.row)) targets.labelled_only = false;
        for (std::size_t i = 0; i < layout.per_object(); ++i) {
          wanted[plan.trials_before(curve, point)].push_back(layout.first(row.object) + i);
        }
      }
    }
    // Nothing is predicted after the last trial. One statistic is asked for there all the same,
    // since its absence is how a point says that its trials are impossible.
    if (by_trial) wanted.back() = {0};
    const Curve& run = followed.runs.emplace_back(
        run_curve(problem.grammar, problem.prior, *model, targets, settings, monitor));
    for (std::size_t seen = 0; seen < followed.lost_at.value_or(wanted.size()); ++seen) {
      if (!wanted[seen].empty() && run.points[seen].statistics.empty()) followed.lost_at = seen;
    }
  }

  const auto reached = [&](std::size_t seen) { return seen < followed.lost_at.value_or(SIZE_MAX); };
  for (std::uint32_t at = 0; at < curve.points; ++at) {
    const std::uint32_t seen = plan.trials_before(curve, at);
    CurveResult::Point& point = followed.points.emplace_back();
    std::vector<RowMeans> parts(count);
    for (const Episode::Row& row : plan.rows_at(curve, at)) {
      for (std::size_t i = 0; i < count && reached(seen); ++i) {
        const std::size_t width = layouts[i].per_object();
        parts[i] = {plan.components[i], &layouts[i],
                    std::span(followed.runs[i].points[seen].statistics)
                        .subspan(point.predictions.size() * width, width)};
      }
      point.predictions.push_back(predict_row(problem, parts, problem.data.rows.name(row.row),
                                              problem.labels.data[row.row]));
    }
    point.error = mean_error(problem, point.predictions);
    if (!by_trial || !reached(seen + 1) || problem.has_rule_for_each_class()) continue;
    point.log_evidence = mixture_evidence(transformed(followed.runs, [&](const Curve& run) {
      return std::optional(run.points[seen + 1].log_evidence);
    }));
  }
  for (Curve& run : followed.runs) run.points.clear();
  return followed;
}

std::string ending_warning(const Problem& problem, const std::string& name, std::size_t trial,
                           Stop stop) {
  const std::string curve = name.empty() ? "the curve" : "the curve of " + quote(name);
  if (is_halt(stop)) {
    return fmt::format("the run was stopped before it had learnt trial {}, so {} ends there", trial,
                       curve);
  }
  return with_hint(
      fmt::format("no valid rule was found for trials 1 to {}, so {} ends there", trial, curve),
      leniency_hint(problem));
}

}  // namespace

void estimate_sequentially(const CurvePlan& plan, Scheduler scheduler, CurveResult& result) {
  const Problem& problem = plan.experiment.problem;
  std::vector<FollowedCurve> curves =
      run_pieces(scheduler.take(1), plan.curves.size(), std::bind_front(follow, std::cref(plan)));
  Diagnostics worst;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    result.curves[i].points = std::move(curves[i].points);
    for (const Curve& run : curves[i].runs) {
      if (run.engine == Engine::smc || result.engine == Engine::exact) result.engine = run.engine;
      result.stop = std::max(result.stop, run.stop);
      result.converged = result.converged && run.converged;
      result.steps += run.steps;
      ++result.runs;
      keep_worse(worst, run.diagnostics);
    }
    if (const std::optional<std::size_t> trial = curves[i].lost_at) {
      append_new(result.warnings,
                 std::array{ending_warning(problem, result.curves[i].name, *trial, result.stop)});
    }
  }
  result.largest_mcse = worst.largest_mcse;
  // The points that were reached are judged as one run of `infer` would be.
  const RunSettings& settings = plan.request.settings;
  const bool settled = worst.errors_reliable() && worst.largest_mcse <= settings.tolerance;
  append(result.warnings, run_warnings(problem, settings,
                                       {.engine = result.engine,
                                        .stop = result.stop,
                                        .converged = settled,
                                        .log_evidence = Estimate{},
                                        .diagnostics = worst}));
}

}  // namespace gramarye

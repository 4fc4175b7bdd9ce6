// Curves by reweighting. All the points of a design come from one pool of rules, and only a point
// that the pool estimates badly is sampled afresh. Standard errors are by the delta method: a pool
// knows the noise in the extensions' shares of the prior, and a point knows how far each share
// moves its estimates.
#include <fmt/format.h>

#include "core/exec/pieces.hpp"
#include "core/summaries/batches.hpp"
#include "jobs/curve/plan.hpp"
#include "jobs/problem/advice.hpp"
#include "jobs/reweighting/pool_checks.hpp"
#include "jobs/reweighting/pool_noise.hpp"
#include "jobs/reweighting/pools.hpp"

namespace gramarye {
namespace {

using Point = CurveResult::Point;

/// With fewer effective draws, a standard error is itself too rough to trust.
constexpr double kLeastEss = 100;

/// The posteriors over a pool's extensions of one or two kinds of learner. The second learns the
/// opposite category, and so answers with the concept where its rule does not hold.
using Learners = std::vector<std::vector<double>>;

struct PoolErrors {
  explicit PoolErrors(const Pool& pool)
      : noise(pool, pool.masses()), checks(pool), summed(pool.summed()) {}

  PoolNoise noise;
  PoolChecks checks;
  bool summed;
};

/// The mean over learners of a share that each extension has, which for the second is reversed.
Estimate mean_over(const Learners& learners, const PoolErrors& errors,
                   std::span<const double> shares, double ess) {
  const double weight = 1 / static_cast<double>(learners.size());
  std::array<double, 2> means{};
  for (std::size_t side = 0; side < learners.size(); ++side) {
    for (std::size_t i = 0; i < shares.size(); ++i) means.at(side) += learners[side][i] * shares[i];
  }
  std::vector<double> pulls(shares.size());
  for (std::size_t i = 0; i < shares.size(); ++i) {
    pulls[i] = learners[0][i] * (shares[i] - means[0]);
    if (learners.size() > 1) pulls[i] -= learners[1][i] * (shares[i] - means[1]);
  }
  const double mean = learners.size() > 1 ? (means[0] + 1 - means[1]) / 2 : means[0];
  const Estimate estimate{std::clamp(mean, 0.0, 1.0),
                          weight * std::sqrt(errors.noise.variance(pulls))};
  return errors.summed ? estimate : core::allow_for_unseen(estimate, ess);
}

/// That a new label is the concept, given where each extension holds.
double label_probability(const Learners& learners, std::span<const std::vector<LabelNoise>> noise,
                         std::span<const double> holds) {
  double sum = 0;
  for (std::size_t side = 0; side < learners.size(); ++side) {
    double own = 0;
    for (std::size_t i = 0; i < holds.size(); ++i) {
      own += learners[side][i] * (noise[side][i].base + noise[side][i].gain * holds[i]);
    }
    sum += side == 0 ? own : 1 - own;
  }
  return std::clamp(sum / static_cast<double>(learners.size()), 0.0, 1.0);
}

Point estimate_point(const CurvePlan& plan, const CurvePlan::Curve& curve, std::uint32_t at,
                     const Pool& pool, const PoolErrors& errors) {
  const Problem& problem = plan.experiment.problem;
  const std::span<const Episode::Row> rows = plan.rows_at(curve, at);
  Point point{.ess = HUGE_VAL};
  for (const Episode::Row& row : rows) {
    point.predictions.push_back(
        {problem.data.rows.name(row.row), problem.labels.data[row.row], {{}}});
  }
  Learners learners;
  std::vector<std::vector<LabelNoise>> label_noise;
  for (const Component& component : plan.components) {
    const PosteriorRequest request = plan.after(curve, plan.trials_before(curve, at), component);
    std::vector<double> logs = pool.scores(request, label_noise.emplace_back(pool.size()));
    if (std::ranges::none_of(logs, is_possible)) {
      if (pool.summed()) refuse_examples(problem, request);
      return {.predictions = point.predictions, .ess = 0};
    }
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] += pool.masses().log_mass[i];
    normalise_logs(logs);
    point.ess = std::min(point.ess, effective_size(logs, pool.masses()));
    point.doubt = std::max(point.doubt, errors.checks.doubt(logs));
    learners.push_back(std::move(logs));
  }
  std::vector<double> holds(pool.size());
  std::vector<double> wrong(pool.size());
  double labelled = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::uint32_t place = pool.place(rows[row].object);
    for (std::size_t i = 0; i < holds.size(); ++i) holds[i] = bit_at(pool.holds(i), place) ? 1 : 0;
    Prediction& prediction = point.predictions[row];
    prediction.entries[0] = {mean_over(learners, errors, holds, point.ess),
                             label_probability(learners, label_noise, holds)};
    if (std::isnan(prediction.observed)) continue;
    ++labelled;
    for (std::size_t i = 0; i < holds.size(); ++i)
      wrong[i] += std::abs(holds[i] - prediction.observed);
  }
  for (double& share : wrong) share /= labelled;
  point.error = mean_over(learners, errors, wrong, point.ess);
  return point;
}

double largest_error(const Point& point) {
  double largest = 0;
  for (const Prediction& prediction : point.predictions) {
    largest = std::fmax(largest, prediction.entries[0].estimate.mcse);
  }
  return largest;
}

/// The last points of each design at its least and greatest values. They are sampled whatever their
/// effective size, which cannot see a rule that no earlier run has met.
std::vector<PosteriorRequest> far_ends(const CurvePlan& plan) {
  std::vector<std::vector<const CurvePlan::Curve*>> by_design(plan.experiment.designs.size());
  for (const CurvePlan::Curve& curve : plan.curves)
    by_design[curve.episode->design].push_back(&curve);
  std::vector<PosteriorRequest> requests;
  const auto add = [&](const CurvePlan::Curve& curve) {
    for (const Component& component : plan.components) {
      requests.push_back(plan.after(curve, plan.trials_before(curve, curve.points - 1), component));
    }
  };
  for (const std::vector<const CurvePlan::Curve*>& own : by_design) {
    const auto [low, high] = std::ranges::minmax(own, {}, &CurvePlan::Curve::values);
    add(*high);
    if (low->values != high->values) add(*low);
  }
  return requests;
}

/// Estimates again the curves whose pools have just grown.
void renew_points(const CurvePlan& plan, const Pools& pools,
                  std::span<const PosteriorRequest> sampled, const Scheduler& scheduler,
                  CurveResult& result) {
  std::map<std::uint32_t, PoolErrors> grown;
  for (const PosteriorRequest& request : sampled) {
    scheduler.heed_interrupt();
    grown.try_emplace(pools.design_of(request), pools[pools.design_of(request)]);
  }
  std::vector<std::pair<std::size_t, std::uint32_t>> stale;
  for (std::size_t i = 0; i < plan.curves.size(); ++i) {
    if (!grown.contains(plan.curves[i].episode->design)) continue;
    result.curves[i].points.clear();
    for (std::uint32_t at = 0; at < plan.curves[i].points; ++at) stale.emplace_back(i, at);
  }
  // In batches, between which progress can be shown.
  constexpr std::size_t kBatch = 256;
  for (std::size_t done = 0; done < stale.size();) {
    scheduler.report(static_cast<double>(done) / static_cast<double>(stale.size()));
    const auto estimate = [&, first = done](std::size_t i) {
      const CurvePlan::Curve& curve = plan.curves[stale[first + i].first];
      const std::uint32_t design = curve.episode->design;
      return estimate_point(plan, curve, stale[first + i].second, pools[design], grown.at(design));
    };
    for (Point& point :
         run_small_pieces(scheduler, std::min(kBatch, stale.size() - done), estimate)) {
      result.curves[stale[done++].first].points.push_back(std::move(point));
    }
  }
}

std::vector<Shortfall> find_shortfalls(const CurvePlan& plan, const CurveResult& result) {
  const RunSettings& settings = plan.request.settings;
  std::vector<Shortfall> shortfalls;
  for (std::size_t i = 0; i < plan.curves.size(); ++i) {
    const CurvePlan::Curve& curve = plan.curves[i];
    for (std::uint32_t at = 0; at < curve.points; ++at) {
      const Point& point = result.curves[i].points[at];
      const double excess = settings.steps ? 0 : largest_error(point) / settings.tolerance;
      const double need = std::max(excess * excess, kLeastEss / point.ess);
      if (need <= 1) continue;
      const std::uint32_t trials = plan.trials_before(curve, at);
      for (const Component& component : plan.components) {
        shortfalls.push_back({need, curve.episode->design, component, trials,
                              [&, trials] { return plan.after(curve, trials, component); }});
      }
    }
  }
  return shortfalls;
}

/// Samples and estimates in rounds, and says why it stopped.
Stop refine(const CurvePlan& plan, Pools& pools, Scheduler& scheduler, CurveResult& result) {
  constexpr std::size_t kMostTopUps = 32;
  for (std::vector<PosteriorRequest> requests = far_ends(plan); !requests.empty();) {
    // The number of rounds is not known, so each takes a fixed part of what is left.
    pools.sample(requests, scheduler.take(0.25, 0.4));
    const double before = scheduler.seconds();
    renew_points(plan, pools, requests, scheduler.take(0.05), result);
    std::vector<Shortfall> shortfalls = find_shortfalls(plan, result);
    if (scheduler.interrupted()) return Stop::interrupted;
    if (shortfalls.empty()) return plan.request.settings.steps ? Stop::steps : Stop::tolerance;
    requests = pools.choose_top_ups(std::move(shortfalls), kMostTopUps);
    // Another round must leave time for its estimates, and give its runs enough to be of use.
    const double needed =
        2 * (scheduler.seconds() - before) + 0.1 * static_cast<double>(requests.size());
    if (scheduler.spent(needed)) return Stop::time_limit;
  }
  return Stop::budget;
}

void add_verdict(const Problem& problem, CurveResult& result) {
  std::size_t invalid = 0;
  Doubt doubt = Doubt::none;
  for (const CurveResult::Series& curve : result.curves) {
    for (const Point& point : curve.points) {
      result.largest_mcse = std::max(result.largest_mcse, largest_error(point));
      result.least_ess = std::fmin(result.least_ess, point.ess);
      doubt = std::max(doubt, point.doubt);
      invalid += std::isnan(point.error.value) ? 1 : 0;
    }
  }
  const RunSettings& settings = result.request.settings;
  if (invalid > 0) {
    result.warnings.push_back(
        with_hint(fmt::format("no valid rule was found at {} of the points", invalid),
                  leniency_hint(problem)));
  } else if (result.least_ess < kLeastEss) {
    result.warnings.push_back(with_hint(
        fmt::format("not converged: some points rest on as few as {:.0f} effective draws, so they "
                    "may be further off than their standard errors say",
                    result.least_ess),
        more_work_hint(settings)));
  } else if (result.largest_mcse > settings.tolerance) {
    result.warnings.push_back(
        unconverged_warning(problem, result.stop, result.largest_mcse, settings));
  }
  if (doubt != Doubt::none) result.warnings.push_back(doubt_warning(doubt, problem.name, settings));
  result.converged = doubt == Doubt::none && result.least_ess >= kLeastEss &&
                     result.largest_mcse <= settings.tolerance;
}

}  // namespace

void estimate_by_reweighting(const CurvePlan& plan, Scheduler scheduler, CurveResult& result) {
  Pools pools(plan.experiment, plan.request.settings, plan.components, false,
              scheduler.take(0.05, 0.2));
  pools.begin_sampling(plan.experiment.episodes, scheduler.take(0.3, 0.4));
  result.stop = refine(plan, pools, scheduler, result);
  const auto is_exact = [&](const Episode& episode) { return pools[episode.design].exact(); };
  if (result.stop == Stop::tolerance && std::ranges::all_of(plan.experiment.episodes, is_exact)) {
    result.stop = Stop::exact;
  }
  result.runs = pools.runs();
  add_verdict(plan.experiment.problem, result);
}

}  // namespace gramarye

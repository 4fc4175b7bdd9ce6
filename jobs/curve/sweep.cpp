// Standard errors are by the delta method: a pool knows the noise in the extensions' shares of
// the prior, and a point knows how far each share moves its estimates.
#include "jobs/curve/sweep.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "core/exec/archive.hpp"
#include "core/summaries/batches.hpp"
#include "jobs/curve/sweep_plan.hpp"
#include "jobs/problem/advice.hpp"
#include "jobs/reweighting/pool_checks.hpp"
#include "jobs/reweighting/pool_noise.hpp"

namespace gramarye {

template <class Archive>
void serialize(Archive& archive, SweepResult::Point& point) {
  archive(point.error, point.ess, point.doubt, point.predictions.estimates,
          point.predictions.label_probabilities);
}

namespace {

using Point = SweepResult::Point;

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
/// With fewer effective draws, a standard error is itself too rough to trust.
constexpr double kLeastEss = 100;
/// Each round samples afresh at this many points of a design, at most.
constexpr std::size_t kPointsInRound = 2;
constexpr int kMostRounds = 16;

/// The posteriors over a pool's extensions of one or two kinds of learner. The second learns the
/// opposite category, and so answers with the concept where its rule does not hold.
using Learners = std::vector<std::vector<double>>;

struct PoolErrors {
  explicit PoolErrors(const Pool& pool) : noise(pool, pool.masses()), checks(pool) {}

  PoolNoise noise;
  PoolChecks checks;
};

/// The mean over learners of a share that each extension has, which for the second is reversed.
Estimate mean_over(const Learners& learners, const PoolNoise& noise, std::span<const double> shares,
                   double ess) {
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
  return core::allow_for_unseen(
      {std::clamp(mean, 0.0, 1.0), weight * std::sqrt(noise.variance(pulls))}, ess);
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

Point estimate_point(const Pools& pools, const PoolErrors& errors, const SweepRequest& request,
                     const PlannedCurve& curve, std::uint32_t at) {
  const Problem& problem = pools.experiment().problem;
  const Pool& pool = pools[curve.episode->design];
  const Masses& masses = pool.masses();
  const std::vector<Episode::Row> rows = rows_at(problem, *curve.episode, request.unit, at);
  Point point{.error = {kNone, kNone}, .ess = std::numeric_limits<double>::infinity()};
  Learners learners;
  std::vector<std::vector<LabelNoise>> label_noise;
  for (int side = 0; side < (request.two_category ? 2 : 1); ++side) {
    std::vector<double> logs = pool.scores(request_at(pools, curve, request.unit, at, side == 1),
                                           label_noise.emplace_back(pool.size()));
    if (std::ranges::none_of(logs, is_possible)) {
      point.ess = 0;
      point.predictions.estimates.assign(rows.size(), point.error);
      point.predictions.label_probabilities.assign(rows.size(), kNone);
      return point;
    }
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] += masses.log_mass[i];
    normalise_logs(logs);
    point.ess = std::min(point.ess, effective_size(logs, masses));
    point.doubt = std::max(point.doubt, errors.checks.doubt(logs));
    learners.push_back(std::move(logs));
  }

  const ExtensionSpace& space = pools.experiment().designs[curve.episode->design]->space;
  std::vector<double> holds(pool.size());
  std::vector<double> wrong(pool.size());
  double labelled = 0;
  for (const Episode::Row& row : rows) {
    const std::uint32_t place = space.place(row.object);
    for (std::size_t i = 0; i < holds.size(); ++i) holds[i] = bit_at(pool.holds(i), place) ? 1 : 0;
    point.predictions.estimates.push_back(mean_over(learners, errors.noise, holds, point.ess));
    point.predictions.label_probabilities.push_back(
        label_probability(learners, label_noise, holds));
    const double label = problem.labels.data[row.row];
    if (std::isnan(label)) continue;
    ++labelled;
    for (std::size_t i = 0; i < holds.size(); ++i) wrong[i] += std::abs(holds[i] - label);
  }
  for (double& share : wrong) share /= labelled;
  point.error = mean_over(learners, errors.noise, wrong, point.ess);
  return point;
}

double largest_error(const Point& point) {
  double largest = 0;
  for (const Estimate& estimate : point.predictions.estimates) {
    if (!std::isnan(estimate.mcse)) largest = std::max(largest, estimate.mcse);
  }
  return largest;
}

class Sweeper {
 public:
  Sweeper(const Experiment& experiment, const SweepRequest& request, const Monitor& monitor)
      : request_(request),
        allowance_(request.settings, monitor),
        curves_(plan_curves(experiment, request)),
        pools_(experiment, experiment.episodes, request.settings, request.two_category,
               allowance_.take(0.3, 0.4)),
        points_(curves_.size()) {}

  Stop run() {
    std::vector<Spot> spots = far_ends();
    for (int round = 1;; ++round) {
      // The number of rounds is not known, so each takes a fixed part of what is left.
      sample(spots, allowance_.take(0.25, 0.4));
      const double before = seconds();
      estimate(spots, allowance_.take(0.05));
      spots = worst_spots();
      if (allowance_.monitor().stopping()) return Stop::interrupted;
      if (spots.empty()) return request_.settings.steps ? Stop::steps : Stop::tolerance;
      // Another round must leave time for its estimates, and give its runs enough to be of use.
      const double needed = 2 * (seconds() - before) + 0.1 * static_cast<double>(spots.size());
      if (allowance_.spent(needed)) return Stop::time_limit;
      if (round == kMostRounds) return Stop::budget;
    }
  }

  void hand_over(SweepResult& result) {
    const Problem& problem = pools_.experiment().problem;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      const Episode& episode = *curves_[i].episode;
      for (std::uint32_t at = 0; at < curves_[i].points; ++at) {
        Predictions& predictions = points_[i][at].predictions;
        for (const Episode::Row& row : rows_at(problem, episode, request_.unit, at)) {
          predictions.ids.push_back(problem.data.rows.name(row.row));
          predictions.observed.push_back(problem.labels.data[row.row]);
        }
      }
      result.curves.push_back({episode.name, curves_[i].values, std::move(points_[i])});
    }
    result.samples = pools_.runs();
    result.seconds = seconds();
  }

 private:
  struct Spot {
    std::size_t curve = 0;
    std::uint32_t point = 0;
    /// Above 1 if it needs more draws.
    double need = 0;
  };

  [[nodiscard]] std::uint32_t design_of(std::size_t curve) const {
    return curves_[curve].episode->design;
  }
  [[nodiscard]] double seconds() const { return seconds_since(start_); }

  /// The last points of each design at its least and greatest values. They are sampled whatever
  /// their effective size, which cannot see a rule that no earlier run has met.
  [[nodiscard]] std::vector<Spot> far_ends() const {
    std::vector<std::vector<std::size_t>> by_design(pools_.experiment().designs.size());
    for (std::size_t i = 0; i < curves_.size(); ++i) by_design[design_of(i)].push_back(i);
    std::vector<Spot> spots;
    for (const std::vector<std::size_t>& own : by_design) {
      const auto [low, high] = std::ranges::minmax(
          own, [&](std::size_t a, std::size_t b) { return curves_[a].values < curves_[b].values; });
      spots.push_back({high, curves_[high].points - 1});
      if (curves_[low].values != curves_[high].values)
        spots.push_back({low, curves_[low].points - 1});
    }
    return spots;
  }

  /// Points far apart gain little from each other's draws, so each comes from another curve or
  /// half.
  [[nodiscard]] std::vector<Spot> worst_spots() const {
    const RunSettings& settings = request_.settings;
    std::vector<Spot> halves(2 * curves_.size());
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      for (std::uint32_t at = 0; at < curves_[i].points; ++at) {
        const Point& point = points_[i][at];
        const double excess = settings.steps ? 0 : largest_error(point) / settings.tolerance;
        const double need = std::max(excess * excess, kLeastEss / point.ess);
        Spot& worst = halves[2 * i + 2 * std::size_t{at} / curves_[i].points];
        if (need > worst.need) worst = {i, at, need};
      }
    }
    std::ranges::stable_sort(halves, std::ranges::greater(), &Spot::need);
    std::vector<std::size_t> taken(pools_.experiment().designs.size());
    std::vector<Spot> spots;
    for (const Spot& spot : halves) {
      if (spot.need > 1 && taken[design_of(spot.curve)]++ < kPointsInRound) spots.push_back(spot);
    }
    return spots;
  }

  void sample(std::span<const Spot> spots, const Allowance& allowance) {
    std::vector<PosteriorRequest> posterior_requests;
    for (const Spot& spot : spots) {
      for (int side = 0; side < (request_.two_category ? 2 : 1); ++side) {
        posterior_requests.push_back(
            request_at(pools_, curves_[spot.curve], request_.unit, spot.point, side == 1));
      }
    }
    pools_.sample(posterior_requests, allowance);
  }

  /// Renews the curves whose pools have just grown.
  void estimate(std::span<const Spot> sampled, const Allowance& allowance) {
    std::map<std::uint32_t, PoolErrors> grown;
    for (const Spot& spot : sampled) {
      allowance.heed_interrupt();
      grown.try_emplace(design_of(spot.curve), pools_[design_of(spot.curve)]);
    }
    std::vector<Spot> stale;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      if (!grown.contains(design_of(i))) continue;
      points_[i].resize(curves_[i].points);
      for (std::uint32_t at = 0; at < curves_[i].points; ++at) stale.push_back({i, at});
    }
    // In batches, between which progress can be shown.
    constexpr std::size_t kBatch = 256;
    for (std::size_t first = 0; first < stale.size(); first += kBatch) {
      const auto batch = std::span(stale).subspan(first, std::min(kBatch, stale.size() - first));
      const std::vector<std::string> results = allowance.share(batch.size(), [&](std::size_t i) {
        return to_bytes(estimate_point(pools_, grown.at(design_of(batch[i].curve)), request_,
                                       curves_[batch[i].curve], batch[i].point));
      });
      for (std::size_t i = 0; i < batch.size(); ++i) {
        load_bytes(results[i], points_[batch[i].curve][batch[i].point]);
      }
      allowance.report(static_cast<double>(first) / static_cast<double>(stale.size()));
    }
  }

  const SweepRequest& request_;
  Allowance allowance_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<PlannedCurve> curves_;
  Pools pools_;
  std::vector<std::vector<Point>> points_;
};

void add_verdict(const Problem& problem, SweepResult& result) {
  std::size_t invalid = 0;
  Doubt doubt = Doubt::none;
  result.least_ess = std::numeric_limits<double>::infinity();
  for (const SweepResult::Series& curve : result.curves) {
    for (const Point& point : curve.points) {
      result.largest_mcse = std::max(result.largest_mcse, largest_error(point));
      result.least_ess = std::min(result.least_ess, point.ess);
      doubt = std::max(doubt, point.doubt);
      invalid += std::isnan(point.error.value) ? 1 : 0;
    }
  }
  const RunSettings& settings = result.request.settings;
  if (invalid > 0) {
    result.warnings.push_back(
        describe({}, fmt::format("no valid rule was found at {} of the points", invalid),
                 leniency_hint(problem)));
  } else if (result.least_ess < kLeastEss) {
    result.warnings.push_back(describe(
        {},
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

SweepResult sweep_curves(const Experiment& experiment, const SweepRequest& request,
                         const Monitor& monitor) {
  const Problem& problem = experiment.problem;
  SweepResult result{.setup = setup_of(problem), .request = request, .warnings = problem.warnings};
  Sweeper sweeper(experiment, request, monitor);
  result.stop = sweeper.run();
  sweeper.hand_over(result);
  add_verdict(problem, result);
  return result;
}

}  // namespace gramarye

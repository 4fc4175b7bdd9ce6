// Standard errors are by the delta method: a pool knows the noise in the extensions' shares of
// the prior, and a point knows how far each share moves its estimates.
#include "fitting/sweep.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "core/archive.hpp"
#include "core/batches.hpp"
#include "fitting/sweep_errors.hpp"
#include "fitting/sweep_plan.hpp"
#include "study/advice.hpp"

namespace gramarye {

template <class Archive>
void serialize(Archive& archive, SweepResult::Point& point) {
  archive(point.error, point.ess, point.predictions.estimates);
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

Point estimate_point(const Pools& pools, const PoolNoise& noise, const SweepRequest& request,
                     const PlannedCurve& curve, std::uint32_t at) {
  const Problem& problem = pools.experiment().problem;
  const Pool& pool = pools[curve.episode->design];
  const Masses& masses = pool.masses();
  const std::vector<Episode::Row> rows = rows_at(problem, *curve.episode, request.unit, at);
  Point point{.error = {kNone, kNone}, .ess = std::numeric_limits<double>::infinity()};
  Learners learners;
  for (int side = 0; side < (request.two_category ? 2 : 1); ++side) {
    std::vector<double> logs = pool.scores(lesson_at(pools, curve, request.unit, at, side == 1));
    if (std::ranges::none_of(logs, is_possible)) {
      point.ess = 0;
      point.predictions.estimates.assign(rows.size(), point.error);
      return point;
    }
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] += masses.log_mass[i];
    normalise_logs(logs);
    point.ess = std::min(point.ess, effective_size(logs, masses));
    learners.push_back(std::move(logs));
  }

  const ExtensionSpace& space = pools.experiment().designs[curve.episode->design]->space;
  std::vector<double> holds(pool.size());
  std::vector<double> wrong(pool.size());
  double labelled = 0;
  for (const Episode::Row& row : rows) {
    const std::uint32_t place = space.place(row.object);
    for (std::size_t i = 0; i < holds.size(); ++i) holds[i] = bit_at(pool.holds(i), place) ? 1 : 0;
    point.predictions.estimates.push_back(mean_over(learners, noise, holds, point.ess));
    const double label = problem.labels.data[row.row];
    if (std::isnan(label)) continue;
    ++labelled;
    for (std::size_t i = 0; i < holds.size(); ++i) wrong[i] += std::abs(holds[i] - label);
  }
  for (double& share : wrong) share /= labelled;
  point.error = mean_over(learners, noise, wrong, point.ess);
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
        monitor_(monitor),
        curves_(plan_curves(experiment, request)),
        pools_(experiment, run_settings(experiment), request.two_category, next_share()),
        points_(curves_.size()) {}

  Stop run() {
    for (std::vector<Spot> spots = far_ends();;) {
      sample(spots);
      estimate(spots);
      spots = worst_spots();
      if (spots.empty()) return request_.settings.steps ? Stop::steps : Stop::tolerance;
      if (monitor_.stopping()) return Stop::interrupted;
      if (out_of_time()) return Stop::time_limit;
      if (rounds_ > kMostRounds) return Stop::budget;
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

  /// A design takes about this many runs a category before there is any answer.
  [[nodiscard]] RunSettings run_settings(const Experiment& experiment) const {
    constexpr std::size_t kFirstRuns = 8;
    RunSettings settings = request_.settings;
    const std::size_t runs =
        kFirstRuns * experiment.designs.size() * (request_.two_category ? 2 : 1);
    if (settings.time_limit_seconds) *settings.time_limit_seconds /= static_cast<double>(runs);
    return settings;
  }

  /// The number of rounds is not known, so each takes a fixed part of the bar that is left.
  Share next_share() {
    constexpr double kPart = 0.3;
    const double left = std::pow(1 - kPart, rounds_++);
    return {monitor_.stage(1 - left, 1 - left + left * kPart), request_.settings.threads};
  }

  /// The clock is read inside a piece, so that the ranks of a cluster agree on it.
  [[nodiscard]] bool out_of_time() const {
    const std::optional<double> limit = request_.settings.time_limit_seconds;
    return limit && from_bytes<bool>(share_pieces(monitor_, 1, 1, [&](std::size_t, const Share&) {
             return to_bytes(seconds() >= *limit);
           })[0]);
  }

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

  void sample(std::span<const Spot> spots) {
    std::vector<Lesson> lessons;
    for (const Spot& spot : spots) {
      for (int side = 0; side < (request_.two_category ? 2 : 1); ++side) {
        lessons.push_back(
            lesson_at(pools_, curves_[spot.curve], request_.unit, spot.point, side == 1));
      }
    }
    pools_.sample(lessons, next_share());
  }

  /// Renews the curves whose pools have just grown.
  void estimate(std::span<const Spot> sampled) {
    std::map<std::uint32_t, PoolNoise> grown;
    for (const Spot& spot : sampled) {
      grown.try_emplace(design_of(spot.curve), pools_[design_of(spot.curve)]);
    }
    std::vector<Spot> stale;
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      if (!grown.contains(design_of(i))) continue;
      points_[i].resize(curves_[i].points);
      for (std::uint32_t at = 0; at < curves_[i].points; ++at) stale.push_back({i, at});
    }
    const std::vector<std::string> results = share_pieces(
        monitor_, request_.settings.threads, stale.size(), [&](std::size_t i, const Share&) {
          return to_bytes(estimate_point(pools_, grown.at(design_of(stale[i].curve)), request_,
                                         curves_[stale[i].curve], stale[i].point));
        });
    for (std::size_t i = 0; i < stale.size(); ++i) {
      load_bytes(results[i], points_[stale[i].curve][stale[i].point]);
    }
  }

  const SweepRequest& request_;
  const Monitor& monitor_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int rounds_ = 0;
  std::vector<PlannedCurve> curves_;
  Pools pools_;
  std::vector<std::vector<Point>> points_;
};

void add_verdict(const Problem& problem, SweepResult& result) {
  std::size_t invalid = 0;
  result.least_ess = std::numeric_limits<double>::infinity();
  for (const SweepResult::Series& curve : result.curves) {
    for (const Point& point : curve.points) {
      result.largest_mcse = std::max(result.largest_mcse, largest_error(point));
      result.least_ess = std::min(result.least_ess, point.ess);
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
        "allow more work with --budget, --steps or --time-limit"));
  } else if (result.largest_mcse > settings.tolerance) {
    result.warnings.push_back(
        unconverged_warning(problem, result.stop, result.largest_mcse, settings));
  }
  result.converged = result.least_ess >= kLeastEss && result.largest_mcse <= settings.tolerance;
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

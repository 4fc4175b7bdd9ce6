#include "jobs/fit/intervals.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye {
namespace {

/// On the scale of the search.
constexpr double kFirstStep = 0.1;
constexpr double kLongestStep = 0.5;
constexpr double kFar = 0.3;

/// One parameter's profile: the likelihood at each of its values, with the others refitted.
class Profile {
 public:
  /// `known` are good solutions, the maximum first.
  Profile(Search& search, std::span<const Scored> known, std::size_t parameter)
      : search_(search), known_(known), parameter_(parameter) {}

  /// The outermost value that is within the interval, which need not be all of one piece.
  Solution end(double direction) {
    Point inner = outermost_known(direction);
    const auto [low, high] = top().range(parameter_);
    const double limit = direction > 0 ? high : low;
    for (double step = kFirstStep; inner.at != limit && !search_.stopped();) {
      const Point next = point_at(std::clamp(inner.at + direction * step, low, high), inner);
      if (next.excess > 0) return crossing(inner, next);
      const double slope = (next.excess - inner.excess) / step;
      // A little beyond where the line through the two would cross.
      const double wanted = slope > 0 ? -1.2 * next.excess / slope : kLongestStep;
      step = std::clamp(wanted, kFirstStep, kLongestStep);
      inner = next;
    }
    return inner.solution;
  }

  /// The best solution that it met on the way.
  Scored best{-HUGE_VAL};

 private:
  struct Point {
    double at;
    /// In standard deviations beyond the end of the interval. This is nearly linear in `at`.
    double excess;
    Solution solution;
  };

  [[nodiscard]] const Solution& top() const { return known_[0].solution; }

  [[nodiscard]] Point point_of(const Scored& scored) const {
    const double loss = std::max(0.0, known_[0].value - scored.value);
    return {scored.solution.coordinate(parameter_), std::sqrt(2 * loss) - kNormalInterval,
            scored.solution};
  }

  [[nodiscard]] Point outermost_known(double direction) const {
    Point outermost = point_of(known_[0]);
    for (const Scored& scored : known_) {
      Point point = point_of(scored);
      if (point.excess <= 0 && direction * (point.at - outermost.at) > 0) outermost = point;
    }
    return outermost;
  }

  [[nodiscard]] Solution held_at(double at, Solution solution) const {
    solution.move_to(parameter_, at);
    solution.parameters[parameter_].free = false;
    return solution;
  }

  Point point_at(double at, const Point& near) {
    Scored found = search_.climb(held_at(at, near.solution));
    // As the noise changes, quite another learner may take the lead. Trying them costs little,
    // since their beliefs are remembered.
    Scored rival{-HUGE_VAL};
    for (std::size_t i = 1; i < known_.size() && parameter_ >= top().own(); ++i) {
      Solution other = held_at(at, known_[i].solution);
      const double value = search_.log_likelihood(other);
      if (value > rival.value) rival = {value, std::move(other)};
    }
    constexpr double kWithinReach = 1;
    if (rival.value > found.value - kWithinReach) {
      found = std::max(found, search_.climb(rival.solution));
    }
    best = std::max(best, found);
    Point point = point_of(found);
    point.at = at;
    return point;
  }

  /// By the Illinois method, between a point within the interval and one beyond it.
  Solution crossing(Point kept, Point latest) {
    constexpr int kMostTries = 20;
    constexpr double kCloseEnough = 0.002;
    for (int tries = 0; tries < kMostTries && !search_.stopped(); ++tries) {
      if (std::abs(latest.excess) < kCloseEnough) break;
      const double share = latest.excess / (latest.excess - kept.excess);
      Point next = point_at(std::lerp(latest.at, kept.at, share), share < 0.5 ? latest : kept);
      if ((next.excess > 0) != (latest.excess > 0)) {
        kept = std::move(latest);
      } else {
        kept.excess /= 2;
      }
      latest = std::move(next);
    }
    return latest.solution;
  }

  Search& search_;
  std::span<const Scored> known_;
  std::size_t parameter_;
};

}  // namespace

std::vector<Solution> add_intervals(Search& search, Solution& solution) {
  constexpr int kMostRounds = 3;
  constexpr double kNotableGain = 0.01;
  std::vector<Solution> far_ends;
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<Scored> known = search.maximise(solution);
    solution = known[0].solution;
    Scored best = known[0];
    far_ends.clear();
    for (const std::size_t parameter : free_parameters(solution)) {
      Profile profile(search, known, parameter);
      const Solution low = profile.end(-1);
      const Solution high = profile.end(1);
      if (search.stopped()) return far_ends;
      solution.parameters[parameter].low = low.parameters[parameter].value;
      solution.parameters[parameter].high = high.parameters[parameter].value;
      for (Solution end : {low, high}) {
        end.parameters[parameter].free = true;
        const double distance =
            std::abs(end.coordinate(parameter) - solution.coordinate(parameter));
        if (parameter < solution.own() && distance > kFar) far_ends.push_back(std::move(end));
      }
      if (profile.best.value <= best.value) continue;
      best = profile.best;
      best.solution.parameters[parameter].free = true;
    }
    // A profile is a search too, and may come upon a higher maximum.
    if (best.value < known[0].value + kNotableGain || round + 1 == kMostRounds) break;
    solution = best.solution;
  }
  return far_ends;
}

}  // namespace gramarye

// Refuses a grammar whose leaves would take minutes to compute, without spending those minutes: the
// productions of one alternative cost about the same, so the cheapest so far foretells the rest.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "grammar/grammar.hpp"

namespace gramarye {

class WorkForecast {
 public:
  explicit WorkForecast(const Grammar& grammar) {
    for (const Production& production : grammar.productions) {
      ++alternatives_[production.alternative].left;
    }
  }

  /// Takes the work so far, after each production.
  void check(const Production& production, std::uint64_t work, const Place& place) {
    constexpr double kMostWork = 1e11;
    constexpr double kEnoughToJudge = 16;
    Progress& own = alternatives_[production.alternative];
    own.least = std::min(own.least, static_cast<double>(work - std::exchange(work_, work)));
    --own.left;
    const double total =
        static_cast<double>(work) + (++own.done >= kEnoughToJudge ? own.least * own.left : 0);
    if (total <= kMostWork) return;
    throw InputError(place,
                     fmt::format("computing the grammar's leaves on these rows would take {:.1e} "
                                 "operations; the limit is {:.0e}",
                                 total, kMostWork),
                     "use shorter lists, binders over `context`, or fewer rows");
  }

 private:
  struct Progress {
    double done = 0;
    double left = 0;
    double least = HUGE_VAL;
  };
  std::map<std::uint32_t, Progress> alternatives_;
  std::uint64_t work_ = 0;
};

}  // namespace gramarye

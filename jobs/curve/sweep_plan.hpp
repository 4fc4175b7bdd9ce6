// What a sweep is to estimate, settled and checked before anything is sampled.
#pragma once

#include "jobs/curve/sweep.hpp"
#include "jobs/reweighting/pools.hpp"

namespace gramarye {

struct PlannedCurve {
  const Episode* episode = nullptr;
  /// Of the swept parameters, and of all the likelihood's.
  std::vector<double> values;
  ParameterValues parameters;
  std::uint32_t points = 0;
};

/// Throws InputError for a request that cannot be met.
std::vector<PlannedCurve> plan_curves(const Experiment& experiment, const SweepRequest& request);

/// What a learner has seen at a point; `opposite` is for one who learns the other category.
PosteriorRequest request_at(const Pools& pools, const PlannedCurve& curve, CurveUnit unit,
                            std::uint32_t point, bool opposite);

/// The rows that a point predicts.
std::vector<Episode::Row> rows_at(const Problem& problem, const Episode& episode, CurveUnit unit,
                                  std::uint32_t point);

}  // namespace gramarye

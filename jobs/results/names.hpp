// The words for enumerations: the same in options, text and JSON.
#pragma once

#include <array>
#include <string_view>

#include "core/posterior.hpp"

namespace gramarye {

/// Each in the order of its enumeration.
inline constexpr std::array<std::string_view, 7> kEngineNames = {
    "auto", "tempering", "mcmc", "smc", "exact", "collapsed", "search"};
inline constexpr std::array<std::string_view, 2> kEstimatorNames = {"visits", "distinct"};
inline constexpr std::array<std::string_view, 7> kStopNames = {
    "exact", "tolerance", "settled", "steps", "budget", "time_limit", "interrupted"};
inline constexpr std::array<std::string_view, 2> kChoiceNames = {"matching", "sampling"};
inline constexpr std::array<std::string_view, 3> kMeasureNames = {"answer", "error", "correct"};
inline constexpr std::array kTallyingNames = {"trials", "counts", "proportions"};
inline constexpr std::array kModelKindNames = {"grammar", "baseline", "outside"};
inline constexpr std::array kCurveUnitNames = {"trial", "block", "whole"};
inline constexpr std::array kHeldUnitNames = {"", "concept", "episode", "trial", "stimulus"};

constexpr std::string_view name_of(Engine engine) { return kEngineNames[static_cast<int>(engine)]; }
constexpr std::string_view name_of(Stop stop) { return kStopNames[static_cast<int>(stop)]; }
constexpr std::string_view name_of(Estimator estimator) {
  return kEstimatorNames[static_cast<int>(estimator)];
}

}  // namespace gramarye

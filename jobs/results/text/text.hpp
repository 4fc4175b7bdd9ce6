// Results for a person at a terminal: the main findings on about one screen, with the rest left to
// JSON. Warnings are not included, since they belong on standard error.
#pragma once

#include <span>
#include <string>

#include "jobs/curve/curve.hpp"
#include "jobs/infer/infer.hpp"
#include "jobs/inspect/inspect.hpp"
#include "jobs/problem/presets.hpp"

namespace gramarye {

struct PredictResult;

std::string to_text(const InferResult& result);
std::string to_text(const PredictResult& result);
std::string to_text(const CurveResult& result);
std::string to_text(const ScoreResult& result);
std::string to_text(const CheckResult& result);
std::string to_text(std::span<const Preset> presets);

}  // namespace gramarye

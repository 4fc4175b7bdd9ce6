// Results as JSON. A number that is not finite is null, or text if it is a setting. Only the key
// "timing" differs between two runs of one command.
#pragma once

#include <iosfwd>
#include <span>

#include "jobs/curve/curve.hpp"
#include "jobs/infer/infer.hpp"
#include "jobs/inspect/inspect.hpp"
#include "jobs/problem/presets.hpp"

namespace gramarye {

struct InferDetail;
struct PredictResult;

/// With `detail`, also the draws, the traces and the trees of the merged rules.
void write_json(std::ostream& out, const InferResult& result, const InferDetail* detail = nullptr);
void write_json(std::ostream& out, const PredictResult& result);
void write_json(std::ostream& out, const CurveResult& result);
void write_json(std::ostream& out, const ScoreResult& result);
void write_json(std::ostream& out, const CheckResult& result);
void write_json(std::ostream& out, std::span<const Preset> presets);

}  // namespace gramarye

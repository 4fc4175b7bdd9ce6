// The result of `sample`, in all its forms, written a draw at a time.
#pragma once

#include <functional>
#include <optional>

#include "jobs/inspect/sample.hpp"
#include "jobs/results/result_streams.hpp"

namespace gramarye {

/// `next` gives the draws, and then nothing. Nothing is written until it has given the first, so a
/// prior that cannot be drawn from leaves no half a document.
void write_sample(const ResultStreams& to, const Problem& problem, std::uint64_t seed,
                  const std::function<std::optional<SampledFormula>()>& next);

}  // namespace gramarye

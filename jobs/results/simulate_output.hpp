// The trials of `simulate`, written a row at a time. Their text is CSV, to be saved and fitted.
#pragma once

#include "jobs/results/result_streams.hpp"
#include "jobs/simulate/simulate.hpp"

namespace gramarye {

/// False if an interrupt cut the trials short.
bool write_trials(const ResultStreams& to, const SimulateResult& result, const Monitor& monitor);

}  // namespace gramarye

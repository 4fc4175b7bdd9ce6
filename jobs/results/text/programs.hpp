// The tables that only stochastic programs and lexicons have.
#pragma once

#include "jobs/infer/infer.hpp"
#include "jobs/results/text/grid.hpp"

namespace gramarye {

Lines output_table(const BestOutputs& best);
Lines word_table(const InferResult& result);

}  // namespace gramarye

// The parts of an inference that are too long to read, and serve pictures and other programs. They
// are made only when asked for, since printing thousands of formulas can outlast a short run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/infer/infer.hpp"
#include "jobs/infer/outline.hpp"

namespace gramarye {

struct ChainDraws {
  struct Draw {
    std::string formula;
    std::size_t nodes = 0;
    double log_prior = 0;
    /// Minus infinity if the data rule the tree out.
    double log_likelihood = 0;
  };
  /// As Outcome::category.
  std::optional<std::string> category;
  /// It is no Markov chain, so its order shows nothing.
  bool unordered = false;
  std::vector<Draw> draws;
};

struct InferDetail {
  /// For each of InferResult::merged_rules; empty but for the best few of each run.
  std::vector<std::vector<OutlineNode>> outlines;
  /// Those of each run in turn, thinned to one length, as programs that read draws expect.
  std::vector<ChainDraws> chains;
};

InferDetail detail_of(const Problem& problem, const InferResult& result);

}  // namespace gramarye

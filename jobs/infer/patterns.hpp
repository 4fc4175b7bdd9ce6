// Generalisation patterns under hypothesis sampling: a learner holds one rule from the posterior,
// and answers each unlabelled row by it, wrongly with probability eta. Averages by row hide which
// answers go together; patterns show it (Goodman et al. 2008, Fig. 10).
#pragma once

#include <span>
#include <string>
#include <vector>

#include "jobs/problem/request.hpp"

namespace gramarye {

/// Every pattern of eight rows.
inline constexpr std::size_t kMostPatternsListed = 256;

struct GeneralisationPatterns {
  struct Entry {
    /// A letter for each of `ids`: A for the concept, B for the rest.
    std::string pattern;
    double probability = 0;
  };

  double eta = 0;
  std::vector<std::string> ids;
  /// Most probable first, and none that is impossible. Empty if a run found no rule.
  std::vector<Entry> entries;
};

/// Throws InputError if there can be no patterns, so that the user hears before the run.
void check_patterns(const Problem& problem, double eta);

/// Over the unlabelled rows among those predicted.
GeneralisationPatterns generalisation_patterns(const Problem& problem, std::span<const Run> runs,
                                               double eta);

}  // namespace gramarye

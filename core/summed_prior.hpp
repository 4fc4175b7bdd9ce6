// The whole prior as a short list, where the trees have few meanings. It depends on neither labels
// nor noise, so one list gives the posterior after any trials under any parameters.
#pragma once

#include <vector>

#include "grammar/grammar.hpp"

namespace gramarye {

struct SummedPrior {
  /// Trees that have one meaning.
  struct Class {
    /// The most probable of them. Under a Dirichlet with no exact sum, the most probable found.
    Derivation tree;
    /// The log of their prior, before conditioning on size.
    double log_mass = 0;
    /// The share of that on trees of over half the size limit.
    double near_limit = 0;
  };
  std::vector<Class> classes;
  /// Independent sources of error, each with its effect on every log mass. An estimate's variance
  /// is the sum of the squares of their effects on it. An exact sum has none.
  std::vector<std::vector<double>> errors;
};

}  // namespace gramarye

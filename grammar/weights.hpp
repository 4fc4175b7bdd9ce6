// The weights of a grammar as things to fit. They belong to alternatives as written, not to the
// productions that one table expands them into, so they carry over to another table.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "grammar/load.hpp"

namespace gramarye {

/// Multiplies the weights of an alternative's productions: all of them, or those of one variant.
struct WeightFactor {
  std::uint32_t alternative = 0;
  std::string variant;
  /// As in `P -> F[f] (f = "color")`.
  std::string name;
  std::vector<ProductionId> productions;
};

/// A factor for each alternative, and for each value of its first `for` variable if it has a few.
/// Those that could change no probability are left out.
std::vector<WeightFactor> weight_factors(const Document& document, const Grammar& grammar,
                                         bool dirichlet);

/// The text of a grammar and its includes as one file, with the factors worked into the weights and
/// without its `prior` and `likelihood` statements. Comments and layout are kept.
std::string rewrite_weights(const Document& document, std::span<const WeightFactor> factors,
                            std::span<const double> values);

}  // namespace gramarye

// Shortens a derivation by dropping parts of it. A sampled tree often carries parts that change
// nothing, and no shorter tree of the same meaning need ever have been drawn.
#pragma once

#include <functional>

#include "grammar/grammar.hpp"

namespace gramarye {

/// Drops one part after another, keeping each result that `acceptable` allows, until none is left
/// to try or it is time to `stop`. A part is dropped by putting a child in its parent's place, or
/// by giving the parent a production that takes just one of its children.
Derivation shorten_derivation(const Grammar& grammar, Derivation derivation,
                              const std::function<bool(const Derivation&)>& acceptable,
                              const std::function<bool()>& stop);

}  // namespace gramarye

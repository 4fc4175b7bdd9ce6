// The top of a derivation tree in words, so that a result can be drawn without its grammar. A tree
// may have thousands of nodes, so only those nearest the root are kept.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grammar/grammar.hpp"

namespace gramarye {

struct OutlineNode {
  /// As in `D -> C or D`.
  std::string production;
  /// The parent's position in the outline; none for the root.
  std::optional<std::size_t> parent;
  /// In its subtree, itself and those left out of the outline included.
  std::size_t nodes = 1;
};

/// Breadth first. A node has all of its children or none.
std::vector<OutlineNode> outline_derivation(const Grammar& grammar,
                                            std::span<const ProductionId> derivation);

}  // namespace gramarye

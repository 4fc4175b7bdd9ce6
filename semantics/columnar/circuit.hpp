// The Boolean fast path. When every nonterminal is a Boolean that is never undefined, a production
// is just a truth table for each object, however it was written, and a value is one plane of bits.
#pragma once

#include <optional>

#include "semantics/columnar/kernels.hpp"
#include "semantics/columnar/program.hpp"
#include "semantics/columnar/walk.hpp"

namespace gramarye {

inline constexpr std::size_t kMostCircuitChildren = 4;

struct Circuit {
  /// A constant plane, or else a child, or from kMostCircuitChildren on an earlier step's result.
  struct Wire {
    const Word* plane = nullptr;
    std::size_t index = 0;

    bool operator==(const Wire&) const = default;
  };
  /// gate(a, b), or if there is a `condition`, a where it holds and b elsewhere.
  struct Step {
    Gate gate;
    Wire a;
    Wire b;
    std::optional<Wire> condition;
  };

  std::size_t width = 0;
  /// For each production, its value for each assignment to its children, the first child being the
  /// lowest bit.
  std::vector<std::vector<const Word*>> tables;
  std::vector<std::vector<Step>> steps;
  std::size_t most_steps = 0;
  Plan plan;

  /// These two have the halves of a Program's Booleans; a plane is the first.
  Buffer always;
  Buffer never;
  std::vector<Buffer> planes;
};

/// Nothing if the grammar does not qualify. The circuit points into the program.
std::optional<Circuit> make_circuit(const Grammar& grammar, const Program& program);

std::unique_ptr<Walk> make_circuit_walk(const Circuit& circuit);

}  // namespace gramarye

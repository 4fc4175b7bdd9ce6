// The linear algebra of a branching process's mean matrices, which are sparse and have no negative
// entry. Elimination is exact however near a grammar is to critical, and cheap for the chain-like
// and star-like grammars that people write. A densely connected group causes too much fill-in, but
// there plain iteration converges quickly.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

namespace gramarye::gram {

/// The product of the weights round a long cycle can underflow a double.
using Real = long double;
using Vector = std::vector<Real>;
using Matrix = std::vector<std::map<std::size_t, Real>>;

/// The spectral radius of an irreducible matrix.
Real spectral_radius(const Matrix& matrix);

/// Solves x = b + matrix x, for a matrix whose spectral radius is below 1. Returns nothing if it is
/// not, or if elimination would take too long.
std::optional<Vector> solve_by_elimination(const Matrix& matrix, Vector b);

/// How many plain iterations a matrix of this size is allowed.
std::size_t iteration_limit(std::size_t entries);

}  // namespace gramarye::gram

#include "grammar/sparse.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "grammar/vectors.hpp"

namespace gramarye::gram {
namespace {

constexpr Real kPrecision = 1e-15L;

std::size_t count_entries(const Matrix& matrix) { return total_of(matrix, std::ranges::size); }

/// Rows with the fewest neighbours go first, which keeps the fill-in small.
std::vector<std::size_t> elimination_order(
    const Matrix& matrix, const std::vector<std::vector<std::size_t>>& rows_using) {
  std::vector<std::size_t> order(matrix.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::pair(matrix[i].size() * rows_using[i].size(), i);
  });
  return order;
}

enum class Outcome { solved, radius_too_large, too_costly };

/// Solves shift x = b + matrix x in place. Every pivot is positive just when the spectral radius is
/// below `shift`.
Outcome eliminate(Matrix matrix, Real shift, Vector& b) {
  std::size_t allowance = 200'000 + 8 * count_entries(matrix);
  std::vector<std::vector<std::size_t>> rows_using(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    for (const auto& entry : matrix[i]) rows_using[entry.first].push_back(i);
  }
  const std::vector<std::size_t> order = elimination_order(matrix, rows_using);
  std::vector<bool> done(matrix.size());
  for (const std::size_t k : order) {
    const Real pivot = shift - matrix[k][k];
    if (!(pivot > 0)) return Outcome::radius_too_large;
    matrix[k].erase(k);
    for (auto& entry : matrix[k]) entry.second /= pivot;
    b[k] /= pivot;
    done[k] = true;
    for (const std::size_t i : rows_using[k]) {
      if (done[i]) continue;
      if (allowance < matrix[k].size()) return Outcome::too_costly;
      allowance -= matrix[k].size();
      const Real factor = matrix[i].extract(k).mapped();
      b[i] += factor * b[k];
      for (const auto& [j, value] : matrix[k]) {
        const auto [entry, is_new] = matrix[i].try_emplace(j);
        entry->second += factor * value;
        if (is_new) rows_using[j].push_back(i);
      }
    }
  }
  for (auto k = order.rbegin(); k != order.rend(); ++k) {
    for (const auto& [j, value] : matrix[*k]) b[*k] += value * b[j];
  }
  return Outcome::solved;
}

struct Bounds {
  Real low = 0;
  Real high = std::numeric_limits<Real>::infinity();

  [[nodiscard]] bool tight() const { return high - low <= kPrecision * low; }
  [[nodiscard]] Real middle() const { return (low + high) / 2; }
};

/// One step of power iteration, shifted so that a periodic matrix converges too. For any positive
/// vector, the least and greatest growth of an entry bound the radius (Collatz and Wielandt).
void narrow(const Matrix& matrix, Vector& x, Bounds& bounds) {
  Vector next(x.size());
  Bounds ratios{std::numeric_limits<Real>::infinity(), 0};
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const auto& [j, value] : matrix[i]) next[i] += value * x[j];
    ratios = {std::min(ratios.low, next[i] / x[i]), std::max(ratios.high, next[i] / x[i])};
  }
  bounds = {std::max(bounds.low, ratios.low), std::min(bounds.high, ratios.high)};
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = (x[i] + next[i] / bounds.high) / 2;
}

}  // namespace

std::size_t iteration_limit(std::size_t entries) { return 200 + 30'000'000 / (entries + 1); }

Real spectral_radius(const Matrix& matrix) {
  Bounds bounds;
  Vector x(matrix.size(), 1);
  narrow(matrix, x, bounds);
  while (!bounds.tight()) {
    Vector unused(matrix.size());
    const Outcome outcome = eliminate(matrix, bounds.middle(), unused);
    if (outcome == Outcome::too_costly) break;
    (outcome == Outcome::solved ? bounds.high : bounds.low) = bounds.middle();
    if (bounds.high < std::numeric_limits<double>::min()) return 0;
  }
  for (std::size_t left = iteration_limit(count_entries(matrix)); left > 0 && !bounds.tight();
       --left) {
    narrow(matrix, x, bounds);
  }
  return bounds.middle();
}

std::optional<Vector> solve_by_elimination(const Matrix& matrix, Vector b) {
  if (eliminate(matrix, 1, b) != Outcome::solved) return std::nullopt;
  return b;
}

}  // namespace gramarye::gram

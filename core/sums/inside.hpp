// The inside algorithm on a meaning graph. Given the productions' probabilities, a meaning's mass
// is the total probability of its trees, of every size. Every term is positive, so even the rarest
// meaning's mass keeps its digits, which an inverse subset transform would cancel away.
#pragma once

#include <array>

#include "core/sums/meaning_graph.hpp"

namespace gramarye::core {

/// The masses are found for this many sets of probabilities at once, one in each lane.
inline constexpr std::size_t kLanes = 16;
struct alignas(64) Lanes : std::array<double, kLanes> {};

/// One equation for each meaning: mass = exits / (1 - loops). Both are sums over its edges. A loop
/// is an edge that has the meaning itself as a child, as `a or D` has when D covers a already, so
/// any number of them in a row is a geometric series.
///
/// A term is a product of `width` slots: a production's probability, and its children's masses.
struct MassEquations {
  MassEquations(const Prior& prior, const MeaningGraph& graph);

  /// The slots are the productions, these two, and then the meanings.
  [[nodiscard]] std::uint32_t no_child() const { return productions; }
  [[nodiscard]] std::uint32_t own_child() const { return productions + 1; }
  [[nodiscard]] std::uint32_t first_meaning() const { return productions + 2; }
  [[nodiscard]] std::size_t meanings() const { return starts.size() / 2; }

  std::uint32_t productions;
  std::size_t width = 1;
  std::vector<std::uint32_t> terms;
  /// Where in `terms` each meaning's loops start, then its exits, and at last where they end.
  std::vector<std::size_t> starts;
  /// This many meanings depend only on earlier ones. The rest lead to a longer cycle.
  std::size_t acyclic = 0;
  /// The slot of each of the graph's roots.
  std::vector<std::uint32_t> roots;
};

/// Calls `action` with the width as a constant if it is a common one, and otherwise with 0.
template <class Action>
auto with_width(const MassEquations& equations, const Action& action) {
  if (equations.width == 3) return action(std::integral_constant<std::size_t, 3>());
  if (equations.width == 4) return action(std::integral_constant<std::size_t, 4>());
  return action(std::integral_constant<std::size_t, 0>());
}

class Inside {
 public:
  explicit Inside(const MassEquations& equations);

  /// To be filled in before `solve`. Each nonterminal's must sum to less than one.
  [[nodiscard]] std::span<Lanes> probabilities() {
    return {slots_.data(), equations_->productions};
  }

  /// Finds every mass to this relative error, and returns the work done. If it passes the limit,
  /// it stops, and the masses are too small.
  double solve(double tolerance, const WorkLimit& limit);

  [[nodiscard]] const Lanes& root_mass(std::size_t root) const {
    return slots_[equations_->roots[root]];
  }

  /// Draws one of a root's trees, in proportion to its probability in one lane, and writes its
  /// productions at the start of `room`. Returns its size, or 0 if it does not fit.
  std::uint32_t draw(std::size_t root, std::size_t lane, std::span<Node> room, Random& random,
                     std::uint64_t& work) const;

 private:
  template <std::size_t Width>
  std::uint32_t draw_of_width(std::size_t root, std::size_t lane, std::span<Node> room,
                              Random& random, std::uint64_t& work) const;

  const MassEquations* equations_;
  std::vector<Lanes> slots_;
  /// For each meaning, the sum of its loops, and how much the last sweep added to its mass.
  std::vector<Lanes> loops_;
  std::vector<Lanes> gains_;
};

}  // namespace gramarye::core

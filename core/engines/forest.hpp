// Every tree within the size limit, packed by dynamic programming. Trees that have one nonterminal,
// size and meaning (and, under a Dirichlet, one vector of counts) are interchangeable, so they form
// one class, and classes are built from classes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/problem.hpp"

namespace gramarye::core {

struct Forest {
  /// One way of making a class: a production over a class for each child.
  struct Edge {
    ProductionId production;
    /// Where its children's classes start in `children`.
    std::uint32_t first_child;
    /// The log weight of its best tree, and the share of its class's weight that this edge and the
    /// earlier ones have.
    double log_best;
    double cumulative;
  };

  /// A tree's weight is its prior if that is fixed, and 1 under a Dirichlet.
  struct Class {
    std::uint32_t meaning;
    std::uint32_t size;
    /// Under a Dirichlet, a hash of the production counts: the sum of a hash of each node's
    /// production.
    std::uint64_t counts;
    double log_weight;
    /// Its edges, best first.
    std::uint32_t first_edge;
    std::uint32_t edges;
  };

  /// For each meaning, a smallest tree that has it, with its notes.
  std::vector<Tree> meanings;
  std::vector<Class> classes;
  std::vector<Edge> edges;
  std::vector<std::uint32_t> children;
  /// The classes of the start symbol.
  std::vector<std::uint32_t> roots;
};

/// The tree of a class that takes, node by node, the edge whose rank `choose` gives.
template <class Choose>
Derivation read_tree(const Prior& prior, const Forest& forest, std::uint32_t root, Choose choose) {
  Derivation derivation;
  for (std::vector<std::uint32_t> open{root}; !open.empty();) {
    const Forest::Class& made = forest.classes[open.back()];
    open.pop_back();
    const auto edges = std::span(forest.edges).subspan(made.first_edge, made.edges);
    const Forest::Edge& edge = edges[choose(edges)];
    derivation.push_back(edge.production);
    for (std::uint32_t i = prior.production(edge.production).arity; i-- > 0;) {
      open.push_back(forest.children[edge.first_child + i]);
    }
  }
  return derivation;
}

/// The part of an exact sum's progress that goes to building the forest.
inline constexpr double kForestShare = 0.5;

/// Shows an exact sum's progress, unless it is a brief attempt that sampling may follow.
inline void report_exact(const Problem& problem, double fraction) {
  if (problem.settings.engine == Engine::exact) problem.workers.report(fraction);
}

/// Nothing if it would take more than `work`, which is usually foreseen long before that is spent,
/// or if the run is halted.
std::optional<Forest> build_forest(const Problem& problem, Evaluator& evaluator, double work);

}  // namespace gramarye::core

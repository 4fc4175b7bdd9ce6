// Each meaning's prior mass, averaged over the productions' probabilities by quasi-Monte Carlo.
// Under a fixed prior there is just one set of probabilities.
//
// The size limit is met by damping. Let m(k) be a mass with each node's probability times
// exp(-k r). Then 2 m(1) - m(2) counts small trees in full, and huge ones not at all. The rate r is
// such that this loses just the mass beyond the limit, if the chance of exceeding a size is
// inversely proportional to it. That holds under a uniform Dirichlet but not in general, so half
// of what is lost also counts as a standard error.
#pragma once

#include <deque>

#include "core/summed_prior.hpp"
#include "core/sums/probability_proposal.hpp"
#include "core/sums/quasi_random.hpp"

namespace gramarye::core {

class Quadrature {
 public:
  /// Both must outlive it.
  Quadrature(const Prior& prior, const MeaningGraph& graph);
  Quadrature(const Quadrature&) = delete;
  Quadrature& operator=(const Quadrature&) = delete;

  // These three return false if the work of all the calls so far would pass the limit.
  bool begin(const WorkLimit& limit);
  /// Begins again, with points that favour the rare meanings of a rough sum.
  bool adapt(const SummedPrior& rough, const WorkLimit& limit);
  /// Doubles the points.
  bool refine(const WorkLimit& limit) { return extend(2 * points_, limit); }

  /// The work that the present points took.
  [[nodiscard]] double work_of_points() const { return work_ - work_before_points_; }

  /// Nothing if some mass is too small to hold.
  [[nodiscard]] std::optional<SummedPrior> sum() const;

  /// A Dirichlet favours trees that repeat productions. So each class's likeliest trees under other
  /// probabilities are tried in place of the one under the weights.
  void improve_trees(SummedPrior& summed);

 private:
  using Points = std::array<std::vector<double>, kLanes>;

  /// Sets the probabilities of every lane, and returns their importance weights.
  Lanes set_lanes(std::size_t replicate, std::size_t first, Points& points);
  void solve(const WorkLimit& limit);
  void add_lanes(std::size_t replicate, const Lanes& weights, const WorkLimit& limit);
  bool extend(std::size_t points, const WorkLimit& limit);

  const Prior& prior_;
  const MeaningGraph& graph_;
  MassEquations equations_;
  Inside inside_;
  std::optional<ProbabilityProposal> proposal_;
  /// Each replicate has its own shift of the points, and their spread gives the errors.
  std::deque<QuasiRandom> uniforms_;
  /// For each replicate and root, the sum over its points of the mass within the size limit.
  std::vector<std::vector<double>> sums_;
  /// For each root, the sum over all the points of its whole mass.
  std::vector<double> wholes_;
  std::size_t points_ = 0;
  double work_ = 0;
  double work_before_points_ = 0;
};

}  // namespace gramarye::core

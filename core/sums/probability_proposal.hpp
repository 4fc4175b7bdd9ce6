// Importance sampling of the productions' probabilities under a Dirichlet prior.
//
// A nonterminal's productions are halved again and again. The share that goes to one half has a
// beta distribution, independently of the other splits. A proposal draws each share's log odds from
// a logistic distribution, which is close to that, has a quantile in closed form for quasi-Monte
// Carlo, and is fitted to a posterior by a mean and a spread.
#pragma once

#include "core/sums/inside.hpp"

namespace gramarye::core {

class ProbabilityProposal {
 public:
  /// It starts close to the prior.
  explicit ProbabilityProposal(const Prior& prior);

  /// False if a Dirichlet has too many productions, or their pseudo-counts are too extreme.
  [[nodiscard]] static bool suits(const Prior& prior);

  /// How many uniform numbers a point takes. The first chooses among the proposal's components.
  [[nodiscard]] std::size_t dimensions() const { return splits_.size() + 1; }

  /// Turns uniform numbers into a point, in place.
  void place(std::span<double> point) const;

  /// Writes the point's probabilities, each times `damping`, into one lane. Returns the prior's
  /// density there over the proposal's.
  double apply(std::span<const double> point, double damping, std::span<Lanes> probabilities,
               std::size_t lane) const;

  /// Of placing and applying one point.
  [[nodiscard]] std::uint64_t work() const;

  /// Moves towards the distribution that some weighted points stand for. A part stays as it began,
  /// which bounds the importance weights.
  void adapt(std::span<const std::vector<double>> points, std::vector<double> weights);

  /// The probabilities given one tree have a Dirichlet distribution too. This is the ratio of its
  /// density to the proposal's, near its centre. A large one means that few points suit the tree.
  [[nodiscard]] double shortfall(TreeView tree) const;
  /// Gives that distribution a part of the points, until the next `adapt`.
  void cover(TreeView tree);

 private:
  /// Divides the productions [first, last) at `middle`.
  struct Split {
    ProductionId first;
    ProductionId middle;
    ProductionId last;
    /// The pseudo-counts on each side.
    double low;
    double high;
  };
  struct Logistic {
    double location;
    double scale;
  };
  struct Component {
    double share = 0;
    std::vector<Logistic> odds;
    /// Of the product of the scales.
    double log_scale = 0;
  };

  void split(ProductionId first, ProductionId last);
  [[nodiscard]] Component near_prior(double share, double extra_count, TreeView given = {}) const;
  /// The proposal's density at a point, over exp(log_unit).
  [[nodiscard]] double density(std::span<const double> point, double log_unit) const;
  [[nodiscard]] static double log_density(const Component& component,
                                          std::span<const double> point);
  [[nodiscard]] Component fit(std::span<const std::vector<double>> points,
                              std::span<const double> weights) const;

  const Prior* prior_;
  std::vector<Split> splits_;
  double log_normaliser_ = 0;
  /// One is near the prior. The next gives every production some probability, which a prior with
  /// small pseudo-counts seldom does. A third is fitted. Any more cover single trees.
  std::vector<Component> components_;
};

/// (The sum of some weights)² over the sum of their squares.
double effective_count(std::span<const double> weights);

}  // namespace gramarye::core

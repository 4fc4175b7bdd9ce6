// A grammar with fixed probabilities is a branching process. Its strongly connected components are
// taken from the leaves up, so each set of equations involves one recursive group and constants
// from below.
#include "grammar/analysis.hpp"

#include <cmath>
#include <limits>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

#include "grammar/sparse.hpp"
#include "grammar/stages.hpp"

namespace gramarye {
namespace {

using namespace gram;

constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
/// Weights such as 1/3 are rounded, so growth this near to 1 is taken to be critical.
constexpr Real kCriticalMargin = 1e-12L;
constexpr Real kConverged = 1e-16L;

/// Each nonterminal's component. Children never have higher numbers than their parents.
std::vector<std::size_t> find_components(const Grammar& grammar) {
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  for (const Production& production : grammar.productions) {
    for (const NonterminalId child : production.children)
      edges.emplace_back(production.parent, child);
  }
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, edges.begin(),
                                                   edges.end(), grammar.nonterminals.size());
  std::vector<std::size_t> components(grammar.nonterminals.size());
  boost::strong_components(graph, boost::make_iterator_property_map(
                                      components.begin(), get(boost::vertex_index, graph)));
  return components;
}

class Analyser {
 public:
  explicit Analyser(const Grammar& grammar)
      : grammar_(grammar),
        component_(find_components(grammar)),
        position_(component_.size()),
        finite_(component_.size(), 1),
        size_(component_.size()),
        count_(component_.size()),
        totals_(component_.size()) {
    for (const Production& production : grammar.productions)
      totals_[production.parent] += production.weight;
  }

  Analysis run() {
    std::vector<std::vector<NonterminalId>> members(std::ranges::max(component_) + 1);
    for (NonterminalId id = 0; id < component_.size(); ++id) {
      position_[id] = members[component_[id]].size();
      members[component_[id]].push_back(id);
    }
    Analysis analysis{.smallest_tree = smallest_trees(grammar_)[kStart]};
    for (std::vector<NonterminalId>& nonterminals : members) {
      RecursiveGroup group{std::move(nonterminals)};
      if (analyse_group(group)) analysis.groups.push_back(std::move(group));
    }
    std::ranges::sort(analysis.groups, {},
                      [](const RecursiveGroup& group) { return group.nonterminals[0]; });
    if (analysis.groups.empty()) analysis.derivations = count_[kStart];
    analysis.finite_probability = static_cast<double>(finite_[kStart]);
    analysis.expected_size = static_cast<double>(size_[kStart]);
    return analysis;
  }

 private:
  [[nodiscard]] bool inside(const Production& production, NonterminalId child) const {
    return component_[child] == component_[production.parent];
  }

  /// Calls `visit` with each production of the current group, its parent's row and its probability.
  void each_production(const auto& visit) const {
    for (const NonterminalId id : members_) {
      for (const Production& production : grammar_.productions_of(id)) {
        visit(production, position_[id], production.weight / totals_[id]);
      }
    }
  }

  /// Returns whether the component is recursive.
  bool analyse_group(RecursiveGroup& group) {
    members_ = group.nonterminals;
    Matrix mean(members_.size());
    Vector outside(members_.size(), 1);
    bool child_may_be_infinite = false;
    entries_ = 0;
    each_production([&](const Production& production, std::size_t row, Real probability) {
      std::size_t within = 0;
      double trees = 1;
      for (const NonterminalId child : production.children) {
        trees *= count_[child];
        child_may_be_infinite = child_may_be_infinite || finite_[child] < 1;
        if (inside(production, child)) {
          ++within;
          mean[row][position_[child]] += probability;
        } else {
          outside[row] += probability * size_[child];
        }
      }
      entries_ += 1 + production.children.size();
      count_[production.parent] += trees;
      if (within > 1)
        group.branching.push_back(
            static_cast<ProductionId>(&production - grammar_.productions.data()));
    });
    const bool recursive = !mean[0].empty();
    Real growth = recursive ? spectral_radius(mean) : 0;
    if (!group.branching.empty() && std::abs(growth - 1) < kCriticalMargin) growth = 1;
    group.growth = static_cast<double>(growth);
    find_sizes(mean, outside, growth);
    if (child_may_be_infinite || (growth > 1 && !group.branching.empty()))
      find_finite_probabilities();
    return recursive;
  }

  void find_sizes(const Matrix& mean, const Vector& outside, Real growth) {
    const bool infinite = growth >= 1 || std::ranges::max(outside) == kInfinity;
    auto sizes = infinite ? Vector(mean.size(), kInfinity) : solve_by_elimination(mean, outside);
    if (!sizes) sizes = iterate_sizes(mean, outside);
    for (const NonterminalId id : members_) size_[id] = (*sizes)[position_[id]];
  }

  [[nodiscard]] Vector iterate_sizes(const Matrix& mean, const Vector& outside) const {
    Vector sizes = outside;
    bool converged = false;
    for (std::size_t left = iteration_limit(entries_); left > 0 && !converged; --left) {
      converged = true;
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        Real size = outside[i];
        for (const auto& [j, value] : mean[i]) size += value * sizes[j];
        converged = converged && size - sizes[i] <= kConverged * size;
        sizes[i] = size;
      }
    }
    return sizes;
  }

  /// F(q) - q, where F gives the chance of a finite tree from those of the children; and F's
  /// Jacobian if asked for.
  Vector residual(Matrix* jacobian) const {
    Vector gap(members_.size());
    for (const NonterminalId id : members_) gap[position_[id]] = -finite_[id];
    Vector later;
    each_production([&](const Production& production, std::size_t row, Real probability) {
      const auto& children = production.children;
      later.assign(children.size() + 1, probability);
      for (std::size_t i = children.size(); i-- > 0;)
        later[i] = later[i + 1] * finite_[children[i]];
      gap[row] += later[0];
      Real earlier = 1;
      for (std::size_t i = 0; jacobian != nullptr && i < children.size(); ++i) {
        if (inside(production, children[i]))
          (*jacobian)[row][position_[children[i]]] += earlier * later[i + 1];
        earlier *= finite_[children[i]];
      }
    });
    return gap;
  }

  /// The least solution of q = F(q). From 0, Newton's method rises to it (Etessami and Yannakakis),
  /// and so does plain iteration, which takes over if elimination gives up.
  void find_finite_probabilities() {
    constexpr std::size_t kNewtonSteps = 100;
    for (const NonterminalId id : members_) finite_[id] = 0;
    bool newton = true;
    for (std::size_t turn = 0; turn < iteration_limit(entries_); ++turn) {
      newton = newton && turn < kNewtonSteps;
      Matrix jacobian(newton ? members_.size() : 0);
      const Vector gap = residual(newton ? &jacobian : nullptr);
      const auto solved = newton ? solve_by_elimination(jacobian, gap) : std::nullopt;
      newton = solved.has_value();
      Real largest = 0;
      for (const NonterminalId id : members_) {
        const Real step = (newton ? *solved : gap)[position_[id]];
        finite_[id] = std::clamp<Real>(finite_[id] + step, 0, 1);
        largest = std::max(largest, step);
      }
      if (largest <= kConverged) return;
    }
  }

  const Grammar& grammar_;
  std::vector<std::size_t> component_;
  /// Each nonterminal's row among the members of its component.
  std::vector<std::size_t> position_;
  Vector finite_;
  Vector size_;
  std::vector<double> count_;
  Vector totals_;
  std::span<const NonterminalId> members_;
  std::size_t entries_ = 0;
};

}  // namespace

Analysis analyse(const Grammar& grammar) { return Analyser(grammar).run(); }

}  // namespace gramarye

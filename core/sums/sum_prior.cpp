#include "core/sums/sum_prior.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numbers>
#include <numeric>

#include "core/engines/engines.hpp"
#include "core/engines/forest.hpp"
#include "core/sums/probability_proposal.hpp"
#include "core/sums/quasi_random.hpp"
#include "core/urn.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// Each has its own shift of the quadrature's points, and their spread gives the errors.
constexpr std::size_t kReplicates = 16;
constexpr std::size_t kFewestPoints = 256;

/// Each root's prior mass, averaged over sets of probabilities.
///
/// The size limit is met by damping. Let m(k) be a mass with each node's probability times
/// exp(-k r). Then 2 m(1) - m(2) counts small trees in full and huge ones not at all. The rate r is
/// chosen so that it loses just the mass beyond the limit when the chance of exceeding a size is
/// inversely proportional to it, as under a uniform Dirichlet. All that it loses counts as error.
class Quadrature {
 public:
  Quadrature(const Prior& prior, const MeaningGraph& graph)
      : prior_(prior), graph_(graph), equations_(prior, graph), inside_(equations_) {
    if (prior.dirichlet()) proposal_.emplace(prior);
    for (std::size_t i = 0; i < (proposal_ ? kReplicates : 1); ++i) {
      replicates_.emplace_back(graph.roots.size());
      if (proposal_)
        uniforms_.emplace_back(proposal_->dimensions(), Random(i, Stream::quadrature_shifts));
    }
  }

  /// Brings each replicate up to this many points. False if that would pass the limit.
  bool extend(std::size_t points, const WorkLimit& limit) {
    for (const std::size_t first = points_; points_ < points; points_ += kLanes) {
      const double before = work_;
      for (std::size_t i = 0; i < replicates_.size(); ++i) {
        add_lanes(i, {limit.work - work_, limit.halted});
        if (work_ > limit.work || limit.halted()) return false;
        const auto to_come = static_cast<double>(replicates_.size() * (points - first) / kLanes);
        if (points_ == first && i == 0 && (work_ - before) * to_come > 2 * limit.work) return false;
      }
    }
    return true;
  }

  [[nodiscard]] double work() const { return work_; }

  /// Nothing if some mass is too small to hold.
  [[nodiscard]] std::optional<SummedPrior> sum() const {
    const auto count = static_cast<double>(replicates_.size());
    const std::size_t roots = graph_.roots.size();
    SummedPrior summed{.errors = {proposal_ ? kReplicates + 1 : 1, std::vector<double>(roots)}};
    for (std::size_t root = 0; root < roots; ++root) {
      const double within = total_of(replicates_, [&](auto& own) { return own[root].within; });
      const double all = total_of(replicates_, [&](auto& own) { return own[root].all; });
      if (!std::isnormal(within) || within < 0) return std::nullopt;
      const double lost = std::max(0.0, all / within - 1);
      summed.classes.push_back({derivation_of(graph_.root_trees[root]),
                                std::log(within / count / static_cast<double>(points_)),
                                std::min(lost, 1.0)});
      summed.errors.back()[root] = lost;
      for (std::size_t i = 0; i + 1 < summed.errors.size(); ++i) {
        summed.errors[i][root] =
            (replicates_[i][root].within * count / within - 1) / std::sqrt(count * (count - 1));
      }
    }
    // Under fixed weights the limit often takes next to nothing, and then the sum is exact.
    constexpr double kNegligibleLoss = 1e-5;
    if (std::ranges::max(summed.errors.back()) < kNegligibleLoss) summed.errors.pop_back();
    return summed;
  }

  /// A Dirichlet favours trees that repeat productions, so each class's likeliest trees under other
  /// probabilities are tried too.
  void improve_trees(SummedPrior& summed) {
    constexpr double kMostEdgesRead = 2e6;
    const double sets = std::min(256.0, kMostEdgesRead / static_cast<double>(graph_.edges.size()));
    Urn empty_urn(prior_);
    auto best =
        transformed(graph_.root_trees, [&](const Tree& tree) { return empty_urn.log_prior(tree); });
    std::vector<double> point;
    for (std::size_t set = 0; proposal_ && static_cast<double>(set) < sets; ++set) {
      uniforms_[0].get(set, point);
      proposal_->place(point);
      proposal_->apply(point, 1, inside_.probabilities(), 0);
      const auto logs = transformed(inside_.probabilities(), [](const Lanes& probability) {
        return std::log(std::max(probability[0], 1e-300));
      });
      std::vector<Derivation> trees = likeliest_trees(prior_, graph_, logs);
      for (std::size_t root = 0; root < trees.size(); ++root) {
        if (trees[root] == summed.classes[root].tree || trees[root].size() > prior_.max_nodes())
          continue;
        const double log_prior = empty_urn.log_prior(make_tree(prior_.grammar(), trees[root]));
        if (log_prior <= best[root] + 1e-9) continue;
        best[root] = log_prior;
        summed.classes[root].tree = std::move(trees[root]);
      }
    }
  }

 private:
  struct Masses {
    double within = 0;
    double all = 0;
  };

  void add_lanes(std::size_t replicate, const WorkLimit& limit) {
    constexpr double kTolerance = 1e-9;
    const std::span<Lanes> probabilities = inside_.probabilities();
    // A little damping keeps every series finite.
    constexpr double kAlmostOne = 1 - 1e-12;
    Lanes weights{};
    weights.fill(1);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (proposal_) {
        uniforms_[replicate].get(points_ + lane, point_);
        proposal_->place(point_);
        weights[lane] = proposal_->apply(point_, kAlmostOne, probabilities, lane);
        work_ += static_cast<double>(proposal_->work());
        continue;
      }
      for (ProductionId p = 0; p < probabilities.size(); ++p) {
        probabilities[p][lane] = prior_.production(p).probability * kAlmostOne;
      }
    }
    const double damping = std::exp(-1 / (2 * std::numbers::ln2 * prior_.max_nodes()));
    // What m(0), m(1) and m(2) each add to the mass within the limit.
    const std::vector<double> parts =
        prior_.limit_binds() ? std::vector{0.0, 2.0, -1.0} : std::vector{1.0};
    for (std::size_t k = 0; k < parts.size(); ++k) {
      work_ += inside_.solve(proposal_ ? 1000 * kTolerance : kTolerance, limit) +
               static_cast<double>(cost::kWeighRoots(graph_.roots.size()));
      for (std::size_t root = 0; root < graph_.roots.size(); ++root) {
        const Lanes& mass = inside_.root_mass(root);
        const double total = std::inner_product(mass.begin(), mass.end(), weights.begin(), 0.0);
        replicates_[replicate][root].within += parts[k] * total;
        if (k == 0) replicates_[replicate][root].all += total;
      }
      for (Lanes& lanes : probabilities) {
        for (double& probability : lanes) probability *= damping;
      }
    }
  }

  const Prior& prior_;
  const MeaningGraph& graph_;
  MassEquations equations_;
  Inside inside_;
  std::optional<ProbabilityProposal> proposal_;
  std::deque<QuasiRandom> uniforms_;
  /// For each replicate, the sums for each root.
  std::vector<std::vector<Masses>> replicates_;
  std::vector<double> point_;
  std::size_t points_ = 0;
  double work_ = 0;
};

}  // namespace

std::optional<SummedPrior> sum_prior_exactly(const Problem& problem, Evaluator& evaluator,
                                             bool by_counts) {
  // A forest tells counts apart under a Dirichlet, and its weights are then numbers of trees.
  const Prior forest_prior(problem.prior.grammar(),
                           {.dirichlet = by_counts || problem.prior.dirichlet(),
                            .max_nodes = problem.prior.max_nodes()});
  const std::optional<Forest> forest = build_forest(
      {forest_prior, problem.model, problem.settings, problem.workers}, evaluator, kCheapExactWork);
  if (!forest) return std::nullopt;
  struct Total {
    Derivation best;
    double log_best = kLogZero;
    LogSum mass;
    LogSum near_limit;
  };
  std::map<std::pair<std::uint32_t, std::uint64_t>, Total> totals;
  Urn empty_urn(problem.prior);
  for (const std::uint32_t root : forest->roots) {
    const Forest::Class& made = forest->classes[root];
    Derivation tree = read_tree(forest_prior, *forest, root, [](auto /*edges*/) { return 0; });
    const double log_prior = empty_urn.log_prior(make_tree(problem.prior.grammar(), tree));
    const double log_mass = made.log_weight + (forest_prior.dirichlet() ? log_prior : 0);
    Total& total = totals[{made.meaning, by_counts ? made.counts : 0}];
    if (totals.size() > kMostClasses) return std::nullopt;
    total.mass.add(log_mass);
    if (problem.prior.near_limit(made.size)) total.near_limit.add(log_mass);
    if (log_prior <= total.log_best) continue;
    total.log_best = log_prior;
    total.best = std::move(tree);
  }
  SummedPrior summed;
  for (auto& [key, total] : totals) {
    summed.classes.push_back({std::move(total.best), total.mass.log(),
                              std::exp(total.near_limit.log() - total.mass.log())});
  }
  return summed;
}

std::optional<SummedPrior> sum_prior(const Problem& problem, Evaluator& evaluator,
                                     const std::function<double(const SummedPrior&)>& error_ratio) {
  if (auto exact = sum_prior_exactly(problem, evaluator, false)) return exact;
  const Prior& prior = problem.prior;
  if (prior.dirichlet() && !ProbabilityProposal::suits(prior)) return std::nullopt;
  const WorkLimit limit{problem.budget() / 20, [&] { return problem.workers.halt().has_value(); }};
  const auto graph = build_meaning_graph(prior, evaluator, {limit.work / 16, limit.halted});
  const auto too_large = [&](const Tree& tree) { return tree.size() > prior.max_nodes(); };
  if (!graph || graph->roots.size() > kMostClasses ||
      std::ranges::any_of(graph->root_trees, too_large)) {
    return std::nullopt;
  }
  Quadrature quadrature(prior, *graph);
  for (std::size_t points = prior.dirichlet() ? kFewestPoints : kLanes;; points *= 2) {
    // The first round must leave room for several more.
    const double most = points == kFewestPoints ? limit.work / 4 : limit.work;
    if (!quadrature.extend(points, {most, limit.halted})) return std::nullopt;
    std::optional<SummedPrior> summed = quadrature.sum();
    if (!summed) return std::nullopt;
    const double ratio = error_ratio(*summed);
    if (ratio <= 1) {
      quadrature.improve_trees(*summed);
      return summed;
    }
    // At best the errors fall in proportion to the number of points.
    if (!prior.dirichlet() || !(quadrature.work() * ratio < limit.work)) return std::nullopt;
  }
}

}  // namespace gramarye::core

#include "core/sums/tree_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "core/exec/work_costs.hpp"
#include "core/summaries/best_trees.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// Far below any standard error that a run can reach.
constexpr double kMassTolerance = 1e-5;

/// Every node's probability is lowered so that a tree at the size limit loses this much log
/// probability. That keeps each series finite. Small trees are then rejected to make up for it.
double total_damping(const Prior& prior) { return prior.limit_binds() ? 0.05 : 0; }
double damping(const Prior& prior) { return std::exp(-total_damping(prior) / prior.max_nodes()); }

Lanes total_masses(const CollapsedPosterior& posterior, const Inside& inside) {
  Lanes totals{};
  for (const auto& [root, likelihood] : posterior.likelihoods) {
    const Lanes& mass = inside.root_mass(root);
    for (std::size_t lane = 0; lane < kLanes; ++lane) totals[lane] += likelihood * mass[lane];
  }
  return totals;
}

struct ProposedLanes {
  std::array<std::vector<double>, kLanes> points;
  /// The sum of mass x likelihood, and that times the prior's density over the proposal's.
  Lanes totals;
  Lanes weights;
  double work = 0;
};

ProposedLanes propose_lanes(const CollapsedPosterior& posterior,
                            const ProbabilityProposal& proposal, Inside& inside,
                            QuasiRandom& uniforms, std::uint64_t first, const WorkLimit& limit) {
  ProposedLanes lanes{};
  const double factor = damping(posterior.prior);
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    std::vector<double>& point = lanes.points.at(lane);
    uniforms.get(first + lane, point);
    proposal.place(point);
    lanes.weights[lane] = proposal.apply(point, factor, inside.probabilities(), lane);
  }
  lanes.work = inside.solve(kMassTolerance, limit) +
               static_cast<double>(kLanes * proposal.work() +
                                   cost::kWeighRoots(posterior.likelihoods.size()));
  lanes.totals = total_masses(posterior, inside);
  for (std::size_t lane = 0; lane < kLanes; ++lane) lanes.weights[lane] *= lanes.totals[lane];
  return lanes;
}

/// A tree that repeats a few productions many times is likely only under extreme probabilities,
/// which a pilot may never meet. Its share of the posterior is known, though, from the pilot's
/// `mean_weight`. This makes the proposal cover such trees, and returns how many there were.
std::size_t cover_best_trees(const CollapsedPosterior& posterior, ProbabilityProposal& proposal,
                             double mean_weight) {
  constexpr double kNegligibleShare = 1e-4;
  constexpr double kLargestRelativeWeight = 100;
  const double log_normaliser = std::max(std::log(mean_weight), log_total(posterior.best_trees));
  std::size_t covered = 0;
  for (const WeightedTree& best : posterior.best_trees) {
    const double share = std::exp(log_posterior(best) - log_normaliser);
    if (share < kNegligibleShare) break;
    const Tree tree = make_tree(posterior.prior.grammar(), best.derivation);
    if (share * proposal.shortfall(tree) <= kLargestRelativeWeight) continue;
    proposal.cover(tree);
    ++covered;
  }
  return covered;
}

}  // namespace

CollapsedPosterior::CollapsedPosterior(const Prior& its_prior, const MeaningGraph& graph,
                                       std::span<const double> scores)
    : prior(its_prior), equations(prior, graph), best_score(std::ranges::max(scores)) {
  constexpr std::size_t kBestTrees = 256;
  BestTrees best(prior, kBestTrees);
  std::vector<double> ranks(scores.begin(), scores.end());
  for (std::uint32_t root = 0; root < scores.size(); ++root) {
    const double likelihood = std::exp(scores[root] - best_score);
    if (likelihood == 0) continue;
    likelihoods.emplace_back(root, likelihood);
    // The order affects only speed. Roots come likeliest first, so this is a guess at the mass.
    ranks[root] -= 2 * std::log(root + 1.0);
    const Tree& tree = graph.root_trees[root];
    if (prior.dirichlet() && tree.size() <= prior.max_nodes()) {
      best.offer(tree, scores[root] - best_score, 0);
    }
  }
  best_trees = best.top(kBestTrees);
  std::ranges::stable_sort(likelihoods, std::greater(),
                           [&](const auto& entry) { return ranks[entry.first]; });
}

bool CollapsedPosterior::prepare(std::uint64_t seed, const WorkLimit& limit) {
  if (!prior.dirichlet()) {
    Inside& inside = fixed.emplace(equations);
    for (ProductionId p = 0; p < prior.productions().size(); ++p) {
      inside.probabilities()[p].fill(prior.production(p).probability * damping(prior));
    }
    const double work = inside.solve(kMassTolerance, limit);
    weight_per_tree = total_masses(*this, inside)[0];
    return work <= limit.work && std::isnormal(weight_per_tree);
  }
  if (!ProbabilityProposal::suits(prior)) return false;
  constexpr int kRounds = 8;
  constexpr std::size_t kPointsInRound = 256;
  constexpr double kGoodEfficiency = 0.5;
  constexpr std::size_t kMostCovered = 12;
  std::size_t covered = 0;
  ProbabilityProposal& fitted = proposal.emplace(prior);
  Inside inside(equations);
  QuasiRandom uniforms(fitted.dimensions(), Random(seed, Stream::pilot_probabilities));
  for (int round = 1;; ++round) {
    std::vector<std::vector<double>> points;
    std::vector<double> weights;
    double work = 0;
    while (points.size() < kPointsInRound) {
      const WorkLimit own{limit.work / kRounds - work, limit.halted};
      ProposedLanes lanes = propose_lanes(*this, fitted, inside, uniforms,
                                          (round - 1) * kPointsInRound + points.size(), own);
      std::ranges::move(lanes.points, std::back_inserter(points));
      append(weights, lanes.weights);
      work += lanes.work;
      // The round's cost is foreseen from its first points.
      const double share = std::min(1.0, 2 * static_cast<double>(points.size()) / kPointsInRound);
      if (work > share * limit.work / kRounds || limit.halted()) return false;
    }
    const double efficiency = effective_count(weights) / kPointsInRound;
    const double mean_weight = total_of(weights, std::identity()) / kPointsInRound;
    if (covered == 0 && round < kRounds && efficiency < kGoodEfficiency) {
      fitted.adapt(points, std::move(weights));
      continue;
    }
    if (covered == 0) {
      covered = cover_best_trees(*this, fitted, mean_weight);
      if (covered > kMostCovered) return false;
      if (covered > 0) continue;
    }
    const double work_per_point = work / kPointsInRound;
    work_per_effective_point = work_per_point / efficiency;
    // Trees that share their probabilities are alike. This many for each point balances that loss
    // against the cost of a point, given that quasi-random points vary less than random ones.
    const double trees_per_point = 2 * std::sqrt(efficiency * work_per_point / cost::kTypicalTree);
    weight_per_tree = mean_weight / trees_per_point;
    return std::isnormal(weight_per_tree);
  }
}

TreeSampler::TreeSampler(const CollapsedPosterior& posterior, const Random& random,
                         const WorkLimit& limit)
    : posterior_(posterior),
      limit_(limit),
      room_(std::min(posterior.prior.max_nodes(), posterior.prior.symbol(kStart).largest)) {
  if (posterior.proposal) {
    own_.emplace(posterior.equations);
    uniforms_.emplace(posterior.proposal->dimensions(), random);
  } else {
    totals_ = total_masses(posterior, posterior.fixed.value());
    tree_counts_.fill(1);
  }
  renew_lanes();
}

void TreeSampler::renew_lanes() {
  if (!own_ || !uniforms_ || !posterior_.proposal) return;
  const ProposedLanes lanes = propose_lanes(posterior_, *posterior_.proposal, *own_, *uniforms_,
                                            position_.point - lane(), limit_);
  work += static_cast<std::uint64_t>(lanes.work);
  totals_ = lanes.totals;
  for (std::size_t i = 0; i < kLanes; ++i)
    tree_counts_[i] = lanes.weights[i] / posterior_.weight_per_tree;
}

void TreeSampler::go_to(const Position& position) {
  position_ = position;
  renew_lanes();
  work = 0;
}

std::span<Node> TreeSampler::attempt(Random& random) {
  // Systematic resampling: the lanes are laid end to end, each as long as its count of trees,
  // and every step of one gives a tree.
  for (double to_go = 1;;) {
    const double rate = tree_counts_[lane()];
    const double left = 1 - position_.used;
    if (left * rate >= to_go) {
      position_.used += to_go / rate;
      points_ += to_go / rate;
      break;
    }
    to_go -= left * rate;
    points_ += left;
    position_.used = 0;
    if (++position_.point % kLanes == 0) renew_lanes();
  }
  const Inside& inside = own_ ? *own_ : posterior_.fixed.value();
  const auto& likelihoods = posterior_.likelihoods;
  std::size_t at = 0;
  for (double left = random.uniform() * totals_[lane()]; at + 1 < likelihoods.size(); ++at) {
    left -= likelihoods[at].second * inside.root_mass(likelihoods[at].first)[lane()];
    if (left < 0) break;
  }
  work += cost::kReadFactor(2 * at);
  const Prior& prior = posterior_.prior;
  const std::uint32_t size = inside.draw(likelihoods[at].first, lane(), room_, random, work);
  const double loss = total_damping(prior) * (1 - static_cast<double>(size) / prior.max_nodes());
  const double chance = random.uniform();
  if (chance > 1 - loss && chance > std::exp(-loss)) return {};
  const std::span<Node> tree = std::span(room_).first(size);
  set_sizes(prior.grammar(), tree);
  return tree;
}

double TreeSampler::log_normaliser(double log_mean_points) const {
  return posterior_.best_score + std::log(posterior_.weight_per_tree) +
         total_damping(posterior_.prior) - log_mean_points;
}

}  // namespace gramarye::core

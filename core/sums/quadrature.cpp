#include "core/sums/quadrature.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/exec/work_costs.hpp"
#include "core/urn.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kReplicates = 16;
/// Of each replicate.
constexpr std::size_t kFewestPoints = 256;
/// A little damping keeps every series finite.
constexpr double kAlmostOne = 1 - 1e-12;

}  // namespace

Quadrature::Quadrature(const Prior& prior, const MeaningGraph& graph)
    : prior_(prior),
      graph_(graph),
      equations_(prior, graph),
      inside_(equations_),
      sums_(prior.dirichlet() ? kReplicates : 1, std::vector<double>(graph.roots.size())),
      wholes_(graph.roots.size()) {
  if (!prior.dirichlet()) return;
  proposal_.emplace(prior);
  // One more serves for adapting.
  for (std::size_t i = 0; i <= kReplicates; ++i) {
    uniforms_.emplace_back(proposal_->dimensions(), Random(i, Stream::quadrature_shifts));
  }
}

Lanes Quadrature::set_lanes(std::size_t replicate, std::size_t first, Points& points) {
  const std::span<Lanes> probabilities = inside_.probabilities();
  Lanes weights{};
  weights.fill(1);
  for (ProductionId p = 0; !proposal_ && p < probabilities.size(); ++p) {
    probabilities[p].fill(prior_.production(p).probability * kAlmostOne);
  }
  for (std::size_t lane = 0; proposal_ && lane < kLanes; ++lane) {
    std::vector<double>& point = points.at(lane);
    uniforms_[replicate].get(first + lane, point);
    proposal_->place(point);
    weights[lane] = proposal_->apply(point, kAlmostOne, probabilities, lane);
    work_ += static_cast<double>(proposal_->work());
  }
  return weights;
}

void Quadrature::solve(const WorkLimit& limit) {
  work_ += inside_.solve(proposal_ ? 1e-6 : 1e-10, {limit.work - work_, limit.halted}) +
           static_cast<double>(cost::kWeighRoots(wholes_.size()));
}

void Quadrature::add_lanes(std::size_t replicate, const Lanes& weights, const WorkLimit& limit) {
  const double damping = std::exp(-1 / (2 * std::numbers::ln2 * prior_.max_nodes()));
  // What m(0), m(1) and m(2) each add to the mass within the limit.
  const auto parts = prior_.limit_binds() ? std::vector{0.0, 2.0, -1.0} : std::vector{1.0};
  for (std::size_t k = 0; k < parts.size(); ++k) {
    solve(limit);
    for (std::size_t root = 0; root < wholes_.size(); ++root) {
      const Lanes& mass = inside_.root_mass(root);
      const double total = std::transform_reduce(mass.begin(), mass.end(), weights.begin(), 0.0);
      sums_[replicate][root] += parts[k] * total;
      if (k == 0) wholes_[root] += total;
    }
    for (Lanes& lanes : inside_.probabilities()) {
      for (double& probability : lanes) probability *= damping;
    }
  }
}

bool Quadrature::extend(std::size_t points, const WorkLimit& limit) {
  Points scratch;
  const double before = work_;
  double done = 0;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    for (std::size_t first = points_; first < points; first += kLanes) {
      add_lanes(i, set_lanes(i, first, scratch), limit);
      // The whole is foreseen from the first points.
      done += kLanes / static_cast<double>(sums_.size() * (points - points_));
      if (before + (work_ - before) / std::min(1.0, 2 * done) > limit.work || limit.halted())
        return false;
    }
  }
  points_ = points;
  return true;
}

bool Quadrature::begin(const WorkLimit& limit) {
  for (std::vector<double>& sums : sums_) std::ranges::fill(sums, 0);
  std::ranges::fill(wholes_, 0);
  points_ = 0;
  work_before_points_ = work_;
  return extend(proposal_ ? kFewestPoints : kLanes, limit);
}

// The sum of the masses' relative variances is least when points are drawn in proportion to the
// prior times the length of the vector of their relative masses.
bool Quadrature::adapt(const SummedPrior& rough, const WorkLimit& limit) {
  constexpr std::size_t kRounds = 3;
  constexpr std::size_t kPointsInRound = 1024;
  const auto scales =
      transformed(rough.classes, [](auto& each) { return std::exp(-each.log_mass); });
  for (std::size_t round = 0; round < kRounds; ++round) {
    std::vector<std::vector<double>> points;
    std::vector<double> weights;
    while (points.size() < kPointsInRound) {
      Points own;
      const Lanes importance = set_lanes(kReplicates, round * kPointsInRound + points.size(), own);
      solve(limit);
      if (work_ > limit.work || limit.halted()) return false;
      Lanes squares{};
      for (std::size_t root = 0; root < scales.size(); ++root) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          squares[lane] += std::pow(inside_.root_mass(root)[lane] * scales[root], 2);
        }
      }
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        weights.push_back(importance[lane] * std::sqrt(squares[lane]));
        points.push_back(std::move(own.at(lane)));
      }
    }
    proposal_.value().adapt(points, std::move(weights));
  }
  return begin(limit);
}

std::optional<SummedPrior> Quadrature::sum() const {
  const auto count = static_cast<double>(sums_.size());
  SummedPrior summed{
      .errors = std::vector(proposal_ ? kReplicates + 1 : 1, std::vector<double>(wholes_.size()))};
  Urn empty_urn(prior_);
  for (std::size_t root = 0; root < wholes_.size(); ++root) {
    const double mean = total_of(sums_, [&](const auto& sums) { return sums[root]; }) / count;
    const double mass = mean / static_cast<double>(points_);
    if (!std::isnormal(mass) || mass < 0) return std::nullopt;
    // With such a tail, as much lies between half the limit and the limit as lies beyond it.
    const double lost = std::clamp(wholes_[root] / count / mean - 1, 0.0, 1.0);
    summed.classes.push_back({derivation_of(graph_.root_trees[root]), std::log(mass), lost});
    summed.errors.back()[root] = lost / 2;
    for (std::size_t i = 0; i + 1 < summed.errors.size(); ++i) {
      summed.errors[i][root] = (sums_[i][root] / mean - 1) / std::sqrt(count * (count - 1));
    }
    // A mass far below that of one of its trees shows that every point missed where it lies.
    const double floor = empty_urn.log_prior(graph_.root_trees[root]);
    if (proposal_ && 2 * mass < std::exp(floor)) {
      summed.classes.back().log_mass = floor;
      summed.errors.back()[root] = 1;
    }
  }
  return summed;
}

void Quadrature::improve_trees(SummedPrior& summed) {
  constexpr double kMostEdgesRead = 2e6;
  const double sets = std::min(256.0, kMostEdgesRead / static_cast<double>(graph_.edges.size()));
  Urn empty_urn(prior_);
  auto best =
      transformed(graph_.root_trees, [&](const Tree& tree) { return empty_urn.log_prior(tree); });
  Points scratch;
  for (std::size_t set = 0; proposal_ && static_cast<double>(set) < sets; ++set) {
    if (set % kLanes == 0) set_lanes(0, set, scratch);
    const auto logs = transformed(inside_.probabilities(), [&](const Lanes& probability) {
      return std::log(std::max(probability[set % kLanes], 1e-300));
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

}  // namespace gramarye::core

#include "core/sums/probability_proposal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/exec/work_costs.hpp"
#include "core/log_sum.hpp"
#include "core/sums/quasi_random.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

double log_beta(double a, double b) { return log_gamma(a) + log_gamma(b) - log_gamma(a + b); }

}  // namespace

double effective_count(std::span<const double> weights) {
  const double largest = std::ranges::max(weights);
  if (!(largest > 0)) return 0;
  const double sum = total_of(weights, [&](double weight) { return weight / largest; });
  return sum * sum /
         total_of(weights, [&](double weight) { return std::pow(weight / largest, 2); });
}

bool ProbabilityProposal::suits(const Prior& prior) {
  if (!prior.dirichlet()) return true;
  return prior.productions().size() - prior.symbols().size() < QuasiRandom::kMostDimensions &&
         std::ranges::all_of(
             prior.productions(),
             [&](const Prior::ProductionInfo& info) {
               return info.pseudo_count > 1e-6 && prior.symbol(info.parent).pseudo_count < 1e9;
             });
}

ProbabilityProposal::ProbabilityProposal(const Prior& prior) : prior_(&prior) {
  for (const Prior::Symbol& symbol : prior.symbols()) {
    split(symbol.first, symbol.first + symbol.count);
  }
  components_ = {near_prior(0.75, 0), near_prior(0.25, 1)};
}

void ProbabilityProposal::split(ProductionId first, ProductionId last) {
  if (last - first < 2) return;
  const ProductionId middle = first + (last - first) / 2;
  const auto count = [&](ProductionId from, ProductionId to) {
    return total_of(prior_->productions().subspan(from, to - from),
                    &Prior::ProductionInfo::pseudo_count);
  };
  splits_.push_back({first, middle, last, count(first, middle), count(middle, last)});
  log_normaliser_ += log_beta(splits_.back().low, splits_.back().high);
  split(first, middle);
  split(middle, last);
}

// The envelope of Cheng (1978), under which a beta's density ratio is bounded.
ProbabilityProposal::Component ProbabilityProposal::near_prior(double share, double extra_count,
                                                               TreeView given) const {
  const auto uses = [&](ProductionId from, ProductionId to) {
    return static_cast<double>(std::ranges::count_if(
        given, [&](const Node& node) { return from <= node.production && node.production < to; }));
  };
  Component component{share};
  for (const Split& each : splits_) {
    const double a = each.low + extra_count + uses(each.first, each.middle);
    const double b = each.high + extra_count + uses(each.middle, each.last);
    const double scale =
        std::min(a, b) <= 1 ? 1 / std::min(a, b) : std::sqrt((a + b - 2) / (2 * a * b - a - b));
    component.odds.push_back({std::log(a / b), scale});
    component.log_scale += std::log(scale);
  }
  return component;
}

void ProbabilityProposal::place(std::span<double> point) const {
  const Component* component = components_.data();
  for (double left = point[0]; left > component->share && component != &components_.back();) {
    left -= component++->share;
  }
  for (std::size_t i = 1; i < point.size(); ++i) {
    const Logistic& odds = component->odds[i - 1];
    point[i] = odds.location + odds.scale * std::log(point[i] / (1 - point[i]));
  }
}

double ProbabilityProposal::log_density(const Component& component, std::span<const double> point) {
  double distance = 0;
  LogProduct product;
  for (std::size_t i = 1; i < point.size(); ++i) {
    const Logistic& odds = component.odds[i - 1];
    const double own = std::abs(point[i] - odds.location) / odds.scale;
    distance += own;
    product.times(1 + std::exp(-own));
  }
  return -distance - 2 * product.log() - component.log_scale;
}

double ProbabilityProposal::apply(std::span<const double> point, double damping,
                                  std::span<Lanes> probabilities, std::size_t lane) const {
  for (const Prior::Symbol& symbol : prior_->symbols()) probabilities[symbol.first][lane] = damping;
  double log_prior = -log_normaliser_;
  for (std::size_t i = 1; i < point.size(); ++i) {
    const Split& each = splits_[i - 1];
    const bool low_wins = point[i] > 0;
    const double odds = std::exp(-std::abs(point[i]));
    const double larger = probabilities[each.first][lane] / (1 + odds);
    probabilities[each.first][lane] = low_wins ? larger : larger * odds;
    probabilities[each.middle][lane] = low_wins ? larger * odds : larger;
    log_prior -= (each.low + each.high) * std::log(1 + odds) +
                 (low_wins ? each.high : each.low) * std::abs(point[i]);
  }
  return 1 / density(point, log_prior);
}

double ProbabilityProposal::density(std::span<const double> point, double log_unit) const {
  return total_of(components_, [&](const Component& component) {
    return component.share * std::exp(log_density(component, point) - log_unit);
  });
}

double ProbabilityProposal::shortfall(TreeView tree) const {
  const Component given = near_prior(1, 0, tree);
  std::vector<double> centre{0};
  append(centre, transformed(given.odds, &Logistic::location));
  return 1 / density(centre, log_density(given, centre));
}

void ProbabilityProposal::cover(TreeView tree) {
  constexpr double kShare = 0.15;
  for (Component& component : components_) component.share *= 1 - kShare;
  components_.push_back(near_prior(kShare, 0, tree));
}

std::uint64_t ProbabilityProposal::work() const {
  return cost::kProposeSplit(components_.size()) * dimensions();
}

ProbabilityProposal::Component ProbabilityProposal::fit(std::span<const std::vector<double>> points,
                                                        std::span<const double> weights) const {
  // A logistic's standard deviation over its scale.
  constexpr double kSpread = std::numbers::pi * std::numbers::inv_sqrt3;
  const double total = total_of(weights, std::identity());
  // Chance differences from the prior cost efficiency in every dimension, so few points move it
  // only part of the way.
  const double count = effective_count(weights);
  const double trust = count / (count + 2 + static_cast<double>(splits_.size()) / 2);
  Component component{0, components_[0].odds};
  for (std::size_t i = 1; i < dimensions(); ++i) {
    Logistic& odds = component.odds[i - 1];
    double mean = 0;
    double square = 0;
    for (std::size_t k = 0; k < points.size(); ++k) {
      const double offset = points[k][i] - odds.location;
      mean += trust * weights[k] / total * offset;
      square += trust * weights[k] / total * offset * offset;
    }
    square += (1 - trust) * std::pow(kSpread * odds.scale, 2);
    odds = {odds.location + mean, std::sqrt(square - mean * mean) / kSpread};
  }
  component.log_scale =
      total_of(component.odds, [](const Logistic& odds) { return std::log(odds.scale); });
  return component;
}

void ProbabilityProposal::adapt(std::span<const std::vector<double>> points,
                                std::vector<double> weights) {
  constexpr double kLeastShare = 0.1;
  const double largest = std::ranges::max(weights);
  if (!(largest > 0)) return;
  for (double& weight : weights) weight /= largest;
  // While a few points have all the weight, it is flattened, and the proposal moves by stages.
  for (int i = 0;
       i < 8 && effective_count(weights) < kLeastShare * static_cast<double>(points.size()); ++i) {
    for (double& weight : weights) weight = std::pow(weight, 0.7);
  }
  components_.resize(2);
  components_[0].share = 0.08;
  components_[1].share = 0.04;
  components_.push_back(fit(points, weights));
  components_.back().share = 1 - components_[0].share - components_[1].share;
}

}  // namespace gramarye::core

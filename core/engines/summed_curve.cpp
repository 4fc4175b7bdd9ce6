// A curve from a summed prior: each point is that prior times the likelihood of the trials so far.
#include <algorithm>

#include "core/engines/engines.hpp"
#include "core/exec/work_costs.hpp"
#include "core/log_sum.hpp"
#include "core/sums/sum_prior.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// A class with less of the posterior than this changes no result.
constexpr double kNegligibleShare = 1e-15;

class CurveSummer {
 public:
  CurveSummer(const Problem& problem, const SummedPrior& summed)
      : problem_(problem), summed_(summed), prior_effects_(summed.errors.size()) {
    const std::unique_ptr<Evaluator> evaluator = problem.evaluator();
    for (const SummedPrior::Class& each : summed.classes) {
      Tree& tree = trees_.emplace_back(make_tree(problem.prior.grammar(), each.tree));
      evaluator->score(tree, every_node(tree.size()), kNoFloor);
      prior_mass_.add(each.log_mass);
    }
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      add_effects(i, std::exp(summed.classes[i].log_mass - prior_mass_.log()), prior_effects_);
    }
  }

  /// Nothing if it would take too long, or was halted.
  std::optional<Curve> run(std::span<const std::vector<std::size_t>> wanted) {
    Curve curve{.engine = summed_.errors.empty() ? Engine::exact : Engine::collapsed,
                .stop = summed_.errors.empty() ? Stop::exact : Stop::tolerance,
                .converged = true};
    for (std::size_t trials = 0; trials < wanted.size(); ++trials) {
      curve.points.push_back(point(trials, wanted[trials], curve.diagnostics));
      const double done = static_cast<double>(trials + 1) / static_cast<double>(wanted.size());
      // The first points are the dearest, since later ones skip the classes that are ruled out.
      if (work_ > problem_.budget() / 2 * std::min(1.0, 4 * done) || problem_.workers.halt())
        return std::nullopt;
      problem_.workers.report(done);
    }
    return curve;
  }

 private:
  /// Adds each source of error's effect on a term of a sum.
  void add_effects(std::size_t index, double term, std::span<double> effects) const {
    for (std::size_t k = 0; k < effects.size(); ++k) effects[k] += term * summed_.errors[k][index];
  }

  /// The standard error, from the effects on a sum and those on its normaliser.
  static double error_of(std::span<const double> effects, double value,
                         std::span<const double> on_normaliser) {
    double variance = 0;
    for (std::size_t k = 0; k < effects.size(); ++k) {
      variance += std::pow(effects[k] - value * on_normaliser[k], 2);
    }
    return std::sqrt(variance);
  }

  CurvePoint point(std::size_t trials, std::span<const std::size_t> wanted, Diagnostics& worst) {
    const std::unique_ptr<Evaluator> evaluator = problem_.model.evaluator(trials);
    std::vector<double> logs(trees_.size(), kLogZero);
    LogSum mass;
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      const double score = evaluator->score(trees_[i], {}, kNoFloor);
      if (is_possible(score)) mass.add(logs[i] = summed_.classes[i].log_mass + score);
    }
    if (mass.log() == kLogZero) return {};
    CurvePoint point{std::vector<Estimate>(wanted.size()), {mass.log() - prior_mass_.log()}};
    std::vector<double> on_mass(summed_.errors.size());
    std::vector effects(wanted.size(), on_mass);
    std::vector<double> own(problem_.model.statistics());
    double near_limit = 0;
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      const double share = std::exp(logs[i] - mass.log());
      if (share < kNegligibleShare) continue;
      add_effects(i, share, on_mass);
      near_limit += share * summed_.classes[i].near_limit;
      if (wanted.empty()) continue;
      for (const std::size_t at : wanted) own[at] = 0;
      evaluator->add_statistics(trees_[i], share, own);
      for (std::size_t j = 0; j < wanted.size(); ++j) {
        point.statistics[j].value += own[wanted[j]];
        add_effects(i, own[wanted[j]], effects[j]);
      }
    }
    point.log_evidence.mcse = error_of(on_mass, 1, prior_effects_);
    for (std::size_t j = 0; j < wanted.size(); ++j) {
      Estimate& estimate = point.statistics[j];
      estimate.mcse = error_of(effects[j], estimate.value, on_mass);
      worst.largest_mcse = std::max(worst.largest_mcse, estimate.mcse);
    }
    worst.mass_near_limit = std::max(worst.mass_near_limit, near_limit);
    work_ += static_cast<double>(evaluator->work + cost::kWeighClass(trees_.size()));
    return point;
  }

  const Problem& problem_;
  const SummedPrior& summed_;
  std::vector<Tree> trees_;
  LogSum prior_mass_;
  std::vector<double> prior_effects_;
  double work_ = 0;
};

}  // namespace

std::optional<Curve> run_summed_curve(const Problem& problem, const CurveTargets& targets) {
  std::optional<Curve> curve;
  const auto error_ratio = [&](const SummedPrior& summed) {
    curve = CurveSummer(problem, summed).run(targets.wanted);
    if (!curve) return HUGE_VAL;
    // Quadrature only guesses what the size limit removes. Where much lies near the limit, the
    // guess can be wrong for two meanings in ways that its stated errors cannot show.
    const double of_limit = std::pow(curve->diagnostics.mass_near_limit, 2) / 4;
    if (!summed.errors.empty() && of_limit > problem.settings.tolerance) return HUGE_VAL;
    double largest = curve->diagnostics.largest_mcse;
    for (const CurvePoint& point : curve->points) {
      largest = std::max(largest, point.log_evidence.mcse / kEvidenceTolerance);
    }
    return largest / problem.settings.tolerance;
  };
  const std::unique_ptr<Evaluator> evaluator =
      targets.labelled_only ? problem.model.scoring_evaluator() : problem.evaluator();
  const std::optional<SummedPrior> summed = sum_prior(problem, *evaluator, error_ratio);
  // An exact sum's errors are not asked for.
  if (summed && !curve) error_ratio(*summed);
  if (!problem.workers.everywhere(summed && curve)) return std::nullopt;
  return curve;
}

}  // namespace gramarye::core

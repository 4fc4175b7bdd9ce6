#include "jobs/hierarchy/person_fit.hpp"

#include <algorithm>

#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// The learner is run at this many draws, spread evenly over the chains.
constexpr std::size_t kPredictiveDraws = 40;

/// A person's positions at those draws. So few would represent a posterior badly, so on each
/// parameter they keep their order, but move to evenly spaced quantiles.
Matrix spread_draws(const SampledPopulation& population, std::size_t person) {
  Matrix points(kPredictiveDraws);
  for (std::size_t i = 0; i < population.model.parameters.size(); ++i) {
    std::vector<double> all = population.draws.of(population.model.person_at(i, person));
    std::vector<std::pair<double, std::size_t>> chosen(kPredictiveDraws);
    for (std::size_t draw = 0; draw < kPredictiveDraws; ++draw) {
      chosen[draw] = {all[draw * all.size() / kPredictiveDraws], draw};
    }
    std::ranges::sort(chosen);
    std::ranges::sort(all);
    for (std::size_t rank = 0; rank < kPredictiveDraws; ++rank) {
      const double share = (static_cast<double>(rank) + 0.5) / kPredictiveDraws;
      points[chosen[rank].second].push_back(quantile_of(all, share));
    }
  }
  return points;
}

void predict_at_draws(const SampledPopulation& population, std::size_t person,
                      const LikelihoodTable& table, const CurveLayout& curves,
                      const Scheduler& scheduler, PersonFit& found) {
  const FitPlan& plan = population.plan;
  const Answers& answers = plan.answers[person];
  const Matrix points = spread_draws(population, person);
  std::vector<double>& means = found.findings.fit.predicted;
  means.resize(answers.responses.size() * answers.classes);
  for (std::size_t draw = 0; draw < kPredictiveDraws; ++draw) {
    const std::vector<double>& positions = points[draw];
    const Solution solution = population.model.solution_at(population.base, positions);
    const Beliefs beliefs = population.learner.believe(
        answers, solution.learner_parameters(), plan.request.choice == Choice::sampling, scheduler);
    found.table_errors.push_back(log_likelihood(answers, beliefs, solution.noise()) -
                                 table.at(positions));
    const std::vector<double> chances =
        solution.noise().probabilities(beliefs.chances, answers.classes);
    for (std::size_t i = 0; i < means.size(); ++i) means[i] += chances[i] / kPredictiveDraws;
    for (std::size_t i = 0; i < answers.responses.size(); ++i) {
      const Response& response = answers.responses[i];
      if (curves.point_of_row[response.row] == kMissing) continue;
      const auto label =
          static_cast<std::size_t>(plan.experiment->problem.labels.data[response.row]);
      const double right = chances[i * answers.classes + label];
      auto& [mean, variance] =
          found.error_counts.try_emplace(curves.point_of_row[response.row], kPredictiveDraws)
              .first->second[draw];
      mean += (response.yes + response.no) * (1 - right);
      variance += (response.yes + response.no) * right * (1 - right);
    }
  }
}

/// Each slope is taken across the middle two thirds of the person's posterior.
void try_replicates(const SampledPopulation& population, std::size_t person,
                    std::span<const std::unique_ptr<const Learner>> replicates,
                    const Scheduler& scheduler, PersonFit& found) {
  const FitPlan& plan = population.plan;
  const std::vector<double> middle = population.positions_at(person, 0.5);
  const std::vector<double> low = population.positions_at(person, 1.0 / 6);
  const std::vector<double> high = population.positions_at(person, 5.0 / 6);
  Search own(population.learner, plan.answers[person], plan.request.choice, scheduler);
  for (const std::unique_ptr<const Learner>& replicate : replicates) {
    Search other(*replicate, plan.answers[person], plan.request.choice, scheduler);
    const auto gap_at = [&](std::size_t parameter, double position) {
      std::vector<double> positions = middle;
      positions[parameter] = position;
      const Solution solution = population.model.solution_at(population.base, positions);
      return other.log_likelihood(solution) - own.log_likelihood(solution);
    };
    found.findings.fit.replicate_gaps->push_back(gap_at(0, middle[0]));
    std::vector<double>& slopes = found.replicate_slopes.emplace_back();
    for (std::size_t i = 0; i < middle.size(); ++i) {
      slopes.push_back(
          high[i] > low[i] ? (gap_at(i, high[i]) - gap_at(i, low[i])) / (high[i] - low[i]) : 0);
    }
  }
}

}  // namespace

double quantile_of(std::span<const double> sorted, double share) {
  const double at = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(at);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   at - std::floor(at));
}

std::vector<double> SampledPopulation::positions_at(std::size_t person, double share) const {
  std::vector<double> positions;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    std::vector<double> all = draws.of(model.person_at(i, person));
    std::ranges::sort(all);
    positions.push_back(quantile_of(all, share));
  }
  return positions;
}

PersonFit fit_person(const SampledPopulation& population, std::size_t person,
                     const LikelihoodTable& table, const CurveLayout& curves,
                     std::span<const std::unique_ptr<const Learner>> replicates,
                     const Scheduler& scheduler) {
  const FitPlan& plan = population.plan;
  const Learner& learner = population.learner;
  const Answers& answers = plan.answers[person];
  PersonFit found;
  GroupFit& fit = found.findings.fit;
  fit.solution =
      population.model.solution_at(population.base, population.positions_at(person, 0.5));
  fit.log_likelihood =
      Search(learner, answers, plan.request.choice, scheduler).log_likelihood(fit.solution);
  fit.responses = answers.total();
  fit.effort.add(learner.reliability(answers, fit.solution.learner_parameters(), scheduler));
  found.findings.runs = explain_runs(plan, person, learner, fit.solution, scheduler);
  predict_at_draws(population, person, table, curves, scheduler, found);
  if (!replicates.empty()) try_replicates(population, person, replicates, scheduler, found);
  return found;
}

}  // namespace gramarye

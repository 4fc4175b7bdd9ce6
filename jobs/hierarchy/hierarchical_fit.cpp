#include "jobs/hierarchy/hierarchical_fit.hpp"

#include "core/exec/pieces.hpp"
#include "jobs/fit/weight_errors.hpp"
#include "jobs/hierarchy/population_notes.hpp"

namespace gramarye {
namespace {

/// Over the range that a plain fit searches.
TableAxis axis_of(const PopulationParameter& own, std::size_t people) {
  // This near a limit, a parameter is as good as at it.
  constexpr double kFarthest = 12;
  constexpr double kStep = 2;
  constexpr double kLinearSteps = 8;
  const FitParameter& parameter = own.parameter;
  TableAxis axis{parameter.scale.position(parameter.least),
                 parameter.scale.position(parameter.most), kStep};
  if (parameter.scale.name() == "linear") {
    axis.step = (axis.high - axis.low) / kLinearSteps;
  } else {
    axis.low = std::max(axis.low, std::min(0.0, axis.high) - kFarthest);
    if (std::isinf(axis.high)) axis.high = kFarthest;
  }
  // Everyone's error in a shared parameter bears on one value.
  if (own.shared) axis.tolerance /= std::sqrt(static_cast<double>(people));
  return axis;
}

class HierarchicalFitter {
 public:
  HierarchicalFitter(const FitPlan& plan, Learner& learner)
      : plan_(plan),
        learner_(learner),
        everyone_(pooled(plan.answers)),
        base_(plan.start(learner)),
        model_(make_population_model(plan, base_)) {}

  /// The weights are those that suit everyone together, and are held still from then on.
  void fit_weights(Scheduler scheduler) {
    const Solution top = find_maximum(plan_, learner_, everyone_, scheduler.take(0.7, 0.7));
    base_.log_factors = top.log_factors;
    base_.at_maximum = top.at_maximum;
    factor_errors_ =
        weight_errors(plan_, learner_, everyone_, top,
                      transformed(plan_.experiment->episodes, &Episode::group), scheduler.take(1));
  }

  /// Short runs find where each person lies, so that rules can be sampled to suit them. A pool that
  /// lacks the rules of a sharper learner would understate how sharp they are, so the first round
  /// looks above their medians.
  void settle_pools(Scheduler scheduler) {
    constexpr std::size_t kPilotDraws = 100;
    learner_.begin_fit();
    for (const double share : {0.75, 0.5}) {
      Scheduler round = scheduler.take(0.5, 0.5);
      tabulate_people(round.take(0.1, 0.2));
      const PopulationDraws draws = sample_population(
          model_, tables_, {plan_.request.settings.seed, 2, kPilotDraws, 1}, round.take(0.05));
      const SampledPopulation pilot{plan_, learner_, base_, model_, draws};
      std::vector<Task> tasks;
      for (const Answers& answers : plan_.answers) {
        const Solution solution =
            model_.solution_at(base_, pilot.positions_at(tasks.size(), share));
        tasks.push_back({&answers, solution.learner_parameters()});
      }
      if (learner_.prepare(tasks, round.take(1))) tables_.clear();
    }
  }

  HierarchicalFit fit(const CurveLayout& curves, Scheduler scheduler) {
    const RunSettings& settings = plan_.request.settings;
    tabulate_people(scheduler.take(0.3, 0.4));
    PopulationRun run{settings.seed};
    run.chains = settings.chains.value_or(run.chains);
    run.draws = plan_.request.hierarchy.draws.value_or(run.draws);
    run.most_thinning =
        static_cast<std::size_t>(static_cast<double>(run.most_thinning) * settings.budget);
    HierarchicalFit result{
        {model_, sample_population(model_, tables_, run, scheduler.take(0.5, 0.6))}};
    PopulationFit& population = result.population;
    const SampledPopulation sampled{plan_, learner_, base_, model_, population.draws};
    const auto replicates = learner_.replicates(everyone_, base_.learner_parameters(), scheduler);
    std::vector<PersonFit> people = run_pieces(
        scheduler.take(1), model_.people(), [&](std::size_t person, const Scheduler& own) {
          return fit_person(sampled, person, tables_[person], curves, replicates, own);
        });
    summarise_population(population, people, scheduler);
    if (responses_are_independent())
      population.bands = predictive_bands(people, responses_at(curves));
    for (PersonFit& person : people) {
      person.findings.fit.factor_errors = factor_errors_;
      person.findings.fit.finished = base_.at_maximum;
      result.people.push_back(std::move(person.findings));
    }
    result.notes = population_notes(plan_, population);
    result.warnings = population_warnings(plan_, population);
    return result;
  }

 private:
  /// Unless they are already up to date.
  void tabulate_people(const Scheduler& scheduler) {
    if (!tables_.empty()) return;
    const std::vector<TableAxis> axes = transformed(
        model_.parameters,
        [&](const PopulationParameter& each) { return axis_of(each, model_.people()); });
    tables_ = run_pieces(scheduler, model_.people(), [&](std::size_t person, const Scheduler& own) {
      Search search(learner_, plan_.answers[person], plan_.request.choice, own);
      const auto log_likelihood = [&](std::span<const double> positions) {
        return search.log_likelihood(model_.solution_at(base_, positions));
      };
      return tabulate(axes, log_likelihood, [&] { return own.spent(); });
    });
  }

  /// Given a person's parameters.
  [[nodiscard]] bool responses_are_independent() const {
    const bool share_rules =
        plan_.request.choice == Choice::sampling &&
        std::ranges::max(everyone_.blocks, {}, &ResponseBlock::size).size() > 1;
    return !share_rules && !learner_.follows_responses() &&
           everyone_.tallying != Tallying::proportions;
  }

  [[nodiscard]] std::vector<double> responses_at(const CurveLayout& curves) const {
    std::vector<double> counts(curves.points.size());
    for (const Response& response : everyone_.responses) {
      const std::uint32_t point = curves.point_of_row[response.row];
      if (point != kMissing) counts[point] += response.yes + response.no;
    }
    return counts;
  }

  const FitPlan& plan_;
  Learner& learner_;
  Answers everyone_;
  Solution base_;
  PopulationModel model_;
  std::optional<std::vector<double>> factor_errors_;
  std::vector<LikelihoodTable> tables_;
};

}  // namespace

void check_hierarchy(const FitPlan& plan) {
  // A learner's parameters do not depend on its rules, so it is given none.
  const Pools none(*plan.experiment, {.steps = 1}, plan.components, false, Scheduler());
  make_population_model(plan, plan.start(*plan.make_learner(plan.request.models[0], none)));
}

HierarchicalFit fit_hierarchically(const FitPlan& plan, const std::optional<Pools>& pools,
                                   const CurveLayout& curves, Scheduler scheduler) {
  const std::unique_ptr<Learner> learner = plan.make_learner(plan.request.models[0], pools);
  const std::size_t runs_before = learner->sampled_runs();
  HierarchicalFitter fitter(plan, *learner);
  if (learner->weights() > 0) fitter.fit_weights(scheduler.take(0.3, 0.3));
  if (runs_before > 0) fitter.settle_pools(scheduler.take(0.7, 0.6));
  HierarchicalFit result = fitter.fit(curves, scheduler.take(1));
  result.sampled_runs = learner->sampled_runs() - runs_before;
  return result;
}

}  // namespace gramarye

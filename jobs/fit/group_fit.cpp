#include "jobs/fit/group_fit.hpp"

#include <algorithm>
#include <numeric>

#include "jobs/fit/fit_warnings.hpp"
#include "jobs/fit/intervals.hpp"
#include "jobs/fit/weight_errors.hpp"

namespace gramarye {
namespace {

class Fitter {
 public:
  Fitter(const FitPlan& plan, Learner& learner) : plan_(plan), learner_(learner) {}

  /// Weights wait until the pools suit the other parameters: they would exploit the gaps.
  Solution settle(const Answers& answers, Scheduler scheduler) {
    learner_.begin_fit();
    Solution solution = plan_.start(learner_);
    solution = search(answers, scheduler.take(0.3)).maximise(solution)[0].solution;
    const bool weights = learner_.weights() > 0;
    for (int round = 0; round < kRefreshRounds; ++round) {
      const bool sampled = refresh(answers, solution, scheduler.take(0.25, 0.4));
      if (!sampled && !(weights && round == 0)) return solution;
      Search again = search(answers, scheduler.take(0.25));
      solution = (weights ? again.climb(solution, true) : again.maximise(solution)[0]).solution;
    }
    // What is reported must not rest on the gaps that the last climb found.
    learner_.prepare(answers, solution.learner_parameters(), scheduler.take(1));
    return solution;
  }

  /// Among many responses, leaving out a fold moves the maximum too little to search for it anew.
  Solution settle_fold(const Answers& answers, const Solution& whole, Scheduler scheduler) {
    constexpr std::size_t kManyResponses = 2000;
    if (answers.responses.size() < kManyResponses || learner_.weights() > 0) {
      return settle(answers, std::move(scheduler));
    }
    return search(answers, std::move(scheduler)).climb(whole).solution;
  }

  /// Returns the far ends of the intervals.
  std::vector<Solution> bound(const Answers& answers, Solution& solution, Scheduler scheduler) {
    const bool weights_at_maximum = solution.log_factors.empty() || solution.at_maximum;
    const auto find = [&] {
      Search own = search(answers, scheduler.take(0.4));
      return add_intervals(own, solution);
    };
    std::vector<Solution> ends = find();
    Scheduler sampling = scheduler.take(0.4, 0.4);
    bool sampled = false;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const double part = 1 / static_cast<double>(ends.size() - i);
      sampled = refresh(answers, ends[i], sampling.take(part, part)) || sampled;
    }
    if (sampled) ends = find();
    solution.at_maximum = solution.at_maximum && weights_at_maximum;
    return ends;
  }

  /// Scores each replicate of the learner and, if there are `starts`, fits it again from those. On
  /// a plateau a small error can move the maximum from one end of an interval to the other.
  void add_monte_carlo_errors(const Answers& answers, std::span<const Solution> starts,
                              GroupFit& fit, Scheduler scheduler) const {
    constexpr double kNotableGain = 1e-3;
    std::vector<FitParameter>& parameters = fit.solution.parameters;
    const auto replicates =
        learner_.replicates(answers, fit.solution.learner_parameters(), scheduler);
    std::vector<double> squares(parameters.size());
    for (std::size_t k = 0; k < replicates.size(); ++k) {
      const double part = 1 / static_cast<double>(replicates.size() - k);
      Search own(*replicates[k], answers, plan_.request.choice, scheduler.take(part));
      if (own.stopped()) {
        fit.replicate_gaps.reset();
        return;
      }
      fit.replicate_gaps->push_back(own.log_likelihood(fit.solution) - fit.log_likelihood);
      Scored best{-HUGE_VAL, fit.solution};
      for (const Solution& start : starts) {
        if (Scored found = own.climb(start); found.value > best.value + kNotableGain) best = found;
      }
      for (std::size_t i = 0; i < squares.size(); ++i) {
        squares[i] += std::pow(best.solution.parameters[i].value - parameters[i].value, 2) /
                      static_cast<double>(replicates.size());
      }
    }
    if (starts.empty() || scheduler.spent()) return;
    for (const std::size_t i : free_parameters(fit.solution)) {
      parameters[i].mcse = std::sqrt(squares[i]);
    }
  }

  void score_held_out(const Answers& all, const Folds& folds, std::uint32_t fold,
                      const Solution& solution, GroupFit& fit, Scheduler scheduler) {
    const auto held = [&](std::size_t i) { return folds.fold_of[i] == fold; };
    const Answers rest = all.only(held);
    learner_.prepare(rest, solution.learner_parameters(), scheduler.take(0.8));
    fit.effort.worst.include(
        worst_of(learner_.reliability(rest, solution.learner_parameters(), scheduler)));
    const bool sampling = plan_.request.choice == Choice::sampling;
    const bool proportions = all.tallying == Tallying::proportions;
    const double variance =
        proportions ? fitted_variance(all.only(std::not_fn(held)), solution, scheduler) : 0;
    const std::vector<double> predicted = predict(rest, solution, scheduler);
    for (std::size_t i = 0, next = 0; i < all.responses.size(); ++i) {
      if (!held(i)) continue;
      const Response& response = all.responses[i];
      const auto chances = std::span(predicted).subspan(next++ * all.classes, all.classes);
      std::ranges::copy(chances, &fit.held_out[i * all.classes]);
      fit.held_out_responses += response.yes + response.no;
      if (sampling) continue;
      const double own = response_fit(all.tallying, response, chances[response.label]);
      fit.held_out_units[folds.unit_of[i]] +=
          proportions ? normal_log_likelihood(1, own, variance) : own;
    }
    if (sampling) add_sampling_scores(all, folds, fold, solution, fit, scheduler);
  }

  /// A search leaves the values at which chains got stuck, since they predict badly, though with
  /// the rule that the chains missed they might be the best.
  [[nodiscard]] Doubt doubt_at_start(const Answers& answers, const Solution& solution,
                                     const Scheduler& scheduler) const {
    const Parameters start = plan_.start(learner_).learner_parameters();
    if (start == solution.learner_parameters() || scheduler.spent()) return Doubt::none;
    const Reliability worst = worst_of(learner_.reliability(answers, start, scheduler));
    return worst.doubt >= Doubt::chains_disagree ? worst.doubt : Doubt::none;
  }

  [[nodiscard]] Beliefs believe(const Answers& answers, const Solution& solution,
                                const Scheduler& scheduler) const {
    return learner_.believe(answers, solution.learner_parameters(),
                            plan_.request.choice == Choice::sampling, scheduler);
  }

  /// As GroupFit::predicted.
  [[nodiscard]] std::vector<double> predict(const Answers& answers, const Solution& solution,
                                            const Scheduler& scheduler) const {
    return solution.noise().probabilities(
        learner_.believe(answers, solution.learner_parameters(), false, scheduler).chances,
        answers.classes);
  }

 private:
  bool refresh(const Answers& answers, const Solution& solution, const Scheduler& scheduler) {
    return learner_.refresh({{Task{&answers, solution.learner_parameters()}}}, scheduler);
  }

  /// Of bare proportions about their predictions.
  [[nodiscard]] double fitted_variance(const Answers& fitted, const Solution& solution,
                                       const Scheduler& scheduler) const {
    const std::vector<double> predicted = predict(fitted, solution, scheduler);
    double sum = 0;
    for (std::size_t i = 0; i < fitted.responses.size(); ++i) {
      const Response& response = fitted.responses[i];
      sum +=
          response_fit(fitted.tallying, response, predicted[i * fitted.classes + response.label]);
    }
    return error_variance(fitted.total(), sum);
  }

  /// The responses of one block follow one rule, so the fitted ones tell which rule the person
  /// holds. The held-out units join them one by one, and each scores the change in the likelihood.
  void add_sampling_scores(const Answers& all, const Folds& folds, std::uint32_t fold,
                           const Solution& solution, GroupFit& fit,
                           const Scheduler& scheduler) const {
    std::vector<std::vector<std::uint32_t>> units(all.blocks.size());
    std::vector<std::size_t> turn(all.responses.size());
    for (std::size_t at = 0; at < units.size(); ++at) {
      for (std::size_t i = all.blocks[at].first; i < all.blocks[at].last; ++i) {
        if (folds.fold_of[i] != fold) continue;
        turn[i] = std::ranges::find(units[at], folds.unit_of[i]) - units[at].begin() + 1;
        if (turn[i] > units[at].size()) units[at].push_back(folds.unit_of[i]);
      }
    }
    const auto fits_up_to = [&](std::size_t last) {
      const Answers some = all.only([&](std::size_t i) { return turn[i] <= last; });
      return block_fits(some, believe(some, solution, scheduler), solution.noise());
    };
    std::vector<double> before = fits_up_to(0);
    for (std::size_t next = 0, turns = std::ranges::max(turn); next < turns; ++next) {
      std::vector<double> after = fits_up_to(next + 1);
      for (std::size_t at = 0; at < units.size(); ++at) {
        if (next < units[at].size()) fit.held_out_units[units[at][next]] += after[at] - before[at];
      }
      before = std::move(after);
    }
  }

  [[nodiscard]] Search search(const Answers& answers, Scheduler scheduler) const {
    return {learner_, answers, plan_.request.choice, std::move(scheduler)};
  }

  const FitPlan& plan_;
  Learner& learner_;
};

}  // namespace

void SamplingEffort::add(std::span<const Reliability> of_blocks) {
  std::vector<double> sizes;
  for (const Reliability& block : of_blocks) {
    ++blocks;
    untrusted_blocks += is_trusted(block) ? 0 : 1;
    worst.include(block);
    sizes.push_back(block.effective_size);
  }
  std::ranges::sort(sizes);
  if (!sizes.empty()) median_size = sizes[sizes.size() / 2];
}

std::size_t GroupFit::free_count() const {
  // Bare proportions have a variance too, which every model fits alike and none counts.
  return free_parameters(solution).size() + solution.log_factors.size();
}

double GroupFit::aic() const { return 2 * (static_cast<double>(free_count()) - log_likelihood); }

double GroupFit::bic() const {
  return static_cast<double>(free_count()) * std::log(responses) - 2 * log_likelihood;
}

double GroupFit::held_out_log_likelihood() const {
  double sum = 0;
  for (const auto& [unit, value] : held_out_units) sum += value;
  return sum;
}

Solution find_maximum(const FitPlan& plan, Learner& learner, const Answers& answers,
                      Scheduler scheduler) {
  return Fitter(plan, learner).settle(answers, std::move(scheduler));
}

GroupFit fit_group(const FitPlan& plan, std::size_t group, Learner& learner, bool intervals,
                   Scheduler scheduler) {
  const Answers& all = plan.answers[group];
  const Folds none;
  const Folds& folds = plan.folds.empty() ? none : plan.folds[group];
  const auto without = [&](std::uint32_t fold) {
    return all.only([&](std::size_t i) { return folds.fold_of[i] != fold; });
  };
  const bool once = plan.request.hold_out.share.has_value();
  // The fit, its intervals and each fold get even parts, and its errors what they leave.
  double parts = static_cast<double>(folds.sizes.size()) + (intervals ? 2.5 : 1.25);
  const auto next_part = [&] {
    const double share = 1 / parts--;
    return scheduler.take(share, share);
  };
  Fitter fitter(plan, learner);
  const Answers fitted = once ? without(0) : all;
  GroupFit fit{.solution = fitter.settle(fitted, next_part()),
               .responses = fitted.total(),
               .held_out = std::vector<double>(all.responses.size() * all.classes, NAN)};
  std::vector<Solution> starts;
  if (intervals) {
    starts = fitter.bound(fitted, fit.solution, next_part());
    starts.insert(starts.begin(), fit.solution);
  }
  if (intervals && learner.weights() > 0) {
    std::vector<std::uint32_t> episodes(plan.experiment->episodes.size());
    std::iota(episodes.begin(), episodes.end(), 0);
    fit.factor_errors =
        weight_errors(plan, learner, fitted, fit.solution, episodes, scheduler.take(0.1, 0.4));
  }
  fit.finished = fit.solution.at_maximum;
  for (std::uint32_t fold = 0; fold < folds.sizes.size(); ++fold) {
    Scheduler own = next_part();
    const Solution solution =
        once ? fit.solution : fitter.settle_fold(without(fold), fit.solution, own.take(0.8, 0.8));
    fit.finished = fit.finished && solution.at_maximum;
    fitter.score_held_out(all, folds, fold, solution, fit, own.take(1));
  }
  const Noise noise = fit.solution.noise();
  const Beliefs beliefs = fitter.believe(fitted, fit.solution, scheduler);
  fit.log_likelihood = log_likelihood(fitted, beliefs, noise);
  fit.predicted = once ? fitter.predict(all, fit.solution, scheduler)
                       : noise.probabilities(beliefs.chances, all.classes);
  fit.effort.add(learner.reliability(all, fit.solution.learner_parameters(), scheduler));
  fit.effort.worst.include({.doubt = fitter.doubt_at_start(fitted, fit.solution, scheduler)});
  fitter.add_monte_carlo_errors(fitted, starts, fit, scheduler.take(1));
  for (const FitParameter& parameter : fit.solution.parameters) {
    if (intervals && parameter.free && !(parameter.low && parameter.mcse)) fit.finished = false;
  }
  fit.finished = fit.finished && fit.replicate_gaps;
  return fit;
}

}  // namespace gramarye

#include "fitting/group_fit.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/random.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

/// What is held out together. It does not depend on the grammar, so models compare like with like.
struct Units {
  std::vector<std::uint32_t> of_response;
  std::size_t count = 0;
  bool episodes = false;
};

Units find_units(const Experiment& experiment, const Answers& answers) {
  const Objects& objects = experiment.problem.data.rows.objects;
  const auto teaching = [&](const Moment& moment) {
    return experiment.episodes[moment.episode].teaching;
  };
  const bool concepts = std::ranges::count(answers.moments, teaching(answers.moments[0]),
                                           teaching) < std::ssize(answers.moments);
  Units units{.episodes = answers.moments.front().episode != answers.moments.back().episode};
  std::map<std::vector<std::uint64_t>, std::uint32_t> known;
  for (const Moment& moment : answers.moments) {
    for (const Response& response : answers.of(moment)) {
      std::vector<std::uint64_t> key = {concepts ? teaching(moment) : moment.episode};
      if (!units.episodes) {
        key = {moment.trials, objects.scenes.empty() ? 0 : objects.scenes[response.row]};
        for (const Feature& feature : objects.features) key.push_back(feature.codes[response.row]);
      }
      units.of_response.push_back(known.try_emplace(key, known.size()).first->second);
    }
  }
  units.count = known.size();
  return units;
}

/// Each unit's fold. With one share held out, that is fold 0, and the rest are in none.
std::vector<std::uint32_t> deal_folds(std::size_t units, const FitRequest& request) {
  std::vector<std::uint32_t> folds(units, kMissing);
  const auto count = static_cast<double>(units);
  const double held = std::clamp(std::round(request.hold_out.value_or(0) * count), 1.0, count - 1);
  for (std::uint32_t i = 0; i < units; ++i) {
    if (request.folds || i < held) folds[i] = i % request.folds.value_or(1);
  }
  Random random(request.settings.seed, kMissing - 1);
  for (auto left = static_cast<std::uint32_t>(units); left > 1; --left) {
    std::swap(folds[left - 1], folds[random.below(left)]);
  }
  return folds;
}

class Fitter {
 public:
  Fitter(const FitPlan& plan, Learner& learner, const Share& share)
      : plan_(plan), learner_(learner), share_(share) {}

  /// Weights wait until the pools suit the other parameters: they would exploit the gaps.
  Solution settle(const Answers& answers) {
    learner_.renew_allowance();
    Solution solution = plan_.start(learner_);
    Search first = search(answers);
    first.survey(solution);
    first.climb(solution, false);
    for (int round = 0; round < kRefreshRounds; ++round) {
      const bool waiting = round == 0 && learner_.weights() > 0;
      if (!learner_.refresh(answers, std::vector{solution.guess()}, share_) && !waiting)
        return solution;
      search(answers).climb(solution, true);
    }
    // What is reported must not rest on the gaps that the last climb found.
    learner_.prepare(answers, solution.guess(), share_);
    return solution;
  }

  void bound(const Answers& answers, Solution& solution) {
    Search first = search(answers);
    // The last sampling may have moved the maximum a little.
    first.climb(solution, false);
    if (!learner_.refresh(answers, add_intervals(first, solution), share_)) return;
    Search again = search(answers);
    again.climb(solution, false);
    add_intervals(again, solution);
  }

  /// A held-out likelihood is that of all the responses over that of the fitted ones, which under
  /// hypothesis sampling lets the fitted ones tell which rule the person holds.
  void score_held_out(const Answers& all, const std::function<bool(std::size_t)>& held,
                      const Solution& solution, bool by_episode, GroupFit& fit) {
    const Answers fitted = all.only(std::not_fn(held));
    const Answers rest = all.only(held);
    learner_.prepare(rest, solution.guess(), share_);
    for (const double size : learner_.effective_sizes(rest, solution.guess())) {
      fit.least_held_out_size = std::min(fit.least_held_out_size, size);
    }
    const Noise noise = solution.noise();
    const Beliefs beliefs = believe(all, solution);
    for (std::size_t i = 0; i < all.responses.size(); ++i) {
      if (held(i)) fit.held_out[i] = noise.probability(beliefs.inside[i]);
    }
    const std::vector<double> whole = moment_fits(all, beliefs, noise);
    const std::vector<double> part = moment_fits(fitted, believe(fitted, solution), noise);
    const double variance = error_variance(fitted, std::accumulate(part.begin(), part.end(), 0.0));
    std::map<std::uint32_t, double> parts;
    for (std::size_t at = 0; at < whole.size(); ++at) {
      const Moment& moment = rest.moments[at];
      if (moment.size() == 0) continue;
      const double gain = whole[at] - part[at];
      parts[by_episode ? moment.episode : 0] +=
          all.tallying == Tallying::proportions
              ? normal_log_likelihood(moment.size(), gain, variance)
              : gain;
    }
    for (const auto& [episode, value] : parts) fit.held_out_parts.push_back(value);
  }

  [[nodiscard]] Beliefs believe(const Answers& answers, const Solution& solution) const {
    return learner_.believe(answers, solution.guess(), plan_.request.choice == Choice::sampling,
                            share_);
  }

 private:
  [[nodiscard]] Search search(const Answers& answers) const {
    return {learner_, answers, plan_.request.choice, share_};
  }

  const FitPlan& plan_;
  Learner& learner_;
  const Share& share_;
};

}  // namespace

std::size_t GroupFit::free_count() const {
  // Bare proportions have a variance too, which every model fits alike and none counts.
  return free_parameters(solution).size() + solution.log_factors.size();
}

double GroupFit::aic() const { return 2 * (static_cast<double>(free_count()) - log_likelihood); }

double GroupFit::bic() const {
  return static_cast<double>(free_count()) * std::log(responses) - 2 * log_likelihood;
}

void check_holding_out(const FitPlan& plan) {
  if (!plan.request.folds && !plan.request.hold_out) return;
  for (std::size_t group = 0; group < plan.answers.size(); ++group) {
    if (find_units(*plan.experiment, plan.answers[group]).count > 1) continue;
    const std::string& name = plan.experiment->groups[group];
    throw InputError(
        fmt::format("{}: the responses{} are all to one stimulus, so none can be held out",
                    plan.experiment->table.name, name.empty() ? "" : " of " + quote(name)));
  }
}

GroupFit fit_group(const FitPlan& plan, std::size_t group, Learner& learner, bool intervals,
                   const Share& share) {
  const FitRequest& request = plan.request;
  const Answers& all = plan.answers[group];
  Units units;
  std::vector<std::uint32_t> folds;
  if (request.folds || request.hold_out) {
    units = find_units(*plan.experiment, all);
    folds = deal_folds(units.count, request);
  }
  const auto in_fold = [&](std::uint32_t fold) {
    return [&, fold](std::size_t response) { return folds[units.of_response[response]] == fold; };
  };
  Fitter fitter(plan, learner, share);
  const Answers fitted = request.hold_out ? all.only(in_fold(kMissing)) : all;
  GroupFit fit{.solution = fitter.settle(fitted),
               .responses = fitted.total(),
               .held_out = std::vector<double>(all.responses.size(), NAN)};
  if (intervals) fitter.bound(fitted, fit.solution);
  if (request.hold_out) fitter.score_held_out(all, in_fold(0), fit.solution, units.episodes, fit);
  for (std::uint32_t fold = 0; fold < request.folds.value_or(0) && fold < units.count; ++fold) {
    const Solution own = fitter.settle(all.only(std::not_fn(in_fold(fold))));
    fitter.score_held_out(all, in_fold(fold), own, units.episodes, fit);
  }
  const Noise noise = fit.solution.noise();
  fit.log_likelihood = log_likelihood(fitted, fitter.believe(fitted, fit.solution), noise);
  fit.predicted = fitter.believe(all, fit.solution).inside;
  for (double& probability : fit.predicted) probability = noise.probability(probability);
  return fit;
}

}  // namespace gramarye

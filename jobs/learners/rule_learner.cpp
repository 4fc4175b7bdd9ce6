#include "jobs/learners/rule_learner.hpp"

#include <algorithm>

#include "core/exec/pieces.hpp"

namespace gramarye {
namespace {

/// More examples than this are quicker to take afresh than one by one.
constexpr std::size_t kMostAtOnce = 6;

/// So many updates cannot bring back to life a rule that was rounded to zero.
std::size_t safe_updates(const LabelOdds& odds) {
  constexpr double kMostLogOdds = 100;
  return static_cast<std::size_t>(
      kMostLogOdds / std::max({std::abs(odds.positive), std::abs(odds.negative), 1.0}));
}

/// Shares each component's weight evenly among those of its rules that tie for the most probable.
void hold_best(std::span<const double> of_formulas, ExtensionPosterior& posterior) {
  constexpr double kTie = 1 - 1e-9;
  posterior.probabilities.resize(of_formulas.size());
  for (std::size_t i = 0; i < posterior.components.size(); ++i) {
    const std::span<const double> own = posterior.part(of_formulas, i);
    const double least = kTie * std::ranges::max(own);
    const auto ties = std::ranges::count_if(own, [&](double each) { return each >= least; });
    const double share = posterior.components[i].weight / static_cast<double>(ties);
    std::ranges::transform(own, posterior.part(posterior.probabilities, i).begin(),
                           [&](double each) { return each >= least ? share : 0; });
  }
}

bool same_examples(std::span<const Observation> a, std::span<const Observation> b) {
  return std::ranges::equal(a, b, [](const Observation& x, const Observation& y) {
    return x.row == y.row && x.trial == y.trial && x.label == y.label;
  });
}

}  // namespace

RuleLearner::RuleLearner(Pools pools, const RuleOptions& options)
    : pools_(std::move(pools)), options_(options) {
  const Problem& problem = pools_.experiment().problem;
  if (options.fit_weights) {
    factors_ = weight_factors(problem.document, problem.grammar, problem.prior.dirichlet);
  }
  const std::vector<std::optional<double>>& values = problem.likelihood.parameters;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i].value_or(HUGE_VAL))) fitted_.push_back(i);
  }
}

std::vector<FitParameter> RuleLearner::parameters() const {
  // Beyond this a log odds is as good as infinite. Just inside a range, no label is impossible.
  constexpr double kWidest = 20;
  constexpr double kInside = 1e-6;
  const ChosenLikelihood& likelihood = pools_.experiment().problem.likelihood;
  std::vector<FitParameter> parameters;
  for (const std::size_t i : fitted_) {
    const Parameter& parameter = likelihood.info->parameters[i];
    const double value = likelihood.parameters[i].value_or(0);
    const double reach = std::max(kWidest, 2 * std::abs(value));
    parameters.push_back({parameter.name,
                          value,
                          std::max(parameter.low, -reach) + kInside,
                          std::isinf(parameter.high) ? reach : parameter.high,
                          true,
                          {parameter.low, parameter.high}});
  }
  if (options_.fit_alpha) {
    const double alpha = pools_.experiment().problem.prior.alpha;
    parameters.push_back({"alpha", alpha, std::min(alpha, 0.01), std::max(alpha, 100.0), true});
  }
  return parameters;
}

std::vector<double> RuleLearner::production_weights(const Parameters& parameters) const {
  std::vector<double> weights;
  if (parameters.log_factors.empty() && !options_.fit_alpha) return weights;
  const Problem& problem = pools_.experiment().problem;
  // A pseudo-count is a weight times alpha.
  const double scale =
      options_.fit_alpha ? parameters.values[fitted_.size()] / problem.prior.alpha : 1;
  for (const Production& production : problem.grammar.productions) {
    weights.push_back(scale * production.weight);
  }
  for (std::size_t i = 0; i < parameters.log_factors.size(); ++i) {
    const double factor = std::exp(parameters.log_factors[i]);
    for (const ProductionId production : factors_[i].productions) weights[production] *= factor;
  }
  return weights;
}

std::shared_ptr<const Masses> RuleLearner::masses(std::uint32_t design,
                                                  const Parameters& parameters) const {
  const Pool& pool = pools_[design];
  const std::vector<double> weights = production_weights(parameters);
  return recent_->masses.get(pools_.owner(design), weights, 0, [&] {
    Masses masses =
        weights.empty() ? pool.masses() : pool.masses({pools_.experiment().problem, weights});
    const auto errors = mass_errors_.find(pools_.owner(design));
    for (std::size_t i = 0; errors != mass_errors_.end() && i < pool.size(); ++i) {
      masses.log_mass[i] += errors->second[i];
      masses.mass[i] *= std::exp(errors->second[i]);
    }
    return masses;
  });
}

ChosenLikelihood RuleLearner::likelihood_at(const Parameters& parameters) const {
  ChosenLikelihood likelihood = pools_.experiment().problem.likelihood;
  for (std::size_t i = 0; i < fitted_.size(); ++i)
    likelihood.parameters[fitted_[i]] = parameters.values[i];
  return likelihood;
}

PosteriorRequest RuleLearner::request_for(const ResponseBlock& block, const Parameters& parameters,
                                          const Component& component) const {
  const Experiment& experiment = pools_.experiment();
  PosteriorRequest request =
      experiment.after(experiment.episodes[block.episode], block.trials, component);
  request.likelihood = likelihood_at(parameters);
  return request;
}

/// Each extension's likelihood, as a share of their sum.
std::shared_ptr<const std::vector<double>> RuleLearner::likelihoods(
    const Pool& pool, const ResponseBlock& block, const Parameters& parameters,
    const Component& component) const {
  const std::vector<double> values(parameters.values.begin(),
                                   parameters.values.begin() + std::ssize(fitted_));
  return recent_->likelihoods.get(
      {block.episode, block.trials, component.category}, values, pool.size(), [&] {
        std::vector<double> shares = pool.scores(request_for(block, parameters, component));
        normalise_logs(shares, kLogZero);
        return shares;
      });
}

/// For the best rule, an extension's prior is that of its most probable tree.
void RuleLearner::find_probabilities(const ResponseBlock& block, const Parameters& parameters,
                                     const std::optional<LabelOdds>& odds,
                                     const ExtensionPosterior& posterior,
                                     std::span<double> probabilities) const {
  const Pool& pool = *posterior.pool;
  const Masses& masses = *posterior.masses;
  const auto examples = pools_.experiment().episodes[block.episode].examples_of(block.trials);
  for (std::size_t i = 0; i < posterior.components.size(); ++i) {
    const Component& component = posterior.components[i];
    const std::span<double> own = posterior.part(probabilities, i);
    bool found = false;
    if (odds) {
      found = pool.reweight(options_.best_only ? masses.simplest_prior : masses.mass, *odds,
                            examples, component, own);
    } else if (!options_.best_only && (!factors_.empty() || options_.fit_alpha)) {
      found = reweight(masses, *likelihoods(pool, block, parameters, component), own);
    }
    if (!found) {
      std::ranges::transform(pool.scores(request_for(block, parameters, component)),
                             options_.best_only ? masses.simplest_log_prior : masses.log_mass,
                             own.begin(), std::plus());
      normalise_logs(own, odds ? kLogZero : kNegligibleLog);
    }
    if (component.weight == 1) continue;
    for (double& probability : own) probability *= component.weight;
  }
}

void RuleLearner::for_each_posterior(
    const Answers& answers, const Parameters& parameters, std::size_t first, std::size_t last,
    const Scheduler& scheduler,
    const std::function<void(std::size_t, const ExtensionPosterior&)>& visit) const {
  const Experiment& experiment = pools_.experiment();
  ExtensionPosterior posterior{.components = pools_.components(),
                               .classes = answers.classes,
                               .rule_for_each_class = experiment.problem.has_rule_for_each_class()};
  std::vector<double> of_formulas;
  std::vector<double>& probabilities = options_.best_only ? of_formulas : posterior.probabilities;
  std::shared_ptr<const Masses> held;
  const std::optional<LabelOdds> odds = likelihood_at(parameters).label_odds(answers.classes);
  // The examples that `probabilities` has seen, and how many of them it may yet take by updates.
  std::optional<std::span<const Observation>> seen;
  std::size_t updates_left = 0;
  for (std::size_t index = first; index < last; ++index) {
    const ResponseBlock& block = answers.blocks[index];
    if (block.size() == 0) continue;
    scheduler.heed_interrupt();
    const Episode& episode = experiment.episodes[block.episode];
    const Pool& pool = pools_[episode.design];
    if (std::exchange(posterior.pool, &pool) != &pool) {
      seen.reset();
      held = masses(episode.design, parameters);
      posterior.masses = held.get();
      probabilities.resize(pool.size() * posterior.components.size());
    }
    const std::span<const Observation> examples = episode.examples_of(block.trials);
    const bool follows = seen && seen->data() == examples.data() && seen->size() <= examples.size();
    if (follows && odds && examples.size() - seen->size() <= std::min(updates_left, kMostAtOnce)) {
      for (const Observation& example : examples.subspan(seen->size())) {
        for (std::size_t i = 0; i < posterior.components.size(); ++i) {
          pool.update(*odds, example, posterior.components[i], posterior.part(probabilities, i));
        }
        --updates_left;
      }
    } else if (!seen || !same_examples(*seen, examples)) {
      // Participants who were all taught alike have one posterior.
      find_probabilities(block, parameters, odds, posterior, probabilities);
      updates_left = odds && pool.can_update(*odds) ? safe_updates(*odds) : 0;
    }
    seen = examples;
    if (options_.best_only) hold_best(of_formulas, posterior);
    posterior.responses = answers.of(block);
    visit(index, posterior);
  }
}

/// Where each run of blocks starts that is one piece of work, and then where the last one ends.
std::vector<std::size_t> RuleLearner::stretches(const Answers& answers) const {
  constexpr std::size_t kLongest = 512;
  const auto design = [&](std::size_t block) {
    return pools_.owner(pools_.experiment().episodes[answers.blocks[block].episode].design);
  };
  std::vector<std::size_t> starts = {0};
  for (std::size_t i = 1; i < answers.blocks.size(); ++i) {
    if (design(i) != design(i - 1) || i - starts.back() == kLongest) starts.push_back(i);
  }
  starts.push_back(answers.blocks.size());
  return starts;
}

Beliefs RuleLearner::believe(const Answers& answers, const Parameters& parameters,
                             bool disagreements, const Scheduler& scheduler) const {
  const std::vector<std::size_t> starts = stretches(answers);
  const auto believe_some = [&](std::size_t piece) {
    Beliefs some;
    if (disagreements) some.disagreements.resize(starts[piece + 1] - starts[piece]);
    const auto add = [&](std::size_t at, const ExtensionPosterior& posterior) {
      for (const Response& response : posterior.responses) {
        some.chances.resize(some.chances.size() + answers.classes);
        posterior.find_chances(response.object, std::span(some.chances).last(answers.classes));
      }
      if (disagreements) some.disagreements[at - starts[piece]] = posterior.disagreements();
    };
    for_each_posterior(answers, parameters, starts[piece], starts[piece + 1], scheduler, add);
    return some;
  };
  Beliefs beliefs;
  for (const Beliefs& some : run_small_pieces(scheduler, starts.size() - 1, believe_some)) {
    append(beliefs.chances, some.chances);
    append(beliefs.disagreements, some.disagreements);
  }
  return beliefs;
}

std::vector<double> RuleLearner::weight_slopes(const Answers& answers, const Parameters& parameters,
                                               const Beliefs& slopes,
                                               const Scheduler& scheduler) const {
  const TreePrior prior(pools_.experiment().problem, production_weights(parameters));
  const std::vector<std::size_t> starts = stretches(answers);
  const auto slope_of_some = [&](std::size_t piece) {
    const Pool* pool = nullptr;
    std::vector<double> shares;
    std::vector<double> by_mass;
    for_each_posterior(
        answers, parameters, starts[piece], starts[piece + 1], scheduler,
        [&](std::size_t at, const ExtensionPosterior& posterior) {
          if (std::exchange(pool, posterior.pool) == nullptr) {
            shares = posterior.masses->share;
            by_mass.resize(pool->size());
          }
          const ResponseBlock& block = answers.blocks[at];
          add_mass_slopes(
              posterior,
              std::span(slopes.chances).subspan(std::size_t{block.first} * answers.classes),
              slopes.disagreements.empty() ? std::span<const double>() : slopes.disagreements[at],
              by_mass);
        });
    std::vector<double> sums(prior.sums_needed());
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const Pool::Member& tree = pool->trees()[i];
      prior.add_slope(tree.tally, shares[i] * by_mass[tree.extension], sums);
    }
    return prior.slopes(sums);
  };
  std::vector<double> by_factor(factors_.size());
  for (const auto& by_production : run_small_pieces(scheduler, starts.size() - 1, slope_of_some)) {
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      for (const ProductionId id : factors_[i].productions) by_factor[i] += by_production[id];
    }
  }
  return by_factor;
}

}  // namespace gramarye

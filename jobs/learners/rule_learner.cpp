#include "jobs/learners/rule_learner.hpp"

#include <algorithm>
#include <set>

#include "core/exec/pieces.hpp"
#include "jobs/reweighting/pool_noise.hpp"

namespace gramarye {
namespace {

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
    parameters.push_back({parameter.name, value, std::max(parameter.low, -reach) + kInside,
                          std::isinf(parameter.high) ? reach : parameter.high, true});
  }
  return parameters;
}

std::vector<double> RuleLearner::production_weights(const Parameters& parameters) const {
  std::vector<double> weights;
  if (parameters.log_factors.empty()) return weights;
  for (const Production& production : pools_.experiment().problem.grammar.productions) {
    weights.push_back(production.weight);
  }
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    const double factor = std::exp(parameters.log_factors[i]);
    for (const ProductionId production : factors_[i].productions) weights[production] *= factor;
  }
  return weights;
}

std::shared_ptr<const Masses> RuleLearner::masses(std::uint32_t design,
                                                  const Parameters& parameters) const {
  const Pool& pool = pools_[design];
  design = pools_.owner(design);
  {
    const std::scoped_lock lock(recent_->lock);
    const auto& [log_factors, masses] = recent_->masses[design];
    if (masses && log_factors == parameters.log_factors) return masses;
  }
  const auto masses = std::make_shared<Masses>(
      parameters.log_factors.empty()
          ? pool.masses()
          : pool.masses(TreePrior(pools_.experiment().problem, production_weights(parameters))));
  if (const auto errors = mass_errors_.find(design); errors != mass_errors_.end()) {
    for (std::size_t i = 0; i < pool.size(); ++i) {
      masses->log_mass[i] += errors->second[i];
      masses->mass[i] *= std::exp(errors->second[i]);
    }
  }
  const std::scoped_lock lock(recent_->lock);
  recent_->masses[design] = {parameters.log_factors, masses};
  return masses;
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
  constexpr std::size_t kMostHeld = 8'000'000;
  const std::tuple key(block.episode, block.trials, component.opposite());
  const std::vector<double> values(parameters.values.begin(),
                                   parameters.values.begin() + std::ssize(fitted_));
  {
    const std::scoped_lock lock(recent_->lock);
    const auto found = recent_->likelihoods.find(key);
    if (found != recent_->likelihoods.end() && found->second.first == values) {
      return found->second.second;
    }
  }
  const auto shares =
      std::make_shared<std::vector<double>>(pool.scores(request_for(block, parameters, component)));
  normalise_logs(*shares, kLogZero);
  const std::scoped_lock lock(recent_->lock);
  const bool held = recent_->likelihoods.contains(key);
  if (held || recent_->likelihoods_held + pool.size() <= kMostHeld) {
    recent_->likelihoods_held += held ? 0 : pool.size();
    recent_->likelihoods[key] = {values, shares};
  }
  return shares;
}

void RuleLearner::find_probabilities(const ResponseBlock& block, const Parameters& parameters,
                                     const std::optional<LabelOdds>& odds,
                                     ExtensionPosterior& posterior) const {
  constexpr double kTie = 1e-9;
  const Pool& pool = *posterior.pool;
  const Masses& masses = *posterior.masses;
  const auto examples = pools_.experiment().episodes[block.episode].examples_of(block.trials);
  posterior.probabilities.resize(pool.size() * pools_.components().size());
  for (const Component& component : pools_.components()) {
    const auto own = std::span(posterior.probabilities)
                         .subspan(component.opposite() ? pool.size() : 0, pool.size());
    bool found = false;
    if (!options_.best_only && odds) {
      found = pool.reweight(masses, *odds, examples, component.opposite(), own);
    } else if (!options_.best_only && !factors_.empty()) {
      found = reweight(masses, *likelihoods(pool, block, parameters, component), own);
    }
    if (!found) {
      std::ranges::transform(pool.scores(request_for(block, parameters, component)),
                             options_.best_only ? masses.simplest_log_prior : masses.log_mass,
                             own.begin(), std::plus());
      if (options_.best_only) {
        const double best = std::ranges::max(own);
        for (double& value : own) value = value < best - kTie ? -HUGE_VAL : 0;
      }
      normalise_logs(own);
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
  ExtensionPosterior posterior;
  std::shared_ptr<const Masses> held;
  const std::optional<LabelOdds> odds = likelihood_at(parameters).label_odds();
  const ResponseBlock* previous = nullptr;
  for (std::size_t index = first; index < last; ++index) {
    const ResponseBlock& block = answers.blocks[index];
    if (block.size() == 0) continue;
    scheduler.heed_interrupt();
    const Episode& episode = experiment.episodes[block.episode];
    const Pool& pool = pools_[episode.design];
    if (std::exchange(posterior.pool, &pool) != &pool) {
      previous = nullptr;
      held = masses(episode.design, parameters);
      posterior.masses = held.get();
    }
    // Participants who were all taught alike have one posterior.
    if (previous == nullptr || previous->trials != block.trials ||
        !same_examples(experiment.episodes[previous->episode].examples, episode.examples)) {
      find_probabilities(block, parameters, odds, posterior);
    }
    previous = &block;
    posterior.responses = answers.of(block);
    posterior.places.clear();
    for (const Response& response : posterior.responses) {
      posterior.places.push_back(pool.place(response.object));
    }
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
    for_each_posterior(answers, parameters, starts[piece], starts[piece + 1], scheduler,
                       [&](std::size_t at, const ExtensionPosterior& posterior) {
                         const std::size_t count = posterior.responses.size();
                         for (std::size_t i = 0; i < count; ++i)
                           some.inside.push_back(posterior.inside(i));
                         if (!disagreements) return;
                         std::vector<double>& by_count = some.disagreements[at - starts[piece]];
                         by_count.resize(count + 1);
                         for (std::size_t rule = 0; rule < posterior.probabilities.size(); ++rule) {
                           const double probability = posterior.probabilities[rule];
                           if (probability > kNegligibleRule)
                             by_count[posterior.disagreements(rule)] += probability;
                         }
                       });
    return some;
  };
  Beliefs beliefs;
  for (const Beliefs& some : run_small_pieces(scheduler, starts.size() - 1, believe_some)) {
    for (const double inside : some.inside) beliefs.inside.push_back(std::min(inside, 1.0));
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
              posterior, std::span(slopes.inside).subspan(block.first, block.size()),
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

std::vector<Reliability> RuleLearner::reliability(const Answers& answers,
                                                  const Parameters& parameters,
                                                  const Scheduler& scheduler) const {
  const std::vector<ResponseBlock>& blocks = answers.blocks;
  std::vector<Reliability> all;
  std::map<const Pool*, PoolChecks> checks;
  for_each_posterior(
      answers, parameters, 0, blocks.size(), scheduler,
      [&](std::size_t at, const ExtensionPosterior& posterior) {
        const Pool& pool = *posterior.pool;
        const PoolChecks& check = checks.try_emplace(&pool, pool).first->second;
        const bool last = at + 1 == blocks.size() || blocks[at + 1].episode != blocks[at].episode;
        Reliability& worst = all.emplace_back();
        for (const Component& component : pools_.components()) {
          const std::vector<double> category =
              one_side(posterior.probabilities, pool, component.opposite());
          worst.include({effective_size(category, *posterior.masses), check.doubt(category)});
          if (!last) continue;
          const PosteriorRequest request = request_for(blocks[at], parameters, component);
          if (std::ranges::none_of(pool.scores(request), is_possible))
            refuse_examples(pools_.experiment().problem, request);
        }
      });
  return all;
}

std::vector<std::unique_ptr<const Learner>> RuleLearner::replicates(
    const Answers& answers, const Parameters& parameters, const Scheduler& scheduler) const {
  constexpr std::uint64_t kReplicates = 10;
  std::set<std::uint32_t> sampled;
  for (const ResponseBlock& block : answers.blocks) {
    const std::uint32_t design = pools_.experiment().episodes[block.episode].design;
    if (block.size() > 0 && !pools_[design].exact() && !options_.best_only)
      sampled.insert(pools_.owner(design));
  }
  std::vector<RuleLearner> copies(sampled.empty() ? 0 : kReplicates, *this);
  for (const std::uint32_t design : sampled) {
    scheduler.heed_interrupt();
    const PoolNoise noise(pools_[design], *masses(design, parameters));
    for (std::size_t i = 0; i < copies.size(); ++i) {
      // Groups that share a pool share its errors too, so they take the same streams.
      Random random(mix_hash(pools_[design].summed() ? 0 : pools_.seed(), design), i);
      copies[i].mass_errors_[design] = noise.draw(random);
    }
  }
  std::vector<std::unique_ptr<const Learner>> learners;
  learners.reserve(copies.size());
  for (RuleLearner& copy : copies) {
    copy.recent_ = std::make_shared<Recent>();
    learners.push_back(std::make_unique<RuleLearner>(std::move(copy)));
  }
  return learners;
}

/// The posteriors most in need of draws. To `explain` a person's responses takes draws of the rules
/// that fit them, however unlikely the examples alone make those.
std::vector<PosteriorRequest> RuleLearner::lacking(const Answers& answers,
                                                   const Parameters& parameters, bool explain,
                                                   const Scheduler& scheduler) {
  constexpr std::size_t kMostTopUps = 16;
  constexpr std::size_t kMostToExplain = 2;
  constexpr double kExplainingShare = 0.1;
  const Experiment& experiment = pools_.experiment();
  std::vector<Shortfall> shortfalls;
  std::vector<PosteriorRequest> requests;
  for_each_posterior(
      answers, parameters, 0, answers.blocks.size(), scheduler,
      [&](std::size_t at, const ExtensionPosterior& posterior) {
        const ResponseBlock& block = answers.blocks[at];
        if (posterior.pool->summed()) return;
        const std::uint32_t design = experiment.episodes[block.episode].design;
        for (const Component& component : pools_.components()) {
          const double size =
              size_of_side(posterior.probabilities, posterior, component.opposite());
          if (size >= pools_.wanted_size()) continue;
          shortfalls.push_back(
              {pools_.wanted_size() / size, design, component, block.trials,
               [&, component] { return request_for(block, parameters, component); }});
        }
        if (!explain || block.size() < kFewestForRule) return;
        const std::vector<double> explained = posterior.given_responses();
        const bool opposite =
            posterior.opposite(std::ranges::max_element(explained) - explained.begin());
        if (size_of_side(explained, posterior, opposite) >= kExplainingShare * pools_.wanted_size())
          return;
        if (runs_for_block_[at]++ >= kMostToExplain) return;
        PosteriorRequest& taught = requests.emplace_back(
            PosteriorRequest{&experiment.designs[design],
                             {},
                             experiment.problem.registry->likelihood({.name = "outlier"})});
        taught.likelihood.parameters = {std::nullopt};
        for (const Response& response : posterior.responses) {
          taught.examples.push_back({response.object, 0, opposite ? response.no : response.yes});
        }
      });
  append(requests, pools_.choose_top_ups(std::move(shortfalls), kMostTopUps));
  for (PosteriorRequest& each : requests) each.weights = production_weights(parameters);
  return requests;
}

bool RuleLearner::refresh(const Answers& answers, std::span<const Parameters> parameter_sets,
                          const Scheduler& scheduler) {
  if (pools_.runs() == 0) return false;
  Scheduler rest = scheduler;
  bool sampled = false;
  for (std::size_t i = 0; i < parameter_sets.size() && !options_.best_only && !rest.spent(); ++i) {
    const std::vector<PosteriorRequest> requests =
        lacking(answers, parameter_sets[i], i == 0 && answers.tallying == Tallying::trials, rest);
    const double part = 1 / static_cast<double>(parameter_sets.size() - i);
    sampled = pools_.sample_if_time_allows(requests, rest.take(part, part)) || sampled;
    if (!requests.empty()) recent_ = std::make_shared<Recent>();
  }
  return sampled;
}

}  // namespace gramarye

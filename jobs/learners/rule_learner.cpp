#include "jobs/learners/rule_learner.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/exec/archive.hpp"
#include "grammar/formula.hpp"
#include "jobs/reweighting/pool_noise.hpp"

namespace gramarye {
namespace {

/// A rule less probable than this changes no response's probability in its eighth digit.
constexpr double kUnlikely = 1e-12;

bool same_examples(std::span<const Observation> a, std::span<const Observation> b) {
  return std::ranges::equal(a, b, [](const Observation& x, const Observation& y) {
    return x.row == y.row && x.trial == y.trial && x.label == y.label;
  });
}

/// One category's part of a posterior, as a posterior of its own.
std::vector<double> one_side(std::span<const double> both, const Pool& pool, bool opposite) {
  const auto part = both.subspan(opposite ? pool.size() : 0, pool.size());
  const double total = std::accumulate(part.begin(), part.end(), 0.0);
  std::vector<double> own(part.begin(), part.end());
  for (double& probability : own) probability /= total > 0 ? total : 1;
  return own;
}

double size_of_side(std::span<const double> both, const Outlook& outlook, bool opposite) {
  return effective_size(one_side(both, *outlook.pool, opposite), *outlook.masses);
}

/// Adds the slope of a function of one moment's beliefs in each extension's log mass.
void add_mass_slopes(const Outlook& outlook, std::span<const double> by_response,
                     std::span<const double> by_disagreements, std::span<double> slopes) {
  const std::size_t size = outlook.pool->size();
  const auto sides = static_cast<double>(outlook.probabilities.size()) / static_cast<double>(size);
  for (std::size_t start = 0; start < outlook.probabilities.size(); start += size) {
    double mean = 0;
    for (std::size_t rule = start; rule < start + size; ++rule) {
      if (outlook.probabilities[rule] < kUnlikely) continue;
      double gain = by_disagreements.empty() ? 0 : by_disagreements[outlook.disagreements(rule)];
      for (std::size_t i = 0; i < by_response.size(); ++i) {
        gain += outlook.says_yes(rule, i) ? by_response[i] : 0;
      }
      slopes[rule - start] += outlook.probabilities[rule] * gain;
      mean += outlook.probabilities[rule] * gain * sides;
    }
    for (std::size_t i = 0; i < size; ++i) slopes[i] -= outlook.probabilities[start + i] * mean;
  }
}

}  // namespace

std::string Outlook::formula(const Grammar& grammar, std::size_t rule,
                             const Derivation& tree) const {
  const std::string text = print_tidy_formula(grammar, tree);
  return opposite(rule) ? "not (" + text + ")" : text;
}

std::size_t Outlook::disagreements(std::size_t rule) const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < responses.size(); ++i) {
    count += says_yes(rule, i) != (responses[i].yes > 0) ? 1 : 0;
  }
  return count;
}

std::vector<double> Outlook::given_responses() const {
  std::vector<double> by_count(responses.size() + 1);
  for (std::size_t count = 0; count < by_count.size(); ++count) {
    ScoreSum sum;
    sum.add_unknown_rate(static_cast<double>(count), static_cast<double>(responses.size() - count));
    by_count[count] = sum.score();
  }
  std::vector<double> logs(probabilities.size());
  for (std::size_t rule = 0; rule < logs.size(); ++rule) {
    logs[rule] = std::log(probabilities[rule]) + by_count[disagreements(rule)];
  }
  normalise_logs(logs);
  return logs;
}

RuleLearner::RuleLearner(Pools pools, const RuleOptions& options)
    : pools_(std::move(pools)), options_(options) {
  const Experiment& experiment = pools_.experiment();
  const Problem& problem = experiment.problem;
  if (options.fit_weights) {
    factors_ = weight_factors(problem.document, problem.grammar, problem.prior.dirichlet);
  }
  const ParameterValues values = pools_.lesson(experiment.episodes[0], 0, false).parameters;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i].value_or(HUGE_VAL))) fitted_.push_back(i);
  }
}

std::vector<FitParameter> RuleLearner::parameters() const {
  // Beyond this a log odds is as good as infinite. Just inside a range, no label is impossible.
  constexpr double kWidest = 20;
  constexpr double kInside = 1e-6;
  const Lesson blank = pools_.lesson(pools_.experiment().episodes[0], 0, false);
  std::vector<FitParameter> parameters;
  for (const std::size_t i : fitted_) {
    const Parameter& parameter = blank.likelihood->parameters[i];
    const double value = blank.parameters[i].value_or(0);
    const double reach = std::max(kWidest, 2 * std::abs(value));
    parameters.push_back({parameter.name, value, std::max(parameter.low, -reach) + kInside,
                          std::isinf(parameter.high) ? reach : parameter.high, true});
  }
  return parameters;
}

std::vector<double> RuleLearner::production_weights(const Guess& guess) const {
  std::vector<double> weights;
  if (guess.log_factors.empty()) return weights;
  for (const Production& production : pools_.experiment().problem.grammar.productions) {
    weights.push_back(production.weight);
  }
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    const double factor = std::exp(guess.log_factors[i]);
    for (const ProductionId production : factors_[i].productions) weights[production] *= factor;
  }
  return weights;
}

Masses RuleLearner::masses(std::uint32_t design, const Guess& guess) const {
  const Pool& pool = pools_[design];
  Masses masses =
      guess.log_factors.empty()
          ? pool.masses()
          : pool.masses(TreePrior(pools_.experiment().problem, production_weights(guess)));
  if (const auto errors = mass_errors_.find(design); errors != mass_errors_.end()) {
    for (std::size_t i = 0; i < pool.size(); ++i) masses.log_mass[i] += errors->second[i];
  }
  return masses;
}

Lesson RuleLearner::lesson(const Moment& moment, const Guess& guess, bool opposite) const {
  Lesson lesson =
      pools_.lesson(pools_.experiment().episodes[moment.episode], moment.trials, opposite);
  for (std::size_t i = 0; i < fitted_.size(); ++i) lesson.parameters[fitted_[i]] = guess.values[i];
  return lesson;
}

std::vector<double> RuleLearner::posterior(const Moment& moment, const Guess& guess,
                                           const Masses& masses) const {
  constexpr double kTie = 1e-9;
  const int sides = options_.two_category ? 2 : 1;
  const Pool& pool = pools_[pools_.experiment().episodes[moment.episode].design];
  const std::vector<double>& log_priors =
      options_.best_only ? masses.simplest_log_prior : masses.log_mass;
  std::vector<double> both;
  for (int side = 0; side < sides; ++side) {
    std::vector<double> logs = pool.scores(lesson(moment, guess, side == 1));
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] += log_priors[i];
    if (options_.best_only) {
      const double best = std::ranges::max(logs);
      for (double& value : logs) value = value < best - kTie ? -HUGE_VAL : 0;
    }
    normalise_logs(logs);
    if (sides == 1) return logs;
    for (const double probability : logs) both.push_back(probability / 2);
  }
  return both;
}

void RuleLearner::look(const Answers& answers, const Guess& guess, std::size_t first,
                       std::size_t last, const Allowance& allowance,
                       const std::function<void(std::size_t, const Outlook&)>& visit) const {
  const Experiment& experiment = pools_.experiment();
  Outlook outlook;
  Masses reweighted;
  const Moment* previous = nullptr;
  for (std::size_t index = first; index < last; ++index) {
    const Moment& moment = answers.moments[index];
    if (moment.size() == 0) continue;
    allowance.heed_interrupt();
    const Episode& episode = experiment.episodes[moment.episode];
    const Pool& pool = pools_[episode.design];
    if (std::exchange(outlook.pool, &pool) != &pool) {
      previous = nullptr;
      const bool plain = guess.log_factors.empty() && mass_errors_.empty();
      outlook.masses = plain ? &pool.masses() : &(reweighted = masses(episode.design, guess));
    }
    // Participants who were all taught alike have one posterior.
    if (previous == nullptr || previous->trials != moment.trials ||
        !same_examples(experiment.episodes[previous->episode].examples, episode.examples)) {
      outlook.probabilities = posterior(moment, guess, *outlook.masses);
    }
    previous = &moment;
    outlook.responses = answers.of(moment);
    outlook.places.clear();
    for (const Response& response : outlook.responses) {
      outlook.places.push_back(experiment.designs[episode.design]->space.place(response.object));
    }
    visit(index, outlook);
  }
}

/// Where each run of moments starts that is one piece of work, and then where the last one ends.
std::vector<std::size_t> RuleLearner::stretches(const Answers& answers) const {
  constexpr std::size_t kLongest = 512;
  const auto design = [&](std::size_t moment) {
    return pools_.experiment().episodes[answers.moments[moment].episode].design;
  };
  std::vector<std::size_t> starts = {0};
  for (std::size_t i = 1; i < answers.moments.size(); ++i) {
    if (design(i) != design(i - 1) || i - starts.back() == kLongest) starts.push_back(i);
  }
  starts.push_back(answers.moments.size());
  return starts;
}

Beliefs RuleLearner::believe(const Answers& answers, const Guess& guess, bool disagreements,
                             const Allowance& allowance) const {
  const std::vector<std::size_t> starts = stretches(answers);
  const auto believe_some = [&](std::size_t piece) {
    Beliefs some;
    if (disagreements) some.disagreements.resize(starts[piece + 1] - starts[piece]);
    look(answers, guess, starts[piece], starts[piece + 1], allowance,
         [&](std::size_t at, const Outlook& outlook) {
           const std::size_t count = outlook.responses.size();
           some.inside.resize(some.inside.size() + count);
           const std::span<double> inside = std::span(some.inside).last(count);
           if (disagreements) some.disagreements[at - starts[piece]].resize(count + 1);
           for (std::size_t rule = 0; rule < outlook.probabilities.size(); ++rule) {
             const double probability = outlook.probabilities[rule];
             if (disagreements && probability > 0) {
               some.disagreements[at - starts[piece]][outlook.disagreements(rule)] += probability;
             }
             for (std::size_t i = 0; probability >= kUnlikely && i < count; ++i) {
               inside[i] += probability * static_cast<double>(outlook.says_yes(rule, i));
             }
           }
         });
    return to_bytes(some.inside, some.disagreements);
  };
  Beliefs beliefs;
  for (const std::string& bytes : allowance.share(starts.size() - 1, believe_some)) {
    Beliefs some;
    load_bytes(bytes, some.inside, some.disagreements);
    for (const double inside : some.inside) beliefs.inside.push_back(std::min(inside, 1.0));
    std::ranges::move(some.disagreements, std::back_inserter(beliefs.disagreements));
  }
  return beliefs;
}

std::vector<double> RuleLearner::weight_slopes(const Answers& answers, const Guess& guess,
                                               const Beliefs& slopes,
                                               const Allowance& allowance) const {
  const TreePrior prior(pools_.experiment().problem, production_weights(guess));
  const std::vector<std::size_t> starts = stretches(answers);
  const auto slope_of_some = [&](std::size_t piece) {
    const Pool* pool = nullptr;
    std::vector<double> shares;
    std::vector<double> by_mass;
    look(answers, guess, starts[piece], starts[piece + 1], allowance,
         [&](std::size_t at, const Outlook& outlook) {
           if (std::exchange(pool, outlook.pool) == nullptr) {
             shares = outlook.masses->share;
             by_mass.resize(pool->size());
           }
           const Moment& moment = answers.moments[at];
           add_mass_slopes(
               outlook, std::span(slopes.inside).subspan(moment.first, moment.size()),
               slopes.disagreements.empty() ? std::span<const double>() : slopes.disagreements[at],
               by_mass);
         });
    std::vector<double> sums(prior.sums_needed());
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const Pool::Member& tree = pool->trees()[i];
      prior.add_slope(tree.tally, shares[i] * by_mass[tree.extension], sums);
    }
    return to_bytes(prior.slopes(sums));
  };
  std::vector<double> by_factor(factors_.size());
  for (const std::string& bytes : allowance.share(starts.size() - 1, slope_of_some)) {
    const auto by_production = from_bytes<std::vector<double>>(bytes);
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      for (const ProductionId id : factors_[i].productions) by_factor[i] += by_production[id];
    }
  }
  return by_factor;
}

std::vector<Reliability> RuleLearner::reliability(const Answers& answers, const Guess& guess,
                                                  const Allowance& allowance) const {
  const std::vector<Moment>& moments = answers.moments;
  std::vector<Reliability> all;
  std::map<const Pool*, PoolChecks> checks;
  look(answers, guess, 0, moments.size(), allowance, [&](std::size_t at, const Outlook& outlook) {
    const Pool& pool = *outlook.pool;
    const PoolChecks& check = checks.try_emplace(&pool, pool).first->second;
    const bool last = at + 1 == moments.size() || moments[at + 1].episode != moments[at].episode;
    Reliability& worst = all.emplace_back();
    for (int side = 0; side < (options_.two_category ? 2 : 1); ++side) {
      const std::vector<double> posterior = one_side(outlook.probabilities, pool, side == 1);
      worst.include({effective_size(posterior, *outlook.masses), check.doubt(posterior)});
      if (last &&
          std::ranges::none_of(pool.scores(lesson(moments[at], guess, side == 1)), is_possible)) {
        refuse_examples(pools_.experiment());
      }
    }
  });
  return all;
}

std::vector<std::unique_ptr<const Learner>> RuleLearner::replicates(
    const Answers& answers, const Guess& guess, const Allowance& allowance) const {
  constexpr std::uint64_t kReplicates = 10;
  std::set<std::uint32_t> sampled;
  for (const Moment& moment : answers.moments) {
    const std::uint32_t design = pools_.experiment().episodes[moment.episode].design;
    if (moment.size() > 0 && !pools_[design].exact() && !options_.best_only) sampled.insert(design);
  }
  std::vector<RuleLearner> copies(sampled.empty() ? 0 : kReplicates, *this);
  for (const std::uint32_t design : sampled) {
    allowance.heed_interrupt();
    const PoolNoise noise(pools_[design], masses(design, guess));
    for (std::size_t i = 0; i < copies.size(); ++i) {
      // Groups that share a pool share its errors too, so they take the same streams.
      Random random(mix_hash(pools_.seed(), design), i);
      copies[i].mass_errors_[design] = noise.draw(random);
    }
  }
  std::vector<std::unique_ptr<const Learner>> learners;
  learners.reserve(copies.size());
  for (RuleLearner& copy : copies)
    learners.push_back(std::make_unique<RuleLearner>(std::move(copy)));
  return learners;
}

/// The posteriors most in need of draws: a few for each design, at trials well apart, since each
/// serves its neighbours too. To `explain` a person's responses takes draws of the rules that fit
/// them, however unlikely the examples alone make those.
std::vector<Lesson> RuleLearner::lacking(const Answers& answers, const Guess& guess, bool explain,
                                         const Allowance& allowance) {
  constexpr std::size_t kMostAtOnce = 3;
  constexpr std::size_t kMostToExplain = 2;
  const std::size_t most_for_design = options_.two_category ? 32 : 16;
  constexpr double kExplainingShare = 0.1;
  struct Lack {
    double size;
    Moment moment;
    bool opposite;
  };
  const Problem& problem = pools_.experiment().problem;
  std::vector<Lack> lacks;
  std::vector<Lesson> lessons;
  look(answers, guess, 0, answers.moments.size(), allowance,
       [&](std::size_t at, const Outlook& outlook) {
         const Moment& moment = answers.moments[at];
         for (int side = 0; side < (options_.two_category ? 2 : 1); ++side) {
           const double size = size_of_side(outlook.probabilities, outlook, side == 1);
           if (size < pools_.wanted_size()) lacks.push_back({size, moment, side == 1});
         }
         if (!explain || moment.size() < kFewestForRule) return;
         const std::vector<double> explained = outlook.given_responses();
         const bool opposite =
             outlook.opposite(std::ranges::max_element(explained) - explained.begin());
         if (size_of_side(explained, outlook, opposite) >= kExplainingShare * pools_.wanted_size())
           return;
         if (runs_for_moment_[at]++ >= kMostToExplain) return;
         Lesson& taught = lessons.emplace_back(
             Lesson{.design = pools_.experiment().episodes[moment.episode].design,
                    .likelihood = &problem.registry->likelihood({.name = "outlier"}),
                    .parameters = {std::nullopt}});
         for (const Response& response : outlook.responses) {
           taught.examples.push_back({response.object, 0, opposite ? response.no : response.yes});
         }
       });
  std::ranges::stable_sort(lacks, {}, &Lack::size);
  std::map<std::pair<std::uint32_t, bool>, std::vector<std::uint32_t>> chosen;
  for (const auto& [size, moment, opposite] : lacks) {
    const std::uint32_t design = pools_.experiment().episodes[moment.episode].design;
    auto& taken = chosen[{design, opposite}];
    const auto near = [trials = moment.trials](std::uint32_t other) {
      return 2 * std::max(trials, other) <= 3 * std::min(trials, other);
    };
    if (taken.size() == kMostAtOnce || std::ranges::any_of(taken, near)) continue;
    if (runs_for_design_[design]++ >= most_for_design) continue;
    taken.push_back(moment.trials);
    lessons.push_back(lesson(moment, guess, opposite));
  }
  for (Lesson& each : lessons) each.weights = production_weights(guess);
  return lessons;
}

bool RuleLearner::refresh(const Answers& answers, std::span<const Guess> guesses,
                          const Allowance& allowance) {
  Allowance rest = allowance;
  bool sampled = false;
  for (std::size_t i = 0; i < guesses.size() && !options_.best_only && !rest.spent(); ++i) {
    const std::vector<Lesson> lessons =
        lacking(answers, guesses[i], i == 0 && answers.tallying == Tallying::trials, rest);
    const double part = 1 / static_cast<double>(guesses.size() - i);
    sampled = pools_.sample_if_time_allows(lessons, rest.take(part, part)) || sampled;
  }
  return sampled;
}

}  // namespace gramarye

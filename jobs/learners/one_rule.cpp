// The process that Goodman et al. (2008) propose: a person holds one rule, and answers by it. It is
// drawn from the prior at first. After each trial they take a few Metropolis steps, each of which
// draws a rule from the prior and may adopt it. Many steps amount to a draw from the posterior.
#include <numeric>

#include "grammar/vectors.hpp"
#include "jobs/learners/held_rule.hpp"
#include "jobs/learners/metropolis_levels.hpp"
#include "jobs/learners/rivals.hpp"

namespace gramarye {
namespace {

/// The likelihood of each component's rules, as an episode's trials go by.
class TrialLikelihoods {
 public:
  TrialLikelihoods(const RuleLearner& ideal, const Parameters& parameters, std::uint32_t episode)
      : ideal_(ideal),
        parameters_(parameters),
        experiment_(ideal.pools().experiment()),
        design_(experiment_.episodes[episode].design),
        masses_(ideal.masses(design_, parameters)),
        odds_(ideal.likelihood_at(parameters).label_odds(experiment_.classes())),
        seen_{episode},
        levels_(ideal.pools().components().size(), MetropolisLevels(masses_->mass)) {}

  /// With the prior as its probabilities.
  [[nodiscard]] ExtensionPosterior prior() const {
    ExtensionPosterior start{&ideal_.pools()[design_], masses_.get(), ideal_.pools().components(),
                             experiment_.classes(), experiment_.problem.has_rule_for_each_class()};
    const double total = total_of(masses_->mass, std::identity());
    for (const Component& component : start.components) {
      for (const double mass : masses_->mass) {
        start.probabilities.push_back(component.weight * mass / total);
      }
    }
    return start;
  }

  /// Takes the trials that come before a block. After each, `revise` gets each component's number
  /// and levels.
  template <class Revise>
  void learn_up_to(const ResponseBlock& block, const Revise& revise) {
    const Episode& episode = experiment_.episodes[seen_.episode];
    const Pool& pool = ideal_.pools()[design_];
    while (seen_.trials < block.trials) {
      const std::size_t before = episode.examples_of(seen_.trials).size();
      const auto examples = episode.examples_of(++seen_.trials).subspan(before);
      for (std::size_t i = 0; i < levels_.size(); ++i) {
        const Component& component = ideal_.pools().components()[i];
        if (odds_ && pool.can_update(*odds_)) {
          for (const Observation& example : examples) {
            const auto [place, log_odds] = pool.gain_of(*odds_, example, component);
            levels_[i].add_where(pool.holders(place), log_odds);
          }
        } else {
          levels_[i].set_log_likelihoods(
              pool.scores(ideal_.request_for(seen_, parameters_, component)));
        }
        revise(i, levels_[i]);
      }
    }
  }

 private:
  const RuleLearner& ideal_;
  const Parameters& parameters_;
  const Experiment& experiment_;
  std::uint32_t design_;
  std::shared_ptr<const Masses> masses_;
  std::optional<LabelOdds> odds_;
  ResponseBlock seen_;
  std::vector<MetropolisLevels> levels_;
};

/// What a person means to answer, given the extension that they hold in each component. Of two
/// categories they learn only `own`.
std::uint32_t meant_class(const ExtensionPosterior& rules, std::span<const std::size_t> held,
                          std::size_t own, std::uint32_t object, Random& random) {
  const Pool& pool = *rules.pool;
  std::vector<std::uint32_t> classes;
  if (rules.rule_for_each_class) {
    for (std::uint32_t label = 0; label < rules.classes; ++label) {
      if (bit_at(pool.holds(held[label]), pool.place(object))) classes.push_back(label);
    }
  } else if (const auto answer = rules.answer(own * pool.size() + held[own], object)) {
    return *answer;
  }
  if (classes.empty()) return random.below(rules.classes);
  return classes[random.below(static_cast<std::uint32_t>(classes.size()))];
}

class OneRuleLearner final : public Learner {
 public:
  explicit OneRuleLearner(RuleLearner ideal) : ideal_(std::move(ideal)) {}

  [[nodiscard]] std::string_view name() const override { return "one_rule"; }
  [[nodiscard]] bool follows_responses() const override { return true; }

  [[nodiscard]] std::vector<FitParameter> parameters() const override {
    std::vector<FitParameter> all = ideal_.parameters();
    all.push_back({"steps", 5, 0, 1e4, true});
    all.push_back(noise_parameters(ideal_.pools().experiment().classes())[0]);
    return all;
  }

  [[nodiscard]] Beliefs believe(const Answers& answers, const Parameters& parameters,
                                bool /*disagreements*/, const Scheduler& scheduler) const override {
    return believe_by_episode(answers, scheduler, [&](std::span<const ResponseBlock> blocks) {
      TrialLikelihoods trials(ideal_, parameters, blocks[0].episode);
      HeldRuleFilter filter(trials.prior(), eta_of(parameters));
      std::vector<double> chances;
      for (const ResponseBlock& block : blocks) {
        scheduler.heed_interrupt();
        trials.learn_up_to(block, [&](std::size_t component, const MetropolisLevels& levels) {
          levels.advance(steps_of(parameters), filter.held(component));
        });
        // A response that is not to be scored still shows which rule the person held.
        const Answers& all = answers.whole != nullptr ? *answers.whole : answers;
        std::span<const Response> wanted = answers.of(block);
        for (const Response& response : all.of(all.blocks[&block - answers.blocks.data()])) {
          const std::vector<double>& predicted = filter.predict(response.object);
          if (!wanted.empty() && wanted[0].row == response.row) {
            append(chances, predicted);
            wanted = wanted.subspan(1);
          }
          // Counts are of many people, each with a rule of their own.
          if (answers.tallying == Tallying::trials) filter.observe(response);
        }
      }
      return chances;
    });
  }

  [[nodiscard]] std::vector<std::uint32_t> simulate(const Answers& questions,
                                                    const Parameters& parameters,
                                                    Random& random) const override {
    std::vector<std::uint32_t> chosen;
    for (const std::span<const ResponseBlock> blocks : questions.episodes()) {
      TrialLikelihoods trials(ideal_, parameters, blocks[0].episode);
      const ExtensionPosterior rules = trials.prior();
      std::vector<double> totals = rules.masses->mass;
      std::partial_sum(totals.begin(), totals.end(), totals.begin());
      const auto held_first = [&](const Component&) { return random.pick(totals); };
      std::vector<std::size_t> held = transformed(rules.components, held_first);
      const std::size_t own = random.below(static_cast<std::uint32_t>(held.size()));
      const auto revise = [&](std::size_t component, const MetropolisLevels& levels) {
        // Exponential waits make the number of steps Poisson.
        for (double left = steps_of(parameters); (left += std::log(random.uniform())) > 0;) {
          const std::size_t other = random.pick(totals);
          const double gain = levels.log_likelihood(other) - levels.log_likelihood(held[component]);
          if (std::log(random.uniform()) < gain) held[component] = other;
        }
      };
      for (const ResponseBlock& block : blocks) {
        trials.learn_up_to(block, revise);
        for (const Response& question : questions.of(block)) {
          const bool guesses = random.uniform() < guessing(eta_of(parameters), rules.classes);
          chosen.push_back(guesses ? random.below(rules.classes)
                                   : meant_class(rules, held, own, question.object, random));
        }
      }
    }
    return chosen;
  }

  /// A person who takes few steps holds rules near the prior, which every pool has.
  bool refresh(std::span<const Task> tasks, const Scheduler& scheduler) override {
    const auto lacks_draws = [&](const Task& task) {
      return worst_of(reliability(*task.answers, task.parameters, scheduler)).effective_size <
             ideal_.pools().wanted_size() / 2;
    };
    return sampled_runs() > 0 && std::ranges::any_of(tasks, lacks_draws) &&
           ideal_.refresh(tasks, scheduler);
  }
  void begin_fit() override { ideal_.begin_fit(); }

  /// Of the rule that people hold at each block, whatever they answered before.
  [[nodiscard]] std::vector<Reliability> reliability(const Answers& answers,
                                                     const Parameters& parameters,
                                                     const Scheduler& scheduler) const override {
    std::vector<Reliability> all;
    std::map<const Pool*, PoolChecks> checks;
    for (const std::span<const ResponseBlock> blocks : answers.episodes()) {
      TrialLikelihoods trials(ideal_, parameters, blocks[0].episode);
      ExtensionPosterior rules = trials.prior();
      const PoolChecks& check = checks.try_emplace(rules.pool, *rules.pool).first->second;
      for (const ResponseBlock& block : blocks) {
        scheduler.heed_interrupt();
        trials.learn_up_to(block, [&](std::size_t component, const MetropolisLevels& levels) {
          levels.advance(steps_of(parameters), rules.part(rules.probabilities, component));
        });
        if (block.size() > 0) all.push_back(rules.reliability(check));
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<std::unique_ptr<const Learner>> replicates(
      const Answers& answers, const Parameters& parameters,
      const Scheduler& scheduler) const override {
    return transformed(ideal_.with_errors(answers, parameters, scheduler),
                       [](RuleLearner& copy) -> std::unique_ptr<const Learner> {
                         return make_one_rule_learner(std::move(copy));
                       });
  }
  [[nodiscard]] std::size_t sampled_runs() const override { return ideal_.sampled_runs(); }

 private:
  static double steps_of(const Parameters& parameters) { return parameters.values.end()[-2]; }
  static double eta_of(const Parameters& parameters) { return parameters.values.back(); }

  RuleLearner ideal_;
};

}  // namespace

std::unique_ptr<Learner> make_one_rule_learner(RuleLearner ideal) {
  return std::make_unique<OneRuleLearner>(std::move(ideal));
}

}  // namespace gramarye

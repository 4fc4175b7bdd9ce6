// The part of RuleLearner that judges its sampled pools, and adds to them.
#include <algorithm>
#include <set>

#include "grammar/vectors.hpp"
#include "jobs/learners/rule_learner.hpp"
#include "jobs/reweighting/pool_noise.hpp"

namespace gramarye {
namespace {

std::uint64_t order_of(const Episode& episode) {
  std::uint64_t hash = 0;
  for (const auto& [row, trial, label] : episode.examples) {
    hash = mix_hash(mix_hash(mix_hash(hash, row), trial), static_cast<std::uint64_t>(label));
  }
  return hash;
}

}  // namespace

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
        all.push_back(posterior.reliability(checks.try_emplace(&pool, pool).first->second));
        if (at + 1 < blocks.size() && blocks[at + 1].episode == blocks[at].episode) return;
        for (const Component& component : posterior.components) {
          const PosteriorRequest request = request_for(blocks[at], parameters, component);
          if (std::ranges::none_of(pool.scores(request), is_possible))
            refuse_examples(pools_.experiment().problem, request);
        }
      });
  return all;
}

std::vector<RuleLearner> RuleLearner::with_errors(const Answers& answers,
                                                  const Parameters& parameters,
                                                  const Scheduler& scheduler) const {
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
  for (RuleLearner& copy : copies) copy.recent_ = std::make_shared<Recent>();
  return copies;
}

std::vector<std::unique_ptr<const Learner>> RuleLearner::replicates(
    const Answers& answers, const Parameters& parameters, const Scheduler& scheduler) const {
  return transformed(with_errors(answers, parameters, scheduler),
                     [](RuleLearner& copy) -> std::unique_ptr<const Learner> {
                       return std::make_unique<RuleLearner>(std::move(copy));
                     });
}

/// The posterior of a learner who was taught a block's responses, with unknown noise.
PosteriorRequest RuleLearner::explaining(std::uint32_t design, const ExtensionPosterior& posterior,
                                         std::size_t component) const {
  const Experiment& experiment = pools_.experiment();
  const auto as_example = [](const Response& response) {
    return Observation{response.object, 0, static_cast<double>(Answers::choice(response))};
  };
  PosteriorRequest taught = gramarye::request_for(
      experiment.problem, posterior.components[component], experiment.designs[design],
      transformed(posterior.responses, as_example));
  taught.likelihood = experiment.problem.registry->likelihood(
      {.name = posterior.pool->gives_classes() ? "exact_match" : "outlier"});
  taught.likelihood.parameters = {std::nullopt};
  taught.component = {};
  return taught;
}

/// Adds the posteriors that have too few draws to `shortfalls`. To explain a person's responses
/// takes draws of the rules that fit them, however unlikely the examples alone make those, and the
/// runs for that are added to `requests`.
void RuleLearner::find_lacks(const Task& task, const Scheduler& scheduler,
                             std::vector<Shortfall>& shortfalls,
                             std::vector<PosteriorRequest>& requests) {
  constexpr std::size_t kMostToExplain = 2;
  constexpr double kExplainingShare = 0.1;
  const Answers& answers = *task.answers;
  const auto visit = [&](std::size_t at, const ExtensionPosterior& posterior) {
    const ResponseBlock& block = answers.blocks[at];
    if (posterior.pool->summed()) return;
    const Episode& episode = pools_.experiment().episodes[block.episode];
    for (std::size_t i = 0; i < posterior.components.size(); ++i) {
      const Component& component = posterior.components[i];
      const double size = posterior.effective_size(i);
      if (size >= pools_.wanted_size()) continue;
      const auto request = [this, &task, &block, &component] {
        PosteriorRequest made = request_for(block, task.parameters, component);
        made.weights = production_weights(task.parameters);
        return made;
      };
      shortfalls.push_back({pools_.wanted_size() / size, episode.design, component, block.trials,
                            request, order_of(episode)});
    }
    if (!answers.are_choices || posterior.rule_for_each_class || block.size() < kFewestForRule)
      return;
    const std::vector<double> explained = posterior.given_responses();
    const std::size_t best =
        posterior.component(std::ranges::max_element(explained) - explained.begin());
    const double size = effective_size(posterior.on_its_own(explained, best), *posterior.masses);
    if (size >= kExplainingShare * pools_.wanted_size()) return;
    if (runs_for_block_[{block.episode, block.trials}]++ >= kMostToExplain) return;
    requests.push_back(explaining(episode.design, posterior, best));
    requests.back().weights = production_weights(task.parameters);
  };
  for_each_posterior(answers, task.parameters, 0, answers.blocks.size(), scheduler, visit);
}

bool RuleLearner::refresh(std::span<const Task> tasks, const Scheduler& scheduler) {
  constexpr std::size_t kMostTopUps = 16;
  if (pools_.runs() == 0 || options_.best_only || scheduler.spent()) return false;
  std::vector<Shortfall> shortfalls;
  std::vector<PosteriorRequest> requests;
  for (const Task& task : tasks) find_lacks(task, scheduler, shortfalls, requests);
  append(requests, pools_.choose_top_ups(shortfalls, kMostTopUps));
  Scheduler rest = scheduler;
  const bool sampled = pools_.sample_if_time_allows(requests, rest.take(0.6));
  if (!pools_.top_up_orders(std::move(shortfalls), rest.take(1)) && !sampled) return false;
  recent_ = std::make_shared<Recent>();
  return true;
}

}  // namespace gramarye

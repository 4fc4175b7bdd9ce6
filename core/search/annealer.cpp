#include "core/search/annealer.hpp"

#include <cmath>

#include "core/exec/work_costs.hpp"
#include "core/moves/moves.hpp"

namespace gramarye::core {
namespace {

/// Each run cools from a temperature of up to `hottest` down to 1, in a number of steps between the
/// other two.
struct Schedule {
  double hottest = 12;
  double shortest = 300;
  double longest = 20'000;
  /// The share of runs that start from a simple tree instead of a good one.
  double fresh_start = 0.3;
  /// The prior is heated by this power of the temperature, or hot trees would grow without end.
  double prior_power = 0.5;
};

Schedule schedule_for(const Prior& prior) {
  if (prior.words() > 0) {
    return {.shortest = 100, .longest = 3000, .fresh_start = 0.5, .prior_power = 0.3};
  }
  if (prior.grammar().stochastic) return {.hottest = 30, .fresh_start = 0.4, .prior_power = 0.3};
  return {};
}

constexpr std::uint64_t kPolishingSteps = 3000;
/// Each level of scoring gets this share of the runs that the rougher ones leave. True scores are
/// then slow, so runs that use them are this many times shorter.
constexpr double kShareOfLevel = 0.7;
constexpr double kShortening = 10;

}  // namespace

Annealer::Annealer(const Sites& sites, std::unique_ptr<Evaluator> evaluator,
                   const Enumeration& parts, const Random& random, std::size_t trees_wanted)
    : best(sites.prior(), trees_wanted),
      prior_(sites.prior()),
      evaluator_(std::move(evaluator)),
      parts_(parts),
      random_(random),
      mutator_(sites, parts, elite, random_) {}

void Annealer::advance(std::uint64_t until) {
  for (; work() < until; --steps_left_, ++steps) {
    if (steps_left_ == 0) restart();
    step(temperature_ *= cooling_);
  }
  offer_peak();
}

void Annealer::rescore(Elite::Member& member) {
  const std::uint32_t root = 0;
  member.score = evaluator_->score(member.tree, {&root, 1}, kNoFloor);
  member.log_posterior = member.score + best.log_prior(member.tree);
}

void Annealer::offer_peak() {
  if (peak_.tree.empty()) return;
  if (level_ == 0) return elite.offer(peak_.tree, peak_.score, peak_.log_posterior);
  Elite::Member exact = peak_;
  evaluator_->set_level(0);
  rescore(exact);
  evaluator_->set_level(level_);
  elite.offer(exact.tree, exact.score, exact.log_posterior);
  if (is_possible(exact.score)) best.offer(exact.tree, exact.score, 0);
}

void Annealer::polish() {
  evaluator_->set_level(level_ = 0);
  peak_ = current_ = elite.members()[0];
  word_.reset();
  steps_left_ = kPolishingSteps;
  if (evaluator_->rough_levels() > 0) steps_left_ /= static_cast<std::uint64_t>(kShortening);
  temperature_ = cooling_ = 1;
}

void Annealer::restart() {
  offer_peak();
  const Schedule schedule = schedule_for(prior_);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, random_.uniform());
  };
  const std::size_t rank = draw_rank(elite.members().size(), random_);
  current_ = elite.members()[prior_.words() > 0 ? 0 : rank];
  word_.reset();
  const std::size_t words = prior_.children(current_.tree[0].production).size();
  if (prior_.words() > 0 && words > 0) word_ = random_.below(words);
  const bool fresh = random_.uniform() < schedule.fresh_start;
  double length = between(schedule.shortest, schedule.longest);
  if (const std::uint32_t levels = evaluator_->rough_levels(); levels > 0) {
    level_ = 1;
    while (level_ <= levels && random_.uniform() > kShareOfLevel) ++level_;
    if (level_ > levels) {
      level_ = 0;
      length /= kShortening;
    }
    evaluator_->set_level(level_);
  }
  if (fresh) start_afresh();
  if (fresh || level_ > 0) rescore(current_);
  peak_ = current_;
  steps_left_ = static_cast<std::uint64_t>(length);
  temperature_ = between(1, schedule.hottest);
  cooling_ = std::pow(temperature_, -1 / static_cast<double>(steps_left_));
}

void Annealer::start_afresh() {
  const std::uint32_t site = word_ ? child_position(current_.tree, 0, *word_) : 0;
  const NonterminalId id = prior_.production(current_.tree[site].production).parent;
  if (parts_.kept(id) == 0) return;
  Tree part;
  parts_.append_tree(id, draw_rank(parts_.kept(id), random_), part);
  replace_subtree(current_.tree, site, part);
}

void Annealer::step(double temperature) {
  const bool proposed =
      mutator_.propose(current_.tree, word_ ? child_position(current_.tree, 0, *word_) : 0);
  Tree& proposal = mutator_.proposal;
  own_work_ += cost::kMutate(proposal.size());
  const auto calls = [&](const Node& node) { return parts_.calls_another(node.production); };
  if (!proposed || (words_stand_alone && std::ranges::any_of(proposal, calls))) return;
  const double log_prior = best.log_prior(proposal);
  const double prior_gain = log_prior - (current_.log_posterior - current_.score);
  const double prior_temperature = std::pow(temperature, schedule_for(prior_).prior_power);
  const double floor = current_.score + temperature * std::log(random_.uniform()) -
                       prior_gain * temperature / prior_temperature;
  if (floor > evaluator_->ceiling()) return;
  const double score = evaluator_->score(proposal, mutator_.stale, floor);
  if (score < floor) return;
  current_.tree.swap(proposal);
  current_.score = score;
  current_.log_posterior = score + log_prior;
  if (current_.log_posterior > peak_.log_posterior) peak_ = current_;
  if (level_ == 0 && is_possible(score)) best.offer(current_.tree, score, 0);
}

}  // namespace gramarye::core

#include "jobs/learners/extension_posterior.hpp"

#include <algorithm>
#include <numeric>

#include "core/matrix.hpp"
#include "grammar/formula.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// Visits each number of disagreements that a rule may have, with its probability.
template <class Visit>
void for_each_count(const ExtensionPosterior& posterior, std::size_t rule, const Visit& visit) {
  const auto [wrong, guessed] = posterior.misses(rule);
  if (guessed == 0) return visit(wrong, 1.0);
  const double classes = posterior.classes;
  double log_chance = -static_cast<double>(guessed) * std::log(classes);
  for (std::size_t more = 0; more <= guessed; ++more) {
    visit(wrong + more, std::exp(log_chance));
    log_chance += std::log((classes - 1) * static_cast<double>(guessed - more) /
                           static_cast<double>(more + 1));
  }
}

/// Adds to `gains` what each rule does for a function that has these slopes in an object's chances.
void add_gains(const ExtensionPosterior& posterior, std::uint32_t object,
               std::span<const double> by_chance, std::span<double> gains) {
  const Pool& pool = *posterior.pool;
  if (pool.gives_classes()) {
    const double by_guess = std::reduce(by_chance.begin(), by_chance.end()) / posterior.classes;
    for (std::size_t label = 0; label < posterior.classes; ++label) {
      add_where(pool.holders(pool.place(object, label)), by_chance[label] - by_guess, gains);
    }
    return;
  }
  double total = 0;
  double mean = 0;
  for (std::size_t i = 0; posterior.rule_for_each_class && i < posterior.classes; ++i) {
    const double own = posterior.holding(i, pool.place(object));
    total += own;
    mean += own * by_chance[i];
  }
  for (std::size_t i = 0; i < posterior.components.size(); ++i) {
    const std::size_t label = posterior.components[i].category.value_or(1);
    const double gain = !posterior.rule_for_each_class ? by_chance[label] - by_chance[1 - label]
                        : total > 0                    ? (by_chance[label] - mean / total) / total
                                                       : 0;
    add_where(pool.holders(pool.place(object)), gain, posterior.part(gains, i));
  }
}

}  // namespace

std::vector<double> ExtensionPosterior::on_its_own(std::span<const double> all,
                                                   std::size_t component) const {
  const std::span<const double> own = part(all, component);
  const double total = std::accumulate(own.begin(), own.end(), 0.0);
  return transformed(own, [&](double probability) { return total > 0 ? probability / total : 0; });
}

Reliability ExtensionPosterior::reliability(const PoolChecks& checks) const {
  Reliability worst;
  for (std::size_t i = 0; i < components.size(); ++i) {
    worst.include({effective_size(i), checks.has_suspects()
                                          ? checks.doubt(on_its_own(probabilities, i))
                                          : Doubt::none});
  }
  return worst;
}

void ExtensionPosterior::find_chances(std::uint32_t object, std::span<double> chances) const {
  if (!pool->gives_classes() && !rule_for_each_class) {
    double inside = holding(0, pool->place(object));
    if (components.size() > 1) inside += std::max(0.0, 0.5 - holding(1, pool->place(object)));
    chances[1] = std::min(inside, 1.0);
    chances[0] = 1 - chances[1];
    return;
  }
  double total = 0;
  for (std::size_t i = 0; i < classes; ++i) {
    total += chances[i] =
        rule_for_each_class ? holding(i, pool->place(object)) : holding(0, pool->place(object, i));
  }
  for (double& chance : chances.first(classes)) {
    const bool scaled = total > (rule_for_each_class ? 0 : 1);
    chance = scaled ? chance / total : chance + (1 - total) / classes;
  }
}

std::optional<std::uint32_t> ExtensionPosterior::answer(std::size_t rule,
                                                        std::uint32_t object) const {
  const Word* const holds = pool->holds(extension(rule));
  if (!pool->gives_classes()) {
    return bit_at(holds, pool->place(object)) != components[component(rule)].opposite() ? 1 : 0;
  }
  for (std::uint32_t label = 0; label < classes; ++label) {
    if (bit_at(holds, pool->place(object, label))) return label;
  }
  return std::nullopt;
}

std::string ExtensionPosterior::formula(const Grammar& grammar, std::size_t rule) const {
  const std::string text = print_tidy_formula(grammar, tree(rule));
  return components[component(rule)].opposite() ? "not (" + text + ")" : text;
}

ExtensionPosterior::Misses ExtensionPosterior::misses(std::size_t rule) const {
  Misses found;
  if (pool->gives_classes()) {
    for (const Response& response : responses) {
      const std::optional<std::uint32_t> own = answer(rule, response.object);
      if (own != Answers::choice(response)) ++(own ? found.wrong : found.guessed);
    }
    return found;
  }
  // This is the inner loop of hypothesis sampling.
  const bool opposite = rule >= pool->size();
  const Word* const holds = pool->holds(opposite ? rule - pool->size() : rule);
  for (const Response& response : responses) {
    const bool says_yes = bit_at(holds, pool->place(response.object)) != opposite;
    found.wrong += says_yes != (response.yes > 0) ? 1 : 0;
  }
  return found;
}

std::vector<double> ExtensionPosterior::disagreements() const {
  std::vector<double> by_count(responses.size() + 1);
  for (std::size_t rule = 0; rule < probabilities.size(); ++rule) {
    if (probabilities[rule] <= kNegligibleRule) continue;
    for_each_count(*this, rule, [&](std::size_t count, double share) {
      by_count[count] += share * probabilities[rule];
    });
  }
  return by_count;
}

std::vector<double> ExtensionPosterior::given_responses() const {
  std::vector<double> by_count(responses.size() + 1);
  for (std::size_t count = 0; count < by_count.size(); ++count) {
    ScoreSum sum;
    sum.add_unknown_rate(static_cast<double>(count), static_cast<double>(responses.size() - count));
    sum.add(static_cast<double>(count), 1.0 / (classes - 1));
    by_count[count] = sum.score();
  }
  std::vector<double> logs(probabilities.size());
  for (std::size_t rule = 0; rule < logs.size(); ++rule) {
    LogSum fit;
    for_each_count(*this, rule, [&](std::size_t count, double share) {
      if (share > 0) fit.add(std::log(share) + by_count[count]);
    });
    logs[rule] = std::log(probabilities[rule]) + fit.log();
  }
  normalise_logs(logs);
  return logs;
}

void add_mass_slopes(const ExtensionPosterior& posterior, std::span<const double> by_chance,
                     std::span<const double> by_disagreements, std::span<double> slopes) {
  std::vector<double> gains(posterior.probabilities.size());
  for (std::size_t i = 0; i < posterior.responses.size() && by_disagreements.empty(); ++i) {
    add_gains(posterior, posterior.responses[i].object,
              by_chance.subspan(i * posterior.classes, posterior.classes), gains);
  }
  for (std::size_t rule = 0; rule < gains.size() && !by_disagreements.empty(); ++rule) {
    if (posterior.probabilities[rule] <= kNegligibleRule) continue;
    for_each_count(posterior, rule, [&](std::size_t count, double share) {
      gains[rule] += share * by_disagreements[count];
    });
  }
  for (std::size_t i = 0; i < posterior.components.size(); ++i) {
    const auto own = posterior.part(posterior.probabilities, i);
    const auto own_gains = posterior.part(gains, i);
    const double mean = dot(own, own_gains) / posterior.components[i].weight;
    for (std::size_t k = 0; k < own.size(); ++k) slopes[k] += own[k] * (own_gains[k] - mean);
  }
}

}  // namespace gramarye

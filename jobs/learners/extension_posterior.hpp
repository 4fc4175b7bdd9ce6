// A posterior over a pool's extensions, and what it says of one block of responses.
#pragma once

#include "jobs/learners/learner.hpp"
#include "jobs/reweighting/pool.hpp"

namespace gramarye {

/// A rule less probable than this is lost in rounding.
inline constexpr double kNegligibleRule = 1e-17;

/// The rules that a learner may hold in one block. A rule is an extension in one of the components.
struct ExtensionPosterior {
  const Pool* pool = nullptr;
  const Masses* masses = nullptr;
  std::span<const Component> components;
  std::uint32_t classes = 2;
  /// Whether the learner holds a rule for each class at once, and not just one.
  bool rule_for_each_class = false;
  /// Of each rule. Those of a component are together, and sum to its weight.
  std::vector<double> probabilities;
  std::span<const Response> responses;

  /// One component's part of something that has a value for each rule.
  template <class Values>
  [[nodiscard]] auto part(Values& values, std::size_t component) const {
    return std::span(values).subspan(component * pool->size(), pool->size());
  }
  /// The same, scaled to be a posterior of its own.
  [[nodiscard]] std::vector<double> on_its_own(std::span<const double> all,
                                               std::size_t component) const;
  /// How many independent draws one component's posterior is worth.
  [[nodiscard]] double effective_size(std::size_t component) const {
    return gramarye::effective_size(part(probabilities, component), *masses,
                                    components[component].weight);
  }
  /// The worst of its components'.
  [[nodiscard]] Reliability reliability(const PoolChecks& checks) const;
  /// The probability of a component's rules that have this bit set.
  [[nodiscard]] double holding(std::size_t component, std::uint32_t place) const {
    return sum_where(pool->holders(place), part(probabilities, component));
  }
  /// Writes the probability that an object is in each class.
  void find_chances(std::uint32_t object, std::span<double> chances) const;

  // The rest are for a learner who holds one rule.

  [[nodiscard]] std::size_t component(std::size_t rule) const { return rule / pool->size(); }
  [[nodiscard]] std::size_t extension(std::size_t rule) const { return rule % pool->size(); }
  /// The class that a rule gives. If none, the learner guesses.
  [[nodiscard]] std::optional<std::uint32_t> answer(std::size_t rule, std::uint32_t object) const;
  /// The most probable of its trees, and that as a rule for the concept.
  [[nodiscard]] const Derivation& tree(std::size_t rule) const {
    return pool->trees()[masses->simplest[extension(rule)]].derivation;
  }
  [[nodiscard]] std::string formula(const Grammar& grammar, std::size_t rule) const;

  /// Of the responses, which are choices: those that a rule goes against, and those that it leaves
  /// to a guess.
  struct Misses {
    std::size_t wrong = 0;
    std::size_t guessed = 0;
  };
  [[nodiscard]] Misses misses(std::size_t rule) const;
  /// The probability of disagreeing with 0, 1, 2, ... of them.
  [[nodiscard]] std::vector<double> disagreements() const;
  /// The probability of each rule once the responses are known too, with their noise unknown.
  [[nodiscard]] std::vector<double> given_responses() const;
};

/// Adds the slope of a function of one block's beliefs in each extension's log mass.
void add_mass_slopes(const ExtensionPosterior& posterior, std::span<const double> by_chance,
                     std::span<const double> by_disagreements, std::span<double> slopes);

}  // namespace gramarye

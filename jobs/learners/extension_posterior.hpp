// A posterior over a pool's extensions, and what it says of one block of responses.
#pragma once

#include "jobs/learners/learner.hpp"
#include "jobs/reweighting/pool.hpp"

namespace gramarye {

/// A rule less probable than this is lost in rounding.
inline constexpr double kNegligibleRule = 1e-17;

/// The rules that a learner may hold in one block.
struct ExtensionPosterior {
  const Pool* pool = nullptr;
  const Masses* masses = nullptr;
  /// Of each extension as the concept, and then, with two categories, as its opposite.
  std::vector<double> probabilities;
  /// The block's responses, and the bit of each one's object.
  std::span<const Response> responses;
  std::vector<std::uint32_t> places;

  [[nodiscard]] bool opposite(std::size_t rule) const { return rule >= pool->size(); }
  [[nodiscard]] std::size_t extension(std::size_t rule) const {
    return opposite(rule) ? rule - pool->size() : rule;
  }
  [[nodiscard]] bool says_yes(std::size_t rule, std::size_t response) const {
    return bit_at(pool->holds(extension(rule)), places[response]) != opposite(rule);
  }
  /// The probability that a response's object is in the concept.
  [[nodiscard]] double inside(std::size_t response) const;
  /// The most probable of its trees, and that as a rule for the concept.
  [[nodiscard]] const Derivation& tree(std::size_t rule) const {
    return pool->trees()[masses->simplest[extension(rule)]].derivation;
  }
  [[nodiscard]] std::string formula(const Grammar& grammar, std::size_t rule) const;
  /// With how many of the responses, which are single trials, a rule disagrees.
  [[nodiscard]] std::size_t disagreements(std::size_t rule) const;
  /// The probability of each rule once the responses are known too, with their noise unknown.
  [[nodiscard]] std::vector<double> given_responses() const;
};

/// One category's part of a posterior, as a posterior of its own.
std::vector<double> one_side(std::span<const double> both, const Pool& pool, bool opposite);
/// The effective sample size of that part.
double size_of_side(std::span<const double> both, const ExtensionPosterior& posterior,
                    bool opposite);

/// Adds the slope of a function of one block's beliefs in each extension's log mass.
void add_mass_slopes(const ExtensionPosterior& posterior, std::span<const double> by_response,
                     std::span<const double> by_disagreements, std::span<double> slopes);

}  // namespace gramarye

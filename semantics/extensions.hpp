// A Boolean rule reduced to its extension on one table. Every likelihood sees a rule only through
// that, so a rule is evaluated once and then scored for any labels and any parameters.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "semantics/back_end.hpp"
#include "semantics/grouping.hpp"
#include "semantics/likelihoods/likelihood.hpp"
#include "semantics/registry.hpp"

namespace gramarye {

/// Immutable, and shared between threads. The grammar, registry and objects must outlive it.
class ExtensionSpace {
 public:
  ExtensionSpace(const Grammar& grammar, const Registry& registry, const Objects& objects);

  /// An extension is this many words of where it holds, then as many of where it is undefined.
  [[nodiscard]] std::size_t words() const { return words_for(groups_.first_rows.size()); }
  /// A row's bit in those words.
  [[nodiscard]] std::uint32_t place(std::uint32_t row) const { return groups_.group_of[row]; }

  /// The extensions of some rules, one after another.
  [[nodiscard]] std::vector<Word> extensions_of(std::span<const Derivation* const> rules) const;

  /// The score of each of some extensions, as Evaluator::score gives it. Unless `noise` is empty,
  /// it gets the distribution of a new label under each.
  void score(const ChosenLikelihood& chosen, std::vector<Observation> examples,
             std::span<const Word> extensions, std::span<double> scores,
             std::span<LabelNoise> noise = {}) const;

  /// Multiplies each weight by its extension's likelihood, up to a constant that leaves none of
  /// them greater. With `opposite`, every label is taken the other way round. `partial` must list
  /// every extension that is undefined somewhere.
  void weigh(const LabelOdds& odds, std::span<const Observation> examples, bool opposite,
             std::span<const Word> extensions, std::span<const std::uint32_t> partial,
             std::span<double> weights) const;

 private:
  const Objects& objects_;
  Grouping groups_;
  std::vector<std::int64_t> universe_;
  const Grammar& grammar_;
  std::unique_ptr<const BackEnd> back_end_;
};

}  // namespace gramarye

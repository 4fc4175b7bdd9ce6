// A rule reduced to its extension on one table: where it holds, or where it gives each class. A
// likelihood sees a rule only through that, so a rule is evaluated once and then scored for any
// labels and any parameters.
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
  /// `classes` are those that the rules give; none if they are Boolean.
  ExtensionSpace(const Grammar& grammar, const Registry& registry, const Objects& objects,
                 std::span<const Value> classes = {});

  [[nodiscard]] std::size_t classes() const { return back_end_->class_cells.size(); }
  /// An extension is this many words of where it holds, then as many of where it is undefined.
  [[nodiscard]] std::size_t words() const { return words_for(places()); }
  /// A row's bit in those words. If rules give classes, it has one for each.
  [[nodiscard]] std::uint32_t place(std::uint32_t row, std::size_t label = 0) const {
    return static_cast<std::uint32_t>(label * universe_.size() + groups_.group_of[row]);
  }

  /// What an example adds, before any decay, to the log likelihood of the extensions that have one
  /// bit set.
  struct Gain {
    std::uint32_t place = 0;
    double log_odds = 0;
  };
  [[nodiscard]] Gain gain_of(const LabelOdds& odds, const Observation& example,
                             const Component& component) const;

  /// The extensions of some rules, one after another.
  [[nodiscard]] std::vector<Word> extensions_of(std::span<const Derivation* const> rules) const;

  /// The score of each of some extensions, as Evaluator::score gives it. Unless `noise` is empty,
  /// it gets the distribution of a new label under each.
  void score(const ChosenLikelihood& chosen, std::vector<Observation> examples,
             std::span<const Word> extensions, std::span<double> scores,
             std::span<LabelNoise> noise = {}) const;

  /// Multiplies each weight by its extension's likelihood, up to a constant that leaves none of
  /// them greater. `partial` must list every extension that is undefined somewhere.
  void weigh(const LabelOdds& odds, std::span<const Observation> examples,
             const Component& component, std::span<const Word> extensions,
             std::span<const std::uint32_t> partial, std::span<double> weights) const;

 private:
  [[nodiscard]] std::size_t places() const {
    return universe_.size() * std::max<std::size_t>(1, classes());
  }
  void score_classes(const Likelihood& likelihood, std::span<const Word> extensions,
                     std::span<double> scores) const;

  const Objects& objects_;
  Grouping groups_;
  std::vector<std::int64_t> universe_;
  const Grammar& grammar_;
  std::unique_ptr<const BackEnd> back_end_;
};

}  // namespace gramarye

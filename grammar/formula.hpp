// Between derivations and formulas. A formula is an expression of the language in which chains of
// `and`, and of `or`, have no grouping; an ambiguous grammar may derive one in many ways.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/load.hpp"

namespace gramarye {

/// The formula of a derivation from the start symbol, however deep.
std::string print_formula(const Grammar& grammar, std::span<const ProductionId> derivation);

/// The same without the `and true` and `or false` that end the lists of some grammars.
std::string print_tidy_formula(const Grammar& grammar, std::span<const ProductionId> derivation);
/// The same of one rule of a lexicon, counted from 0, without its name.
std::string print_entry(const Grammar& grammar, std::span<const ProductionId> lexicon,
                        std::size_t entry);

/// As in `D -> C or D`.
std::string print_production(const Grammar& grammar, ProductionId production);

/// Derivations of one formula that use each production equally often, and so have equal priors.
struct DerivationClass {
  Derivation example;
  double count = 1;
};

/// Every derivation of a formula. If there is none as written, those that differ from it only by
/// `and true` and `or false`. Throws InputError, naming the part at fault, if there is still none
/// or if finding them all would take too long.
std::vector<DerivationClass> derive_formula(const Grammar& grammar, std::string_view formula);

struct Threshold {
  std::string column;
  double value = 0;
};

/// The numbers that a formula compares columns with by `<`, `<=`, `>` or `>=`.
std::vector<Threshold> thresholds_in(std::string_view formula);

/// A .gram file that defines `name(x)` as the formula, with the `def` and `use` statements that
/// it needs, for another grammar to include.
std::string print_definition(const Document& document, const Grammar& grammar,
                             std::span<const ProductionId> derivation, std::string_view name);

}  // namespace gramarye

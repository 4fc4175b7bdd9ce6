// A lexicon is a tree's root, with a child for each of its named rules. An input picks the rule to
// run, so a self-call that changes that input is a call of another rule.
#pragma once

#include <optional>
#include <vector>

#include "grammar/grammar.hpp"

namespace gramarye {

/// If so, every production of the start symbol is an Op::lexicon, and all have one input to pick
/// by.
inline bool has_lexicon(const Grammar& grammar) {
  return grammar.productions_of(kStart)[0].shape.op == Op::lexicon;
}

/// Whether each row picks its own rule, which is then a word's meaning. In any other lexicon one
/// rule gives every output, and the rest are factors that it may call.
bool has_words(const Grammar& grammar);

/// The Op::input that picks a rule.
inline const Expr& selector_of(const Grammar& grammar) {
  return grammar.productions_of(kStart)[0].meaning.args.back();
}

/// The names of the rules of a production of the start symbol, in order.
std::vector<Value> names_in(const Production& lexicon);
/// For each of its children, the position of the rule that it is part of. Usually each rule has
/// one.
std::vector<std::uint32_t> rules_of_children(const Production& lexicon);

/// The name of the rule that a production calls, if it is a call of one that it names outright.
std::optional<Value> name_called(const Grammar& grammar, const Production& production);

}  // namespace gramarye

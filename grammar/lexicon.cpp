#include "grammar/lexicon.hpp"

#include <set>

#include <fmt/format.h>

#include "grammar/stages.hpp"

namespace gramarye {
namespace {

void check_entries(const Expr& lexicon) {
  if (lexicon.args.size() == 1) throw InputError(lexicon.place, "this lexicon has no rules");
  std::set<std::string> names;
  for (std::size_t at = 0; at + 1 < lexicon.args.size(); at += 2) {
    const Expr& name = lexicon.args[at];
    if (name.value.type.depth > 0) throw InputError(name.place, "a list cannot name a rule");
    if (names.insert(to_string(name.value)).second) continue;
    throw InputError(name.place,
                     fmt::format("this lexicon has two rules named {}", to_string(name.value)));
  }
}

}  // namespace

bool has_words(const Grammar& grammar) {
  return has_lexicon(grammar) && mentions(selector_of(grammar), Op::self);
}

std::vector<Value> names_in(const Production& lexicon) {
  std::vector<Value> names;
  const std::vector<Expr>& parts = lexicon.shape.args;
  for (std::size_t at = 0; at + 1 < parts.size(); at += 2) names.push_back(parts[at].value);
  return names;
}

std::vector<std::uint32_t> rules_of_children(const Production& lexicon) {
  std::vector<std::uint32_t> rules;
  const std::vector<Expr>& parts = lexicon.shape.args;
  for (std::uint32_t at = 1; at < parts.size(); at += 2) {
    for_each_term(parts[at], [&](const Expr& term) {
      if (term.op == Op::hole) rules.push_back(at / 2);
    });
  }
  return rules;
}

std::optional<Value> name_called(const Grammar& grammar, const Production& production) {
  if (!has_lexicon(grammar) || production.meaning.op != Op::recurse) return std::nullopt;
  const Expr& name = production.meaning.args[selector_of(grammar).index];
  return name.op == Op::literal ? std::optional(name.value) : std::nullopt;
}

void gram::check_lexicons(const Grammar& grammar) {
  const std::span<const Production> roots = grammar.productions_of(kStart);
  for (const Production& production : grammar.productions) {
    if (production.shape.op != Op::lexicon || production.parent == kStart) continue;
    throw InputError(production.shape.place, "only the first rule can give a lexicon");
  }
  if (std::ranges::none_of(roots, [](auto& root) { return root.shape.op == Op::lexicon; })) return;
  for (const Production& root : roots) {
    if (root.shape.op != Op::lexicon) {
      throw InputError(root.shape.place, "this is not a lexicon, but another alternative is",
                       "make every alternative of the first rule a lexicon");
    }
    const Expr& selector = root.shape.args.back();
    if (selector.op != Op::input || selector.index != roots[0].shape.args.back().index) {
      throw InputError(selector.place, "one and the same `input` must pick a lexicon's rule",
                       "declare one, as in `input word = text(x.word);`, and write `{...}[word]`");
    }
    check_entries(root.shape);
  }
  for (const Production& production : grammar.productions) {
    if (!contains(production.children, kStart)) continue;
    throw InputError(production.shape.place, "a lexicon cannot be part of another rule",
                     "call one of its rules with `recurse`");
  }
}

}  // namespace gramarye

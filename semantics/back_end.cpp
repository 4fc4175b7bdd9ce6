#include "semantics/back_end.hpp"

#include "core/random.hpp"
#include "semantics/columnar/compiled.hpp"
#include "semantics/interpreter/interpreted.hpp"
#include "semantics/leaves/leaf_back_end.hpp"

namespace gramarye {
namespace {

bool needs_interpreter(const Expr& term) {
  const auto is_list = [](const Expr& part) { return part.type.depth > 0; };
  if (term.op == Op::input || term.op == Op::recurse) return true;
  if (term.op == Op::map || term.op == Op::fold) return true;
  if (term.op == Op::call || term.op == Op::equal || term.op == Op::not_equal) {
    return is_list(term) || std::ranges::any_of(term.args, is_list);
  }
  // Columns have a plane for each item that a variable can be, so they must know them all.
  return is_binder(term.op) && term.args[0].type.kind != Kind::object &&
         (mentions(term.args[0], Op::hole) || mentions(term.args[0], Op::variable));
}

}  // namespace

std::uint64_t hash_of(const Outcome& outcome, const Strings& strings, const Type& type) {
  return mix_hash(mix_hash(1, strings.hash_of(outcome.cell, type)),
                  std::bit_cast<std::uint32_t>(static_cast<float>(outcome.probability)));
}

bool is_interpreted(const Grammar& grammar) {
  bool needed = grammar.stochastic || grammar.nonterminals[kStart].type.depth > 0;
  for_each_term(grammar, [&](const Expr& term) { needed = needed || needs_interpreter(term); });
  return needed;
}

std::unique_ptr<const BackEnd> make_back_end(const Grammar& grammar, const Registry& registry,
                                             const Objects& objects,
                                             std::vector<std::uint32_t> rows,
                                             std::span<const Value> classes) {
  if (gives_leaves(grammar)) {
    return std::make_unique<LeafBackEnd>(grammar, registry, objects, std::move(rows),
                                         classes.size());
  }
  if (is_interpreted(grammar)) {
    return std::make_unique<interpreter::Interpreted>(grammar, registry, objects, std::move(rows),
                                                      classes);
  }
  return std::make_unique<Compiled>(grammar, registry, objects, std::move(rows), classes);
}

}  // namespace gramarye

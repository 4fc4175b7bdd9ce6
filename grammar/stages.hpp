// The stages of an expansion, in the order in which they run. Each fills in more of one Grammar.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "grammar/graph.hpp"
#include "grammar/workspace.hpp"

namespace gramarye::gram {

/// The nonterminals that the start leads to, with each production's shape, weight and children.
Grammar instantiate(Workspace& workspace);

/// Drops nonterminals that were left with no productions, and whatever depends on them. Refuses a
/// nonterminal that never ends or that derives itself through unit productions.
void prune(Grammar& grammar, Workspace& workspace);

/// For each nonterminal, the variables that it needs bound, by name; their types come later.
using FreeVariables = std::vector<std::map<std::string, std::optional<Type>>>;

/// Refuses a grammar in which some route from the start leaves a variable unbound.
FreeVariables find_free_variables(const Grammar& grammar, Workspace& workspace);

/// Sets a production's features and its meaning, still without types. A binder whose variable is
/// visible below its holes has index 0, as have the uses of that variable; each other binder
/// shares a positive index with its uses, so that nothing is captured. Returns the arguments that
/// were put in more than once.
std::vector<Expr> inline_definitions(Production& production, const FreeVariables& free,
                                     Workspace& workspace);

/// The binders whose variables are needed as constants, as in `sum(f in numeric: x[f])`.
std::set<const Expr*> binders_to_unroll(const Expr& meaning, const Workspace& workspace);
/// Whether part of a meaning reads no object, input or nonterminal, and binds each of its
/// variables.
bool is_constant(const Expr& expr);
/// Whether this calls `values`, `thresholds` or a domain, whose arguments must be constants.
bool is_list_maker(const Expr& expr, const Workspace& workspace);
/// What a binder means, given its body for each of the constants in `items`.
Expr join_unrolled(const Expr& binder, Expr items, std::vector<Expr> bodies);

void infer_types(Grammar& grammar, FreeVariables& free, Workspace& workspace);

/// Sets the type of a node other than a variable or a hole from the types of its arguments.
void check_node(Expr& node, Workspace& workspace);
/// The type of a binder's variable, given that of its list. A fold's variable has the type of its
/// first value, or a wider one that `check_node` has found it to need.
Type check_domain(const Expr& binder);
/// Makes a typed meaning ready for evaluation: `L[i]` becomes a call, and `[]` a list of integers
/// where nothing said otherwise.
void finish_types(Expr& meaning);

/// Fills Grammar::variables, and points binders, their uses and nonterminals at it.
void number_variables(Grammar& grammar, const FreeVariables& free);

/// Gives the type of a real to the integer arithmetic whose result need not be exact, so that it
/// cannot overflow.
void widen_arithmetic(Grammar& grammar, const Vocabulary& vocabulary);

/// Refuses a lexicon whose rules could not be told apart, or that is not the root of its tree.
void check_lexicons(const Grammar& grammar);

/// Sets Grammar::stochastic, and warns where a `def` repeats a random choice. `repeated` has what
/// `inline_definitions` returned for each production.
void find_random_choices(Grammar& grammar, std::span<const std::vector<Expr>> repeated,
                         Workspace& workspace);

/// As in `S -> A -> B`, shortened if long.
std::string print_route(const Grammar& grammar, std::span<const NonterminalId> route);

/// A constant as a node of a production. Throws InputError if it has no spelling as a literal.
Expr embed(const Value& value, const Place& place, Workspace& workspace);

}  // namespace gramarye::gram

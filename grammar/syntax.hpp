// A grammar as written, and the one table of operators that the parser and the printer share.
// Private to this layer.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/load.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::gram {

struct Name {
  std::string text;
  Place place;
};

struct Loop {
  Name variable;
  Expr list;
};

struct Alternative {
  Expr body;
  std::vector<Loop> loops;
  std::optional<Expr> condition;
  std::optional<Expr> weight;
  /// As Production::alternative.
  std::uint32_t number = 0;
};

struct RuleStatement {
  Name name;
  std::vector<Name> indices;
  std::vector<Alternative> alternatives;
};

struct Definition {
  Name name;
  std::vector<Name> parameters;
  Expr body;
  /// An `input` is a definition with no parameters, to which a self-call can give another value.
  bool is_input = false;
};

/// A directive before its arguments are evaluated.
struct Setting {
  Name keyword;
  Name name;
  std::vector<std::pair<Name, Expr>> arguments;
};

struct File {
  std::vector<RuleStatement> rules;
  std::vector<Definition> definitions;
  std::vector<Setting> settings;
  std::vector<Name> includes;
};

/// Every word in the result is an Op::name or an Op::call, until names are resolved.
File parse_file(const std::shared_ptr<const Source>& source);
Expr parse_expression(const std::shared_ptr<const Source>& source);

/// The rules and definitions of all files. Once names are resolved, a nonterminal is an Op::hole
/// with a `name` and its indices as `args`, and an Op::name is a parameter, a `for` variable, an
/// index or one of kDataLists.
struct Statements {
  std::string file;
  /// In the order of reading.
  std::vector<std::shared_ptr<const Source>> sources;
  std::vector<RuleStatement> rules;
  /// For each nonterminal's name, its positions in `rules`.
  std::map<std::string, std::vector<std::size_t>> rules_of;
  std::map<std::string, Definition> definitions;
  /// The names of the definitions that are inputs, in the order of reading.
  std::vector<std::string> inputs;
  /// Words that nothing declares, and calls of functions that no `def` defines. They are reported
  /// on expansion, when the data and the plugins are known.
  std::vector<Name> unknown_words;
  std::vector<Name> outside_calls;
  /// The nonterminals that the first rule does not lead to.
  std::vector<Name> unreachable;
};

void resolve_names(Statements& statements);

inline constexpr auto kDataLists =
    std::to_array<std::string_view>({"features", "categorical", "numeric", "ordered", "relations"});
inline constexpr auto kBuiltInCalls = std::to_array<std::string_view>(
    {"values", "thresholds", "size", "sum", "min", "max", "count", "filter"});

/// Unless the grammar gives them a meaning of its own. The last two are lists, as kDataLists are.
inline constexpr std::string_view kLeaf = "leaf";
inline constexpr std::string_view kIncomplete = "incomplete";
inline constexpr std::string_view kAlphabet = "alphabet";

/// Unless a definition or a function has the name. The second is a remembered call.
inline constexpr auto kSelfCalls = std::to_array<std::string_view>({"recurse", "recall"});

inline bool is_built_in_word(std::string_view word) {
  return word == "x" || word == "context" || word == "objects" || contains(kDataLists, word);
}

/// From loosest to tightest. `open` forms (`if`, `exists`) run as far to the right as they can.
enum class Level {
  open,
  iff,
  implies,
  disjunction,
  conjunction,
  negation,
  comparison,
  range,
  sum,
  product,
  sign,
  atom
};

struct Operator {
  Op op;
  std::string_view spelling;
  Level level;
};

inline constexpr auto kInfix = std::to_array<Operator>({
    {Op::iff, "<=>", Level::iff},
    {Op::implies, "=>", Level::implies},
    {Op::logical_or, "or", Level::disjunction},
    {Op::logical_xor, "xor", Level::disjunction},
    {Op::logical_and, "and", Level::conjunction},
    {Op::equal, "==", Level::comparison},
    {Op::not_equal, "!=", Level::comparison},
    {Op::less, "<", Level::comparison},
    {Op::less_equal, "<=", Level::comparison},
    {Op::greater, ">", Level::comparison},
    {Op::greater_equal, ">=", Level::comparison},
    {Op::member, "in", Level::comparison},
    {Op::range, "..", Level::range},
    {Op::add, "+", Level::sum},
    {Op::subtract, "-", Level::sum},
    {Op::multiply, "*", Level::product},
    {Op::divide, "/", Level::product},
    {Op::modulo, "%", Level::product},
});
inline constexpr auto kPrefix = std::to_array<Operator>({
    {Op::logical_not, "not", Level::negation},
    {Op::negate, "-", Level::sign},
});
inline constexpr auto kBinders = std::to_array<Operator>({
    {Op::exists, "exists", Level::open},
    {Op::forall, "forall", Level::open},
    {Op::count, "count", Level::atom},
    {Op::sum, "sum", Level::atom},
    {Op::minimum, "min", Level::atom},
    {Op::maximum, "max", Level::atom},
    {Op::map, "map", Level::atom},
    {Op::filter, "filter", Level::atom},
});
/// Parsed as calls, since `min` and `max` with two arguments are ordinary functions.
inline constexpr auto kReductions = std::to_array<Operator>({
    {Op::list_size, "size", Level::atom},
    {Op::list_sum, "sum", Level::atom},
    {Op::list_minimum, "min", Level::atom},
    {Op::list_maximum, "max", Level::atom},
});

/// The entry with a spelling, or for an op; null if there is none.
const Operator* find_operator(std::span<const Operator> table, std::string_view spelling);
const Operator* find_operator(std::span<const Operator> table, Op op);
/// How an operator, binder or reduction is written, for messages.
std::string_view spelling_of(Op op);

inline bool is_chain(Op op) { return op == Op::logical_and || op == Op::logical_or; }
inline bool is_connective(Op op) { return op >= Op::logical_not && op <= Op::iff; }
/// Whether `item` is the `true` of an `and` or the `false` of an `or`.
bool is_neutral(const Expr& item, Op chain);
/// Whether it reads an object, an input or a nonterminal, and so cannot be a constant.
bool varies(const Expr& expr);

Expr literal(Value value, Place place);
/// A copy of one node without its arguments.
Expr head_of(const Expr& expr);

/// A hole is printed as its `name`.
std::string print_expression(const Expr& expr);
/// The same, cut short for a message.
std::string print_briefly(const Expr& expr);
/// `.name`, or `["name"]` if it is no identifier.
std::string print_column(const std::string& name);

}  // namespace gramarye::gram

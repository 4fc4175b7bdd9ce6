// Runs the stages of stages.hpp, with the checks that belong to none of them.
#include <cctype>
#include <ranges>
#include <unordered_set>

#include <fmt/format.h>

#include "grammar/stages.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

using namespace gram;

/// These are for all of a program's runs together.
constexpr std::uint32_t kStochasticSteps = 200'000;

bool is_data_value(const std::string& word, const Vocabulary& vocabulary) {
  return std::ranges::any_of(vocabulary.columns, [&](const ColumnInfo& column) {
    return column.type.kind == Kind::text && column.values &&
           contains(column.values(), text_value(word));
  });
}

std::string hint_for_word(const std::string& word, const Workspace& workspace) {
  if (word == "True" || word == "TRUE") return "write `true`";
  if (word == "False" || word == "FALSE") return "write `false`";
  if (workspace.find_column(word)) {
    return fmt::format("write `x.{0}` for the column's value, or `\"{0}\"` for its name", word);
  }
  if (is_data_value(word, workspace.vocabulary))
    return fmt::format("write text in quotes: `\"{}\"`", word);
  if (workspace.is_function(word)) return fmt::format("call the function, as in `{}(...)`", word);
  std::vector<std::string> names;
  append(names, std::views::keys(workspace.statements.rules_of));
  append(names, std::views::keys(workspace.statements.definitions));
  append(names, kDataLists);
  names.insert(names.end(), {"x", "context", "objects", "true", "false"});
  if (std::string nearest = did_you_mean(word, names); !nearest.empty()) return nearest;
  if (std::isupper(static_cast<unsigned char>(word.front())) != 0) {
    return fmt::format("add a rule `{} -> ...;`", word);
  }
  return fmt::format(
      "write text in quotes, `\"{0}\"`, or bind a variable with `for {0} in ...` or "
      "`exists {0} in ...`",
      word);
}

std::string hint_for_call(const std::string& name, const Workspace& workspace) {
  if (workspace.statements.rules_of.contains(name)) {
    return fmt::format("`{0}` is a nonterminal; indices go in square brackets, as in `{0}[i]`",
                       name);
  }
  if (workspace.find_column(name)) return fmt::format("write `x.{}` for the column", name);
  if (name == "map") return "write `map(y in list: y + 1)`";
  if (name == "fold") return "write `fold(total = 0, y in list: total + y)`";
  std::vector<std::string> names(kBuiltInCalls.begin(), kBuiltInCalls.end());
  for (const auto& entry : workspace.statements.definitions) names.push_back(entry.first);
  for (const FunctionInfo& function : workspace.vocabulary.functions)
    names.push_back(function.name);
  const std::string nearest = did_you_mean(name, names);
  return nearest.empty() ? "define it with `def`, or ask for its plugin with `use`" : nearest;
}

void check_names(Workspace& workspace) {
  const Statements& statements = workspace.statements;
  if (statements.rules.empty()) {
    throw InputError(fmt::format("{}: the grammar has no rules", statements.file),
                     "add one, such as `S -> x[f] == v for f in features, v in values(f);`");
  }
  const RuleStatement& start = statements.rules.front();
  if (!start.indices.empty()) {
    throw InputError(start.name.place,
                     "the first rule gives the start symbol, which takes no index",
                     fmt::format("put a rule such as `Start -> {}[...];` first", start.name.text));
  }
  for (const auto& [name, definition] : statements.definitions) {
    if (!workspace.is_reserved_function(name)) continue;
    throw InputError(definition.name.place, fmt::format("`{}` is already a function", name),
                     "choose another name");
  }
  if (!statements.unknown_words.empty()) {
    const auto& [word, place] = statements.unknown_words.front();
    throw InputError(place, fmt::format("`{}` is not defined", word),
                     hint_for_word(word, workspace));
  }
  for (const auto& [name, place] : statements.outside_calls) {
    if (contains(kBuiltInCalls, name) || contains(kSelfCalls, name) || workspace.is_function(name))
      continue;
    throw InputError(place, fmt::format("there is no function `{}`", name),
                     hint_for_call(name, workspace));
  }
  for (const auto& [name, place] : statements.unreachable) {
    workspace.warn(
        place, fmt::format("`{}` is unreachable from the start symbol `{}`", name, start.name.text),
        "use it or remove it; the first rule gives the start symbol");
  }
}

void check_start(const Nonterminal& start) {
  const Type& type = start.type;
  if (type.kind != Kind::object && type.kind != Kind::opaque) return;
  throw InputError(
      start.place,
      fmt::format("the start symbol `{}` is {}, but a rule must give a Boolean, a number, text or "
                  "a list of those",
                  start.name, with_article(type)),
      type.depth > 0 ? fmt::format("put a rule such as `Start -> x in {};` first", start.name)
                     : "the first rule gives the start symbol");
}

/// Warns of `x.color == "rde"`, which would quietly never hold.
class ValueCheck {
 public:
  explicit ValueCheck(Workspace& workspace) : workspace_(workspace) {}

  void scan(const Expr& expr) {
    if (expr.op == Op::equal || expr.op == Op::not_equal) {
      check(expr.args[0], expr.args[1]);
      check(expr.args[1], expr.args[0]);
    }
    for (const Expr& arg : expr.args) scan(arg);
  }

 private:
  void check(const Expr& column, const Expr& value) {
    if (column.op != Op::column || value.op != Op::literal) return;
    const ColumnInfo& info = workspace_.vocabulary.columns[column.index];
    if (!info.categorical || !info.values || info.type.kind == Kind::boolean) return;
    const std::vector<Value>& items =
        workspace_.column_list("values", column.index, column.place).items;
    const auto [entry, is_new] = spellings_.try_emplace(column.index);
    for (std::size_t i = 0; is_new && i < items.size(); ++i)
      entry->second.insert(to_string(items[i]));
    const std::string spelling = to_string(value.value);
    if (entry->second.contains(spelling) || !workspace_.would_warn(value.place)) return;

    const std::string nearest =
        info.type.kind == Kind::text
            ? did_you_mean(value.value.text, transformed(items, &Value::text))
            : "";
    const std::string name = to_string(text_value(info.name));
    workspace_.warn(
        value.place, fmt::format("the column {} never has the value {}", name, spelling),
        nearest.empty() ? fmt::format("`values({})` lists those that it has", name) : nearest);
  }

  Workspace& workspace_;
  std::map<std::uint32_t, std::unordered_set<std::string>> spellings_;
};

}  // namespace

Expansion expand(const Document& document, const Vocabulary& vocabulary) {
  Workspace workspace(*document.statements, vocabulary);
  check_names(workspace);
  Grammar grammar = instantiate(workspace);
  prune(grammar, workspace);
  FreeVariables free = find_free_variables(grammar, workspace);
  std::vector<std::vector<Expr>> repeated;
  repeated.reserve(grammar.productions.size());
  for (Production& production : grammar.productions) {
    repeated.push_back(inline_definitions(production, free, workspace));
  }
  check_lexicons(grammar);
  infer_types(grammar, free, workspace);
  grammar.limits = document.limits;
  find_random_choices(grammar, repeated, workspace);
  if (grammar.limits.steps == 0) {
    grammar.limits.steps = grammar.stochastic ? kStochasticSteps : ProgramLimits().steps;
  }
  number_variables(grammar, free);
  check_start(grammar.nonterminals[kStart]);
  widen_arithmetic(grammar, vocabulary);
  ValueCheck values(workspace);
  for (const Production& production : grammar.productions) values.scan(production.meaning);
  return {std::move(grammar), workspace.take_warnings()};
}

}  // namespace gramarye

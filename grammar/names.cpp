// Decides once what every word refers to. This needs no data, so it covers rules that are never
// expanded too, and the later stages need track only the scopes of binders.
#include <set>
#include <utility>

#include <fmt/format.h>

#include "grammar/limits.hpp"
#include "grammar/syntax.hpp"

namespace gramarye::gram {
namespace {

std::optional<Op> object_word(std::string_view word) {
  if (word == "x") return Op::self;
  if (word == "context") return Op::context;
  if (word == "objects") return Op::objects;
  return std::nullopt;
}

[[noreturn]] void refuse_name(const Place& place, std::string_view why) {
  throw InputError(place, why, "choose another name");
}

void refuse_built_in(const Name& name) {
  if (!is_built_in_word(name.text)) return;
  refuse_name(name.place, fmt::format("`{}` already has a meaning in the language", name.text));
}

/// The nonterminals or definitions that each one mentions.
using Mentions = std::map<std::string, std::vector<Name>>;

class Resolver {
 public:
  explicit Resolver(Statements& statements) : statements_(statements) {}

  void run() {
    for (auto& [name, definition] : statements_.definitions) resolve(definition);
    for (const auto& [name, definition] : statements_.definitions)
      refuse_recursion(definition.name);
    for (RuleStatement& rule : statements_.rules) resolve(rule);
    std::erase_if(statements_.unknown_words,
                  [&](const Name& word) { return passed_down_.contains(word.text); });
    for (Expr* word : yielding_words_) {
      if (passed_down_.contains(word->name)) word->op = Op::variable;
    }
    statements_.unknown_words.insert(statements_.unknown_words.begin(), unknown_in_defs_.begin(),
                                     unknown_in_defs_.end());
    if (!statements_.rules.empty()) find_unreachable();
  }

 private:
  void declare(const Name& name) {
    if (!(in_definition_ && name.text == "x")) refuse_built_in(name);
    if (contains(scope_, std::pair(name.text, Op::name))) {
      refuse_name(name.place, fmt::format("`{}` is declared twice here", name.text));
    }
    scope_.emplace_back(name.text, Op::name);
  }

  void resolve(Definition& definition) {
    const Name& name = definition.name;
    refuse_built_in(name);
    if (contains(kBuiltInCalls, name.text) || statements_.rules_of.contains(name.text)) {
      refuse_name(name.place,
                  fmt::format("`{}` is already a {}", name.text,
                              contains(kBuiltInCalls, name.text) ? "function" : "nonterminal"));
    }
    in_definition_ = true;
    owner_ = name.text;
    scope_.clear();
    for (const Name& parameter : definition.parameters) declare(parameter);
    resolve(definition.body);
  }

  void resolve(RuleStatement& rule) {
    refuse_built_in(rule.name);
    check_indices(rule.name, rule.indices.size());
    in_definition_ = false;
    owner_ = rule.name.text;
    scope_.clear();
    for (const Name& index : rule.indices) declare(index);
    for (Alternative& alternative : rule.alternatives) {
      for (Loop& loop : alternative.loops) {
        resolve(loop.list);
        declare(loop.variable);
      }
      if (alternative.body.op == Op::lexicon) {
        resolve_lexicon(alternative.body);
      } else {
        resolve(alternative.body);
      }
      if (alternative.condition) resolve(*alternative.condition);
      if (alternative.weight) resolve(*alternative.weight);
      scope_.resize(rule.indices.size());
    }
  }

  void resolve(Expr& expr) {
    if (expr.op == Op::name) return resolve_word(expr);
    if (expr.op == Op::lexicon) {
      throw InputError(expr.place, "a lexicon must be a whole alternative of the first rule",
                       "put whatever is done with its value inside each of its rules");
    }
    if (is_binder(expr.op)) return resolve_binder(expr);
    if (expr.op == Op::subscript && is_nonterminal(expr.args[0]) &&
        (expr.args.size() > 2 || !indices_of(expr.args[0].name).empty())) {
      expr.name = expr.args[0].name;
      expr.args.erase(expr.args.begin());
      make_hole(expr);
    }
    if (expr.op == Op::call) resolve_call(expr);
    for (Expr& arg : expr.args) resolve(arg);
  }

  void resolve_lexicon(Expr& lexicon) {
    const bool loops = !lexicon.name.empty();
    const std::span<Expr> parts = lexicon.args;
    const std::size_t outside = loops ? 2 : 1;
    for (Expr& part : parts.last(outside)) resolve(part);
    if (loops) declare({lexicon.name, lexicon.place});
    for (Expr& part : parts.first(parts.size() - outside)) resolve(part);
    if (loops) scope_.pop_back();
  }

  [[nodiscard]] std::optional<Op> local(const std::string& word) const {
    const auto found = std::find_if(scope_.rbegin(), scope_.rend(),
                                    [&](const auto& entry) { return entry.first == word; });
    return found != scope_.rend() ? std::optional(found->second) : std::nullopt;
  }

  [[nodiscard]] bool is_nonterminal(const Expr& expr) const {
    return expr.op == Op::name && !local(expr.name) && statements_.rules_of.contains(expr.name);
  }

  [[nodiscard]] const std::vector<Name>& indices_of(const std::string& nonterminal) const {
    return statements_.rules[statements_.rules_of.at(nonterminal).front()].indices;
  }

  void resolve_word(Expr& expr) {
    if (const auto op = local(expr.name)) {
      expr.op = *op;
    } else if (const auto object = object_word(expr.name)) {
      expr.op = *object;
    } else if (is_nonterminal(expr)) {
      make_hole(expr);
    } else if (statements_.definitions.contains(expr.name)) {
      expr.op = Op::call;
      resolve_call(expr);
    } else if (expr.name == kLeaf || expr.name == kIncomplete || expr.name == kAlphabet) {
      if (expr.name == kLeaf) expr.op = Op::leaf;
      if (!in_definition_) yielding_words_.push_back(&expr);
    } else if (!contains(kDataLists, expr.name)) {
      expr.op = Op::variable;
      (in_definition_ ? unknown_in_defs_ : statements_.unknown_words)
          .push_back({expr.name, expr.place});
    }
  }

  void resolve_binder(Expr& binder) {
    refuse_built_in({binder.name, binder.place});
    resolve(binder.args[0]);
    scope_.emplace_back(binder.name, Op::variable);
    resolve(binder.args[1]);
    scope_.pop_back();
    if (!mentions(binder.args[1], Op::hole)) return;
    // Below a hole the word would mean the nonterminal or definition, yet print as the variable.
    if (statements_.rules_of.contains(binder.name) ||
        statements_.definitions.contains(binder.name)) {
      refuse_name(binder.place,
                  fmt::format("the variable `{}` has the name of a rule or `def`", binder.name));
    }
    passed_down_.insert(binder.name);
  }

  void resolve_call(Expr& call) {
    const auto found = statements_.definitions.find(call.name);
    if (found == statements_.definitions.end()) {
      statements_.outside_calls.push_back({call.name, call.place});
      return;
    }
    const std::size_t wanted = found->second.parameters.size();
    if (call.args.size() != wanted) {
      throw InputError(call.place,
                       fmt::format("`{}` takes {} argument{}, but has {} here", call.name, wanted,
                                   wanted == 1 ? "" : "s", call.args.size()),
                       fmt::format("write `{}({})`", call.name, listed(found->second.parameters)));
    }
    if (in_definition_) calls_[owner_].push_back({call.name, call.place});
    if (!found->second.is_input) return;
    const std::vector<std::string>& inputs = statements_.inputs;
    call.op = Op::input;
    call.index = static_cast<std::uint32_t>(std::ranges::find(inputs, call.name) - inputs.begin());
  }

  void make_hole(Expr& expr) {
    if (in_definition_) {
      throw InputError(expr.place,
                       fmt::format("a `def` cannot use the nonterminal `{}`", expr.name),
                       "add a parameter, and pass the nonterminal as an argument");
    }
    expr.op = Op::hole;
    check_indices({expr.name, expr.place}, expr.args.size());
    uses_[owner_].push_back({expr.name, expr.place});
  }

  static std::string listed(const std::vector<Name>& names) {
    return fmt::to_string(fmt::join(transformed(names, &Name::text), ", "));
  }

  void check_indices(const Name& use, std::size_t count) const {
    const auto& indices = indices_of(use.text);
    if (count == indices.size()) return;
    throw InputError(use.place,
                     fmt::format("`{}` takes {} {}, but has {} here", use.text, indices.size(),
                                 indices.size() == 1 ? "index" : "indices", count),
                     indices.empty() ? fmt::format("write `{}`", use.text)
                                     : fmt::format("write `{}[{}]`", use.text, listed(indices)));
  }

  void refuse_recursion(const Name& call) {
    if (finished_.contains(call.text)) return;
    if (const auto loop = std::ranges::find(route_, call.text); loop != route_.end()) {
      throw InputError(call.place,
                       fmt::format("`{0}` calls itself: {1} -> {0}", call.text,
                                   fmt::join(loop, route_.end(), " -> ")),
                       "a `def` cannot be recursive; a rule can call itself with `recurse`");
    }
    limits::check(route_.size() + 1, limits::kInlinedNesting, call.place,
                  "definitions are nested more than {} deep");
    route_.push_back(call.text);
    for (const Name& callee : calls_[call.text]) refuse_recursion(callee);
    route_.pop_back();
    finished_.insert(call.text);
  }

  void find_unreachable() {
    std::vector<std::string> pending{statements_.rules.front().name.text};
    std::set<std::string> seen{pending.front()};
    while (!pending.empty()) {
      const std::vector<Name>& uses = uses_[pending.back()];
      pending.pop_back();
      for (const Name& use : uses) {
        if (seen.insert(use.text).second) pending.push_back(use.text);
      }
    }
    for (const RuleStatement& rule : statements_.rules) {
      if (seen.insert(rule.name.text).second) statements_.unreachable.push_back(rule.name);
    }
  }

  Statements& statements_;
  bool in_definition_ = false;
  std::string owner_;
  std::vector<std::pair<std::string, Op>> scope_;
  /// The variables of binders that have a hole in their body.
  std::set<std::string> passed_down_;
  /// Built-in words that such a variable may yet claim.
  std::vector<Expr*> yielding_words_;
  std::vector<Name> unknown_in_defs_;
  Mentions uses_;
  Mentions calls_;
  std::vector<std::string> route_;
  std::set<std::string> finished_;
};

}  // namespace

void resolve_names(Statements& statements) {
  for (std::size_t i = 0; i < statements.rules.size(); ++i) {
    statements.rules_of[statements.rules[i].name.text].push_back(i);
  }
  Resolver(statements).run();
}

}  // namespace gramarye::gram

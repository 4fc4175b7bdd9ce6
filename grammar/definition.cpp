// A learned rule as a file of definitions. In `def dax(x) = ...` the parameter hides the object
// only in dax's own text, so each definition that uses the object without taking it as a parameter
// is copied with `x` as a first parameter; otherwise `dax(y)` would be partly about x.
#include <map>
#include <set>

#include <fmt/format.h>

#include "grammar/formula.hpp"
#include "grammar/lexer.hpp"
#include "grammar/syntax.hpp"

namespace gramarye {
namespace {

using namespace gram;

class Exporter {
 public:
  Exporter(const Statements& statements, std::string_view rule)
      : statements_(statements), rule_(rule) {}

  /// Makes an expression call the exported copies of its definitions, with the object named
  /// `object`. Returns whether the expression uses the object.
  bool rewrite(Expr& expr, const std::string& object) {
    bool uses_object = expr.op == Op::self;
    if (uses_object) expr.name = object;
    for (Expr& arg : expr.args) uses_object = rewrite(arg, object) || uses_object;
    const auto found = statements_.definitions.find(expr.name);
    if (found == statements_.definitions.end()) return uses_object;
    if (found->second.is_input && (expr.op == Op::input || expr.op == Op::name)) expr.op = Op::call;
    if (expr.op != Op::call) return uses_object;
    const Exported& exported = add(found->second);
    expr.name = exported.name;
    if (exported.takes_object)
      expr.args.insert(expr.args.begin(), {.op = Op::self, .name = object});
    return uses_object || exported.takes_object;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  struct Exported {
    std::string name;
    bool takes_object = false;
  };

  const Exported& add(const Definition& definition) {
    const std::string& name = definition.name.text;
    if (const auto known = exported_.find(name); known != exported_.end()) return known->second;
    std::vector<std::string> parameters = transformed(definition.parameters, &Name::text);
    std::string object = "x";
    while (contains(parameters, object) || binds(definition.body, object)) object += '_';
    Expr body = definition.body;
    Exported exported{name, rewrite(body, object)};
    if (exported.takes_object) parameters.insert(parameters.begin(), object);
    // An unchanged definition keeps its name, since the next grammar may repeat it.
    if (exported.takes_object || name == rule_ ||
        print_expression(body) != print_expression(definition.body)) {
      exported.name = fmt::format("{}_{}", rule_, name);
      while (statements_.definitions.contains(exported.name) ||
             !taken_.insert(exported.name).second) {
        exported.name += '_';
      }
    }
    text_ += fmt::format("def {}({}) = {};\n", exported.name, fmt::join(parameters, ", "),
                         print_expression(body));
    return exported_[name] = exported;
  }

  static bool binds(const Expr& expr, const std::string& name) {
    return (is_binder(expr.op) && expr.name == name) ||
           std::ranges::any_of(expr.args, [&](const Expr& arg) { return binds(arg, name); });
  }

  const Statements& statements_;
  std::string_view rule_;
  std::map<std::string, Exported> exported_;
  std::set<std::string> taken_;
  std::string text_;
};

std::string print_use(const Directive& use) {
  std::string arguments;
  for (const Argument& argument : use.arguments) {
    arguments += fmt::format("{}{} = {}", arguments.empty() ? "(" : ", ", argument.name,
                             to_string(argument.value));
  }
  return fmt::format("use {}{}{};\n", use.name, arguments, arguments.empty() ? "" : ")");
}

}  // namespace

std::string print_definition(const Document& document, const Grammar& grammar,
                             std::span<const ProductionId> derivation, std::string_view name) {
  if (!is_identifier(name) || is_built_in_word(name) || contains(kBuiltInCalls, name)) {
    throw InputError(fmt::format("{} cannot name a rule", to_string(text_value(std::string(name)))),
                     "use letters, digits and `_`, and no word of the language itself");
  }
  if (uses(grammar, Op::lexicon)) {
    throw InputError("a rule is saved as a `def`, which cannot hold a lexicon",
                     "save the whole run instead, to apply it with `gramarye predict`");
  }
  if (uses(grammar, Op::recurse)) {
    throw InputError("a rule is saved as a `def`, which cannot call itself as this grammar's can",
                     "save the whole run instead, to apply it with `gramarye predict`");
  }
  // Reading the formula back also shows that the file will load.
  Expr formula =
      parse_expression(checked_source({"the rule", print_tidy_formula(grammar, derivation)}));
  Exporter exporter(*document.statements, name);
  exporter.rewrite(formula, "x");
  std::string text;
  for (const Directive& use : document.uses) text += print_use(use);
  return fmt::format("{}{}def {}(x) = {};\n", text, exporter.text(), name,
                     print_expression(formula));
}

}  // namespace gramarye

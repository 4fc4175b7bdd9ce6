// Reads a file and its includes. The first rule, prior and likelihood that are read take effect,
// and each file is read before those that it includes, so the main file decides them.
#include <limits>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "grammar/constants.hpp"
#include "grammar/lexer.hpp"
#include "grammar/limits.hpp"

namespace gramarye {
namespace {

using namespace gram;

void read_bare_words(Expr& expr) {
  if (expr.op == Op::name) {
    expr = literal(expr.name == "inf" ? number_value(std::numeric_limits<double>::infinity())
                                      : text_value(expr.name),
                   expr.place);
  }
  if (expr.op == Op::call || expr.op == Op::column || is_binder(expr.op)) {
    throw InputError(expr.place, "an argument must be a plain constant",
                     "write a number, a word, a list, or text in double quotes");
  }
  for (Expr& arg : expr.args) read_bare_words(arg);
}

bool same_definition(const Definition& a, const Definition& b) {
  return a.is_input == b.is_input &&
         std::ranges::equal(a.parameters, b.parameters, {}, &Name::text, &Name::text) &&
         print_expression(a.body) == print_expression(b.body);
}

ProgramLimits read_limits(const Directive& directive) {
  struct Limit {
    std::string name;
    std::uint32_t ProgramLimits::* member;
    double most;
  };
  const std::array<Limit, 4> known = {{{"steps", &ProgramLimits::steps, 10'000'000},
                                       {"depth", &ProgramLimits::depth, 100'000},
                                       {"length", &ProgramLimits::length, 100'000},
                                       {"outputs", &ProgramLimits::outputs, 1'000'000}}};
  ProgramLimits read = Document().limits;
  for (const auto& [name, value, place] : directive.arguments) {
    if (name == "probability") {
      if (!is_number(value.type) || !(value.number >= 1e-100 && value.number <= 1)) {
        throw InputError(place, "`probability` must be a number from 1e-100 to 1");
      }
      read.probability = value.number;
      continue;
    }
    const auto* const limit = std::ranges::find(known, name, &Limit::name);
    if (limit == known.end()) {
      throw InputError(place, fmt::format("there is no limit `{}`", name),
                       "the limits are `steps`, `depth`, `length`, `probability` and `outputs`");
    }
    if (!is_a(value.type, Kind::integer) || value.number < 1 || value.number > limit->most) {
      throw InputError(
          place, fmt::format("`{}` must be a whole number from 1 to {:.0f}", name, limit->most));
    }
    read.*limit->member = static_cast<std::uint32_t>(value.number);
  }
  return read;
}

/// Evaluates the arguments of directives, which can refer to nothing.
class PlainConstants {
 public:
  Value evaluate(Expr expr) {
    read_bare_words(expr);
    return interpreter_.evaluate(expr, nullptr);
  }

 private:
  Statements statements_;
  Vocabulary vocabulary_;
  Workspace workspace_{statements_, vocabulary_};
  Interpreter interpreter_{workspace_};
};

class DocumentReader {
 public:
  explicit DocumentReader(const Includer& includer) : includer_(includer) {}

  Document run(Source source) {
    statements_->file = source.name;
    add_file(std::move(source));
    resolve_names(*statements_);
    document_.statements = statements_;
    if (limits_) document_.limits = read_limits(*limits_);
    return std::move(document_);
  }

 private:
  void add_file(Source text) {
    const auto source = checked_source(std::move(text));
    bytes_ += source->text.size();
    seen_.insert(source->name);
    statements_->sources.push_back(source);
    File file = parse_file(source);
    for (RuleStatement& rule : file.rules) {
      for (Alternative& alternative : rule.alternatives) alternative.number = alternatives_++;
    }
    std::ranges::move(file.rules, std::back_inserter(statements_->rules));
    for (Definition& definition : file.definitions) define(std::move(definition));
    apply(file.settings);
    route_.push_back(source->name);
    for (const Name& path : file.includes) include(path, *source);
    route_.pop_back();
  }

  [[nodiscard]] Source fetch(const Name& path, const Source& from) const {
    if (!includer_) throw InputError(path.place, "no file can be included here");
    try {
      return includer_(path.text, from);
    } catch (const InputError& error) {
      // The includer's error has the cause but no place, so it is thrown again with the place of
      // the `include`.
      constexpr std::string_view kHint = "\nhint: ";
      const std::string_view message = error.what();
      const std::size_t split = message.find(kHint);
      throw InputError(path.place, message.substr(0, split),
                       split == std::string_view::npos ? "" : message.substr(split + kHint.size()));
    }
  }

  void include(const Name& path, const Source& from) {
    limits::check(++includes_, limits::kIncludes, path.place, "more than {} includes");
    limits::check(route_.size(), limits::kIncludeDepth, path.place,
                  "more than {} levels of includes");
    Source source = fetch(path, from);
    if (const auto loop = std::ranges::find(route_, source.name); loop != route_.end()) {
      throw InputError(path.place,
                       fmt::format("{0} includes itself: {1} -> {0}", source.name,
                                   fmt::join(loop, route_.end(), " -> ")),
                       "remove one of these includes");
    }
    if (seen_.contains(source.name)) return;
    limits::check(bytes_ + source.text.size(), limits::kTextBytes, path.place,
                  "more than {} bytes in a grammar and its includes");
    add_file(std::move(source));
  }

  void define(Definition definition) {
    const Name name = definition.name;
    const auto earlier = statements_->definitions.find(name.text);
    if (earlier == statements_->definitions.end()) {
      if (definition.is_input) statements_->inputs.push_back(name.text);
      statements_->definitions.emplace(name.text, std::move(definition));
    } else if (!same_definition(earlier->second, definition)) {
      throw InputError(name.place, fmt::format("`{}` has two different definitions", name.text),
                       "rename one; " + describe(earlier->second.name.place, "the other is here"));
    }
  }

  Directive evaluate(const Setting& setting) {
    Directive directive{.name = setting.name.text, .place = setting.name.place};
    for (const auto& [name, value] : setting.arguments) {
      if (contains(directive.arguments, name.text, &Argument::name)) {
        throw InputError(name.place, fmt::format("`{}` is given twice", name.text), "remove one");
      }
      directive.arguments.push_back({name.text, constants_.evaluate(value), name.place});
    }
    return directive;
  }

  void use(Directive plugin) {
    const auto same = [&](const Directive& other) {
      return plugin.name == other.name && plugin.arguments == other.arguments;
    };
    if (std::ranges::any_of(document_.uses, same)) return;
    limits::check(document_.uses.size() + 1, limits::kIncludes, plugin.place,
                  "more than {} plugins");
    document_.uses.push_back(std::move(plugin));
  }

  void apply(const std::vector<Setting>& settings) {
    std::set<std::string> stated;
    for (const Setting& setting : settings) {
      const auto& [keyword, place] = setting.keyword;
      Directive directive = evaluate(setting);
      if (keyword == "use") {
        use(std::move(directive));
        continue;
      }
      if (!stated.insert(keyword).second) {
        throw InputError(place, fmt::format("this file already has a `{}`", keyword), "remove one");
      }
      auto& slot = keyword == "prior"    ? document_.prior
                   : keyword == "limits" ? limits_
                                         : document_.likelihood;
      if (!slot) slot = std::move(directive);
    }
  }

  const Includer& includer_;
  Document document_;
  std::optional<Directive> limits_;
  std::shared_ptr<Statements> statements_ = std::make_shared<Statements>();
  PlainConstants constants_;
  std::set<std::string> seen_;
  std::vector<std::string> route_;
  std::size_t bytes_ = 0;
  std::size_t includes_ = 0;
  std::uint32_t alternatives_ = 0;
};

}  // namespace

Document read_document(Source source, const Includer& includer) {
  return DocumentReader(includer).run(std::move(source));
}

Value parse_constant(const std::string& text) {
  const auto source = checked_source({"the value", text});
  try {
    return PlainConstants().evaluate(parse_expression(source));
  } catch (const InputError&) {
    // A shell has already taken the quotes from a path or a phrase.
    if (text.empty() || text.front() == '"' || text.front() == '[') throw;
    return text_value(text);
  }
}

}  // namespace gramarye

#include "grammar/builder.hpp"

#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "grammar/limits.hpp"
#include "grammar/option.hpp"
#include "grammar/utf8.hpp"

namespace gramarye::gram {
namespace {

template <class Item>
Item pop(std::vector<Item>& stack) {
  Item top = std::move(stack.back());
  stack.pop_back();
  return top;
}

void check_nesting(std::size_t depth, const Place& place) {
  limits::check(depth, limits::kNesting, place, "this is nested more than {} deep",
                "each bracket and operator is a level, but a chain of `and` or `or` is one");
}

/// The fix for a token that is often written where it cannot stand, or nothing.
std::string fix_for(const Token& found, std::string_view wanted) {
  const std::string& spelling = found.spelling;
  if (wanted == "`->`") return "a rule is written `S -> a | b;`";
  if (wanted == "`=`") return "write `def name(a, b) = ...;`, or an argument as `name = value`";
  if (wanted == "an index's name") return "write a special case as `F[i] -> ... if i == 0`";
  if (wanted == "a plugin's name")
    return fmt::format("write `use name;`: a path goes after {}", option::kPlugin);
  if (wanted == "an argument's name") return "arguments are named, as in `outlier(b = 1)`";
  if (wanted == "a column's name") return "write any other name as `x[\"name\"]`";
  if (wanted == kColonOfEntry || wanted == kBracketOfLexicon) {
    return R"(write a list as `[a, b]`, and a lexicon as `{"one": S, "two": S}[word]`)";
  }
  if (found.kind == TokenKind::text) return {};
  if (wanted == "`,`") return "write `fold(total = 0, y in list: total + y)`";
  if (wanted == "`]`" && spelling == ":") return "write a slice as `L[1..3]`, both ends included";
  if (spelling == "=") return "write `==` to compare";
  if (spelling == "->") return "write `=>` for implication; a new rule needs a `;` before it";
  if (spelling == "not") return "write `a and not b`, or `not a in list`";
  if (spelling == "|" && wanted.starts_with('`')) {
    return "`|` separates whole alternatives; write `or`, or give the choice a nonterminal";
  }
  if (spelling == "for" || spelling == "if" || spelling == "@") {
    return "an alternative is written `expression for ... if ... @ weight`, in that order, and "
           "several loops as `for a in A, b in B`";
  }
  const std::string lower = fold_case(spelling);
  if (found.kind == TokenKind::word && !is_identifier(lower))
    return fmt::format("write `{}`", lower);
  return {};
}

}  // namespace

Builder::Builder(std::shared_ptr<const Source> source, const Token* first)
    : source_(std::move(source)), first_(first), next_(first) {}

Place Builder::place_of(const Token& token) const { return {source_, token.offset, token.length}; }

Place Builder::place_from(std::size_t offset) const {
  return {source_, offset, last().offset + last().length - offset};
}

Name Builder::name_of(const Token& token) const { return {token.spelling, place_of(token)}; }

void Builder::fail_expecting(std::string_view wanted) const {
  const Token& found = *next_;
  const bool ended = found.kind == TokenKind::end;
  const std::size_t gap = next_ == first_ ? 0 : last().offset + last().length;
  const Place after{source_, gap, 1};
  std::string hint = fix_for(found, wanted);
  if (wanted == "`;`" && hint.empty()) {
    if (ended || source_->text.find('\n', gap) < found.offset || next_[1].spelling == "->") {
      throw InputError(after, "missing `;`",
                       "a statement ends in `;`, and alternatives are separated by `|`");
    }
    hint = "is an operator such as `and` missing, or a `|` between alternatives?";
  }
  if (ended) throw InputError(after, fmt::format("expected {}, but the text ends", wanted), hint);
  const std::string shown = found.kind == TokenKind::text ? "text" : '`' + found.spelling + '`';
  throw InputError(place_of(found), fmt::format("expected {}, but found {}", wanted, shown), hint);
}

/// Replaces the top operands by `head` applied to them.
void Builder::combine(Expr head, std::size_t operands) {
  std::size_t height = 0;
  head.args.reserve(operands);
  for (Operand& operand : std::span(operands_).last(operands)) {
    height = std::max(height, operand.height);
    head.args.push_back(std::move(operand.expr));
  }
  check_nesting(height + 1, head.place);
  operands_.resize(operands_.size() - operands);
  operands_.push_back({std::move(head), height + 1});
}

/// Moves the top operand into the chain below it, which therefore grows wider and no deeper.
void Builder::extend_chain() {
  Operand item = pop(operands_);
  Operand& chain = operands_.back();
  chain.expr.place.length =
      item.expr.place.offset + item.expr.place.length - chain.expr.place.offset;
  if (item.expr.op == chain.expr.op) {
    std::ranges::move(item.expr.args, std::back_inserter(chain.expr.args));
    chain.height = std::max(chain.height, item.height);
  } else {
    chain.expr.args.push_back(std::move(item.expr));
    chain.height = std::max(chain.height, item.height + 1);
  }
  check_nesting(chain.height, chain.expr.place);
}

void Builder::apply_waiting() {
  const auto [entry, token] = pop(waiting_);
  const bool unary = find_operator(kPrefix, entry->op) != nullptr;
  const Expr& left = operands_[operands_.size() - (unary ? 1 : 2)].expr;
  const Place& right = operands_.back().expr.place;
  const std::size_t start = unary ? token->offset : left.place.offset;
  Expr head{.op = entry->op, .place = {source_, start, right.offset + right.length - start}};
  if (!is_chain(entry->op)) return combine(std::move(head), unary ? 1 : 2);
  if (left.op != entry->op) {
    Operand item = pop(operands_);
    combine(std::move(head), 1);
    operands_.push_back(std::move(item));
  }
  extend_chain();
}

void Builder::open_expression() {
  operator_bases_.push_back(waiting_.size());
  check_nesting(operator_bases_.size(), place_of(*next_));
}

void Builder::close_expression() {
  while (waiting_.size() > operator_bases_.back()) apply_waiting();
  operator_bases_.pop_back();
}

void Builder::prefix() {
  waiting_.push_back({find_operator(kPrefix, last().spelling), &last()});
  check_nesting(waiting_.size() - operator_bases_.back(), place_of(last()));
}

void Builder::infix() {
  const Operator* entry = find_operator(kInfix, last().spelling);
  while (waiting_.size() > operator_bases_.back() && waiting_.back().entry->level >= entry->level) {
    const Operator& earlier = *waiting_.back().entry;
    if (earlier.level == entry->level) {
      if (entry->level == Level::implies) break;
      if (entry->level == Level::range) {
        throw InputError(place_of(last()), "a range has two ends", "write `1..10`");
      }
      if (entry->level == Level::comparison) {
        throw InputError(
            place_of(last()), "comparisons cannot be chained",
            fmt::format("write `a {} b and b {} c`", earlier.spelling, entry->spelling));
      }
    }
    apply_waiting();
  }
  waiting_.push_back({entry, &last()});
  check_nesting(waiting_.size() - operator_bases_.back(), place_of(last()));
}

void Builder::constant() {
  const std::string& spelling = last().spelling;
  Value value = boolean_value(spelling == "true");
  if (last().kind == TokenKind::text) value = text_value(spelling);
  if (last().kind == TokenKind::number) {
    double number = 0;
    if (std::from_chars(spelling.data(), spelling.data() + spelling.size(), number).ec !=
        std::errc()) {
      throw InputError(place_of(last()), "this number is out of range",
                       "sizes run from about 1e-308 to 1e308");
    }
    value = number_value(number);
  }
  operands_.push_back({literal(std::move(value), place_of(last()))});
}

void Builder::column() {
  const Place place = place_from(operands_.back().expr.place.offset);
  combine({.op = Op::column, .name = last().spelling, .place = place}, 1);
}

void Builder::begin() { forms_.push_back({&last(), operands_.size()}); }

void Builder::finish(Op op, std::string name) {
  const Form form = pop(forms_);
  combine({.op = op, .name = std::move(name), .place = place_from(form.first->offset)},
          operands_.size() - form.operands);
}

void Builder::brackets() { operands_.back().expr.place = place_from(pop(forms_).first->offset); }

void Builder::list() { finish(Op::list); }
void Builder::conditional() { finish(Op::conditional); }
void Builder::call() { finish(Op::call, forms_.back().first->spelling); }
void Builder::word() { finish(Op::name, last().spelling); }

void Builder::binder() {
  const Token* first = forms_.back().first;
  const Operator* entry = find_operator(kBinders, first->spelling);
  finish(entry->op, first[entry->level == Level::open ? 1 : 2].spelling);
}

void Builder::fold() {
  finish(Op::fold_step, forms_.back().first[1].spelling);
  finish(Op::fold, forms_.back().first[2].spelling);
}

void Builder::entry_variable() { forms_.back().variable = last().spelling; }
void Builder::lexicon() { finish(Op::lexicon, forms_.back().variable); }

void Builder::subscript() {
  const std::size_t base = pop(forms_).operands - 1;
  combine({.op = Op::subscript, .place = place_from(operands_[base].expr.place.offset)},
          operands_.size() - base);
}

Expr Builder::take_expression() { return pop(operands_).expr; }

void Builder::declare() {
  declared_.push_back(name_of(last()));
  check_nesting(declared_.size(), place_of(last()));
}

void Builder::include() { file_.includes.push_back(name_of(last())); }

void Builder::setting() {
  // `limits` names nothing, so it is its own name.
  const bool named = &last() != first_ && next_[-2].spelling != ";";
  file_.settings.push_back({name_of(named ? next_[-2] : last()), name_of(last())});
}

void Builder::argument() {
  auto& arguments = file_.settings.back().arguments;
  arguments.emplace_back(pop(declared_), take_expression());
  check_nesting(arguments.size(), arguments.back().first.place);
}

void Builder::definition() {
  file_.definitions.push_back(
      {declared_.front(), {declared_.begin() + 1, declared_.end()}, take_expression()});
  declared_.clear();
}

void Builder::input() {
  definition();
  file_.definitions.back().is_input = true;
}

void Builder::rule() {
  file_.rules.push_back({declared_.front(), {declared_.begin() + 1, declared_.end()}});
  declared_.clear();
}

void Builder::alternative() { file_.rules.back().alternatives.push_back({take_expression()}); }

void Builder::loop() {
  current().loops.push_back({pop(declared_), take_expression()});
  check_nesting(current().loops.size(), current().loops.back().variable.place);
}

void Builder::condition() { current().condition = take_expression(); }
void Builder::weight() { current().weight = take_expression(); }

}  // namespace gramarye::gram

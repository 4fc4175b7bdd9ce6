// The syntax of .gram files, as a Boost.Spirit X3 grammar over tokens. No parser has an attribute:
// actions call a Builder instead, which keeps this file quick to compile. Actions cannot be undone,
// so once an alternative has run one, whatever it goes on to need must match or fail the parse.
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/with.hpp>
#include <boost/spirit/home/x3/nonterminal/rule.hpp>
#include <boost/spirit/home/x3/operator.hpp>

#include "grammar/builder.hpp"

namespace gramarye::gram {
namespace {

namespace x3 = boost::spirit::x3;

/// Matches one token by its spelling, or by a test.
struct Is : x3::parser<Is> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Is(std::string_view wanted) : spelling(wanted) {}
  constexpr explicit Is(bool (*wanted)(const Token&)) : test(wanted) {}

  bool parse(const Token*& next, const Token* /*end*/, const auto&... /*unused*/) const {
    const bool matches =
        test != nullptr ? test(*next) : next->kind != TokenKind::text && next->spelling == spelling;
    if (matches) ++next;
    return matches;
  }

  std::string_view spelling;
  bool (*test)(const Token&) = nullptr;
};

/// Reads nothing, and runs an action or reports what was wanted.
struct Do : x3::parser<Do> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Do(void (Builder::*run)()) : action(run) {}
  constexpr explicit Do(std::string_view missing) : wanted(missing) {}

  bool parse(const Token*& next, const Token* /*end*/, const auto& context,
             const auto&... /*unused*/) const {
    Builder& builder = x3::get<Builder>(context);
    builder.move_to(next);
    if (action == nullptr) builder.fail_expecting(wanted);
    (builder.*action)();
    return true;
  }

  void (Builder::*action)() = nullptr;
  std::string_view wanted;
};

constexpr auto need(const auto& parser, std::string_view wanted) { return parser | Do(wanted); }

/// Takes a symbol in backquotes, as the message shows it.
constexpr auto need(std::string_view quoted) {
  return need(Is(quoted.substr(1, quoted.size() - 2)), quoted);
}

template <TokenKind kind>
bool has_kind(const Token& token) {
  return token.kind == kind;
}

template <const auto& table>
bool is_among(const Token& token) {
  return token.kind != TokenKind::text && find_operator(table, token.spelling) != nullptr;
}

/// Whether a binder such as `map(y in S: e)` starts here. With no colon of its own, `map(y in S)`
/// is a call of a user's function on a test.
bool starts_binder(const Token& first) {
  const auto is = [](const Token* token, std::string_view spelling) {
    return token->kind != TokenKind::text && token->spelling == spelling;
  };
  const Token* at = &first;
  if (!is_among<kBinders>(*at) || !is(at + 1, "(") || at[2].kind != TokenKind::word ||
      !is(at + 3, "in")) {
    return false;
  }
  if (first.spelling != "map") return true;
  at += 3;
  for (int depth = 0, quantifiers = 0; at->kind != TokenKind::end && depth >= 0; ++at) {
    depth += is(at, "(") ? 1 : is(at, ")") ? -1 : 0;
    if (depth == 0 && (is(at, "exists") || is(at, "forall"))) ++quantifiers;
    if (depth == 0 && is(at, ":") && quantifiers-- == 0) return true;
  }
  return false;
}

constexpr Is word(has_kind<TokenKind::word>);
constexpr Is keyword(has_kind<TokenKind::keyword>);
constexpr Is number(has_kind<TokenKind::number>);
constexpr Is text(has_kind<TokenKind::text>);
constexpr Is end(has_kind<TokenKind::end>);
constexpr Is comma(",");
constexpr Do begin(&Builder::begin);
constexpr Do declare(&Builder::declare);

// clang-format off
constexpr x3::rule<class ExpressionRule> expression = "an expression";

constexpr auto expressions = expression % comma;
constexpr auto binding =
    need(word, "a variable's name") >> need("`in`") >> expression >> need("`:`") >> expression;

constexpr auto named_rule = expression >> need(Is(":"), kColonOfEntry) >> expression;
constexpr auto named_rules =
    named_rule >> (Is("for") >> need(word, "a variable's name") >> Do(&Builder::entry_variable)
                >> need("`in`") >> expression
              | *(comma >> named_rule));

constexpr auto primary =
    (number | text | Is("true") | Is("false")) >> Do(&Builder::constant)
  | Is("(") >> begin >> expression >> need("`)`") >> Do(&Builder::brackets)
  | Is("[") >> begin >> (Is("]") | expressions >> need("`]`")) >> Do(&Builder::list)
  | Is("{") >> begin >> named_rules >> need("`}`") >> need(Is("["), kBracketOfLexicon) >> expression
      >> need("`]`") >> Do(&Builder::lexicon)
  | Is("if") >> begin >> expression >> need("`then`") >> expression >> need("`else`") >> expression
      >> Do(&Builder::conditional)
  | (Is("exists") | Is("forall")) >> begin >> binding >> Do(&Builder::binder)
  | Is(starts_binder) >> begin >> Is("(") >> binding >> need("`)`") >> Do(&Builder::binder)
  | Is("fold") >> &(Is("(") >> word >> Is("=")) >> begin >> Is("(") >> word >> Is("=") >> expression
      >> need("`,`") >> begin >> binding >> need("`)`") >> Do(&Builder::fold)
  | word >> begin
      >> (Is("(") >> (Is(")") | expressions >> need("`)`")) >> Do(&Builder::call) | Do(&Builder::word));

constexpr auto postfix =
    Is(".") >> need(word | keyword, "a column's name") >> Do(&Builder::column)
  | Is("[") >> begin >> expressions >> need("`]`") >> Do(&Builder::subscript);

constexpr auto operand =
    *(Is(is_among<kPrefix>) >> Do(&Builder::prefix)) >> need(primary, "an expression") >> *postfix;

constexpr auto expression_def =
    Do(&Builder::open_expression) >> operand % (Is(is_among<kInfix>) >> Do(&Builder::infix))
      >> Do(&Builder::close_expression);

BOOST_SPIRIT_DEFINE(expression)

constexpr auto loop =
    need(word, "a variable's name") >> declare >> need("`in`") >> expression >> Do(&Builder::loop);

constexpr auto alternative =
    expression >> Do(&Builder::alternative)
      >> -(Is("for") >> loop % comma)
      >> -(Is("if") >> expression >> Do(&Builder::condition))
      >> -(Is("@") >> expression >> Do(&Builder::weight));

constexpr auto rule =
    word >> declare >> -(Is("[") >> (need(word, "an index's name") >> declare) % comma >> need("`]`"))
      >> need("`->`") >> Do(&Builder::rule) >> alternative % Is("|");

constexpr auto definition =
    need(word, "the definition's name") >> declare
      >> -(Is("(") >> (Is(")") | (need(word, "a parameter's name") >> declare) % comma >> need("`)`")))
      >> need("`=`") >> expression >> Do(&Builder::definition);

constexpr auto argument =
    need(word, "an argument's name") >> declare >> need("`=`") >> expression >> Do(&Builder::argument);

constexpr auto setting =
    ((Is("prior") | Is("likelihood")) >> need(word, "a name") | Is("use") >> need(word, "a plugin's name")
        | Is("limits"))
      >> Do(&Builder::setting) >> -(Is("(") >> (Is(")") | argument % comma >> need("`)`")));

// The words that start other statements are not reserved: `use -> ...` is a rule.
constexpr auto statement =
    !(word >> (Is("->") | Is("[")))
      >> (Is("def") >> definition
        | Is("input") >> need(word, "the input's name") >> declare >> need("`=`") >> expression
            >> Do(&Builder::input)
        | Is("include") >> need(text, "a file's name in double quotes") >> Do(&Builder::include)
        | setting)
  | rule;

constexpr auto file = *(statement >> need("`;`")) >> need(end, "a rule or another statement");
constexpr auto formula = expression >> need(end, "an operator or the end");
// clang-format on

template <class Result>
Result run(const auto& parser, const std::shared_ptr<const Source>& source,
           Result (Builder::*take)()) {
  const std::vector<Token> tokens = tokenize(source);
  const Token* next = tokens.data();
  Builder builder(source, next);
  x3::parse(next, next + tokens.size(), x3::with<Builder>(builder)[parser]);
  return (builder.*take)();
}

}  // namespace

File parse_file(const std::shared_ptr<const Source>& source) {
  return run(file, source, &Builder::take_file);
}

Expr parse_expression(const std::shared_ptr<const Source>& source) {
  return run(formula, source, &Builder::take_expression);
}

}  // namespace gramarye::gram

// What the parser's actions do. Operators wait on a stack and are applied by precedence, so the X3
// grammar needs one recursive rule instead of one for each level: it compiles quickly, and a level
// of brackets costs little stack.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "grammar/lexer.hpp"
#include "grammar/syntax.hpp"

namespace gramarye::gram {

/// What the parser says that it wanted, where a hint goes by that.
inline constexpr std::string_view kColonOfEntry = "`:` and a rule";
inline constexpr std::string_view kBracketOfLexicon = "`[` and the input that picks a rule";

class Builder {
 public:
  Builder(std::shared_ptr<const Source> source, const Token* first);

  /// Tells the builder which token comes next. Each action then works on the one just read.
  void move_to(const Token* next) { next_ = next; }
  [[noreturn]] void fail_expecting(std::string_view wanted) const;

  void open_expression();
  void close_expression();
  void prefix();
  void infix();
  void constant();
  void column();

  /// Marks the start of a bracketed or compound expression. One of the actions below ends it.
  void begin();
  void brackets();
  void list();
  void conditional();
  void binder();
  void fold();
  void entry_variable();
  void lexicon();
  void call();
  void word();
  void subscript();

  void declare();
  void include();
  void setting();
  void argument();
  void definition();
  void input();
  void rule();
  void alternative();
  void loop();
  void condition();
  void weight();

  Expr take_expression();
  File take_file() { return std::move(file_); }

 private:
  struct Operand {
    Expr expr;
    std::size_t height = 1;
  };
  struct Waiting {
    const Operator* entry;
    const Token* token;
  };
  struct Form {
    const Token* first;
    std::size_t operands;
    /// The `for` variable of a lexicon.
    std::string variable;
  };

  [[nodiscard]] const Token& last() const { return next_[-1]; }
  [[nodiscard]] Place place_of(const Token& token) const;
  [[nodiscard]] Place place_from(std::size_t offset) const;
  [[nodiscard]] Name name_of(const Token& token) const;
  void combine(Expr head, std::size_t operands);
  void extend_chain();
  void apply_waiting();
  void finish(Op op, std::string name = {});
  Alternative& current() { return file_.rules.back().alternatives.back(); }

  std::shared_ptr<const Source> source_;
  const Token* first_;
  const Token* next_;
  std::vector<Operand> operands_;
  std::vector<Waiting> waiting_;
  /// For each open expression, how many operators were waiting outside it.
  std::vector<std::size_t> operator_bases_;
  std::vector<Form> forms_;
  std::vector<Name> declared_;
  File file_;
};

}  // namespace gramarye::gram

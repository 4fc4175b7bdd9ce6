#include "grammar/weights.hpp"

#include <map>

#include <fmt/format.h>

#include "grammar/lexer.hpp"
#include "grammar/syntax.hpp"

namespace gramarye {
namespace {

using namespace gram;

constexpr std::size_t kMostVariants = 12;

/// Each alternative with its rule, by Production::alternative.
using Alternatives = std::vector<std::pair<const RuleStatement*, const Alternative*>>;

Alternatives alternatives_of(const Document& document) {
  Alternatives all;
  for (const RuleStatement& rule : document.statements->rules) {
    for (const Alternative& alternative : rule.alternatives) {
      all.resize(std::max<std::size_t>(all.size(), alternative.number + 1));
      all[alternative.number] = {&rule, &alternative};
    }
  }
  return all;
}

/// Whether scaling these productions' weights changes the prior, as it does when one of their
/// nonterminals has other productions too.
bool competes(const Grammar& grammar, std::span<const ProductionId> productions, bool dirichlet) {
  std::map<NonterminalId, std::size_t> counts;
  for (const ProductionId production : productions)
    ++counts[grammar.productions[production].parent];
  return std::ranges::any_of(counts, [&](const auto& entry) {
    const Nonterminal& parent = grammar.nonterminals[entry.first];
    // Under a Dirichlet, scaling all of a nonterminal's weights still changes its concentration.
    return parent.last - parent.first > (dirichlet ? 1 : entry.second);
  });
}

bool is(const Token& token, std::string_view symbol) {
  return token.kind == TokenKind::symbol && token.spelling == symbol;
}

std::size_t end_of(const Token& token) { return token.offset + token.length; }

/// Copies the files, a statement at a time.
class Rewriter {
 public:
  Rewriter(const Document& document, std::span<const WeightFactor> factors,
           std::span<const double> values)
      : alternatives_(alternatives_of(document)), factors_(factors), values_(values) {}

  void add(const std::shared_ptr<const Source>& source) {
    source_ = source->text;
    copied_ = 0;
    const std::vector<Token> tokens = tokenize(source);
    for (auto first = tokens.begin(); first->kind != TokenKind::end;) {
      const auto last =
          std::find_if(first, tokens.end(), [](const Token& t) { return is(t, ";"); });
      statement({first, last + 1});
      first = last + 1;
    }
    copy_to(source_.size());
    if (!text.ends_with('\n')) text += '\n';
  }

  std::string text;

 private:
  void copy_to(std::size_t offset) {
    text += source_.substr(copied_, offset - copied_);
    copied_ = offset;
  }

  void statement(std::span<const Token> tokens) {
    if (is(tokens[1], "->") || is(tokens[1], "[")) {
      std::size_t first = 0;
      for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (!is(tokens[i], "|") && !is(tokens[i], ";")) continue;
        alternative(tokens.subspan(first, i - first));
        first = i + 1;
      }
    } else if (tokens[0].spelling != "def" && tokens[0].spelling != "use") {
      copy_to(tokens.front().offset);
      copied_ = end_of(tokens.back());
      if (source_.substr(copied_).starts_with('\n')) ++copied_;
    }
  }

  void alternative(std::span<const Token> tokens) {
    const std::uint32_t number = next_++;
    const Alternative& written = *alternatives_[number].second;
    double whole = 1;
    std::string variants;
    bool fitted = false;
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      if (factors_[i].alternative != number) continue;
      fitted = true;
      if (factors_[i].variant.empty()) {
        whole = values_[i];
      } else {
        variants += fmt::format("if {} == {} then {:.4g}\n          else ",
                                written.loops[0].variable.text, factors_[i].variant, values_[i]);
      }
    }
    if (!fitted) return;
    const auto at = std::ranges::find_if(tokens, [](const Token& token) { return is(token, "@"); });
    const std::size_t end = end_of(tokens.back());
    std::string old;
    if (written.weight && written.weight->op == Op::literal) {
      whole *= written.weight->value.number;
    } else if (written.weight) {
      old = fmt::format(" * ({})", source_.substr(at[1].offset, end - at[1].offset));
    }
    copy_to(at == tokens.end() ? end : end_of(at[-1]));
    copied_ = end;
    text += fmt::format(" @ {:.4g}{}", whole, old);
    if (!variants.empty()) text += fmt::format("\n       * ({}1)", variants);
  }

  Alternatives alternatives_;
  std::span<const WeightFactor> factors_;
  std::span<const double> values_;
  std::string_view source_;
  std::size_t copied_ = 0;
  std::uint32_t next_ = 0;
};

}  // namespace

std::vector<WeightFactor> weight_factors(const Document& document, const Grammar& grammar,
                                         bool dirichlet) {
  const auto alternatives = alternatives_of(document);
  std::map<std::uint32_t, std::vector<ProductionId>> made;
  for (ProductionId i = 0; i < grammar.productions.size(); ++i) {
    made[grammar.productions[i].alternative].push_back(i);
  }
  std::vector<WeightFactor> factors;
  for (const auto& [number, productions] : made) {
    const auto [rule, written] = alternatives[number];
    const std::string name = fmt::format("{} -> {}", rule->name.text, print_briefly(written->body));
    if (competes(grammar, productions, dirichlet))
      factors.push_back({number, "", name, productions});
    std::map<std::string, std::vector<ProductionId>> variants;
    for (const ProductionId i : productions) variants[grammar.productions[i].variant].push_back(i);
    if (variants.size() < 2 || variants.size() > kMostVariants || variants.contains("")) continue;
    // The rewritten weight tests the first loop's variable, which a later loop of the same name
    // would hide.
    const std::string& variable = written->loops[0].variable.text;
    const auto named = [&](const Loop& loop) { return loop.variable.text == variable; };
    if (std::ranges::count_if(written->loops, named) > 1) continue;
    for (const auto& [variant, own] : variants) {
      if (!competes(grammar, own, dirichlet)) continue;
      factors.push_back(
          {number, variant, fmt::format("{} ({} = {})", name, variable, variant), own});
    }
  }
  return factors;
}

std::string rewrite_weights(const Document& document, std::span<const WeightFactor> factors,
                            std::span<const double> values) {
  Rewriter rewriter(document, factors, values);
  for (const auto& source : document.statements->sources) rewriter.add(source);
  return std::move(rewriter.text);
}

}  // namespace gramarye

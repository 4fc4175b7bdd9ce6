// Printing and deriving are checked against each other, and against plain enumeration.
#include <algorithm>
#include <random>

#include <doctest/doctest.h>

#include "fixture.hpp"

namespace gramarye::test {
namespace {

Derivation sorted(Derivation derivation) {
  std::ranges::sort(derivation);
  return derivation;
}

void push_children(const Production& production, std::vector<NonterminalId>& holes) {
  holes.insert(holes.end(), production.children.rbegin(), production.children.rend());
}

/// Empty if it grows too large.
Derivation random_derivation(const Grammar& grammar, std::mt19937& random) {
  Derivation derivation;
  for (std::vector<NonterminalId> holes{kStart}; !holes.empty();) {
    if (derivation.size() == 40) return {};
    const Nonterminal& next = grammar.nonterminals[holes.back()];
    holes.pop_back();
    derivation.push_back(next.first + random() % (next.last - next.first));
    push_children(grammar.productions[derivation.back()], holes);
  }
  return derivation;
}

/// For each formula, how many derivations have each bag of productions.
using Census = std::map<std::string, std::map<Derivation, double>>;

void enumerate(const Grammar& grammar, std::size_t most, Derivation& prefix,
               std::vector<NonterminalId> holes, Census& census) {
  if (prefix.size() + holes.size() > most) return;
  if (holes.empty()) {
    ++census[print_formula(grammar, prefix)][sorted(prefix)];
    return;
  }
  const Nonterminal& next = grammar.nonterminals[holes.back()];
  holes.pop_back();
  for (ProductionId p = next.first; p < next.last; ++p) {
    std::vector<NonterminalId> more = holes;
    push_children(grammar.productions[p], more);
    prefix.push_back(p);
    enumerate(grammar, most, prefix, more, census);
    prefix.pop_back();
  }
}

TEST_CASE("a printed derivation is found again, tidied or not") {
  Strings texts{
      "S -> S and S | S or S | S xor S | S => S | S <=> S | not S | S == S | A @ 1 | A | x.big | "
      "true | false | x.n < 1; A -> x.f1 == 0;",
      "E -> E + E | E - E | E * E | E % E | -E | abs(E) | (if E < E then E else E) | x.n | k for k "
      "in -3..3;",
      "def near(a, b) = a - b < 2; def two = 2; S -> x.n in L | near(K, two) | not S | x.n in K..K;"
      "L -> [K, K] | l for l in [[1, -1], []] | values(\"size\"); K -> 1 | -K | k for k in [-1] | "
      "[4, 5][1];",
      "S -> x.big | (exists y in L: R) | count(y in L: R) > 1 | S or S; L -> context | objects | "
      "filter(y in L: R);"
      "R -> y.big | y == x | R and R | (forall y in L: R) | inside(y, O); O -> x | (if R then x "
      "else y);"};
  for (const char* name : {"rr_dnf", "rr_inf", "rr_rulex", "fig1_dnf", "fig14a_inf", "fig14b_rulex",
                           "cnf", "boolean"}) {
    texts.push_back(preset(name));
  }
  std::mt19937 random(1);
  for (const std::string& text : texts) {
    const Grammar grammar = load(text).grammar;
    for (int found = 0; found < 100;) {
      const Derivation derivation = random_derivation(grammar, random);
      if (derivation.empty()) continue;
      ++found;
      const std::string formula = print_formula(grammar, derivation);
      INFO(formula);
      int matches = 0;
      for (const DerivationClass& each : derive_formula(grammar, formula)) {
        CHECK(print_formula(grammar, each.example) == formula);
        matches += sorted(each.example) == sorted(derivation) ? 1 : 0;
      }
      CHECK(matches == 1);
      const std::string tidy = print_tidy_formula(grammar, derivation);
      CHECK(print_tidy_formula(grammar, derive_formula(grammar, tidy).at(0).example) == tidy);
    }
  }
}

TEST_CASE("derivations are counted as enumeration counts them") {
  constexpr std::size_t kMostNodes = 7;
  for (const char* text : {
           "S -> S and S | S or S | not S | x.big;",
           "S -> S and A | A and S | A | A and A and A; A -> x.big | true | x.big and true;",
           "S -> T or T | T; T -> S and x.big | x.big or x.big | x.big;",
           "K -> -K | 3 | k for k in [-3] | K + K;",
       }) {
    const Grammar grammar = load(text).grammar;
    Census census;
    Derivation prefix;
    enumerate(grammar, kMostNodes, prefix, {kStart}, census);
    CHECK(census.size() > 10);
    for (const auto& [formula, expected] : census) {
      std::map<Derivation, double> found;
      for (const auto& [example, count] : derive_formula(grammar, formula)) {
        if (example.size() <= kMostNodes) CHECK(found.emplace(sorted(example), count).second);
      }
      CHECK_MESSAGE(found == expected, formula);
    }
  }
}

TEST_CASE("an ambiguous chain has a Catalan number of derivations") {
  const auto classes =
      derive_formula(load("S -> S and S | x.big;").grammar, "x.big" + repeat(" and x.big", 30));
  REQUIRE(classes.size() == 1);
  CHECK(classes[0].count == 3814986502092304.0);
}

TEST_CASE("a formula may be spelled differently, or without its list endings") {
  struct Case {
    std::string grammar;
    const char* typed;
    const char* derived;
  };
  for (const auto& [text, typed, derived] : std::initializer_list<Case>{
           {preset("fig1_dnf"), "x.f1 == 0", "x.f1 == 0 and true or false"},
           {preset("fig1_dnf"), "true", "true or false"},
           {preset("fig1_dnf"), "x.f1 == 0 and x.f2 == 1 and true or x.f3 == 0",
            "x.f1 == 0 and x.f2 == 1 and true or x.f3 == 0 and true or false"},
           {preset("fig14b_rulex"), "not x.f1 == 0", "true and not (x.f1 == 0 and true) and true"},
           {preset("rr_dnf"), "(x[\"f1\"] == 0.0 ∧ true) or false", "x.f1 == 0"},
           {"S -> T and T; T -> T and T | true | x.big;", "x.big", nullptr},
           {"D -> C or D | false; C -> P and C | true; P -> x.big | not P | D;",
            "not (x.big or x.big)",
            "not (x.big and true or x.big and true or false) and true or false"},
           {"def two = 2; S -> x.n < two;", "x.n < two", "x.n < two()"},
       }) {
    const Grammar grammar = load(text).grammar;
    const auto classes = derive_formula(grammar, typed);
    REQUIRE(classes.size() == 1);
    // With no single answer, the padding may go on either side.
    CHECK(classes[0].count == (derived != nullptr ? 1 : 2));
    if (derived != nullptr) CHECK(print_formula(grammar, classes[0].example) == derived);
  }
}

TEST_CASE("a formula outside the grammar is refused at the part at fault") {
  const Grammar grammar = load(preset("rr_dnf"), binary_vocabulary()).grammar;
  const auto refusal = [&](const char* formula) {
    return error_of([&] { derive_formula(grammar, formula); });
  };
  check_mentions(refusal("x.f1 == 0 and x.f2 == 7"),
                 {"formula:1:15: the grammar cannot derive `x.f2 == 7`", "`x.f2 == 1`"});
  check_mentions(refusal("x.f1 == 0 and (x.f2 == 0 or x.f3 == 0)"), {"does not combine"});
  check_mentions(refusal("x.f1 = 0"), {"formula:1:6", "write `==`"});
  check_mentions(refusal(""), {"expected an expression"});
}

TEST_CASE("very deep trees are printed, and long lists derived") {
  constexpr std::size_t kDepth = 50'000;
  Derivation nested(kDepth, 0);
  nested.push_back(1);
  CHECK(print_tidy_formula(load("S -> not S | true;").grammar, nested) ==
        repeat("not ", kDepth) + "true");
  for (const char* text : {"S -> x.big and S | x.big;", "S -> S and x.big | x.big;"}) {
    const Grammar grammar = load(text).grammar;
    Derivation list(10'000, 0);
    list.push_back(1);
    CHECK(derive_formula(grammar, print_formula(grammar, list)).at(0).example == list);
  }
}

TEST_CASE("a saved rule is about the object that it is given") {
  const Document document = read(
      "use p(k = \"v\"); def unused = 0; def limit = 2; def tall = x.size > limit;"
      "def over(x) = x.n > 0 and tall; S -> over(x) and true;");
  const Grammar grammar = expand(document, made_up_vocabulary()).grammar;
  const std::string saved = print_definition(document, grammar, Derivation{0}, "dax");
  CHECK(saved ==
        "use p(k = \"v\");\n"
        "def limit() = 2;\n"
        "def dax_tall(x) = x.size > limit();\n"
        "def dax_over(x_, x) = x.n > 0 and dax_tall(x_);\n"
        "def dax(x) = dax_over(x, x);\n");
  const Document next =
      read("include \"dax\"; def limit = 2; S -> exists y in context: dax(y);", {{"dax", saved}});
  CHECK(expand(next, made_up_vocabulary()).grammar.productions[0].features.size() == 2);
  check_mentions(error_of([&] { print_definition(document, grammar, Derivation{0}, "not"); }),
                 {"cannot name a rule"});
}

}  // namespace
}  // namespace gramarye::test

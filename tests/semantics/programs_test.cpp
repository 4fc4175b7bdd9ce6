// The interpreter back end against the naive interpreter, and at its limits.
#include <doctest/doctest.h>

#include "data/list_cells.hpp"
#include "grammar/formula.hpp"
#include "interpreter.hpp"
#include "random_cases.hpp"
#include "semantics/interpreter/interpreted.hpp"

namespace gramarye::test {
namespace {

const std::string kListPrograms = R"(
  limits(depth = 4, steps = 10000000, length = 100000);
  input xs = integer_list(x.list);
  input n = x.gap;
  L -> xs | [] | [N, 2] | 1..N % 5 | cons(N, L) | append(L, N) | concat(L, L) | tail(L) | L[N..N]
     | take(L, N) | drop(L, N) | take_last(L, N) | drop_last(L, N) | insert(L, N, N)
     | replace(L, N, N) | remove_at(L, N) | remove(L, N) | swap(L, N, N) | repeat(N, N % 4 - 1)
     | reverse(L) | sort(L) | unique(L) | union(L, L) | intersection(L, L) | difference(L, L)
     | map(y in L: E) | filter(y in L: Q) | fold(a = L, y in L: A) | map(y in context: y.n)
     | (if B then L else L) | recurse(L, N) | (if is_empty(xs) then L else recurse(tail(xs), N));
  N -> n | x.n | 0 | 1 | head(L) | last(L) | L[N] | length(L) | index_of(L, N) | N - N | max(L)
     | fold(t = N, y in L: t - E) | count(y in L: Q) | sum(y in L: E);
  B -> L == L | L != L | N < N | N in L | x.flag | B and B | B or B | (B => B) | not B
     | (exists y in L: Q) | (forall y in L: Q);
  E -> y | N | E + E | head(recurse([E], y)) | sum(map(y in [y, 1]: E));
  Q -> E > E | B or Q;
  A -> a | cons(E, A) | take(A, 3) | fold(a = A, y in [1, 2]: A) | recurse(a, n);)";

const std::string kTextPrograms = R"(
  limits(depth = 3, steps = 10000000);
  input s = x.word;
  T -> s | "aé" | "" | concat(T, T) | head(T) | last(T) | tail(T) | T[N] | T[N..N] | take(T, N)
     | drop_last(T, N) | reverse(T) | sort(T) | unique(T) | swap(T, N, N) | difference(T, T)
     | join(W) | head(W) | (if is_empty(T) or W == W then T else T) | recurse(T);
  W -> [] | characters(T) | cons(T, W) | unique(W) | remove(W, T) | map(c in W: concat(c, T));
  N -> 0 | 1 | length(T) | length(W) - 1;)";

const std::string kRealPrograms = R"(
  L -> [x.n] | [x.r, 1] | cons(N, L) | map(y in L: E) | filter(y in L: y > N) | sort(L);
  N -> 2 | fold(t = 0, y in L: T) | head(L);
  E -> y | E / 2;
  T -> t | T + E;)";

Objects table_with_lists(std::size_t rows, Random& random) {
  Objects objects = random_table(rows, random);
  std::vector<std::string> cells(rows);
  for (std::string& cell : cells) {
    Value list{.type = {Kind::integer, 1}};
    for (auto left = random() % 5; left > 0; --left) {
      list.items.push_back(number_value(static_cast<double>(random() % 4)));
    }
    cell = random() % 10 == 0 ? "" : to_cell(list);
  }
  add_texts(objects, "list", cells);
  return objects;
}

bool agrees(const Thing& thing, const Value& value) {
  if (!thing.defined || std::isnan(value.number)) return !thing.defined && std::isnan(value.number);
  return thing.number == value.number && thing.text == value.text &&
         std::ranges::equal(thing.items, value.items, agrees);
}

std::vector<Value> run_on_rows(const Problem& problem, const Derivation& rule) {
  const interpreter::Interpreted back_end(problem.grammar, problem.registry, problem.objects,
                                          every_node(problem.objects.rows), {});
  const std::unique_ptr<TreeRunner> runner = back_end.runner();
  const Outputs outputs = runner->outputs(make_tree(problem.grammar, rule));
  const Type& type = problem.grammar.nonterminals[kStart].type;
  std::vector<Value> values;
  values.reserve(problem.objects.rows);
  for (std::size_t row = 0; row < problem.objects.rows; ++row) {
    const double cell = outputs.at(row);
    values.push_back(outputs.strings != nullptr ? outputs.strings->value_of(cell, type)
                                                : Value{.number = cell});
  }
  return values;
}

/// The one rule of a grammar, on a row whose `n` is given.
std::string value_of(const std::string& grammar, double n = 0) {
  Objects objects;
  add_numbers(objects, "n", Kind::integer, {n});
  const Problem problem(grammar, objects);
  const Value value = run_on_rows(problem, {0})[0];
  return std::isnan(value.number) ? "undefined" : to_cell(value);
}

TEST_CASE("the interpreter agrees with the naive one on random programs, which parse back") {
  const std::string room = "limits(steps = 10000000, length = 10000);";
  for (const std::string& grammar :
       {kListPrograms, kTextPrograms, kRealPrograms, room + kConnectives, room + kNumbers,
        room + kText, room + kLists, room + kQuantifiers, room + kSets, room + kRelations}) {
    Random random(5);
    const Problem problem(grammar, table_with_lists(9, random));
    const int programs = uses(problem.grammar, Op::recurse) ? 2500 : 250;
    int defined = 0;
    int too_deep = 0;
    for (int i = 0; i < programs; ++i) {
      const Derivation rule = random_derivation(problem.grammar, kStart, 1 + i % 9, random);
      const std::string formula = print_formula(problem.grammar, rule);
      INFO(formula);
      const std::vector<Value> values = run_on_rows(problem, rule);
      for (std::uint32_t row = 0; row < values.size(); ++row) {
        const auto naive =
            interpret_row(problem, problem.objects, make_tree(problem.grammar, rule), row);
        REQUIRE(agrees(naive.value_or(Thing{}), values[row]));
        defined += naive && naive->defined ? 1 : 0;
        too_deep += naive ? 0 : 1;
      }
      if (i % 10 != 0) continue;
      const Derivation again = derive_formula(problem.grammar, formula)[0].example;
      CHECK(print_formula(problem.grammar, again) == formula);
    }
    CHECK(defined > 2 * programs);
    CHECK((too_deep > 0) == uses(problem.grammar, Op::recurse));
  }
}

TEST_CASE("a program is undefined just past each limit") {
  const std::string count = "input n = x.n; S -> if n == 0 then 0 else 1 + recurse(n - 1);";
  CHECK(value_of(count, 100) == "100");
  CHECK(value_of(count, 101) == "undefined");
  CHECK(value_of(count, -1) == "undefined");
  // Far deeper than a thread's own stack could go.
  CHECK(value_of("limits(depth = 100000, steps = 200000);" + count, 100'000) == "100000");
  CHECK(value_of("limits(steps = 51);" + count, 50) == "50");
  CHECK(value_of("limits(steps = 50);" + count, 50) == "undefined");
  const std::string list = "limits(length = 5); S -> size(cons(0, 1..x.n));";
  CHECK(value_of(list, 4) == "5");
  CHECK(value_of(list, 5) == "undefined");
  // No test can catch a limit, as `or` catches an undefined value.
  CHECK(value_of("input n = x.n; S -> if recurse(n + 1) == 0 or true then 1 else 1 | 0;") ==
        "undefined");
}

TEST_CASE("a program that branches without end takes bounded work") {
  Objects objects;
  add_numbers(objects, "n", Kind::integer, {60});
  const Problem problem(
      "input n = x.n; S -> 0 | if n < 1 then 1 else recurse(n - 1) + recurse(n - 1);", objects);
  const interpreter::Interpreted back_end(problem.grammar, problem.registry, problem.objects, {0},
                                          {});
  const std::unique_ptr<TreeRunner> runner = back_end.runner();
  CHECK(std::isnan(runner->outputs(make_tree(problem.grammar, Derivation{1})).at(0)));
  CHECK(runner->take_work() < 100 * std::uint64_t{problem.grammar.limits.steps});
}

TEST_CASE("lists, slices and folds are constants too") {
  const auto constant = [](const std::string& expression) {
    return value_of("S -> v for v in [" + expression + "];");
  };
  CHECK(constant("map(k in 1..3: k * k)") == "[1,4,9]");
  CHECK(constant("fold(a = [], k in 1..3: cons(k, a))") == "[3,2,1]");
  CHECK(constant("[5, 6, 7][1..9]") == "[6,7]");
  CHECK(constant("reverse(\"né\")[0]") == "é");
  CHECK(value_of("S -> map(f in [\"n\", \"n\"]: x[f] + 1);", 2) == "[3,3]");
}

TEST_CASE("a user's names win over the list functions and the words of programs") {
  CHECK(value_of("def head(a) = a + 1; def recurse(a) = 2 * a; S -> recurse(head(x.n));", 3) ==
        "8");
  CHECK(value_of("def map(b) = if b then 1 else 0; S -> map(k in [3]) for k in [3];") == "1");
  CHECK(value_of("def fold(a) = a; S -> fold(input + limits) for input in [1], limits in [2];") ==
        "3");
  CHECK(value_of("def map(b) = b; S -> if map(k in [1] and exists j in [1]: j == k) then 1 else 0 "
                 "for k in [1];") == "1");
}

TEST_CASE("faults of programs are explained") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"S -> 1 | recurse(1);", "1:10: `recurse` runs the rule on other inputs, but it has none"},
      {"input n = x.n; S -> 1 | recurse(1, 2);", "but has 2 for 1 here"},
      {"input n = x.n; S -> 1 | recurse([n]);",
       "`[n]` is a list of integers and `n` is an integer"},
      {"input n = x.n; S -> recurse(n);", "each of its alternatives depends on `recurse`"},
      {"input n = recurse(1); S -> n;", "an `input` cannot call the rule"},
      {"input n = x.n; S -> k for k in 1..n;", "a constant is needed here"},
      {"S -> head(x.n);", "write `head(list)` or `head(text)`"},
      {"S -> cons(\"a\", [1]);", "write `cons(item, list)`"},
      {"S -> [x.n][0.5];", "an index is an integer"},
      {"S -> x.n[x.n];", "only text and lists of values have numbered items"},
      {"S -> [1][0:1];", "write a slice as `L[1..3]`"},
      {"S -> [x.n] == x.n;", "two single values or two lists"},
      {"S -> fold(a = 0, y in [x.n]: [a]);", "the first and later values of `fold` differ"},
      {"S -> map(y in [x.n]: [y]);", "cannot hold a list of lists"},
      {"S -> map([1]);", "write `map(y in list: y + 1)`"},
      {"limits(time = 1); S -> 1;",
       "the limits are `steps`, `depth`, `length`, `probability` and `outputs`"},
      {"limits(depth = 0); S -> 1;", "`depth` must be a whole number from 1"},
  };
  for (const auto& fault : faults) {
    const std::string message = refusal([&] { value_of(fault.first); });
    INFO(message);
    CHECK(message.find(fault.second) != std::string::npos);
  }
}

}  // namespace
}  // namespace gramarye::test

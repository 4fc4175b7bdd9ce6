// Built-in functions and thresholds by example, and the vector kernels against plain loops.
#include <algorithm>
#include <array>
#include <cmath>

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include "fixture.hpp"
#include "semantics/columnar/kernels.hpp"

namespace gramarye::test {
namespace {

TEST_CASE("expressions have their documented values") {
  const std::vector<std::pair<std::string, double>> cases = {
      {"abs(-3)", 3},
      {"sqrt(6.25)", 2.5},
      {"sqrt(-1)", kUndefined},
      {"log(0)", kUndefined},
      {"exp(1000)", kUndefined},
      {"log(exp(0)) + sin(0) + tan(0) + cos(0)", 1},
      {"floor(-1.5) * 100 + ceil(1.2) * 10 + round(2.5)", -177},
      {"round(1e300)", 1e300},
      {"round(1e300) % 2", kUndefined},
      {"pow(3, 33)", 5559060566555523},
      {"pow(3, 34)", 3 * 5559060566555523.0},
      {"pow(3, 34) % 2", kUndefined},
      {"pow(2, -1)", kUndefined},
      {"pow(0.5, -1)", 2},
      {"min(2, 1.5) + max(2, 3)", 4.5},
      {"gcd(-12, 18)", 6},
      {"-7 % 3", 2},
      {"7.5 % -2", -0.5},
      {"1 % 0", kUndefined},
      {"count(n in -5..1000: is_prime(n))", 168},
      {"is_prime(9007199254740881) and not is_prime(3215031751)", 1},
      {"count(n in -10..100: is_power(n, 2))", 7},
      {"is_power(-8, -2) and is_power(1, 1) and not is_power(2, 1) and not is_power(8, -2)", 1},
      {R"(length(concat("né", "e")))", 3},
      {R"(contains("abc", "b") and starts_with("abc", "a") and not ends_with("abc", "b"))", 1},
      {"size(1..10000)", 10000},
      {"size(1..10001)", kUndefined},
      {"5 in 1..1000000000", 1},
      {"min(k in 1..0: k)", kUndefined},
      {"false and 1 / 0 > 0", 0},
      {"true and 1 / 0 > 0", kUndefined},
      {"if true then 1 else 1 / 0", 1},
      {"x.gap != 1", 0},
      {"not (x.gap == 1)", 1},
      {"x.gap in [1]", 0},
      {"x.gap + 0 != 1", kUndefined},
  };
  Objects objects;
  add_numbers(objects, "gap", Kind::integer, {kUndefined, 1});
  for (const auto& [text, expected] : cases) {
    const double value = Problem("S -> (" + text + ");", objects).values({0})[0];
    INFO(text, " gave ", value);
    CHECK((std::isnan(expected) ? std::isnan(value) : value == expected));
  }
}

TEST_CASE("thresholds are short decimals between neighbours, or quantiles above the cap") {
  const auto thresholds = [](const std::vector<double>& cells, std::size_t most) {
    Objects objects;
    add_numbers(objects, "r", Kind::real, cells);
    const Registry registry;
    std::vector<double> numbers;
    for (const Value& value : make_vocabulary(objects, registry, most).columns[0].thresholds()) {
      numbers.push_back(value.number);
    }
    return numbers;
  };
  using Numbers = std::vector<double>;
  CHECK(thresholds({-1, 0.1, 0.2, 1.9, 3, 4}, 9) == Numbers{0, 0.15, 1, 2, 3.5});
  CHECK(thresholds({1, std::nextafter(1.0, 2.0)}, 9) == Numbers{std::nextafter(1.0, 2.0)});
  CHECK(thresholds({1, 2, 3, 4, 5, 6, 7, 8, kUndefined}, 3) == Numbers{2.5, 4.5, 6.5});
  CHECK(thresholds({1, 1, 1, 1, 1, 1, 2, 3}, 1) == Numbers{1.5});
  CHECK(thresholds({7, 7}, 3).empty());
}

void check_bit_kernels(std::size_t size, Random& random) {
  const std::size_t words = words_for(size);
  std::vector<Word> a(words);
  std::vector<Word> b(words);
  std::vector<Word> c(words);
  for (auto* plane : {&a, &b, &c}) std::ranges::generate(*plane, std::ref(random));
  std::vector<Word> gated(words);
  std::vector<Word> selected(words);
  const Word table = random() % 16;
  const auto row = [&](int i) { return -((table >> i) & 1); };
  apply_gate(Gate::from_table(row(0), row(1), row(2), row(3)), a.data(), b.data(), gated.data(),
             words);
  select_bits(c.data(), a.data(), b.data(), selected.data(), words);

  std::vector<std::int64_t> weights(size);
  std::int64_t plain = 7;
  std::int64_t blended = 7;
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const bool first = bit_at(a.data(), i);
    const bool second = bit_at(b.data(), i);
    const bool third = bit_at(c.data(), i);
    wrong += bit_at(gated.data(), i) != bit_at(&table, (first ? 1 : 0) + (second ? 2 : 0));
    wrong += bit_at(selected.data(), i) != (third ? first : second);
    const auto scattered = static_cast<std::int64_t>(random() % 2'000'000'001) - 1'000'000'000;
    weights[i] = i < size / 2 ? -3 : i < size * 9 / 10 ? 1 : scattered;
    plain += first ? weights[i] : 0;
    blended += third != (first && second) ? weights[i] : 0;
  }
  CHECK(wrong == 0);
  const Tally tally(weights, 7);
  CHECK(tally.sum({a.data()}, plain) == plain);
  CHECK(tally.sum({a.data(), b.data(), c.data()}) == blended);
  const std::int64_t cut_short = tally.sum({a.data()}, tally.least() - 1);
  CHECK((tally.least() <= cut_short && cut_short <= plain));
}

void check_cell_kernels(std::size_t size, bool single, Random& random) {
  const std::array<double, 8> pool = {0, 1, -1, 2.5, 1e200, -7, kUndefined, kMissingCell};
  std::vector<double> left(size);
  std::vector<double> right(size);
  for (auto* cells : {&left, &right}) {
    std::ranges::generate(*cells, [&] { return pool[random() % pool.size()]; });
  }
  const Cells a{left.data(), single};
  const Cells b{right.data()};
  std::size_t wrong = 0;
  for (int op = 0; op < 6; ++op) {
    std::vector<double> out(size);
    std::vector<Word> holds(words_for(size));
    std::vector<Word> fails(holds);
    const Op operation = std::array{Op::add, Op::subtract, Op::multiply, Op::divide}[op % 4];
    calculate(operation, a, b, 1e300, out.data(), size);
    compare(static_cast<Op>(static_cast<int>(Op::equal) + op), a, b, holds.data(), fails.data(),
            size);
    for (std::size_t i = 0; i < size; ++i) {
      const double u = a[i];
      const double v = b[i];
      const double value = bounded(std::array{u + v, u - v, u * v, u / v}[op % 4], 1e300);
      const bool truth = std::array{u == v, u != v, (u < v), u <= v, (u > v), u >= v}[op];
      const bool defined = !std::isunordered(u, v);
      wrong += std::bit_cast<Word>(out[i]) != std::bit_cast<Word>(value);
      wrong += bit_at(holds.data(), i) != (defined && truth);
      wrong += bit_at(fails.data(), i) != ((defined && !truth) || is_missing(u) || is_missing(v));
    }
    wrong += ((holds.back() | fails.back()) & ~tail_mask(size)) != 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("kernels match scalar loops on every instruction set of this processor") {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random(5);
    for (const std::size_t size : {1, 63, 64, 65, 449, 20'001}) {
      INFO(std::string(hwy::TargetName(target)), " on ", size);
      check_bit_kernels(size, random);
      check_cell_kernels(size % 500, size % 2 == 0, random);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace gramarye::test

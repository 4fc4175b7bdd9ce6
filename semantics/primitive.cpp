// The built-in primitives. Each is written for one cell, and `add` makes the batch loop.
#include "semantics/primitive.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "grammar/utf8.hpp"
#include "semantics/columnar/column.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

template <std::size_t Arity, class Function>
void add(Registry& registry, const char* name, const Kind (&parameters)[Arity], Kind result,
         std::uint64_t work, Function function) {
  static_assert(Arity == 1 || Arity == 2);
  Primitive primitive{.name = name, .result = {result}, .work = work};
  for (const Kind kind : parameters) primitive.parameters.push_back({kind});
  primitive.apply = [function](const Batch& batch) {
    for (std::size_t i = 0; i < batch.count; ++i) {
      const double a = batch.arguments[0][i];
      const double b = batch.arguments[Arity - 1][i];
      batch.results[i] = std::isunordered(a, b) ? kUndefined : function(a, b, batch.strings);
    }
  };
  registry.add_primitive(std::move(primitive));
}

std::uint64_t magnitude(double integer) { return static_cast<std::uint64_t>(std::fabs(integer)); }

/// A column that was whole in the data may hold any number in a table that is predicted.
bool is_whole(double number) {
  return std::fabs(number) <= kLargestInteger && number == std::trunc(number);
}

/// Miller-Rabin, with bases that are known to decide every number below 3e18.
bool is_prime(double number) {
  if (number < 2 || !is_whole(number)) return false;
  const std::uint64_t n = magnitude(number);
  constexpr std::array<std::uint64_t, 9> kBases = {2, 3, 5, 7, 11, 13, 17, 19, 23};
  for (const std::uint64_t base : kBases) {
    if (n % base == 0) return n == base;
  }
  if (n < kBases.back() * kBases.back()) return true;
  const auto times = [n](std::uint64_t a, std::uint64_t b) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b % n);
  };
  const int twos = std::countr_zero(n - 1);
  return std::ranges::all_of(kBases, [&](std::uint64_t base) {
    std::uint64_t power = 1;
    for (std::uint64_t rest = (n - 1) >> twos; rest != 0; rest /= 2, base = times(base, base)) {
      if (rest % 2 == 1) power = times(power, base);
    }
    if (power == 1) return true;
    for (int i = 0; i < twos; ++i, power = times(power, power)) {
      if (power == n - 1) return true;
    }
    return false;
  });
}

/// Whether n is base^k for a whole k >= 0.
bool is_power(double n, double base) {
  if (std::fabs(base) <= 1) return n == 1 || n == base;
  double power = 1;
  while (std::fabs(power) < std::fabs(n)) power *= base;
  return power == n;
}

/// By squaring, which is exact up to the point of overflow.
double integer_power(double base, double exponent) {
  if (exponent < 0) return kUndefined;
  if (!is_whole(exponent)) return std::pow(base, exponent);
  double power = 1;
  for (std::uint64_t rest = magnitude(exponent); rest != 0; rest /= 2, base *= base) {
    if (rest % 2 == 1) power *= base;
  }
  return power;
}

double concat(double a, double b, Strings& strings) {
  const std::string_view left = strings.text(a);
  const std::string_view right = strings.text(b);
  if (left.size() + right.size() > kLongestText) return kUndefined;
  std::array<char, kLongestText> joined;
  std::ranges::copy(right, std::ranges::copy(left, joined.begin()).out);
  return strings.intern({joined.data(), left.size() + right.size()});
}

void add_numeric(Registry& registry) {
  using enum Kind;
  for (const Kind kind : {integer, real}) {
    add(registry, "abs", {kind}, kind, 1, [](double a, double, Strings&) { return std::fabs(a); });
    add(registry, "min", {kind, kind}, kind, 1,
        [](double a, double b, Strings&) { return std::min(a, b); });
    add(registry, "max", {kind, kind}, kind, 1,
        [](double a, double b, Strings&) { return std::max(a, b); });
  }
  const auto unary = [&](const char* name, Kind result, std::uint64_t work, double (*f)(double)) {
    add(registry, name, {real}, result, work, [f](double a, double, Strings&) { return f(a); });
  };
  unary("sqrt", real, 4, [](double a) { return std::sqrt(a); });
  unary("exp", real, 8, [](double a) { return std::exp(a); });
  unary("log", real, 8, [](double a) { return std::log(a); });
  unary("sin", real, 15, [](double a) { return std::sin(a); });
  unary("cos", real, 15, [](double a) { return std::cos(a); });
  unary("tan", real, 20, [](double a) { return std::tan(a); });
  unary("floor", integer, 3, [](double a) { return std::floor(a); });
  unary("ceil", integer, 3, [](double a) { return std::ceil(a); });
  unary("round", integer, 4, [](double a) { return std::round(a); });
  add(registry, "pow", {integer, integer}, integer, 6,
      [](double a, double b, Strings&) { return integer_power(a, b); });
  add(registry, "pow", {real, real}, real, 20,
      [](double a, double b, Strings&) { return std::pow(a, b); });
  add(registry, "gcd", {integer, integer}, integer, 15, [](double a, double b, Strings&) {
    if (!is_whole(a) || !is_whole(b)) return kUndefined;
    return static_cast<double>(std::gcd(magnitude(a), magnitude(b)));
  });
  add(registry, "is_prime", {integer}, boolean, 25,
      [](double a, double, Strings&) -> double { return is_prime(a); });
  add(registry, "is_power", {integer, integer}, boolean, 8,
      [](double a, double b, Strings&) -> double { return is_power(a, b); });
}

void add_textual(Registry& registry) {
  using enum Kind;
  add(registry, "length", {text}, integer, 8, [](double a, double, Strings& strings) {
    return static_cast<double>(
        std::ranges::count_if(strings.text(a), std::not_fn(continues_character)));
  });
  add(registry, "contains", {text, text}, boolean, 15,
      [](double a, double b, Strings& strings) -> double {
        return strings.text(a).find(strings.text(b)) != std::string_view::npos;
      });
  add(registry, "starts_with", {text, text}, boolean, 8,
      [](double a, double b, Strings& strings) -> double {
        return strings.text(a).starts_with(strings.text(b));
      });
  add(registry, "ends_with", {text, text}, boolean, 8,
      [](double a, double b, Strings& strings) -> double {
        return strings.text(a).ends_with(strings.text(b));
      });
  add(registry, "concat", {text, text}, text, 15, concat);
}

}  // namespace

void call_primitive(const Primitive& primitive, const Batch& batch, double limit) {
  primitive.apply(batch);
  for (double& result : std::span(batch.results, batch.count)) result = bounded(result, limit);
}

void add_builtin_primitives(Registry& registry) {
  add_numeric(registry);
  add_textual(registry);
}

}  // namespace gramarye

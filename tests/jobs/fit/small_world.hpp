// A grammar small enough to sum over by hand: an independent truth for every figure of a fit.
#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <string>
#include <vector>

namespace gramarye::test {

inline const std::string kSmallGrammar =
    "prior fixed; S -> P @ 2 | P and P | P or P; P -> x[f] == v for f in features, v in [0, 1];";

/// Objects are the numbers 0 to 7, whose bits are the features a, b and c.
using Extension = std::bitset<8>;

struct Example {
  int object;
  bool label;
};

inline const std::vector<Example> kExamples = {
    {0, true}, {1, true}, {6, true}, {3, false}, {7, false}};

inline std::vector<std::pair<Extension, double>> small_posterior(double b, std::size_t seen = 5) {
  const std::array<Extension, 6> tests = {0xAA, 0x55, 0xCC, 0x33, 0xF0, 0x0F};
  std::vector<std::pair<Extension, double>> rules;
  for (const Extension& first : tests) {
    rules.emplace_back(first, 0.5 / 6);
    for (const Extension& second : tests) {
      rules.emplace_back(first & second, 0.25 / 36);
      rules.emplace_back(first | second, 0.25 / 36);
    }
  }
  double total = 0;
  for (auto& [rule, weight] : rules) {
    for (std::size_t i = 0; i < seen; ++i) {
      weight *= rule[kExamples[i].object] == kExamples[i].label ? 1 : std::exp(-b);
    }
    total += weight;
  }
  for (auto& [rule, weight] : rules) weight /= total;
  return rules;
}

inline double small_choice(int object, double b, double eta, std::size_t seen = 5) {
  double chance = 0;
  for (const auto& [rule, weight] : small_posterior(b, seen))
    chance += weight * (rule[object] ? 1 - eta : eta);
  return chance;
}

/// The cells `a,b,c,label,` of an object.
inline std::string small_row(int object) {
  std::string row;
  for (int bit = 0; bit < 3; ++bit) row += std::to_string(object >> bit & 1) + ',';
  for (const Example& example : kExamples) {
    if (example.object == object) row += example.label ? '1' : '0';
  }
  return row + ',';
}

/// The examples in their order, then the rest.
inline constexpr std::array kOrder = {0, 1, 6, 3, 7, 2, 4, 5};

}  // namespace gramarye::test

// What the tests of labels and of numbers share.
#pragma once

#include "inputs.hpp"

namespace gramarye::test {

inline std::string numbers(const std::string& name) { return input("numbers/" + name); }

inline doctest::Approx near(double value, double relative = 1e-9) {
  return doctest::Approx(value).epsilon(relative).scale(0);
}

inline double number(const Json& value) { return value.get<double>(); }

/// Runs `command GRAMMAR DATA` on texts.
inline Json run_on(const std::string& command, const std::string& grammar, const std::string& table,
                   const Words& more = {}) {
  const Scratch scratch;
  return run_json(Words{command, scratch.write("g.gram", grammar), "-"} + more, table);
}

}  // namespace gramarye::test

// The analysis against the closed forms of branching processes.
#include "grammar/analysis.hpp"

#include <cmath>
#include <limits>

#include <doctest/doctest.h>

#include "fixture.hpp"

namespace gramarye::test {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();

bool agree(double a, double b) { return a == b || std::abs(a - b) <= 1e-9 * std::min(a, b); }

TEST_CASE("growth, the chance of a finite tree and the expected size") {
  struct Case {
    std::string text;
    double growth;
    double finite;
    double size;
  };
  const double golden = (std::sqrt(5.0) - 1) / 2;
  for (const Case& each : std::initializer_list<Case>{
           {preset("rr_dnf"), 0.5, 1, 14},
           {preset("boolean"), 5.0 / 7, 1, 7.5},
           {"S -> S and S | true @ 3;", 0.5, 1, 2},
           {"S -> S and S | true;", 1, 1, kInfinite},
           {"S -> S and S and S @ 1 / 3 | true @ 2 / 3;", 1, 1, kInfinite},
           {"S -> S and S @ 2 | true;", 4.0 / 3, 0.5, kInfinite},
           {"S -> S and S @ 1.0001 | true;", 2.0002 / 2.0001, 1 / 1.0001, kInfinite},
           {"S -> S and S and S | true;", 1.5, golden, kInfinite},
           // A critical group above one that loses mass: q = q^2 / 2 + 1/4.
           {"S -> S and S | T; T -> T or T @ 2 | true;", 1, 1 - std::sqrt(0.5), kInfinite},
           {"A -> not B | true; B -> not A | true @ 3;", std::sqrt(0.125), 1, 12.0 / 7},
           // One long cycle, whose steps are taken with probability 1/2 and 1/8 in turn.
           {"S -> R[0]; R[i] -> not R[(i + 1) % 2000] | true @ if i % 2 == 0 then 1 else 7;", 0.25,
            1, 2.6},
           // Tangled enough that elimination gives up; even and odd members alternate.
           {"S -> R[0]; R[i] -> not R[(i * k + 1) % 600] for k in [7, 31, 101, 211] | true @ if i "
            "% 2 == 0 then 4 else 28;",
            0.25, 1, 2.6},
           {"S -> R[0]; R[i] -> R[(i * k + 1) % 600] and R[(i + k) % 600] for k in [7, 31, 101] | "
            "true;",
            1.5, 1.0 / 3, kInfinite},
       }) {
    const Analysis analysis = analyse(load(each.text, binary_vocabulary()).grammar);
    INFO(each.text);
    CHECK_MESSAGE(agree(analysis.groups.at(0).growth, each.growth), analysis.groups[0].growth);
    CHECK_MESSAGE(agree(analysis.finite_probability, each.finite), analysis.finite_probability);
    CHECK_MESSAGE(agree(analysis.expected_size, each.size), analysis.expected_size);
    CHECK_FALSE(analysis.derivations.has_value());
  }
}

TEST_CASE("groups name their members and the productions that branch") {
  const Analysis analysis =
      analyse(load("S -> not A | A and S; A -> B or B; B -> not A | true @ 9;").grammar);
  REQUIRE(analysis.groups.size() == 2);
  CHECK(analysis.groups[0].branching.empty());
  CHECK(analysis.groups[1].nonterminals == std::vector<NonterminalId>{1, 2});
  CHECK(analysis.groups[1].branching == std::vector<ProductionId>{2});
  CHECK(analysis.smallest_tree == 4);
}

TEST_CASE("a grammar without recursion is counted") {
  const Analysis analysis =
      analyse(load("S -> T[3]; T[d] -> true | T[d-1] and T[d-1] if d > 0;").grammar);
  CHECK(analysis.groups.empty());
  CHECK(analysis.derivations == 26);
  CHECK(analysis.expected_size == 5);
  const Analysis huge =
      analyse(load("S -> T[5000]; T[d] -> true if d == 0 | T[d-1] and T[d-1] if d > 0;").grammar);
  CHECK(huge.smallest_tree == std::numeric_limits<std::uint64_t>::max());
}

}  // namespace
}  // namespace gramarye::test

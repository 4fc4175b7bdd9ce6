// Rules that fit about equally well, with no small change that leads from one to another, get their
// true shares of the posterior.
#include <cmath>
#include <random>

#include "inputs.hpp"

namespace gramarye::test {
namespace {

/// Three rules of one form, each over six columns of its own, which make 0, 1 and 2 errors. Each of
/// the last three rows is unlabelled, and is covered by one of them alone.
std::string three_rivals() {
  const auto holds = [](unsigned bits) { return (bits & 7U) == 7 || (bits >> 3U) == 7; };
  std::string table = "a0,a1,a2,a3,a4,a5,b0,b1,b2,b3,b4,b5,c0,c1,c2,c3,c4,c5,label\n";
  const auto add = [&](unsigned a, unsigned b, unsigned c, const char* label) {
    for (unsigned bit = 0; bit < 18; ++bit) {
      table += ((a | b << 6U | c << 12U) >> bit & 1U) != 0 ? "1," : "0,";
    }
    table += label + std::string("\n");
  };
  std::mt19937 random(1);
  for (int row = 0; row < 600; ++row) {
    const bool label = row % 3 == 0;
    const auto draw = [&] {
      for (;;) {
        if (const unsigned bits = random() % 64; holds(bits) == label) return bits;
      }
    };
    const std::array bits = {draw(), draw(), draw()};
    add(bits[0], bits[1], bits[2], label ? "1" : "0");
  }
  add(7, 7, 21, "1");
  add(7, 21, 21, "1");
  add(63, 0, 0, "");
  add(0, 63, 0, "");
  add(0, 0, 63, "");
  return table;
}

void check_shares(const Json& predictions) {
  const double total = 1 + std::exp(-1) + std::exp(-2);
  for (int errors = 0; errors < 3; ++errors) {
    const double found = predictions[predictions.size() - 3 + errors]["probability"];
    CHECK(std::abs(found - std::exp(-errors) / total) < 0.02);
  }
}

TEST_CASE("two equal rules share the posterior evenly") {
  const Words words{
      "rr_dnf", input("sampling/mirror3.csv"), "--prior", "fixed", "--set", "b=3", "--tolerance",
      "0.005"};
  const Json one = run_json(Words{"infer"} + words + Words{"--seed", "27"});
  CHECK(std::abs(probabilities(one).back() - 0.5) < 0.02);
  const Json family = run_json(Words{"curve"} + words + Words{"--whole"});
  const double last = family["curves"][0]["points"][0]["predictions"].back()["probability"];
  CHECK(std::abs(last - 0.5) < 0.02);
}

TEST_CASE("three rules of unequal mass get their shares, under either prior") {
  const std::string table = three_rivals();
  for (const char* prior : {"fixed", "dirichlet"}) {
    INFO(std::string(prior));
    check_shares(run_json({"infer", "rr_dnf", "-", "--prior", prior, "--tolerance", "0.005"},
                          table)["predictions"]);
  }
  const Json family = run_json(
      {"curve", "rr_dnf", "-", "--prior", "fixed", "--whole", "--tolerance", "0.005"}, table);
  check_shares(family["curves"][0]["points"][0]["predictions"]);
}

TEST_CASE("a chain starts from a parity rule that only a listing by meaning can find") {
  const Json result = run_json({"infer", input("sampling/xor.gram"), input("sampling/xor12_9.csv"),
                                "--engine", "tempering", "--tolerance", "0.05"});
  CHECK(result["rules"][0]["errors"] == 0);
}

}  // namespace
}  // namespace gramarye::test

// Fitting the prior: the Dirichlet's alpha, and the intervals of weights.
#include "trial_world.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;

TEST_CASE("alpha is given back by the proportions that it made, and is saved") {
  // Under a Dirichlet, the second test is the first one's again with the chance (alpha + 1) / (3
  // alpha + 1).
  const auto belief = [](int object, double alpha) {
    double inside = 0;
    double total = 0;
    for (int pair = 0; pair < 9; ++pair) {
      const auto holds = [&](int each) { return (each >> pair / 3 & each >> pair % 3 & 1) != 0; };
      double weight = alpha + (pair / 3 == pair % 3 ? 1 : 0);
      for (const Example& example : kExamples)
        weight *= holds(example.object) == example.label ? 1 : std::exp(-1);
      total += weight;
      inside += holds(object) ? weight : 0;
    }
    return inside / total;
  };
  std::string table = "a,b,c,label,response\n";
  for (const int object : kOrder)
    table += small_row(object) + std::to_string(0.1 + 0.8 * belief(object, 0.3)) + '\n';
  const Scratch scratch;
  const std::string grammar = "prior dirichlet; S -> P and P; P -> x[f] == 1 for f in features;";
  const Words options = {"--free", "alpha",          "--set",
                         "b=1",    "--save-grammar", scratch.path("fitted.gram")};
  CHECK(value(run_grammar("fit", grammar, table, options)["fits"][0], "alpha") ==
        Approx(0.3).epsilon(0.002));
  CHECK(contains(scratch.read("fitted.gram"), "alpha = 0.3") +
            contains(scratch.read("fitted.gram"), "alpha = 0.299") ==
        1);
  CHECK(std::abs(value(run_grammar("fit", grammar, table,
                                   options + Words{"--steps", "50000"})["fits"][0],
                       "alpha") -
                 0.3) < 0.06);
  check_refused({"fit", "rr_dnf", "-", "--prior", "fixed", "--free", "alpha"}, table, "Dirichlet");
}

TEST_CASE("a weight's interval is that of the curvature, or wider if people differ") {
  // With no examples, the share who choose (1, 0) is the logistic of the gap between two log
  // factors.
  const auto fit = [](const std::vector<int>& yes, const Words& options = {}) {
    std::string table = "who,a,b,label,response\n";
    for (std::size_t who = 0; who < yes.size(); ++who) {
      for (const char* row : {",1,1,1,\n", ",0,0,0,\n", ",1,0,,"})
        table += std::to_string(who) + row;
      table += std::to_string(yes[who]) + '\n';
    }
    return run_grammar("fit", "prior fixed; S -> x.a == 1 | x.b == 1;", table,
                       Words{options.empty() ? "--concept" : "--by", "who", "--out-of", "50",
                             "--free", "weights", "--set", "b=1", "--weight-spread", "0.2"} +
                           (options.empty() ? Words{"--set", "eta=0"} : options));
  };
  const auto error_of = [](const Json& result) {
    const Json& weight = result["fits"][0]["weights"][0];
    return std::log(weight["high"].get<double>() / weight["low"].get<double>()) / (2 * 1.959964);
  };
  // Only the gap matters, of which each has half. Its prior has the variance 2 s².
  const double prior = 1 / (2 * 0.2 * 0.2);
  const double curvature = prior + 200 * 0.25;
  CHECK(error_of(fit({25, 25, 25, 25})) == Approx(std::sqrt(1 / curvature) / 2).epsilon(1e-4));
  const double scatter = 4 * 20 * 20 * 4.0 / 3;
  CHECK(error_of(fit({5, 45, 5, 45})) ==
        Approx(std::sqrt((scatter + prior) / curvature / curvature) / 2).epsilon(1e-4));
  const Json people = fit({5, 45, 5, 45}, {"--hierarchical"});
  CHECK(error_of(people) > 2 * error_of(fit({25, 25, 25, 25})));
  CHECK(contains(people["notes"].dump(), "held still"));
}

}  // namespace
}  // namespace gramarye::test

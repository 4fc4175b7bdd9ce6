// Each likelihood against its closed form, on one small table.
#include <algorithm>
#include <cmath>
#include <numbers>

#include <doctest/doctest.h>

#include "fixture.hpp"

namespace gramarye::test {
namespace {

using std::log;

/// Seven rows but six distinct objects, of which the grammars can tell five apart.
Objects table() {
  Objects objects;
  add_numbers(objects, "n", Kind::integer, {1, 2, 3, 4, 1, 1, 5});
  add_numbers(objects, "other", Kind::integer, {0, 0, 0, 0, 0, 1, 0});
  return objects;
}

/// With the labels 1 0 1 0 1, the first rule has two positives and a negative inside it, and one
/// of each outside. The third is the same, but undefined at the negative outside.
const std::string kRules =
    "S -> x.n <= 2 | x.n > 9 | 4 / (4 - x.n) < 3 and x.n != 5 | x.n % 2 == 1;";

std::string rules_under(const std::string& likelihood) {
  return "likelihood " + likelihood + ";" + kRules;
}

double log_beta(double a, double b) { return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b); }
double unknown_rate(double noisy, double clean) {
  return log_beta(1 + noisy, 9 + clean) - log_beta(1, 9);
}

void check_score(double score, double expected) {
  CHECK((is_possible(expected) ? score == doctest::Approx(expected).epsilon(1e-9)
                               : score == expected));
}

TEST_CASE("Boolean likelihoods match their closed forms") {
  struct Case {
    std::string likelihood;
    ProductionId rule;
    double expected;
  };
  const double stray = 0.1 / 6;
  const std::vector<Case> cases = {
      {"outlier", 0, -2 - 5 * log(1 + std::exp(-1))},
      {"outlier(b = 3)", 2, -9 - 5 * log(1 + std::exp(-3))},
      {"outlier(b = 0)", 0, 5 * log(0.5)},
      {"outlier(b = inf)", 0, 2 * kMiss},
      {"outlier(b = inf)", 3, 0},
      {"outlier(b = \"unknown\")", 0, unknown_rate(2, 3)},
      {"noisy_labels(false_positive = 0.1, false_negative = 0.2)", 0, log(.8 * .2 * .1 * .9 * .8)},
      {"noisy_labels(false_positive = 0.1, false_negative = 0.2)", 2, log(.8 * .2 * .1 * .2 * .8)},
      {"noisy_labels(false_positive = 0.1, false_negative = 0.2, decay = 1)", 0,
       log(.8) / 5 + log(.2) / 4 + log(.1) / 3 + log(.9) / 2 + log(.8)},
      {"noisy_labels(false_positive = 0)", 1, 3 * kMiss},
      {"noisy_labels(false_negative = \"unknown\")", 0, unknown_rate(1, 2) + log(.05 * .95)},
      {"noisy_labels(false_positive = \"unknown\", false_negative = \"unknown\")", 0,
       unknown_rate(1, 2) + unknown_rate(1, 1)},
      {"size_principle(noise = 0.1)", 3, 3 * log(0.9 / 4 + stray) + 2 * log(0.9 / 2 + stray)},
      {"size_principle(noise = 0.1)", 1, 3 * log(stray) + 2 * log(0.9 / 6 + stray)},
      {"size_principle(noise = 0.1)", 2, 2 * log(0.9 / 3 + stray) + 3 * log(stray)},
      {"size_principle(noise = 0)", 0, 2 * kMiss},
      {"weak_sampling(noise = 0.1)", 0, 3 * log(1.0 / 6) + 2 * log(stray)},
      {"weak_sampling(noise = 0)", 3, 5 * log(1.0 / 6)},
      {"weak_sampling(noise = 0)", 1, 3 * kMiss},
  };
  for (const Case& given : cases) {
    INFO(given.likelihood, " of rule ", given.rule);
    Problem problem(rules_under(given.likelihood), table());
    problem.label({1, 0, 1, 0, 1});
    check_score(problem.score({given.rule}), given.expected);
    CHECK(problem.score({given.rule}) <= problem.model()->evaluator(5)->ceiling());
  }
}

TEST_CASE("the Boolean fast paths give the general evaluator's very scores") {
  for (const int rows : {20, 700}) {
    Random random(4);
    std::vector<double> numbers(rows);
    for (double& number : numbers) number = static_cast<double>(random() % rows);
    Objects objects;
    add_numbers(objects, "n", Kind::integer, numbers);
    for (const std::string likelihood : {"outlier(b = \"unknown\")", "noisy_labels(decay = 0.7)",
                                         "size_principle", "weak_sampling"}) {
      const std::string head =
          "likelihood " + likelihood + "; S -> S or S | x.n % 3 == 0 | x.n < 7";
      Problem fast(head + ";", objects);
      Problem general(head + " | x.n > K; K -> 1;", objects);
      for (double& label : numbers) label = static_cast<double>(random() % 2);
      fast.label(numbers);
      general.label(numbers);
      CHECK(fast.score({0, 1, 2}) == general.score({0, 1, 2}));

      const auto model = fast.model();
      const auto evaluator = model->evaluator(model->trials());
      Tree tree = make_tree(fast.grammar, Derivation{0, 1, 1});
      Tree option = make_tree(fast.grammar, Derivation{2});
      score_afresh(*evaluator, option);
      const Tree* options[] = {&option};
      double score = 0;
      evaluator->score_options(tree, every_node(3), 2, options, {&score, 1});
      CHECK(score == general.score({0, 1, 2}));
    }
  }
}

TEST_CASE("ceilings allow for conflicting labels and no more") {
  for (const std::string likelihood : {"outlier(b = 2)", "outlier(b = inf)",
                                       "noisy_labels(false_positive = 0.2)", "weak_sampling"}) {
    INFO(likelihood);
    Problem problem(rules_under(likelihood), table());
    problem.label({1, 0, 1, 0, 0, 1});
    check_score(problem.model()->evaluator(6)->ceiling(), problem.score({3}));
    CHECK(is_possible(problem.score({3})) == (likelihood != "outlier(b = inf)"));
  }
}

TEST_CASE("likelihoods of classes and numbers match their closed forms") {
  const auto score = [](const std::string& likelihood, ProductionId rule) {
    Problem problem("likelihood " + likelihood + "; S -> x.n - 1 | 1 / (x.n - 1) | 1e200 * x.n;",
                    table());
    if (likelihood.starts_with("exact")) {
      problem.classes = {number_value(0), number_value(1), number_value(2)};
    }
    problem.label({0, 1, 2, 1, 1});
    CHECK(problem.score({rule}) <= problem.model()->evaluator(5)->ceiling());
    return problem.score({rule});
  };
  check_score(score("exact_match(noise = 0.3)", 0), 3 * log(0.8) + 2 * log(0.1));
  check_score(score("exact_match(noise = 0.3)", 1), log(0.8) + 4 * log(0.1));
  check_score(score("exact_match(noise = 0)", 0), 2 * kMiss);
  check_score(score("exact_match(noise = \"unknown\")", 0), unknown_rate(2, 3) - 2 * log(2));

  const auto normal = [](double variance) {
    return -2.5 * log(2 * std::numbers::pi * variance) - 5 / (2 * variance);
  };
  check_score(score("gaussian(sd = 2)", 0), normal(4));
  check_score(score("gaussian", 1), 2 * kMiss);
  CHECK(is_possible(score("gaussian", 2)));
  // The labels' variance is 0.4. Integrates over log variance by the rectangle rule.
  const double prior_scale = 0.4e-4;
  double integral = 0;
  for (int i = -2000; i < 2000; ++i) {
    const double variance = std::exp(i * 0.01);
    integral += 0.01 * prior_scale / variance * std::exp(normal(variance) - prior_scale / variance);
  }
  check_score(score("gaussian(sd = \"unknown\")", 0), log(integral));
}

TEST_CASE("real predictions are centred and scaled, and say where they are defined") {
  Problem problem("likelihood gaussian; S -> 12 / (x.n - 1);", table());
  problem.label({1, 5});
  const auto model = problem.model();
  const auto evaluator = model->evaluator(2);
  Tree tree = make_tree(problem.grammar, Derivation{0});
  score_afresh(*evaluator, tree);
  std::vector<double> sums(model->statistics());
  evaluator->add_statistics(tree, 2, sums);
  CHECK(model->layout().scale.centre == 3);
  CHECK(model->layout().scale.spread == 2);
  CHECK(sums[model->layout().first(0) + 1] == 0);
  CHECK(sums[model->layout().first(1)] == 9);
  CHECK(sums[model->layout().first(1) + 1] == 2);
  CHECK(sums[model->layout().first(1) + 2] * 2 * 0x1p40 == 24);
}

TEST_CASE("a bad likelihood is refused with its place and a hint") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"outliers", "did you mean `outlier`?"},
      {"size_principle(nois = 1)", "did you mean `noise`?"},
      {"outlier(b = -1)", "a number from 0 to inf, or \"unknown\""},
      {"outlier(b = true)", "`b` cannot be true"},
      {"size_principle(noise = \"unknown\")", "`noise` cannot be \"unknown\""},
      {"gaussian", "add `likelihood outlier;`"},
  };
  for (const auto& [likelihood, wanted] : cases) {
    const Problem problem(rules_under(likelihood), table());
    const std::string message = refusal([&] { (void)problem.model(); });
    INFO(message);
    CHECK(message.starts_with("test.gram:1:"));
    CHECK(message.find(wanted) != std::string::npos);
  }
}

}  // namespace
}  // namespace gramarye::test

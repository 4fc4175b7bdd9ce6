// The information that `stimuli` ranks by, from its definition.
#include <algorithm>

#include "trial_world.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;

/// Between the rows and the columns of a joint distribution.
double mutual_information(const std::vector<std::vector<double>>& joint) {
  double bits = 0;
  for (const std::vector<double>& row : joint) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      double column = 0;
      for (const std::vector<double>& other : joint) column += other[i];
      bits += row[i] * std::log2(row[i] / column / std::accumulate(row.begin(), row.end(), 0.0));
    }
  }
  return bits;
}

double about_rule(const Rules& posterior, int object, double error, int classes) {
  std::vector<std::vector<double>> joint;
  for (const auto& [answers, weight] : posterior) {
    std::vector<double>& row = joint.emplace_back();
    for (int label = 0; label < classes; ++label)
      row.push_back(weight * response_chance(answers[object], label, error, classes));
  }
  return mutual_information(joint);
}

/// Seven trials, and then every object with no label.
std::string candidates(int classes) {
  std::string table = trial_table(make_trials(classes, 7));
  for (int object = 0; object < 8; ++object) table += features_of(object) + ",\n";
  return table;
}

void check_ranking(const Json& result, const std::function<double(int)>& information) {
  REQUIRE(result["stimuli"].size() == 8);
  double before = HUGE_VAL;
  for (const Json& stimulus : result["stimuli"]) {
    const Json& features = stimulus["features"];
    const int object =
        features["a"].get<int>() + 2 * features["b"].get<int>() + 4 * features["c"].get<int>();
    CHECK(stimulus["information"] == Approx(information(object)));
    CHECK(stimulus["information"] <= std::exchange(before, stimulus["information"].get<double>()));
  }
  CHECK(result["stimuli"][0]["information"] > 2 * before);
}

TEST_CASE("one grammar ranks stimuli by what their labels tell about the rule") {
  const auto after_seven = [](const Rules& rules, int classes, double odds, int category = -1) {
    return posterior_of(rules, costing(make_trials(classes, 7), odds, category), 7);
  };
  const double error = 1 / (1 + std::exp(3));
  check_ranking(
      run_grammar("stimuli", kSmallGrammar, candidates(2), {"--set", "b=3"}), [&](int object) {
        return about_rule(after_seven(boolean_rules(), 2, std::exp(-3)), object, error, 2);
      });
  check_ranking(
      run_grammar("stimuli", kSmallGrammar, candidates(3), {"--set", "b=3"}), [&](int object) {
        double sum = 0;
        for (int label = 0; label < 3; ++label)
          sum += about_rule(after_seven(boolean_rules(), 3, std::exp(-3), label), object, error, 2);
        return sum;
      });
  check_ranking(run_grammar("stimuli", kClassGrammar, candidates(3), {"--set", "noise=0.06"}),
                [&](int object) {
                  return about_rule(after_seven(class_rules(), 3, 0.02 / 0.96), object, 0.04, 3);
                });
}

TEST_CASE("two grammars rank stimuli by what a response tells about which is right") {
  const Scratch scratch;
  Rules single = boolean_rules();
  std::erase_if(single, [](const WeightedRule& rule) { return rule.weight < 0.05; });
  const Json result = run_json(
      {"stimuli", scratch.write("small.gram", kSmallGrammar),
       scratch.write("single.gram", "prior fixed; S -> x[f] == v for f in features, v in [0, 1];"),
       "-", "--set", "b=3", "--set", "eta=0.05"},
      candidates(2));
  CHECK(result["about"] == "model");
  check_ranking(result, [&](int object) {
    std::vector<std::vector<double>> joint;
    for (const Rules& rules : {boolean_rules(), single}) {
      const double yes =
          0.05 +
          0.9 * share_giving(posterior_of(rules, costing(make_trials(2, 7), std::exp(-3)), 7),
                             object, 1);
      joint.push_back({yes / 2, (1 - yes) / 2});
    }
    return mutual_information(joint);
  });
}

TEST_CASE("sampled information has an honest error, and unknown noise is refused") {
  const Json exact = run_grammar("stimuli", kSmallGrammar, candidates(2))["stimuli"];
  const Json sampled =
      run_grammar("stimuli", kSmallGrammar, candidates(2), {"--steps", "2000"})["stimuli"];
  for (const Json& stimulus : sampled) {
    const Json& same =
        *std::ranges::find(exact, stimulus["id"], [](const Json& each) { return each["id"]; });
    CHECK(stimulus["mcse"] > 0);
    CHECK(std::abs(stimulus["information"].get<double>() - same["information"].get<double>()) <
          5 * stimulus["mcse"].get<double>() + 1e-4);
  }
  check_refused({"stimuli", "rr_dnf", "-", "--set", "b=unknown"}, candidates(2), "`unknown`");
  check_refused({"stimuli", "rr_dnf"}, "", "then a table");
}

}  // namespace
}  // namespace gramarye::test

// Rules, thresholds and predictions with awkward numbers in them.
#include "numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gramarye::test {
namespace {

TEST_CASE("a merged rule is as probable as any member, and is shown without idle parts") {
  const Json result =
      run_json({"infer", "rr_dnf", numbers("smooth.csv"), "--budget", "0.1", "--threads", "1"});
  const Json& merged = result.at("merged_rules");
  CHECK(merged[0]["probability"] >= result["rules"][0]["probability"]);
  double mass = 0;
  for (const Json& rule : merged) {
    CHECK(rule["probability"] <= merged[0]["probability"]);
    mass += number(rule["probability"]);
  }
  CHECK(mass <= 1 + 1e-9);
  // The trees that the chains hold have thousands of conditions.
  const std::string formula = merged[0]["formula"];
  CHECK(std::ranges::count(formula, 'x') < 150);
  const Json scored = run_json({"score", "rr_dnf", numbers("smooth.csv"), formula});
  for (const char* key : {"errors", "log_likelihood", "log_prior"}) {
    CHECK(number(scored.at(key)) == near(merged[0].at(key)));
  }
}

TEST_CASE("a column that is mostly one value keeps its resolution") {
  const Json result = run_json({"infer", "rr_dnf", numbers("zeros.csv"), "--max-nodes", "7"});
  CHECK(result["merged_rules"][0]["formula"] == "x.amount >= 5550");
  CHECK(result["merged_rules"][0]["errors"] == 0);
}

TEST_CASE("a column has as many thresholds as are reported, wherever its common values lie") {
  for (const std::vector<int>& common : {std::vector{0}, {50}, {99}, {0, 1, 98, 99}}) {
    std::string table = "n\n";
    for (int n = 0; n < 100; ++n) {
      for (int i = std::ranges::count(common, n) > 0 ? 500 : 1; i > 0; --i) {
        table += std::to_string(n) + '\n';
      }
    }
    for (const int cap : {1, 3, 64, 98}) {
      const Json result = run_on("check", "S -> x.n < t for t in thresholds(\"n\");", table,
                                 {"--max-thresholds", std::to_string(cap)});
      CHECK(result["productions"] == cap);
    }
  }
}

TEST_CASE("a rule is scored on a table that lacks its threshold") {
  const Json trained = run_json({"infer", "rr_dnf", numbers("cut-train.csv"), "--max-nodes", "4"});
  REQUIRE(trained["merged_rules"][0]["formula"] == "x.v >= 140");
  const Json result = run_json({"score", "rr_dnf", numbers("cut-test.csv"), "x.v >= 140"});
  CHECK(result.at("errors") == 1);
  CHECK(number(result["log_likelihood"]) == near(-1 - 20 * std::log1p(std::exp(-1.0))));
  // One term of one condition, which is either side of 19 thresholds and this one.
  CHECK(number(result["log_prior"]) == near(std::log(0.25 / 40)));
  CHECK(result.at("added_thresholds") == Json::parse(R"([{"column": "v", "value": 140}])"));
  CHECK(warns(result, "a prior of 0"));
  // So few whole numbers would be taken for categories.
  const Json few =
      run_json({"score", "rr_dnf", "-", "x.v >= 140"}, "v,label\n90,0\n150,1\n160,0\n");
  CHECK(few.at("errors") == 1);
}

TEST_CASE("a number that the grammar lacks draws the nearest one as a suggestion") {
  const Scratch scratch;
  const std::string grammar = scratch.write("g.gram", "S -> x.v >= k for k in [-9, 14, 139, 240];");
  for (const auto& [asked, nearest] : {std::pair{"140", "139"}, std::pair{"-1", "-9"}}) {
    const Finished finished =
        run({"score", grammar, numbers("cut-test.csv"), std::string("x.v >= ") + asked});
    CHECK(finished.status == 2);
    CHECK(contains(finished.err, std::string("did you mean `x.v >= ") + nearest + '`'));
  }
}

/// The results of `infer`, and of `predict` from its saved run.
std::array<Json, 2> infer_and_predict(const std::string& grammar, const std::string& table) {
  const Scratch scratch;
  const Json inferred = run_json({"infer", grammar, table, "--out", scratch.path("run")});
  return {inferred, run_json({"predict", scratch.path("run"), table})};
}

TEST_CASE("a product of large whole numbers is a number") {
  const auto results = infer_and_predict(numbers("arith.gram"), numbers("large.csv"));
  CHECK(results[0]["merged_rules"][0]["formula"] == "x.a * x.b");
  for (const Json& result : results) {
    CHECK(number(result["predictions"].back()["mean"]) == near(6e16));
  }
  const Words given = {numbers("arith.gram"), numbers("large.csv")};
  CHECK(run_json(Words{"score"} + given + Words{"x.a * x.b"})["possible"] == true);
  // The labels are rounded to seven digits.
  CHECK(run_json(Words{"infer", "--folds", "3"} + given)["cross_validation"]["rmse"] < 1e11);
}

TEST_CASE("a large integer is undefined only where its last digit matters") {
  const auto scored = [](const std::string& formula) {
    return run_on("score", "S -> " + formula + ";", "n,label\n300000001,1\n3,0\n", {formula});
  };
  for (const char* formula : {"x.n * x.n > 1e+16", "abs(-pow(x.n, 3)) > 1e+25",
                              "sum(k in 1..3: k * x.n * x.n) / 6 > 10"}) {
    CHECK(scored(formula)["errors"] == 0);
  }
  // Rounded, the square would be even and equal to its successor.
  for (const char* formula : {"x.n * x.n % 2 == 0", "x.n * x.n + 1 == x.n * x.n"}) {
    CHECK(scored(formula)["errors"] == 1);
    CHECK(warns(scored(formula), "undefined on 1 row"));
  }
}

TEST_CASE("a prediction keeps its digits, however far it is from the labels") {
  for (const Json& result : infer_and_predict(numbers("arith.gram"), numbers("range.csv"))) {
    CHECK(number(result["predictions"][3]["mean"]) == near(113750, 1e-6));
    CHECK(number(result["predictions"].back()["mean"]) == near(7.5, 1e-6));
  }
  const std::string same = "likelihood gaussian; S -> x.n;";
  CHECK(number(run_on("infer", same, "n,label\n1,1\n2,2\n3e12,\n")["predictions"][2]["mean"]) ==
        near(3e12));
  const Json curve = run_on("curve", same, "n,label\n1e20,1e20\n7.5,7.5\n", {"--steps", "100"});
  CHECK(number(curve["trials"][1]["predictions"][0]["mean"]) == near(7.5));
}

TEST_CASE("unknown noise is on the scale of the labels, however small") {
  const Json result = run_on("infer", "likelihood gaussian(sd = unknown); S -> x.n | x.n * x.n;",
                             "n,label\n1e-80,1e-160\n2e-80,4e-160\n3e-80,9e-160\n4e-80,\n");
  CHECK(number(result["predictions"][3]["mean"]) == near(16e-160));
}

TEST_CASE("a column of whole numbers may hold a fraction in a table that is predicted") {
  const Scratch scratch;
  const Words test = {"--test", scratch.write("t.csv", "n\n2.5\n")};
  const Json power =
      run_on("infer", "likelihood gaussian; S -> pow(4, x.n);", "n,label\n1,4\n", test);
  CHECK(number(power["predictions"][0]["mean"]) == near(32));
  CHECK(probabilities(run_on("infer", "S -> is_prime(x.n);", "n,label\n2,1\n", test))[0] == 0);
}

TEST_CASE("an even chance goes to the concept, in a run and in its saved copy") {
  const Scratch scratch;
  for (const Json& result : infer_and_predict(
           scratch.write("g.gram", "likelihood outlier(b = 0); S -> x.a == 1 | x.a == 0;"),
           scratch.write("t.csv", "a,label\n1,1\n0,0\n"))) {
    for (const Json& row : result.at("predictions")) CHECK(row.at("predicted") == "1");
  }
}

TEST_CASE("a row on which the posterior is undefined has no prediction, and a warning") {
  for (const Json& result : infer_and_predict(numbers("arith.gram"), numbers("divide.csv"))) {
    CHECK(number(result["predictions"][15]["mean"]) == near(2));
    CHECK(result["predictions"][16].at("mean").is_null());
    CHECK(number(result["predictions"][16].at("unanswered")) == near(1));
    CHECK(warns(result, "no prediction for 1 row"));
  }
  const Json partly =
      run_on("infer", "likelihood gaussian; S -> 1 / x.n | x.n | 1;", "n,label\n1,1\n0,\n");
  CHECK(number(partly["predictions"][1]["mean"]) == near(0.5));
  CHECK(number(partly["predictions"][1]["unanswered"]) == near(1.0 / 3));
  CHECK(warns(run_on("infer", "S -> 6 / x.n > 2;", "n,label\n1,1\n0,\n"), "undefined on 1 row"));
}

TEST_CASE("a row whose rule gives none of the classes has no prediction, and the reason") {
  for (const Json& result : infer_and_predict(numbers("text.gram"), numbers("text.csv"))) {
    CHECK(result["predictions"][0]["predicted"] == "abab");
    CHECK(result["predictions"][2].at("predicted").is_null());
    CHECK(warns(result, "none of the data's labels"));
  }
  // Each held-out row is of the first class, which no rule gives it.
  const Json folds = run_on("infer", "likelihood exact_match; S -> x.n;",
                            "n,label\n5,0\n6,0\n1,1\n", {"--folds", "3"});
  CHECK(number(folds["cross_validation"]["accuracy"]) == near(1.0 / 3));
}

TEST_CASE("rules that compute different texts are not taken for constants") {
  const Json result = run_json({"check", numbers("text.gram"), numbers("text.csv")});
  CHECK(result["constant_mass"]["value"] == 0);
}

TEST_CASE("likelihoods too low to compare draw a warning") {
  const std::string grammar = "likelihood gaussian(sd = 1); S -> x.n | 2 * x.n;";
  const std::string table = "n,label\n1e9,2.1e9\n2e9,3.9e9\n";
  CHECK(warns(run_on("infer", grammar, table), "all rules are scored alike"));
  CHECK(warns(run_on("score", grammar, table, {"x.n"}), "all rules are scored alike"));
}

}  // namespace
}  // namespace gramarye::test

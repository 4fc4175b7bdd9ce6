// Predictions, scores and rules, against enumeration and closed forms.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "inputs.hpp"

namespace gramarye::test {
namespace {

std::string numbers(const std::string& name) { return input("numbers/" + name); }

doctest::Approx near(double value, double relative = 1e-9) {
  return doctest::Approx(value).epsilon(relative).scale(0);
}

double number(const Json& value) { return value.get<double>(); }

double learned(const Json& result, const std::string& name) {
  for (const Json& mean : result.at("learned_noise")) {
    if (mean.at("name") == name) return mean.at("value");
  }
  throw std::runtime_error("no learned " + name);
}

/// Runs `command GRAMMAR DATA` on texts.
Json run_on(const std::string& command, const std::string& grammar, const std::string& table,
            const Words& more = {}) {
  const Scratch scratch;
  return run_json(Words{command, scratch.write("g.gram", grammar), "-"} + more, table);
}

/// An object is a number from 0 to 3, in the column `n`.
struct Example {
  int object;
  int label;
};
using Examples = std::vector<Example>;
/// What a rule gives for each object.
using Extension = std::array<int, 4>;
using Likelihood = std::function<double(const Extension&, const Examples&)>;

std::string table_of(const Examples& examples) {
  std::string table = "n,label\n";
  for (const auto& [object, label] : examples) {
    table += std::to_string(object) + ',' + std::to_string(label) + '\n';
  }
  return table;
}

/// The probability of so many noisy and clean labels, under a Beta(1, 9) rate if it is negative.
double at_rate(double rate, double noisy, double clean) {
  if (rate < 0) return 9 * std::beta(1 + noisy, 9 + clean);
  return std::pow(rate, noisy) * std::pow(1 - rate, clean);
}
constexpr double kUnknown = -1;

Likelihood errors_among(int classes, double rate) {
  return [=](const Extension& rule, const Examples& examples) {
    double wrong = 0;
    for (const auto& [object, label] : examples) wrong += rule.at(object) != label ? 1 : 0;
    return at_rate(rate, wrong, static_cast<double>(examples.size()) - wrong) /
           std::pow(classes - 1, wrong);
  };
}

Likelihood two_rates(double false_positive, double false_negative) {
  return [=](const Extension& rule, const Examples& examples) {
    std::array<std::array<double, 2>, 2> counts{};
    for (const auto& [object, label] : examples) ++counts.at(rule.at(object)).at(label);
    return at_rate(false_positive, counts[0][1], counts[0][0]) *
           at_rate(false_negative, counts[1][0], counts[1][1]);
  };
}

/// Equally probable rules. The chance of a label is the factor by which it changes the evidence.
struct Enumeration {
  std::vector<Extension> rules;
  Likelihood likelihood;

  [[nodiscard]] double evidence(const Examples& examples) const {
    double sum = 0;
    for (const Extension& rule : rules) sum += likelihood(rule, examples);
    return sum;
  }
  [[nodiscard]] double chance(Examples examples, Example next) const {
    const double before = evidence(examples);
    examples.push_back(next);
    return evidence(examples) / before;
  }
  /// Of a Boolean rule for the class `next.label`.
  [[nodiscard]] double chance_against_rest(Examples examples, Example next) const {
    for (Example& example : examples) example.label = example.label == next.label ? 1 : 0;
    return chance(examples, {next.object, 1});
  }
};

const std::string kTruths = "prior fixed; S -> x.n < 1 | x.n < 2 | x.n >= 2 | x.n % 2 == 1;";
const std::vector<Extension> kTruthRules = {{1, 0, 0, 0}, {1, 1, 0, 0}, {0, 0, 1, 1}, {0, 1, 0, 1}};
const Examples kTwoClasses = {{0, 0}, {1, 1}, {2, 1}, {3, 1}, {0, 0}, {2, 0}, {3, 1}};
const Examples kThreeClasses = {{0, 0}, {1, 1}, {2, 2}, {3, 2}, {3, 0}, {1, 1}, {2, 1}};

const std::vector<std::pair<std::string, Likelihood>> kBooleanLikelihoods = {
    {"outlier(b = 1)", errors_among(2, 1 / (1 + std::exp(1.0)))},
    {"outlier(b = unknown)", errors_among(2, kUnknown)},
    {"weak_sampling(noise = 0.25)", errors_among(2, 0.2)},
    {"noisy_labels(false_positive = 0.1, false_negative = 0.3)", two_rates(0.1, 0.3)},
    {"noisy_labels(false_positive = unknown, false_negative = 0.3)", two_rates(kUnknown, 0.3)},
    {"noisy_labels(false_positive = unknown, false_negative = unknown)",
     two_rates(kUnknown, kUnknown)}};

/// Checks `infer --test`, and `predict` from its saved run, against `chance` of each label.
void check_labels(const std::string& grammar, const Examples& examples, const Words& options,
                  const std::function<double(Example)>& chance, double error = 1e-9) {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", table_of(examples));
  const std::string saved = scratch.path("run");
  const Json inferred = run_on("infer", grammar, table_of(examples),
                               Words{"--test", table, "--out", saved, "--threads", "1"} + options);
  for (const Json& result : {inferred, run_json({"predict", saved, table})}) {
    double loss = 0;
    for (std::size_t row = 0; row < examples.size(); ++row) {
      const Json& prediction = result.at("predictions").at(row);
      const Json classes = prediction.value("classes", Json::array({prediction}));
      int label = classes.size() == 1 ? 1 : 0;
      for (const Json& each : classes) {
        const double wanted = chance({examples[row].object, label++});
        CHECK(std::abs(number(each.at("label_probability")) - wanted) < error);
      }
      loss -= std::log(chance(examples[row])) / static_cast<double>(examples.size());
    }
    CHECK(std::abs(number(result.at("test").at("log_loss")) - loss) < error);
    CHECK(result.at("test").at("best_rule") == inferred.at("test").at("best_rule"));
  }
}

TEST_CASE("the chance of a new label is that of enumeration, under each Boolean likelihood") {
  for (const auto& [name, likelihood] : kBooleanLikelihoods) {
    const std::string grammar = ("likelihood " + name).append(";").append(kTruths);
    CAPTURE(grammar);
    const Enumeration all{kTruthRules, likelihood};
    check_labels(grammar, kTwoClasses, {},
                 [&](Example next) { return all.chance(kTwoClasses, next); });
    check_labels(grammar, kTwoClasses, {"--two-category"}, [&](Example next) {
      return (all.chance_against_rest(kTwoClasses, next) + 1 -
              all.chance_against_rest(kTwoClasses, {next.object, 1 - next.label})) /
             2;
    });
    check_labels(grammar, kThreeClasses, {}, [&](Example next) {
      double sum = 0;
      for (const int label : {0, 1, 2}) {
        sum += all.chance_against_rest(kThreeClasses, {next.object, label});
      }
      return all.chance_against_rest(kThreeClasses, next) / sum;
    });
  }
}

TEST_CASE("so is the chance of each of many classes, though a rule may give none of them") {
  const std::vector<Extension> rules = {{0, 1, 2, 3}, {0, 1, 2, 0}, {0, 1, 2, 2}, {1, 1, 1, 1}};
  for (const auto& [noise, rate] : {std::pair{"0.3", 0.2}, std::pair{"unknown", kUnknown}}) {
    const Enumeration all{rules, errors_among(3, rate)};
    check_labels(std::string("likelihood exact_match(noise = ") + noise +
                     "); prior fixed; S -> x.n | x.n % 3 | min(x.n, 2) | 1;",
                 kThreeClasses, {}, [&](Example next) { return all.chance(kThreeClasses, next); });
  }
}

TEST_CASE("the samplers give the chance of a new label too, whichever evaluator they use") {
  const Enumeration all{kTruthRules, errors_among(2, kUnknown)};
  const std::string by_numbers =
      "prior fixed; S -> x.n < K @ 2 | x.n >= 2 | x.n % 2 == 1; K -> 1 | 2;";
  for (const std::string& rules : {kTruths, by_numbers}) {
    for (const char* engine : {"tempering", "mcmc", "smc"}) {
      CAPTURE(engine);
      // Four times the default tolerance.
      check_labels(
          "likelihood outlier(b = unknown);" + rules, kTwoClasses, {"--engine", engine},
          [&](Example next) { return all.chance(kTwoClasses, next); }, 0.01);
    }
  }
}

TEST_CASE("a likelihood that does not model labels gives the chance that the rule holds") {
  const std::string dalmatian = source_file("examples/taxonomy/one_dalmatian.csv");
  for (const Json& result :
       {run_on("infer", "likelihood size_principle(noise = 0.2);" + kTruths, table_of(kTwoClasses)),
        run_json({"predict", source_file("tests/samples/runs/format1_plugin.json"), dalmatian})}) {
    for (const Json& row : result.at("predictions")) {
      CHECK(number(row.at("label_probability")) == number(row.at("probability")));
    }
  }
}

TEST_CASE("held-out rows are scored by the chance of their labels, and by each fold's best rule") {
  const Enumeration all{kTruthRules, errors_among(2, kUnknown)};
  const Examples examples = {{0, 0}, {1, 0}, {1, 0}, {1, 0}, {2, 1}, {2, 1}, {3, 1}, {3, 0}};
  double loss = 0;
  double alone = 0;
  for (std::size_t row = 0; row < examples.size(); ++row) {
    Examples rest = examples;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(row));
    loss -= std::log(all.chance(rest, examples[row])) / 8;
    alone -= std::log(Enumeration{{{0, 0, 1, 1}}, all.likelihood}.chance(rest, examples[row])) / 8;
  }
  const Json scores = run_on("infer", "likelihood outlier(b = unknown);" + kTruths,
                             table_of(examples), {"--folds", "8"})["cross_validation"];
  CHECK(number(scores.at("log_loss")) == near(loss));
  CHECK(number(scores.at("best_rule").at("log_loss")) == near(alone));
  CHECK(number(scores.at("best_rule").at("accuracy")) == near(7.0 / 8));
}

TEST_CASE("folds that the time limit leaves out are not passed off as scored") {
  const Json result = run_json(
      {"infer", "rr_dnf", numbers("noisy.csv"), "--folds", "400", "--time-limit", "0.001"});
  const int finished = result["cross_validation"].at("finished");
  CHECK(result["cross_validation"].value("rows", 0) == finished);
  CHECK(warns(result, "only " + std::to_string(finished) + " of the 400 folds were run"));
}

TEST_CASE("noisy labels have their own frequency as their probability, and the noise is reported") {
  const Words command = {"infer", "rr_dnf",    numbers("noisy.csv"), "--test", numbers("noisy.csv"),
                         "--set", "b=unknown", "--threads",          "1"};
  const Json result = run_json(command + Words{"--tolerance", "0.01"});
  for (const Json& row : result.at("predictions")) {
    const double wanted = row.at("predicted") == "1" ? 0.7 : 0.3;
    CHECK(std::abs(number(row.at("label_probability")) - wanted) < 0.01);
    CHECK(std::abs(number(row.at("probability")) - 0.5) > 0.48);
  }
  CHECK(std::abs(number(result["test"]["log_loss"]) - 0.611) < 0.001);
  // 120 errors in 400 labels, and a prior of 1 in 10.
  CHECK(learned(result, "error_rate") == near(121.0 / 410, 0.005));
  CHECK(learned(result, "b") == near(std::log(289.0 / 121), 0.01));
  const std::string text = run(command + Words{"--max-nodes", "4"}).out;
  CHECK(contains(text, "Learned noise  b = 0.8"));
  CHECK(contains(text, "accuracy 70.0%, log loss 0.611 on 400 rows by the best rule alone"));
}

TEST_CASE("the spread of numbers about their rule is reported when it is learned") {
  // Residuals of 1 and -1; the labels' standard deviation is 5.
  const Json result =
      run_on("infer", "likelihood gaussian(sd = unknown); S -> x.n;", "n,label\n1,0\n9,10\n");
  CHECK(learned(result, "sd") == near(std::sqrt(0.05 * 0.05 + 1) * std::tgamma(1.5)));
}

TEST_CASE("a run saved without its noise gives label probabilities only if the noise was fixed") {
  const Json fixed = run_json({"predict", source_file("tests/samples/runs/format1_binary.json"),
                               source_file("examples/medin_schaffer_1978.csv")});
  const double rate = 1 / (1 + std::exp(1.0));
  for (const Json& row : fixed.at("predictions")) {
    CHECK(number(row.at("label_probability")) ==
          near(rate + (1 - 2 * rate) * number(row.at("probability"))));
  }
  const Json unknown = run_json({"predict", numbers("format1_unknown_noise.json"), "-"},
                                "a,label\n0,1\n1,0\n1,0\n1,1\n");
  CHECK(unknown["predictions"][0].at("label_probability").is_null());
  CHECK(unknown["test"].at("log_loss").is_null());
  CHECK(number(unknown["test"]["accuracy"]) == near(0.75));
  CHECK(warns(unknown, "lacks the noise that it learned"));
}

TEST_CASE("the best rule's test score is its own, even if it is a rule for the other category") {
  const Scratch scratch;
  // The rule for 0 makes no error; the two that could be for 1 make one each.
  const Json result = run_on(
      "infer", "prior fixed; S -> x.n < 2 | x.n >= 1 | x.n >= 3;", "n,label\n0,0\n1,0\n2,1\n3,1\n",
      {"--two-category", "--test", scratch.write("t.csv", "n,label\n0,0\n2,1\n3,1\n1,1\n")});
  REQUIRE(result["merged_rules"][0]["category"] == "0");
  const Json& alone = result.at("test").at("best_rule");
  CHECK(number(alone.at("accuracy")) == near(0.75));
  CHECK(number(alone.at("log_loss")) == near(std::log1p(std::exp(-1.0)) + 0.25));
}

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

// fit, compare and simulate, as a user runs them.
#include <algorithm>
#include <functional>
#include <map>

#include "program.hpp"
#include "small_world.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;

Json run_small(const std::string& command, const std::string& table, const Words& options = {}) {
  const Scratch scratch;
  return run_json(Words{command, scratch.write("small.gram", kSmallGrammar), "-"} + options, table);
}

std::string small_table(const std::string& columns, const std::function<std::string(int)>& cells) {
  std::string table = "a,b,c,label," + columns + '\n';
  for (const int object : kOrder) table += small_row(object) + cells(object) + '\n';
  return table;
}

/// Of 50 people, by object.
constexpr std::array kYes = {44, 38, 30, 9, 37, 27, 33, 8};

std::string counts_table() {
  return small_table("yes,no,n,share", [](int object) {
    return std::to_string(kYes[object]) + ',' + std::to_string(50 - kYes[object]) + ",50," +
           std::to_string(kYes[object] / 50.0);
  });
}

double counts_fit(double b, double eta) {
  double sum = 0;
  for (int object = 0; object < 8; ++object) {
    const double p = small_choice(object, b, eta);
    sum += kYes[object] * std::log(p) + (50 - kYes[object]) * std::log(1 - p);
  }
  return sum;
}

double best_over(double low, double high, const std::function<double(double)>& fit) {
  double best = -HUGE_VAL;
  for (int i = 0; i <= 200; ++i) best = std::max(best, fit(low + (high - low) * i / 200));
  return best;
}

const Words kFeatures = {"--features", "a,b,c"};

TEST_CASE("a fit to counts has the maximum and the profile intervals of a plain search") {
  const Json fit = run_small("fit", counts_table(),
                             kFeatures + Words{"--response", "yes", "--against", "no"})["fits"][0];
  const auto profile = [](double b) {
    return best_over(0, 0.4, [&](double eta) { return counts_fit(b, eta); });
  };
  const double top = counts_fit(value(fit, "b"), value(fit, "eta"));
  CHECK(std::abs(fit["log_likelihood"].get<double>() - top) < 1e-6);
  CHECK(best_over(0.5, 5, profile) < top + 0.005);
  for (const char* end : {"low", "high"})
    CHECK(std::abs(top - profile(parameter(fit, "b")[end]) - 1.92) < 0.1);
  const double eta = parameter(fit, "eta")["high"];
  CHECK(std::abs(top - best_over(0.5, 8, [&](double b) { return counts_fit(b, eta); }) - 1.92) <
        0.1);
  CHECK(fit["aic"] == Approx(4 - 2 * top));
  CHECK(fit["bic"] == Approx(2 * std::log(400) - 2 * top));

  std::string trials = "a,b,c,label,who,response\n";
  for (int who = 0; who < 50; ++who) {
    for (const int object : kOrder) {
      trials += small_row(object) + std::to_string(who) + (who < kYes[object] ? ",Yes\n" : ",no\n");
    }
  }
  for (const Json& same :
       {run_small("fit", trials, {"--concept", "who"}),
        run_small("fit", counts_table(), kFeatures + Words{"--response", "yes", "--out-of", "n"}),
        run_small("fit", counts_table(),
                  kFeatures + Words{"--response", "share", "--out-of", "50"})}) {
    for (const char* key : {"log_likelihood", "r2", "rmsd", "bic"}) {
      CHECK(same["fits"][0][key] == Approx(fit[key].get<double>()).epsilon(1e-4));
    }
  }
}

TEST_CASE("bare proportions give back the parameters that made them") {
  const auto cell = [](int object) { return std::to_string(small_choice(object, 2.5, 0.07)); };
  const Json fit = run_small("fit", small_table("response", cell), {"--folds", "4"})["fits"][0];
  CHECK(value(fit, "b") == Approx(2.5).epsilon(0.005));
  CHECK(value(fit, "eta") == Approx(0.07).epsilon(0.002));
  CHECK(fit["r2"] > 0.9999);
  CHECK(fit["held_out"]["rmsd"] < 0.005);
}

const Words kFixed = {"--fixed", "--set", "b=2", "--set", "eta=0.15"};
constexpr Extension kSaid = 0b0101'0111;

TEST_CASE("both choice rules, and responses before each label, have the plain sums' likelihoods") {
  const std::string table =
      small_table("response", [](int object) { return kSaid[object] ? "1" : "0"; });
  double online = 0;
  for (std::size_t i = 0; i < 8; ++i) {
    const double p = small_choice(kOrder[i], 2, 0.15, std::min<std::size_t>(i, 5));
    online += std::log(kSaid[kOrder[i]] ? p : 1 - p);
  }
  CHECK(run_small("fit", table, kFixed + Words{"--online"})["total"]["log_likelihood"] ==
        Approx(online));

  double one_rule = 0;
  for (const auto& [rule, weight] : small_posterior(2)) {
    const auto wrong = static_cast<double>((rule ^ kSaid).count());
    one_rule += weight * std::pow(0.15, wrong) * std::pow(0.85, 8 - wrong);
  }
  const Json held = run_small("fit", table, kFixed + Words{"--choice", "sampling"});
  CHECK(held["total"]["log_likelihood"] == Approx(std::log(one_rule)));
  const std::string rule = held["runs"][0]["rule"];
  CHECK((rule == "x.a == 0 or x.b == 0" || rule == "x.b == 0 or x.a == 0"));
  CHECK(held["runs"][0]["agreement"] == 0.875);
  CHECK(held["runs"][0]["form"] == "f or f");
}

TEST_CASE("what a row means does not depend on the other rows") {
  const Words options = kFixed + kFeatures + Words{"--online", "--trial", "t",          "--concept",
                                                   "who",      "--where", "t!=practice"};
  const std::string head = "who,t,a,b,c,label,response\n";
  const Json ordered = run_small(
      "fit", head + "1,1,1,1,0,,1\n1,1,0,0,0,1,1\n1,2,1,0,0,0,0\n1,9,1,1,1,,0\n", options);
  const Json mixed = run_small(
      "fit",
      head + "1,9,1,1,1,,0\n1,practice,0,1,0,1,1\n1,2,1,0,0,0,0\n1,1,0,0,0,1,1\n1,1,1,1,0,,1\n",
      options);
  CHECK(mixed["total"]["log_likelihood"] ==
        Approx(ordered["total"]["log_likelihood"].get<double>()));

  const Json shares = run_small("fit", "g,a,label,response\nx,0,1,1.00\nx,1,0,0.00\ny,1,0,0.35\n",
                                kFixed + Words{"--out-of", "20", "--where", "g=x"});
  CHECK(shares["cells"][0]["observed"] == 1);
  const Json others = run_small("fit", "a,label,response\n0,A,A\n1,B,C\n1,C,B\n",
                                kFixed + Words{"--positive", "A"});
  CHECK(others["cells"][1]["observed"] == 0);
}

TEST_CASE("a concept is evidence once, however many people learn it") {
  const std::string first = "who,a,b,label\n1,0,0,1\n1,1,0,0\n";
  const Words options = {"--concept", "who"};
  const auto evidence = [&](const std::string& table) {
    return run_small("compare", table, options)["models"][0]["log_evidence"]["value"].get<double>();
  };
  CHECK(evidence(first + "2,1,0,0\n2,0,0,1\n") == evidence(first));
  // The episode with the most examples speaks for the concept.
  const std::string fullest = "2,1,0,0\n2,0,0,1\n2,1,0,0\n";
  CHECK(evidence(first + fullest) == evidence("who,a,b,label\n" + fullest));
}

TEST_CASE("errors and accuracy are responses too, and make learning curves") {
  const Words options =
      kFixed + kFeatures + Words{"--online", "--where", "half!=3", "--curve", "half"};
  const std::string table = small_table("half,response,wrong,right", [](int object) {
    const auto at = std::ranges::find(kOrder, object) - kOrder.begin();
    const bool wrong = at < 5 && kExamples[at].label != kSaid[object];
    return std::string(at < 2   ? "1,"
                       : at < 5 ? "2,"
                                : "3,") +
           (kSaid[object] ? "1," : "0,") + (wrong ? "1,FALSE" : "0,TRUE");
  });
  const Json plain = run_small("fit", table, options);
  CHECK(run_small("fit", table,
                  options + Words{"--response", "wrong", "--measure", "error"})["total"] ==
        plain["total"]);
  CHECK(run_small("fit", table,
                  options + Words{"--response", "right", "--measure", "correct"})["total"] ==
        plain["total"]);
  const Json& first = plain["curves"]["points"][0];
  CHECK(first["observed"] == 0);
  CHECK(first["predicted"] == Approx(1 - (0.5 + small_choice(1, 2, 0.15, 1)) / 2));
}

TEST_CASE("the baselines are the context model, a prototype and the best rule") {
  const Json result = run_small("compare", counts_table(),
                                kFeatures + kFixed + Words{"--response", "yes", "--out-of", "n"});
  std::map<std::string, double> expected;
  for (int object = 0; object < 8; ++object) {
    std::array<double, 2> similar{};
    std::array<double, 2> apart{};
    for (const auto& [other, label] : kExamples) {
      const auto distance = static_cast<double>(std::bitset<3>(object ^ other).count());
      similar[label ? 1 : 0] += std::exp(-distance);
      apart[label ? 1 : 0] += distance / (label ? 3 : 2);
    }
    const auto add = [&](const char* name, double inside) {
      const double p = 0.15 + 0.7 * inside;
      expected[name] += kYes[object] * std::log(p) + (50 - kYes[object]) * std::log(1 - p);
    };
    add("exemplar", similar[1] / (similar[0] + similar[1]));
    add("prototype", 1 / (1 + std::exp(apart[1] - apart[0])));
    // At b = 2, `a == 0` and `b == 0`, with one error each, tie ahead of their disjunction.
    add("best_rule", ((object & 1) == 0 ? 0.5 : 0) + ((object & 2) == 0 ? 0.5 : 0));
  }
  REQUIRE(result["models"].size() == 4);
  for (const Json& model : result["models"]) {
    const double truth =
        model["kind"] == "grammar" ? counts_fit(2, 0.15) : expected.at(model["name"]);
    CHECK_MESSAGE(model["log_likelihood"] == Approx(truth), model["name"].dump());
    CHECK(model["held_out"]["log_likelihood"] == Approx(truth));
  }
}

TEST_CASE("reweighted predictions and compared evidence match the reference posteriors") {
  std::ifstream file(source_file("tests/samples/posteriors.json"));
  const Json truths = Json::parse(file);
  const std::string data = source_file("tests/samples/medin_schaffer_1978.csv");
  std::ifstream rows(data);
  std::string table;
  std::getline(rows, table);
  table += ",response\n";
  // People who answer as the posterior at b = 6 does, and a search that starts at b = 1.
  for (std::string row; std::getline(rows, row);) {
    table += row + ',' + truths[1]["predictions"][row.substr(0, 2)].dump() + '\n';
  }
  const Json result = run_json({"fit", "rr_dnf", "-", "--set", "eta=0"}, table);
  CHECK(std::abs(value(result["fits"][0], "b") - 6) < 0.5);
  CHECK(result["total"]["rmsd"] < 0.02);

  const Json compared = run_json({"compare", "rr_dnf", "rr_inf", data});
  for (const int i : {0, 1}) {
    const double truth = truths[2 * static_cast<std::size_t>(i)]["log_evidence"];
    CHECK(std::abs(compared["models"][i]["log_evidence"]["value"].get<double>() - truth) < 0.1);
  }
}

TEST_CASE("simulated learners give back their noise, rules, patterns and weights") {
  const Scratch scratch;
  const std::string plain = scratch.write("plain.gram", kSmallGrammar);
  std::string text = kSmallGrammar;
  const std::string biased =
      scratch.write("biased.gram", text.insert(text.size() - 1, " @ if f == \"f1\" then 6 else 1"));
  const Words model = {"--choice", "sampling", "--set", "b=2"};
  const Words simulate = Words{"simulate", biased,       "--random", "6",     "--dimensions",
                               "5",        "--learners", "40",       "--set", "eta=0.1"} +
                         model;
  const std::string trials = scratch.write("trials.csv", run(simulate).out);
  const Words options = Words{"--concept", "learner,concept"} + model;
  const Json result =
      run_json(Words{"fit", plain, trials, "--free", "weights", "--permutations", "20", "--out",
                     scratch.path("fit.json"), "--save-grammar", scratch.path("fitted.gram")} +
               options);
  const Json& fit = result["fits"][0];
  CHECK(std::abs(value(fit, "eta") - 0.1) < 0.012);
  CHECK(result["permutation"]["p"] == Approx(1.0 / 21));
  std::map<std::string, double> factors;
  for (const Json& weight : fit["weights"]) factors[weight["production"]] = weight["factor"];
  const double ratio =
      factors.at("P -> x[f] == v (f = \"f1\")") / factors.at("P -> x[f] == v (f = \"f3\")");
  CHECK(std::abs(std::log(ratio / 6)) < 0.6);

  std::map<std::string, std::string> held;
  const Json made = run_json(simulate);
  for (const Json& rule : made["rules"])
    held[rule["learner"].dump() + ',' + rule["concept"].get<std::string>()] = rule["formula"];
  int simple = 0;
  int found = 0;
  for (const Json& each : result["runs"]) {
    const std::string& truth = held.at(each["concept"]);
    simple += truth.size() < 12 ? 1 : 0;
    found += truth.size() < 12 && each["rule"] == truth ? 1 : 0;
  }
  CHECK(found > 0.9 * simple);

  // The fitted model is the same from its grammar, and from its saved run.
  const double fitted = fit["log_likelihood"];
  const Json again = run_json(Words{"fit", scratch.path("fitted.gram"), trials, "--fixed", "--set",
                                    "eta=" + parameter(fit, "eta")["value"].dump()} +
                              options);
  CHECK(std::abs(again["total"]["log_likelihood"].get<double>() - fitted) < 0.5);
  CHECK(std::abs(run_json({"predict", scratch.path("fit.json"), trials})["total"]["log_likelihood"]
                     .get<double>() -
                 fitted) < 0.5);
  const Json fresh = run_json({"predict", scratch.path("fit.json"), "-"},
                              "learner,concept,f1,f2,f3,f4,f5,label\n1,1,1,1,1,1,1,1\n1,1,0,0,0,0,"
                              "0,0\n1,1,1,0,0,0,0,\n1,1,0,1,0,0,0,\n");
  CHECK(probabilities(fresh)[2] > probabilities(fresh)[3] + 0.2);

  const Json compared = run_json(Words{"compare", plain, biased, trials} + options);
  CHECK(compared["models"][1]["wins"] == 1);
  CHECK(compared["models"][0]["held_out"]["difference"] <
        -2 * compared["models"][0]["held_out"]["difference_se"].get<double>());
}

TEST_CASE(
    "patterns of answers have the model's frequencies, and guesses fail the permutation test") {
  const Scratch scratch;
  const Words simulate = {
      "simulate", scratch.write("small.gram", kSmallGrammar), "-", "--choice", "sampling", "--set",
      "b=2"};
  const std::string objects = small_table("response", [](int) { return ""; });
  const std::string many =
      run(simulate + Words{"--learners", "2000", "--set", "eta=0.15"}, objects).out;
  const Json result =
      run_small("fit", many, kFixed + Words{"--concept", "learner", "--choice", "sampling"});
  REQUIRE(result["patterns"].size() == 8);
  CHECK(result["pattern_ids"] == Json{"6", "7", "8"});
  for (const Json& pattern : result["patterns"]) {
    CHECK(std::abs(pattern["observed"].get<double>() - pattern["predicted"].get<double>()) < 0.035);
  }
  for (const Json& bin : result["calibration"]) {
    CHECK(std::abs(bin["observed"].get<double>() - bin["predicted"].get<double>()) <
          4 * bin["se"].get<double>());
  }
  const std::string parameter_sets = run(simulate + Words{"--set", "eta=0.5"}, objects).out;
  const Words by = {"--by", "learner", "--permutations", "200"};
  Json one = run_small("fit", parameter_sets, by + Words{"--threads", "1"});
  CHECK(one["permutation"]["p"] > 0.01);
  CHECK(run_small("fit", parameter_sets, by + Words{"--threads", "3"})["fits"] == one["fits"]);
}

TEST_CASE("a bad request names its cause") {
  const std::string good = "g,a,label,response,n\n1,0,1,1,4\n1,1,0,0,4\n";
  const std::vector<std::tuple<Words, std::string, std::string>> cases = {
      {{}, "a,label\n0,1\n1,0\n", "--response"},
      {{}, good + "1,1,0,maybe,4\n", ":4:7: `maybe` is not a response"},
      {{}, good + "1,1,0,37,4\n", "--out-of"},
      {{"--positive", "1"}, "a,label,response\n0,1,0\n1,2,1\n", "`0` is not a response"},
      {{"--against", "n"}, good + "1,1,0,0.9,0.1\n", "no count of responses"},
      {{"--set", "b=inf", "--max-nodes", "4"},
       "a,b,label,response\n0,0,1,1\n1,1,1,1\n0,1,0,0\n",
       "no rule was found"},
      {{"--out-of", "n"}, good + "1,1,0,5,4\n", "5 out of only 4"},
      {{"--out-of", "n"}, good + "1,1,0,2,\n", "no count of responses"},
      {{"--out-of", "n", "--choice", "sampling"}, good, "one row for each response"},
      {{"--out-of", "n", "--against", "n"}, good, "keep one"},
      {{"--measure", "error"}, good + "1,1,,0,4\n", "neither right nor wrong"},
      {{"--by", "g"}, good + ",1,0,0,4\n", ":4:1: this row has no `g`"},
      {{"--by", "g"}, good + "2,1,0,,4\n", "the group `2`"},
      {{"--by", "g", "--save-grammar", "x.gram"}, good, "one for each group"},
      {{"--concept", "gg"}, good, "--concept"},
      {{"--free", "wieghts"}, good, "did you mean `weights`"},
      {{"--set", "eta=0.7"}, good, "from 0 to 0.5"},
      {{"--choice", "sampling", "--free", "gamma"}, good, "probability matching"},
      {{"--folds", "2", "--hold-out", "0.5"}, good, "choose one"},
      {{"--folds", "2"}, "a,label,response\n0,1,1\n", "none can be held out"},
  };
  for (const auto& [options, table, message] : cases) {
    const Finished finished = run(Words{"fit", "rr_dnf", "-"} + options, table);
    CHECK(finished.status == 2);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
  }
  CHECK(contains(run({"simulate", "rr_dnf"}).err, "--random"));
  CHECK(contains(run({"simulate", "rr_dnf", "--random", "1", "--dimensions", "2"}).err, "too few"));
  CHECK(contains(run({"compare", "rr_dnf"}).err, "then a table"));
  CHECK(contains(run({"compare", "rr_dnf", "-", "--baselines", "gcm"}, good).err, "exemplar"));
}

}  // namespace
}  // namespace gramarye::test

// Trial files as experiments write them. Each must give what a tidied file gives.
#include "inputs.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;

const std::string kTests =
    "prior fixed; S -> P | P and P; P -> x[f] == v for f in features, v in values(f);";

Finished run_on(const std::string& command, const std::string& table, const Words& options,
                const std::string& grammar = kTests) {
  const Scratch scratch;
  return run(Words{command, scratch.write("g.gram", grammar), "-", "--json"} + options, table);
}

Json result_of(const std::string& command, const std::string& table, const Words& options = {},
               const std::string& grammar = kTests) {
  const Finished finished = run_on(command, table, options, grammar);
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  return Json::parse(finished.out);
}

double fit_of(const std::string& table, const Words& options = {},
              const std::string& grammar = kTests) {
  return result_of("fit", table, options + Words{"--online", "--fixed"},
                   grammar)["total"]["log_likelihood"];
}

void check_cause(const Finished& finished, const std::string& cause) {
  CHECK(finished.status == 2);
  CHECK_MESSAGE(contains(finished.err, cause), finished.err);
}

TEST_CASE("features come from a part of a file's name") {
  const std::vector<double> tidy =
      probabilities(result_of("infer", "a,b,label\n1,0,1\n0,0,0\n1,1,0\n0,1,\n"));
  const std::string digits =
      "stim,label\nimg/10.jpg,1\nimg/00pt.jpg,0\nC:\\img\\11.png,0\n01.jpg,\n";
  CHECK(probabilities(result_of("infer", digits, {"--split", "stim:1..2"})) == tidy);
  CHECK(probabilities(result_of("infer",
                                "stim,label\nalien10.jpg,1\nx00.jpg,0\n11.png,0\nab01.jpg,\n",
                                {"--split", "stim:-6..-5"})) == tidy);
  const std::string words =
      "stim,label\ns/red_big_1.png,1\ns/blue_big.x_22.png,0\nred_tiny_3.png,0\nblue_tiny_4.png,\n";
  const Json named =
      result_of("fit", "stim,label,response\ns/red_big_1.png,1,1\nblue_tiny_22.png,0,0\n",
                {"--split", "stim:{colour}_{size}_*", "--fixed"});
  CHECK(named["cells"][1]["features"] == Json{{"colour", "blue"}, {"size", "tiny"}});

  check_cause(run_on("infer", digits, {"--split", "stim"}), "stim:1..3");
  check_cause(run_on("infer", digits, {"--split", "stim:1..7"}), ":2:1: cannot split `10.jpg`");
  check_cause(run_on("infer", words, {"--split", "stim:{a}-{b}"}), "does not match");
  check_cause(run_on("infer", words, {"--split", "stim:{a}{b}"}), "where one part ends");
  check_cause(run_on("infer", words, {"--split", "stim:1-3"}), "COLUMN:1..5");
  check_cause(run_on("infer", words, {"--split", "stim:0..2"}), "count from 1");
}

TEST_CASE("a saved run splits and relabels a new table as it did the first") {
  const Scratch scratch;
  const std::string table = "stim,label\n10.jpg,big\n00pt.jpg,small\n11.png,huge\n01.jpg,small\n";
  const Json first = result_of("infer", table,
                               {"--split", "stim:1..2", "--relabel", "huge=big", "--positive",
                                "big", "--out", scratch.path("run.json")});
  const Json again = run_json({"predict", scratch.path("run.json"), "-"}, table);
  for (int row = 0; row < 4; ++row) {
    CHECK(probabilities(again)[row] == Approx(probabilities(first)[row]));
    CHECK(again["predictions"][row]["observed"] == (row % 2 == 0 ? "big" : "small"));
  }
}

TEST_CASE("a scene's label and response count once, in whichever of its rows they stand") {
  const std::string grammar =
      "prior fixed; S -> exists y in context: y.c == v for v in values(\"c\");";
  const std::string head = "scene,c,label,response\n";
  const std::string first =
      head + "1,red,1,1\n1,blue,,\n2,blue,0,1\n2,green,,\n2,green,,\n3,red,1,0\n";
  const std::string every =
      head + "1,red,1,1\n1,blue,1,1\n2,blue,0,1\n2,green,0,1\n2,green,0,1\n3,red,1,0\n";
  const std::string last =
      head + "1,red,,\n1,blue,1,1\n2,blue,,\n2,green,,1\n2,green,0,\n3,red,1,0\n";
  const Words scenes = {"--context", "scene"};
  const Words whole = scenes + Words{"--scene-labels"};
  const double tidy = fit_of(first, scenes, grammar);
  CHECK(fit_of(every, whole, grammar) == Approx(tidy));
  CHECK(fit_of(last, whole, grammar) == Approx(tidy));
  CHECK(fit_of(every, scenes, grammar) < tidy - 1);
  const Json simulated = result_of("simulate", every, whole, grammar)["responses"];
  for (std::size_t i = 0; i < simulated.size(); i += 6)
    CHECK(simulated[i + 2]["response"] == simulated[i + 4]["response"]);

  check_cause(run_on("fit", every + "3,blue,0,0\n", whole, grammar),
              ":8:8: this is `0`, but line 7");
  check_cause(run_on("fit", every + "3,blue,1,1\n", whole, grammar),
              ":8:10: an earlier row of this scene");
  check_cause(run_on("fit", every, {"--scene-labels"}), "needs scenes");
  check_cause(run_on("fit", every, whole), "read `x`");
  check_cause(run_on("fit", every, whole + Words{"--model", "alcove"}, grammar),
              "judges single objects");
  CHECK(result_of("compare", every, whole + Words{"--online"}, grammar)["models"].size() == 2);
}

TEST_CASE("a label that was not shown teaches nothing, but still marks the response") {
  const std::string hidden =
      "a,b,test,label,response\n1,0,0,1,1\n0,0,1,1,0\n1,1,0,0,1\n0,0,1,1,1\n0,1,0,0,0\n";
  const std::string tidy = "a,b,label,response\n1,0,1,1\n0,0,,0\n1,1,0,1\n0,0,,1\n0,1,0,0\n";
  const Words unshown = {"--no-feedback", "test=1"};
  CHECK(fit_of(hidden, unshown) == Approx(fit_of(tidy)));
  const Json curves =
      result_of("fit", hidden, unshown + Words{"--fixed", "--curve", "test"})["curves"];
  CHECK(curves["points"][1]["observed"] == 0.5);
  const Words features = {"--features", "a,b"};
  const Json inferred = result_of("infer", hidden, unshown + features);
  CHECK(probabilities(inferred) == probabilities(result_of("infer", tidy, features)));
  CHECK(contains(inferred["data"].dump(), "2 labels not shown"));
  CHECK(contains(result_of("fit", hidden, unshown)["data"].dump(), "is no feature"));
  CHECK(warns(result_of("fit", hidden, {"--no-feedback", "test=2"}), "which --no-feedback names"));
}

TEST_CASE("several labels are one class, in responses too") {
  const std::string four = "a,b,label,response\n1,0,1,2\n0,0,3,4\n1,1,2,3\n0,1,4,1\n1,0,1,1\n";
  const Words merged = {"--relabel", "1=low,2=low,3=high,4=high", "--positive", "low"};
  CHECK(fit_of(four, merged) ==
        Approx(fit_of("a,b,label,response\n1,0,1,1\n0,0,0,0\n1,1,1,0\n0,1,0,1\n1,0,1,1\n")));
  CHECK(fit_of(four, {"--relabel", "4=3"}) ==
        Approx(fit_of("a,b,label,response\n1,0,1,2\n0,0,3,3\n1,1,2,3\n0,1,3,1\n1,0,1,1\n")));
  CHECK(warns(result_of("fit", four, {"--relabel", "5=3"}), "no row has the label `5`"));
  check_cause(run_on("fit", four, {"--relabel", "4"}), "OLD=NEW");
  check_cause(run_on("fit", four, {"--relabel", "4=1,4=2"}), "twice");
}

}  // namespace
}  // namespace gramarye::test

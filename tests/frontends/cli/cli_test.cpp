#include <cmath>

#include "program.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;

std::string five_four() { return source_file("examples/medin_schaffer_1978.csv"); }

constexpr const char* kParity =
    "a,b,c,label\n0,0,0,0\n0,0,1,1\n0,1,0,1\n0,1,1,0\n1,0,0,1\n1,0,1,0\n1,1,0,0\n1,1,1,1\n";
constexpr const char* kOneFeature = "S -> x[f] == v for f in features, v in values(f);";

TEST_CASE("the paper's estimator gives Tables 3 and 6 of Goodman et al. (2008)") {
  const std::vector<std::pair<std::string, std::vector<double>>> tables = {
      {"medin_schaffer_1978",
       {.82, .81, .92, .61, .61, .47, .47, .21, .07, .57, .44, .95, .44, .28, .57, .13}},
      {"medin_altom_1982",
       {.84, .54, .84, .54, .46, .16, .46, .16, .2, .2, .5, .5, .8, .8, .5, .5}}};
  for (const auto& [name, printed] : tables) {
    const Json result = run_json({"infer", "rr_dnf", source_file("tests/samples/" + name + ".csv"),
                                  "--engine", "mcmc", "--estimator", "distinct", "--two-category",
                                  "--steps", "30000", "--chains", "10"});
    const std::vector<double> found = probabilities(result);
    REQUIRE(found.size() == printed.size());
    for (std::size_t row = 0; row < found.size(); ++row)
      CHECK(std::abs(found[row] - printed[row]) < 0.015);
    CHECK(result["steps"] == 600'000);
    CHECK(warns(result, "of the posterior"));
  }
}

TEST_CASE("score gives the priors of the paper's worked formulas") {
  const auto prior = [](const std::string& grammar, const std::string& formula) {
    return std::exp(run_json({"score", grammar, five_four(), formula})["log_prior"].get<double>());
  };
  CHECK(prior("fig1_dnf", "x.f1 == 0") * 288 == Approx(1));
  CHECK(std::round(prior("fig1_dnf", "(x.f1 == 0 and x.f3 == 0) or (x.f2 == 0 and x.f4 == 0)") *
                   1e9) == 59);
  CHECK(std::round(prior("fig1_dnf", "(x.f1 == 0 and x.f3 == 0) or (x.f1 == 0 and x.f4 == 0)") *
                   1e8) == 16);
  CHECK(prior("RR_DNF", "x.f1 == 0") * 32 == Approx(1));
  const Json scored = run_json({"score", "rr_dnf", five_four(), "x.f3 == 0"});
  CHECK(scored["log_likelihood"].get<double>() == Approx(-2 - 9 * std::log1p(std::exp(-1))));
  CHECK(scored["errors"] == 2);
}

TEST_CASE("the default run gives the true posterior in the documented shape") {
  const Json result = run_json({"infer", "rr_dnf", five_four()});
  CHECK(result["format"] == 1);
  CHECK(result["seed"] == 1);
  CHECK(result["max_nodes"] == 10'000);
  CHECK(result["converged"] == true);
  CHECK(result["warnings"].empty());
  CHECK(std::abs(result["log_evidence"]["value"].get<double>() + 6.337) < 0.05);
  CHECK(std::abs(result["rules"][0]["probability"].get<double>() - 0.143) < 0.01);
  CHECK(result["predictions"][0]["id"] == "A1");
  CHECK(std::abs(probabilities(result)[0] - 0.7919) < 0.01);
  for (const Json& prediction : result["predictions"]) {
    CHECK(prediction["predicted"] == (prediction["probability"] >= 0.5 ? "1" : "0"));
  }
}

TEST_CASE("bad usage and input exit with 2 and name the place") {
  const Scratch scratch;
  const std::string data = scratch.write("d.csv", "a,label\n0,1\n1,0\n");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"infer", scratch.write("g.gram", "S -> A;\nA -> x.a == ;\n"), data}, "g.gram:2:"},
      {{"check", scratch.write("h.gram", "S -> x.colour == 1;"), data}, "h.gram:1:"},
      {{"check", scratch.write("i.gram", "include \"i.gram\";")}, "i.gram:1:"},
      {{"infer", "rr_dnf", scratch.write("r.csv", "a,label\n0,1\n1\n")}, "r.csv:3:2:"},
      {{"infer", "rr_dnf", data, "--label", "class"}, "d.csv:1:1: there is no column `class`"},
      {{"infer", "rr_dnf", data, "--stpes", "5"}, "did you mean `--steps`?"},
      {{"infer", "rr_dnf", data, "--steps", "-1"}, "--steps takes a whole number"},
      {{"infer", "rr_dnf", data, "--tolerance", "nan"}, "--tolerance takes a number"},
      {{"infer", "rr_dnf", data, "--engine", "fast"}, "--engine takes one of"},
      {{"infer", "rr_dnf", data, "--set", "b=-1"}, "`b`"},
      {{"infer", "rr_dnf", data, "--save-rule", "dax=" + scratch.path("no/dax")}, "cannot write"},
      {{"infer", "rr_dnf", data, "--save-rule", "dax=" + data}, "would overwrite"},
      {{"infer", "rr_dnf", data, "--save-rule", "not=" + scratch.path("x")}, "cannot name a rule"},
      {{"infer", "rr_dnf"}, "DATA"},
      {{"infer", data, "rr_dnf"}, "the grammar comes first"},
      {{"infer", data, scratch.path("g.gram")}, "the grammar comes first"},
      {{"score", "rr_dnf", data, "not x.a == 1"}, ":1:1:"},
      {{"presets", "rr_dfn"}, "did you mean `rr_dnf`?"},
      {{"infre"}, "did you mean `infer`?"},
      {{}, "a command is needed"}};
  for (const auto& [words, message] : cases) {
    const Finished finished = run(words);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
    CHECK(finished.status == 2);
    CHECK(finished.out.empty());
  }
}

TEST_CASE("output that cannot be written is a failure") {
  CHECK(Program({"presets"}, "", "/dev/full").wait().status == 1);
}

TEST_CASE("help, the version, and every preset without data") {
  CHECK(contains(run({"infer", "--help"}).out, "Examples:"));
  CHECK(run({"--version"}).out.starts_with("gramarye "));
  const Json presets = run_json({"presets"})["presets"];
  CHECK(presets.size() >= 8);
  for (const Json& preset : presets) {
    const std::string name = preset["name"];
    CAPTURE(name);
    CHECK(preset["description"] != "");
    CHECK(run({"presets", name}).out == preset["text"].get<std::string>());
    CHECK(run_json({"check", name})["stand_in"] == true);
  }
}

TEST_CASE("a drawn formula scores back to its prior") {
  const Json draws =
      run_json({"sample", "rr_dnf", five_four(), "-n", "5", "--max-nodes", "40"})["draws"];
  REQUIRE(draws.size() == 5);
  for (const Json& draw : draws) {
    CHECK(run_json({"score", "rr_dnf", five_four(), draw["formula"]})["log_prior"].get<double>() ==
          Approx(draw["log_prior"].get<double>()));
  }
}

TEST_CASE("fixed weights that make infinite trees are told at load") {
  const Scratch scratch;
  const std::string grammar =
      scratch.write("g.gram", "prior fixed;\nS -> S and S | S or S | x.a == 1;");
  for (const char* command : {"check", "sample", "infer"}) {
    const Finished finished =
        run({command, grammar, "-", "--max-nodes", "15"}, "a,label\n0,0\n1,1\n");
    CHECK(finished.status == 0);
    CHECK(contains(finished.err,
                   "g.gram:2:1: with these fixed weights a tree is infinite with probability 0.5"));
    CHECK(contains(finished.err, "`S -> S and S`, `S -> S or S`"));
  }
}

TEST_CASE("an object with both labels is impossible without noise") {
  for (const char* command : {"infer", "curve"}) {
    const Finished finished =
        run({command, "rr_dnf", "-", "--set", "b=inf"}, "id,a,label\np,0,1\nq,1,0\nr,0,0\n");
    CHECK(finished.status == 2);
    CHECK(contains(finished.err, "impossible"));
    CHECK(contains(finished.err, "rows 1 (`p`) and 3 (`r`)"));
  }
}

TEST_CASE("parity without noise: a valid rule, or word that there was none") {
  const Json found =
      run_json({"infer", "rr_dnf", "-", "--set", "b=inf", "--budget", "0.1"}, kParity);
  CHECK(found["settings"]["likelihood"]["parameters"]["b"] == "inf");
  CHECK(
      (found["rules"].empty() ? warns(found, "no valid rule") : found["rules"][0]["errors"] == 0));

  const Json none = run_json({"infer", "rr_dnf", "-", "--set", "b=inf", "--engine", "mcmc",
                              "--steps", "100", "--max-nodes", "20"},
                             kParity);
  CHECK(warns(none, "no valid rule was found"));
  CHECK(none["converged"] == false);
  CHECK(none["rules"].empty());
  CHECK(none["log_evidence"].is_null());
  CHECK(none["predictions"][0]["probability"].is_null());
}

TEST_CASE("one formula is certain, and stuck chains are not") {
  const Scratch scratch;
  for (const char* engine : {"auto", "mcmc", "tempering", "smc"}) {
    const Json one = run_json(
        {"infer", scratch.write("g.gram", "S -> x.f1 == 0;"), five_four(), "--engine", engine});
    CHECK(one["rules"][0]["probability"].get<double>() == Approx(1));
    CHECK(one["converged"] == true);
    CHECK(one["warnings"].empty());
  }
  std::string rows = "a,b,c,label\n";
  for (int i = 0; i < 20; ++i) rows += std::string(kParity).substr(12);
  const Json stuck = run_json({"infer", "rr_dnf", "-", "--engine", "mcmc", "--set", "b=20",
                               "--steps", "3000", "--chains", "8"},
                              rows);
  CHECK(stuck["converged"] == false);
  CHECK(warns(stuck, "chains disagree"));
}

TEST_CASE("no labels give the prior, and equal labels a posterior") {
  const Scratch scratch;
  const std::string grammar = scratch.write("g.gram", "S -> x.a == 1 @ 3 | x.a == 0;");
  const Json prior = run_json({"infer", grammar, "-"}, "a,label\n1,\n0,\n");
  CHECK(probabilities(prior)[0] == Approx(0.75));
  CHECK(prior["log_evidence"]["value"].get<double>() == Approx(0));
  CHECK(prior["predictions"][1]["id"] == "2");
  CHECK(probabilities(run_json({"infer", grammar, "-"}, "a,label\n1,1\n1,1\n"))[0] ==
        Approx(3 / (3 + std::exp(-2))));
}

TEST_CASE("a formula's probability sums its derivations") {
  // Each of the two ways to bracket three conditions has prior (1/4)^2 (3/4)^3.
  const Scratch scratch;
  const std::string grammar =
      scratch.write("g.gram", "prior fixed(max_nodes = 5); S -> S and S | x.a == 1 @ 3;");
  const double three = 2 * 27.0 / 1024;
  const Json rules = run_json({"infer", grammar, "-"}, "a,label\n1,1\n")["rules"];
  REQUIRE(rules.size() == 3);
  CHECK(rules[2]["formula"] == "x.a == 1 and x.a == 1 and x.a == 1");
  CHECK(rules[2]["log_prior"].get<double>() == Approx(std::log(three)));
  CHECK(rules[2]["probability"].get<double>() == Approx(three / (0.75 + 9.0 / 64 + three)));
}

TEST_CASE("one seed gives one result on any number of threads") {
  for (const Words& job : {Words{"infer"}, Words{"infer", "--engine", "tempering"},
                           Words{"curve", "--steps", "20000"}}) {
    const auto result = [&](const char* seed, const char* threads) {
      Json json = run_json(job + Words{"rr_dnf", five_four(), "--tolerance", "0.02", "--seed", seed,
                                       "--threads", threads});
      json.erase("timing");
      json.erase("seed");
      return json.dump();
    };
    const std::string first = result("7", "1");
    CHECK(first == result("7", "2"));
    CHECK(first == result("7", "8"));
    CHECK(first != result("8", "2"));
  }
}

TEST_CASE("Ctrl-C gives the results so far") {
  const Program program(
      {"infer", "rr_dnf", five_four(), "--two-category", "--steps", "1e11", "--json"});
  program.interrupt();
  const Finished finished = program.wait();
  REQUIRE(finished.status == -SIGINT);
  const Json result = Json::parse(finished.out);
  CHECK(result["stop"] == "interrupted");
  CHECK(!result["rules"].empty());
  CHECK(probabilities(result).size() == 16);
}

TEST_CASE("several classes, a test table and cross-validation") {
  const Scratch scratch;
  std::string rows = "colour,size,kind\n";
  for (int i = 0; i < 4; ++i) rows += "red,1,Rose\nblue,1,Iris\nwhite,0,Lily\n";
  const std::string test = scratch.write("t.csv", "KIND;size;colour\nrose;0;red\nLily;1;blue\n");
  const Json result =
      run_json({"infer", scratch.write("g.gram", kOneFeature), "-", "--label", "kind", "--set",
                "b=6", "--test", test, "--folds", "4", "--top", "1"},
               rows);
  CHECK(result["task"] == "one_vs_rest");
  CHECK(result["rules"].size() == 3);
  CHECK(result["log_evidence"].is_null());
  const Json& rose = result["predictions"][0];
  CHECK(rose["predicted"] == "Rose");
  // Lily's rule is as likely to be `size == 0` as `colour == "white"`, so it claims a half.
  CHECK(rose["probability"].get<double>() == Approx(2.0 / 3));
  CHECK(result["test"]["accuracy"] == 0.5);
  // Each class's rule errs at this rate, and the chances of the three labels are scaled to sum
  // to 1.
  const double error = 1 / (1 + std::exp(6.0));
  CHECK(result["test"]["log_loss"].get<double>() ==
        Approx(-(std::log((1 - error) / 1.5) + std::log(error / (1 + error))) / 2));
  CHECK(result["cross_validation"]["rows"] == 12);
  CHECK(result["cross_validation"]["accuracy"] == 1.0);
}

TEST_CASE("a saved rule can be included in the next grammar") {
  const Scratch scratch;
  run_json({"infer", scratch.write("g.gram", kOneFeature), "-", "--save-rule",
            "dax=" + scratch.path("dax.gram")},
           "a,fuzzy,label\n1,0,1\n1,1,1\n0,0,0\n0,1,0\n");
  const std::string next =
      scratch.write("next.gram", "include \"dax.gram\";\nS -> dax(x) | dax(x) and x.fuzzy == 1;");
  const Json best =
      run_json({"infer", next, "-"}, "a,fuzzy,label\n1,0,0\n1,1,1\n0,1,0\n")["rules"][0];
  CHECK(best["formula"] == "dax(x) and x.fuzzy == 1");
  CHECK(best["errors"] == 0);
}

TEST_CASE("a shipped plugin is found beside the program") {
  CHECK(!run_json({"sample", source_file("examples/patterns/strings.gram"),
                   source_file("examples/patterns/strings.csv")})["draws"]
             .empty());
}

TEST_CASE("a plugin that refuses made-up cells does not fail a check") {
  const Json result = run_json({"check", source_file("examples/taxonomy/words.gram")});
  CHECK(result["constant_mass"].is_null());
  CHECK(warns(result, "give DATA"));
}

TEST_CASE("the terminal result shows each part, and no control character of the user's") {
  const Scratch scratch;
  const Finished finished = run({"infer", scratch.write("g.gram", kOneFeature), "-"},
                                "id,a\x1b[2J,label\n\x1b[31mp,u\a,1\nq,v,0\n");
  CHECK(finished.status == 0);
  for (const char* part :
       {"2 rows", "Best rules", "Predictions", "Complexity", "Feature weights", "Productions"}) {
    CHECK(contains(finished.out, part));
  }
  CHECK((finished.out + finished.err).find_first_of("\x1b\a") == std::string::npos);
}

}  // namespace
}  // namespace gramarye::test

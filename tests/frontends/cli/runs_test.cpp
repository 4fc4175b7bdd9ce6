// Saved runs, from --out through predict and export.
#include <cmath>
#include <filesystem>

#include "program.hpp"

namespace gramarye::test {
namespace {

namespace fs = std::filesystem;

const std::string kFiveFour = source_file("examples/medin_schaffer_1978.csv");

/// The value and the error of every probability or mean in a result.
std::vector<std::pair<double, double>> estimates_of(const Json& result) {
  std::vector<std::pair<double, double>> estimates;
  for (const Json& row : result.at("predictions")) {
    for (const Json& each : row.value("classes", Json::array({row}))) {
      estimates.emplace_back(each.at(each.contains("mean") ? "mean" : "probability"),
                             each.at("mcse"));
    }
  }
  return estimates;
}

void check_agreement(const Json& predicted, const Json& inferred, double errors) {
  const auto got = estimates_of(predicted);
  const auto wanted = estimates_of(inferred);
  REQUIRE(got.size() == wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double allowed = errors * std::hypot(got[i].second, wanted[i].second);
    CHECK(std::abs(got[i].first - wanted[i].first) <= allowed + 1e-9);
  }
}

TEST_CASE("predict needs only the saved run, and agrees with infer --test on every kind of task") {
  struct Case {
    std::string grammar;
    std::string data;
    Words options;
  };
  const Words brief = {"--steps", "3000", "--max-nodes", "30"};
  const std::vector<Case> cases = {
      {"rr_dnf", "medin_schaffer_1978.csv", brief},
      {"rr_dnf", "medin_schaffer_1978.csv", brief + Words{"--two-category", "--engine", "smc"}},
      {"rr_dnf", "medin_schaffer_1978.csv", brief + Words{"--estimator", "distinct"}},
      {"rr_dnf", "many_classes/animals.csv", {"--max-nodes", "7", "--engine", "exact"}},
      {"rr_dnf", "linear_boundary/heavy.csv", {"--max-nodes", "4", "--max-thresholds", "5"}},
      {"many_classes/decision_list.gram", "many_classes/animals.csv", brief},
      {"regression", "regression/points.csv", brief},
      {"first_order", "first_order/scenes.csv", {"--steps", "500", "--context", "scene"}},
      {"poison/poison.gram", "poison/things.csv", {"--steps", "1000"}},
      {"taxonomy/words.gram", "taxonomy/one_dalmatian.csv", {}}};
  for (const auto& [grammar, data, options] : cases) {
    CAPTURE(grammar);
    CAPTURE(data);
    const Scratch scratch;
    fs::copy(source_file("examples"), scratch.path("in"), fs::copy_options::recursive);
    const std::string saved = scratch.path("run");
    const std::string rows = source_file("examples/" + data);
    Words relations;
    if (contains(data, "poison"))
      relations = {"--relations", source_file("examples/poison/relations.csv")};
    const Json inferred = run_json(
        Words{"infer", grammar.ends_with(".gram") ? scratch.path("in/" + grammar) : grammar,
              scratch.path("in/" + data), "--test", rows, "--out", saved, "--threads", "1"} +
        options + relations);
    fs::remove_all(scratch.path("in"));
    const Json predicted = run_json(Words{"predict", saved, rows} + relations);
    check_agreement(predicted, inferred, 4);
    CHECK(predicted["classes"] == inferred["classes"]);
    CHECK(predicted["test"]["rows"] == inferred["test"]["rows"]);
    if (!relations.empty()) CHECK(contains(run({"predict", saved, rows}).err, "--relations FILE"));
  }
}

TEST_CASE("the errors of predict are the size of its distance from the exact posterior") {
  const Scratch scratch;
  const Words model = {"infer", "rr_dnf", kFiveFour, "--max-nodes", "14", "--threads", "1"};
  const auto truth = estimates_of(run_json(model + Words{"--engine", "exact"}));
  double squares = 0;
  double count = 0;
  for (int seed = 1; seed <= 12; ++seed) {
    run_json(model + Words{"--steps", "2000", "--seed", std::to_string(seed), "--out",
                           scratch.path("run")});
    const auto got = estimates_of(run_json({"predict", scratch.path("run"), kFiveFour}));
    for (std::size_t i = 0; i < got.size(); ++i, ++count) {
      squares += std::pow((got[i].first - truth[i].first) / got[i].second, 2);
    }
  }
  // Errors may be cautious, but not short, and not so wide that they say nothing.
  CHECK(std::sqrt(squares / count) < 1.3);
  CHECK(std::sqrt(squares / count) > 0.25);
}

TEST_CASE("a new table is matched by name, and read with the values and thresholds of the old") {
  const Scratch scratch;
  const std::string saved = scratch.path("run");
  scratch.write("part.gram", "T -> x[f] < t for f in numeric, t in thresholds(f);");
  const std::string grammar = scratch.write(
      "g.gram",
      "prior fixed; include \"part.gram\"; S -> T | x.code1 == v for v in values(\"code1\");");
  const std::string stimuli = scratch.write("s.csv", "name,size\np,0.5\nq,1.5\nr,0.9\ns,7.5\n");
  run_json({"infer", grammar, "-", "--label", "kind", "--id", "name", "--positive", "A", "--split",
            "code", "--join", stimuli, "--set", "b=inf", "--out", saved},
           "name,code,kind\np,01,A\nq,11,B\n");
  fs::remove(scratch.path("part.gram"));
  // Two rules fit, with equal priors of 1/3: `size < 1` and `code1 == 0`.
  const Json result = run_json({"predict", saved, "-", "--join", stimuli},
                               "KIND;extra;code;name\na;9;01;r\nB;9;00;s\n;9;21;q\n");
  CHECK(probabilities(result) == std::vector{1.0, 0.5, 0.0});
  CHECK(result["predictions"][0]["id"] == "r");
  CHECK(result["predictions"][0]["observed"] == "A");
  CHECK(result["test"]["accuracy"] == 0.5);
  CHECK(warns(result, "never have `2`"));
  CHECK(contains(run({"predict", saved, "-"}, "code\n01\n").err, "no column `size`"));
  CHECK(contains(run({"predict", saved, "-"}, "code,size,kind\n01,1,C\n").err, "the label `C`"));
}

TEST_CASE("a saved fit scores its own responses as it did, and reads no file of its grammar") {
  const Scratch scratch;
  const std::string part = scratch.write("part.gram", "S -> x.a == 1 | x.b == 1 | x.a == x.b;");
  const std::string data =
      scratch.write("d.csv", "a,b,label,said\n1,1,1,0.9\n0,0,0,0.2\n1,0,,0.6\n0,1,,0.4\n");
  const Json fitted =
      run_json({"fit", scratch.write("g.gram", "include \"part.gram\";"), data, "--response",
                "said", "--out", scratch.path("run"), "--threads", "1"});
  fs::remove(part);
  const Json applied = run_json({"predict", scratch.path("run"), data});
  CHECK(applied.at("fits").at(0).at("log_likelihood").get<double>() ==
        doctest::Approx(fitted.at("fits").at(0).at("log_likelihood").get<double>()).epsilon(0.01));
  CHECK(applied["fits"][0].at("free_parameters") == 0);
  CHECK(
      run({"predict", source_file("tests/samples/runs/format1_fit.json"), data, "--csv", "cells=-"})
          .out.starts_with("group,concept,id,observed,predicted"));
}

TEST_CASE("the digest of the data ignores how they were saved, and nothing else") {
  const Scratch scratch;
  const auto digest = [&](const std::string& table) {
    run_json({"infer", "rr_dnf", "-", "--max-nodes", "4", "--out", scratch.path("run")}, table);
    return Json::parse(scratch.read("run")).at("model").at("data_digest");
  };
  const Json plain = digest("a,label\n0.5,1\n2,0\n");
  CHECK(digest("a;Label\r\n0,5;1\r\n2,0;0\r\n") == plain);
  CHECK(digest("a,label\n0.5,0\n2,1\n") != plain);
  CHECK(digest("a,label\n0.6,1\n2,0\n") != plain);
}

TEST_CASE("--patterns lists the answers to the unlabelled rows that go together") {
  const Scratch scratch;
  const Json result = run_json(
      {"infer", scratch.write("g.gram", "S -> x.a == 1 | x.b == 1;"), "-", "--patterns", "0"},
      "a,b,label\n1,1,1\n1,0,\n0,1,\n");
  CHECK(result.at("pattern_ids") == Json::array({"2", "3"}));
  REQUIRE(result.at("patterns").size() == 2);
  for (const Json& entry : result["patterns"]) {
    CHECK((entry["pattern"] == "AB" || entry["pattern"] == "BA"));
    CHECK(entry["probability"].get<double>() == doctest::Approx(0.5));
  }
}

TEST_CASE("runs saved in format 1 still load and predict what they did") {
  const std::vector<std::pair<std::string, std::string>> samples = {
      {"binary", "medin_schaffer_1978.csv"},  {"classes", "many_classes/animals.csv"},
      {"leaves", "many_classes/animals.csv"}, {"plugin", "taxonomy/one_dalmatian.csv"},
      {"real", "regression/points.csv"},      {"scenes", "first_order/scenes.csv"},
      {"values", "lists/reversed.csv"},       {"distributions", "languages/nested.csv"}};
  for (const auto& [name, data] : samples) {
    CAPTURE(name);
    const std::string saved = source_file("tests/samples/runs/format1_" + name + ".json");
    // Under the distinct estimator, the rules saved are the very ones that the run averaged.
    const Json stored = run_json({"export", saved});
    check_agreement(run_json({"predict", saved, source_file("examples/" + data)}), stored,
                    stored["settings"]["estimator"] == "distinct" ? 0 : 4);
  }
}

TEST_CASE("a saved run that cannot be trusted is refused, with the reason") {
  const Scratch scratch;
  const Words infer = {"infer", "rr_dnf", kFiveFour, "--steps", "50", "--out", scratch.path("run")};
  const std::string printed = run(infer + Words{"--json"}).out;
  const std::string whole = scratch.read("run");
  CHECK(Json::parse(whole).at("result").at("rules") == Json::parse(printed).at("rules"));
  const auto changed = [&](const std::string& from, const std::string& to) {
    return std::string(whole).replace(whole.find(from), from.size(), to);
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {whole.substr(0, whole.size() / 2), "cut short"},
      {whole.substr(0, 30), "cut short"},
      {whole.substr(0, 8), "cut short"},
      {"", "cut short"},
      {changed("\"seed\": 1", "\"seed\": 2"), "altered"},
      {nlohmann::ordered_json::parse(whole).dump(), "altered"},
      {changed("\"gramarye_run\": 1", "\"gramarye_run\": 2"), "from a newer Gramarye"},
      {printed, "save the run with --out"},
      {"a,label\n0,1\n", "is not a saved run"}};
  for (const auto& [text, message] : cases) {
    const Finished finished = run({"predict", scratch.write("bad", text), kFiveFour});
    CHECK(finished.status == 2);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
  }
  std::string windows = "\uFEFF";
  for (const char letter : whole) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  CHECK(run({"predict", "-", kFiveFour}, windows).status == 0);
}

TEST_CASE("a bad output is found before the run, and never replaces an input") {
  const Scratch scratch;
  const std::string data = scratch.write("d.csv", "a,label\n0,1\n1,0\n");
  const std::string part = scratch.write("part.gram", "S -> x.a == 0;");
  const std::string out = scratch.path("out");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--out", scratch.path("no/run")}, "cannot write"},
      {{"--out", data}, "would overwrite"},
      {{"--out", part}, "would overwrite"},
      {{"--csv", "rules=" + scratch.path("./d.csv")}, "would overwrite"},
      {{"--out", out, "--csv", "rules=" + out}, "two outputs"},
      {{"--csv", "rules=-", "--json"}, "standard output takes one thing"},
      {{"--csv", "cells=-"}, "no table `cells`"},
      {{"--csv", out}, "TABLE=FILE"}};
  for (const auto& [options, message] : cases) {
    const Finished finished =
        run(Words{"infer", scratch.write("g.gram", "include \"part.gram\";"), data} + options);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
    CHECK(finished.status == 2);
    CHECK(finished.out.empty());
  }
}

TEST_CASE("an interrupted run keeps an older file, and a finished one keeps its permissions") {
  const Scratch scratch;
  const std::string saved = scratch.write("run", "old");
  fs::permissions(saved, fs::perms::owner_read | fs::perms::owner_write);
  const Words infer = {"infer", "rr_dnf", kFiveFour, "--out", saved};
  const Program program(infer + Words{"--engine", "mcmc", "--steps", "1e10"});
  program.interrupt();
  CHECK(program.wait().status == -SIGINT);
  CHECK(scratch.read("run") == "old");
  CHECK(contains(scratch.read("run.partial"), "interrupted"));
  CHECK(run(infer + Words{"--max-nodes", "7"}).status == 0);
  CHECK(scratch.read("run") != "old");
  CHECK(fs::status(saved).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("labels that a join fills in, and strings that have grown, are pointed out") {
  const Scratch scratch;
  const Words infer = {"infer", "rr_dnf", "-", "--max-nodes", "7"};
  const std::string stimuli = scratch.write("stimuli", "id,a,label\nx,0,1\ny,1,0\n");
  CHECK(contains(run(infer + Words{"--join", stimuli}, "id,label\nx,1\ny,\n").err,
                 "filled in the empty labels"));
  const Words split = {"--split", "code", "--test", scratch.write("test", "code\n010\n")};
  CHECK(warns(run_json(infer + split, "code,label\n01,1\n10,0\n"), "`code3`"));
}

TEST_CASE("when a file cannot be finished, the old one stays and the other outputs are made") {
  const Scratch scratch;
  // A limit on the size of files stands in for a full disk. The program inherits both settings.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{20'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const Program program({"infer", "rr_dnf", kFiveFour, "--max-nodes", "7", "--out",
                         scratch.write("run", "old"), "--csv", "rules=" + scratch.path("rules")});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  const Finished finished = program.wait();
  CHECK(finished.status == 1);
  CHECK(contains(finished.err, "cannot write"));
  CHECK(contains(finished.out, "Best rules"));
  CHECK(scratch.read("run") == "old");
  CHECK(scratch.read("rules").starts_with("formula,probability,"));
}

TEST_CASE(
    "draws are numbered for R and ArviZ, and a saved run gives the tables that its job gave") {
  const Scratch scratch;
  const Finished job = run({"infer", "rr_dnf", kFiveFour, "--steps", "100", "--chains", "2",
                            "--two-category", "--out", scratch.path("run"), "--csv", "draws=-"});
  CHECK(run({"export", scratch.path("run"), "--csv", "draws=-"}).out == job.out);
  std::istringstream lines(job.out);
  std::string line;
  std::getline(lines, line);
  CHECK(line == ".chain,.iteration,.draw,category,log_prior,log_likelihood,nodes,formula");
  const auto length = (std::ranges::count(job.out, '\n') - 1) / 4;
  REQUIRE(length > 10);
  for (long i = 0; std::getline(lines, line); ++i) {
    CHECK(line.starts_with(std::to_string(i / length + 1) + ',' + std::to_string(i % length + 1) +
                           ',' + std::to_string(i + 1) + (i < 2 * length ? ",1," : ",0,")));
  }
  const Json draw = run_json({"export", scratch.path("run")}).at("draws").at(7);
  const Json scored = run_json({"score", "rr_dnf", kFiveFour, draw.at("formula")});
  CHECK(scored["log_prior"].get<double>() == doctest::Approx(draw["log_prior"].get<double>()));
  CHECK(scored["log_likelihood"].get<double>() ==
        doctest::Approx(draw["log_likelihood"].get<double>()));
  CHECK(
      contains(run({"export", scratch.path("run"), "--csv", "cells=-"}).err, "it has predictions"));
}

}  // namespace
}  // namespace gramarye::test

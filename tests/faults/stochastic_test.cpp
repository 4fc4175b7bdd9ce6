// Programs that make random choices, against closed forms and a plain list of programs and runs.
#include <cmath>
#include <map>

#include <doctest/doctest.h>

#include "program.hpp"

namespace gramarye::test {
namespace {

using Distribution = std::map<std::string, double>;

Words one_program(const Scratch& scratch, const std::string& rule, const std::string& limits = "") {
  return {"infer",
          scratch.write("one.gram", "likelihood prefix_noise; input s = \"\"; limits(" + limits +
                                        "); S -> " + rule + ";"),
          scratch.write("one.csv", "label\na\n")};
}

Distribution outputs_of(const Json& result) {
  Distribution outputs;
  for (const Json& output : result.at("outputs")) outputs[output["value"]] = output["probability"];
  return outputs;
}

doctest::Approx closely(double value) { return doctest::Approx(value).epsilon(1e-6).scale(0); }

TEST_CASE("a geometric length, and the mass that is cut off") {
  const Scratch scratch;
  const std::string rule = R"(concat("a", if flip(0.25) then "" else recurse(s)))";
  const Distribution outputs = outputs_of(run_json(one_program(scratch, rule)));
  REQUIRE(outputs.size() == 25);
  for (const auto& [text, probability] : outputs) {
    CHECK(probability == closely(0.25 * std::pow(0.75, text.size() - 1)));
  }
  // The twelfth length has probability 0.0106.
  const Json cut = run_json(one_program(scratch, rule, "probability = 0.01"));
  CHECK(cut["outputs"].size() == 12);
  CHECK(cut["best_program"]["cut_off"] == closely(std::pow(0.75, 12)));
  CHECK(cut["predictions"][0]["cut_off"] == closely(std::pow(0.75, 12)));
}

TEST_CASE("a branching process has Catalan's numbers, and may never end") {
  const Scratch scratch;
  for (const double stop : {0.8, 0.25}) {
    const Json result = run_json(one_program(
        scratch,
        "if flip(" + std::to_string(stop) + R"() then "a" else concat(recurse(s), recurse(s)))",
        "probability = 1e-14, steps = 10000000"));
    const Distribution outputs = outputs_of(result);
    double catalan = 1;
    for (int n = 1; n <= 12; catalan *= (4.0 * n - 2) / (n + 1), ++n) {
      CHECK(outputs.at(std::string(n, 'a')) ==
            closely(catalan * std::pow(stop, n) * std::pow(1 - stop, n - 1)));
    }
    const double endless = std::max(0.0, 1 - stop / (1 - stop));
    CHECK(std::abs(result["best_program"]["cut_off"].get<double>() - endless) < 1e-6);
  }
}

TEST_CASE("draws, remembered calls and undefined runs") {
  const Scratch scratch;
  const std::string draw = R"(if s == "!" then sample(["a", "b", "b", "b"]) else )";
  const std::vector<std::pair<std::string, Distribution>> cases = {
      {draw + R"(concat(recurse("!"), recurse("!")))",
       {{"aa", 0.0625}, {"ab", 0.1875}, {"ba", 0.1875}, {"bb", 0.5625}}},
      {draw + R"(concat(recall("!"), recall("!")))", {{"aa", 0.25}, {"bb", 0.75}}},
      {R"(if flip(1) then sample(["", "a"]) else "b")", {{"", 0.5}, {"a", 0.5}}},
      {R"(if flip(0.25) then "a" else tail(s))", {{"a", 0.25}}}};
  for (const auto& [rule, expected] : cases) {
    const Json result = run_json(one_program(scratch, rule));
    CHECK(outputs_of(result) == expected);
    CHECK(result["best_program"]["undefined"] == (expected.size() == 1 ? 0.75 : 0));
    CHECK(result["best_program"]["cut_off"] == 0);
  }
}

TEST_CASE("inputs with counted outputs give the posterior of a binomial's chance") {
  const Scratch scratch;
  const Json result = run_json({"infer", scratch.write("coin.gram", R"(
         prior fixed; likelihood exact_value(noise = 0, values = 10); input n = x.tosses;
         S -> if n == 0 then 0 else recurse(n - 1) + (if flip(P) then 1 else 0);
         P -> p for p in [0.2, 0.5, 0.7];)"),
                                "-", "--repeats", "count"},
                               "tosses,label,count\n4,1,2\n3,3,1\n2,,1\n");
  double evidence = 0;
  double one_of_two = 0;
  for (const double p : {0.2, 0.5, 0.7}) {
    const double mass = std::pow(4 * p * std::pow(1 - p, 3), 2) * std::pow(p, 3) / 3;
    evidence += mass;
    one_of_two += mass * 2 * p * (1 - p);
  }
  CHECK(result["log_evidence"]["value"] == closely(std::log(evidence)));
  CHECK(result["predictions"].back()["predicted"] == "1");
  CHECK(result["predictions"].back()["probability"] == closely(one_of_two / evidence));
}

TEST_CASE("a program that never ends, or has very many outputs, takes bounded memory") {
  const Scratch scratch;
  const Words rules = {
      R"(if flip(0.5) then recurse("b") else concat("a", recurse("b")))",
      R"(recurse(concat(concat(s, s), sample(["a", "b"]))))", R"(recurse("b"))",
      R"(if length(s) == 60 then s else recurse(concat(s, sample(["a", "b", "c"]))))",
      R"(concat(sample(["a", "b"]), recall(concat(s, "c"))))"};
  for (const std::string& rule : rules) {
    CAPTURE(rule);
    // It can stop only at the start, so that there is a label that it can give.
    const std::string whole = R"(if s == "" and flip(0.01) then "a" else )" + rule;
    const Program program(one_program(scratch, whole) + Words{"--json", "--threads", "1"});
    program.cap(RLIMIT_AS, rlim_t{600} << 20U);
    const Finished finished = program.wait();
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    const Json lost = Json::parse(finished.out)["best_program"];
    CHECK(lost["cut_off"].get<double>() + lost["undefined"].get<double>() == closely(0.99));
  }
  const Finished endless = run(one_program(scratch, "if flip(1) then recurse(s) else s"));
  CHECK(contains(endless.err, "the limits cut off"));
}

// A program is the letters of its productions in preorder.
const std::string kGrammar = R"(
  prior fixed(max_nodes = 5);
  likelihood prefix_noise(noise = 0.4, rate = 0.3, symbols = 3);
  input s = x.input;
  S -> s | "a" | sample(["a", "b"]) @ 2 | concat(S, S) @ 3 | (if flip(0.3) then S else S) @ 2
     | (if is_empty(s) then "" else recurse(tail(s))) | if is_empty(s) then "b" else recall(tail(s));)";
const std::map<char, double> kWeights = {{'s', 1}, {'a', 1}, {'d', 2}, {'c', 3},
                                         {'f', 2}, {'r', 1}, {'m', 1}};
const std::string kTable = "input,label\nab,aba\nab,abb\nab,\"\"\nb,bbc\nba,\n";
const std::vector<std::pair<std::string, std::string>> kExamples = {
    {"ab", "aba"}, {"ab", "abb"}, {"ab", ""}, {"b", "bbc"}};

std::vector<std::string> programs(int nodes) {
  if (nodes == 1) return {"s", "a", "d", "r", "m"};
  std::vector<std::string> all;
  for (int left = 1; left < nodes - 1; left += 2) {
    for (const std::string& first : programs(left)) {
      for (const std::string& second : programs(nodes - 1 - left)) {
        for (const char* parent : {"c", "f"}) all.push_back(parent + first += second);
      }
    }
  }
  return all;
}

struct Run {
  double probability = 1;
  std::map<std::string, std::string> memory;
  /// Each part adds its value to this.
  std::string text;
};

std::vector<Run> runs_of(const std::string& whole, std::size_t at, const std::string& s, Run run) {
  const auto giving = [&](const std::string& text, double chance) {
    return Run{run.probability * chance, run.memory, run.text + text};
  };
  const char letter = whole[at];
  if (letter == 's' || letter == 'a') return {giving(letter == 's' ? s : "a", 1)};
  if (letter == 'd') return {giving("a", 0.5), giving("b", 0.5)};
  if (letter == 'r' || letter == 'm') {
    if (s.empty()) return {giving(letter == 'r' ? "" : "b", 1)};
    const std::string rest = s.substr(1);
    if (letter == 'm' && run.memory.contains(rest)) return {giving(run.memory[rest], 1)};
    std::vector<Run> runs = runs_of(whole, 0, rest, run);
    for (Run& each : runs) {
      if (letter == 'm') each.memory[rest] = each.text.substr(run.text.size());
    }
    return runs;
  }
  std::size_t second = at + 1;
  for (int open = 1; open > 0; ++second)
    open += whole[second] == 'c' || whole[second] == 'f' ? 1 : -1;
  std::vector<Run> runs;
  std::vector<Run> starts = {giving("", 0.7)};
  (letter == 'f' ? runs : starts) = runs_of(whole, at + 1, s, giving("", letter == 'f' ? 0.3 : 1));
  for (const Run& start : starts) {
    std::ranges::copy(runs_of(whole, second, s, start), std::back_inserter(runs));
  }
  return runs;
}

/// Yang and Piantadosi's sum over the prefixes that could have been kept.
double chance_of(const std::string& label, const std::string& output) {
  double noisy = 0;
  for (std::size_t kept = 0; kept <= output.size() && label.starts_with(output.substr(0, kept));
       ++kept) {
    noisy += std::pow(0.3, output.size() - kept) * (kept > 0 ? 0.7 : 1) *
             std::pow(0.1, label.size() - kept) * 0.7;
  }
  return 0.4 * noisy + (label == output ? 0.6 : 0);
}

struct Truth {
  double log_evidence = 0;
  Distribution values;
};

Truth truth_of(std::size_t examples, const std::string& asked) {
  Truth truth;
  double priors = 0;
  double total = 0;
  for (const int nodes : {1, 3, 5}) {
    for (const std::string& program : programs(nodes)) {
      double mass = 1;
      for (const char letter : program) mass *= kWeights.at(letter) / 11;
      priors += mass;
      for (const auto& [input, label] : std::span(kExamples).first(examples)) {
        double chance = 0;
        for (const Run& run : runs_of(program, 0, input, {})) {
          chance += run.probability * chance_of(label, run.text);
        }
        mass *= chance;
      }
      total += mass;
      for (const Run& run : runs_of(program, 0, asked, {})) {
        truth.values[run.text] += mass * run.probability;
      }
    }
  }
  for (auto& entry : truth.values) entry.second /= total;
  truth.log_evidence = std::log(total / priors);
  return truth;
}

void check_estimate(const Json& estimate, const char* key, double truth) {
  const double error = estimate["mcse"];
  CHECK(error < 0.05);
  CHECK(std::abs(estimate[key].get<double>() - truth) <= 4 * error + 1e-7);
}

void check_prediction(const Json& row, const Truth& truth) {
  REQUIRE(row["values"].size() == 10);
  for (const Json& value : row["values"]) {
    check_estimate(value, "probability", truth.values.at(value["value"]));
  }
}

TEST_CASE("every engine, a curve and a saved run match the list of stochastic programs") {
  const Scratch scratch;
  const Words model = {scratch.write("g.gram", kGrammar), scratch.write("t.csv", kTable)};
  const Truth truth = truth_of(4, "ba");
  for (const char* engine : {"tempering", "smc", "exact"}) {
    CAPTURE(engine);
    const Json result =
        run_json(Words{"infer"} + model +
                 Words{"--engine", engine, "--tolerance", "0.005", "--out", scratch.path("run")});
    CHECK(result["converged"] == true);
    check_estimate(result["log_evidence"], "value", truth.log_evidence);
    check_prediction(result["predictions"][4], truth);
  }
  check_prediction(run_json({"predict", scratch.path("run"), model[1]})["predictions"][4], truth);

  const Json trials = run_json(Words{"curve"} + model)["trials"];
  const Truth early = truth_of(2, "ab");
  check_estimate(trials[1]["log_evidence"], "value", early.log_evidence);
  CHECK(trials[2]["predictions"][0]["probability_correct"] == closely(early.values.at("")));
}

TEST_CASE("the preset adds a factor where one cannot do") {
  std::string table = "label,count\n";
  for (int n = 1; n <= 4; ++n) {
    for (int m = 1; m <= 4; ++m) {
      table += std::string(n, 'p') + "é" + std::string(m, 'q') + ',' +
               std::to_string(std::max(1, 128 >> (n + m))) + '\n';
    }
  }
  const Json result =
      run_json({"infer", "formal_languages", "-", "--repeats", "count", "--budget", "0.1"}, table);
  CHECK(contains(result["merged_rules"][0]["formula"].get<std::string>(), ", 1: "));
  REQUIRE(result["outputs"].size() == 25);
  for (const auto& [text, probability] : outputs_of(result)) {
    CHECK(text.substr(text.find_first_not_of('p'), 2) == "é");
    CHECK(text.find_last_not_of('q') == text.find("é") + 1);
  }
}

TEST_CASE("derivations that a search missed do not take the shares past 1") {
  const Json result =
      run_json({"infer", "formal_languages", "-", "--repeats", "count", "--budget", "0.05"},
               "label,count\ntwee,19\ntweewee,11\ntweeweewee,6\ntweeweeweewee,2\n"
               "tweeweeweeweewee,2\n");
  for (const char* list : {"rules", "merged_rules"}) {
    double total = 0;
    for (const Json& rule : result[list]) total += rule["probability"].get<double>();
    CHECK(total > 0.9);
    CHECK(total < 1 + 1e-9);
  }
}

TEST_CASE("a rule that loses to the limits is not passed over in silence") {
  const Scratch scratch;
  const std::string table = scratch.write("sums.csv", "label\n24\n25\n23\n26\n24\n");
  const auto dice = [&](const std::string& limits) {
    return scratch.write("dice.gram", "prior fixed; likelihood exact_value; limits(" + limits +
                                          "); def d = sample(1..6);"
                                          "N -> d + d + d + d + d + d + d | sample(7..42);");
  };
  CHECK(warns(run_json({"infer", dice(""), table}), "may have lost for that alone"));
  CHECK(warns(run_json({"score", dice(""), table, "d + d + d + d + d + d + d"}), "cut off 100%"));
  const Json roomy = run_json({"infer", dice("steps = 10000000"), table});
  CHECK(roomy["warnings"].empty());
  CHECK(roomy["rules"][0]["probability"] > 0.99);
  CHECK(contains(roomy["rules"][0]["formula"].get<std::string>(), "+"));
  CHECK(warns(run_json({"infer", dice("length = 35"), table}), "over 35 items"));
}

TEST_CASE("compare reads the empty string as infer does") {
  const Scratch scratch;
  const std::string start = "likelihood exact_value(noise = 0.1, values = 2); S -> if flip(";
  const Json result =
      run_json({"compare", scratch.write("a.gram", start + R"(0.75) then "" else "b";)"),
                scratch.write("b.gram", start + R"(0.25) then "" else "b";)"),
                scratch.write("d.csv", "label\n\"\"\n\"\"\nb\n")});
  CHECK(result["models"][0]["log_evidence"]["value"] ==
        doctest::Approx(std::log(0.725 * 0.725 * 0.275)));
}

TEST_CASE("strings that look like numbers or gaps stay strings, or get a warning") {
  const Words infer = {"infer", "formal_languages", "-", "--budget", "0.002"};
  const auto seen = [](const Json& result) {
    std::map<std::string, int> counts;
    for (const Json& output : result["outputs"]) {
      if (output["observed"] > 0) counts[output["value"]] = output["observed"];
    }
    return counts;
  };
  const Json zeros = run_json(infer, "label\n0\n00\n\"\"\n0\n000\n\"\"\n00\n\"\"\n");
  CHECK(seen(zeros) == std::map<std::string, int>{{"", 3}, {"0", 2}, {"00", 2}, {"000", 1}});
  CHECK(warns(run_json(infer, "label\nNA\nNANA\n"), "read as missing"));
  CHECK(warns(run_json(infer, "id,label\n1,a\n2,\n"), "for the empty string"));
}

TEST_CASE("a user's own names win, and misuse is explained") {
  const Scratch scratch;
  const Json own = run_json({"infer",
                             scratch.write("own.gram",
                                           "def flip(a) = 1 - a; def recall(a) = a;"
                                           "def alphabet = 1; S -> flip(recall(x.a)) == alphabet;"),
                             "-"},
                            "a,label\n0,1\n1,0\n");
  CHECK(own["task"] == "binary");
  CHECK(own["rules"][0]["errors"] == 0);

  const std::vector<std::pair<std::string, std::string>> cases = {
      {"S -> flip(0.5);", "make random choices"},
      {"likelihood exact_value; S -> k for k in 1..3 if flip(0.5);", "a constant is needed"},
      {"likelihood exact_value; limits(probability = 0); S -> sample([1]);", "from 1e-100 to 1"},
      {"likelihood exact_value; limits(depth = 5000); S -> sample([1]);", "at most 2000"}};
  for (const auto& [grammar, message] : cases) {
    const Finished finished = run({"infer", scratch.write("bad.gram", grammar), "-"}, "label\n1\n");
    CHECK(finished.status == 2);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
  }
  const std::string twice =
      "likelihood exact_value; def twice(a) = a + a; S -> twice(sample([0, 1]));";
  CHECK(
      warns(run_json({"infer", scratch.write("twice.gram", twice), "-"}, "label\n1\n"), "afresh"));
}

}  // namespace
}  // namespace gramarye::test

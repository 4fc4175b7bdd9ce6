// Families of curves and generalisation patterns, against a model small enough to work out here.
#include <algorithm>
#include <bit>
#include <cmath>

#include "truths.hpp"

namespace gramarye::test {
namespace {

constexpr const char* kPairs = R"(prior fixed;
S -> P | P and P;
P -> x[f] == v for f in features, v in values(f);
)";

/// An object is four bits, and a set of objects sixteen.
struct Example {
  unsigned object;
  bool label;
};
using Examples = std::vector<Example>;

const Examples kFirst = {{0b0011, true}, {0b0111, true}, {0b0001, false}, {0b1110, false}};
const Examples kSecond = {{0b1000, true}, {0b0000, false}, {0b1010, true}};

/// The probability of each set of objects that a learner calls the concept.
std::map<unsigned, double> enumerate(const Examples& seen, double b, bool two_category) {
  std::vector<unsigned> literals;
  for (const unsigned set : {0xFF00U, 0xF0F0U, 0xCCCCU, 0xAAAAU}) {
    literals.insert(literals.end(), {set, set ^ 0xFFFFU});
  }
  std::map<unsigned, double> mixture;
  for (unsigned side = 0; side < (two_category ? 2 : 1); ++side) {
    std::map<unsigned, double> weights;
    for (const unsigned first : literals) {
      weights[first ^ (side * 0xFFFFU)] += 8;
      for (const unsigned second : literals) weights[(first & second) ^ (side * 0xFFFFU)] += 1;
    }
    double total = 0;
    for (auto& [set, weight] : weights) {
      for (const auto& [object, label] : seen) {
        if ((set >> object & 1U) != (label ? 1 : 0)) weight *= std::exp(-b);
      }
      total += weight;
    }
    for (const auto& [set, weight] : weights)
      mixture[set] += weight / total / (two_category ? 2 : 1);
  }
  return mixture;
}

double chance_of(const std::map<unsigned, double>& posterior, unsigned object) {
  double sum = 0;
  for (const auto& [set, probability] : posterior) sum += (set >> object & 1U) * probability;
  return sum;
}

/// Every object, with its number as its id: the examples in order, then the rest unlabelled.
std::string rows_of(const std::string& name, const Examples& examples) {
  std::string text;
  const auto add = [&](unsigned object, const std::string& label) {
    text += name + ',' + std::to_string(object);
    for (unsigned bit = 4; bit-- > 0;) text += (object >> bit & 1U) != 0 ? ",1" : ",0";
    text += ',' + label + '\n';
  };
  for (const Example& example : examples) add(example.object, example.label ? "1" : "0");
  for (unsigned object = 0; object < 16; ++object) {
    if (std::ranges::count(examples, object, &Example::object) == 0) add(object, "");
  }
  return text;
}

const std::string kHeader = "task,id,f1,f2,f3,f4,label\n";
const std::string kBoth = kHeader + rows_of("first", kFirst) + rows_of("second", kSecond);

void check_point(const Json& point, const Examples& seen, const Examples& scored, double b,
                 bool two_category) {
  const auto posterior = enumerate(seen, b, two_category);
  double error = 0;
  for (const auto& [object, label] : scored) {
    error += std::abs(chance_of(posterior, object) - (label ? 1 : 0)) /
             static_cast<double>(scored.size());
  }
  CHECK(std::abs(point["error"].get<double>() - error) < 1e-3);
  for (const Json& row : point["predictions"]) {
    const double truth = chance_of(posterior, std::stoul(row["id"].get<std::string>()));
    CHECK(std::abs(row["probability"].get<double>() - truth) < 1e-3);
  }
}

TEST_CASE("curves by trial, by block and of the whole table match enumeration") {
  const Scratch scratch;
  const Words base = {
      "curve",     scratch.write("pairs.gram", kPairs), "-", "--concept", "task", "--sweep",
      "b=0.5,2..3"};
  for (const Words& more : std::vector<Words>{
           {}, {"--two-category"}, {"--blocks", "3"}, {"--whole"}, {"--whole", "--two-category"}}) {
    Words words = base;
    words.insert(words.end(), more.begin(), more.end());
    const Json result = run_json(words, kBoth);
    const bool two = words.back() == "--two-category";
    const std::string unit = result["unit"];
    CAPTURE(unit);
    CHECK(result["converged"] == true);
    REQUIRE(result["curves"].size() == 6);
    for (std::size_t i = 0; i < 6; ++i) {
      const Json& curve = result["curves"][i];
      const double b = std::array{0.5, 2.0, 3.0}[i % 3];
      const Examples& all = i < 3 ? kFirst : kSecond;
      CHECK(curve["concept"] == (i < 3 ? "first" : "second"));
      CHECK(curve["parameters"] == Json{{"b", b}});
      REQUIRE(curve["points"].size() == (unit == "trial" ? all.size() : unit == "block" ? 3 : 1));
      Examples seen = unit == "whole" ? all : Examples();
      for (const Json& point : curve["points"]) {
        const Examples shown = unit == "trial" ? Examples{all[seen.size()]} : all;
        CHECK(point["predictions"].size() == (unit == "trial" ? 1 : 16));
        check_point(point, seen, shown, b, two);
        seen.insert(seen.end(), shown.begin(), shown.end());
      }
    }
  }
}

TEST_CASE("reweighted blocks match the reference posteriors, within their stated errors") {
  const Json result = run_json({"curve", "rr_dnf", source_file("examples/goodman_2008/table5.csv"),
                                "--where", "type=II", "--where", "type=VI", "--concept", "type",
                                "--blocks", "4", "--tolerance", "0.02"});
  CHECK(result["converged"] == true);
  for (const auto& [index, data] :
       {std::pair{0, "shepard_1961_type2"}, {1, "shepard_1961_type6"}}) {
    // Three blocks at b = 1 are one at b = 3.
    const Json& point = result["curves"][index]["points"][3];
    const Json truth = reference(data, 3);
    CHECK(agrees(point["error"], point["mcse"], mean_error(truth)));
    for (const Json& row : point["predictions"]) {
      CHECK(row["mcse"] <= 0.02);
      CHECK(agrees(row["probability"], row["mcse"], truth["predictions"][row["id"]]));
    }
  }
}

TEST_CASE("a sweep says when it has too few draws, and is the same on any number of threads") {
  Words words = {"curve",   "rr_dnf",  source_file("examples/medin_schaffer_1978.csv"),
                 "--whole", "--sweep", "b=1,6",
                 "--steps", "200",     "--threads",
                 "1"};
  const Json one = run_json(words);
  CHECK(one["converged"] == false);
  CHECK(warns(one, "not converged"));
  words.back() = "3";
  CHECK(run_json(words)["curves"] == one["curves"]);
}

TEST_CASE("patterns are the most probable of all, with their exact probabilities") {
  const Scratch scratch;
  for (const auto& [eta, two] : {std::pair{0.0, false}, {0.1, false}, {0.2, true}}) {
    Words words = {"infer",
                   scratch.write("pairs.gram", kPairs),
                   "-",
                   "--ignore",
                   "task",
                   "--patterns",
                   std::to_string(eta)};
    if (two) words.emplace_back("--two-category");
    const Json result = run_json(words, kHeader + rows_of("first", kFirst));
    const Words ids = result["pattern_ids"];
    REQUIRE(ids.size() == 12);

    std::map<std::string, double> truth;
    const auto posterior = enumerate(kFirst, 1, two);
    for (unsigned answers = 0; answers < 4096; ++answers) {
      std::string pattern;
      for (unsigned i = 0; i < 12; ++i) pattern += (answers >> i & 1U) != 0 ? 'A' : 'B';
      for (const auto& [set, probability] : posterior) {
        unsigned meant = 0;
        for (unsigned i = 0; i < 12; ++i) meant |= (set >> std::stoul(ids[i]) & 1U) << i;
        const int slips = std::popcount(meant ^ answers);
        truth[pattern] += probability * std::pow(eta, slips) * std::pow(1 - eta, 12 - slips);
      }
    }
    double last = 1;
    for (const Json& entry : result["patterns"]) {
      CHECK(entry["probability"] <= last);
      last = entry["probability"];
      CHECK(std::abs(last - truth.at(entry["pattern"])) < 1e-6);
      truth.erase(entry["pattern"].get<std::string>());
    }
    const double floor = result["patterns"].size() == 256 ? last + 1e-6 : 0;
    CHECK(std::ranges::all_of(truth, [&](const auto& left) { return left.second <= floor; }));
  }
}

TEST_CASE("patterns under the distinct estimator add up to its predictions") {
  const Json result =
      run_json({"infer", "rr_dnf", source_file("examples/medin_schaffer_1978.csv"), "--estimator",
                "distinct", "--steps", "2000", "--two-category", "--patterns", "0.09"});
  REQUIRE(result["patterns"].size() == 128);
  for (std::size_t row = 0; row < 7; ++row) {
    double share = 0;
    for (const Json& entry : result["patterns"]) {
      if (entry["pattern"].get<std::string>()[row] == 'A')
        share += entry["probability"].get<double>();
    }
    CHECK(std::abs(share - (0.09 + 0.82 * probabilities(result)[9 + row])) < 1e-5);
  }
}

TEST_CASE("bad requests for curves and patterns are explained") {
  const std::string labelled = "f1,label\n0,1\n1,0\n";
  const std::string three = "f1,label\n0,a\n1,b\n2,c\n3,\n";
  const std::vector<std::tuple<Words, std::string, std::string>> cases = {
      {{"curve", "--sweep", "1,2"}, labelled, "names no parameter"},
      {{"curve", "--sweep", "b=1,,2"}, labelled, "neither a number nor"},
      {{"curve", "--sweep", "b=8..1"}, labelled, "`8..1` is neither"},
      {{"curve", "--sweep", "b=0.5..2"}, labelled, "range of whole ones"},
      {{"curve", "--sweep", "b=1..1e18"}, labelled, "at most 1000"},
      {{"curve", "--sweep", "b=-1"}, labelled, "`b`"},
      {{"curve", "--sweep", "alpha=1,2"}, labelled, "has no parameter `alpha`"},
      {{"curve", "--sweep", "b=1", "--sweep", "b=2"}, labelled, "twice"},
      {{"curve", "--blocks", "2", "--whole"}, labelled, "cannot go together"},
      {{"curve", "--blocks", "1000", "--sweep", "b=1..1000", "--ignore", "task"},
       kBoth,
       "over 5000000"},
      {{"curve", "--concept", "kind"}, labelled, "`kind`"},
      {{"curve", "--concept", "task"}, "task,f1,label\na,0,1\na,1,0\nb,1,\n", "of the concept `b`"},
      {{"curve", "--whole", "--set", "b=inf"}, labelled + "0,0\n", "impossible"},
      {{"infer", "--patterns", "0.1"}, labelled, "rows with no label"},
      {{"infer", "--patterns", "0.7"}, labelled + "1,\n", "0.5"},
      {{"infer", "--patterns", "0.1"}, three, "two classes"},
  };
  for (auto [words, table, message] : cases) {
    words.insert(words.begin() + 1, {"rr_dnf", "-"});
    const Finished finished = run(words, table);
    CHECK_MESSAGE(finished.status == 2, message);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
  }
}

/// Two concepts, with their rows mixed. The last row has no label.
const std::string kTwoConcepts = "c,a,label\np,1,2\nq,1,3\np,1,2\nq,1,1\np,1,1\nq,1,3\np,1,\n";

/// `weigh(rule, label)` is the likelihood, and `expect(posterior, label)` the error of a trial.
template <class Weigh, class Expect>
void check_concept_curves(const std::string& grammar, const Weigh& weigh, const Expect& expect) {
  const Scratch scratch;
  const Words words = {"curve", scratch.write("g.gram", grammar), "-", "--concept", "c"};
  const Json by_trial = run_json(words, kTwoConcepts);
  const Json by_block = run_json(words + Words{"--blocks", "3"}, kTwoConcepts);
  CHECK(by_trial["converged"] == true);
  const std::vector<std::vector<int>> labels = {{2, 2, 1}, {3, 1, 3}};
  for (std::size_t curve = 0; curve < labels.size(); ++curve) {
    std::array posterior = {1.0 / 3, 1.0 / 3, 1.0 / 3};
    for (std::size_t trial = 0; trial < 7; ++trial) {
      const int label = labels[curve][trial % 3];
      if (trial < 3) {
        const Json& point = by_trial["curves"][curve]["points"].at(trial);
        CHECK(agrees(point["error"], point["mcse"], expect(posterior, label)));
      }
      if (trial % 3 == 0) {
        double mean = 0;
        for (const int each : labels[curve]) mean += expect(posterior, each) / 3;
        const Json& point = by_block["curves"][curve]["points"].at(trial / 3);
        CHECK(agrees(point["error"], point["mcse"], mean));
      }
      for (int rule = 0; rule < 3; ++rule) posterior.at(rule) *= weigh(rule + 1, label);
      const double total = posterior[0] + posterior[1] + posterior[2];
      for (double& probability : posterior) probability /= total;
    }
  }
}

TEST_CASE("each concept's curve is right when rules give the class") {
  check_concept_curves(
      "likelihood exact_match(noise = 0.6); S -> 1 | 2 | 3;",
      [](int rule, int label) { return 0.2 + (rule == label ? 0.4 : 0); },
      [](const auto& posterior, int label) { return 1 - posterior.at(label - 1); });
}

TEST_CASE("each concept's curve is right when rules give a number") {
  check_concept_curves(
      "likelihood gaussian(sd = 1.5); S -> 1 | 2 | 3;",
      [](int rule, int label) { return std::exp(-std::pow((rule - label) / 1.5, 2) / 2); },
      [](const auto& posterior, int label) {
        return std::abs(posterior[0] + 2 * posterior[1] + 3 * posterior[2] - label);
      });
}

TEST_CASE("each concept's curve is right when each class is set against the rest") {
  const Scratch scratch;
  const Json result = run_json(
      {"curve", scratch.write("g.gram", "S -> x.a == 1 | x.a != 1;"), "-", "--concept", "c"},
      kTwoConcepts);
  CHECK(result["task"] == "one_vs_rest");
  // After two examples of class 2, the log odds that a class's rule holds are 2 for it, else -2.
  const double taught = 1 / (1 + std::exp(-2));
  const Json& third = result["curves"][0]["points"][2];
  CHECK(agrees(third["error"], third["mcse"], 1 - (1 - taught) / (2 - taught)));
}

TEST_CASE("the class probabilities of a family of curves are a table") {
  const Scratch scratch;
  const std::string grammar = scratch.write("g.gram", "S -> x.a == 1 | x.a != 1;");
  CHECK(
      run({"curve", grammar, "-", "--concept", "c", "--csv", "class_probabilities=-"}, kTwoConcepts)
          .out.starts_with("concept,block,id,label,probability,"));
}

TEST_CASE("a curve says when rare huge values rule its means") {
  const Scratch scratch;
  const std::string grammar = scratch.write(
      "g.gram", "prior fixed; likelihood gaussian(sd = 1); S -> 1 | 2 | 1000000.5 @ 0.1;");
  CHECK(
      contains(run({"curve", grammar, "-", "--concept", "c", "--steps", "2000"}, kTwoConcepts).err,
               "rare formulas with huge values"));
}

}  // namespace
}  // namespace gramarye::test

// Posteriors over lexicons of two words that may call each other, against a plain list of them.
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include <doctest/doctest.h>

#include "program.hpp"

namespace gramarye::test {
namespace {

/// Each person is a letter, and a meaning the letters of its productions in preorder.
using People = std::optional<std::set<char>>;
using Lexicon = std::array<std::string, 2>;

const std::string kGrammar = R"(
  likelihood referents(noise = 0.2);
  limits(depth = 5);
  input word = text(x.word);
  input speaker = [thing(x.speaker)];
  L -> {w: S for w in values("word")}[word];
  S -> speaker @ 4 | cells_of(["mother", "father"], S) @ 2 | things_with(["mother", "father"], S)
     | intersection(S, things_with("sex", ["f"])) | recurse(w, S) for w in values("word");)";
const std::map<char, double> kWeights = {{'x', 4}, {'p', 2}, {'c', 1},
                                         {'f', 1}, {'0', 1}, {'1', 1}};
const std::string kFamily = "name,sex,mother,father\na,f,,\nb,m,,\nc,f,a,b\nd,m,a,b\ne,f,c,\n";
const std::map<char, std::string> kParents = {
    {'a', ""}, {'b', ""}, {'c', "ab"}, {'d', "ab"}, {'e', "c"}};
/// Speaker, word and referent. Nobody hears `b` speak, and yet what he could say counts.
const std::vector<std::string> kHeard = {"e0a", "c1a", "e1c", "c1a", "d0b"};
const std::string kTable =
    "speaker,word,label\ne,gran,a\nc,ma,a\ne,ma,c\nc,ma,a\nd,gran,b\nd,ma,\n";
constexpr std::size_t kMostNodes = 7;

People evaluate(const Lexicon& lexicon, std::string_view part, const std::set<char>& speaker,
                int depth) {
  if (part[0] == 'x') return speaker;
  const People given = evaluate(lexicon, part.substr(1), speaker, depth);
  if (!given) return {};
  if (part[0] == '0' || part[0] == '1') {
    return depth == 5 ? People() : evaluate(lexicon, lexicon.at(part[0] - '0'), *given, depth + 1);
  }
  std::set<char> found;
  for (const auto& [person, parents] : kParents) {
    if (part[0] == 'f' && given->contains(person) && contains("ace", {&person, 1})) {
      found.insert(person);
    }
    for (const char parent : parents) {
      if (part[0] == 'p' && given->contains(person)) found.insert(parent);
      if (part[0] == 'c' && given->contains(parent)) found.insert(person);
    }
  }
  return found;
}

double prior_of(const std::string& letters, bool dirichlet) {
  double prior = 1;
  double total = 10;
  std::map<char, double> uses;
  for (const char letter : letters) {
    prior *= (kWeights.at(letter) + uses[letter]) / total;
    uses[letter] += dirichlet ? 1 : 0;
    total += dirichlet ? 1 : 0;
  }
  return prior;
}

double likelihood_of(const Lexicon& lexicon) {
  std::set<std::string> triples;
  for (const char speaker : std::string("abcde")) {
    for (const char word : {'0', '1'}) {
      const People meant = evaluate(lexicon, lexicon.at(word - '0'), {speaker}, 0);
      for (const char referent : meant.value_or(std::set<char>())) {
        triples.insert({speaker, word, referent});
      }
    }
  }
  double likelihood = 1;
  for (const std::string& heard : kHeard) {
    likelihood *=
        (triples.contains(heard) ? 0.8 / static_cast<double>(triples.size()) : 0) + 0.2 / 50;
  }
  return likelihood;
}

struct Truth {
  double log_evidence = 0;
  /// The probabilities that `d` means `a` and `b` by "ma", and that it is "parent" for everyone.
  double means_both = 0;
  double means_parent = 0;
};

Truth truth_of(bool dirichlet) {
  std::vector<std::string> meanings = {"x"};
  for (std::size_t i = 0; meanings[i].size() < kMostNodes - 2; ++i) {
    for (const char parent : std::string("pcf01")) meanings.push_back(parent + meanings[i]);
  }
  Truth truth;
  double priors = 0;
  double total = 0;
  for (const std::string& gran : meanings) {
    for (const std::string& ma : meanings) {
      if (1 + gran.size() + ma.size() > kMostNodes) break;
      const Lexicon lexicon = {gran, ma};
      const double prior = prior_of(gran + ma, dirichlet);
      const double mass = prior * likelihood_of(lexicon);
      priors += prior;
      total += mass;
      const auto means = [&](char speaker, const std::set<char>& people) {
        return evaluate(lexicon, lexicon[1], {speaker}, 0) == people;
      };
      if (!means('d', {'a', 'b'})) continue;
      truth.means_both += mass;
      if (means('a', {}) && means('b', {}) && means('c', {'a', 'b'}) && means('e', {'c'})) {
        truth.means_parent += mass;
      }
    }
  }
  return {std::log(total / priors), truth.means_both / total, truth.means_parent / total};
}

Words command(const Scratch& scratch, const std::string& table = kTable,
              const std::string& family = kFamily) {
  return {"infer",
          scratch.write("kin.gram", kGrammar),
          scratch.write("heard.csv", table),
          "--relations",
          scratch.write("family.csv", family),
          "--max-nodes",
          std::to_string(kMostNodes)};
}

TEST_CASE("every engine matches the list of lexicons, under both priors") {
  const Scratch scratch;
  for (const bool dirichlet : {false, true}) {
    const Truth truth = truth_of(dirichlet);
    for (const char* engine : {"auto", "tempering", "smc"}) {
      INFO(engine, " ", dirichlet);
      const Json result =
          run_json(command(scratch) + Words{"--engine", engine, "--tolerance", "0.006", "--prior",
                                            dirichlet ? "dirichlet" : "fixed"});
      const bool exact = engine == std::string("auto");
      CHECK(result["converged"] == true);
      const auto check = [&](const Json& estimate, const char* key, double value) {
        const double error = estimate["mcse"];
        CHECK(error < (exact ? 1e-12 : 0.05));
        CHECK(std::abs(estimate[key].get<double>() - value) <= 4 * error + 1e-9);
      };
      check(result["log_evidence"], "value", truth.log_evidence);
      const Json& asked = result["predictions"][5];
      CHECK(Json::parse(asked["predicted"].get<std::string>()) == Json::array({"a", "b"}));
      check(asked, "probability", truth.means_both);
      const Json& ma = result["words"][1];
      CHECK(ma["word"] == "ma");
      CHECK(ma["examples"] == 3);
      CHECK(ma["meanings"][0]["errors"] == 0);
      CHECK(std::abs(ma["meanings"][0]["probability"].get<double>() - truth.means_parent) <
            (exact ? 1e-9 : 0.03));
    }
  }
}

TEST_CASE("a saved lexicon applies to another family") {
  const Scratch scratch;
  const auto example = [](const std::string& name) {
    return source_file("examples/kinship/" + name);
  };
  run_json({"infer", "kinship", example("heard.csv"), "--relations", example("family.csv"),
            "--budget", "0.01", "--engine", "search", "--out", scratch.path("run")});
  for (const std::string& saved :
       {scratch.path("run"), source_file("tests/samples/runs/format1_lexicon.json")}) {
    const Json result = run_json(
        {"predict", saved, example("questions.csv"), "--relations", example("other_family.csv")});
    std::vector<std::string> answers;
    for (const Json& row : result["predictions"]) answers.push_back(row["predicted"]);
    CHECK(answers == Words{R"(["b4"])", R"(["b7"])", R"(["b2"])", "[]"});
  }
}

TEST_CASE("a grammar may declare its words, which need no table of things") {
  const Scratch scratch;
  const Json result = run_json({"infer", scratch.write("g.gram", R"(
      prior fixed; likelihood outlier(b = 2); input word = text(x.word);
      L -> {"big": T, "small": not recurse("big")}[word];
      T -> x.n > k for k in 1..3;)"),
                                "-"},
                               "word,n,label\nbig,3,1\nsmall,2,1\nsmall,1,1\n");
  // The thresholds 1, 2 and 3 make one error, none and one.
  CHECK(result["words"][0]["meanings"][0]["formula"] == "x.n > 2");
  CHECK(result["words"][0]["meanings"][0]["probability"] ==
        doctest::Approx(1 / (1 + 2 * std::exp(-2))));
  CHECK(result["words"][1]["examples"] == 2);
}

TEST_CASE("slips in the tables are refused with their places") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& table, const std::string& family) {
    const Finished finished = run(command(scratch, table, family));
    CHECK(finished.status == 2);
    return finished.err;
  };
  CHECK(contains(refusal(kTable + "z,ma,a\n", kFamily), "heard.csv:8"));
  CHECK(contains(refusal(kTable + "c,ma,z\n", kFamily), "has no row for"));
  CHECK(contains(refusal(kTable + "c,,a\n", kFamily), "heard.csv:8"));
  CHECK(contains(refusal(kTable, kFamily + "g,m,z,b\n"), "family.csv:7"));
  CHECK(contains(refusal(kTable, "name,sex,mother\na,f,\n"), "`father`"));
  CHECK(warns(run_json(command(scratch, kTable, kFamily + "g,woman,a,b\n")), "no rule looks for"));
  const Json clean = run_json(command(scratch));
  for (const char* slip : {"one or two examples", "links nothing", "no labelled row has"}) {
    CHECK(!warns(clean, slip));
  }
  CHECK(warns(run_json(command(scratch, kTable + "c,pal,\n")), "has the `word` of row 7"));
  const std::string strangers =
      "name,sex,mother,father\na,f,,\nb,m,,\nc,f,A.,b\nd,m,A.,b\ne,f,C.,\n";
  CHECK(warns(run_json(command(scratch, kTable, strangers)), "links nothing"));
  CHECK(warns(run_json(command(scratch, kTable + "c,ma,a\nd,ma,a\nd,Ma,a\n")), "meaning to `Ma`"));
  CHECK(contains(run({"infer", "kinship", scratch.path("heard.csv")}).err, "--relations"));
}

TEST_CASE("a lexicon in the wrong place or shape is explained") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(S -> {"a": 1, "a": 2}[w];)", "two rules named"},
      {R"(S -> {"a": 1, "b": "c"}[w];)", "rules differ"},
      {R"(S -> {"a": 1}["a"];)", "`input` must pick"},
      {R"(S -> {"a": 1};)", "the input that picks a rule"},
      {R"(S -> 1 + {"a": 1}[w];)", "a whole alternative"},
      {R"(S -> {"a": 1}[w] | 2;)", "not a lexicon"},
      {R"(S -> T; T -> {"a": 1}[w];)", "only the first rule"}};
  for (const auto& [rules, message] : cases) {
    const Finished finished = run({"check", scratch.write("g.gram", "input w = \"a\"; " + rules)});
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
  }
}

}  // namespace
}  // namespace gramarye::test

// One person's trials with two or three classes, and plain sums over the rules that explain them.
#pragma once

#include <functional>
#include <numeric>

#include "program.hpp"
#include "small_world.hpp"

namespace gramarye::test {

/// It may also give "z", which is no class.
inline const std::string kClassGrammar =
    "prior fixed; likelihood exact_match; S -> K | if P then K else K @ 3;"
    "K -> \"0\" | \"1\" | \"2\" | \"z\"; P -> x[f] == 1 for f in features;";

struct Trial {
  int object;
  int label;
  int response;
};

/// One label is wrong, and so are some responses.
inline std::vector<Trial> make_trials(int classes, int count = 40) {
  std::vector<Trial> trials;
  for (int t = 0; t < count; ++t) {
    const int object = (5 * t + t / 8) % 8;
    const int label = (object % 2 + (object >= 6 ? 2 : 0) + (t == 17 ? 1 : 0)) % 3 % classes;
    trials.push_back(
        {object, label, (label + (t % 7 == 3 ? 1 : 0) + (t % 11 == 1 ? 2 : 0)) % classes});
  }
  return trials;
}

inline std::string features_of(int object) {
  return std::to_string(object % 2) + ',' + std::to_string(object / 2 % 2) + ',' +
         std::to_string(object / 4) + ',';
}

inline std::string trial_table(const std::vector<Trial>& trials) {
  std::string table = "a,b,c,label,response\n";
  for (const auto& [object, label, response] : trials) {
    table += features_of(object) + std::to_string(label) + ',' + std::to_string(response) + '\n';
  }
  return table;
}

inline Json run_grammar(const std::string& command, const std::string& grammar,
                        const std::string& table, const Words& options = {}) {
  const Scratch scratch;
  return run_json(Words{command, scratch.write("g.gram", grammar), "-"} + options, table);
}

struct WeightedRule {
  /// What it gives for each object; 3 is no class.
  std::array<int, 8> answers;
  double weight;
};
using Rules = std::vector<WeightedRule>;

inline Rules boolean_rules() {
  Rules rules;
  for (const auto& [extension, prior] : small_posterior(0)) {
    WeightedRule& rule = rules.emplace_back(WeightedRule{{}, prior});
    for (int object = 0; object < 8; ++object) rule.answers[object] = extension[object] ? 1 : 0;
  }
  return rules;
}

inline Rules class_rules() {
  Rules rules;
  for (int first = 0; first < 4; ++first) {
    rules.push_back({{}, 0.25 / 4});
    rules.back().answers.fill(first);
    for (int other = 0; other < 12; ++other) {
      WeightedRule& rule = rules.emplace_back(WeightedRule{{}, 0.75 / 48});
      for (int object = 0; object < 8; ++object) {
        rule.answers[object] = (object >> other / 4 & 1) != 0 ? first : other % 4;
      }
    }
  }
  return rules;
}

/// The likelihood of a rule after some trials.
using RuleFit = std::function<double(const WeightedRule&, std::size_t seen)>;

/// Each wrong label costs a factor `odds`. A Boolean rule is to pick out `category`.
inline RuleFit costing(const std::vector<Trial>& trials, double odds, int category = -1) {
  return [=](const WeightedRule& rule, std::size_t seen) {
    double fit = 1;
    for (std::size_t t = 0; t < seen; ++t) {
      const int wanted =
          category < 0 ? trials[t].label : static_cast<int>(trials[t].label == category);
      if (rule.answers[trials[t].object] != wanted) fit *= odds;
    }
    return fit;
  };
}

inline Rules posterior_of(Rules rules, const RuleFit& fit, std::size_t seen) {
  double total = 0;
  for (WeightedRule& rule : rules) total += rule.weight *= fit(rule, seen);
  for (WeightedRule& rule : rules) rule.weight /= total;
  return rules;
}

inline double share_giving(const Rules& rules, int object, int answer) {
  double share = 0;
  for (const WeightedRule& rule : rules) share += rule.answers[object] == answer ? rule.weight : 0;
  return share;
}

/// That of a response, from someone whose rule gave this answer.
inline double response_chance(int answer, int response, double eta, int classes) {
  if (answer >= classes) return 1.0 / classes;
  return answer == response ? 1 - eta : eta / (classes - 1);
}

inline double log_likelihood_of(const Json& result) { return result["total"]["log_likelihood"]; }

inline void check_refused(const Words& words, const std::string& table, const std::string& cause) {
  const Finished finished = run(words, table);
  CHECK(finished.status == 2);
  CHECK_MESSAGE(contains(finished.err, cause), finished.err);
}

}  // namespace gramarye::test

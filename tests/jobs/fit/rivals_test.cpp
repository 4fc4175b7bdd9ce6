// ALCOVE, the learner who holds one rule, and models that were run elsewhere.
#include <algorithm>

#include "trial_world.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;

TEST_CASE("ALCOVE gives the probabilities of catlearn") {
  // From slpALCOVE in catlearn 1.1 (Wills, O'Connell, Edmunds & Inkster 2017), on the same trials.
  const std::map<int, std::array<double, 3>> theirs = {{2, {0.441503, 0.279249, 0.279249}},
                                                       {9, {0.224717, 0.580666, 0.194617}},
                                                       {20, {0.116190, 0.839383, 0.044427}},
                                                       {40, {0.334193, 0.516485, 0.149322}}};
  const Json cells = run_grammar("fit", kSmallGrammar, trial_table(make_trials(3)),
                                 {"--model", "alcove", "--online", "--fixed", "--set", "eta=0",
                                  "--set", "alcove.c=2.5", "--set", "alcove.phi=1.7", "--set",
                                  "alcove.lambda_w=0.15", "--set", "alcove.lambda_a=0.2"})["cells"];
  for (const auto& [trial, chances] : theirs) {
    for (int label = 0; label < 3; ++label) {
      CHECK(std::abs(cells[3 * (trial - 1) + label]["predicted"].get<double>() - chances[label]) <
            1e-6);
    }
  }
}

TEST_CASE("ALCOVE orders Shepard's types as people do, and needs attention for that") {
  const std::array<Extension, 6> types = {0x0F, 0xC3, 0x27, 0x17, 0x87, 0x69};
  std::string table = "type,a,b,c,label,response\n";
  for (int type = 0; type < 6; ++type) {
    for (int t = 0; t < 400; ++t) {
      const int object = (5 * t + t / 8) % 8;
      table += std::to_string(type + 1) + ',' + features_of(object) +
               (types[type][object] ? "1,1\n" : "0,0\n");
    }
  }
  const auto errors = [&](const Words& options) {
    const Json result =
        run_json(Words{"fit", "rr_dnf", "-", "--model", "alcove", "--online", "--concept", "type",
                       "--curve", "type", "--fixed", "--set", "eta=0"} +
                     options,
                 table);
    std::vector<double> rates;
    for (const Json& point : result["curves"]["points"]) rates.push_back(point["predicted"]);
    return rates;
  };
  const std::vector<double> usual = errors({});
  const auto [easiest, hardest] = std::minmax({usual[2], usual[3], usual[4]});
  CHECK(usual[0] < usual[1]);
  CHECK(usual[1] < easiest);
  CHECK(hardest < usual[5]);
  const std::vector<double> inattentive = errors({"--set", "alcove.lambda_a=0"});
  CHECK(inattentive[1] > inattentive[3]);
}

/// One step of a Metropolis sampler that proposes from the prior.
std::vector<double> step(const Rules& prior, const std::vector<double>& fits,
                         const std::vector<double>& held) {
  std::vector<double> next = held;
  for (std::size_t from = 0; from < held.size(); ++from) {
    for (std::size_t to = 0; to < held.size(); ++to) {
      const double flow = held[from] * prior[to].weight * std::min(1.0, fits[to] / fits[from]);
      next[from] -= flow;
      next[to] += flow;
    }
  }
  return next;
}

/// The probability of all the responses, by the forward algorithm with each step taken in turn.
double one_rule_fit(const Rules& prior, const RuleFit& fit, const std::vector<Trial>& trials,
                    int classes, bool opposite = false) {
  std::vector<double> held;
  for (const WeightedRule& rule : prior) held.push_back(rule.weight);
  for (std::size_t t = 0; t < trials.size(); ++t) {
    std::vector<double> fits;
    for (std::size_t i = 0; i < held.size(); ++i) {
      const int answer = prior[i].answers[trials[t].object];
      held[i] *= response_chance(opposite ? 1 - answer : answer, trials[t].response, 0.15, classes);
      fits.push_back(fit(prior[i], t + 1));
    }
    std::vector<double> stepped = std::exchange(held, std::vector<double>(held.size()));
    double poisson = std::exp(-2.5);
    for (int steps = 1; steps < 30; ++steps) {
      for (std::size_t i = 0; i < held.size(); ++i) held[i] += poisson * stepped[i];
      stepped = step(prior, fits, stepped);
      poisson *= 2.5 / steps;
    }
  }
  return std::accumulate(held.begin(), held.end(), 0.0);
}

TEST_CASE("the one-rule learner has the likelihood of its sampler, taken step by step") {
  const Words fixed = {"--model", "one_rule", "--online", "--fixed",
                       "--set",   "eta=0.15", "--set",    "one_rule.steps=2.5"};
  const std::vector<Trial> two = make_trials(2);
  const auto ours = [&](const Words& options) {
    return log_likelihood_of(run_grammar("fit", kSmallGrammar, trial_table(two), fixed + options));
  };
  const double as_concept = one_rule_fit(boolean_rules(), costing(two, std::exp(-1.5)), two, 2);
  const double as_opposite =
      one_rule_fit(boolean_rules(), costing(two, std::exp(-1.5), 0), two, 2, true);
  CHECK(ours({"--set", "b=1.5"}) == Approx(std::log(as_concept)).epsilon(1e-9));
  CHECK(ours({"--set", "b=1.5", "--two-category"}) ==
        Approx(std::log((as_concept + as_opposite) / 2)).epsilon(1e-9));

  for (const double decay : {0.0, 0.5}) {
    const auto fading = [&](const WeightedRule& rule, std::size_t seen) {
      double fit = 1;
      for (std::size_t t = 0; t < seen; ++t) {
        const double positive = rule.answers[two[t].object] == 1 ? 0.7 : 0.1;
        fit *= std::pow(two[t].label == 1 ? positive : 1 - positive, std::pow(seen - t, -decay));
      }
      return fit;
    };
    CHECK(ours({"--likelihood", "noisy_labels", "--set", "false_positive=0.1", "--set",
                "false_negative=0.3", "--set", "decay=" + std::to_string(decay)}) ==
          Approx(std::log(one_rule_fit(boolean_rules(), fading, two, 2))).epsilon(1e-5));
  }

  const std::vector<Trial> three = make_trials(3);
  CHECK(
      log_likelihood_of(run_grammar("fit", kClassGrammar, trial_table(three),
                                    fixed + Words{"--set", "noise=0.3"})) ==
      Approx(std::log(one_rule_fit(class_rules(), costing(three, 0.125), three, 3))).epsilon(1e-9));
}

TEST_CASE("with many steps the one-rule learner is hypothesis sampling") {
  std::string table = "trial,a,b,c,label,response\n";
  const std::vector<Trial> trials = make_trials(2);
  for (std::size_t t = 0; t < trials.size(); ++t) {
    const auto [object, label, response] = trials[t];
    table += std::to_string(t / 4) + ',' + features_of(object) + std::to_string(label) + ',' +
             std::to_string(response) + '\n';
  }
  const Words fixed = {"--online", "--fixed", "--trial", "trial"};
  const double sampling = log_likelihood_of(
      run_grammar("fit", kSmallGrammar, table, fixed + Words{"--choice", "sampling"}));
  std::vector<double> gaps;
  for (const std::string steps : {"1", "30", "1000"}) {
    gaps.push_back(std::abs(
        sampling - log_likelihood_of(run_grammar(
                       "fit", kSmallGrammar, table,
                       fixed + Words{"--model", "one_rule", "--set", "one_rule.steps=" + steps}))));
  }
  CHECK(gaps[0] > 1);
  CHECK(gaps[1] < gaps[0] / 4);
  CHECK(gaps[2] < 1e-6);
}

TEST_CASE("the one-rule learner follows all of a person's responses, whichever are held out") {
  const Json model = run_grammar("compare", kSmallGrammar, trial_table(make_trials(2)),
                                 {"--online", "--fixed", "--baselines", "one_rule", "--set",
                                  "one_rule.steps=0.5"})["models"][1];
  CHECK(model["held_out"]["log_likelihood"] == Approx(model["log_likelihood"].get<double>()));
}

TEST_CASE("each model is recovered from its own simulated learners") {
  const Scratch scratch;
  const std::string grammar = scratch.write("g.gram", kSmallGrammar);
  const std::vector<std::pair<std::string, Words>> models = {
      {grammar, {}},
      {"best_rule", {"--model", "best_rule"}},
      {"exemplar", {"--model", "exemplar", "--set", "exemplar.c_a=3", "--set", "exemplar.c_c=2"}},
      {"prototype", {"--model", "prototype", "--set", "prototype.c_a=2"}},
      {"alcove", {"--model", "alcove", "--set", "alcove.lambda_w=0.1"}},
      {"one_rule", {"--model", "one_rule", "--set", "one_rule.steps=2"}}};
  for (const int classes : {2, 3}) {
    for (const auto& [name, options] : models) {
      // With three classes the others take no other path.
      if (classes == 3 && name != "one_rule") continue;
      const std::string trials =
          run(Words{"simulate", grammar, "-", "--online", "--learners", "170"} + options,
              trial_table(make_trials(classes, 32)))
              .out;
      const Json result =
          run_json({"compare", grammar, "-", "--online", "--concept", "learner", "--hold-out-by",
                    "learner", "--hold-out", "0.7", "--baselines", "all"},
                   trials);
      CHECK(result["folds"][0]["unit"] == "learner");
      for (const Json& model : result["models"]) {
        if (model["name"] != name) continue;
        INFO(name, " with ", classes);
        // The one-rule learner has the grammar's as a limit.
        CHECK(model["held_out"]["difference"] >= (name == grammar ? -3 : 0));
        if (name == "one_rule") CHECK(value(model, "steps") == Approx(2).epsilon(0.25));
      }
    }
  }
}

TEST_CASE("an outside model is scored from its table, matched by position or by shared columns") {
  const Scratch scratch;
  const std::vector<Trial> trials = make_trials(3);
  const auto chance = [](int object, int label) { return object % 3 == label ? 0.6 : 0.2; };
  const auto chances = [&](int object) {
    return std::to_string(chance(object, 2)) + ',' + std::to_string(chance(object, 0)) + ',' +
           std::to_string(chance(object, 1)) + '\n';
  };
  std::string by_row = "p_2,p_0,p_1\n";
  std::string by_object = "a,b,c,p_2,p_0,p_1\n";
  double expected = 0;
  for (const Trial& trial : trials) {
    by_row += chances(trial.object);
    expected += std::log(chance(trial.object, trial.response));
  }
  for (int object = 0; object < 8; ++object) by_object += features_of(object) + chances(object);
  const Words compare = {
      "compare", scratch.write("g.gram", kSmallGrammar), "-", "--baselines", "none", "--outside"};
  const Json result =
      run_json(compare + Words{scratch.write("rows.csv", by_row), "--outside",
                               scratch.write("objects.csv", by_object), "--set", "eta=0"},
               trial_table(trials));
  for (const int model : {1, 2}) {
    CHECK(result["models"][model]["kind"] == "outside");
    CHECK(result["models"][model]["held_out"]["log_likelihood"] == Approx(expected));
  }
  CHECK(contains(result["notes"].dump(), "by `a`, `b`"));

  const Json binary = run_json(
      compare + Words{scratch.write("two.csv", "a,probability\n0,0.25\n1,0.9\n"), "--set", "eta=0"},
      "a,label,response\n0,0,0\n1,1,1\n1,1,0\n");
  CHECK(binary["models"][1]["log_likelihood"] == Approx(std::log(0.75 * 0.9 * 0.1)));

  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"p_0,p_1\n0.5,0.5\n", "a column for each class"},
           {by_row + chances(0), "share no column"},
           {by_object.substr(0, by_object.rfind("1,1,1")), "has no prediction for this row"},
           {by_object + "0,0,0,1,0,0\n", ":10:9: an earlier row has another prediction"},
           {"a,p_0,p_1,p_2\n0,0.5,0.5,0.5\n1,1,0,0\n", "add up to 1.5"},
           {"a,p_0,p_1,p_2\n0,50,50,0\n1,1,0,0\n", "`50` is not a probability"}}) {
    check_refused(compare + Words{scratch.write("bad.csv", text)}, trial_table(trials), cause);
  }
}

TEST_CASE("a rival's name or parameter that is wrong is refused") {
  const std::string table = trial_table(make_trials(2));
  check_refused({"fit", "rr_dnf", "-", "--model", "alcov"}, table, "did you mean `alcove`");
  check_refused({"fit", "rr_dnf", "-", "--set", "alcove.phi=1"}, table, "not among the models");
  check_refused({"fit", "rr_dnf", "-", "--model", "alcove", "--set", "alcove.pi=1"}, table,
                "`alcove.phi`");
  check_refused({"fit", "rr_dnf", "-", "--model", "alcove", "--set", "alcove.phi=-1"}, table,
                "from 0 to 20");
  check_refused({"fit", "rr_dnf", "-", "--model", "one_rule", "--free", "gamma"}, table,
                "only noise of `one_rule`");
  check_refused({"simulate", "rr_dnf", "-", "--vary", "phi=1"}, table, "not one of the parameters");
  check_refused({"simulate", "rr_dnf", "-", "--vary", "eta=1", "--set", "eta=0"}, table,
                "at its limit");
}

}  // namespace
}  // namespace gramarye::test

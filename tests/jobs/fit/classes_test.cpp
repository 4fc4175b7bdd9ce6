// fit, compare, simulate and curve with three classes, against plain sums.
#include "trial_world.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;

const std::vector<Trial> kThree = make_trials(3);
/// Of exact_match with a noise of 0.3.
constexpr double kMismatch = 0.1 / 0.8;

std::array<double, 3> against_the_rest(const std::vector<Trial>& trials, double b, int object,
                                       std::size_t seen) {
  std::array<double, 3> shares{};
  for (int label = 0; label < 3; ++label) {
    shares[label] = share_giving(
        posterior_of(boolean_rules(), costing(trials, std::exp(-b), label), seen), object, 1);
  }
  const double total = shares[0] + shares[1] + shares[2];
  return {shares[0] / total, shares[1] / total, shares[2] / total};
}

TEST_CASE("a rule for each class predicts as the sums do, however long and sharp the learning") {
  const std::vector<Trial> trials = make_trials(3, 200);
  for (const auto& [b, gamma] : {std::pair(0.7, 1.0), {0.7, 1.6}, {6.0, 1.0}}) {
    double expected = 0;
    for (std::size_t t = 0; t < trials.size(); ++t) {
      const auto shares = against_the_rest(trials, b, trials[t].object, t);
      const double total =
          std::pow(shares[0], gamma) + std::pow(shares[1], gamma) + std::pow(shares[2], gamma);
      expected += std::log(0.7 * std::pow(shares[trials[t].response], gamma) / total + 0.1);
    }
    const Json result =
        run_grammar("fit", kSmallGrammar, trial_table(trials),
                    {"--online", "--fixed", "--set", "eta=0.2", "--set", "b=" + std::to_string(b),
                     "--set", "gamma=" + std::to_string(gamma)});
    CHECK(log_likelihood_of(result) == Approx(expected).epsilon(1e-9));
  }
}

TEST_CASE("a rule that was far behind can come back") {
  std::vector<Trial> trials(130);
  for (int t = 0; t < 130; ++t) trials[t] = {t % 8, t < 60 ? t % 2 : 1 - t % 2, t % 3 % 2};
  double expected = 0;
  for (std::size_t t = 0; t < trials.size(); ++t) {
    std::vector<double> logs;
    const Rules rules = boolean_rules();
    for (const WeightedRule& rule : rules)
      logs.push_back(20 * std::log(costing(trials, std::exp(-1))(rule, t)));
    const auto fit = [&, best = std::ranges::max(logs), i = 0](const WeightedRule&,
                                                               std::size_t) mutable {
      return std::exp(logs[i++] - best);
    };
    expected += std::log(0.1 + 0.8 * share_giving(posterior_of(rules, fit, t), trials[t].object,
                                                  trials[t].response));
  }
  CHECK(log_likelihood_of(run_grammar("fit", kSmallGrammar, trial_table(trials),
                                      {"--online", "--fixed", "--set", "b=20"})) ==
        Approx(expected).epsilon(1e-9));
}

TEST_CASE("a rule that gives the class has the sums' likelihood, and guesses where it gives none") {
  const Words fixed = {"--fixed", "--set", "eta=0.2", "--set", "noise=0.3"};
  double online = 0;
  for (std::size_t t = 0; t < kThree.size(); ++t) {
    double chance = 0;
    for (const auto& [answers, weight] :
         posterior_of(class_rules(), costing(kThree, kMismatch), t)) {
      chance += weight * response_chance(answers[kThree[t].object], kThree[t].response, 0.2, 3);
    }
    online += std::log(chance);
  }
  CHECK(log_likelihood_of(run_grammar("fit", kClassGrammar, trial_table(kThree),
                                      fixed + Words{"--online"})) == Approx(online));
  const Json sampled = run_grammar("fit", kClassGrammar, trial_table(kThree),
                                   fixed + Words{"--online", "--steps", "20000"});
  CHECK(sampled["total"]["mcse"] > 0);
  CHECK(std::abs(log_likelihood_of(sampled) - online) < 4 * sampled["total"]["mcse"].get<double>());

  const std::vector<Trial> few(kThree.begin(), kThree.begin() + 9);
  double held = 0;
  for (auto [answers, weight] : posterior_of(class_rules(), costing(few, kMismatch), few.size())) {
    for (const Trial& trial : few)
      weight *= response_chance(answers[trial.object], trial.response, 0.2, 3);
    held += weight;
  }
  const Json sampling =
      run_grammar("fit", kClassGrammar, trial_table(few), fixed + Words{"--choice", "sampling"});
  CHECK(log_likelihood_of(sampling) == Approx(std::log(held)));
  CHECK(sampling["runs"].size() == 1);
}

TEST_CASE("cells have each class and the features, and being right is a response too") {
  const Words fixed = {"--online", "--fixed", "--set", "b=1", "--set", "eta=0"};
  const Json cells = run_grammar("fit", kSmallGrammar, trial_table(kThree), fixed)["cells"];
  REQUIRE(cells.size() == 120);
  const Trial& tenth = kThree[9];
  for (int label = 0; label < 3; ++label) {
    const Json& cell = cells[27 + label];
    CHECK(cell["label"] == std::to_string(label));
    CHECK(cell["observed"] == (tenth.response == label ? 1 : 0));
    CHECK(cell["predicted"] == Approx(against_the_rest(kThree, 1, tenth.object, 9)[label]));
    CHECK(cell["features"] ==
          Json{{"a", tenth.object % 2}, {"b", tenth.object / 2 % 2}, {"c", tenth.object / 4}});
  }

  std::vector<Trial> marked = kThree;
  double expected = 0;
  for (std::size_t t = 0; t < marked.size(); ++t) {
    const double right =
        0.7 * against_the_rest(kThree, 1, kThree[t].object, t)[kThree[t].label] + 0.1;
    marked[t].response = kThree[t].response == kThree[t].label ? 0 : 1;
    expected += std::log(marked[t].response == 0 ? right : 1 - right);
  }
  CHECK(log_likelihood_of(run_grammar("fit", kSmallGrammar, trial_table(marked),
                                      {"--online", "--fixed", "--set", "eta=0.2", "--measure",
                                       "error"})) == Approx(expected));
}

TEST_CASE(
    "simulated learners of three classes give back their parameters, and a fit can be applied") {
  const Scratch scratch;
  for (const auto& [grammar, name, truth] :
       {std::tuple(kSmallGrammar, "b", 0.8), {kClassGrammar, "noise", 0.5}}) {
    const std::string file = scratch.write("g.gram", grammar);
    const std::string trials = run({"simulate", file, "-", "--online", "--learners", "200", "--set",
                                    "eta=0.15", "--set", name + ('=' + std::to_string(truth))},
                                   trial_table(kThree))
                                   .out;
    const Json fit = run_json({"fit", file, "-", "--online", "--concept", "learner", "--folds", "2",
                               "--out", scratch.path("fit.json")},
                              trials)["fits"][0];
    for (const auto& [own, made] : {std::pair(name, truth), {"eta", 0.15}}) {
      const double width =
          parameter(fit, own)["high"].get<double>() - parameter(fit, own)["low"].get<double>();
      CHECK(width < made);
      CHECK(std::abs(value(fit, own) - made) < width);
    }
    CHECK(fit["held_out"]["responses"] == 8000);
    CHECK(std::abs(fit["held_out"]["log_likelihood"].get<double>() -
                   fit["log_likelihood"].get<double>()) < 15);
    const Json applied = run_json({"predict", scratch.path("fit.json"), "-"}, trials);
    CHECK(log_likelihood_of(applied) == Approx(fit["log_likelihood"].get<double>()));
    CHECK(applied["predictions"][39]["classes"].size() == 3);

    const Json models =
        run_json({"compare", file, "-", "--online", "--concept", "learner", "--folds", "2"},
                 trials)["models"];
    CHECK(models[0]["held_out"]["difference"] == 0);
  }
}

TEST_CASE("every kind of curve takes three classes") {
  const std::vector<Trial> few(kThree.begin(), kThree.begin() + 8);
  const auto error_after = [&](double b, int blocks) {
    double right = 0;
    for (const Trial& trial : few)
      right += against_the_rest(few, b * blocks, trial.object, 8)[trial.label];
    return 1 - right / 8;
  };
  const Words features = {"--features", "a,b,c"};
  const Json curves =
      run_grammar("curve", kSmallGrammar, trial_table(few),
                  features + Words{"--blocks", "3", "--sweep", "b=0.5,2"})["curves"];
  CHECK(curves[0]["points"][1]["error"] == Approx(error_after(0.5, 1)));
  CHECK(curves[1]["points"][2]["error"] == Approx(error_after(2, 2)));
  const Json by_concept = run_grammar("curve", kSmallGrammar, trial_table(few),
                                      features + Words{"--concept", "response"});
  CHECK(by_concept["curves"].size() == 3);
}

TEST_CASE("what three classes cannot do is refused with the cause") {
  const std::string table = trial_table(kThree);
  const Words fit = {"fit", "rr_dnf", "-"};
  check_refused(fit + Words{"--choice", "sampling"}, table, "a rule for each of 3 classes");
  check_refused(fit + Words{"--free", "bias"}, table, "`bias` needs two classes");
  check_refused(fit + Words{"--out-of", "5"}, table, "cannot count the choices among 3");
  check_refused(fit + Words{"--set", "eta=0.7"}, table, "from 0 to 0.6667");
  check_refused(fit, table + "0,0,0,1,3\n", ":42:9: `3` is not a response");
  check_refused({"fit", "rule_list", "-"}, table, "give leaves");
}

}  // namespace
}  // namespace gramarye::test

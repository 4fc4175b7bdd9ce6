// The parts of reweighting, each against a slower and plainer route to the same number.
#include <cmath>
#include <numeric>

#include "data/reading/read_table.hpp"
#include "jobs/fit/plan.hpp"
#include "jobs/problem/grammar_files.hpp"
#include "trial_world.hpp"

namespace gramarye::test {
namespace {

const std::string kTrials =
    "who,a,b,c,label,response\n"
    "1,0,0,0,1,1\n1,0,1,1,1,0\n1,1,1,0,0,0\n1,1,0,1,0,1\n1,0,0,1,,1\n1,1,1,1,,0\n1,0,1,0,,1\n"
    "2,1,1,0,1,1\n2,0,1,1,0,1\n2,1,0,0,1,1\n2,0,0,0,,0\n2,1,1,1,,1\n2,0,0,1,,0\n";

ProblemRequest request_for(const std::string& grammar, const std::string& table = kTrials) {
  const Scratch scratch;
  return {grammar_from({"test.gram", grammar}), Tables{read_table(scratch.write("t.csv", table))}};
}

const std::string kRules =
    "D -> C @ 2 | C or D; C -> P | P and C @ 0.5;\n"
    "P -> x[f] == v for f in features, v in values(f) @ 1 + v;";

TEST_CASE("a tree's prior under new weights is the engine's") {
  for (const std::string prior : {"prior fixed;", "prior dirichlet(alpha = 0.7);"}) {
    const Problem problem = prepare_problem(request_for(prior + kRules));
    Grammar changed = problem.grammar;
    std::vector<double> weights;
    weights.reserve(changed.productions.size());
    for (Production& production : changed.productions) {
      production.weight = weights.emplace_back(0.3 + static_cast<double>(weights.size() % 4));
    }
    const TreePrior own(problem, weights);
    for (const Derivation& tree : draw_from_prior(changed, problem.prior, 50, 1).derivations) {
      CHECK(own.log_prior(tally_productions(tree)) ==
            doctest::Approx(log_prior(changed, problem.prior, tree)));
    }
  }
}

TEST_CASE("an extension scores as its rule does, undefined values and decay included") {
  std::string table = "n,label\n";
  for (int n = 0; n < 150; ++n)
    table += std::to_string(n * 7 % 101) + (n % 3 == 0 ? ",1\n" : ",0\n");
  for (const std::string likelihood :
       {"outlier(b = 2)", "noisy_labels(false_positive = 0.2, decay = 0.7)",
        "weak_sampling(noise = 0.3)", "size_principle"}) {
    const Experiment experiment(request_for("prior fixed; likelihood " + likelihood +
                                                "; S -> x.n % K == 0 @ 9 | 50 / (x.n - K) > 1 | S "
                                                "or S | not S; K -> k for k in 2..30;",
                                            table),
                                {});
    const Problem& problem = experiment.problem;
    const PosteriorRequest asked = experiment.after(experiment.episodes[0], 120, {1});
    const auto model = model_for(problem, asked);
    const auto evaluator = model->evaluator(model->trials());
    const std::vector<Derivation> trees =
        draw_from_prior(problem.grammar, problem.prior, 300, 2).derivations;
    std::vector<const Derivation*> rules(trees.size());
    std::ranges::transform(trees, rules.begin(), [](const Derivation& tree) { return &tree; });
    const ExtensionSpace space(problem.grammar, *problem.registry, *asked.objects);
    std::vector<double> scores(trees.size());
    space.score(asked.likelihood, asked.examples, space.extensions_of(rules), scores);
    if (const std::optional<LabelOdds> odds = asked.likelihood.label_odds(2)) {
      std::vector<double> weights(trees.size(), 1);
      std::vector<std::uint32_t> all(trees.size());
      std::iota(all.begin(), all.end(), 0);
      space.weigh(*odds, asked.examples, {1}, space.extensions_of(rules), all, weights);
      for (std::size_t i = 1; i < trees.size(); ++i) {
        CHECK(std::abs(std::log(weights[i] / weights[0]) - (scores[i] - scores[0])) < 1e-6);
      }
    }
    for (std::size_t i = 0; i < trees.size(); ++i) {
      Tree tree = make_tree(problem.grammar, trees[i]);
      CHECK(scores[i] ==
            doctest::Approx(evaluator->score(tree, every_node(tree.size()), kNoFloor)));
    }
  }
}

TEST_CASE("the slope in the weights is that of differences") {
  for (const std::string prior : {"prior fixed;", "prior dirichlet(max_nodes = 40);"}) {
    for (const Choice choice : {Choice::matching, Choice::sampling}) {
      FitRequest request{.two_category = true,
                         .episodes = {{"who"}},
                         .responses = {.online = true},
                         .choice = choice,
                         .free = {"weights"}};
      request.settings.steps = 500;
      const FitPlan plan(request_for(prior + kRules), request);
      const Scheduler scheduler;
      const RuleLearner learner(plan.make_pools(scheduler).value(), {.fit_weights = true});
      Solution solution = plan.start(learner);
      solution.parameters.back().value = 1.7;
      REQUIRE(solution.log_factors.size() == (prior == "prior fixed;" ? 7 : 8));
      for (std::size_t i = 0; i < 7; ++i) solution.log_factors[i] = std::sin(i);
      Search search(learner, plan.answers[0], choice, scheduler);
      Beliefs by_belief;
      const double here = search.log_likelihood(solution, &by_belief);
      const std::vector<double> slopes = learner.weight_slopes(
          plan.answers[0], solution.learner_parameters(), by_belief, scheduler);
      for (std::size_t i = 0; i < slopes.size(); ++i) {
        Solution near = solution;
        near.log_factors[i] += 1e-6;
        CHECK(std::abs((search.log_likelihood(near) - here) / 1e-6 - slopes[i]) < 1e-4);
      }
      CHECK(std::abs(slopes[0]) > 1e-3);
    }
  }
}

TEST_CASE("with three classes too, slopes are those of differences") {
  const std::vector<std::tuple<std::string, std::string, Choice>> cases = {
      {kSmallGrammar, "", Choice::matching},
      {kClassGrammar, "", Choice::matching},
      {kClassGrammar, "", Choice::sampling},
      {kSmallGrammar, "exemplar", Choice::matching}};
  for (const auto& [grammar, model, choice] : cases) {
    const FitRequest request{
        .responses = {.online = choice == Choice::matching}, .choice = choice, .free = {"weights"}};
    const FitPlan plan(request_for(grammar, trial_table(make_trials(3, 12))), request);
    const Scheduler scheduler;
    const auto learner = plan.make_learner(model, plan.make_pools(scheduler));
    Solution solution = plan.start(*learner);
    solution.parameters.back().value = 1.7;
    solution.parameters[0].value = 0.8;
    solution.factor_spread = HUGE_VAL;
    Search search(*learner, plan.answers[0], choice, scheduler);
    const std::vector<double> slopes = search.slope(solution, std::vector<std::size_t>{0});
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      Solution near = solution;
      if (i == 0) near.move_to(0, solution.coordinate(0) + 1e-6);
      if (i > 0) near.log_factors[i - 1] += 1e-6;
      CHECK(std::abs((search.log_likelihood(near) - search.log_likelihood(solution)) / 1e-6 -
                     slopes[i]) < 1e-4);
    }
    CHECK(std::ranges::max(slopes) - std::ranges::min(slopes) + std::abs(slopes[0]) > 0.01);
  }
}

TEST_CASE("a rewritten grammar has the fitted weights, its includes and its comments") {
  const Scratch scratch;
  scratch.write("tests.gram",
                "prior dirichlet;\nT -> x[f] == 1 for f in features if f != \"who\" @ 2 + 1 # odd; "
                "| @\n | x.a == 1 ∧ x.b == 1;");
  ProblemRequest request = request_for("");
  request.grammar = open_grammar(scratch.write(
      "main.gram", "prior fixed;\ninclude \"tests.gram\";\nS -> T @ 3 | not S | x.c == 1 or T;"));
  const Problem before = prepare_problem(std::move(request));
  const std::vector<WeightFactor> factors = weight_factors(before.document, before.grammar, false);
  std::vector<double> values;
  std::vector<double> expected;
  expected.reserve(before.grammar.productions.size());
  for (const Production& production : before.grammar.productions)
    expected.push_back(production.weight);
  for (const WeightFactor& factor : factors) {
    values.push_back(0.25 * static_cast<double>(1 + values.size()));
    for (const ProductionId id : factor.productions) expected[id] *= values.back();
  }
  CHECK(factors.size() == 9);
  const std::string text = rewrite_weights(before.document, factors, values);
  CHECK(contains(text, "# odd; | @"));
  CHECK_FALSE(contains(text, "prior"));
  const Problem after = prepare_problem(request_for(text));
  REQUIRE(after.grammar.productions.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(after.grammar.productions[i].weight == doctest::Approx(expected[i]));
  }
}

}  // namespace
}  // namespace gramarye::test

#include <algorithm>
#include <atomic>
#include <cmath>

#include <doctest/doctest.h>

#include "core/random.hpp"
#include "toy.hpp"

using namespace gramarye;

namespace {

const std::vector<Engine> kSamplers{Engine::mcmc, Engine::tempering, Engine::smc,
                                    Engine::collapsed};

/// Enough for errors of about 0.005 on the toy problems, times `effort`.
RunSettings short_run(Engine engine, std::uint64_t seed, double effort = 1) {
  const double steps = engine == Engine::smc         ? 200'000
                       : engine == Engine::collapsed ? 5000
                                                     : 40'000;
  return {.engine = engine, .seed = seed, .steps = static_cast<std::uint64_t>(steps * effort)};
}

std::vector<double> numbers_of(const Posterior& posterior) {
  std::vector<double> numbers{static_cast<double>(posterior.steps),
                              posterior.log_evidence.value_or(Estimate{}).value};
  for (const Estimate& estimate : posterior.statistics) {
    numbers.insert(numbers.end(), {estimate.value, estimate.mcse});
  }
  for (const WeightedTree& tree : posterior.best) numbers.push_back(tree.probability);
  for (const WeightedTree& tree : posterior.sample) numbers.push_back(tree.probability);
  return numbers;
}

}  // namespace

TEST_CASE("the exact engine equals enumeration") {
  for (const toy::Case& problem : toy::cases()) {
    for (const bool dirichlet : {false, true}) {
      INFO(problem.name, ", Dirichlet ", dirichlet);
      const PriorSettings prior{dirichlet, 0.8, problem.max_nodes};
      const toy::DiceModel model(problem.grammar, {1, 2}, 0.6);
      const toy::Truth truth = toy::enumerate(problem.grammar, prior, model, 2);
      const Posterior exact = run_engine(problem.grammar, prior, model, {.best = 10'000});
      REQUIRE(exact.engine == Engine::exact);
      CHECK(exact.log_evidence->value == doctest::Approx(truth.log_evidence).epsilon(1e-9));
      for (std::size_t i = 0; i < toy::kFaces; ++i) {
        CHECK(exact.statistics[i].value == doctest::Approx(truth.faces[i]).epsilon(1e-9));
      }
      CHECK(exact.best.size() == truth.probability.size());
      CHECK(toy::total_variation(truth.probability, exact.best) < 1e-9);
      CHECK(std::ranges::adjacent_find(exact.best, [](const auto& a, const auto& b) {
              return a.probability < b.probability * (1 - 1e-9);
            }) == exact.best.end());
      CHECK(log_prior(problem.grammar, prior, exact.best[0].derivation) ==
            doctest::Approx(exact.best[0].log_prior));
    }
  }
}

TEST_CASE("the exact engine's sample covers the trees that it does not list") {
  const Grammar& grammar = toy::cases()[1].grammar;
  const toy::DiceModel model(grammar, {1, 2}, 0.6);
  const Posterior exact = run_engine(grammar, {.max_nodes = 30}, model, {.engine = Engine::exact});
  std::vector<double> faces(toy::kFaces);
  double large = 0;
  for (const WeightedTree& tree : exact.sample) {
    faces[model.face(tree.derivation)] += tree.probability;
    if (tree.derivation.size() > 15) large += tree.probability;
  }
  CHECK(exact.sample.size() > exact.best.size());
  CHECK(std::abs(large - exact.diagnostics.mass_near_limit) < 0.005);
  for (std::size_t i = 0; i < toy::kFaces; ++i) {
    CHECK(std::abs(faces[i] - exact.statistics[i].value) < 0.005);
  }
}

TEST_CASE("every sampler matches enumeration, with soft and with hard likelihoods") {
  for (const toy::Case& problem : toy::cases()) {
    for (const bool dirichlet : {false, true}) {
      const double sharpness = dirichlet == (problem.max_nodes == 7) ? INFINITY : 1.5;
      const PriorSettings prior{dirichlet, 0.8, problem.max_nodes};
      const toy::DiceModel model(problem.grammar, {1, 2, 2}, sharpness);
      const toy::Truth truth = toy::enumerate(problem.grammar, prior, model, 3);
      for (const Engine engine : kSamplers) {
        INFO(problem.name, ", Dirichlet ", dirichlet, ", engine ", static_cast<int>(engine));
        // With 70 small pseudo-counts to draw probabilities for, its weights are very uneven.
        const bool slow = engine == Engine::collapsed && dirichlet && problem.name == "wide";
        const Posterior found =
            run_engine(problem.grammar, prior, model, short_run(engine, 1, slow ? 16 : 2));
        for (std::size_t i = 0; i < toy::kFaces; ++i) {
          CHECK(std::abs(found.statistics[i].value - truth.faces[i]) <
                4 * found.statistics[i].mcse);
          CHECK(found.statistics[i].mcse < 0.01);
        }
        CHECK(toy::total_variation(truth.probability, found.sample) < 0.15);
        CHECK(std::abs(found.best[0].probability - truth.probability.at(found.best[0].derivation)) <
              0.02);
        if (engine == Engine::mcmc) continue;
        CHECK(std::abs(found.log_evidence->value - truth.log_evidence) <
              4 * found.log_evidence->mcse);
        CHECK(found.log_evidence->mcse < 0.03);
      }
    }
  }
}

TEST_CASE("with no data the samplers recover a lopsided prior") {
  const Grammar grammar = toy::make_grammar({{0, {0}, 9}, {0, {}, 0.9}, {0, {}, 0.1}});
  const toy::DiceModel model(grammar, {}, 1);
  for (const bool dirichlet : {false, true}) {
    const PriorSettings prior{dirichlet, 1, 25};
    const toy::Truth truth = toy::enumerate(grammar, prior, model, 0);
    for (const Engine engine : kSamplers) {
      const Posterior found = run_engine(grammar, prior, model, short_run(engine, 1, 3));
      CHECK(toy::total_variation(truth.probability, found.best) < 0.02);
    }
    std::map<Derivation, double> counts;
    const PriorDraws draws = draw_from_prior(grammar, prior, 20'000, 1);
    for (const Derivation& derivation : draws.derivations) ++counts[derivation];
    CHECK(toy::chi_square_z(truth.probability, counts) < 4.5);
    // A list runs on past 25 nodes with probability 0.9^25, or 9 / (9 + 25) under the Dirichlet.
    const double beyond = dirichlet ? 9.0 / 34 : std::pow(0.9, 25);
    CHECK(std::abs(draws.beyond_limit.value - beyond) < 4 * draws.beyond_limit.mcse);
  }
}

TEST_CASE("error bars from short runs hold nine times in ten") {
  const toy::Case& problem = toy::cases()[0];
  const PriorSettings prior{.max_nodes = 24};
  const toy::DiceModel model(problem.grammar, {0, 1, 1}, 1);
  const Posterior truth = run_engine(problem.grammar, prior, model, {.engine = Engine::exact});
  for (const Engine engine : kSamplers) {
    constexpr int kSeeds = 100;
    double covered = 0;
    double squares = 0;
    for (int seed = 0; seed < kSeeds; ++seed) {
      const Posterior found =
          run_engine(problem.grammar, prior, model, short_run(engine, seed, 0.1));
      for (std::size_t i = 0; i < toy::kFaces; ++i) {
        const double z =
            (found.statistics[i].value - truth.statistics[i].value) / found.statistics[i].mcse;
        covered += std::abs(z) <= 2 ? 1 : 0;
        squares += z * z;
      }
    }
    INFO("engine ", static_cast<int>(engine));
    CHECK(covered / (kSeeds * toy::kFaces) >= 0.9);
    // Nor may they hold by being far too wide.
    CHECK(squares / (kSeeds * toy::kFaces) > 0.25);
  }
}

TEST_CASE("simulation-based calibration on a branching grammar") {
  // A tree from the prior, and data from that tree: the tree is then a draw from the posterior, so
  // the posterior's distribution function of its size, with ties broken at random, is uniform.
  const Grammar& grammar = toy::cases()[1].grammar;
  const PriorSettings prior{.max_nodes = 80};
  constexpr std::size_t kRounds = 300;
  constexpr double kSharpness = 1.2;
  const PriorDraws truths = draw_from_prior(grammar, prior, kRounds, 7);
  // Reports fall on a line that is long enough for every face to have the same normaliser.
  std::vector<double> reach;
  for (int offset = -20; offset <= 20; ++offset) {
    reach.push_back((reach.empty() ? 0 : reach.back()) + std::exp(-kSharpness * std::abs(offset)));
  }
  for (const Engine engine : kSamplers) {
    Random random(7, 1);
    std::vector<std::vector<double>> ranks(2);
    for (std::size_t round = 0; round < kRounds; ++round) {
      const Derivation& truth = truths.derivations[round];
      std::vector<int> reports(3, toy::DiceModel(grammar, {}, 1).face(truth) - 20);
      for (int& report : reports) {
        const double target = random.uniform() * reach.back();
        report += static_cast<int>(std::ranges::lower_bound(reach, target) - reach.begin());
      }
      const toy::DiceModel model(grammar, reports, kSharpness);
      const Posterior found = run_engine(grammar, prior, model, short_run(engine, round, 0.04));
      for (std::size_t k = 0; k < ranks.size(); ++k) {
        const auto quantity = [&](const Derivation& tree) {
          return k == 0 ? static_cast<double>(tree.size()) : model.score(model.face(tree), 3);
        };
        const double tie = random.uniform();
        double rank = 0;
        for (const WeightedTree& tree : found.sample) {
          const double gap = quantity(truth) - quantity(tree.derivation);
          rank += tree.probability * (gap > 0 ? 1 : gap == 0 ? tie : 0);
        }
        ranks[k].push_back(rank);
      }
    }
    for (std::vector<double>& own : ranks) {
      std::ranges::sort(own);
      double distance = 0;
      for (std::size_t i = 0; i < kRounds; ++i) {
        distance = std::max(distance, std::abs(own[i] - (static_cast<double>(i) + 0.5) / kRounds));
      }
      // Kolmogorov's test at the 0.001 level.
      CHECK_MESSAGE(distance < 1.95 / std::sqrt(kRounds), "engine ", static_cast<int>(engine));
    }
  }
}

TEST_CASE("one run over trials gives every point of the learning curve") {
  const toy::Case& problem = toy::cases()[2];
  const PriorSettings prior{.max_nodes = problem.max_nodes};
  for (const double sharpness : {2.0, static_cast<double>(INFINITY)}) {
    const toy::DiceModel model(problem.grammar, {3, 2, 2, 3, 1}, sharpness);
    const std::vector<std::vector<std::size_t>> wanted(6, {3, 2});
    const Curve curve = run_curve(problem.grammar, prior, model, {wanted},
                                  {.engine = Engine::smc, .tolerance = 0.005});
    CHECK(curve.converged);
    REQUIRE(curve.points.size() == 6);
    for (std::size_t seen = 0; seen <= 5; ++seen) {
      const toy::Truth truth = toy::enumerate(problem.grammar, prior, model, seen);
      const CurvePoint& point = curve.points[seen];
      CHECK(std::abs(point.statistics[0].value - truth.faces[3]) < 0.02);
      CHECK(std::abs(point.statistics[1].value - truth.faces[2]) < 0.02);
      CHECK(std::abs(point.log_evidence.value - truth.log_evidence) <=
            4 * point.log_evidence.mcse + 1e-9);
    }
  }
}

TEST_CASE("a run to a tolerance meets it, and is the same on any number of threads") {
  const Grammar& grammar = toy::cases()[0].grammar;
  const toy::DiceModel model(grammar, {1, 2, 2}, 1);
  for (const Engine engine : kSamplers) {
    std::vector<double> first;
    for (const std::uint32_t threads : {1U, 2U, 8U}) {
      const Posterior found =
          run_engine(grammar, {.max_nodes = 100}, model,
                     {.engine = engine, .tolerance = 0.005, .threads = threads});
      CHECK(found.stop == Stop::tolerance);
      CHECK(found.converged);
      CHECK(found.diagnostics.largest_mcse <= 0.005);
      if (first.empty()) first = numbers_of(found);
      CHECK(numbers_of(found) == first);
    }
  }
}

TEST_CASE("a run that is cut short says why, and still has a result") {
  const Grammar& grammar = toy::cases()[0].grammar;
  const toy::DiceModel model(grammar, {1, 2}, 1);
  for (const Engine engine : kSamplers) {
    INFO("engine ", static_cast<int>(engine));
    const RunSettings endless{.engine = engine, .tolerance = 1e-9, .budget = 1e6, .threads = 2};
    RunSettings poor = endless;
    poor.budget = engine == Engine::collapsed ? 0.01 : 1e-3;
    RunSettings hurried = endless;
    hurried.time_limit_seconds = 1e-9;
    std::atomic<int> polls = 0;
    const Monitor impatient{.interrupted = [&] { return ++polls > 300; }};
    const std::vector<std::pair<Posterior, Stop>> runs{
        {run_engine(grammar, {}, model, poor), Stop::budget},
        {run_engine(grammar, {}, model, hurried), Stop::time_limit},
        {run_engine(grammar, {}, model, endless, impatient), Stop::interrupted}};
    for (const auto& run : runs) {
      CHECK(run.first.stop == run.second);
      CHECK_FALSE(run.first.converged);
      // The collapsed engine has no tree at all until its sums are done.
      if (engine == Engine::collapsed && !run.first.possible && run.second != Stop::budget)
        continue;
      CHECK(run.first.statistics.size() == toy::kFaces);
      CHECK(std::ranges::all_of(numbers_of(run.first), [](double x) { return std::isfinite(x); }));
    }
    const Posterior one =
        run_engine(grammar, {}, model, {.engine = engine, .chains = 1, .steps = 1});
    CHECK_FALSE(one.converged);
    CHECK(std::ranges::all_of(numbers_of(one), [](double x) { return std::isfinite(x); }));
  }
}

TEST_CASE("the distinct estimator weights what it visits, and says how much that is") {
  const toy::Case& problem = toy::cases()[1];
  const PriorSettings prior{.max_nodes = 9};
  const toy::DiceModel model(problem.grammar, {1, 2}, 0.6);
  const toy::Truth truth = toy::enumerate(problem.grammar, prior, model, 2);
  const Posterior found = run_engine(problem.grammar, prior, model,
                                     {.estimator = Estimator::distinct, .chains = 1, .steps = 300});
  double covered = 0;
  for (const WeightedTree& tree : found.best) covered += truth.probability.at(tree.derivation);
  CHECK(covered < 0.95);
  CHECK(std::abs(found.diagnostics.distinct_coverage->value - covered) < 0.04);
  for (const WeightedTree& tree : found.best) {
    CHECK(tree.probability == doctest::Approx(truth.probability.at(tree.derivation) / covered));
  }
}

TEST_CASE("settings that cannot work are refused") {
  const Grammar& grammar = toy::cases()[0].grammar;
  const toy::DiceModel model(grammar, {1}, 1);
  const auto refused = [&](const PriorSettings& prior, const RunSettings& run, const char* words) {
    CHECK_THROWS_WITH_AS(run_engine(grammar, prior, model, run), doctest::Contains(words),
                         InputError);
  };
  refused({.max_nodes = 2}, {}, "the smallest has 3");
  refused({.alpha = 0}, {}, "alpha");
  refused({}, {.engine = Engine::exact}, "too many rules");
  refused({}, {.chains = 0}, "chains");
  refused({}, {.tolerance = NAN}, "tolerance");
  refused({}, {.engine = Engine::smc, .estimator = Estimator::distinct}, "distinct");
}

#include <algorithm>
#include <cmath>
#include <set>

#include <doctest/doctest.h>

#include "core/exec/archive.hpp"
#include "core/summaries/undervisited.hpp"
#include "toy.hpp"

using namespace gramarye;

TEST_CASE("a rule that the draws leave out is found, with its exact share") {
  const Grammar& grammar = toy::cases()[1].grammar;
  const PriorSettings limited{.max_nodes = 9};
  const toy::DiceModel model(grammar, {1, 2}, 0.6);
  const toy::Truth truth = toy::enumerate(grammar, limited, model, 2);
  Posterior posterior = run_engine(grammar, limited, model, {.engine = Engine::exact});

  const RunSettings settings;
  const Monitor monitor;
  const core::Prior prior(grammar, limited);
  core::Workers workers(settings, monitor);
  core::BestTrees known(prior, posterior.best.size());
  for (const WeightedTree& tree : posterior.best) {
    known.offer(make_tree(grammar, tree.derivation), tree.log_likelihood, 0);
  }
  const auto search = [&](Estimate error, double effective_size) {
    return core::find_undervisited({prior, model, settings, workers}, known, posterior.draws,
                                   {*posterior.log_normaliser + error.value, error.mcse},
                                   effective_size, 0);
  };
  CHECK_FALSE(search({}, 1024));

  SUBCASE("too low an evidence shows, unless its standard error allows for it") {
    CHECK(search({-3, 0.1}, 1024).value().exact_share > 1);
    CHECK_FALSE(search({-3, 1}, 1024));
  }
  SUBCASE("missing visits show, unless the draws are worth too few") {
    constexpr int kFace = 2;
    std::erase_if(posterior.draws[0],
                  [&](const WeightedTree& draw) { return model.face(draw.derivation) == kFace; });
    const UndervisitedRule rule = search({}, 1024).value();
    CHECK(model.face(rule.derivation) == kFace);
    CHECK(rule.exact_share == doctest::Approx(truth.faces[kFace]));
    CHECK(rule.visited_share == 0);
    CHECK_FALSE(search({}, 4));

    const auto copy = from_bytes<Diagnostics>(to_bytes(Diagnostics{.undervisited = rule}));
    CHECK(copy.undervisited.value().derivation == rule.derivation);
    CHECK_FALSE(copy.errors_reliable());
  }
}

TEST_CASE("every engine shows rising progress, and heeds a halt that comes at any point of it") {
  const Grammar& grammar = toy::cases()[0].grammar;
  const toy::DiceModel model(grammar, {1, 2}, 1);
  for (const Engine engine : {Engine::exact, Engine::tempering, Engine::mcmc, Engine::smc}) {
    INFO("engine ", static_cast<int>(engine));
    const RunSettings settings{
        .engine = engine, .tolerance = 1e-6, .budget = engine == Engine::exact ? 1 : 0.004};
    const PriorSettings prior{.max_nodes = 30};
    std::vector<double> shown;
    const auto run = [&](std::size_t halt_after) {
      shown.clear();
      return run_engine(grammar, prior, model, settings,
                        {.progress = [&](double done) { shown.push_back(done); },
                         .interrupted = [&] { return shown.size() >= halt_after; }});
    };
    CHECK(run(SIZE_MAX).stop != Stop::interrupted);
    CHECK(std::ranges::is_sorted(shown));
    CHECK(std::set(shown.begin(), shown.end()).size() >= 5);
    for (const std::size_t halt_after : {std::size_t{1}, shown.size() / 2}) {
      const Posterior halted = run(halt_after);
      CHECK(halted.stop == Stop::interrupted);
      CHECK_FALSE(halted.converged);
      CHECK(halted.possible == (engine != Engine::exact));
    }
  }
}

#include "core/moves/moves.hpp"

#include <algorithm>

#include <doctest/doctest.h>

#include "core/moves/reorderings.hpp"
#include "core/moves/rule_bank.hpp"
#include "toy.hpp"

using namespace gramarye;
using namespace gramarye::core;

namespace {

constexpr double kPower = 0.7;

/// One move on one toy problem, beside the enumerated posterior.
struct Trial {
  Trial(const toy::Case& problem, bool dirichlet)
      : settings{dirichlet, 0.8, problem.max_nodes},
        prior(problem.grammar, settings),
        model(problem.grammar, {1, 2}, 0.6),
        truth(toy::enumerate(problem.grammar, settings, model, 2, kPower)),
        evaluator(model.evaluator(2)),
        sites(prior, *evaluator),
        kernel(sites, *evaluator, Random(1, 0)),
        walker(prior) {}

  /// Starts many walkers from the true posterior and moves each a few times. They stay independent
  /// draws from it if the move is balanced, ergodic or not, so Pearson's test applies exactly.
  double drift(Move move) {
    std::vector<Tree> trees;
    std::vector<double> reach;
    for (const auto& [derivation, probability] : truth.probability) {
      Tree& tree = trees.emplace_back(make_tree(prior.grammar(), derivation));
      evaluator->score(tree, every_node(tree.size()), kNoFloor);
      reach.push_back((reach.empty() ? 0 : reach.back()) + probability);
    }
    std::map<Derivation, double> counts;
    for (int i = 0; i < 12'000; ++i) {
      const double target = kernel.random.uniform() * reach.back();
      Tree& start = trees[std::ranges::lower_bound(reach, target) - reach.begin()];
      walker = Walker(prior);
      walker.assign(start, evaluator->score(start, {}, kNoFloor));
      for (int step = 0; step < 10; ++step) kernel.step(move, walker, kPower);
      const Derivation end = derivation_of(walker.tree());
      changed += end != derivation_of(start) ? 1 : 0;
      ++counts[end];
    }
    return toy::chi_square_z(truth.probability, counts);
  }

  /// The largest error in the faces' probabilities along one chain, every tenth step regrowing.
  double chain_error(Move move, Move regrowth) {
    constexpr int kSteps = 200'000;
    walker = Walker(prior);
    kernel.start(walker, redraw);
    std::vector<double> faces(toy::kFaces);
    for (int step = 0; step < kSteps; ++step) {
      kernel.step(step % 10 == 0 ? regrowth : move, walker, kPower);
      evaluator->add_statistics(walker.tree(), 1.0 / kSteps, faces);
    }
    double error = 0;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      error = std::max(error, std::abs(faces[i] - truth.faces[i]));
    }
    return error;
  }

  PriorSettings settings;
  Prior prior;
  toy::DiceModel model;
  toy::Truth truth;
  std::unique_ptr<Evaluator> evaluator;
  Sites sites;
  Kernel kernel;
  Walker walker;
  int changed = 0;
};

template <Move kMove>
double without_hastings_term(Kernel& kernel) {
  return kMove(kernel) == kReject ? kReject : 0;
}

}  // namespace

TEST_CASE("each move leaves the enumerated posterior unchanged, and converges to it") {
  const std::vector<std::pair<std::string, Move>> moves{
      {"regrow_by_weights", regrow_by_weights},
      {"redraw", redraw},
      {"regrow", regrow},
      {"regrow_branch", regrow_branch},
      {"reshape", reshape},
      {"swap_subtrees", swap_subtrees},
      {"insert_or_delete", insert_or_delete},
      {"insert_or_delete_many", insert_or_delete_many},
      {"choose_leaf", choose_leaf},
      {"guided_insert_or_delete", guided_insert_or_delete}};
  for (const toy::Case& problem : toy::cases()) {
    for (const bool dirichlet : {false, true}) {
      Trial trial(problem, dirichlet);
      for (const auto& entry : moves) {
        INFO(problem.name, ", Dirichlet ", dirichlet, ", ", entry.first);
        const Move move = entry.second;
        trial.changed = 0;
        CHECK(trial.drift(move) < 4.5);
        CHECK(trial.changed > 400);
        CHECK(trial.chain_error(move, move == regrow_by_weights ? move : regrow) < 0.035);
      }
    }
  }
}

TEST_CASE("the same test rejects a move with a wrong Hastings term") {
  const std::vector<Move> broken{
      without_hastings_term<regrow_by_weights>,       without_hastings_term<regrow>,
      without_hastings_term<regrow_branch>,           without_hastings_term<reshape>,
      without_hastings_term<insert_or_delete>,        without_hastings_term<choose_leaf>,
      without_hastings_term<guided_insert_or_delete>, without_hastings_term<insert_or_delete_many>};
  for (const bool dirichlet : {false, true}) {
    Trial trial(toy::cases()[0], dirichlet);
    for (std::size_t i = 0; i < broken.size(); ++i) {
      INFO("Dirichlet ", dirichlet, ", move ", i);
      CHECK(trial.drift(broken[i]) > 4.5);
    }
  }
}

TEST_CASE("reorderings are counted exactly, and drawn evenly") {
  for (const toy::Case& problem : toy::cases()) {
    INFO(problem.name);
    Trial trial(problem, true);
    const auto reorderings_of = [&](const Derivation& tree) {
      return Reorderings(trial.prior, make_tree(problem.grammar, tree));
    };
    std::map<std::uint64_t, std::vector<Derivation>> groups;
    for (const auto& entry : trial.truth.probability) {
      groups[reorderings_of(entry.first).hash()].push_back(entry.first);
    }
    std::vector<Derivation> largest;
    for (const auto& [hash, trees] : groups) {
      CHECK(std::exp(reorderings_of(trees[0]).log_count()) == doctest::Approx(trees.size()));
      if (trees.size() > largest.size()) largest = trees;
    }
    std::map<Derivation, double> even;
    std::map<Derivation, double> counts;
    for (const Derivation& tree : largest) {
      even[tree] = 1 / static_cast<double>(largest.size());
      for (int i = 0; i < 300; ++i) ++counts[reorderings_of(largest[0]).draw(trial.kernel.random)];
    }
    CHECK(largest.size() > 1);
    CHECK(toy::chi_square_z(even, counts) < 4.5);
  }
}

TEST_CASE("a jump leaves the enumerated posterior unchanged, whatever the bank holds") {
  for (const toy::Case& problem : toy::cases()) {
    for (const bool dirichlet : {false, true}) {
      INFO(problem.name, ", Dirichlet ", dirichlet);
      Trial trial(problem, dirichlet);
      std::vector<Derivation> some;
      for (const auto& entry : trial.truth.probability) {
        if (entry.second > 0.1 || trial.kernel.random.below(3) > 0) some.push_back(entry.first);
      }
      // One bank is weighed by other data, under which all reorderings seem to score alike.
      for (const std::size_t trials : {0, 2}) {
        RuleBank bank;
        bank.add(trial.prior, *trial.model.evaluator(trials), some, HUGE_VAL);
        trial.kernel.bank = &bank;
        trial.changed = 0;
        CHECK(trial.drift(jump) < 4.5);
        CHECK(trial.changed > 400);
        if (trials > 0) CHECK(trial.drift(without_hastings_term<jump>) > 4.5);
      }
    }
  }
}

TEST_CASE("recombining words leaves the enumerated posterior unchanged, whatever the bank holds") {
  toy::Case lexicons{
      "two words",
      toy::make_grammar({{0, {1, 1}}, {1, {}, 3}, {1, {}}, {1, {1}}, {1, {1, 1}, 0.5}}), 6};
  Production& root = lexicons.grammar.productions[0];
  root.shape.op = Op::lexicon;
  root.meaning.args = {{.op = Op::self}};
  for (const bool dirichlet : {false, true}) {
    Trial trial(lexicons, dirichlet);
    std::vector<Derivation> some;
    for (const auto& entry : trial.truth.probability) {
      if (trial.kernel.random.below(4) == 0) some.push_back(entry.first);
    }
    RuleBank bank;
    bank.add(trial.prior, *trial.evaluator, some, HUGE_VAL);
    trial.kernel.bank = &bank;
    CHECK(trial.drift(recombine_word) < 4.5);
    CHECK(trial.changed > 4000);
    CHECK(trial.drift(without_hastings_term<recombine_word>) > 4.5);
  }
}

TEST_CASE("sizes, counts and notes stay in step with large trees") {
  const std::vector<Move> moves{regrow,
                                regrow_branch,
                                reshape,
                                swap_subtrees,
                                insert_or_delete,
                                choose_leaf,
                                guided_insert_or_delete,
                                insert_or_delete_many};
  for (const toy::Case& problem : toy::cases()) {
    const Prior prior(problem.grammar, {.max_nodes = 200});
    const toy::DiceModel model(problem.grammar, {3}, 0.5);
    const auto evaluator = model.evaluator(1);
    const Sites sites(prior, *evaluator);
    Kernel kernel(sites, *evaluator, Random(2, 0));
    Walker walker(prior);
    kernel.start(walker, redraw);
    bool consistent = true;
    for (std::size_t step = 0; step < 20'000; ++step) {
      kernel.step(moves[step % moves.size()], walker, 1);
      const Derivation derivation = derivation_of(walker.tree());
      std::uint32_t counted = 0;
      for (NonterminalId id = 0; id < prior.symbols().size(); ++id) counted += walker.urn.sites(id);
      consistent = consistent && counted == derivation.size() &&
                   walker.score == model.score(model.face(derivation), 1) &&
                   std::ranges::equal(walker.tree(), make_tree(problem.grammar, derivation), {},
                                      &Node::size, &Node::size);
    }
    CHECK_MESSAGE(consistent, problem.name);
  }
}

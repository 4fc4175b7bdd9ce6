#include "toy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/exec/archive.hpp"

namespace gramarye::toy {
namespace {

std::uint64_t own_face(ProductionId production) { return 3 * production + production / 2 + 1; }

class DiceEvaluator final : public Evaluator {
 public:
  DiceEvaluator(const DiceModel& model, std::size_t trials) {
    for (std::size_t face = 0; face < kFaces; ++face) {
      scores_[face] = model.score(static_cast<int>(face), trials);
    }
  }

  double score(std::span<Node> tree, Stale stale, double floor) override {
    const double exact = scores_[fingerprint(tree, stale)];
    // As unhelpful as the contract allows.
    return exact < floor ? 2 * kMiss + floor : exact;
  }

  std::uint64_t fingerprint(std::span<Node> tree, Stale stale) override {
    for (std::size_t i = stale.size(); i-- > 0;) {
      Node* node = &tree[stale[i]];
      std::uint64_t face = own_face(node->production);
      for (std::uint32_t at = 1, factor = 1; at < node->size; at += node[at].size, ++factor) {
        face += factor * node[at].note;
      }
      node->note = face % kFaces;
    }
    work += 10 + 5 * stale.size();
    return tree[0].note;
  }

  void add_statistics(TreeView tree, double weight, std::span<double> sums) override {
    sums[tree[0].note] += weight;
  }

  [[nodiscard]] double ceiling() const override { return std::ranges::max(scores_); }

 private:
  std::array<double, kFaces> scores_{};
};

std::uint64_t face_at(const Grammar& grammar, const Derivation& derivation, std::size_t& at) {
  const ProductionId production = derivation[at++];
  std::uint64_t face = own_face(production);
  for (std::size_t i = 1; i <= grammar.productions[production].children.size(); ++i) {
    face += i * face_at(grammar, derivation, at);
  }
  return face % kFaces;
}

void list(const Grammar& grammar, std::size_t limit, Derivation& prefix,
          std::vector<NonterminalId> open, std::vector<Derivation>& all) {
  if (prefix.size() + open.size() > limit) return;
  if (open.empty()) {
    all.push_back(prefix);
    return;
  }
  const Nonterminal& next = grammar.nonterminals[open.back()];
  open.pop_back();
  for (ProductionId p = next.first; p < next.last; ++p) {
    std::vector<NonterminalId> more = open;
    const auto& children = grammar.productions[p].children;
    more.insert(more.end(), children.rbegin(), children.rend());
    prefix.push_back(p);
    list(grammar, limit, prefix, more, all);
    prefix.pop_back();
  }
}

double prior_of(const Grammar& grammar, const PriorSettings& prior, const Derivation& derivation) {
  double log = 0;
  for (const Nonterminal& nonterminal : grammar.nonterminals) {
    double weights = 0;
    double uses = 0;
    for (ProductionId p = nonterminal.first; p < nonterminal.last; ++p) {
      const double weight = grammar.productions[p].weight;
      const auto count = static_cast<double>(std::ranges::count(derivation, p));
      log += prior.dirichlet
                 ? std::lgamma(prior.alpha * weight + count) - std::lgamma(prior.alpha * weight)
                 : count * std::log(weight);
      weights += weight;
      uses += count;
    }
    log -= prior.dirichlet
               ? std::lgamma(prior.alpha * weights + uses) - std::lgamma(prior.alpha * weights)
               : uses * std::log(weights);
  }
  return std::exp(log);
}

}  // namespace

Grammar make_grammar(const std::vector<ToyProduction>& rules) {
  Grammar grammar;
  for (const ToyProduction& rule : rules) {
    const auto id = static_cast<ProductionId>(grammar.productions.size());
    if (rule.parent == grammar.nonterminals.size()) grammar.nonterminals.emplace_back().first = id;
    grammar.nonterminals.back().last = id + 1;
    grammar.productions.push_back({rule.parent, rule.children, rule.weight});
  }
  return grammar;
}

const std::vector<Case>& cases() {
  static const std::vector<Case> all = [] {
    std::vector<ToyProduction> wide{{0, {1}, 2}, {0, {0, 1}}};
    for (int i = 0; i < 70; ++i) wide.push_back({1, {}, i < 3 ? 10.0 : 0.2});
    return std::vector<Case>{
        {"lists of lists",
         make_grammar({{0, {1}},
                       {0, {1, 0}},
                       {1, {2}},
                       {1, {2, 1}, 2},
                       {2, {3}},
                       {2, {}},
                       {3, {}},
                       {3, {}, 3}}),
         11},
        {"branching", make_grammar({{0, {0, 0}, 2}, {0, {0}}, {0, {}, 2}, {0, {}, 0.5}}), 7},
        {"mutual recursion",
         make_grammar(
             {{0, {1, 0, 1}}, {0, {0, 1}}, {0, {1}}, {0, {}}, {1, {0}, 0.5}, {1, {}, 2}, {1, {}}}),
         7},
        {"wide", make_grammar(wide), 4},
    };
  }();
  return all;
}

std::unique_ptr<Evaluator> DiceModel::evaluator(std::size_t trials) const {
  return std::make_unique<DiceEvaluator>(*this, trials);
}

int DiceModel::face(const Derivation& derivation) const {
  std::size_t at = 0;
  return static_cast<int>(face_at(grammar_, derivation, at));
}

double DiceModel::score(int face, std::size_t trials) const {
  double score = 0;
  double misses = 0;
  for (std::size_t i = 0; i < trials; ++i) {
    const int distance = std::abs(face - reports_[i]);
    if (std::isinf(sharpness_) && distance > 1) ++misses;
    score -= std::isinf(sharpness_) ? distance : sharpness_ * distance;
  }
  return misses > 0 ? misses * kMiss : score;
}

Truth enumerate(const Grammar& grammar, const PriorSettings& prior, const DiceModel& model,
                std::size_t trials, double power) {
  std::vector<Derivation> all;
  Derivation prefix;
  list(grammar, prior.max_nodes, prefix, {kStart}, all);
  Truth truth{.faces = std::vector<double>(kFaces)};
  double prior_mass = 0;
  double mass = 0;
  for (const Derivation& derivation : all) {
    const double chance = prior_of(grammar, prior, derivation);
    prior_mass += chance;
    mass += truth.probability[derivation] =
        chance * std::exp(power * model.score(model.face(derivation), trials));
  }
  for (auto& [derivation, probability] : truth.probability) {
    probability /= mass;
    truth.faces[model.face(derivation)] += probability;
  }
  truth.log_evidence = std::log(mass / prior_mass);
  return truth;
}

double chi_square_z(const std::map<Derivation, double>& probability,
                    const std::map<Derivation, double>& counts) {
  double total = 0;
  for (const auto& [derivation, count] : counts) {
    if (!probability.contains(derivation)) return INFINITY;
    total += count;
  }
  double statistic = 0;
  double freedom = -1;
  double expected = 0;
  double seen = 0;
  for (const auto& [derivation, chance] : probability) {
    expected += chance * total;
    seen += counts.contains(derivation) ? counts.at(derivation) : 0;
    if (expected < 100) continue;
    statistic += (seen - expected) * (seen - expected) / expected;
    ++freedom;
    expected = seen = 0;
  }
  return (statistic - freedom) / std::sqrt(2 * freedom);
}

double total_variation(const std::map<Derivation, double>& truth,
                       const std::vector<WeightedTree>& trees) {
  std::map<Derivation, double> gaps = truth;
  for (const WeightedTree& tree : trees) gaps[tree.derivation] -= tree.probability;
  double sum = 0;
  for (const auto& entry : gaps) sum += std::abs(entry.second);
  return sum / 2;
}

std::unique_ptr<Evaluator> CachingModel::evaluator(std::size_t trials) const {
  struct Caching final : Evaluator {
    void charge(TreeView tree) {
      work += seen.emplace(tree.size(), tree[0].note).second ? 2000 : 20;
    }
    double score(std::span<Node> tree, Stale stale, double floor) override {
      const double result = plain->score(tree, stale, floor);
      charge(tree);
      return result;
    }
    std::uint64_t fingerprint(std::span<Node> tree, Stale stale) override {
      return plain->fingerprint(tree, stale);
    }
    void add_statistics(TreeView tree, double weight, std::span<double> sums) override {
      charge(tree);
      plain->add_statistics(tree, weight, sums);
    }
    std::unique_ptr<Evaluator> plain;
    std::set<std::pair<std::size_t, std::uint64_t>> seen;
  };
  auto made = std::make_unique<Caching>();
  made->plain = dice_.evaluator(trials);
  return made;
}

const std::vector<RunSettings>& runs_in_segments() {
  static const std::vector<RunSettings> runs{
      {.engine = Engine::tempering, .tolerance = 1e-4, .budget = 4e-4, .segment_work = 200'000},
      {.engine = Engine::tempering, .steps = 8000, .segment_work = 100'000},
      {.engine = Engine::mcmc, .tolerance = 1e-4, .budget = 6e-4, .segment_work = 1'000'000},
      {.engine = Engine::mcmc,
       .estimator = Estimator::distinct,
       .steps = 8000,
       .segment_work = 600'000},
      {.engine = Engine::smc, .tolerance = 1e-4, .budget = 6e-4},
      {.engine = Engine::collapsed, .steps = 1000, .segment_work = 300'000},
      {.tolerance = 1e-4, .budget = 4e-3}};
  return runs;
}

std::string run_to_bytes(const RunSettings& settings, const Monitor& monitor) {
  const Grammar& grammar = cases()[1].grammar;
  const PriorSettings prior{.max_nodes = 40};
  const CachingModel model({grammar, {1, 2, 2}, 1});
  if (settings.engine != Engine::automatic) {
    return to_bytes(run_engine(grammar, prior, model, settings, monitor));
  }
  const std::vector<std::vector<std::size_t>> wanted(4, {0, 3});
  RunSettings by_smc = settings;
  by_smc.engine = Engine::smc;
  const Curve curve = run_curve(grammar, prior, model, {wanted}, by_smc, monitor);
  return to_bytes(curve.steps, curve.points.back().statistics, curve.points.back().log_evidence);
}

}  // namespace gramarye::toy

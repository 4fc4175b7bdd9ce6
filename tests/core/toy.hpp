// Grammars and a model that have nothing to do with logic, and brute-force truths to check against.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine.hpp"

namespace gramarye::toy {

struct ToyProduction {
  NonterminalId parent;
  std::vector<NonterminalId> children;
  double weight = 1;
};

/// Rules must be listed in order of their parents.
Grammar make_grammar(const std::vector<ToyProduction>& rules);

struct Case {
  std::string name;
  Grammar grammar;
  std::uint32_t max_nodes;
};

/// Lists of lists, branching, mutual recursion with three children, and a wide choice of leaves.
const std::vector<Case>& cases();

inline constexpr std::size_t kFaces = 5;

/// A tree's meaning is a face of a five-sided die, by modular arithmetic on its productions. Each
/// trial reports a face, and the statistics say which face the tree has.
class DiceModel final : public Model {
 public:
  /// With an infinite `sharpness`, a report that is off by two or more is impossible.
  DiceModel(const Grammar& grammar, std::vector<int> reports, double sharpness)
      : grammar_(grammar), reports_(std::move(reports)), sharpness_(sharpness) {}

  [[nodiscard]] std::size_t trials() const override { return reports_.size(); }
  [[nodiscard]] std::size_t statistics() const override { return kFaces; }
  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t trials) const override;

  /// By plain recursion, with no use of notes.
  [[nodiscard]] int face(const Derivation& derivation) const;
  [[nodiscard]] double score(int face, std::size_t trials) const;

 private:
  const Grammar& grammar_;
  std::vector<int> reports_;
  double sharpness_;
};

/// The same, but a tree costs an evaluator more work the first time, as with a real cache.
class CachingModel final : public Model {
 public:
  explicit CachingModel(DiceModel dice) : dice_(std::move(dice)) {}

  [[nodiscard]] std::size_t trials() const override { return dice_.trials(); }
  [[nodiscard]] std::size_t statistics() const override { return kFaces; }
  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t trials) const override;

 private:
  DiceModel dice_;
};

/// Short runs of every sampler, each of several segments. Engine::automatic stands for a curve.
const std::vector<RunSettings>& runs_in_segments();

/// All that a run on a CachingModel finds, as bytes.
std::string run_to_bytes(const RunSettings& settings, const Monitor& monitor);

struct Truth {
  std::map<Derivation, double> probability;
  std::vector<double> faces;
  double log_evidence = 0;
};

/// Lists every tree within the limit and prices it by the gamma-function form of Eq. 4.
Truth enumerate(const Grammar& grammar, const PriorSettings& prior, const DiceModel& model,
                std::size_t trials, double power = 1);

/// Pearson's statistic as a z-score, pooling the cells where few counts are expected.
double chi_square_z(const std::map<Derivation, double>& probability,
                    const std::map<Derivation, double>& counts);

double total_variation(const std::map<Derivation, double>& truth,
                       const std::vector<WeightedTree>& trees);

}  // namespace gramarye::toy

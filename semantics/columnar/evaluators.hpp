// The two evaluators: one for Boolean grammars on at most 64 objects, where a note is the value
// itself, and one for everything else, where it is a hash.
#pragma once

#include "semantics/columnar/compiled.hpp"

namespace gramarye {

/// What an evaluator shares with the others of its model.
struct EvaluatorInputs {
  const Compiled& scored;
  /// May be `scored` itself.
  const BackEnd& predicted;
  const Statistics& statistics;
  std::shared_ptr<const Likelihood> likelihood;
};

/// Evaluates trees on the predicted objects when their notes do not cover those.
class Predictor {
 public:
  explicit Predictor(const EvaluatorInputs& inputs)
      : statistics_(inputs.statistics), runner_(inputs.predicted.runner()) {}

  /// Returns the work done.
  std::uint64_t add_statistics(TreeView tree, const LabelNoise& learned, double weight,
                               std::span<double> sums) {
    const std::uint64_t work =
        statistics_.kind->accumulate(statistics_, runner_->outputs(tree), learned, weight, sums);
    return work + runner_->take_work();
  }
  std::uint64_t fingerprint(TreeView tree, std::uint64_t& work) {
    const std::uint64_t hash = runner_->fingerprint(tree);
    work += runner_->take_work();
    return hash;
  }

 private:
  const Statistics& statistics_;
  std::unique_ptr<TreeRunner> runner_;
};

/// Remembers recent scores by the root's note, since chains propose the same few trees often.
class ScoreMemo {
 public:
  /// `compute()` follows the contract of Likelihood::score for this floor.
  template <class Compute>
  double get(std::uint64_t key, double floor, const Compute& compute) {
    Entry& entry = entries_[(key * 0x9e3779b97f4a7c15U) >> (kWordBits - kIndexBits)];
    if (entry.key != key || !(entry.exact || entry.bound < floor)) {
      const double score = compute();
      entry = {key, score, score >= floor};
    }
    return entry.bound;
  }

 private:
  static constexpr std::size_t kIndexBits = 9;
  struct Entry {
    std::uint64_t key = 0;
    double bound = std::numeric_limits<double>::infinity();
    bool exact = false;
  };
  std::array<Entry, std::size_t{1} << kIndexBits> entries_{};
};

/// A circuit's truth tables in single words.
struct WordCircuit {
  struct alignas(kCacheLine) WiredGate {
    Gate gate;
    /// 1 if there is a first child, and all ones if there is a second: a missing child is read
    /// from another node, harmlessly, to save a branch.
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    /// With more than two children, the gate is unused and the table starts here in `tables`.
    std::uint32_t arity = 0;
    std::uint32_t table = 0;
  };
  std::vector<WiredGate> gates;
  std::vector<Word> tables;
  /// Where the predicted objects' bits start, if they fit in the word.
  std::optional<std::size_t> predicted_from;
};

/// Nothing unless `scored` has a circuit that fits in a word.
std::optional<WordCircuit> make_word_circuit(const Compiled& scored, const BackEnd& predicted);

std::unique_ptr<Evaluator> make_word_evaluator(const WordCircuit& circuit,
                                               const EvaluatorInputs& inputs);
std::unique_ptr<Evaluator> make_walk_evaluator(const EvaluatorInputs& inputs);

}  // namespace gramarye

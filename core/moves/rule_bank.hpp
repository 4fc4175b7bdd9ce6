// The rules found so far, for jumps between those that no small change connects. Each rule's prior
// x likelihood is known exactly, so they can be weighed with no walk from one to another. An entry
// stands for all the reorderings of a tree, unless those score differently.
//
// While a bank stays as it is, a jump is an exact independence move, whatever the bank holds. So is
// the exchange of one word's meaning for another that the word has in some banked lexicon.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/moves/kernel.hpp"

namespace gramarye::core {

class RuleBank {
 public:
  struct Entry {
    Derivation derivation;
    /// Whether it stands for its reorderings too.
    bool reordered = false;
    /// Of those, or else of the tree alone.
    std::uint64_t hash = 0;
    double score = 0;
    /// The log of prior x likelihood, summed over the trees that it stands for.
    double log_mass = 0;
  };

  RuleBank() = default;
  /// As `entries` gave them.
  RuleBank(const Prior& prior, std::vector<Entry> entries);

  /// Scores and adds those trees that are new, until the evaluator has done this much work in all.
  /// The bank keeps only its heaviest entries.
  void add(const Prior& prior, Evaluator& evaluator, std::span<const Derivation> trees,
           double work);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// Of all its entries.
  [[nodiscard]] double log_mass() const;
  /// The entry that stands for a tree, or null.
  [[nodiscard]] const Entry* find(const Prior& prior, TreeView tree, std::uint64_t& work) const;
  /// In proportion to mass. The bank must have some.
  [[nodiscard]] const Entry& draw(Random& random) const {
    return entries_[random.pick(cumulative_)];
  }

  /// The different subtrees that one child of the root has in the heaviest lexicons of words.
  [[nodiscard]] std::span<const Tree> meanings(ProductionId root, std::size_t word) const;

 private:
  /// Heaviest first, with the running total of their masses over the first's.
  std::vector<Entry> entries_;
  std::vector<double> cumulative_;
  std::unordered_map<std::uint64_t, std::uint32_t> index_;
  std::unordered_set<std::size_t> sizes_;
  std::map<std::pair<ProductionId, std::size_t>, std::vector<Tree>> meanings_;
};

}  // namespace gramarye::core

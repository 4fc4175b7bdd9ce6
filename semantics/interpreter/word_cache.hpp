// The outputs of a lexicon, kept word by word. A move changes one word, so only that word, and any
// that call it, are run again.
#pragma once

#include <functional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "semantics/interpreter/machine.hpp"

namespace gramarye::interpreter {

class WordCache {
 public:
  /// Takes the cell of each object's word.
  WordCache(const Grammar& grammar, std::span<const double> word_cells);

  /// Fills in each object's cell. `run` works one out on the machine, and must give a cell that
  /// lasts until the machine forgets its text.
  void find_cells(TreeView tree, Machine& machine, std::span<double> cells,
                  const std::function<double(std::size_t)>& run);

 private:
  struct Group {
    std::vector<std::uint32_t> objects;
    /// As Machine::rules_run, for the last tree, and for the last that needed others.
    Word rules_run = 0;
    Word rules_before = 0;
  };
  struct Entry {
    std::uint32_t first_cell = 0;
    Word rules_run = 0;
  };

  /// Of a group, with these rules as they are in the tree in hand.
  [[nodiscard]] std::uint64_t key_of(std::size_t group, Word rules) const;

  std::vector<Group> groups_;
  /// `rules_of_children` for each production of the start symbol.
  std::vector<std::vector<std::uint32_t>> rules_;
  /// Of the tree in hand: its root, and the hash of the rule for each bit.
  std::uint64_t root_ = 0;
  std::array<std::uint64_t, kWordBits> rule_hashes_{};
  boost::unordered_flat_map<std::uint64_t, Entry> entries_;
  std::vector<double> cells_;
  std::uint64_t times_forgotten_ = 0;
};

}  // namespace gramarye::interpreter

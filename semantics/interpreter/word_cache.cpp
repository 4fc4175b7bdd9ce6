#include "semantics/interpreter/word_cache.hpp"

#include <map>

#include "core/exec/work_costs.hpp"
#include "core/random.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::interpreter {

WordCache::WordCache(const Grammar& grammar, std::span<const double> word_cells)
    : rules_(transformed(grammar.productions_of(kStart), rules_of_children)) {
  std::map<Word, std::size_t> positions;
  for (std::uint32_t object = 0; object < word_cells.size(); ++object) {
    const auto [entry, fresh] =
        positions.try_emplace(std::bit_cast<Word>(word_cells[object]), groups_.size());
    if (fresh) groups_.emplace_back();
    groups_[entry->second].objects.push_back(object);
  }
}

std::uint64_t WordCache::key_of(std::size_t group, Word rules) const {
  std::uint64_t key = mix_hash(mix_hash(mix_hash(0, root_), group), rules);
  for_each_bit(rules, 0, [&](std::size_t rule) { key = mix_hash(key, rule_hashes_.at(rule)); });
  return key;
}

void WordCache::find_cells(TreeView tree, Machine& machine, std::span<double> cells,
                           const std::function<double(std::size_t)>& run) {
  constexpr std::size_t kMostCells = std::size_t{1} << 20U;
  if (times_forgotten_ != machine.times_forgotten() || cells_.size() > kMostCells) {
    times_forgotten_ = machine.times_forgotten();
    entries_.clear();
    cells_.clear();
  }
  root_ = tree[0].production;
  rule_hashes_.fill(0);
  std::uint32_t child = 1;
  for (const std::uint32_t rule : rules_[root_]) {
    std::uint64_t& hash = rule_hashes_.at(std::min<std::size_t>(rule, kWordBits - 1));
    hash = mix_hash(hash, hash_of(subtree(tree, child)));
    child += tree[child].size;
  }
  machine.work += cost::kReuseWord(tree.size() + cells.size());
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    Group& group = groups_[i];
    // Which rules a word needs is known only by running it. They are mostly those of last time
    // or, after a rejected move, those of the time before.
    auto found = entries_.find(key_of(i, group.rules_run));
    if (found == entries_.end()) found = entries_.find(key_of(i, group.rules_before));
    if (found == entries_.end()) {
      machine.rules_run = 0;
      const auto first = static_cast<std::uint32_t>(cells_.size());
      for (const std::uint32_t object : group.objects) cells_.push_back(run(object));
      found =
          entries_.insert_or_assign(key_of(i, machine.rules_run), Entry{first, machine.rules_run})
              .first;
    }
    const auto [first, rules] = found->second;
    if (rules != group.rules_run) group.rules_before = std::exchange(group.rules_run, rules);
    for (std::size_t at = 0; at < group.objects.size(); ++at) {
      cells[group.objects[at]] = cells_[first + at];
    }
  }
}

}  // namespace gramarye::interpreter

// The grammar as the samplers need it: dense tables, with no expressions, shared by all chains.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/prior_settings.hpp"
#include "core/random.hpp"
#include "core/tree.hpp"

namespace gramarye::core {

class Prior {
 public:
  struct ProductionInfo {
    NonterminalId parent;
    std::uint32_t arity;
    /// Points into the grammar.
    const NonterminalId* children;
    /// How many nodes the smallest tree that starts with it has beyond its parent's smallest.
    std::uint32_t surplus;
    /// Its share of its parent's weight.
    double probability;
    double pseudo_count;
    /// Walker's alias method: keep this production if 64 random bits fall below `keep`.
    std::uint64_t keep;
    ProductionId alias;
  };

  struct Symbol {
    ProductionId first;
    std::uint32_t count;
    double pseudo_count;
    /// The sizes of its smallest and largest trees, capped just above any size limit.
    std::uint32_t smallest;
    std::uint32_t largest;
    /// How many trees it has; infinite if it leads to a recursion.
    double trees;
    /// The bits that it takes to choose one of its productions.
    std::int32_t width;
  };

  /// Throws InputError if a setting is out of range or no tree fits the size limit.
  Prior(const Grammar& grammar, const PriorSettings& settings);

  [[nodiscard]] const Grammar& grammar() const { return grammar_; }
  [[nodiscard]] bool dirichlet() const { return settings_.dirichlet; }
  [[nodiscard]] std::uint32_t max_nodes() const { return settings_.max_nodes; }
  /// Whether any tree is over the size limit.
  [[nodiscard]] bool limit_binds() const { return symbols_[kStart].largest > max_nodes(); }
  /// Whether a tree of this size counts as near the limit.
  [[nodiscard]] bool near_limit(std::size_t size) const {
    return limit_binds() && 2 * size > max_nodes();
  }

  /// How many children a lexicon of words has, at most; 0 if the trees are not such lexicons.
  [[nodiscard]] std::uint32_t words() const { return words_; }

  /// Zero if no production calls the rule. The probabilities here leave it out.
  [[nodiscard]] double recursion_penalty() const {
    return calls_itself_.empty() ? 0 : settings_.recursion;
  }
  /// That of one tree.
  [[nodiscard]] double penalty(TreeView tree) const { return penalty_of(tree, &Node::production); }
  [[nodiscard]] double penalty(std::span<const ProductionId> derivation) const {
    return penalty_of(derivation, std::identity());
  }

  [[nodiscard]] std::span<const ProductionInfo> productions() const { return productions_; }
  [[nodiscard]] std::span<const Symbol> symbols() const { return symbols_; }
  [[nodiscard]] const ProductionInfo& production(ProductionId production) const {
    return productions_[production];
  }
  [[nodiscard]] const Symbol& symbol(NonterminalId id) const { return symbols_[id]; }
  [[nodiscard]] std::span<const NonterminalId> children(ProductionId production) const {
    return {productions_[production].children, productions_[production].arity};
  }

  /// A production of `id`, in proportion to the weights.
  ProductionId draw_by_weight(NonterminalId id, Random& random) const {
    const Symbol& symbol = symbols_[id];
    return or_alias(symbol.first + random.below(symbol.count), random);
  }
  /// The same, but quicker for several in a row.
  ProductionId draw_by_weight(NonterminalId id, SmallChoices& choices, Random& random) const {
    const Symbol& symbol = symbols_[id];
    return or_alias(symbol.first + choices.below(symbol.count, symbol.width), random);
  }

  /// Whether more trees than this are within the size limit. It may say so if counting is too long.
  [[nodiscard]] bool has_more_trees_than(double count) const;
  [[nodiscard]] Derivation smallest_derivation() const;

 private:
  ProductionId or_alias(ProductionId production, Random& random) const {
    const ProductionInfo& info = productions_[production];
    return info.alias == production || random.bits() < info.keep ? production : info.alias;
  }

  [[nodiscard]] double penalty_of(const auto& nodes, const auto& production_of) const {
    const auto calls = [&](ProductionId production) { return calls_itself_[production] != 0; };
    const bool due = !calls_itself_.empty() && std::ranges::any_of(nodes, calls, production_of);
    return due ? settings_.recursion : 0;
  }

  void measure_smallest();
  void measure_largest();
  void build_alias_table(const Symbol& symbol);

  const Grammar& grammar_;
  PriorSettings settings_;
  std::vector<ProductionInfo> productions_;
  std::vector<Symbol> symbols_;
  std::uint32_t words_ = 0;
  /// For each production; empty if there is no penalty.
  std::vector<std::uint8_t> calls_itself_;
};

}  // namespace gramarye::core

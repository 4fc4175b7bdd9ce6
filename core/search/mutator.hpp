// The changes that an annealer tries. They take their new parts from an enumeration, so none is
// wasted on a part that means the same as a simpler one. They are not reversible.
#pragma once

#include "core/moves/sites.hpp"
#include "core/search/elite.hpp"
#include "core/search/enumeration.hpp"
#include "core/search/factors.hpp"

namespace gramarye::core {

/// Even on a log scale: the first is drawn as often as the next two, or the four after those.
std::size_t draw_rank(std::size_t count, Random& random);

class Mutator {
 public:
  /// `elite` must have a member before the first change.
  Mutator(const Sites& sites, const Enumeration& parts, const Elite& elite, Random& random);

  /// Changes something within the subtree at `within`. False if that came to nothing.
  bool propose(const Tree& tree, std::uint32_t within);

  Tree proposal;
  std::vector<std::uint32_t> stale;

 private:
  /// These make `proposal` of `tree`, which must be another.
  void change_subtree(const Tree& tree, std::uint32_t site);
  void change_twice(const Tree& tree, std::uint32_t site);
  void add_factor(const Tree& tree, std::uint32_t site);
  void add_variant(const Tree& tree, std::uint32_t site);
  void replace_leaves(std::uint32_t site);

  /// Starts `proposal` with the nodes before the site.
  void open(const Tree& tree, std::uint32_t site);
  void close(std::uint32_t site);
  void append_part(NonterminalId id);
  bool append_borrowed(TreeView from, NonterminalId id);
  ProductionId draw_wrapper(NonterminalId id);
  /// Returns where `beside` went, or 0 if it is empty or found no place.
  std::uint32_t append_wrapped(std::uint32_t site, TreeView beside = {});
  void append_reshaped(std::uint32_t site);
  void append_node(ProductionId production, TreeView child);
  [[nodiscard]] NonterminalId symbol_of(const Node& node) const {
    return prior_.production(node.production).parent;
  }

  const Sites& sites_;
  const Prior& prior_;
  const Enumeration& parts_;
  const Elite& elite_;
  Random& random_;
  std::optional<Factors> factors_;

  /// The tree that `proposal` is being made of.
  TreeView tree_;
  /// Whether the proposal lacks a part, since the enumeration has none yet.
  bool failed_ = false;
  Tree first_change_;
  Tree part_;
  Tree body_;
  std::vector<std::uint32_t> places_;
};

}  // namespace gramarye::core

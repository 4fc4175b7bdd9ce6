// A proposed tree, built beside the current one from block copies and new nodes. Accepting it is a
// swap of two buffers and rejecting it is nothing, so there is no edit to undo.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "core/prior.hpp"

namespace gramarye::core {

/// A vector that cannot grow, for the inner loops. Memory that is never written is never touched.
template <class T>
class Buffer {
 public:
  explicit Buffer(std::size_t capacity) : items_(std::make_unique_for_overwrite<T[]>(capacity)) {}

  void push(const T& item) { items_[size_++] = item; }
  T pop() { return items_[--size_]; }
  void append(std::span<const T> items) {
    std::ranges::copy(items, items_.get() + size_);
    size_ += items.size();
  }
  void resize(std::size_t size) { size_ = size; }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(size_); }
  [[nodiscard]] std::span<T> view() const { return {items_.get(), size_}; }
  T& operator[](std::size_t at) const { return items_[at]; }

 private:
  std::unique_ptr<T[]> items_;
  std::size_t size_ = 0;
};

class Proposal {
 public:
  explicit Proposal(const Prior& prior)
      : prior_(prior),
        nodes_(prior.max_nodes()),
        stale_(2 * std::size_t{prior.max_nodes()}),
        pending_(prior.max_nodes()) {}

  /// Starts a copy of `tree` with a gap for the subtree at `site`, to be filled in preorder by
  /// `add`, `keep` and `grow`. Each of those fails if the whole would exceed `limit` nodes.
  void open(TreeView tree, std::uint32_t site, std::uint32_t limit) {
    original_ = tree;
    site_ = site;
    room_ = std::int64_t{limit} - static_cast<std::int64_t>(tree.size() - tree[site].size);
    nodes_.resize(site);
    stale_.resize(0);
    push_ancestors(tree, 0, site);
    ancestors_ = stale_.size();
  }

  [[nodiscard]] bool add(ProductionId production) {
    if (--room_ < 0) return false;
    stale_.push(nodes_.size());
    nodes_.push({production, 1, 0});
    return true;
  }

  /// Copies a subtree with its notes.
  [[nodiscard]] bool keep(TreeView nodes) {
    room_ -= static_cast<std::int64_t>(nodes.size());
    if (room_ < 0) return false;
    nodes_.append(nodes);
    return true;
  }

  /// Adds a subtree of `id`, asking `choose` for each production. It gives up as soon as even the
  /// smallest way of finishing would not fit.
  template <class Choose>
  [[nodiscard]] bool grow(NonterminalId id, Choose choose) {
    // In locals, since the compiler must assume that any store could change a member.
    std::int64_t room = room_ - prior_.symbol(id).smallest;
    const Prior::ProductionInfo* const infos = prior_.productions().data();
    Node* const nodes = &nodes_[0];
    std::uint32_t* stale = &stale_[stale_.size()];
    NonterminalId* const bottom = &pending_[0];
    NonterminalId* pending = bottom;
    std::uint32_t at = nodes_.size();
    while (room >= 0) {
      const ProductionId production = choose(id);
      const Prior::ProductionInfo& info = infos[production];
      room -= info.surplus;
      if (room < 0) break;
      *stale++ = at;
      nodes[at].production = production;
      nodes[at++].size = 1;
      if (info.arity > 0) {
        id = info.children[0];
        for (std::uint32_t i = info.arity - 1; i > 0; --i) *pending++ = info.children[i];
      } else if (pending != bottom) {
        id = *--pending;
      } else {
        break;
      }
    }
    stale_.resize(stale - &stale_[0]);
    nodes_.resize(at);
    room_ = room;
    return room >= 0;
  }

  /// Whether the gap has been filled with just what was there.
  [[nodiscard]] bool unchanged() const {
    const TreeView old = subtree(original_, site_);
    return std::ranges::equal(nodes_.view().subspan(site_), old, {}, &Node::production,
                              &Node::production);
  }

  /// Completes the tree once the gap is filled.
  void close() {
    Node* const nodes = &nodes_[0];
    const Prior::ProductionInfo* const infos = prior_.productions().data();
    const std::uint32_t* const fresh = &stale_[ancestors_];
    for (const std::uint32_t* at = &stale_[stale_.size()]; at != fresh;) {
      Node* const node = nodes + *--at;
      std::uint32_t size = 1;
      for (auto left = infos[node->production].arity; left > 0; --left) size += node[size].size;
      node->size = size;
    }
    const std::uint32_t old_size = original_[site_].size;
    const std::uint32_t growth = nodes[site_].size - old_size;  // wraps when negative
    std::ranges::copy(original_.first(site_), nodes);
    nodes_.append(original_.subspan(site_ + old_size));
    if (growth == 0) return;
    for (const std::uint32_t* at = &stale_[0]; at != fresh; ++at) nodes[*at].size += growth;
  }

  /// Becomes `tree` with two disjoint subtrees exchanged; `first` comes before `second`.
  void exchange(TreeView tree, std::uint32_t first, std::uint32_t second);

  /// Puts `nodes`, with their notes, in place of a subtree of this finished proposal whose notes
  /// are up to date. The result must fit the size limit.
  void replace(std::uint32_t site, TreeView nodes);

  /// Where the next node goes; once closed, the size of the tree.
  [[nodiscard]] std::uint32_t size() const { return nodes_.size(); }
  [[nodiscard]] std::span<Node> nodes() const { return nodes_.view(); }
  [[nodiscard]] Stale stale() const { return stale_.view(); }

  /// Trades the finished tree for the buffer of the one that it replaces.
  void swap_into(Buffer<Node>& tree) { std::swap(tree, nodes_); }

 private:
  /// Marks the ancestors of `site` that lie at or after `from`.
  void push_ancestors(TreeView tree, std::uint32_t from, std::uint32_t site) {
    std::uint32_t* stale = &stale_[stale_.size()];
    for_each_ancestor(tree, site, [&](std::uint32_t at) { *stale++ = at; }, from);
    stale_.resize(stale - &stale_[0]);
  }

  const Prior& prior_;
  Buffer<Node> nodes_;
  Buffer<std::uint32_t> stale_;
  Buffer<NonterminalId> pending_;
  TreeView original_;
  std::uint32_t site_ = 0;
  std::uint32_t ancestors_ = 0;
  std::int64_t room_ = 0;
};

}  // namespace gramarye::core

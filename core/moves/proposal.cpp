#include "core/moves/proposal.hpp"

#include <cstring>

namespace gramarye::core {

void Proposal::exchange(TreeView tree, std::uint32_t first, std::uint32_t second) {
  const std::uint32_t first_end = first + tree[first].size;
  nodes_.resize(0);
  nodes_.append(tree.first(first));
  nodes_.append(subtree(tree, second));
  nodes_.append(tree.subspan(first_end, second - first_end));
  nodes_.append(subtree(tree, first));
  nodes_.append(tree.subspan(second + tree[second].size));

  const std::uint32_t growth = tree[second].size - tree[first].size;  // wraps when negative
  stale_.resize(0);
  push_ancestors(tree, 0, first);
  const std::uint32_t above_first = stale_.size();
  for (const std::uint32_t at : stale_.view()) {
    if (at + tree[at].size <= second) nodes_[at].size += growth;
  }
  push_ancestors(tree, first_end, second);
  for (std::uint32_t& at : stale_.view().subspan(above_first)) {
    at += growth;
    nodes_[at].size -= growth;
  }
}

void Proposal::replace(std::uint32_t site, TreeView nodes) {
  stale_.resize(0);
  push_ancestors(nodes_.view(), 0, site);
  const std::uint32_t old_size = nodes_[site].size;
  const std::uint32_t tail = nodes_.size() - site - old_size;
  Node* const start = &nodes_[site];
  std::memmove(start + nodes.size(), start + old_size, tail * sizeof(Node));
  std::ranges::copy(nodes, start);
  nodes_.resize(site + nodes.size() + tail);
  for (const std::uint32_t at : stale_.view()) nodes_[at].size += nodes[0].size - old_size;
}

}  // namespace gramarye::core

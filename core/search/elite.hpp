#pragma once

#include <vector>

#include "core/tree.hpp"

namespace gramarye::core {

/// Good trees with different scores, to restart from and to borrow from. The best come first.
class Elite {
 public:
  struct Member {
    Tree tree;
    double score = 0;
    double log_posterior = 0;
  };

  void offer(TreeView tree, double score, double log_posterior);
  /// What a tree needs to get in.
  [[nodiscard]] double cutoff() const;
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

 private:
  std::vector<Member> members_;
};

}  // namespace gramarye::core

#include "core/search/elite.hpp"

#include <algorithm>
#include <functional>

#include "core/log_sum.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kEliteSize = 200;

}  // namespace

double Elite::cutoff() const {
  return members_.size() < kEliteSize ? kLogZero : members_.back().log_posterior;
}

void Elite::offer(TreeView tree, double score, double log_posterior) {
  if (log_posterior <= cutoff()) return;
  if (const auto same = std::ranges::find(members_, score, &Member::score);
      same != members_.end()) {
    if (same->log_posterior >= log_posterior) return;
    members_.erase(same);
  }
  members_.insert(
      std::ranges::upper_bound(members_, log_posterior, std::greater(), &Member::log_posterior),
      {{tree.begin(), tree.end()}, score, log_posterior});
  if (members_.size() > kEliteSize) members_.pop_back();
}

}  // namespace gramarye::core

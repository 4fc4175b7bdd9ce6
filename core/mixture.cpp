#include "core/mixture.hpp"

#include <cstdlib>
#include <vector>

#include "core/moves.hpp"

namespace gramarye::core {
double tune(const char* name, double fallback) {
  const char* v = getenv(name);
  return v ? atof(v) : fallback;
}

Mixture::Mixture(const Sites& sites, double gap) {
  const bool open = !sites.open().empty();
  const bool nesting = !sites.nesting().empty();
  const bool guided = gap > tune("GAP", 40) && !sites.guided().empty();
  const std::vector<std::pair<Move, double>> weights{
      {regrow, tune("W_REGROW", 4)},
      {regrow_branch, open ? tune("W_BRANCH", 2) : 0},
      {reshape, open ? tune("W_RESHAPE", 2) : 0},
      {swap_subtrees, open ? tune("W_SWAP", 2) : 1},
      {insert_or_delete, nesting ? tune("W_INSERT", 6) : 0},
      {choose_leaf, guided ? tune("W_LEAF", 0.5) : 0},
      {guided_insert_or_delete, guided && nesting ? tune("W_GUIDED", 3) : 0},
  };
  double total = 0;
  for (const auto& entry : weights) total += entry.second;
  double reached = 0;
  std::size_t slot = 0;
  for (const auto& [move, weight] : weights) {
    reached += weight / total * static_cast<double>(slots_.size());
    while (static_cast<double>(slot) + 0.5 < reached) slots_[slot++] = move;
  }
}

double score_gap(const Sites& sites, Evaluator& evaluator) {
  // The seed plays no part, so that all runs on one problem use the same moves.
  Kernel kernel(sites, evaluator, Random(0, 0));
  Walker walker(sites.prior());
  kernel.start(walker, redraw);
  std::vector<double> scores(128);
  for (double& score : scores) {
    kernel.step(redraw, walker, 0);
    score = walker.score;
  }
  std::ranges::sort(scores);
  const double best = std::isfinite(evaluator.ceiling()) ? evaluator.ceiling() : scores.back();
  return best - scores[scores.size() / 2];
}

}  // namespace gramarye::core

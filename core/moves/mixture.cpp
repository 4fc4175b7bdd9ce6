#include "core/moves/mixture.hpp"

#include <algorithm>
#include <vector>

#include "core/exec/work_costs.hpp"
#include "core/moves/moves.hpp"

namespace gramarye::core {

namespace {

/// Trees up to this size, for each word if they are lexicons, get every move.
constexpr double kOrdinarySize = 100;
/// Guided moves, which look at the data, get their full weight while one costs no more than this
/// many blind moves, which do not.
constexpr double kAffordableCostRatio = 4;

/// The work of a move guided by the data, in blind moves, on small trees from the prior. The seed
/// plays no part, so that all runs on one problem use the same mixture.
double guided_cost_ratio(const Sites& sites, Evaluator& evaluator) {
  Kernel kernel(sites, evaluator, Random(0, 0));
  Walker walker(sites.prior());
  kernel.start(walker, redraw_by_weights);
  std::array<double, 2> work{};
  for (int i = 0; i < 200; ++i) {
    const std::uint64_t before = kernel.work();
    const std::uint32_t limit =
        std::min(sites.prior().max_nodes(), std::max(40U, walker.nodes.size()));
    kernel.step_within(limit, i % 2 == 0 ? regrow : choose_leaf, walker, 0);
    work[i % 2] += static_cast<double>(kernel.work() - before);
  }
  return work[1] / work[0];
}

}  // namespace

Mixture::Mixture(const Sites& sites, Evaluator& evaluator) {
  const bool unbounded = !sites.unbounded().empty();
  const bool wrappable = !sites.wrappable().empty();
  // The more guided moves cost, the more of their weight goes to their blind counterparts.
  const double guided =
      sites.guided().empty()
          ? 0
          : std::min(1.0, kAffordableCostRatio / guided_cost_ratio(sites, evaluator));
  // Fitted to the time that the 5-4 task at b = 6 needs, which is much the same near these values.
  const std::vector<std::pair<Move, double>> weights{
      {regrow, 4},
      {regrow_branch, unbounded ? 0.5 : 0},
      {reshape, unbounded ? 1.5 : 0},
      {swap_subtrees, unbounded ? 6 : 1},
      {insert_or_delete, wrappable ? 8 * (1 - guided) : 0},
      {insert_or_delete_many, wrappable ? 1.5 : 0},
      {choose_leaf, 4 * guided},
      {guided_insert_or_delete, wrappable ? 8 * guided : 0},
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

int Mixture::apply(Kernel& kernel, Walker& walker, double power, int count) const {
  int accepted = 0;
  const double ordinary = kOrdinarySize * std::max(1U, kernel.prior.words());
  for (int i = 0; i < count; ++i) {
    const Move move = slots_[kernel.random.below(slots_.size())];
    // A small change to a huge tree costs much and achieves little. So it happens only under a
    // random size limit, which binds both directions alike; a tree of ten times the ordinary size
    // gets a tenth of its turns.
    double limit = kernel.prior.max_nodes();
    if (move != insert_or_delete_many) {
      limit = std::min(limit, ordinary * 0x1p32 / (kernel.random.half() + 1.0));
    }
    kernel.own_work += cost::kChooseMove;
    if (walker.nodes.size() > limit) continue;
    accepted += kernel.step_within(static_cast<std::uint32_t>(limit), move, walker, power) ? 1 : 0;
  }
  return accepted;
}

}  // namespace gramarye::core

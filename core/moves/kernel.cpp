#include "core/moves/kernel.hpp"

#include "core/exec/work_costs.hpp"

namespace gramarye::core {

Kernel::Kernel(const Sites& shared, Evaluator& scorer, const Random& stream)
    : sites(shared),
      prior(shared.prior()),
      evaluator(&scorer),
      random(stream),
      proposal(prior),
      // A step uncounts a tree, counts one, and may then swap a part of it.
      count_changes_(4 * std::size_t{prior.max_nodes()} + 4) {
  use(scorer);
}

void Kernel::use(Evaluator& scorer) {
  evaluator = &scorer;
  // The margin keeps rounding from ruling out a tree that is at the ceiling.
  ceiling_ = scorer.ceiling() + 1e-9 * (1 + std::abs(scorer.ceiling()));
}

void Kernel::start(Walker& state, const Derivation& derivation) {
  Tree tree = make_tree(prior.grammar(), derivation);
  const double score = evaluator->score(tree, every_node(tree.size()), kNoFloor);
  state.assign(tree, score);
}

void Kernel::start(Walker& state, Move draw) {
  start(state, prior.smallest_derivation());
  constexpr int kAttempts = 20;
  for (int attempt = 0; attempt < kAttempts && !step(draw, state, 0);) ++attempt;
}

std::uint32_t Kernel::pick_site(NonterminalId id) {
  const TreeView tree = walker->tree();
  const Prior::Symbol& symbol = prior.symbol(id);
  const auto matches = [&](std::uint32_t at) {
    return tree[at].production - symbol.first < symbol.count;
  };
  const std::uint32_t count = walker->urn.sites(id);
  constexpr std::uint32_t kCheaperToGuess = 8;
  if (count >= kCheaperToGuess) {
    own_work += cost::kGuessSite(tree.size()) / count;
    for (;;) {
      const std::uint32_t at = random.below(walker->nodes.size());
      if (matches(at)) return at;
    }
  }
  std::uint32_t at = 0;
  for (std::uint32_t left = random.below(count) + 1;; ++at) {
    left -= matches(at) ? 1 : 0;
    if (left == 0) break;
  }
  own_work += cost::kScanForSite(at);
  return at;
}

}  // namespace gramarye::core

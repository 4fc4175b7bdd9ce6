// One Metropolis-Hastings step. A move builds a proposal and returns its own Hastings term;
// accepting and rejecting happen here alone.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/exec/work_costs.hpp"
#include "core/model.hpp"
#include "core/moves/proposal.hpp"
#include "core/moves/sites.hpp"
#include "core/urn.hpp"

namespace gramarye::core {

/// The state of one Markov chain. The tree's notes, its counts and its score are kept in step.
struct Walker {
  explicit Walker(const Prior& prior) : nodes(prior.max_nodes()), urn(prior) {}

  [[nodiscard]] TreeView tree() const { return nodes.view(); }

  /// Takes over a tree whose notes are up to date.
  void assign(TreeView other, double other_score) {
    urn.remove(tree());
    urn.add(other);
    nodes.resize(0);
    nodes.append(other);
    score = other_score;
  }

  Buffer<Node> nodes;
  Urn urn;
  double score = 0;
};

/// Storage for a move's own lists, kept between steps so that they soon stop allocating.
struct Scratch {
  /// A wrapper whose kept child is still being copied.
  struct Unfinished {
    std::uint32_t kept_end;
    std::uint32_t end;
    std::span<const NonterminalId> to_grow;
  };
  std::vector<std::uint32_t> positions;
  std::vector<Unfinished> wrappers;
};

class Kernel;
class RuleBank;

/// Fills the kernel's proposal and returns the log of (prior ratio x Hastings ratio), or kReject. A
/// proposal that fails or is too large must be rejected: drawing again would bias the chain.
using Move = double (*)(Kernel&);
inline constexpr double kReject = kLogZero;

/// Everything that one thread needs to move walkers, and that a move may use.
class Kernel {
 public:
  Kernel(const Sites& shared, Evaluator& scorer, const Random& stream);

  /// Leaves prior x likelihood^power invariant. Returns whether the proposal was accepted.
  bool step(Move move, Walker& state, double power) {
    return step_within(prior.max_nodes(), move, state, power);
  }

  /// The same among the trees of at most `most` nodes, of which the walker's must be one.
  bool step_within(std::uint32_t most, Move move, Walker& state, double power) {
    limit = most;
    walker = &state;
    beta = power;
    // The uniform number of the acceptance test is drawn first, so that a move can give up early on
    // a proposal that could never pass.
    threshold = random.uniform();
    const bool accepted = decide(move(*this));
    own_work += cost::kStep(count_changes_.size());
    if (accepted) {
      count_changes_.resize(0);
    } else {
      restore_counts();
    }
    return accepted;
  }

  /// Puts a first tree in `state`: one from `draw`, or the smallest if those keep failing.
  void start(Walker& state, Move draw);
  void start(Walker& state, const Derivation& derivation);
  void use(Evaluator& scorer);

  /// The score that a proposal needs, given its move's term.
  [[nodiscard]] double floor(double log_term) const {
    const double deficit = std::log(threshold) - log_term;
    if (beta > 0) return walker->score + deficit / beta;
    return deficit <= 0 ? kNoFloor : -kNoFloor;
  }

  /// The size above which a proposal must be rejected when its term is (old size / new size).
  [[nodiscard]] std::uint32_t size_worth_trying() const {
    const double gain = beta * (ceiling_ - walker->score);
    if (!(gain < 14)) return limit;
    const double size = walker->nodes.size() * std::exp(gain) / threshold + 1;
    return size < limit ? static_cast<std::uint32_t>(size) : limit;
  }

  // Moves change the walker's counts through these, so that a rejection can restore them.
  void count(ProductionId production) {
    walker->urn.add(production);
    count_changes_.push(production | kAdded);
  }
  void uncount(ProductionId production) {
    walker->urn.remove(production);
    count_changes_.push(production);
  }
  void count(TreeView nodes) {
    for (const Node& node : nodes) count(node.production);
  }
  void uncount(TreeView nodes) {
    for (const Node& node : nodes) uncount(node.production);
  }
  /// Undoes this step's changes.
  void restore_counts() {
    while (count_changes_.size() > 0) {
      const std::uint32_t entry = count_changes_.pop();
      if ((entry & kAdded) != 0) {
        walker->urn.remove(entry ^ kAdded);
      } else {
        walker->urn.add(entry);
      }
    }
  }

  /// Adds to the proposal a subtree from the prior given the counts, and counts it.
  [[nodiscard]] bool grow_from_prior(NonterminalId id) {
    return proposal.grow(id, [this](NonterminalId symbol) {
      const ProductionId production = walker->urn.draw(symbol, random);
      count(production);
      return production;
    });
  }

  /// One of the walker's nodes that expand `id`, uniformly. There must be one.
  std::uint32_t pick_site(NonterminalId id);

  [[nodiscard]] NonterminalId symbol_at(TreeView tree, std::uint32_t at) const {
    return prior.production(tree[at].production).parent;
  }

  [[nodiscard]] std::uint64_t work() const { return own_work + evaluator->work; }

  const Sites& sites;
  const Prior& prior;
  Evaluator* evaluator;
  /// For jumps, or null.
  const RuleBank* bank = nullptr;
  Random random;
  Proposal proposal;
  Scratch scratch;
  std::uint64_t own_work = 0;

  // The step under way.
  Walker* walker = nullptr;
  std::uint32_t limit = 0;
  double beta = 1;
  double threshold = 0;

 private:
  static constexpr std::uint32_t kAdded = 1U << 31U;

  bool decide(double log_term) {
    if (log_term == kReject) return false;
    own_work += cost::kCopyTree(proposal.size()) + cost::kMarkStale(proposal.stale().size());
    const double needed = floor(log_term);
    if (needed > ceiling_) return false;
    const double score = evaluator->score(proposal.nodes(), proposal.stale(), needed);
    if (score < needed) return false;
    proposal.swap_into(walker->nodes);
    walker->score = score;
    return true;
  }

  Buffer<std::uint32_t> count_changes_;
  double ceiling_ = 0;
};

}  // namespace gramarye::core

// Moves that look at the data before they propose. With many rows nearly every blind proposal is
// hopeless, while scoring all the leaves that could stand at one site costs little more than one.
#include <algorithm>
#include <array>

#include "core/exec/work_costs.hpp"
#include "core/moves/moves.hpp"

namespace gramarye::core {
namespace {

/// The leaves that compete for one site: all of them, or, if there are more than fit, the present
/// one and a uniform sample. Whichever of those is present, the set is equally likely, so choosing
/// within it in proportion to the posterior is exact.
class GibbsCandidates {
 public:
  /// Takes the present leaf, at `site` of `tree`, out of the walker's counts.
  GibbsCandidates(Kernel& kernel, TreeView tree, std::uint32_t site)
      : kernel_(kernel), site_(site) {
    const TreeView present = subtree(tree, site);
    const std::span<const Tree> leaves = kernel.sites.leaves(kernel.symbol_at(tree, site));
    const std::size_t room = kernel.limit - (tree.size() - present.size());
    kernel.uncount(present);
    present_log_prior_ = kernel.walker->urn.log_probability(present);
    sampled_ = leaves.size() > kMostCandidates;
    const std::size_t count = std::min(leaves.size(), kMostCandidates);
    for (std::size_t i = 0; i < count; ++i) {
      const Tree& leaf = leaves[sampled_ ? kernel.random.below(leaves.size()) : i];
      if (leaf.size() > room) continue;
      candidates_[count_] = &leaf;
      priors_[count_++] = prior_of(leaf);
    }
    kernel.own_work += cost::kGibbsCandidates(count);
  }

  /// The present leaf's share of the set's prior, in logs.
  [[nodiscard]] double present_log_share() const { return present_log_prior_ - log_total_prior(); }

  /// Scores the candidates, and returns the log of the set's prior-weighted mean tempered
  /// likelihood.
  double run(std::span<Node> tree, Stale stale, std::optional<double> present_score) {
    Evaluator& evaluator = *kernel_.evaluator;
    if (sampled_) {
      present_score_ = present_score ? *present_score : evaluator.score(tree, stale, kNoFloor);
    }
    const auto scores = std::span(scores_).first(count_);
    evaluator.score_options(tree, stale, site_, std::span(candidates_).first(count_), scores);
    double best = sampled_ ? present_score_ : kNoFloor;
    for (const double score : scores) best = std::max(best, score);
    const auto likelihood = [&](double score) {
      const double exponent = kernel_.beta * (score - best);
      return exponent < -700 ? 0 : std::exp(exponent);
    };
    total_ = sampled_ ? std::exp(present_log_prior_) * likelihood(present_score_) : 0;
    for (std::size_t i = 0; i < count_; ++i) {
      weights_[i] = priors_[i] * likelihood(scores_[i]);
      total_ += weights_[i];
    }
    return kernel_.beta * best + std::log(total_) - log_total_prior();
  }

  struct Choice {
    /// Null when the present leaf keeps its place.
    const Tree* leaf;
    double score;
  };

  Choice draw() {
    double target = kernel_.random.uniform() * total_;
    Choice last{nullptr, present_score_};
    for (std::size_t i = 0; i < count_; ++i) {
      if (weights_[i] == 0) continue;
      last = {candidates_[i], scores_[i]};
      target -= weights_[i];
      if (target <= 0) return last;
    }
    return sampled_ ? Choice{nullptr, present_score_} : last;
  }

 private:
  static constexpr std::size_t kMostCandidates = 64;

  double prior_of(TreeView leaf) {
    Urn& urn = kernel_.walker->urn;
    double product = 1;
    for (const Node& node : leaf) {
      product *= urn.probability(node.production);
      urn.add(node.production);
    }
    urn.remove(leaf);
    return product;
  }

  [[nodiscard]] double log_total_prior() const {
    double total = sampled_ ? std::exp(present_log_prior_) : 0;
    for (std::size_t i = 0; i < count_; ++i) total += priors_[i];
    return std::log(total);
  }

  Kernel& kernel_;
  std::uint32_t site_;
  bool sampled_ = false;
  double present_log_prior_ = 0;
  double present_score_ = 0;
  double total_ = 0;
  std::size_t count_ = 0;
  std::array<const Tree*, kMostCandidates> candidates_;
  std::array<double, kMostCandidates> priors_;
  std::array<double, kMostCandidates> scores_;
  std::array<double, kMostCandidates> weights_;
};

/// The first leaf among a wrapper's new children. Replacing it by another leaf does not change
/// which is first, so an insertion and its deletion agree on the site.
std::optional<std::uint32_t> first_leaf(const Kernel& kernel, TreeView tree,
                                        const Wrapper& wrapper) {
  const std::uint32_t end = wrapper.at + tree[wrapper.at].size;
  for (std::uint32_t at = wrapper.at + 1; at < end; ++at) {
    if (at == wrapper.kept) {
      at += tree[at].size - 1;
    } else if (kernel.sites.starts_leaf(tree[at].production)) {
      return at;
    }
  }
  return std::nullopt;
}

// An insertion is accepted on the mean likelihood of its candidates, whichever leaf is chosen. The
// kernel will multiply by the chosen leaf's likelihood, so the term divides by it.
double guided_insertion(Kernel& kernel) {
  const std::optional<Wrapper> wrapper = propose_insertion(kernel);
  if (!wrapper) return kReject;
  Proposal& proposal = kernel.proposal;
  const std::optional<std::uint32_t> site = first_leaf(kernel, proposal.nodes(), *wrapper);
  if (!site) return wrapper->log_term;
  GibbsCandidates candidates(kernel, proposal.nodes(), *site);
  const double log_mean = candidates.run(proposal.nodes(), proposal.stale(), std::nullopt);
  if (wrapper->log_term + log_mean - kernel.beta * kernel.walker->score <
      std::log(kernel.threshold)) {
    return kReject;
  }
  const GibbsCandidates::Choice chosen = candidates.draw();
  if (chosen.leaf != nullptr) proposal.replace(*site, *chosen.leaf);
  kernel.count(subtree(proposal.nodes(), *site));
  return wrapper->log_term + log_mean - kernel.beta * chosen.score;
}

double guided_deletion(Kernel& kernel) {
  Walker& walker = *kernel.walker;
  const std::optional<Wrapper> wrapper = propose_deletion(kernel);
  if (!wrapper) return kReject;
  const TreeView tree = walker.tree();
  const std::optional<std::uint32_t> site = first_leaf(kernel, tree, *wrapper);
  if (!site) return wrapper->log_term;

  // The candidates are those that the reverse insertion would have, among the old tree's counts.
  kernel.restore_counts();
  GibbsCandidates candidates(kernel, tree, *site);
  // The present leaf alone bounds the candidates' mean, and most deletions fail on that bound.
  const double needed = kernel.floor(wrapper->log_term - candidates.present_log_share());
  if (kernel.evaluator->score(kernel.proposal.nodes(), kernel.proposal.stale(), needed) < needed) {
    return kReject;
  }
  const double log_mean = candidates.run(walker.nodes.view(), {}, walker.score);
  kernel.restore_counts();
  uncount_wrapper(kernel, *wrapper);
  return wrapper->log_term - log_mean + kernel.beta * walker.score;
}

}  // namespace

double choose_leaf(Kernel& kernel) {
  Walker& walker = *kernel.walker;
  const TreeView tree = walker.tree();
  const std::span<const NonterminalId> guided = kernel.sites.guided();
  if (guided.empty()) return kReject;
  const NonterminalId id = guided[kernel.random.below(guided.size())];
  if (walker.urn.sites(id) == 0) return kReject;
  // A leaf holds its own nonterminal only at its root, so the reverse choice is as likely.
  const std::uint32_t site = kernel.pick_site(id);
  if (!kernel.sites.starts_leaf(tree[site].production)) return kReject;

  GibbsCandidates candidates(kernel, tree, site);
  candidates.run(walker.nodes.view(), {}, walker.score);
  const GibbsCandidates::Choice chosen = candidates.draw();
  if (chosen.leaf == nullptr) return kReject;
  kernel.proposal.open(tree, site, kernel.limit);
  if (!kernel.proposal.keep(*chosen.leaf)) return kReject;
  kernel.proposal.close();
  kernel.count(*chosen.leaf);
  // A Gibbs choice is always accepted.
  return kernel.beta * (walker.score - chosen.score);
}

double guided_insert_or_delete(Kernel& kernel) {
  return kernel.random.below(2) == 0 ? guided_insertion(kernel) : guided_deletion(kernel);
}

}  // namespace gramarye::core

#include "core/moves/rule_bank.hpp"

#include <algorithm>
#include <numeric>

#include "core/moves/moves.hpp"
#include "core/moves/reorderings.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kMostBanked = 4096;
/// A longer tree is seldom met twice, and slow to look up.
constexpr std::size_t kLongestBanked = 1000;
constexpr std::size_t kMostMeanings = 32;

bool has_tree(std::span<const Tree> trees, TreeView tree) {
  return std::ranges::any_of(trees, [&](const Tree& other) {
    return std::ranges::equal(other, tree, {}, &Node::production, &Node::production);
  });
}

double score_afresh(const Prior& prior, Evaluator& evaluator, const Derivation& derivation) {
  Tree tree = make_tree(prior.grammar(), derivation);
  return evaluator.score(tree, every_node(tree.size()), kNoFloor);
}

/// Judged from a few of them. A wrong guess only makes more jumps fail.
bool score_alike(const Prior& prior, Evaluator& evaluator, const Reorderings& reorderings,
                 double score) {
  Random random(reorderings.hash(), 0);
  for (int i = 0; i < 3; ++i) {
    const double other = score_afresh(prior, evaluator, reorderings.draw(random));
    if (std::abs(other - score) > 1e-6) return false;
  }
  return true;
}

}  // namespace

RuleBank::RuleBank(const Prior& prior, std::vector<Entry> entries) : entries_(std::move(entries)) {
  for (const Entry& entry : entries_) {
    index_.emplace(entry.hash, cumulative_.size());
    sizes_.insert(entry.derivation.size());
    cumulative_.push_back(std::exp(entry.log_mass - entries_[0].log_mass));
    if (prior.words() == 0) continue;
    const Tree tree = make_tree(prior.grammar(), entry.derivation);
    for (std::uint32_t at = 1, word = 0; at < tree.size(); at += tree[at].size, ++word) {
      std::vector<Tree>& known = meanings_[{tree[0].production, word}];
      const TreeView own = subtree(tree, at);
      if (known.size() < kMostMeanings && !has_tree(known, own)) {
        known.emplace_back(own.begin(), own.end());
      }
    }
  }
  std::partial_sum(cumulative_.begin(), cumulative_.end(), cumulative_.begin());
}

void RuleBank::add(const Prior& prior, Evaluator& evaluator, std::span<const Derivation> trees,
                   double work) {
  std::vector<Entry> entries = std::move(entries_);
  // The reorderings of which some tree has an entry to itself. No tree may have two entries.
  std::unordered_set<std::uint64_t> unlike;
  for (const Entry& entry : entries) {
    if (entry.reordered) continue;
    unlike.insert(Reorderings(prior, make_tree(prior.grammar(), entry.derivation)).hash());
  }
  Urn empty_urn(prior);
  for (const Derivation& derivation : trees) {
    if (static_cast<double>(evaluator.work) > work) break;
    if (derivation.size() > std::min<std::size_t>(kLongestBanked, prior.max_nodes())) continue;
    const Tree tree = make_tree(prior.grammar(), derivation);
    const Reorderings reorderings(prior, tree);
    if (index_.contains(reorderings.hash()) || index_.contains(hash_of(tree))) continue;
    const double score = score_afresh(prior, evaluator, derivation);
    if (!is_possible(score)) continue;
    Entry entry{derivation, false, hash_of(tree), score, empty_urn.log_prior(tree) + score};
    if (!unlike.contains(reorderings.hash()) && score_alike(prior, evaluator, reorderings, score)) {
      entry.reordered = true;
      entry.hash = reorderings.hash();
      entry.log_mass += reorderings.log_count();
    } else {
      unlike.insert(reorderings.hash());
    }
    index_.emplace(entry.hash, entries.size());
    entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(entries, std::greater(), &Entry::log_mass);
  entries.resize(std::min(entries.size(), kMostBanked));
  *this = RuleBank(prior, std::move(entries));
}

double RuleBank::log_mass() const {
  return entries_.empty() ? kLogZero : entries_[0].log_mass + std::log(cumulative_.back());
}

const RuleBank::Entry* RuleBank::find(const Prior& prior, TreeView tree,
                                      std::uint64_t& work) const {
  if (!sizes_.contains(tree.size())) return nullptr;
  work += cost::kReorder(tree.size());
  auto found = index_.find(hash_of(tree));
  if (found == index_.end()) found = index_.find(Reorderings(prior, tree).hash());
  return found == index_.end() ? nullptr : &entries_[found->second];
}

std::span<const Tree> RuleBank::meanings(ProductionId root, std::size_t word) const {
  const auto found = meanings_.find({root, word});
  return found == meanings_.end() ? std::span<const Tree>() : found->second;
}

// A tree is proposed in proportion to its prior x its entry's likelihood, so the priors cancel.
double jump(Kernel& kernel) {
  const Prior& prior = kernel.prior;
  const TreeView tree = kernel.walker->tree();
  const RuleBank::Entry* const from =
      kernel.bank != nullptr ? kernel.bank->find(prior, tree, kernel.own_work) : nullptr;
  if (from == nullptr) return kReject;
  const RuleBank::Entry& to = kernel.bank->draw(kernel.random);
  const Derivation derivation =
      to.reordered
          ? Reorderings(prior, make_tree(prior.grammar(), to.derivation)).draw(kernel.random)
          : to.derivation;
  kernel.own_work += 2 * cost::kReorder(derivation.size());
  kernel.uncount(tree);
  kernel.proposal.open(tree, 0, kernel.limit);
  for (const ProductionId production : derivation) {
    if (!kernel.proposal.add(production)) return kReject;
    kernel.count(production);
  }
  kernel.proposal.close();
  return from->score - to.score;
}

// Each banked meaning is proposed equally often, so only the priors are left.
double recombine_word(Kernel& kernel) {
  const TreeView tree = kernel.walker->tree();
  const std::size_t words = kernel.prior.children(tree[0].production).size();
  if (kernel.bank == nullptr || words == 0) return kReject;
  const std::size_t word = kernel.random.below(words);
  const std::uint32_t site = child_position(tree, 0, word);
  const std::span<const Tree> meanings = kernel.bank->meanings(tree[0].production, word);
  const TreeView from = subtree(tree, site);
  kernel.own_work += cost::kCopyTree(meanings.size() + from.size());
  // There would be no way back.
  if (!has_tree(meanings, from)) return kReject;
  const Tree& to = meanings[kernel.random.below(meanings.size())];
  kernel.uncount(from);
  const double log_term =
      kernel.walker->urn.log_probability(to) - kernel.walker->urn.log_probability(from);
  kernel.proposal.open(tree, site, kernel.limit);
  for (const Node& node : to) {
    if (!kernel.proposal.add(node.production)) return kReject;
    kernel.count(node.production);
  }
  kernel.proposal.close();
  return log_term;
}

}  // namespace gramarye::core

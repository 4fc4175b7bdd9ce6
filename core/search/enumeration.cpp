#include "core/search/enumeration.hpp"

#include <cmath>

#include "core/exec/work_costs.hpp"
#include "core/exec/workers.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// In nats. Trees whose costs round alike come in no special order.
constexpr double kUnitOfCost = 0.5;
/// About 32 MB. Later trees are visited, but neither compared nor built upon.
constexpr std::size_t kMostNodesKept = 1'500'000;
constexpr std::uint32_t kHighestLevel = 400;
constexpr std::size_t kMostSplits = 100'000;
constexpr std::uint32_t kOutOfReach = 1'000'000;

}  // namespace

Enumeration::Enumeration(const Prior& prior, Evaluator& evaluator, bool parts_only)
    : prior_(prior),
      evaluator_(evaluator),
      parts_only_(parts_only && has_lexicon(prior.grammar())),
      costs_(transformed(prior.productions(),
                         [](const Prior::ProductionInfo& info) {
                           const double units = -std::log(info.probability) / kUnitOfCost;
                           return static_cast<std::uint32_t>(
                               std::clamp<double>(std::round(units), 1, kOutOfReach));
                         })),
      symbols_(prior.symbols().size()),
      order_(every_node(symbols_.size())),
      next_symbol_(order_.size()) {
  for (const Production& production : prior.grammar().productions) {
    if (!parts_only_) break;
    calls_.push_back(name_called(prior.grammar(), production) ? Calls::another
                     : calls_itself(production)               ? Calls::itself
                                                              : Calls::nothing);
  }
  find_contexts();
  std::ranges::stable_sort(order_, std::greater(),
                           [&](NonterminalId id) { return symbols_[id].context; });
}

void Enumeration::find_contexts() {
  std::vector<std::uint32_t> cheapest(symbols_.size(), kOutOfReach);
  const auto cheapest_with = [&](ProductionId p) {
    std::uint32_t cost = costs_[p];
    for (const NonterminalId child : prior_.children(p)) {
      cost = std::min(kOutOfReach, cost + cheapest[child]);
    }
    return cost;
  };
  // Every production costs something, so each pass settles at least one more level.
  const auto relax = [&](const auto& improve) {
    bool changed = true;
    for (std::uint32_t pass = 0; pass < kHighestLevel && std::exchange(changed, false); ++pass) {
      const auto lower = [&](std::uint32_t& cost, std::uint32_t other) {
        changed = changed || other < cost;
        cost = std::min(cost, other);
      };
      for (ProductionId p = 0; p < costs_.size(); ++p) improve(p, lower);
    }
  };
  relax([&](ProductionId p, const auto& lower) {
    lower(cheapest[prior_.production(p).parent], cheapest_with(p));
  });
  for (Symbol& symbol : std::span(symbols_).subspan(1)) symbol.context = kOutOfReach;
  relax([&](ProductionId p, const auto& lower) {
    const std::uint32_t whole = symbols_[prior_.production(p).parent].context + cheapest_with(p);
    for (const NonterminalId child : prior_.children(p)) {
      if (whole < kOutOfReach)
        lower(symbols_[child].context, skips(p) ? costs_[p] : whole - cheapest[child]);
    }
  });
}

double Enumeration::log_prior_reached() const {
  const Prior::Symbol& roots = prior_.symbol(kStart);
  for (ProductionId p = roots.first; p < roots.first + roots.count; ++p) {
    if (skips(p)) return 0;
  }
  if (contains(calls_, Calls::another)) return 0;
  return -kUnitOfCost * level_;
}

void Enumeration::advance(const WorkLimit& limit, const Visit& visit) {
  const auto spent = [this] { return static_cast<double>(own_work_ + evaluator_.work); };
  const double end = spent() + limit.work;
  for (double next_poll = 0; spent() < end;) {
    if (spent() >= next_poll) {
      if (limit.halted()) return;
      next_poll = spent() + kSliceWork;
    }
    if (splits_.empty()) {
      if (!plan_next_symbol()) return;
      continue;
    }
    const Split& split = splits_.back();
    if (odometer_.empty()) odometer_ = transformed(split.children, &Ranks::first);
    build(split, visit);
    std::size_t wheel = 0;
    for (; wheel < odometer_.size() && ++odometer_[wheel] == split.children[wheel].end; ++wheel) {
      odometer_[wheel] = split.children[wheel].first;
    }
    if (wheel < odometer_.size()) continue;
    odometer_.clear();
    splits_.pop_back();
  }
}

bool Enumeration::plan_next_symbol() {
  if (next_symbol_ == order_.size()) {
    if (level_ == kHighestLevel) return false;
    ++level_;
    next_symbol_ = 0;
  }
  const NonterminalId id = order_[next_symbol_++];
  Symbol& symbol = symbols_[id];
  own_work_ += cost::kForestSplit;
  if (symbol.context >= level_) return true;
  const std::uint32_t cost = level_ - symbol.context;
  symbol.cheaper.resize(cost + 1, symbol.parts.size());
  if (id != kStart && nodes_.size() >= kMostNodesKept) return true;
  const Prior::Symbol& productions = prior_.symbol(id);
  for (ProductionId p = productions.first + productions.count; p-- > productions.first;) {
    Split split{p, {}};
    if (costs_[p] <= cost && !skips(p) && !calls_another(p)) plan_children(split, cost - costs_[p]);
  }
  return true;
}

/// Recurses once for each child of one production.
void Enumeration::plan_children(Split& split, std::uint32_t cost) {
  const auto rest = prior_.children(split.production).subspan(split.children.size());
  own_work_ += cost::kForestSplit;
  if (rest.empty()) {
    if (cost == 0) splits_.push_back(split);
    return;
  }
  const Symbol& child = symbols_[rest[0]];
  const std::uint64_t most_work = own_work_ + kMostSplits * cost::kForestSplit;
  for (std::uint32_t own = rest.size() == 1 ? cost : 1;
       own <= cost && own < child.cheaper.size() && own_work_ < most_work; ++own) {
    const bool newest = own + 1 == child.cheaper.size();
    const Ranks ranks{child.cheaper[own], newest ? static_cast<std::uint32_t>(child.parts.size())
                                                 : child.cheaper[own + 1]};
    if (ranks.first == ranks.end) continue;
    split.children.push_back(ranks);
    plan_children(split, cost - own);
    split.children.pop_back();
  }
}

void Enumeration::build(const Split& split, const Visit& visit) {
  const std::span<const NonterminalId> children = prior_.children(split.production);
  const NonterminalId parent = prior_.production(split.production).parent;
  tree_.assign(1, {split.production, 1, 0});
  for (std::size_t i = 0; i < children.size(); ++i) append_tree(children[i], odometer_[i], tree_);
  tree_[0].size = tree_.size();
  own_work_ += cost::kListTree(tree_.size());
  if (tree_.size() > prior_.max_nodes()) return;
  if (nodes_.size() < kMostNodesKept) {
    const std::uint32_t root = 0;
    own_work_ += cost::kKeepMeaning;
    const std::uint64_t meaning = evaluator_.fingerprint(tree_, {&root, 1});
    if (!meanings_.insert(mix_hash(mix_hash(1, parent), meaning)).second) return;
    const auto calls = [&](const Node& node) { return calls_[node.production]; };
    if (parts_only_ && contains(tree_, Calls::itself, calls)) {
      symbols_[parent].self_calling.push_back(kept(parent));
    }
    symbols_[parent].parts.push_back(nodes_.size());
    append(nodes_, tree_);
  }
  if (parent == kStart) visit(tree_);
}

}  // namespace gramarye::core

#include "core/engines/forest.hpp"

#include <algorithm>
#include <map>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/exec/work_costs.hpp"
#include "core/log_sum.hpp"

namespace gramarye::core {
namespace {

using Index = boost::unordered_flat_map<std::uint64_t, std::uint32_t>;

/// The fewest nodes that a whole tree has besides a subtree of each nonterminal.
std::vector<std::uint64_t> smallest_contexts(const Prior& prior) {
  std::vector<std::uint64_t> context(prior.symbols().size(), kMostNodes);
  context[kStart] = 0;
  for (std::vector<NonterminalId> changed{kStart}; !changed.empty();) {
    const NonterminalId id = changed.back();
    changed.pop_back();
    const Prior::Symbol& symbol = prior.symbol(id);
    for (ProductionId p = symbol.first; p < symbol.first + symbol.count; ++p) {
      for (const NonterminalId child : prior.children(p)) {
        const std::uint64_t around = context[id] + symbol.smallest + prior.production(p).surplus -
                                     prior.symbol(child).smallest;
        if (around >= context[child]) continue;
        context[child] = around;
        changed.push_back(child);
      }
    }
  }
  return context;
}

class ForestBuilder {
 public:
  ForestBuilder(const Problem& problem, Evaluator& evaluator, double work)
      : problem_(problem),
        prior_(problem.prior),
        evaluator_(evaluator),
        budget_(work),
        largest_(std::min(prior_.max_nodes(), prior_.symbol(kStart).largest)),
        contexts_(smallest_contexts(prior_)),
        by_size_(prior_.symbols().size()) {}

  std::optional<Forest> build() {
    std::vector<ProductionId> productions = every_node(prior_.productions().size());
    const bool infinite = std::isinf(prior_.symbol(kStart).trees);
    for (size_ = 1; size_ <= largest_; ++size_) {
      splits_.clear();
      planned_ = 0;
      for (const ProductionId p : productions) {
        if (size_ + contexts_[prior_.production(p).parent] <= prior_.max_nodes()) plan(p);
      }
      // In a recursive grammar later sizes cost no less, though only some sizes may occur.
      const double sizes_ahead = infinite && size_ > 1 ? (largest_ - size_) / 8.0 : 0;
      if (over_budget(planned_ * cost::kForestEdge * (1 + sizes_ahead))) return std::nullopt;
      for (const Split& split : splits_) {
        if (!combine(split)) return std::nullopt;
      }
      finish_size();
      std::erase_if(productions, [&](ProductionId p) {
        return prior_.production(p).arity == 0 ||
               prior_.symbol(prior_.production(p).parent).largest <= size_;
      });
    }
    for (const auto& [size, classes] : by_size_[kStart]) {
      forest_.roots.insert(forest_.roots.end(), classes.begin(), classes.end());
    }
    return std::move(forest_);
  }

 private:
  using Classes = std::vector<std::uint32_t>;

  /// A production with a size chosen for each child: the classes to combine.
  struct Split {
    ProductionId production;
    std::vector<const Classes*> choices;
  };

  struct Pending {
    std::uint32_t owner;
    Forest::Edge edge;
  };

  [[nodiscard]] double spent() const { return work_ + static_cast<double>(evaluator_.work); }
  [[nodiscard]] bool over_budget(double ahead = 0) const { return spent() + ahead > budget_; }

  /// Polls by work, since an edge on a large table costs thousands of times one on a small.
  bool halted() {
    if (spent() < next_poll_) return false;
    next_poll_ = spent() + kSliceWork;
    const double sizes = size_ - 1 + static_cast<double>(pending_.size()) / planned_;
    report_exact(problem_, kForestShare * sizes / largest_);
    return problem_.workers.halt().has_value();
  }

  void plan(ProductionId production) {
    Split split{production, {}};
    plan_children(split, size_ - 1, 1);
  }

  /// Recurses once for each child of one production.
  void plan_children(Split& split, std::uint32_t nodes, double combinations) {
    const auto rest = prior_.children(split.production).subspan(split.choices.size());
    work_ += cost::kForestSplit;
    if (rest.empty()) {
      if (nodes > 0) return;
      splits_.push_back(split);
      planned_ += combinations;
      return;
    }
    const std::map<std::uint32_t, Classes>& sizes = by_size_[rest[0]];
    for (auto at = rest.size() == 1 ? sizes.lower_bound(nodes) : sizes.begin();
         at != sizes.end() && at->first <= nodes && !over_budget(planned_ * cost::kForestEdge);
         ++at) {
      split.choices.push_back(&at->second);
      plan_children(split, nodes - at->first,
                    combinations * static_cast<double>(at->second.size()));
      split.choices.pop_back();
    }
  }

  bool combine(const Split& split) {
    std::vector<std::size_t> odometer(split.choices.size());
    Classes children(split.choices.size());
    for (;;) {
      for (std::size_t i = 0; i < children.size(); ++i)
        children[i] = (*split.choices[i])[odometer[i]];
      add_edge(split.production, children);
      if (over_budget() || halted()) return false;
      std::size_t wheel = 0;
      for (; wheel < odometer.size() && ++odometer[wheel] == split.choices[wheel]->size();
           ++wheel) {
        odometer[wheel] = 0;
      }
      if (wheel == odometer.size()) return true;
    }
  }

  /// The edge's `cumulative` holds its own log weight until `finish_size`.
  void add_edge(ProductionId production, const Classes& children) {
    work_ += cost::kForestEdge;
    const double own = prior_.dirichlet() ? 0 : std::log(prior_.production(production).probability);
    Forest::Edge edge{production, static_cast<std::uint32_t>(forest_.children.size()), own, own};
    std::uint64_t counts = prior_.dirichlet() ? mix_hash(mix_hash(1, production), 1) : 0;
    for (const std::uint32_t index : children) {
      const Forest::Class& child = forest_.classes[index];
      counts += child.counts;
      edge.cumulative += child.log_weight;
      edge.log_best += forest_.edges[child.first_edge].log_best;
      forest_.children.push_back(index);
    }
    const std::uint32_t meaning = meaning_of(production, children);
    const auto [found, fresh] =
        open_classes_.try_emplace(mix_hash(mix_hash(1, meaning), counts), forest_.classes.size());
    if (fresh) forest_.classes.push_back({meaning, size_, counts});
    pending_.push_back({found->second, edge});
  }

  std::uint32_t meaning_of(ProductionId production, const Classes& children) {
    std::uint64_t key = mix_hash(1, production);
    for (const std::uint32_t child : children) key = mix_hash(key, forest_.classes[child].meaning);
    const auto [known, fresh] = applications_.try_emplace(key);
    if (!fresh) return known->second;

    scratch_.assign(1, {production, 1, 0});
    for (const std::uint32_t child : children) {
      const Tree& part = forest_.meanings[forest_.classes[child].meaning];
      scratch_.insert(scratch_.end(), part.begin(), part.end());
    }
    scratch_[0].size = scratch_.size();
    const std::uint32_t root = 0;
    const std::uint64_t fingerprint = evaluator_.fingerprint(scratch_, {&root, 1});
    const auto [found, unseen] = meanings_.try_emplace(
        mix_hash(mix_hash(1, prior_.production(production).parent), fingerprint),
        forest_.meanings.size());
    if (unseen) {
      forest_.meanings.push_back(scratch_);
      work_ += static_cast<double>(cost::kForestMeaning(scratch_.size()));
    }
    return known->second = found->second;
  }

  /// Sorts the edges of this size into their classes, which are now complete.
  void finish_size() {
    std::ranges::stable_sort(pending_, [](const Pending& a, const Pending& b) {
      return std::tie(a.owner, b.edge.log_best) < std::tie(b.owner, a.edge.log_best);
    });
    for (std::size_t begin = 0, end = 0; begin < pending_.size(); begin = end) {
      const std::uint32_t owner = pending_[begin].owner;
      LogSum total;
      for (; end < pending_.size() && pending_[end].owner == owner; ++end) {
        total.add(pending_[end].edge.cumulative);
      }
      Forest::Class& settled = forest_.classes[owner];
      settled.log_weight = total.log();
      settled.first_edge = forest_.edges.size();
      settled.edges = end - begin;
      double cumulative = 0;
      for (std::size_t i = begin; i < end; ++i) {
        cumulative += std::exp(pending_[i].edge.cumulative - settled.log_weight);
        forest_.edges.emplace_back(pending_[i].edge).cumulative = cumulative;
      }
      by_size_[prior_.production(pending_[begin].edge.production).parent][size_].push_back(owner);
    }
    pending_.clear();
    open_classes_.clear();
  }

  const Problem& problem_;
  const Prior& prior_;
  Evaluator& evaluator_;
  double budget_;
  double next_poll_ = 0;
  double work_ = 0;
  std::uint32_t largest_;
  std::vector<std::uint64_t> contexts_;
  Forest forest_;
  /// For each nonterminal, its complete classes by size.
  std::vector<std::map<std::uint32_t, Classes>> by_size_;
  Index meanings_;
  /// From a production and its children's meanings to its own.
  Index applications_;

  // The size being built.
  std::uint32_t size_ = 0;
  std::vector<Split> splits_;
  double planned_ = 0;
  Index open_classes_;
  std::vector<Pending> pending_;
  Tree scratch_;
};

}  // namespace

std::optional<Forest> build_forest(const Problem& problem, Evaluator& evaluator, double work) {
  // Edges are numbered in 32 bits.
  return ForestBuilder(problem, evaluator, std::min(work, 1e9 * cost::kForestEdge)).build();
}

}  // namespace gramarye::core

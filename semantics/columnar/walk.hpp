// Evaluates a tree while recomputing as little as it can. A node's note is a hash of its subtree,
// and a bounded cache maps hashes to columns. Only the unchanged subtrees beside a changed path are
// worth keeping: most proposals are rejected, and the next one needs the same neighbours.
#pragma once

#include <memory>

#include "core/tree.hpp"
#include "semantics/columnar/column.hpp"
#include "semantics/strings.hpp"

namespace gramarye {

/// What a walk must know of each production; shared between threads.
struct Plan {
  struct Step {
    /// Its value, if that needs no work.
    const Word* constant = nullptr;
    std::uint64_t seed = 0;
    std::uint32_t arity = 0;
    /// Which of `sizes` its value has.
    std::uint16_t size = 0;
    /// Whether its value is that of its only child.
    bool passes = false;
  };
  std::vector<Step> steps;
  /// In words.
  std::vector<std::size_t> sizes;

  void add(std::size_t arity, std::size_t words, const Word* constant, bool passes);
};

class alignas(kCacheLine) Walk {
 public:
  explicit Walk(const Plan& plan);
  virtual ~Walk() = default;

  void renew(std::span<Node> tree, Stale stale);

  /// In these, the notes are up to date and `stale` says which nodes have just changed. Results
  /// are valid until the next call.
  virtual Outputs outputs(TreeView tree, Stale stale) = 0;
  /// A hash of the value of a tree rooted at any nonterminal.
  virtual std::uint64_t fingerprint(TreeView tree, Stale stale) = 0;

  static constexpr std::uint32_t kNoSite = std::numeric_limits<std::uint32_t>::max();
  /// The root's column, with `substitute` as the value of the node at `site`.
  const Word* evaluate(TreeView tree, Stale stale, std::uint32_t site = kNoSite,
                       const Word* substitute = nullptr);

  std::uint64_t work = 0;

 protected:
  virtual void apply(ProductionId production, const Word* const* children, Word* out) = 0;

  /// During `apply`: empties the cache of all but the columns in use, and returns those, each with
  /// the production that made it.
  std::vector<std::pair<ProductionId, Word*>> drop_unused();

 private:
  struct Entry {
    std::uint64_t hash = 0;
    Word* column = nullptr;
    std::uint64_t last_used = 0;
    std::uint32_t users = 0;
    ProductionId production = 0;
  };
  /// The columns of one size: spare ones, and a set-associative cache.
  struct Store {
    std::size_t words = 0;
    std::size_t capacity = 0;
    LineVector<Entry> entries;
    LineVector<Word*> spare;
    std::vector<Buffer> buffers;
  };
  /// What must be given back when a value has been used: a spare column or a cache entry.
  struct Loan {
    Word* column = nullptr;
    Entry* entry = nullptr;
    ProductionId production = 0;
  };
  /// A node to look at or, once its children have their places from `children` on, to compute.
  struct Job {
    std::uint32_t node;
    std::uint32_t place;
    std::uint32_t children;
    bool below_change;
    bool changed;
  };
  struct Request {
    TreeView tree;
    Stale stale;
    std::uint32_t site;
    const Word* substitute;
  };

  void schedule(const Request& request, std::uint32_t node, std::uint32_t place, bool below_change);
  void expand(const Request& request, const Job& job);
  void compute(const Node& node, const Job& job);
  void give_back(Loan& loan);
  static std::span<Entry> set_of(Store& store, std::uint64_t hash);

  const Plan& plan_;
  LineVector<Store> stores_;
  LineVector<Job> jobs_;
  /// A stack of places for the values of children; the first is the root's.
  LineVector<const Word*> values_;
  LineVector<Loan> loans_;
  std::uint32_t pending_ = 0;
  std::uint32_t places_ = 0;
  std::uint64_t clock_ = 0;
  /// The hash of the tree whose value is still in the first place, or 0.
  std::uint64_t last_root_ = 0;
};

std::uint64_t hash_bytes(const void* data, std::size_t size);

}  // namespace gramarye

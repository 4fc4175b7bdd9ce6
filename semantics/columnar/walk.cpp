// The walk keeps its own stack, since trees may be tens of thousands deep, and takes each node's
// largest child first, so that only O(log n) columns are alive at once.
#include "semantics/columnar/walk.hpp"

#include <algorithm>

#include <xxhash.h>

#include "core/exec/work_costs.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kWays = 4;

/// How many columns of one size to cache: about 4 MB of them, but enough for a tree of ordinary
/// size unless that takes over 32 MB.
std::size_t cache_capacity(std::size_t words) {
  const std::size_t bytes = std::max<std::size_t>(words, 1) * sizeof(Word);
  const std::size_t wanted = std::clamp<std::size_t>((std::size_t{4} << 20) / bytes, 64, 512);
  const std::size_t capacity = std::bit_floor(std::min(wanted, (std::size_t{32} << 20) / bytes));
  return capacity < kWays ? 0 : capacity;
}

}  // namespace

std::uint64_t hash_bytes(const void* data, std::size_t size) { return XXH3_64bits(data, size); }

void Plan::add(std::size_t arity, std::size_t words, const Word* constant, bool passes) {
  const auto size = static_cast<std::uint16_t>(std::ranges::find(sizes, words) - sizes.begin());
  if (size == sizes.size()) sizes.push_back(words);
  const std::uint64_t index = steps.size();
  steps.push_back({constant, hash_bytes(&index, sizeof index), static_cast<std::uint32_t>(arity),
                   size, passes});
}

Walk::Walk(const Plan& plan) : plan_(plan), values_(1), loans_(1) {
  for (const std::size_t words : plan.sizes) stores_.push_back({words, cache_capacity(words)});
}

void Walk::renew(std::span<Node> tree, Stale stale) {
  for (std::size_t i = stale.size(); i-- > 0;) {
    Node* node = &tree[stale[i]];
    const Plan::Step& step = plan_.steps[node->production];
    std::uint64_t hash = step.seed;
    const Node* child = node + 1;
    for (std::uint32_t left = step.arity; left > 0; --left, child += child->size) {
      hash = mix(hash, child->note);
    }
    node->note = step.passes ? node[1].note : hash;
  }
  work += cost::kWalkHash(stale.size());
}

inline std::span<Walk::Entry> Walk::set_of(Store& store, std::uint64_t hash) {
  if (store.capacity == 0) return {};
  if (store.entries.empty()) store.entries.resize(store.capacity);
  return {store.entries.data() + (hash & (store.capacity - kWays)), kWays};
}

inline void Walk::give_back(Loan& loan) {
  if (loan.entry != nullptr) --loan.entry->users;
  if (loan.column != nullptr) {
    stores_[plan_.steps[loan.production].size].spare.push_back(loan.column);
  }
  loan = {};
}

inline void Walk::schedule(const Request& request, std::uint32_t node, std::uint32_t place,
                           bool below_change) {
  const Plan::Step* step = &plan_.steps[request.tree[node].production];
  while (step->passes && node != request.site) step = &plan_.steps[request.tree[++node].production];
  values_[place] = node == request.site ? request.substitute : step->constant;
  if (values_[place] == nullptr) jobs_[pending_++] = {node, place, 0, below_change, false};
}

inline void Walk::expand(const Request& request, const Job& job) {
  const Node& node = request.tree[job.node];
  const Plan::Step& step = plan_.steps[node.production];
  const bool changed = request.site - job.node < node.size ||
                       (job.below_change && std::ranges::binary_search(request.stale, job.node));
  if (!changed) {
    for (Entry& entry : set_of(stores_[step.size], node.note)) {
      if (entry.hash != node.note || entry.column == nullptr) continue;
      entry.last_used = ++clock_;
      ++entry.users;
      values_[job.place] = entry.column;
      loans_[job.place].entry = &entry;
      return;
    }
  }
  jobs_[pending_++] = {job.node, job.place, places_, job.below_change, changed};
  const std::uint32_t first = pending_;
  for (std::uint32_t i = 0, child = job.node + 1; i < step.arity; ++i) {
    schedule(request, child, places_++, changed);
    child += request.tree[child].size;
  }
  for (std::uint32_t i = first; i + 1 < pending_; ++i) {
    Job& next = jobs_[pending_ - 1];
    if (request.tree[jobs_[i].node].size > request.tree[next.node].size) std::swap(jobs_[i], next);
  }
}

inline void Walk::compute(const Node& node, const Job& job) {
  Store& store = stores_[plan_.steps[node.production].size];
  if (store.spare.empty()) {
    store.spare.push_back(store.buffers.emplace_back(make_buffer(store.words)).data());
  }
  Word* column = store.spare.back();
  store.spare.pop_back();
  apply(node.production, values_.data() + job.children, column);
  while (places_ > job.children) give_back(loans_[--places_]);
  values_[job.place] = column;
  loans_[job.place] = {column, nullptr, node.production};
  if (job.changed || !job.below_change) return;

  Entry* oldest = nullptr;
  for (Entry& entry : set_of(store, node.note)) {
    if (entry.users > 0) continue;
    if (oldest == nullptr || entry.last_used < oldest->last_used) oldest = &entry;
  }
  if (oldest == nullptr) return;
  if (oldest->column != nullptr) store.spare.push_back(oldest->column);
  *oldest = {node.note, column, ++clock_, 1, node.production};
  loans_[job.place] = {nullptr, oldest};
}

const Word* Walk::evaluate(TreeView tree, Stale stale, std::uint32_t site, const Word* substitute) {
  if (site == kNoSite && tree[0].note == last_root_ && last_root_ != 0) return values_[0];
  last_root_ = 0;
  // More than the root's place is in use only after a primitive has thrown.
  while (places_ > 0) give_back(loans_[--places_]);
  if (jobs_.size() < tree.size()) {
    jobs_.resize(2 * tree.size());
    values_.resize(jobs_.size());
    loans_.resize(jobs_.size());
  }
  const Request request{tree, stale, site, substitute};
  pending_ = 0;
  schedule(request, 0, places_++, true);
  while (pending_ > 0) {
    const Job job = jobs_[--pending_];
    if (job.children == 0) {
      expand(request, job);
    } else {
      compute(tree[job.node], job);
    }
    work += cost::kWalkJob;
  }
  if (site == kNoSite) last_root_ = tree[0].note;
  return values_[0];
}

std::vector<std::pair<ProductionId, Word*>> Walk::drop_unused() {
  std::vector<std::pair<ProductionId, Word*>> used;
  for (const Loan& loan : std::span(loans_).first(places_)) {
    if (loan.column != nullptr) used.emplace_back(loan.production, loan.column);
  }
  for (Store& store : stores_) {
    for (Entry& entry : store.entries) {
      if (entry.users > 0) {
        used.emplace_back(entry.production, entry.column);
      } else if (entry.column != nullptr) {
        store.spare.push_back(entry.column);
        entry = {};
      }
    }
  }
  return used;
}

}  // namespace gramarye

#include "core/sums/inside.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/exec/work_costs.hpp"
#include "core/sums/sweep.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

/// Calls `visit` with each child of an edge, and whether it is the one that makes the edge a loop.
template <class Visit>
void for_each_child(const Prior& prior, const MeaningGraph& graph, const MeaningGraph::Edge& edge,
                    const Visit& visit) {
  bool looped = false;
  for (std::uint32_t i = 0; i < prior.production(edge.production).arity; ++i) {
    const std::uint32_t child = graph.children[edge.first_child + i];
    const bool loops = !looped && child == edge.parent;
    looped = looped || loops;
    visit(child, loops);
  }
}

/// The meanings that lead to no cycle but loops, each after its children.
std::vector<std::uint32_t> acyclic_meanings(const Prior& prior, const MeaningGraph& graph) {
  std::vector<std::uint32_t> waiting(graph.size());
  std::vector<std::vector<std::uint32_t>> parents(graph.size());
  for (const MeaningGraph::Edge& edge : graph.edges) {
    for_each_child(prior, graph, edge, [&](std::uint32_t child, bool loops) {
      if (loops) return;
      ++waiting[edge.parent];
      parents[child].push_back(edge.parent);
    });
  }
  std::vector<std::uint32_t> order;
  for (std::uint32_t meaning = 0; meaning < graph.size(); ++meaning) {
    if (waiting[meaning] == 0) order.push_back(meaning);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::uint32_t parent : parents[order[next]]) {
      if (--waiting[parent] == 0) order.push_back(parent);
    }
  }
  return order;
}

}  // namespace

MassEquations::MassEquations(const Prior& prior, const MeaningGraph& graph)
    : productions(prior.productions().size()), starts(2 * graph.size() + 1) {
  constexpr std::uint32_t kUnplaced = ~0U;
  std::vector<std::uint32_t> place(graph.size(), kUnplaced);
  for (const std::uint32_t meaning : acyclic_meanings(prior, graph)) place[meaning] = acyclic++;
  std::uint32_t next = acyclic;
  for (std::uint32_t& own : place) own = own == kUnplaced ? next++ : own;
  for (const Prior::ProductionInfo& info : prior.productions()) {
    width = std::max<std::size_t>(width, 1 + info.arity);
  }
  const auto parts = transformed(graph.edges, [&](const MeaningGraph::Edge& edge) {
    std::uint32_t part = 2 * place[edge.parent] + 1;
    for_each_child(prior, graph, edge, [&](std::uint32_t, bool loops) { part -= loops ? 1 : 0; });
    starts[part + 1] += width;
    return part;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  // Edges keep their order, in which the heavy ones come early, and so a draw soon meets them.
  terms.resize(starts.back(), no_child());
  std::vector<std::size_t> ends = starts;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::uint32_t* slot = &terms[std::exchange(ends[parts[i]], ends[parts[i]] + width)];
    *slot = graph.edges[i].production;
    for_each_child(prior, graph, graph.edges[i], [&](std::uint32_t child, bool loops) {
      *++slot = loops ? own_child() : first_meaning() + place[child];
    });
  }
  roots =
      transformed(graph.roots, [&](std::uint32_t root) { return first_meaning() + place[root]; });
}

Inside::Inside(const MassEquations& equations)
    : equations_(&equations),
      slots_(equations.first_meaning() + equations.meanings()),
      loops_(equations.meanings()),
      gains_(equations.acyclic < equations.meanings() ? equations.meanings() : 0) {
  slots_[equations.no_child()].fill(1);
  slots_[equations.own_child()].fill(1);
}

// From zero, sweeps raise the masses to the least solution, which is the one that counts only
// finite trees. Each gain is at least the least ratio times the one before, so that geometric
// series may be added at once with no risk of passing the solution. The greatest ratio says what is
// left.
double Inside::solve(double tolerance, const WorkLimit& limit) {
  constexpr int kSweepsBetweenLeaps = 6;
  const MassEquations& equations = *equations_;
  const std::size_t first = equations.acyclic;
  const std::size_t last = equations.meanings();
  const auto cost_of = [&](std::size_t from, std::size_t to) {
    return static_cast<double>(
        cost::kSweepFactor(equations.starts[2 * to] - equations.starts[2 * from]) +
        cost::kSweepMeaning(to - from));
  };
  sweep(equations, 0, first, slots_.data(), loops_.data(), nullptr);
  double work = cost_of(0, first);
  if (first == last) return work;
  Lanes* const masses = &slots_[equations.first_meaning()];
  std::fill(masses + first, masses + last, Lanes{});
  std::ranges::fill(gains_, Lanes{});
  for (int count = 1; work <= limit.work && !limit.halted(); ++count) {
    const SweepGains gains =
        sweep(equations, first, last, slots_.data(), loops_.data(), gains_.data());
    work += cost_of(first, last);
    bool settled = true;
    Lanes series{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const double slowest = gains.greatest_ratio[lane];
      const double fastest = gains.least_ratio[lane];
      settled = settled && gains.largest[lane] <= tolerance * (1 - slowest);
      series[lane] = fastest < 1 ? fastest / (1 - fastest) : 0;
    }
    if (settled) break;
    if (count % kSweepsBetweenLeaps != 0) continue;
    for (std::size_t at = first; at < last; ++at) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        // The ratios are rounded, so the leap stops a little short.
        masses[at][lane] += 0.98 * series[lane] * std::exchange(gains_[at][lane], 0);
      }
    }
  }
  return work;
}

// In locals and through pointers, since this runs once for every node of every draw.
template <std::size_t Width>
std::uint32_t Inside::draw_of_width(std::size_t root, std::size_t lane, std::span<Node> room,
                                    Random& random, std::uint64_t& work) const {
  const std::size_t width = Width > 0 ? Width : equations_->width;
  const std::uint32_t first_meaning = equations_->first_meaning();
  const std::uint32_t* const terms = equations_->terms.data();
  const std::size_t* const all_starts = equations_->starts.data();
  const Lanes* const slots = slots_.data();
  // The children that are still to be drawn wait in the notes, from the end of the room backwards.
  Node* next = room.data();
  Node* const end = next + room.size();
  Node* waiting = end;
  std::size_t read = 0;
  for (std::uint32_t slot = equations_->roots[root];;) {
    const std::size_t* const starts = all_starts + 2 * std::size_t{slot - first_meaning};
    const std::uint32_t* term = terms + starts[0];
    if (starts[2] - starts[0] > width) {
      double left = (random.half() + 0.5) * 0x1p-32;
      const double loop = loops_[slot - first_meaning][lane];
      const std::size_t exits = left >= loop ? 1 : 0;
      if (exits != 0) left = (left - loop) * slots[slot][lane];
      const std::uint32_t* const begin = terms + starts[exits];
      const std::uint32_t* const last = terms + starts[exits + 1] - width;
      for (term = begin; term != last; term += width) {
        double product = slots[term[0]][lane];
#pragma GCC unroll 4
        for (std::size_t i = 1; i < width; ++i) product *= slots[term[i]][lane];
        left -= product;
        if (left < 0) break;
      }
      read += term - begin;
    }
    next++->production = term[0];
#pragma GCC unroll 4
    for (std::size_t i = width - 1; i > 0; --i) {
      if (term[i] == equations_->no_child()) continue;
      if (waiting == next) {
        work += cost::kDrawByMass(room.size()) + cost::kReadFactor(read);
        return 0;
      }
      (--waiting)->note = term[i] < first_meaning ? slot : term[i];
    }
    if (waiting == end) break;
    slot = waiting++->note;
  }
  work += cost::kDrawByMass(next - room.data()) + cost::kReadFactor(read);
  return next - room.data();
}

std::uint32_t Inside::draw(std::size_t root, std::size_t lane, std::span<Node> room, Random& random,
                           std::uint64_t& work) const {
  return with_width(*equations_, [&](auto width) {
    return draw_of_width<width()>(root, lane, room, random, work);
  });
}

}  // namespace gramarye::core

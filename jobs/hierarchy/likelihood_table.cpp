#include "jobs/hierarchy/likelihood_table.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

using Function = std::function<double(std::span<const double>)>;

/// Visits each node of a table in order, with its index on each axis.
template <class Visit>
void for_each_node(const LikelihoodTable& table, const Visit& visit) {
  std::vector<std::size_t> indices(table.nodes.size());
  for (std::size_t flat = 0; indices[0] < table.nodes[0].size(); ++flat) {
    visit(flat, indices);
    for (std::size_t axis = indices.size(); axis-- > 0;) {
      if (++indices[axis] < table.nodes[axis].size() || axis == 0) break;
      indices[axis] = 0;
    }
  }
}

std::size_t size_of(const LikelihoodTable& table, std::size_t first_axis = 0) {
  std::size_t size = 1;
  for (const auto& nodes : std::span(table.nodes).subspan(first_axis)) size *= nodes.size();
  return size;
}

std::size_t index_of(std::span<const double> nodes, double node) {
  return std::ranges::lower_bound(nodes, node) - nodes.begin();
}

/// Fills in a table that has all the nodes of an `old` one, which may be empty.
void fill_table(LikelihoodTable& table, const LikelihoodTable& old, const Function& function) {
  std::vector<double> point(table.nodes.size());
  auto known = old.values.begin();
  for_each_node(table, [&](std::size_t /*flat*/, std::span<const std::size_t> indices) {
    bool is_old = !old.values.empty();
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      point[axis] = table.nodes[axis][indices[axis]];
      is_old = is_old && std::ranges::binary_search(old.nodes[axis], point[axis]);
    }
    table.values.push_back(is_old ? *known++ : function(point));
  });
}

/// The new nodes of one axis that its `old` ones predict badly, on any line through the table.
std::set<double> surprising_nodes(const LikelihoodTable& table, const LikelihoodTable& old,
                                  std::size_t axis, double tolerance) {
  // Far below the peak an error matters less: it may grow by the tolerance for each such fall.
  constexpr double kFall = 10;
  const double peak = std::ranges::max(table.values);
  const std::vector<double>& nodes = table.nodes[axis];
  const std::size_t stride = size_of(table, axis + 1);
  const auto stencils = transformed(nodes, [&](double node) { return old.stencil(axis, node); });
  const auto moved =
      transformed(old.nodes[axis], [&](double node) { return index_of(nodes, node); });
  std::set<double> surprising;
  for_each_node(table, [&](std::size_t flat, std::span<const std::size_t> indices) {
    const auto& [first, weights] = stencils[indices[axis]];
    const double* const line = &table.values[flat - indices[axis] * stride];
    double guess = 0;
    for (std::size_t i = 0; i < weights.size(); ++i)
      guess += weights[i] * line[moved[first + i] * stride];
    const double value = table.values[flat];
    const double fall = std::max(0.0, peak - std::max(value, guess));
    if (std::abs(guess - value) > tolerance * (1 + fall / kFall)) {
      surprising.insert(nodes[indices[axis]]);
    }
  });
  return surprising;
}

double contract(const LikelihoodTable& table, std::span<const LikelihoodTable::Stencil> stencils,
                std::size_t axis, std::size_t offset) {
  const auto& [first, weights] = stencils[axis];
  offset = offset * table.nodes[axis].size() + first;
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    sum += weights[i] * (axis + 1 == stencils.size()
                             ? table.values[offset + i]
                             : contract(table, stencils, axis + 1, offset + i));
  }
  return sum;
}

}  // namespace

LikelihoodTable::Stencil LikelihoodTable::stencil(std::size_t axis, double position) const {
  const std::vector<double>& all = nodes[axis];
  position = std::clamp(position, all.front(), all.back());
  const std::size_t first = std::clamp<std::size_t>(index_of(all, position), 2, all.size() - 2) - 2;
  const double* const x = &all[first];
  const std::array to = {position - x[0], position - x[1], position - x[2], position - x[3]};
  return {first,
          {to[1] * to[2] * to[3] / ((x[0] - x[1]) * (x[0] - x[2]) * (x[0] - x[3])),
           to[0] * to[2] * to[3] / ((x[1] - x[0]) * (x[1] - x[2]) * (x[1] - x[3])),
           to[0] * to[1] * to[3] / ((x[2] - x[0]) * (x[2] - x[1]) * (x[2] - x[3])),
           to[0] * to[1] * to[2] / ((x[3] - x[0]) * (x[3] - x[1]) * (x[3] - x[2]))}};
}

double LikelihoodTable::at(std::span<const Stencil> stencils) const {
  return contract(*this, stencils, 0, 0);
}

double LikelihoodTable::at(std::span<const double> point) const {
  std::vector<Stencil> stencils;
  stencils.reserve(point.size());
  for (const double position : point) stencils.push_back(stencil(stencils.size(), position));
  return at(stencils);
}

LikelihoodTable tabulate(std::span<const TableAxis> axes, const Function& function,
                         const std::function<bool()>& stopped) {
  constexpr int kMostHalvings = 8;
  constexpr std::size_t kMostValuesInTable = 400'000;
  LikelihoodTable table;
  for (const TableAxis& axis : axes) {
    const auto gaps = std::max(3L, std::lround(std::ceil((axis.high - axis.low) / axis.step)));
    std::vector<double>& nodes = table.nodes.emplace_back();
    for (long i = 0; i <= gaps; ++i) {
      nodes.push_back(
          std::lerp(axis.low, axis.high, static_cast<double>(i) / static_cast<double>(gaps)));
    }
  }
  fill_table(table, {}, function);
  // The gaps on either side of these nodes are to be halved.
  auto doubted =
      transformed(table.nodes, [](const auto& all) { return std::set(all.begin(), all.end()); });
  for (int round = 0; round < kMostHalvings && !stopped(); ++round) {
    LikelihoodTable finer;
    for (const std::vector<double>& old : table.nodes) {
      const std::set<double>& own = doubted[finer.nodes.size()];
      std::vector<double>& nodes = finer.nodes.emplace_back(1, old[0]);
      for (std::size_t i = 1; i < old.size(); ++i) {
        if (own.contains(old[i - 1]) || own.contains(old[i]))
          nodes.push_back((old[i - 1] + old[i]) / 2);
        nodes.push_back(old[i]);
      }
    }
    if (size_of(finer) == size_of(table) || size_of(finer) > kMostValuesInTable) break;
    fill_table(finer, table, function);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      doubted[axis] = surprising_nodes(finer, table, axis, axes[axis].tolerance);
    }
    table = std::move(finer);
  }
  return table;
}

}  // namespace gramarye

// Rows that no rule can tell apart are evaluated once, as one object.
#pragma once

#include <cstdint>
#include <vector>

#include "data/dataset.hpp"
#include "grammar/grammar.hpp"

namespace gramarye {

struct Grouping {
  /// Each row's group. Groups are numbered in the order of their first rows.
  std::vector<std::uint32_t> group_of;
  std::vector<std::uint32_t> first_rows;
};

/// Merges rows that agree on the features that the grammar reads, unless it looks beyond x.
Grouping group_by_meaning(const Grammar& grammar, const Objects& objects);

/// The distinct objects: rows that agree on every feature are one. For a grammar that looks beyond
/// x they must share a scene as well, and the table must have no relations.
Grouping group_by_identity(const Grammar& grammar, const Objects& objects);

/// Whether the grammar does anything with an object but read the features of x.
bool looks_beyond_x(const Grammar& grammar);

/// For each feature, whether some production reads it.
std::vector<bool> columns_read(const Grammar& grammar, const Objects& objects);

}  // namespace gramarye

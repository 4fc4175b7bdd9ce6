// A word's meaning is judged by every speaker who could use it, and not only by those who did.
#pragma once

#include "data/dataset.hpp"
#include "semantics/registry.hpp"

namespace gramarye {

/// The features that the grammar reads with `thing`.
std::vector<std::uint32_t> thing_columns(const Grammar& grammar, const Registry& registry);

/// The table's rows, and after them a row for each combination of the levels of the columns that
/// the grammar reads. Every thing is a level of a column of things. Throws InputError if there are
/// too many.
Objects cross_columns(const Grammar& grammar, const Registry& registry, const Objects& objects);

}  // namespace gramarye

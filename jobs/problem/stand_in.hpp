// A grammar cannot be expanded without columns, so checking one with no data needs a made-up table.
#pragma once

#include "data/data.hpp"
#include "grammar/load.hpp"

namespace gramarye {

/// A column has the values that `draft` compares it with. Replaces `options` with those that suit
/// the table.
Tables make_stand_in(const Needs& needs, const Grammar& draft, DataOptions& options);

}  // namespace gramarye

// Typed data, as the evaluators need them. Columns are dictionary-coded, since a large table
// usually has few distinct values in each.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "grammar/value.hpp"

namespace gramarye {

/// The code of a missing cell. A comparison of one is false; anything computed from one is
/// undefined.
inline constexpr std::uint32_t kMissing = std::numeric_limits<std::uint32_t>::max();

struct Feature {
  std::string name;
  /// Boolean, integer, real or text.
  Type type;
  bool categorical = false;
  /// The distinct values, ascending: `numbers` for every type but text, else `texts`. A level need
  /// not occur (a 0/1 column always has both).
  std::vector<double> numbers;
  std::vector<std::string> texts;
  /// Each row's level, or kMissing.
  std::vector<std::uint32_t> codes;
};

struct Relation {
  std::string name;
  /// Ordered pairs of rows.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
};

/// What a lexicon's words refer to, such as the people of a family tree.
struct Things {
  /// The things, in the order of their table, and then every other text that its cells hold.
  std::vector<std::string> texts;
  std::size_t count = 0;
  /// Each pairs a thing with its cell, as positions in `texts`.
  std::vector<Relation> columns;
};

/// The objects of one table, a row each.
struct Objects {
  std::size_t rows = 0;
  std::vector<Feature> features;
  /// Each row's scene, numbered from 0; empty if the data name no scenes.
  std::vector<std::uint32_t> scenes;
  std::vector<Relation> relations;
  /// Null unless the grammar speaks of them.
  std::shared_ptr<const Things> things;
  /// How many times each row counts; empty if each counts once.
  std::vector<std::uint32_t> repeats;

  [[nodiscard]] std::uint32_t repeats_of(std::size_t row) const {
    return repeats.empty() ? 1 : repeats[row];
  }
};

/// One labelled row.
struct Observation {
  std::uint32_t row = 0;
  /// Observations that arrive together share a trial. Numbered from 0 with no gaps, ascending.
  std::uint32_t trial = 0;
  /// 1 or 0 for a Boolean rule, the number for a real output, else an index into `classes`.
  double label = 0;
};

}  // namespace gramarye

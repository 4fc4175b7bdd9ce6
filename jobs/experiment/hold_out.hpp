// Which responses are held out together, and in which fold. It does not depend on the grammar, so
// models compare like with like.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/experiment/answers.hpp"
#include "jobs/experiment/concepts.hpp"

namespace gramarye {

struct HoldOutOptions {
  /// Each of this many parts in turn, or this share once.
  std::optional<std::uint32_t> folds;
  std::optional<double> share;
  /// Rows that agree in these columns are one unit.
  std::vector<std::string> by;

  [[nodiscard]] bool wanted() const { return folds || share; }
};

/// What is held out together: rows that agree in the columns that were named, or else the largest
/// of the rest that the group has several of.
enum class HeldUnit { columns, whole_concept, episode, trial, stimulus };

/// Of one group.
struct Folds {
  struct Size {
    std::size_t units = 0;
    double responses = 0;
  };

  HeldUnit unit = HeldUnit::columns;
  /// How many the group has, held out or not.
  std::size_t units = 0;
  /// With a share held out there is one fold.
  std::vector<Size> sizes;
  /// For each response. A unit that several groups have has one number in all. The fold of a
  /// response that is never held out is kMissing.
  std::vector<std::uint32_t> unit_of;
  std::vector<std::uint32_t> fold_of;
};

/// One for each group, or none if nothing is to be held out. Throws InputError if some group has
/// only one unit.
std::vector<Folds> deal_folds(const Experiment& experiment, const Concepts& concepts,
                              std::span<const Answers> groups, const HoldOutOptions& options,
                              std::uint64_t seed);

/// Nothing, or a warning that one fold has nearly all of some group's responses.
std::optional<std::string> uneven_folds_warning(std::span<const Folds> groups);

}  // namespace gramarye

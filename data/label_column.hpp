// Changes to the text of the label column, before its labels are coded: several labels as one
// class, and a label that belongs to a whole scene.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/table.hpp"

namespace gramarye {

class Relabelling {
 public:
  /// Each entry is OLD=NEW. Throws InputError for one that is not.
  explicit Relabelling(std::span<const std::string> entries);

  /// A label's new name, or else the label itself.
  [[nodiscard]] std::string operator()(const std::string& label) const;
  /// A label that would be given this name: how a file spells the class before it is relabelled.
  [[nodiscard]] std::string former(const std::string& name) const;
  /// Warns of any old label that the column lacks.
  void apply(Table& table, std::size_t column, std::vector<std::string>& warnings) const;

 private:
  /// The old label and the new, by the cell_key of the old.
  std::map<std::string, std::pair<std::string, std::string>> names_;
};

/// Leaves each scene's cell in its first row, and empties its other rows. Throws InputError if two
/// rows of a scene disagree.
void keep_one_cell_a_scene(Table& table, std::size_t column, std::span<const std::uint32_t> scenes);

}  // namespace gramarye

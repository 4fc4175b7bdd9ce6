// A grammar made ready to run on some rows of a table, by the fastest means that it allows.
#pragma once

#include "semantics/columnar/circuit.hpp"
#include "semantics/table_model.hpp"

namespace gramarye {

/// Immutable once made, and shared between threads.
struct Compiled {
  Compiled(const Grammar& source, const Registry& registry, const Objects& objects,
           std::vector<std::uint32_t> object_rows, std::span<const Value> classes = {});
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;

  [[nodiscard]] std::unique_ptr<Walk> walk() const;

  const Grammar& grammar;
  /// The row that stands for each object.
  std::vector<std::uint32_t> rows;
  Program program;
  Plan plan;
  std::optional<Circuit> circuit;
  /// The cell of each class.
  std::vector<double> class_cells;
};

/// Finds which class a cell is.
class ClassIndex {
 public:
  explicit ClassIndex(std::span<const double> cells);
  /// -1 if it is none of them.
  [[nodiscard]] std::ptrdiff_t find(double cell) const;
  [[nodiscard]] std::size_t size() const { return sorted_.size(); }

 private:
  std::vector<std::pair<double, std::ptrdiff_t>> sorted_;
};

/// A copy of a tree with the notes of one walk, for trees whose own notes are another's.
class ReannotatedTree {
 public:
  explicit ReannotatedTree(const Compiled& compiled) : walk(compiled.walk()) {}
  /// Valid until the next call.
  TreeView of(TreeView tree);

  std::unique_ptr<Walk> walk;

 private:
  LineVector<Node> tree_;
  LineVector<std::uint32_t> positions_;
};

/// A Boolean output as a cell: 1, 0 or NaN.
inline double truth_at(const Outputs& outputs, std::size_t object) {
  if (bit_at(outputs.holds, object)) return 1;
  return outputs.fails == nullptr || bit_at(outputs.fails, object) ? 0 : kUndefined;
}

}  // namespace gramarye

// The table of things, as the interpreter reads it. Every list that it gives is in the table's
// order and has no repeats, so equal sets are equal lists.
#pragma once

#include <map>

#include "data/dataset.hpp"
#include "semantics/columnar/column.hpp"
#include "semantics/lists/list_store.hpp"
#include "semantics/strings.hpp"

namespace gramarye::interpreter {

class ThingIndex {
 public:
  /// The mapping from each thing to itself.
  static constexpr std::uint32_t kIdentity = 0;

  ThingIndex() = default;
  /// `things` must outlive it. `strings` must be empty, so that each text's cell is its position.
  ThingIndex(const Things& things, Strings& strings);

  [[nodiscard]] std::size_t count() const { return things_ != nullptr ? things_->count : 0; }
  /// The mapping from each thing to its cells in these columns, or from those back to the things.
  /// A column that the table lacks has no cells.
  std::uint32_t mapping(const std::vector<std::string>& columns, bool backwards);
  /// All that the items map to. `marks` is a machine's own, and is left all zero.
  double image(std::uint32_t mapping, double list, ListStore& lists,
               std::vector<Word>& marks) const;

 private:
  /// Some texts, as bits of one word of a set of all texts.
  struct Bits {
    std::size_t word = 0;
    Word bits = 0;
  };
  /// For each text.
  using Mapping = std::vector<std::vector<Bits>>;

  static void link(Mapping& mapping, std::uint32_t from, std::uint32_t to);

  const Things* things_ = nullptr;
  std::size_t texts_ = 0;
  std::vector<Mapping> mappings_{1};
  std::map<std::pair<std::vector<std::string>, bool>, std::uint32_t> positions_;
};

}  // namespace gramarye::interpreter

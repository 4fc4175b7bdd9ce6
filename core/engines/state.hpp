// What lets the state of an engine become bytes, for another rank or a checkpoint. These types are
// included far and wide, so they are not made to know of archives themselves.
#pragma once

#include <type_traits>

#include <cereal/types/tuple.hpp>
#include <cereal/types/unordered_map.hpp>

#include "core/exec/archive.hpp"
#include "core/moves/kernel.hpp"

namespace gramarye {

template <class Archive, class Plain>
  requires std::is_same_v<Plain, Node> || std::is_same_v<Plain, Random> ||
           std::is_same_v<Plain, LogSum>
void serialize(Archive& archive, Plain& plain) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  archive(cereal::binary_data(&plain, sizeof plain));
}

namespace core {

template <class Archive>
void save(Archive& archive, const Walker& walker) {
  archive(Tree(walker.tree().begin(), walker.tree().end()), walker.score);
}

template <class Archive>
void load(Archive& archive, Walker& walker) {
  Tree tree;
  double score = 0;
  archive(tree, score);
  walker.assign(tree, score);
}

}  // namespace core
}  // namespace gramarye

// Serialises an engine's state, for another rank or a checkpoint. It is kept apart from the types
// themselves, whose headers are widely included, because cereal is slow to compile.
#pragma once

#include <type_traits>

#include <cereal/types/tuple.hpp>
#include <cereal/types/unordered_map.hpp>

#include "core/exec/archive.hpp"
#include "core/moves/kernel.hpp"

namespace gramarye {

template <class Archive, class Plain>
  requires std::is_same_v<Plain, Random> || std::is_same_v<Plain, LogSum>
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

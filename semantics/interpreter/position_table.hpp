// A map from hashes to positions that is emptied in constant time, since the runs of a stochastic
// program need a fresh one for every call.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gramarye::interpreter {

class PositionTable {
 public:
  void clear() {
    size_ = 0;
    if (++age_ != 0) return;
    slots_.assign(slots_.size(), {});
    age_ = 1;
  }

  /// The hash's position, which becomes `fresh` if it had none.
  std::uint32_t find_or_add(std::uint64_t hash, std::size_t fresh) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.age == age_ && slot.hash == hash) return slot.position;
      if (slot.age == age_) continue;
      slot = {hash, static_cast<std::uint32_t>(fresh), age_};
      if (4 * ++size_ > slots_.size()) grow();
      return static_cast<std::uint32_t>(fresh);
    }
  }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t position = 0;
    std::uint32_t age = 0;
  };

  void grow() {
    size_ = 0;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.age == age_) find_or_add(slot.hash, slot.position);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::size_t size_ = 0;
  std::uint32_t age_ = 1;
};

}  // namespace gramarye::interpreter

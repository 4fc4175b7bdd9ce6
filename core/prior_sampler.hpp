// Independent draws from the prior, conditioned on the size limit by rejection.
#pragma once

#include <cstdint>

#include "core/moves/proposal.hpp"
#include "core/urn.hpp"

namespace gramarye::core {

class PriorSampler {
 public:
  explicit PriorSampler(const Prior& prior) : prior_(prior), urn_(prior), proposal_(prior) {}

  /// A tree with no notes, valid until the next call. Throws InputError if hardly any fits.
  TreeView draw(Random& random);

  /// One draw with no size limit, and whether it fits.
  bool attempt(Random& random);

  std::uint64_t attempts = 0;
  std::uint64_t work = 0;

 private:
  const Prior& prior_;
  Urn urn_;
  Proposal proposal_;
};

}  // namespace gramarye::core

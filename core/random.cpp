#include "core/random.hpp"

#include <cmath>
#include <cstring>
#include <numbers>

#include <Random123/philox.h>

namespace gramarye {

void Random::refill() {
  // Seven rounds are the fewest that pass BigCrush (Salmon, Moraes, Dror & Shaw, 2011).
  constexpr unsigned kRounds = 7;
  const philox4x64_key_t key{{key_[0], key_[1]}};
  for (std::size_t at = 0; at < buffer_.size(); at += 8) {
    const philox4x64_ctr_t block = philox4x64_R(kRounds, {{counter_++, 0, 0, 0}}, key);
    std::memcpy(&buffer_[at], block.v, sizeof(block.v));
  }
  left_ = buffer_.size();
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace gramarye

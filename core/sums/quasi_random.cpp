#include "core/sums/quasi_random.hpp"

#include <boost/random/sobol.hpp>

namespace gramarye::core {

struct QuasiRandom::Sequence : boost::random::sobol {
  using boost::random::sobol::sobol;
};

QuasiRandom::QuasiRandom(std::size_t dimensions, Random random)
    : sequence_(std::make_unique<Sequence>(dimensions)), shifts_(dimensions) {
  for (std::uint64_t& shift : shifts_) shift = random.bits();
}

QuasiRandom::~QuasiRandom() = default;

// Boost's sequence leaves out the origin, which is point 0.
void QuasiRandom::get(std::uint64_t index, std::vector<double>& point) {
  if (index > 0 && index != next_) sequence_->seed(index - 1);
  if (index > 0) next_ = index + 1;
  point.resize(shifts_.size());
  for (std::size_t i = 0; i < point.size(); ++i) {
    point[i] = Random::to_uniform((index > 0 ? (*sequence_)() : 0) ^ shifts_[i]);
  }
}

}  // namespace gramarye::core

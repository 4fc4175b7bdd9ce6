// Highway compiles this file once for each instruction set, by including it again.
#include "core/sums/sweep.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sums/sweep.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace gramarye::core::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, kLanes / 2>;
using Vector = hn::Vec<Doubles>;

/// Adds up some terms in two vectors of lanes, from `lane` on. A `Width` of 0 stands for any.
template <std::size_t Width>
HWY_INLINE void add_terms(const MassEquations& equations, std::size_t part, const Lanes* slots,
                          std::size_t lane, Vector& low, Vector& high) {
  const Doubles d;
  const std::size_t width = Width > 0 ? Width : equations.width;
  const std::uint32_t* term = equations.terms.data() + equations.starts[part];
  const std::uint32_t* const end = equations.terms.data() + equations.starts[part + 1];
  low = high = hn::Zero(d);
  for (; term != end; term += width) {
    const double* factor = slots[term[0]].data() + lane;
    Vector first = hn::Load(d, factor);
    Vector second = hn::Load(d, factor + hn::Lanes(d));
#pragma GCC unroll 4
    for (std::size_t i = 1; i < width; ++i) {
      factor = slots[term[i]].data() + lane;
      first = hn::Mul(first, hn::Load(d, factor));
      second = hn::Mul(second, hn::Load(d, factor + hn::Lanes(d)));
    }
    low = hn::Add(low, first);
    high = hn::Add(high, second);
  }
}

HWY_INLINE void note_gain(Vector mass, Vector before, double* last_gain, std::size_t lane,
                          SweepGains& all) {
  // A smaller share of the mass is mostly rounding.
  constexpr double kLeastGain = 1e-13;
  const Doubles d;
  const Vector difference = hn::Sub(mass, before);
  const auto gained = hn::Gt(difference, hn::Mul(mass, hn::Set(d, kLeastGain)));
  const Vector gain = hn::IfThenElseZero(gained, difference);
  const Vector last = hn::Load(d, last_gain);
  const Vector ratio = hn::Div(gain, last);
  hn::Store(gain, d, last_gain);
  double* const largest = all.largest.data() + lane;
  double* const least = all.least_ratio.data() + lane;
  double* const greatest = all.greatest_ratio.data() + lane;
  const Vector share = hn::IfThenElseZero(gained, hn::Div(gain, mass));
  hn::Store(hn::Max(hn::Load(d, largest), share), d, largest);
  hn::Store(hn::Max(hn::Load(d, greatest), hn::IfThenElseZero(gained, ratio)), d, greatest);
  const Vector bound = hn::IfThenElse(hn::Gt(last, hn::Zero(d)), ratio, hn::Set(d, HUGE_VAL));
  hn::Store(hn::Min(hn::Load(d, least), bound), d, least);
}

template <std::size_t Width>
void sweep_of_width(const MassEquations& equations, std::size_t first, std::size_t last,
                    Lanes* slots, Lanes* loops, Lanes* gains, SweepGains& all) {
  const Doubles d;
  Lanes* const masses = slots + equations.first_meaning();
  for (std::size_t lane = 0; lane < kLanes; lane += 2 * hn::Lanes(d)) {
    for (std::size_t at = first; at < last; ++at) {
      Vector low_loops;
      Vector high_loops;
      Vector low_exits;
      Vector high_exits;
      add_terms<Width>(equations, 2 * at, slots, lane, low_loops, high_loops);
      add_terms<Width>(equations, 2 * at + 1, slots, lane, low_exits, high_exits);
      for (const bool high : {false, true}) {
        const std::size_t own = lane + (high ? hn::Lanes(d) : 0);
        const Vector loop = high ? high_loops : low_loops;
        const Vector mass = hn::Div(high ? high_exits : low_exits, hn::Sub(hn::Set(d, 1), loop));
        if (gains != nullptr) {
          note_gain(mass, hn::Load(d, masses[at].data() + own), gains[at].data() + own, own, all);
        }
        hn::Store(loop, d, loops[at].data() + own);
        hn::Store(mass, d, masses[at].data() + own);
      }
    }
  }
}

void sweep_loop(const MassEquations& equations, std::size_t first, std::size_t last, Lanes* slots,
                Lanes* loops, Lanes* gains, SweepGains& all) {
  with_width(equations, [&](auto width) {
    sweep_of_width<width()>(equations, first, last, slots, loops, gains, all);
  });
}

}  // namespace gramarye::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gramarye::core {

HWY_EXPORT(sweep_loop);

SweepGains sweep(const MassEquations& equations, std::size_t first, std::size_t last, Lanes* slots,
                 Lanes* loops, Lanes* gains) {
  SweepGains all{};
  all.least_ratio.fill(HUGE_VAL);
  HWY_DYNAMIC_DISPATCH(sweep_loop)(equations, first, last, slots, loops, gains, all);
  return all;
}

}  // namespace gramarye::core
#endif

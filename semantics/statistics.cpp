// From a rule's outputs on the predicted objects to the sums that an engine averages.
#include <utility>

#include "core/exec/work_costs.hpp"
#include "semantics/columnar/evaluators.hpp"

namespace gramarye {
namespace {

/// A value more than this many spreads from the labels counts as undefined, so that sums of
/// squares stay finite.
constexpr double kWildest = 1e140;
constexpr std::size_t kRealStatistics = 3;

std::uint64_t add_numbers(const Statistics& layout, const double* cells, double weight,
                          std::span<double> sums) {
  for (std::size_t object = 0; object < layout.objects; ++object) {
    const double gap = (cells[object] - layout.centre) / layout.scale;
    if (!(std::fabs(gap) <= kWildest)) continue;
    double* own = &sums[kRealStatistics * object];
    own[0] += weight * gap;
    own[1] += weight;
    own[2] += weight * (cells[object] / layout.far_scale);
  }
  return cost::kPredictNumbers(layout.objects);
}

/// Calls `add(object, class)` wherever the rule gives a class. Returns the work done.
template <class Add>
std::uint64_t for_each_answer(const Statistics& layout, const Outputs& outputs, const Add& add) {
  if (layout.output == Output::classes) {
    for (std::size_t object = 0; object < layout.objects; ++object) {
      const std::ptrdiff_t found = layout.classes.find(outputs.cells[object]);
      if (found >= 0) add(object, static_cast<std::size_t>(found));
    }
    return cost::kPredictClasses(layout.objects);
  }
  std::uint64_t added = 0;
  for (std::size_t word = 0; word < words_for(layout.objects); ++word) {
    for_each_bit(outputs.holds[word], word * kWordBits, [&](std::size_t object) {
      add(object, 0);
      ++added;
    });
  }
  return cost::kAddToSums(added) + cost::kPredictWords(words_for(layout.objects));
}

}  // namespace

std::size_t Statistics::per_object() const {
  if (output == Output::real) return kRealStatistics;
  const std::size_t answers = output == Output::boolean ? 1 : classes.size();
  return noise ? answers : 2 * answers + 1;
}

std::uint64_t Statistics::add(const Outputs& outputs, const LabelNoise& learned, double weight,
                              std::span<double> sums) const {
  if (output == Output::real) return add_numbers(*this, outputs.cells, weight, sums);
  const std::size_t width = per_object();
  if (noise) {
    return for_each_answer(*this, outputs, [&](std::size_t object, std::size_t answer) {
      sums[object * width + answer] += weight;
    });
  }
  for (std::size_t end = width; end <= objects * width; end += width) {
    sums[end - 1] += weight * learned.base;
  }
  return cost::kAddToSums(objects) +
         for_each_answer(*this, outputs, [&](std::size_t object, std::size_t answer) {
           sums[object * width + answer] += weight;
           sums[object * width + width / 2 + answer] += weight * learned.gain;
         });
}

std::uint64_t Predictor::add_statistics(TreeView tree, const LabelNoise& learned, double weight,
                                        std::span<double> sums) {
  const std::uint64_t work =
      statistics_.add(reannotated_.walk->outputs(reannotated_.of(tree), {}), learned, weight, sums);
  return work + std::exchange(reannotated_.walk->work, 0);
}

std::uint64_t Predictor::fingerprint(TreeView tree, std::uint64_t& work) {
  // With the root as the one change, its children are cached for the next tree that has them.
  constexpr std::array<std::uint32_t, 1> kRoot = {0};
  const std::uint64_t hash = reannotated_.walk->fingerprint(reannotated_.of(tree), kRoot);
  work += std::exchange(reannotated_.walk->work, 0);
  return hash;
}

}  // namespace gramarye

#include "study/sample_means.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

namespace gramarye {
namespace {

constexpr std::size_t kMostMeans = 20'000'000;

/// Of weighted values.
struct Moments {
  double weight = 0;
  double mean = 0;
  /// The weighted sum of squares about the mean.
  double squares = 0;

  void add(double value, double its_weight) {
    const double gap = value - mean;
    weight += its_weight;
    mean += gap * (its_weight / weight);
    squares += its_weight * gap * (value - mean);
  }
};

/// The trees of one stratum, added up for each mean.
class Stratum {
 public:
  explicit Stratum(const MeansContext& context)
      : context_(context), labels_(context.problem.labels), width_(means_per_row(labels_)) {
    const std::size_t count = context.problem.data.rows.objects.rows * width_;
    if (width_ > 1 && count > kMostMeans) {
      throw InputError(fmt::format("rows times classes come to over {}", kMostMeans),
                       "predict fewer rows at a time");
    }
    labels_.task == Task::real ? numbers_.resize(count) : held_.resize(count);
    for (std::size_t i = 0; i < labels_.values.size(); ++i) {
      const Value& value = labels_.values[i];
      classes_.emplace(value.type.kind == Kind::text ? static_cast<double>(i) : value.number, i);
    }
  }

  /// False after an interrupt.
  bool add(std::span<const WeightedTree> trees) {
    // Most trees agree on every row with some other, and a fingerprint is far cheaper than values.
    std::unordered_map<std::uint64_t, std::size_t> places;
    std::vector<std::pair<const Derivation*, double>> meanings;
    for (const WeightedTree& tree : trees) {
      if (interrupted()) return false;
      const auto [entry, fresh] =
          places.try_emplace(context_.runner.fingerprint(tree.derivation), meanings.size());
      if (fresh) meanings.emplace_back(&tree.derivation, 0);
      meanings[entry->second].second += tree.probability;
    }
    for (const auto& [derivation, weight] : meanings) {
      if (interrupted()) return false;
      add(context_.runner.values(*derivation, labels_.values), weight);
    }
    return true;
  }

  [[nodiscard]] std::size_t size() const { return std::max(numbers_.size(), held_.size()); }

  [[nodiscard]] Moments at(std::size_t index) const {
    if (labels_.task == Task::real) return numbers_[index];
    if (weight_ == 0) return {};
    const double mean = std::min(1.0, held_[index] / weight_);
    return {weight_, mean, held_[index] * (1 - mean)};
  }

 private:
  [[nodiscard]] bool interrupted() const { return context_.monitor.stopping(); }

  void add(std::span<const double> values, double weight) {
    weight_ += weight;
    if (labels_.task == Task::binary || labels_.task == Task::one_vs_rest) {
      for (std::size_t row = 0; row < values.size(); ++row) {
        held_[row] += values[row] == 1 ? weight : 0;
      }
      return;
    }
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isnan(values[row])) continue;
      if (labels_.task == Task::real) {
        numbers_[row].add(values[row], weight);
      } else if (const auto found = classes_.find(values[row]); found != classes_.end()) {
        held_[row * width_ + found->second] += weight;
      }
    }
  }

  const MeansContext& context_;
  const Labels& labels_;
  std::size_t width_;
  /// The class of each value that the runner may give.
  std::map<double, std::size_t> classes_;
  double weight_ = 0;
  /// The weight of the trees that say yes; or, for numbers, the moments of those that give one.
  std::vector<double> held_;
  std::vector<Moments> numbers_;
};

Estimate combine(const Moments& listed, const Moments& drawn, const SavedSample& sample,
                 double unit) {
  const double weight = listed.weight + drawn.weight;
  if (weight == 0) {
    return {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::quiet_NaN()};
  }
  const double mean = (listed.weight * listed.mean + drawn.weight * drawn.mean) / weight;
  if (!sample.effective_draws) return {mean, sample.further_error};
  const double gap = listed.mean - drawn.mean;
  const double between = sample.exact ? 0 : gap * gap * listed.weight * drawn.weight / weight;
  const double draws = *sample.effective_draws;
  const double seen = std::sqrt(std::max(0.0, drawn.squares + between) / draws) / weight;
  // As in a run: an event too rare to have been drawn leaves no trace in the spread.
  const double unseen = unit * std::min(0.5, 1 / draws);
  return {mean, std::hypot(seen, unseen, sample.further_error)};
}

}  // namespace

std::size_t means_per_row(const Labels& labels) {
  return labels.task == Task::classes ? labels.classes.size() : 1;
}

std::vector<Estimate> sample_means(const MeansContext& context, const SavedSample& sample,
                                   std::span<const WeightedTree> listed,
                                   std::span<const WeightedTree> drawn) {
  Stratum known(context);
  Stratum rest(context);
  if ((listed.empty() && drawn.empty()) || !known.add(listed) || !rest.add(drawn)) return {};
  std::vector<Estimate> means(known.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    means[i] = combine(known.at(i), rest.at(i), sample, context.unit);
  }
  return means;
}

}  // namespace gramarye

#include "jobs/predict/sample_means.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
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
      : context_(context),
        labels_(context.problem.labels),
        width_(means_per_row(labels_)),
        classes_(labels_) {
    const std::size_t rows = context.problem.data.rows.objects.rows;
    if (labels_.task == Task::real) {
      numbers_.resize(rows);
      return;
    }
    if (width_ > 1 && rows * width_ > kMostMeans) {
      throw InputError(fmt::format("rows times classes come to over {}", kMostMeans),
                       "predict fewer rows at a time");
    }
    held_.resize(rows * width_);
    gained.resize(rows * width_);
  }

  /// `trees` are `saved` as derivations. False after an interrupt.
  bool add(std::span<const WeightedTree> trees, std::span<const SavedTree> saved) {
    // Most trees agree on every row with some other, and a fingerprint is far cheaper than values.
    std::unordered_map<std::uint64_t, std::size_t> places;
    std::vector<Meaning> meanings;
    for (std::size_t i = 0; i < trees.size(); ++i) {
      if (interrupted()) return false;
      const WeightedTree& tree = trees[i];
      const auto [entry, fresh] =
          places.try_emplace(context_.runner.fingerprint(tree.derivation), meanings.size());
      if (fresh) meanings.push_back({&tree.derivation});
      const LabelNoise noise = saved[i].noise.value_or(LabelNoise{});
      meanings[entry->second].weight += tree.probability;
      meanings[entry->second].gain += tree.probability * noise.gain;
      base += tree.probability * noise.base;
      weight += tree.probability;
    }
    for (const Meaning& meaning : meanings) {
      if (interrupted()) return false;
      add(context_.runner.values(*meaning.derivation, labels_.values), meaning);
    }
    return true;
  }

  [[nodiscard]] Moments at(std::size_t index) const {
    if (labels_.task == Task::real) return numbers_[index];
    if (weight == 0) return {};
    const double mean = std::min(1.0, held_[index] / weight);
    return {weight, mean, held_[index] * (1 - mean)};
  }

  double weight = 0;
  /// Weighted sums of the trees' LabelNoise: `base`, and for each mean `gain` where they say yes.
  double base = 0;
  std::vector<double> gained;

 private:
  struct Meaning {
    const Derivation* derivation = nullptr;
    double weight = 0;
    double gain = 0;
  };

  [[nodiscard]] bool interrupted() const { return context_.monitor.stopping(); }

  void add(std::span<const double> values, const Meaning& meaning) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (labels_.task == Task::real) {
        if (!std::isnan(values[row])) numbers_[row].add(values[row], meaning.weight);
      } else if (const auto found = classes_.find(values[row])) {
        held_[row * width_ + *found] += meaning.weight;
        gained[row * width_ + *found] += meaning.gain;
      }
    }
  }

  const MeansContext& context_;
  const Labels& labels_;
  std::size_t width_;
  ClassFinder classes_;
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
  if (labels.task == Task::real) return 2;
  return labels.task == Task::classes ? labels.classes.size() : 1;
}

ClassFinder::ClassFinder(const Labels& labels) {
  for (std::size_t i = 0; i < labels.values.size(); ++i) {
    const Value& value = labels.values[i];
    classes_.emplace(value.type.kind == Kind::text ? static_cast<double>(i) : value.number, i);
  }
}

std::optional<std::size_t> ClassFinder::find(double value) const {
  if (classes_.empty()) return value == 1 ? std::optional<std::size_t>(0) : std::nullopt;
  const auto found = std::isnan(value) ? classes_.end() : classes_.find(value);
  return found != classes_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<Estimate> sample_means(const MeansContext& context, const SavedSample& sample,
                                   std::span<const WeightedTree> listed,
                                   std::span<const WeightedTree> drawn) {
  Stratum known(context);
  Stratum rest(context);
  if (!known.add(listed, sample.listed) || !rest.add(drawn, sample.drawn)) return {};
  const double weight = known.weight + rest.weight;
  if (weight == 0) return {};
  const Labels& labels = context.problem.labels;
  const std::size_t width = means_per_row(labels);
  const bool own_noise = sample.has_noise();
  std::vector<Estimate> means;
  for (std::size_t row = 0; row < context.problem.data.rows.objects.rows; ++row) {
    if (labels.task == Task::real) {
      means.push_back(combine(known.at(row), rest.at(row), sample, context.unit));
      means.push_back({(known.at(row).weight + rest.at(row).weight) / weight});
      continue;
    }
    for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
      means.push_back(combine(known.at(i), rest.at(i), sample, context.unit));
    }
    if (!own_noise) continue;
    for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
      means.push_back({(known.gained[i] + rest.gained[i]) / weight});
    }
    means.push_back({(known.base + rest.base) / weight});
  }
  return means;
}

}  // namespace gramarye

// How well a rule's outputs explain the labels. A likelihood is made for one prefix of the trials,
// does its bookkeeping then, and is only read afterwards, from any thread.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>

#include "core/log_sum.hpp"
#include "core/model.hpp"
#include "data/dataset.hpp"
#include "semantics/columnar/kernels.hpp"
#include "semantics/registry.hpp"

namespace gramarye {

/// The noise that the labels suggest, if a certain rule is the true one.
struct RuleNoise {
  LabelNoise label;
  /// The likelihood's first parameters, of which only those that are `unknown` mean anything.
  std::array<double, 2> parameters{};
};

/// The spans are valid only while the likelihood is being made.
struct LikelihoodInputs {
  /// In the order of LikelihoodInfo::parameters; none for `unknown`.
  std::span<const std::optional<double>> parameters;
  /// Here `row` is an object's place in the outputs.
  std::span<const Observation> observations;
  const Objects& table;
  /// The row of `table` that stands for each object.
  std::span<const std::uint32_t> rows;
  /// Unless the scope is `labelled`: how many distinct objects of the table each one stands for.
  std::span<const std::int64_t> universe;
  /// For many classes: the output cell of each.
  std::span<const double> class_cells;
  /// For real outputs: that of all the labels.
  LabelScale scale;
  /// The type of the outputs, and what the cells of the classes refer to.
  Type rule;
  const Strings* strings = nullptr;
  /// Whether a rule gives a distribution of outputs.
  bool stochastic = false;
};

class Likelihood {
 public:
  virtual ~Likelihood() = default;
  /// As Evaluator::score. A result below `floor` is no lower than the true score.
  [[nodiscard]] virtual double score(const Outputs& outputs, double floor) const = 0;
  /// The noise that these outputs leave to explain. Asked only if a parameter is `unknown`.
  [[nodiscard]] virtual RuleNoise learn_noise(const Outputs& /*outputs*/) const { return {}; }

  double ceiling = std::numeric_limits<double>::infinity();
  /// Of one score.
  std::uint64_t work = 0;
};

/// A Boolean likelihood that sees the rule only through a few weighted counts of where it holds,
/// which evaluators can get at by shorter routes.
class CountingLikelihood : public Likelihood {
 public:
  using Sums = std::array<std::int64_t, 3>;

  /// A score that falls by a fixed step for each error.
  struct Line {
    double perfect = 0;
    double intercept = 0;
    double slope = 0;

    [[nodiscard]] double at(std::int64_t errors) const {
      return std::min(perfect, intercept + slope * static_cast<double>(errors));
    }
  };

  [[nodiscard]] double score(const Outputs& outputs, double floor) const final;
  /// For a rule that is nowhere undefined.
  [[nodiscard]] double score_plane(const Blend& holds) const;
  [[nodiscard]] virtual double from_sums(const Sums& sums) const = 0;

  /// The first gains the weight of a negative label where the rule holds, or is undefined.
  std::vector<Tally> tallies;
  /// The weight of each object's negative labels.
  Tally negatives;
  /// If set, the score is this of the only tally.
  std::optional<Line> line;

 protected:
  /// The counting may stop once a sum is over `limit`.
  [[nodiscard]] Sums sums_of(const Outputs& outputs, std::int64_t limit = Tally::kNoLimit) const;
};

/// Adds up log probabilities, keeping count of the observations that have none.
class ScoreSum {
 public:
  /// `times` observations, each with this probability.
  void add(double times, double probability) {
    if (times <= 0) return;
    if (probability > 0) {
      log_ += times * std::log(probability);
    } else {
      impossible_ += times;
    }
  }
  void add_log(double log) { log_ += log; }
  /// Observations of a noise rate that has the prior Beta(1, 9), integrated out.
  void add_unknown_rate(double noisy, double clean);

  /// Finite, and possible exactly when every observation is.
  [[nodiscard]] double score() const {
    return impossible_ > 0 ? std::ceil(impossible_) * kMiss : std::max(kMiss / 2, log_);
  }

 private:
  double log_ = 0;
  double impossible_ = 0;
};

/// The posterior mean of such a rate.
double mean_unknown_rate(double noisy, double clean);

/// A ceiling that rounding in a score cannot exceed.
inline double with_slack(double score) {
  return is_possible(score) ? score + 1e-12 * (1 + std::fabs(score)) : score;
}

/// For Model::distorted_evaluators: errors on one kind of label cost several times those on the
/// other. A search under it passes over a broad, slightly wrong condition for the many narrow ones
/// that are right.
std::unique_ptr<Likelihood> lopsided_errors(const LikelihoodInputs& inputs, bool favour_positives);

void add_boolean_likelihoods(Registry& registry);
void add_valued_likelihoods(Registry& registry);

}  // namespace gramarye

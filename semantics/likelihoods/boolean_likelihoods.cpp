// The likelihoods of Boolean rules. Each is a function of exact integer counts, so that every
// evaluator gets the same bits.
#include <numeric>

#include "core/exec/work_costs.hpp"
#include "semantics/likelihoods/likelihood.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

/// Decayed weights are whole multiples of 1 / kFineUnit.
constexpr double kFineUnit = 4294967296.0;

/// The weight of each object's labels.
struct LabelWeights {
  explicit LabelWeights(const LikelihoodInputs& inputs, double decay = 0)
      : positive(inputs.rows.size()), negative(positive), unit(decay > 0 ? kFineUnit : 1) {
    for (const Observation& seen : inputs.observations) {
      std::int64_t weight = 1;
      if (decay > 0) {
        const double age = inputs.observations.back().trial - seen.trial + 1;
        weight = std::max<std::int64_t>(1, std::llround(unit * std::pow(age, -decay)));
      }
      (seen.label != 0 ? positive : negative)[seen.row] += weight;
      (seen.label != 0 ? positives : negatives) += weight;
    }
  }

  std::vector<std::int64_t> positive;
  std::vector<std::int64_t> negative;
  std::int64_t positives = 0;
  std::int64_t negatives = 0;
  double unit;
};

double size_of(std::span<const std::int64_t> universe) {
  return static_cast<double>(std::reduce(universe.begin(), universe.end(), std::int64_t{0}));
}

LabelNoise flipped_labels(double false_positive, double false_negative) {
  return {false_positive, 1 - false_positive - false_negative};
}

/// When a wrong label is `odds` times as likely as a right one.
LabelNoise errors_at_odds(double odds) {
  const double rate = odds / (1 + odds);
  return flipped_labels(rate, rate);
}

/// Depends on the number of errors alone: along a line, or with their rate integrated out.
class ErrorCount final : public CountingLikelihood {
 public:
  ErrorCount(const LikelihoodInputs& inputs, std::optional<Line> fixed)
      : ErrorCount(LabelWeights(inputs), fixed) {}

  ErrorCount(LabelWeights labels, std::optional<Line> fixed)
      : observations_(static_cast<double>(labels.positives + labels.negatives)) {
    negatives = Tally(labels.negative);
    for (std::size_t i = 0; i < labels.negative.size(); ++i) {
      labels.negative[i] -= labels.positive[i];
    }
    const Tally& errors = tallies.emplace_back(labels.negative, labels.positives);
    line = fixed;
    // Convex in the errors, so highest at one end.
    ceiling =
        std::max(from_sums({errors.least()}), from_sums({labels.positives + labels.negatives}));
    work = errors.work() + (line ? 0 : cost::kIntegratedNoise);
  }

  [[nodiscard]] double from_sums(const Sums& sums) const override {
    if (line) return line->at(sums[0]);
    const auto errors = static_cast<double>(sums[0]);
    ScoreSum product;
    product.add_unknown_rate(errors, observations_ - errors);
    return product.score();
  }

  [[nodiscard]] RuleNoise learn_noise(const Outputs& outputs) const override {
    const auto errors = static_cast<double>(sums_of(outputs)[0]);
    const double rate = mean_unknown_rate(errors, observations_ - errors);
    return {flipped_labels(rate, rate), {std::log((1 - rate) / rate)}};
  }

 private:
  double observations_;
};

CountingLikelihood::Line make_line(double perfect, double slope) {
  if (slope <= kMiss) return {perfect, 0, kMiss};
  return {perfect, perfect, slope};
}

std::unique_ptr<Likelihood> outlier(const LikelihoodInputs& inputs) {
  const std::optional<double> b = inputs.parameters[0];
  if (!b) return std::make_unique<ErrorCount>(inputs, std::nullopt);
  const auto count = static_cast<double>(inputs.observations.size());
  return std::make_unique<ErrorCount>(inputs,
                                      make_line(0 - count * std::log1p(std::exp(-*b)), -*b));
}

std::unique_ptr<Likelihood> weak_sampling(const LikelihoodInputs& inputs) {
  ScoreSum perfect;
  perfect.add(static_cast<double>(inputs.observations.size()),
              1 / std::max(1.0, size_of(inputs.universe)));
  return std::make_unique<ErrorCount>(inputs,
                                      make_line(perfect.score(), std::log(*inputs.parameters[0])));
}

/// The weights of the labels, split by what the rule says.
struct Confusion {
  double positive_inside;
  double negative_inside;
  double positive_outside;
  double negative_outside;
};

/// Its first two sums are the negative and the positive labels inside the rule.
class TwoSided : public CountingLikelihood {
 protected:
  explicit TwoSided(const LabelWeights& labels)
      : positives_(labels.positives), negatives_(labels.negatives), unit_(labels.unit) {
    negatives = tallies.emplace_back(labels.negative);
    work = negatives.work() + tallies.emplace_back(labels.positive).work() + cost::kTwoSidedNoise;
  }

  [[nodiscard]] Confusion confusion(const Sums& sums) const {
    const auto weight = [&](std::int64_t sum) { return static_cast<double>(sum) / unit_; };
    return {weight(sums[1]), weight(sums[0]), weight(positives_ - sums[1]),
            weight(negatives_ - sums[0])};
  }

 private:
  std::int64_t positives_;
  std::int64_t negatives_;
  double unit_;
};

class NoisyLabels final : public TwoSided {
 public:
  NoisyLabels(const LikelihoodInputs& inputs, const LabelWeights& labels)
      : TwoSided(labels),
        false_positive_(inputs.parameters[0]),
        false_negative_(inputs.parameters[1]) {
    ceiling = with_slack(false_positive_ && false_negative_ ? best_by_object(labels)
                                                            : best_corner(labels));
  }

  [[nodiscard]] double from_sums(const Sums& sums) const override {
    const Confusion counts = confusion(sums);
    ScoreSum product;
    add(product, false_negative_, negative_logs_, counts.negative_inside, counts.positive_inside);
    add(product, false_positive_, positive_logs_, counts.positive_outside, counts.negative_outside);
    return product.score();
  }

  [[nodiscard]] RuleNoise learn_noise(const Outputs& outputs) const override {
    const Confusion counts = confusion(sums_of(outputs));
    const double positive = false_positive_.value_or(
        mean_unknown_rate(counts.positive_outside, counts.negative_outside));
    const double negative =
        false_negative_.value_or(mean_unknown_rate(counts.negative_inside, counts.positive_inside));
    return {flipped_labels(positive, negative), {positive, negative}};
  }

 private:
  /// A rate's logarithm and its complement's, which would otherwise be most of a score's cost.
  using Logs = std::pair<double, double>;
  static Logs logs_of(std::optional<double> rate) {
    return {std::log(rate.value_or(0)), std::log(1 - rate.value_or(0))};
  }

  static void add(ScoreSum& product, std::optional<double> rate, const Logs& logs, double noisy,
                  double clean) {
    if (!rate) return product.add_unknown_rate(noisy, clean);
    if (*rate > 0) {
      product.add_log(noisy * logs.first);
    } else {
      product.add(noisy, 0);
    }
    product.add_log(clean * logs.second);
  }

  /// With fixed rates, each object can be given its better side.
  [[nodiscard]] double best_by_object(const LabelWeights& labels) const {
    Sums sums{};
    for (std::size_t i = 0; i < labels.positive.size(); ++i) {
      const auto positive = static_cast<double>(labels.positive[i]);
      const auto negative = static_cast<double>(labels.negative[i]);
      bool inside = negative == 0;
      if (positive > 0 && negative > 0) {
        const auto side = [](double rate, double noisy, double clean) {
          return rate == 0 ? std::pair(-noisy, 0.0)
                           : std::pair(0.0, noisy * std::log(rate) + clean * std::log1p(-rate));
        };
        inside =
            side(*false_negative_, negative, positive) > side(*false_positive_, positive, negative);
      }
      if (!inside) continue;
      sums[0] += labels.negative[i];
      sums[1] += labels.positive[i];
    }
    return from_sums(sums);
  }

  /// The score is convex in the two sums.
  [[nodiscard]] double best_corner(const LabelWeights& labels) const {
    return std::max({from_sums({0, 0}), from_sums({0, labels.positives}),
                     from_sums({labels.negatives, 0}),
                     from_sums({labels.negatives, labels.positives})});
  }

  std::optional<double> false_positive_;
  std::optional<double> false_negative_;
  Logs positive_logs_ = logs_of(false_positive_);
  Logs negative_logs_ = logs_of(false_negative_);
};

class SizePrinciple final : public TwoSided {
 public:
  SizePrinciple(const LikelihoodInputs& inputs, const LabelWeights& labels)
      : TwoSided(labels), noise_(*inputs.parameters[0]), universe_(size_of(inputs.universe)) {
    work += tallies.emplace_back(inputs.universe).work();
    // No way of drawing examples explains them better than their own frequencies.
    ScoreSum best;
    const auto add = [&](std::int64_t times, std::int64_t total, std::int64_t objects) {
      if (times == 0) return;
      const auto count = static_cast<double>(times);
      best.add(count, count / static_cast<double>(total) / static_cast<double>(objects));
    };
    for (std::size_t i = 0; i < inputs.universe.size(); ++i) {
      add(labels.positive[i], labels.positives, inputs.universe[i]);
      add(labels.negative[i], labels.negatives, inputs.universe[i]);
    }
    ceiling = with_slack(best.score());
  }

  [[nodiscard]] double from_sums(const Sums& sums) const override {
    const Confusion counts = confusion(sums);
    const auto size = static_cast<double>(sums[2]);
    const double stray = noise_ / std::max(universe_, 1.0);
    ScoreSum product;
    // A side with no objects has no examples either, so its size does not matter.
    product.add(counts.positive_inside, (1 - noise_) / std::max(size, 1.0) + stray);
    product.add(counts.negative_outside, (1 - noise_) / std::max(universe_ - size, 1.0) + stray);
    product.add(counts.positive_outside + counts.negative_inside, stray);
    return product.score();
  }

 private:
  double noise_;
  double universe_;
};

/// The most errors that could still score `floor` or more, rounded up.
std::int64_t error_limit(const CountingLikelihood::Line& line, double floor) {
  if (line.slope == 0) return Tally::kNoLimit;
  const double errors = (floor - line.intercept) / line.slope;
  return errors < 1e15 ? static_cast<std::int64_t>(std::max(errors, 0.0)) + 1 : Tally::kNoLimit;
}

}  // namespace

CountingLikelihood::Sums CountingLikelihood::sums_of(const Outputs& outputs,
                                                     std::int64_t limit) const {
  Sums sums{};
  for (std::size_t i = 0; i < tallies.size(); ++i) sums[i] = tallies[i].sum({outputs.holds}, limit);
  if (outputs.fails != nullptr) {
    sums[0] += negatives.most() - negatives.sum({outputs.holds}) - negatives.sum({outputs.fails});
  }
  return sums;
}

double CountingLikelihood::score(const Outputs& outputs, double floor) const {
  return line ? line->at(sums_of(outputs, error_limit(*line, floor))[0])
              : from_sums(sums_of(outputs));
}

double CountingLikelihood::score_plane(const Blend& holds) const {
  Sums sums{};
  for (std::size_t i = 0; i < tallies.size(); ++i) sums[i] = tallies[i].sum(holds);
  return from_sums(sums);
}

std::unique_ptr<Likelihood> lopsided_errors(const LikelihoodInputs& inputs, bool favour_positives) {
  constexpr std::int64_t kFactor = 8;
  LabelWeights labels(inputs);
  for (std::int64_t& weight : favour_positives ? labels.positive : labels.negative)
    weight *= kFactor;
  (favour_positives ? labels.positives : labels.negatives) *= kFactor;
  return std::make_unique<ErrorCount>(std::move(labels), make_line(0, -2));
}

void add_boolean_likelihoods(Registry& registry) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<Kind> kinds = {Kind::boolean};
  registry.add_likelihood({"outlier",
                           {{"b", 1, 0, kInfinity, true}},
                           kinds,
                           &concept_output(),
                           outlier,
                           Scope::labelled,
                           [](auto b, std::size_t) { return errors_at_odds(std::exp(-*b[0])); },
                           [](auto b, std::size_t) { return LabelOdds{*b[0], -*b[0]}; }});
  registry.add_likelihood(
      {"noisy_labels",
       {{"false_positive", 0.05, 0, 0.5, true},
        {"false_negative", 0.05, 0, 0.5, true},
        {"decay", 0, 0, 10}},
       kinds,
       &concept_output(),
       [](const LikelihoodInputs& inputs) {
         return std::make_unique<NoisyLabels>(inputs, LabelWeights(inputs, *inputs.parameters[2]));
       },
       Scope::labelled,
       [](auto rates, std::size_t) { return flipped_labels(*rates[0], *rates[1]); },
       [](auto rates, std::size_t) {
         return LabelOdds{std::log((1 - *rates[1]) / *rates[0]),
                          std::log(*rates[1] / (1 - *rates[0])), *rates[2]};
       }});
  const std::vector<Parameter> noise = {{"noise", 0.01, 0, 1}};
  registry.add_likelihood({"size_principle", noise, kinds, &concept_output(),
                           [](const LikelihoodInputs& inputs) {
                             return std::make_unique<SizePrinciple>(inputs, LabelWeights(inputs));
                           },
                           Scope::universe});
  registry.add_likelihood(
      {"weak_sampling", noise, kinds, &concept_output(), weak_sampling, Scope::universe,
       [](auto odds, std::size_t) { return errors_at_odds(*odds[0]); },
       [](auto odds, std::size_t) { return LabelOdds{-std::log(*odds[0]), std::log(*odds[0])}; }});
}

}  // namespace gramarye

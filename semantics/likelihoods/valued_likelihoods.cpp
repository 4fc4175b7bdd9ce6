// The likelihoods of rules that give a class or a number, and the integrals over unknown noise.
#include <map>
#include <numbers>

#include "core/exec/work_costs.hpp"
#include "semantics/likelihoods/open_likelihoods.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

/// An unknown rate has the prior Beta(1, kCleanCount): small, so that a rule beats its negation.
constexpr double kCleanCount = 9;
/// An unknown variance has the prior InverseGamma(1, (kSmallSpread * the labels' spread)^2).
constexpr double kSmallSpread = 0.01;

/// With probability `noise`, a label is any of the classes.
LabelNoise random_labels(double noise, double classes) {
  return {noise / std::max(2.0, classes), 1 - noise};
}

class ExactMatch final : public Likelihood {
 public:
  explicit ExactMatch(const LikelihoodInputs& inputs)
      : noise_(inputs.parameters[0]),
        classes_(std::max(2.0, static_cast<double>(inputs.class_cells.size()))),
        total_(std::ssize(inputs.observations)) {
    std::map<std::pair<std::uint32_t, double>, std::int64_t> counts;
    for (const Observation& seen : inputs.observations) ++counts[{seen.row, seen.label}];
    std::vector<std::int64_t> commonest(inputs.rows.size());
    std::int64_t most_hits = 0;
    for (const auto& [key, count] : counts) {
      labels_.push_back(
          {key.first, inputs.class_cells[static_cast<std::size_t>(key.second)], count});
      most_hits += std::max<std::int64_t>(count - commonest[key.first], 0);
      commonest[key.first] = std::max(commonest[key.first], count);
    }
    ceiling = with_slack(std::max(from_hits(most_hits), from_hits(0)));
    work = cost::kCategorical(labels_.size());
  }

  [[nodiscard]] double score(const Outputs& outputs, double /*floor*/) const override {
    return from_hits(hits_of(outputs));
  }

  [[nodiscard]] RuleNoise learn_noise(const Outputs& outputs) const override {
    const auto right = static_cast<double>(hits_of(outputs));
    const double errors = mean_unknown_rate(static_cast<double>(total_) - right, right);
    const double noise = errors * classes_ / (classes_ - 1);
    return {random_labels(noise, classes_), {noise}};
  }

 private:
  struct Label {
    std::uint32_t object;
    double cell;
    std::int64_t count;
  };

  [[nodiscard]] std::int64_t hits_of(const Outputs& outputs) const {
    std::int64_t hits = 0;
    for (const Label& label : labels_) {
      hits += outputs.cells[label.object] == label.cell ? label.count : 0;
    }
    return hits;
  }

  [[nodiscard]] double from_hits(std::int64_t hits) const {
    const auto right = static_cast<double>(hits);
    const auto wrong = static_cast<double>(total_ - hits);
    ScoreSum product;
    if (noise_) {
      product.add(right, 1 - *noise_ + *noise_ / classes_);
      product.add(wrong, *noise_ / classes_);
    } else {
      product.add_unknown_rate(wrong, right);
      product.add(wrong, 1 / (classes_ - 1));
    }
    return product.score();
  }

  std::optional<double> noise_;
  double classes_;
  std::int64_t total_;
  std::vector<Label> labels_;
};

class Gaussian final : public Likelihood {
 public:
  explicit Gaussian(const LikelihoodInputs& inputs)
      : total_(static_cast<double>(inputs.observations.size())),
        known_(inputs.parameters[0].has_value()),
        unit_(inputs.parameters[0].value_or(kSmallSpread * inputs.scale.spread)) {
    std::vector<Target> targets(inputs.rows.size());
    for (const Observation& seen : inputs.observations) {
      Target& target = targets[seen.row];
      const double gap = seen.label - target.mean;
      target.object = seen.row;
      target.mean += gap / ++target.count;
      within_ += gap / unit_ * ((seen.label - target.mean) / unit_);
    }
    std::ranges::copy_if(targets, std::back_inserter(targets_),
                         [](const Target& target) { return target.count > 0; });
    constant_ = -total_ * (std::log(unit_) + std::log(2 * std::numbers::pi) / 2);
    if (!known_) constant_ += log_gamma(1 + total_ / 2);
    ceiling = with_slack(from_squares(within_, 0));
    work = cost::kGaussian(targets_.size());
  }

  [[nodiscard]] double score(const Outputs& outputs, double /*floor*/) const override {
    const auto [squares, undefined] = residuals_of(outputs);
    return from_squares(squares, undefined);
  }

  /// The mean of the root of an inverse-gamma variance.
  [[nodiscard]] RuleNoise learn_noise(const Outputs& outputs) const override {
    const double shape = 1 + total_ / 2;
    const double root = unit_ * std::sqrt(1 + residuals_of(outputs).first / 2);
    return {.parameters = {root * std::exp(log_gamma(shape - 0.5) - log_gamma(shape))}};
  }

 private:
  struct Target {
    std::uint32_t object = 0;
    double count = 0;
    double mean = 0;
  };

  /// The sum of their squares, and how many labels have none.
  [[nodiscard]] std::pair<double, double> residuals_of(const Outputs& outputs) const {
    const double precision = 1 / unit_;
    double squares = within_;
    double undefined = 0;
    for (const Target& target : targets_) {
      const double gap = (outputs.cells[target.object] - target.mean) * precision;
      if (std::isnan(gap)) {
        undefined += target.count;
      } else {
        squares += target.count * gap * gap;
      }
    }
    return {squares, undefined};
  }

  /// From the sum of squared residuals, in units of `unit_`.
  [[nodiscard]] double from_squares(double squares, double undefined) const {
    ScoreSum product;
    product.add(undefined, 0);
    product.add_log(constant_ -
                    (known_ ? squares / 2 : (1 + total_ / 2) * std::log1p(squares / 2)));
    return product.score();
  }

  double total_;
  bool known_;
  /// The standard deviation, or the scale of its prior.
  double unit_;
  double within_ = 0;
  double constant_ = 0;
  std::vector<Target> targets_;
};

template <class Made>
std::unique_ptr<Likelihood> make(const LikelihoodInputs& inputs) {
  return std::make_unique<Made>(inputs);
}

}  // namespace

void ScoreSum::add_unknown_rate(double noisy, double clean) {
  if (noisy + clean == 0) return;
  log_ += std::log(kCleanCount) + log_gamma(1 + noisy) + log_gamma(kCleanCount + clean) -
          log_gamma(1 + kCleanCount + noisy + clean);
}

double mean_unknown_rate(double noisy, double clean) {
  return (1 + noisy) / (1 + kCleanCount + noisy + clean);
}

void add_valued_likelihoods(Registry& registry) {
  registry.add_likelihood(
      {"exact_match",
       {{"noise", 0.05, 0, 1, true}},
       {Kind::integer, Kind::real, Kind::text},
       &class_output(),
       [](const LikelihoodInputs& inputs) {
         return (inputs.rule.depth > 0 ? match_lists : make<ExactMatch>)(inputs);
       },
       Scope::labelled,
       [](auto noise, std::size_t classes) {
         return random_labels(*noise[0], static_cast<double>(classes));
       },
       [](auto noise, std::size_t classes) {
         const LabelNoise label = random_labels(*noise[0], static_cast<double>(classes));
         return LabelOdds{std::log1p(label.gain / label.base)};
       },
       true});
  registry.add_likelihood({"gaussian",
                           {{"sd", 1, 1e-100, 1e100, true}},
                           {Kind::integer, Kind::real},
                           &number_output(),
                           make<Gaussian>});
}

}  // namespace gramarye

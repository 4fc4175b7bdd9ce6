// The learners that hold no rule. Similarity falls as exp(-sum of c * distance) over the features,
// where unlike categories are 1 apart, as are the ends of a numeric feature's range.
#include <algorithm>
#include <cmath>

#include "core/log_sum.hpp"
#include "fitting/learner.hpp"

namespace gramarye {
namespace {

/// With more features than this, they share one sensitivity.
constexpr std::size_t kMostSensitivities = 12;
constexpr double kMostSensitive = 50;

double scaled(const Feature& feature, std::uint32_t code) {
  const double range = feature.numbers.back() - feature.numbers.front();
  return range > 0 ? (feature.numbers[code] - feature.numbers.front()) / range : 0;
}

double distance(const Feature& feature, std::uint32_t a, std::uint32_t b) {
  if (a == kMissing || b == kMissing) return 0;
  if (feature.categorical) return a == b ? 0 : 1;
  return std::abs(scaled(feature, a) - scaled(feature, b));
}

/// How often each object has been seen with one label.
using Memory = std::vector<double>;
using LogSimilarity = double (*)(const Objects&, const Memory&, std::uint32_t object,
                                 std::span<const double> sensitivities);

double to_exemplars(const Objects& objects, const Memory& memory, std::uint32_t object,
                    std::span<const double> sensitivities) {
  LogSum sum;
  for (std::size_t other = 0; other < memory.size(); ++other) {
    if (memory[other] == 0) continue;
    double apart = 0;
    for (std::size_t i = 0; i < objects.features.size(); ++i) {
      const Feature& feature = objects.features[i];
      apart += sensitivities[i] * distance(feature, feature.codes[object], feature.codes[other]);
    }
    sum.add(std::log(memory[other]) - apart);
  }
  return sum.log();
}

/// The prototype has the mean of a numeric feature, and the frequencies of a categorical one.
double to_prototype(const Objects& objects, const Memory& memory, std::uint32_t object,
                    std::span<const double> sensitivities) {
  if (std::ranges::max(memory) == 0) return kLogZero;
  double apart = 0;
  for (std::size_t i = 0; i < objects.features.size(); ++i) {
    const Feature& feature = objects.features[i];
    const std::uint32_t own = feature.codes[object];
    double gap = 0;
    double count = 0;
    for (std::size_t other = 0; other < memory.size() && own != kMissing; ++other) {
      const std::uint32_t code = feature.codes[other];
      if (code == kMissing) continue;
      gap += memory[other] * (feature.categorical ? distance(feature, own, code)
                                                  : scaled(feature, own) - scaled(feature, code));
      count += memory[other];
    }
    if (count > 0) apart += sensitivities[i] * std::abs(gap) / count;
  }
  return -apart;
}

class SimilarityLearner final : public Learner {
 public:
  SimilarityLearner(const Experiment& experiment, LogSimilarity similarity)
      : experiment_(experiment),
        features_(experiment.problem.data.rows.objects.features),
        similarity_(similarity) {}

  [[nodiscard]] std::vector<FitParameter> parameters() const override {
    if (features_.size() > kMostSensitivities) return {{"c", 1, 0, kMostSensitive, true}};
    std::vector<FitParameter> parameters;
    parameters.reserve(features_.size());
    for (const Feature& feature : features_) {
      parameters.push_back({"c_" + feature.name, 1, 0, kMostSensitive, true});
    }
    return parameters;
  }

  [[nodiscard]] Beliefs believe(const Answers& answers, const Guess& guess, bool /*disagreements*/,
                                const Share& /*share*/) const override {
    std::vector<double> sensitivities = guess.values;
    if (features_.size() > kMostSensitivities)
      sensitivities.assign(features_.size(), guess.values[0]);
    Beliefs beliefs;
    std::array<Memory, 2> memories;
    std::uint32_t current = kMissing;
    std::size_t next = 0;
    for (const Moment& moment : answers.moments) {
      const Episode& episode = experiment_.episodes[moment.episode];
      const Objects& objects = experiment_.designs[episode.design]->objects;
      if (std::exchange(current, moment.episode) != moment.episode) {
        memories.fill(Memory(objects.rows));
        next = 0;
      }
      for (; next < episode.examples.size() && episode.examples[next].trial < moment.trials;
           ++next) {
        ++memories[episode.examples[next].label != 0 ? 1 : 0][episode.examples[next].row];
      }
      for (const Response& response : answers.of(moment)) {
        const double outside = similarity_(objects, memories[0], response.object, sensitivities);
        const double inside = similarity_(objects, memories[1], response.object, sensitivities);
        beliefs.inside.push_back(outside == inside ? 0.5 : 1 / (1 + std::exp(outside - inside)));
      }
    }
    return beliefs;
  }

 private:
  const Experiment& experiment_;
  const std::vector<Feature>& features_;
  LogSimilarity similarity_;
};

}  // namespace

std::unique_ptr<Learner> make_exemplar_learner(const Experiment& experiment) {
  return std::make_unique<SimilarityLearner>(experiment, to_exemplars);
}

std::unique_ptr<Learner> make_prototype_learner(const Experiment& experiment) {
  return std::make_unique<SimilarityLearner>(experiment, to_prototype);
}

}  // namespace gramarye

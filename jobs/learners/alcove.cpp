// ALCOVE (Kruschke 1992): an exemplar network that learns from its errors, both what each exemplar
// predicts and which features to attend to. Distance is city-block, and similarity falls
// exponentially. There is a hidden node for each distinct object that an episode teaches.
#include <algorithm>
#include <map>

#include "core/matrix.hpp"
#include "grammar/vectors.hpp"
#include "jobs/learners/coordinates.hpp"
#include "jobs/learners/rivals.hpp"

namespace gramarye {
namespace {

/// Learning rates that are too high make the network diverge. It is kept finite, and fits badly.
constexpr double kLargestWeight = 1e6;

struct AlcoveParameters {
  double specificity = 0;
  double decisiveness = 0;
  double association_rate = 0;
  double attention_rate = 0;
};

class AlcoveNetwork {
 public:
  AlcoveNetwork(const Objects& objects, const Episode& episode, std::size_t classes,
                const AlcoveParameters& parameters)
      : objects_(objects),
        parameters_(parameters),
        attention_(objects.features.size(), 1 / static_cast<double>(objects.features.size())),
        outputs_(classes) {
    std::map<std::vector<std::uint32_t>, std::uint32_t> distinct;
    for (const Observation& example : episode.examples) {
      const auto code = [&](const Feature& feature) { return feature.codes[example.row]; };
      distinct.try_emplace(transformed(objects.features, code), example.row);
    }
    for (const auto& [codes, row] : distinct) nodes_.push_back(coordinates(objects, row));
    distances_ = nodes_;
    activations_.resize(nodes_.size());
    weights_.assign(classes, activations_);
  }

  void add_chances(std::uint32_t object, std::vector<double>& chances) {
    activate(object);
    for (const double output : outputs_) chances.push_back(parameters_.decisiveness * output);
    normalise_logs(std::span(chances).last(outputs_.size()), kLogZero);
  }

  void learn(const Observation& example) {
    activate(example.row);
    active_.reset();
    // The teacher is "humble": an output beyond its target is no error.
    std::vector<double>& errors = outputs_;
    for (std::size_t label = 0; label < errors.size(); ++label) {
      const double output = outputs_[label];
      errors[label] = static_cast<double>(label) == example.label ? std::max(0.0, 1 - output)
                                                                  : std::min(0.0, -1 - output);
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      double error = 0;
      for (std::size_t label = 0; label < errors.size(); ++label) {
        double& weight = weights_[label][node];
        error += errors[label] * weight;
        weight += parameters_.association_rate * errors[label] * activations_[node];
        weight = std::clamp(weight, -kLargestWeight, kLargestWeight);
      }
      const double step =
          parameters_.attention_rate * parameters_.specificity * error * activations_[node];
      for (std::size_t i = 0; i < attention_.size(); ++i)
        attention_[i] -= step * distances_[node][i];
    }
    for (double& attention : attention_) attention = std::clamp(attention, 0.0, kLargestWeight);
  }

 private:
  void activate(std::uint32_t object) {
    // Beyond this a node is as good as silent, and arithmetic on its activation would be slow.
    constexpr double kFarthest = 100;
    if (std::exchange(active_, object) == object) return;
    const std::vector<double> point = coordinates(objects_, object);
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      std::ranges::transform(point, nodes_[node], distances_[node].begin(), distance_between);
      const double apart = parameters_.specificity * dot(attention_, distances_[node]);
      activations_[node] = apart < kFarthest ? std::exp(-apart) : 0;
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = dot(weights_[i], activations_);
  }

  const Objects& objects_;
  AlcoveParameters parameters_;
  Matrix nodes_;
  std::vector<double> attention_;
  /// By class, then by node.
  Matrix weights_;
  /// The rest are of this object.
  std::optional<std::uint32_t> active_;
  Matrix distances_;
  std::vector<double> activations_;
  std::vector<double> outputs_;
};

class AlcoveLearner final : public Learner {
 public:
  explicit AlcoveLearner(const Experiment& experiment) : experiment_(experiment) {}

  [[nodiscard]] std::string_view name() const override { return "alcove"; }

  /// The values are Kruschke's for the six types of Shepard, Hovland & Jenkins.
  [[nodiscard]] std::vector<FitParameter> parameters() const override {
    return {{"c", 6.5, 0, 50, true},
            {"phi", 2, 0, 20, true},
            {"lambda_w", 0.03, 0, 1, true},
            {"lambda_a", 0.0033, 0, 1, true}};
  }

  [[nodiscard]] Beliefs believe(const Answers& answers, const Parameters& parameters,
                                bool /*disagreements*/, const Scheduler& scheduler) const override {
    const std::vector<double>& values = parameters.values;
    const auto believe_one = [&](std::span<const ResponseBlock> blocks) {
      const Episode& episode = experiment_.episodes[blocks[0].episode];
      AlcoveNetwork network(experiment_.designs[episode.design], episode, answers.classes,
                            {values[0], values[1], values[2], values[3]});
      std::vector<double> chances;
      auto next = episode.examples.begin();
      for (const ResponseBlock& block : blocks) {
        scheduler.heed_interrupt();
        while (next != episode.examples.end() && next->trial < block.trials) network.learn(*next++);
        for (const Response& response : answers.of(block)) {
          network.add_chances(response.object, chances);
        }
      }
      return chances;
    };
    return believe_by_episode(answers, scheduler, believe_one);
  }

 private:
  const Experiment& experiment_;
};

}  // namespace

std::unique_ptr<Learner> make_alcove_learner(const Experiment& experiment) {
  return std::make_unique<AlcoveLearner>(experiment);
}

}  // namespace gramarye

// The exemplar and prototype models. Similarity falls as exp(-sum of c * distance) over the
// features, where unlike categories are 1 apart, as are the ends of a numeric feature's range. An
// object's similarity to one class is set against that to the others or, if a learner is only ever
// shown one class, against a fitted criterion.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/log_sum.hpp"
#include "grammar/vectors.hpp"
#include "jobs/learners/coordinates.hpp"
#include "jobs/learners/rivals.hpp"

namespace gramarye {
namespace {

/// With more features than this, they share one sensitivity.
constexpr std::size_t kMostSensitivities = 12;
constexpr double kMostSensitive = 50;

using Vector = std::span<const double>;

/// The two kinds of memory for the examples of one class. Each gives the log of an object's
/// similarity to it, and puts minus the slope of that in each sensitivity into any `distances`.
class Exemplars {
 public:
  explicit Exemplars(const Objects& /*objects*/) {}

  void add(std::uint32_t object, Vector point) {
    const auto [entry, fresh] = index_.try_emplace(object, counts_.size());
    if (fresh) counts_.push_back(0);
    if (fresh) append(points_, point);
    ++counts_[entry->second];
  }

  double log_similarity(Vector point, Vector sensitivities, std::span<double> distances) const {
    const auto distance = [&](std::size_t exemplar, std::size_t feature) {
      return distance_between(point[feature], points_[exemplar * point.size() + feature]);
    };
    std::vector<double> apart(counts_.size());
    for (std::size_t k = 0; k < apart.size(); ++k) {
      for (std::size_t i = 0; i < point.size(); ++i) apart[k] += sensitivities[i] * distance(k, i);
    }
    const double nearest = std::ranges::min(apart);
    double total = 0;
    for (std::size_t k = 0; k < apart.size(); ++k) {
      const double weight = counts_[k] * std::exp(nearest - apart[k]);
      total += weight;
      for (std::size_t i = 0; i < distances.size(); ++i) distances[i] += weight * distance(k, i);
    }
    for (double& sum : distances) sum /= total;
    return std::log(total) - nearest;
  }

 private:
  std::map<std::uint32_t, std::size_t> index_;
  std::vector<double> counts_;
  std::vector<double> points_;
};

/// It has the mean of a numeric feature, and the frequencies of a categorical one.
class Prototype {
 public:
  explicit Prototype(const Objects& objects) {
    for (const Feature& feature : objects.features) features_.push_back({feature.categorical});
  }

  void add(std::uint32_t /*object*/, Vector point) {
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (std::isnan(point[i])) continue;
      Summary& feature = features_[i];
      ++feature.count;
      feature.sum += point[i];
      if (feature.categorical) ++feature.frequencies[point[i]];
    }
  }

  double log_similarity(Vector point, Vector sensitivities, std::span<double> distances) const {
    double apart = 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      const Summary& feature = features_[i];
      if (std::isnan(point[i]) || feature.count == 0) continue;
      const auto same = feature.frequencies.find(point[i]);
      const double distance =
          feature.categorical
              ? 1 - (same == feature.frequencies.end() ? 0 : same->second) / feature.count
              : std::abs(point[i] - feature.sum / feature.count);
      apart += sensitivities[i] * distance;
      if (!distances.empty()) distances[i] = distance;
    }
    return -apart;
  }

 private:
  struct Summary {
    bool categorical = false;
    double count = 0;
    double sum = 0;
    std::map<double, double> frequencies;
  };
  std::vector<Summary> features_;
};

bool shows_one_class(const Episode& episode) {
  return !episode.examples.empty() &&
         std::ranges::count(episode.examples, episode.examples[0].label, &Observation::label) ==
             std::ssize(episode.examples);
}

template <class Memory>
class SimilarityLearner final : public Learner {
 public:
  SimilarityLearner(std::string_view name, const Experiment& experiment)
      : name_(name),
        experiment_(experiment),
        features_(experiment.problem.data.rows.objects.features),
        shared_(features_.size() > kMostSensitivities),
        has_criterion_(std::ranges::any_of(experiment.episodes, shows_one_class)) {}

  [[nodiscard]] std::string_view name() const override { return name_; }

  [[nodiscard]] std::vector<FitParameter> parameters() const override {
    std::vector<FitParameter> parameters;
    parameters.reserve(features_.size() + 1);
    for (std::size_t i = 0; i < (shared_ ? 1 : features_.size()); ++i) {
      parameters.push_back({shared_ ? "c" : "c_" + features_[i].name, 1, 0, kMostSensitive, true});
    }
    if (has_criterion_) parameters.push_back({"criterion", 0.5, 1e-6, 100, true});
    return parameters;
  }

  [[nodiscard]] Beliefs believe(const Answers& answers, const Parameters& parameters,
                                bool /*disagreements*/, const Scheduler& scheduler) const override {
    Beliefs beliefs;
    judge(answers, parameters, false, scheduler,
          [&](Vector chances, Vector /*log_slopes*/) { append(beliefs.chances, chances); });
    return beliefs;
  }

  [[nodiscard]] std::vector<double> parameter_slopes(const Answers& answers,
                                                     const Parameters& parameters,
                                                     const Beliefs& slopes,
                                                     const Scheduler& scheduler) const override {
    std::vector<double> sums(parameters.values.size());
    auto by_chance = slopes.chances.begin();
    judge(answers, parameters, true, scheduler, [&](Vector chances, Vector log_slopes) {
      const double mean = std::inner_product(chances.begin(), chances.end(), by_chance, 0.0);
      for (std::size_t label = 0; label < chances.size(); ++label) {
        const double by_log = chances[label] * (*by_chance++ - mean);
        for (std::size_t i = 0; i < sums.size(); ++i) {
          sums[i] += by_log * log_slopes[label * sums.size() + i];
        }
      }
    });
    return sums;
  }

 private:
  /// Visits each response with the belief that its object is in each class and, if asked, the slope
  /// of the log of its similarity to each class in each parameter.
  template <class Visit>
  void judge(const Answers& answers, const Parameters& parameters, bool with_slopes,
             const Scheduler& scheduler, const Visit& visit) const {
    std::vector<double> sensitivities(features_.size());
    for (std::size_t i = 0; i < features_.size(); ++i)
      sensitivities[i] = parameters.values[index(i)];
    std::vector<double> distances(with_slopes ? features_.size() : 0);
    const std::size_t count = parameters.values.size();
    std::vector<double> slopes(answers.classes * count);
    std::vector<double> chances(answers.classes);
    std::vector<std::optional<Memory>> memories;
    const Episode* current = nullptr;
    std::size_t next = 0;
    bool one_class = false;
    for (const ResponseBlock& block : answers.blocks) {
      const Episode& episode = experiment_.episodes[block.episode];
      const Objects& objects = experiment_.designs[episode.design];
      if (std::exchange(current, &episode) != &episode) {
        memories.assign(answers.classes, std::nullopt);
        next = 0;
        one_class = shows_one_class(episode);
      }
      for (; next < episode.examples.size() && episode.examples[next].trial < block.trials;
           ++next) {
        const Observation& example = episode.examples[next];
        std::optional<Memory>& memory = memories[static_cast<std::size_t>(example.label)];
        if (!memory) memory.emplace(objects);
        memory->add(example.row, coordinates(objects, example.row));
      }
      for (const Response& response : answers.of(block)) {
        scheduler.heed_interrupt();
        const std::vector<double> point = coordinates(objects, response.object);
        std::ranges::fill(slopes, 0);
        for (std::size_t label = 0; label < answers.classes; ++label) {
          const std::span<double> own = std::span(slopes).subspan(label * count, count);
          if (memories[label]) {
            std::ranges::fill(distances, 0);
            chances[label] = memories[label]->log_similarity(point, sensitivities, distances);
            for (std::size_t i = 0; i < distances.size(); ++i) own[index(i)] -= distances[i];
          } else if (one_class && next > 0) {
            chances[label] = std::log(parameters.values.back());
            own.back() = 1 / parameters.values.back();
          } else {
            chances[label] = next > 0 ? kLogZero : 0;
          }
        }
        normalise_logs(chances, kLogZero);
        visit(chances, slopes);
      }
    }
  }

  /// Of a feature's sensitivity.
  [[nodiscard]] std::size_t index(std::size_t feature) const { return shared_ ? 0 : feature; }

  std::string_view name_;
  const Experiment& experiment_;
  const std::vector<Feature>& features_;
  bool shared_;
  bool has_criterion_;
};

}  // namespace

std::unique_ptr<Learner> make_exemplar_learner(const Experiment& experiment) {
  return std::make_unique<SimilarityLearner<Exemplars>>("exemplar", experiment);
}

std::unique_ptr<Learner> make_prototype_learner(const Experiment& experiment) {
  return std::make_unique<SimilarityLearner<Prototype>>("prototype", experiment);
}

}  // namespace gramarye

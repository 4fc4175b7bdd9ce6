// The seam between a model of learning and the fitting of it. A learner says what it believes at
// each block; a choice rule turns that into responses.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/exec/scheduler.hpp"
#include "core/random.hpp"
#include "jobs/experiment/answers.hpp"
#include "jobs/learners/parameter.hpp"
#include "jobs/reweighting/pool_checks.hpp"

namespace gramarye {

inline constexpr int kRefreshRounds = 3;

/// A value for everything that a learner has to fit.
struct Parameters {
  /// As Learner::parameters.
  std::vector<double> values;
  /// As Learner::weights.
  std::vector<double> log_factors;

  bool operator==(const Parameters&) const = default;
};

struct Beliefs {
  /// For each response in turn, the probability that its object is in each class.
  std::vector<double> chances;
  /// If asked for, and if the learner holds rules: for each block, the probability of holding one
  /// that disagrees with 0, 1, 2, ... of its responses.
  std::vector<std::vector<double>> disagreements;
};

/// Responses, and the parameters under which a learner is to predict them.
struct Task {
  const Answers* answers = nullptr;
  Parameters parameters;
};

class Learner {
 public:
  virtual ~Learner() = default;

  /// As in --baselines; empty for the learner that a grammar describes.
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// With the values to start from.
  [[nodiscard]] virtual std::vector<FitParameter> parameters() const = 0;
  /// How many factors of a grammar's weights it fits.
  [[nodiscard]] virtual std::size_t weights() const { return 0; }

  [[nodiscard]] virtual Beliefs believe(const Answers& answers, const Parameters& parameters,
                                        bool disagreements, const Scheduler& scheduler) const = 0;

  /// Whether a person's earlier responses tell what it now believes. It then needs their noise,
  /// which is its own parameter, and its beliefs are the probabilities of the responses themselves.
  [[nodiscard]] virtual bool follows_responses() const { return false; }
  /// If so: the class that one simulated person chooses at each question.
  [[nodiscard]] virtual std::vector<std::uint32_t> simulate(const Answers& /*questions*/,
                                                            const Parameters& /*parameters*/,
                                                            Random& /*random*/) const {
    return {};
  }

  /// The slope of a function of the beliefs in each parameter, given its slope in each belief.
  /// Empty if the learner cannot say, and the search must take differences.
  [[nodiscard]] virtual std::vector<double> parameter_slopes(const Answers& /*answers*/,
                                                             const Parameters& /*parameters*/,
                                                             const Beliefs& /*slopes*/,
                                                             const Scheduler& /*scheduler*/) const {
    return {};
  }

  /// The same in each log factor.
  [[nodiscard]] virtual std::vector<double> weight_slopes(const Answers& /*answers*/,
                                                          const Parameters& /*parameters*/,
                                                          const Beliefs& /*slopes*/,
                                                          const Scheduler& /*scheduler*/) const {
    return {};
  }

  /// Makes its beliefs in these tasks more accurate if they need it, and says whether it did.
  virtual bool refresh(std::span<const Task> /*tasks*/, const Scheduler& /*scheduler*/) {
    return false;
  }

  /// Refreshing is limited, since some posteriors are beyond any number of short runs. This starts
  /// the count again, for a new fit.
  virtual void begin_fit() {}

  /// How many posteriors its beliefs rest on that were sampled.
  [[nodiscard]] virtual std::size_t sampled_runs() const { return 0; }

  /// Of the beliefs in each block that has responses; empty if nothing is sampled. Throws
  /// InputError if no rule was found that allows a block's examples.
  [[nodiscard]] virtual std::vector<Reliability> reliability(const Answers& /*answers*/,
                                                             const Parameters& /*parameters*/,
                                                             const Scheduler& /*scheduler*/) const {
    return {};
  }

  /// Learners whose beliefs differ from this one's as they might with other seeds. None if its
  /// beliefs are exact.
  [[nodiscard]] virtual std::vector<std::unique_ptr<const Learner>> replicates(
      const Answers& /*answers*/, const Parameters& /*parameters*/,
      const Scheduler& /*scheduler*/) const {
    return {};
  }

  /// Refreshes until there is no need, or a few times. Says whether there was any need.
  bool prepare(std::span<const Task> tasks, Scheduler scheduler);
  void prepare(const Answers& answers, const Parameters& parameters, Scheduler scheduler) {
    prepare({{Task{&answers, parameters}}}, std::move(scheduler));
  }
};

/// Shares out the episodes that have responses. `chances_of` gets the blocks of one.
Beliefs believe_by_episode(
    const Answers& answers, const Scheduler& scheduler,
    const std::function<std::vector<double>(std::span<const ResponseBlock>)>& chances_of);

}  // namespace gramarye

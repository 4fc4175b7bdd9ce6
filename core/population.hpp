// One population of particles, carried from the prior to the posterior. The data enter in lessons:
// all at once, or trial by trial. Each lesson is phased in by tempering from the one before.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/bridge.hpp"
#include "core/mixture.hpp"
#include "core/prior_sampler.hpp"
#include "core/problem.hpp"

namespace gramarye::core {

inline constexpr int kMovesPerStage = 48;

/// For each lesson, the shares of it at which particles are resampled and moved. A pilot population
/// chooses them and the others follow, since adapting as they go would bias their evidence.
using Schedule = std::vector<std::vector<double>>;

class Population {
 public:
  Population(const Problem& problem, const Sites& sites, const Mixture& mixture,
             std::uint64_t stream);

  /// `lessons` are the numbers of trials seen after each, ascending; `learnt` is called after each.
  /// An empty schedule is filled in. Once the run is halted it skips its moves and soon returns.
  void run(std::size_t size, std::span<const std::size_t> lessons, Schedule& schedule,
           const std::function<void(std::size_t)>& learnt);

  /// Weights are scaled so that their mean is an unbiased estimate of the evidence so far.
  [[nodiscard]] std::span<const Particle> particles() const { return particles_; }
  [[nodiscard]] Evaluator& evaluator() { return bridge_; }
  [[nodiscard]] Random& random() { return kernel_.random; }
  [[nodiscard]] std::uint64_t prior_attempts() const { return sampler_.attempts; }
  [[nodiscard]] std::uint64_t work() const { return kernel_.work() + sampler_.work; }

 private:
  void learn(std::vector<double>& shares, bool adapt, bool alone);
  [[nodiscard]] double effective_share(double step) const;
  [[nodiscard]] double next_share() const;
  void reweight(double share);
  void resample();
  void move();

  const Problem& problem_;
  const Mixture& mixture_;
  PriorSampler sampler_;
  Bridge bridge_;
  Kernel kernel_;
  Walker walker_;
  std::vector<Particle> particles_;
};

}  // namespace gramarye::core

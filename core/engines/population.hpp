// One population of particles, carried from the prior to the posterior. The data enter in batches:
// all at once, or trial by trial. Each batch is phased in by tempering from the one before.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/engines/bridge.hpp"
#include "core/moves/mixture.hpp"
#include "core/prior_sampler.hpp"
#include "core/problem.hpp"

namespace gramarye::core {

inline constexpr int kMovesPerStage = 48;

/// For each batch of data, the shares of it at which particles are resampled and moved. A pilot
/// population chooses them and the others follow, since adapting as they go would bias their
/// evidence.
using Schedule = std::vector<std::vector<double>>;

class Population {
 public:
  Population(const Problem& problem, const Sites& sites, const Mixture& mixture,
             std::uint64_t stream);

  /// `data_batches` are the numbers of trials seen after each batch, ascending, and `after_batch`
  /// is called after each. An empty schedule makes this the pilot, which fills it in. Returns false
  /// if the run was halted before the last batch was taken in. A halted pilot skips its moves but
  /// always takes in its first batch, so that there is something to report.
  bool run(std::size_t size, std::span<const std::size_t> data_batches, Schedule& schedule,
           const std::function<void(std::size_t)>& after_batch);

  /// Whether to abandon the batch of data in hand. It also shows progress, so ask often.
  bool must_stop();

  /// Weights are scaled so that their mean is an unbiased estimate of the evidence so far.
  [[nodiscard]] std::span<const Particle> particles() const { return particles_; }
  [[nodiscard]] Evaluator& evaluator() { return bridge_; }
  [[nodiscard]] Random& random() { return kernel_.random; }
  [[nodiscard]] std::uint64_t prior_attempts() const { return sampler_.attempts; }
  [[nodiscard]] std::uint64_t work() const { return kernel_.work() + sampler_.work; }

 private:
  void temper_batch(std::vector<double>& shares, bool only_batch);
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
  bool pilot_ = false;
  std::size_t data_batch_ = 0;
  /// The work that had been done when progress was last shown, and when a halt was first seen.
  std::uint64_t polled_at_ = 0;
  std::optional<std::uint64_t> halted_at_;
};

}  // namespace gramarye::core

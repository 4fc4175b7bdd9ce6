// Independent Markov chains run side by side in rounds. Decisions are taken only between rounds,
// from counts, which is why the number of threads cannot change a result.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/problem.hpp"
#include "core/record.hpp"

namespace gramarye::core {

/// Aligned so that two chains never share a cache line.
class alignas(128) Chain {
 public:
  Chain(const Problem& problem, const Sites& sites, std::uint64_t stream)
      : evaluator_(problem.evaluator()),
        kernel_(sites, *evaluator_, Random(problem.settings.seed, stream)) {}
  virtual ~Chain() = default;

  virtual void advance(std::uint64_t steps) = 0;
  /// The steps in which every walker gets a turn.
  [[nodiscard]] virtual std::uint64_t sweep_length() const { return 1; }
  /// The walker that samples the posterior.
  [[nodiscard]] virtual const Walker& walker() const = 0;
  /// Log importance weights of the present state, whose means are wanted.
  virtual std::span<const double> log_weights() { return {}; }

  [[nodiscard]] Kernel& kernel() { return kernel_; }

  std::uint64_t proposed = 0;
  std::uint64_t accepted = 0;

 private:
  std::unique_ptr<Evaluator> evaluator_;
  Kernel kernel_;
};

class Ensemble {
 public:
  /// The chains must outlive it.
  Ensemble(const Problem& problem, std::span<Chain* const> chains);

  /// Runs each chain for this many more steps, or as many as --steps or the budget leave.
  void run(std::uint64_t steps);
  /// Ends a warm-up: forgets what was recorded, anchors on the best trees, and starts recording.
  void start_sampling();
  /// Stops recording all but the best trees.
  void pause();

  /// Why no more may be run, if so.
  [[nodiscard]] std::optional<Stop> spent() const;
  /// The share of --steps, or else of the budget, that is used.
  [[nodiscard]] double used() const;
  /// Steps of each chain so far, in all and since sampling started.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] std::uint64_t sampled_steps() const { return steps_ - sampling_from_; }
  /// How many more steps to run before looking again, given the ratio of the standard error to the
  /// one wanted. Also reports progress.
  std::uint64_t next_round(double error_ratio);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::span<Chain* const> chains() const { return chains_; }
  [[nodiscard]] const Record& record(std::size_t chain) const { return seats_[chain].record; }
  [[nodiscard]] const Anchors& anchors() const { return anchors_; }
  [[nodiscard]] std::uint64_t total_steps() const;
  /// The best trees of all chains, with their visits.
  [[nodiscard]] std::vector<WeightedTree> best(std::size_t count) const;

 private:
  struct alignas(128) Seat {
    Record record;
    std::uint64_t steps = 0;
    std::uint64_t until_visit = 1;
  };

  bool run_slice(std::size_t chain, std::uint64_t goal, std::uint64_t most_steps);
  void choose_stride();
  [[nodiscard]] double work() const;

  const Problem& problem_;
  std::vector<Chain*> chains_;
  std::vector<Seat> seats_;
  Anchors anchors_;
  std::uint64_t steps_ = 0;
  std::uint64_t sampling_from_ = 0;
  /// Steps between recorded visits.
  std::uint64_t stride_ = 1;
  /// Of all chains together, in the last round.
  double work_per_step_ = 0;
};

}  // namespace gramarye::core

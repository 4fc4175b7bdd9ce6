// Independent Markov chains run side by side in rounds. Decisions are taken only between rounds,
// from counts, which is why the number of threads cannot change a result.
//
// A long round is cut into segments, at whose ends a run can be checkpointed. An evaluator's caches
// affect its count of work, and so those decisions, but are not saved. So every run, checkpointed
// or not, gives its chains new evaluators there.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "core/engines/engines.hpp"
#include "core/summaries/chain_record.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {

/// Aligned so that two chains never share a cache line.
class alignas(128) Chain {
 public:
  Chain(const Problem& problem, const Sites& sites, std::uint64_t stream, bool afresh = false);
  virtual ~Chain() = default;

  virtual void advance(std::uint64_t steps) = 0;
  /// The steps in which every walker gets a turn.
  [[nodiscard]] virtual std::uint64_t sweep_length() const { return 1; }
  /// Its present sample of the posterior.
  [[nodiscard]] virtual ScoredTree state() const = 0;
  /// Log importance weights of the present state, whose means are wanted.
  virtual std::span<const double> log_weights() { return {}; }

  /// Save and restore the state that a derived class adds.
  [[nodiscard]] virtual std::string pack() const = 0;
  virtual void unpack(std::string_view bytes) = 0;

  [[nodiscard]] Kernel& kernel() { return kernel_; }
  [[nodiscard]] std::uint64_t work() const { return kernel_.work(); }
  void renew_evaluator(const Problem& problem);

  /// If so, no step is like the one before, and every one is worth recording.
  const bool draws_afresh;
  std::uint64_t proposed = 0;
  std::uint64_t accepted = 0;

  // The Ensemble keeps these up to date.
  ChainRecord record;
  std::uint64_t steps_done = 0;
  std::uint64_t until_visit = 1;
  /// The chain's work when its segment began.
  std::uint64_t segment_start = 0;
  /// The work of adding up one tree's statistics.
  std::uint64_t statistics_work = 0;

 private:
  std::unique_ptr<Evaluator> evaluator_;
  Kernel kernel_;
};

/// As many chains of one kind as the settings ask for, each with its own random stream.
template <class Kind, class... More>
std::deque<Kind> make_chains(const Problem& problem, const Sites& sites, const More&... more) {
  std::deque<Kind> chains;
  while (chains.size() < problem.settings.chains.value_or(kDefaultChains)) {
    chains.emplace_back(problem, sites, chains.size(), more...);
  }
  return chains;
}

class Ensemble {
 public:
  /// The chains must outlive it.
  template <class Kind>
  Ensemble(const Problem& problem, std::deque<Kind>& chains)
      : problem_(problem),
        chains_(transformed(chains, [](Chain& chain) { return &chain; })),
        checkpoint_slot_(problem.workers.checkpoint_slot()) {}

  /// Makes the next round this many steps of each chain, or as many as the step limit or the budget
  /// leaves.
  void plan(std::uint64_t steps);
  /// Runs what is left of the round, if any. `state` gives the engine's own state, for a
  /// checkpoint.
  void run(const std::function<std::string()>& state);
  /// Restores the chains from a checkpoint, if there is one, and returns the engine's own saved
  /// state.
  std::optional<std::string> resume();
  /// Runs rounds, from any checkpoint on, for an engine whose only state is how many there have
  /// been. After each, `decide` gets that number, and plans the next or says why there is none.
  Stop run_rounds(const std::function<std::optional<Stop>(std::uint64_t)>& decide);
  /// Calls `action` for each chain, where that chain runs. Nothing else may use its evaluator.
  void for_each_chain(const std::function<void(std::size_t)>& action);
  /// Ends a warm-up: forgets what was recorded, makes the best trees the reference set, and starts
  /// recording.
  void start_sampling();
  /// Stops recording all but the best trees.
  void pause();

  /// Why no more may be run, if so.
  [[nodiscard]] std::optional<Stop> stop_reason() const;
  /// The share of the step limit, or else of the budget, that is used.
  [[nodiscard]] double used() const;
  /// Steps of each chain so far, in all and since sampling started.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] std::uint64_t sampled_steps() const { return steps_ - sampling_from_; }
  /// How many more steps to run before looking again, given the ratio of the standard error to the
  /// one wanted. Also reports progress.
  std::uint64_t next_round(double error_ratio);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::span<Chain* const> chains() const { return chains_; }
  [[nodiscard]] const ReferenceSet& reference() const { return reference_; }
  [[nodiscard]] std::uint64_t total_steps() const { return total_of(chains_, &Chain::steps_done); }
  /// The best trees of all chains, with their visits.
  [[nodiscard]] std::vector<WeightedTree> best(std::size_t count) const;

 private:
  struct Round {
    /// The steps of each chain; zero once the round is over.
    std::uint64_t steps = 0;
    std::uint64_t slice = 0;
    double work_before = 0;
  };

  /// All that a checkpoint holds besides the chains and the engine's own state.
  auto saved_state();
  std::string pack(std::size_t index);
  void unpack(std::size_t index, std::string_view bytes);
  void spread(const Workers::Slice& slice);

  bool run_slice(Chain& chain);
  [[nodiscard]] bool segment_is_over(const Chain& chain) const;
  void end_segment(const std::function<std::string()>& state);
  void index_reference();
  [[nodiscard]] bool spaces_visits() const;
  void choose_stride();
  [[nodiscard]] double work() const;

  const Problem& problem_;
  std::vector<Chain*> chains_;
  CheckpointSlot checkpoint_slot_;
  ReferenceSet reference_;
  Round round_;
  std::uint64_t steps_ = 0;
  std::uint64_t sampling_from_ = 0;
  /// Steps between recorded visits.
  std::uint64_t stride_ = 1;
  /// The work of one step of every chain, measured in the last round.
  double work_per_step_ = 0;
};

}  // namespace gramarye::core

// Non-reversible parallel tempering: a walker for each rung of a ladder, with swaps offered to the
// even and the odd pairs in turn so that trees sweep along it rather than diffuse. The bottom rung
// is drawn afresh from the prior, which is how heavy tails and far modes reach the posterior.
#pragma once

#include <tuple>
#include <vector>

#include "core/engines/ensemble.hpp"
#include "core/engines/ladder.hpp"
#include "core/engines/start_search.hpp"

namespace gramarye::core {

class TemperedChain final : public Chain {
 public:
  using Chain::Chain;

  /// Each new rung starts from the tree of the old rung at or above it. Clears `rejections`.
  void set_ladder(const Ladder& ladder, const Mixture& mixture);

  /// Puts these trees on the highest rungs, the last on top.
  void start_from(std::span<const StartTree> starts);

  void start_from(const Derivation& derivation) {
    kernel().start(rungs_.back().walker, derivation);
  }

  /// The steps in a sweep: a turn of several moves for each rung, ending in one round of swaps, a
  /// jump and, in a lexicon, the recombination of words.
  [[nodiscard]] std::uint64_t sweep_length() const override;

  void advance(std::uint64_t steps) override;
  [[nodiscard]] ScoredTree state() const override {
    return {rungs_.back().walker.tree(), rungs_.back().walker.score};
  }
  /// Each rung's importance weight for the next, whose means multiply to the evidence.
  std::span<const double> log_weights() override;

  /// `set_ladder` must have been called before `unpack`, since the mixture is not saved.
  [[nodiscard]] std::string pack() const override;
  void unpack(std::string_view bytes) override;

  /// For each neighbouring pair, the mean probability that a swap is rejected.
  [[nodiscard]] std::vector<double> rejections() const;

  /// Since the ladder was set.
  std::uint64_t round_trips = 0;
  std::uint64_t jumps = 0;
  std::uint64_t prior_draws = 0;
  std::uint64_t prior_draws_within_limit = 0;
  /// The trees from the search for starts that it was given, and others that the search met.
  std::vector<Derivation> start_trees;
  std::vector<Derivation> trees_near_starts;

 private:
  /// Which way a walker is travelling, for counting round trips: up once it has touched the bottom
  /// rung, and down once it has then touched the top.
  enum class Heading { none, up, down };

  struct Rung {
    Walker walker;
    Heading heading = Heading::none;
  };

  /// The state that is saved, apart from the rungs.
  static auto saved_state(auto& chain) {
    return std::tie(chain.round_trips, chain.prior_draws, chain.prior_draws_within_limit,
                    chain.ladder_, chain.turn_, chain.moves_in_turn_, chain.parity_,
                    chain.rejected_, chain.offered_, chain.start_trees, chain.trees_near_starts,
                    chain.jumps);
  }

  void swap_walkers();

  Ladder ladder_;
  const Mixture* mixture_ = nullptr;
  std::vector<Rung> rungs_;
  /// The rung whose turn it is, and the moves that it has had.
  std::size_t turn_ = 1;
  int moves_in_turn_ = 0;
  std::size_t parity_ = 0;
  std::vector<double> rejected_;
  std::vector<double> offered_;
  std::vector<double> log_weights_;
};

}  // namespace gramarye::core

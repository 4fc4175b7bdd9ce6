// The pools of an experiment's designs, and the runs of an engine that fill them.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/exec/scheduler.hpp"
#include "jobs/reweighting/pool.hpp"

namespace gramarye {

/// Reweighting makes many small runs, so each aims at this standard error unless told otherwise.
inline constexpr double kPoolTolerance = 0.01;

/// A posterior that its pool may estimate too roughly.
struct Shortfall {
  /// How many times its present draws it needs.
  double need = 0;
  std::uint32_t design = 0;
  Component component;
  std::uint32_t trials = 0;
  std::function<PosteriorRequest()> request;
  /// Equal for episodes that have the same examples in the same order.
  std::uint64_t order = 0;
};

/// A copy shares its pools until it samples again, so copies may go to different threads.
class Pools {
 public:
  /// Sums the prior wherever it can, once for all the designs that have the same objects. With
  /// `any_weights` the pools must also serve for other weights than the grammar's.
  Pools(const Experiment& experiment, const RunSettings& settings,
        std::vector<Component> components, bool any_weights, Scheduler scheduler);

  /// For each design of these episodes that has no pool yet, samples the prior, and posteriors
  /// after more and more of the examples of its first, under the grammar's own parameters.
  void begin_sampling(std::span<const Episode> episodes, Scheduler scheduler);

  /// Samples these posteriors too, except those of summed pools.
  std::vector<RunCheck> sample(std::span<const PosteriorRequest> wanted,
                               const Scheduler& scheduler);
  /// Says whether it sampled any.
  bool sample_if_time_allows(std::span<const PosteriorRequest> requests,
                             const Scheduler& scheduler);

  /// Chooses which posteriors to sample afresh: the neediest few for each design, at trials well
  /// apart, since each serves its neighbours too. Some posteriors are beyond any number of short
  /// runs, so a design gets at most `most` for each component, until the counts are reset.
  std::vector<PosteriorRequest> choose_top_ups(std::vector<Shortfall> shortfalls, std::size_t most);
  /// Halfway through their trials, people who met a design's examples in different orders have seen
  /// different ones. So each order that is served very badly gets runs of its own. Says
  /// whether there were any.
  bool top_up_orders(std::vector<Shortfall> shortfalls, const Scheduler& scheduler);
  void reset_top_ups() { top_ups_ = order_top_ups_ = {}; }

  /// One, the two categories, or one for each class.
  [[nodiscard]] std::span<const Component> components() const { return components_; }
  [[nodiscard]] std::uint32_t design_of(const PosteriorRequest& request) const {
    return static_cast<std::uint32_t>(request.objects - experiment_->designs.data());
  }
  [[nodiscard]] const Pool& operator[](std::uint32_t design) const { return *pools_.at(design); }
  /// The design whose pool, and so whose errors, this one has.
  [[nodiscard]] std::uint32_t owner(std::uint32_t design) const {
    return (*this)[design].summed() ? experiment_->first_alike[design] : design;
  }
  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] std::uint64_t seed() const { return settings_.seed; }
  /// Below this effective size, a posterior should be sampled afresh.
  [[nodiscard]] double wanted_size() const;
  /// How many posteriors have been sampled.
  [[nodiscard]] std::size_t runs() const { return runs_; }

 private:
  /// A design, and a Component::category.
  using Category = std::pair<std::uint32_t, std::optional<std::size_t>>;

  void find_modes_of(std::span<const PosteriorRequest> requests, const Scheduler& scheduler);
  [[nodiscard]] std::vector<std::size_t> choose_long_runs(
      std::span<const PosteriorRequest> requests, std::span<const WeightedSample> samples) const;
  [[nodiscard]] std::vector<Derivation> known_trees(const PosteriorRequest& request) const;

  const Experiment* experiment_;
  RunSettings settings_;
  std::vector<Component> components_;
  bool any_weights_;
  /// By design.
  std::map<std::uint32_t, std::size_t> top_ups_;
  std::map<std::uint32_t, std::size_t> order_top_ups_;
  std::map<std::uint32_t, std::shared_ptr<const Pool>> pools_;
  /// For each design and each category, the trees that a search found.
  std::map<Category, std::shared_ptr<const std::vector<Derivation>>> modes_;
  std::size_t runs_ = 0;
  std::size_t long_runs_ = 0;
};

}  // namespace gramarye

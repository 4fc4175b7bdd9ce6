// Sequential Monte Carlo. Many small independent populations are pooled in proportion to their
// evidence, which is consistent however small each is; their spread gives the error bars.
#include <algorithm>
#include <numeric>

#include "core/engines/engines.hpp"
#include "core/engines/population.hpp"
#include "core/engines/serialization.hpp"
#include "core/summaries/evidence.hpp"
#include "core/summaries/undervisited.hpp"
#include "core/summaries/worst.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::core {
namespace {

constexpr std::size_t kPilotSize = 256;
constexpr std::size_t kLargestPopulation = 2048;
constexpr std::size_t kDrawsInGroup = 512;
constexpr std::size_t kBestInGroup = 512;
/// Above this, one or two populations carry all the weight and their spread means little.
constexpr double kLargestEvidenceError = 0.3;

/// Weighted sums over particles, held relative to exp(log_scale).
struct ParticleSums {
  BatchSums batch;
  double log_scale = kLogZero;

  void rescale(double log_new) {
    const double factor = batch.weight > 0 ? std::exp(log_scale - log_new) : 0;
    batch.weight *= factor;
    for (double& sum : batch.sums) sum *= factor;
    log_scale = log_new;
  }
};

/// Populations that run one after another and pool their sums. The standard errors come from the
/// spread between these groups.
struct alignas(128) PopulationGroup {
  explicit PopulationGroup(const Prior& prior, std::size_t best_count) : best(prior, best_count) {}

  std::vector<ParticleSums> tallies;
  std::uint64_t particles = 0;
  std::uint64_t populations = 0;
  std::uint64_t prior_attempts = 0;
  std::uint64_t work = 0;
  /// The particles that this round still wants.
  std::uint64_t left = 0;
  BestTrees best;
  std::vector<WeightedTree> draws;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(tallies, particles, populations, prior_attempts, work, left, best, draws);
  }
};

class Smc {
 public:
  /// `wanted` lists the statistics to report after each batch of data.
  Smc(const Problem& problem, std::vector<std::size_t> data_batches,
      std::span<const std::vector<std::size_t>> wanted)
      : problem_(problem),
        sites_(problem.prior, *problem.evaluator()),
        mixture_(sites_, *problem.evaluator()),
        data_batches_(std::move(data_batches)),
        wanted_(wanted),
        checkpoint_slot_(problem.workers.checkpoint_slot()) {}

  Stop run() {
    const RunSettings& settings = problem_.settings;
    // Huge tables get fewer groups, since each holds a sum for every object.
    const std::size_t groups = problem_.model.statistics() > 200'000 ? 8 : 32;
    groups_.assign(groups, PopulationGroup(problem_.prior,
                                           std::max<std::size_t>(kBestInGroup, settings.best)));
    if (checkpoint_slot_.earlier != nullptr) {
      std::vector<std::string> packed;
      load_bytes(*checkpoint_slot_.earlier, packed, schedule_, pilot_work_);
      for (std::size_t i = 0; i < groups; ++i) load_bytes(packed[i], groups_[i]);
    } else if (const std::optional<Stop> halt = begin()) {
      return fall_back_on_pilot(*halt);
    }
    if (settings.steps) {
      const auto particles = static_cast<double>(total(&PopulationGroup::left) + kPilotSize);
      problem_.workers.expect(particles * static_cast<double>(pilot_work_) / kPilotSize);
    }
    for (;;) {
      if (const std::optional<Stop> halt = run_round()) return fall_back_on_pilot(*halt);
      if (settings.steps) return Stop::steps;
      const double ratio = error_ratio();
      if (ratio <= 1) return Stop::tolerance;
      const double left =
          problem_.budget() - static_cast<double>(pilot_work_ + total(&PopulationGroup::work));
      if (left < problem_.budget() / 20) return Stop::budget;
      problem_.workers.report(std::min(0.8, 1 / (ratio * ratio)));
      plan_round(left, static_cast<double>(total(&PopulationGroup::particles)) *
                           std::clamp(ratio * ratio - 1, 0.25, 2.0));
    }
  }

  /// The posterior after a batch of data. The statistic after those wanted is the mass near the
  /// limit.
  [[nodiscard]] CurvePoint point(std::size_t data_batch) const {
    const std::vector<ParticleSums> tallies = on_one_scale(data_batch);
    std::vector<const BatchSums*> batches;
    std::vector<BatchSums> evidence;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      if (groups_[i].particles == 0) continue;
      batches.push_back(&tallies[i].batch);
      evidence.push_back({static_cast<double>(groups_[i].particles), {tallies[i].batch.weight}});
    }
    const Estimate mean = batch_mean(pointers_to(evidence), 0);
    if (mean.value == 0) return {};
    const double error = evidence.size() > 1 ? mean.mcse / mean.value : 1;
    CurvePoint point{.log_evidence = {tallies[0].log_scale + std::log(mean.value), error}};
    const double effective = effective_size(error);
    for (std::size_t i = 0; i <= wanted_[data_batch].size(); ++i) {
      const Estimate estimate = batch_mean(batches, i);
      point.statistics.push_back(problem_.one_tree() ? Estimate{estimate.value, 0}
                                                     : allow_for_unseen(estimate, effective));
    }
    return point;
  }

  /// The posterior after a batch of data, with its diagnostics. Only the one after the last batch
  /// has trees.
  [[nodiscard]] Posterior posterior(std::size_t data_batch) const {
    Posterior posterior{.engine = Engine::smc,
                        .steps = total(&PopulationGroup::particles) * steps_per_particle(),
                        .chains = static_cast<std::uint32_t>(total(&PopulationGroup::populations))};
    CurvePoint at = point(data_batch);
    if (at.statistics.empty()) return without_answer(std::move(posterior));

    Diagnostics& diagnostics = posterior.diagnostics;
    diagnostics.mass_near_limit = at.statistics.back().value;
    at.statistics.pop_back();
    posterior.statistics = std::move(at.statistics);
    posterior.log_evidence = at.log_evidence;
    diagnostics.temperatures = stages() + 1;
    diagnostics.chains_agree = at.log_evidence.mcse <= kLargestEvidenceError || problem_.one_tree();
    diagnostics.evidence_reliable = diagnostics.chains_agree;
    if (posterior.chains < 2) diagnostics.unchecked = Unchecked::too_short;
    if (data_batch + 1 == data_batches_.size()) add_trees(posterior);
    conclude(problem_, posterior);
    return posterior;
  }

 private:
  /// Adds the trees to a posterior that has its evidence, and checks that they were visited as
  /// often as the evidence implies.
  void add_trees(Posterior& posterior) const {
    const std::vector<ParticleSums> tallies = on_one_scale(data_batches_.size() - 1);
    BestTrees best(problem_.prior, 0);
    std::vector<WeightedTree> draws;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      best.merge(groups_[i].best);
      for (const WeightedTree& draw : groups_[i].draws) {
        draws.emplace_back(draw).probability = tallies[i].batch.weight;
      }
    }
    posterior.sample = stratify({}, 0, std::move(draws));
    posterior.best = best.top(best.size());
    const Estimate within =
        log_share_within_limit(problem_.prior, total(&PopulationGroup::particles),
                               total(&PopulationGroup::prior_attempts));
    const Estimate log_normaliser{posterior.log_evidence->value + within.value,
                                  std::hypot(posterior.log_evidence->mcse, within.mcse)};
    posterior.log_normaliser = weigh(posterior.best, log_normaliser.value);
    posterior.draws = {resample(posterior.sample, problem_.settings.seed)};
    posterior.diagnostics.undervisited = find_undervisited(
        problem_, std::move(best), posterior.draws, log_normaliser,
        effective_size(posterior.log_evidence->mcse), total(&PopulationGroup::work));
  }

  /// The effective sample size of the particles, given the relative error of their mean weight.
  [[nodiscard]] double effective_size(double error) const {
    return std::min(static_cast<double>(total(&PopulationGroup::particles)), 1 / (error * error));
  }

  [[nodiscard]] std::uint64_t total(std::uint64_t PopulationGroup::* count) const {
    return total_of(groups_, count);
  }

  /// A particle's draw from the prior, and its moves.
  [[nodiscard]] std::uint64_t steps_per_particle() const { return 1 + kMovesPerStage * stages(); }

  [[nodiscard]] std::size_t stages() const { return total_of(schedule_, std::ranges::size); }

  /// A run that is halted before any other population has finished reports its pilot.
  Stop fall_back_on_pilot(Stop halt) {
    if (total(&PopulationGroup::particles) == 0 && pilot_) groups_[0] = std::move(*pilot_);
    return halt;
  }

  /// Runs the pilot and plans the first round.
  std::optional<Stop> begin() {
    const RunSettings& settings = problem_.settings;
    PopulationGroup& pilot = pilot_.emplace(groups_[0]);
    const auto run_pilot = [&](std::size_t /*task*/) {
      run_population(pilot, kPilotSize, 0);
      return false;
    };
    problem_.workers.spread(1, run_pilot,
                            {[&](std::size_t /*task*/) { return to_bytes(pilot, schedule_); },
                             [&](std::size_t /*task*/, std::string_view bytes) {
                               load_bytes(bytes, pilot, schedule_);
                             }});
    if (const std::optional<Stop> halt = problem_.workers.halted()) return halt;
    pilot_work_ = pilot.work;
    if (settings.steps) {
      const std::uint64_t steps = *settings.steps * settings.chains.value_or(kDefaultChains);
      assign_particles(std::max<std::uint64_t>(1, steps / steps_per_particle()));
    } else {
      // About a third of what independent draws would need.
      plan_round(problem_.budget() / 4,
                 std::clamp(0.08 / std::pow(settings.tolerance, 2), 2048.0, 16384.0));
    }
    return std::nullopt;
  }

  void plan_round(double most_work, double particles) {
    const double affordable = most_work / (static_cast<double>(pilot_work_) / kPilotSize);
    assign_particles(static_cast<std::uint64_t>(std::min(std::max(1.0, affordable), particles)));
  }

  void assign_particles(std::uint64_t particles) {
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      groups_[i].left = particles / groups_.size() + (i < particles % groups_.size() ? 1 : 0);
    }
  }

  /// A population in each group at a time, with a checkpoint after each.
  std::optional<Stop> run_round() {
    const StateCodec codec{
        [this](std::size_t i) { return to_bytes(groups_[i]); },
        [this](std::size_t i, std::string_view bytes) { load_bytes(bytes, groups_[i]); }};
    while (total(&PopulationGroup::left) > 0) {
      const auto advance = [&](std::size_t i) {
        if (groups_[i].left == 0 || problem_.workers.halt()) return false;
        // The group is copied, so that a population that is cut short changes nothing.
        PopulationGroup group = groups_[i];
        const std::uint64_t size = group.left / ((group.left - 1) / kLargestPopulation + 1);
        group.left -= size;
        if (run_population(group, size, 1 + i + groups_.size() * group.populations)) {
          groups_[i] = std::move(group);
        }
        return false;
      };
      problem_.workers.spread(groups_.size(), advance, codec);
      if (const std::optional<Stop> halt = problem_.workers.halted()) return halt;
      checkpoint_slot_.keep([&] {
        std::vector<std::string> packed(groups_.size());
        for (std::size_t i = 0; i < packed.size(); ++i) packed[i] = codec.pack(i);
        return to_bytes(packed, schedule_, pilot_work_);
      });
    }
    return std::nullopt;
  }

  /// Returns whether it finished.
  bool run_population(PopulationGroup& group, std::size_t size, std::uint64_t stream) {
    Population population(problem_, sites_, mixture_, stream);
    group.tallies.resize(data_batches_.size());
    const bool finished =
        population.run(size, data_batches_, schedule_, [&](std::size_t data_batch) {
          const double before = group.tallies[data_batch].log_scale +
                                std::log(group.tallies[data_batch].batch.weight);
          tally(population, data_batch, group.tallies[data_batch]);
          if (data_batch + 1 == data_batches_.size()) keep_trees(population, before, group);
        });
    group.particles += size;
    group.populations += 1;
    group.prior_attempts += population.prior_attempts();
    group.work += population.work();
    return finished;
  }

  void tally(Population& population, std::size_t data_batch, ParticleSums& tally) const {
    const std::vector<std::size_t>& wanted = wanted_[data_batch];
    tally.batch.sums.resize(wanted.size() + 1);
    double largest = tally.log_scale;
    for (const Particle& particle : population.particles()) {
      if (is_possible(particle.after)) largest = std::max(largest, particle.log_weight);
    }
    tally.rescale(largest);
    std::vector<double> sums(problem_.model.statistics());
    for (const Particle& particle : population.particles()) {
      if (population.must_stop()) {
        tally = {};
        return;
      }
      if (!is_possible(particle.after)) continue;
      const double weight = std::exp(particle.log_weight - largest);
      if (!wanted.empty()) population.evaluator().add_statistics(particle.tree, weight, sums);
      if (problem_.prior.near_limit(particle.tree.size())) tally.batch.sums.back() += weight;
      tally.batch.weight += weight;
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) tally.batch.sums[i] += sums[wanted[i]];
  }

  /// Keeps the best trees, and updates the group's draws by reservoir sampling: each is replaced by
  /// a particle with probability equal to that particle's share of the group's weight.
  static void keep_trees(Population& population, double log_weight_before, PopulationGroup& group) {
    const ParticleSums& tally = group.tallies.back();
    if (tally.batch.weight == 0) return;
    std::vector<const Particle*> particles;
    std::vector<double> cumulative{std::exp(log_weight_before - tally.log_scale)};
    for (const Particle& particle : population.particles()) {
      if (!is_possible(particle.after)) continue;
      group.best.offer(particle.tree, particle.after, 0);
      particles.push_back(&particle);
      cumulative.push_back(cumulative.back() + std::exp(particle.log_weight - tally.log_scale));
    }
    group.draws.resize(kDrawsInGroup);
    for (WeightedTree& draw : group.draws) {
      const std::size_t at = population.random().pick(cumulative);
      if (at == 0) continue;
      const Particle& particle = *particles[at - 1];
      draw = {derivation_of(particle.tree), 1, group.best.log_prior(particle.tree), particle.after};
    }
  }

  [[nodiscard]] std::vector<ParticleSums> on_one_scale(std::size_t data_batch) const {
    std::vector<ParticleSums> tallies;
    double largest = kLogZero;
    for (const PopulationGroup& group : groups_) {
      tallies.push_back(group.tallies.empty() ? ParticleSums{} : group.tallies[data_batch]);
      largest = std::max(largest, tallies.back().log_scale);
    }
    for (ParticleSums& tally : tallies) tally.rescale(largest);
    return tallies;
  }

  /// The worst ratio of a standard error to the one wanted.
  [[nodiscard]] double error_ratio() const {
    double largest = 0;
    for (std::size_t data_batch = 0; data_batch < data_batches_.size(); ++data_batch) {
      const CurvePoint at = point(data_batch);
      if (at.statistics.empty())
        return data_batches_.size() == 1 ? 2 : largest / problem_.settings.tolerance;
      for (const Estimate& estimate : at.statistics) largest = std::max(largest, estimate.mcse);
      largest = std::max(largest, at.log_evidence.mcse / kEvidenceTolerance);
    }
    return largest / problem_.settings.tolerance;
  }

  const Problem& problem_;
  Sites sites_;
  Mixture mixture_;
  std::vector<std::size_t> data_batches_;
  std::span<const std::vector<std::size_t>> wanted_;
  CheckpointSlot checkpoint_slot_;
  Schedule schedule_;
  std::uint64_t pilot_work_ = 0;
  std::vector<PopulationGroup> groups_;
  /// Absent in a resumed run.
  std::optional<PopulationGroup> pilot_;
};

}  // namespace

Posterior run_smc(const Problem& problem) {
  std::vector<std::vector<std::size_t>> wanted(1);
  wanted[0].resize(problem.model.statistics());
  std::iota(wanted[0].begin(), wanted[0].end(), 0);
  Smc smc(problem, {problem.model.trials()}, wanted);
  const Stop stop = smc.run();
  Posterior posterior = smc.posterior(0);
  posterior.stop = stop;
  return posterior;
}

Curve run_smc_over_trials(const Problem& problem,
                          std::span<const std::vector<std::size_t>> wanted) {
  std::vector<std::size_t> data_batches(problem.model.trials() + 1);
  std::iota(data_batches.begin(), data_batches.end(), 0);
  Smc smc(problem, data_batches, wanted);
  Curve curve{.stop = smc.run(), .converged = true};
  for (const std::size_t data_batch : data_batches) {
    Posterior at = smc.posterior(data_batch);
    curve.steps = at.steps;
    curve.converged = curve.converged && at.converged;
    curve.points.push_back({std::move(at.statistics), at.log_evidence.value_or(Estimate{})});
    if (at.possible) keep_worse(curve.diagnostics, at.diagnostics);
  }
  return curve;
}

}  // namespace gramarye::core

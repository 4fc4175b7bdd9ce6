#include "core/engines/population.hpp"

#include <algorithm>

#include "core/exec/work_costs.hpp"

namespace gramarye::core {
namespace {

/// Particles are resampled and moved when their effective number falls to this share.
constexpr double kLeastEffectiveShare = 0.6;
constexpr std::size_t kMostStagesInBatch = 400;
/// The work that a pilot may do once the run is halted: about a tenth of a second.
constexpr std::uint64_t kPilotWorkAfterHalt = 100'000'000;

}  // namespace

Population::Population(const Problem& problem, const Sites& sites, const Mixture& mixture,
                       std::uint64_t stream)
    : problem_(problem),
      mixture_(mixture),
      sampler_(problem.prior),
      kernel_(sites, bridge_, Random(problem.settings.seed, stream)),
      walker_(problem.prior) {}

bool Population::run(std::size_t size, std::span<const std::size_t> data_batches,
                     Schedule& schedule, const std::function<void(std::size_t)>& after_batch) {
  pilot_ = schedule.empty();
  if (pilot_) schedule.resize(data_batches.size());
  particles_.resize(size);
  for (data_batch_ = 0; data_batch_ < data_batches.size(); ++data_batch_) {
    bridge_.extend(problem_.model.evaluator(data_batches[data_batch_]));
    for (Particle& particle : particles_) {
      if (must_stop()) return false;
      if (data_batch_ == 0) {
        const TreeView tree = sampler_.draw(kernel_.random);
        particle.tree.assign(tree.begin(), tree.end());
      }
      bridge_.rescore(particle, every_node(data_batch_ == 0 ? particle.tree.size() : 0));
    }
    temper_batch(schedule[data_batch_], data_batches.size() == 1);
    after_batch(data_batch_);
    if (must_stop()) return false;
  }
  return true;
}

bool Population::must_stop() {
  if (work() - polled_at_ >= kSliceWork) {
    problem_.workers.spend(work() - polled_at_);
    polled_at_ = work();
    if (!halted_at_ && problem_.workers.halt()) halted_at_ = polled_at_;
  }
  if (!halted_at_) return false;
  return !pilot_ || (data_batch_ > 0 && work() - *halted_at_ > kPilotWorkAfterHalt);
}

void Population::temper_batch(std::vector<double>& shares, bool only_batch) {
  for (std::size_t stage = 0; !halted_at_; ++stage) {
    if (pilot_ && bridge_.share < 1 && shares.size() < kMostStagesInBatch) {
      const double share = next_share();
      // A batch of data that changes the weights little needs no moves, unless it is the only one.
      if (share < 1 || !shares.empty() || only_batch) shares.push_back(share);
    }
    if (stage == shares.size()) break;
    reweight(shares[stage]);
    resample();
    move();
  }
  reweight(1);
}

double Population::effective_share(double step) const {
  LogSum sum;
  LogSum squares;
  for (const Particle& particle : particles_) {
    const double log_weight = particle.log_weight + step * (particle.after - particle.before);
    sum.add(log_weight);
    squares.add(2 * log_weight);
  }
  return std::exp(2 * sum.log() - squares.log()) / static_cast<double>(particles_.size());
}

double Population::next_share() const {
  constexpr double kSmallestStep = 0.01 / -kMiss;
  const double now = bridge_.share;
  double high = 1 - now;
  // While no particle is possible they may all tie; a full step would then freeze them.
  const bool searching = std::ranges::none_of(
      particles_, [](const Particle& particle) { return is_possible(particle.after); });
  if (searching && now < 50 / -kMiss) high = 0.5 / -kMiss + now / 8;
  if (effective_share(high) >= kLeastEffectiveShare) return high == 1 - now ? 1 : now + high;
  double low = std::min(high, std::max(kSmallestStep, now * 1e-6));
  for (int i = 0; i < 16; ++i) {
    const double middle = std::sqrt(low * high);
    (effective_share(middle) >= kLeastEffectiveShare ? low : high) = middle;
  }
  return now + low;
}

void Population::reweight(double share) {
  for (Particle& particle : particles_) {
    particle.log_weight += (share - bridge_.share) * (particle.after - particle.before);
  }
  bridge_.share = share;
}

// Systematic resampling. Every survivor carries the mean weight.
void Population::resample() {
  LogSum total;
  for (const Particle& particle : particles_) total.add(particle.log_weight);
  const double log_mean = total.log() - std::log(particles_.size());
  std::vector<Particle> children(particles_.size());
  std::size_t parent = 0;
  double offspring = std::exp(particles_[0].log_weight - log_mean) - kernel_.random.uniform();
  for (Particle& child : children) {
    while (offspring <= 0 && parent + 1 < particles_.size()) {
      offspring += std::exp(particles_[++parent].log_weight - log_mean);
    }
    offspring -= 1;
    child = particles_[parent];
    child.log_weight = log_mean;
  }
  particles_ = std::move(children);
}

void Population::move() {
  const double share = bridge_.share;
  kernel_.use(bridge_);
  for (Particle& particle : particles_) {
    if (must_stop() || halted_at_) return;
    walker_.assign(particle.tree, share * particle.after + (1 - share) * particle.before);
    mixture_.apply(kernel_, walker_, 1, kMovesPerStage);
    particle.tree.assign(walker_.tree().begin(), walker_.tree().end());
    bridge_.rescore(particle, {});
    kernel_.own_work += cost::kMoveParticle(particle.tree.size());
  }
}

}  // namespace gramarye::core

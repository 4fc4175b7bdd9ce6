#include "jobs/reweighting/pool_checks.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace gramarye {
namespace {

/// Whether a run's own draws and the whole pool differ on some object, beyond both chance and the
/// slack that a short run's estimate of its own worth needs.
bool contradicts(const Pool& pool, const Pool::Proposal& run, std::span<const double> pooled) {
  constexpr double kDeviations = 5;
  constexpr double kSlack = 0.05;
  constexpr double kNegligible = 1e-7;
  std::vector<double> own(pool.size());
  for (const auto& [extension, draws] : run.drawn) own[extension] += draws / run.draws;
  std::vector<std::pair<double, double>> objects(pool.places());
  for (std::size_t i = 0; i < own.size(); ++i) {
    for (std::size_t at = 0; own[i] + pooled[i] > kNegligible && at < objects.size(); ++at) {
      if (!bit_at(pool.holds(i), at)) continue;
      objects[at].first += own[i];
      objects[at].second += pooled[i];
    }
  }
  return std::ranges::any_of(objects, [&](const auto& object) {
    const auto [by_run, by_pool] = object;
    const double variance = std::max({0.0, by_run * (1 - by_run), by_pool * (1 - by_pool)});
    return std::abs(by_run - by_pool) > kSlack + kDeviations * std::sqrt(variance / run.draws);
  });
}

Doubt own_doubt(const Posterior& posterior) {
  // These runs are short, and then R-hat often passes the usual 1.01 by chance.
  constexpr double kLargestRhat = 1.1;
  const Diagnostics& diagnostics = posterior.diagnostics;
  if (posterior.stop == Stop::exact) return Doubt::none;
  if (diagnostics.undervisited) return Doubt::undervisited;
  if (diagnostics.unchecked || !diagnostics.rhat) return Doubt::unchecked;
  if (*diagnostics.rhat > kLargestRhat) return Doubt::chains_disagree;
  return diagnostics.round_trips == std::uint64_t{0} ? Doubt::no_round_trip : Doubt::none;
}

/// A run whose chains all miss a narrow mode looks sound. If chains got stuck on these examples or
/// fewer, there are such modes, and only a thorough run is believed.
Doubt doubt_of(const Pool::Proposal& run, std::span<const Pool::Proposal> all) {
  Doubt doubt = run.check.doubt;
  for (const Pool::Proposal& other : all) {
    if (run.check.thorough || other.check.doubt < Doubt::chains_disagree) continue;
    // With a rule for each class, the others' examples are not this one's.
    const bool apart = run.request.component.weight == 1 && other.request.component.category &&
                       run.request.component.category != other.request.component.category;
    if (!apart && other.request.examples.size() <= run.request.examples.size()) {
      doubt = std::max(doubt, other.check.doubt);
    }
  }
  return doubt;
}

double overlap(std::span<const double> a, std::span<const std::pair<std::uint32_t, double>> b) {
  double shared = 0;
  for (const auto& [extension, probability] : b) shared += std::min(a[extension], probability);
  return shared;
}

double size_under(std::span<const double> posterior, std::span<const double> draws) {
  double variance = 0;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    if (posterior[i] > 0) variance += posterior[i] * posterior[i] / draws[i];
  }
  return 1 / variance;
}

}  // namespace

void Reliability::include(const Reliability& other) {
  effective_size = std::min(effective_size, other.effective_size);
  doubt = std::max(doubt, other.doubt);
}

Reliability worst_of(std::span<const Reliability> all) {
  Reliability worst;
  for (const Reliability& each : all) worst.include(each);
  return worst;
}

PoolChecks::PoolChecks(const Pool& pool) : draws_(pool.size()), sound_draws_(pool.size()) {
  constexpr double kSlight = 1e-6;
  if (pool.summed()) return;
  std::vector<std::vector<double>> posteriors = pool.posteriors();
  for (std::size_t k = 0; k < posteriors.size(); ++k) {
    const Pool::Proposal& run = pool.proposals()[k];
    const Doubt doubt = contradicts(pool, run, posteriors[k]) ? Doubt::runs_disagree
                                                              : doubt_of(run, pool.proposals());
    for (std::size_t i = 0; i < draws_.size(); ++i) {
      draws_[i] += run.draws * posteriors[k][i];
      if (doubt == Doubt::none) sound_draws_[i] += run.draws * posteriors[k][i];
    }
    if (doubt == Doubt::none) continue;
    Suspect& suspect = suspects_.emplace_back(Suspect{doubt});
    for (std::uint32_t i = 0; i < draws_.size(); ++i) {
      if (posteriors[k][i] > kSlight) suspect.posterior.emplace_back(i, posteriors[k][i]);
    }
  }
}

Doubt PoolChecks::doubt(std::span<const double> posterior) const {
  constexpr double kEnoughSound = 20;
  constexpr double kNotableOverlap = 0.3;
  if (suspects_.empty()) return Doubt::none;
  const bool depends = size_under(posterior, sound_draws_) <
                       std::min(kEnoughSound, size_under(posterior, draws_) / 2);
  std::pair nearest(0.0, Doubt::none);
  for (const Suspect& suspect : suspects_) {
    // Of runs that disagree, the one that is outvoted may be the one that is right. And a rule that
    // one run passed over may be missing from them all.
    const bool disputed = suspect.doubt >= Doubt::undervisited;
    if (!depends && !disputed) continue;
    const double shared = overlap(posterior, suspect.posterior);
    if (disputed && shared > kNotableOverlap) return suspect.doubt;
    nearest = std::max(nearest, {shared, suspect.doubt});
  }
  return depends ? nearest.second : Doubt::none;
}

RunCheck check_run(const Posterior& posterior) {
  // As many as a single posterior needs before it may stop early.
  constexpr std::uint64_t kEnoughRoundTrips = 100;
  return {own_doubt(posterior),
          posterior.diagnostics.round_trips.value_or(kEnoughRoundTrips) >= kEnoughRoundTrips};
}

std::string doubt_warning(Doubt doubt, std::string_view grammar, const RunSettings& settings) {
  constexpr std::array kCauses = {
      "",
      "runs that were too short, or had too few chains, to be checked",
      "runs in which no rule travelled from the prior to the posterior and back",
      "runs whose chains disagree",
      "runs that visited some rule far less often than its probability demands",
      "runs that disagree with each other"};
  return with_hint(fmt::format("not converged: some predictions of {} rest on {}, so they may be "
                               "further off than their Monte Carlo errors say",
                               grammar, kCauses.at(static_cast<std::size_t>(doubt))),
                   more_work_hint(settings) + ", and see whether another --seed gives the same");
}

std::string more_work_hint(const RunSettings& settings) {
  if (settings.time_limit_seconds) return "raise --time-limit or --budget";
  if (settings.steps) return "raise --steps or leave it out";
  return fmt::format("allow more work with --budget {:g}", 4 * settings.budget);
}

}  // namespace gramarye

// Gibbs sampling with slice steps (Neal 2003). A population is updated twice in a sweep: once with
// its people held still, which is quick when their responses say much, and once carrying them with
// it, which is quick when they say little (Yu & Meng 2011).
#include "jobs/hierarchy/population_sampler.hpp"

#include <algorithm>

#include "core/exec/pieces.hpp"
#include "core/summaries/diagnostics.hpp"

namespace gramarye {
namespace {

/// The next point of a slice sampler that is now at `here`. `width` is a guess at the slice's.
template <class LogDensity>
double slice_step(double here, double width, Random& random, const LogDensity& log_density) {
  constexpr std::uint32_t kMostWidths = 64;
  constexpr int kMostShrinkings = 200;
  const double level = log_density(here) + std::log(random.uniform());
  double low = here - width * random.uniform();
  double high = low + width;
  std::uint32_t down = random.below(kMostWidths);
  for (std::uint32_t up = kMostWidths - 1 - down; up > 0 && log_density(high) > level; --up) {
    high += width;
  }
  for (; down > 0 && log_density(low) > level; --down) low -= width;
  for (int tries = 0; tries < kMostShrinkings; ++tries) {
    const double next = std::lerp(low, high, random.uniform());
    if (log_density(next) > level) return next;
    (next < here ? low : high) = next;
  }
  return here;
}

double log_normal_kernel(double gap, double deviation) {
  return -gap * gap / (2 * deviation * deviation);
}

class PopulationChain {
 public:
  /// With no `state`, it starts from a draw of the prior.
  PopulationChain(const PopulationModel& model, std::span<const LikelihoodTable> tables,
                  std::vector<double> state, Random random)
      : model_(model),
        tables_(tables),
        state_(std::move(state)),
        random_(random),
        members_(model.conditions + 1),
        stencils_(model.people()) {
    for (std::size_t person = 0; person < model.people(); ++person) {
      members_[model.condition_of_person[person]].push_back(person);
      members_.back().push_back(person);
    }
    if (state_.empty()) draw_from_prior();
    for (std::size_t person = 0; person < model.people(); ++person) {
      for (std::size_t i = 0; i < model.parameters.size(); ++i)
        move(i, person, position(i, person));
    }
  }

  [[nodiscard]] const std::vector<double>& state() const { return state_; }

  void sweep() {
    constexpr std::size_t kRedraws = 8;
    for (std::size_t i = 0; i < kRedraws * model_.people(); ++i) redraw(i / kRedraws);
    for (std::size_t i = 0; i < model_.parameters.size(); ++i) {
      if (model_.parameters[i].shared) {
        shift(i, model_.conditions);
        continue;
      }
      for (std::size_t person = 0; person < model_.people(); ++person) update_person(i, person);
      for (std::size_t condition = 0; condition < model_.conditions; ++condition) {
        update_population(i, condition);
        shift(i, condition);
        stretch(i, condition);
      }
    }
  }

 private:
  using Stencils = std::array<LikelihoodTable::Stencil, kMostTableAxes>;

  double& mean(std::size_t i, std::size_t condition) {
    return state_[model_.mean_at(i, condition)];
  }
  double& spread(std::size_t i, std::size_t condition) {
    return state_[model_.spread_at(i, condition)];
  }
  double& position(std::size_t i, std::size_t person) {
    return state_[model_.person_at(i, person)];
  }

  void move(std::size_t i, std::size_t person, double to) {
    position(i, person) = to;
    stencils_[person][i] = tables_[person].stencil(i, to);
  }

  [[nodiscard]] double fit(std::size_t person, const Stencils& stencils) const {
    return tables_[person].at(std::span(stencils).first(model_.parameters.size()));
  }

  /// A person's log likelihood, were one parameter moved.
  [[nodiscard]] double fit_at(std::size_t i, std::size_t person, double to) const {
    Stencils moved = stencils_[person];
    moved[i] = tables_[person].stencil(i, to);
    return fit(person, moved);
  }

  double draw_position(std::size_t i, std::size_t person) {
    const std::size_t condition = model_.condition_of_person[person];
    return mean(i, condition) + spread(i, condition) * random_.normal();
  }

  void draw_from_prior() {
    state_.resize(model_.size());
    for (std::size_t i = 0; i < model_.parameters.size(); ++i) {
      const PopulationParameter& own = model_.parameters[i];
      for (std::size_t condition = 0; condition < model_.conditions; ++condition) {
        mean(i, condition) =
            own.shared && condition > 0 ? mean(i, 0) : own.centre + own.width * random_.normal();
        spread(i, condition) = own.shared ? 0 : own.spread * std::abs(random_.normal());
      }
      for (const std::size_t person : members_.back())
        position(i, person) = draw_position(i, person);
    }
  }

  /// Proposes a new person from the population, which can cross from one peak to another.
  void redraw(std::size_t person) {
    std::array<double, kMostTableAxes> positions{};
    Stencils proposed;
    for (std::size_t i = 0; i < model_.parameters.size(); ++i) {
      proposed[i] = tables_[person].stencil(i, positions[i] = draw_position(i, person));
    }
    if (std::log(random_.uniform()) >= fit(person, proposed) - fit(person, stencils_[person]))
      return;
    for (std::size_t i = 0; i < model_.parameters.size(); ++i) move(i, person, positions[i]);
  }

  void update_person(std::size_t i, std::size_t person) {
    const double centre = mean(i, model_.condition_of_person[person]);
    const double deviation = spread(i, model_.condition_of_person[person]);
    move(i, person, slice_step(position(i, person), 2 * deviation, random_, [&](double to) {
           return fit_at(i, person, to) + log_normal_kernel(to - centre, deviation);
         }));
  }

  /// With its people held still.
  void update_population(std::size_t i, std::size_t condition) {
    const PopulationParameter& prior = model_.parameters[i];
    const std::vector<std::size_t>& people = members_[condition];
    const auto count = static_cast<double>(people.size());
    const double each = std::pow(spread(i, condition), -2);
    const double before = std::pow(prior.width, -2);
    const double sum = total_of(people, [&](std::size_t person) { return position(i, person); });
    const double precision = count * each + before;
    const double centre = mean(i, condition) =
        (sum * each + prior.centre * before) / precision + random_.normal() / std::sqrt(precision);
    const double scatter = std::sqrt(total_of(
        people, [&](std::size_t person) { return std::pow(position(i, person) - centre, 2); }));
    spread(i, condition) =
        std::exp(slice_step(std::log(spread(i, condition)), 1, random_, [&](double log) {
          return (1 - count) * log + log_normal_kernel(scatter, std::exp(log)) +
                 log_normal_kernel(std::exp(log), prior.spread);
        }));
  }

  /// Moves a mean and its people together. One past the last condition stands for everyone.
  void shift(std::size_t i, std::size_t condition) {
    const PopulationParameter& prior = model_.parameters[i];
    const std::vector<std::size_t>& people = members_[condition];
    const double centre = mean(i, condition % model_.conditions);
    const double step = slice_step(0, width_for(people), random_, [&](double by) {
      return log_normal_kernel(centre + by - prior.centre, prior.width) +
             total_of(people, [&](std::size_t person) {
               return fit_at(i, person, position(i, person) + by);
             });
    });
    for (const std::size_t person : people) {
      mean(i, model_.condition_of_person[person]) = centre + step;
      move(i, person, position(i, person) + step);
    }
  }

  /// Scales a spread, and with it each person's distance from the mean.
  void stretch(std::size_t i, std::size_t condition) {
    const std::vector<std::size_t>& people = members_[condition];
    const auto stretched = [&](std::size_t person, double factor) {
      return mean(i, condition) + factor * (position(i, person) - mean(i, condition));
    };
    const double factor = std::exp(slice_step(0, 2 * width_for(people), random_, [&](double log) {
      const double by = std::exp(log);
      return log + log_normal_kernel(by * spread(i, condition), model_.parameters[i].spread) +
             total_of(people,
                      [&](std::size_t person) { return fit_at(i, person, stretched(person, by)); });
    }));
    spread(i, condition) *= factor;
    for (const std::size_t person : people) move(i, person, stretched(person, factor));
  }

  static double width_for(std::span<const std::size_t> people) {
    return 2 / std::sqrt(static_cast<double>(people.size()));
  }

  const PopulationModel& model_;
  std::span<const LikelihoodTable> tables_;
  std::vector<double> state_;
  Random random_;
  /// The people of each condition, and then all of them.
  std::vector<std::vector<std::size_t>> members_;
  /// Of each person's present positions.
  std::vector<Stencils> stencils_;
};

void diagnose(PopulationDraws& draws, const Scheduler& scheduler) {
  const auto diagnose_one = [&](std::size_t number) {
    const core::Traces traces = transformed(draws.chains, [&](const Matrix& states) {
      return transformed(states, [&](const std::vector<double>& state) { return state[number]; });
    });
    return std::pair(core::rank_rhat(traces), core::bulk_ess(traces));
  };
  const auto both = run_small_pieces(scheduler, draws.chains[0][0].size(), diagnose_one);
  draws.rhat = transformed(both, &std::pair<double, double>::first);
  draws.ess = transformed(both, &std::pair<double, double>::second);
}

}  // namespace

std::vector<double> PopulationDraws::of(std::size_t number) const {
  std::vector<double> all;
  for (const Matrix& states : chains) {
    for (const std::vector<double>& state : states) all.push_back(state[number]);
  }
  return all;
}

bool PopulationDraws::converged() const {
  return std::ranges::max(rhat) < kLargestPopulationRhat &&
         std::ranges::min(ess) >= kLeastPopulationEss;
}

PopulationDraws sample_population(const PopulationModel& model,
                                  std::span<const LikelihoodTable> tables, const PopulationRun& run,
                                  Scheduler scheduler) {
  constexpr std::size_t kWarmUp = 200;
  constexpr double kAimedRhat = 1.008;
  constexpr std::size_t kDrawsAtOnce = 50;
  PopulationDraws draws;
  for (;; draws.thinning *= 2) {
    const double before = scheduler.seconds();
    const auto run_chain = [&](std::size_t number, const Scheduler& own) {
      const bool fresh = draws.chains.empty();
      PopulationChain chain(
          model, tables, fresh ? std::vector<double>() : draws.chains[number].back(),
          Random(mix_hash(mix_hash(run.seed, number), draws.thinning), Stream::population));
      Matrix states;
      const auto out_of_time = [&] {
        return !states.empty() && states.size() % kDrawsAtOnce == 0 && own.spent();
      };
      while (states.size() < run.draws && !out_of_time()) {
        for (std::size_t i = 0; i < (fresh && states.empty() ? kWarmUp : draws.thinning); ++i) {
          own.heed_interrupt();
          chain.sweep();
        }
        states.push_back(chain.state());
        own.report(static_cast<double>(states.size()) / static_cast<double>(run.draws));
      }
      return states;
    };
    draws.chains = run_pieces(scheduler.take(0.5), run.chains, run_chain);
    const std::size_t fewest =
        std::ranges::min(transformed(draws.chains, [](const Matrix& own) { return own.size(); }));
    for (Matrix& states : draws.chains) states.resize(fewest);
    diagnose(draws, scheduler);
    // Stopping the moment that it passed would leave R-hat a hair under its limit.
    const bool done = draws.converged() && std::ranges::max(draws.rhat) < kAimedRhat;
    if (done || 2 * draws.thinning > run.most_thinning ||
        scheduler.spent(2 * (scheduler.seconds() - before))) {
      return draws;
    }
  }
}

}  // namespace gramarye

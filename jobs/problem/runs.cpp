#include "jobs/problem/runs.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>

#include "core/exec/archive.hpp"
#include "core/exec/execution_context.hpp"
#include "core/exec/pieces.hpp"
#include "core/log_sum.hpp"
#include "core/random.hpp"
#include "data/cells.hpp"
#include "jobs/problem/advice.hpp"

namespace gramarye {
namespace {

/// In seconds.
constexpr double kMoment = 0.05;

/// Two examples with different labels that no rule can tell apart.
std::optional<std::pair<std::size_t, std::size_t>> find_conflict(const Objects& objects,
                                                                 const Observations& observations) {
  if (!objects.relations.empty()) return std::nullopt;
  std::unordered_map<std::uint64_t, const Observation*> first;
  for (const Observation& example : observations.rows) {
    std::uint64_t hash = objects.scenes.empty() ? 0 : mix_hash(0, objects.scenes[example.row]);
    for (const Feature& feature : objects.features)
      hash = mix_hash(hash, feature.codes[example.row]);
    const Observation* earlier = first.try_emplace(hash, &example).first->second;
    if (earlier->label != example.label) return std::pair(earlier->row, example.row);
  }
  return std::nullopt;
}

[[noreturn]] void report_impossible(const Problem& problem, const Observations& observations) {
  const Rows& rows = problem.data.rows;
  std::string cause = "no rule of the grammar within the size limit fits every label";
  // Numbers may differ between like rows, since their likelihood always allows for noise.
  const auto conflict =
      problem.labels.task == Task::real ? std::nullopt : find_conflict(rows.objects, observations);
  if (conflict) {
    const auto name = [&](std::size_t row) {
      const std::string number = std::to_string(rows.positions[row] + 1);
      return rows.name(row) == number ? number
                                      : fmt::format("{} ({})", number, quote(rows.name(row)));
    };
    cause = fmt::format("rows {} and {} have the same features but different labels",
                        name(conflict->first), name(conflict->second));
  }
  throw InputError(fmt::format("{}: the data are impossible under the likelihood `{}`: {}",
                               problem.data.reading.name, problem.likelihood.name, cause),
                   leniency_hint(problem));
}

}  // namespace

std::vector<Target> targets_of(const Problem& problem, bool two_category) {
  const Task task = problem.labels.task;
  if (task == Task::binary) {
    return two_category ? std::vector<Target>{{1, 0.5}, {0, 0.5}} : std::vector<Target>{{1, 1}};
  }
  if (two_category) {
    throw InputError("--two-category needs two classes and rules that give true or false",
                     task == Task::one_vs_rest ? "--positive sets one class against the rest" : "");
  }
  if (task != Task::one_vs_rest) return {Target{}};
  std::vector<Target> targets(problem.labels.classes.size());
  for (std::size_t i = 0; i < targets.size(); ++i) targets[i].category = i;
  return targets;
}

TargetModel make_target_model(const Problem& problem, const Target& target,
                              std::span<const Observation> examples, const Objects& predicted) {
  auto observations = std::make_unique<Observations>();
  observations->classes = problem.labels.values;
  observations->rows.assign(examples.begin(), examples.end());
  for (Observation& example : observations->rows) {
    example.label = problem.labels.data[example.row];
    if (target.category) {
      example.label = example.label == static_cast<double>(*target.category) ? 1 : 0;
    }
  }
  auto model = make_model({problem.grammar, *problem.registry, problem.likelihood,
                           problem.data.rows.objects, *observations, predicted});
  return {std::move(observations), std::move(model)};
}

void refuse_if_ruled_out(const Problem& problem, const TargetModel& made) {
  if (!is_possible(made.model->evaluator(made.model->trials())->ceiling())) {
    report_impossible(problem, *made.observations);
  }
}

Schedule::Schedule(const RunSettings& settings, Monitor monitor, std::size_t runs)
    : settings_(settings),
      monitor_(std::move(monitor)),
      runs_(runs),
      moment_(
          std::min(kMoment, settings.time_limit_seconds.value_or(1) / static_cast<double>(runs))) {}

double Schedule::seconds() const { return seconds_since(start_); }

bool Schedule::out_of_time() const {
  const std::optional<double>& limit = settings_.time_limit_seconds;
  return limit && seconds() >= *limit && !context_of(monitor_)->shared();
}

Monitor Schedule::monitor_of(std::size_t runs) const {
  const auto all = static_cast<double>(runs_);
  return monitor_.stage(static_cast<double>(started_) / all,
                        static_cast<double>(started_ + runs) / all);
}

std::optional<double> Schedule::time_for(std::size_t runs) const {
  if (!settings_.time_limit_seconds) return std::nullopt;
  return (*settings_.time_limit_seconds - seconds()) * static_cast<double>(runs) /
         static_cast<double>(runs_ - started_);
}

Schedule::Slot Schedule::next() {
  Slot slot{settings_, monitor_of(1)};
  if (const auto time = time_for(1)) slot.settings.time_limit_seconds = std::max(*time, moment_);
  const std::size_t index = earlier_ + started_++;
  if (index > 0) slot.settings.seed = mix_hash(settings_.seed, index);
  if (interrupted()) {
    slot.settings.time_limit_seconds = kMoment;
    slot.monitor.interrupted = nullptr;
  }
  return slot;
}

std::vector<std::string> Schedule::spread(
    std::size_t count, std::size_t runs_each,
    const std::function<std::string(std::size_t, Schedule&)>& compute) {
  const Monitor monitor = monitor_of(count * runs_each);
  const std::optional<double> time = time_for(count * runs_each);
  const double begun = seconds();
  const std::size_t first = earlier_ + std::exchange(started_, started_ + count * runs_each);
  return run_pieces(monitor, settings_.threads, count,
                    [&](std::size_t index, const Resources& resources) {
                      Schedule own(settings_, resources.monitor, runs_each);
                      own.settings_.threads = resources.threads;
                      if (time) {
                        own.settings_.time_limit_seconds =
                            (begun + *time - seconds()) / static_cast<double>(resources.turns);
                      }
                      own.earlier_ = first + index * runs_each;
                      own.moment_ = moment_;
                      return compute(index, own);
                    });
}

std::vector<Run> run_targets(const Problem& problem, std::span<const Target> targets,
                             std::span<const Observation> examples, const Objects& predicted,
                             Schedule& schedule) {
  std::vector<Run> runs;
  for (const Target& target : targets) {
    runs.push_back({target, make_target_model(problem, target, examples, predicted)});
    refuse_if_ruled_out(problem, runs.back().model);
  }
  const std::vector<std::string> posteriors =
      schedule.spread(runs.size(), 1, [&](std::size_t index, Schedule& own) {
        const TargetModel& made = runs[index].model;
        const Schedule::Slot slot = own.next();
        Posterior posterior =
            run_engine(problem.grammar, problem.prior, *made.model, slot.settings, slot.monitor);
        if (!posterior.possible && posterior.stop == Stop::exact) {
          report_impossible(problem, *made.observations);
        }
        if (posterior.stop == Stop::time_limit && own.interrupted()) {
          posterior.stop = Stop::interrupted;
        }
        return to_bytes(posterior);
      });
  for (std::size_t i = 0; i < runs.size(); ++i) load_bytes(posteriors[i], runs[i].posterior);
  return runs;
}

Estimate log_mean(std::span<const Estimate> parts) {
  if (parts.size() == 1) return parts[0];
  LogSum sum;
  for (const Estimate& part : parts) sum.add(part.value);
  double error = 0;
  for (const Estimate& part : parts) {
    error = std::hypot(error, std::exp(part.value - sum.log()) * part.mcse);
  }
  return {sum.log() - std::log(static_cast<double>(parts.size())), error};
}

}  // namespace gramarye

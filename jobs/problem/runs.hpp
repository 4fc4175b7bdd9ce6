// One answer may take several runs of an engine: both categories, each class against the rest, each
// fold. A Target says what one run learns, and a Schedule shares out the seeds, time and progress.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/engine.hpp"
#include "jobs/problem/problem.hpp"

namespace gramarye {

struct Target {
  /// The class that a Boolean rule is to pick out; none if the rule gives the label itself.
  std::optional<std::size_t> category;
  /// Its share of a mixture; 1 for each class against the rest, which are no mixture.
  double weight = 1;
};

/// The concept comes first.
std::vector<Target> targets_of(const Problem& problem, bool two_category);

/// A model together with the observations that it points to.
struct TargetModel {
  std::unique_ptr<Observations> observations;
  std::unique_ptr<TableModel> model;
};

TargetModel make_target_model(const Problem& problem, const Target& target,
                              std::span<const Observation> examples, const Objects& predicted);

/// Throws InputError if the likelihood allows no rule at all, which a sampler would seek in vain.
void refuse_if_ruled_out(const Problem& problem, const TargetModel& made);

class Schedule {
 public:
  Schedule(const RunSettings& settings, Monitor monitor, std::size_t runs);

  struct Slot {
    RunSettings settings;
    Monitor monitor;
  };
  /// The next run's share. One that starts after an interrupt gets a moment of its own, since the
  /// earlier runs of the same answer are of no use without it.
  Slot next();

  /// Runs `count` pieces (core/exec/pieces.hpp), each with a schedule of its own for the next
  /// `runs_each` runs.
  std::vector<std::string> spread(
      std::size_t count, std::size_t runs_each,
      const std::function<std::string(std::size_t, Schedule&)>& compute);

  [[nodiscard]] bool interrupted() const { return monitor_.stopping(); }
  /// Whether a piece's share of the time limit is gone, so that work which can be left out should
  /// be. Never true for a piece that several ranks share, since their clocks differ.
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] double seconds() const;

 private:
  /// Watches the next `runs` runs.
  [[nodiscard]] Monitor monitor_of(std::size_t runs) const;
  /// Their part of the time that is left, if it is limited.
  [[nodiscard]] std::optional<double> time_for(std::size_t runs) const;

  RunSettings settings_;
  Monitor monitor_;
  std::size_t runs_;
  std::size_t started_ = 0;
  /// How many runs of the whole answer come before this schedule's first.
  std::size_t earlier_ = 0;
  /// The least time that a run gets.
  double moment_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Run {
  Target target;
  TargetModel model;
  Posterior posterior;
};

/// Throws InputError if the examples are proved impossible.
std::vector<Run> run_targets(const Problem& problem, std::span<const Target> targets,
                             std::span<const Observation> examples, const Objects& predicted,
                             Schedule& schedule);

/// The evidence of a mixture from that of its even parts.
Estimate log_mean(std::span<const Estimate> parts);

}  // namespace gramarye

#include "jobs/infer/folds.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "core/exec/archive.hpp"
#include "core/random.hpp"
#include "data/cells.hpp"
#include "jobs/infer/best_rule.hpp"

namespace gramarye {
namespace {

/// What one fold says of its held-out rows.
struct HeldOut {
  Predictions predictions;
  Predictions by_rule;
  bool converged = false;

  template <class Archive>
  void serialize(Archive& archive) {
    for (Predictions* each : {&predictions, &by_rule}) {
      archive(each->estimates, each->label_probabilities, each->unanswered, each->ids,
              each->observed);
    }
    archive(converged);
  }
};

/// Nothing after an interrupt, or if no time is left to start it.
std::optional<HeldOut> hold_out(const Problem& problem, std::span<const Target> targets,
                                std::span<const std::uint32_t> assignment, std::size_t fold,
                                Schedule& schedule) {
  if (schedule.interrupted() || schedule.out_of_time()) return std::nullopt;
  const Data& data = problem.data;
  std::vector<Observation> kept;
  std::vector<std::uint32_t> rows;
  std::uint32_t last_trial = 0;
  for (std::size_t i = 0; i < assignment.size(); ++i) {
    Observation example = data.examples[i];
    if (assignment[i] == fold) {
      rows.push_back(example.row);
      continue;
    }
    const bool new_trial = std::exchange(last_trial, example.trial) != example.trial;
    example.trial = kept.empty() ? 0 : kept.back().trial + (new_trial ? 1 : 0);
    kept.push_back(example);
  }
  const std::vector<Run> runs = run_targets(problem, targets, kept, data.rows.objects, schedule);
  if (schedule.interrupted()) return std::nullopt;
  RuleLister lister(problem);
  std::vector<BestRule> best;
  best.reserve(runs.size());
  for (const Run& run : runs)
    best.push_back(best_rule_of(run, lister.list(run.posterior, 1).merged));
  HeldOut result{no_predictions(problem.labels),
                 predict_by_rule(problem.labels, best, lister.on_data(), problem.labels.data, rows),
                 std::ranges::all_of(runs, [](const Run& run) { return run.posterior.converged; })};
  add_predictions(result.predictions, runs, data.rows, problem.labels.data, rows);
  return result;
}

}  // namespace

std::vector<std::uint32_t> assign_folds(const Problem& problem, std::uint32_t folds,
                                        std::uint64_t seed) {
  struct Unit {
    std::uint32_t key = 0;
    double label_sum = 0;
    double size = 0;
    std::uint64_t lot = 0;
  };
  const Objects& objects = problem.data.rows.objects;
  const auto key_of = [&](const Observation& example) {
    return objects.scenes.empty() ? example.row : objects.scenes[example.row];
  };
  std::vector<Unit> units(objects.rows);
  Random random(seed, Stream::folds);
  for (const Observation& example : problem.data.examples) {
    Unit& unit = units[key_of(example)];
    unit = {key_of(example), unit.label_sum + problem.labels.data[example.row], unit.size + 1,
            random.bits()};
  }
  std::erase_if(units, [](const Unit& unit) { return unit.size == 0; });
  if (folds < 2 || folds > units.size()) {
    throw InputError(fmt::format("cannot make {} from {}", counted(folds, "fold"),
                                 counted(units.size(), objects.scenes.empty() ? "labelled row"
                                                                              : "labelled scene")),
                     "--folds takes from 2 up to that number");
  }

  // Dealing in order of label, shuffled within each, stratifies classes and numbers alike.
  std::ranges::sort(units, {}, [](const Unit& unit) {
    return std::tuple(unit.label_sum / unit.size, unit.lot, unit.key);
  });
  std::vector<std::uint32_t> fold_of_key(objects.rows);
  for (std::uint32_t i = 0; i < units.size(); ++i) fold_of_key[units[i].key] = i % folds;
  std::vector<std::uint32_t> assignment;
  assignment.reserve(problem.data.examples.size());
  for (const Observation& example : problem.data.examples) {
    assignment.push_back(fold_of_key[key_of(example)]);
  }
  return assignment;
}

CrossValidation cross_validate(const Problem& problem, std::span<const Target> targets,
                               std::span<const std::uint32_t> assignment, Schedule& schedule) {
  CrossValidation result{.folds = std::size_t{std::ranges::max(assignment)} + 1};
  const auto compute = [&](std::size_t fold, Schedule& own) {
    return to_bytes(hold_out(problem, targets, assignment, fold, own));
  };
  Predictions predictions = no_predictions(problem.labels);
  Predictions by_rule = predictions;
  for (const std::string& bytes : schedule.spread(result.folds, targets.size(), compute)) {
    const auto fold = from_bytes<std::optional<HeldOut>>(bytes);
    if (!fold) continue;
    predictions.append(fold->predictions);
    by_rule.append(fold->by_rule);
    ++result.finished;
    result.converged += fold->converged ? 1 : 0;
  }
  result.scores = score_predictions(predictions);
  result.best_rule_scores = score_predictions(by_rule);
  return result;
}

}  // namespace gramarye

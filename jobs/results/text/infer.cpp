// The terminal results of the jobs that run an engine.
#include "jobs/infer/infer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "jobs/predict/predict.hpp"
#include "jobs/results/names.hpp"
#include "jobs/results/text/parts.hpp"
#include "jobs/results/text/programs.hpp"
#include "jobs/results/text/rules.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostProfileRows = 10;
/// Below a table of leaves or words, which should stay on the screen.
constexpr std::size_t kFewPredictions = 9;

void add_best_rule(Grid& grid, const std::optional<Scores>& scores, std::string_view whose) {
  if (scores) grid.add({"", fmt::format("{} by {} alone", describe_scores(*scores), whose)});
}

std::string_view best_rules(const Setup& setup) {
  return setup.output == &one_vs_rest_output() ? "each class's best rule" : "the best rule";
}

void add_cutoff(Grid& grid, const Setup& setup) {
  if (!setup.cutoff) return;
  grid.add({"Cutoff", fmt::format("{} is predicted from a probability of {:g} up",
                                  shorten(setup.classes[1]), *setup.cutoff)});
}

void add_noise(Grid& grid, const InferResult& result) {
  std::string heading = "Learned noise";
  for (const InferredComponent& run : result.runs) {
    const auto parts = transformed(run.noise.means, [](const auto& mean) {
      const auto& [name, value] = mean;
      return fmt::format("{} = {:.3g}", name, value);
    });
    if (parts.empty()) continue;
    grid.add({std::exchange(heading, ""),
              fmt::format("{}{}", fmt::join(parts, ", "),
                          run.category ? " for " + shorten(*run.category) : "")});
  }
}

Lines summary(const InferResult& result) {
  const Posterior& outcome = result.outcome;
  Grid grid = setup_grid(result.setup);
  std::string run = fmt::format("{}, ", name_of(outcome.engine));
  if (result.runs.size() > 1) run += counted(result.runs.size(), "run") + ", ";
  if (outcome.engine != Engine::exact) {
    run +=
        fmt::format("{}, seed {}, ", counted(outcome.steps, "step"), result.request.settings.seed);
  }
  grid.add({"Engine", fmt::format("{}{:.2f} s: {}", run, result.seconds,
                                  describe_stop(outcome.stop, outcome.converged, outcome.engine))});
  if (!result.trust.empty()) grid.add({"Trust", result.trust});
  if (outcome.log_evidence) grid.add({"Log evidence", with_error(*outcome.log_evidence)});
  add_noise(grid, result);
  add_cutoff(grid, result.setup);
  if (result.test_scores) {
    grid.add({"Test score", describe_scores(*result.test_scores)});
    add_best_rule(grid, result.best_rule_scores, best_rules(result.setup));
  }
  if (const auto& validation = result.cross_validation; validation && validation->scores) {
    grid.add({"Held out", fmt::format("{} in {}", describe_scores(*validation->scores),
                                      counted(validation->finished, "fold"))});
    add_best_rule(grid, validation->best_rule_scores, "each fold's best rule");
  }
  return grid.lines();
}

/// When they cannot all be shown, the unlabelled rows are the ones that were asked about.
std::vector<std::size_t> rows_to_show(std::span<const Prediction> predictions, std::size_t most) {
  std::vector<std::size_t> rows;
  for (const bool labelled : {false, true}) {
    for (std::size_t row = 0; row < predictions.size() && rows.size() < most; ++row) {
      if (std::isnan(predictions[row].observed) != labelled) rows.push_back(row);
    }
  }
  std::ranges::sort(rows);
  return rows;
}

Lines prediction_table(std::span<const Prediction> predictions, const Setup& setup,
                       std::size_t most = kMostPredictions) {
  const std::vector<std::size_t> rows = rows_to_show(predictions, most);
  Grid grid("lllllll");
  grid.add(prediction_headings(setup));
  for (const std::size_t row : rows) grid.add(prediction_cells(setup, predictions[row]));
  return titled(
      rows.size() == predictions.size()
          ? "Predictions"
          : fmt::format("Predictions ({} of {}; --json has all)", rows.size(), predictions.size()),
      grid.lines());
}

/// The items with the highest `key`, still in their order, and a title that says if some are cut.
template <class Item>
std::pair<std::vector<Item>, std::string> highest(const std::vector<Item>& items,
                                                  double Item::* key, std::string title) {
  if (items.size() <= kMostProfileRows) return {items, title};
  std::vector<const Item*> order = transformed(items, [](const Item& item) { return &item; });
  std::ranges::stable_sort(order, std::ranges::greater(), key);
  order.resize(kMostProfileRows);
  std::ranges::sort(order);
  return {transformed(order, [](const Item* item) { return *item; }),
          fmt::format("{} (top {})", title, kMostProfileRows)};
}

Lines complexity_table(const Profile& profile) {
  Grid grid("rrl");
  for (const auto& [from, to, probability] : profile.complexity) {
    if (probability < 0.0005) continue;
    const std::string range = !to          ? fmt::format("{}+", from)
                              : *to > from ? fmt::format("{}-{}", from, *to)
                                           : std::to_string(from);
    grid.add({range, three_decimals(probability), bar(probability, 12)});
  }
  return titled("Complexity (feature mentions)", grid.lines());
}

Lines feature_table(const Profile& profile) {
  const auto [weights, title] =
      highest(profile.feature_weights, &Profile::FeatureWeight::weight, "Feature weights");
  Grid grid("lrl");
  for (const auto& [feature, weight] : weights) {
    grid.add({shorten(feature), three_decimals(weight), bar(weight, 12)});
  }
  return titled(title, grid.lines());
}

Lines production_table(const Profile& profile, bool dirichlet) {
  if (profile.productions.empty()) return {};
  const auto [uses, title] =
      highest(profile.productions, &Profile::ProductionUse::uses, "Productions");
  Grid grid("lrr");
  grid.add({"", "prior", dirichlet ? "posterior" : "uses"});
  for (const Profile::ProductionUse& use : uses) {
    grid.add({shorten(use.production, 48), three_decimals(use.prior),
              three_decimals(dirichlet ? use.probability : use.uses)});
  }
  return titled(title, grid.lines());
}

Lines pattern_table(const GeneralisationPatterns& patterns) {
  Grid grid("rll");
  const auto& entries = patterns.entries;
  for (std::size_t i = 0; i < std::min(entries.size(), kMostProfileRows); ++i) {
    grid.add({three_decimals(entries[i].probability),
              bar(entries[i].probability / entries[0].probability, 6),
              shorten(entries[i].pattern, 60)});
  }
  return titled(fmt::format("Patterns of answers to {} (A is the concept; eta = {:g})",
                            list_some(patterns.ids), patterns.eta),
                grid.lines());
}

}  // namespace

std::string to_text(const PredictResult& result) {
  Grid grid = setup_grid(result.setup);
  grid.add({"Run", fmt::format("{}: {}, {}", result.run, counted(result.trees, "weighted rule"),
                               result.converged ? "converged" : "NOT converged")});
  add_cutoff(grid, result.setup);
  if (result.scores) {
    grid.add({"Score", describe_scores(*result.scores)});
    add_best_rule(grid, result.best_rule_scores, best_rules(result.setup));
  }
  return join_sections(std::array{grid.lines(),
                                  confusion_table(result.setup, result.scores, "rows"),
                                  prediction_table(result.predictions, result.setup)});
}

std::string to_text(const InferResult& result) {
  std::vector<Lines> sections =
      result.words.empty() ? rule_tables(result) : std::vector<Lines>(1, word_table(result));
  if (result.best_outputs) sections.push_back(output_table(*result.best_outputs));
  sections.insert(sections.begin(), summary(result));
  sections.push_back(confusion_table(result.setup, result.test_scores, "test rows"));
  if (const auto& validation = result.cross_validation) {
    sections.push_back(confusion_table(result.setup, validation->scores, "held-out rows"));
  }
  // With no input, every row has the same prediction.
  if (result.best_outputs && !result.best_outputs->outputs.empty() && !result.setup.test)
    return join_sections(sections);
  if (!result.words.empty()) {
    sections.push_back(prediction_table(result.predictions, result.setup, kFewPredictions));
    return join_sections(sections);
  }
  const Profile& profile = result.profile;
  if (!result.leaves.empty()) {
    sections.push_back(
        side_by_side(std::array{prediction_table(result.predictions, result.setup, kFewPredictions),
                                feature_table(profile)}));
    return join_sections(sections);
  }
  const Lines predictions =
      result.merged_rules.empty() ? Lines() : prediction_table(result.predictions, result.setup);
  sections.push_back(side_by_side(std::array{predictions, complexity_table(profile)}));
  if (result.patterns) sections.push_back(pattern_table(*result.patterns));
  sections.push_back(side_by_side(
      std::array{feature_table(profile), production_table(profile, result.setup.prior.dirichlet)}));
  return join_sections(sections);
}

}  // namespace gramarye

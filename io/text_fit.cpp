#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "io/csv.hpp"
#include "io/fit_results.hpp"
#include "io/text_parts.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostRows = 40;
constexpr std::size_t kMostListed = 10;
constexpr std::size_t kLongestName = 32;
constexpr std::size_t kLongestRule = 72;

std::string one(double number) { return fmt::format("{:.1f}", number); }
std::string r2_of(const Agreement& agreement) { return agreement.r2 ? three(*agreement.r2) : "-"; }

std::string value_of(double number) {
  // The search stays a hair inside a range.
  return fmt::format("{:.3g}", std::abs(number) < 1e-5 ? 0 : number);
}

std::string with_interval(const FitParameter& parameter) {
  if (!parameter.low || !parameter.high) return value_of(parameter.value);
  return fmt::format("{} [{}, {}]", value_of(parameter.value), value_of(*parameter.low),
                     value_of(*parameter.high));
}

/// A table of the first of some items, whose title says so if there are more.
template <class Items, class Row>
Lines listing(std::string title, Grid grid, const Items& items, std::size_t most, const Row& row) {
  if (items.empty()) return {};
  for (std::size_t i = 0; i < std::min(most, items.size()); ++i) grid.add(row(items[i]));
  if (items.size() > most) title += fmt::format(" ({} of {}; --json has all)", most, items.size());
  return titled(title, grid.lines());
}

Grid headed(std::string alignments, std::vector<std::string> headings) {
  Grid grid(std::move(alignments));
  grid.add(std::move(headings));
  return grid;
}

std::string describe(const FitScores& scores) {
  return fmt::format("log likelihood {:.1f} of {:.0f} responses, R² {}, RMSD {:.3f}",
                     scores.log_likelihood, scores.responses, r2_of(scores.agreement),
                     scores.agreement.rmsd);
}

std::string describe_choice(const FitRequest& request) {
  return fmt::format(
      "{}, {}{}",
      request.choice == Choice::sampling ? "hypothesis sampling" : "probability matching",
      request.responses.online ? "before each trial's labels" : "after all the labels",
      request.two_category ? ", two categories" : "");
}

Lines fit_summary(const FitResult& result) {
  Grid grid = setup_grid(result.setup);
  grid.add({"Learning", fmt::format("{}; {}", counted(result.episodes, "episode"),
                                    describe_choice(result.request))});
  double least = HUGE_VAL;
  for (const FitResult::Group& group : result.groups) least = std::min(least, group.effort.least);
  for (const auto& row : result.predictions) least = std::min(least, row.effective_size);
  grid.add(
      {"Sampling", fmt::format("{} reweighted, effective size {:.0f} or more, seed {}, {:.1f} s",
                               counted(result.sampled_runs, "run"), least,
                               result.request.settings.seed, result.seconds)});
  if (result.groups.empty()) return grid.lines();
  const FitQuality& quality = result.quality;
  const bool squares = result.tallying == Tallying::proportions;
  grid.add({"Fit", describe(quality.fitted) + (squares ? " (least squares on proportions)" : "")});
  grid.add(
      {"", fmt::format("{}, AIC {:.1f}, BIC {:.1f}", counted(quality.free_count, "free parameter"),
                       quality.aic, quality.bic)});
  if (quality.held_out) grid.add({"Held out", describe(*quality.held_out)});
  if (const auto& test = result.permutation) {
    grid.add({"Permutations", fmt::format("p = {:.2g}: {:.1f} against at best {:.1f} in {}",
                                          test->p, test->log_likelihood, test->best_permuted,
                                          counted(test->count, "shuffle"))});
  }
  return grid.lines();
}

Lines parameter_table(const FitResult::Group& group) {
  Grid grid("lll");
  const std::vector<FitParameter> usual = noise_parameters();
  for (const FitParameter& parameter : group.parameters) {
    const auto plain = std::ranges::find(usual, parameter.name, &FitParameter::name);
    if (!parameter.free && plain != usual.end() && !plain->free && plain->value == parameter.value)
      continue;
    const bool open = parameter.free && parameter.high == parameter.most;
    grid.add({parameter.name, with_interval(parameter),
              !parameter.free ? "fixed"
              : open          ? "(the responses set no upper limit)"
                              : ""});
  }
  return titled("Parameters, with 95% intervals", grid.lines());
}

Lines group_table(const FitResult& result) {
  std::vector<std::string> headings = {fmt::to_string(fmt::join(result.request.episodes.by, ","))};
  for (const FitParameter& parameter : result.groups[0].parameters) {
    if (parameter.free) headings.push_back(parameter.name);
  }
  const std::string alignments = std::string(headings.size(), 'l') + "rrr";
  headings.insert(headings.end(), {"log lik.", "R²", "RMSD"});
  return listing("Each group, with 95% intervals", headed(alignments, headings), result.groups,
                 kMostRows, [](const FitResult::Group& group) {
                   std::vector<std::string> cells = {shorten(group.name, kLongestName)};
                   for (const FitParameter& parameter : group.parameters) {
                     if (parameter.free) cells.push_back(with_interval(parameter));
                   }
                   const FitScores& scores = group.quality.fitted;
                   cells.insert(cells.end(), {one(scores.log_likelihood), r2_of(scores.agreement),
                                              three(scores.agreement.rmsd)});
                   return cells;
                 });
}

Lines weight_table(std::vector<std::pair<std::string, double>> weights) {
  std::ranges::stable_sort(weights, std::greater(),
                           [](const auto& entry) { return std::abs(std::log(entry.second)); });
  return listing("Weights, as factors, most changed first", Grid("rl"), weights, kMostListed,
                 [](const auto& entry) {
                   return Lines{value_of(entry.second), shorten(entry.first, kLongestRule)};
                 });
}

std::string name_of(const FitResult::Names& names) {
  std::vector<std::string> parts = {names.group, names.episode, names.row};
  std::erase(parts, "");
  return shorten(fmt::to_string(fmt::join(parts, ", ")), kLongestName);
}

Lines curve_table(const ErrorCurves& curves, const std::vector<std::string>& columns) {
  constexpr std::size_t kMostPoints = 12;
  Grid grid("ll" + std::string(kMostPoints, 'r'));
  std::size_t shown = 0;
  for (auto first = curves.points.begin(); first != curves.points.end() && shown++ < kMostListed;) {
    const auto last = std::find_if(first, curves.points.end(), [&](const auto& point) {
      return point.series != first->series;
    });
    Lines headings = {"", columns.back()};
    Lines people = {shorten(first->series, kLongestName), "people"};
    Lines model = {"", "model"};
    for (const auto& point : std::span(first, std::min<std::size_t>(last - first, kMostPoints))) {
      headings.push_back(shorten(point.x, 6));
      people.push_back(three(point.errors.observed));
      model.push_back(three(point.errors.predicted));
    }
    if (shown == 1) grid.add(headings);
    grid.add(people);
    grid.add(model);
    first = last;
  }
  return titled(fmt::format("Error rates by {}: R² {}, RMSD {:.3f} over {}",
                            fmt::join(columns, " and "), r2_of(curves.agreement),
                            curves.agreement.rmsd, counted(curves.points.size(), "point")),
                grid.lines());
}

void add_individuals(const FitResult& result, std::vector<Lines>& sections) {
  sections.push_back(listing("The rule most likely used", headed("lrrl", {"", "P", "agrees", ""}),
                             result.runs, kMostListed, [](const auto& entry) {
                               const HeldRule& rule = entry.second.rule;
                               return Lines{name_of(entry.first), three(rule.probability),
                                            percent(rule.agreement),
                                            shorten(rule.formula, kLongestRule)};
                             }));
  if (result.runs.size() < 2) return;
  const Lines forms =
      listing("Forms of those rules", Grid("rl"), result.forms, kMostListed, [](const auto& form) {
        return Lines{std::to_string(form.second), shorten(form.first, kLongestName)};
      });
  const Lines patterns =
      listing("Patterns of answers to " + shorten(list_some(result.pattern_ids), kLongestName),
              headed("lrr", {"", "people", "model"}), result.patterns, kMostListed,
              [](const FitResult::PatternShare& share) {
                return Lines{share.pattern, three(share.observed), three(share.predicted)};
              });
  sections.push_back(patterns.empty() ? forms : side_by_side(std::array{forms, patterns}));
}

Lines evidence_table(const CompareResult& result) {
  Grid grid = headed("lrr", {"", "log evidence", "probability"});
  for (const ComparedModel& model : result.models) {
    if (model.baseline) continue;
    grid.add({model.name, model.log_evidence ? with_error(*model.log_evidence) : "-",
              model.probability ? three(*model.probability) : "-"});
  }
  return titled("Which grammar best explains the labels", grid.lines());
}

Lines people_table(const CompareResult& result) {
  const bool groups = result.groups.size() > 1;
  Grid grid = headed("lrrrrrrl", {"", "held out", "from the best", "R²", "RMSD", "fitted", "BIC",
                                  groups ? "groups won" : "parameters"});
  std::vector<ComparedModel> models = result.models;
  std::ranges::stable_sort(models, std::greater(), &ComparedModel::difference);
  for (const ComparedModel& model : models) {
    if (!model.quality || !model.quality->held_out) return {};
    const FitScores& held = *model.quality->held_out;
    Lines values;
    for (const FitParameter& parameter : model.parameters) {
      if (parameter.free)
        values.push_back(fmt::format("{} {}", parameter.name, value_of(parameter.value)));
    }
    const std::string gap = one(model.difference) +
                            (model.difference_error ? " ± " + one(*model.difference_error) : "");
    grid.add({model.name, one(held.log_likelihood), model.difference == 0 ? "" : gap,
              r2_of(held.agreement), three(held.agreement.rmsd),
              one(model.quality->fitted.log_likelihood), one(model.quality->bic),
              groups ? std::to_string(model.wins)
                     : shorten(fmt::to_string(fmt::join(values, ", ")), kLongestName)});
  }
  return titled("Which model best predicts people (log likelihoods; R² and RMSD held out)",
                grid.lines());
}

}  // namespace

std::string to_text(const FitResult& result) {
  std::vector<Lines> sections = {fit_summary(result)};
  if (result.groups.size() > 1) sections.push_back(group_table(result));
  if (result.groups.size() == 1) {
    sections.push_back(parameter_table(result.groups[0]));
    sections.push_back(weight_table(result.groups[0].weights));
  }
  if (result.curves) sections.push_back(curve_table(*result.curves, result.request.curve));
  add_individuals(result, sections);
  const std::string chosen = "Probability of choosing " + quote(result.setup.classes[1]);
  if (result.groups.empty()) {
    sections.push_back(
        listing(chosen, Grid("lr"), result.predictions, kMostRows,
                [](const auto& row) { return Lines{name_of(row.names), three(row.probability)}; }));
  } else if (result.groups.size() == 1 && result.cells.size() <= kMostRows) {
    sections.push_back(listing(chosen, headed("lrrl", {"", "people", "model", ""}), result.cells,
                               kMostRows, [&](const auto& entry) {
                                 const ResponseCell& cell = entry.second;
                                 FitResult::Names names = entry.first;
                                 // A cell of single trials pools several episodes, and is named for
                                 // its first.
                                 if (cell.responses > 1 && result.tallying == Tallying::trials)
                                   names.episode.clear();
                                 return Lines{name_of(names), three(cell.observed),
                                              three(cell.predicted),
                                              cell.held_out ? "held out" : ""};
                               }));
  }
  return join_sections(sections);
}

std::string to_text(const CompareResult& result) {
  Lines summary = setup_grid(result.setup).lines();
  // Its first line is of the first grammar alone.
  summary.erase(summary.begin());
  std::vector<Lines> sections = {summary, evidence_table(result), people_table(result)};
  if (!result.groups.empty())
    sections.push_back({"Responses by " + describe_choice(result.request) + "."});
  return join_sections(sections);
}

std::string to_text(const SimulateResult& result) {
  std::ostringstream out;
  write_csv(out, result.trials);
  return std::move(out).str();
}

}  // namespace gramarye

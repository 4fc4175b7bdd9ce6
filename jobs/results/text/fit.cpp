#include "jobs/fit/fit.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/results/text/fit_parts.hpp"

namespace gramarye {
namespace {

std::string describe(const FitScores& scores, std::optional<double> mcse = {}) {
  return fmt::format("log likelihood {:.1f}{} of {:.0f} responses, R² {}, RMSD {:.3f}",
                     scores.log_likelihood, mcse > 0 ? fmt::format(" ± {:.2f}", *mcse) : "",
                     scores.responses, r2_of(scores.agreement), scores.agreement.rmsd);
}

Lines fit_summary(const FitResult& result) {
  Grid grid = setup_grid(result.setup);
  const std::string& model = result.request.models[0];
  if (!model.empty()) grid.add({"Learner", model});
  grid.add({"Learning", fmt::format("{}; {}", counted(result.episodes, "episode"),
                                    describe_choice(result.request))});
  double least = HUGE_VAL;
  for (const FitResult::Group& group : result.groups)
    least = std::min(least, group.effort.worst.effective_size);
  for (const auto& row : result.predictions)
    least = std::min(least, row.reliability.effective_size);
  const std::string method =
      result.sampled_runs == 0
          ? holds_rules(model) ? "none, since the prior was summed over all rules" : "none"
          : fmt::format("{} reweighted, effective size {:.0f} or more, seed {}",
                        counted(result.sampled_runs, "run"), least, result.request.settings.seed);
  grid.add(
      {"Sampling", fmt::format("{}, {}{:.1f} s", method,
                               result.quality.converged ? "" : "NOT converged, ", result.seconds)});
  if (result.groups.empty()) return grid.lines();
  const FitQuality& quality = result.quality;
  const bool squares = result.tallying == Tallying::proportions;
  grid.add({"Fit", describe(quality.fitted, quality.mcse) +
                       (squares ? " (least squares on proportions)" : "")});
  if (result.population) {
    grid.add({"Population", describe_chains(*result.population)});
    return grid.lines();
  }
  grid.add(
      {"", fmt::format("{}, AIC {:.1f}, BIC {:.1f}", counted(quality.free_count, "free parameter"),
                       quality.aic, quality.bic)});
  if (quality.held_out) {
    grid.add({"Held out", describe_folds(result.folds, result.request.hold_out)});
    grid.add({"", describe(*quality.held_out)});
  }
  if (const auto& test = result.permutation) {
    grid.add({"Permutations", fmt::format("p = {:.2g}: {:.1f} against at best {:.1f} in {}",
                                          test->p, test->log_likelihood, test->best_permuted,
                                          counted(test->count, "shuffle"))});
  }
  return grid.lines();
}

Lines parameter_table(const FitResult::Group& group) {
  Grid grid("llll");
  const std::vector<FitParameter> usual = noise_parameters();
  for (const FitParameter& parameter : group.parameters) {
    const auto plain = std::ranges::find(usual, parameter.name, &FitParameter::name);
    if (!parameter.free && plain != usual.end() && !plain->free && plain->value == parameter.value)
      continue;
    const bool open = parameter.free && parameter.high == parameter.most;
    grid.add({parameter.name, with_interval(parameter),
              parameter.mcse > 0 ? fmt::format("Monte Carlo error {:.2g}", *parameter.mcse) : "",
              !parameter.free ? "fixed"
              : open          ? "(the responses set no upper limit)"
                              : ""});
  }
  return titled("Parameters, with 95% intervals", grid.lines());
}

Lines group_table(const FitResult& result) {
  const bool sampled = result.quality.mcse > 0;
  std::vector<std::string> headings = {fmt::to_string(fmt::join(result.request.episodes.by, ","))};
  for (const FitParameter& parameter : result.groups[0].parameters) {
    if (parameter.free) headings.push_back(parameter.name);
    if (parameter.free && sampled) headings.emplace_back("±");
  }
  const std::string alignments = std::string(headings.size(), 'l') + "rrr";
  headings.insert(headings.end(), {"log lik.", "R²", "RMSD"});
  return listing(
      fmt::format("Each {}, with 95% intervals{}", result.population ? "person" : "group",
                  sampled ? " and Monte Carlo errors" : ""),
      headed(alignments, headings), result.groups, result.population ? kMostListed : kMostRows,
      [&](const FitResult::Group& group) {
        std::vector<std::string> cells = {shorten(group.name, kLongestCell)};
        for (const FitParameter& parameter : group.parameters) {
          if (!parameter.free) continue;
          cells.push_back(with_interval(parameter));
          if (sampled)
            cells.push_back(parameter.mcse ? fmt::format("{:.2g}", *parameter.mcse) : "-");
        }
        const FitScores& scores = group.quality.fitted;
        cells.insert(cells.end(), {one_decimal(scores.log_likelihood), r2_of(scores.agreement),
                                   three_decimals(scores.agreement.rmsd)});
        return cells;
      });
}

Lines weight_table(std::vector<FitResult::Weight> weights) {
  std::ranges::stable_sort(weights, std::greater(),
                           [](const auto& entry) { return std::abs(std::log(entry.factor)); });
  return listing(
      "Weights, as factors, most changed first", Grid("ll"), weights, kMostListed,
      [](const auto& entry) {
        return Lines{
            with_interval({.value = entry.factor, .low = entry.low(), .high = entry.high()}),
            shorten(entry.name, kLongestRule)};
      });
}

std::string name_of(const FitResult::Names& names) {
  std::vector<std::string> parts = {names.group, names.episode, names.row};
  std::erase(parts, "");
  return shorten(fmt::to_string(fmt::join(parts, ", ")), kLongestCell);
}

Lines curve_table(const ErrorCurves& curves, const std::vector<std::string>& columns) {
  constexpr std::size_t kMostPoints = 12;
  std::vector<std::string> series;
  std::vector<std::string> xs;
  for (const ErrorCurves::Point& point : curves.points) {
    if (series.empty() || series.back() != point.series) series.push_back(point.series);
    if (!contains(xs, point.x)) xs.push_back(point.x);
  }
  std::ranges::stable_sort(xs, {}, [](const std::string& x) { return parse_number(x); });
  const bool cut = series.size() > kMostListed || xs.size() > kMostPoints;
  series.resize(std::min(series.size(), kMostListed));
  xs.resize(std::min(xs.size(), kMostPoints));
  Lines headings = {"", columns.back()};
  for (const std::string& x : xs) headings.push_back(shorten(x, 6));
  const auto text_of = [](std::optional<double> rate) {
    return rate ? three_decimals(*rate) : "-";
  };
  Grid grid = headed("ll" + std::string(kMostPoints, 'r'), headings);
  for (const std::string& name : series) {
    std::array<Lines, 4> rows = {Lines{shorten(name, kLongestCell), "people"}, Lines{"", "model"},
                                 Lines{"", "2.5%"}, Lines{"", "97.5%"}};
    for (const std::string& x : xs) {
      const auto point = std::ranges::find_if(
          curves.points, [&](const auto& each) { return each.series == name && each.x == x; });
      std::array<std::optional<double>, 4> rates;
      if (point != curves.points.end()) {
        rates = {point->errors.observed, point->errors.predicted, point->low, point->high};
      }
      for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(text_of(rates[i]));
    }
    for (const Lines& row : std::span(rows).first(curves.points[0].low ? 4 : 2)) grid.add(row);
  }
  return titled(fmt::format("Error rates by {}: R² {}, RMSD {:.3f} over {}{}",
                            fmt::join(columns, " and "), r2_of(curves.agreement),
                            curves.agreement.rmsd, counted(curves.points.size(), "point"),
                            cut ? " (the first; --json has all)" : ""),
                grid.lines());
}

void add_individuals(const FitResult& result, std::vector<Lines>& sections) {
  sections.push_back(
      listing("The rule most likely used", headed("lrrl", {"", "P", "agrees", ""}), result.runs,
              kMostListed, [](const auto& entry) {
                const HeldRule& rule = entry.second.rule;
                return Lines{name_of(entry.first), three_decimals(rule.probability),
                             fmt::format("{} of {}", entry.second.agreeing(), entry.second.judged),
                             shorten(rule.formula, kLongestRule)};
              }));
  if (result.runs.size() < 2) return;
  const Lines forms =
      listing("Forms of those rules", Grid("rl"), result.forms, kMostListed, [](const auto& form) {
        return Lines{std::to_string(form.second), shorten(form.first, kLongestCell)};
      });
  const Lines patterns =
      listing("Patterns of answers to " + shorten(list_some(result.pattern_ids), kLongestCell),
              headed("lrr", {"", "people", "model"}), result.patterns, kMostListed,
              [](const FitResult::PatternShare& share) {
                return Lines{share.pattern, three_decimals(share.observed),
                             three_decimals(share.predicted)};
              });
  sections.push_back(patterns.empty() ? forms : side_by_side(std::array{forms, patterns}));
}

}  // namespace

std::string to_text(const FitResult& result) {
  std::vector<Lines> sections = {fit_summary(result)};
  if (result.population)
    append(sections, population_tables(*result.experiment, *result.population));
  if (result.groups.size() > 1) sections.push_back(group_table(result));
  if (result.groups.size() == 1) sections.push_back(parameter_table(result.groups[0]));
  if (result.groups.size() == 1 || result.population) {
    sections.push_back(weight_table(result.groups[0].weights));
  }
  sections.push_back(note_lines(result.notes));
  if (result.curves) sections.push_back(curve_table(*result.curves, result.request.curve));
  add_individuals(result, sections);
  const std::vector<std::string>& classes = result.setup.classes;
  const std::string chosen =
      "Probability of choosing " + (classes.size() == 2 ? quote(classes[1]) : "a class");
  const auto name_with = [&](const FitResult::Names& names, std::size_t label) {
    return name_of(names) + (classes.size() == 2 ? "" : ": " + shorten(classes[label]));
  };
  if (result.groups.empty()) {
    sections.push_back(
        listing(chosen, Grid("lr"), result.predictions, kMostRows, [&](const auto& row) {
          return Lines{name_with(row.names, row.label()),
                       three_decimals(row.probabilities[row.label()])};
        }));
  } else if (result.groups.size() == 1 && result.cells.size() <= kMostRows) {
    sections.push_back(
        listing(chosen, headed("lrrl", {"", "people", "model", ""}), result.cells, kMostRows,
                [&](const auto& entry) {
                  const ResponseCell& cell = entry.second;
                  FitResult::Names names = entry.first;
                  // A cell of single trials pools several episodes, and is named for
                  // its first.
                  if (cell.responses > 1 && result.tallying == Tallying::trials)
                    names.episode.clear();
                  return Lines{name_with(names, cell.label), three_decimals(cell.observed),
                               three_decimals(cell.predicted), cell.held_out ? "held out" : ""};
                }));
  }
  return join_sections(sections);
}

}  // namespace gramarye

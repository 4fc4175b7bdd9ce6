#include "jobs/compare/compare.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "jobs/results/text/fit_parts.hpp"

namespace gramarye {
namespace {

Lines evidence_table(const CompareResult& result) {
  Grid grid = headed("lrr", {"", "log evidence", "probability"});
  for (const ComparedModel& model : result.models) {
    if (model.kind != ModelKind::grammar) continue;
    grid.add({model.name, model.log_evidence ? with_error(*model.log_evidence) : "-",
              model.probability ? three_decimals(*model.probability) : "-"});
  }
  const std::string concepts = fmt::format(" ({} in {})", counted(result.concepts, "concept"),
                                           counted(result.episodes, "episode"));
  return titled("Which grammar best explains the labels" + (result.episodes > 1 ? concepts : ""),
                grid.lines());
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
    const std::string gap =
        one_decimal(model.difference) +
        (model.difference_error ? " ± " + one_decimal(*model.difference_error) : "");
    grid.add({model.name, one_decimal(held.log_likelihood), model.difference == 0 ? "" : gap,
              r2_of(held.agreement), three_decimals(held.agreement.rmsd),
              one_decimal(model.quality->fitted.log_likelihood), one_decimal(model.quality->bic),
              groups ? std::to_string(model.wins)
                     : shorten(fmt::to_string(fmt::join(values, ", ")), kLongestCell)});
  }
  return titled("Which model best predicts people (log likelihoods; R² and RMSD held out)",
                grid.lines());
}

}  // namespace

std::string to_text(const CompareResult& result) {
  Grid grid = setup_grid(result.setup);
  if (!result.groups.empty()) {
    grid.add({"Responses", "by " + describe_choice(result.request)});
    grid.add({"Held out", describe_folds(result.folds, result.request.hold_out)});
  }
  Lines summary = grid.lines();
  // Its first line is of the first grammar alone.
  summary.erase(summary.begin());
  const std::vector<Lines> sections = {summary, evidence_table(result), people_table(result),
                                       note_lines(result.notes)};
  return join_sections(sections);
}

}  // namespace gramarye

#include "jobs/infer/predictions.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

Prediction predict_row(const Problem& problem, std::span<const RowMeans> parts, std::string id,
                       double observed) {
  Prediction prediction{std::move(id), observed};
  prediction.entries.resize(problem.output->entries(problem.labels));
  if (std::ranges::none_of(parts, [](const RowMeans& part) { return part.means.empty(); })) {
    problem.output->predict(parts, prediction);
  }
  return prediction;
}

std::vector<TableMeans> take_means(std::span<Run> runs) {
  return transformed(runs, [](Run& run) {
    if (!run.posterior.possible) run.posterior.statistics.clear();
    return TableMeans{run.request.component, run.model->layout(),
                      std::exchange(run.posterior.statistics, {})};
  });
}

std::vector<Prediction> predict_table(const Problem& problem, std::span<const TableMeans> parts,
                                      const Rows& table, std::span<const double> labels) {
  std::vector<RowMeans> own(parts.size());
  std::vector<Prediction> predictions(table.objects.rows);
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto& [component, layout, means] = parts[i];
      if (means.empty()) continue;
      own[i] = {component, &layout,
                std::span(means).subspan(layout.first(row), layout.per_object())};
    }
    predictions[row] =
        predict_row(problem, own, table.name(row), labels.empty() ? kUndefined : labels[row]);
  }
  return predictions;
}

void warn_of_unanswered(const Problem& problem, std::span<const Prediction> predictions,
                        std::vector<std::string>& warnings) {
  std::vector<std::string> ids;
  for (const Prediction& prediction : predictions) {
    if (prediction.mostly_unanswered()) ids.push_back(prediction.id);
  }
  if (ids.empty()) return;
  warnings.push_back(
      fmt::format("there is no prediction for {} ({}): most of the posterior is on rules that {}",
                  counted(ids.size(), "row"), list_some(ids),
                  problem.labels.classes.empty()
                      ? "are undefined there, as after a division by zero or a missing cell"
                      : "give a value there that is none of the data's labels, or are undefined"));
}

std::optional<Scores> score_predictions(const Problem& problem,
                                        std::span<const Prediction> predictions) {
  std::vector<const Prediction*> scored;
  std::size_t labelled = 0;
  for (const Prediction& prediction : predictions) {
    if (std::isnan(prediction.observed)) continue;
    ++labelled;
    if (prediction.known()) scored.push_back(&prediction);
  }
  if (scored.empty()) return std::nullopt;
  return Scores{scored.size(), labelled - scored.size(), problem.output->score(scored)};
}

void warn_of_unscored(const std::optional<Scores>& scores, std::string_view score,
                      std::vector<std::string>& warnings) {
  if (!scores || scores->unscored == 0) return;
  warnings.push_back(
      fmt::format("the {} leaves out {} with no prediction, so it may flatter the rules", score,
                  counted(scores->unscored, "labelled row")));
}

Estimate mean_error(const Problem& problem, std::span<const Prediction> predictions) {
  Estimate sum;
  double count = 0;
  for (const Prediction& prediction : predictions) {
    if (std::isnan(prediction.observed)) continue;
    const Estimate own = problem.output->error(prediction);
    sum = {sum.value + own.value, sum.mcse + own.mcse};
    ++count;
  }
  return {sum.value / count, sum.mcse / count};
}

}  // namespace gramarye

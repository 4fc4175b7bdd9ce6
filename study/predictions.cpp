#include "study/predictions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gramarye {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

Estimate as_probability(Estimate estimate) {
  return {std::clamp(estimate.value, 0.0, 1.0), estimate.mcse};
}

/// The mean over the rules that are defined on the row.
Estimate real_mean(const RowStatistics& run) {
  const Estimate sum = run.statistics[0];
  const Estimate defined = run.statistics[1];
  if (!(defined.value > 0)) return {kNone, kNone};
  const double mean = sum.value / defined.value;
  return {run.model->centre() + run.model->scale() * mean,
          run.model->scale() * std::hypot(sum.mcse, mean * defined.mcse) / defined.value};
}

Estimate concept_probability(std::span<const RowStatistics> runs) {
  const Estimate a = runs[0].statistics[0];
  if (runs.size() == 1) return as_probability(a);
  const Estimate b = runs[1].statistics[0];
  return as_probability({(a.value + 1 - b.value) / 2, std::hypot(a.mcse, b.mcse) / 2});
}

/// Errors by the delta method, the runs being independent.
void normalise_classes(std::span<const RowStatistics> runs, std::span<Estimate> out) {
  double total = 0;
  double variance = 0;
  for (const RowStatistics& run : runs) {
    total += as_probability(run.statistics[0]).value;
    variance += std::pow(run.statistics[0].mcse, 2);
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (total <= 0) {
      out[i] = {1 / static_cast<double>(runs.size()), std::sqrt(variance)};
      continue;
    }
    const Estimate own = as_probability(runs[i].statistics[0]);
    const double share = own.value / total;
    const double others = std::sqrt(std::max(0.0, variance - own.mcse * own.mcse));
    out[i] = {share, std::min(0.5, std::hypot((1 - share) * own.mcse, share * others) / total)};
  }
}

}  // namespace

bool Predictions::known(std::size_t row) const { return std::isfinite(of(row)[0].value); }

std::size_t Predictions::likeliest(std::size_t row) const {
  const auto values = of(row);
  if (task == Task::binary) return values[0].value >= 0.5 ? 1 : 0;
  return static_cast<std::size_t>(std::ranges::max_element(values, {}, &Estimate::value) -
                                  values.begin());
}

Estimate Predictions::probability(std::size_t row, double label) const {
  if (label == kUnseenClass) return {};
  const auto values = of(row);
  if (task != Task::binary) return values[static_cast<std::size_t>(label)];
  return {label == 1 ? values[0].value : 1 - values[0].value, values[0].mcse};
}

Predictions no_predictions(const Labels& labels) {
  const bool by_class = labels.task == Task::classes || labels.task == Task::one_vs_rest;
  return {.task = labels.task, .width = by_class ? labels.classes.size() : 1};
}

std::size_t statistics_per_row(const Labels& labels) {
  if (labels.task == Task::real) return 2;
  return labels.task == Task::classes ? labels.classes.size() : 1;
}

void add_prediction(Predictions& predictions, std::span<const RowStatistics> runs, std::string id,
                    double observed) {
  predictions.ids.push_back(std::move(id));
  predictions.observed.push_back(observed);
  predictions.estimates.insert(predictions.estimates.end(), predictions.width, {kNone, kNone});
  if (std::ranges::any_of(runs, [](const RowStatistics& run) { return run.statistics.empty(); })) {
    return;
  }
  const auto out = std::span(predictions.estimates).last(predictions.width);
  switch (predictions.task) {
    case Task::binary:
      out[0] = concept_probability(runs);
      break;
    case Task::one_vs_rest:
      normalise_classes(runs, out);
      break;
    case Task::classes:
      std::ranges::transform(runs[0].statistics, out.begin(), as_probability);
      break;
    case Task::real:
      out[0] = real_mean(runs[0]);
      break;
  }
}

void add_predictions(Predictions& predictions, const Problem& problem, std::span<const Run> runs,
                     const Rows& table, std::span<const double> labels,
                     std::span<const std::uint32_t> rows) {
  const std::size_t count = statistics_per_row(problem.labels);
  std::vector<RowStatistics> parts(runs.size());
  for (const std::uint32_t row : rows) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (!runs[i].posterior.possible) continue;
      const TableModel* model = runs[i].model.model.get();
      parts[i] = {
          model,
          std::span(runs[i].posterior.statistics).subspan(model->first_statistic(row), count)};
    }
    add_prediction(predictions, parts, table.name(row), labels.empty() ? kNone : labels[row]);
  }
}

std::optional<Scores> score_predictions(const Predictions& predictions) {
  Scores scores;
  double right = 0;
  double loss = 0;
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    const double label = predictions.observed[row];
    if (std::isnan(label)) continue;
    if (!predictions.known(row)) {
      ++scores.unscored;
      continue;
    }
    ++scores.rows;
    if (predictions.task == Task::real) {
      loss += std::pow(predictions.of(row)[0].value - label, 2);
    } else {
      right += static_cast<double>(predictions.likeliest(row)) == label ? 1 : 0;
      loss -= std::log(std::max(predictions.probability(row, label).value, kLeastProbability));
    }
  }
  if (scores.rows == 0) return std::nullopt;
  const auto count = static_cast<double>(scores.rows);
  if (predictions.task == Task::real) {
    scores.rmse = std::sqrt(loss / count);
  } else {
    scores.accuracy = right / count;
    scores.log_loss = loss / count;
  }
  return scores;
}

}  // namespace gramarye

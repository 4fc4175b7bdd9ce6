#include "jobs/infer/predictions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

Estimate as_probability(Estimate estimate) {
  return {std::clamp(estimate.value, 0.0, 1.0), estimate.mcse};
}

/// The mean over the rules that are defined on the row, of which there are some.
Estimate real_mean(const RowStatistics& run) {
  if (run.model == nullptr) return run.statistics[0];
  const TableModel& model = *run.model;
  const Estimate sum = run.statistics[0];
  const Estimate defined = run.statistics[1];
  const double gap = sum.value / defined.value;
  double mean = model.centre() + model.scale() * gap;
  if (std::abs(mean) < std::abs(model.centre()) / 2) {
    mean = model.far_scale() * (run.statistics[2].value / defined.value);
  }
  return {mean, model.scale() * std::hypot(sum.mcse, gap * defined.mcse) / defined.value};
}

/// The chance of a new label under one run: of class `index` of `width`, or of a positive one.
double label_chance(const RowStatistics& run, std::size_t index = 0, std::size_t width = 1) {
  const std::optional<LabelNoise> noise =
      run.model != nullptr ? run.model->label_noise() : run.noise;
  double chance = kNone;
  if (noise) {
    chance = noise->base + noise->gain * run.statistics[index].value;
  } else if (run.statistics.size() > width) {
    chance = run.statistics.back().value + run.statistics[width + index].value;
  }
  return std::clamp(chance, 0.0, 1.0);
}

void normalise_labels(std::span<const RowStatistics> runs, std::span<double> out) {
  for (std::size_t i = 0; i < runs.size(); ++i) out[i] = label_chance(runs[i]);
  const double total = std::accumulate(out.begin(), out.end(), 0.0);
  for (double& chance : out) {
    chance = total == 0 ? 1 / static_cast<double>(out.size()) : chance / total;
  }
}

/// What is left of the posterior, without the rounding of a sum.
double remainder(double share) { return share > 1 - 1e-9 ? 0 : 1 - share; }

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

bool Predictions::mostly_unanswered(std::size_t row) const {
  return row < unanswered.size() && unanswered[row] > 0.5;
}

std::size_t Predictions::likeliest(std::size_t row) const {
  const auto values = of(row);
  // The order in which a sum was rounded must not break a tie.
  constexpr double kRounding = 1e-12;
  if (task == Task::binary) return values[0].value >= 0.5 - kRounding ? 1 : 0;
  std::size_t best = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i].value > values[best].value + kRounding) best = i;
  }
  return best;
}

Estimate Predictions::probability(std::size_t row, double label) const {
  if (label == kUnseenClass) return {};
  const auto values = of(row);
  if (task != Task::binary) return values[static_cast<std::size_t>(label)];
  return {label == 1 ? values[0].value : 1 - values[0].value, values[0].mcse};
}

double Predictions::label_probability(std::size_t row, double label) const {
  if (label_probabilities.empty()) return kNone;
  if (label == kUnseenClass) return 0;
  if (task != Task::binary)
    return label_probabilities[row * width + static_cast<std::size_t>(label)];
  return label == 1 ? label_probabilities[row] : 1 - label_probabilities[row];
}

void Predictions::append(const Predictions& more) {
  const auto extend = [](auto& own, const auto& other) {
    own.insert(own.end(), other.begin(), other.end());
  };
  extend(estimates, more.estimates);
  extend(label_probabilities, more.label_probabilities);
  extend(unanswered, more.unanswered);
  extend(ids, more.ids);
  extend(observed, more.observed);
}

Predictions no_predictions(const Labels& labels) {
  const bool by_class = labels.task == Task::classes || labels.task == Task::one_vs_rest;
  return {.task = labels.task, .width = by_class ? labels.classes.size() : 1};
}

void add_prediction(Predictions& predictions, std::span<const RowStatistics> runs, std::string id,
                    double observed) {
  const std::size_t width = predictions.width;
  const Task task = predictions.task;
  predictions.ids.push_back(std::move(id));
  predictions.observed.push_back(observed);
  predictions.estimates.insert(predictions.estimates.end(), width, {kNone, kNone});
  predictions.label_probabilities.insert(predictions.label_probabilities.end(), width, kNone);
  if (task == Task::real || task == Task::classes) predictions.unanswered.push_back(kNone);
  if (std::ranges::any_of(runs, [](const RowStatistics& run) { return run.statistics.empty(); })) {
    return;
  }
  const auto out = std::span(predictions.estimates).last(width);
  const auto labels = std::span(predictions.label_probabilities).last(width);
  switch (task) {
    case Task::binary:
      out[0] = concept_probability(runs);
      labels[0] = label_chance(runs[0]);
      if (runs.size() > 1) labels[0] = (labels[0] + 1 - label_chance(runs[1])) / 2;
      break;
    case Task::one_vs_rest:
      normalise_classes(runs, out);
      normalise_labels(runs, labels);
      break;
    case Task::classes: {
      double answered = 0;
      for (std::size_t i = 0; i < width; ++i) {
        out[i] = as_probability(runs[0].statistics[i]);
        labels[i] = label_chance(runs[0], i, width);
        answered += out[i].value;
      }
      predictions.unanswered.back() = remainder(answered);
      break;
    }
    case Task::real:
      predictions.unanswered.back() = remainder(runs[0].statistics[1].value);
      if (!predictions.mostly_unanswered(predictions.size() - 1)) out[0] = real_mean(runs[0]);
      break;
  }
}

void add_predictions(Predictions& predictions, std::span<const Run> runs, const Rows& table,
                     std::span<const double> labels, std::span<const std::uint32_t> rows) {
  std::vector<RowStatistics> parts(runs.size());
  for (const std::uint32_t row : rows) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (!runs[i].posterior.possible) continue;
      const TableModel* model = runs[i].model.model.get();
      parts[i] = {model, std::span(runs[i].posterior.statistics)
                             .subspan(model->first_statistic(row), model->statistics_per_row())};
    }
    add_prediction(predictions, parts, table.name(row), labels.empty() ? kNone : labels[row]);
  }
}

void warn_of_unanswered(const Predictions& predictions, std::vector<std::string>& warnings) {
  std::vector<std::string> ids;
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    if (predictions.mostly_unanswered(row)) ids.push_back(predictions.ids[row]);
  }
  if (ids.empty()) return;
  warnings.push_back(
      fmt::format("there is no prediction for {} ({}): most of the posterior is on rules that {}",
                  counted(ids.size(), "row"), list_some(ids),
                  predictions.task == Task::real
                      ? "are undefined there, as after a division by zero or a missing cell"
                      : "give a value there that is none of the data's labels, or are undefined"));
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
      loss = std::hypot(loss, predictions.of(row)[0].value - label);
    } else {
      const bool answered = !predictions.mostly_unanswered(row);
      right += answered && static_cast<double>(predictions.likeliest(row)) == label ? 1 : 0;
      const double chance = predictions.label_probability(row, label);
      loss -= std::log(chance < kLeastProbability ? kLeastProbability : chance);
    }
  }
  if (scores.rows == 0) return std::nullopt;
  const auto count = static_cast<double>(scores.rows);
  if (predictions.task == Task::real) {
    scores.rmse = loss / std::sqrt(count);
  } else {
    scores.accuracy = right / count;
    if (!std::isnan(loss)) scores.log_loss = loss / count;
  }
  return scores;
}

}  // namespace gramarye

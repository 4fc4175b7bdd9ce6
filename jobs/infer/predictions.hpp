// From the statistics of one or more runs to predictions, and from those to scores. They are kept
// flat, because there may be a million rows.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jobs/problem/runs.hpp"

namespace gramarye {

/// Log loss takes no probability as lower than this, so that one sure mistake is not infinite.
inline constexpr double kLeastProbability = 1e-6;

struct Predictions {
  Task task = Task::binary;
  /// Estimates a row: the probability of the concept, the mean, or the probability of each class.
  std::size_t width = 1;
  /// NaN where there is no prediction.
  std::vector<Estimate> estimates;
  /// For each of `estimates`, the chance that a new label is that class, noise included. NaN or
  /// absent where it is not known.
  std::vector<double> label_probabilities;
  /// For numbers, and rules that give the class: each row's share of the posterior that gives it no
  /// number, or none of the classes.
  std::vector<double> unanswered;
  std::vector<std::string> ids;
  /// Coded as in Labels.
  std::vector<double> observed;

  [[nodiscard]] std::size_t size() const { return observed.size(); }
  [[nodiscard]] std::span<const Estimate> of(std::size_t row) const {
    return std::span(estimates).subspan(row * width, width);
  }
  [[nodiscard]] bool known(std::size_t row) const;
  /// Whether most of the posterior gives the row no answer, so that none is predicted.
  [[nodiscard]] bool mostly_unanswered(std::size_t row) const;
  /// The most probable class; the concept at exactly one half.
  [[nodiscard]] std::size_t likeliest(std::size_t row) const;
  [[nodiscard]] Estimate probability(std::size_t row, double label) const;
  /// NaN if it is not known.
  [[nodiscard]] double label_probability(std::size_t row, double label) const;
  void append(const Predictions& more);
};

Predictions no_predictions(const Labels& labels);

/// What one run says of one row; no statistics if it found no rule.
struct RowStatistics {
  /// Null if they are means over some trees. A number then has two: its mean where it is defined,
  /// and the share that is.
  const TableModel* model = nullptr;
  std::span<const Estimate> statistics;
  /// Without a model: the noise, if it is the same for all the trees.
  std::optional<LabelNoise> noise;
};

/// Appends a row, given its statistics in each target's run.
void add_prediction(Predictions& predictions, std::span<const RowStatistics> runs, std::string id,
                    double observed);

/// Appends some rows of the table that the runs predicted. `labels` is that table's, or empty.
void add_predictions(Predictions& predictions, std::span<const Run> runs, const Rows& table,
                     std::span<const double> labels, std::span<const std::uint32_t> rows);

/// Says which rows most of the posterior gives no answer, if there are any.
void warn_of_unanswered(const Predictions& predictions, std::vector<std::string>& warnings);

struct Scores {
  /// The labelled rows that have a prediction.
  std::size_t rows = 0;
  /// Those that have none, and so do not count.
  std::size_t unscored = 0;
  std::optional<double> accuracy;
  /// Of the labels, noise included; none if their probabilities are not known.
  std::optional<double> log_loss;
  std::optional<double> rmse;
};

/// None if no row has both a label and a prediction.
std::optional<Scores> score_predictions(const Predictions& predictions);

}  // namespace gramarye

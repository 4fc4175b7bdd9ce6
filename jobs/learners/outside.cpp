// A model that was run elsewhere, known only by a table of its predictions.
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "grammar/vectors.hpp"
#include "jobs/learners/rivals.hpp"

namespace gramarye {
namespace {

/// Finds the row of the predictions that belongs to each row of the data.
class PredictionRows {
 public:
  PredictionRows(const Table& data, const Table& table, std::span<const std::size_t> chances) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      const auto same = find_column(data, table.columns[column].name);
      if (!same || contains(chances, column)) continue;
      names_.push_back(table.columns[column].name);
      ours_.push_back(&data.columns[*same]);
      theirs_.push_back(&table.columns[column]);
    }
    by_position_ = table.rows == data.rows;
    for (std::size_t row = 0; row < table.rows && by_position_; ++row) {
      by_position_ = key_of(ours_, row) == key_of(theirs_, row);
    }
    if (by_position_) return;
    if (names_.empty()) {
      throw InputError(fmt::format("{} has {} and {} has {}, and they share no column", table.name,
                                   counted(table.rows, "row"), data.name, data.rows),
                       "add the columns that tell the rows apart, such as person and trial");
    }
    for (std::size_t row = 0; row < table.rows; ++row) rows_[key_of(theirs_, row)].push_back(row);
  }

  [[nodiscard]] std::vector<std::size_t> matching(std::size_t position) const {
    if (by_position_) return {position};
    const auto found = rows_.find(key_of(ours_, position));
    return found == rows_.end() ? std::vector<std::size_t>() : found->second;
  }

  [[nodiscard]] bool shares_columns() const { return !names_.empty(); }
  [[nodiscard]] std::string method() const {
    return by_position_ ? "row by row" : "by " + list_some(names_);
  }

 private:
  using Columns = std::vector<const Column*>;

  static std::vector<std::string> key_of(const Columns& columns, std::size_t row) {
    return transformed(columns, [&](const Column* column) {
      return is_missing(column->cell(row)) ? "" : cell_key(column->cell(row));
    });
  }

  std::vector<std::string> names_;
  Columns ours_;
  Columns theirs_;
  bool by_position_ = false;
  std::map<std::vector<std::string>, std::vector<std::size_t>> rows_;
};

/// The columns that give the probability of each class, or of the concept alone.
class ChanceColumns {
 public:
  ChanceColumns(const Table& table, std::span<const std::string> classes) : table_(table) {
    const std::vector<std::string> names =
        transformed(classes, [](const std::string& name) { return "p_" + name; });
    for (const std::string& name : names) {
      if (const auto column = find_column(table, name)) columns.push_back(*column);
    }
    auto alone = find_column(table, "probability");
    if (!alone && columns.size() == 1) alone = find_column(table, names.back());
    if (alone && classes.size() == 2) {
      columns = {*alone};
    } else if (columns.size() < classes.size()) {
      throw InputError(fmt::format("{}: the predictions need a column for each class: {}",
                                   table.name, list_some(names)),
                       classes.size() > 2
                           ? ""
                           : "or one column `probability`, of choosing " + quote(classes[1]));
    }
    for (const std::size_t column : columns) numbers_.push_back(read_numbers(table, column).values);
  }

  [[nodiscard]] std::vector<double> read(std::size_t row) const {
    constexpr double kRounding = 0.005;
    std::vector<double> chances;
    for (const std::size_t column : columns) {
      const Column& own = table_.columns[column];
      const double chance = numbers_[chances.size()][own.codes[row]].value_or(-1);
      if (chance < 0 || chance > 1) {
        throw InputError(place_of_cell(table_, row, column),
                         fmt::format("{} is not a probability", quote(own.cell_as_written(row))));
      }
      chances.push_back(chance);
    }
    if (chances.size() == 1) return {1 - chances[0], chances[0]};
    const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
    if (total == 0 || std::abs(total - 1) > kRounding * static_cast<double>(chances.size() + 1)) {
      throw InputError(place_of_cell(table_, row, columns[0]),
                       fmt::format("the probabilities of this row add up to {:.3g}, not 1", total));
    }
    return transformed(chances, [&](double chance) { return chance / total; });
  }

  std::vector<std::size_t> columns;

 private:
  const Table& table_;
  std::vector<std::vector<std::optional<double>>> numbers_;
};

class OutsideLearner final : public Learner {
 public:
  explicit OutsideLearner(std::vector<std::vector<double>> chances)
      : chances_(std::move(chances)) {}

  [[nodiscard]] std::string_view name() const override { return "outside"; }
  [[nodiscard]] std::vector<FitParameter> parameters() const override { return {}; }
  [[nodiscard]] Beliefs believe(const Answers& answers, const Parameters& /*parameters*/,
                                bool /*disagreements*/,
                                const Scheduler& /*scheduler*/) const override {
    Beliefs beliefs;
    for (const Response& response : answers.responses)
      append(beliefs.chances, chances_[response.row]);
    return beliefs;
  }

 private:
  /// For each of the problem's rows that has a response.
  std::vector<std::vector<double>> chances_;
};

}  // namespace

std::unique_ptr<Learner> make_outside_learner(const Experiment& experiment, const Table& table,
                                              std::span<const Answers> groups,
                                              std::vector<std::string>& notes,
                                              std::vector<std::string>& warnings) {
  const Table& data = experiment.table;
  const std::vector<std::string>& classes = experiment.problem.labels.classes;
  const ChanceColumns cells(table, classes);
  const PredictionRows rows(data, table, cells.columns);
  if (!rows.shares_columns() && table.columns.size() > cells.columns.size()) {
    warnings.push_back(with_hint(
        fmt::format("{} shares no column with {}, so its rows are taken to be in the same order",
                    table.name, data.name),
        "if its other columns tell the rows apart, name them as the data do"));
  }
  std::vector<std::vector<double>> chances(experiment.problem.data.rows.objects.rows);
  for (const Response& response : pooled(groups).responses) {
    const std::size_t position = experiment.position(response.row);
    const std::vector<std::size_t> matches = rows.matching(position);
    if (matches.empty()) {
      throw InputError(place_of_cell(data, position, 0),
                       fmt::format("{} has no prediction for this row", table.name),
                       "rows are matched " + rows.method());
    }
    chances[response.row] = cells.read(matches[0]);
    for (const std::size_t other : std::span(matches).subspan(1)) {
      if (cells.read(other) == chances[response.row]) continue;
      throw InputError(
          place_of_cell(table, other, cells.columns[0]),
          "an earlier row has another prediction for the same response",
          fmt::format("rows are matched {}; add the columns that tell them apart", rows.method()));
    }
  }
  notes.push_back(fmt::format(
      "{} was matched to the responses {}{}. Only its noise was fitted, so if its own parameters "
      "were fitted to these responses, its held-out score and its BIC flatter it",
      table.name, rows.method(),
      cells.columns.size() == 1 ? ", as the probability of " + quote(classes[1]) : ""));
  return std::make_unique<OutsideLearner>(std::move(chances));
}

}  // namespace gramarye

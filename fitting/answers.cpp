#include "fitting/answers.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "study/cells.hpp"
#include "study/features.hpp"

namespace gramarye {
namespace {

using Counts = std::optional<std::pair<double, double>>;

/// Reads the response cells. Only those of the rows that --where has kept must make sense.
class Reader {
 public:
  Reader(const Experiment& experiment, const ResponseOptions& options)
      : experiment_(experiment),
        options_(options),
        table_(experiment.table),
        column_(require_column(table_, options.column.value_or("response"),
                               "to take people's responses from", "Name it with --response.")),
        numbers_(read_numbers(table_, column_).values) {
    if (options.out_of && options.against) {
      throw InputError("--out-of and --against both say how many responses there were",
                       "keep one of them");
    }
    for (const std::string& level : table_.columns[column_].levels) {
      choices_.push_back(choice_of(level));
    }
    // From the whole column, so that --where cannot change what a cell means.
    const bool between = std::ranges::any_of(
        numbers_, [](auto number) { return number && *number > 0 && *number < 1; });
    const bool beyond = std::ranges::any_of(numbers_, [](auto number) { return number > 1; });
    if (options.out_of || options.against) {
      open_totals();
      tallying = Tallying::counts;
      fractions_ = options.out_of && between && !beyond;
    } else if (between) {
      tallying = Tallying::proportions;
    }
  }

  /// How many chose the concept and how many did not; nothing if the row has no response.
  [[nodiscard]] Counts read(std::uint32_t row) const {
    Counts counts = read_cell(experiment_.position(row));
    if (!counts || counts->first + counts->second == 0) return std::nullopt;
    if (options_.measure == Measure::answer) return counts;
    const double label = experiment_.problem.labels.data[row];
    if (std::isnan(label)) {
      fail(experiment_.position(row), column_,
           "this row has no label, so its response is neither right nor wrong",
           "give the class that was chosen instead, or leave such rows out with --where");
    }
    const bool agrees = (label != 0) == (options_.measure == Measure::correct);
    return agrees ? counts : std::pair(counts->second, counts->first);
  }

  Tallying tallying = Tallying::trials;

 private:
  void open_totals() {
    const std::string& name = options_.out_of ? *options_.out_of : *options_.against;
    if (options_.out_of && !find_column(table_, name)) fixed_total_ = parse_number(name);
    if (fixed_total_ && *fixed_total_ < 1) throw InputError("--out-of must be at least 1");
    if (fixed_total_) return;
    other_ = require_column(table_, name, options_.out_of ? "for --out-of" : "for --against");
    other_numbers_ = read_numbers(table_, other_).values;
  }

  [[nodiscard]] std::optional<bool> choice_of(const std::string& cell) const {
    const std::string key = cell_key(cell);
    const Problem& problem = experiment_.problem;
    const std::vector<std::string>& classes = problem.labels.classes;
    if (options_.measure == Measure::answer) {
      const Column& labels =
          table_.columns[require_column(table_, problem.data.reading.label.value_or(""), "")];
      if (key == cell_key(classes[1])) return true;
      if (key == cell_key(classes[0]) || std::ranges::count(labels.levels, key, cell_key) > 0)
        return false;
      // Beside numbered classes, another number could mean either of them, or no response.
      if (parse_number(key) && parse_number(classes[1])) return std::nullopt;
    }
    if (key == "1" || key == "true" || key == "yes") return true;
    if (key == "0" || key == "false" || key == "no") return false;
    return std::nullopt;
  }

  [[noreturn]] void fail(std::size_t position, std::size_t column, std::string_view what,
                         std::string_view hint = {}) const {
    throw InputError(place_of_cell(table_, position, column), what, hint);
  }

  [[nodiscard]] double count_at(std::size_t position, std::size_t column,
                                std::span<const std::optional<double>> numbers) const {
    constexpr double kMostResponses = 1e12;
    const std::optional<double> number = numbers[table_.columns[column].codes[position]];
    const bool whole =
        number == std::floor(number.value_or(0)) || (fractions_ && column == column_);
    if (number && whole && *number >= 0 && *number <= kMostResponses) return *number;
    fail(position, column,
         fmt::format("{} is no count of responses", quote(table_.columns[column].cell(position))));
  }

  [[nodiscard]] Counts read_cell(std::size_t position) const {
    const Column& column = table_.columns[column_];
    const std::string& cell = column.cell(position);
    if (is_missing(cell)) return std::nullopt;
    if (tallying == Tallying::counts) return read_counts(position);
    const std::optional<bool> choice = choices_[column.codes[position]];
    const std::optional<double> share = numbers_[column.codes[position]];
    if (tallying == Tallying::trials && choice) return std::pair(*choice ? 1 : 0, *choice ? 0 : 1);
    if (tallying == Tallying::proportions && share && *share >= 0 && *share <= 1) {
      return std::pair(*share, 1 - *share);
    }
    const std::vector<std::string> classes = options_.measure == Measure::answer
                                                 ? experiment_.problem.labels.classes
                                                 : std::vector<std::string>{"0", "1"};
    fail(position, column_, fmt::format("{} is not a response", quote(cell)),
         fmt::format("a column of responses holds {} or {}, or proportions from 0 to 1; "
                     "for counts add --out-of or --against",
                     quote(classes[1]), quote(classes[0])));
  }

  [[nodiscard]] Counts read_counts(std::size_t position) const {
    const double given = count_at(position, column_, numbers_);
    const double other = fixed_total_ ? *fixed_total_ : count_at(position, other_, other_numbers_);
    if (options_.against) return std::pair(given, other);
    const double yes = fractions_ ? given * other : given;
    if (yes > other) fail(position, column_, fmt::format("this is {} out of only {}", yes, other));
    return std::pair(yes, other - yes);
  }

  const Experiment& experiment_;
  const ResponseOptions& options_;
  const Table& table_;
  std::size_t column_;
  std::size_t other_ = 0;
  /// For each level of the two columns.
  std::vector<std::optional<double>> numbers_;
  std::vector<std::optional<double>> other_numbers_;
  std::vector<std::optional<bool>> choices_;
  std::optional<double> fixed_total_;
  /// Whether the cells are proportions of their totals.
  bool fractions_ = false;
};

void add_episode(const Experiment& experiment, std::uint32_t index, bool online,
                 const std::function<Counts(std::uint32_t)>& read, Answers& answers) {
  const Episode& episode = experiment.episodes[index];
  std::vector<Episode::Row> rows = episode.rows;
  if (online) std::ranges::stable_sort(rows, {}, &Episode::Row::after);
  for (const Episode::Row& row : rows) {
    const Counts counts = read(row.row);
    if (!counts) continue;
    const std::uint32_t trials = online ? row.after : episode.trials();
    std::vector<Moment>& moments = answers.moments;
    if (moments.empty() || moments.back().episode != index || moments.back().trials != trials) {
      const auto next = static_cast<std::uint32_t>(answers.responses.size());
      moments.push_back({index, trials, next, next});
    }
    ++moments.back().last;
    answers.responses.push_back({row.row, row.object, counts->first, counts->second});
  }
}

}  // namespace

std::vector<std::string> ResponseOptions::columns(const Table& table) const {
  std::vector<std::string> names;
  for (const auto& name : {std::optional(column.value_or("response")), out_of, against}) {
    if (name && find_column(table, *name)) names.push_back(*name);
  }
  return names;
}

double Answers::total() const {
  double sum = 0;
  for (const Response& response : responses) sum += response.yes + response.no;
  return sum;
}

Answers Answers::only(const std::function<bool(std::size_t)>& keep) const {
  Answers kept{tallying};
  for (const Moment& moment : moments) {
    const auto first = static_cast<std::uint32_t>(kept.responses.size());
    for (std::size_t i = moment.first; i < moment.last; ++i) {
      if (keep(i)) kept.responses.push_back(responses[i]);
    }
    kept.moments.push_back(
        {moment.episode, moment.trials, first, static_cast<std::uint32_t>(kept.responses.size())});
  }
  return kept;
}

std::vector<Answers> read_answers(const Experiment& experiment, const ResponseOptions& options) {
  const Reader reader(experiment, options);
  std::vector<Answers> groups(experiment.groups.size(), Answers{reader.tallying});
  for (std::uint32_t i = 0; i < experiment.episodes.size(); ++i) {
    add_episode(
        experiment, i, options.online, [&](std::uint32_t row) { return reader.read(row); },
        groups[experiment.episodes[i].group]);
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!groups[i].responses.empty()) continue;
    const std::string& name = experiment.groups[i];
    throw InputError(fmt::format("{}: no row{} has a response", experiment.table.name,
                                 name.empty() ? "" : " of the group " + quote(name)),
                     name.empty() ? "" : "leave it out with --where COLUMN!=VALUE");
  }
  return groups;
}

Answers ask_every_row(const Experiment& experiment, bool online) {
  Answers answers{Tallying::counts};
  for (std::uint32_t i = 0; i < experiment.episodes.size(); ++i) {
    add_episode(experiment, i, online, [](std::uint32_t) { return std::pair(0, 0); }, answers);
  }
  return answers;
}

}  // namespace gramarye

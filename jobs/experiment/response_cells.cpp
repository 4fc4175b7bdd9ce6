#include "jobs/experiment/response_cells.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "data/missing.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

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
    if ((options.out_of || options.against) && classes().size() > 2) {
      throw InputError(
          fmt::format("one column cannot count the choices among {} classes", classes().size()),
          "give a row for each response; or count correct answers, and add --measure correct");
    }
    for (const std::string& entry : options.answers) add_answer(entry);
    for (const std::string& level : table_.columns[column_].levels) {
      meanings_.push_back(meaning_of(level));
    }
    // From the whole column, so that --where cannot change what a cell means.
    const bool between = std::ranges::any_of(
        numbers_, [](auto number) { return number && *number > 0 && *number < 1; });
    const bool beyond = std::ranges::any_of(numbers_, [](auto number) { return number > 1; });
    if (options.out_of || options.against) {
      open_totals();
      tallying = Tallying::counts;
      fractions_ = options.out_of && between && !beyond;
    } else if (between && !coded() && classes().size() == 2) {
      tallying = Tallying::proportions;
    }
  }

  [[nodiscard]] Counts read(std::uint32_t row) const {
    Counts counts = read_cell(experiment_.position(row));
    if (!counts || counts->yes + counts->no == 0) return std::nullopt;
    if (options_.measure == Measure::answer) return counts;
    const double label = experiment_.problem.labels.data[experiment_.asked_row(row)];
    if (std::isnan(label)) {
      fail(experiment_.position(row), column_,
           "this row has no label, so its response is neither right nor wrong",
           "give the class that was chosen instead, or leave such rows out with --where");
    }
    if (experiment_.classes() > 2) counts->label = static_cast<std::uint32_t>(label);
    if ((label == counts->label) != (options_.measure == Measure::correct)) {
      std::swap(counts->yes, counts->no);
    }
    return counts;
  }

  [[noreturn]] void refuse_second_response(std::uint32_t row) const {
    fail(experiment_.position(row), column_, "an earlier row of this scene has another response",
         fmt::format("with {} a scene has only one; check the columns of {}", option::kSceneLabels,
                     option::kContext));
  }

  /// Of the texts that the rows have, those whose meaning was taken for granted.
  void add_notes(std::vector<std::string>& notes, std::vector<std::string>& warnings) const {
    const Column& column = table_.columns[column_];
    std::set<std::uint32_t> levels;
    for (const std::uint32_t position : experiment_.problem.data.rows.positions) {
      levels.insert(column.codes[position]);
    }
    std::vector<std::string> matches;
    std::set<std::uint32_t> spelled;
    bool guessed = false;
    for (const std::uint32_t level : levels) {
      const auto& [choice, absent, assumed] = meanings_[level];
      if (choice && !assumed) spelled.insert(*choice);
      if (!assumed || (choice && tallying != Tallying::trials)) continue;
      guessed = guessed || choice;
      matches.push_back(fmt::format("{} as {}", quote(column.levels[level]),
                                    choice ? quote(classes()[*choice]) : "no response"));
    }
    if (matches.empty()) return;
    const std::string read =
        fmt::format("the responses were read with {}", fmt::join(matches, " and "));
    if (guessed && spelled.size() == 2) {
      warnings.push_back(with_hint(read + ", though other cells spell both labels out",
                                   "if a code means no response, say so, as in --answers 0="));
    } else {
      notes.push_back(read + "; --answers can say otherwise");
    }
  }

  Tallying tallying = Tallying::trials;

 private:
  struct Meaning {
    /// Among `classes`. With neither this nor `absent`, the text is no single response.
    std::optional<std::uint32_t> choice;
    bool absent = false;
    /// Neither the labels nor the user said so.
    bool assumed = false;
  };

  /// What a response may be. Of two, the concept is last.
  [[nodiscard]] const std::vector<std::string>& classes() const {
    return options_.measure == Measure::answer ? experiment_.problem.labels.classes : truths_;
  }

  void add_answer(const std::string& entry) {
    if (options_.out_of || options_.against) {
      throw InputError("--answers is for single responses, not counts",
                       "give the counts of the concept in --response");
    }
    const std::size_t at = entry.rfind('=');
    if (at == std::string::npos) {
      throw InputError(fmt::format("--answers takes RESPONSE=LABEL, not {}", quote(entry)),
                       "as in --answers 0=A,1=B");
    }
    const std::string label = entry.substr(at + 1);
    Meaning meaning{.choice = label_choice(label), .absent = label.empty()};
    if (!meaning.choice && !meaning.absent) {
      throw InputError(fmt::format("--answers: there is no label {}", quote(label)),
                       suggest(label, classes()));
    }
    if (!answers_.emplace(cell_key(entry.substr(0, at)), meaning).second) {
      throw InputError(
          fmt::format("--answers names the response {} twice", quote(entry.substr(0, at))));
    }
  }

  void open_totals() {
    const std::string& name = options_.out_of ? *options_.out_of : *options_.against;
    if (options_.out_of && !find_column(table_, name)) fixed_total_ = parse_number(name);
    if (fixed_total_ && *fixed_total_ < 1) throw InputError("--out-of must be at least 1");
    if (fixed_total_) return;
    other_ = column_for(table_, name, options_.out_of ? "--out-of" : "--against");
    other_numbers_ = read_numbers(table_, other_).values;
  }

  [[nodiscard]] static std::optional<std::uint32_t> truth_of(const std::string& key) {
    if (key == "1" || key == "true" || key == "yes") return 1;
    if (key == "0" || key == "false" || key == "no") return 0;
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::uint32_t> class_named(const std::string& text) const {
    const std::vector<std::string>& names = experiment_.problem.labels.classes;
    auto found = std::ranges::find(names, text);
    if (found == names.end()) found = std::ranges::find(names, cell_key(text), cell_key);
    return found == names.end() ? std::nullopt : std::optional(found - names.begin());
  }

  /// A response is spelled as the table spells its labels, or as the class that they became.
  [[nodiscard]] std::optional<std::uint32_t> label_choice(const std::string& text) const {
    const std::string key = cell_key(text);
    if (key.empty()) return std::nullopt;
    if (options_.measure != Measure::answer) return truth_of(key);
    if (const auto named = class_named(experiment_.relabelling(text))) return named;
    const Column& labels = table_.columns[require_column(
        table_, experiment_.problem.data.reading.label.value_or(""), "")];
    const bool among_the_rest =
        experiment_.problem.output == &concept_output() && contains(labels.levels, key, cell_key);
    return among_the_rest ? std::optional(0) : std::nullopt;
  }

  /// Once the user has said how responses are coded, nothing is taken to be a label unsaid.
  [[nodiscard]] bool coded() const {
    return std::ranges::any_of(answers_,
                               [](const auto& entry) { return entry.second.choice.has_value(); });
  }

  [[nodiscard]] Meaning meaning_of(const std::string& cell) const {
    if (is_missing(cell)) return {.absent = true};
    const std::string key = cell_key(cell);
    if (const auto given = answers_.find(key); given != answers_.end()) return given->second;
    if (const auto choice = label_choice(cell); choice && !coded()) return {choice};
    if (!table_.missing && is_null_word(cell)) return {.absent = true, .assumed = true};
    // Beside numbered classes, another number could mean either of them, or no response.
    if (coded() || classes().size() > 2 || (parse_number(key) && parse_number(classes()[1]))) {
      return {};
    }
    const std::optional<std::uint32_t> choice = truth_of(key);
    return {.choice = choice, .assumed = choice.has_value()};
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
    const auto& [choice, absent, assumed] = meanings_[column.codes[position]];
    if (absent) return std::nullopt;
    if (tallying == Tallying::counts) return read_counts(position);
    const std::optional<double> share = numbers_[column.codes[position]];
    if (tallying == Tallying::trials && choice) {
      if (classes().size() > 2) return Count{1, 0, *choice};
      return *choice == 1 ? Count{1, 0} : Count{0, 1};
    }
    if (tallying == Tallying::proportions && share && *share >= 0 && *share <= 1) {
      return Count{*share, 1 - *share};
    }
    fail(position, column_, fmt::format("{} is not a response", quote(cell)),
         !answers_.empty() ? "add it to --answers, with nothing after the = if it means no response"
         : classes().size() > 2
             ? fmt::format("a response is one of the labels, {}; for other codes add --answers",
                           list_some(classes()))
             : fmt::format("a column of responses holds {} or {}, or proportions from 0 to 1; for "
                           "other codes add --answers, and for counts --out-of or --against",
                           quote(classes()[1]), quote(classes()[0])));
  }

  [[nodiscard]] Counts read_counts(std::size_t position) const {
    const double given = count_at(position, column_, numbers_);
    const double other = fixed_total_ ? *fixed_total_ : count_at(position, other_, other_numbers_);
    if (options_.against) return Count{given, other};
    const double yes = fractions_ ? given * other : given;
    if (yes > other) fail(position, column_, fmt::format("this is {} out of only {}", yes, other));
    return Count{yes, other - yes};
  }

  const std::vector<std::string> truths_ = {"0", "1"};
  const Experiment& experiment_;
  const ResponseOptions& options_;
  const Table& table_;
  std::size_t column_;
  std::size_t other_ = 0;
  /// For each level of the two columns.
  std::vector<std::optional<double>> numbers_;
  std::vector<std::optional<double>> other_numbers_;
  std::vector<Meaning> meanings_;
  /// From --answers, by cell_key.
  std::map<std::string, Meaning> answers_;
  std::optional<double> fixed_total_;
  /// Whether the cells are proportions of their totals.
  bool fractions_ = false;
};

}  // namespace

ResponseCells read_response_cells(const Experiment& experiment, const ResponseOptions& options,
                                  std::vector<std::string>& notes,
                                  std::vector<std::string>& warnings) {
  const Reader reader(experiment, options);
  ResponseCells cells{reader.tallying};
  for (std::uint32_t row = 0; row < experiment.problem.data.rows.objects.rows; ++row) {
    const Counts own = cells.counts.emplace_back(reader.read(row));
    Counts& of_scene = cells.counts[experiment.asked_row(row)];
    if (!of_scene) of_scene = own;
    if (own && own != of_scene) reader.refuse_second_response(row);
  }
  reader.add_notes(notes, warnings);
  return cells;
}

}  // namespace gramarye

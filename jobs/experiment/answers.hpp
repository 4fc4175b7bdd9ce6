// People's responses, each tied to the point in learning at which it was given.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/experiment/episodes.hpp"

namespace gramarye {

/// What a response column records: the class chosen, or whether that was wrong, or right.
enum class Measure { answer, error, correct };

struct ResponseOptions {
  std::optional<std::string> column;
  /// A column or a number: how many responses each count or proportion is out of.
  std::optional<std::string> out_of;
  /// A column of counts of the other response.
  std::optional<std::string> against;
  Measure measure = Measure::answer;
  /// Each is RESPONSE=LABEL, where an empty label is no response.
  std::vector<std::string> answers;
  /// Each response came before its trial's labels, rather than after all of them.
  bool online = false;

  /// The columns that these name, which are no features.
  [[nodiscard]] std::vector<std::string> columns(const Table& table) const;
};

enum class Tallying { trials, counts, proportions };

struct Response {
  /// The problem's row, and its object in the design.
  std::uint32_t row = 0;
  std::uint32_t object = 0;
  /// How many chose the class `label`, and how many not. For a bare proportion they sum to one.
  double yes = 0;
  double no = 0;
  /// Of two classes, always the concept. Of more, the one chosen or, if the table says only whether
  /// that was right, the right one.
  std::uint32_t label = 1;
};

/// The responses that an episode's learner gave between two trials.
struct ResponseBlock {
  std::uint32_t episode = 0;
  std::uint32_t trials = 0;
  /// Its responses are [first, last).
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  [[nodiscard]] std::uint32_t size() const { return last - first; }
};

struct Answers {
  Tallying tallying = Tallying::trials;
  std::uint32_t classes = 2;
  /// Whether each response is one person's, and says which class they chose.
  bool are_choices = true;
  std::vector<Response> responses;
  /// An episode's blocks are together, in order.
  std::vector<ResponseBlock> blocks;
  /// If these are `only` some of the responses: all of them, in blocks that match these one to one.
  const Answers* whole = nullptr;

  /// The class that a response chose, if they are choices.
  [[nodiscard]] static std::uint32_t choice(const Response& response) {
    return response.yes > 0 ? response.label : 0;
  }
  /// A choice among more than two classes is a yes or a no to each. Any other response stands as it
  /// is.
  [[nodiscard]] std::vector<Response> by_class(const Response& response) const;
  [[nodiscard]] std::span<const Response> of(const ResponseBlock& block) const {
    return std::span(responses).subspan(block.first, block.size());
  }
  /// The blocks of each episode that has responses.
  [[nodiscard]] std::vector<std::span<const ResponseBlock>> episodes() const;
  /// How many responses there are, where a bare proportion counts as one.
  [[nodiscard]] double total() const;
  /// Some of the responses, by their indices. Every block stays, if only as an empty one. These
  /// must outlive the result.
  [[nodiscard]] Answers only(const std::function<bool(std::size_t)>& keep) const;
};

/// Those of several groups, as one.
Answers pooled(std::span<const Answers> groups);

/// The responses of each group. Rows with none are left out. Throws InputError for a cell that is
/// no response, or if there are none at all. `notes` gets what had to be assumed.
std::vector<Answers> read_answers(const Experiment& experiment, const ResponseOptions& options,
                                  std::vector<std::string>& notes,
                                  std::vector<std::string>& warnings);

/// Nothing, or a warning that some learners' responses are mostly the opposite of the labels.
std::optional<std::string> reversal_warning(const Experiment& experiment,
                                            std::span<const Answers> groups);

/// A count of no responses to every row of some episodes that can be asked about.
Answers ask_every_row(const Experiment& experiment, std::span<const std::uint32_t> episodes,
                      bool online);

}  // namespace gramarye

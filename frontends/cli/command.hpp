// The one way in to every job. The program, the C++ facade and Python all give a command and a Host
// to `execute`, so they cannot differ in what an option means.
#pragma once

#include <iosfwd>
#include <map>
#include <memory>
#include <optional>

#include "core/engine.hpp"
#include "data/table.hpp"
#include "frontends/cli/usage.hpp"
#include "jobs/results/frames.hpp"
#include "jobs/results/results.hpp"

namespace gramarye {

struct Inputs;
struct Invocation;
struct SavedModel;
struct GrammarFiles;
class Cluster;
class Registry;

/// A front end sets it, but only Host can call it. So no warning can be told without also being
/// kept for the result.
class MessageHandler {
 public:
  using Function = std::function<void(std::string_view kind, std::string_view message)>;

  MessageHandler& operator=(Function function) {
    function_ = std::move(function);
    return *this;
  }

 private:
  friend struct Host;
  Function function_;
};

/// What a front end supplies.
struct Host {
  /// Tables and grammars in memory, under the names that stand for them among the words.
  std::map<std::string, Table> tables;
  std::map<std::string, Source> grammars;
  std::vector<std::string> plugin_folders;
  /// Adds the calling program's own primitives and likelihoods. May be empty.
  std::function<void(Registry&)> extend;
  Monitor monitor;
  /// Called when the work is over, before anything is delivered. May be empty.
  std::function<void()> finished;
  /// Gets each "warning" and "note" as soon as it is known. May be empty.
  MessageHandler tell;
  /// Where the result is printed; null for a front end that takes it from the Answer.
  std::ostream* out = nullptr;
  /// Then no progress is shown while a result streams to it, since the two would be mixed.
  bool out_is_terminal = false;
  /// The ranks that share a job, if there are several. Only the one that leads delivers the answer.
  Cluster* cluster = nullptr;
  bool leads = true;

  /// Filled in before it runs: the portable options that were given.
  std::vector<GivenOption> portable;
  std::vector<std::string> told;
  /// While there is a checkpoint, it gets all input (frontends/cli/resume.hpp).
  std::function<void(const char* what, std::string_view bytes)> hash_input;

  /// Each warning is told once, however often it is passed, and joins those of the result.
  void warn(std::span<const std::string> warnings);
  /// For what has no bearing on the result, such as that a run is resuming.
  void note(std::string_view message) const;
};

/// A fit, as what it takes to apply it to other data.
struct FittedModel {
  std::string grammar;
  std::vector<GivenOption> options;
  /// What the grammar that was fitted read, so that a saved run can hold copies. May be null.
  std::shared_ptr<const GrammarFiles> files;
};

/// A table that may be too long to hold, so it is written while it is made.
struct StreamedTable {
  using Row = std::span<const FrameCell>;

  /// Also its key in the document.
  std::string name;
  std::vector<std::string> columns;
  /// Does the work, and passes each row to `take` until that returns false. It is called once,
  /// while the command and its host still exist.
  std::function<void(const Monitor&, const std::function<bool(Row)>& take)> make_rows;
  /// The text of the result is this table as CSV, or else its first column alone.
  bool text_is_csv = false;
};

/// The full document adds what only saved runs, tables and reports need, such as draws.
enum class Detail { summary, full };

struct Answer {
  std::function<ResultDocument(Detail)> own_document;
  std::function<std::string()> text;
  /// `execute` adds all others that were told.
  std::vector<std::string> warnings;
  /// The path and text of files to write once the result has been shown.
  std::vector<std::pair<std::string, std::string>> files;
  std::optional<FittedModel> fitted;
  /// If set, it makes what `predict` needs.
  std::function<SavedModel()> model;
  /// In the place of `text`.
  std::optional<StreamedTable> streamed;

  /// With all the warnings. It refers to this answer.
  [[nodiscard]] ResultDocument document(Detail detail) const {
    ResultDocument whole = own_document(detail);
    whole.add_warnings(warnings);
    return whole;
  }
};

/// For a result that has `document_of`, `to_text` and `warnings`.
template <class Result>
Answer answer_with(Result result) {
  const auto kept = std::make_shared<const Result>(std::move(result));
  return {[kept](Detail) { return document_of(*kept); }, [kept] { return to_text(*kept); },
          kept->warnings};
}

inline Answer answer_with(const ResultDocument& document, const std::string& text) {
  return {[document](Detail) { return document; }, [text] { return text; }};
}

class Command {
 public:
  virtual ~Command() = default;
  /// The options point into the command.
  virtual void declare(Usage& usage) = 0;
  /// The files that it reads and those that it will write, known once the options are taken.
  [[nodiscard]] virtual std::vector<std::string> inputs() const { return {}; }
  [[nodiscard]] virtual std::vector<std::string> outputs() const { return {}; }
  virtual Answer run(Host& host) = 0;
};

struct CommandInfo {
  std::string name;
  std::string help;
  /// Each is the words after the command's name.
  std::vector<std::string> examples;
  std::function<std::unique_ptr<Command>()> make;
  /// A job samples, so its result is worth saving and its work worth a checkpoint.
  bool job = false;
};

template <class Kind>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Kind>();
}

using Commands = std::vector<CommandInfo>;

void add_infer_command(Commands& commands);
void add_predict_command(Commands& commands);
void add_curve_command(Commands& commands);
void add_fit_commands(Commands& commands);
void add_design_commands(Commands& commands);
void add_reproduce_command(Commands& commands);
void add_report_command(Commands& commands);
void add_inspect_commands(Commands& commands);
void add_sample_command(Commands& commands);
void add_completion_command(Commands& commands);

Commands all_commands();

/// Runs the command that `words` name. Nothing if they ask for help or the version, which are then
/// written to the host's stream. Throws InputError for bad usage or input.
std::optional<Answer> execute(std::span<const std::string> words, Host& host);

/// The same, for a command whose options have been taken.
Answer execute(Invocation& call, Host& host);

/// The folders of GRAMARYE_PLUGIN_PATH, then that of the plugins installed with `binary`, which is
/// the program or the library.
std::vector<std::string> plugin_folders_for(const std::string& binary);

/// Applies a saved fit to the responses in the table that `inputs` name. Of the settings it takes
/// the budget, seed and threads.
Answer apply_fit(const FittedModel& model, const Inputs& inputs, const RunSettings& settings,
                 Host& host);

}  // namespace gramarye

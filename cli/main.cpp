// The command line's whole job: arguments to a request, a result to the two streams, and faults to
// exit codes.
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>

#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "io/files.hpp"
#include "io/grammar_files.hpp"
#include "io/grid.hpp"
#include "io/json.hpp"
#include "io/text.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr int kInterrupted = 130;

void complain(std::string_view prefix, std::string_view message) {
  std::cerr << prefix << printable(message, true) << '\n';
}

std::vector<std::string> plugin_folders() {
  std::vector<std::string> folders;
  const char* variable = std::getenv("GRAMARYE_PLUGIN_PATH");
  std::istringstream path(variable != nullptr ? variable : "");
  // An empty entry does not mean the working folder: a stranger's grammar may sit there.
  for (std::string folder; std::getline(path, folder, ':');) {
    if (!folder.empty()) folders.push_back(folder);
  }
  std::error_code fault;
  const fs::path program = fs::read_symlink("/proc/self/exe", fault);
  if (!fault) folders.push_back(program.parent_path().parent_path() / "lib/gramarye/plugins");
  return folders;
}

std::optional<Tables> read_tables(const Arguments& arguments) {
  if (!arguments.data) return std::nullopt;
  if ((arguments.data == "-") + (arguments.test == "-") + (arguments.relations == "-") > 1) {
    throw InputError("only one table can come from standard input");
  }
  Tables tables{.data = read_table(*arguments.data, arguments.reading)};
  if (arguments.test) tables.test = read_table(*arguments.test, arguments.reading);
  if (arguments.relations) {
    tables.relations = read_table(*arguments.relations, {.encoding = arguments.reading.encoding});
  }
  return tables;
}

void check_order(const Arguments& arguments) {
  std::error_code absent;
  const std::string data = arguments.data.value_or("");
  if (data.ends_with(".gram") || (find_preset(data) && !fs::exists(data, absent))) {
    throw InputError(fmt::format("{} is a grammar, but stands in the place of DATA", quote(data)),
                     "the grammar comes first, then the table");
  }
}

/// The problem's own warnings come at once, since they may make a long run pointless.
Problem prepare(const Arguments& arguments, LabelUse label_use) {
  check_order(arguments);
  GrammarRequest grammar = open_grammar(arguments.grammar);
  grammar.plugin_files = arguments.plugins;
  grammar.plugin_folders = plugin_folders();
  grammar.overrides = arguments.overrides;
  Problem problem =
      prepare_problem({std::move(grammar), read_tables(arguments), arguments.columns, label_use});
  for (const std::string& warning : problem.warnings) complain("warning: ", warning);
  return problem;
}

template <class Result>
void report(const Arguments& arguments, const Problem& problem, const Result& result) {
  if (arguments.json) {
    write_json(std::cout, result);
  } else {
    std::cout << to_text(result);
  }
  for (const std::string& warning : std::span(result.warnings).subspan(problem.warnings.size())) {
    complain("warning: ", warning);
  }
}

void check_rule_file(const Arguments& arguments) {
  for (const auto& input :
       {std::optional(arguments.grammar), arguments.data, arguments.test, arguments.relations}) {
    std::error_code absent;
    if (input && fs::equivalent(*input, arguments.rule_file, absent)) {
      throw InputError(fmt::format("--save-rule would overwrite {}, which this run reads", *input));
    }
  }
  check_writable(arguments.rule_file);
}

void run_infer(const Arguments& arguments) {
  if (arguments.run.rule_name) check_rule_file(arguments);
  const Problem problem = prepare(arguments, LabelUse::required);
  const InferResult result = infer(problem, arguments.run, Console().monitor());
  report(arguments, problem, result);
  if (result.definition) {
    write_atomically(arguments.rule_file, *result.definition);
  } else if (arguments.run.rule_name) {
    complain("warning: ", "there is no rule to save in " + arguments.rule_file);
  }
}

void run_curve(const Arguments& arguments) {
  const Problem problem = prepare(arguments, LabelUse::required);
  const CurveResult result = learning_curve(
      problem, {arguments.run.settings, arguments.run.two_category}, Console().monitor());
  report(arguments, problem, result);
}

void run_sample(const Arguments& arguments) {
  const Problem problem = prepare(arguments, LabelUse::ignored);
  if (problem.stand_in)
    complain("note: ", "with no DATA, the columns and their values are made up");
  report(arguments, problem, sample_prior(problem, {arguments.count, arguments.run.settings.seed}));
}

void run_presets(const Arguments& arguments) {
  const std::optional<Preset> one = find_preset(arguments.grammar);
  if (!one && !arguments.grammar.empty()) {
    throw InputError(fmt::format("there is no preset {}", quote(arguments.grammar)),
                     preset_hint(arguments.grammar));
  }
  const std::span<const Preset> shown = one ? std::span(&*one, 1) : presets();
  if (arguments.json) {
    write_json(std::cout, shown);
  } else {
    std::cout << (one ? std::string(one->text) : to_text(shown));
  }
}

void run(const Arguments& arguments) {
  switch (arguments.command) {
    case Command::infer:
      return run_infer(arguments);
    case Command::curve:
      return run_curve(arguments);
    case Command::score: {
      const Problem problem = prepare(arguments, LabelUse::required);
      return report(arguments, problem, score_formula(problem, arguments.formula));
    }
    case Command::sample:
      return run_sample(arguments);
    case Command::check: {
      const Problem problem = prepare(arguments, LabelUse::optional);
      return report(arguments, problem, check_problem(problem));
    }
    case Command::presets:
      return run_presets(arguments);
  }
}

}  // namespace
}  // namespace gramarye

int main(int argc, char** argv) {
  using namespace gramarye;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    if (const auto arguments = parse_arguments(argc, argv, std::cout)) run(*arguments);
  } catch (const InputError& error) {
    complain("", error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    std::cerr << "gramarye: out of memory\n";
    return kFailed;
  } catch (const std::exception& error) {
    complain("gramarye: ", error.what());
    return kFailed;
  }
  if (!std::cout.flush()) {
    // A reader such as `head` that has had enough is no news to anyone.
    if (errno != EPIPE) std::cerr << "gramarye: cannot write to standard output\n";
    return kFailed;
  }
  return Console::interrupted() ? kInterrupted : 0;
}

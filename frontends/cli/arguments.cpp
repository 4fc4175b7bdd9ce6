#include "frontends/cli/arguments.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "data/cells.hpp"

namespace gramarye {
namespace {

using WordList = std::vector<std::string>;

void add_option(CLI::App& command, const OptionSpec& option, Invocation& call) {
  const auto take = [&option, &call](const std::string& text) {
    option.take(text);
    call.given.emplace_back(option.name, text);
  };
  if (option.flag) {
    command.add_flag_callback(
               option.name, [take] { take(""); }, option.help)
        ->group(option.heading);
    return;
  }
  const auto take_all = [take](const CLI::results_t& texts) {
    std::ranges::for_each(texts, take);
    return true;
  };
  CLI::Option& added = *command.add_option(option.name, take_all, option.help);
  added.type_name(option.value)->group(option.heading)->required(option.required);
  if (!option.repeats) {
    added.take_last();
  } else if (option.name.starts_with('-')) {
    added.take_all();
  } else {
    added.expected(1, -1)->allow_extra_args()->take_all();
  }
}

void add_command(CLI::App& app, Invocation& call) {
  const CommandInfo& info = call.info;
  CLI::App& command = *app.add_subcommand(info.name, info.help)->group("Commands");
  command.footer(fmt::format("Examples:\n  gramarye {} {}", info.name,
                             fmt::join(info.examples, fmt::format("\n  gramarye {} ", info.name))));
  for (const OptionSpec& option : call.usage) add_option(command, option, call);
}

/// CLI11 would only list what it could not place; this finds the word that was meant.
void reject_extras(const CLI::App& app) {
  const WordList extras = app.remaining(true);
  const auto extra =
      std::ranges::find_if(extras, [](const std::string& word) { return word != "--"; });
  if (extra == extras.end()) return;
  const std::string word = extra->substr(0, extra->find('='));
  WordList names;
  std::string usage = "gramarye";
  if (app.get_subcommands().empty()) {
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  } else {
    const CLI::App& command = *app.get_subcommands()[0];
    usage += " " + command.get_name();
    for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  }
  const std::string guess = did_you_mean(word, names);
  throw InputError(fmt::format("`{}` does not take {}", usage, quote(word)),
                   guess.empty() ? fmt::format("see `{} --help`", usage) : guess);
}

const OptionSpec* find_option(const Usage& usage, const std::string& word) {
  const auto found = std::ranges::find_if(usage, [&](const OptionSpec& option) {
    return word.starts_with('-') && std::ranges::count(split_text(option.name, ','), word) > 0;
  });
  return found != usage.end() ? &*found : nullptr;
}

/// A misspelt option is no more of a value than a real one is. `-`, `--` and `-1` are values.
bool looks_like_option(const Usage& usage, const std::string& word) {
  const bool named = word.size() > 2 && word.starts_with("--") && word[2] >= 'a' && word[2] <= 'z';
  return named || word == "-h" || find_option(usage, word) != nullptr;
}

/// CLI11 gives an option the next word whatever that is, and does so even after `--name=`. The
/// words are returned with that spelt as a name and an empty value.
WordList with_values_checked(std::span<const std::string> words, const Usage& usage) {
  WordList checked;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    const bool empty = word->ends_with('=');
    const std::string name = word->substr(0, word->size() - (empty ? 1 : 0));
    const OptionSpec* option = find_option(usage, name);
    if (option == nullptr || option->flag) {
      checked.push_back(*word);
      continue;
    }
    const std::string needs = fmt::format("{} needs a value ({})", name, option->value);
    if (!empty && ++word == words.end()) throw InputError(needs);
    if (!empty && looks_like_option(usage, *word)) {
      throw InputError(fmt::format("{}, but is followed by the option {}", needs, quote(*word)),
                       fmt::format("if that is its value, write {}={}",
                                   split_text(option->name, ',').back(), shell_quoted(*word)));
    }
    checked.insert(checked.end(), {name, empty ? "" : *word});
  }
  checked.insert(checked.end(), word, words.end());
  return checked;
}

}  // namespace

std::unique_ptr<Invocation> parse_arguments(std::span<const std::string> words, std::ostream* out) {
  CLI::App app(
      "Bayesian induction over probabilistic grammars: a grammar and a table in, a "
      "posterior over rules out.",
      "gramarye");
  app.set_version_flag("--version", "gramarye " GRAMARYE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  std::vector<std::unique_ptr<Invocation>> calls;
  WordList names;
  for (CommandInfo& info : all_commands()) {
    names.push_back(info.name);
    add_command(app, *calls.emplace_back(std::make_unique<Invocation>(std::move(info))));
  }
  app.footer(
      "Start with:\n"
      "  gramarye infer rr_dnf examples/medin_schaffer_1978.csv\n"
      "  gramarye infer rr_dnf my.csv --label class --positive A --report my.html\n"
      "  gramarye presets rr_dnf > my.gram\n"
      "  gramarye infer --help\n\n"
      "An installation has examples/ in share/gramarye, and the manual in share/doc/gramarye.");
  WordList checked(words.begin(), words.end());
  if (const auto name = std::ranges::find_first_of(words, names); name != words.end()) {
    checked =
        with_values_checked(words, calls[std::ranges::find(names, *name) - names.begin()]->usage);
  }
  try {
    app.parse(WordList(checked.rbegin(), checked.rend()));
  } catch (const CLI::Success& request) {
    if (out != nullptr) app.exit(request, *out);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    reject_extras(app);
    const auto given = app.get_subcommands();
    throw InputError(error.what(), fmt::format("see `gramarye {}--help`",
                                               given.empty() ? "" : given[0]->get_name() + " "));
  }
  for (std::unique_ptr<Invocation>& call : calls) {
    if (app.got_subcommand(call->info.name)) return std::move(call);
  }
  throw InputError(fmt::format("a command is needed: {}", fmt::join(names, ", ")),
                   "see `gramarye --help`");
}

}  // namespace gramarye

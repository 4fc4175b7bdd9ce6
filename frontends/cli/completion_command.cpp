// Completion scripts for the shells, written from the commands' own tables so that they cannot fall
// behind. A script is static: pressing Tab starts no program.
#include <array>
#include <ostream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "frontends/cli/arguments.hpp"
#include "jobs/problem/presets.hpp"

namespace gramarye {
namespace {

/// What may follow an option, or stand as a positional argument.
struct Offer {
  /// Empty for a positional argument.
  std::string option;
  std::string help;
  bool takes_value = false;
  bool files = false;
  std::string words;
};

Offer offer_for(const CommandInfo& info, const OptionSpec& option) {
  const bool positional = !option.name.starts_with('-');
  std::vector<std::string> words = option.choices;
  if (option.name.starts_with("GRAMMAR") || (positional && info.name == "presets")) {
    for (const Preset& preset : presets()) words.emplace_back(preset.name);
  }
  return {positional ? "" : option.name.substr(option.name.find("--")), option.help, !option.flag,
          positional || option.value == "FILE" || option.value == "DIR",
          fmt::to_string(fmt::join(words, " "))};
}

/// The options, after one offer that stands for all the positional arguments.
std::vector<Offer> offers_for(const CommandInfo& info) {
  const Invocation call(info);
  std::vector<Offer> offers = {{.files = true}, {"--help", "Show the options, and examples"}};
  for (const OptionSpec& option : call.usage) {
    Offer offer = offer_for(info, option);
    if (!offer.option.empty()) {
      offers.push_back(std::move(offer));
    } else if (!offer.words.empty()) {
      offers[0].words = offer.words;
    }
  }
  return offers;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string bash_script(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const CommandInfo& info : commands) {
    names += info.name + " ";
    const std::vector<Offer> offers = offers_for(info);
    std::string options;
    for (const Offer& offer : std::span(offers).subspan(1)) {
      options += offer.option + " ";
      if (!offer.takes_value) continue;
      cases += fmt::format("    {}:{}:*) offer='{}' files={} ;;\n", info.name, offer.option,
                           offer.words, offer.files);
    }
    cases += fmt::format("    {0}:*:-*) offer='{1}' ;;\n    {0}:*) offer='{2}' files=true ;;\n",
                         info.name, options, offers[0].words);
  }
  return fmt::format(R"sh(_gramarye() {{
  local word=$2 offer='' files=false
  case ${{COMP_WORDS[1]}}:$3:$word in
{}  esac
  ((COMP_CWORD > 1)) || offer='{}--help --version' files=false
  mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word"; $files && compgen -f -- "$word")
}}
complete -o filenames -F _gramarye gramarye
)sh",
                     cases, names);
}

std::string zsh_script(const Commands& commands) {
  constexpr std::string_view kSpecial = "\\\"$`[]:";
  std::string names;
  std::string cases;
  for (const CommandInfo& info : commands) {
    names += fmt::format("    \"{}:{}\"\n", info.name, escaped(info.help, "\\\"$`"));
    const std::vector<Offer> offers = offers_for(info);
    cases += fmt::format("    {}) _arguments -S \\\n", info.name);
    for (const Offer& offer : std::span(offers).subspan(1)) {
      const std::string values = offer.files           ? "_files"
                                 : offer.words.empty() ? " "
                                                       : "(" + offer.words + ")";
      cases += fmt::format("      \"*{}[{}]{}\" \\\n", offer.option, escaped(offer.help, kSpecial),
                           offer.takes_value ? ":value:" + values : "");
    }
    cases += fmt::format("      '*:argument:{{compadd -- {}; _files}}' ;;\n", offers[0].words);
  }
  return fmt::format(R"sh(#compdef gramarye
_gramarye() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _gramarye ]]; then _gramarye "$@"; else compdef _gramarye gramarye; fi
)sh",
                     names, cases);
}

std::string fish_script(const Commands& commands) {
  std::string script = "complete -c gramarye -n __fish_use_subcommand -l version\n";
  for (const CommandInfo& info : commands) {
    script += fmt::format("complete -c gramarye -n __fish_use_subcommand -f -a {} -d '{}'\n",
                          info.name, escaped(info.help, "\\'"));
    for (const Offer& offer : offers_for(info)) {
      if (offer.option.empty() && offer.words.empty()) continue;
      script += fmt::format("complete -c gramarye -n '__fish_seen_subcommand_from {}'", info.name);
      if (!offer.option.empty()) {
        script += fmt::format(" -l {} -d '{}'", offer.option.substr(2), escaped(offer.help, "\\'"));
      }
      if (offer.takes_value) script += offer.files ? " -r" : " -x";
      script += offer.words.empty() ? "\n" : fmt::format(" -a '{}'\n", offer.words);
    }
  }
  return script;
}

class CompletionCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    Section(usage, "Options").choice("SHELL", shell_, kShells, "bash, zsh or fish");
    usage.back().value.clear();
    usage.back().required = true;
  }

  Answer run(Host& /*host*/) override {
    const std::string script =
        std::array{bash_script, zsh_script, fish_script}.at(shell_)(all_commands());
    return answer_with(ResultDocument({{"format", kFormat}, {"script", script}}), script);
  }

 private:
  static constexpr std::array<std::string_view, 3> kShells = {"bash", "zsh", "fish"};
  std::size_t shell_ = 0;
};

}  // namespace

void add_completion_command(Commands& commands) {
  commands.push_back({"completion",
                      "Print a script that makes Tab complete commands and options",
                      {"bash > ~/.local/share/bash-completion/completions/gramarye",
                       "fish > ~/.config/fish/completions/gramarye.fish"},
                      make_command<CompletionCommand>});
}

}  // namespace gramarye

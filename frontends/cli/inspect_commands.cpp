// The commands that look at a grammar without sampling its posterior.
#include <fmt/format.h>

#include "data/cells.hpp"
#include "frontends/cli/inputs.hpp"
#include "jobs/inspect/inspect.hpp"
#include "jobs/problem/presets.hpp"
#include "jobs/results/text/parts.hpp"

namespace gramarye {
namespace {

class ScoreCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage);
    Section(usage, "Options")
        .text("FORMULA", "", formula_, "A formula that the grammar derives")
        .required = true;
  }

  Answer run(Host& host) override {
    return answer_with(score_formula(inputs_.prepare(host, LabelUse::required), formula_));
  }

 private:
  Inputs inputs_;
  std::string formula_;
};

class CheckCommand final : public Command {
 public:
  void declare(Usage& usage) override { inputs_.declare(usage, false); }

  Answer run(Host& host) override {
    return answer_with(check_problem(inputs_.prepare(host, LabelUse::optional)));
  }

 private:
  Inputs inputs_;
};

class PresetsCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    Section(usage, "Options").text("NAME", "", name_, "Print this preset's text");
  }

  Answer run(Host& /*host*/) override {
    const std::optional<Preset> found = find_preset(name_);
    if (!found && !name_.empty()) {
      throw InputError(fmt::format("there is no preset {}", quote(name_)), preset_hint(name_));
    }
    Json list;
    Grid grid("ll");
    for (const Preset& preset : found ? std::span(&*found, 1) : presets()) {
      list.push_back(
          {{"name", preset.name}, {"description", preset.description()}, {"text", preset.text}});
      grid.add({std::string(preset.name), std::string(preset.description())});
    }
    return answer_with(ResultDocument({{"format", kFormat}, {"presets", list}}),
                       found ? std::string(found->text) : join_sections(std::array{grid.lines()}));
  }

 private:
  std::string name_;
};

}  // namespace

void add_inspect_commands(Commands& commands) {
  commands.push_back({"score",
                      "Give one formula's prior and likelihood",
                      {kExampleWords + " 'x.f1 == 0 and x.f3 == 0'"},
                      make_command<ScoreCommand>});
  commands.push_back({"check",
                      "Find faults in a grammar, and describe its prior",
                      {"my.gram", "my.gram data.csv"},
                      make_command<CheckCommand>});
  commands.push_back({"presets",
                      "List the built-in grammars, or print one",
                      {"--json", "rr_dnf > my.gram"},
                      make_command<PresetsCommand>});
}

}  // namespace gramarye

// The commands that look at a grammar without sampling its posterior.
#include <fmt/format.h>

#include "data/cells.hpp"
#include "frontends/cli/inputs.hpp"
#include "jobs/results/json/json.hpp"
#include "jobs/results/text/text.hpp"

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
    if (name_.empty()) {
      return {[](std::ostream& out) { write_json(out, presets()); },
              [] { return to_text(presets()); }};
    }
    const std::optional<Preset> found = find_preset(name_);
    if (!found) {
      throw InputError(fmt::format("there is no preset {}", quote(name_)), preset_hint(name_));
    }
    return {[one = *found](std::ostream& out) { write_json(out, std::span(&one, 1)); },
            [one = *found] { return std::string(one.text); }};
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

#include "frontends/cli/learning_options.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/learners/rivals.hpp"
#include "jobs/problem/strings_of_labels.hpp"
#include "jobs/results/names.hpp"

namespace gramarye {

void declare_learning(Usage& usage, EpisodeOptions& episodes, bool& online, Choice& choice) {
  Section section(usage, "Learning", true);
  section.columns("--concept", episodes.concepts,
                  "Rows that agree in these are learned together: a concept, or one person's run");
  section.flag("--online", online,
               "Each response comes before its trial's labels, not after them all");
  section.choice("--choice", choice, kChoiceNames,
                 "matching (default), or sampling: a person holds one rule");
}

void declare_model(Usage& usage, std::string& model) {
  const std::vector<std::string> names(kRivalNames.begin(), kRivalNames.end());
  Section(usage, "Learning")
      .each("--model", "NAME",
            fmt::format("In place of the grammar's own learner: {}", fmt::join(names, ", ")),
            [&model, names](const std::string& name) {
              model = name;
              if (!contains(names, name)) {
                throw InputError(fmt::format("--model: there is no model {}", quote(name)),
                                 suggest(name, names));
              }
            })
      .choices = names;
}

void GrammarsAndData::declare(Usage& usage) {
  OptionSpec& spec =
      Section(usage, "Options")
          .each("GRAMMARS_AND_DATA", "", "One or more .gram files or presets, then the table",
                [this](const std::string& word) { words.push_back(word); });
  spec.repeats = true;
  spec.required = true;
  common.declare_model(usage);
  common.declare_data(usage);
}

std::vector<Inputs> GrammarsAndData::split() const {
  if (words.size() < 2) {
    throw InputError(
        fmt::format("`gramarye {}` needs one or more grammars, and then a table", command),
        fmt::format("as in `gramarye {} rr_dnf rr_rulex data.csv`", command));
  }
  std::vector<Inputs> all(words.size() - 1, common);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].grammar = words[i];
    all[i].data = words.back();
  }
  return all;
}

std::vector<std::string> GrammarsAndData::files() const {
  std::vector<std::string> names;
  for (const Inputs& each : split()) append(names, each.files());
  return names;
}

std::vector<ProblemRequest> GrammarsAndData::requests(const Host& host) const {
  const std::vector<Inputs> all = split();
  std::vector<ProblemRequest> problems = transformed(all, [&](const Inputs& each) {
    return ProblemRequest{each.open(host), std::nullopt, each.columns};
  });
  const bool empty_text = std::ranges::any_of(problems, reads_empty_text, &ProblemRequest::grammar);
  const std::optional<Tables> tables = all[0].read(host, empty_text);
  for (ProblemRequest& problem : problems) problem.tables = tables;
  return problems;
}

}  // namespace gramarye

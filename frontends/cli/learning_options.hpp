// The options that the commands about people's learning share.
#pragma once

#include "frontends/cli/inputs.hpp"
#include "jobs/learners/choice.hpp"

namespace gramarye {

void declare_learning(Usage& usage, EpisodeOptions& episodes, bool& online, Choice& choice);
void declare_model(Usage& usage, std::string& model);

/// The arguments of a command that takes several grammars, and then a table.
struct GrammarsAndData {
  std::string command;
  std::vector<std::string> words;
  /// The options that they all have.
  Inputs common;

  void declare(Usage& usage);
  [[nodiscard]] std::vector<std::string> files() const;
  /// One for each grammar.
  [[nodiscard]] std::vector<ProblemRequest> requests(const Host& host) const;

 private:
  [[nodiscard]] std::vector<Inputs> split() const;
};

}  // namespace gramarye

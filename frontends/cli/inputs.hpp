// The options that most commands share, and the Problem that they describe.
#pragma once

#include "data/reading/read_table.hpp"
#include "frontends/cli/command.hpp"
#include "jobs/problem/problem.hpp"

namespace gramarye {

struct StoredGrammar;

/// The table that examples in the help use.
inline const std::string kExampleWords = "rr_dnf examples/medin_schaffer_1978.csv";

struct Inputs {
  std::string grammar;
  std::optional<std::string> data;
  std::optional<std::string> test;
  std::optional<std::string> relations;
  std::optional<std::string> join;
  /// If set, the grammar comes from a saved run, and `grammar` is that run's name.
  std::shared_ptr<const StoredGrammar> stored;
  std::vector<std::string> plugins;
  Overrides overrides;
  ReadOptions reading;
  DataOptions columns;
  std::optional<double> cutoff;

  /// GRAMMAR and DATA, then the two sets of options below.
  void declare(Usage& usage, bool needs_data = true);
  void declare_model(Usage& usage);
  void declare_data(Usage& usage);

  /// With the files that the grammar includes or names to a plugin.
  [[nodiscard]] std::vector<std::string> files() const;
  [[nodiscard]] GrammarRequest open(const Host& host) const;
  /// None without DATA. `empty_text` is as in ReadOptions.
  [[nodiscard]] std::optional<Tables> read(const Host& host, bool empty_text) const;
  /// The grammar, and the tables as it needs them read.
  [[nodiscard]] ProblemRequest request(const Host& host) const;
  /// A further table, in the encoding of DATA.
  [[nodiscard]] Table read_other(const Host& host, const std::string& name) const;
  /// The problem's own warnings are told at once, since they may make a long run pointless.
  [[nodiscard]] Problem prepare(Host& host, LabelUse label_use) const;
};

/// The text of a saved run: the host's "grammar" of that name, or else the file.
Source find_run(const Host& host, const std::string& name);

void declare_cutoff(Section& section, std::optional<double>& cutoff);
void declare_seed(Section& section, std::uint64_t& seed);

/// The options of a job that samples, with the values in `settings` as their defaults, but for the
/// threads, which default to all. More may be added to the section returned.
Section declare_run(Usage& usage, RunSettings& settings, bool& two_category);

}  // namespace gramarye

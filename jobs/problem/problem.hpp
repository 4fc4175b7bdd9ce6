// The first step of every job: a grammar, tables and options become a Problem. It is only read
// afterwards, so one Problem can serve many runs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/data.hpp"
#include "grammar/analysis.hpp"
#include "grammar/load.hpp"
#include "jobs/problem/directives.hpp"
#include "semantics/registry.hpp"

namespace gramarye {

struct GrammarRequest {
  Source source;
  Includer includer;
  /// Where the files that a `use` statement's options name are looked for.
  std::string folder = ".";
  std::vector<std::string> plugin_files;
  std::vector<std::string> plugin_folders;
  Overrides overrides;
  /// If set, it adds the calling program's own primitives and likelihoods.
  std::function<void(Registry&)> extend;
  /// If set, it gives the path of a file that a `use` option names, in place of `folder`.
  std::function<std::string(const std::string&)> locate;
};

/// All that a grammar was read from.
struct GrammarFiles {
  struct Include {
    std::string from;
    std::string path;
    /// The name of the source that it led to.
    std::string source;
  };
  struct PluginInput {
    std::string option;
    std::string path;
  };
  /// The main one first.
  std::vector<Source> sources;
  std::vector<Include> includes;
  std::vector<PluginInput> plugin_inputs;
};

enum class LabelUse { required, optional, ignored };

struct ProblemRequest {
  GrammarRequest grammar;
  /// Without tables, a stand-in is made up from what the grammar needs.
  std::optional<Tables> tables;
  DataOptions options;
  LabelUse label_use = LabelUse::required;
  std::optional<double> cutoff;
};

/// What a result says of the problem that it answers.
struct Setup {
  struct Parameter {
    std::string name;
    /// None if it is integrated out.
    std::optional<double> value;
  };
  std::string grammar;
  PriorSettings prior;
  std::string likelihood;
  std::vector<Parameter> parameters;
  Reading data;
  std::optional<Reading> test;
  bool stand_in = false;
  const OutputKind* output = nullptr;
  std::vector<std::string> classes;
  std::optional<double> cutoff;
};

struct Problem {
  /// First, so that plugins outlive whatever came from them.
  std::shared_ptr<const Registry> registry;
  std::string name;
  Document document;
  Grammar grammar;
  Analysis analysis;
  PriorSettings prior;
  ChosenLikelihood likelihood;
  Data data;
  bool stand_in = false;
  const OutputKind* output = &concept_output();
  Labels labels;
  std::vector<std::string> warnings;
  GrammarFiles files;
  /// What `alphabet` lists, if the grammar uses that word.
  std::vector<std::string> alphabet;
  /// The likelihood's parameters that the data decided, as in Overrides.
  std::vector<std::string> settled_parameters;
  /// For each feature, whether expanding the grammar read its values.
  std::vector<bool> values_read;
  /// Prediction::cutoff, if the user gave one.
  std::optional<double> cutoff;

  /// Such rules are separate models of separate data, with no joint posterior or evidence.
  [[nodiscard]] bool has_rule_for_each_class() const { return output == &one_vs_rest_output(); }
  /// Whether a row has a label that the learner was shown.
  [[nodiscard]] bool teaches(std::size_t row) const {
    return !labels.data.empty() && !std::isnan(labels.data[row]) && !data.is_unshown(row);
  }
  /// Whether its rules are found by a search: they are interpreted, or their outputs are open.
  [[nodiscard]] bool learns_programs() const;
  /// Throws InputError unless a Boolean rule picks out one class. `what` is what needs that.
  void require_concept(std::string_view what) const;
  /// Throws InputError unless rules pick out classes, or give them.
  void require_classes(std::string_view what) const;
  /// Throws InputError if one is given, but there is no concept to apply it to.
  void set_cutoff(std::optional<double> given);
};

/// A problem that has no data yet, and so no grammar but its document.
Problem open_problem(const GrammarRequest& request);

Needs needs_of(const Document& document, const Registry& registry);
/// `needs` must come from that registry.
bool calls_random_function(const Needs& needs, const Registry& registry);

Problem prepare_problem(ProblemRequest request);

/// Passes on Data::new_values, except for programs, which are meant to meet new values.
void warn_of_new_values(Problem& problem);

Setup setup_of(const Problem& problem);

/// The parts of an answer, the concept first. Throws InputError if there cannot be two categories.
std::vector<Component> components_of(const Problem& problem, bool two_category);

}  // namespace gramarye

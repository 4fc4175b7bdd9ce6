// Builds tables, grammars and trees for tests, with no files.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "semantics/registry.hpp"
#include "semantics/rule_runner.hpp"
#include "semantics/table_model.hpp"

namespace gramarye::test {

using Random = std::mt19937_64;

/// NaN, or empty text, is a missing cell.
void add_numbers(Objects& objects, const std::string& name, Kind kind,
                 const std::vector<double>& cells);
void add_texts(Objects& objects, const std::string& name, const std::vector<std::string>& cells);

/// A grammar expanded against a table, with its `use` and `likelihood` statements obeyed.
struct Problem {
  Problem(const std::string& text, Objects table,
          const std::vector<std::string>& plugin_folders = {},
          const std::string& grammar_folder = {});

  [[nodiscard]] std::unique_ptr<TableModel> model(const Objects* predicted = nullptr) const;
  /// Gives rows 0, 1, ... these labels, each in a trial of its own.
  void label(const std::vector<double>& labels);
  [[nodiscard]] double score(const Derivation& rule) const;
  /// The rule's value on each row; for text, its place in `classes` or -1.
  [[nodiscard]] std::vector<double> values(const Derivation& rule) const;
  [[nodiscard]] std::vector<double> values(const Derivation& rule, RuleRunner& runner) const;

  Registry registry;
  Objects objects;
  Vocabulary vocabulary;
  Grammar grammar;
  Directive likelihood{"outlier"};
  std::vector<Observation> examples;
  std::vector<Value> classes;
};

/// A derivation that stops growing after about `size` nodes.
Derivation random_derivation(const Grammar& grammar, NonterminalId root, int size, Random& random);

/// Renews every note and scores the tree.
double score_afresh(Evaluator& evaluator, Tree& tree);

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

}  // namespace gramarye::test

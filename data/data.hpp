// Gives each column of a table its role (feature, label, id, scene, trial) and makes the objects
// that a grammar is expanded against. Nothing here depends on the grammar.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "data/labels.hpp"
#include "data/table.hpp"

namespace gramarye {

struct DataOptions {
  /// Without these, the columns `label` and `id` serve if they exist.
  std::optional<std::string> label;
  std::optional<std::string> id;
  std::optional<std::string> repeats;
  std::vector<std::string> features;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  /// The grammar asks for these as text. The table need not have them.
  std::vector<std::string> text;
  std::vector<std::string> context;
  std::vector<std::string> trial;
  std::vector<std::string> split;
  /// Each is COLUMN=VALUE or COLUMN!=VALUE.
  std::vector<std::string> where;
  /// Likewise. The rows that meet these keep their labels to be scored by, but teach nothing.
  std::vector<std::string> no_feedback;
  /// Each is OLD=NEW.
  std::vector<std::string> relabel;
  /// Whether a label belongs to a whole scene. The scene's first row then stands for it.
  bool scene_labels = false;
  /// The markers of a missing cell, as a saved run keeps them. What acts on cells is
  /// Table::missing.
  std::optional<std::vector<std::string>> missing;
  /// Whether the rows are one learner's, so that a `trial` counter has no reason to start again.
  bool one_learner = false;
  std::size_t max_thresholds = 64;
  LabelOptions labels;
};

struct Tables {
  Table data;
  std::optional<Table> test;
  std::optional<Table> relations;
};

/// The objects of one table, and what to call them.
struct Rows {
  Objects objects;
  /// No codes if there is no id column.
  Column ids;
  /// Each row's position in its table before any were left out.
  std::vector<std::uint32_t> positions;

  /// The row's id, or else its number, counted from 1.
  [[nodiscard]] std::string name(std::size_t row) const;
};

/// How a table was understood, for the user to check.
struct Reading {
  std::string name;
  std::size_t rows = 0;
  std::size_t labelled = 0;
  std::optional<std::string> label;
  std::optional<std::string> id;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  std::size_t missing_cells = 0;
  std::size_t scenes = 0;
  /// The columns that had more thresholds than `max_thresholds`.
  std::vector<std::string> capped;
  std::size_t max_thresholds = 0;
  std::vector<std::string> remarks;
};

struct Data {
  Rows rows;
  std::optional<Rows> test;
  /// The labelled rows in order of trial. Their labels are filled in once they are coded.
  std::vector<Observation> examples;
  /// For each row, whether DataOptions::no_feedback names it; empty if it names none.
  std::vector<bool> unshown;
  Reading reading;
  std::optional<Reading> test_reading;
  /// The columns that are not features, each with the reason.
  std::vector<std::pair<std::string, std::string>> withheld;
  /// Warnings of categories that only a table to be predicted has.
  std::vector<std::string> new_values;

  [[nodiscard]] bool is_unshown(std::size_t row) const { return !unshown.empty() && unshown[row]; }
  /// The rows that get predictions.
  [[nodiscard]] const Rows& predicted() const { return test ? *test : rows; }
};

/// Applies `where` and `split` to the tables themselves.
Data prepare_data(Tables& tables, const DataOptions& options, std::vector<std::string>& warnings);

/// For a table that is only predicted: it must have the `features`, and each is read as their kind.
Data prepare_data_like(const std::vector<Feature>& features, Tables& tables,
                       const DataOptions& options, std::vector<std::string>& warnings);

}  // namespace gramarye

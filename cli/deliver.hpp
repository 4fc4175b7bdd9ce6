// Where an answer goes: the terminal, and the files that were asked for.
#pragma once

#include "cli/command.hpp"

namespace gramarye {

struct Delivery {
  struct TableFile {
    std::string table;
    /// "-" is standard output, where the table takes the place of the result.
    std::string path;
  };

  bool json = false;
  std::optional<std::string> run_file;
  std::optional<std::string> report_file;
  std::vector<TableFile> tables;

  void declare(Usage& usage, const CommandInfo& info);
  /// Finds an output that cannot be written before the run rather than after it.
  void check(const Command& command) const;
  /// An output that fails costs no other: the first fault is thrown once all have been tried.
  void deliver(const Answer& answer, Host& host) const;
};

/// The JSON document with its draws and trees, which tables and reports are made from.
std::string full_document(const Answer& answer);

/// What --out writes.
std::string saved_run_text(const Answer& answer);

}  // namespace gramarye

// Where an answer goes: the terminal, and the files that were asked for.
#pragma once

#include <exception>
#include <list>

#include "data/files/output_claim.hpp"
#include "frontends/cli/command.hpp"

namespace gramarye {

/// In the place of any file, "-" is standard output, where that output is printed instead of the
/// result.
class Delivery {
 public:
  struct TableFile {
    std::string table;
    std::string path;
  };

  void declare(Usage& usage, const CommandInfo& info);
  /// The names of all the outputs.
  [[nodiscard]] std::vector<std::string> files(const Command& command) const;
  [[nodiscard]] const std::optional<std::string>& run_file() const { return run_file_; }

  /// Finds an output that cannot be written before the run rather than after it, and keeps other
  /// runs from the rest.
  void prepare(const Command& command);
  /// Does the work of an answer that streams, and leaves in it what is still to be delivered.
  void stream(Answer& answer, Host& host);
  /// Completes the answer's warnings, and writes it. An output that fails costs no other: the first
  /// fault is thrown once all have been tried.
  void deliver(Answer& answer, Host& host, bool interrupted);

 private:
  std::vector<std::string> settle_files(bool interrupted);
  [[nodiscard]] std::string_view suffix_of(const std::string& path) const;
  void print(const Answer& answer, const Host& host) const;
  void save(const std::string& path, std::string_view text, const Host& host) const;
  void attempt(const Host& host, const std::function<void()>& step);

  bool json_ = false;
  std::optional<std::string> run_file_;
  std::optional<std::string> report_file_;
  std::vector<TableFile> tables_;

  std::list<OutputClaim> claims_;
  /// Whether the result is still to be printed.
  bool to_print_ = true;
  /// The files that this run, having been interrupted, leaves as they are.
  std::vector<std::string> spared_;
  std::exception_ptr first_fault_;
};

/// What --out writes.
std::string saved_run_text(const Answer& answer);

}  // namespace gramarye

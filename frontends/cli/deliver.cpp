#include "frontends/cli/deliver.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include "data/cells.hpp"
#include "data/files/output_file.hpp"
#include "frontends/report/html.hpp"
#include "grammar/vectors.hpp"
#include "jobs/results/csv.hpp"
#include "jobs/results/text/grid.hpp"
#include "jobs/saved/run_file.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPartial = ".partial";

Delivery::TableFile parse_table_file(const std::string& text, std::span<const std::string> names) {
  const std::size_t at = text.find('=');
  const std::string choices = fmt::format("the tables are {}", fmt::join(names, ", "));
  if (at == std::string::npos || at + 1 == text.size()) {
    throw InputError(fmt::format("--csv takes TABLE=FILE, not {}", quote(text)),
                     fmt::format("as in --csv {0}={0}.csv; {1}", names[0], choices));
  }
  const std::string table = fold_case(text.substr(0, at));
  if (std::ranges::count(names, table) == 0) {
    throw InputError(fmt::format("--csv: this command has no table {}", quote(table)), choices);
  }
  return {table, text.substr(at + 1)};
}

SavedModel model_of(const FittedModel& fitted) {
  SavedModel model{.options = fitted.options};
  if (fitted.files) model.grammar = store_grammar(*fitted.files);
  std::vector<Source>& sources = model.grammar.sources;
  // Under the name of the text that it replaces, so that any includes still lead from it.
  if (sources.empty()) sources.push_back({"<fitted>"});
  sources[0].text = fitted.grammar;
  return model;
}

/// A plain one would answer a lack of memory by losing the rest of its text.
std::ostringstream text_in_memory() {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);
  return text;
}

/// An empty cell is null.
Json row_json(std::span<const std::string> columns, StreamedTable::Row row) {
  Json json;
  for (std::size_t i = 0; i < row.size(); ++i) {
    Json& value = json[columns[i]];
    if (const auto* text = std::get_if<std::string>(&row[i]); text != nullptr && !text->empty())
      value = *text;
    if (const auto* whole = std::get_if<std::int64_t>(&row[i])) value = *whole;
    if (const auto* number = std::get_if<double>(&row[i])) value = *number;
    if (const auto* truth = std::get_if<bool>(&row[i])) value = *truth;
  }
  return json;
}

std::string csv_of(const std::string& table, std::span<const ResultFrame> frames,
                   const Answer& answer) {
  const auto frame = std::ranges::find(frames, table, &ResultFrame::name);
  if (frame == frames.end()) {
    const auto names = transformed(frames_of(answer.document(Detail::full)), &ResultFrame::name);
    throw InputError(fmt::format("--csv: this result has no table {}", quote(table)),
                     fmt::format("it has {}", fmt::join(names, ", ")));
  }
  std::ostringstream text = text_in_memory();
  write_csv(text, *frame);
  return std::move(text).str();
}

void check_not_an_input(const std::string& output, std::span<const std::string> inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(input == "-" ? "/dev/stdin" : input, output, absent)) {
      throw InputError(fmt::format("saving would overwrite {}, which this run reads", output));
    }
  }
}

/// Whether what is written there could land in the middle of what is printed.
bool is_console(const std::string& path) {
  const std::optional<int> descriptor = destination_of(path).descriptor;
  return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
}

}  // namespace

void Delivery::declare(Usage& usage, const CommandInfo& info) {
  Section section(usage, "Output");
  section.flag("--json", json_, "Print the result as JSON");
  if (info.job) section.text("--out", "FILE", run_file_, "Save the run");
  if (auto names = frame_names(info.name == "export" ? "" : info.name); !names.empty()) {
    section
        .each("--csv", "TABLE=FILE",
              fmt::format("Write a table, such as {}; - is standard output; repeatable", names[0]),
              [this, names](const std::string& text) {
                tables_.push_back(parse_table_file(text, names));
              })
        .repeats = true;
  }
  if (info.job || info.name == "predict") {
    section.text("--report", "FILE", report_file_, "Draw the result as an HTML page");
  }
}

std::vector<std::string> Delivery::files(const Command& command) const {
  std::vector<std::string> names = command.outputs();
  for (const auto& file : {run_file_, report_file_}) {
    if (file) names.push_back(*file);
  }
  for (const TableFile& table : tables_) names.push_back(table.path);
  return names;
}

void Delivery::prepare(const Command& command) {
  std::vector<std::string> outputs = files(command);
  std::size_t in_place_of_result = std::erase(outputs, "-");
  if (report_file_) check_reports_available();
  const auto inputs = outputs.empty() ? std::vector<std::string>() : command.inputs();
  std::set<fs::path> taken;
  for (const std::string& output : outputs) {
    if (output.empty()) throw InputError("an output file's name is empty");
    check_not_an_input(output, inputs);
    const Destination destination = check_writable(output);
    if (destination.kind != Destination::Kind::stream && !taken.insert(destination.path).second) {
      throw InputError(fmt::format("two outputs would be written to {}", output));
    }
    if (destination.descriptor != STDOUT_FILENO) continue;
    // As in `--csv rules=FILE > FILE`, where the file is meant to hold just that.
    if (!fs::is_symlink(destination.path)) ++in_place_of_result;
    // A table can follow the result in a log, but a run, page or grammar cannot be read after it.
    if (!json_ && std::ranges::count(tables_, output, &TableFile::path) == 0) to_print_ = false;
  }
  if (in_place_of_result + (json_ ? 1 : 0) > 1) {
    throw InputError("standard output takes one thing: --json, or one output in its place");
  }
  if (in_place_of_result > 0) to_print_ = false;
  // Only now, or the descriptor of a claim could pass for a /dev/fd/N that was never opened.
  for (const std::string& output : outputs) claims_.emplace_back(output);
}

/// An interrupted run's results do not replace a file, which may hold a finished run's. Gives the
/// warnings about the files.
std::vector<std::string> Delivery::settle_files(bool interrupted) {
  std::vector<std::string> warnings;
  for (const OutputClaim& claim : claims_) {
    const std::string& name = claim.name();
    std::error_code absent;
    if (interrupted && fs::exists(name, absent) && !is_stream(name)) {
      append_new(spared_, std::array{name});
      const fs::path file =
          fs::is_symlink(name, absent) ? destination_of(name).path : fs::path(name);
      warnings.push_back(fmt::format("{} is left as it was; the results so far are in {}{}", name,
                                     file.string(), kPartial));
    } else if (claim.written_since()) {
      warnings.push_back(
          with_hint(fmt::format("something else wrote {} during this run, which replaces it", name),
                    "give each run its own files"));
    }
  }
  return warnings;
}

std::string_view Delivery::suffix_of(const std::string& path) const {
  return std::ranges::count(spared_, path) > 0 ? kPartial : "";
}

void Delivery::stream(Answer& answer, Host& host) {
  const StreamedTable source = *std::exchange(answer.streamed, std::nullopt);
  std::ostream* csv = nullptr;
  std::optional<OutputFile> file;
  std::string path;
  const auto table = std::ranges::find(tables_, source.name, &TableFile::table);
  if (table != tables_.end() && (table->path == "-" || !is_console(table->path))) {
    path = table->path;
    csv = path == "-" ? host.out : &file.emplace(path).stream();
    tables_.erase(table);
  }
  // The library's results and any other outputs can only be made in memory.
  const bool keep = host.out == nullptr || !tables_.empty() || run_file_ || report_file_;
  std::ostringstream kept_text = text_in_memory();
  std::ostream* text = host.out == nullptr ? &kept_text : to_print_ && !json_ ? host.out : nullptr;
  to_print_ = json_ && keep;
  Monitor monitor = host.monitor;
  if (host.out_is_terminal && (text != nullptr || json_ || csv == host.out))
    monitor.progress = nullptr;

  const auto write_row = [&](StreamedTable::Row row, bool heading) {
    if (csv != nullptr) write_csv_row(*csv, row);
    if (text != nullptr && source.text_is_csv) write_csv_row(*text, row);
    if (text != nullptr && !source.text_is_csv && !heading)
      *text << printable(std::get<std::string>(row[0])) << '\n';
    // Once the reader of a pipe has gone, it takes no more.
    return (csv != nullptr && csv->good()) || (text != nullptr && text->good());
  };
  const auto make_rows = [&](const ResultDocument::Visit& visit) {
    write_row(std::vector<FrameCell>(source.columns.begin(), source.columns.end()), true);
    source.make_rows(monitor, [&](StreamedTable::Row row) {
      const bool wanted = write_row(row, false);
      return (visit && visit(row_json(source.columns, row))) || wanted;
    });
    host.warn(settle_files(monitor.stopping()));
  };
  ResultDocument document = answer.own_document(Detail::summary);
  document.put_list(source.name, make_rows);
  if (keep) {
    document.put({{source.name, document.get(source.name)}});
    answer.own_document = [document](Detail) { return document; };
  } else if (json_) {
    document.add_warnings(host.told);
    document.write(*host.out);
  } else {
    make_rows(nullptr);
  }
  if (host.out != nullptr) host.out->flush();
  if (file) attempt(host, [&] { file->commit(suffix_of(path)); });
  claims_.remove_if([&](const OutputClaim& claim) { return claim.name() == path; });
  answer.text = [kept = std::move(kept_text).str()] { return kept; };
}

void Delivery::print(const Answer& answer, const Host& host) const {
  if (host.out == nullptr) return;
  if (json_) answer.document(Detail::summary).write(*host.out);
  if (!json_) *host.out << answer.text();
  host.out->flush();
}

void Delivery::save(const std::string& path, std::string_view text, const Host& host) const {
  if (path == "-") {
    if (host.out != nullptr) *host.out << text << std::flush;
    return;
  }
  OutputFile file(path);
  file.stream() << text;
  file.commit(suffix_of(path));
}

void Delivery::attempt(const Host& host, const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    if (first_fault_) host.note(error.what());
    if (!first_fault_) first_fault_ = std::current_exception();
  }
}

// The text comes first, since it needs least time and memory. The JSON waits for the tables, since
// one that is empty adds a warning.
void Delivery::deliver(Answer& answer, Host& host, bool interrupted) {
  append_new(answer.warnings, settle_files(interrupted));
  append_new(answer.warnings, std::exchange(answer.warnings, host.told));
  if (to_print_ && !json_) print(answer, host);

  std::vector<ResultFrame> frames;
  if (!tables_.empty()) {
    attempt(host, [&] {
      frames = frames_of(answer.document(Detail::full), transformed(tables_, &TableFile::table));
    });
  }
  for (const ResultFrame& frame : frames) {
    if (!frame.rows.empty()) continue;
    append_new(answer.warnings,
               std::array{fmt::format("the table {} is empty", quote(frame.name))});
  }
  if (to_print_ && json_) print(answer, host);
  host.warn(answer.warnings);

  for (const auto& file : answer.files) attempt(host, [&] { save(file.first, file.second, host); });
  if (run_file_) attempt(host, [&] { save(*run_file_, saved_run_text(answer), host); });
  for (const TableFile& table : tables_) {
    if (table.path == "-" && !contains(frames, table.table, &ResultFrame::name))
      print(answer, host);
    attempt(host, [&] { save(table.path, csv_of(table.table, frames, answer), host); });
  }
  if (report_file_) {
    attempt(host, [&] { save(*report_file_, html_report(answer.document(Detail::full)), host); });
  }
  if (first_fault_) std::rethrow_exception(first_fault_);
}

std::string saved_run_text(const Answer& answer) {
  std::optional<SavedModel> model;
  if (answer.model) model = answer.model();
  if (answer.fitted) model = model_of(*answer.fitted);
  return run_file_text(answer.document(Detail::full), model);
}

}  // namespace gramarye

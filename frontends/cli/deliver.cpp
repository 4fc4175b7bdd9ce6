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
#include "jobs/results/csv.hpp"
#include "jobs/results/json/added_warnings.hpp"
#include "jobs/results/result_streams.hpp"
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

std::string run_text(const Answer& answer, std::string_view document) {
  std::optional<SavedModel> model;
  if (answer.model) model = answer.model();
  if (answer.fitted) model = model_of(*answer.fitted);
  return run_file_text(document, model ? &*model : nullptr);
}

/// A plain one would answer a lack of memory by losing the rest of its text.
std::ostringstream text_in_memory() {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);
  return text;
}

std::string document_of(const Answer& answer, const std::function<void(std::ostream&)>& write) {
  std::ostringstream text = text_in_memory();
  write_with_warnings(text, write, [&] { return answer.warnings; });
  return std::move(text).str();
}

void add_new(std::vector<std::string>& warnings, std::span<const std::string> more) {
  for (const std::string& warning : more) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
}

std::string csv_of(const std::string& table, std::span<const ResultFrame> frames,
                   std::string_view document) {
  const auto frame = std::ranges::find(frames, table, &ResultFrame::name);
  if (frame == frames.end()) {
    std::vector<std::string> names;
    for (const ResultFrame& other : frames_of(document)) names.push_back(other.name);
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
      add_new(spared_, {&name, 1});
      const fs::path file =
          fs::is_symlink(name, absent) ? destination_of(name).path : fs::path(name);
      warnings.push_back(fmt::format("{} is left as it was; the results so far are in {}{}", name,
                                     file.string(), kPartial));
    } else if (claim.written_since()) {
      warnings.push_back(describe(
          {}, fmt::format("something else wrote {} during this run, which replaces it", name),
          "give each run its own files"));
    }
  }
  return warnings;
}

std::string_view Delivery::suffix_of(const std::string& path) const {
  return std::ranges::count(spared_, path) > 0 ? kPartial : "";
}

void Delivery::stream(Answer& answer, Host& host) {
  ResultStreams to;
  std::optional<OutputFile> file;
  std::string path;
  const auto table = std::ranges::find(tables_, answer.streamed_table, &TableFile::table);
  if (table != tables_.end() && (table->path == "-" || !is_console(table->path))) {
    path = table->path;
    to.table = path == "-" ? host.out : &file.emplace(path).stream();
    tables_.erase(table);
  }
  // The library's results and any other tables can only be made in memory.
  std::ostringstream text = text_in_memory();
  std::ostringstream document = text_in_memory();
  std::ostream* json = json_ ? host.out : nullptr;
  if (host.out == nullptr || !tables_.empty() || run_file_ || report_file_) json = &document;
  if (to_print_ && !json_) to.text = host.out;
  if (host.out == nullptr) to.text = &text;
  to_print_ = json_ && json == &document;

  Monitor monitor = host.monitor;
  const bool printing = to.text == host.out || json == host.out || to.table == host.out;
  if (host.out_is_terminal && printing) monitor.progress = nullptr;
  const auto work = std::exchange(answer.stream, nullptr);
  const auto warnings = [&] {
    host.warn(settle_files(monitor.stopping()));
    return host.told;
  };
  if (json == nullptr) {
    work(to, monitor);
  } else {
    write_with_warnings(
        *json, [&](std::ostream& out) { work({to.text, &out, to.table}, monitor); }, warnings);
  }
  // There may have been no JSON to ask for them, or its reader may have gone.
  warnings();
  if (host.out != nullptr) host.out->flush();
  if (file) attempt(host, [&] { file->commit(suffix_of(path)); });
  claims_.remove_if([&](const OutputClaim& claim) { return claim.name() == path; });
  answer.text = [kept = std::move(text).str()] { return kept; };
  answer.write_json = [kept = std::move(document).str()](std::ostream& out) { out << kept; };
}

void Delivery::print(const Answer& answer, const Host& host) const {
  if (host.out == nullptr) return;
  if (json_) {
    write_with_warnings(*host.out, answer.write_json, [&] { return answer.warnings; });
  } else {
    *host.out << answer.text();
  }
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
  add_new(answer.warnings, settle_files(interrupted));
  const std::vector<std::string> own = std::exchange(answer.warnings, host.told);
  add_new(answer.warnings, own);
  if (to_print_ && !json_) print(answer, host);
  std::string document;
  std::vector<ResultFrame> frames;
  if (!tables_.empty()) {
    attempt(host, [&] {
      std::vector<std::string> names(tables_.size());
      std::ranges::transform(tables_, names.begin(), &TableFile::table);
      document = full_document(answer);
      frames = frames_of(document, names);
    });
  }
  for (const ResultFrame& frame : frames) {
    if (!frame.rows.empty()) continue;
    add_new(answer.warnings, {{fmt::format("the table {} is empty", quote(frame.name))}});
    document.clear();
  }
  if (to_print_ && json_) print(answer, host);
  host.warn(answer.warnings);

  const auto whole = [&]() -> const std::string& {
    if (document.empty()) document = full_document(answer);
    return document;
  };
  for (const auto& file : answer.files) attempt(host, [&] { save(file.first, file.second, host); });
  if (run_file_) attempt(host, [&] { save(*run_file_, run_text(answer, whole()), host); });
  for (const TableFile& table : tables_) {
    if (table.path == "-" && std::ranges::count(frames, table.table, &ResultFrame::name) == 0) {
      print(answer, host);
    }
    attempt(host, [&] { save(table.path, csv_of(table.table, frames, whole()), host); });
  }
  if (report_file_) attempt(host, [&] { save(*report_file_, html_report(whole()), host); });
  if (first_fault_) std::rethrow_exception(first_fault_);
}

std::string json_document(const Answer& answer) { return document_of(answer, answer.write_json); }

std::string full_document(const Answer& answer) {
  return document_of(answer, answer.write_full_json ? answer.write_full_json : answer.write_json);
}

std::string saved_run_text(const Answer& answer) { return run_text(answer, full_document(answer)); }

}  // namespace gramarye

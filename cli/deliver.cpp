#include "cli/deliver.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "io/csv.hpp"
#include "io/output_file.hpp"
#include "io/run_file.hpp"
#include "report/html.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

namespace fs = std::filesystem;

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

/// An interrupted run's results do not replace a file, which may hold a finished run's.
void save(std::string path, std::string_view text, Host& host) {
  std::error_code absent;
  if (host.monitor.stopping() && fs::exists(path, absent)) {
    host.warn(std::vector{
        fmt::format("{0} is left as it was; the results so far are in {0}.partial", path)});
    path += ".partial";
  }
  write_atomically(path, text);
}

void write_table(const Delivery::TableFile& wanted, std::span<const ResultFrame> frames,
                 std::string_view document, Host& host) {
  const auto frame = std::ranges::find(frames, wanted.table, &ResultFrame::name);
  if (frame == frames.end()) {
    std::vector<std::string> names;
    for (const ResultFrame& other : frames_of(document)) names.push_back(other.name);
    throw InputError(fmt::format("--csv: this result has no table {}", quote(wanted.table)),
                     fmt::format("it has {}", fmt::join(names, ", ")));
  }
  if (frame->rows.empty()) {
    host.warn(std::vector{fmt::format("the table {} is empty", quote(wanted.table))});
  }
  if (wanted.path != "-") {
    std::ostringstream text;
    write_csv(text, *frame);
    save(wanted.path, text.view(), host);
  } else if (host.out != nullptr) {
    write_csv(*host.out, *frame);
  }
}

/// Lets each of several steps be tried.
class Attempts {
 public:
  explicit Attempts(Host& host) : host_(host) {}

  void make(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      if (first_) host_.warn(std::vector<std::string>{error.what()});
      if (!first_) first_ = std::current_exception();
    }
  }

  void throw_first_fault() const {
    if (first_) std::rethrow_exception(first_);
  }

 private:
  Host& host_;
  std::exception_ptr first_;
};

}  // namespace

void Delivery::declare(Usage& usage, const CommandInfo& info) {
  Section section(usage, "Output");
  section.flag("--json", json, "Print the result as JSON");
  if (info.job) section.text("--out", "FILE", run_file, "Save the run");
  if (auto names = frame_names(info.name == "export" ? "" : info.name); !names.empty()) {
    section
        .each("--csv", "TABLE=FILE",
              fmt::format("Write a table, such as {}; - is standard output; repeatable", names[0]),
              [this, names](const std::string& text) {
                tables.push_back(parse_table_file(text, names));
              })
        .repeats = true;
  }
  if (info.job || info.name == "predict") {
    section.text("--report", "FILE", report_file, "Draw the result as an HTML page");
  }
}

void Delivery::check(const Command& command) const {
  if (std::ranges::count(tables, "-", &TableFile::path) + (json ? 1 : 0) > 1) {
    throw InputError("standard output takes one thing: --json, or one table of --csv");
  }
  if (run_file == "-" || report_file == "-") {
    throw InputError("--out and --report need a file, not standard output");
  }
  if (report_file) check_reports_available();
  std::vector<std::string> outputs = command.outputs();
  for (const auto& file : {run_file, report_file}) {
    if (file) outputs.push_back(*file);
  }
  for (const TableFile& table : tables) {
    if (table.path != "-") outputs.push_back(table.path);
  }
  const auto inputs = outputs.empty() ? std::vector<std::string>() : command.inputs();
  std::set<fs::path> taken;
  for (const std::string& output : outputs) {
    if (output.empty()) throw InputError("an output file's name is empty");
    std::error_code absent;
    for (const std::string& input : inputs) {
      if (fs::equivalent(input == "-" ? "/dev/stdin" : input, output, absent)) {
        throw InputError(fmt::format("saving would overwrite {}, which this run reads", output));
      }
    }
    check_writable(output);
    if (!taken.insert(fs::weakly_canonical(fs::absolute(output), absent)).second) {
      throw InputError(fmt::format("two outputs would be written to {}", output));
    }
  }
}

void Delivery::deliver(const Answer& answer, Host& host) const {
  const auto print = [&] {
    if (host.out == nullptr) return;
    json ? answer.write_json(*host.out) : static_cast<void>(*host.out << answer.text());
    host.out->flush();
  };
  if (std::ranges::count(tables, "-", &TableFile::path) == 0) print();
  host.warn(answer.warnings);
  Attempts attempts(host);
  for (const auto& file : answer.files) {
    attempts.make([&] { save(file.first, file.second, host); });
  }
  const std::string document =
      run_file || report_file || !tables.empty() ? full_document(answer) : "";
  if (run_file) attempts.make([&] { save(*run_file, run_text(answer, document), host); });
  std::vector<std::string> names(tables.size());
  std::ranges::transform(tables, names.begin(), &TableFile::table);
  const std::vector<ResultFrame> frames =
      names.empty() ? std::vector<ResultFrame>() : frames_of(document, names);
  for (const TableFile& table : tables) {
    if (table.path == "-" && std::ranges::count(frames, table.table, &ResultFrame::name) == 0)
      print();
    attempts.make([&] { write_table(table, frames, document, host); });
  }
  if (report_file) attempts.make([&] { save(*report_file, html_report(document), host); });
  attempts.throw_first_fault();
}

std::string full_document(const Answer& answer) {
  std::ostringstream text;
  (answer.write_full_json ? answer.write_full_json : answer.write_json)(text);
  return std::move(text).str();
}

std::string saved_run_text(const Answer& answer) { return run_text(answer, full_document(answer)); }

}  // namespace gramarye

#include "frontends/cli/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/join.hpp"
#include "data/missing.hpp"
#include "data/reading/records.hpp"
#include "frontends/cli/resume.hpp"
#include "frontends/cluster/launch.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"
#include "jobs/problem/grammar_files.hpp"
#include "jobs/problem/presets.hpp"
#include "jobs/problem/strings_of_labels.hpp"
#include "jobs/saved/run_file.hpp"

namespace gramarye {
namespace {

char parse_separator(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() == 1 && std::string_view(",;|: \t").find(text[0]) != std::string_view::npos)
    return text[0];
  throw InputError(fmt::format("--separator takes one of , ; | : tab space, not {}", quote(text)));
}

LineRange parse_line_range(std::string_view text) {
  const auto line = [&](std::string_view part) {
    const double number = parse_number(trim(part)).value_or(0);
    const bool sound = number == std::floor(number) && std::abs(number) <= kMostTableBytes;
    return sound ? static_cast<std::int64_t>(number) : 0;
  };
  const std::size_t dots = text.find("..");
  const LineRange range{line(text.substr(0, dots)),
                        line(dots == std::string_view::npos ? text : text.substr(dots + 2))};
  const bool backwards = (range.first > 0) == (range.last > 0) && range.first > range.last;
  if (range.first != 0 && range.last != 0 && !backwards) return range;
  throw InputError(
      fmt::format("--skip-lines: {} is neither a line nor a rising range", quote(text)),
      "lines count from 1, or from -1 at the end, as in 2,3 or 1..3 or -1");
}

Table find_table(const Host& host, const std::string& name, const ReadOptions& reading) {
  const auto given = host.tables.find(name);
  Table table = given != host.tables.end() ? given->second : read_table(name, reading);
  if (reading.empty_text) spell_blank_texts(table);
  hash_for_checkpoint(host, table);
  return table;
}

/// A table in memory has gaps of its own, so text such as "NA" in it may be meant as text.
void warn_of_markers(Table& table) {
  for (const Column& column : table.columns) {
    const std::vector<std::string> markers = markers_in(column);
    if (markers.empty() || column.name.empty()) continue;
    table.warnings.push_back(
        with_hint(fmt::format("the text {} in column {} counts as a missing cell",
                              quote(markers[0]), quote(column.name)),
                  "--missing lists the texts that do; with an empty list, none does"));
  }
}

Table settled_table(const Host& host, const std::string& name, const ReadOptions& reading,
                    const DataOptions& columns) {
  Table table = find_table(host, name, reading);
  table.missing = columns.missing;
  settle_missing(table);
  if (!table.missing && host.tables.contains(name)) warn_of_markers(table);
  return table;
}

void join_stimuli(Tables& tables, const Table& stimuli, const DataOptions& options) {
  Table& data = tables.data;
  append(data.warnings, stimuli.warnings);
  const std::vector<std::size_t> filled = join_table(data, stimuli, options.where);
  const auto label = find_column(data, options.label.value_or("label"));
  if (label && std::ranges::count(filled, *label) > 0) {
    data.warnings.push_back(
        with_hint("--join filled in the empty labels, so those rows are now learned from",
                  "to only predict them, remove the labels from the joined table"));
  }
  if (tables.test) join_table(*tables.test, stimuli, options.where);
}

void check_order(const std::string& data) {
  std::error_code absent;
  if (data.ends_with(".gram") || (find_preset(data) && !std::filesystem::exists(data, absent))) {
    throw InputError(fmt::format("{} is a grammar, but stands in the place of DATA", quote(data)),
                     "the grammar comes first, then the table");
  }
}

/// The includes of a grammar file, and whatever a `use` option might name.
void add_grammar_files(const std::string& grammar, std::vector<std::string>& names) {
  namespace fs = std::filesystem;
  std::error_code absent;
  // A pipe could not be read a second time.
  if (!fs::is_regular_file(grammar, absent)) return;
  const GrammarRequest request = open_grammar(grammar);
  const auto include = [&](const std::string& path, const Source& from) {
    Source source = request.includer(path, from);
    names.push_back(source.name);
    return source;
  };
  try {
    for (const Directive& use : read_document(request.source, include).uses) {
      for (const Argument& option : use.arguments) {
        if (!option.value.text.empty())
          names.push_back(fs::path(request.folder) / option.value.text);
      }
    }
  } catch (const InputError&) {
    return;  // The run will report it, before it writes anything.
  }
}

}  // namespace

void Inputs::declare(Usage& usage, bool needs_data) {
  Section general(usage, "Options");
  general.text("GRAMMAR", "", grammar, "A .gram file or a preset's name").required = true;
  general.text("DATA", "", data, "A table such as a CSV file; - is standard input").required =
      needs_data;
  declare_model(usage);
  declare_data(usage);
}

void Inputs::declare_model(Usage& usage) {
  Section section(usage, "Model");
  section.repeated("--set", "NAME=VALUE", overrides.parameters,
                   "Set a parameter of the prior or likelihood");
  section.text("--prior", "NAME", overrides.prior, "Use this prior: fixed or dirichlet");
  section.text("--likelihood", "NAME", overrides.likelihood,
               "Use this likelihood instead of the grammar's");
  section.number(
      option::kMaxNodes, "N", overrides.max_nodes, 1U, kMostNodes,
      fmt::format("Largest tree that the prior allows (default {})", PriorSettings().max_nodes));
  section.repeated(option::kPlugin, "FILE", plugins, "Load a plugin library");
}

void Inputs::declare_data(Usage& usage) {
  Section roles(usage, "Columns", true);
  roles.text(option::kLabel, "COLUMN", columns.label,
             "The labels (default `label`); a row with none is only predicted");
  roles.text(option::kPositive, "VALUE", columns.labels.positive,
             "The label that is the concept; 1, true, yes and + need no option");
  roles.columns(option::kRelabel, columns.relabel, "Rename labels, so that several are one class")
      .value = "OLD=NEW,...";
  roles.repeated(option::kNoFeedback, "COLUMN=VALUE", columns.no_feedback,
                 "The labels of these rows were not shown, so they teach nothing");
  roles.text(option::kId, "COLUMN", columns.id, "The names of the rows (default `id`)");
  roles.text(option::kRepeats, "COLUMN", columns.repeats, "How many times each row counts");
  roles.columns(option::kFeatures, columns.features, "Use only these columns as features");
  roles.columns(option::kIgnore, columns.ignore, "Leave these columns out");
  roles.columns(option::kCategorical, columns.categorical, "Treat these columns as categories");
  roles.columns(option::kNumeric, columns.numeric, "Treat these columns as quantities");
  roles.number(
      "--max-thresholds", "N", columns.max_thresholds, 1U, 1'000'000U,
      fmt::format("Most thresholds for a numeric column (default {})", columns.max_thresholds));
  roles.columns(option::kContext, columns.context, "The columns that name each row's scene");
  roles.flag(option::kSceneLabels, columns.scene_labels,
             "A label or a response belongs to its whole scene");
  roles.columns(option::kTrial, columns.trial, "The columns that say which rows arrive together");
  roles
      .text("--relations", "FILE", relations,
            "Related ids, in columns relation, from, to; or a family tree")
      .portable = false;

  Section tables(usage, "Reading tables");
  tables.text(option::kJoin, "FILE", join,
              "Add the columns of this table, matching rows on the shared ones");
  tables.repeated(option::kWhere, "COLUMN=VALUE", columns.where,
                  "Keep only these rows; != leaves them out");
  OptionSpec& missing =
      tables.each(option::kMissing, "A,B",
                  "Only these and the empty cell are missing (default NA, ?, NaN, ...)",
                  [this](const std::string& text) {
                    if (!columns.missing) columns.missing.emplace();
                    for (const std::string& marker : split_text(text, ',')) {
                      if (!trim(marker).empty()) columns.missing->emplace_back(trim(marker));
                    }
                  });
  missing.repeats = missing.portable = true;
  tables
      .each(option::kSkipLines, "LIST",
            "Leave out these lines of the file: 2,3 or 1..3 or -1, the last",
            [this](const std::string& text) {
              for (const std::string& part : split_text(text, ',')) {
                reading.skip_lines.push_back(parse_line_range(part));
              }
            })
      .repeats = true;
  tables
      .columns(option::kSplit, columns.split,
               "Make a feature of each character, or of parts: stim:1..5, 'stim:{size}_{shape}.*'")
      .portable = true;
  tables.columns(option::kColumns, reading.columns,
                 "Name the columns of a file with no header; an empty name skips one");
  tables.each("--separator", "CHAR", "One of , ; | : tab space (default: found from the file)",
              [this](const std::string& text) { reading.separator = parse_separator(text); });
  tables.text(option::kEncoding, "NAME", reading.encoding,
              "If not UTF-8: windows-1252, utf-16, ...");
}

std::vector<std::string> Inputs::files() const {
  std::vector<std::string> names = plugins;
  for (const auto& name : {std::optional(grammar), data, test, relations, join}) {
    if (name) names.push_back(*name);
  }
  add_grammar_files(grammar, names);
  return names;
}

GrammarRequest Inputs::open(const Host& host) const {
  if (data) check_order(*data);
  const auto given = host.grammars.find(grammar);
  GrammarRequest request = stored                         ? stored_request(*stored)
                           : given != host.grammars.end() ? grammar_from(given->second)
                                                          : open_grammar(grammar);
  request.plugin_files = plugins;
  request.plugin_folders = host.plugin_folders;
  request.extend = host.extend;
  request.overrides = overrides;
  hash_for_checkpoint(host, request);
  return request;
}

std::optional<Tables> Inputs::read(const Host& host, bool empty_text) const {
  if (!data) return std::nullopt;
  if ((data == "-") + (test == "-") + (relations == "-") + (join == "-") > 1) {
    throw InputError("only one table can come from standard input");
  }
  if (!reading.skip_lines.empty() && host.tables.contains(*data) &&
      (!test || host.tables.contains(*test))) {
    throw InputError("--skip-lines counts the lines of a file, but this table is in memory",
                     "remove those rows from it instead");
  }
  ReadOptions options = reading;
  options.empty_text = empty_text;
  Tables tables{.data = settled_table(host, *data, options, columns)};
  if (test) tables.test = settled_table(host, *test, options, columns);
  // Relations hold only names, and `NA` may be one.
  if (relations) tables.relations = find_table(host, *relations, {.encoding = reading.encoding});
  if (join) join_stimuli(tables, read_other(host, *join), columns);
  return tables;
}

ProblemRequest Inputs::request(const Host& host) const {
  ProblemRequest made{.grammar = open(host), .options = columns};
  made.tables = read(host, data && reads_empty_text(made.grammar));
  return made;
}

Table Inputs::read_other(const Host& host, const std::string& name) const {
  return settled_table(host, name, {.encoding = reading.encoding}, columns);
}

void declare_cutoff(Section& section, std::optional<double>& cutoff) {
  section.number("--cutoff", "P", cutoff, 0.0, 1.0,
                 "Predict the concept from this probability up (default 0.5)");
}

Problem Inputs::prepare(Host& host, LabelUse label_use) const {
  ProblemRequest wanted = request(host);
  wanted.label_use = label_use;
  wanted.cutoff = cutoff;
  wanted.options.one_learner = true;
  Problem problem = prepare_problem(std::move(wanted));
  host.warn(problem.warnings);
  return problem;
}

Source find_run(const Host& host, const std::string& name) {
  const auto given = host.grammars.find(name);
  return given != host.grammars.end() ? given->second : read_run_source(name);
}

void declare_seed(Section& section, std::uint64_t& seed) {
  section.number<std::uint64_t>("--seed", "N", seed, 0, UINT64_MAX,
                                "The same seed gives the same result (default 1)");
}

Section declare_run(Usage& usage, RunSettings& settings, bool& two_category) {
  settings.threads = usable_cores();
  Section section(usage, "Inference");
  section.flag("--two-category", two_category, "Mix learning the concept and learning its opposite")
      .portable = true;
  section.number(
      "--tolerance", "E", settings.tolerance, 1e-9, 1.0,
      fmt::format("Stop when every standard error is below E (default {})", settings.tolerance));
  section.number(option::kBudget, "X", settings.budget, 1e-6, 1e6, "Allow X times the usual work");
  section.number<std::uint64_t>("--steps", "N", settings.steps, 1, 1'000'000'000'000,
                                "Run exactly N steps in each chain instead");
  section.number("--chains", "N", settings.chains, 1U, 1024U, "Independent chains or populations");
  section.number("--time-limit", "S", settings.time_limit_seconds, 1e-3, 1e8,
                 "Stop after about S seconds");
  declare_seed(section, settings.seed);
  section.number("--threads", "N", settings.threads, 1U, 1024U,
                 "Threads to use (default: all); the result is the same");
  return section;
}

}  // namespace gramarye

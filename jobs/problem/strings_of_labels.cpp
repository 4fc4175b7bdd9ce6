#include "jobs/problem/strings_of_labels.hpp"

#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/list_cells.hpp"
#include "data/missing.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

void add_characters(std::string_view text, std::set<std::string>& characters) {
  while (!text.empty()) characters.emplace(take_character(text).bytes);
}

}  // namespace

bool reads_empty_text(const GrammarRequest& request) {
  const Document document = read_document(request.source, request.includer);
  const Registry built_in;
  // Plugins, which may be slow to load, matter only if one of them could have taken such a name.
  if (!calls_random_function(needs_of(document, built_in), built_in)) return false;
  const Problem problem = open_problem(request);
  return calls_random_function(needs_of(document, *problem.registry), *problem.registry);
}

std::vector<std::string> alphabet_of(const Problem& problem, const Table& table, bool empty_text) {
  if (problem.stand_in) return {"a", "b"};
  const std::optional<std::string>& label = problem.data.reading.label;
  if (!label) return {};
  const Column& column = table.columns[*find_column(table, *label)];
  std::set<std::uint32_t> levels;
  for (const Observation& example : problem.data.examples) levels.insert(column.codes[example.row]);
  std::set<std::string> characters;
  for (const std::uint32_t level : levels) {
    const std::string& text = column.levels[level];
    if (!empty_text || text != kEmptyText) add_characters(text, characters);
  }
  return {characters.begin(), characters.end()};
}

void count_symbols(Problem& problem) {
  const LikelihoodInfo& info = *problem.likelihood.info;
  const auto symbols = std::ranges::find(info.parameters, "symbols", &Parameter::name);
  if (!info.yields_name || symbols == info.parameters.end()) return;
  std::optional<double>& value = problem.likelihood.parameters[symbols - info.parameters.begin()];
  if (value != 0) return;
  std::set<double> taught;
  for (const Observation& example : problem.data.examples) taught.insert(example.label);
  std::set<std::string> items;
  for (const double index : taught) {
    const Value& label = problem.labels.values[static_cast<std::size_t>(index)];
    add_characters(label.text, items);
    for (const Value& item : label.items) items.insert(to_cell(item));
  }
  value = std::max<std::size_t>(1, items.size());
  problem.settled_parameters.push_back(fmt::format("symbols={}", *value));
}

void remark_on_strings(const Table& table, Reading& reading, Problem& problem) {
  const Grammar& grammar = problem.grammar;
  if (!grammar.stochastic || grammar.nonterminals[kStart].type != Type{Kind::text} ||
      !reading.label) {
    return;
  }
  const std::size_t index = *find_column(table, *reading.label);
  const Column& column = table.columns[index];
  const std::vector<std::size_t> counts = column.counts();
  for (std::size_t level = 0; level < counts.size(); ++level) {
    if (column.levels[level] == kEmptyText) {
      reading.remarks.push_back("the empty string in " + counted(counts[level], "row"));
    }
    const std::string& written = column.levels_as_written()[level];
    // With no input, a row that has no label has nothing at all.
    const bool suspect = written.empty() ? !uses(grammar, Op::self) : !table.missing;
    if (!is_missing(column.levels[level]) || !suspect) continue;
    problem.warnings.push_back(describe(
        place_of_level(table, index, level), "this label is read as missing, so it teaches nothing",
        written.empty() ? R"(write "" for the empty string)"
                        : "if it is a string like the others, give --missing ''"));
  }
}

}  // namespace gramarye

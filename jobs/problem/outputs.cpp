#include "jobs/problem/outputs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/list_cells.hpp"

namespace gramarye {
namespace {

bool is_text(const Type& type) { return type.kind == Kind::text; }

void collect_texts(const Value& value, std::set<std::string>& texts) {
  if (is_text(value.type)) texts.insert(value.text);
  for (const Value& item : value.items) collect_texts(item, texts);
}

/// The texts that a rule can give without computing any, ascending.
std::vector<Value> possible_texts(const Problem& problem) {
  std::set<std::string> texts;
  for_each_term(problem.grammar, [&](const Expr& term) {
    if (term.op == Op::literal) collect_texts(term.value, texts);
  });
  for (const Feature& feature : problem.data.rows.objects.features) {
    texts.insert(feature.texts.begin(), feature.texts.end());
  }
  std::vector<Value> values(texts.size());
  std::ranges::transform(texts, values.begin(), text_value);
  return values;
}

/// Labels that differ in case are one class, so which was written first must not matter.
void match_classes(Problem& problem) {
  const std::vector<Value> texts = possible_texts(problem);
  std::map<std::string, const Value*> by_key;
  for (const Value& text : texts) by_key.emplace(cell_key(text.text), &text);
  std::vector<std::string> unreached;
  bool computed = false;
  for_each_term(problem.grammar, [&](const Expr& term) {
    // An item of a list was in the list already.
    computed = computed || (term.op == Op::call && is_text(term.type) &&
                            problem.registry->primitives()[term.index].on_lists == nullptr &&
                            intrinsic_of(term, *problem.registry) != Intrinsic::sample);
  });
  if (computed && problem.output->is_open()) return;
  for (Value& label : problem.labels.values) {
    if (std::ranges::binary_search(texts, label.text, {}, &Value::text)) continue;
    if (const auto found = by_key.find(cell_key(label.text)); found != by_key.end()) {
      label = *found->second;
      if (problem.output->is_open()) {
        problem.labels.classes[&label - problem.labels.values.data()] = label.text;
      }
    } else {
      unreached.push_back(label.text);
    }
  }
  if (unreached.empty() || computed) return;
  problem.warnings.push_back(
      with_hint(fmt::format("no rule can give the label {}", list_some(unreached)),
                "add it to the grammar, spelled as in the data"));
}

void warn_of_unread_lists(Problem& problem) {
  const auto is_list = [](const std::string& label) {
    return parse_list(label, Kind::text).fault.empty();
  };
  if (!problem.output->is_open() || !std::ranges::all_of(problem.labels.classes, is_list)) return;
  problem.warnings.push_back(
      with_hint("the labels look like lists, but the rules give text, so brackets and commas count "
                "as characters",
                "read a column as lists with `integer_list(x.column)` or `text_list(x.column)`"));
}

void warn_of_gaps(Problem& problem) {
  std::set<std::uint32_t> read;
  for_each_term(problem.grammar, [&](const Expr& term) {
    if (term.op == Op::column) read.insert(term.index);
  });
  const Data& data = problem.data;
  for (const std::uint32_t column : read) {
    const Feature& feature = data.rows.objects.features[column];
    if (is_text(feature.type)) continue;
    const auto gap = std::ranges::find_if(data.examples, [&](const Observation& example) {
      return feature.codes[example.row] == kMissing;
    });
    if (gap == data.examples.end()) continue;
    problem.warnings.push_back(with_hint(
        fmt::format("row {} has a label but no {}, which rules out every rule that computes with "
                    "that column",
                    data.rows.positions[gap->row] + 1, quote(feature.name)),
        "fill in such rows, or leave them out with --where COLUMN!=NA"));
  }
}

void warn_of_no_others(Problem& problem) {
  const auto is_positive = [](double label) { return label == 1; };
  if (!std::ranges::all_of(problem.labels.data, is_positive)) return;
  problem.warnings.push_back(with_hint(
      "`size_principle` measures a rule's size on the rows of the data, and every row is a "
      "positive example, so a narrow rule gains nothing over a broad one",
      "add the other possible objects to the data, as rows with an empty label"));
}

}  // namespace

void match_labels_to_rules(Problem& problem) {
  if (gives_leaves(problem.grammar)) return;
  if (problem.output == &referent_output()) return;
  if (problem.labels.classes.empty()) {
    warn_of_gaps(problem);
  } else if (problem.grammar.nonterminals[kStart].type == Type{Kind::text}) {
    match_classes(problem);
    warn_of_unread_lists(problem);
  } else if (problem.likelihood.info->name == "size_principle") {
    warn_of_no_others(problem);
  }
}

}  // namespace gramarye

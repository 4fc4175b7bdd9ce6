#include "jobs/problem/problem.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "data/stray_labels.hpp"
#include "grammar/vectors.hpp"
#include "jobs/problem/advice.hpp"
#include "jobs/problem/list_columns.hpp"
#include "jobs/problem/outputs.hpp"
#include "jobs/problem/stand_in.hpp"
#include "jobs/problem/strings_of_labels.hpp"
#include "jobs/problem/things.hpp"
#include "semantics/back_end.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

Document read_and_record(const GrammarRequest& request, GrammarFiles& files) {
  files.sources = {request.source};
  if (!request.includer) return read_document(request.source, {});
  return read_document(request.source, [&](const std::string& path, const Source& from) {
    Source source = request.includer(path, from);
    files.includes.push_back({from.name, path, source.name});
    if (std::ranges::count(files.sources, source.name, &Source::name) == 0) {
      files.sources.push_back(source);
    }
    return source;
  });
}

std::shared_ptr<const Registry> load_registry(const GrammarRequest& request,
                                              const Document& document, GrammarFiles& files) {
  const auto locate = [&](const std::string& option) {
    std::string path = request.locate ? request.locate(option)
                                      : (std::filesystem::path(request.folder) / option).string();
    files.plugin_inputs.push_back({option, path});
    return path;
  };
  auto registry = std::make_shared<Registry>();
  if (request.extend) request.extend(*registry);
  for (const std::string& file : request.plugin_files) registry->load_plugin_file(file);
  for (const Directive& use : document.uses) {
    registry->use(use, request.plugin_folders, locate);
  }
  registry->finish_plugins();
  return registry;
}

void expand_grammar(Problem& problem, std::size_t max_thresholds) {
  const Objects& objects = problem.data.rows.objects;
  Vocabulary vocabulary = make_vocabulary(objects, *problem.registry, max_thresholds);
  vocabulary.withheld = problem.data.withheld;
  vocabulary.alphabet = problem.alphabet;
  // The cap matters only for the columns whose thresholds the grammar asks for.
  std::set<std::size_t> capped;
  problem.values_read.resize(objects.features.size());
  for (std::size_t i = 0; i < objects.features.size(); ++i) {
    vocabulary.columns[i].values = [&problem, i, list = vocabulary.columns[i].values] {
      problem.values_read[i] = true;
      return list();
    };
    auto& thresholds = vocabulary.columns[i].thresholds;
    if (!thresholds || objects.features[i].numbers.size() <= max_thresholds + 1) continue;
    thresholds = [&capped, i, list = thresholds] {
      capped.insert(i);
      return list();
    };
  }
  Expansion expansion = expand(problem.document, vocabulary);
  for (const std::size_t i : capped)
    problem.data.reading.capped.push_back(objects.features[i].name);
  problem.grammar = std::move(expansion.grammar);
  append(problem.warnings, expansion.warnings);
}

/// A column that the grammar or the user asks for by name is meant to be a feature.
void warn_of_identifiers(Problem& problem, const Needs& needs, const DataOptions& options) {
  if (!options.features.empty() || !(needs.categorical || needs.numeric)) return;
  for (const Feature& feature : problem.data.rows.objects.features) {
    if (!looks_like_identifier(feature) ||
        contains(needs.columns, feature.name, &Needs::Column::name)) {
      continue;
    }
    problem.warnings.push_back(with_hint(
        fmt::format("the feature {} looks like an identifier, so rules can use it to memorise rows",
                    quote(feature.name)),
        "name it in --id or --ignore, or in --features if it is meant"));
  }
}

/// A grammar that names its columns is meant to leave the others alone.
void warn_of_unread_features(Problem& problem, const Needs& needs) {
  if (!(needs.categorical || needs.numeric) || !needs.columns.empty()) return;
  const std::vector<Feature>& features = problem.data.rows.objects.features;
  std::vector<bool> read(features.size());
  for_each_term(problem.grammar, [&](const Expr& term) {
    if (term.op == Op::column) read[term.index] = true;
  });
  std::vector<std::string> unread;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (!read[i] && level_count(features[i]) > 1) unread.push_back(features[i].name);
  }
  if (unread.empty()) return;
  problem.warnings.push_back(
      with_hint(fmt::format("no rule of this grammar can read {}", list_some(unread)),
                "the preset `rule_list` reads columns of every kind; --ignore leaves them out"));
}

/// The first row stands for a scene, so a rule that read it would depend on the order of the rows.
void refuse_rules_of_x(const Problem& problem) {
  for_each_term(problem.grammar, [&](const Expr& term) {
    if (term.op != Op::self) return;
    throw InputError(fmt::format("{}: the rules read `x`, but with {} no one object is labelled",
                                 problem.name, option::kSceneLabels),
                     "write rules about the scene, as in `exists y in context: y.size == 1`");
  });
}

void miss_relations(const Needs& needs, std::vector<std::string>& warnings) {
  constexpr std::string_view kHint = "list the related pairs in a file, and pass --relations FILE";
  if (!needs.relations.empty()) {
    const auto& [name, place] = needs.relations.front();
    throw InputError(place, fmt::format("there is no relation {}", quote(name)), kHint);
  }
  if (needs.lists_relations) {
    warnings.push_back(with_hint("the grammar uses `relations`, but there are none", kHint));
  }
}

/// Only an expanded grammar shows the values that it compares columns with, so a draft comes first.
Tables fitting_stand_in(const Problem& problem, const Needs& needs, DataOptions& options) {
  Tables draft = make_stand_in(needs, {}, options);
  std::vector<std::string> unheeded;
  const Data data = prepare_data(draft, options, unheeded);
  Vocabulary vocabulary =
      make_vocabulary(data.rows.objects, *problem.registry, options.max_thresholds);
  vocabulary.alphabet = alphabet_of(problem, draft.data, false);
  return make_stand_in(needs, expand(problem.document, vocabulary).grammar, options);
}

LabelColumn label_column(const Table& table, const Reading& reading) {
  return {&table, reading.label ? find_column(table, *reading.label) : std::nullopt};
}

void list_negatives(const Table& table, const std::vector<double>& codes, Reading& reading) {
  if (auto remark = negatives_remark(label_column(table, reading), codes)) {
    reading.remarks.push_back(std::move(*remark));
  }
}

}  // namespace

bool Problem::learns_programs() const { return output->is_open() || is_interpreted(grammar); }

void warn_of_new_values(Problem& problem) {
  if (!problem.learns_programs()) append(problem.warnings, problem.data.new_values);
}

void Problem::require_concept(std::string_view what) const {
  if (output == &concept_output()) return;
  throw InputError(fmt::format("{} needs two classes and rules that give true or false", what),
                   has_rule_for_each_class() ? "--positive sets one class against the rest"
                   : gives_leaves(grammar)   ? "those of this grammar give leaves; try `rr_dnf`"
                                             : "");
}

void Problem::require_classes(std::string_view what) const {
  // A pool keeps only which class a rule gives, and a plugin's likelihood might want more.
  const bool closed =
      (output == &class_output() && likelihood.info->label_odds) || has_rule_for_each_class();
  if (output == &concept_output() || (closed && labels.classes.size() > 1)) return;
  throw InputError(
      fmt::format("{} needs two classes or more, and rules that give true or false, or that give "
                  "a class under the likelihood `exact_match`",
                  what),
      gives_leaves(grammar) ? "those of this grammar give leaves; try `rr_dnf`"
      : grammar.stochastic  ? "those of this grammar make random choices, which only `infer`, "
                              "`curve` and `predict` can follow"
                            : "");
}

void Problem::set_cutoff(std::optional<double> given) {
  cutoff = given;
  if (!cutoff || output->has_cutoff()) return;
  throw InputError("--cutoff needs one class to be set against the rest",
                   "learn Boolean rules or `rule_list` with that class named in --positive");
}

Problem open_problem(const GrammarRequest& request) {
  Problem problem;
  problem.name = request.source.name;
  problem.document = read_and_record(request, problem.files);
  problem.registry = load_registry(request, problem.document, problem.files);
  Directives directives = settle_directives(problem.document, *problem.registry, request.overrides);
  problem.prior = directives.prior;
  problem.likelihood = std::move(directives.likelihood);
  return problem;
}

Needs needs_of(const Document& document, const Registry& registry) {
  return guess_needs(document, make_vocabulary({}, registry, 1).functions);
}

bool calls_random_function(const Needs& needs, const Registry& registry) {
  return std::ranges::any_of(needs.functions, [&](std::size_t function) {
    return function < registry.primitives().size() && registry.primitives()[function].is_random();
  });
}

Problem prepare_problem(ProblemRequest request) {
  Problem problem = open_problem(request.grammar);
  const Needs needs = needs_of(problem.document, *problem.registry);
  problem.stand_in = !request.tables;
  Tables tables = problem.stand_in ? fitting_stand_in(problem, needs, request.options)
                                   : std::move(*request.tables);
  if (request.label_use == LabelUse::required && !request.options.label) {
    require_column(tables.data, "label", "to take the labels from",
                   "Name the label column with --label.");
  }
  const std::optional<Table> things = take_table_of_things(problem, needs, tables);
  if (!tables.relations) miss_relations(needs, problem.warnings);
  for (const Needs::Column& column : needs.columns) {
    if (column.as_text) request.options.text.push_back(column.name);
  }
  problem.data = prepare_data(tables, request.options, problem.warnings);
  if (!problem.stand_in) warn_of_identifiers(problem, needs, request.options);
  if (needs.alphabet) {
    problem.alphabet =
        alphabet_of(problem, tables.data, calls_random_function(needs, *problem.registry));
  }
  expand_grammar(problem, request.options.max_thresholds);
  attach_things(things, tables, problem);
  if (request.options.scene_labels) refuse_rules_of_x(problem);
  if (!problem.stand_in) warn_of_unread_features(problem, needs);
  check_list_cells(problem, tables.data, problem.data.reading);
  if (tables.test) check_list_cells(problem, *tables.test, *problem.data.test_reading);
  problem.analysis = analyse(problem.grammar);
  if (auto warning = growth_warning(problem)) problem.warnings.push_back(std::move(*warning));
  if (request.label_use == LabelUse::ignored) return problem;

  const Type& rule = problem.grammar.nonterminals[kStart].type;
  const OutputKind& output = output_of(*problem.registry, problem.likelihood, problem.grammar);
  if (output.is_open() || gives_leaves(problem.grammar)) problem.output = &output;
  warn_of_new_values(problem);
  if (!problem.data.reading.label) return problem;
  LabelSource source{label_column(tables.data, problem.data.reading),
                     {},
                     rule,
                     request.options.labels,
                     problem.data.examples};
  const auto names_label = [&](const std::string& name) {
    return find_column(tables.data, name) == source.data.column;
  };
  source.options.categorical = std::ranges::any_of(request.options.categorical, names_label);
  source.options.numeric = std::ranges::any_of(request.options.numeric, names_label);
  if (tables.test) source.test = label_column(*tables.test, *problem.data.test_reading);
  check_label_options(source);
  problem.output = &output.for_labels(source);
  problem.labels = problem.output->code_labels(source, problem.warnings);
  if (!problem.labels.remark.empty()) problem.data.reading.remarks.push_back(problem.labels.remark);
  problem.set_cutoff(request.cutoff);
  for (Observation& example : problem.data.examples)
    example.label = problem.labels.data[example.row];
  if (request.options.labels.positive) {
    list_negatives(tables.data, problem.labels.data, problem.data.reading);
    if (tables.test) list_negatives(*tables.test, problem.labels.test, *problem.data.test_reading);
  }
  match_labels_to_rules(problem);
  count_symbols(problem);
  remark_on_strings(tables.data, problem.data.reading, problem);
  if (tables.test) remark_on_strings(*tables.test, *problem.data.test_reading, problem);
  return problem;
}

Setup setup_of(const Problem& problem) {
  Setup setup{.grammar = problem.name,
              .prior = problem.prior,
              .likelihood = problem.likelihood.info->name,
              .data = problem.data.reading,
              .test = problem.data.test_reading,
              .stand_in = problem.stand_in,
              .output = problem.output,
              .classes = problem.labels.classes,
              .cutoff = problem.cutoff};
  for (const std::optional<double>& value : problem.likelihood.parameters) {
    setup.parameters.push_back(
        {problem.likelihood.info->parameters[setup.parameters.size()].name, value});
  }
  return setup;
}

std::vector<Component> components_of(const Problem& problem, bool two_category) {
  if (!two_category) return problem.output->components(problem.labels);
  problem.require_concept("--two-category");
  return {{1, 0.5}, {0, 0.5}};
}

}  // namespace gramarye

#include "jobs/predict/predict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/split.hpp"
#include "grammar/formula.hpp"
#include "grammar/vectors.hpp"
#include "jobs/infer/best_rule.hpp"
#include "jobs/infer/input_column.hpp"
#include "jobs/infer/value_predictions.hpp"
#include "jobs/predict/sample_means.hpp"
#include "jobs/problem/list_columns.hpp"
#include "jobs/problem/outputs.hpp"
#include "jobs/problem/strings_of_labels.hpp"
#include "jobs/problem/things.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

[[noreturn]] void fail_misfit(const std::string& run, std::string_view why) {
  throw InputError(fmt::format("{}: the saved rules do not fit their grammar: {}", run, why),
                   "use the plugins that the run used, or run `infer` again");
}

Grammar expand_as_saved(const Problem& problem, const SavedPosterior& saved) {
  Objects objects;
  for (const SavedFeature& column : saved.features) objects.features.push_back(column.feature);
  for (const std::string& name : saved.relations) objects.relations.push_back({name});
  Vocabulary vocabulary = make_vocabulary(objects, *problem.registry, 1);
  vocabulary.alphabet = saved.alphabet;
  vocabulary.has_scenes = !saved.columns.context.empty();
  for (std::size_t i = 0; i < saved.features.size(); ++i) {
    vocabulary.columns[i].incomplete = saved.features[i].incomplete;
    vocabulary.columns[i].thresholds = [&numbers = saved.features[i].thresholds] {
      std::vector<Value> values(numbers.size());
      std::ranges::transform(numbers, values.begin(), number_value);
      return values;
    };
  }
  return expand(problem.document, vocabulary).grammar;
}

/// Sets the problem's output kind and classes, and returns the component of each sample.
std::vector<Component> restore_output(const SavedPosterior& saved, const std::string& run,
                                      Problem& problem) {
  const Type& rule = problem.grammar.nonterminals[kStart].type;
  problem.output = &output_of(*problem.registry, problem.likelihood, problem.grammar)
                        .for_classes(saved.labels.values.size());
  const bool boolean = problem.output == &concept_output();
  if (boolean && saved.task == one_vs_rest_output().name()) problem.output = &one_vs_rest_output();
  if (problem.output->name() != saved.task ||
      !problem.output->could_have_coded(saved.labels, rule)) {
    fail_misfit(run, "they give another kind of label");
  }
  problem.labels = saved.labels;
  std::vector<Component> components =
      components_of(problem, problem.output == &concept_output() && saved.samples.size() == 2);
  if (components.size() != saved.samples.size())
    fail_misfit(run, "they are of too few or too many runs");
  return components;
}

/// Turns the saved trees into derivations of the grammar, and refuses any that is not one.
void restore_trees(const Grammar& grammar, const std::string& run, SavedPosterior& saved) {
  std::unordered_map<std::string, ProductionId> by_text;
  for (ProductionId id = 0; id < grammar.productions.size(); ++id) {
    by_text.emplace(print_production(grammar, id), id);
  }
  const std::vector<ProductionId> ids =
      transformed(saved.productions, [&](const std::string& text) {
        if (!by_text.contains(text)) fail_misfit(run, "it has no production " + quote(text));
        return by_text[text];
      });
  const auto restore = [&](SavedTree& tree) {
    std::vector<NonterminalId> open = {kStart};
    for (std::uint32_t& number : tree.productions) {
      if (open.empty() || number >= ids.size() ||
          grammar.productions[ids[number]].parent != open.back()) {
        fail_misfit(run, "one is not a tree of it");
      }
      const std::vector<NonterminalId>& children =
          grammar.productions[number = ids[number]].children;
      open.pop_back();
      open.insert(open.end(), children.rbegin(), children.rend());
    }
    if (!open.empty()) fail_misfit(run, "one is not a tree of it");
  };
  for (SavedSample& sample : saved.samples) {
    std::ranges::for_each(sample.listed, restore);
    std::ranges::for_each(sample.drawn, restore);
    if (sample.best_rule) restore(*sample.best_rule);
  }
}

DataOptions columns_for(const SavedPosterior& saved, const PredictRequest& request) {
  const Table& table = request.tables.data;
  DataOptions columns = request.columns;
  if (columns.label) column_for(table, *columns.label, "--label");
  if (columns.id) column_for(table, *columns.id, "--id");
  if (columns.repeats) column_for(table, *columns.repeats, option::kRepeats);
  if (!columns.repeats) columns.repeats = saved.columns.repeats;
  if (!columns.label) columns.label = saved.columns.label;
  if (!columns.id) columns.id = saved.columns.id;
  if (columns.context.empty()) columns.context = saved.columns.context;
  // A table may hold the strings, or the features that were made of them.
  for (const std::string& split : saved.columns.split) {
    if (!is_split_already(table, split)) columns.split.push_back(split);
  }
  columns.relabel = saved.columns.relabel;
  columns.scene_labels = saved.columns.scene_labels;
  return columns;
}

/// The grammar knows relations by their positions.
void arrange_relations(const SavedPosterior& saved, const PredictRequest& request,
                       Problem& problem) {
  if (!saved.relations.empty() && !request.tables.relations) {
    throw InputError(
        fmt::format("{} was run with the relations {}", request.run, list_some(saved.relations)),
        "list the related pairs of these rows in a file, and pass --relations FILE");
  }
  std::vector<Relation>& relations = problem.data.rows.objects.relations;
  std::vector<Relation> given = std::exchange(relations, {});
  for (const std::string& name : saved.relations) {
    const auto found = std::ranges::find(given, name, &Relation::name);
    relations.push_back({name});
    if (found == given.end()) continue;
    relations.back().pairs = std::move(found->pairs);
    given.erase(found);
  }
  for (const Relation& relation : given) {
    problem.warnings.push_back(with_hint(
        fmt::format("the run had no relation {}, so no rule uses it", quote(relation.name)),
        did_you_mean(relation.name, saved.relations)));
  }
}

void read_rows(const SavedPosterior& saved, PredictRequest& request, Problem& problem) {
  const std::optional<Table> things =
      take_table_of_things(problem, needs_of(problem.document, *problem.registry), request.tables);
  problem.data = prepare_data_like(transformed(saved.features, &SavedFeature::feature),
                                   request.tables, columns_for(saved, request), problem.warnings);
  arrange_relations(saved, request, problem);
  attach_things(things, request.tables, problem);
  const Table& table = request.tables.data;
  const std::optional<std::string>& label = problem.data.reading.label;
  const LabelColumn column{&table, label ? find_column(table, *label) : std::nullopt};
  check_list_cells(problem, table, problem.data.reading);
  warn_of_new_values(problem);
  remark_on_strings(table, problem.data.reading, problem);
  if (problem.output->is_open()) {
    problem.labels = problem.output->code_labels(
        {column, {}, problem.grammar.nonterminals[kStart].type}, problem.warnings);
    if (!problem.labels.classes.empty()) match_labels_to_rules(problem);
  } else {
    problem.labels.data = problem.output->code_like(saved.labels, column, problem.warnings);
  }
}

/// For a run that did not save the centre of its labels: the median of its first rule's values.
double guess_centre(const SavedPosterior& saved, RuleRunner& runner) {
  const SavedSample& sample = saved.samples[0];
  const std::vector<SavedTree>& trees = sample.listed.empty() ? sample.drawn : sample.listed;
  if (trees.empty() || !saved.labels.classes.empty()) return 0;
  std::vector<double> values = runner.values(trees[0].productions);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

void add_warnings(const SavedPosterior& saved, bool noise_lost, PredictResult& result) {
  const auto found_none = [](const SavedSample& sample) {
    return sample.listed.empty() && sample.drawn.empty();
  };
  if (std::ranges::any_of(saved.samples, found_none)) {
    result.warnings.emplace_back("the saved run found no valid rule, so it predicts nothing");
  } else if (result.searched) {
    result.warnings.emplace_back(
        "the saved run has only the best rules that a search found, so the probabilities compare "
        "those alone, and have no standard errors");
  } else if (!saved.converged) {
    result.warnings.push_back(
        with_hint("the saved run had not converged, so the errors may be larger than they look",
                  "run `infer` again with a higher --budget, --steps or --time-limit"));
  }
  if (noise_lost) {
    result.warnings.push_back(with_hint(
        "the saved run lacks the noise that it learned, so there is no `label_probability` and no "
        "log loss",
        "run `infer` again with --out"));
  }
}

}  // namespace

PredictResult predict(SavedPosterior saved, PredictRequest request, const Monitor& monitor) {
  request.grammar.overrides = saved.overrides;
  Problem problem = open_problem(request.grammar);
  problem.grammar = expand_as_saved(problem, saved);
  const std::vector<Component> components = restore_output(saved, request.run, problem);
  problem.set_cutoff(request.cutoff ? request.cutoff : saved.cutoff);
  read_rows(saved, request, problem);
  restore_trees(problem.grammar, request.run, saved);
  PredictResult result{.run = request.run,
                       .setup = setup_of(problem),
                       .converged = saved.converged,
                       .searched = contains(saved.samples, true, &SavedSample::searched),
                       .warnings = problem.warnings};

  const Rows& rows = problem.data.rows;
  const Labels& labels = problem.labels;
  RuleRunner runner(problem.grammar, *problem.registry, rows.objects, labels.values);
  const LabelScale scale{saved.centre ? *saved.centre : guess_centre(saved, runner), saved.unit};
  std::optional<LabelNoise> noise = problem.likelihood.label_noise(labels.classes.size());
  const bool noise_lost = !noise && !std::ranges::all_of(saved.samples, &SavedSample::has_noise);
  if (noise_lost) noise = {kUndefined, kUndefined};
  const bool open = problem.output->is_open();
  std::vector<TableMeans> parts;
  std::vector<BestRule> best;
  for (const SavedSample& sample : saved.samples) {
    const Component& component = components[best.size()];
    const Statistics layout = runner.layout(*problem.output, noise, scale);
    if (!open) parts.push_back({component, layout, sample_means(sample, runner, layout, monitor)});
    const SavedTree first = sample.best_rule.value_or(SavedTree());
    best.push_back({component, first.productions, first.probability,
                    first.noise.value_or(LabelNoise{}), scale});
    result.trees += sample.listed.size() + sample.drawn.size();
  }
  const std::vector<AskedRow> asked = every_row(rows, labels.data);
  result.predictions =
      open ? predict_values(problem, problem.likelihood, runner, saved.samples[0], asked, monitor)
           : predict_table(problem, parts, asked);
  result.input = input_column(problem, best[0].derivation);
  result.scores = score_predictions(problem, result.predictions);
  result.best_rule_scores =
      score_predictions(problem, predict_by_rule(problem, best, runner, rows, labels.data));

  add_warnings(saved, noise_lost, result);
  warn_of_unanswered(problem, result.predictions, result.warnings);
  warn_of_unscored(result.scores, "score", result.warnings);
  warn_of_undefined_rules(best, runner, rows, result.warnings);
  if (monitor.stopping()) {
    result.warnings.emplace_back("interrupted, so there may be no predictions");
  }
  return result;
}

}  // namespace gramarye

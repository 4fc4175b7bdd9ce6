#include "jobs/predict/predict.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/formula.hpp"
#include "jobs/infer/best_rule.hpp"
#include "jobs/predict/sample_means.hpp"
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
  vocabulary.has_scenes = !saved.columns.context.empty();
  for (std::size_t i = 0; i < saved.features.size(); ++i) {
    vocabulary.columns[i].thresholds = [&numbers = saved.features[i].thresholds] {
      std::vector<Value> values(numbers.size());
      std::ranges::transform(numbers, values.begin(), number_value);
      return values;
    };
  }
  return expand(problem.document, vocabulary).grammar;
}

void check_task(const Problem& problem, const SavedPosterior& saved, const std::string& run) {
  const Type& rule = problem.grammar.nonterminals[kStart].type;
  const Output output = output_of(*problem.registry, problem.likelihood, rule);
  const Task task = saved.labels.task;
  const bool boolean = task == Task::binary || task == Task::one_vs_rest;
  const auto suits = [&](const Value& value) {
    return (value.type.kind == Kind::text) == (rule.kind == Kind::text);
  };
  if (boolean != (output == Output::boolean) || (task == Task::real) != (output == Output::real) ||
      !std::ranges::all_of(saved.labels.values, suits)) {
    fail_misfit(run, "they give another kind of label");
  }
}

/// Turns saved trees into derivations of the grammar, and refuses any that is not one.
class TreeReader {
 public:
  TreeReader(const Grammar& grammar, const SavedPosterior& saved, const std::string& run)
      : grammar_(grammar), run_(run) {
    std::unordered_map<std::string, ProductionId> by_text;
    for (ProductionId id = 0; id < grammar.productions.size(); ++id) {
      by_text.emplace(print_production(grammar, id), id);
    }
    for (const std::string& text : saved.productions) {
      const auto found = by_text.find(text);
      if (found == by_text.end()) fail_misfit(run, "it has no production " + quote(text));
      ids_.push_back(found->second);
    }
  }

  [[nodiscard]] std::vector<WeightedTree> read(const std::vector<SavedTree>& trees) const {
    std::vector<WeightedTree> read;
    read.reserve(trees.size());
    for (const SavedTree& tree : trees) read.push_back({derivation_of(tree), tree.probability});
    return read;
  }

  [[nodiscard]] BestRule read_best(const std::optional<SavedTree>& tree) const {
    if (!tree) return {};
    return {derivation_of(*tree), tree->probability, tree->noise.value_or(LabelNoise{})};
  }

 private:
  [[nodiscard]] Derivation derivation_of(const SavedTree& tree) const {
    Derivation derivation;
    std::vector<NonterminalId> open = {kStart};
    for (const std::uint32_t number : tree.productions) {
      if (open.empty() || number >= ids_.size()) break;
      const Production& production = grammar_.productions[ids_[number]];
      if (production.parent != open.back()) break;
      open.pop_back();
      open.insert(open.end(), production.children.rbegin(), production.children.rend());
      derivation.push_back(ids_[number]);
    }
    if (!open.empty() || derivation.size() != tree.productions.size()) {
      fail_misfit(run_, "one is not a tree of it");
    }
    return derivation;
  }

  const Grammar& grammar_;
  const std::string& run_;
  std::vector<ProductionId> ids_;
};

DataOptions columns_for(const SavedPosterior& saved, const PredictRequest& request) {
  const Table& table = request.tables.data;
  DataOptions columns = request.columns;
  if (columns.label) require_column(table, *columns.label, Option::label);
  if (columns.id) require_column(table, *columns.id, Option::id);
  if (!columns.label) columns.label = saved.columns.label;
  if (!columns.id) columns.id = saved.columns.id;
  if (columns.context.empty()) columns.context = saved.columns.context;
  // A table may hold the strings, or the features that were made of them.
  for (const std::string& name : saved.columns.split) {
    if (!find_column(table, name + "1")) columns.split.push_back(name);
  }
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
    problem.warnings.push_back(describe(
        {}, fmt::format("the run had no relation {}, so no rule uses it", quote(relation.name)),
        did_you_mean(relation.name, saved.relations)));
  }
}

Problem restore_problem(const SavedPosterior& saved, PredictRequest& request) {
  Problem problem = open_problem(request.grammar);
  Directives directives = settle_directives(problem.document, *problem.registry, saved.overrides);
  problem.prior = directives.prior;
  problem.likelihood = std::move(directives.likelihood);
  problem.grammar = expand_as_saved(problem, saved);
  check_task(problem, saved, request.run);

  std::vector<Feature> features;
  features.reserve(saved.features.size());
  for (const SavedFeature& column : saved.features) features.push_back(column.feature);
  problem.data =
      prepare_data_like(features, request.tables, columns_for(saved, request), problem.warnings);
  arrange_relations(saved, request, problem);
  const Table& table = request.tables.data;
  const std::optional<std::string>& label = problem.data.reading.label;
  problem.labels = saved.labels;
  problem.labels.data = code_labels_like(
      saved.labels, {&table, label ? find_column(table, *label) : std::nullopt}, problem.warnings);
  return problem;
}

/// `means` has those of each run, or none for a run that found no rule.
Predictions gather_predictions(const Problem& problem,
                               const std::vector<std::vector<Estimate>>& means,
                               const std::optional<LabelNoise>& noise) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const Labels& labels = problem.labels;
  const Rows& rows = problem.data.rows;
  Predictions predictions = no_predictions(labels);
  for (std::size_t row = 0; row < rows.objects.rows; ++row) {
    std::vector<RowStatistics> parts(means.size());
    for (std::size_t i = 0; i < means.size(); ++i) {
      const std::size_t width = means[i].size() / rows.objects.rows;
      parts[i] = {.statistics = std::span(means[i]).subspan(row * width, width), .noise = noise};
    }
    add_prediction(predictions, parts, rows.name(row),
                   labels.data.empty() ? kNone : labels.data[row]);
  }
  return predictions;
}

void add_warnings(const SavedPosterior& saved, bool noise_learned, PredictResult& result) {
  const auto found_none = [](const SavedSample& sample) {
    return sample.listed.empty() && sample.drawn.empty();
  };
  if (std::ranges::any_of(saved.samples, found_none)) {
    result.warnings.emplace_back("the saved run found no valid rule, so it predicts nothing");
  } else if (!saved.converged) {
    result.warnings.push_back(
        describe({}, "the saved run had not converged, so the errors may be larger than they look",
                 "run `infer` again with a higher --budget, --steps or --time-limit"));
  }
  if (noise_learned && !std::ranges::all_of(saved.samples, &SavedSample::has_noise)) {
    result.warnings.push_back(describe(
        {},
        "the saved run lacks the noise that it learned, so there is no `label_probability` and no "
        "log loss",
        "run `infer` again with --out"));
  }
  warn_of_unanswered(result.predictions, result.warnings);
  if (result.scores && result.scores->unscored > 0) {
    result.warnings.push_back(
        fmt::format("the score leaves out {} with no prediction, so it may flatter the rules",
                    counted(result.scores->unscored, "labelled row")));
  }
}

}  // namespace

PredictResult predict(const SavedPosterior& saved, PredictRequest request, const Monitor& monitor) {
  const Problem problem = restore_problem(saved, request);
  PredictResult result{.run = request.run,
                       .setup = setup_of(problem),
                       .converged = saved.converged,
                       .warnings = problem.warnings};
  const TreeReader reader(problem.grammar, saved, request.run);
  RuleRunner runner(problem.grammar, *problem.registry, problem.data.rows.objects);
  std::vector<std::vector<Estimate>> means;
  std::vector<BestRule> best;
  for (const SavedSample& sample : saved.samples) {
    result.trees += sample.listed.size() + sample.drawn.size();
    means.push_back(sample_means({problem, runner, saved.unit, monitor}, sample,
                                 reader.read(sample.listed), reader.read(sample.drawn)));
    best.push_back(reader.read_best(sample.best_rule));
  }
  const Labels& labels = problem.labels;
  const LikelihoodInfo& info = problem.registry->likelihood(problem.likelihood);
  const std::optional<LabelNoise> noise =
      fixed_label_noise(info, parameter_values(info, problem.likelihood), labels.classes.size());
  result.predictions = gather_predictions(problem, means, noise);
  result.scores = score_predictions(result.predictions);
  result.best_rule_scores = score_best_rule(labels, best, runner, labels.data);
  add_warnings(saved, !noise, result);
  warn_of_undefined_rules(labels, best, runner, problem.data.rows, result.warnings);
  if (monitor.stopping()) {
    result.warnings.emplace_back("interrupted, so there may be no predictions");
  }
  return result;
}

}  // namespace gramarye

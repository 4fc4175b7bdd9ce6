// Decides which objects are scored and which predicted, and in what order.
#include "semantics/table_model.hpp"

#include <numeric>

#include "grammar/vectors.hpp"
#include "semantics/crossing.hpp"
#include "semantics/grouping.hpp"

namespace gramarye {
namespace {

/// A run keeps several sums for each statistic.
constexpr std::size_t kMostClassStatistics = 20'000'000;

/// Whether to score the unlabelled objects too, which saves a second evaluation for predictions.
bool few_unlabelled(std::size_t labelled, std::size_t all) {
  return all <= kWordBits || (labelled > kWordBits && all <= labelled + labelled / 4 + kWordBits);
}

/// The groups to score. Those with equal counts of labels are put together, so that a weighted
/// count of errors is a few long popcounts.
std::vector<std::uint32_t> scored_groups(const ModelInputs& inputs, const Grouping& groups,
                                         bool predicts) {
  const bool boolean = inputs.grammar.nonterminals[kStart].type == Type{Kind::boolean};
  const bool counted = boolean || (gives_leaves(inputs.grammar) && !inputs.classes.empty());
  std::vector<std::uint64_t> counts(groups.first_rows.size());
  for (const Observation& seen : inputs.examples) {
    const auto label = static_cast<std::uint64_t>(counted ? seen.label : 0);
    counts[groups.group_of[seen.row]] += label == 0 ? 1 : (label << 32U) + label * label - 1;
  }
  const std::size_t labelled = counts.size() - std::ranges::count(counts, 0U);
  const bool all =
      inputs.likelihood.info->scope != Scope::labelled ||
      (predicts && &inputs.data == &inputs.predicted && few_unlabelled(labelled, counts.size()));
  std::vector<std::uint32_t> order;
  for (std::uint32_t group = 0; group < counts.size(); ++group) {
    if (all || counts[group] > 0) order.push_back(group);
  }
  if (counted && order.size() > kWordBits) {
    std::ranges::stable_sort(order, {}, [&](std::uint32_t group) { return counts[group]; });
  }
  return order;
}

}  // namespace

TableModel::TableModel(const ModelInputs& inputs, bool predicts)
    : grammar_(inputs.grammar),
      likelihood_(inputs.likelihood),
      crossed_(likelihood_.info->scope == Scope::crossed
                   ? cross_columns(grammar_, inputs.registry, inputs.data)
                   : Objects()),
      data_(likelihood_.info->scope == Scope::crossed ? crossed_ : inputs.data),
      examples_(inputs.examples.begin(), inputs.examples.end()) {
  layout_.rule = grammar_.nonterminals[kStart].type;
  layout_.kind =
      &output_of(inputs.registry, likelihood_, grammar_).for_classes(inputs.classes.size());
  layout_.scale = layout_.kind->scale_of(examples_);
  layout_.noise = likelihood_.label_noise(inputs.classes.size());
  prepare_scored(inputs, predicts);
  if (!predicts) predicted_ = scored_;
  if (!predicted_) {
    Grouping groups = group_by_meaning(grammar_, inputs.predicted);
    predicted_ = make_back_end(grammar_, inputs.registry, inputs.predicted,
                               std::move(groups.first_rows), inputs.classes);
    layout_.object_of_row = std::move(groups.group_of);
  }
  layout_.objects = predicted_->rows.size();
  layout_.classes = ClassIndex(predicted_->class_cells);
  if (!predicts_from_trees() && layout_.objects * inputs.classes.size() > kMostClassStatistics) {
    throw InputError(likelihood_.place,
                     "there are too many classes to predict each of them for each row",
                     "predict fewer rows, or use `gaussian` if the labels are quantities");
  }
  make_evaluator_ = scored_->evaluators(*predicted_, layout_);
  make_scorer_ = predicted_ == scored_ ? make_evaluator_ : scored_->evaluators(*scored_, layout_);
  whole_ = likelihood_.info->make(inputs_of(examples_));
}

void TableModel::prepare_scored(const ModelInputs& inputs, bool predicts) {
  const Scope scope = likelihood_.info->scope;
  const bool by_identity =
      scope == Scope::features || (scope == Scope::universe && looks_beyond_x(grammar_));
  Grouping groups =
      by_identity ? group_by_identity(grammar_, data_) : group_by_meaning(grammar_, data_);
  std::vector<std::uint32_t> rows = scored_groups(inputs, groups, predicts);
  if (predicts && rows.size() <= kWordBits && scored_groups(inputs, groups, false) != rows) {
    labelled_only_.reset(new TableModel(inputs, false));
  }
  std::vector<std::uint32_t> object_of(groups.first_rows.size());
  for (std::uint32_t object = 0; object < rows.size(); ++object) {
    object_of[rows[object]] = object;
    rows[object] = groups.first_rows[rows[object]];
  }
  for (std::uint32_t& group : groups.group_of) group = object_of[group];
  for (Observation& seen : examples_) seen.row = groups.group_of[seen.row];
  if (scope != Scope::labelled) {
    universe_.resize(rows.size());
    for (const std::uint32_t row : group_by_identity(grammar_, data_).first_rows) {
      ++universe_[groups.group_of[row]];
    }
  }
  scored_ = make_back_end(grammar_, inputs.registry, data_, std::move(rows), inputs.classes);
  if (&data_ == &inputs.predicted && scored_->rows.size() == object_of.size()) {
    predicted_ = scored_;
    layout_.object_of_row = std::move(groups.group_of);
  }
}

LikelihoodInputs TableModel::inputs_of(std::span<const Observation> seen) const {
  return {likelihood_.parameters, seen,         data_,
          scored_->rows,          universe_,    scored_->class_cells,
          layout_.scale,          layout_.rule, &scored_->strings(),
          grammar_.stochastic};
}

std::unique_ptr<Evaluator> TableModel::evaluator(std::size_t seen_trials) const {
  const auto end = std::ranges::lower_bound(examples_, seen_trials, {}, &Observation::trial);
  if (end == examples_.end()) return make_evaluator_(whole_);
  return make_evaluator_(likelihood_.info->make(inputs_of({examples_.begin(), end})));
}

std::unique_ptr<Evaluator> TableModel::scoring_evaluator() const {
  if (labelled_only_) return labelled_only_->evaluator(trials());
  return make_scorer_(whole_);
}

std::vector<std::unique_ptr<Evaluator>> TableModel::distorted_evaluators() const {
  if (layout_.kind != &concept_output() ||
      std::ranges::adjacent_find(examples_, std::not_equal_to(), &Observation::label) ==
          examples_.end()) {
    return {};
  }
  return transformed(std::array{false, true}, [&](bool favour_positives) {
    return make_evaluator_(lopsided_errors(inputs_of(examples_), favour_positives));
  });
}

std::unique_ptr<Evaluator> TableModel::search_evaluator() const {
  std::unique_ptr<Evaluator> own = scored_->search_evaluator(whole_, layout_);
  return !own && predicts_from_trees() ? scoring_evaluator() : std::move(own);
}

std::optional<double> TableModel::budget_to_settle() const {
  if (!gives_leaves(grammar_)) return std::nullopt;
  // About four seconds. Steps cost more on a large table, which gets part of that back.
  constexpr double kShare = 0.07;
  constexpr double kSmallTable = 2500;
  return kShare * std::sqrt(std::max(1.0, static_cast<double>(scored_->rows.size()) / kSmallTable));
}

std::vector<LeafSummary> TableModel::summarise_leaves(const Derivation& rule) const {
  return dynamic_cast<const LeafLikelihood&>(*whole_).summarise(
      scored_->runner()->outputs(make_tree(grammar_, rule)));
}

std::vector<RuleNoise> TableModel::learn_noise(std::span<const Derivation* const> rules) const {
  const std::unique_ptr<TreeRunner> runner = scored_->runner();
  return transformed(rules, [&](const Derivation* rule) {
    return whole_->learn_noise(runner->outputs(make_tree(grammar_, *rule)));
  });
}

}  // namespace gramarye

// A grammar, a table and a likelihood, put together as a model that the core can run.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "semantics/back_end.hpp"
#include "semantics/leaves/leaf_likelihood.hpp"
#include "semantics/registry.hpp"
#include "semantics/rule_runner.hpp"

namespace gramarye {

/// The grammar, the registry and both tables must outlive the model.
struct ModelInputs {
  const Grammar& grammar;
  const Registry& registry;
  const ChosenLikelihood& likelihood;
  const Objects& data;
  std::span<const Observation> examples;
  /// The values that a rule gives for the classes, if it gives the class itself.
  std::span<const Value> classes;
  /// The rows to predict: `data` itself, or a table with the same features in the same order.
  const Objects& predicted;
};

class TableModel final : public Model {
 public:
  /// Throws InputError if the likelihood does not suit the grammar's type, or if evaluation would
  /// take more memory or work than the limits allow.
  explicit TableModel(const ModelInputs& inputs) : TableModel(inputs, true) {}
  TableModel(const TableModel&) = delete;
  TableModel& operator=(const TableModel&) = delete;

  [[nodiscard]] std::size_t trials() const override {
    return examples_.empty() ? 0 : examples_.back().trial + 1;
  }
  [[nodiscard]] std::size_t statistics() const override { return layout_.size(); }
  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t seen_trials) const override;
  [[nodiscard]] std::unique_ptr<Evaluator> scoring_evaluator() const override;
  [[nodiscard]] std::vector<std::unique_ptr<Evaluator>> distorted_evaluators() const override;
  [[nodiscard]] std::unique_ptr<Evaluator> search_evaluator() const override;
  [[nodiscard]] std::optional<double> budget_to_settle() const override;
  [[nodiscard]] bool predicts_from_trees() const override { return layout_.kind->is_open(); }

  /// What its statistics mean.
  [[nodiscard]] const Statistics& layout() const { return layout_; }
  /// Applies rules to the rows that it predicts, with no second copy of their columns.
  [[nodiscard]] RuleRunner runner() const { return {grammar_, predicted_, layout_.object_of_row}; }
  /// For a likelihood with an `unknown` parameter or with leaves, given all the trials.
  [[nodiscard]] std::vector<RuleNoise> learn_noise(std::span<const Derivation* const> rules) const;
  /// For a rule that gives leaves, given all the trials.
  [[nodiscard]] std::vector<LeafSummary> summarise_leaves(const Derivation& rule) const;

 private:
  /// With `predicts` false it scores the labelled objects alone, and its statistics mean nothing.
  TableModel(const ModelInputs& inputs, bool predicts);

  void prepare_scored(const ModelInputs& inputs, bool predicts);
  [[nodiscard]] LikelihoodInputs inputs_of(std::span<const Observation> seen) const;

  const Grammar& grammar_;
  ChosenLikelihood likelihood_;
  /// Empty unless the likelihood's scope asks for it. It is then what `data_` refers to.
  Objects crossed_;
  const Objects& data_;
  /// With scored objects in place of rows.
  std::vector<Observation> examples_;
  std::vector<std::int64_t> universe_;
  std::shared_ptr<const BackEnd> scored_;
  std::shared_ptr<const BackEnd> predicted_;
  Statistics layout_;
  BackEnd::MakeEvaluator make_evaluator_;
  BackEnd::MakeEvaluator make_scorer_;
  /// The likelihood of every trial, which all chains share.
  std::shared_ptr<const Likelihood> whole_;
  /// Null unless a few unlabelled objects are scored along with the labelled.
  std::unique_ptr<const TableModel> labelled_only_;
};

}  // namespace gramarye

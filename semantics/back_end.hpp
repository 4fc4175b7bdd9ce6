// The seam between a tree and its outputs. Models, summaries and pools of rules all evaluate trees
// through it, so none of them knows how that is done.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/model.hpp"
#include "semantics/likelihoods/likelihood.hpp"
#include "semantics/outputs/output_kind.hpp"

namespace gramarye {

/// Evaluates whole trees, whatever their notes hold. It is never shared between threads.
class TreeRunner {
 public:
  virtual ~TreeRunner() = default;
  /// Valid until the next call.
  virtual Outputs outputs(TreeView tree) = 0;
  /// Equal for trees that agree on every object.
  virtual std::uint64_t fingerprint(TreeView tree) = 0;
  /// The work done since this was last called.
  virtual std::uint64_t take_work() = 0;
};

/// A grammar made ready to run on some objects. Immutable, and shared between threads.
class BackEnd {
 public:
  using MakeEvaluator =
      std::function<std::unique_ptr<Evaluator>(std::shared_ptr<const Likelihood>)>;

  virtual ~BackEnd() = default;
  [[nodiscard]] virtual std::unique_ptr<TreeRunner> runner() const = 0;
  /// Makes a chain's evaluators, which score these objects and add up `statistics` on those of
  /// `predicted`. That may be this back end, and both must outlive them.
  [[nodiscard]] virtual MakeEvaluator evaluators(const BackEnd& predicted,
                                                 const Statistics& statistics) const = 0;
  /// For Model::search_evaluator; null if the usual evaluators need no help from a search.
  [[nodiscard]] virtual std::unique_ptr<Evaluator> search_evaluator(
      std::shared_ptr<
          const Likelihood> /*likelihood*/,  // NOLINT(performance-unnecessary-value-param)
      const Statistics& /*statistics*/) const {
    return nullptr;
  }
  /// What `class_cells` refer to. The strings of any outputs go on from these.
  [[nodiscard]] virtual const Strings& strings() const = 0;

  /// The row of the table that stands for each object.
  std::vector<std::uint32_t> rows;
  /// The output cell of each class.
  std::vector<double> class_cells;
  /// If the grammar has words: the cell of each object's word.
  std::vector<double> word_cells;
};

/// Of the value's contents, and of the probability without its last digits.
std::uint64_t hash_of(const Outcome& outcome, const Strings& strings, const Type& type);

/// Whether the grammar has what columns cannot run: inputs, self-calls, random choices, or lists
/// that are computed with or given.
bool is_interpreted(const Grammar& grammar);

/// Chooses the back end that suits the grammar. The first three arguments must outlive it. Throws
/// InputError if evaluation would take more memory or work than the limits allow.
std::unique_ptr<const BackEnd> make_back_end(const Grammar& grammar, const Registry& registry,
                                             const Objects& objects,
                                             std::vector<std::uint32_t> rows,
                                             std::span<const Value> classes = {});

}  // namespace gramarye

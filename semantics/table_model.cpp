// Decides which objects are scored and which predicted, in what order, and by which evaluator.
#include "semantics/table_model.hpp"

#include <numeric>

#include "semantics/columnar/evaluators.hpp"
#include "semantics/grouping.hpp"
#include "semantics/registry.hpp"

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
                                         const LikelihoodInfo& info) {
  std::vector<std::uint64_t> counts(groups.first_rows.size());
  for (const Observation& seen : inputs.observations.rows) {
    const bool positive = info.output == Output::boolean && seen.label != 0;
    counts[groups.group_of[seen.row]] += positive ? std::uint64_t{1} << 32 : 1;
  }
  const std::size_t labelled = counts.size() - std::ranges::count(counts, 0U);
  const bool all = info.scope != Scope::labelled ||
                   (&inputs.data == &inputs.predicted && few_unlabelled(labelled, counts.size()));
  std::vector<std::uint32_t> order;
  for (std::uint32_t group = 0; group < counts.size(); ++group) {
    if (all || counts[group] > 0) order.push_back(group);
  }
  if (info.output == Output::boolean && order.size() > kWordBits) {
    std::ranges::stable_sort(order, {}, [&](std::uint32_t group) { return counts[group]; });
  }
  return order;
}

/// The labels' mean and standard deviation; the latter is positive even if they are all equal.
std::pair<double, double> centre_and_scale(std::span<const Observation> observations) {
  if (observations.empty()) return {0, 1};
  const auto count = static_cast<long double>(observations.size());
  long double sum = 0;
  long double squares = 0;
  for (const Observation& seen : observations) sum += seen.label;
  const auto mean = static_cast<double>(sum / count);
  for (const Observation& seen : observations) {
    const long double gap = static_cast<long double>(seen.label) - mean;
    squares += gap * gap;
  }
  const auto spread = static_cast<double>(std::sqrt(squares / count));
  return {mean, spread > 1e-300 ? spread : 1};
}

class CompiledModel final : public TableModel {
 public:
  explicit CompiledModel(const ModelInputs& inputs)
      : info_(inputs.registry.likelihood(inputs.likelihood)),
        parameters_(parameter_values(info_, inputs.likelihood)),
        data_(inputs.data),
        observations_(inputs.observations.rows) {
    statistics_.output =
        output_of(inputs.registry, inputs.likelihood, inputs.grammar.nonterminals[kStart].type);
    if (info_.output == Output::real) {
      std::tie(statistics_.centre, statistics_.scale) = centre_and_scale(observations_);
      statistics_.far_scale = far_scale();
    }
    statistics_.noise = fixed_label_noise(info_, parameters_, inputs.observations.classes.size());
    compile_scored(inputs);
    if (!predicted_) compile_predicted(inputs);
    statistics_.objects = predicted_->rows.size();
    statistics_.classes = ClassIndex(predicted_->class_cells);
    if (info_.output == Output::classes &&
        statistics_.objects * statistics_.classes.size() > kMostClassStatistics) {
      throw InputError(inputs.likelihood.place,
                       "there are too many classes to predict each of them for each row",
                       "predict fewer rows, or use `gaussian` if the labels are quantities");
    }
    word_circuit_ = make_word_circuit(*scored_, *predicted_);
    whole_ = info_.make(inputs_of(observations_));
  }

  [[nodiscard]] std::size_t trials() const override {
    return observations_.empty() ? 0 : observations_.back().trial + 1;
  }
  [[nodiscard]] std::size_t statistics() const override {
    return statistics_.objects * statistics_.per_object();
  }
  [[nodiscard]] Output output() const override { return statistics_.output; }
  [[nodiscard]] std::size_t first_statistic(std::size_t row) const override {
    return predicted_object_[row] * statistics_.per_object();
  }
  [[nodiscard]] std::size_t statistics_per_row() const override { return statistics_.per_object(); }
  [[nodiscard]] std::optional<LabelNoise> label_noise() const override { return statistics_.noise; }
  [[nodiscard]] double centre() const override { return statistics_.centre; }
  [[nodiscard]] double scale() const override { return statistics_.scale; }

  [[nodiscard]] std::vector<RuleNoise> learn_noise(
      std::span<const Derivation* const> rules) const override {
    ReannotatedTree reannotated(*scored_);
    std::vector<RuleNoise> noise;
    noise.reserve(rules.size());
    for (const Derivation* rule : rules) {
      const TreeView tree = reannotated.of(make_tree(scored_->grammar, *rule));
      noise.push_back(whole_->learn_noise(reannotated.walk->outputs(tree, {})));
    }
    return noise;
  }

  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(std::size_t seen_trials) const override {
    const auto end = std::ranges::partition_point(
        observations_, [&](const Observation& seen) { return seen.trial < seen_trials; });
    return evaluator_for(
        end == observations_.end() ? whole_ : info_.make(inputs_of({observations_.begin(), end})));
  }

  [[nodiscard]] std::vector<std::unique_ptr<Evaluator>> scouts() const override {
    std::vector<std::unique_ptr<Evaluator>> scouts;
    const auto differ = [](const Observation& a, const Observation& b) {
      return a.label != b.label;
    };
    if (info_.output != Output::boolean ||
        std::ranges::adjacent_find(observations_, differ) == observations_.end()) {
      return scouts;
    }
    for (const bool favour_positives : {false, true}) {
      scouts.push_back(evaluator_for(lopsided_errors(inputs_of(observations_), favour_positives)));
    }
    return scouts;
  }

 private:
  [[nodiscard]] std::unique_ptr<Evaluator> evaluator_for(
      std::shared_ptr<const Likelihood> likelihood) const {
    const Setting setting{*scored_, *predicted_, statistics_, std::move(likelihood)};
    return word_circuit_ ? make_word_evaluator(*word_circuit_, setting)
                         : make_walk_evaluator(setting);
  }

  void compile_scored(const ModelInputs& inputs) {
    const bool by_identity = info_.scope == Scope::features ||
                             (info_.scope == Scope::universe && looks_beyond_x(inputs.grammar));
    Grouping groups = by_identity ? group_by_identity(inputs.grammar, data_)
                                  : group_by_meaning(inputs.grammar, data_);
    std::vector<std::uint32_t> rows = scored_groups(inputs, groups, info_);
    std::vector<std::uint32_t> object_of(groups.first_rows.size());
    for (std::uint32_t object = 0; object < rows.size(); ++object) {
      object_of[rows[object]] = object;
      rows[object] = groups.first_rows[rows[object]];
    }
    for (std::uint32_t& group : groups.group_of) group = object_of[group];
    for (Observation& seen : observations_) seen.row = groups.group_of[seen.row];
    if (info_.scope != Scope::labelled) {
      universe_.resize(rows.size());
      for (const std::uint32_t row : group_by_identity(inputs.grammar, data_).first_rows) {
        ++universe_[groups.group_of[row]];
      }
    }
    scored_ = std::make_shared<Compiled>(inputs.grammar, inputs.registry, data_, std::move(rows),
                                         inputs.observations.classes);
    if (&data_ == &inputs.predicted && scored_->rows.size() == object_of.size()) {
      predicted_ = scored_;
      predicted_object_ = std::move(groups.group_of);
    }
  }

  void compile_predicted(const ModelInputs& inputs) {
    Grouping groups = group_by_meaning(inputs.grammar, inputs.predicted);
    predicted_ =
        std::make_shared<Compiled>(inputs.grammar, inputs.registry, inputs.predicted,
                                   std::move(groups.first_rows), inputs.observations.classes);
    predicted_object_ = std::move(groups.group_of);
  }

  [[nodiscard]] LikelihoodInputs inputs_of(std::span<const Observation> seen) const {
    return {parameters_,      seen, data_, scored_->rows, universe_, scored_->class_cells,
            statistics_.scale};
  }

  const LikelihoodInfo& info_;
  std::vector<std::optional<double>> parameters_;
  const Objects& data_;
  /// With scored objects in place of rows.
  std::vector<Observation> observations_;
  std::vector<std::int64_t> universe_;
  std::shared_ptr<const Compiled> scored_;
  std::shared_ptr<const Compiled> predicted_;
  std::vector<std::uint32_t> predicted_object_;
  Statistics statistics_;
  std::optional<WordCircuit> word_circuit_;
  /// The likelihood of every trial, which all chains share.
  std::shared_ptr<const Likelihood> whole_;
};

}  // namespace

std::unique_ptr<TableModel> make_model(const ModelInputs& inputs) {
  return std::make_unique<CompiledModel>(inputs);
}

struct RuleRunner::State {
  State(const Grammar& grammar, const Registry& registry, const Objects& objects)
      : groups(group_by_meaning(grammar, objects)),
        compiled(grammar, registry, objects, std::move(groups.first_rows)),
        reannotated(compiled) {}

  TreeView tree_of(const Derivation& rule) {
    return reannotated.of(make_tree(compiled.grammar, rule));
  }

  /// Fills `values` with each row's cell.
  void evaluate(const Derivation& rule) {
    const Outputs outputs = reannotated.walk->outputs(tree_of(rule), {});
    values.clear();
    for (const std::uint32_t object : groups.group_of) {
      values.push_back(outputs.cells != nullptr ? outputs.cells[object]
                                                : truth_at(outputs, object));
    }
  }

  Grouping groups;
  Compiled compiled;
  ReannotatedTree reannotated;
  std::vector<double> values;
};

RuleRunner::RuleRunner(const Grammar& grammar, const Registry& registry, const Objects& objects)
    : state_(std::make_unique<State>(grammar, registry, objects)) {}

RuleRunner::~RuleRunner() = default;

std::span<const double> RuleRunner::values(const Derivation& rule, std::span<const Value> classes) {
  Walk& walk = *state_->reannotated.walk;
  state_->evaluate(rule);
  std::vector<double>& values = state_->values;
  if (state_->compiled.grammar.nonterminals[kStart].type.kind == Kind::text) {
    std::vector<double> cells;
    for (const Value& value : classes) cells.push_back(walk.cell_of(value));
    const ClassIndex index(cells);
    for (double& value : values) {
      if (!std::isnan(value)) value = static_cast<double>(index.find(value));
    }
  }
  return values;
}

bool RuleRunner::is_constant(const Derivation& rule) {
  state_->evaluate(rule);
  const std::vector<double>& values = state_->values;
  return std::ranges::all_of(values, [&](double value) {
    return value == values[0] || (std::isnan(value) && std::isnan(values[0]));
  });
}

std::uint64_t RuleRunner::fingerprint(const Derivation& rule) {
  return state_->reannotated.walk->fingerprint(state_->tree_of(rule), {});
}

}  // namespace gramarye

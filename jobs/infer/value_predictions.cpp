// Only hashes of the outputs are kept, so that memory does not grow with their length. The trees
// are run again to spell out the likeliest, and once more to weigh the labels.
#include "jobs/infer/value_predictions.hpp"

#include <map>
#include <ranges>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "core/exec/work_costs.hpp"
#include "data/list_cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/predict/sample_means.hpp"
#include "semantics/likelihoods/open_likelihoods.hpp"

namespace gramarye {
namespace {

/// Bounds the trees that are run, and so the outputs that are kept.
constexpr double kPredictionWork = 1e9;
constexpr std::size_t kFewestTrees = 16;
constexpr std::size_t kMostValuesListed = 10;
constexpr double kLeastListed = 1e-4;

class ValuePredictor {
 public:
  ValuePredictor(const Problem& problem, const ChosenLikelihood& likelihood, RuleRunner& runner,
                 const SavedSample& sample, std::span<const AskedRow> rows)
      : runner_(runner),
        sample_(sample),
        layout_(runner.layout(*problem.output, {})),
        label_type_(problem.output->label_type(layout_.rule)),
        likelihood_(likelihood.info->make({.parameters = likelihood.parameters,
                                           .table = problem.data.rows.objects,
                                           .rule = layout_.rule,
                                           .strings = &runner.back_end().strings()})) {
    for (const AskedRow& row : rows) {
      Distribution& own = objects_[layout_.object_of_row[row.row]];
      if (std::isnan(row.observed)) continue;
      own.labels.try_emplace(row.observed,
                             candidate(label_cell(row), runner.back_end().strings(), label_type_));
    }
  }

  /// Returns whether it finished.
  bool run(const Monitor& monitor) {
    total_ = {total_of(sample_.listed, &SavedTree::probability),
              total_of(sample_.drawn, &SavedTree::probability)};
    for_each_output(monitor, [&](Distribution& all, const Output& output, const Weights& weights) {
      add(all.weights[output.hash], weights);
      all.followed += fraction(weights);
    });
    for (Distribution& all : std::views::values(objects_)) rank(all);
    // The likeliest value must be known before any other output is compared with it.
    for_each_output(monitor, [&](Distribution& all, const Output& output, const Weights&) {
      const auto listed = std::ranges::find(all.likeliest, output.hash, &Listed::hash);
      if (listed == all.likeliest.end() || listed->cell) return;
      listed->cell = to_cell(output.strings.value_of(output.cell, layout_.rule));
      if (listed == all.likeliest.begin())
        all.predicted = candidate(output.cell, output.strings, layout_.rule);
    });
    for_each_output(monitor, [&](Distribution& all, const Output& output, const Weights&) {
      if (all.weighed.insert(output.hash).second) weigh_labels(all, output);
    });
    return !monitor.stopping();
  }

  void fill_in(const AskedRow& row, Prediction& prediction) const {
    const Distribution& all = objects_.at(layout_.object_of_row[row.row]);
    prediction.unanswered = share(all, undefined_hash()).value;
    prediction.cut_off = without_rounding(1 - all.followed);
    for (std::size_t i = 0; i < all.likeliest.size(); ++i) {
      prediction.values.push_back(all.likeliest[i].cell.value_or(""));
      prediction.entries.resize(i + 1);
      prediction.entries[i].estimate = share(all, all.likeliest[i].hash);
    }
    if (all.likeliest.empty()) {
      prediction.entries[0].estimate = share_of({});
    } else {
      prediction.entries[0].label_probability = std::exp(all.predicted.chance.log());
    }
    if (std::isnan(row.observed)) return;
    const Candidate& label = all.labels.at(row.observed);
    prediction.observed_entry = {share_of(label.weights)};
    prediction.log_observed = label.chance.log();
    prediction.hit = !all.likeliest.empty() && gives(all.predicted, label);
  }

 private:
  /// The sums of a tree's weight times its chance of an output, among the sample's listed trees and
  /// among those that were drawn, and among the latter with that chance squared.
  using Weights = std::array<double, 3>;
  struct Output {
    double cell;
    const Strings& strings;
    std::uint64_t hash;
  };
  /// A value, and the chance that a new label is it.
  struct Candidate {
    std::uint64_t hash = 0;
    std::vector<double> items;
    LogSum chance;
    /// Of the outputs that are a label, or hold it.
    Weights weights{};
  };
  struct Listed {
    std::uint64_t hash = 0;
    std::optional<std::string> cell;
  };
  struct Distribution {
    boost::unordered_flat_map<std::uint64_t, Weights> weights;
    boost::unordered_flat_set<std::uint64_t> weighed;
    std::vector<Listed> likeliest;
    Candidate predicted;
    std::map<double, Candidate> labels;
    double followed = 0;
  };

  template <class Visit>
  void for_each_output(const Monitor& monitor, const Visit& visit) {
    for (const bool drawn : {false, true}) {
      for (const SavedTree& tree : drawn ? sample_.drawn : sample_.listed) {
        if (monitor.stopping()) return;
        const Outputs outputs = runner_.outputs(tree.productions);
        for (auto& [object, all] : objects_) {
          Distribution& own = all;
          outputs.for_each_outcome(object, [&](const Outcome& outcome) {
            const double cell = std::isnan(outcome.cell) ? kUndefined : outcome.cell;
            const double weight = tree.probability * outcome.probability;
            visit(own, Output{cell, *outputs.strings, outputs.strings->hash_of(cell, layout_.rule)},
                  drawn ? Weights{0, weight, weight * outcome.probability} : Weights{weight});
          });
        }
      }
    }
  }

  static void add(Weights& sums, const Weights& more) {
    std::ranges::transform(sums, more, sums.begin(), std::plus());
  }
  [[nodiscard]] bool gives(const Candidate& output, const Candidate& label) const {
    return label_type_ == layout_.rule ? output.hash == label.hash
                                       : contains(output.items, label.items[0]);
  }
  static std::uint64_t undefined_hash() { return std::bit_cast<std::uint64_t>(kUndefined); }
  [[nodiscard]] double label_cell(const AskedRow& row) const {
    return runner_.back_end().class_cells[static_cast<std::size_t>(row.observed)];
  }
  [[nodiscard]] double fraction(const Weights& weights) const {
    return (weights[0] + weights[1]) / (total_[0] + total_[1]);
  }

  void rank(Distribution& all) const {
    std::vector<std::pair<double, std::uint64_t>> order;
    for (const auto& [hash, weights] : all.weights) {
      if (hash != undefined_hash()) order.emplace_back(fraction(weights), hash);
    }
    std::ranges::sort(order, std::greater());
    for (const auto& [share, hash] : order | std::views::take(kMostValuesListed)) {
      if (all.likeliest.empty() || share >= kLeastListed) all.likeliest.push_back({hash});
    }
  }

  [[nodiscard]] Candidate candidate(double cell, const Strings& strings, const Type& type) const {
    std::vector<double> scratch;
    const std::span<const double> items =
        type != layout_.rule
            ? std::span<const double>(&cell, 1)
            : sequence_of(cell, type, strings, scratch).value_or(std::span<const double>());
    Candidate made{strings.hash_of(cell, type), {items.begin(), items.end()}};
    if (layout_.rule != Type{Kind::text, 1}) return made;
    // The ids of computed text do not last, so each gives way to a whole number from its contents.
    for (double& item : made.items) {
      item = static_cast<double>(strings.hash_of(item, {Kind::text}) >> 12U);
    }
    return made;
  }

  void weigh_labels(Distribution& all, const Output& output) const {
    const auto& likelihood = dynamic_cast<const OpenLikelihood&>(*likelihood_);
    const Candidate own = candidate(output.cell, output.strings, layout_.rule);
    const Sequence given = std::isnan(output.cell) ? Sequence() : Sequence(own.items);
    const Weights& weights = all.weights.at(output.hash);
    const double log_weight = std::log(fraction(weights));
    const auto weigh = [&](Candidate& label) {
      label.chance.add(log_weight + likelihood.log_chance(label.items, given));
    };
    weigh(all.predicted);
    for (Candidate& label : std::views::values(all.labels)) {
      weigh(label);
      if (gives(own, label)) add(label.weights, weights);
    }
  }

  [[nodiscard]] Estimate share(const Distribution& all, std::uint64_t hash) const {
    const auto found = all.weights.find(hash);
    return share_of(found != all.weights.end() ? found->second : Weights{});
  }
  [[nodiscard]] Estimate share_of(const Weights& weights) const {
    const auto stratum = [&](std::size_t i) {
      const double mean = total_.at(i) > 0 ? std::min(1.0, weights.at(i) / total_.at(i)) : 0;
      return StratumMean{total_.at(i), mean,
                         std::max(0.0, weights[2] - total_.at(i) * mean * mean)};
    };
    return mean_over_strata(sample_, stratum(0), stratum(1), 1);
  }

  RuleRunner& runner_;
  const SavedSample& sample_;
  Statistics layout_;
  Type label_type_;
  std::unique_ptr<Likelihood> likelihood_;
  /// For each object that is asked about.
  std::map<std::uint32_t, Distribution> objects_;
  Weights total_{};
};

}  // namespace

std::vector<Prediction> predict_values(const Problem& problem, const ChosenLikelihood& likelihood,
                                       RuleRunner& runner, SavedSample sample,
                                       std::span<const AskedRow> rows, const Monitor& monitor) {
  std::vector<Prediction> predictions = transformed(rows, [](const AskedRow& row) {
    return Prediction{
        .id = row.id, .observed = row.observed, .entries = {{}}, .repeats = row.repeats};
  });
  const std::vector<SavedTree>& some = sample.listed.empty() ? sample.drawn : sample.listed;
  if (some.empty()) return predictions;
  const std::uint64_t each =
      runner.work_of(some[0].productions) + cost::kPredictValues(rows.size());
  thin(sample, std::max(kFewestTrees, static_cast<std::size_t>(kPredictionWork) / each));
  ValuePredictor predictor(problem, likelihood, runner, sample, rows);
  if (!predictor.run(monitor)) return predictions;
  for (std::size_t i = 0; i < rows.size(); ++i) predictor.fill_in(rows[i], predictions[i]);
  return predictions;
}

}  // namespace gramarye

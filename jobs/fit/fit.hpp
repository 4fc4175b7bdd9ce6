// A model of learning fitted to people: one fit, one for each group, or a population.
#pragma once

#include "jobs/fit/error_curves.hpp"
#include "jobs/fit/individuals.hpp"
#include "jobs/hierarchy/population_summary.hpp"

namespace gramarye {

struct FitResult {
  /// A factor of the grammar's weights, and the standard error of its log.
  struct Weight {
    std::string name;
    double factor = 1;
    std::optional<double> error;

    [[nodiscard]] std::optional<double> low() const { return end(-kNormalInterval); }
    [[nodiscard]] std::optional<double> high() const { return end(kNormalInterval); }
    [[nodiscard]] std::optional<double> end(double deviations) const {
      return error ? std::optional(factor * std::exp(deviations * *error)) : std::nullopt;
    }
  };
  struct Group {
    std::string name;
    std::vector<FitParameter> parameters;
    FitQuality quality;
    std::vector<Weight> weights;
    SamplingEffort effort;
    /// The posteriors sampled for this group alone.
    std::size_t sampled_runs = 0;
    /// Its cells in the columns of --between.
    std::string condition;
  };
  /// The names of a cell's or a run's group and concept, and of a cell's row.
  struct Names {
    std::string group;
    std::string episode;
    std::string row;
  };
  struct RowPrediction {
    Names names;
    /// Of choosing each class.
    std::vector<double> probabilities;
    Reliability reliability;

    /// Of two classes the concept, and of more the likeliest.
    [[nodiscard]] std::size_t label() const {
      if (probabilities.size() == 2) return 1;
      return std::ranges::max_element(probabilities) - probabilities.begin();
    }
  };
  struct Permutation {
    std::size_t count = 0;
    double log_likelihood = 0;
    double best_permuted = 0;
    double p = 1;
  };
  struct PatternShare {
    std::string pattern;
    double observed = 0;
    double predicted = 0;
  };

  Setup setup;
  FitRequest request;
  std::shared_ptr<const Experiment> experiment;
  Tallying tallying = Tallying::trials;
  std::size_t episodes = 0;
  std::vector<Group> groups;
  /// Of a hierarchical fit, whose groups are its people.
  std::optional<PopulationFit> population;
  /// For each group, if any responses were held out.
  std::vector<Folds> folds;
  /// Of all the groups together.
  FitQuality quality;
  std::vector<std::pair<Names, ResponseCell>> cells;
  /// In the order of the table, if FitRequest::predict_rows.
  std::vector<RowPrediction> predictions;
  std::vector<CalibrationBin> calibration;
  std::optional<ErrorCurves> curves;
  std::vector<std::pair<Names, PersonRun>> runs;
  /// Each of these lists has the most frequent first.
  std::vector<std::pair<std::string, std::size_t>> forms;
  std::vector<PatternShare> patterns;
  std::vector<std::string> pattern_ids;
  std::optional<Permutation> permutation;
  std::size_t sampled_runs = 0;
  /// With one group and no interrupt: the grammar as fitted, and NAME=VALUE for each parameter of
  /// the noise.
  std::optional<std::string> grammar;
  std::vector<std::string> noise;
  /// Choices that were made for the user, and what the figures leave out.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  double seconds = 0;
};

FitResult fit(const FitPlan& plan, const Monitor& monitor = {});

}  // namespace gramarye

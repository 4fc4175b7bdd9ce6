// What the jobs' documents share.
#pragma once

#include "grammar/vectors.hpp"
#include "jobs/infer/predictions.hpp"
#include "jobs/results/names.hpp"
#include "jobs/results/results.hpp"

namespace gramarye {

struct Rule;

inline Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }
/// For a setting that may be infinite.
Json number_or_text(double number);

// The JSON library finds these by their name.
void to_json(Json& json, const Estimate& estimate);
void to_json(Json& json, const Reading& reading);
void to_json(Json& json, const Rule& rule);
void to_json(Json& json, const Scores& scores);

Json prediction_json(const Setup& setup, const Prediction& prediction);
/// `predictions` and `input` must outlive the document.
void put_predictions(ResultDocument& document, const Setup& setup,
                     const std::vector<Prediction>& predictions,
                     const std::optional<Feature>& input);
/// A row's features by name; null if there are over a hundred.
Json features_json(const Objects& objects, std::size_t row);
Json settings_of(const Setup& setup);

/// The keys that begin a result.
ResultDocument open_document(std::string_view command, const Setup& setup,
                             std::optional<std::uint64_t> seed = {});
void put_data(ResultDocument& document, const Setup& setup);

/// The keys of a hierarchical fit, which are empty for any other.
void put_population(ResultDocument& document, const FitResult& result, bool draws);

/// The keys that end the result of every job that samples.
template <class Result>
ResultDocument closed(ResultDocument document, const Result& result) {
  const RunSettings& run = result.request.settings;
  Json settings = settings_of(result.setup);
  settings.update({{"estimator", name_of(run.estimator)},
                   {"two_category", result.request.two_category},
                   {"tolerance", run.tolerance},
                   {"budget", run.budget},
                   {"steps", run.steps},
                   {"chains", run.chains},
                   {"time_limit", run.time_limit_seconds}});
  put_data(document, result.setup);
  document.put({{"settings", settings},
                {"warnings", result.warnings},
                {"timing", {{"seconds", result.seconds}, {"threads", run.threads}}}});
  return document;
}

}  // namespace gramarye

// The document of `curve` has two shapes: "trials" for one curve, and "curves" for a family.
#include "jobs/curve/curve.hpp"

#include "jobs/results/documents/parts.hpp"

namespace gramarye {
namespace {

void put_trials(ResultDocument& document, const CurveResult& result) {
  const std::vector<CurveResult::Point>& trials = result.curves[0].points;
  document.put({{"engine", name_of(result.engine)},
                {"steps", result.steps},
                {"converged", result.converged},
                {"stop", name_of(result.stop)},
                {"log_evidence", trials.back().log_evidence},
                {"largest_mcse", result.largest_mcse}});
  document.put_list("trials", trials, [&](const CurveResult::Point& trial) {
    Json json = {{"trial", &trial - trials.data() + 1}, {"log_evidence", trial.log_evidence}};
    for (const Prediction& prediction : trial.predictions) {
      Json& row = json["predictions"].emplace_back(prediction_json(result.setup, prediction));
      if (const auto correct = result.setup.output->probability_correct(prediction))
        row["probability_correct"] = correct;
    }
    return json;
  });
  document.put({{"scores", result.scores}});
}

Json series_json(const CurveResult& result, const CurveResult::Series& curve) {
  Json json = {{"concept", name_or_null(curve.name)}, {"parameters", Json::object()}};
  for (std::size_t i = 0; i < curve.values.size(); ++i) {
    json["parameters"][result.request.swept[i].name] = curve.values[i];
  }
  const auto row_json = [&](const Prediction& row) { return prediction_json(result.setup, row); };
  for (const CurveResult::Point& point : curve.points) {
    const Json block =
        result.request.unit == CurveUnit::whole ? Json() : Json(&point - curve.points.data() + 1);
    json["points"].push_back({{"block", block},
                              {"error", point.error.value},
                              {"mcse", point.error.mcse},
                              {"ess", point.ess},
                              {"predictions", transformed(point.predictions, row_json)}});
  }
  return json;
}

void put_family(ResultDocument& document, const CurveResult& result) {
  document.put({{"unit", kCurveUnitNames.at(static_cast<std::size_t>(result.request.unit))},
                {"samples", result.runs},
                {"converged", result.converged},
                {"stop", name_of(result.stop)},
                {"largest_mcse", result.largest_mcse},
                {"ess", result.least_ess}});
  document.put_list("curves", result.curves, std::bind_front(series_json, std::cref(result)));
}

}  // namespace

ResultDocument document_of(const CurveResult& result) {
  ResultDocument document = open_document("curve", result.setup, result.request.settings.seed);
  (result.request.is_family() ? put_family : put_trials)(document, result);
  return closed(std::move(document), result);
}

}  // namespace gramarye

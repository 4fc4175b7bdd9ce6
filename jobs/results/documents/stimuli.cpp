#include "jobs/stimuli/stimuli.hpp"

#include "jobs/results/documents/parts.hpp"

namespace gramarye {
namespace {

Json stimulus_json(const StimuliResult& result, const StimuliResult::Stimulus& stimulus) {
  const Problem& problem = result.experiment->problem;
  const std::vector<std::string>& classes = result.setup.classes;
  Json predictions = Json::array();
  for (std::size_t model = 0; model < result.models.size(); ++model) {
    for (std::size_t label = 0; label < classes.size(); ++label) {
      predictions.push_back({{"model", result.models[model]},
                             {"label", classes[label]},
                             {"probability", stimulus.probabilities[model][label]}});
    }
  }
  const bool taught = problem.teaches(stimulus.row);
  return {
      {"concept", name_or_null(result.experiment->episodes[stimulus.episode].name)},
      {"rank", stimulus.rank},
      {"id", problem.data.rows.name(stimulus.row)},
      {"information", stimulus.information.value},
      {"mcse", stimulus.information.mcse},
      {"label", taught ? Json(classes[static_cast<std::size_t>(problem.labels.data[stimulus.row])])
                       : Json()},
      {"features", features_json(problem.data.rows.objects, stimulus.row)},
      {"predictions", predictions}};
}

}  // namespace

ResultDocument document_of(const StimuliResult& result) {
  ResultDocument document = open_document("stimuli", result.setup, result.request.settings.seed);
  document.put({{"about", result.models.size() == 1 ? "rule" : "model"},
                {"model_names", result.models},
                {"converged", result.converged}});
  document.put_list("stimuli", result.stimuli, std::bind_front(stimulus_json, std::cref(result)));
  document.put({{"notes", result.notes}});
  return closed(std::move(document), result);
}

}  // namespace gramarye

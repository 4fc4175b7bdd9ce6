#include "jobs/learners/rivals.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

std::vector<std::string> chosen_rivals(std::span<const std::string> words) {
  const std::vector<std::string> all(kRivalNames.begin(), kRivalNames.end());
  std::vector<std::string> names;
  for (const std::string& word : words) {
    if (word != "all" && word != "none" && !contains(all, word)) {
      throw InputError(fmt::format("--baselines: there is no baseline {}", quote(word)),
                       suggest(word, all));
    }
    if (word != "none") append_new(names, word == "all" ? all : std::vector{word});
  }
  return names;
}

bool holds_rules(std::string_view name) {
  return name.empty() || name == "best_rule" || name == "one_rule";
}

std::unique_ptr<Learner> make_learner(std::string_view name, const Experiment& experiment,
                                      const std::optional<Pools>& pools,
                                      const RuleOptions& options) {
  if (!holds_rules(name) && experiment.has_scene_labels()) {
    throw InputError(
        fmt::format("`{}` judges single objects, but with {} a label is a whole scene's", name,
                    option::kSceneLabels),
        "of the rivals, only `best_rule` and `one_rule` can judge scenes");
  }
  if (name == "exemplar") return make_exemplar_learner(experiment);
  if (name == "prototype") return make_prototype_learner(experiment);
  if (name == "alcove") return make_alcove_learner(experiment);
  if (!pools) throw std::logic_error("a learner of rules was made with no pools");
  if (name == "one_rule") return make_one_rule_learner({*pools, {}});
  return std::make_unique<RuleLearner>(*pools,
                                       name.empty() ? options : RuleOptions{.best_only = true});
}

std::vector<std::string> rival_parameters(std::string_view name, const Experiment& experiment) {
  if (name == "one_rule") return {"steps"};
  if (holds_rules(name)) return {};
  return transformed(make_learner(name, experiment, {}, {})->parameters(), &FitParameter::name);
}

}  // namespace gramarye

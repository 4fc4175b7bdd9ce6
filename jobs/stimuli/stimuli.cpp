#include "jobs/stimuli/stimuli.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "grammar/vectors.hpp"
#include "jobs/fit/fit_warnings.hpp"
#include "jobs/stimuli/information.hpp"

namespace gramarye {
namespace {

/// What a model says of each question. The rows that are asked about are the same for every model.
struct Verdicts {
  /// As Beliefs::chances, with the noise of responses if there are several models.
  std::vector<double> chances;
  /// About the rule, if there is one model.
  std::vector<double> information;
};

struct AskedModel {
  Answers questions;
  /// Its own, and then those of each replicate.
  std::vector<Verdicts> verdicts;
};

Verdicts judge(const Learner& learner, const Answers& questions, const Solution& solution,
               const std::optional<LabelNoise>& label_noise, const Scheduler& scheduler) {
  const Parameters parameters = solution.learner_parameters();
  Verdicts verdicts{learner.believe(questions, parameters, false, scheduler).chances};
  if (!label_noise) return {solution.noise().probabilities(verdicts.chances, questions.classes)};
  dynamic_cast<const RuleLearner&>(learner).for_each_posterior(
      questions, parameters, 0, questions.blocks.size(), scheduler,
      [&](std::size_t /*block*/, const ExtensionPosterior& posterior) {
        for (const Response& question : posterior.responses) {
          verdicts.information.push_back(
              information_about_rule(posterior, question.object, *label_noise));
        }
      });
  return verdicts;
}

void check_same_classes(const Problem& first, const Problem& other) {
  if (first.labels.classes == other.labels.classes) return;
  throw InputError(
      fmt::format("{} has the classes {}, but {} has {}", first.name,
                  list_some(first.labels.classes), other.name, list_some(other.labels.classes)),
      "a rule that is true or false takes the concept last; use --relabel so that it also comes "
      "last in order");
}

/// That of a new label, if the rule is what is to be learned about.
std::optional<LabelNoise> label_noise_for(const FitPlan& plan, std::size_t models) {
  if (models > 1) return std::nullopt;
  const Experiment& experiment = *plan.experiment;
  if (auto noise = experiment.problem.likelihood.label_noise(experiment.classes())) return noise;
  throw InputError(
      "what a label tells about the rule depends on its noise, which is `unknown` here",
      "give the likelihood's parameters values with --set");
}

AskedModel ask(const FitPlan& plan, std::string_view name, const std::optional<Pools>& pools,
               Scheduler scheduler, StimuliResult& result) {
  std::vector<std::uint32_t> episodes(plan.experiment->episodes.size());
  std::iota(episodes.begin(), episodes.end(), 0);
  AskedModel asked{ask_every_row(*plan.experiment, episodes, false)};
  const std::unique_ptr<Learner> learner = plan.make_learner(name, pools);
  const Solution solution = plan.start(*learner);
  const Parameters parameters = solution.learner_parameters();
  learner->prepare(asked.questions, parameters, scheduler.take(1));
  const Reliability worst = worst_of(learner->reliability(asked.questions, parameters, scheduler));
  const std::string shown(name.empty() ? plan.experiment->problem.name : name);
  if (name != "best_rule") {
    result.converged = result.converged && is_trusted(worst);
    append(result.warnings, sampling_warnings(shown, worst, plan.request.settings));
  }
  const std::optional<LabelNoise> noise = label_noise_for(plan, result.models.size());
  std::vector<std::string> values;
  for (const FitParameter& each :
       std::span(solution.parameters).first(noise ? solution.own() : solution.parameters.size())) {
    values.push_back(fmt::format("{} = {:.3g}", each.name, each.value));
  }
  result.notes.push_back(fmt::format("{} was taken as it is{}{}", shown,
                                     values.empty() ? "" : ", with ", fmt::join(values, ", ")));
  asked.verdicts.push_back(judge(*learner, asked.questions, solution, noise, scheduler));
  for (const auto& replicate : learner->replicates(asked.questions, parameters, scheduler)) {
    asked.verdicts.push_back(judge(*replicate, asked.questions, solution, noise, scheduler));
  }
  return asked;
}

/// Version 0 of a model is the model itself, as is every version of one that has no replicates.
StimuliResult::Stimulus weigh_question(std::span<const AskedModel> models, std::size_t question,
                                       std::size_t version) {
  StimuliResult::Stimulus stimulus;
  for (const AskedModel& model : models) {
    const Verdicts& verdicts = model.verdicts[version < model.verdicts.size() ? version : 0];
    const auto own = std::span(verdicts.chances)
                         .subspan(question * model.questions.classes, model.questions.classes);
    stimulus.probabilities.emplace_back(own.begin(), own.end());
    if (models.size() == 1) stimulus.information.value = verdicts.information[question];
  }
  if (models.size() > 1)
    stimulus.information.value = information_about_model(stimulus.probabilities);
  return stimulus;
}

std::vector<StimuliResult::Stimulus> rank_block(std::span<const AskedModel> models,
                                                const ResponseBlock& block) {
  const std::size_t versions = std::ranges::max(
      transformed(models, [](const AskedModel& model) { return model.verdicts.size(); }));
  std::set<std::vector<std::uint32_t>> seen;
  std::vector<StimuliResult::Stimulus> stimuli;
  for (std::size_t i = block.first; i < block.last; ++i) {
    const auto object_in = [&](const AskedModel& model) {
      return model.questions.responses[i].object;
    };
    if (!seen.insert(transformed(models, object_in)).second) continue;
    StimuliResult::Stimulus& stimulus = stimuli.emplace_back(weigh_question(models, i, 0));
    stimulus.episode = block.episode;
    stimulus.row = models[0].questions.responses[i].row;
    Estimate& information = stimulus.information;
    for (std::size_t version = 1; version < versions; ++version) {
      const double gap = weigh_question(models, i, version).information.value - information.value;
      information.mcse = std::hypot(information.mcse, gap / std::sqrt(versions - 1));
    }
  }
  std::ranges::stable_sort(stimuli, std::greater(),
                           [](const auto& each) { return each.information.value; });
  for (std::size_t i = 0; i < stimuli.size(); ++i) stimuli[i].rank = i + 1;
  return stimuli;
}

}  // namespace

StimuliResult rank_stimuli(std::vector<ProblemRequest> problems, const StimuliRequest& request,
                           const Monitor& monitor) {
  FitRequest fixed{.settings = request.settings,
                   .two_category = request.two_category,
                   .episodes = request.episodes,
                   .fixed = true,
                   .ignore_responses = true};
  const std::vector<std::string> rivals = chosen_rivals(request.baselines);
  append(fixed.models, rivals);
  StimuliResult result{.request = request};
  std::vector<FitPlan> plans;
  for (ProblemRequest& problem : problems) {
    const Problem& own = plans.emplace_back(std::move(problem), fixed).experiment->problem;
    result.models.push_back(own.name);
    append_new(result.warnings, own.warnings);
    check_same_classes(plans[0].experiment->problem, own);
  }
  append(result.models, rivals);
  label_noise_for(plans[0], result.models.size());
  result.experiment = plans[0].experiment;
  result.setup = setup_of(result.experiment->problem);

  Scheduler scheduler(request.settings, monitor);
  std::vector<std::optional<Pools>> pools;
  std::vector<AskedModel> models;
  for (std::size_t i = 0; i < result.models.size(); ++i) {
    const double part = 1 / static_cast<double>(result.models.size() - i);
    Scheduler own = scheduler.take(part, part);
    const bool grammar = i < plans.size();
    if (grammar) pools.push_back(plans[i].make_pools(own.take(0.6, 0.6)));
    models.push_back(ask(plans[grammar ? i : 0], grammar ? "" : result.models[i],
                         pools[grammar ? i : 0], own.take(1), result));
  }
  for (const ResponseBlock& block : models[0].questions.blocks)
    append(result.stimuli, rank_block(models, block));
  if (monitor.stopping()) result.warnings.emplace_back(kCutShort);
  result.seconds = scheduler.seconds();
  return result;
}

}  // namespace gramarye

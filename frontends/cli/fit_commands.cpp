// The commands that set models against people: fit and compare.
#include <algorithm>

#include <fmt/format.h>

#include "frontends/cli/learning_options.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"
#include "jobs/compare/compare.hpp"
#include "jobs/fit/fit.hpp"
#include "jobs/results/names.hpp"

namespace gramarye {
namespace {

void declare_hierarchy(Usage& usage, FitRequest& request) {
  HierarchyOptions& options = request.hierarchy;
  Section section(usage, "A population");
  section.flag("--hierarchical", options.wanted,
               "Draw the parameters of each group of --by from a population");
  section.columns("--between", request.episodes.between,
                  "Give each condition a population of its own, and contrast them");
  section.columns("--shared", options.shared, "These parameters have one value for everyone");
  section.repeated("--median-prior", "NAME=LOW..HIGH", options.median_priors,
                   "Where 95% of the prior of a population's median lies");
  section.repeated("--spread-prior", "NAME=S", options.spread_priors,
                   "The scale of the half-normal prior of its spread (default 1)");
  section.number("--draws", "N", options.draws, 50U, 100'000U,
                 "Draws to keep from each chain (default 1000)");
}

void declare_fitting(Usage& usage, FitRequest& request) {
  ResponseOptions& responses = request.responses;
  Section people(usage, "People's responses", true);
  people.text("--response", "COLUMN", responses.column,
              "Classes chosen, proportions or counts (default `response`)");
  people.text("--out-of", "COLUMN|N", responses.out_of, "How many responses each is out of");
  people.text("--against", "COLUMN", responses.against, "Counts of the other response");
  people
      .columns("--answers", responses.answers,
               "The label that each response stands for, as in 0=A,1=B")
      .value = "R=L,R=L";
  people.choice("--measure", responses.measure, kMeasureNames,
                "What the responses record: answer (default), error or correct");
  declare_learning(usage, request.episodes, responses.online, request.choice);

  Section section(usage, "Fitting");
  section.columns("--by", request.episodes.by,
                  "Fit each group of rows, such as a participant's, apart");
  section.columns("--free", request.free,
                  "Fit these too: weights, alpha, bias, gamma, or a parameter that --set starts");
  section.number("--weight-spread", "S", request.weight_spread, 1e-3, 1e3,
                 "The prior's standard deviation for each fitted log weight (default 1)");
  section.flag("--fixed", request.fixed, "Fit nothing: score the model as it is");
  section.number("--folds", "K", request.hold_out.folds, 2U, 1'000'000U,
                 "Hold out each of K parts of the concepts, or of the stimuli, in turn");
  section.number("--hold-out", "SHARE", request.hold_out.share, 0.001, 0.999,
                 "Hold out this share once, and fit the rest");
  section.columns("--hold-out-by", request.hold_out.by,
                  "Hold out together the rows that agree in these columns");
  declare_run(usage, request.settings, request.two_category);
}

/// What a new file needs so as to be read as this one was, whatever values it happens to have.
std::vector<GivenOption> options_to_keep(const Host& host, const FitResult& result) {
  std::vector<GivenOption> options = host.portable;
  const Reading& reading = result.setup.data;
  const auto listable = [](const std::string& name) { return name.find(',') == std::string::npos; };
  if (std::ranges::all_of(reading.categorical, listable) &&
      std::ranges::all_of(reading.numeric, listable)) {
    std::erase_if(options, [](const GivenOption& given) { return given.first == option::kIgnore; });
    for (const auto& [kind, names] : {std::pair(option::kCategorical, reading.categorical),
                                      std::pair(option::kNumeric, reading.numeric)}) {
      for (const std::string& name : names)
        options.insert(options.end(), {{option::kFeatures, name}, {kind, name}});
    }
  }
  if (result.setup.output == &concept_output()) {
    options.emplace_back(option::kPositive, result.setup.classes[1]);
  }
  for (const std::string& setting : result.noise) options.emplace_back("--set", setting);
  return options;
}

class FitCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage);
    declare_fitting(usage, request_);
    declare_model(usage, request_.models[0]);
    declare_hierarchy(usage, request_);
    Section section(usage, "Results");
    section
        .columns("--curve", request_.curve,
                 "Also compare error rates averaged by these columns, as in type,block")
        .portable = true;
    section.number("--permutations", "N", request_.permutations, 1U, 1'000'000U,
                   "Test the fit against N shuffles of the responses");
    section.text("--save-grammar", "FILE", grammar_file_,
                 "Write the fitted grammar as a .gram file");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return inputs_.files(); }
  [[nodiscard]] std::vector<std::string> outputs() const override {
    if (!grammar_file_) return {};
    return {*grammar_file_};
  }

  Answer run(Host& host) override {
    if (grammar_file_ && !request_.episodes.by.empty()) {
      throw InputError("--save-grammar saves one grammar, but --by fits one for each group",
                       "name those columns in --concept to fit all the groups together");
    }
    if (grammar_file_ && !request_.models[0].empty()) {
      throw InputError("--save-grammar saves the grammar's own learner, so it takes no --model");
    }
    const std::array plans = {std::make_unique<const FitPlan>(inputs_.request(host), request_)};
    check_free(plans);
    const Problem& problem = plans[0]->experiment->problem;
    host.warn(problem.warnings);
    host.warn(plans[0]->warnings);
    const auto result = std::make_shared<const FitResult>(fit(*plans[0], host.monitor));
    std::optional<FittedModel> fitted;
    if (result->grammar && request_.episodes.by.empty()) {
      fitted = {*result->grammar, options_to_keep(host, *result),
                std::make_shared<GrammarFiles>(problem.files)};
    }
    Answer answer{[result](Detail detail) { return document_of(*result, detail == Detail::full); },
                  [result] { return to_text(*result); }, result->warnings};
    if (grammar_file_ && fitted) answer.files.emplace_back(*grammar_file_, fitted->grammar);
    if (!request_.predict_rows) answer.fitted = std::move(fitted);
    return answer;
  }

  /// The options that were typed now win over those that were stored.
  void restore(const FittedModel& model, const Inputs& typed, const RunSettings& settings) {
    inputs_ = typed;
    Usage usage;
    declare(usage);
    std::ranges::find(usage, "--set", &OptionSpec::name)->portable = true;
    replay_options(usage, model.options);
    DataOptions& columns = inputs_.columns;
    if (typed.columns.label) columns.label = typed.columns.label;
    if (typed.columns.id) columns.id = typed.columns.id;
    if (!typed.columns.context.empty()) columns.context = typed.columns.context;
    request_.settings.budget = settings.budget;
    request_.settings.seed = settings.seed;
    request_.settings.threads = settings.threads;
    request_.fixed = true;
    request_.predict_rows = true;
  }

 private:
  Inputs inputs_;
  FitRequest request_;
  std::optional<std::string> grammar_file_;
};

class CompareCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage);
    declare_fitting(usage, request_.fit);
    Section section(usage, "Rivals");
    section.columns("--baselines", request_.baselines,
                    "Of best_rule, exemplar, prototype (the default), alcove, one_rule; all; none");
    section.repeated("--outside", "FILE", outside_, "The predictions of a model run elsewhere");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override {
    std::vector<std::string> names = outside_;
    append(names, inputs_.files());
    return names;
  }

  Answer run(Host& host) override {
    std::vector<ProblemRequest> problems = inputs_.requests(host);
    request_.outside = transformed(
        outside_, [&](const auto& name) { return inputs_.common.read_other(host, name); });
    return answer_with(
        compare(std::move(problems), request_, host.monitor,
                [&](std::span<const std::string> warnings) { host.warn(warnings); }));
  }

 private:
  std::vector<std::string> outside_;
  GrammarsAndData inputs_{"compare"};
  CompareRequest request_;
};

}  // namespace

Answer apply_fit(const FittedModel& model, const Inputs& inputs, const RunSettings& settings,
                 Host& host) {
  FitCommand command;
  command.restore(model, inputs, settings);
  return command.run(host);
}

void add_fit_commands(Commands& commands) {
  commands.push_back(
      {"fit",
       "Fit a grammar's parameters or weights to people's responses",
       {"rr_dnf means.csv --response human --two-category",
        "rr_dnf trials.csv --by participant --choice sampling",
        "rr_dnf trials.csv --online --by participant --hierarchical --between condition",
        "my.gram sets.csv --concept concept --online --free weights --hold-out 0.5"},
       make_command<FitCommand>,
       true});
  commands.push_back({"compare",
                      "Compare grammars by their evidence, and by how well they predict people",
                      {"rr_dnf rr_rulex cnf examples/medin_schaffer_1978.csv",
                       "rr_dnf rr_rulex trials.csv --concept participant --choice sampling"},
                      make_command<CompareCommand>,
                      true});
}

}  // namespace gramarye

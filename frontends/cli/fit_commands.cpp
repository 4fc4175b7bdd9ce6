// The commands that set models against people: fit, compare and simulate.
#include <algorithm>

#include <fmt/format.h>

#include "frontends/cli/inputs.hpp"
#include "grammar/option.hpp"
#include "grammar/vectors.hpp"
#include "jobs/compare/compare.hpp"
#include "jobs/fit/fit.hpp"
#include "jobs/fit/fit_warnings.hpp"
#include "jobs/results/names.hpp"
#include "jobs/simulate/random_concepts.hpp"
#include "jobs/simulate/simulate.hpp"

namespace gramarye {
namespace {

void declare_learning(Usage& usage, EpisodeOptions& episodes, bool& online, Choice& choice) {
  Section section(usage, "Learning", true);
  section.columns("--concept", episodes.concepts,
                  "Rows that agree in these are learned together: a concept, or one person's run");
  section.flag("--online", online,
               "Each response comes before its trial's labels, not after them all");
  section.choice("--choice", choice, kChoiceNames,
                 "matching (default), or sampling: a person holds one rule");
}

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

void declare_model(Usage& usage, std::string& model) {
  const std::vector<std::string> names(kRivalNames.begin(), kRivalNames.end());
  Section(usage, "Learning")
      .each("--model", "NAME",
            fmt::format("In place of the grammar's own learner: {}", fmt::join(names, ", ")),
            [&model, names](const std::string& name) {
              if (!contains(names, model = name)) {
                throw InputError(fmt::format("--model: there is no model {}", quote(name)),
                                 suggest(name, names));
              }
            })
      .choices = names;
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
    const std::array plans = {std::make_unique<const FitPlan>(
        ProblemRequest{inputs_.open(host), inputs_.read(host), inputs_.columns}, request_)};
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
    OptionSpec& words =
        Section(usage, "Options")
            .each("GRAMMARS_AND_DATA", "", "One or more .gram files or presets, then the table",
                  [this](const std::string& word) { words_.push_back(word); });
    words.repeats = true;
    words.required = true;
    inputs_.declare_model(usage);
    inputs_.declare_data(usage);
    declare_fitting(usage, request_.fit);
    Section section(usage, "Rivals");
    section.columns("--baselines", request_.baselines,
                    "Of best_rule, exemplar, prototype (the default), alcove, one_rule; all; none");
    section.repeated("--outside", "FILE", outside_, "The predictions of a model run elsewhere");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override {
    std::vector<std::string> names = outside_;
    for (const Inputs& each : split()) append(names, each.files());
    return names;
  }

  Answer run(Host& host) override {
    const std::vector<Inputs> all = split();
    std::vector<ProblemRequest> problems;
    problems.reserve(all.size());
    for (const Inputs& each : all)
      problems.push_back({each.open(host), std::nullopt, each.columns});
    const std::optional<Tables> tables = all[0].read(host);
    for (ProblemRequest& problem : problems) problem.tables = tables;
    request_.outside =
        transformed(outside_, [&](const auto& name) { return inputs_.read_other(host, name); });
    return answer_with(
        compare(std::move(problems), request_, host.monitor,
                [&](std::span<const std::string> warnings) { host.warn(warnings); }));
  }

 private:
  [[nodiscard]] std::vector<Inputs> split() const {
    if (words_.size() < 2) {
      throw InputError("`gramarye compare` needs one or more grammars, and then a table",
                       "as in `gramarye compare rr_dnf rr_rulex data.csv`");
    }
    std::vector<Inputs> all(words_.size() - 1, inputs_);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].grammar = words_[i];
      all[i].data = words_.back();
    }
    return all;
  }

  std::vector<std::string> words_;
  std::vector<std::string> outside_;
  Inputs inputs_;
  CompareRequest request_;
};

class SimulateCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage, false);
    declare_learning(usage, request_.episodes, request_.online, request_.choice);
    declare_model(usage, request_.model);
    Section learning(usage, "Learning");
    learning.number("--learners", "N", request_.learners, 1U, 1'000'000U,
                    fmt::format("How many learn each concept (default {})", request_.learners));
    learning.repeated("--vary", "NAME=SPREAD", request_.vary,
                      "Learners differ in this parameter, by this much on its log or logit scale");
    Section section(usage, "Random concepts, in place of DATA");
    section.number("--random", "N", count_, 1U, 1'000'000U, "How many concepts");
    section.number("--dimensions", "N", concepts_.features, 1U, 16U,
                   fmt::format("How many 0/1 features (default {})", concepts_.features));
    section.columns("--positives", positives_,
                    "Positive examples of each concept in turn (default 3,4,5,6)");
    section.number("--negatives", "N", concepts_.negatives, 0U, 65'536U,
                   fmt::format("Negative examples (default {})", concepts_.negatives));
    declare_run(usage, request_.settings, request_.two_category);
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return inputs_.files(); }

  Answer run(Host& host) override {
    if (inputs_.data.has_value() == count_.has_value()) {
      throw InputError("`gramarye simulate` needs either DATA or --random",
                       "--random 10 makes up ten concepts on seven features");
    }
    ProblemRequest problem{inputs_.open(host), inputs_.read(host), inputs_.columns};
    if (count_) {
      concepts_.count = *count_;
      if (!positives_.empty()) concepts_.positives.clear();
      for (const std::string& text : positives_) {
        concepts_.positives.push_back(
            static_cast<std::uint32_t>(read_whole("--positives", text, 1, 65'536)));
      }
      problem.tables = Tables{random_concepts(concepts_, request_.settings.seed)};
      request_.episodes.concepts = {"concept"};
    }
    const auto result = std::make_shared<const SimulateResult>(
        simulate(std::move(problem), request_, host.monitor));
    host.warn(result->warnings);
    const auto make_rows = [result, &host](const Monitor& monitor, const auto& take) {
      const std::size_t count = result->chosen.size();
      for (std::size_t done = 0; done < count; ++done) {
        // An interrupt waits for the end of a learner, so that every learner written is whole.
        if (done > 0 && done % (count / result->request.learners) == 0 && monitor.stopping()) {
          return host.warn({{std::string(kCutShort)}});
        }
        if (monitor.progress)
          monitor.progress(static_cast<double>(done) / static_cast<double>(count));
        const std::vector<std::string> cells = result->trial(done);
        if (!take(std::vector<FrameCell>(cells.begin(), cells.end()))) return;
      }
    };
    return {.own_document = [result](Detail) { return document_of(*result); },
            .streamed = {{"responses", result->columns(), make_rows, true}}};
  }

 private:
  Inputs inputs_;
  SimulateRequest request_;
  RandomConcepts concepts_;
  std::optional<std::uint32_t> count_;
  std::vector<std::string> positives_;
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
  commands.push_back({"simulate",
                      "Make synthetic learners' trials, as CSV",
                      {kExampleWords + " --learners 30 --set eta=0.05 > trials.csv",
                       "rr_dnf --random 10 --choice sampling > trials.csv"},
                      make_command<SimulateCommand>});
}

}  // namespace gramarye

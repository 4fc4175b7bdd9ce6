// The commands that help to design a study: simulate and stimuli.
#include <fmt/format.h>

#include "frontends/cli/learning_options.hpp"
#include "jobs/fit/fit_warnings.hpp"
#include "jobs/simulate/random_concepts.hpp"
#include "jobs/simulate/simulate.hpp"
#include "jobs/stimuli/stimuli.hpp"

namespace gramarye {
namespace {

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
    ProblemRequest problem = inputs_.request(host);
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

class StimuliCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage);
    Section section(usage, "Learning");
    section.columns("--concept", request_.episodes.concepts,
                    "Rows that agree in these are learned together, and ranked together");
    section.columns("--baselines", request_.baselines,
                    "Also tell these apart: best_rule, exemplar, prototype, alcove, one_rule");
    declare_run(usage, request_.settings, request_.two_category);
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return inputs_.files(); }

  Answer run(Host& host) override {
    return answer_with(rank_stimuli(inputs_.requests(host), request_, host.monitor));
  }

 private:
  GrammarsAndData inputs_{"stimuli"};
  StimuliRequest request_;
};

}  // namespace

void add_design_commands(Commands& commands) {
  commands.push_back({"simulate",
                      "Make synthetic learners' trials, as CSV",
                      {kExampleWords + " --learners 30 --set eta=0.05 > trials.csv",
                       "rr_dnf --random 10 --choice sampling > trials.csv"},
                      make_command<SimulateCommand>});
  commands.push_back(
      {"stimuli",
       "Rank stimuli by what they would tell about the rule, or about which model is right",
       {kExampleWords, "rr_dnf cnf examples/medin_schaffer_1978.csv --set b=3"},
       make_command<StimuliCommand>,
       true});
}

}  // namespace gramarye

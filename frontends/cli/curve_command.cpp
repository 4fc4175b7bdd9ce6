#include <fmt/format.h>

#include "frontends/cli/inputs.hpp"
#include "grammar/option.hpp"
#include "jobs/curve/curve.hpp"
#include "jobs/reweighting/pools.hpp"

namespace gramarye {
namespace {

class CurveCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage);
    Section family(usage,
                   fmt::format("Several curves (--tolerance then defaults to {})", kPoolTolerance));
    family.number("--blocks", "N", blocks_, 1U, 1000U,
                  "Show the labelled rows N times, and predict each block from the earlier ones");
    family.flag("--whole", whole_, "Predict every row after one showing of them all");
    family
        .each("--sweep", "NAME=VALUES", "A curve at each value of a parameter: b=1,2,4 or b=1..8",
              [this](const std::string& text) { request_.swept.push_back(parse_sweep(text)); })
        .repeats = true;
    family.columns("--concept", request_.episodes.concepts,
                   "A curve for each value of these columns");
    Section run = declare_run(usage, request_.settings, request_.two_category);
    run.flag(option::kOneVsRest, inputs_.columns.labels.one_vs_rest,
             "Learn each class against the rest (default with over two)");
    // No user can ask for zero, so it shows afterwards that none was asked for.
    request_.settings.tolerance = 0;
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return inputs_.files(); }

  Answer run(Host& host) override {
    if (blocks_ && whole_) {
      throw InputError("--blocks and --whole cannot go together",
                       "block 2 of --blocks is what --whole gives");
    }
    request_.unit = blocks_ ? CurveUnit::block : whole_ ? CurveUnit::whole : CurveUnit::trial;
    request_.blocks = blocks_.value_or(1);
    double& tolerance = request_.settings.tolerance;
    if (tolerance == 0) tolerance = request_.is_family() ? kPoolTolerance : kDefaultTolerance;
    inputs_.columns.one_learner = !request_.is_family();
    const Experiment experiment(inputs_.request(host), request_.episodes);
    host.warn(experiment.problem.warnings);
    return answer_with(learning_curves(experiment, request_, host.monitor));
  }

 private:
  Inputs inputs_;
  CurveRequest request_;
  std::optional<std::uint32_t> blocks_;
  bool whole_ = false;
};

}  // namespace

void add_curve_command(Commands& commands) {
  commands.push_back({"curve",
                      "Predict each trial or block from the earlier ones: a learning curve",
                      {kExampleWords, "my.gram sets.csv --context set --json",
                       "rr_dnf examples/goodman_2008/table5.csv --concept type --blocks 8",
                       kExampleWords + " --whole --sweep b=1..8"},
                      make_command<CurveCommand>,
                      true});
}

}  // namespace gramarye

#include "cli/inputs.hpp"
#include "io/json.hpp"
#include "io/text.hpp"

namespace gramarye {
namespace {

class CurveCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    inputs_.declare(usage);
    Section run = declare_run(usage, request_.settings, request_.two_category);
    run.flag("--one-vs-rest", inputs_.columns.labels.one_vs_rest,
             "Learn each class against the rest (default with over two)");
  }

  [[nodiscard]] std::vector<std::string> inputs() const override { return inputs_.files(); }

  Answer run(Host& host) override {
    return answer_with(
        learning_curve(inputs_.prepare(host, LabelUse::required), request_, host.monitor));
  }

 private:
  Inputs inputs_;
  CurveRequest request_;
};

}  // namespace

void add_curve_command(Commands& commands) {
  commands.push_back({"curve",
                      "Predict each trial from the earlier ones: a learning curve",
                      {kExampleWords, "my.gram sets.csv --context set --json"},
                      make_command<CurveCommand>,
                      true});
}

}  // namespace gramarye

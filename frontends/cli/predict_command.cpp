// The commands that start from a saved run.
#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "frontends/cli/inputs.hpp"
#include "grammar/option.hpp"
#include "jobs/predict/predict.hpp"
#include "jobs/results/frames.hpp"
#include "jobs/results/text/parts.hpp"
#include "jobs/saved/run_file.hpp"

namespace gramarye {
namespace {

void declare_saved_run(Usage& usage, std::string& name) {
  Section(usage, "Options").text("RUN", "", name, "A file written by --out").required = true;
}

class PredictCommand final : public Command {
 public:
  void declare(Usage& usage) override {
    declare_saved_run(usage, inputs_.grammar);
    Section(usage, "Options")
        .text("DATA", "", inputs_.data, "The rows to predict; - is standard input")
        .required = true;
    Section results(usage, "Options");
    declare_cutoff(results, inputs_.cutoff);
    Usage shared;
    inputs_.declare_model(shared);
    inputs_.declare_data(shared);
    // The run has settled the model, and what kind each feature is.
    constexpr std::array kTaken = {
        option::kPlugin,  option::kLabel,     option::kId,      option::kContext, "--relations",
        option::kJoin,    option::kWhere,     option::kColumns, "--separator",    option::kEncoding,
        option::kMissing, option::kSkipLines, option::kRepeats};
    for (OptionSpec& option : shared) {
      if (std::ranges::count(kTaken, option.name) > 0) usage.push_back(std::move(option));
    }
    Usage sampling;
    bool stored = false;
    declare_run(sampling, settings_, stored);
    for (OptionSpec& option : sampling) {
      if (option.name != option::kBudget && option.name != "--seed" && option.name != "--threads")
        continue;
      option.heading = "Sampling, for a saved fit";
      usage.push_back(std::move(option));
    }
  }

  [[nodiscard]] std::vector<std::string> inputs() const override {
    Inputs tables = inputs_;
    tables.grammar.clear();
    std::vector<std::string> names = tables.files();
    names.push_back(inputs_.grammar);
    return names;
  }

  Answer run(Host& host) override {
    if (inputs_.grammar == "-" && inputs_.data == "-") {
      throw InputError("only one of RUN and DATA can come from standard input");
    }
    const Source run = find_run(host, inputs_.grammar);
    SavedModel model = read_saved_model(run);
    inputs_.stored = std::make_shared<StoredGrammar>(model.grammar);
    // Markers that are typed replace the run's own.
    if (inputs_.columns.missing) {
      std::erase_if(model.options,
                    [](const auto& given) { return given.first == option::kMissing; });
    } else if (model.posterior) {
      inputs_.columns.missing = model.posterior->columns.missing;
    }
    if (!model.posterior) {
      if (inputs_.cutoff) throw InputError("--cutoff needs a run of `infer`, but this is a fit");
      return apply_fit({model.grammar.sources[0].text, model.options}, inputs_, settings_, host);
    }
    ProblemRequest given = inputs_.request(host);
    return answer_with(predict(std::move(*model.posterior),
                               {run.name, std::move(given.grammar), std::move(*given.tables),
                                inputs_.columns, inputs_.cutoff},
                               host.monitor));
  }

 private:
  Inputs inputs_;
  RunSettings settings_;
};

std::string list_tables(const std::string& name, const ResultDocument& document) {
  Grid grid("lrl");
  for (const ResultFrame& frame : frames_of(document)) {
    grid.add({frame.name, counted(frame.rows.size(), "row"),
              shorten(fmt::to_string(fmt::join(frame.columns, ", ")), 64)});
  }
  return join_sections(
      std::array{titled(fmt::format("Tables of {}, for --csv TABLE=FILE", name), grid.lines())});
}

class ExportCommand final : public Command {
 public:
  void declare(Usage& usage) override { declare_saved_run(usage, name_); }

  [[nodiscard]] std::vector<std::string> inputs() const override { return {name_}; }

  Answer run(Host& host) override {
    const Source run = find_run(host, name_);
    ResultDocument document = result_document(run);
    return {[document](Detail) { return document; },
            std::bind_front(list_tables, run.name, document)};
  }

 private:
  std::string name_;
};

}  // namespace

void add_predict_command(Commands& commands) {
  commands.push_back({"predict",
                      "Apply a saved run to new rows",
                      {"run.json new.csv", "run.json new.csv --csv predictions=predictions.csv"},
                      make_command<PredictCommand>});
  commands.push_back({"export",
                      "Get the tables or the JSON result of a saved run",
                      {"run.json", "run.json --csv draws=draws.csv --csv rules=rules.csv"},
                      make_command<ExportCommand>});
}

}  // namespace gramarye

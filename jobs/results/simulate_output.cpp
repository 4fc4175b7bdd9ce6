#include "jobs/results/simulate_output.hpp"

#include "jobs/results/csv.hpp"
#include "jobs/results/fit_results.hpp"
#include "jobs/results/json/list_writer.hpp"

namespace gramarye {
namespace {

void put_learners(ObjectWriter& writer, const SimulateResult& result) {
  put_opening(writer, "simulate", result.setup, result.request.settings.seed);
  writer.put("choice", kChoiceNames[static_cast<int>(result.request.choice)]);
  writer.put("online", result.request.online);
  Json noise;
  for (const FitParameter& parameter : result.noise) noise[parameter.name] = parameter.value;
  writer.put("noise", noise);
  writer.put_each("rules", result.rules, [](const SimulateResult::Learnt& rule) {
    Json json = Object()("learner", rule.learner)("concept", name_or_null(rule.episode)).done();
    json["formula"] = rule.formula;
    return json;
  });
}

void write_row(const ResultStreams& to, const std::vector<std::string>& cells) {
  const std::vector<FrameCell> row(cells.begin(), cells.end());
  for (std::ostream* out : {to.text, to.table}) {
    if (out != nullptr) write_csv_row(*out, row);
  }
}

}  // namespace

bool write_trials(const ResultStreams& to, const SimulateResult& result, const Monitor& monitor) {
  const std::vector<std::string> columns = result.columns();
  std::optional<ObjectWriter> writer;
  std::optional<ListWriter> list;
  if (to.json != nullptr) {
    put_learners(writer.emplace(*to.json), result);
    list.emplace(*to.json, "responses");
  }
  write_row(to, columns);
  const std::size_t count = result.chosen.size();
  const std::size_t each = count / result.request.learners;
  std::size_t done = 0;
  // An interrupt waits for the end of a learner, so that every learner written is whole.
  for (; done < count && to.wanted(); ++done) {
    if (done > 0 && done % each == 0 && monitor.stopping()) break;
    if (monitor.progress) monitor.progress(static_cast<double>(done) / static_cast<double>(count));
    const std::vector<std::string> cells = result.trial(done);
    write_row(to, cells);
    if (!list) continue;
    Json json;
    for (std::size_t i = 0; i < cells.size(); ++i) json[columns[i]] = name_or_null(cells[i]);
    list->put(json);
  }
  if (writer) {
    list->finish();
    put_closing(*writer, result.setup, result.request.settings, result.request.two_category,
                result.warnings, result.seconds);
  }
  return done == count || !to.wanted();
}

}  // namespace gramarye

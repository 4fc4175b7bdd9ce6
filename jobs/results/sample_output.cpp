#include "jobs/results/sample_output.hpp"

#include "jobs/results/csv.hpp"
#include "jobs/results/json/list_writer.hpp"
#include "jobs/results/text/grid.hpp"

namespace gramarye {

void write_sample(const ResultStreams& to, const Problem& problem, std::uint64_t seed,
                  const std::function<std::optional<SampledFormula>()>& next) {
  std::optional<SampledFormula> draw = next();
  const Setup setup = setup_of(problem);
  std::optional<ObjectWriter> writer;
  std::optional<ListWriter> list;
  if (to.json != nullptr) {
    put_opening(writer.emplace(*to.json), "sample", setup, seed);
    list.emplace(*to.json, "draws");
  }
  if (to.table != nullptr) *to.table << "formula,nodes,log_prior\n";
  for (; draw && to.wanted(); draw = next()) {
    const auto& [formula, nodes, log_prior] = *draw;
    if (to.text != nullptr) *to.text << printable(formula) << '\n';
    if (list)
      list->put(Object()("formula", formula)("nodes", nodes)("log_prior", log_prior).done());
    if (to.table == nullptr) continue;
    write_csv_row(*to.table,
                  std::array<FrameCell, 3>{formula, static_cast<std::int64_t>(nodes), log_prior});
  }
  if (!writer) return;
  list->finish();
  writer->put("stand_in", setup.stand_in);
  writer->put("data", json_of(setup.data));
  writer->put("settings", settings_of(setup));
  writer->put("warnings", problem.warnings);
  writer->finish();
}

}  // namespace gramarye

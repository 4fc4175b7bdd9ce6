#include <cmath>

#include "jobs/results/json/json_parts.hpp"
#include "jobs/results/results_reproduce.hpp"

namespace gramarye {
namespace {

Json cell_json(const Exhibit::Cell& cell) {
  return std::visit([](const auto& value) { return Json(value); }, cell);
}

template <class Items, class Convert>
Json list_json(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json sheet_json(const Exhibit::Sheet& sheet) {
  const auto row_json = [](const auto& row) { return list_json(row, cell_json); };
  return Object()("title", sheet.title)("columns", sheet.columns)("rows",
                                                                  list_json(sheet.rows, row_json))
      .done();
}

Json figure_point_json(const Exhibit::Point& point) {
  Json json = Object()("x", cell_json(point.x))("y", point.y.value).done();
  if (!std::isnan(point.y.mcse)) json["error"] = point.y.mcse;
  return json;
}

Json figure_json(const Exhibit::Figure& figure) {
  Json json =
      Object()("title", figure.title)("kind", figure.kind)("x", figure.x)("y", figure.y).done();
  json["series"] = list_json(figure.series, [](const Exhibit::Series& series) {
    return Object()("name", series.name)("points", list_json(series.points, figure_point_json))
        .done();
  });
  return json;
}

Json exhibit_json(const Exhibit& exhibit) {
  Json json = Object()("name", exhibit.name)("title", exhibit.title)("notes", exhibit.notes).done();
  json["commands"] = exhibit.commands;
  json["tables"] = list_json(exhibit.tables, sheet_json);
  json["figures"] = list_json(exhibit.figures, figure_json);
  return json;
}

}  // namespace

void write_json(std::ostream& out, const ReproduceResult& result) {
  const ReproduceRequest& request = result.request;
  ObjectWriter writer(out);
  writer.put("format", kFormat);
  writer.put("command", "reproduce");
  writer.put("seed", request.seed);
  writer.put_each("results", result.exhibits, exhibit_json);
  writer.put("settings", Object()("name", or_null(request.name))("budget", request.budget).done());
  writer.put("warnings", result.warnings);
  writer.put("timing", Object()("seconds", result.seconds)("threads", request.threads).done());
  writer.finish();
}

}  // namespace gramarye

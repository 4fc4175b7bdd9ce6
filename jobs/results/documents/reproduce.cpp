#include "jobs/reproduce/reproduce.hpp"

#include "jobs/results/documents/parts.hpp"

namespace gramarye {
namespace {

Json cell_json(const Exhibit::Cell& cell) {
  return std::visit([](const auto& value) { return Json(value); }, cell);
}

Json sheet_json(const Exhibit::Sheet& sheet) {
  const auto row_json = [](const auto& row) { return transformed(row, cell_json); };
  return {{"title", sheet.title},
          {"columns", sheet.columns},
          {"rows", transformed(sheet.rows, row_json)}};
}

Json figure_json(const Exhibit::Figure& figure) {
  const auto point_json = [](const Exhibit::Point& point) {
    Json json = {{"x", cell_json(point.x)}, {"y", point.y.value}};
    if (!std::isnan(point.y.mcse)) json["error"] = point.y.mcse;
    return json;
  };
  const auto line_json = [&](const Exhibit::Series& series) -> Json {
    return {{"name", series.name}, {"points", transformed(series.points, point_json)}};
  };
  return {{"title", figure.title},
          {"kind", figure.kind},
          {"x", figure.x},
          {"y", figure.y},
          {"series", transformed(figure.series, line_json)}};
}

Json exhibit_json(const Exhibit& exhibit) {
  return {{"name", exhibit.name},
          {"title", exhibit.title},
          {"notes", exhibit.notes},
          {"commands", exhibit.commands},
          {"tables", transformed(exhibit.tables, sheet_json)},
          {"figures", transformed(exhibit.figures, figure_json)}};
}

}  // namespace

ResultDocument document_of(const ReproduceResult& result) {
  const ReproduceRequest& request = result.request;
  return ResultDocument({{"format", kFormat},
                         {"command", "reproduce"},
                         {"seed", request.seed},
                         {"results", transformed(result.exhibits, exhibit_json)},
                         {"settings", {{"name", request.name}, {"budget", request.budget}}},
                         {"warnings", result.warnings},
                         {"timing", {{"seconds", result.seconds}, {"threads", request.threads}}}});
}

}  // namespace gramarye

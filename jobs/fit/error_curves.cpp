#include "jobs/fit/error_curves.hpp"

#include <algorithm>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {

CurveLayout::CurveLayout(const FitPlan& plan)
    : point_of_row(plan.experiment->problem.data.rows.objects.rows, kMissing) {
  const Experiment& experiment = *plan.experiment;
  const auto columns = columns_for(experiment.table, plan.request.curve, "--curve");
  if (columns.empty()) return;
  std::map<std::string, std::size_t> series_order;
  std::map<std::pair<std::string, std::string>, std::vector<std::uint32_t>> rows;
  for (const Answers& answers : plan.answers) {
    for (const Response& response : answers.responses) {
      if (std::isnan(experiment.problem.labels.data[response.row])) continue;
      const std::string series =
          experiment.cells(std::span(columns).first(columns.size() - 1), response.row);
      const std::string x = experiment.cells(std::span(columns).last(1), response.row);
      series_order.try_emplace(series, series_order.size());
      std::vector<std::uint32_t>& own = rows[{series, x}];
      if (own.empty()) points.push_back({series, x});
      own.push_back(response.row);
    }
  }
  std::ranges::stable_sort(points, {}, [&](const ErrorCurves::Point& point) {
    return std::tuple(parse_number(point.series), series_order.at(point.series),
                      parse_number(point.x));
  });
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    for (const std::uint32_t row : rows[{points[i].series, points[i].x}]) point_of_row[row] = i;
  }
}

ErrorCurves error_curves(const FitPlan& plan, const CurveLayout& layout,
                         std::span<const GroupFit> fits) {
  ErrorCurves curves{layout.points};
  for (std::size_t group = 0; group < fits.size(); ++group) {
    const Answers& answers = plan.answers[group];
    for (std::size_t i = 0; i < answers.responses.size(); ++i) {
      const auto [row, object, yes, no, chosen] = answers.responses[i];
      if (layout.point_of_row[row] == kMissing) continue;
      const auto label = static_cast<std::size_t>(plan.experiment->problem.labels.data[row]);
      add_to(curves.points[layout.point_of_row[row]].errors, label == chosen ? no : yes,
             label == chosen ? yes : no, 1 - fits[group].predicted[i * answers.classes + label]);
    }
  }
  curves.agreement = agreement_of(transformed(curves.points, &ErrorCurves::Point::errors), false);
  return curves;
}

}  // namespace gramarye

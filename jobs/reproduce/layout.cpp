#include "jobs/reproduce/layout.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye::paper {
namespace {

struct Way {
  const char* name;
  /// The heading of its errors, if it can have any.
  const char* errors;
  Estimate (*read)(const Line&);
};

constexpr std::array<Way, 4> kWays = {{
    {"people", nullptr, [](const Line& line) { return Estimate{line.people, kNone}; }},
    {"published", nullptr, [](const Line& line) { return Estimate{line.published, kNone}; }},
    {"paper's estimator", "estimator s.e.", [](const Line& line) { return line.ours[0]; }},
    {"true posterior", "true s.e.", [](const Line& line) { return line.ours[1]; }},
}};

void add_column(Exhibit::Sheet& sheet, const char* heading, std::span<const Group> groups,
                const Way& way, double Estimate::* part) {
  std::vector<double> numbers;
  for (const Group& group : groups) {
    for (const Line& line : group.lines) numbers.push_back(way.read(line).*part);
  }
  if (std::ranges::all_of(numbers, [](double number) { return std::isnan(number); })) return;
  sheet.columns.emplace_back(heading);
  for (std::size_t row = 0; row < numbers.size(); ++row) sheet.rows[row].emplace_back(numbers[row]);
}

}  // namespace

Line line_of(Cell label, const Reader& read, double published) {
  return {std::move(label), {read(Method::estimator), read(Method::truth)}, published};
}

std::vector<Line> lines_of(const Solved& solved, Quantity quantity,
                           std::span<const std::string> labels) {
  std::vector<Line> lines;
  lines.reserve(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    lines.push_back(
        line_of(labels[i], [&](Method method) { return solved.all(method, quantity)[i]; }));
  }
  return lines;
}

Exhibit::Sheet sheet_of(std::string title, const std::string& label, std::span<const Group> groups,
                        const std::string& by) {
  Exhibit::Sheet sheet{std::move(title)};
  if (!by.empty()) sheet.columns.push_back(by);
  sheet.columns.push_back(label);
  for (const Group& group : groups) {
    for (const Line& line : group.lines) {
      std::vector<Cell>& row = sheet.rows.emplace_back();
      if (!by.empty()) row.emplace_back(group.name);
      row.push_back(line.label);
    }
  }
  for (const Way& way : kWays) {
    add_column(sheet, way.name, groups, way, &Estimate::value);
    if (way.errors != nullptr) add_column(sheet, way.errors, groups, way, &Estimate::mcse);
  }
  return sheet;
}

Exhibit::Figure figure_of(Exhibit::Figure frame, std::span<const Group> groups) {
  for (const Way& way : kWays) {
    for (const Group& group : groups) {
      Exhibit::Series series{groups.size() == 1 ? way.name : group.name + ", " + way.name};
      for (const Line& line : group.lines) {
        const Estimate y = way.read(line);
        if (!std::isnan(y.value)) series.points.push_back({line.label, y});
      }
      if (!series.points.empty()) frame.series.push_back(std::move(series));
    }
  }
  return frame;
}

Exhibit::Sheet claims_sheet(std::span<const Claim> claims) {
  Exhibit::Sheet sheet{"What the paper finds", {"finding", kWays[2].name, kWays[3].name}};
  for (const Claim& claim : claims) {
    std::vector<Cell>& row = sheet.rows.emplace_back(1, claim.text);
    for (const Method method : kMethods) row.emplace_back(claim.holds(method) ? "yes" : "no");
  }
  return sheet;
}

Estimate r_squared(std::span<const Estimate> model, std::span<const double> people) {
  const auto count = static_cast<double>(people.size());
  double mean_x = 0;
  double mean_y = 0;
  for (std::size_t i = 0; i < people.size(); ++i) {
    mean_x += model[i].value / count;
    mean_y += people[i] / count;
  }
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (std::size_t i = 0; i < people.size(); ++i) {
    xx += std::pow(model[i].value - mean_x, 2);
    xy += (model[i].value - mean_x) * (people[i] - mean_y);
    yy += std::pow(people[i] - mean_y, 2);
  }
  Estimate r2{xy * xy / (xx * yy), 0};
  for (std::size_t i = 0; i < people.size(); ++i) {
    const double residual = people[i] - mean_y - xy / xx * (model[i].value - mean_x);
    r2.mcse += std::abs(2 * xy * residual / (xx * yy)) * model[i].mcse;
  }
  return r2;
}

}  // namespace gramarye::paper

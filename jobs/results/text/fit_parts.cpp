#include "jobs/results/text/fit_parts.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "jobs/results/names.hpp"

namespace gramarye {
namespace {

/// As in "4", or "4 to 5".
std::string range_of(const std::vector<double>& counts) {
  const auto [least, most] = std::ranges::minmax(counts);
  return least == most ? fmt::format("{:.0f}", most) : fmt::format("{:.0f} to {:.0f}", least, most);
}

}  // namespace

std::string one_decimal(double number) { return fmt::format("{:.1f}", number); }
std::string r2_of(const Agreement& agreement) {
  return agreement.r2 ? three_decimals(*agreement.r2) : "-";
}

std::string value_of(double number) {
  // The search stays a hair inside a range.
  return fmt::format("{:.3g}", std::abs(number) < 1e-5 ? 0 : number);
}

std::string with_interval(const FitParameter& parameter) {
  if (!parameter.low || !parameter.high) return value_of(parameter.value);
  return fmt::format("{} [{}, {}]", value_of(parameter.value), value_of(*parameter.low),
                     value_of(*parameter.high));
}

Grid headed(std::string alignments, std::vector<std::string> headings) {
  Grid grid(std::move(alignments));
  grid.add(std::move(headings));
  return grid;
}

std::string describe_choice(const FitRequest& request) {
  return fmt::format(
      "{}, {}{}",
      request.choice == Choice::sampling ? "hypothesis sampling" : "probability matching",
      request.responses.online ? "before each trial's labels" : "after all the labels",
      request.two_category ? ", two categories" : "");
}

std::string describe_folds(std::span<const Folds> groups, const HoldOutOptions& options) {
  std::set<std::string> names;
  std::vector<double> counts;
  std::vector<double> all;
  std::vector<double> units;
  std::vector<double> responses;
  for (const Folds& folds : groups) {
    const std::string unit = kHeldUnitNames.at(static_cast<std::size_t>(folds.unit));
    names.insert(folds.unit == HeldUnit::columns
                     ? fmt::format("values of {}", fmt::join(options.by, ","))
                 : folds.unit == HeldUnit::stimulus ? "stimuli"
                                                    : unit + 's');
    counts.push_back(static_cast<double>(folds.sizes.size()));
    all.push_back(static_cast<double>(folds.units));
    for (const Folds::Size& size : folds.sizes) {
      units.push_back(static_cast<double>(size.units));
      responses.push_back(size.responses);
    }
  }
  return fmt::format("{}{} of {} {} ({} responses){}",
                     options.folds ? range_of(counts) + " folds, each " : "", range_of(units),
                     range_of(all), fmt::join(names, " or "), range_of(responses),
                     groups.size() > 1 ? ", in each group" : "");
}

Lines note_lines(std::span<const std::string> notes) {
  Lines lines;
  for (const std::string& note : notes) lines.push_back(printable("Note: " + note + '.'));
  return lines;
}

}  // namespace gramarye

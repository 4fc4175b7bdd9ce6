#include "semantics/outputs/output_kind.hpp"

#include <algorithm>

namespace gramarye {

ClassIndex::ClassIndex(std::span<const double> cells) {
  for (const double cell : cells) sorted_.emplace_back(cell, std::ssize(sorted_));
  std::ranges::sort(sorted_);
}

std::ptrdiff_t ClassIndex::find(double cell) const {
  const auto found = std::ranges::partition_point(
      sorted_, [cell](const auto& entry) { return entry.first < cell; });
  return found != sorted_.end() && found->first == cell ? found->second : -1;
}

std::size_t Statistics::per_object() const { return kind->statistics_per_object(*this); }

const OutputKind& OutputKind::for_labels(const LabelSource& /*source*/) const { return *this; }

Labels OutputKind::code_labels(const LabelSource& source,
                               std::vector<std::string>& warnings) const {
  return {.data = code_like({}, source.data, warnings),
          .test = code_like({}, source.test, warnings)};
}

std::vector<double> OutputKind::code_like(const Labels& /*labels*/, const LabelColumn& column,
                                          std::vector<std::string>& /*warnings*/) const {
  return code_numbers(column);
}

bool OutputKind::could_have_coded(const Labels& labels, const Type& /*rule*/) const {
  return labels.classes.empty() && labels.values.empty();
}

std::vector<Component> OutputKind::components(const Labels& /*labels*/) const { return {{}}; }

LabelScale OutputKind::scale_of(std::span<const Observation> /*examples*/) const { return {}; }

std::optional<double> OutputKind::probability_correct(const Prediction& /*prediction*/) const {
  return std::nullopt;
}

}  // namespace gramarye

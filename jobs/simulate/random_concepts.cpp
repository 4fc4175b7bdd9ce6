#include "jobs/simulate/random_concepts.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/random.hpp"
#include "data/cells.hpp"

namespace gramarye {

void check_rows(std::size_t rows, std::size_t most, std::string_view hint) {
  if (rows <= most) return;
  throw InputError(fmt::format("that would be {} rows, and the most is {}", rows, most), hint);
}

Table random_concepts(const RandomConcepts& concepts, std::uint64_t seed) {
  constexpr std::size_t kMostObjects = 5'000'000;
  const std::uint32_t objects = 1U << concepts.features;
  check_rows(std::size_t{objects} * concepts.count, kMostObjects,
             "ask for fewer features or concepts");
  const std::uint32_t most = std::ranges::max(concepts.positives) + concepts.negatives;
  if (most > objects) {
    throw InputError(fmt::format("{} make only {} objects, too few for {} examples",
                                 counted(concepts.features, "feature"), objects, most),
                     "lower --positives or --negatives");
  }
  Table table{.name = "random concepts", .rows = std::size_t{objects} * concepts.count};
  std::vector<std::string> cells(table.rows);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = std::to_string(i / objects + 1);
  table.columns.push_back(make_column("concept", cells));
  for (std::uint32_t feature = 1; feature <= concepts.features; ++feature) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = std::to_string(i >> (concepts.features - feature) & 1U);
    }
    table.columns.push_back(make_column(fmt::format("f{}", feature), cells));
  }
  Random random(seed, Stream::random_concepts);
  for (std::size_t index = 0; index < concepts.count; ++index) {
    const std::span<std::string> labels = std::span(cells).subspan(index * objects, objects);
    const std::uint32_t positives = concepts.positives[index % concepts.positives.size()];
    for (std::uint32_t i = 0; i < objects; ++i) {
      labels[i] =
          std::string(i < positives + concepts.negatives ? 1 : 0, i < positives ? '1' : '0');
      std::swap(labels[i], labels[random.below(i + 1)]);
    }
  }
  table.columns.push_back(make_column("label", cells));
  return table;
}

}  // namespace gramarye

#include "fitting/concepts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "core/random.hpp"

namespace gramarye {
namespace {

/// A bit for each label that an object was shown with; none if it was only asked about.
using Shown = unsigned;
/// Objects are known by a hash of their features and of their scene's.
using Teaching = std::map<std::uint64_t, Shown>;

std::vector<std::uint64_t> object_hashes(const Objects& objects) {
  std::vector<std::uint64_t> hashes(objects.rows, 1);
  for (const Feature& feature : objects.features) {
    for (std::size_t i = 0; i < hashes.size(); ++i)
      hashes[i] = mix_hash(hashes[i], feature.codes[i]);
  }
  std::map<std::uint32_t, std::uint64_t> scenes;
  for (std::size_t i = 0; i < objects.scenes.size(); ++i) scenes[objects.scenes[i]] += hashes[i];
  for (std::size_t i = 0; i < objects.scenes.size(); ++i) {
    hashes[i] = mix_hash(hashes[i], scenes[objects.scenes[i]]);
  }
  return hashes;
}

std::size_t count_examples(const Teaching& teaching) {
  return std::ranges::count_if(teaching, [](const auto& object) { return object.second != 0; });
}

/// Each concept is as its fullest episode has it, so a chain of near likenesses merges nothing.
class ConceptFinder {
 public:
  /// Episodes must come fullest first. Returns its concept, which is a new one if none matches.
  std::uint32_t add(const Teaching& teaching) {
    if (const std::optional<std::uint32_t> known = find(teaching)) return *known;
    const auto fresh = static_cast<std::uint32_t>(sizes_.size());
    sizes_.push_back(count_examples(teaching));
    for (const auto& [object, shown] : teaching) {
      if (shown != 0) examples_[object].emplace_back(fresh, shown);
    }
    return fresh;
  }

 private:
  /// What an episode does with the examples of a concept.
  struct Match {
    std::size_t shared = 0;
    std::size_t contradicted = 0;
    std::size_t unlabelled = 0;
  };

  [[nodiscard]] std::optional<std::uint32_t> find(const Teaching& teaching) const {
    std::map<std::uint32_t, Match> matches;
    for (const auto& [object, own] : teaching) {
      const auto taught = examples_.find(object);
      if (taught == examples_.end()) continue;
      for (const auto& [index, shown] : taught->second) {
        Match& match = matches[index];
        ++(own == 0 ? match.unlabelled : (own & shown) != 0 ? match.shared : match.contradicted);
      }
    }
    const std::size_t size = count_examples(teaching);
    std::vector<std::uint32_t> containing;
    std::optional<std::uint32_t> nearest;
    for (const auto& [index, match] : matches) {
      if (match.contradicted > 0) continue;
      if (4 * match.shared > 3 * sizes_[index] &&
          (!nearest || match.shared > matches[*nearest].shared)) {
        nearest = index;
      }
      // One that met the other examples without their labels was meant to have fewer.
      if (match.shared == size && match.unlabelled == 0) containing.push_back(index);
    }
    if (!nearest && containing.size() == 1) return containing[0];
    if (size == 0 && !sizes_.empty() && sizes_.back() == 0) return sizes_.size() - 1;
    return nearest;
  }

  std::vector<std::size_t> sizes_;
  /// For each object, the concepts that have it as an example.
  std::map<std::uint64_t, std::vector<std::pair<std::uint32_t, Shown>>> examples_;
};

}  // namespace

Concepts find_concepts(const Experiment& experiment) {
  const std::vector<Episode>& episodes = experiment.episodes;
  const std::vector<std::uint64_t> hashes = object_hashes(experiment.problem.data.rows.objects);
  std::vector<Teaching> teachings(episodes.size());
  std::vector<std::array<std::size_t, 3>> fullness;
  for (std::size_t i = 0; i < episodes.size(); ++i) {
    for (const Episode::Row& row : episodes[i].rows) {
      const double label = experiment.problem.labels.data[row.row];
      teachings[i][hashes[row.row]] |= std::isnan(label) ? 0 : label != 0 ? 2 : 1;
    }
    fullness.push_back(
        {count_examples(teachings[i]), episodes[i].examples.size(), episodes[i].rows.size()});
  }
  std::vector<std::uint32_t> order(episodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::uint32_t i) { return std::tie(fullness[i], teachings[i]); });
  ConceptFinder finder;
  std::vector<std::uint32_t> found(episodes.size());
  std::map<std::uint32_t, std::uint32_t> fullest;
  for (const std::uint32_t i : order) fullest.try_emplace(found[i] = finder.add(teachings[i]), i);

  Concepts concepts;
  std::map<std::uint32_t, std::uint32_t> numbers;
  for (const std::uint32_t index : found) {
    const auto [entry, fresh] = numbers.try_emplace(index, numbers.size());
    if (fresh) concepts.fullest.push_back(fullest[index]);
    concepts.of_episode.push_back(entry->second);
  }
  return concepts;
}

std::vector<Episode::Row> counterpart_rows(const Problem& problem, const Episode& episode,
                                           const Episode& fuller, bool online) {
  const auto lost = std::ssize(fuller.rows) - std::ssize(episode.rows);
  if (lost <= 0 || (lost > 1 && 10 * lost > std::ssize(fuller.rows))) return {};
  const Objects& objects = problem.data.rows.objects;
  const bool in_any_order = !online && objects.scenes.empty() && objects.relations.empty();
  std::vector<Episode::Row> rows;
  auto next = fuller.rows.begin();
  for (const Episode::Row& own : episode.rows) {
    next = std::find_if(in_any_order ? fuller.rows.begin() : next, fuller.rows.end(),
                        [&](const Episode::Row& other) {
                          return std::ranges::all_of(objects.features, [&](const Feature& feature) {
                            return feature.codes[own.row] == feature.codes[other.row];
                          });
                        });
    if (next == fuller.rows.end()) return {};
    rows.push_back(*next++);
  }
  return rows;
}

}  // namespace gramarye

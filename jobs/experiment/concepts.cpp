#include "jobs/experiment/concepts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "core/random.hpp"
#include "data/cells.hpp"

namespace gramarye {
namespace {

/// The label that an object was shown with most often, or all that tie; none if it was only asked
/// about.
using Shown = std::vector<double>;
/// Objects are known by a hash of their features and of their scene's.
using Teaching = std::map<std::uint64_t, Shown>;

/// For a scene that is another with one object lost, the hash of that other. A whole scene is at
/// least as common as a damaged one. `sums` has each scene's hash, which is the sum of its
/// objects'.
std::map<std::uint64_t, std::uint64_t> whole_scenes(
    const Objects& objects, std::span<const std::uint64_t> hashes,
    const std::map<std::uint32_t, std::uint64_t>& sums) {
  std::map<std::uint64_t, std::size_t> counts;
  for (const auto& [scene, sum] : sums) ++counts[sum];
  std::map<std::uint64_t, std::uint64_t> wholes;
  for (std::size_t i = 0; i < objects.scenes.size(); ++i) {
    const std::uint64_t whole = sums.at(objects.scenes[i]);
    const auto part = counts.find(whole - hashes[i]);
    if (part == counts.end() || (part->second > 1 && part->second >= counts[whole])) continue;
    std::uint64_t& commonest = wholes.try_emplace(part->first, whole).first->second;
    if (std::pair(counts[whole], whole) > std::pair(counts[commonest], commonest))
      commonest = whole;
  }
  return wholes;
}

std::vector<std::uint64_t> object_hashes(const Objects& objects) {
  std::vector<std::uint64_t> hashes(objects.rows, 1);
  for (const Feature& feature : objects.features) {
    for (std::size_t i = 0; i < hashes.size(); ++i)
      hashes[i] = mix_hash(hashes[i], feature.codes[i]);
  }
  std::map<std::uint32_t, std::uint64_t> scenes;
  for (std::size_t i = 0; i < objects.scenes.size(); ++i) scenes[objects.scenes[i]] += hashes[i];
  const std::map<std::uint64_t, std::uint64_t> wholes = whole_scenes(objects, hashes, scenes);
  for (auto& [scene, sum] : scenes) {
    while (wholes.contains(sum)) sum = wholes.at(sum);
  }
  for (std::size_t i = 0; i < objects.scenes.size(); ++i) {
    hashes[i] = mix_hash(hashes[i], scenes[objects.scenes[i]]);
  }
  return hashes;
}

Teaching teaching_of(const Episode& episode, const Problem& problem,
                     std::span<const std::uint64_t> hashes) {
  std::map<std::uint64_t, std::map<double, std::size_t>> showings;
  for (const Episode::Row& row : episode.rows) {
    std::map<double, std::size_t>& counts = showings[hashes[row.row]];
    if (problem.teaches(row.row)) ++counts[problem.labels.data[row.row]];
  }
  Teaching teaching;
  for (const auto& [object, counts] : showings) {
    Shown& shown = teaching[object];
    std::size_t most = 0;
    for (const auto& [label, count] : counts) {
      if (count > most) shown.clear();
      if (count >= most) shown.push_back(label);
      most = std::max(most, count);
    }
  }
  return teaching;
}

std::size_t count_examples(const Teaching& teaching) {
  return std::ranges::count_if(teaching, [](const auto& object) { return !object.second.empty(); });
}

/// Each concept is as its fullest episode has it, so a chain of near likenesses merges nothing.
class ConceptFinder {
 public:
  struct Placing {
    std::uint32_t index = 0;
    Likeness likeness = Likeness::plain;
  };

  /// Episodes must come fullest first. Its concept is a new one if none matches.
  Placing add(const Teaching& teaching) {
    const Placing placing = find(teaching);
    if (placing.index == sizes_.size()) {
      sizes_.push_back(count_examples(teaching));
      episodes_.push_back(0);
      for (const auto& [object, shown] : teaching) {
        if (!shown.empty()) examples_[object].emplace_back(placing.index, shown);
      }
    }
    ++episodes_[placing.index];
    return placing;
  }

 private:
  /// What an episode does with the examples of a concept.
  struct Match {
    std::size_t shared = 0;
    std::size_t contradicted = 0;
    std::size_t unlabelled = 0;
  };

  [[nodiscard]] std::map<std::uint32_t, Match> matches_of(const Teaching& teaching) const {
    std::map<std::uint32_t, Match> matches;
    for (const auto& [object, own] : teaching) {
      const auto taught = examples_.find(object);
      if (taught == examples_.end()) continue;
      for (const auto& [index, shown] : taught->second) {
        Match& match = matches[index];
        const bool agrees = std::ranges::find_first_of(own, shown) != own.end();
        ++(own.empty() ? match.unlabelled : agrees ? match.shared : match.contradicted);
      }
    }
    return matches;
  }

  [[nodiscard]] Placing find(const Teaching& teaching) const {
    const auto fresh = static_cast<std::uint32_t>(sizes_.size());
    const std::size_t size = count_examples(teaching);
    if (size == 0) return {fresh > 0 && sizes_.back() == 0 ? fresh - 1 : fresh};
    std::vector<std::uint32_t> containing;
    Placing nearest{fresh};
    std::size_t most_shared = 0;
    bool overlaps = false;
    for (const auto& [index, match] : matches_of(teaching)) {
      if (match.contradicted > 0) continue;
      overlaps = overlaps || 2 * match.shared > size;
      if (4 * match.shared > 3 * sizes_[index] && match.shared > most_shared) {
        nearest = {index};
        most_shared = match.shared;
      }
      // One that met the other examples without their labels was meant to have fewer.
      if (match.shared == size && match.unlabelled == 0) containing.push_back(index);
    }
    if (most_shared > 0) return nearest;
    // Where no two episodes are alike they are conditions, and none is a person who stopped early.
    if (containing.size() == 1 && episodes_[containing[0]] > 1) {
      return {containing[0], Likeness::cut_short};
    }
    return {fresh, overlaps ? Likeness::overlapping : Likeness::plain};
  }

  std::vector<std::size_t> episodes_;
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
    teachings[i] = teaching_of(episodes[i], experiment.problem, hashes);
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
  Concepts concepts{.likeness = std::vector<Likeness>(episodes.size())};
  for (const std::uint32_t i : order) {
    const auto [index, likeness] = finder.add(teachings[i]);
    fullest.try_emplace(found[i] = index, i);
    concepts.likeness[i] = likeness;
  }

  std::map<std::uint32_t, std::uint32_t> numbers;
  for (const std::uint32_t index : found) {
    const auto [entry, fresh] = numbers.try_emplace(index, numbers.size());
    if (fresh) concepts.fullest.push_back(fullest[index]);
    concepts.of_episode.push_back(entry->second);
  }
  return concepts;
}

std::vector<std::string> concept_notes(const Experiment& experiment, const Concepts& concepts) {
  std::vector<std::string> notes;
  const auto add = [&](Likeness likeness, std::string_view what) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < concepts.likeness.size(); ++i) {
      if (concepts.likeness[i] != likeness) continue;
      const Episode& episode = experiment.episodes[i];
      const std::string& group = experiment.groups[episode.group];
      names.push_back(group + (group.empty() || episode.name.empty() ? "" : ", ") + episode.name);
    }
    if (names.empty()) return;
    notes.push_back(
        fmt::format("{} ({}) {}", counted(names.size(), "episode"), list_some(names), what));
  };
  add(Likeness::cut_short,
      "had only some of the examples of a concept that others learned, and counted as that concept "
      "cut short, not as one more");
  add(Likeness::overlapping,
      "counted as a further concept, though mostly with the examples of another and never against "
      "them; if they are one concept, its evidence is counted more than once, and it may be both "
      "fitted and held out");
  return notes;
}

std::vector<Episode::Row> counterpart_rows(const Problem& problem, const Episode& episode,
                                           const Episode& fuller, bool online) {
  const auto lost = std::ssize(fuller.rows) - std::ssize(episode.rows);
  if (lost <= 0 || (lost > 1 && 4 * lost > std::ssize(fuller.rows))) return {};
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

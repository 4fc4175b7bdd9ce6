#include "jobs/experiment/answers.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/experiment/response_cells.hpp"

namespace gramarye {
namespace {

void add_episode(const Experiment& experiment, std::uint32_t index, bool online,
                 const std::function<Counts(std::uint32_t)>& read, Answers& answers) {
  const Episode& episode = experiment.episodes[index];
  std::vector<Episode::Row> rows = episode.rows;
  if (online) std::ranges::stable_sort(rows, {}, &Episode::Row::after);
  for (const Episode::Row& row : rows) {
    const Counts counts = experiment.asked_row(row.row) == row.row ? read(row.row) : std::nullopt;
    if (!counts) continue;
    const std::uint32_t trials = online ? row.after : episode.trials();
    std::vector<ResponseBlock>& blocks = answers.blocks;
    if (blocks.empty() || blocks.back().episode != index || blocks.back().trials != trials) {
      const auto next = static_cast<std::uint32_t>(answers.responses.size());
      blocks.push_back({index, trials, next, next});
    }
    ++blocks.back().last;
    answers.responses.push_back({row.row, row.object, counts->yes, counts->no, counts->label});
  }
}

}  // namespace

std::vector<std::string> ResponseOptions::columns(const Table& table) const {
  std::vector<std::string> names;
  for (const auto& name : {std::optional(column.value_or("response")), out_of, against}) {
    if (name && find_column(table, *name)) names.push_back(*name);
  }
  return names;
}

double Answers::total() const {
  double sum = 0;
  for (const Response& response : responses) sum += response.yes + response.no;
  return sum;
}

std::vector<std::span<const ResponseBlock>> Answers::episodes() const {
  std::vector<std::span<const ResponseBlock>> all;
  for (auto first = blocks.begin(), last = first; first != blocks.end(); first = last) {
    while (last != blocks.end() && last->episode == first->episode) ++last;
    if (last[-1].last > first->first) all.emplace_back(first, last);
  }
  return all;
}

std::vector<Response> Answers::by_class(const Response& response) const {
  if (classes == 2 || !are_choices) return {response};
  std::vector<Response> each;
  for (std::uint32_t label = 0; label < classes; ++label) {
    const double yes = label == response.label ? 1 : 0;
    each.push_back({response.row, response.object, yes, 1 - yes, label});
  }
  return each;
}

Answers Answers::only(const std::function<bool(std::size_t)>& keep) const {
  Answers kept{tallying, classes, are_choices};
  kept.whole = whole != nullptr ? whole : this;
  for (const ResponseBlock& block : blocks) {
    const auto first = static_cast<std::uint32_t>(kept.responses.size());
    for (std::size_t i = block.first; i < block.last; ++i) {
      if (keep(i)) kept.responses.push_back(responses[i]);
    }
    kept.blocks.push_back(
        {block.episode, block.trials, first, static_cast<std::uint32_t>(kept.responses.size())});
  }
  return kept;
}

Answers pooled(std::span<const Answers> groups) {
  Answers all{groups[0].tallying, groups[0].classes, groups[0].are_choices};
  for (const Answers& group : groups) {
    const auto before = static_cast<std::uint32_t>(all.responses.size());
    for (const auto& [episode, trials, first, last] : group.blocks) {
      all.blocks.push_back({episode, trials, before + first, before + last});
    }
    append(all.responses, group.responses);
  }
  return all;
}

std::vector<Answers> read_answers(const Experiment& experiment, const ResponseOptions& options,
                                  std::vector<std::string>& notes,
                                  std::vector<std::string>& warnings) {
  const ResponseCells cells = read_response_cells(experiment, options, notes, warnings);
  const std::uint32_t classes = experiment.classes();
  const bool are_choices =
      cells.tallying == Tallying::trials && (classes == 2 || options.measure == Measure::answer);
  std::vector<Answers> groups(experiment.groups.size(), {cells.tallying, classes, are_choices});
  for (std::uint32_t i = 0; i < experiment.episodes.size(); ++i) {
    add_episode(
        experiment, i, options.online, [&](std::uint32_t row) { return cells.counts[row]; },
        groups[experiment.episodes[i].group]);
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!groups[i].responses.empty()) continue;
    const std::string& name = experiment.groups[i];
    throw InputError(fmt::format("{}: no row{} has a response", experiment.table.name,
                                 name.empty() ? "" : " of the group " + quote(name)),
                     name.empty() ? "" : "leave it out with --where COLUMN!=VALUE");
  }
  return groups;
}

std::optional<std::string> reversal_warning(const Experiment& experiment,
                                            std::span<const Answers> groups) {
  struct Score {
    double against = 0;
    double total = 0;
  };
  std::vector<Score> by_group(groups.size());
  std::vector<Score> by_episode(experiment.episodes.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const ResponseBlock& block : groups[group].blocks) {
      for (const Response& response : groups[group].of(block)) {
        const double label = experiment.problem.labels.data[response.row];
        if (std::isnan(label)) continue;
        for (Score* score : {&by_group[group], &by_episode[block.episode]}) {
          score->against += label == response.label ? response.no : response.yes;
          score->total += response.yes + response.no;
        }
      }
    }
  }
  const double classes = experiment.classes();
  for (const std::vector<Score>* scores : {&by_group, &by_episode}) {
    // The more learners there are, the further the worst of them falls by guessing alone.
    const double deviations = std::sqrt(4 + 2 * std::log(static_cast<double>(scores->size())));
    Score sum;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < scores->size(); ++i) {
      const auto [against, total] = (*scores)[i];
      const double by_guessing = (classes - 1) * total;
      if (classes * against - by_guessing <= deviations * std::sqrt(by_guessing)) continue;
      sum = {sum.against + against, sum.total + total};
      names.push_back(scores == &by_group ? experiment.groups[i] : experiment.episodes[i].name);
    }
    if (names.empty()) continue;
    return with_hint(
        fmt::format("{}: {:.0f} of {:.0f} responses{} run against the labels, which is worse than "
                    "guessing",
                    experiment.table.name, sum.against, sum.total,
                    names[0].empty() ? "" : " of " + list_some(names)),
        "they may be coded the other way round: see --answers, --positive and --measure");
  }
  return std::nullopt;
}

Answers ask_every_row(const Experiment& experiment, std::span<const std::uint32_t> episodes,
                      bool online) {
  Answers answers{Tallying::counts, experiment.classes(), false};
  for (const std::uint32_t i : episodes) {
    add_episode(experiment, i, online, [](std::uint32_t) { return Count{}; }, answers);
  }
  return answers;
}

}  // namespace gramarye

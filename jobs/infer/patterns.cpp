// Patterns are grown a row at a time, keeping the most probable beginnings. A beginning is at least
// as probable as any pattern that continues it, so no pattern above 1 / kBeam is lost, and none at
// all while 2^rows <= kBeam. Those that survive have their exact probability given the sample.
#include "jobs/infer/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "semantics/rule_runner.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kBeam = 1024;
/// 2^-1000 is still a double.
constexpr std::size_t kMostRows = 1000;

std::vector<std::size_t> transfer_rows(const Problem& problem) {
  const std::vector<double>& labels = problem.labels.test;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < problem.data.predicted().objects.rows; ++row) {
    const bool labelled =
        problem.data.test ? !labels.empty() && !std::isnan(labels[row]) : problem.teaches(row);
    if (!labelled) rows.push_back(row);
  }
  return rows;
}

/// What learners mean to answer, before noise.
struct Intentions {
  std::vector<double> shares;
  /// For each row, each kind of learner's answer.
  std::vector<std::string> answers;
};

Intentions intentions_of(std::span<const Run> runs, std::span<const std::size_t> rows) {
  RuleRunner runner = runs[0].model->runner();
  std::map<std::string, double> shares;
  std::string pattern(rows.size(), ' ');
  for (const Run& run : runs) {
    const bool of_concept = !run.request.component.opposite();
    for (const WeightedTree& tree : run.posterior.sample) {
      const std::vector<double> values = runner.values(tree.derivation);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        pattern[i] = (values[rows[i]] == 1) == of_concept ? 'A' : 'B';
      }
      shares[pattern] += run.request.component.weight * tree.probability;
    }
  }
  Intentions intentions{.answers = std::vector<std::string>(rows.size())};
  for (const auto& [answers, share] : shares) {
    intentions.shares.push_back(share);
    for (std::size_t i = 0; i < rows.size(); ++i) intentions.answers[i] += answers[i];
  }
  return intentions;
}

struct Beginning {
  GeneralisationPatterns::Entry entry;
  /// The part of its probability that comes from each kind of learner. They sum to one, so that
  /// floats suffice however small the whole becomes.
  std::vector<float> parts;
};

std::vector<Beginning> answer_next_row(std::span<const Beginning> beam, std::string_view intended,
                                       double eta) {
  struct Step {
    const Beginning* from;
    char answer;
    double chance;
  };
  std::vector<Step> steps;
  for (const Beginning& from : beam) {
    double for_a = 0;
    double total = 0;
    for (std::size_t i = 0; i < intended.size(); ++i) {
      for_a += intended[i] == 'A' ? from.parts[i] : 0;
      total += from.parts[i];
    }
    const double chance = eta + (1 - 2 * eta) * for_a / total;
    if (chance > 0) steps.push_back({&from, 'A', chance});
    if (chance < 1) steps.push_back({&from, 'B', 1 - chance});
  }
  std::ranges::stable_sort(steps, std::ranges::greater(), [](const Step& step) {
    return step.from->entry.probability * step.chance;
  });
  steps.resize(std::min(steps.size(), kBeam));

  std::vector<Beginning> longer;
  longer.reserve(steps.size());
  for (const auto& [from, answer, chance] : steps) {
    Beginning next{{from->entry.pattern + answer, from->entry.probability * chance}, from->parts};
    const double meant = (1 - eta) / chance;
    const double slipped = eta / chance;
    for (std::size_t i = 0; i < intended.size(); ++i) {
      next.parts[i] = static_cast<float>(next.parts[i] * (intended[i] == answer ? meant : slipped));
    }
    longer.push_back(std::move(next));
  }
  return longer;
}

}  // namespace

void check_patterns(const Problem& problem, double eta) {
  if (!(eta >= 0 && eta <= 0.5)) {
    throw InputError(fmt::format("--patterns takes a response noise from 0 to 0.5, not {}", eta),
                     "it is the chance of answering against one's own rule, such as 0.1");
  }
  problem.require_concept("--patterns");
  const std::size_t rows = transfer_rows(problem).size();
  if (rows == 0 || rows > kMostRows) {
    throw InputError(
        fmt::format("{}: --patterns needs from 1 to {} rows with no label, but there are {}",
                    problem.data.test_reading.value_or(problem.data.reading).name, kMostRows, rows),
        "list the transfer items with empty labels, in the data or in a file given to --test");
  }
}

GeneralisationPatterns generalisation_patterns(const Problem& problem, std::span<const Run> runs,
                                               double eta) {
  check_patterns(problem, eta);
  const std::vector<std::size_t> rows = transfer_rows(problem);
  GeneralisationPatterns patterns{.eta = eta};
  for (const std::size_t row : rows) patterns.ids.push_back(problem.data.predicted().name(row));
  if (std::ranges::any_of(runs, [](const Run& run) { return run.posterior.sample.empty(); })) {
    return patterns;
  }
  const Intentions intentions = intentions_of(runs, rows);
  std::vector<Beginning> beam = {{{"", 1}, {intentions.shares.begin(), intentions.shares.end()}}};
  for (const std::string& intended : intentions.answers)
    beam = answer_next_row(beam, intended, eta);
  beam.resize(std::min(beam.size(), kMostPatternsListed));
  for (Beginning& whole : beam) patterns.entries.push_back(std::move(whole.entry));
  return patterns;
}

}  // namespace gramarye

#include "semantics/likelihoods/open_likelihoods.hpp"

#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "core/exec/work_costs.hpp"
#include "grammar/vectors.hpp"
#include "semantics/lists/list_functions.hpp"

namespace gramarye {
namespace {

/// A guess goes on to one more item with this probability.
constexpr double kGoOn = 0.8;
constexpr double kUsualSymbols = 100;

bool is_sequence(const Type& type) { return type.depth > 0 || type.kind == Kind::text; }

bool matches(std::span<const double> label, const Sequence& output) {
  if (!output || output->size() != label.size()) return false;
  for (std::size_t i = 0; i < label.size(); ++i) {
    if (label[i] != (*output)[i]) return false;
  }
  return true;
}

/// With probability `noise` the label is a guess. So it is where the rule is undefined, if
/// `guesses`; otherwise there is then no label at all, which the data never show.
class ExactValue final : public OpenLikelihood {
 public:
  ExactValue(const LikelihoodInputs& inputs, double symbols, double values, bool guesses)
      : OpenLikelihood(inputs, symbols, values),
        noise_(*inputs.parameters[0]),
        log_noise_(std::log(noise_)),
        guesses_(guesses) {
    find_ceilings([this](const Target& target) {
      std::uint64_t unused = 0;
      double best = score_target(target, std::nullopt, unused);
      // An output that is none of the labels does no better than an undefined one.
      for (const Target::Label& label : target.labels) {
        best = std::max(best, score_target(target, label.items, unused));
      }
      return best;
    });
  }

 private:
  double log_label(const Target::Label& label, const Sequence& output,
                   std::uint64_t& work_done) const override {
    work_done += cost::kMatchValue;
    if (matches(label.items, output)) {
      return noise_ == 1 ? label.log_guess
                         : std::log(1 - noise_ + noise_ * std::exp(label.log_guess));
    }
    return label.log_guess + (!output && guesses_ ? 0 : log_noise_);
  }

  double noise_;
  double log_noise_;
  bool guesses_;
};

/// With probability `noise` the label is a careless copy of the output. Before each item, and at
/// the end, a random item is put in with probability rate / 3, again and again. Otherwise the item
/// is left out or replaced by a random one, with that probability each, or else copied.
class EditNoise final : public OpenLikelihood {
 public:
  explicit EditNoise(const LikelihoodInputs& inputs)
      : OpenLikelihood(inputs, *inputs.parameters[2], 0),
        noise_(*inputs.parameters[0]),
        log_noise_(std::log(noise_)),
        slip_(*inputs.parameters[1] / 3),
        random_item_(slip_ / *inputs.parameters[2]) {
    find_ceilings([this](const Target& target) {
      std::uint64_t unused = 0;
      if (target.labels.size() == 1 && noise_ <= 0.5) {
        return score_target(target, target.labels[0].items, unused);
      }
      // At most one of the labels is the output itself.
      ScoreSum bound;
      bound.add(target.count - std::ranges::max(target.labels, {}, &Target::Label::count).count,
                noise_);
      return bound.score();
    });
  }

 private:
  double log_label(const Target::Label& label, const Sequence& output,
                   std::uint64_t& work_done) const override {
    const std::span<const double> from = output.value_or(std::span<const double>());
    work_done += cost::kEditDistance((from.size() + 1) * (label.items.size() + 1));
    const double log_noisy = log_noise_ + log_copy(from, label.items);
    return matches(label.items, output) ? std::log(1 - noise_ + std::exp(log_noisy)) : log_noisy;
  }

  /// Sums over every way of editing one into the other, a row of the table at a time.
  [[nodiscard]] double log_copy(std::span<const double> from, std::span<const double> to) const {
    // `row[i]` is the probability of having written the label so far, from the first i items.
    thread_local std::vector<double> row;
    row.resize(from.size() + 1);
    const double copied = 1 - 3 * slip_ + random_item_;
    double* const cells = row.data();
    cells[0] = 1;
    for (std::size_t i = 1; i <= from.size(); ++i) cells[i] = cells[i - 1] * slip_;
    double log_scale = 0;
    for (std::size_t written = 0; written < to.size(); ++written) {
      double diagonal = cells[0];
      double left = cells[0] *= random_item_;
      for (std::size_t i = 1; i <= from.size(); ++i) {
        const double above = cells[i];
        const double weight = from[i - 1] == to[written] ? copied : random_item_;
        cells[i] = left = (diagonal * weight + above * random_item_) + left * slip_;
        diagonal = above;
      }
      if (written % kRowsBetweenScalings != kRowsBetweenScalings - 1) continue;
      const double largest = std::ranges::max(row);
      for (double& cell : row) cell /= largest;
      log_scale += std::log(largest);
    }
    if (row.back() > kSmallestTrusted) return log_scale + std::log(row.back() * (1 - slip_));
    return log_copy_slowly(from, to);
  }

  /// The same in logarithms, for sequences so unlike that the table's cells span too wide a range.
  [[nodiscard]] double log_copy_slowly(std::span<const double> from,
                                       std::span<const double> to) const {
    const double log_slip = std::log(slip_);
    const double log_random = std::log(random_item_);
    const double log_copied = std::log(1 - 3 * slip_ + random_item_);
    std::vector<double> row(from.size() + 1);
    for (std::size_t i = 1; i < row.size(); ++i) row[i] = row[i - 1] + log_slip;
    for (const double item : to) {
      double diagonal = std::exchange(row[0], row[0] + log_random);
      for (std::size_t i = 1; i < row.size(); ++i) {
        LogSum sum;
        sum.add(diagonal + (from[i - 1] == item ? log_copied : log_random));
        sum.add(row[i] + log_random);
        sum.add(row[i - 1] + log_slip);
        diagonal = std::exchange(row[i], sum.log());
      }
    }
    return row.back() + std::log1p(-slip_);
  }

  /// The parameters' ranges keep so many rows within what a double holds.
  static constexpr std::size_t kRowsBetweenScalings = 16;
  static constexpr double kSmallestTrusted = 1e-280;

  double noise_;
  double log_noise_;
  double slip_;
  double random_item_;
};

/// Adds `spare` to the labels' chances where it does most good: to those that lie furthest below
/// their share of the labels.
void share_out(double spare, const OpenLikelihood::Target& target, std::span<double> chances) {
  double level = HUGE_VAL;
  for (double last = 0; level != last;) {
    double mass = spare;
    double count = 0;
    for (std::size_t i = 0; i < chances.size(); ++i) {
      const bool raised = chances[i] <= level * target.labels[i].count;
      mass += raised ? chances[i] : 0;
      count += raised ? target.labels[i].count : 0;
    }
    last = std::exchange(level, std::min(level, mass / count));
  }
  for (std::size_t i = 0; i < chances.size(); ++i) {
    chances[i] = std::max(chances[i], level * target.labels[i].count);
  }
}

void require_room(std::size_t found, double allowed, std::string_view what, std::string_view name) {
  if (static_cast<double>(found) <= allowed) return;
  throw InputError(
      fmt::format("the labels have {} different {}, but the likelihood allows for {:g}", found,
                  what, allowed),
      fmt::format("correct the labels, or use `exact_value`, `edit_noise` or `prefix_noise` with a "
                  "higher `{}`",
                  name));
}

}  // namespace

Sequence sequence_of(double cell, const Type& type, const Strings& strings,
                     std::vector<double>& scratch) {
  if (std::isnan(cell)) return std::nullopt;
  if (type.depth > 0) return strings.list(cell);
  scratch.clear();
  if (type.kind == Kind::text) {
    append_characters(strings.text(cell), scratch);
  } else {
    scratch.push_back(cell);
  }
  return scratch;
}

OpenLikelihood::OpenLikelihood(const LikelihoodInputs& inputs, double symbols, double values)
    : type_(inputs.rule), stochastic_(inputs.stochastic), symbols_(symbols), values_(values) {
  std::map<std::uint32_t, std::map<double, double>> counts;
  std::vector<std::uint32_t> order;
  for (const Observation& seen : inputs.observations) {
    if (!counts.contains(seen.row)) order.push_back(seen.row);
    ++counts[seen.row][inputs.class_cells[static_cast<std::size_t>(seen.label)]];
  }
  std::set<double> labels;
  std::set<double> items;
  std::vector<double> scratch;
  for (const std::uint32_t object : order) {
    Target& target = targets_.emplace_back(Target{object});
    for (const auto& [cell, count] : counts[object]) {
      const Sequence label = sequence_of(cell, type_, *inputs.strings, scratch);
      target.labels.push_back(make_label(label.value_or(std::span<const double>())));
      target.labels.back().count = count;
      target.count += count;
      labels.insert(cell);
      items.insert(target.labels.back().items.begin(), target.labels.back().items.end());
      work += cost::kEditDistance(target.labels.back().items.size());
    }
  }
  if (values > 0) {
    require_room(labels.size(), values, "values", "values");
  } else {
    require_room(items.size(), symbols, type_ == Type{Kind::text} ? "characters" : "items",
                 "symbols");
  }
}

OpenLikelihood::Target::Label OpenLikelihood::make_label(std::span<const double> items) const {
  double log_guess = -std::log(values_ > 0 ? values_ : symbols_);
  if (values_ == 0 && is_sequence(type_)) {
    log_guess =
        static_cast<double>(items.size()) * (log_guess + std::log(kGoOn)) + std::log(1 - kGoOn);
  }
  return {{items.begin(), items.end()}, 1, log_guess};
}

void OpenLikelihood::find_ceilings(const std::function<double(const Target&)>& ceiling_of) {
  ceiling = 0;
  for (Target& target : std::views::reverse(targets_)) {
    target.later_ceiling = ceiling;
    // No distribution does better than that of the labels themselves.
    const auto own_share = [&](const Target::Label& label) {
      return label.count * std::log(label.count / target.count);
    };
    ceiling = with_slack(ceiling +
                         (stochastic_ ? total_of(target.labels, own_share) : ceiling_of(target)));
  }
}

double OpenLikelihood::score_target(const Target& target, const Sequence& output,
                                    std::uint64_t& work_done) const {
  double total = 0;
  for (const Target::Label& label : target.labels) {
    const double log = log_label(label, output, work_done);
    total += label.count * (log == kLogZero ? kMiss : log);
  }
  return total;
}

double OpenLikelihood::score(const Outputs& outputs, double floor) const {
  std::uint64_t unused = 0;
  if (stochastic_) {
    return total_of(targets_, [&](const Target& target) {
      return score_distribution(target, {outputs.distributions[target.object], 0, outputs.strings},
                                unused);
    });
  }
  thread_local std::vector<double> scratch;
  const auto output_of = [&](std::uint32_t object) {
    return sequence_of(outputs.cells[object], type_, *outputs.strings, scratch);
  };
  return score_each(output_of, floor, unused);
}

void OpenLikelihood::find_chances(const Target& target, const PartialDistribution& distribution,
                                  std::span<double> chances, std::uint64_t& work_done) const {
  thread_local std::vector<double> scratch;
  std::ranges::fill(chances, 0);
  for (const auto& [cell, probability] : distribution.outcomes) {
    const Sequence output = sequence_of(cell, type_, *distribution.strings, scratch);
    work_done += cost::kLabelChances(chances.size());
    for (std::size_t i = 0; i < chances.size(); ++i) {
      chances[i] += probability * std::exp(log_label(target.labels[i], output, work_done));
    }
  }
}

double OpenLikelihood::log_chance_slowly(const Target::Label& label,
                                         const PartialDistribution& distribution,
                                         std::uint64_t& work_done) const {
  std::vector<double> scratch;
  LogSum sum;
  work_done += cost::kLabelChances(4 * distribution.outcomes.size());
  for (const auto& [cell, probability] : distribution.outcomes) {
    sum.add(std::log(probability) +
            log_label(label, sequence_of(cell, type_, *distribution.strings, scratch), work_done));
  }
  return sum.log() == kLogZero ? kMiss : sum.log();
}

double OpenLikelihood::score_distribution(const Target& target,
                                          const PartialDistribution& distribution,
                                          std::uint64_t& work_done) const {
  constexpr double kSmallestTrusted = 1e-280;
  thread_local std::vector<double> chances;
  chances.resize(target.labels.size());
  find_chances(target, distribution, chances, work_done);
  work_done += cost::kLabelChances(chances.size());
  const bool bound = distribution.unexplored > 0;
  if (bound) share_out(distribution.unexplored, target, chances);
  double total = 0;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    const Target::Label& label = target.labels[i];
    total += label.count * (bound || chances[i] > kSmallestTrusted
                                ? std::log(std::max(chances[i], kSmallestTrusted))
                                : log_chance_slowly(label, distribution, work_done));
  }
  return bound ? with_slack(total) : total;
}

double OpenLikelihood::log_chance(std::span<const double> label, const Sequence& output) const {
  std::uint64_t unused = 0;
  return log_label(make_label(label), output, unused);
}

std::unique_ptr<Likelihood> match_lists(const LikelihoodInputs& inputs) {
  if (!inputs.parameters[0]) {
    throw InputError("the noise of `exact_match` cannot be unknown for rules that give lists",
                     "give it a number, and compare the evidence of a few");
  }
  return std::make_unique<ExactValue>(inputs, kUsualSymbols, 0, false);
}

void add_open_likelihoods(Registry& registry) {
  const Parameter symbols{"symbols", kUsualSymbols, 1, 1e9};
  registry.add_likelihood({.name = "exact_value",
                           .parameters = {{"noise", 0.05, 0, 1}, symbols, {"values", 0, 0, 1e15}},
                           .kinds = {Kind::integer, Kind::real, Kind::text},
                           .output = &value_output(),
                           .make =
                               [](const LikelihoodInputs& inputs) {
                                 return std::make_unique<ExactValue>(inputs, *inputs.parameters[1],
                                                                     *inputs.parameters[2], true);
                               },
                           .scores_lists = true,
                           .yields_name = true});
  registry.add_likelihood(
      {.name = "edit_noise",
       .parameters = {{"noise", 0.05, 0, 1}, {"rate", 0.3, 1e-6, 0.99}, symbols},
       .kinds = {Kind::text},
       .output = &value_output(),
       .make = [](const LikelihoodInputs& inputs) { return std::make_unique<EditNoise>(inputs); },
       .scores_lists = true,
       .yields_name = true});
}

}  // namespace gramarye

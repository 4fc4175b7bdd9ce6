#include "jobs/fit/agreement.hpp"

#include <algorithm>
#include <numeric>

#include "core/random.hpp"
#include "jobs/fit/fit_warnings.hpp"

namespace gramarye {
namespace {

/// Says which single trials share a cell. A person who lacks a row or two is taken to have seen
/// what the others saw: cells of their own would each count for as much as everyone else's.
class CellKeys {
 public:
  CellKeys(const FitPlan& plan, std::uint32_t episode)
      : online_(plan.request.responses.online),
        own_(plan.experiment->episodes[episode]),
        fullest_(
            plan.experiment->episodes[plan.concepts.fullest[plan.concepts.of_episode[episode]]]),
        counterparts_(counterpart_rows(plan.experiment->problem, own_, fullest_, online_)) {}

  /// The examples before a row, and its object.
  std::pair<std::uint64_t, std::uint32_t> of(std::uint32_t row) {
    const auto found = std::ranges::lower_bound(own_.rows, row, {}, &Episode::Row::row);
    const Episode& episode = counterparts_.empty() ? own_ : fullest_;
    const Episode::Row& place =
        counterparts_.empty() ? *found : counterparts_[found - own_.rows.begin()];
    return {history(episode, online_ ? place.after : episode.trials()), place.object};
  }

 private:
  /// Equal for the same examples in any order.
  std::uint64_t history(const Episode& episode, std::uint32_t trials) {
    if (histories_.empty()) {
      histories_.push_back(mix_hash(0, episode.design));
      for (const Observation& example : episode.examples) {
        histories_.resize(example.trial + 2, std::uint64_t{histories_.back()});
        histories_.back() +=
            mix_hash(mix_hash(1, example.row), static_cast<std::uint64_t>(example.label));
      }
    }
    return histories_[trials];
  }

  bool online_;
  const Episode& own_;
  const Episode& fullest_;
  std::vector<Episode::Row> counterparts_;
  std::vector<std::uint64_t> histories_;
};

/// The groups' replicates are added up one by one, since groups that share a pool err together.
std::optional<double> log_likelihood_error(std::span<const GroupFit> fits) {
  std::vector<double> sums;
  for (const GroupFit& fit : fits) {
    if (!fit.replicate_gaps) return std::nullopt;
    sums.resize(std::max(sums.size(), fit.replicate_gaps->size()));
    for (std::size_t i = 0; i < fit.replicate_gaps->size(); ++i)
      sums[i] += (*fit.replicate_gaps)[i];
  }
  double variance = 0;
  for (const double sum : sums) variance += sum * sum / static_cast<double>(sums.size());
  return std::sqrt(variance);
}

}  // namespace

std::vector<ResponseCell> make_cells(const FitPlan& plan, std::size_t group, const GroupFit& fit) {
  const Answers& answers = plan.answers[group];
  const bool merge = answers.tallying == Tallying::trials;
  std::vector<ResponseCell> cells;
  std::map<std::tuple<std::pair<std::uint64_t, std::uint32_t>, bool, std::uint32_t>, std::size_t>
      known;
  std::optional<CellKeys> keys;
  std::uint32_t episode = kMissing;
  for (const ResponseBlock& block : answers.blocks) {
    if (merge && std::exchange(episode, block.episode) != block.episode)
      keys.emplace(plan, block.episode);
    for (std::size_t i = block.first; i < block.last; ++i) {
      const Response& response = answers.responses[i];
      const auto key = merge ? keys->of(response.row) : std::pair(std::uint64_t{i}, 0U);
      const auto add = [&](bool held_out, const std::vector<double>& predicted) {
        for (const auto& [row, object, yes, no, label] : answers.by_class(response)) {
          const auto [entry, fresh] = known.try_emplace({key, held_out, label}, cells.size());
          if (fresh) cells.push_back({block.episode, row, held_out, label});
          add_to(cells[entry->second], yes, no, predicted[i * answers.classes + label]);
        }
      };
      const bool held = !fit.held_out.empty() && !std::isnan(fit.held_out[i * answers.classes]);
      if (!held || plan.request.hold_out.folds) add(false, fit.predicted);
      if (held) add(true, fit.held_out);
    }
  }
  return cells;
}

Agreement agreement_of(std::span<const ResponseCell> cells, bool held_out) {
  constexpr double kConstant = 1e-18;
  ResponseCell mean;
  for (const ResponseCell& cell : cells) {
    if (cell.held_out == held_out) add_to(mean, cell.observed, 1 - cell.observed, cell.predicted);
  }
  double people = 0;
  double model = 0;
  double both = 0;
  double errors = 0;
  for (const ResponseCell& cell : cells) {
    if (cell.held_out != held_out) continue;
    people += std::pow(cell.observed - mean.observed, 2);
    model += std::pow(cell.predicted - mean.predicted, 2);
    both += (cell.observed - mean.observed) * (cell.predicted - mean.predicted);
    errors += std::pow(cell.observed - cell.predicted, 2);
  }
  Agreement agreement{.rmsd = std::sqrt(errors / mean.responses)};
  if (people > kConstant && model > kConstant) agreement.r2 = both * both / (people * model);
  return agreement;
}

FitQuality quality_of(std::span<const GroupFit> fits, std::span<const ResponseCell> cells) {
  FitQuality quality{.fitted = {.agreement = agreement_of(cells, false)}};
  FitScores held{.agreement = agreement_of(cells, true)};
  for (const GroupFit& fit : fits) {
    quality.fitted.log_likelihood += fit.log_likelihood;
    quality.fitted.responses += fit.responses;
    quality.free_count += fit.free_count();
    quality.aic += fit.aic();
    quality.bic += fit.bic();
    held.log_likelihood += fit.held_out_log_likelihood();
    held.responses += fit.held_out_responses;
    quality.converged = quality.converged && has_converged(fit);
  }
  quality.mcse = log_likelihood_error(fits);
  if (held.responses > 0) quality.held_out = held;
  return quality;
}

std::vector<CalibrationBin> calibrate(const FitPlan& plan, std::span<const GroupFit> fits) {
  constexpr std::size_t kBins = 10;
  std::vector<CalibrationBin> bins(kBins);
  for (std::size_t group = 0; group < fits.size(); ++group) {
    const Answers& answers = plan.answers[group];
    for (std::size_t i = 0; i < answers.responses.size(); ++i) {
      for (const Response& each : answers.by_class(answers.responses[i])) {
        const double predicted = fits[group].predicted[i * answers.classes + each.label];
        add_to(bins[std::min(kBins - 1, static_cast<std::size_t>(predicted * kBins))], each.yes,
               each.no, predicted);
      }
    }
  }
  std::erase_if(bins, [](const CalibrationBin& bin) { return bin.responses == 0; });
  return bins;
}

}  // namespace gramarye

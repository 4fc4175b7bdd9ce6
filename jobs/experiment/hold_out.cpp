#include "jobs/experiment/hold_out.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "core/random.hpp"
#include "data/cells.hpp"

namespace gramarye {
namespace {

using UnitKey = std::vector<std::uint32_t>;

class UnitFinder {
 public:
  UnitFinder(const Experiment& experiment, const Concepts& concepts, const HoldOutOptions& options)
      : experiment_(experiment),
        columns_(columns_for(experiment.table, options.by, "--hold-out-by")),
        concepts_(concepts.of_episode) {}

  /// Sets what the unit is, and each response's.
  Folds find(const Answers& answers) {
    Folds folds{.unit = unit_for(answers.blocks)};
    for (const ResponseBlock& block : answers.blocks) {
      for (const Response& response : answers.of(block)) {
        const auto entry = numbers_.try_emplace({folds.unit, key(folds.unit, block, response.row)},
                                                numbers_.size());
        folds.unit_of.push_back(entry.first->second);
      }
    }
    return folds;
  }

 private:
  [[nodiscard]] HeldUnit unit_for(std::span<const ResponseBlock> blocks) const {
    const auto varies = [&](const auto& property) {
      return std::ranges::count(blocks, std::invoke(property, blocks[0]), property) <
             std::ssize(blocks);
    };
    if (!columns_.empty()) return HeldUnit::columns;
    if (varies([&](const ResponseBlock& block) { return concepts_[block.episode]; }))
      return HeldUnit::whole_concept;
    if (varies(&ResponseBlock::episode)) return HeldUnit::episode;
    return varies(&ResponseBlock::trials) ? HeldUnit::trial : HeldUnit::stimulus;
  }

  [[nodiscard]] UnitKey key(HeldUnit unit, const ResponseBlock& block, std::uint32_t row) const {
    if (unit == HeldUnit::columns) return experiment_.codes(columns_, row);
    if (unit == HeldUnit::whole_concept) return {concepts_[block.episode]};
    if (unit == HeldUnit::episode) return {block.episode};
    // Unlabelled rows may all follow one trial, as transfer items do, so each is a unit.
    if (unit == HeldUnit::trial && experiment_.problem.teaches(row)) return {block.trials};
    const Objects& objects = experiment_.problem.data.rows.objects;
    UnitKey key = {unit == HeldUnit::trial ? block.trials : 0,
                   objects.scenes.empty() ? 0 : objects.scenes[row]};
    for (const Feature& feature : objects.features) key.push_back(feature.codes[row]);
    return key;
  }

  const Experiment& experiment_;
  std::vector<std::size_t> columns_;
  std::span<const std::uint32_t> concepts_;
  std::map<std::pair<HeldUnit, UnitKey>, std::uint32_t> numbers_;
};

/// A fold for each of some units.
std::vector<std::uint32_t> shuffled_folds(std::size_t units, const HoldOutOptions& options,
                                          std::uint64_t seed) {
  std::vector<std::uint32_t> folds(units, kMissing);
  const auto count = static_cast<double>(units);
  const double held = std::clamp(std::round(options.share.value_or(0) * count), 1.0, count - 1);
  for (std::uint32_t i = 0; i < units; ++i) {
    if (options.folds || i < held) folds[i] = i % options.folds.value_or(1);
  }
  Random random(seed, Stream::held_out_units);
  for (auto left = static_cast<std::uint32_t>(units); left > 1; --left) {
    std::swap(folds[left - 1], folds[random.below(left)]);
  }
  return folds;
}

}  // namespace

std::vector<Folds> deal_folds(const Experiment& experiment, const Concepts& concepts,
                              std::span<const Answers> groups, const HoldOutOptions& options,
                              std::uint64_t seed) {
  std::vector<Folds> all;
  if (!options.wanted()) return all;
  UnitFinder finder(experiment, concepts, options);
  for (const Answers& answers : groups) {
    const std::string& name = experiment.groups[all.size()];
    Folds& folds = all.emplace_back(finder.find(answers));
    std::map<std::uint32_t, std::size_t> places;
    for (const std::uint32_t unit : folds.unit_of) places.try_emplace(unit, places.size());
    folds.units = places.size();
    if (folds.units < 2) {
      throw InputError(fmt::format(
          "{}: the responses{} {}, so none can be held out", experiment.table.name,
          name.empty() ? "" : " of " + quote(name),
          options.by.empty() ? "are all to one stimulus" : "all agree in --hold-out-by"));
    }
    const std::vector<std::uint32_t> dealt = shuffled_folds(folds.units, options, seed);
    folds.sizes.resize(std::min<std::size_t>(options.folds.value_or(1), folds.units));
    for (const std::uint32_t fold : dealt) {
      if (fold != kMissing) ++folds.sizes[fold].units;
    }
    for (std::size_t i = 0; i < folds.unit_of.size(); ++i) {
      const std::uint32_t fold = folds.fold_of.emplace_back(dealt[places[folds.unit_of[i]]]);
      const Response& response = answers.responses[i];
      if (fold != kMissing) folds.sizes[fold].responses += response.yes + response.no;
    }
  }
  return all;
}

std::optional<std::string> uneven_folds_warning(std::span<const Folds> groups) {
  constexpr double kLopsided = 0.8;
  for (const Folds& folds : groups) {
    double total = 0;
    for (const Folds::Size& size : folds.sizes) total += size.responses;
    const double most = std::ranges::max(folds.sizes, {}, &Folds::Size::responses).responses;
    if (folds.sizes.size() == 1 || most <= kLopsided * total) continue;
    return with_hint(fmt::format("one of the {} folds has {:.0f} of the {:.0f} responses, so they "
                                 "are predicted from very few",
                                 folds.sizes.size(), most, total),
                     "look for a mistyped example, or choose what is held out with --hold-out-by");
  }
  return std::nullopt;
}

}  // namespace gramarye

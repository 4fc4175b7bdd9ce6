// Noise at the end of a sequence, after Yang and Piantadosi (2022). With probability `noise` the
// label is the output with its end changed: the last item is dropped with probability `rate`, again
// and again, and then a random item is added with that probability, again and again.
//
// A label can only come from its own prefixes, so a whole distribution is scored in one sweep up
// the tree of the labels' prefixes, and one sweep down.
#include "core/exec/work_costs.hpp"
#include "semantics/likelihoods/open_likelihoods.hpp"

namespace gramarye {
namespace {

class PrefixTree {
 public:
  struct Prefix {
    double last_item = 0;
    /// It comes before its children. The first is the empty prefix, so 0 can stand for no child.
    std::uint32_t parent = 0;
    std::uint32_t first_child = 0;
    std::uint32_t next_sibling = 0;
  };
  /// How far a sequence follows the tree, and how many of its items are then left.
  struct Match {
    std::uint32_t prefix = 0;
    std::size_t left = 0;
  };

  explicit PrefixTree(const OpenLikelihood::Target& target) {
    for (const auto& label : target.labels) {
      std::uint32_t at = 0;
      for (const double item : label.items) {
        if (child(at, item) == 0) {
          prefixes.push_back({item, at, 0, prefixes[at].first_child});
          prefixes[at].first_child = prefixes.size() - 1;
        }
        at = child(at, item);
      }
      labels.push_back(at);
    }
  }

  [[nodiscard]] Match match(std::span<const double> items) const {
    Match found{0, items.size()};
    for (const double item : items) {
      const std::uint32_t next = child(found.prefix, item);
      if (next == 0) break;
      found = {next, found.left - 1};
    }
    return found;
  }
  /// The same for the items that `append_characters` would give.
  [[nodiscard]] Match match(std::string_view text) const {
    const auto continues = [](char byte) {
      return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
    };
    Match found;
    while (!text.empty()) {
      std::uint32_t code = static_cast<unsigned char>(text[0]);
      std::size_t bytes = 1;
      for (; code > 0x7F && bytes < text.size() && continues(text[bytes]); ++bytes) {
        code = code << 8U | static_cast<unsigned char>(text[bytes]);
      }
      const std::uint32_t next = child(found.prefix, code);
      if (next == 0) break;
      found.prefix = next;
      text.remove_prefix(bytes);
    }
    found.left = text.size() - std::ranges::count_if(text, continues);
    return found;
  }

  std::vector<Prefix> prefixes{1};
  /// The prefix that is the whole of each label.
  std::vector<std::uint32_t> labels;

 private:
  [[nodiscard]] std::uint32_t child(std::uint32_t parent, double item) const {
    std::uint32_t at = prefixes[parent].first_child;
    while (at != 0 && prefixes[at].last_item != item) at = prefixes[at].next_sibling;
    return at;
  }
};

class PrefixNoise final : public OpenLikelihood {
 public:
  explicit PrefixNoise(const LikelihoodInputs& inputs)
      : OpenLikelihood(inputs, *inputs.parameters[2], 0),
        noise_(*inputs.parameters[0]),
        rate_(*inputs.parameters[1]),
        added_(rate_ / *inputs.parameters[2]) {
    // Smaller powers would only slow the arithmetic down.
    constexpr double kNegligible = 1e-290;
    constexpr std::size_t kMostPowers = 100'000;
    while (powers_.back() > kNegligible && powers_.size() < kMostPowers) {
      powers_.push_back(powers_.back() * rate_);
    }
    for (const Target& target : targets()) trees_.emplace_back(target);
    find_ceilings([](const Target&) { return 0; });
  }

 private:
  double log_label(const Target::Label& label, const Sequence& output,
                   std::uint64_t& work_done) const override {
    const std::span<const double> from = output.value_or(std::span<const double>());
    const std::span<const double> to = label.items;
    const auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(from, to).in1 - from.begin());
    work_done += cost::kLabelChances(4) + cost::kPrefixTree(shared);
    // Over the lengths that could be kept, as a multiple of the term for the longest.
    double sum = 1;
    for (std::size_t kept = 1; kept <= shared; ++kept) sum = sum * rate_ * added_ + (1 - rate_);
    const double log_noisy = std::log(noise_ * (1 - rate_) * sum) +
                             static_cast<double>(from.size() - shared) * std::log(rate_) +
                             static_cast<double>(to.size() - shared) * std::log(added_);
    const bool same = output && shared == from.size() && shared == to.size();
    return same ? std::log(1 - noise_ + std::exp(log_noisy)) : log_noisy;
  }

  void find_chances(const Target& target, const PartialDistribution& distribution,
                    std::span<double> chances, std::uint64_t& work_done) const override {
    const PrefixTree& tree = trees_[&target - targets().data()];
    const std::size_t count = tree.prefixes.size();
    thread_local std::vector<double> cells;
    cells.assign(2 * count, 0);
    double* const exact = cells.data();
    double* const reached = exact + count;
    for (const auto& [cell, probability] : distribution.outcomes) {
      if (std::isnan(cell)) {
        reached[0] += probability;
        continue;
      }
      const auto [prefix, left] = type_.depth > 0 ? tree.match(distribution.strings->list(cell))
                                                  : tree.match(distribution.strings->text(cell));
      if (left == 0) exact[prefix] += probability;
      if (left < powers_.size()) reached[prefix] += probability * powers_[left];
    }
    work_done += cost::kPrefixOutcomes(distribution.outcomes.size()) + cost::kPrefixTree(count);
    for (std::size_t at = count - 1; at > 0; --at) {
      reached[tree.prefixes[at].parent] += rate_ * reached[at];
    }
    for (std::size_t at = 1; at < count; ++at) {
      reached[at] = (1 - rate_) * reached[at] + added_ * reached[tree.prefixes[at].parent];
    }
    for (std::size_t i = 0; i < chances.size(); ++i) {
      const std::uint32_t at = tree.labels[i];
      chances[i] = (1 - noise_) * exact[at] + noise_ * (1 - rate_) * reached[at];
    }
  }

  double noise_;
  double rate_;
  /// The chance of adding one certain item.
  double added_;
  std::vector<double> powers_{1};
  /// For each target.
  std::vector<PrefixTree> trees_;
};

}  // namespace

void add_prefix_noise(Registry& registry) {
  registry.add_likelihood(
      {.name = "prefix_noise",
       .parameters = {{"noise", 1, 0, 1}, {"rate", 0.01, 1e-6, 0.99}, {"symbols", 0, 0, 1e9}},
       .kinds = {Kind::text},
       .output = &value_output(),
       .make = [](const LikelihoodInputs& inputs) { return std::make_unique<PrefixNoise>(inputs); },
       .scores_lists = true,
       .yields_name = true});
}

}  // namespace gramarye

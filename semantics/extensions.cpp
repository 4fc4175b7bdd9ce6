#include "semantics/extensions.hpp"

#include "core/random.hpp"

namespace gramarye {
namespace {

/// A counting likelihood's tallies as a table for each byte of an extension. Decay gives every
/// trial a weight of its own, and then this is several times faster than counting bits.
class ByteTables {
 public:
  /// Building the tables takes about as long as scoring this many extensions.
  static constexpr std::size_t kWorthwhile = 256;

  ByteTables(const CountingLikelihood& likelihood, std::size_t objects) : likelihood_(likelihood) {
    std::vector<Word> plane(words_for(objects));
    const auto tally = [&] {
      Sums sums{};
      for (std::size_t i = 0; i < likelihood.tallies.size(); ++i) {
        sums[i] = likelihood.tallies[i].sum({plane.data()});
      }
      return sums;
    };
    empty_ = tally();
    for (std::size_t first = 0; first < objects; first += kByte) {
      ByteTable table{first};
      bool counts = false;
      for (std::size_t bit = 0; bit < kByte && first + bit < objects; ++bit) {
        set_bit(plane.data(), first + bit);
        const Sums with = tally();
        plane[first / kWordBits] = 0;
        counts = counts || with != empty_;
        for (std::size_t rest = 0; counts && rest < std::size_t{1} << bit; ++rest) {
          for (std::size_t i = 0; i < with.size(); ++i) {
            table.sums[(std::size_t{1} << bit) + rest][i] =
                table.sums[rest][i] + with[i] - empty_[i];
          }
        }
      }
      if (counts) tables_.push_back(table);
    }
  }

  /// Many extensions have the same sums, so recent scores are remembered.
  double score(const Word* holds) {
    auto [a, b, c] = empty_;
    for (const ByteTable& table : tables_) {
      const Sums& own =
          table.sums[holds[table.first / kWordBits] >> table.first % kWordBits & 0xFFU];
      a += own[0];
      b += own[1];
      c += own[2];
    }
    auto& [sums, score] = recent_[mix_hash(mix_hash(a, b), c) % recent_.size()];
    if (!score || sums[0] != a || sums[1] != b || sums[2] != c) {
      sums = {a, b, c};
      score = likelihood_.from_sums(sums);
    }
    return *score;
  }

 private:
  using Sums = CountingLikelihood::Sums;
  static constexpr std::size_t kByte = 8;
  struct ByteTable {
    std::size_t first = 0;
    std::array<Sums, std::size_t{1} << kByte> sums{};
  };

  const CountingLikelihood& likelihood_;
  std::array<std::pair<Sums, std::optional<double>>, 512> recent_{};
  Sums empty_{};
  std::vector<ByteTable> tables_;
};

}  // namespace

ExtensionSpace::ExtensionSpace(const Grammar& grammar, const Registry& registry,
                               const Objects& objects, std::span<const Value> classes)
    : objects_(objects),
      groups_(group_by_identity(grammar, objects)),
      universe_(groups_.first_rows.size(), 1),
      grammar_(grammar),
      back_end_(make_back_end(grammar, registry, objects, groups_.first_rows, classes)) {}

std::vector<Word> ExtensionSpace::extensions_of(std::span<const Derivation* const> rules) const {
  const std::size_t width = words();
  std::vector<Word> extensions(2 * width * rules.size());
  const std::unique_ptr<TreeRunner> runner = back_end_->runner();
  const ClassIndex index(back_end_->class_cells);
  Word* next = extensions.data();
  for (const Derivation* rule : rules) {
    const Outputs outputs = runner->outputs(make_tree(grammar_, *rule));
    for (std::size_t object = 0; classes() > 0 && object < universe_.size(); ++object) {
      const std::ptrdiff_t label = index.find(outputs.cells[object]);
      if (label >= 0) set_bit(next, label * universe_.size() + object);
    }
    for (std::size_t i = 0; classes() == 0 && i < width; ++i) {
      next[i] = outputs.holds[i];
      if (outputs.fails != nullptr) next[width + i] = ~(outputs.holds[i] | outputs.fails[i]);
    }
    next += 2 * width;
    next[-1] &= tail_mask(universe_.size());
  }
  return extensions;
}

void ExtensionSpace::score_classes(const Likelihood& likelihood, std::span<const Word> extensions,
                                   std::span<double> scores) const {
  std::vector<double> cells(universe_.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    std::ranges::fill(cells, kUndefined);
    for (std::size_t word = 0; word < words(); ++word) {
      for_each_bit(extensions[2 * words() * i + word], word * kWordBits, [&](std::size_t at) {
        cells[at % cells.size()] = back_end_->class_cells[at / cells.size()];
      });
    }
    scores[i] = likelihood.score({.cells = cells.data()}, kNoFloor);
  }
}

void ExtensionSpace::score(const ChosenLikelihood& chosen, std::vector<Observation> examples,
                           std::span<const Word> extensions, std::span<double> scores,
                           std::span<LabelNoise> noise) const {
  for (Observation& example : examples) example.row = place(example.row);
  const std::unique_ptr<const Likelihood> likelihood =
      chosen.info->make({chosen.parameters, examples, objects_, groups_.first_rows, universe_,
                         back_end_->class_cells});
  if (classes() > 0) return score_classes(*likelihood, extensions, scores);
  const std::size_t width = words();
  const auto* counting = dynamic_cast<const CountingLikelihood*>(likelihood.get());
  std::optional<ByteTables> tables;
  constexpr std::size_t kMostWords = 4;
  if (counting != nullptr && !counting->line && width <= kMostWords &&
      scores.size() >= ByteTables::kWorthwhile) {
    tables.emplace(*counting, universe_.size());
  }
  const std::optional<LabelNoise> fixed = chosen.label_noise(2);
  std::vector<Word> fails(width);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Word* holds = &extensions[2 * width * i];
    Word undefined = 0;
    for (std::size_t word = 0; word < width; ++word) undefined |= holds[width + word];
    Outputs outputs{holds};
    if (undefined != 0) {
      for (std::size_t word = 0; word < width; ++word) {
        fails[word] = ~(holds[word] | holds[width + word]);
      }
      fails.back() &= tail_mask(universe_.size());
      outputs.fails = fails.data();
    }
    scores[i] =
        tables && undefined == 0 ? tables->score(holds) : likelihood->score(outputs, kNoFloor);
    if (!noise.empty()) noise[i] = fixed ? *fixed : likelihood->learn_noise(outputs).label;
  }
}

ExtensionSpace::Gain ExtensionSpace::gain_of(const LabelOdds& odds, const Observation& example,
                                             const Component& component) const {
  const auto label = static_cast<std::size_t>(example.label);
  if (classes() > 0) return {place(example.row, label), odds.positive};
  // Indexing, since a branch on the label could not be predicted.
  const std::array by_label = {odds.negative, odds.positive};
  return {place(example.row), by_label[label == component.category ? 1 : 0]};
}

// The likelihood is a product over the objects, so each byte of an extension looks up its factor.
void ExtensionSpace::weigh(const LabelOdds& odds, std::span<const Observation> examples,
                           const Component& component, std::span<const Word> extensions,
                           std::span<const std::uint32_t> partial,
                           std::span<double> weights) const {
  constexpr std::size_t kByte = 8;
  const std::size_t width = words();
  std::vector<double> gains(places());
  std::vector<double> from_negatives(partial.empty() ? 0 : universe_.size());
  for (const Observation& example : examples) {
    auto [at, gain] = gain_of(odds, example, component);
    if (odds.decay > 0) gain *= std::pow(examples.back().trial - example.trial + 1, -odds.decay);
    gains[at] += gain;
    if (!partial.empty() && static_cast<std::size_t>(example.label) != component.category) {
      from_negatives[at] += gain;
    }
  }
  std::array<double, std::size_t{1} << kByte> factors{};
  for (std::size_t first = 0; first < gains.size(); first += kByte) {
    const auto own = std::span(gains).subspan(first, std::min(kByte, gains.size() - first));
    if (std::ranges::all_of(own, [](double gain) { return gain == 0; })) continue;
    factors[0] = 1;
    std::size_t filled = 1;
    for (const double gain : own) {
      const double lesser = std::exp(-std::abs(gain));
      const auto [without, with] = gain > 0 ? std::pair(lesser, 1.0) : std::pair(1.0, lesser);
      for (std::size_t low = 0; low < filled; ++low) {
        factors[filled + low] = factors[low] * with;
        factors[low] *= without;
      }
      filled *= 2;
    }
    const Word* word = &extensions[first / kWordBits];
    for (double& weight : weights) {
      weight *= factors[*word >> first % kWordBits & 0xFFU];
      word += 2 * width;
    }
  }
  // Where a rule is undefined it misses every label, the negative ones too.
  for (const std::uint32_t i : partial) {
    for (std::size_t at = 0; at < width; ++at) {
      for_each_bit(extensions[(2 * i + 1) * width + at], at * kWordBits,
                   [&](std::size_t object) { weights[i] *= std::exp(from_negatives[object]); });
    }
  }
}

}  // namespace gramarye

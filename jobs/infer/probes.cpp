#include "jobs/infer/probes.hpp"

#include <algorithm>

#include "core/exec/work_costs.hpp"
#include "core/random.hpp"
#include "data/features.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostProbes = 4096;
constexpr std::size_t kSceneProbes = 512;
constexpr std::uint32_t kLargestMadeUpScene = 6;

/// Grows a table that has the data's features and levels.
class Builder {
 public:
  explicit Builder(const Objects& data) : data_(data) {
    for (const Feature& feature : data.features) {
      probes_.features.push_back(
          {feature.name, feature.type, feature.categorical, feature.numbers, feature.texts, {}});
      // Where cells are missing, `a == 0 or a == 1` is not `true`.
      const bool gaps = contains(feature.codes, kMissing);
      choices_.push_back(static_cast<std::uint32_t>(level_count(feature) + (gaps ? 1 : 0)));
    }
  }

  [[nodiscard]] double combinations() const {
    double product = 1;
    for (const std::uint32_t count : choices_) product *= count;
    return product;
  }

  void add_combination(std::size_t number) {
    add([&](std::size_t i) {
      const auto choice = static_cast<std::uint32_t>(number % choices_[i]);
      number /= choices_[i];
      return choice;
    });
  }
  void add_random() {
    add([&](std::size_t i) { return random_.below(choices_[i]); });
  }
  void add_copy(std::size_t row) {
    add([&](std::size_t i) { return data_.features[i].codes[row]; });
  }

  /// The first scenes of the data, as many as fit, then made-up ones.
  void add_scenes() {
    std::vector<std::size_t> sizes(std::size_t{std::ranges::max(data_.scenes)} + 1);
    for (const std::uint32_t scene : data_.scenes) ++sizes[scene];
    std::uint32_t scenes = 0;
    for (std::size_t total = 0; scenes < sizes.size() && total + sizes[scenes] <= kSceneProbes;) {
      total += sizes[scenes++];
    }
    for (std::size_t row = 0; row < data_.rows; ++row) {
      if (data_.scenes[row] >= scenes) continue;
      add_copy(row);
      probes_.scenes.push_back(data_.scenes[row]);
    }
    for (const std::size_t end = probes_.rows + kSceneProbes; probes_.rows < end; ++scenes) {
      for (std::uint32_t left = random_.below(kLargestMadeUpScene) + 1; left > 0; --left) {
        add_random();
        probes_.scenes.push_back(scenes);
      }
    }
  }

  Objects take() { return std::move(probes_); }

 private:
  template <class Choose>
  void add(Choose choose) {
    for (std::size_t i = 0; i < choices_.size(); ++i) {
      Feature& feature = probes_.features[i];
      const std::uint32_t choice = choose(i);
      feature.codes.push_back(choice < level_count(feature) ? choice : kMissing);
    }
    ++probes_.rows;
  }

  const Objects& data_;
  Objects probes_;
  std::vector<std::uint32_t> choices_;
  /// Not the run's seed: which rules count as one should not change from run to run.
  Random random_{0, 0};
};

}  // namespace

std::optional<Objects> make_probes(const Problem& problem) {
  const Objects& data = problem.data.rows.objects;
  if (!data.relations.empty() || uses(problem.grammar, Op::objects)) return std::nullopt;
  Builder builder(data);
  if (uses(problem.grammar, Op::context)) {
    builder.add_scenes();
  } else if (const double count = builder.combinations(); count <= kMostProbes) {
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) builder.add_combination(i);
  } else {
    const std::size_t copies = std::min(data.rows, kMostProbes / 2);
    for (std::size_t i = 0; i < copies; ++i) builder.add_copy(i * data.rows / copies);
    for (std::size_t i = 0; i < kMostProbes / 2; ++i) builder.add_random();
  }
  return builder.take();
}

double cost_per_node(const Grammar& grammar, const Objects& objects) {
  const auto rows = static_cast<double>(objects.rows);
  const bool packed = std::ranges::all_of(grammar.nonterminals, [](const Nonterminal& symbol) {
    return symbol.type.kind == Kind::boolean;
  });
  double width = packed ? rows / 64 : rows;
  if (uses(grammar, Op::objects)) {
    width *= rows;
  } else if (uses(grammar, Op::context)) {
    width *= kLargestMadeUpScene;
  }
  return cost::kNodeOnObjects + width;
}

}  // namespace gramarye

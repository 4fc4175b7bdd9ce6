#include "jobs/infer/probes.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/exec/work_costs.hpp"
#include "core/random.hpp"
#include "data/features.hpp"
#include "data/list_cells.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/utf8.hpp"
#include "grammar/vectors.hpp"
#include "jobs/problem/list_columns.hpp"
#include "semantics/back_end.hpp"
#include "semantics/crossing.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostProbes = 4096;
constexpr std::size_t kMostProgramProbes = 128;
constexpr std::size_t kMadeUpValues = 64;
constexpr int kFurtherIntegers = 8;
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

/// Sequences of every short length, and a little beyond the longest, made of the items in `pool`.
template <class Item, class Spell>
void add_sequences(Feature& feature, const std::vector<Item>& pool, std::size_t longest,
                   const Spell& spell) {
  Random random(0, 1);
  for (std::size_t i = 0; i < kMadeUpValues && !pool.empty(); ++i) {
    std::vector<Item> items(i % (std::min(longest, kMadeUpValues) + 3));
    for (Item& item : items) item = pool[random.below(pool.size())];
    feature.texts.push_back(spell(std::move(items)));
  }
}

bool picks_word(const Grammar& grammar, std::uint32_t column) {
  bool picks = false;
  if (!has_words(grammar)) return picks;
  for_each_term(selector_of(grammar), [&](const Expr& term) {
    picks = picks || (term.op == Op::column && term.index == column);
  });
  return picks;
}

/// Programs are meant for inputs that the data lack, so columns get more levels: other lists and
/// texts made of the same items, and the integers around their own.
Objects with_new_inputs(const Problem& problem) {
  Objects objects = problem.data.rows.objects;
  const auto lists = list_columns(problem);
  for (std::uint32_t i = 0; i < objects.features.size(); ++i) {
    if (picks_word(problem.grammar, i)) continue;
    Feature& feature = objects.features[i];
    const auto list = std::ranges::find(lists, i, &std::pair<std::uint32_t, Kind>::first);
    std::vector<Value> items;
    std::vector<std::string> letters;
    std::size_t longest = 0;
    for (std::string_view text : feature.texts | std::views::take(kMadeUpValues)) {
      const std::size_t before = items.size() + letters.size();
      if (list != lists.end()) append(items, parse_list(text, list->second).list.items);
      while (list == lists.end() && !text.empty()) letters.emplace_back(take_character(text).bytes);
      longest = std::max(longest, items.size() + letters.size() - before);
    }
    add_sequences(feature, items, longest, [](std::vector<Value> chosen) {
      return to_cell({.type = {.depth = 1}, .items = std::move(chosen)});
    });
    add_sequences(feature, letters, longest, [](const std::vector<std::string>& chosen) {
      return fmt::to_string(fmt::join(chosen, ""));
    });
    if (feature.type.kind != Kind::integer || feature.numbers.empty()) continue;
    const auto [low, high] = std::ranges::minmax(feature.numbers);
    for (int step = 1; step <= kFurtherIntegers; ++step) {
      append_new(feature.numbers, std::array{low + step, high + step});
    }
  }
  return objects;
}

}  // namespace

std::optional<Objects> make_probes(const Problem& problem) {
  if (problem.likelihood.info->scope == Scope::crossed) {
    return cross_columns(problem.grammar, *problem.registry, problem.data.rows.objects);
  }
  if (!problem.data.rows.objects.relations.empty() || problem.data.rows.objects.things ||
      uses(problem.grammar, Op::objects)) {
    return std::nullopt;
  }
  const bool programs = problem.learns_programs();
  const Objects wider = programs ? with_new_inputs(problem) : Objects();
  const Objects& data = programs ? wider : problem.data.rows.objects;
  const std::size_t most = programs ? kMostProgramProbes : kMostProbes;
  Builder builder(data);
  if (uses(problem.grammar, Op::context)) {
    builder.add_scenes();
  } else if (const double count = builder.combinations(); count <= static_cast<double>(most)) {
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) builder.add_combination(i);
  } else {
    const std::size_t copies = std::min(data.rows, most / 2);
    for (std::size_t i = 0; i < copies; ++i) builder.add_copy(i * data.rows / copies);
    for (std::size_t i = 0; i < most / 2; ++i) builder.add_random();
  }
  return builder.take();
}

double cost_per_node(const Grammar& grammar, const Objects& objects) {
  const auto rows = static_cast<double>(objects.rows);
  const bool packed = std::ranges::all_of(grammar.nonterminals, [](const Nonterminal& symbol) {
    return symbol.type.kind == Kind::boolean || symbol.type.kind == Kind::leaf;
  });
  double width = packed ? rows / 64 : rows;
  if (is_interpreted(grammar)) width = rows * cost::kNodeOnObjects;
  // A stochastic program may take all of its steps, however small it is.
  if (grammar.stochastic) width = std::max(width, rows * grammar.limits.steps / 10);
  if (uses(grammar, Op::objects)) {
    width *= rows;
  } else if (uses(grammar, Op::context)) {
    width *= kLargestMadeUpScene;
  }
  return cost::kNodeOnObjects + width;
}

}  // namespace gramarye

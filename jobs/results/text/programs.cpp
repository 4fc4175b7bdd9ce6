#include "jobs/results/text/programs.hpp"

#include <ranges>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/formatting.hpp"

namespace gramarye {

Lines output_table(const BestOutputs& best) {
  constexpr std::size_t kMostShown = 12;
  constexpr std::size_t kWidest = 60;
  Grid grid("rlrl");
  if (!best.outputs.empty()) {
    grid.add({"prob.", "", fmt::format("seen of {}", best.examples), "output"});
  }
  for (const auto& [value, probability, observed] : best.outputs | std::views::take(kMostShown)) {
    grid.add({three_decimals(probability), bar(probability / best.outputs[0].probability, 6),
              std::to_string(observed),
              value.empty() ? std::string(kEmptyText) : shorten(value, kWidest)});
  }
  Lines lines = grid.lines();
  const std::string_view bound = best.outputs.empty() ? "up to " : "";
  if (best.undefined > 0) {
    lines.push_back(
        fmt::format("It is undefined with probability {}{:.2g}.", bound, best.undefined));
  }
  lines.push_back(best.cut_off == 0
                      ? "The limits cut off none of its runs."
                      : fmt::format("The limits cut off runs with probability {}{:.2g} in all.",
                                    bound, best.cut_off));
  return titled(
      best.outputs.empty() ? "Runs of the best rule" : "Outputs of the best rule, before noise",
      lines);
}

Lines word_table(const InferResult& result) {
  constexpr std::size_t kMostShown = 3;
  constexpr double kLeastShown = 0.01;
  constexpr std::size_t kLongestFormula = 1000;
  Grid grid("lrrlrl");
  grid.add({"word", "examples", "prob.", "", "errors", "meaning"});
  for (const WordPosterior& word : result.words) {
    for (const auto& meaning : word.meanings | std::views::take(kMostShown)) {
      const bool first = &meaning == word.meanings.data();
      if (!first && meaning.probability < kLeastShown) break;
      grid.add({first ? shorten(word.word) : "", first ? std::to_string(word.examples) : "",
                three_decimals(meaning.probability), bar(meaning.probability, 6),
                meaning.errors ? std::to_string(*meaning.errors) : "",
                shorten(meaning.formula, kLongestFormula)});
    }
  }
  return titled(
      fmt::format("Best meanings of each word (equivalent formulas merged; shares of {})",
                  result.outcome.engine == Engine::search ? "what was found" : "the posterior"),
      grid.lines());
}

}  // namespace gramarye

#include "jobs/stimuli/stimuli.hpp"

#include <algorithm>

#include "data/cells.hpp"
#include "jobs/results/text/fit_parts.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostFeaturesShown = 8;
constexpr std::size_t kLongestFeature = 10;

std::string feature_text(const Feature& feature, std::size_t row) {
  const std::uint32_t code = feature.codes[row];
  if (code == kMissing) return "";
  if (feature.type.kind == Kind::text) return shorten(feature.texts[code], kLongestFeature);
  return fmt::format("{:g}", feature.numbers[code]);
}

/// Of two classes the concept's probability, and of more the likeliest class with its own.
std::string prediction_text(std::span<const double> chances, std::span<const std::string> classes) {
  if (classes.size() == 2) return three_decimals(chances[1]);
  const auto best = std::ranges::max_element(chances);
  return shorten(classes[best - chances.begin()], kLongestFeature) + ' ' + three_decimals(*best);
}

}  // namespace

std::string to_text(const StimuliResult& result) {
  const Experiment& experiment = *result.experiment;
  const Rows& rows = experiment.problem.data.rows;
  const std::vector<std::string>& classes = result.setup.classes;
  const auto features = std::span(rows.objects.features)
                            .first(std::min(kMostFeaturesShown, rows.objects.features.size()));
  Lines headings = {"", "id", "bits", "±"};
  for (const Feature& feature : features)
    headings.push_back(shorten(feature.name, kLongestFeature));
  for (const std::string& model : result.models) headings.push_back(shorten(model));
  const auto row_of = [&](const StimuliResult::Stimulus& stimulus) {
    Lines cells = {shorten(experiment.episodes[stimulus.episode].name),
                   shorten(rows.name(stimulus.row)),
                   fmt::format("{:.4f}", stimulus.information.value),
                   fmt::format("{:.4f}", stimulus.information.mcse)};
    for (const Feature& feature : features) cells.push_back(feature_text(feature, stimulus.row));
    for (const auto& chances : stimulus.probabilities)
      cells.push_back(prediction_text(chances, classes));
    return cells;
  };
  // Each concept shows its best few.
  std::vector<StimuliResult::Stimulus> shown = result.stimuli;
  const std::size_t each = std::max<std::size_t>(1, 2 * kMostListed / experiment.episodes.size());
  std::ranges::stable_partition(shown, [&](const auto& stimulus) { return stimulus.rank <= each; });
  const bool about_rule = result.models.size() == 1;
  const std::string title =
      fmt::format("What {} would tell about the {}, and the probability {} {}",
                  about_rule ? "a label" : "a response", about_rule ? "rule" : "model",
                  about_rule ? "that the rule gives" : "of choosing",
                  classes.size() == 2 ? quote(classes[1]) : "a class");
  Lines summary = setup_grid(result.setup).lines();
  if (!about_rule) summary.erase(summary.begin());
  const std::size_t most = std::min(kMostRows, each * experiment.episodes.size());
  const std::vector<Lines> sections = {
      summary,
      listing(title, headed("ll" + std::string(headings.size(), 'r'), headings), shown, most,
              row_of),
      note_lines(result.notes)};
  return join_sections(sections);
}

}  // namespace gramarye

#include "jobs/stimuli/information.hpp"

#include <algorithm>
#include <cmath>

#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

double entropy_term(double probability) {
  return probability > 0 ? -probability * std::log2(probability) : 0;
}

double binary_entropy(double probability) {
  return entropy_term(probability) + entropy_term(1 - probability);
}

double information_about_classes(const ExtensionPosterior& posterior, std::uint32_t object,
                                 const LabelNoise& noise) {
  std::vector<double> chances(posterior.classes);
  posterior.find_chances(object, chances);
  double answered = 0;
  for (std::size_t label = 0; label < chances.size(); ++label) {
    answered += posterior.holding(0, posterior.pool->place(object, label));
  }
  const double before = total_of(
      chances, [&](double chance) { return entropy_term(noise.base + noise.gain * chance); });
  const double given_answer =
      entropy_term(noise.base + noise.gain) + (posterior.classes - 1) * entropy_term(noise.base);
  return before - answered * given_answer - (1 - answered) * std::log2(posterior.classes);
}

}  // namespace

double information_about_rule(const ExtensionPosterior& posterior, std::uint32_t object,
                              const LabelNoise& noise) {
  if (posterior.pool->gives_classes()) {
    return std::max(0.0, information_about_classes(posterior, object, noise));
  }
  double separately = 0;
  double of_concept = 0;
  double left = 0;
  for (std::size_t i = 0; i < posterior.components.size(); ++i) {
    const Component& component = posterior.components[i];
    const double holds = posterior.holding(i, posterior.pool->place(object)) / component.weight;
    const double positive = noise.base + noise.gain * holds;
    separately += binary_entropy(positive);
    of_concept += component.weight * (component.opposite() ? 1 - positive : positive);
    left += component.weight *
            std::lerp(binary_entropy(noise.base), binary_entropy(noise.base + noise.gain), holds);
  }
  return std::max(0.0,
                  (posterior.rule_for_each_class ? separately : binary_entropy(of_concept)) - left);
}

double information_about_model(std::span<const std::vector<double>> models) {
  const auto count = static_cast<double>(models.size());
  double information = 0;
  for (std::size_t label = 0; label < models[0].size(); ++label) {
    information +=
        entropy_term(total_of(models, [&](const auto& own) { return own[label]; }) / count) -
        total_of(models, [&](const auto& own) { return entropy_term(own[label]); }) / count;
  }
  return std::max(0.0, information);
}

}  // namespace gramarye

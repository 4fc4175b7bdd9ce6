#include "jobs/fit/set_values.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/reading/records.hpp"
#include "grammar/vectors.hpp"
#include "jobs/learners/rivals.hpp"

namespace gramarye {
namespace {

std::string_view rival_of(std::string_view name) {
  const std::size_t dot = name.find('.');
  return dot != std::string_view::npos && contains(kRivalNames, name.substr(0, dot))
             ? name.substr(0, dot)
             : "";
}

}  // namespace

SetValues::SetValues(Overrides& overrides) {
  std::erase_if(overrides.parameters, [&](const std::string& text) {
    const std::size_t at = std::min(text.find('='), text.size());
    std::string name = text.substr(0, at);
    std::erase(name, ' ');
    names_.push_back(name);
    const bool own =
        contains(noise_parameters(), name, &FitParameter::name) || !rival_of(name).empty();
    if (!own || at == text.size()) return false;
    values_[name] = text.substr(at + 1);
    return true;
  });
}

void SetValues::check(const Experiment& experiment, std::span<const std::string> models,
                      Choice choice, std::span<const std::string> free) const {
  const std::vector<std::string> known = qualified_names(experiment, models);
  for (const auto& [name, value] : values_) {
    const std::string_view rival = rival_of(name);
    if (rival.empty() || contains(known, name)) continue;
    if (!contains(models, rival)) {
      throw InputError(
          fmt::format("--set names {}, but `{}` is not among the models", quote(name), rival));
    }
    throw InputError(fmt::format("--set: there is no parameter {}", quote(name)),
                     suggest(name, known));
  }
  for (const FitParameter& usual : noise_parameters(experiment.classes())) {
    FitParameter given = usual;
    apply(usual.name, given, free);
    if (usual.free || (!given.free && given.value == usual.value)) continue;
    if (choice == Choice::sampling || (models.size() == 1 && models[0] == "one_rule")) {
      throw InputError(fmt::format("`{}` belongs to probability matching", usual.name),
                       choice == Choice::sampling ? "the only noise of --choice sampling is eta"
                                                  : "the only noise of `one_rule` is eta");
    }
    if (usual.name == "bias" && experiment.classes() > 2) {
      throw InputError(
          fmt::format("`bias` needs two classes, and there are {}", experiment.classes()));
    }
  }
}

void SetValues::apply(const std::string& name, FitParameter& parameter,
                      std::span<const std::string> free) const {
  parameter.free = (parameter.free && !contains(names_, name)) || contains(free, name);
  const auto given = values_.find(name);
  if (given == values_.end()) return;
  const Value value = parse_constant(given->second);
  const bool number = value.type == Type{Kind::real} || value.type == Type{Kind::integer};
  if (!number || !(value.number >= parameter.least && value.number <= parameter.most)) {
    throw InputError(fmt::format("--set: `{}` must be a number from {} to {:.4g}, not {}", name,
                                 parameter.least, parameter.most, quote(given->second)));
  }
  parameter.value = value.number;
}

Solution SetValues::start(const Learner& learner, std::size_t classes,
                          std::span<const std::string> free) const {
  Solution solution{.parameters = learner.parameters(),
                    .log_factors = std::vector<double>(learner.weights()),
                    .has_noise = !learner.follows_responses()};
  if (solution.has_noise) append(solution.parameters, noise_parameters(classes));
  for (FitParameter& parameter : solution.parameters) {
    const std::string qualified = fmt::format("{}.{}", learner.name(), parameter.name);
    apply(contains(names_, qualified) ? qualified : parameter.name, parameter, free);
  }
  return solution;
}

std::pair<std::size_t, std::string> read_named(std::string_view option, const std::string& entry,
                                               std::span<const FitParameter> parameters) {
  const std::size_t at = std::min(entry.find('='), entry.size());
  std::string name(trim(entry.substr(0, at)));
  if (const std::string_view rival = rival_of(name); !rival.empty())
    name.erase(0, rival.size() + 1);
  const auto found = std::ranges::find(parameters, name, &FitParameter::name);
  if (found == parameters.end()) {
    throw InputError(
        fmt::format("{}: {} is not one of the parameters that can vary", option, quote(name)),
        suggest(name, transformed(parameters, &FitParameter::name)));
  }
  return {found - parameters.begin(), entry.substr(std::min(at + 1, entry.size()))};
}

std::pair<std::size_t, double> read_spread(std::string_view option, const std::string& entry,
                                           std::span<const FitParameter> parameters) {
  constexpr double kWidestSpread = 100;
  const auto [index, text] = read_named(option, entry, parameters);
  const double spread = parse_number(trim(text)).value_or(0);
  if (spread > 0 && spread <= kWidestSpread) return {index, spread};
  throw InputError(fmt::format("{} {}: a spread is a number above 0, and at most {}", option,
                               quote(entry), kWidestSpread),
                   fmt::format("as in {} {}=0.5", option, parameters[index].name));
}

std::vector<std::string> qualified_names(const Experiment& experiment,
                                         std::span<const std::string> models) {
  std::vector<std::string> names;
  for (const std::string& model : models) {
    for (const std::string& name : rival_parameters(model, experiment)) {
      names.push_back(fmt::format("{}.{}", model, name));
    }
  }
  return names;
}

}  // namespace gramarye

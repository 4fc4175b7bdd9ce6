#include "jobs/hierarchy/population_model.hpp"

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/hierarchy/likelihood_table.hpp"

namespace gramarye {
namespace {

/// LOW..HIGH is to hold 95% of the prior.
void set_median_prior(const std::string& entry, std::string_view range, PopulationParameter& own) {
  const Scale& scale = own.parameter.scale;
  const std::size_t dots = std::min(range.find(".."), range.size());
  const double low = scale.position(parse_number(range.substr(0, dots)).value_or(NAN));
  const double high =
      scale.position(parse_number(range.substr(std::min(dots + 2, range.size()))).value_or(NAN));
  if (!std::isfinite(high - low) || high <= low) {
    throw InputError(
        fmt::format(
            "--median-prior {} needs a rising range, with both ends between {:.3g} and {:.3g}",
            quote(entry), scale.lower, scale.upper),
        fmt::format("the default is {}={:.2g}..{:.2g}", own.parameter.name,
                    own.prior_interval().first, own.prior_interval().second));
  }
  own.centre = (low + high) / 2;
  own.width = (high - low) / (2 * kNormalInterval);
  own.parameter.value = scale.value(own.centre);
}

void check_size(const PopulationModel& model, const Table& table) {
  constexpr std::size_t kMostConditions = 50;
  const std::size_t count = model.parameters.size();
  if (count == 0)
    throw InputError("--hierarchical has no parameter to fit, since --set fixes them all");
  if (count > kMostTableAxes) {
    const auto name = [](const PopulationParameter& each) { return each.parameter.name; };
    throw InputError(
        fmt::format("--hierarchical fits at most {} parameters, and there are {}: {}",
                    kMostTableAxes, count, fmt::join(transformed(model.parameters, name), ", ")),
        "fix some with --set");
  }
  if (model.people() < 2) {
    throw InputError(
        fmt::format("{}: --hierarchical needs several people, but --by finds one", table.name));
  }
  if (model.conditions > kMostConditions) {
    throw InputError(fmt::format("{}: --between finds {} conditions, and the most is {}",
                                 table.name, model.conditions, kMostConditions),
                     "the column of people belongs in --by");
  }
}

/// A person's bare proportions have a variance of their own, which too few would let fall to zero.
void check_proportions(const FitPlan& plan, std::size_t parameters) {
  const std::size_t fewest = parameters + 3;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < plan.answers.size(); ++i) {
    const Answers& own = plan.answers[i];
    if (own.tallying == Tallying::proportions && own.responses.size() < fewest) {
      names.push_back(plan.experiment->groups[i]);
    }
  }
  if (names.empty()) return;
  throw InputError(fmt::format("{}: a hierarchical fit needs {} proportions or more from each "
                               "person, and has fewer from {}",
                               plan.experiment->table.name, fewest, list_some(names)),
                   "say how many responses each is out of with --out-of, or leave those people out "
                   "with --where");
}

}  // namespace

Solution PopulationModel::solution_at(Solution solution, std::span<const double> positions) const {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    FitParameter& own = solution.parameters[parameters[i].index];
    own.value = std::clamp(own.scale.value(positions[i]), own.least, own.most);
  }
  return solution;
}

PopulationModel make_population_model(const FitPlan& plan, const Solution& start) {
  // A value at a limit has no position, so its prior is centred this far towards that limit.
  constexpr double kNearLimit = 3;
  const Experiment& experiment = *plan.experiment;
  const HierarchyOptions& options = plan.request.hierarchy;
  PopulationModel model{{}, experiment.conditions.size(), experiment.condition_of_group};
  for (const std::size_t index : free_parameters(start)) {
    PopulationParameter& own =
        model.parameters.emplace_back(PopulationParameter{start.parameters[index], index});
    own.centre = own.parameter.scale.position(own.parameter.value);
    if (std::isinf(own.centre)) own.centre = std::copysign(kNearLimit, own.centre);
    own.parameter.value = own.parameter.scale.value(own.centre);
  }
  check_size(model, experiment.table);
  check_proportions(plan, model.parameters.size());
  const auto free = transformed(model.parameters, &PopulationParameter::parameter);
  for (const std::string& name : options.shared) {
    if (name == "weights" && plan.request.fits_weights()) continue;
    model.parameters[read_named("--shared", name, free).first].shared = true;
  }
  for (const std::string& entry : options.median_priors) {
    const auto [index, range] = read_named("--median-prior", entry, free);
    set_median_prior(entry, range, model.parameters[index]);
  }
  for (const std::string& entry : options.spread_priors) {
    const auto [index, spread] = read_spread("--spread-prior", entry, free);
    if (model.parameters[index].shared) {
      throw InputError(fmt::format("--spread-prior: {} is shared, so it has no spread",
                                   quote(free[index].name)));
    }
    model.parameters[index].spread = spread;
  }
  return model;
}

}  // namespace gramarye

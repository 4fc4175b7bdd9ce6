#include "jobs/reproduce/reproduce.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/reproduce/exhibits.hpp"

namespace gramarye {
namespace {

using paper::Recipe;
using paper::Solved;

std::vector<Recipe> recipes_named(const std::optional<std::string>& name) {
  std::vector<Recipe> recipes = paper::recipes();
  if (!name) return recipes;
  std::erase_if(recipes, [&](const Recipe& recipe) {
    return std::ranges::count(recipe.names, fold_case(*name)) == 0;
  });
  if (recipes.empty()) {
    throw InputError(fmt::format("there is no result {} to reproduce", quote(*name)),
                     fmt::format("the results are {}", fmt::join(exhibit_names(), ", ")));
  }
  return recipes;
}

std::optional<Exhibit> exhibit_of(const Recipe& recipe, std::span<const Solved> solved,
                                  const ReproduceRequest& request) {
  std::vector<Solved> own;
  for (const paper::Case& asked : recipe.cases) {
    own.push_back(*std::ranges::find(solved, asked, &Solved::asked));
    if (!own.back().finished) return std::nullopt;
  }
  Exhibit exhibit = recipe.lay_out(own);
  exhibit.name = recipe.names[0];
  exhibit.title = recipe.title;
  for (const paper::Case& asked : recipe.cases) {
    for (const paper::Method method : paper::kMethods) {
      exhibit.commands.push_back(command_of(asked, method, request));
    }
  }
  return exhibit;
}

}  // namespace

std::vector<std::string> exhibit_names() {
  std::vector<std::string> names;
  for (const Recipe& recipe : paper::recipes()) {
    append(names, recipe.names);
  }
  return names;
}

ReproduceResult reproduce(const ReproduceRequest& request, const Monitor& monitor) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<Recipe> recipes = recipes_named(request.name);
  std::vector<paper::Case> cases;
  for (const Recipe& recipe : recipes) {
    for (const paper::Case& asked : recipe.cases) {
      if (std::ranges::count(cases, asked) == 0) cases.push_back(asked);
    }
  }
  const std::vector<Solved> solved = solve(cases, request, monitor);

  ReproduceResult result{request};
  std::vector<std::string> unfinished;
  for (const Recipe& recipe : recipes) {
    if (std::optional<Exhibit> exhibit = exhibit_of(recipe, solved, request)) {
      result.exhibits.push_back(std::move(*exhibit));
    } else {
      unfinished.push_back(recipe.names[0]);
    }
  }
  if (!unfinished.empty()) {
    result.warnings.push_back(
        fmt::format("interrupted, so these are left out: {}", fmt::join(unfinished, ", ")));
  }
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace gramarye

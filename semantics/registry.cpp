#include "semantics/registry.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "grammar/vectors.hpp"
#include "semantics/leaves/leaf_likelihood.hpp"
#include "semantics/likelihoods/open_likelihoods.hpp"
#include "semantics/lists/list_functions.hpp"
#include "semantics/primitive.hpp"

namespace gramarye {
namespace {

/// Whether a call that suits `later` would always be taken by `earlier`.
bool hides(const Primitive& earlier, const Primitive& later) {
  const auto accepts = [](const Type& wanted, const Type& given) {
    return wanted == given || (wanted.kind == Kind::real && given.kind == Kind::integer &&
                               wanted.depth == given.depth);
  };
  return earlier.name == later.name &&
         std::ranges::equal(earlier.parameters, later.parameters, accepts);
}

std::optional<double> value_of(const Parameter& parameter, const Argument& argument) {
  const Value& value = argument.value;
  const bool is_text = value.type == Type{Kind::text};
  if (is_text && value.text == "unknown" && parameter.may_be_unknown) return std::nullopt;
  double number = kUndefined;
  if (value.type == Type{Kind::integer} || value.type == Type{Kind::real}) number = value.number;
  if (is_text && value.text == "inf") number = std::numeric_limits<double>::infinity();
  if (number >= parameter.low && number <= parameter.high) return number;
  throw InputError(argument.place,
                   fmt::format("`{}` cannot be {}", parameter.name, to_string(value)),
                   fmt::format("give a number from {} to {}{}", parameter.low, parameter.high,
                               parameter.may_be_unknown ? ", or \"unknown\"" : ""));
}

}  // namespace

void ChosenLikelihood::set(const Argument& argument) {
  const auto found = std::ranges::find(info->parameters, argument.name, &Parameter::name);
  if (found == info->parameters.end()) {
    throw InputError(argument.place,
                     fmt::format("`{}` has no parameter `{}`", info->name, argument.name),
                     suggest(argument.name, transformed(info->parameters, &Parameter::name)));
  }
  parameters[found - info->parameters.begin()] = value_of(*found, argument);
}

std::optional<LabelNoise> ChosenLikelihood::label_noise(std::size_t classes) const {
  if (contains(info->kinds, Kind::leaf)) return std::nullopt;
  if (!info->label_noise) return LabelNoise{};
  if (contains(parameters, std::optional<double>())) return std::nullopt;
  return info->label_noise(parameters, classes);
}

std::optional<LabelOdds> ChosenLikelihood::label_odds(std::size_t classes) const {
  if (!info->label_odds || contains(parameters, std::optional<double>())) return std::nullopt;
  const LabelOdds odds = info->label_odds(parameters, classes);
  if (!std::isfinite(odds.positive) || !std::isfinite(odds.negative)) return std::nullopt;
  return odds;
}

std::string suggest(std::string_view word, std::span<const std::string> choices) {
  std::string hint = did_you_mean(word, choices);
  if (!hint.empty()) return hint;
  if (choices.empty()) return "there are none";
  return fmt::format("the choices are `{}`", fmt::join(choices, "`, `"));
}

Registry::Registry() {
  add_builtin_primitives(*this);
  add_list_functions(*this);
  add_list_readers(*this);
  add_intrinsics(*this);
  add_boolean_likelihoods(*this);
  add_valued_likelihoods(*this);
  add_open_likelihoods(*this);
  add_prefix_noise(*this);
  add_referents(*this);
  add_leaf_likelihood(*this);
}

Registry::~Registry() = default;

void Registry::add_type(std::string name) {
  constexpr std::array kOwn = {"boolean", "integer", "real", "text", "object"};
  if (std::ranges::count(kOwn, name) + std::ranges::count(types_, name) > 0) {
    throw InputError(fmt::format("there is already a type `{}`", name));
  }
  types_.push_back(std::move(name));
}

void Registry::add_primitive(Primitive primitive) {
  constexpr std::array kOwn = {"count", "size", "sum", "filter", "values", "thresholds", "related"};
  const auto clashes = [&](const Primitive& earlier) {
    return !earlier.yields_name && hides(earlier, primitive);
  };
  if (std::ranges::count(kOwn, primitive.name) > 0 || std::ranges::any_of(primitives_, clashes)) {
    throw InputError(fmt::format("there is already a function `{}`", primitive.name));
  }
  if (primitive.parameters.size() > kMostParameters) {
    throw InputError(
        fmt::format("`{}` has more than {} parameters", primitive.name, kMostParameters));
  }
  const auto place = primitive.yields_name
                         ? primitives_.end()
                         : std::ranges::find(primitives_, true, &Primitive::yields_name);
  primitives_.insert(place, std::move(primitive));
}

void Registry::add_likelihood(LikelihoodInfo likelihood) {
  std::erase_if(likelihoods_, [&](const LikelihoodInfo& earlier) {
    return earlier.yields_name && earlier.name == likelihood.name;
  });
  if (std::ranges::count(likelihoods_, likelihood.name, &LikelihoodInfo::name) > 0) {
    throw InputError(fmt::format("there is already a likelihood `{}`", likelihood.name));
  }
  likelihoods_.push_back(std::move(likelihood));
}

ChosenLikelihood Registry::likelihood(const Directive& directive) const {
  const auto found = std::ranges::find(likelihoods_, directive.name, &LikelihoodInfo::name);
  if (found == likelihoods_.end()) {
    throw InputError(directive.place, fmt::format("there is no likelihood `{}`", directive.name),
                     suggest(directive.name, transformed(likelihoods_, &LikelihoodInfo::name)));
  }
  ChosenLikelihood chosen{.info = &*found, .place = directive.place};
  for (const Parameter& each : found->parameters)
    chosen.parameters.emplace_back(each.default_value);
  for (const Argument& argument : directive.arguments) chosen.set(argument);
  return chosen;
}

const OutputKind& output_of(const Registry& registry, const ChosenLikelihood& likelihood,
                            const Grammar& grammar) {
  const Type& start = grammar.nonterminals[kStart].type;
  // Null if the likelihood does not suit the grammar.
  const auto kind_for = [&](const LikelihoodInfo& info) -> const OutputKind* {
    if (info.output == &referent_output()) {
      return start == Type{Kind::text, 1} && !grammar.stochastic ? info.output : nullptr;
    }
    if (!(start.depth > 0 ? info.scores_lists : contains(info.kinds, start.kind))) return nullptr;
    const OutputKind* kind = start.depth > 0 ? &value_output() : info.output;
    if (!grammar.stochastic) return kind;
    return kind == &value_output() ? &distribution_output() : nullptr;
  };
  const LikelihoodInfo& info = *likelihood.info;
  if (const OutputKind* kind = kind_for(info)) return *kind;
  std::vector<std::string> others;
  for (const LikelihoodInfo& other : registry.likelihoods()) {
    if (kind_for(other) != nullptr) others.push_back(other.name);
  }
  throw InputError(
      likelihood.place,
      fmt::format("the likelihood `{}` cannot score this grammar, whose rules {}have the type {}",
                  info.name, grammar.stochastic ? "make random choices and " : "",
                  to_string(start)),
      !others.empty() ? fmt::format("add `likelihood {};`", fmt::join(others, ";` or `likelihood "))
      : grammar.stochastic ? "give a number, text or a list, as in `if condition then 1 else 0`"
                           : "the start symbol must give true or false, a number or text");
}

}  // namespace gramarye

// The options that a message can name. The layers below the front ends do not spell an option:
// they pass one of these to fmt::format.
#pragma once

#include <string_view>

#include <fmt/format.h>

namespace gramarye {

enum class Option {
  against,
  answers,
  baselines,
  budget,
  by,
  categorical,
  chains,
  checkpoint,
  choice,
  columns,
  concepts,
  context,
  curve,
  encoding,
  engine,
  estimator,
  features,
  fixed,
  folds,
  free,
  hold_out,
  hold_out_by,
  id,
  ignore,
  join,
  json,
  label,
  learners,
  likelihood,
  max_nodes,
  max_thresholds,
  measure,
  missing,
  negatives,
  numeric,
  one_vs_rest,
  out,
  out_of,
  patterns,
  plugin,
  positive,
  positives,
  relations,
  response,
  save_rule,
  seed,
  set,
  skip_lines,
  split,
  start,
  steps,
  sweep,
  test,
  time_limit,
  tolerance,
  trial,
  two_category,
  where,
};

/// As a user types it, with its dashes.
std::string_view spelling_of(Option option);

}  // namespace gramarye

template <>
struct fmt::formatter<gramarye::Option> : formatter<std::string_view> {
  auto format(gramarye::Option option, format_context& context) const {
    return formatter<std::string_view>::format(gramarye::spelling_of(option), context);
  }
};

// The terminal results of the jobs that only look at a grammar.
#include "jobs/inspect/inspect.hpp"

#include <array>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "jobs/results/text/parts.hpp"

namespace gramarye {
namespace {

std::string describe_group(const CheckResult::Group& group) {
  if (group.branching.empty())
    return list_some(group.nonterminals) + " (a list: it never branches)";
  return fmt::format("{} (branches at {})", list_some(group.nonterminals),
                     list_some(group.branching));
}

std::string describe_size(const CheckResult& result) {
  if (result.expected_size) {
    if (!std::isfinite(*result.expected_size)) return "infinite";
    const std::string size = fmt::format("{:.4g}", *result.expected_size);
    return size + (size == "1" ? " node" : " nodes");
  }
  if (result.groups.empty()) return "finite";
  return "a Dirichlet prior gives recursion a heavy tail, so the size limit is part of the model";
}

}  // namespace

std::string to_text(const ScoreResult& result) {
  const Rule& rule = result.rule;
  Grid grid("ll");
  grid.add({"Formula", rule.formula});
  grid.add({"Prior", fmt::format("{:.4g} (log {:.3f})", std::exp(rule.log_prior), rule.log_prior)});
  for (const auto& [column, value] : result.added_thresholds) {
    grid.add({"", fmt::format("with {} added to the thresholds of {}", value, quote(column))});
  }
  if (result.derivations > 1)
    grid.add({"", fmt::format("summed over {:g} derivations", result.derivations)});
  grid.add({"Log likelihood", std::isfinite(rule.log_likelihood)
                                  ? fmt::format("{:.3f}", rule.log_likelihood)
                                  : "-inf: the data are impossible under this rule"});
  if (const auto& fit = rule.fit) {
    const bool repeats = result.examples != result.setup.data.labelled;
    grid.add(
        {"Errors", fmt::format("{} of {}", fit->errors,
                               counted(result.examples, repeats ? "example" : "labelled row"))});
    if (fit->coverage) grid.add({"Coverage", percent(*fit->coverage)});
    if (fit->precision) grid.add({"Precision", percent(*fit->precision)});
  }
  return join_sections(std::array{setup_grid(result.setup).lines(), grid.lines()});
}

std::string to_text(const CheckResult& result) {
  Grid grid("ll");
  grid.add({"Rules give", result.type});
  grid.add({"Size", fmt::format("{}, {}", counted(result.nonterminals, "nonterminal"),
                                counted(result.productions, "production"))});
  grid.add(
      {"Derivations", fmt::format("{}; the smallest has {}",
                                  result.derivations ? fmt::format("{:.10g}", *result.derivations)
                                                     : "infinitely many",
                                  counted(result.smallest_tree, "node"))});
  constexpr std::size_t kMostGroups = 10;
  for (std::size_t i = 0; i < result.groups.size() && i <= kMostGroups; ++i) {
    grid.add({i == 0 ? "Recursive groups" : "",
              i < kMostGroups ? describe_group(result.groups[i])
                              : fmt::format("and {} more", result.groups.size() - i)});
  }
  if (result.groups.empty()) grid.add({"Recursive groups", "none"});
  if (result.finite_probability) {
    grid.add({"Finite trees", fmt::format("with probability {:.4g}", *result.finite_probability)});
  }
  grid.add({"Expected size", describe_size(result)});
  grid.add({"Over the size limit", with_error(result.beyond_limit) + " of the prior"});
  if (result.constant_rules) {
    grid.add({"Constant rules", fmt::format("{} of the prior, from {} draws",
                                            with_error(*result.constant_rules), result.draws)});
  }
  const std::string verdict =
      result.warnings.empty()
          ? "No errors or warnings."
          : fmt::format("No errors; {}.", counted(result.warnings.size(), "warning"));
  return join_sections(std::array{setup_grid(result.setup).lines(), grid.lines(), Lines{verdict}});
}

}  // namespace gramarye

#include "jobs/presentation/rule_advice.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "data/features.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

bool is_boolean(const Problem& problem) {
  return problem.grammar.nonterminals[kStart].type == Type{Kind::boolean};
}

std::string constant_hint(const Problem& problem) {
  if (gives_leaves(problem.grammar)) {
    return "no condition predicts the labels clearly enough; try more rows, or other columns";
  }
  if (!is_boolean(problem)) return "no formula fits clearly better; try `rule_list`, or more rows";
  return "try the preset `rule_list`, which finds groups where a class is merely more common, and "
         "can ask whether a cell is missing; or make errors cost more, as with --set b=4";
}

void warn_of_constant(const Problem& problem, RuleRunner& runner, const Rule& best,
                      std::span<const Observation> examples, std::vector<std::string>& warnings) {
  const auto all_alike = [](const auto& items, const auto& key) {
    return std::ranges::adjacent_find(items, std::not_equal_to(), key) == items.end();
  };
  if (all_alike(examples, &Observation::label)) return;
  if (!all_alike(runner.values(best.derivation), std::identity())) return;
  const std::string whose = best.category ? " for " + quote(*best.category) : "";
  warnings.push_back(with_hint(
      fmt::format("the best rule{} is constant: it gives every row the same answer", whose),
      constant_hint(problem)));
}

void warn_of_listed_values(const Problem& problem, const Rule& best,
                           std::vector<std::string>& warnings) {
  constexpr std::size_t kLongList = 4;
  std::map<std::uint32_t, std::set<std::string>> listed;
  for (const ProductionId id : best.derivation) {
    const Expr& test = problem.grammar.productions[id].meaning;
    if (test.op == Op::equal && test.args[0].op == Op::column && test.args[1].op == Op::literal) {
      listed[test.args[0].index].insert(to_string(test.args[1].value));
    }
  }
  for (const auto& [column, values] : listed) {
    const Feature& feature = problem.data.rows.objects.features[column];
    const bool numbers = feature.type.kind != Kind::text;
    if (values.size() < kLongList || (!numbers && 2 * values.size() <= level_count(feature)))
      continue;
    warnings.push_back(with_hint(
        fmt::format("the best rule lists {} of the {} values of {} one by one", values.size(),
                    level_count(feature), quote(feature.name)),
        numbers
            ? fmt::format("if they are a scale, add --numeric {}, or use the preset `rule_list`",
                          shell_quoted(feature.name))
            : "the preset `rule_list` can say `!=`, and name a set of values"));
  }
}

}  // namespace

void warn_of_form(const Problem& problem, RuleRunner& runner, const Rule& best,
                  std::span<const Observation> examples, std::vector<std::string>& warnings) {
  if (!problem.grammar.stochastic) warn_of_constant(problem, runner, best, examples, warnings);
  if (is_boolean(problem)) warn_of_listed_values(problem, best, warnings);
}

}  // namespace gramarye

// The documents of the jobs that only look at a grammar.
#include "jobs/inspect/inspect.hpp"

#include "jobs/results/documents/parts.hpp"

namespace gramarye {
namespace {

Json closing_json(const Setup& setup, const std::vector<std::string>& warnings) {
  return {{"stand_in", setup.stand_in},
          {"data", setup.data},
          {"settings", settings_of(setup)},
          {"warnings", warnings}};
}

}  // namespace

ResultDocument document_of(const ScoreResult& result) {
  ResultDocument document({{"format", kFormat}, {"command", "score"}});
  document.put(result.rule);
  document.put({{"probability", nullptr},
                {"possible", std::isfinite(result.rule.log_likelihood)},
                {"derivations", result.derivations}});
  document.put_list("added_thresholds", result.added_thresholds, [](const auto& each) -> Json {
    return {{"column", each.column}, {"value", each.value}};
  });
  document.put({{"data", result.setup.data}, {"warnings", result.warnings}});
  return document;
}

ResultDocument document_of(const CheckResult& result) {
  ResultDocument document = open_document("check", result.setup);
  const auto group_json = [](const CheckResult::Group& group) -> Json {
    return {{"nonterminals", group.nonterminals},
            {"branching", group.branching},
            {"growth", group.growth}};
  };
  document.put(
      {{"type", result.type},
       {"nonterminals", result.nonterminals},
       {"productions", result.productions},
       {"recursive_groups", transformed(result.groups, group_json)},
       {"smallest_tree", result.smallest_tree},
       {"derivations", number_or_text(result.derivations.value_or(HUGE_VAL))},
       {"finite_probability", result.finite_probability},
       {"expected_size", result.expected_size ? number_or_text(*result.expected_size) : Json()},
       {"mass_beyond_limit", result.beyond_limit},
       {"constant_mass", result.constant_rules}});
  document.put(closing_json(result.setup, result.warnings));
  return document;
}

ResultDocument sample_document(const Problem& problem, std::uint64_t seed) {
  const Setup setup = setup_of(problem);
  ResultDocument document = open_document("sample", setup, seed);
  document.put({{"draws", nullptr}});
  document.put(closing_json(setup, problem.warnings));
  return document;
}

}  // namespace gramarye

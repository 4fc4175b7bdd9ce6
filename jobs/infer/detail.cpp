#include "jobs/infer/detail.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gramarye {
namespace {

constexpr std::size_t kOutlinedRules = 10;

std::size_t shortest_chain(const InferResult& result) {
  std::size_t length = kMostDraws;
  for (const Posterior& posterior : result.posteriors) {
    for (const auto& chain : posterior.draws) length = std::min(length, chain.size());
  }
  return length;
}

}  // namespace

InferDetail detail_of(const Problem& problem, const InferResult& result) {
  InferDetail detail;
  std::map<std::optional<std::string>, std::size_t> outlined;
  for (const Rule& rule : result.merged_rules) {
    detail.outlines.push_back(++outlined[rule.category] <= kOutlinedRules
                                  ? outline_derivation(problem.grammar, rule.derivation)
                                  : std::vector<OutlineNode>());
  }
  const std::size_t length = shortest_chain(result);
  for (std::size_t run = 0; run < result.posteriors.size() && length > 0; ++run) {
    const Posterior& posterior = result.posteriors[run];
    for (const std::vector<WeightedTree>& trees : posterior.draws) {
      ChainDraws chain{result.runs[run].category,
                       posterior.engine == Engine::exact || posterior.engine == Engine::smc};
      for (std::size_t i = 0; i < length; ++i) {
        const WeightedTree& tree = trees[i * trees.size() / length];
        chain.draws.push_back({print_formula(problem.grammar, tree.derivation),
                               tree.derivation.size(), tree.log_prior,
                               tree.probability > 0 ? tree.log_likelihood : -HUGE_VAL});
      }
      detail.chains.push_back(std::move(chain));
    }
  }
  return detail;
}

}  // namespace gramarye

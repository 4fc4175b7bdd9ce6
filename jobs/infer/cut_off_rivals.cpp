#include "jobs/infer/cut_off_rivals.hpp"

#include <set>

#include <fmt/format.h>

#include "core/engine.hpp"
#include "data/cells.hpp"
#include "data/formatting.hpp"
#include "grammar/formula.hpp"
#include "jobs/infer/best_outputs.hpp"

namespace gramarye {

void warn_of_cut_off_rivals(const Problem& problem, const Run& run, const BackEnd& on_data,
                            std::vector<std::string>& warnings) {
  constexpr std::size_t kDraws = 500;
  constexpr double kNotableMass = 0.1;
  /// In nats, below the best rule.
  constexpr double kNegligible = 5;
  /// About a second.
  constexpr std::uint64_t kMostWork = 1'000'000'000;
  if (run.posterior.best.empty()) return;
  const WeightedTree& best = run.posterior.best[0];
  const Grammar& grammar = problem.grammar;
  const double least_prior = best.log_prior + best.log_likelihood -
                             run.model->scoring_evaluator()->ceiling() - kNegligible;
  const auto is_self_call = [&](ProductionId id) { return calls_itself(grammar.productions[id]); };
  std::set<Derivation> seen = {best.derivation};
  const std::unique_ptr<TreeRunner> runner = on_data.runner();
  std::uint64_t work = 0;
  // Not the run's seed: whether a grammar gets the warning should not be luck.
  for (const Derivation& rival : draw_from_prior(grammar, problem.prior, kDraws, 0).derivations) {
    if (work > kMostWork) return;
    if (std::ranges::any_of(rival, is_self_call) || !seen.insert(rival).second ||
        log_prior(grammar, problem.prior, rival) < least_prior) {
      continue;
    }
    const double lost = cut_off_mass(runner->outputs(make_tree(grammar, rival)));
    work += runner->take_work();
    if (lost < kNotableMass) continue;
    warnings.push_back(with_hint(
        fmt::format("the limits cut off {} of the runs of {}, so it may have lost for that alone",
                    percent(lost), quote(print_formula(grammar, rival))),
        kLimitsHint));
    return;
  }
}

}  // namespace gramarye

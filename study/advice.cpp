#include "study/advice.hpp"

#include <cmath>

#include <fmt/format.h>

#include "grammar/formula.hpp"

namespace gramarye {
namespace {

constexpr double kNotableMass = 0.02;

std::string advise(std::string_view what, std::string_view hint) {
  return describe({}, what, hint);
}

std::string_view how_it_stopped(Stop stop) {
  switch (stop) {
    case Stop::steps:
      return "the steps asked for ran out";
    case Stop::budget:
      return "the work budget ran out";
    case Stop::time_limit:
      return "the time limit was reached";
    case Stop::interrupted:
      return "the run was interrupted";
    default:
      return "the run ended";
  }
}

std::string how_to_go_on(Stop stop, const RunSettings& settings) {
  switch (stop) {
    case Stop::steps:
      return "raise --steps or leave it out";
    case Stop::time_limit:
      return "raise --time-limit";
    case Stop::interrupted:
      return "let it run to the end";
    default:
      return fmt::format("allow more work with --budget {:g}", 4 * settings.budget);
  }
}

std::string disagreement_warning(const Problem& problem, const Posterior& posterior,
                                 const RunSettings& settings) {
  const auto rhat = posterior.diagnostics.rhat;
  const std::string measure =
      rhat && std::isfinite(*rhat) ? fmt::format(" (R-hat {:.2f})", *rhat) : "";
  const std::string cause =
      posterior.engine == Engine::smc
          ? "a few populations carry all the weight"
          : fmt::format("the chains disagree{}: they may be stuck on different rules", measure);
  std::string hint = how_to_go_on(posterior.stop, settings);
  if (posterior.engine == Engine::mcmc) {
    hint = "leave out --engine mcmc: the default engine moves between rules more easily";
  } else if (problem.likelihood.name == "outlier") {
    hint += ", or make the likelihood less strict with a lower b";
  }
  return advise(cause + ", so the answer and its standard errors cannot be trusted", hint);
}

std::string distinct_warning(const Diagnostics& diagnostics) {
  std::string held = "an unknown share";
  if (const auto coverage = diagnostics.distinct_coverage) {
    held = fmt::format("about {:.0f}%", 100 * coverage->value);
  }
  return advise(fmt::format("--estimator distinct renormalises the formulas that a chain visited, "
                            "which hold {} of the posterior, so it overstates them",
                            held),
                "leave the option out for the true posterior");
}

}  // namespace

std::optional<std::string> growth_warning(const Problem& problem) {
  const Analysis& analysis = problem.analysis;
  if (problem.prior.dirichlet || std::isfinite(analysis.expected_size)) return std::nullopt;
  constexpr double kRounding = 1e-6;
  std::vector<std::string> culprits;
  Place place;
  for (const RecursiveGroup& group : analysis.groups) {
    if (group.growth < 1 - kRounding) continue;
    if (!place.source) place = problem.grammar.nonterminals[group.nonterminals[0]].place;
    for (const ProductionId id : group.branching) {
      culprits.push_back(print_production(problem.grammar, id));
    }
  }
  const double infinite = 1 - analysis.finite_probability;
  const std::string what =
      infinite > kRounding
          ? fmt::format("with these fixed weights a tree is infinite with probability {:.3g}",
                        infinite)
          : "with these fixed weights the expected size of a tree is infinite";
  return describe(place,
                  fmt::format("{}, so the prior depends on the size limit of {} nodes", what,
                              problem.prior.max_nodes),
                  culprits.empty()
                      ? "give the productions that end a tree more weight, with `@`"
                      : fmt::format("lower the weight (`@`) of {}", list_some(culprits)));
}

std::string_view leniency_hint(const Problem& problem) {
  if (problem.labels.task == Task::real) {
    return "see to missing cells and divisions by zero: a rule needs a value on each labelled row";
  }
  return problem.likelihood.name == "outlier"
             ? "allow for wrong labels with a finite b, as in --set b=6"
             : "allow for noise in the likelihood's parameters, with --set";
}

std::string unconverged_warning(const Problem& problem, Stop stop, double largest_mcse,
                                const RunSettings& settings) {
  const std::string_view unit =
      problem.labels.task == Task::real ? " of the labels' standard deviation" : "";
  const std::string state =
      std::isfinite(largest_mcse) && largest_mcse > settings.tolerance
          ? fmt::format("with standard errors up to {:.2g}{}, above the tolerance of {:g}",
                        largest_mcse, unit, settings.tolerance)
          : "before the standard errors could be trusted";
  return advise(fmt::format("not converged: {} {}", how_it_stopped(stop), state),
                how_to_go_on(stop, settings));
}

std::vector<std::string> run_warnings(const Problem& problem, const RunSettings& settings,
                                      const Posterior& posterior) {
  if (!posterior.possible) {
    return {advise(
        fmt::format("no valid rule was found: every rule tried before {} makes the data "
                    "impossible, though a valid one may exist",
                    how_it_stopped(posterior.stop)),
        fmt::format("{}, or {}", how_to_go_on(posterior.stop, settings), leniency_hint(problem)))};
  }
  if (problem.analysis.derivations == 1) return {};
  const Diagnostics& diagnostics = posterior.diagnostics;
  std::vector<std::string> warnings;
  if (!posterior.converged &&
      (diagnostics.chains_agree || diagnostics.largest_mcse > settings.tolerance)) {
    warnings.push_back(
        unconverged_warning(problem, posterior.stop, diagnostics.largest_mcse, settings));
  }
  if (!diagnostics.chains_agree)
    warnings.push_back(disagreement_warning(problem, posterior, settings));
  if (!posterior.log_evidence && !diagnostics.evidence_reliable) {
    warnings.push_back(advise(
        "there is no log evidence: no rule travelled from the prior to the posterior and back, and "
        "the posterior is spread over too many formulas to add up",
        "if you need it, " + how_to_go_on(posterior.stop, settings) + ", or try --engine smc"));
  } else if (!diagnostics.evidence_reliable) {
    warnings.push_back(advise("the log evidence may be further off than its standard error says",
                              "before comparing grammars by it, see whether it holds with another "
                              "--seed and a lower --tolerance or higher --budget"));
  }
  if (diagnostics.mass_near_limit > kNotableMass) {
    warnings.push_back(
        advise(fmt::format("the size limit shapes the answer: {:.0f}% of the posterior is on trees "
                           "of over half the limit of {} nodes",
                           100 * diagnostics.mass_near_limit, problem.prior.max_nodes),
               "raise --max-nodes, unless the limit is meant as part of the model"));
  }
  constexpr std::uint32_t kShortTail = 100;
  if (settings.estimator == Estimator::distinct && posterior.engine != Engine::exact) {
    warnings.push_back(distinct_warning(diagnostics));
  } else if (posterior.engine == Engine::mcmc && problem.prior.dirichlet &&
             !problem.analysis.groups.empty() && problem.prior.max_nodes > kShortTail) {
    warnings.push_back(
        advise("--engine mcmc seldom reaches the long rules that a Dirichlet prior "
               "allows, so it may be further off than its standard errors say",
               "leave the option out for the default engine"));
  }
  return warnings;
}

}  // namespace gramarye

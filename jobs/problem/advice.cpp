#include "jobs/problem/advice.hpp"

#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "grammar/formula.hpp"

namespace gramarye {
namespace {

constexpr double kNotableMass = 0.02;
/// Up to this, the chains visit the same rules about equally often.
constexpr double kRoughRhat = 1.05;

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

/// For a run whose chains do not move freely between rules.
std::string how_to_mix(const Problem& problem, const RunSettings& settings, Engine engine,
                       Stop stop) {
  if (engine == Engine::mcmc) {
    return "leave out --engine mcmc: the default engine moves between rules more easily";
  }
  std::string hint = how_to_go_on(stop, settings);
  if (problem.likelihood.info->name == "outlier") {
    hint += ", or make the likelihood less strict with a lower b";
  }
  return hint;
}

std::string disagreement(Engine engine, std::optional<double> rhat) {
  if (engine == Engine::smc) return "a few populations carry all the weight";
  return fmt::format("the chains disagree{}: they may be stuck on different rules",
                     rhat && std::isfinite(*rhat) ? fmt::format(" (R-hat {:.2f})", *rhat) : "");
}

std::string shortfall(const Problem& problem, const UndervisitedRule& rule) {
  constexpr std::size_t kLongest = 200;
  const std::string formula = print_tidy_formula(problem.grammar, rule.derivation);
  const std::string name =
      formula.size() > kLongest ? "one rule" : fmt::format("the rule `{}`", formula);
  // The run's total allowed the rule only its share of the visits.
  const double share = rule.exact_share / (1 - rule.visited_share + rule.exact_share);
  if (rule.exact_share > 1 && rule.visited_share > 0.5) {
    return fmt::format(
        "by its prior and likelihood, {} alone holds more evidence than the run found in all, so "
        "it was found too late or too seldom",
        name);
  }
  return fmt::format(
      "by its prior and likelihood, {} holds at least {:.0f}% of the posterior, but it got only "
      "{:.0f}% of the visits",
      name, 100 * share, 100 * rule.visited_share);
}

std::string one_start_warning(const RunSettings& settings) {
  const bool one_chain = settings.chains == 1U;
  return with_hint(
      fmt::format(
          "convergence could not be checked: {}, so nothing shows that no other rule fits "
          "as well",
          one_chain ? "there was only one chain" : "every chain started from the same rule"),
      one_chain ? "leave out --chains" : "leave out --start");
}

std::optional<std::string> evidence_warning(const Problem& problem, const RunSettings& settings,
                                            const Posterior& posterior) {
  const Diagnostics& diagnostics = posterior.diagnostics;
  if (diagnostics.evidence_reliable || diagnostics.unchecked || posterior.engine == Engine::mcmc) {
    return std::nullopt;
  }
  // Classes against the rest have no joint evidence in any case.
  if (!posterior.log_evidence && !problem.has_rule_for_each_class()) {
    return with_hint(
        "there is no log evidence: no rule travelled from the prior to the posterior and back, and "
        "the posterior is spread over too many formulas to add up",
        "if you need it, " + how_to_go_on(posterior.stop, settings) + ", or try --engine smc");
  }
  if (diagnostics.round_trips == std::uint64_t{0}) return std::nullopt;
  return with_hint(
      "the log evidence may be further off than its standard error says",
      "before comparing grammars by it, see whether it holds with another --seed and a "
      "lower --tolerance or higher --budget");
}

std::optional<std::string> size_limit_warning(const Problem& problem, double mass_near_limit) {
  if (mass_near_limit <= kNotableMass || gives_leaves(problem.grammar)) return std::nullopt;
  return with_hint(fmt::format("the size limit shapes the answer: {:.0f}% of the posterior is on "
                               "trees of over half the limit of {} nodes",
                               100 * mass_near_limit, problem.prior.max_nodes),
                   "raise --max-nodes, unless the limit is meant as part of the model");
}

std::string search_warning(const RunSettings& settings, Stop stop) {
  return with_hint(
      "only the best rules can be trusted, not the posterior: they were found by a search, so "
      "their "
      "probabilities and the predictions leave out every rule that it missed, and there are no "
      "standard errors and no log evidence",
      stop == Stop::tolerance ? "see whether the answer holds with another --seed"
                              : "a better rule may exist; " + how_to_go_on(stop, settings));
}

std::string distinct_warning(const Diagnostics& diagnostics) {
  std::string held = "an unknown share";
  if (const auto coverage = diagnostics.distinct_coverage) {
    held = fmt::format("about {:.0f}%", 100 * coverage->value);
  }
  return with_hint(
      fmt::format("--estimator distinct renormalises the formulas that a chain visited, "
                  "which hold {} of the posterior, so it overstates them",
                  held),
      "leave the option out for the true posterior");
}

/// For rules that give leaves, whose size limit is meant, and whose chains often stay apart.
std::vector<std::string> settling_warnings(const Problem& problem, const RunSettings& settings,
                                           const Posterior& posterior) {
  if (posterior.converged) return {};
  if (posterior.diagnostics.unchecked) {
    return doubt_warnings(problem, settings, posterior.engine, posterior.stop,
                          posterior.diagnostics);
  }
  return {with_hint(fmt::format("the predictions have not settled: {} with a typical standard "
                                "error of {:.2g}, above {:g}",
                                how_it_stopped(posterior.stop), posterior.diagnostics.typical_mcse,
                                kSettledTolerance * settings.tolerance),
                    how_to_go_on(posterior.stop, settings))};
}

/// Rounded to one significant digit, and written out in full.
std::string one_digit(double number) {
  const double power = std::floor(std::log10(number));
  const double step = std::pow(10, power);
  return fmt::format("{:.{}f}", std::round(number / step) * step,
                     static_cast<int>(std::max(0.0, -power)));
}

}  // namespace

std::string trust_line(const Problem& problem, const Posterior& posterior,
                       double best_probability) {
  const Diagnostics& diagnostics = posterior.diagnostics;
  if (!gives_leaves(problem.grammar) || !posterior.possible || diagnostics.unchecked) return {};
  const double unit = problem.output->scale_of(problem.data.examples).spread;
  constexpr double kSlight = 0.001;
  const double move = std::numbers::sqrt2 * diagnostics.typical_mcse;
  const std::string predictions =
      posterior.stop == Stop::exact
          ? "predictions are exact"
          : fmt::format("another seed would move a typical prediction by {} {}",
                        move < kSlight ? "under" : "about",
                        one_digit(unit * std::max(move, kSlight)));
  if (diagnostics.rhat.value_or(1) > kRoughRhat || diagnostics.undervisited) {
    return predictions + "; the rule below is the best found, and others may fit as well";
  }
  return fmt::format("{}; the rule below has probability {:.2g}{}", predictions, best_probability,
                     best_probability < 0.5 ? ", so others fit about as well" : "");
}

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
  if (problem.labels.classes.empty()) {
    return "see to missing cells and divisions by zero: a rule needs a value on each labelled row";
  }
  if (problem.grammar.stochastic) {
    return "raise the grammar's `limits`, or allow for noise with --set: a run that the limits cut "
           "off gives no label";
  }
  return problem.likelihood.info->name == "outlier"
             ? "allow for wrong labels with a finite b, as in --set b=6"
             : "allow for noise in the likelihood's parameters, with --set";
}

std::string unconverged_warning(const Problem& problem, Stop stop, double largest_mcse,
                                const RunSettings& settings) {
  const std::string_view unit =
      problem.labels.classes.empty() ? " of the labels' standard deviation" : "";
  const std::string state =
      std::isfinite(largest_mcse) && largest_mcse > settings.tolerance
          ? fmt::format("with standard errors up to {:.2g}{}, above the tolerance of {:g}",
                        largest_mcse, unit, settings.tolerance)
          : "before the standard errors could be trusted";
  return with_hint(fmt::format("not converged: {} {}", how_it_stopped(stop), state),
                   how_to_go_on(stop, settings));
}

std::vector<std::string> doubt_warnings(const Problem& problem, const RunSettings& settings,
                                        Engine engine, Stop stop, const Diagnostics& diagnostics) {
  if (diagnostics.unchecked == Unchecked::too_short) {
    return {with_hint(fmt::format("convergence could not be checked: {} before there were enough "
                                  "draws to compare, so the answer cannot be trusted",
                                  how_it_stopped(stop)),
                      how_to_go_on(stop, settings))};
  }
  const std::string hint = how_to_mix(problem, settings, engine, stop);
  const auto distrust = [&](const std::string& cause) {
    return with_hint(cause + ", so the answer and its standard errors cannot be trusted", hint);
  };
  std::vector<std::string> warnings;
  if (diagnostics.unchecked == Unchecked::may_lack_rule) {
    warnings.push_back(with_hint(
        "convergence could not be checked: a program too rare to have been found could fit the "
        "labels far better, and would change the predictions and the log evidence",
        "if the best rule makes errors that noise cannot explain, leave out --engine, --steps and "
        "--start, raise --budget, or give partial credit with `edit_noise`"));
  } else if (diagnostics.unchecked) {
    warnings.push_back(one_start_warning(settings));
  } else if (!diagnostics.chains_agree) {
    warnings.push_back(distrust(disagreement(engine, diagnostics.rhat)));
  }
  if (diagnostics.undervisited) {
    warnings.push_back(distrust(shortfall(problem, *diagnostics.undervisited)));
  }
  if (diagnostics.round_trips == std::uint64_t{0}) {
    warnings.push_back(
        with_hint("there was no round trip: no rule travelled from the prior to the posterior and "
                  "back, so other rules that fit as well may have been missed, and the standard "
                  "errors of the predictions and the log evidence do not allow for that",
                  "see whether the answer holds with another --seed; " + hint));
  }
  return warnings;
}

std::vector<std::string> run_warnings(const Problem& problem, const RunSettings& settings,
                                      const Posterior& posterior) {
  const std::string_view ending = how_it_stopped(posterior.stop);
  if (!posterior.possible && is_halt(posterior.stop)) {
    return {with_hint(fmt::format("there is no answer: {} before {}", ending,
                                  posterior.engine == Engine::exact ? "the exact sum was complete"
                                  : posterior.engine == Engine::collapsed
                                      ? "the rules had been summed"
                                      : "any rule that allows every label had been found"),
                      how_to_go_on(posterior.stop, settings))};
  }
  if (!posterior.possible) {
    return {with_hint(
        fmt::format("no valid rule was found: every rule tried before {} makes the data "
                    "impossible, though a valid one may exist",
                    ending),
        fmt::format("{}, or {}", how_to_go_on(posterior.stop, settings), leniency_hint(problem)))};
  }
  if (problem.analysis.derivations == 1) return {};
  if (posterior.engine == Engine::search) return {search_warning(settings, posterior.stop)};
  if (gives_leaves(problem.grammar) && posterior.engine == Engine::tempering &&
      settings.estimator == Estimator::visits) {
    return settling_warnings(problem, settings, posterior);
  }
  const Diagnostics& diagnostics = posterior.diagnostics;
  std::vector<std::string> warnings =
      doubt_warnings(problem, settings, posterior.engine, posterior.stop, diagnostics);
  if (!posterior.converged && (warnings.empty() || diagnostics.largest_mcse > settings.tolerance)) {
    warnings.insert(warnings.begin(), unconverged_warning(problem, posterior.stop,
                                                          diagnostics.largest_mcse, settings));
  }
  for (std::optional<std::string> warning :
       {evidence_warning(problem, settings, posterior),
        size_limit_warning(problem, diagnostics.mass_near_limit)}) {
    if (warning) warnings.push_back(std::move(*warning));
  }
  constexpr std::uint32_t kShortTail = 100;
  if (settings.estimator == Estimator::distinct && posterior.engine != Engine::exact) {
    warnings.push_back(distinct_warning(diagnostics));
  } else if (posterior.engine == Engine::mcmc && problem.prior.dirichlet &&
             !problem.analysis.groups.empty() && problem.prior.max_nodes > kShortTail) {
    warnings.push_back(
        with_hint("--engine mcmc seldom reaches the long rules that a Dirichlet prior "
                  "allows, so it may be further off than its standard errors say",
                  "leave the option out for the default engine"));
  }
  return warnings;
}

}  // namespace gramarye

#include "jobs/fit/fit_warnings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/cells.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

constexpr double kTooFewDraws = 50;

/// Names the groups for which something holds, if there are several groups. None if it never does.
template <class Test>
std::optional<std::string> where(std::span<const GroupFit> fits, const FitPlan& plan,
                                 const Test& holds) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (holds(fits[i])) names.push_back(plan.experiment->groups[i]);
  }
  if (names.empty()) return std::nullopt;
  if (fits.size() == 1) return "";
  return fmt::format(" for {} ({})", counted(names.size(), "group"), list_some(names));
}

}  // namespace

/// An eighth of a 95% interval is half a standard error.
bool depends_on_seed(const FitParameter& parameter) {
  return parameter.mcse && parameter.low && parameter.high &&
         *parameter.mcse > (*parameter.high - *parameter.low) / 8;
}

std::string seed_warning(std::string_view what, std::string_view where,
                         const RunSettings& settings) {
  return with_hint(
      fmt::format("the Monte Carlo error of {} is large beside its interval{}, so another seed "
                  "may give quite another value",
                  what, where),
      fmt::format("sample more, as with --tolerance {:g} --budget {:g}", settings.tolerance / 2,
                  4 * settings.budget));
}

bool is_trusted(const Reliability& reliability) {
  return reliability.doubt == Doubt::none && reliability.effective_size >= kTooFewDraws;
}

bool has_converged(const GroupFit& fit) { return fit.finished && is_trusted(fit.effort.worst); }

std::vector<std::string> sampling_warnings(std::string_view grammar, const Reliability& reliability,
                                           const RunSettings& settings) {
  std::vector<std::string> warnings;
  if (reliability.doubt != Doubt::none) {
    warnings.push_back(doubt_warning(reliability.doubt, grammar, settings));
  }
  if (reliability.effective_size < kTooFewDraws) {
    warnings.push_back(
        with_hint(fmt::format("the least certain predictions of {} have an effective "
                              "sample size of {:.0f}, so they are rough",
                              grammar, reliability.effective_size),
                  more_work_hint(settings)));
  }
  return warnings;
}

std::vector<std::string> fit_warnings(std::string_view model, std::span<const GroupFit> fits,
                                      const FitPlan& plan) {
  const RunSettings& settings = plan.request.settings;
  Reliability worst;
  for (const GroupFit& fit : fits) worst.include(fit.effort.worst);
  std::vector<std::string> warnings = sampling_warnings(model, worst, settings);
  const auto untrusted = [](const GroupFit& fit) { return fit.effort.untrusted_blocks; };
  if (const auto groups = where(fits, plan, untrusted); groups && !warnings.empty()) {
    warnings.back().insert(
        std::min(warnings.back().find('\n'), warnings.back().size()),
        fmt::format("; the doubt is about {} of the {} posteriors{}", total_of(fits, untrusted),
                    total_of(fits, [](const GroupFit& fit) { return fit.effort.blocks; }),
                    *groups));
  }
  if (const auto groups = where(fits, plan, [](const GroupFit& fit) { return !fit.finished; })) {
    warnings.push_back(with_hint(
        fmt::format(
            "not converged: the fit of {} ended early{}, so it may be short of the maximum, "
            "or lack its intervals and errors",
            model, *groups),
        settings.time_limit_seconds ? "raise --time-limit"
                                    : "let it run to the end, or fit fewer parameters"));
  }
  const auto lacks_errors = [](const GroupFit& fit) {
    return fit.factor_errors && fit.factor_errors->empty();
  };
  if (const auto groups = where(fits, plan, lacks_errors)) {
    warnings.push_back(with_hint(
        fmt::format(
            "the weights have no intervals{}, since time ran out or the fit is at no clear peak",
            *groups),
        "lower --weight-spread"));
  }
  const std::vector<FitParameter>& parameters = fits[0].solution.parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto groups = where(fits, plan, [&](const GroupFit& fit) {
      return depends_on_seed(fit.solution.parameters[i]);
    });
    if (!groups) continue;
    warnings.push_back(seed_warning(quote(parameters[i].name), *groups, settings));
  }
  return warnings;
}

}  // namespace gramarye

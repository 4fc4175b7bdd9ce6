#include "fitting/fit.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "core/archive.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

/// What a group's piece of work finds beyond its fit.
struct Findings {
  SamplingEffort effort;
  std::vector<PersonRun> runs;
  std::vector<double> permuted;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(effort.least, effort.median, effort.runs, runs, permuted);
  }
};

std::string study_group(const FitPlan& plan, const Pools& pools, std::size_t group,
                        const Share& share) {
  const FitRequest& request = plan.request;
  RuleLearner learner(pools, {request.two_category, request.fits_weights()});
  const GroupFit fit = fit_group(plan, group, learner, true, share);
  Findings findings{effort_of(plan, group, learner, pools, fit),
                    explain_runs(plan, group, learner, fit.solution, share)};
  if (request.permutations > 0) findings.permuted = permuted_fits(plan, group, learner, share);
  return to_bytes(fit, findings);
}

FitResult::Names names_of(const Experiment& experiment, std::uint32_t index) {
  const Episode& episode = experiment.episodes[index];
  return {experiment.groups[episode.group], episode.name};
}

std::optional<FitResult::Permutation> test_permutations(std::span<const Findings> groups) {
  std::vector<double> totals = groups[0].permuted;
  for (const Findings& group : groups.subspan(1)) {
    totals.resize(std::min(totals.size(), group.permuted.size()));
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += group.permuted[i];
  }
  if (totals.size() < 2) return std::nullopt;
  constexpr double kRounding = 1e-6;
  const auto as_good =
      std::ranges::count_if(totals, [&](double total) { return total >= totals[0] - kRounding; });
  return {{totals.size() - 1, totals[0], std::ranges::max(std::span(totals).subspan(1)),
           static_cast<double>(as_good) / static_cast<double>(totals.size())}};
}

void count_forms(FitResult& result) {
  std::map<std::string, std::size_t> forms;
  for (const auto& [names, run] : result.runs) ++forms[run.form];
  result.forms.assign(forms.begin(), forms.end());
  std::ranges::stable_sort(result.forms, std::greater(),
                           &std::pair<std::string, std::size_t>::second);
}

/// Only runs that share their parameters and their questions have one distribution of patterns.
void count_patterns(const Experiment& experiment, FitResult& result) {
  std::map<std::string, FitResult::PatternShare> patterns;
  double runs = 0;
  for (const auto& [names, run] : result.runs) {
    if (run.pattern.empty()) continue;
    ++runs;
    FitResult::PatternShare& share = patterns[run.pattern];
    share = {run.pattern, share.observed + 1, share.predicted + run.pattern_probability};
  }
  if (result.groups.size() > 1 || runs < 2) return;
  for (const Episode::Row& item : pattern_items(experiment)) {
    result.pattern_ids.push_back(experiment.problem.data.rows.name(item.row));
  }
  for (const auto& [pattern, sums] : patterns) {
    result.patterns.push_back({pattern, sums.observed / runs, sums.predicted / sums.observed});
  }
  std::ranges::stable_sort(result.patterns, std::greater(), &FitResult::PatternShare::observed);
}

void add_grammar(const Problem& problem, std::span<const WeightFactor> factors,
                 const Solution& solution, FitResult& result) {
  std::vector<std::string> arguments;
  for (const auto& [name, value] : result.setup.parameters) {
    const auto fitted = std::ranges::find(solution.parameters, name, &FitParameter::name);
    const double number = fitted != solution.parameters.end() ? fitted->value : value.value_or(0);
    const bool worded = !value || std::isinf(number);
    arguments.push_back(worded ? fmt::format("{} = \"{}\"", name, value ? "inf" : "unknown")
                               : fmt::format("{} = {:.6g}", name, number));
  }
  for (const FitParameter& noise : std::span(solution.parameters).subspan(solution.own())) {
    result.noise.push_back(fmt::format("{}={:.6g}", noise.name, noise.value));
  }
  std::vector<double> values;
  for (const auto& [name, value] : result.groups[0].weights) values.push_back(value);
  const PriorSettings& prior = problem.prior;
  result.grammar = fmt::format(
      "# Fitted to people's responses. Their noise is no part of a grammar; to predict them, use\n"
      "#   gramarye fit ... --fixed --set {}\n"
      "prior {}max_nodes = {});\nlikelihood {}({});\n\n{}",
      fmt::join(result.noise, " --set "),
      prior.dirichlet ? fmt::format("dirichlet(alpha = {}, ", prior.alpha) : "fixed(",
      prior.max_nodes, problem.likelihood.name, fmt::join(arguments, ", "),
      rewrite_weights(problem.document, factors, values));
}

void add_groups(const FitPlan& plan, std::span<const GroupFit> fits,
                std::span<const Findings> findings, FitResult& result) {
  const Experiment& experiment = *plan.experiment;
  const Problem& problem = experiment.problem;
  std::vector<WeightFactor> factors;
  if (plan.request.fits_weights()) {
    factors = weight_factors(problem.document, problem.grammar, problem.prior.dirichlet);
  }
  std::vector<ResponseCell> all;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const std::vector<ResponseCell> cells = make_cells(plan, i, fits[i]);
    all.insert(all.end(), cells.begin(), cells.end());
    FitResult::Group group{experiment.groups[i],
                           fits[i].solution.parameters,
                           quality_of(fits.subspan(i, 1), cells),
                           {},
                           findings[i].effort};
    for (std::size_t k = 0; k < factors.size(); ++k) {
      group.weights.emplace_back(factors[k].name, std::exp(fits[i].solution.log_factors[k]));
    }
    result.groups.push_back(std::move(group));
    result.sampled_runs += findings[i].effort.runs;
    for (const PersonRun& run : findings[i].runs) {
      result.runs.emplace_back(names_of(experiment, run.episode), run);
    }
  }
  result.quality = quality_of(fits, all);
  for (const ResponseCell& cell : all) {
    result.cells.emplace_back(names_of(experiment, cell.episode), cell).first.row =
        problem.data.rows.name(cell.row);
  }
  if (fits.size() == 1) add_grammar(problem, factors, fits[0].solution, result);
}

void fit_groups(const FitPlan& plan, const Pools& pools, const Monitor& monitor,
                FitResult& result) {
  const std::vector<std::string> pieces =
      run_pieces(monitor, plan.request.settings.threads, plan.answers.size(),
                 [&](std::size_t group, const Share& share) {
                   return study_group(plan, pools, group, share);
                 });
  std::vector<GroupFit> fits(pieces.size());
  std::vector<Findings> findings(pieces.size());
  for (std::size_t i = 0; i < pieces.size(); ++i) load_bytes(pieces[i], fits[i], findings[i]);
  result.tallying = plan.answers[0].tallying;
  result.calibration = calibrate(plan, fits);
  result.permutation = test_permutations(findings);
  add_groups(plan, fits, findings, result);
  if (!plan.request.curve.empty()) result.curves = error_curves(plan, fits);
  count_forms(result);
  count_patterns(*plan.experiment, result);
}

/// Returns the pools as that has left them.
Pools predict_rows(const FitPlan& plan, const Pools& pools, const Share& share, FitResult& result) {
  const Experiment& experiment = *plan.experiment;
  RuleLearner learner(pools, {plan.request.two_category});
  const Solution solution = plan.start(learner);
  const Answers questions = ask_every_row(experiment, plan.request.responses.online);
  learner.prepare(questions, solution.guess(), share);
  const Beliefs beliefs = learner.believe(questions, solution.guess(), false, share);
  const std::vector<double> sizes = learner.effective_sizes(questions, solution.guess());
  result.predictions.resize(questions.responses.size());
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    const Moment& moment = questions.moments[at];
    for (std::size_t i = moment.first; i < moment.last; ++i) {
      const std::uint32_t row = questions.responses[i].row;
      result.predictions[row] = {names_of(experiment, moment.episode),
                                 solution.noise().probability(beliefs.inside[i]), sizes[at]};
      result.predictions[row].names.row = experiment.problem.data.rows.name(row);
    }
  }
  return learner.pools();
}

}  // namespace

SamplingEffort effort_of(const FitPlan& plan, std::size_t group, const RuleLearner& learner,
                         const Pools& shared, const GroupFit& fit) {
  std::vector<double> sizes = learner.effective_sizes(plan.answers[group], fit.solution.guess());
  std::ranges::sort(sizes);
  return {std::min(sizes[0], fit.least_held_out_size), sizes[sizes.size() / 2],
          learner.pools().runs() - shared.runs()};
}

std::vector<std::string> effort_warnings(std::string_view grammar, double least_size) {
  constexpr double kTooFew = 50;
  if (least_size >= kTooFew) return {};
  return {describe(
      {},
      fmt::format("the least certain predictions of {} have an effective sample size of {:.0f}"
                  ", so they are rough",
                  grammar, least_size),
      "allow more work with --budget")};
}

FitResult fit(const FitPlan& plan, const Monitor& monitor) {
  constexpr double kSampling = 0.3;
  const auto start = std::chrono::steady_clock::now();
  const FitRequest& request = plan.request;
  const Experiment& experiment = *plan.experiment;
  check_holding_out(plan);
  FitResult result{.setup = setup_of(experiment.problem),
                   .request = request,
                   .episodes = experiment.episodes.size(),
                   .warnings = experiment.problem.warnings};
  std::ranges::copy(plan.warnings, std::back_inserter(result.warnings));
  const Share share = request.share(monitor.stage(0, kSampling));
  Pools pools(experiment, request.settings, request.two_category, share);
  if (request.predict_rows) pools = predict_rows(plan, pools, share, result);
  result.sampled_runs = pools.runs();
  if (!plan.answers.empty()) fit_groups(plan, pools, monitor.stage(kSampling, 1), result);

  double least = HUGE_VAL;
  for (const FitResult::Group& group : result.groups) least = std::min(least, group.effort.least);
  for (const auto& row : result.predictions) least = std::min(least, row.effective_size);
  std::ranges::move(effort_warnings(experiment.problem.name, least),
                    std::back_inserter(result.warnings));
  if (monitor.stopping()) {
    result.warnings.emplace_back(kCutShort);
    result.grammar.reset();
  }
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace gramarye

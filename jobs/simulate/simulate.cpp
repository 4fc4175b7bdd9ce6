#include "jobs/simulate/simulate.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include <fmt/format.h>

#include "core/exec/pieces.hpp"
#include "core/random.hpp"
#include "data/cells.hpp"
#include "grammar/vectors.hpp"
#include "jobs/fit/fit_warnings.hpp"

namespace gramarye {

namespace {

constexpr std::size_t kMostObjects = 5'000'000;
constexpr std::size_t kMostTrials = 100'000'000;

void check_size(std::size_t rows, std::size_t most, std::string_view hint) {
  if (rows <= most) return;
  throw InputError(fmt::format("that would be {} rows, and the most is {}", rows, most), hint);
}

/// An index, in proportion to some weights that sum to one.
template <class Weight>
std::size_t draw(std::size_t count, Random& random, const Weight& weight) {
  double ball = random.uniform();
  std::size_t last = 0;
  for (std::size_t i = 0; i < count && ball > 0; ++i) {
    if (weight(i) == 0) continue;
    ball -= weight(i);
    last = i;
  }
  return last;
}

/// What the learners of one design did.
struct SimulatedDesign {
  std::vector<SimulateResult::Learnt> rules;
  /// For each of the problem's rows that was asked about, whether each learner chose the concept.
  std::map<std::uint32_t, std::vector<bool>> chosen;
  Reliability reliability;
};

/// The learners of the episodes that have one design.
class Simulator {
 public:
  Simulator(const Experiment& experiment, const SimulateRequest& request, const Noise& noise,
            std::uint32_t design)
      : experiment_(experiment),
        request_(request),
        noise_(noise),
        random_(mix_hash(request.settings.seed, design), Stream::simulated_responses) {}

  void match(const ExtensionPosterior& posterior) {
    for (std::size_t i = 0; i < posterior.responses.size(); ++i) {
      double inside = 0;
      for (std::size_t rule = 0; rule < posterior.probabilities.size(); ++rule) {
        inside += posterior.says_yes(rule, i) ? posterior.probabilities[rule] : 0;
      }
      for (std::uint32_t learner = 0; learner < request_.learners; ++learner) {
        respond(posterior.responses[i], inside);
      }
    }
  }

  /// Each learner's rule is drawn anew in every block; `named` asks for its formula.
  void hold_rules(const ExtensionPosterior& posterior, const std::optional<std::string>& named) {
    for (std::uint32_t learner = 0; learner < request_.learners; ++learner) {
      const std::size_t rule = draw(posterior.probabilities.size(), random_,
                                    [&](std::size_t i) { return posterior.probabilities[i]; });
      for (std::size_t i = 0; i < posterior.responses.size(); ++i) {
        respond(posterior.responses[i], posterior.says_yes(rule, i) ? 1 : 0);
      }
      if (!named) continue;
      done.rules.push_back(
          {learner + 1, *named, posterior.formula(experiment_.problem.grammar, rule)});
    }
  }

  SimulatedDesign done;

 private:
  void respond(const Response& question, double inside) {
    done.chosen[question.row].push_back(random_.uniform() < noise_.probability(inside));
  }

  const Experiment& experiment_;
  const SimulateRequest& request_;
  Noise noise_;
  Random random_;
};

/// A sampled pool lasts no longer than this, so memory does not grow with the number of concepts.
SimulatedDesign simulate_design(Pools pools, const Answers& questions, const SimulateResult& result,
                                Scheduler scheduler) {
  const SimulateRequest& request = result.request;
  const Experiment& experiment = pools.experiment();
  const Episode& first = experiment.episodes[questions.blocks[0].episode];
  pools.begin_sampling({&first, 1}, scheduler.take(0.7, 0.7));
  RuleLearner learner(std::move(pools), {});
  Solution solution{learner.parameters()};
  append(solution.parameters, result.noise);
  const Parameters parameters = solution.learner_parameters();
  learner.prepare(questions, parameters, scheduler.take(1));
  Simulator simulator(experiment, request, solution.noise(), first.design);
  simulator.done.reliability = worst_of(learner.reliability(questions, parameters, scheduler));
  const std::vector<ResponseBlock>& blocks = questions.blocks;
  learner.for_each_posterior(
      questions, parameters, 0, blocks.size(), scheduler,
      [&](std::size_t at, const ExtensionPosterior& posterior) {
        if (request.choice == Choice::matching) return simulator.match(posterior);
        const std::uint32_t episode = blocks[at].episode;
        const bool last = at + 1 == blocks.size() || blocks[at + 1].episode != episode;
        simulator.hold_rules(
            posterior, last ? std::optional(experiment.episodes[episode].name) : std::nullopt);
      });
  return std::move(simulator.done);
}

bool is_copied(const Column& column) { return fold_case(column.name) != "response"; }

}  // namespace

Table random_concepts(const RandomConcepts& concepts, std::uint64_t seed) {
  const std::uint32_t objects = 1U << concepts.features;
  check_size(std::size_t{objects} * concepts.count, kMostObjects,
             "ask for fewer features or concepts");
  const std::uint32_t most = std::ranges::max(concepts.positives) + concepts.negatives;
  if (most > objects) {
    throw InputError(fmt::format("{} make only {} objects, too few for {} examples",
                                 counted(concepts.features, "feature"), objects, most),
                     "lower --positives or --negatives");
  }
  Table table{.name = "random concepts", .rows = std::size_t{objects} * concepts.count};
  std::vector<std::string> cells(table.rows);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = std::to_string(i / objects + 1);
  table.columns.push_back(make_column("concept", cells));
  for (std::uint32_t feature = 1; feature <= concepts.features; ++feature) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = std::to_string(i >> (concepts.features - feature) & 1U);
    }
    table.columns.push_back(make_column(fmt::format("f{}", feature), cells));
  }
  Random random(seed, Stream::random_concepts);
  for (std::size_t index = 0; index < concepts.count; ++index) {
    const std::span<std::string> labels = std::span(cells).subspan(index * objects, objects);
    const std::uint32_t positives = concepts.positives[index % concepts.positives.size()];
    for (std::uint32_t i = 0; i < objects; ++i) {
      labels[i] =
          std::string(i < positives + concepts.negatives ? 1 : 0, i < positives ? '1' : '0');
      std::swap(labels[i], labels[random.below(i + 1)]);
    }
  }
  table.columns.push_back(make_column("label", cells));
  return table;
}

std::vector<std::string> SimulateResult::columns() const {
  std::vector<std::string> names = {"learner"};
  for (const Column& column : experiment->table.columns) {
    if (is_copied(column)) names.push_back(column.name);
  }
  names.emplace_back("response");
  return names;
}

std::vector<std::string> SimulateResult::trial(std::size_t index) const {
  const std::size_t rows = experiment->problem.data.rows.objects.rows;
  std::vector<std::string> cells = {std::to_string(index / rows + 1)};
  for (const Column& column : experiment->table.columns) {
    if (is_copied(column))
      cells.push_back(column.cell_as_written(experiment->position(index % rows)));
  }
  cells.push_back(setup.classes[chosen[index] ? 1 : 0]);
  return cells;
}

SimulateResult simulate(ProblemRequest problem, const SimulateRequest& request,
                        const Monitor& monitor) {
  Scheduler scheduler(request.settings, monitor);
  SimulateResult result{.request = request, .noise = take_noise(problem.grammar.overrides).noise};
  check_noise(request.choice, result.noise);
  if (problem.tables) {
    const Table& table = problem.tables->data;
    if (find_column(table, "learner")) {
      throw InputError(fmt::format("{}: there is already a column `learner`", table.name),
                       "rename it");
    }
    append(problem.options.ignore, ResponseOptions().columns(table));
  }
  result.experiment = std::make_shared<Experiment>(std::move(problem), request.episodes);
  const Experiment& experiment = *result.experiment;
  experiment.problem.require_concept("this job");
  const std::size_t rows = experiment.problem.data.rows.objects.rows;
  check_size(request.learners * rows, kMostTrials, "lower --learners");
  std::vector<std::vector<std::uint32_t>> by_design(experiment.designs.size());
  for (std::uint32_t i = 0; i < experiment.episodes.size(); ++i) {
    by_design[experiment.episodes[i].design].push_back(i);
  }
  // A fit with the same seed must not reweight the very rules that these learners are drawn from.
  RunSettings settings = request.settings;
  constexpr std::uint64_t kSeedOffset = 0xFFFF'FFFF;
  settings.seed = mix_hash(settings.seed, kSeedOffset);
  const Pools summed(experiment, settings, components_of(experiment.problem, request.two_category),
                     false, scheduler.take(0.05, 0.3));
  const auto simulate_one = [&](std::size_t design, Scheduler own) {
    const Answers questions = ask_every_row(experiment, by_design[design], request.online);
    return simulate_design(summed, questions, result, std::move(own));
  };
  result.chosen.resize(request.learners * rows);
  Reliability worst;
  for (const auto& [rules, chosen, reliability] :
       run_pieces(scheduler.take(1), by_design.size(), simulate_one)) {
    for (const auto& [row, choices] : chosen) {
      for (std::size_t i = 0; i < choices.size(); ++i) result.chosen[i * rows + row] = choices[i];
    }
    std::ranges::move(rules, std::back_inserter(result.rules));
    worst.include(reliability);
  }

  result.setup = setup_of(experiment.problem);
  result.warnings = experiment.problem.warnings;
  append(result.warnings, sampling_warnings(experiment.problem.name, worst, request.settings));
  if (monitor.stopping()) result.warnings.emplace_back(kCutShort);
  result.seconds = scheduler.seconds();
  return result;
}

}  // namespace gramarye

#include "jobs/simulate/simulate.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "core/exec/pieces.hpp"
#include "data/cells.hpp"
#include "jobs/fit/fit_warnings.hpp"
#include "jobs/simulate/random_concepts.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostTrials = 100'000'000;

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

/// The parameters of each learner, which are the same whatever concept they learn.
class Population {
 public:
  Population(Solution typical, const SimulateRequest& request)
      : typical_(std::move(typical)), seed_(request.settings.seed) {
    for (const std::string& text : request.vary) {
      const auto [index, spread] = read_spread("--vary", text, typical_.parameters);
      const FitParameter& parameter = typical_.parameters[index];
      if (!std::isfinite(parameter.scale.position(parameter.value))) {
        throw InputError(
            fmt::format("--vary: {} is at its limit of {}, so it cannot vary about that",
                        quote(parameter.name), parameter.value),
            "give it another value with --set");
      }
      spreads_[index] = spread;
    }
  }

  [[nodiscard]] const Solution& typical() const { return typical_; }
  [[nodiscard]] bool varies() const { return !spreads_.empty(); }

  /// As in a hierarchical fit, a value beyond its range acts as the end of that does.
  [[nodiscard]] Solution learner(std::uint32_t number) const {
    Solution own = typical_;
    for (const auto& [name, value] : varied_values(number)) {
      FitParameter& parameter = *std::ranges::find(own.parameters, name, &FitParameter::name);
      parameter.value = std::clamp(value, parameter.least, parameter.most);
    }
    return own;
  }

  [[nodiscard]] std::map<std::string, double> varied_values(std::uint32_t number) const {
    std::map<std::string, double> values;
    Random random(mix_hash(seed_, number), Stream::simulated_parameters);
    for (const auto& [index, spread] : spreads_) {
      const FitParameter& own = typical_.parameters[index];
      values[own.name] = own.scale.value(own.scale.position(own.value) + spread * random.normal());
    }
    return values;
  }

 private:
  Solution typical_;
  std::uint64_t seed_;
  std::map<std::size_t, double> spreads_;
};

/// What the learners of one design did.
struct SimulatedDesign {
  std::vector<SimulateResult::Learnt> rules;
  /// For each of the problem's rows that was asked about, what each learner chose.
  std::map<std::uint32_t, PackedClasses> chosen;
  Reliability reliability;
};

/// The learners of the episodes that have one design.
class Simulator {
 public:
  Simulator(const SimulateResult& result, const Learner& learner, const Answers& questions,
            const Scheduler& scheduler)
      : result_(result),
        learner_(learner),
        questions_(questions),
        scheduler_(scheduler),
        random_(mix_hash(result.request.settings.seed,
                         result.experiment->episodes[questions.blocks[0].episode].design),
                Stream::simulated_responses) {}

  /// The learners [first, last) all have these parameters.
  void run(const Solution& solution, std::uint32_t first, std::uint32_t last) {
    scheduler_.heed_interrupt();
    const Parameters parameters = solution.learner_parameters();
    const auto* rules = dynamic_cast<const RuleLearner*>(&learner_);
    if (learner_.follows_responses()) {
      for (std::uint32_t number = first; number < last; ++number) {
        scheduler_.heed_interrupt();
        const std::vector<std::uint32_t> chosen =
            learner_.simulate(questions_, parameters, random_);
        for (std::size_t i = 0; i < chosen.size(); ++i)
          record(questions_.responses[i], number, chosen[i]);
      }
    } else if (rules != nullptr && result_.request.choice == Choice::sampling) {
      rules->for_each_posterior(questions_, parameters, 0, questions_.blocks.size(), scheduler_,
                                [&](std::size_t at, const ExtensionPosterior& posterior) {
                                  for (std::uint32_t number = first; number < last; ++number) {
                                    hold_rule(at, posterior, solution.noise(), number);
                                  }
                                });
    } else {
      const std::vector<double> chances = solution.noise().probabilities(
          learner_.believe(questions_, parameters, false, scheduler_).chances, questions_.classes);
      for (std::size_t i = 0; i < questions_.responses.size(); ++i) {
        const auto own = std::span(chances).subspan(i * questions_.classes, questions_.classes);
        for (std::uint32_t number = first; number < last; ++number) {
          respond(questions_.responses[i], number, own);
        }
      }
    }
  }

  SimulatedDesign done;

 private:
  /// A learner's rule is drawn anew in every block.
  void hold_rule(std::size_t at, const ExtensionPosterior& posterior, const Noise& noise,
                 std::uint32_t number) {
    const std::size_t rule = draw(posterior.probabilities.size(), random_,
                                  [&](std::size_t i) { return posterior.probabilities[i]; });
    for (const Response& question : posterior.responses) {
      const std::optional<std::uint32_t> answer = posterior.answer(rule, question.object);
      std::vector<double> meant(posterior.classes, answer ? 0 : 1.0 / posterior.classes);
      if (answer) meant[*answer] = 1;
      respond(question, number, noise.probabilities(meant, meant.size()));
    }
    const std::vector<ResponseBlock>& blocks = questions_.blocks;
    if (at + 1 < blocks.size() && blocks[at + 1].episode == blocks[at].episode) return;
    const Experiment& experiment = *result_.experiment;
    done.rules.push_back({number + 1, experiment.episodes[blocks[at].episode].name,
                          posterior.formula(experiment.problem.grammar, rule)});
  }

  void respond(const Response& question, std::uint32_t number, std::span<const double> chances) {
    const std::size_t last = chances.size() - 1;
    const std::size_t from_last =
        draw(chances.size(), random_, [&](std::size_t i) { return chances[last - i]; });
    record(question, number, static_cast<std::uint32_t>(last - from_last));
  }

  void record(const Response& question, std::uint32_t number, std::uint32_t label) {
    done.chosen.try_emplace(question.row, PackedClasses{result_.chosen.width})
        .first->second.set(number, label);
  }

  const SimulateResult& result_;
  const Learner& learner_;
  const Answers& questions_;
  const Scheduler& scheduler_;
  Random random_;
};

/// A sampled pool lasts no longer than this, so memory does not grow with the number of concepts.
SimulatedDesign simulate_design(std::optional<Pools> pools, const Answers& questions,
                                const Population& population, const SimulateResult& result,
                                Scheduler scheduler) {
  const Experiment& experiment = *result.experiment;
  const Episode& first = experiment.episodes[questions.blocks[0].episode];
  if (pools) pools->begin_sampling({&first, 1}, scheduler.take(0.7, 0.7));
  const std::unique_ptr<Learner> learner =
      make_learner(result.request.model, experiment, pools, {});
  const Parameters parameters = population.typical().learner_parameters();
  learner->prepare(questions, parameters, scheduler.take(1));
  Simulator simulator(result, *learner, questions, scheduler);
  simulator.done.reliability = worst_of(learner->reliability(questions, parameters, scheduler));
  const std::uint32_t alike = population.varies() ? 1 : result.request.learners;
  for (std::uint32_t number = 0; number < result.request.learners; number += alike) {
    simulator.run(population.learner(number), number, number + alike);
  }
  return std::move(simulator.done);
}

bool is_copied(const Column& column) { return fold_case(column.name) != "response"; }

}  // namespace

std::uint32_t PackedClasses::operator[](std::size_t index) const {
  std::uint32_t label = 0;
  for (std::size_t i = 0; i < width; ++i) label |= bits[index * width + i] ? 1U << i : 0;
  return label;
}

void PackedClasses::set(std::size_t index, std::uint32_t label) {
  if (index >= size()) bits.resize((index + 1) * width);
  for (std::size_t i = 0; i < width; ++i) bits[index * width + i] = (label >> i & 1U) != 0;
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
  const auto row = static_cast<std::uint32_t>(index % rows);
  const std::uint32_t label = chosen[index - row + experiment->asked_row(row)];
  cells.push_back(experiment->relabelling.former(setup.classes[label]));
  return cells;
}

SimulateResult simulate(ProblemRequest problem, const SimulateRequest& request,
                        const Monitor& monitor) {
  Scheduler scheduler(request.settings, monitor);
  SimulateResult result{.request = request};
  const SetValues set(problem.grammar.overrides);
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
  check_choice(experiment.problem, request.choice);
  set.check(experiment, {&request.model, 1}, request.choice, {});
  const std::size_t rows = experiment.problem.data.rows.objects.rows;
  check_rows(request.learners * rows, kMostTrials, "lower --learners");
  std::vector<std::vector<std::uint32_t>> by_design(experiment.designs.size());
  for (std::uint32_t i = 0; i < experiment.episodes.size(); ++i) {
    by_design[experiment.episodes[i].design].push_back(i);
  }
  // A fit with the same seed must not reweight the very rules that these learners are drawn from.
  RunSettings settings = request.settings;
  constexpr std::uint64_t kSeedOffset = 0xFFFF'FFFF;
  settings.seed = mix_hash(settings.seed, kSeedOffset);
  std::optional<Pools> summed;
  if (holds_rules(request.model)) {
    summed.emplace(experiment, settings, components_of(experiment.problem, request.two_category),
                   false, scheduler.take(0.05, 0.3));
  }
  const Population population(
      set.start(*make_learner(request.model, experiment, summed, {}), experiment.classes(), {}),
      request);
  for (const FitParameter& parameter : population.typical().parameters) {
    if (contains(noise_parameters(), parameter.name, &FitParameter::name))
      result.noise.push_back(parameter);
  }
  for (std::uint32_t i = 0; population.varies() && i < request.learners; ++i) {
    result.learners.push_back(population.varied_values(i));
  }
  const auto simulate_one = [&](std::size_t design, Scheduler own) {
    const Answers questions = ask_every_row(experiment, by_design[design], request.online);
    return simulate_design(summed, questions, population, result, std::move(own));
  };
  result.chosen.width = std::bit_width(experiment.classes() - 1);
  result.chosen.bits.resize(request.learners * rows * result.chosen.width);
  Reliability worst;
  for (const auto& [rules, chosen, reliability] :
       run_pieces(scheduler.take(1), by_design.size(), simulate_one)) {
    for (const auto& [row, choices] : chosen) {
      for (std::size_t i = 0; i < choices.size(); ++i)
        result.chosen.set(i * rows + row, choices[i]);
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

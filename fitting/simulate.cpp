#include "fitting/simulate.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include <fmt/format.h>

#include "core/random.hpp"
#include "fitting/fit.hpp"
#include "study/cells.hpp"

namespace gramarye {
namespace {

constexpr std::size_t kMostTrials = 5'000'000;

void check_size(std::size_t trials, std::string_view hint) {
  if (trials <= kMostTrials) return;
  throw InputError(fmt::format("that would be {} rows, and the most is {}", trials, kMostTrials),
                   hint);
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

class Simulator {
 public:
  Simulator(const Experiment& experiment, const SimulateRequest& request, const Noise& noise)
      : experiment_(experiment),
        request_(request),
        noise_(noise),
        random_(request.settings.seed, kMissing - 3),
        chosen_(request.learners * experiment.problem.data.rows.objects.rows) {}

  void match(const Outlook& outlook) {
    for (std::size_t i = 0; i < outlook.responses.size(); ++i) {
      double inside = 0;
      for (std::size_t rule = 0; rule < outlook.probabilities.size(); ++rule) {
        inside += outlook.says_yes(rule, i) ? outlook.probabilities[rule] : 0;
      }
      for (std::uint32_t learner = 0; learner < request_.learners; ++learner) {
        respond(learner, outlook.responses[i], inside);
      }
    }
  }

  /// Each learner's rule is drawn anew at every moment; `named` asks for its formula.
  void hold_rules(const Outlook& outlook, const std::optional<std::string>& named) {
    const std::span<const Pool::Member> trees = outlook.pool->trees();
    for (std::uint32_t learner = 0; learner < request_.learners; ++learner) {
      const std::size_t rule = draw(outlook.probabilities.size(), random_,
                                    [&](std::size_t i) { return outlook.probabilities[i]; });
      for (std::size_t i = 0; i < outlook.responses.size(); ++i) {
        respond(learner, outlook.responses[i], outlook.says_yes(rule, i) ? 1 : 0);
      }
      if (!named) continue;
      const Derivation& tree = trees[outlook.masses->simplest[outlook.extension(rule)]].derivation;
      rules.push_back(
          {learner + 1, *named, outlook.formula(experiment_.problem.grammar, rule, tree)});
    }
  }

  [[nodiscard]] Table table() const {
    const Problem& problem = experiment_.problem;
    const std::size_t rows = problem.data.rows.objects.rows;
    Table trials{.name = "simulated", .rows = chosen_.size()};
    std::vector<std::string> cells(chosen_.size());
    const auto add = [&](const std::string& name, const auto& cell) {
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = cell(i);
      trials.columns.push_back(make_column(name, cells));
    };
    add("learner", [&](std::size_t i) { return std::to_string(i / rows + 1); });
    for (const Column& column : experiment_.table.columns) {
      if (fold_case(column.name) == "response") continue;
      add(column.name, [&](std::size_t i) { return column.cell(experiment_.position(i % rows)); });
    }
    add("response", [&](std::size_t i) { return problem.labels.classes[chosen_[i] ? 1 : 0]; });
    return trials;
  }

  std::vector<SimulateResult::Learnt> rules;

 private:
  void respond(std::uint32_t learner, const Response& question, double inside) {
    const std::size_t at = learner * experiment_.problem.data.rows.objects.rows + question.row;
    chosen_[at] = random_.uniform() < noise_.probability(inside);
  }

  const Experiment& experiment_;
  const SimulateRequest& request_;
  Noise noise_;
  Random random_;
  std::vector<bool> chosen_;
};

}  // namespace

Table random_concepts(const RandomConcepts& concepts, std::uint64_t seed) {
  const std::uint32_t objects = 1U << concepts.features;
  check_size(std::size_t{objects} * concepts.count, "ask for fewer features or concepts");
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
  Random random(seed, kMissing - 4);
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

SimulateResult simulate(ProblemRequest problem, const SimulateRequest& request,
                        const Monitor& monitor) {
  const auto start = std::chrono::steady_clock::now();
  SimulateResult result{.request = request, .noise = take_noise(problem.grammar.overrides).noise};
  check_noise(request.choice, result.noise);
  if (problem.tables) {
    const Table& table = problem.tables->data;
    if (find_column(table, "learner")) {
      throw InputError(fmt::format("{}: there is already a column `learner`", table.name),
                       "rename it");
    }
    std::ranges::move(ResponseOptions().columns(table), std::back_inserter(problem.options.ignore));
  }
  const Experiment experiment(std::move(problem), request.episodes);
  check_size(request.learners * experiment.problem.data.rows.objects.rows, "lower --learners");
  const Answers questions = ask_every_row(experiment, request.online);

  const Share share{monitor, request.settings.threads};
  // A fit with the same seed must not reweight the very rules that these learners are drawn from.
  RunSettings settings = request.settings;
  settings.seed = mix_hash(settings.seed, kMissing);
  RuleLearner learner(Pools(experiment, settings, request.two_category, share),
                      {request.two_category});
  Solution solution{learner.parameters()};
  solution.parameters.insert(solution.parameters.end(), result.noise.begin(), result.noise.end());
  const Guess guess = solution.guess();
  learner.prepare(questions, guess, share);
  Simulator simulator(experiment, request, solution.noise());
  learner.look(
      questions, guess, 0, questions.moments.size(), [&](std::size_t at, const Outlook& outlook) {
        if (request.choice == Choice::matching) return simulator.match(outlook);
        const std::uint32_t episode = questions.moments[at].episode;
        const bool last =
            at + 1 == questions.moments.size() || questions.moments[at + 1].episode != episode;
        simulator.hold_rules(
            outlook, last ? std::optional(experiment.episodes[episode].name) : std::nullopt);
      });

  result.setup = setup_of(experiment.problem);
  result.trials = simulator.table();
  result.rules = std::move(simulator.rules);
  result.warnings = experiment.problem.warnings;
  const double least = std::ranges::min(learner.effective_sizes(questions, guess));
  std::ranges::move(effort_warnings(experiment.problem.name, least),
                    std::back_inserter(result.warnings));
  if (monitor.stopping()) result.warnings.emplace_back(kCutShort);
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace gramarye

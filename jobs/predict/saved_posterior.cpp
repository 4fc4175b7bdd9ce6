#include "jobs/predict/saved_posterior.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "core/random.hpp"
#include "grammar/vectors.hpp"
#include "jobs/infer/infer.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

class DataDigest {
 public:
  void add_whole(std::uint64_t whole) { hash_ = mix_hash(hash_, whole); }
  void add(std::uint32_t code) { add_whole(code); }
  void add(double number) {
    add_whole(std::isnan(number) ? 1 : std::bit_cast<std::uint64_t>(number));
  }
  void add(char letter) { add_whole(static_cast<unsigned char>(letter)); }
  void add(const std::pair<std::uint32_t, std::uint32_t>& pair) {
    add_all(pair.first, pair.second);
  }
  void add(const Observation& example) { add_all(example.row, example.trial); }
  void add(const Relation& relation) { add_all(relation.name, relation.pairs); }
  void add(const Feature& feature) {
    add_all(feature.name, feature.numbers, feature.texts, feature.codes);
  }
  template <std::ranges::range Items>
  void add(const Items& items) {
    add_whole(items.size());
    for (const auto& item : items) add(item);
  }
  template <class... Parts>
  void add_all(const Parts&... parts) {
    (add(parts), ...);
  }

  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", hash_); }

 private:
  std::uint64_t hash_ = 0;
};

std::string digest_data(const Problem& problem) {
  const Objects& objects = problem.data.rows.objects;
  DataDigest digest;
  digest.add_all(objects.features, objects.scenes, objects.relations, problem.data.examples,
                 problem.labels.data);
  // These labels are numbered as they come, so the numbers alone say little.
  if (problem.output->is_open()) digest.add(problem.labels.classes);
  if (objects.things) digest.add_all(objects.things->texts, objects.things->columns);
  return digest.text();
}

std::vector<SavedFeature> save_features(const Problem& problem) {
  const Objects& objects = problem.data.rows.objects;
  const Vocabulary vocabulary =
      make_vocabulary(objects, *problem.registry, problem.data.reading.max_thresholds);
  std::vector<SavedFeature> features;
  for (std::size_t i = 0; i < objects.features.size(); ++i) {
    const Feature& feature = objects.features[i];
    SavedFeature saved{{feature.name, feature.type, feature.categorical}};
    saved.incomplete = vocabulary.columns[i].incomplete;
    if (feature.categorical || problem.values_read[i]) {
      saved.feature.numbers = feature.numbers;
      saved.feature.texts = feature.texts;
    }
    for (const Value& value : vocabulary.columns[i].thresholds()) {
      saved.thresholds.push_back(value.number);
    }
    features.push_back(std::move(saved));
  }
  return features;
}

/// Numbers the productions that trees use, in order of first use.
class ProductionNumbers {
 public:
  ProductionNumbers(const Grammar& grammar, std::vector<std::string>& texts)
      : grammar_(grammar), texts_(texts) {}

  void renumber(SavedTree& tree) {
    for (std::uint32_t& production : tree.productions) {
      const auto [entry, fresh] = numbers_.try_emplace(production, texts_.size());
      if (fresh) texts_.push_back(print_production(grammar_, production));
      production = entry->second;
    }
  }

 private:
  const Grammar& grammar_;
  std::vector<std::string>& texts_;
  std::unordered_map<ProductionId, std::uint32_t> numbers_;
};

/// The same for all trees whose probability was computed rather than counted.
double log_scale_of(const WeightedTree& tree) {
  return std::log(tree.probability) - tree.log_prior - tree.log_likelihood;
}

/// About how much of a file the trees may take.
constexpr double kSavedBytes = 2.5e6;

void add_noise(const TableModel& model, std::vector<SavedTree>& trees) {
  const std::vector<RuleNoise> noise = model.learn_noise(
      transformed(trees, [](const SavedTree& tree) { return &tree.productions; }));
  for (std::size_t i = 0; i < trees.size(); ++i) trees[i].noise = noise[i].label;
}

/// Longer rules are kept in smaller numbers. Each is taken to have about as many leaves as the
/// best.
std::size_t trees_that_fit(const SavedSample& sample, const BestRule& best, double bytes) {
  constexpr double kFewestTrees = 200;
  const auto size_of = [&](const SavedTree& tree) {
    return static_cast<double>(32 + 21 * best.noise.leaves.size() + 4 * tree.productions.size());
  };
  const double all = total_of(sample.listed, size_of) + total_of(sample.drawn, size_of);
  const auto trees = static_cast<double>(sample.listed.size() + sample.drawn.size());
  return static_cast<std::size_t>(std::max(kFewestTrees, trees * bytes / std::max(all, 1.0)));
}

}  // namespace

SavedSample sample_of(const Posterior& posterior, Estimator estimator, double unit) {
  /// No run of SMC draws fewer trees from its particles.
  constexpr double kFewestParticleDraws = 4096;
  SavedSample sample{.exact = posterior.engine == Engine::exact,
                     .searched = posterior.engine == Engine::search};
  const bool distinct = estimator == Estimator::distinct;
  const bool particles = posterior.engine == Engine::smc;
  double least = 1;
  for (const WeightedTree& tree : posterior.sample) {
    // Should the best tree be a mere draw, the others count as draws, which overstates the error.
    const double gap = std::abs(log_scale_of(tree) - log_scale_of(posterior.sample[0]));
    const bool computed = gap < 1e-7 || tree.probability < 1e-12;
    const bool listed = distinct || (computed && !particles);
    (listed ? sample.listed : sample.drawn).push_back({tree.derivation, tree.probability});
    if (!listed) least = std::min(least, tree.probability);
  }
  if (sample.searched) return sample;
  if (!sample.exact && !distinct && !particles) {
    sample.effective_draws = std::max(1.0, posterior.diagnostics.ess.value_or(1));
    return sample;
  }
  // The lightest tree was drawn at least once.
  if (!sample.drawn.empty()) {
    sample.effective_draws = std::max(1 / least, particles ? kFewestParticleDraws : 1);
  }
  // Draws from particles miss the error of the particles, and `distinct` makes no draws at all.
  sample.further_error = posterior.diagnostics.largest_mcse * unit;
  return sample;
}

void thin(SavedSample& sample, std::size_t most) {
  constexpr double kNegligibleWeight = 1e-14;
  const auto negligible = [](const SavedTree& tree) {
    return tree.probability < kNegligibleWeight;
  };
  std::erase_if(sample.listed, negligible);
  if (sample.listed.size() + sample.drawn.size() <= most) return;
  std::ranges::stable_sort(sample.listed, std::greater(), &SavedTree::probability);
  std::vector<SavedTree> rest = std::exchange(sample.drawn, {});
  for (; sample.listed.size() > most / 2; sample.listed.pop_back()) {
    rest.push_back(std::move(sample.listed.back()));
  }
  const double spacing =
      total_of(rest, &SavedTree::probability) / static_cast<double>(most - sample.listed.size());
  double reached = spacing / 2;
  for (SavedTree& tree : rest) {
    reached += tree.probability;
    const double draws = std::floor(reached / spacing);
    reached -= draws * spacing;
    tree.probability = draws * spacing;
    if (draws > 0) sample.drawn.push_back(std::move(tree));
  }
  // The variances of the first draws and of these add up.
  sample.effective_draws = 1 / (spacing + 1 / sample.effective_draws.value_or(HUGE_VAL));
}

bool SavedSample::has_noise() const {
  const auto has = [](const SavedTree& tree) { return tree.noise.has_value(); };
  return std::ranges::all_of(listed, has) && std::ranges::all_of(drawn, has);
}

SavedPosterior save_posterior(const Problem& problem, const InferResult& result,
                              const Overrides& overrides, const DataOptions& columns) {
  const Labels& labels = problem.labels;
  const LabelScale scale = problem.output->scale_of(problem.data.examples);
  SavedPosterior saved{
      .overrides = overrides,
      .columns = {.label = columns.label,
                  .id = columns.id,
                  .repeats = columns.repeats,
                  .context = columns.context,
                  .split = columns.split,
                  .relabel = columns.relabel,
                  .scene_labels = columns.scene_labels,
                  .missing = columns.missing},
      .cutoff = problem.cutoff,
      .features = save_features(problem),
      .alphabet = problem.alphabet,
      .task = std::string(problem.output->name()),
      .labels = {.classes = labels.classes, .values = labels.values, .closed = labels.closed},
      .centre = scale.centre,
      .unit = scale.spread,
      .data_digest = digest_data(problem),
      .converged = result.outcome.converged};
  if (problem.output->is_open()) saved.labels = {};
  append(saved.overrides.parameters, problem.settled_parameters);
  for (const Relation& relation : problem.data.rows.objects.relations) {
    saved.relations.push_back(relation.name);
  }
  ProductionNumbers numbers(problem.grammar, saved.productions);
  for (const InferredComponent& run : result.runs) {
    SavedSample& sample = saved.samples.emplace_back(
        sample_of(run.posterior, result.request.settings.estimator, saved.unit));
    const double bytes = kSavedBytes / static_cast<double>(result.runs.size());
    thin(sample, trees_that_fit(sample, run.best_rule, bytes));
    if (!run.model->layout().noise) {
      add_noise(*run.model, sample.listed);
      add_noise(*run.model, sample.drawn);
    }
    for (SavedTree& tree : sample.listed) numbers.renumber(tree);
    for (SavedTree& tree : sample.drawn) numbers.renumber(tree);
    if (const BestRule& best = run.best_rule; !best.derivation.empty()) {
      numbers.renumber(
          sample.best_rule.emplace(SavedTree{best.derivation, best.probability, best.noise}));
    }
  }
  return saved;
}

}  // namespace gramarye

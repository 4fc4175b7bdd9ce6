#include "jobs/infer/words.hpp"

#include <map>

#include <fmt/format.h>

#include "core/random.hpp"
#include "data/cells.hpp"
#include "data/list_cells.hpp"
#include "grammar/formula.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/vectors.hpp"
#include "jobs/infer/probes.hpp"
#include "jobs/predict/saved_posterior.hpp"
#include "semantics/rule_runner.hpp"

namespace gramarye {
namespace {

/// About a second. Past it, the lighter lexicons are thinned.
constexpr std::uint64_t kListingWork = 1'000'000'000;
constexpr std::size_t kFewestLexicons = 200;

/// A table, with its objects sorted by the word that each picks.
class WordRunner {
 public:
  WordRunner(const Problem& problem, const Objects& objects)
      : grammar_(problem.grammar),
        runner_(grammar_, *problem.registry, objects, problem.labels.values) {
    for (std::size_t object = 0; object < runner_.back_end().rows.size(); ++object) {
      if (const auto word = word_of(object)) objects_[*word].push_back(object);
    }
  }

  RuleRunner& runner() { return runner_; }

  [[nodiscard]] std::optional<std::string> word_of(std::size_t object) const {
    const BackEnd& back_end = runner_.back_end();
    const double cell = back_end.word_cells[object];
    if (std::isnan(cell)) return std::nullopt;
    return to_cell(back_end.strings().value_of(cell, selector_of(grammar_).type));
  }

  std::uint64_t work_of(const Derivation& lexicon) {
    return runner_.work_of(lexicon) + 50 * runner_.back_end().rows.size();
  }

  /// Equal for meanings that agree on all the word's objects. None if it has no object.
  [[nodiscard]] std::optional<std::uint64_t> hash_meaning(const std::string& word,
                                                          const Outputs& outputs) const {
    const auto own = objects_.find(word);
    if (own == objects_.end()) return std::nullopt;
    const Strings& strings =
        outputs.strings != nullptr ? *outputs.strings : runner_.back_end().strings();
    const Type& type = grammar_.nonterminals[kStart].type;
    std::uint64_t hash = 0;
    for (const std::size_t object : own->second) {
      outputs.for_each_outcome(
          object, [&](const Outcome& outcome) { hash += hash_of(outcome, strings, type); });
      hash = mix_hash(hash, object);
    }
    return hash;
  }

 private:
  const Grammar& grammar_;
  RuleRunner runner_;
  std::map<std::string, std::vector<std::size_t>> objects_;
};

class WordLister {
 public:
  /// `data` starts with the rows of the problem's table.
  WordLister(const Problem& problem, const Objects& data, const std::optional<Objects>& probes)
      : problem_(problem), data_(problem, data) {
    if (probes) probes_.emplace(problem, *probes);
    for (const Production& root : problem.grammar.productions_of(kStart)) {
      for (const Value& name : names_in(root)) {
        if (words_.try_emplace(to_cell(name)).second) order_.push_back(to_cell(name));
      }
    }
    for (const Observation& example : problem.data.examples) {
      const auto name = data_.word_of(data_.runner().object_of(example.row));
      if (name && words_.contains(*name)) words_[*name].examples.push_back(example);
    }
  }

  std::uint64_t work_of(const Derivation& lexicon) {
    return data_.work_of(lexicon) + (probes_ ? probes_->work_of(lexicon) : 0);
  }

  void add(const Derivation& lexicon, double probability) {
    const Outputs outputs = data_.runner().outputs(lexicon);
    const std::optional<Outputs> probed =
        probes_ ? std::optional(probes_->runner().outputs(lexicon)) : std::nullopt;
    std::size_t entry = 0;
    for (const Value& value : names_in(problem_.grammar.productions[lexicon[0]])) {
      const std::string name = to_cell(value);
      Word& word = words_[name];
      std::optional<std::uint64_t> hash = data_.hash_meaning(name, outputs);
      // A word that no row has is told apart by its formula alone.
      if (!hash) hash = std::hash<std::string>()(print_entry(problem_.grammar, lexicon, entry));
      if (probes_ && probed)
        hash = mix_hash(*hash, probes_->hash_meaning(name, *probed).value_or(0));
      const auto [place, fresh] = word.places.try_emplace(*hash, word.meanings.size());
      if (fresh) {
        word.meanings.push_back(
            {print_entry(problem_.grammar, lexicon, entry), 0, count_errors(word, outputs)});
      }
      word.meanings[place->second].probability += probability;
      ++entry;
    }
  }

  std::vector<WordPosterior> finish(std::size_t top) {
    std::vector<WordPosterior> listed;
    for (const std::string& name : order_) {
      Word& word = words_[name];
      std::ranges::stable_sort(word.meanings, std::greater(), &WordPosterior::Meaning::probability);
      word.meanings.resize(std::min(top, word.meanings.size()));
      for (auto& meaning : word.meanings) meaning.probability = std::min(1.0, meaning.probability);
      listed.push_back({name, word.examples.size(), std::move(word.meanings)});
    }
    return listed;
  }

 private:
  struct Word {
    std::vector<Observation> examples;
    std::map<std::uint64_t, std::size_t> places;
    std::vector<WordPosterior::Meaning> meanings;
  };

  std::optional<std::size_t> count_errors(const Word& word, const Outputs& outputs) {
    const RuleRunner& runner = data_.runner();
    const OutputKind& kind = *problem_.output;
    if (!kind.is_open() && &kind != &class_output() && &kind != &concept_output())
      return std::nullopt;
    return std::ranges::count_if(word.examples, [&](const Observation& example) {
      return &kind == &concept_output() ? outputs.at(runner.object_of(example.row)) != example.label
                                        : !runner.allows(kind, outputs, example);
    });
  }

  const Problem& problem_;
  WordRunner data_;
  std::optional<WordRunner> probes_;
  std::map<std::string, Word> words_;
  std::vector<std::string> order_;
};

}  // namespace

std::vector<WordPosterior> list_words(const Problem& problem, const Posterior& posterior,
                                      const Derivation& best, std::size_t top) {
  if (!has_words(problem.grammar) || best.empty()) return {};
  const std::optional<Objects> probes = make_probes(problem);
  // Crossed probes start with the table's rows, so they serve for both.
  const bool crossed = probes && problem.likelihood.info->scope == Scope::crossed;
  WordLister lister = crossed ? WordLister(problem, *probes, std::nullopt)
                              : WordLister(problem, problem.data.rows.objects, probes);
  SavedSample sample = sample_of(posterior);
  thin(sample, std::max<std::size_t>(kFewestLexicons, kListingWork / lister.work_of(best)));
  append(sample.listed, sample.drawn);
  std::ranges::stable_sort(sample.listed, std::greater(), &SavedTree::probability);
  const double total = total_of(sample.listed, &SavedTree::probability);
  lister.add(best, 0);
  for (const SavedTree& tree : sample.listed)
    lister.add(tree.productions, tree.probability / total);
  return lister.finish(top);
}

void warn_of_rare_words(std::span<const WordPosterior> words, std::vector<std::string>& warnings) {
  constexpr std::size_t kMostForSlip = 2;
  constexpr std::size_t kTimesRarer = 5;
  if (words.empty()) return;
  const std::size_t most = std::ranges::max(words, {}, &WordPosterior::examples).examples;
  std::vector<std::string> rare;
  for (const WordPosterior& word : words) {
    if (word.examples > 0 && word.examples <= std::min(kMostForSlip, most / kTimesRarer))
      rare.push_back(word.word);
  }
  if (rare.empty()) return;
  warnings.push_back(with_hint(
      fmt::format("only one or two examples give a meaning to {}", list_some(rare)),
      "each spelling is a word of its own, so correct any slip in letters, case or punctuation"));
}

}  // namespace gramarye

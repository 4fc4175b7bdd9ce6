#include "jobs/infer/words.hpp"

#include <map>

#include "core/random.hpp"
#include "data/list_cells.hpp"
#include "grammar/formula.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/vectors.hpp"
#include "jobs/predict/saved_posterior.hpp"
#include "semantics/crossing.hpp"
#include "semantics/rule_runner.hpp"

namespace gramarye {
namespace {

/// About a second. Past it, the lighter lexicons are thinned.
constexpr std::uint64_t kListingWork = 1'000'000'000;
constexpr std::size_t kFewestLexicons = 200;

class WordLister {
 public:
  WordLister(const Problem& problem, const Objects& objects)
      : problem_(problem),
        runner_(problem.grammar, *problem.registry, objects, problem.labels.values) {
    const BackEnd& back_end = runner_.back_end();
    const auto word_of = [&](std::size_t object) -> Word* {
      const double cell = back_end.word_cells[object];
      if (std::isnan(cell)) return nullptr;
      return &word_named(back_end.strings().value_of(cell, selector_of(problem.grammar).type));
    };
    for (const Production& root : problem.grammar.productions_of(kStart)) {
      for (const Value& name : names_in(root)) word_named(name).declared = true;
    }
    for (std::size_t object = 0; object < back_end.rows.size(); ++object) {
      if (Word* word = word_of(object)) word->objects.push_back(object);
    }
    for (const Observation& example : problem.data.examples) {
      if (Word* word = word_of(runner_.object_of(example.row))) word->examples.push_back(example);
    }
  }

  std::uint64_t work_of(const Derivation& lexicon) {
    return runner_.work_of(lexicon) + 50 * runner_.back_end().rows.size();
  }

  void add(const Derivation& lexicon, double probability) {
    const Outputs outputs = runner_.outputs(lexicon);
    std::size_t entry = 0;
    for (const Value& name : names_in(problem_.grammar.productions[lexicon[0]])) {
      Word& word = word_named(name);
      // A word that no row has is told apart by its formula alone.
      const std::uint64_t hash =
          word.objects.empty()
              ? std::hash<std::string>()(print_entry(problem_.grammar, lexicon, entry))
              : hash_meaning(word, outputs);
      const auto [place, fresh] = word.places.try_emplace(hash, word.meanings.size());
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
      if (!word.declared) continue;
      std::ranges::stable_sort(word.meanings, std::greater(), &WordPosterior::Meaning::probability);
      word.meanings.resize(std::min(top, word.meanings.size()));
      for (auto& meaning : word.meanings) meaning.probability = std::min(1.0, meaning.probability);
      listed.push_back({name, word.examples.size(), std::move(word.meanings)});
    }
    return listed;
  }

 private:
  struct Word {
    bool declared = false;
    std::vector<std::size_t> objects;
    std::vector<Observation> examples;
    std::map<std::uint64_t, std::size_t> places;
    std::vector<WordPosterior::Meaning> meanings;
  };

  Word& word_named(const Value& name) {
    const auto [entry, fresh] = words_.try_emplace(to_cell(name));
    if (fresh) order_.push_back(entry->first);
    return entry->second;
  }

  [[nodiscard]] std::uint64_t hash_meaning(const Word& word, const Outputs& outputs) const {
    const Strings& strings =
        outputs.strings != nullptr ? *outputs.strings : runner_.back_end().strings();
    const Type& type = problem_.grammar.nonterminals[kStart].type;
    std::uint64_t hash = 0;
    for (const std::size_t object : word.objects) {
      outputs.for_each_outcome(
          object, [&](const Outcome& outcome) { hash += hash_of(outcome, strings, type); });
      hash = mix_hash(hash, object);
    }
    return hash;
  }

  [[nodiscard]] std::optional<std::size_t> count_errors(const Word& word,
                                                        const Outputs& outputs) const {
    const OutputKind& kind = *problem_.output;
    if (!kind.is_open() && &kind != &class_output() && &kind != &concept_output())
      return std::nullopt;
    return std::ranges::count_if(word.examples, [&](const Observation& example) {
      return &kind == &concept_output()
                 ? outputs.at(runner_.object_of(example.row)) != example.label
                 : !runner_.allows(kind, outputs, example);
    });
  }

  const Problem& problem_;
  RuleRunner runner_;
  std::map<std::string, Word> words_;
  std::vector<std::string> order_;
};

}  // namespace

std::vector<WordPosterior> list_words(const Problem& problem, const Posterior& posterior,
                                      const Derivation& best, std::size_t top) {
  if (!has_words(problem.grammar) || best.empty()) return {};
  const Objects& data = problem.data.rows.objects;
  const bool crosses = problem.likelihood.info->scope == Scope::crossed;
  const Objects crossed =
      crosses ? cross_columns(problem.grammar, *problem.registry, data) : Objects();
  WordLister lister(problem, crosses ? crossed : data);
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

}  // namespace gramarye

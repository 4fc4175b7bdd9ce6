// A posterior over lexicons, word by word.
#pragma once

#include "core/posterior.hpp"
#include "jobs/problem/problem.hpp"

namespace gramarye {

struct WordPosterior {
  /// The formulas that agree wherever the word could be used, under the one in the likeliest
  /// lexicon.
  struct Meaning {
    std::string formula;
    double probability = 0;
    /// How many of the word's examples it gets wrong; none if that is not a yes or a no.
    std::optional<std::size_t> errors;
  };
  std::string word;
  std::size_t examples = 0;
  /// Likeliest first.
  std::vector<Meaning> meanings;
};

/// Empty unless the grammar has words. `best` names the meanings that it has.
std::vector<WordPosterior> list_words(const Problem& problem, const Posterior& posterior,
                                      const Derivation& best, std::size_t top);

/// A word with very few examples may be another one misspelled.
void warn_of_rare_words(std::span<const WordPosterior> words, std::vector<std::string>& warnings);

}  // namespace gramarye

// A grammar with every file that it reads, so that it means the same on another machine and can
// reach nothing else there.
#pragma once

#include <vector>

#include "jobs/problem/problem.hpp"

namespace gramarye {

struct StoredGrammar {
  /// The main one first.
  std::vector<Source> sources;
  std::vector<GrammarFiles::Include> includes;
  /// The bytes of each file that a plugin asked for, under the text of its `use` option.
  std::vector<Source> plugin_inputs;
};

/// Reads the plugins' files.
StoredGrammar store_grammar(const GrammarFiles& files);

/// Plugins take paths, so their files are copied to a temporary folder that lasts as long as the
/// request does.
GrammarRequest stored_request(const StoredGrammar& grammar);

}  // namespace gramarye

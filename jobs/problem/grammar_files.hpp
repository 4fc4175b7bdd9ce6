// Finds grammars among the files and the presets.
#pragma once

#include <string>

#include "jobs/problem/problem.hpp"

namespace gramarye {

/// Fills in the source, includer and folder. An existing file wins over a preset of its name.
GrammarRequest open_grammar(const std::string& name);

/// The same for a text in memory, whose includes are relative to the working folder.
GrammarRequest grammar_from(Source source);

}  // namespace gramarye

// From text to a checked grammar, in two stages: reading tells which plugins are wanted, and
// expanding needs their functions.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grammar/grammar.hpp"
#include "grammar/vocabulary.hpp"

namespace gramarye {

struct Argument {
  std::string name;
  Value value;
  Place place;

  /// Where it was written makes no difference.
  bool operator==(const Argument& other) const {
    return name == other.name && value == other.value;
  }
};

/// A `prior`, `likelihood` or `use` statement: `name(argument = constant, ...)`.
struct Directive {
  std::string name;
  std::vector<Argument> arguments;
  Place place;
};

/// What is private to this layer lives in `gram`.
namespace gram {
struct Statements;
}

/// A grammar file with its includes, parsed but not expanded.
struct Document {
  std::optional<Directive> prior;
  std::optional<Directive> likelihood;
  std::vector<Directive> uses;
  /// `steps` is 0 unless it is stated, since its default depends on the kind of program.
  ProgramLimits limits{.steps = 0};
  std::shared_ptr<const gram::Statements> statements;
};

/// Finds the source that `include "path";` names from within `from`, or throws InputError. One
/// file must always get one name, since that is how repeats and cycles are seen.
using Includer = std::function<Source(const std::string& path, const Source& from)>;

Document read_document(Source source, const Includer& includer);

struct Expansion {
  Grammar grammar;
  /// Messages, with their places, about things that are legal but probably mistakes.
  std::vector<std::string> warnings;
};

Expansion expand(const Document& document, const Vocabulary& vocabulary);

/// The columns that a document names outright, typed by how it uses them, and whether it uses
/// scenes and relations: enough to make up a table when a grammar is checked without data.
struct Needs {
  struct Column {
    std::string name;
    Type type;
    /// Whether the grammar asks for its cells as text.
    bool as_text = false;
  };
  std::vector<Column> columns;
  /// Each call of an unknown function on two objects, and each name given to `related`.
  struct Relation {
    std::string name;
    Place place;
  };
  std::vector<Relation> relations;
  bool lists_relations = false;
  /// Whether it uses the word `alphabet`, even if only as a variable of its own.
  bool alphabet = false;
  /// Of the functions that were given, the positions of those that it seems to call.
  std::vector<std::size_t> functions;
  bool scenes = false;
  /// Whether it runs over `features`, `categorical`, or `numeric` or `ordered`.
  bool categorical = false;
  bool numeric = false;
};
/// With `functions`, a column that is passed to one takes the type of that parameter.
Needs guess_needs(const Document& document, std::span<const FunctionInfo> functions = {});

/// Reads a constant as a user types it to set a parameter; a bare word is text.
Value parse_constant(const std::string& text);

}  // namespace gramarye

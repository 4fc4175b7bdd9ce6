// A grammar as code for the interpreter. Each production's meaning is compiled once, for a stack of
// cells. A hole is a call of whatever production the tree has there, so no tree is ever compiled,
// and a branch that is not taken costs nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "data/dataset.hpp"
#include "grammar/grammar.hpp"
#include "semantics/interpreter/thing_index.hpp"
#include "semantics/primitive.hpp"

namespace gramarye::interpreter {

enum class Code : std::uint8_t {
  load,       ///< pushes register `a`
  hole,       ///< runs child `a`
  last_hole,  ///< the same, where its value is the production's own
  finish,
  halt,
  recurse,   ///< on `a` inputs
  resume,    ///< restores them
  dispatch,  ///< jumps to the rule of ProgramCode::lexicons[a] that register `b` names
  // A run of a stochastic program pauses at these, for its caller to supply a value.
  call,  ///< a self-call on `a` inputs, remembered if `b` is 1
  flip,
  sample,
  image,  ///< of a list, under mapping `a` of the things
  self,
  context,
  objects,
  column,         ///< replaces an object by its cell in ProgramCode::columns[a]
  list_function,  ///< of `a` arguments
  primitive,
  cached_primitive,  ///< number `b`, of one or two arguments, with no list in or out
  related,
  make_list,  ///< of `a` items
  make_set,
  make_range,
  in_range,
  in_list,
  reduce,
  negation,
  decide,  ///< jumps to `a` if the top is `number`, which settles an `and` or an `or`
  connect,
  compare,
  compare_lists,
  arithmetic,  ///< undefined beyond `number`
  branch,      ///< goes on if true, to `a` if false, and to `b` if undefined
  jump,
  define,  ///< makes a missing cell undefined
  bind,    ///< swaps the top with register `a`
  unbind,  ///< gives register `a` the value below the top
  loop,    ///< starts a binder on register `a`, or jumps past its end `b`
  next,    ///< takes in the body's value, and goes back to `b` for the next item
};

struct Instruction {
  Code code = Code::halt;
  Op op = Op::literal;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  /// A fold's own register.
  std::uint32_t c = 0;
  double number = 0;
  const Primitive* primitive = nullptr;
  ListFunction function = nullptr;
};

struct ProgramCode {
  static constexpr std::uint32_t kNoRegister = UINT32_MAX;

  struct Entry {
    std::uint32_t start = 0;
    /// If all it does is to load a register.
    std::uint32_t only_register = kNoRegister;
  };
  /// A feature's cell at each of its levels.
  struct Column {
    const std::uint32_t* codes = nullptr;
    std::vector<double> levels;
    Type type;
  };
  struct Input {
    /// Its code outside any self-call, which ends as a production's does.
    std::uint32_t start = 0;
    Type type;
  };

  /// A named rule, whose code ends as a production's does.
  struct Rule {
    double name = 0;
    std::uint32_t start = 0;
  };

  const Grammar& grammar;
  const Objects& objects;
  /// The first is `halt`.
  std::vector<Instruction> instructions;
  /// For each production.
  std::vector<Entry> entries;
  /// One that the grammar never uses starts at 0.
  std::vector<Input> inputs;
  std::vector<Column> columns;
  /// For each production of the start symbol, if those are lexicons.
  std::vector<std::vector<Rule>> lexicons;
  /// The inputs, then the grammar's variables, then the constants with their values.
  std::vector<double> registers;
  /// No production's own code holds more cells at once.
  std::size_t most_cells = 0;

  /// What constants and columns refer to. A machine copies the lists, and adds to the strings.
  ListStore lists;
  Strings strings;
  /// For each scene its objects, and all objects, if the grammar uses them.
  std::vector<double> scenes;
  double all_objects = 0;
  /// The texts of the things are the first strings, so a cell is a position among them.
  ThingIndex things;
  double all_things = 0;
  /// For each relation, ascending.
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> pairs;

  /// Adds a constant's text and list to those that are kept.
  double cell_of(const Value& value);
  [[nodiscard]] std::uint32_t register_of(std::uint32_t variable) const {
    return static_cast<std::uint32_t>(inputs.size()) + variable;
  }
};

/// All three must outlive it.
ProgramCode compile_code(const Grammar& grammar, const Registry& registry, const Objects& objects);

}  // namespace gramarye::interpreter

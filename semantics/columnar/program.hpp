// A grammar compiled for one set of objects. Each production becomes a short list of whole-column
// instructions, in which everything that does not depend on a hole is already a constant.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "data/dataset.hpp"
#include "grammar/grammar.hpp"
#include "semantics/columnar/column.hpp"
#include "semantics/primitive.hpp"

namespace gramarye {

/// The most items in a range that has to be written out; a longer one is undefined.
inline constexpr double kLongestRange = 10000;
inline constexpr std::size_t kMostConstantBytes = std::size_t{1} << 30;

/// Arguments have the planes and width of the result unless said otherwise. Those of the codes
/// from `arithmetic` on may be single cells.
enum class Code : std::uint8_t {
  lift,       ///< copies plane `planes[i]` to plane i
  broadcast,  ///< repeats a value that is one object wide
  to_bits,
  to_cells,
  logic,   ///< `op`, on bits
  column,  ///< feature `index` of objects
  call,    ///< `primitive`
  fold,    ///< binder `op` over (members, body), which have `slots` times the planes
  filter,  ///< (list, items, body); the last two have `slots` times the planes

  arithmetic,  ///< `op`
  compare,     ///< `op`
  choose,      ///< (condition, yes, no)
  related,     ///< (name, object, object)
  make_list,
  make_range,
  in_list,
  in_range,  ///< (number, low, high)
  reduce,    ///< list operation `op`
};

struct Operand {
  enum class From : std::uint8_t { constant, child, temporary };
  From from = From::constant;
  /// One object wide, whatever the width of the instruction.
  bool single = false;
  /// Which child, or where in the temporary words.
  std::size_t index = 0;
  const Word* constant = nullptr;
};

struct Instruction {
  Code code = Code::lift;
  Op op = Op::literal;
  /// Larger results are undefined.
  double limit = 0;
  std::uint32_t index = 0;
  const Primitive* primitive = nullptr;
  std::size_t slots = 1;
  std::vector<std::uint32_t> planes;

  Shape shape;
  std::vector<Operand> arguments;
  /// Where the result goes in the temporary words, unless this is a routine's last instruction.
  std::size_t offset = 0;
};

/// With no instructions, its value is `constant`, or if that is null the value of its only child.
struct Routine {
  std::vector<Instruction> instructions;
  const Word* constant = nullptr;
  std::uint64_t work = 0;
};

/// How the values of a nonterminal are held.
struct Layout {
  Shape shape;
  Type type;
  /// With free variables: the bits of the places where none of them is padding.
  const Word* valid = nullptr;
};

struct Program {
  const Objects* objects = nullptr;
  /// How many objects x runs over.
  std::size_t width = 0;
  std::vector<Layout> layouts;
  std::vector<Routine> routines;
  /// From the start symbol's value to one plane of `width` places, bits if Boolean.
  Routine finish;
  std::size_t temporary_words = 0;
  std::size_t most_arguments = 0;

  Strings strings;
  std::vector<std::shared_ptr<const Buffer>> constants;
  /// For each feature that is read, the cell of each level.
  std::vector<std::vector<double>> levels;
  /// For each relation, its pairs in ascending order.
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> pairs;
};

/// Compiles for x running over `rows`. Throws InputError if the values would be too large.
Program compile(const Grammar& grammar, const Registry& registry, const Objects& objects,
                std::span<const std::uint32_t> rows);

/// What executing an instruction may write to, besides its result.
struct ScratchSpace {
  Strings& strings;
  LineVector<double> items;
};

void execute(const Program& program, const Instruction& instruction, const Word* const* arguments,
             Word* out, ScratchSpace& scratch_space);
/// The part of `execute` for folds and lists.
void execute_collection(const Instruction& instruction, const Word* const* arguments, Word* out,
                        ScratchSpace& scratch_space);

/// Runs routines for one thread.
class Machine {
 public:
  explicit Machine(const Program& program);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  /// Returns `out`, unless the value already exists elsewhere.
  const Word* run(const Routine& routine, const Word* const* children, Word* out);

  /// What has been computed since compiling.
  Strings strings;

 private:
  const Program& program_;
  ScratchSpace scratch_space_;
  Buffer temporaries_;
  LineVector<const Word*> arguments_;
};

/// Fills both halves of a Boolean result from `truth(cell)`: 1, 0 or NaN.
template <class Truth>
void fill_bits(const Shape& shape, Word* out, const Truth& truth) {
  Word* fails = out + shape.half();
  for (std::size_t plane = 0; plane < shape.planes; ++plane) {
    for (std::size_t first = 0; first < shape.width; first += kWordBits) {
      Word yes = 0;
      Word no = 0;
      for (std::size_t bit = 0; bit < kWordBits && first + bit < shape.width; ++bit) {
        const double value = truth(plane * shape.width + first + bit);
        yes |= Word{value == 1} << bit;
        no |= Word{value == 0} << bit;
      }
      *out++ = yes;
      *fails++ = no;
    }
  }
}

}  // namespace gramarye

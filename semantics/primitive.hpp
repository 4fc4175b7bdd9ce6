// A function that a grammar can call. It works on a batch of cells, so that the cost of reaching
// it is paid once a column.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "semantics/lists/list_store.hpp"
#include "semantics/strings.hpp"

namespace gramarye {

class Registry;

/// The most bytes in computed text and in an opaque value. Longer ones are undefined, so that a
/// random tree cannot fill the memory.
inline constexpr std::size_t kLongestText = 1024;
inline constexpr std::size_t kLongestOpaque = 16384;
inline constexpr std::size_t kMostParameters = 16;

struct Batch {
  /// `count` cells for each parameter. Where any is NaN the result must be too.
  std::span<const double* const> arguments;
  std::size_t count = 0;
  double* results = nullptr;
  Strings& strings;
};

/// The functions that only the interpreter can run, since they are not pure or need the things.
enum class Intrinsic : std::uint8_t { none, flip, sample, thing, things, cells_of, things_with };

struct Primitive {
  std::string name;
  std::vector<Type> parameters;
  Type result;
  /// Pure, and safe to call from several threads.
  std::function<void(const Batch&)> apply;
  /// For each cell, in the units of Evaluator::work.
  std::uint64_t work = 3;
  /// These four are as in FunctionInfo. A user's function of the same name is tried before one
  /// that yields its name.
  bool domain = false;
  bool yields_name = false;
  std::string usage;
  bool reads_cells = false;
  /// If set, the interpreter calls this in place of `apply`, on lists as it holds them.
  ListFunction on_lists = nullptr;
  /// If set, there may be no `apply`.
  Intrinsic intrinsic = Intrinsic::none;

  [[nodiscard]] bool is_random() const {
    return intrinsic == Intrinsic::flip || intrinsic == Intrinsic::sample;
  }
};

/// The largest magnitude that a cell of this type may have.
inline double limit_of(const Type& type) {
  return type.kind == Kind::integer ? kLargestInteger : std::numeric_limits<double>::max();
}

/// Applies it, and makes results beyond `limit` undefined.
void call_primitive(const Primitive& primitive, const Batch& batch, double limit);

void add_builtin_primitives(Registry& registry);
void add_intrinsics(Registry& registry);

}  // namespace gramarye

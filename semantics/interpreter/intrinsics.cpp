// The names and types of the functions that the interpreter runs by instructions of their own.
#include <fmt/format.h>

#include "grammar/vectors.hpp"
#include "semantics/registry.hpp"

namespace gramarye {

Intrinsic intrinsic_of(const Expr& term, const Registry& registry) {
  const bool calls = term.op == Op::call && term.index < registry.primitives().size();
  return calls ? registry.primitives()[term.index].intrinsic : Intrinsic::none;
}

std::vector<std::string> columns_named(const Expr& call) {
  const Expr& given = call.args[0];
  if (given.op == Op::literal && given.type.depth > 0) {
    return transformed(given.value.items, &Value::text);
  }
  const std::span<const Expr> names = given.op == Op::list ? given.args : std::span(&given, 1);
  return transformed(names, [&](const Expr& name) {
    if (name.op == Op::literal) return name.value.text;
    throw InputError(call.place, fmt::format("`{}` needs a column's name in quotes", call.name));
  });
}

void add_intrinsics(Registry& registry) {
  const auto add = [&](Intrinsic intrinsic, std::string name, std::vector<Type> parameters,
                       const Type& result, std::string usage) {
    registry.add_primitive({.name = std::move(name),
                            .parameters = std::move(parameters),
                            .result = result,
                            .yields_name = true,
                            .usage = std::move(usage),
                            .intrinsic = intrinsic});
  };
  add(Intrinsic::flip, "flip", {{Kind::real}}, {Kind::boolean}, "flip(probability)");
  for (const Kind kind : {Kind::integer, Kind::real, Kind::boolean, Kind::text, Kind::object}) {
    add(Intrinsic::sample, "sample", {{kind, 1}}, {kind}, "sample(list)");
  }
  const Type text{Kind::text};
  const Type names{Kind::text, 1};
  add(Intrinsic::things, "things", {}, names, "things()");
  add(Intrinsic::things, "things", {names}, names, "things(names)");
  for (const Type& columns : {text, names}) {
    add(Intrinsic::cells_of, "cells_of", {columns, names}, names, R"(cells_of("column", names))");
    add(Intrinsic::things_with, "things_with", {columns, names}, names,
        R"(things_with("column", cells))");
  }
  const auto copy = [](const Batch& batch) {
    std::copy_n(batch.arguments[0], batch.count, batch.results);
  };
  registry.add_primitive({.name = "thing",
                          .parameters = {text},
                          .result = text,
                          .apply = copy,
                          .yields_name = true,
                          .usage = "thing(x.column)",
                          .reads_cells = true,
                          .intrinsic = Intrinsic::thing});
}

}  // namespace gramarye

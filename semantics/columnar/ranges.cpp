#include "semantics/columnar/ranges.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "grammar/option.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// Keeps the keys of these constants apart from each other and from the assembler's own.
enum Tag : std::uint64_t { kSelf = 3, kItems, kSceneMembers, kUnion, kListMembers };

std::uint64_t key_of(Tag tag, std::uint64_t detail) { return mix(mix(0, tag), detail); }

double list_at(const Term& list, std::size_t x) {
  return as_cells(list.operand.constant)[list.frame.wide ? x : 0];
}

}  // namespace

Ranges::Ranges(const Grammar& grammar, Program& program, std::span<const std::uint32_t> rows,
               Assembler& assembler, Evaluate evaluate)
    : program_(program),
      rows_(rows),
      assembler_(assembler),
      evaluate_(std::move(evaluate)),
      set_axis_(static_cast<std::uint32_t>(grammar.variables.size())),
      ranges_(set_axis_ + 1) {
  std::vector<std::uint32_t> over_sets = {set_axis_};
  Over reach = Over::scene;
  for (const Production& production : grammar.productions) {
    for_each_term(production.meaning, [&](const Expr& part) {
      if (part.op == Op::objects) reach = Over::table;
      if (part.op == Op::context && program.objects->scenes.size() != program.objects->rows) {
        throw InputError(
            part.place, "`context` needs scenes, and this table names none",
            fmt::format("give it the scene column, and name that with {}", option::kContext));
      }
      if (!is_binder(part.op)) return;
      if (grammar.variables[part.index].type.kind != Kind::object) {
        ranges_[part.index].over = Over::lists;
        ranges_[part.index].lists.push_back(&part.args[0]);
      } else if (part.args[0].op != Op::context || part.op == Op::filter) {
        over_sets.push_back(part.index);
      }
    });
  }
  for (const std::uint32_t axis : over_sets) ranges_[axis].over = reach;
}

std::span<const std::uint32_t> Ranges::scene_of(std::size_t x) const {
  if (scenes_.empty()) return rows_.subspan(x, 1);
  return scenes_[program_.objects->scenes[rows_[x]]];
}

void Ranges::prepare(std::uint32_t axis) {
  if (assembler_.slots[axis] != 0) return;
  if (ranges_[axis].over == Over::lists) return unite_lists(axis);
  if (largest_scene_ == 0) {
    const std::vector<std::uint32_t>& scenes = program_.objects->scenes;
    for (std::uint32_t row = 0; row < scenes.size(); ++row) {
      if (scenes[row] >= scenes_.size()) scenes_.resize(scenes[row] + 1);
      scenes_[scenes[row]].push_back(row);
    }
    largest_scene_ = 1;
    for (std::size_t x = 0; x < rows_.size(); ++x) {
      largest_scene_ = std::max(largest_scene_, scene_of(x).size());
    }
  }
  const std::size_t table = std::max<std::size_t>(program_.objects->rows, 1);
  assembler_.slots[axis] = ranges_[axis].over == Over::table ? table : largest_scene_;
}

Term Ranges::self() {
  return assembler_.constant(key_of(kSelf, 0), {true}, false, [&](const Shape&, Word* out) {
    std::ranges::copy(rows_, as_cells(out));
  });
}

Term Ranges::items(std::uint32_t axis) {
  prepare(axis);
  const Over over = ranges_[axis].over;
  if (over == Over::lists) return ranges_[axis].items;
  const auto fill = [&](const Shape& shape, Word* out) {
    for (std::size_t cell = 0; cell < shape.cells(); ++cell) {
      const std::size_t slot = cell / shape.width;
      const std::span<const std::uint32_t> scene = scene_of(cell % shape.width);
      as_cells(out)[cell] = over == Over::table   ? static_cast<double>(slot)
                            : slot < scene.size() ? scene[slot]
                                                  : kMissingCell;
    }
  };
  return assembler_.constant(key_of(kItems, over == Over::table), {true, {axis}}, false, fill);
}

Term Ranges::scene_members(std::uint32_t axis) {
  prepare(axis);
  const bool table = ranges_[axis].over == Over::table;
  const std::vector<std::uint32_t>& scenes = program_.objects->scenes;
  const auto fill = [&](const Shape& shape, Word* out) {
    fill_bits(shape, out, [&](std::size_t cell) -> double {
      const std::size_t slot = cell / shape.width;
      const std::size_t x = cell % shape.width;
      return table ? scenes[slot] == scenes[rows_[x]] : slot < scene_of(x).size();
    });
  };
  return assembler_.constant(key_of(kSceneMembers, table), {true, {axis}}, true, fill);
}

std::vector<double> Ranges::sorted_items(const Term& list, std::size_t x) const {
  if (std::isnan(list_at(list, x))) return {};
  const std::span<const double> items = program_.strings.list(list_at(list, x));
  std::vector<double> sorted(items.begin(), items.end());
  std::ranges::sort(sorted);
  return sorted;
}

void Ranges::unite_lists(std::uint32_t axis) {
  std::vector<Term> lists;
  std::uint64_t key = key_of(kUnion, 0);
  bool wide = false;
  for (const Expr* expr : ranges_[axis].lists) {
    Term list = evaluate_(*expr);
    if (contains(lists, list.key, &Term::key)) continue;
    key = mix(key, list.key);
    wide = wide || list.frame.wide;
    lists.push_back(std::move(list));
  }
  // An item that one list repeats gets that many slots, so that counts and sums see each.
  std::vector<std::vector<double>> unions(wide ? rows_.size() : 1);
  std::size_t slots = 1;
  for (std::size_t x = 0; x < unions.size(); ++x) {
    for (const Term& list : lists) {
      std::vector<double> both;
      std::ranges::set_union(unions[x], sorted_items(list, x), std::back_inserter(both));
      unions[x] = std::move(both);
    }
    slots = std::max(slots, unions[x].size());
    assembler_.check_size(static_cast<double>(slots) * static_cast<double>(rows_.size()));
  }
  assembler_.slots[axis] = slots;
  const auto fill = [&](const Shape& shape, Word* out) {
    for (std::size_t cell = 0; cell < shape.cells(); ++cell) {
      const std::vector<double>& items = unions[wide ? cell % shape.width : 0];
      const std::size_t slot = cell / shape.width;
      as_cells(out)[cell] = slot < items.size() ? items[slot] : kMissingCell;
    }
  };
  ranges_[axis].items = assembler_.constant(key, {true, {axis}}, false, fill);
  assembler_.keep(ranges_[axis].items);
}

Term Ranges::list_members(std::uint32_t axis, const Term& list) {
  const Term range = items(axis);
  const auto fill = [&](const Shape& shape, Word* out) {
    std::vector<double> wanted;
    for (std::size_t x = 0; x < shape.width; ++x) {
      if (x == 0 || list.frame.wide) wanted = sorted_items(list, x);
      if (std::isnan(list_at(list, x))) continue;
      for (std::size_t slot = 0, next = 0; slot < shape.planes; ++slot) {
        const double item = as_cells(range.operand.constant)[slot * shape.width + x];
        const bool member = next < wanted.size() && wanted[next] == item;
        next += member ? 1 : 0;
        set_bit(out + (member ? 0 : shape.half()) + slot * shape.plane_words(), x);
      }
    }
  };
  return assembler_.constant(mix(key_of(kListMembers, range.key), list.key), range.frame, true,
                             fill);
}

}  // namespace gramarye

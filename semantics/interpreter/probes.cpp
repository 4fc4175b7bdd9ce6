#include "semantics/interpreter/probes.hpp"

#include <ranges>

#include "core/random.hpp"
#include "grammar/vectors.hpp"

namespace gramarye::interpreter {
namespace {

constexpr std::size_t kMostObjects = 16;
constexpr std::size_t kSmallCases = 4;
constexpr std::size_t kBoundProbes = 24;
constexpr std::size_t kMostOutputs = 64;
constexpr std::uint32_t kSmallNumbers = 10;

/// A list cut to `size` items, or that number itself.
double smaller(double cell, const Type& type, std::size_t size) {
  if (std::isnan(cell)) return cell;
  if (type.depth == 0) return type.kind == Kind::integer ? static_cast<double>(size) : cell;
  const std::size_t kept = std::min(size, ListStore::size(cell));
  return ListStore::slice(cell, ListStore::size(cell) - kept, kept);
}

/// The lists with items of this kind that a probe's inputs and row hold.
std::vector<double> lists_at(const ProgramCode& code, const Probe& probe, Kind kind) {
  std::vector<double> found;
  const auto add = [&](double cell, const Type& type) {
    if (type == Type{kind, 1} && !std::isnan(cell) && ListStore::size(cell) > 0) {
      found.push_back(cell);
    }
  };
  for (std::size_t i = 0; i < probe.inputs.size(); ++i) add(probe.inputs[i], code.inputs[i].type);
  for (const ProgramCode::Column& column : code.columns) {
    const std::uint32_t level = column.codes[probe.row];
    if (level != kMissing) add(column.levels[level], column.type);
  }
  return found;
}

/// Mostly an item of the probe's own lists, since a body so often compares its variable with one.
double make_up(const ProgramCode& code, const Probe& probe, const Type& type, ListStore& lists,
               Random& random) {
  if (type.kind == Kind::object) {
    if (type.depth > 0) return lists.make(0);
    if (code.scenes.empty()) return random.below(code.objects.rows);
    const std::span<const double> scene = lists.items(code.scenes[code.objects.scenes[probe.row]]);
    return scene[random.below(scene.size())];
  }
  const std::vector<double> own = lists_at(code, probe, type.kind);
  if (own.empty() && type.depth > 0) return lists.make(0);
  if (!own.empty()) {
    const double list = own[random.below(own.size())];
    const std::size_t position = random.below(ListStore::size(list));
    return type.depth > 0 ? ListStore::slice(list, 0, position) : lists.items(list)[position];
  }
  if (type.kind == Kind::opaque || (type.kind == Kind::text && code.strings.size() == 0)) {
    return kUndefined;
  }
  if (type.kind == Kind::text) return random.below(code.strings.size());
  return random.below(type.kind == Kind::boolean ? 2 : kSmallNumbers);
}

}  // namespace

Probes make_probes(const Interpreted& back_end, ListStore& lists) {
  const ProgramCode& code = back_end.code;
  const std::size_t objects = back_end.rows.size();
  const Type& rule = code.grammar.nonterminals[kStart].type;
  Probes probes;
  const std::size_t count = std::min(objects, kMostObjects);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t object = i * objects / count;
    const std::span<const double> inputs = back_end.inputs_of(object);
    probes.plain.push_back({back_end.rows[object], {inputs.begin(), inputs.end()}});
  }
  const std::span<const double> texts = back_end.made_up_texts;
  const std::size_t small_cases = !uses(code.grammar, Op::recurse) ? 0
                                  : texts.empty()                  ? kSmallCases
                                                                   : 2;
  for (std::size_t size = 0; count > 0 && size < small_cases; ++size) {
    Probe probe = probes.plain[size % count];
    for (std::size_t i = 0; i < probe.inputs.size(); ++i) {
      probe.inputs[i] = smaller(probe.inputs[i], code.inputs[i].type, size);
      if (texts.empty() || code.inputs[i].type != Type{Kind::text}) continue;
      // One text that the part cannot make itself, and one that it may compare with its own.
      const bool label = size > 0 && rule == Type{Kind::text} && !back_end.class_cells.empty();
      probe.inputs[i] = label ? back_end.class_cells[0] : texts.back();
    }
    probes.plain.push_back(std::move(probe));
  }
  Random random(0, 0);
  for (std::size_t i = 0; count > 0 && i < kBoundProbes; ++i) {
    Probe probe = probes.plain[i % probes.plain.size()];
    probe.variables = transformed(code.grammar.variables, [&](const Variable& variable) {
      return make_up(code, probe, variable.type, lists, random);
    });
    probes.bound.push_back(std::move(probe));
  }
  const bool made_up = !texts.empty() && rule == Type{Kind::text};
  for (const double cell : (made_up ? texts.first(texts.size() - 1) : back_end.class_cells) |
                               std::views::take(kMostOutputs)) {
    if (!back_end.labels_are_outputs) {
      const double other = back_end.class_cells[random.below(back_end.class_cells.size())];
      probes.outputs.push_back(
          lists.copy(std::array{std::min(cell, other), std::max(cell, other)}));
    } else if (rule.depth == 0) {
      probes.outputs.push_back(cell);
    } else if (!code.strings.list(cell).empty()) {
      probes.outputs.push_back(lists.copy(code.strings.list(cell)));
    }
  }
  const bool no_labels = probes.outputs.empty();
  for (std::size_t i = 0; no_labels && i < probes.bound.size(); ++i) {
    probes.outputs.push_back(make_up(code, probes.bound[i], rule, lists, random));
  }
  if (probes.outputs.empty()) probes.outputs.push_back(kUndefined);
  lists.keep();
  return probes;
}

}  // namespace gramarye::interpreter

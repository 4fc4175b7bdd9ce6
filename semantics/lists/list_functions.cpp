// Each function is written once, on the cells of a ListStore. That serves lists of any type of
// item, and through a copy of its characters, text.
#include "semantics/lists/list_functions.hpp"

#include <fmt/format.h>

#include "grammar/utf8.hpp"
#include "grammar/vectors.hpp"
#include "semantics/registry.hpp"

namespace gramarye {
namespace {

using Args = const double*;

/// Whether a number is a position from 0 up to, and not including, `end`. A column that was whole
/// in the data may hold any number in a table that is predicted.
bool is_position(double number, std::size_t end) {
  return number >= 0 && number < static_cast<double>(end) &&
         number == static_cast<double>(static_cast<std::int64_t>(number));
}
std::size_t as_size(double number) { return static_cast<std::int64_t>(number); }
/// A count of items, which is not negative, or all that the list has.
std::size_t at_most(double count, double list) {
  return as_size(std::min(count, static_cast<double>(ListStore::size(list))));
}

/// The list with `removed` items at a position replaced by those of `added`.
double splice(ListStore& store, double list, std::size_t at, std::size_t removed,
              std::span<const double> added) {
  const std::size_t count = ListStore::size(list) - removed + added.size();
  if (count > store.longest) return kUndefined;
  const double made = store.make(count);
  const std::span<const double> old = store.items(list);
  // Lists are short, and a plain loop is quicker than a call of memmove.
  double* out = store.items(made).data();
  for (std::size_t i = 0; i < at; ++i) *out++ = old[i];
  for (const double item : added) *out++ = item;
  for (std::size_t i = at + removed; i < old.size(); ++i) *out++ = old[i];
  return made;
}

/// Applies `change` to a copy of the list's items.
template <class Change>
double changed(ListStore& store, double list, const Change& change) {
  const double made = splice(store, list, 0, 0, {});
  if (!std::isnan(made)) change(store.items(made));
  return made;
}

double position_of(ListStore& store, Args in) {
  const std::span<const double> items = store.items(in[0]);
  const auto found = std::ranges::find(items, in[1]);
  store.steps += found - items.begin();
  return found == items.end() ? kUndefined : static_cast<double>(found - items.begin());
}

double item_at(ListStore& store, double list, double position) {
  return is_position(position, ListStore::size(list)) ? store.items(list)[as_size(position)]
                                                      : kUndefined;
}

double between(ListStore& /*store*/, Args in) {
  if (in[1] < 0) return kUndefined;
  const std::size_t first = at_most(in[1], in[0]);
  return ListStore::slice(in[0], first, at_most(std::max(in[1], in[2] + 1), in[0]) - first);
}

template <bool kKeep, bool kFront>
double cut(ListStore& /*store*/, Args in) {
  if (in[1] < 0) return kUndefined;
  const std::size_t size = ListStore::size(in[0]);
  const std::size_t kept = kKeep ? at_most(in[1], in[0]) : size - at_most(in[1], in[0]);
  return ListStore::slice(in[0], kKeep == kFront ? 0 : size - kept, kept);
}

double concatenate(ListStore& store, Args in) {
  const std::size_t count = ListStore::size(in[0]) + ListStore::size(in[1]);
  if (count > store.longest) return kUndefined;
  const double made = store.make(count);
  double* out = store.items(made).data();
  for (const double item : store.items(in[0])) *out++ = item;
  for (const double item : store.items(in[1])) *out++ = item;
  return made;
}

double insert_middle(ListStore& store, Args in) {
  const double made = concatenate(store, in);
  if (std::isnan(made)) return made;
  const auto first = static_cast<std::ptrdiff_t>(ListStore::size(in[0]));
  const std::span<double> items = store.items(made);
  std::rotate(items.begin() + first / 2, items.begin() + first, items.end());
  return made;
}

double repeated(ListStore& store, Args in) {
  if (!is_position(in[1], store.longest + 1)) return kUndefined;
  const double made = store.make(as_size(in[1]));
  std::ranges::fill(store.items(made), in[0]);
  return made;
}

double without_repeats(ListStore& store, Args in) {
  std::size_t kept = 0;
  const double made = changed(store, in[0], [&](std::span<double> items) {
    for (const double item : items) {
      if (!contains(items.first(kept), item)) items[kept++] = item;
    }
  });
  store.steps += kept * ListStore::size(in[0]) / 8;
  return std::isnan(made) ? made : ListStore::slice(made, 0, kept);
}

/// `first`, and then the items of `second` that are, or are not, in `other`.
double filtered(ListStore& store, double first, double second, double other, bool in_other) {
  const double made = concatenate(store, std::array{first, second}.data());
  if (std::isnan(made)) return made;
  const std::span<double> items = store.items(made);
  std::size_t kept = ListStore::size(first);
  for (const double item : items.subspan(kept)) {
    if (contains(store.items(other), item) == in_other) items[kept++] = item;
  }
  store.steps += ListStore::size(second) * ListStore::size(other) / 8;
  return ListStore::slice(made, 0, kept);
}

/// In `parameters` and `result`, L is a list, v an item, i a position, n a count and b a Boolean.
struct Definition {
  std::string_view name;
  std::string_view parameters;
  char result;
  ListFunction function;
};

constexpr auto kDefinitions = std::to_array<Definition>({
    {kItemFunction, "Li", 'v', [](ListStore& s, Args in) { return item_at(s, in[0], in[1]); }},
    {kSliceFunction, "Lii", 'L', between},
    {"length", "L", 'n',
     [](ListStore&, Args in) { return static_cast<double>(ListStore::size(in[0])); }},
    {"is_empty", "L", 'b',
     [](ListStore&, Args in) { return ListStore::size(in[0]) == 0 ? 1.0 : 0.0; }},
    {"head", "L", 'v',
     [](ListStore& s, Args in) {
       return ListStore::size(in[0]) == 0 ? kUndefined : s.items(in[0]).front();
     }},
    {"last", "L", 'v',
     [](ListStore& s, Args in) {
       return ListStore::size(in[0]) == 0 ? kUndefined : s.items(in[0]).back();
     }},
    {"tail", "L", 'L',
     [](ListStore&, Args in) {
       const std::size_t size = ListStore::size(in[0]);
       return size == 0 ? kUndefined : ListStore::slice(in[0], 1, size - 1);
     }},
    {"take", "Ln", 'L', cut<true, true>},
    {"drop", "Ln", 'L', cut<false, true>},
    {"take_last", "Ln", 'L', cut<true, false>},
    {"drop_last", "Ln", 'L', cut<false, false>},
    {"cons", "vL", 'L', [](ListStore& s, Args in) { return splice(s, in[1], 0, 0, {in, 1}); }},
    {"append", "Lv", 'L',
     [](ListStore& s, Args in) {
       return splice(s, in[0], ListStore::size(in[0]), 0, {in + 1, 1});
     }},
    {"concat", "LL", 'L', concatenate},
    {"insert_middle", "LL", 'L', insert_middle},
    {"repeat", "vn", 'L', repeated},
    {"insert", "Liv", 'L',
     [](ListStore& s, Args in) {
       if (!is_position(in[1], ListStore::size(in[0]) + 1)) return kUndefined;
       return splice(s, in[0], as_size(in[1]), 0, {in + 2, 1});
     }},
    {"replace", "Liv", 'L',
     [](ListStore& s, Args in) {
       if (!is_position(in[1], ListStore::size(in[0]))) return kUndefined;
       return splice(s, in[0], as_size(in[1]), 1, {in + 2, 1});
     }},
    {"remove_at", "Li", 'L',
     [](ListStore& s, Args in) {
       if (!is_position(in[1], ListStore::size(in[0]))) return kUndefined;
       return splice(s, in[0], as_size(in[1]), 1, {});
     }},
    {"swap", "Lii", 'L',
     [](ListStore& s, Args in) {
       const std::size_t size = ListStore::size(in[0]);
       if (!is_position(in[1], size) || !is_position(in[2], size)) return kUndefined;
       return changed(s, in[0], [&](std::span<double> items) {
         std::swap(items[as_size(in[1])], items[as_size(in[2])]);
       });
     }},
    {"index_of", "Lv", 'i', position_of},
    {"remove", "Lv", 'L',
     [](ListStore& s, Args in) {
       const double at = position_of(s, in);
       return std::isnan(at) ? in[0] : splice(s, in[0], as_size(at), 1, {});
     }},
    {"reverse", "L", 'L',
     [](ListStore& s, Args in) { return changed(s, in[0], std::ranges::reverse); }},
    {"sort", "L", 'L', [](ListStore& s, Args in) { return changed(s, in[0], std::ranges::sort); }},
    {"unique", "L", 'L', without_repeats},
    {"union", "LL", 'L',
     [](ListStore& s, Args in) { return filtered(s, in[0], in[1], in[0], false); }},
    {"intersection", "LL", 'L',
     [](ListStore& s, Args in) { return filtered(s, s.make(0), in[0], in[1], true); }},
    {"difference", "LL", 'L',
     [](ListStore& s, Args in) { return filtered(s, s.make(0), in[0], in[1], false); }},
});

/// Outside the interpreter, which has the grammar's own limit.
constexpr std::size_t kLongestConstantList = 1'000'000;

std::string text_of(std::span<const double> codes) {
  std::string text;
  for (const double code : codes) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      const auto byte = static_cast<char>(static_cast<std::uint32_t>(code) >> shift);
      if (byte != 0 || shift == 0) text += byte;
    }
  }
  return text;
}

/// Runs a function on interned lists, or on text.
double apply_to_interned(const Definition& definition, bool on_text, const Batch& batch,
                         std::size_t at) {
  thread_local ListStore store;
  thread_local std::vector<double> codes;
  store.clear();
  store.longest = kLongestConstantList;
  std::array<double, 3> arguments{};
  for (std::size_t i = 0; i < batch.arguments.size(); ++i) {
    const double cell = arguments.at(i) = batch.arguments[i][at];
    if (std::isnan(cell)) return kUndefined;
    if (definition.parameters[i] != 'L') continue;
    codes.clear();
    if (on_text) append_characters(batch.strings.text(cell), codes);
    arguments.at(i) = store.copy(on_text ? codes : batch.strings.list(cell));
  }
  const double result = definition.function(store, arguments.data());
  batch.strings.work += store.steps;
  if (std::isnan(result) || (definition.result != 'L' && (definition.result != 'v' || !on_text))) {
    return result;
  }
  if (definition.result == 'v') return batch.strings.intern(text_of({&result, 1}));
  if (!on_text) return batch.strings.intern_list(store.items(result));
  const std::string text = text_of(store.items(result));
  const bool too_long = definition.function == insert_middle && text.size() > kLongestText;
  return too_long ? kUndefined : batch.strings.intern(text);
}

/// `whole` is the type that stands for L: a list, or text.
Primitive instance_for(const Definition& definition, const Type& whole) {
  const auto type_of = [&](char letter) {
    if (letter == 'L') return whole;
    return Type{letter == 'v' ? whole.kind : letter == 'b' ? Kind::boolean : Kind::integer};
  };
  const auto name_of = [&](char letter) {
    if (letter == 'L') return whole.depth > 0 ? "list" : "text";
    return letter == 'v' ? "item" : letter == 'i' ? "position" : "count";
  };
  const bool on_text = whole.depth == 0;
  return {.name = std::string(definition.name),
          .parameters = transformed(definition.parameters, type_of),
          .result = type_of(definition.result),
          .apply =
              [&definition, on_text](const Batch& batch) {
                for (std::size_t at = 0; at < batch.count; ++at) {
                  batch.results[at] = apply_to_interned(definition, on_text, batch, at);
                }
              },
          .work = 30,
          .yields_name = true,
          .usage = fmt::format("{}({})", definition.name,
                               fmt::join(transformed(definition.parameters, name_of), ", ")),
          .on_lists = on_text ? nullptr : definition.function};
}

}  // namespace

void append_characters(std::string_view text, std::vector<double>& codes) {
  // The number is made of the character's bytes, which sort as code points do.
  while (!text.empty()) {
    std::uint32_t code = 0;
    for (const char byte : take_character(text).bytes) {
      code = code << 8U | static_cast<unsigned char>(byte);
    }
    codes.push_back(code);
  }
}

void add_list_functions(Registry& registry) {
  for (const Definition& definition : kDefinitions) {
    for (const Kind kind : {Kind::integer, Kind::real, Kind::boolean, Kind::text}) {
      // The cells of texts are in no order.
      if (kind == Kind::text && definition.name == "sort") continue;
      registry.add_primitive(instance_for(definition, {kind, 1}));
    }
    // Text has a `length` and a `concat` of its own, and no type for one character.
    if (!contains(definition.parameters, 'v') && definition.name != "length" &&
        definition.name != "concat") {
      registry.add_primitive(instance_for(definition, {Kind::text}));
    }
  }
}

}  // namespace gramarye

// The parser and the checker, then the printer and the matcher on what they accept. Any text after
// `%%` is a second file, which every `include` finds, and is also tried as a formula.
#include <algorithm>
#include <cmath>

#include "grammar/analysis.hpp"
#include "grammar/formula.hpp"
#include "targets.hpp"

namespace gramarye::fuzz {
namespace {

auto listing(std::vector<Value> values) {
  return [values = std::move(values)] { return values; };
}

Vocabulary made_up_vocabulary() {
  const Type integer{Kind::integer};
  const Type real{Kind::real};
  const Type object{Kind::object};
  const Type list{Kind::integer, 1};
  const Type text{Kind::text};
  const auto empty = [list](std::span<const Value>) { return Value{list}; };
  const auto bits = listing({number_value(0), number_value(1)});
  const auto half = listing({number_value(0.5)});
  const auto root = [](std::span<const Value> of) { return number_value(std::sqrt(of[0].number)); };
  const auto size = [](std::span<const Value> of) { return number_value(std::abs(of[0].number)); };
  return {
      .columns = {{"f1", integer, true, bits, half},
                  {"n", integer, false, bits, half},
                  {"size", real, false, half, half},
                  {"big", {Kind::boolean}, true, listing({boolean_value(true)})},
                  {"color", {Kind::text}, true, listing({text_value("red"), text_value("\"")})}},
      .functions =
          {{"abs", {integer}, integer, size},
           {"sqrt", {real}, real, root},
           {"integer_list", {text}, list, empty, false, true},
           {"cons", {integer, list}, list, empty, false, true},
           {"tail", {list}, list, empty, false, true},
           {"head", {list}, integer, size, false, true},
           {"[]", {list, integer}, integer, size, false, true},
           {"[..]", {list, integer, integer}, list, empty, false, true},
           {.name = "flip", .parameters = {real}, .result = {Kind::boolean}, .random = true},
           {.name = "sample", .parameters = {list}, .result = integer, .random = true},
           {"related", {{Kind::text}, object, object}, {Kind::boolean}},
           {"inside", {object, object}, {Kind::boolean}}},
      .relations = {"inside"},
      .has_scenes = true,
      .withheld = {{"label", "it is the label"}}};
}

/// A tree that the bytes choose; none if it grows large.
std::optional<Derivation> some_tree(const Grammar& grammar, std::string_view choices) {
  constexpr std::size_t kLargest = 24;
  Derivation tree;
  for (std::vector<NonterminalId> open = {kStart}; !open.empty();) {
    if (tree.size() == kLargest) return std::nullopt;
    const Nonterminal& symbol = grammar.nonterminals[open.back()];
    open.pop_back();
    const auto choice = static_cast<unsigned char>(choices[tree.size() % choices.size()]);
    tree.push_back(symbol.first + choice % (symbol.last - symbol.first));
    const std::vector<NonterminalId>& children = grammar.productions[tree.back()].children;
    open.insert(open.end(), children.rbegin(), children.rend());
  }
  return tree;
}

}  // namespace

bool try_grammar(std::string_view bytes) {
  const std::size_t split = std::min(bytes.find("%%"), bytes.size());
  const std::string second(bytes.substr(std::min(split + 2, bytes.size())));
  const Vocabulary vocabulary = made_up_vocabulary();
  bool accepted = false;
  try {
    const Document document =
        read_document({"main", std::string(bytes.substr(0, split))},
                      [&](const std::string& path, const Source&) { return Source{path, second}; });
    guess_needs(document, vocabulary.functions);
    const Grammar grammar = expand(document, vocabulary).grammar;
    analyse(grammar);
    accepted = true;
    if (const auto tree = some_tree(grammar, bytes)) {
      print_production(grammar, tree->back());
      derive_formula(grammar, print_tidy_formula(grammar, *tree));
      print_definition(document, grammar, *tree, "saved");
    }
    derive_formula(grammar, second);
  } catch (const InputError&) {
    return accepted;
  }
  return accepted;
}

}  // namespace gramarye::fuzz

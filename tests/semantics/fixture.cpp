#include "fixture.hpp"

#include <algorithm>
#include <cmath>

namespace gramarye::test {
namespace {

template <class Cell, class IsMissing>
void encode(const std::vector<Cell>& cells, const IsMissing& is_missing, std::vector<Cell>& levels,
            std::vector<std::uint32_t>& codes) {
  std::ranges::remove_copy_if(cells, std::back_inserter(levels), is_missing);
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  for (const Cell& cell : cells) {
    const auto level = std::ranges::lower_bound(levels, cell) - levels.begin();
    codes.push_back(is_missing(cell) ? kMissing : static_cast<std::uint32_t>(level));
  }
}

}  // namespace

void add_numbers(Objects& objects, const std::string& name, Kind kind,
                 const std::vector<double>& cells) {
  objects.rows = cells.size();
  Feature& added = objects.features.emplace_back(Feature{name, {kind}, kind != Kind::real});
  encode(cells, [](double cell) { return std::isnan(cell); }, added.numbers, added.codes);
}

void add_texts(Objects& objects, const std::string& name, const std::vector<std::string>& cells) {
  objects.rows = cells.size();
  Feature& added = objects.features.emplace_back(Feature{name, {Kind::text}, true});
  encode(cells, [](const std::string& cell) { return cell.empty(); }, added.texts, added.codes);
}

Problem::Problem(const std::string& text, Objects table,
                 const std::vector<std::string>& plugin_folders, const std::string& grammar_folder)
    : objects(std::move(table)) {
  const Document document = read_document({"test.gram", text}, {});
  const auto locate = [&](const std::string& file) { return grammar_folder + "/" + file; };
  for (const Directive& use : document.uses) registry.use(use, plugin_folders, locate);
  if (document.likelihood) likelihood = *document.likelihood;
  vocabulary = make_vocabulary(objects, registry, 8);
  grammar = expand(document, vocabulary).grammar;
}

std::unique_ptr<TableModel> Problem::model(const Objects* predicted) const {
  return std::make_unique<TableModel>(
      ModelInputs{grammar, registry, registry.likelihood(likelihood), objects, examples, classes,
                  predicted != nullptr ? *predicted : objects});
}

void Problem::label(const std::vector<double>& labels) {
  for (std::uint32_t row = 0; row < labels.size(); ++row) {
    examples.push_back({row, row, labels[row]});
  }
}

double Problem::score(const Derivation& rule) const {
  const auto made = model();
  Tree tree = make_tree(grammar, rule);
  return score_afresh(*made->evaluator(made->trials()), tree);
}

std::vector<double> Problem::values(const Derivation& rule) const {
  RuleRunner runner(grammar, registry, objects, classes);
  return values(rule, runner);
}

std::vector<double> Problem::values(const Derivation& rule, RuleRunner& runner) const {
  std::vector<double> cells = runner.values(rule);
  if (grammar.nonterminals[kStart].type.kind != Kind::text) return cells;
  const ClassIndex index = runner.layout(class_output(), {}).classes;
  for (double& cell : cells) cell = std::isnan(cell) ? cell : static_cast<double>(index.find(cell));
  return cells;
}

Derivation random_derivation(const Grammar& grammar, NonterminalId root, int size, Random& random) {
  std::vector<int> heights(grammar.nonterminals.size(), 1000);
  const auto height_of = [&](const Production& production) {
    int below = 0;
    for (const NonterminalId child : production.children) below = std::max(below, heights[child]);
    return below + 1;
  };
  for (std::size_t round = 0; round < heights.size(); ++round) {
    for (const Production& production : grammar.productions) {
      heights[production.parent] = std::min(heights[production.parent], height_of(production));
    }
  }
  Derivation derivation;
  for (std::vector<NonterminalId> pending = {root}; !pending.empty();) {
    const Nonterminal& next = grammar.nonterminals[pending.back()];
    pending.pop_back();
    const auto draw = [&] {
      return static_cast<ProductionId>(next.first + random() % (next.last - next.first));
    };
    ProductionId id = draw();
    while (std::ssize(derivation) >= size &&
           height_of(grammar.productions[id]) > heights[grammar.productions[id].parent]) {
      id = draw();
    }
    derivation.push_back(id);
    const std::vector<NonterminalId>& children = grammar.productions[id].children;
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return derivation;
}

double score_afresh(Evaluator& evaluator, Tree& tree) {
  return evaluator.score(tree, every_node(tree.size()), kNoFloor);
}

}  // namespace gramarye::test

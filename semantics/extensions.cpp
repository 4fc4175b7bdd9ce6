#include "semantics/extensions.hpp"

#include "semantics/compiled.hpp"

namespace gramarye {

ExtensionSpace::ExtensionSpace(const Grammar& grammar, const Registry& registry,
                               const Objects& objects)
    : objects_(objects),
      groups_(group_by_identity(grammar, objects)),
      universe_(groups_.first_rows.size(), 1),
      compiled_(std::make_unique<Compiled>(grammar, registry, objects, groups_.first_rows)) {}

ExtensionSpace::~ExtensionSpace() = default;

std::vector<Word> ExtensionSpace::extensions_of(std::span<const Derivation* const> rules) const {
  const std::size_t width = words();
  std::vector<Word> extensions(2 * width * rules.size());
  Shadow shadow(*compiled_);
  Word* next = extensions.data();
  for (const Derivation* rule : rules) {
    const Outputs outputs =
        shadow.walk->outputs(shadow.of(make_tree(compiled_->grammar, *rule)), {});
    for (std::size_t i = 0; i < width; ++i) {
      next[i] = outputs.holds[i];
      if (outputs.fails != nullptr) next[width + i] = ~(outputs.holds[i] | outputs.fails[i]);
    }
    next += 2 * width;
    next[-1] &= tail_mask(universe_.size());
  }
  return extensions;
}

void ExtensionSpace::score(const LikelihoodInfo& info,
                           std::span<const std::optional<double>> parameters,
                           std::vector<Observation> examples, std::span<const Word> extensions,
                           std::span<double> scores) const {
  for (Observation& example : examples) example.row = place(example.row);
  const std::unique_ptr<const Likelihood> likelihood =
      info.make({parameters, examples, objects_, groups_.first_rows, universe_});
  const std::size_t width = words();
  std::vector<Word> fails(width);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Word* holds = &extensions[2 * width * i];
    Word undefined = 0;
    for (std::size_t word = 0; word < width; ++word) {
      undefined |= holds[width + word];
      fails[word] = ~(holds[word] | holds[width + word]);
    }
    fails.back() &= tail_mask(universe_.size());
    scores[i] = likelihood->score({holds, undefined != 0 ? fails.data() : nullptr}, kNoFloor);
  }
}

}  // namespace gramarye

// The size principle over (speaker, word, referent), as in Mollica and Piantadosi (2022). A rule
// gives the things that each object, a speaker with a word, can refer to. An example is one of all
// the rule's true triples, evenly, or with probability `noise` any triple at all.
#include "core/exec/work_costs.hpp"
#include "grammar/vectors.hpp"
#include "semantics/likelihoods/open_likelihoods.hpp"

namespace gramarye {
namespace {

std::size_t count_distinct(std::span<const double> items) {
  if (std::ranges::adjacent_find(items, std::greater_equal()) == items.end()) return items.size();
  std::vector<double> sorted(items.begin(), items.end());
  std::ranges::sort(sorted);
  return std::ranges::unique(sorted).begin() - sorted.begin();
}

/// Here a label is one text, whatever the rule gives.
LikelihoodInputs without_labels(LikelihoodInputs inputs) {
  inputs.observations = {};
  return inputs;
}

class Referents final : public OpenLikelihood {
 public:
  explicit Referents(const LikelihoodInputs& inputs)
      : OpenLikelihood(without_labels(inputs), 1, 0),
        noise_(*inputs.parameters[0]),
        things_(static_cast<double>(inputs.table.things->count)),
        examples_(static_cast<double>(inputs.observations.size())),
        heard_(inputs.rows.size()) {
    for (const Observation& seen : inputs.observations) {
      const double cell = inputs.class_cells[static_cast<std::size_t>(seen.label)];
      std::vector<Heard>& own = heard_[seen.row];
      if (!contains(own, cell, &Heard::referent)) own.push_back({cell});
      ++std::ranges::find(own, cell, &Heard::referent)->count;
    }
    // The best of the rules with so many true triples has the commonest.
    std::vector<double> counts;
    for (const std::vector<Heard>& own : heard_) append(counts, transformed(own, &Heard::count));
    std::ranges::sort(counts, std::greater());
    ceiling = from_counts(0, 0);
    double hits = 0;
    for (std::size_t size = 1; size <= counts.size(); ++size) {
      ceiling = std::max(ceiling, from_counts(hits += counts[size - 1], size));
    }
    ceiling = with_slack(ceiling);
    work = cost::kReferents(heard_.size());
  }

  [[nodiscard]] bool is_product() const override { return false; }

  [[nodiscard]] double score(const Outputs& outputs, double /*floor*/) const override {
    double hits = 0;
    std::size_t size = 0;
    for (std::size_t object = 0; object < heard_.size(); ++object) {
      if (std::isnan(outputs.cells[object])) continue;
      const std::span<const double> items = outputs.strings->list(outputs.cells[object]);
      size += count_distinct(items);
      for (const auto& [referent, count] : heard_[object]) {
        if (contains(items, referent)) hits += count;
      }
    }
    return from_counts(hits, size);
  }

 private:
  struct Heard {
    double referent = 0;
    double count = 0;
  };

  [[nodiscard]] double from_counts(double hits, std::size_t size) const {
    const double by_chance = noise_ / (things_ * static_cast<double>(heard_.size()));
    ScoreSum sum;
    sum.add(hits, (1 - noise_) / static_cast<double>(size) + by_chance);
    sum.add(examples_ - hits, by_chance);
    return sum.score();
  }

  /// For a speaker and a word that the user chose, and so say nothing themselves.
  double log_label(const Target::Label& label, const Sequence& output,
                   std::uint64_t& /*work_done*/) const override {
    if (!output || output->empty()) return -std::log(things_);
    const bool named = label.items.size() == 1 && contains(*output, label.items[0]);
    return std::log((named ? (1 - noise_) / static_cast<double>(count_distinct(*output)) : 0) +
                    noise_ / things_);
  }

  double noise_;
  double things_;
  double examples_;
  /// For each object.
  std::vector<std::vector<Heard>> heard_;
};

}  // namespace

void add_referents(Registry& registry) {
  registry.add_likelihood(
      {.name = "referents",
       .parameters = {{"noise", 0.1, 0, 1}},
       .output = &referent_output(),
       .make = [](const LikelihoodInputs& inputs) { return std::make_unique<Referents>(inputs); },
       .scope = Scope::crossed,
       .yields_name = true});
}

}  // namespace gramarye

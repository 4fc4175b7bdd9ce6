#include "jobs/learners/held_rule.hpp"

#include <algorithm>

#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// The chance of choosing a class, for a learner with a rule for each, who chooses evenly among the
/// classes whose rules hold, or among all if none does. The rules hold independently, with these
/// chances.
double chance_among_rules(std::span<const double> holding, std::size_t label) {
  // The chance that 0, 1, 2, ... of the other rules hold.
  std::vector<double> others(holding.size());
  others[0] = 1;
  for (std::size_t i = 0; i < holding.size(); ++i) {
    if (i == label) continue;
    for (std::size_t count = others.size(); count-- > 0;) {
      others[count] *= 1 - holding[i];
      if (count > 0) others[count] += others[count - 1] * holding[i];
    }
  }
  double chance = (1 - holding[label]) * others[0] / static_cast<double>(holding.size());
  for (std::size_t count = 0; count < others.size(); ++count) {
    chance += holding[label] * others[count] / static_cast<double>(count + 1);
  }
  return chance;
}

}  // namespace

// With no noise at all, one response could rule out every rule.
HeldRuleFilter::HeldRuleFilter(ExtensionPosterior start, double eta)
    : held_(std::move(start)),
      guessing_(guessing(std::max(eta, kRarest), held_.classes)),
      totals_(transformed(held_.components, &Component::weight)),
      holding_(totals_.size()),
      predicted_(held_.classes) {}

const std::vector<double>& HeldRuleFilter::predict(std::uint32_t object) {
  const Pool& pool = *held_.pool;
  if (pool.gives_classes()) {
    held_.find_chances(object, predicted_);
  } else {
    std::ranges::fill(predicted_, 0);
    for (std::size_t i = 0; i < holding_.size(); ++i) {
      holding_[i] = std::min(totals_[i], held_.holding(i, pool.place(object)));
      if (held_.rule_for_each_class) continue;
      const std::size_t label = held_.components[i].category.value_or(1);
      predicted_[label] += holding_[i];
      predicted_[1 - label] += totals_[i] - holding_[i];
    }
    for (std::size_t i = 0; held_.rule_for_each_class && i < holding_.size(); ++i) {
      predicted_[i] = chance_among_rules(holding_, i);
    }
  }
  for (double& chance : predicted_) chance = (1 - guessing_) * chance + guessing_ / held_.classes;
  return predicted_;
}

double HeldRuleFilter::probability_of(const Response& response, double meant) const {
  return response.yes > 0 ? (1 - guessing_) * meant + guessing_ / held_.classes
                          : (1 - guessing_) * (1 - meant) + guessing_ * (1 - 1.0 / held_.classes);
}

// With a rule for each class, a response ties the rules together. Only each one's own distribution
// is kept, which is an approximation.
void HeldRuleFilter::observe(const Response& response) {
  const Pool& pool = *held_.pool;
  const auto given = [&](std::size_t answer) {
    return probability_of(response, answer == response.label ? 1 : 0);
  };
  const double by_guessing = probability_of(response, 1.0 / held_.classes);
  for (std::size_t label = 0; pool.gives_classes() && label < held_.classes; ++label) {
    totals_[0] = scale_where(pool.holders(pool.place(response.object, label)),
                             given(label) / by_guessing, 1, held(0));
  }
  for (std::size_t i = 0; !pool.gives_classes() && i < totals_.size(); ++i) {
    const auto if_rule_says = [&](bool holds) {
      if (!held_.rule_for_each_class) return given(holds != held_.components[i].opposite() ? 1 : 0);
      std::vector<double> known = holding_;
      known[i] = holds ? 1 : 0;
      return probability_of(response, chance_among_rules(known, response.label));
    };
    totals_[i] = scale_where(pool.holders(pool.place(response.object)), if_rule_says(true),
                             if_rule_says(false), held(i));
  }
  const double all = total_of(totals_, std::identity());
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    const double scale = 1 / (held_.rule_for_each_class ? totals_[i] : all);
    totals_[i] = scale_where(pool.holders(0), scale, scale, held(i));
  }
}

}  // namespace gramarye

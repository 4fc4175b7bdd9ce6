#include "jobs/learners/extension_posterior.hpp"

#include <algorithm>
#include <numeric>

#include "grammar/formula.hpp"

namespace gramarye {

std::string ExtensionPosterior::formula(const Grammar& grammar, std::size_t rule) const {
  const std::string text = print_tidy_formula(grammar, tree(rule));
  return opposite(rule) ? "not (" + text + ")" : text;
}

double ExtensionPosterior::inside(std::size_t response) const {
  const Word* const holders = pool->holders(places[response]);
  const std::span<const double> both = probabilities;
  const double as_concept = sum_where(holders, both.first(pool->size()));
  if (both.size() == pool->size()) return as_concept;
  return as_concept + std::max(0.0, 0.5 - sum_where(holders, both.last(pool->size())));
}

std::size_t ExtensionPosterior::disagreements(std::size_t rule) const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < responses.size(); ++i) {
    count += says_yes(rule, i) != (responses[i].yes > 0) ? 1 : 0;
  }
  return count;
}

std::vector<double> ExtensionPosterior::given_responses() const {
  std::vector<double> by_count(responses.size() + 1);
  for (std::size_t count = 0; count < by_count.size(); ++count) {
    ScoreSum sum;
    sum.add_unknown_rate(static_cast<double>(count), static_cast<double>(responses.size() - count));
    by_count[count] = sum.score();
  }
  std::vector<double> logs(probabilities.size());
  for (std::size_t rule = 0; rule < logs.size(); ++rule) {
    logs[rule] = std::log(probabilities[rule]) + by_count[disagreements(rule)];
  }
  normalise_logs(logs);
  return logs;
}

std::vector<double> one_side(std::span<const double> both, const Pool& pool, bool opposite) {
  const auto part = both.subspan(opposite ? pool.size() : 0, pool.size());
  const double total = std::accumulate(part.begin(), part.end(), 0.0);
  std::vector<double> own(part.begin(), part.end());
  for (double& probability : own) probability /= total > 0 ? total : 1;
  return own;
}

double size_of_side(std::span<const double> both, const ExtensionPosterior& posterior,
                    bool opposite) {
  return effective_size(one_side(both, *posterior.pool, opposite), *posterior.masses);
}

void add_mass_slopes(const ExtensionPosterior& posterior, std::span<const double> by_response,
                     std::span<const double> by_disagreements, std::span<double> slopes) {
  const std::size_t size = posterior.pool->size();
  const auto sides =
      static_cast<double>(posterior.probabilities.size()) / static_cast<double>(size);
  std::vector<double> where_it_holds(size);
  for (std::size_t i = 0; i < by_response.size(); ++i) {
    add_where(posterior.pool->holders(posterior.places[i]), by_response[i], where_it_holds);
  }
  for (std::size_t start = 0; start < posterior.probabilities.size(); start += size) {
    double mean = 0;
    for (std::size_t rule = start; rule < start + size; ++rule) {
      if (posterior.probabilities[rule] <= kNegligibleRule) continue;
      // What the opposite category gains everywhere cancels in the mean.
      double gain = (start == 0 ? 1 : -1) * where_it_holds[rule - start];
      if (!by_disagreements.empty()) gain += by_disagreements[posterior.disagreements(rule)];
      slopes[rule - start] += posterior.probabilities[rule] * gain;
      mean += posterior.probabilities[rule] * gain * sides;
    }
    for (std::size_t i = 0; i < size; ++i) slopes[i] -= posterior.probabilities[start + i] * mean;
  }
}

}  // namespace gramarye

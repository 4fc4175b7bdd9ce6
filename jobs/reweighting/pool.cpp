#include "jobs/reweighting/pool.hpp"

#include <algorithm>
#include <numeric>

#include "core/log_sum.hpp"
#include "core/matrix.hpp"
#include "grammar/vectors.hpp"

namespace gramarye {
namespace {

/// Rounds of the self-consistent equations for the normalisers (Vardi 1985; "MBAR"). The engine's
/// own estimates are their prior. Without that, posteriors that barely overlap would drift apart.
constexpr int kBalanceRounds = 48;

/// False if the sum is so small that terms may have underflowed.
bool normalise(std::span<double> posterior) {
  constexpr double kLeastTotal = 1e-250;
  const double total = std::reduce(posterior.begin(), posterior.end());
  if (!(total > kLeastTotal)) return false;
  const double scale = 1 / total;
  for (double& probability : posterior) probability *= scale;
  return true;
}

}  // namespace

void Pool::evaluate_from(std::size_t first) {
  const std::span<Member> fresh = std::span(trees_).subspan(first);
  const std::vector<Word> extensions = space_->extensions_of(
      transformed(fresh, [](const Member& tree) { return &tree.derivation; }));
  const std::size_t width = 2 * space_->words();
  for (std::size_t i = 0; i < fresh.size(); ++i) {
    const auto words = std::span(extensions).subspan(i * width, width);
    const auto [entry, is_new] = index_.try_emplace({words.begin(), words.end()}, index_.size());
    fresh[i].extension = entry->second;
    if (!is_new) continue;
    append(extensions_, words);
    if (std::ranges::any_of(words.last(width / 2), std::identity()))
      partial_.push_back(entry->second);
  }
}

void Pool::list_holders() {
  const std::size_t width = words_for(size());
  holders_.assign(places() * width, 0);
  for (std::size_t i = 0; i < size(); ++i) {
    for (std::size_t word = 0; word < space_->words(); ++word) {
      for_each_bit(holds(i)[word], word * kWordBits,
                   [&](std::size_t place) { set_bit(&holders_[place * width], i); });
    }
  }
}

void Pool::fill(const SummedPrior& prior) {
  const TreePrior own(*problem_, {});
  for (const SummedPrior::Class& each : prior.classes) {
    Member& member = trees_.emplace_back(Member{each.tree, tally_productions(each.tree)});
    member.draws = HUGE_VAL;
    member.log_count = each.log_mass - own.log_prior(member.tally);
  }
  evaluate_from(0);
  list_holders();
  summed_ = true;
  masses_ = masses(own);
  for (const std::vector<double>& by_class : prior.errors) {
    std::vector<double>& errors = sum_errors_.emplace_back(size());
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      errors[trees_[i].extension] += masses_.share[i] * by_class[i];
    }
    for (std::size_t i = 0; i < size(); ++i) masses_.spread[i] += errors[i] * errors[i];
  }
}

void Pool::add(const PosteriorRequest& request, const WeightedSample& sample) {
  if (sample.trees.empty()) return;
  const std::size_t known = trees_.size();
  std::vector<std::uint32_t> members;
  for (std::size_t i = 0; i < sample.trees.size(); ++i) {
    const Derivation& tree = sample.trees[i];
    const auto [entry, is_new] = tree_index_.try_emplace(tree, trees_.size());
    if (is_new) trees_.push_back({tree, tally_productions(tree)});
    trees_[members.emplace_back(entry->second)].draws += sample.draws[i];
  }
  evaluate_from(known);
  proposals_.push_back({request, std::accumulate(sample.draws.begin(), sample.draws.end(), 0.0),
                        sample.log_normaliser, sample.check});
  for (std::size_t i = 0; i < members.size(); ++i) {
    proposals_.back().drawn.emplace_back(trees_[members[i]].extension, sample.draws[i]);
  }
}

void Pool::keep_simplest_trees() {
  std::vector<Member> kept = transformed(masses(TreePrior(*problem_, {})).simplest,
                                         [&](std::uint32_t tree) { return trees_[tree]; });
  for (Member& tree : kept) tree.draws = 0;
  for (const Member& tree : trees_) kept[tree.extension].draws += tree.draws;
  trees_ = std::move(kept);
  tree_index_.clear();
}

WeightedSample Pool::simplified(WeightedSample sample) const {
  Pool own(problem_, space_);
  own.add({}, sample);
  own.keep_simplest_trees();
  sample.trees = transformed(own.trees_, &Member::derivation);
  sample.draws = transformed(own.trees_, &Member::draws);
  return sample;
}

/// For each tree, the log of its probability under each proposal. `by_extension` gives the same for
/// each extension, with the prior left out.
std::vector<std::vector<double>> Pool::log_densities(bool by_extension) const {
  std::vector<std::vector<double>> densities(by_extension ? size() : trees_.size(),
                                             std::vector<double>(proposals_.size()));
  std::vector<double> log_priors(densities.size());
  for (std::size_t k = 0; k < proposals_.size(); ++k) {
    const PosteriorRequest& request = proposals_[k].request;
    if (!by_extension && (k == 0 || request.weights != proposals_[k - 1].request.weights)) {
      const TreePrior prior(*problem_, request.weights);
      std::ranges::transform(trees_, log_priors.begin(),
                             [&](const Member& tree) { return prior.log_prior(tree.tally); });
    }
    const std::vector<double> fit = scores(request);
    for (std::size_t i = 0; i < densities.size(); ++i) {
      densities[i][k] = log_priors[i] + fit[by_extension ? i : trees_[i].extension] -
                        proposals_[k].log_normaliser.value;
    }
  }
  return densities;
}

void Pool::balance() {
  // If every proposal has one prior, the trees of an extension all weigh the proposals alike.
  const std::vector<double>& weights = proposals_[0].request.weights;
  const bool by_extension = std::ranges::all_of(
      proposals_, [&](const Proposal& each) { return each.request.weights == weights; });
  const auto unit_of = [&](std::size_t tree) {
    return by_extension ? trees_[tree].extension : tree;
  };
  std::vector<std::vector<double>> densities = log_densities(by_extension);
  std::vector<double> draws(densities.size());
  for (std::size_t i = 0; i < trees_.size(); ++i) draws[unit_of(i)] += trees_[i].draws;
  std::vector<double> log_scales(densities.size());
  for (std::size_t i = 0; i < densities.size(); ++i) {
    log_scales[i] = std::ranges::max(densities[i]);
    for (double& density : densities[i]) density = std::exp(density - log_scales[i]);
  }
  // A proposal's draws, over the correction to its normaliser.
  std::vector<double> pulls(proposals_.size());
  std::ranges::transform(proposals_, pulls.begin(), &Proposal::draws);
  for (int round = 0; round < kBalanceRounds; ++round) {
    std::vector<double> totals(pulls.size());
    for (std::size_t i = 0; i < densities.size(); ++i) {
      const double count = draws[i] / dot(pulls, densities[i]);
      for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += count * densities[i][k];
    }
    for (std::size_t k = 0; k < pulls.size(); ++k) {
      const Proposal& own = proposals_[k];
      pulls[k] =
          own.draws * (own.draws + own.certainty()) / (own.draws * totals[k] + own.certainty());
    }
  }
  const std::vector<double> expected = apply_to(densities, pulls);
  const TreePrior prior(*problem_, weights);
  for (std::size_t i = 0; i < trees_.size(); ++i) {
    Member& tree = trees_[i];
    tree.log_count = std::log(tree.draws / expected[unit_of(i)]) - log_scales[unit_of(i)] -
                     (by_extension ? prior.log_prior(tree.tally) : 0);
  }
  masses_ = masses(TreePrior(*problem_, {}));
  list_holders();
}

Masses Pool::masses(const TreePrior& prior) const {
  Masses masses{.log_mass = std::vector<double>(size()),
                .spread = std::vector<double>(size()),
                .simplest = std::vector<std::uint32_t>(size()),
                .simplest_log_prior = std::vector<double>(size(), kLogZero),
                .share = std::vector<double>(trees_.size())};
  std::vector<LogSum> sums(size());
  for (std::uint32_t i = 0; i < trees_.size(); ++i) {
    const Member& tree = trees_[i];
    const double log_prior = prior.log_prior(tree.tally);
    masses.share[i] = log_prior + tree.log_count;
    sums[tree.extension].add(masses.share[i]);
    // Of trees that differ only by rounding, as reorderings do, the first in the grammar's order.
    const double gain = log_prior - masses.simplest_log_prior[tree.extension];
    if (gain > 1e-9 ||
        (gain > -1e-9 && tree.derivation < trees_[masses.simplest[tree.extension]].derivation)) {
      masses.simplest_log_prior[tree.extension] = log_prior;
      masses.simplest[tree.extension] = i;
    }
  }
  std::ranges::transform(sums, masses.log_mass.begin(), &LogSum::log);
  masses.mass = masses.log_mass;
  normalise_logs(masses.mass, kLogZero);
  masses.simplest_prior = masses.simplest_log_prior;
  normalise_logs(masses.simplest_prior, kLogZero);
  for (std::size_t i = 0; i < trees_.size(); ++i) {
    const std::uint32_t extension = trees_[i].extension;
    const double share = masses.share[i] = std::exp(masses.share[i] - masses.log_mass[extension]);
    masses.spread[extension] += share * share / trees_[i].draws;
  }
  return masses;
}

std::vector<double> Pool::scores(const PosteriorRequest& request,
                                 std::span<LabelNoise> noise) const {
  std::vector<double> scores(size());
  space_->score(request.likelihood, request.examples, extensions_, scores, noise);
  return scores;
}

bool Pool::reweight(std::span<const double> prior, const LabelOdds& odds,
                    std::span<const Observation> examples, const Component& component,
                    std::span<double> posterior) const {
  std::ranges::copy(prior, posterior.begin());
  space_->weigh(odds, examples, component, extensions_, partial_, posterior);
  return normalise(posterior);
}

void Pool::update(const LabelOdds& odds, const Observation& example, const Component& component,
                  std::span<double> posterior) const {
  constexpr double kRounding = 1e-13;
  const auto [at, log_odds] = gain_of(odds, example, component);
  const double inside = std::min(1.0, sum_where(holders(at), posterior) / component.weight);
  const double factor = std::exp(log_odds);
  const double total = factor * inside + (1 - inside);
  const double excess =
      scale_where(holders(at), factor / total, 1 / total, posterior) / component.weight;
  if (std::abs(excess - 1) > kRounding) scale_where(holders(at), 1 / excess, 1 / excess, posterior);
}

bool reweight(const Masses& masses, std::span<const double> likelihoods,
              std::span<double> posterior) {
  std::ranges::transform(masses.mass, likelihoods, posterior.begin(), std::multiplies());
  return normalise(posterior);
}

std::vector<std::vector<double>> Pool::posteriors() const {
  std::vector<std::vector<double>> posteriors;
  std::vector<double> log_mass;
  for (std::size_t k = 0; k < proposals_.size(); ++k) {
    const PosteriorRequest& request = proposals_[k].request;
    if (k == 0 || request.weights != proposals_[k - 1].request.weights) {
      log_mass = request.weights.empty() ? masses_.log_mass
                                         : masses(TreePrior(*problem_, request.weights)).log_mass;
    }
    std::vector<double>& logs = posteriors.emplace_back(scores(request));
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] += log_mass[i];
    normalise_logs(logs);
  }
  return posteriors;
}

std::vector<Derivation> Pool::best_trees(const PosteriorRequest& request, std::size_t count) const {
  const std::vector<double> fits = scores(request);
  std::vector<std::uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::uint32_t i) { return fits[i] + masses_.log_mass[i]; });
  order.resize(std::min(count, order.size()));
  return transformed(order,
                     [&](std::uint32_t i) { return trees_[masses_.simplest[i]].derivation; });
}

void normalise_logs(std::span<double> logs, double negligible) {
  if (logs.empty()) return;
  const double largest = std::ranges::max(logs);
  double total = 0;
  for (double& value : logs) {
    value = value - largest < negligible ? 0 : std::exp(value - largest);
    total += value;
  }
  for (double& value : logs) value /= total;
}

double effective_size(std::span<const double> posterior, const Masses& masses, double total) {
  // The squares of smaller ones would underflow, which is slow.
  static constexpr double kLeast = 1e-100;
  const auto term = [](double probability, double spread) {
    return std::max(probability, kLeast) * std::max(probability, kLeast) * spread;
  };
  return std::min(1e9, total * total /
                           std::transform_reduce(posterior.begin(), posterior.end(),
                                                 masses.spread.begin(), 0.0, std::plus(), term));
}

}  // namespace gramarye

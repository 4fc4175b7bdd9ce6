// Rules found once and reweighted many times. A pool gives each extension a share of the prior. The
// posterior after any examples, under any parameters or weights, is then that share times a
// likelihood.
//
// Where the prior can be summed, the shares come from that sum. Otherwise draws from several
// posteriors of one design are pooled by multiple importance sampling. Unlike a renormalised list
// of the best rules this is consistent, and its effective sample size tells when it has stopped
// being accurate.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/summed_prior.hpp"
#include "jobs/experiment/episodes.hpp"
#include "jobs/reweighting/tree_prior.hpp"
#include "semantics/extensions.hpp"

namespace gramarye {

/// What speaks against a sampled run, from the least to the worst.
enum class Doubt { none, unchecked, no_round_trip, chains_disagree, undervisited, runs_disagree };

struct RunCheck {
  Doubt doubt = Doubt::none;
  /// Whether it found the posterior afresh often enough to vouch for it whatever other runs show.
  bool thorough = true;
};

/// Weighted trees sampled from one posterior.
struct WeightedSample {
  std::vector<Derivation> trees;
  /// They sum to the number of independent draws that the run is worth.
  std::vector<double> draws;
  Estimate log_normaliser;
  RunCheck check;
};

/// The prior of each extension of a pool, under one set of weights.
struct Masses {
  /// Up to a constant.
  std::vector<double> log_mass;
  /// The same as probabilities.
  std::vector<double> mass;
  /// The variance of its estimate, relative to its square.
  std::vector<double> spread;
  /// The extension's most probable tree, and that tree's log prior.
  std::vector<std::uint32_t> simplest;
  std::vector<double> simplest_log_prior;
  /// Those priors, scaled to sum to one.
  std::vector<double> simplest_prior;
  /// Each tree's share of its extension.
  std::vector<double> share;
};

class Pool {
 public:
  struct Member {
    Derivation derivation;
    ProductionTally tally;
    std::uint32_t extension = 0;
    double draws = 0;
    /// The log of how many trees like it it stands for.
    double log_count = 0;
  };

  struct Proposal {
    PosteriorRequest request;
    double draws = 0;
    Estimate log_normaliser;
    RunCheck check;
    /// The extension and the draws of each of its trees.
    std::vector<std::pair<std::uint32_t, float>> drawn;

    /// How many draws the engine's own estimate of the normaliser is worth.
    [[nodiscard]] double certainty() const { return std::pow(log_normaliser.mcse, -2); }
  };

  /// Both must outlive it.
  Pool(const Problem& problem, const Objects& objects)
      : problem_(&problem),
        space_(std::make_shared<ExtensionSpace>(problem.grammar, *problem.registry, objects,
                                                problem.labels.values)) {}

  /// Fills an empty pool for good.
  void fill(const SummedPrior& prior);
  /// A sample with one tree for each extension, as `keep_simplest_trees` would leave it.
  [[nodiscard]] WeightedSample simplified(WeightedSample sample) const;
  /// Nothing else may be called after this until `balance` has been.
  void add(const PosteriorRequest& request, const WeightedSample& sample);
  /// Lets each extension's most probable tree stand for them all, which saves much memory. The pool
  /// then serves only the grammar's own weights.
  void keep_simplest_trees();
  void balance();

  [[nodiscard]] std::size_t size() const { return index_.size(); }
  /// Whether it has every extension, from a sum, and whether that has no error at all.
  [[nodiscard]] bool summed() const { return summed_; }
  [[nodiscard]] bool exact() const { return summed_ && sum_errors_.empty(); }
  /// As SummedPrior::errors, for each extension.
  [[nodiscard]] const std::vector<std::vector<double>>& sum_errors() const { return sum_errors_; }
  [[nodiscard]] std::span<const Member> trees() const { return trees_; }
  [[nodiscard]] std::span<const Proposal> proposals() const { return proposals_; }
  /// Whether its rules give classes, and not true or false.
  [[nodiscard]] bool gives_classes() const { return space_->classes() > 0; }
  /// An object's bit in the words of `holds`; if rules give classes, that for one of them.
  [[nodiscard]] std::uint32_t place(std::uint32_t object, std::size_t label = 0) const {
    return space_->place(object, label);
  }
  [[nodiscard]] const Word* holds(std::size_t extension) const {
    return &extensions_[2 * space_->words() * extension];
  }
  /// A bit for each extension: whether it holds at this place.
  [[nodiscard]] const Word* holders(std::size_t place) const {
    return &holders_[place * words_for(size())];
  }
  [[nodiscard]] std::size_t places() const { return space_->words() * kWordBits; }

  /// Under the grammar's own weights, and under others.
  [[nodiscard]] const Masses& masses() const { return masses_; }
  [[nodiscard]] Masses masses(const TreePrior& prior) const;

  /// The log likelihood of each extension. A request's weights play no part. Unless `noise` is
  /// empty, it gets the distribution of a new label under each.
  [[nodiscard]] std::vector<double> scores(const PosteriorRequest& request,
                                           std::span<LabelNoise> noise = {}) const;
  /// Writes the posterior after some examples, given each extension's prior. That is quicker than
  /// from scores, but may underflow, and then it returns false.
  bool reweight(std::span<const double> prior, const LabelOdds& odds,
                std::span<const Observation> examples, const Component& component,
                std::span<double> posterior) const;
  /// Whether `update` serves for these odds.
  [[nodiscard]] bool can_update(const LabelOdds& odds) const {
    return odds.decay == 0 && partial_.empty();
  }
  [[nodiscard]] ExtensionSpace::Gain gain_of(const LabelOdds& odds, const Observation& example,
                                             const Component& component) const {
    return space_->gain_of(odds, example, component);
  }
  /// Brings one more example into a posterior, which sums to the component's weight. Rules that it
  /// has rounded to zero stay so, which matters only once the odds have added up to hundreds.
  void update(const LabelOdds& odds, const Observation& example, const Component& component,
              std::span<double> posterior) const;
  /// For each proposal, the probability that the whole pool gives each extension in its posterior.
  [[nodiscard]] std::vector<std::vector<double>> posteriors() const;
  /// The simplest trees of the extensions that are most probable after a request's examples.
  [[nodiscard]] std::vector<Derivation> best_trees(const PosteriorRequest& request,
                                                   std::size_t count) const;

 private:
  Pool(const Problem* problem, std::shared_ptr<const ExtensionSpace> space)
      : problem_(problem), space_(std::move(space)) {}

  /// Gives the members from `first` on their extensions.
  void evaluate_from(std::size_t first);
  void list_holders();
  [[nodiscard]] std::vector<std::vector<double>> log_densities(bool by_extension) const;

  const Problem* problem_;
  std::shared_ptr<const ExtensionSpace> space_;
  std::vector<Proposal> proposals_;
  std::vector<Member> trees_;
  std::map<Derivation, std::uint32_t> tree_index_;
  std::vector<Word> extensions_;
  /// Those that are undefined somewhere.
  std::vector<std::uint32_t> partial_;
  std::vector<Word> holders_;
  std::map<std::vector<Word>, std::uint32_t> index_;
  Masses masses_;
  bool summed_ = false;
  std::vector<std::vector<double>> sum_errors_;
};

/// As Pool::reweight, from each extension's likelihood.
bool reweight(const Masses& masses, std::span<const double> likelihoods,
              std::span<double> posterior);

inline constexpr double kNegligibleLog = -36;

/// Turns logarithms into probabilities that sum to one. Those that are further below the largest
/// than `negligible` become zero, which saves an exponential.
void normalise_logs(std::span<double> logs, double negligible = kNegligibleLog);

/// How many independent draws a posterior over a pool's extensions is worth. It is at most 10^9,
/// which is what an exact sum gives. The posterior sums to `total`.
double effective_size(std::span<const double> posterior, const Masses& masses, double total = 1);

}  // namespace gramarye

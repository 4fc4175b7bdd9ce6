// Likelihoods of outputs from an open set: lists, text or numbers that the labels need not include.
// They see a value as a sequence: a list's items, a text's characters, or a number alone.
#pragma once

#include "semantics/likelihoods/likelihood.hpp"

namespace gramarye {

/// None for an output that is undefined.
using Sequence = std::optional<std::span<const double>>;

/// The sequence of a cell whose text or list is in `strings`. It may be made in `scratch`.
Sequence sequence_of(double cell, const Type& type, const Strings& strings,
                     std::vector<double>& scratch);

/// What is known of a stochastic program's distribution on one object.
struct PartialDistribution {
  std::span<const Outcome> outcomes;
  /// The most that could yet be added to it.
  double unexplored = 0;
  const Strings* strings = nullptr;
};

/// A product over objects, so that an evaluator can give up on a rule after a few of them.
class OpenLikelihood : public Likelihood {
 public:
  /// An object that has labels.
  struct Target {
    struct Label {
      std::vector<double> items;
      double count = 0;
      /// The log probability of a guess being this label.
      double log_guess = 0;
    };
    std::uint32_t object = 0;
    std::vector<Label> labels;
    /// No output scores higher on the targets after this one.
    double later_ceiling = 0;
    /// The sum of the labels' counts.
    double count = 0;
  };

  [[nodiscard]] double score(const Outputs& outputs, double floor) const override;
  /// False if `score` is no sum over the targets after all, so that only it can be used.
  [[nodiscard]] virtual bool is_product() const { return true; }
  /// `output_of(object)` gives a Sequence. Adds its own work to `work_done`.
  template <class OutputOf>
  double score_each(const OutputOf& output_of, double floor, std::uint64_t& work_done) const {
    double total = 0;
    for (const Target& target : targets_) {
      total += score_target(target, output_of(target.object), work_done);
      if (total + target.later_ceiling < floor) return total + target.later_ceiling;
    }
    return total;
  }
  [[nodiscard]] std::span<const Target> targets() const { return targets_; }
  /// The log probability of a target's labels. If some of the distribution is unexplored, it is the
  /// highest that they could come to have.
  double score_distribution(const Target& target, const PartialDistribution& distribution,
                            std::uint64_t& work_done) const;
  /// The log probability of any label, given an output.
  [[nodiscard]] double log_chance(std::span<const double> label, const Sequence& output) const;

 protected:
  /// `values`, if not 0, is how many different labels there can be. Throws InputError if the labels
  /// have more than that, or more different items than `symbols`.
  OpenLikelihood(const LikelihoodInputs& inputs, double symbols, double values);
  /// The derived class calls this once it is ready to score.
  void find_ceilings(const std::function<double(const Target&)>& ceiling_of);
  [[nodiscard]] double score_target(const Target& target, const Sequence& output,
                                    std::uint64_t& work_done) const;
  /// Sets each label's probability. The default compares every label with every outcome.
  virtual void find_chances(const Target& target, const PartialDistribution& distribution,
                            std::span<double> chances, std::uint64_t& work_done) const;

  Type type_;

 private:
  /// The same for one label, whose probability may be too small for a double.
  double log_chance_slowly(const Target::Label& label, const PartialDistribution& distribution,
                           std::uint64_t& work_done) const;
  /// kLogZero if it is impossible.
  virtual double log_label(const Target::Label& label, const Sequence& output,
                           std::uint64_t& work_done) const = 0;
  [[nodiscard]] Target::Label make_label(std::span<const double> items) const;

  bool stochastic_;
  double symbols_;
  double values_;
  std::vector<Target> targets_;
};

/// `exact_match` for rules that give lists.
std::unique_ptr<Likelihood> match_lists(const LikelihoodInputs& inputs);

void add_open_likelihoods(Registry& registry);
void add_prefix_noise(Registry& registry);
void add_referents(Registry& registry);

}  // namespace gramarye

// What one row a trial tells of individuals, after Goodman et al. (2008): the rule that each most
// likely used (Table 7, Fig. 12), their patterns of answers (Fig. 10), and the permutation test.
#pragma once

#include "jobs/fit/group_fit.hpp"

namespace gramarye {

struct HeldRule {
  std::string formula;
  double probability = 0;
  /// The share of the responses that follow it.
  double agreement = 0;
};

/// One episode, at the block in which it has the most responses.
struct PersonRun {
  std::uint32_t episode = 0;
  /// Of the whole episode.
  std::size_t responses = 0;
  double log_likelihood = 0;
  /// How many responses that block has. A rule's agreement is a share of these.
  std::size_t judged = 0;
  /// The most probable given the responses too, and its formula with `f` for each test.
  HeldRule rule;
  std::string form;
  /// The most probable given the examples alone.
  std::vector<HeldRule> candidates;
  /// The answers to the pattern_items, A for the concept and B for the rest, and their
  /// probability; empty unless each was answered once.
  std::string pattern;
  double pattern_probability = 0;

  /// How many of the responses judged follow `rule`.
  [[nodiscard]] long agreeing() const {
    return std::lround(rule.agreement * static_cast<double>(judged));
  }
};

/// All that is found of one group.
struct GroupFindings {
  GroupFit fit;
  std::size_t sampled_runs = 0;
  std::vector<PersonRun> runs;
  std::vector<double> permuted;
};

/// The unlabelled rows of the first episode, if they are few, there are two classes, and all the
/// episodes have one design.
std::vector<Episode::Row> pattern_items(const Experiment& experiment);

/// Episodes with too few responses in any one block are left out, as is a learner who does not hold
/// one rule of the grammar's posterior.
std::vector<PersonRun> explain_runs(const FitPlan& plan, std::size_t group, const Learner& learner,
                                    const Solution& solution, const Scheduler& scheduler);

/// The best log likelihood under probability matching on a grid of the free parameters, for the
/// responses as they are and then for each shuffle of them within their episodes. The grid is fixed
/// beforehand, so the shuffles get the same freedom as the real responses.
std::vector<double> permuted_fits(const FitPlan& plan, std::size_t group, const Learner& learner,
                                  const Scheduler& scheduler);

}  // namespace gramarye

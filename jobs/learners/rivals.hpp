// The models that a grammar's learner is set against. The experiment must outlive each.
#pragma once

#include <array>

#include "jobs/learners/rule_learner.hpp"

namespace gramarye {

inline constexpr std::array<std::string_view, 5> kRivalNames = {"best_rule", "exemplar",
                                                                "prototype", "alcove", "one_rule"};

/// The rivals that --baselines names, where it may also say `all` or `none`. Throws InputError for
/// any other word.
std::vector<std::string> chosen_rivals(std::span<const std::string> words);

/// Whether a model needs a grammar's pools. The empty name is the grammar's own learner.
bool holds_rules(std::string_view name);

/// There must be `pools` if it holds rules.
std::unique_ptr<Learner> make_learner(std::string_view name, const Experiment& experiment,
                                      const std::optional<Pools>& pools,
                                      const RuleOptions& options);

/// The names of a rival's parameters, besides those of the grammar and of the noise.
std::vector<std::string> rival_parameters(std::string_view name, const Experiment& experiment);

/// The context model (Medin & Schaffer 1978) and a prototype model, each with a sensitivity to
/// every feature.
std::unique_ptr<Learner> make_exemplar_learner(const Experiment& experiment);
std::unique_ptr<Learner> make_prototype_learner(const Experiment& experiment);
std::unique_ptr<Learner> make_alcove_learner(const Experiment& experiment);
/// It revises its rule towards the posterior of `ideal`.
std::unique_ptr<Learner> make_one_rule_learner(RuleLearner ideal);

/// A model that was run elsewhere, from a table of its predictions. Throws InputError unless that
/// has one for each of the responses.
std::unique_ptr<Learner> make_outside_learner(const Experiment& experiment, const Table& table,
                                              std::span<const Answers> groups,
                                              std::vector<std::string>& notes,
                                              std::vector<std::string>& warnings);

}  // namespace gramarye

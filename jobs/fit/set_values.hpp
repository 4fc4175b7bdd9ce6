// The part of --set that is not the grammar's: the noise of responses, and the rivals' parameters,
// which are named as in `alcove.phi`.
#pragma once

#include <map>

#include "jobs/fit/search.hpp"

namespace gramarye {

class SetValues {
 public:
  /// Takes its part out of the overrides.
  explicit SetValues(Overrides& overrides);

  /// Throws InputError for a setting that none of these models has, or that `choice` has no use
  /// for. `free` are the names in --free.
  void check(const Experiment& experiment, std::span<const std::string> models, Choice choice,
             std::span<const std::string> free) const;

  /// Where the search for a learner starts. What was set is not free, unless `free` names it.
  [[nodiscard]] Solution start(const Learner& learner, std::size_t classes,
                               std::span<const std::string> free) const;

 private:
  void apply(const std::string& name, FitParameter& parameter,
             std::span<const std::string> free) const;

  std::map<std::string, std::string> values_;
  /// Of every setting, the grammar's too.
  std::vector<std::string> names_;
};

/// Splits an option's NAME=TEXT, and finds NAME among some parameters. Throws InputError if it is
/// not there.
std::pair<std::size_t, std::string> read_named(std::string_view option, const std::string& entry,
                                               std::span<const FitParameter> parameters);
/// The same, where the text is a standard deviation.
std::pair<std::size_t, double> read_spread(std::string_view option, const std::string& entry,
                                           std::span<const FitParameter> parameters);

/// What --set and --free call the parameters of these rivals.
std::vector<std::string> qualified_names(const Experiment& experiment,
                                         std::span<const std::string> models);

}  // namespace gramarye

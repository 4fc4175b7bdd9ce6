// The prior and likelihood of a run: the grammar's own statements with the user's overrides laid
// over them, so that one check serves both.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/prior_settings.hpp"
#include "grammar/load.hpp"
#include "semantics/registry.hpp"

namespace gramarye {

struct Overrides {
  std::optional<std::string> prior;
  std::optional<std::string> likelihood;
  /// Each is NAME=VALUE.
  std::vector<std::string> parameters;
  std::optional<std::uint32_t> max_nodes;
};

struct Directives {
  PriorSettings prior;
  ChosenLikelihood likelihood;
};

Directives settle_directives(const Document& document, const Registry& registry,
                             const Overrides& overrides);

}  // namespace gramarye

// Whether a posterior that is reweighted from a pool can be trusted. Its effective size takes every
// run at its word, so the runs are also checked: each by its own diagnostics, and all against each
// other. A doubtful run counts only against the posteriors that depend on it.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "core/engine.hpp"
#include "jobs/reweighting/pool.hpp"

namespace gramarye {

/// The worst that is known of some reweighted posteriors.
struct Reliability {
  double effective_size = HUGE_VAL;
  Doubt doubt = Doubt::none;

  void include(const Reliability& other);
};

Reliability worst_of(std::span<const Reliability> all);

class PoolChecks {
 public:
  explicit PoolChecks(const Pool& pool);

  /// If not, no posterior is in doubt.
  [[nodiscard]] bool has_suspects() const { return !suspects_.empty(); }
  /// Of a posterior over the pool's extensions.
  [[nodiscard]] Doubt doubt(std::span<const double> posterior) const;

 private:
  struct Suspect {
    Doubt doubt;
    /// Of each extension that has more than a slight probability.
    std::vector<std::pair<std::uint32_t, double>> posterior;
  };
  std::vector<Suspect> suspects_;
  /// The draws that each extension is expected to have from all the runs, and from the sound ones.
  std::vector<double> draws_;
  std::vector<double> sound_draws_;
};

/// By its own diagnostics.
RunCheck check_run(const Posterior& posterior);

/// Begins "not converged", and says what is in doubt in the predictions of this grammar.
std::string doubt_warning(Doubt doubt, std::string_view grammar, const RunSettings& settings);

/// What to allow more of.
std::string more_work_hint(const RunSettings& settings);

}  // namespace gramarye

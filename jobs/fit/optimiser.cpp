#include "jobs/fit/optimiser.hpp"

#include <cmath>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>

#include <nlopt.h>

namespace gramarye {
namespace {

constexpr int kMostEvaluations = 200;
constexpr int kMostAttempts = 4;

struct Attempt {
  const LocalSearch& search;
  LocalMaximum& best;
  std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimiser;
  std::optional<double> first_value;
  /// It cannot be thrown through NLopt, which is C.
  std::exception_ptr failure;

  static double evaluate(unsigned size, const double* point, double* slope, void* data) {
    Attempt& own = *static_cast<Attempt*>(data);
    double value = 0;
    try {
      value = own.search.objective({point, size}, {slope, slope != nullptr ? size : 0});
      if (!own.first_value) own.first_value = value;
      if (value > own.best.value) own.best = {{point, point + size}, value};
      if (own.search.stopped()) nlopt_force_stop(own.optimiser.get());
    } catch (...) {
      own.failure = std::current_exception();
      nlopt_force_stop(own.optimiser.get());
    }
    return value;
  }

  nlopt_result run() {
    nlopt_opt own = optimiser.get();
    if (own == nullptr) throw std::bad_alloc();
    nlopt_set_max_objective(own, evaluate, this);
    nlopt_set_lower_bounds(own, search.low.data());
    nlopt_set_upper_bounds(own, search.high.data());
    nlopt_set_ftol_abs(own, search.tolerance);
    nlopt_set_maxeval(own, kMostEvaluations);
    nlopt_set_vector_storage(own, kMostEvaluations);
    std::vector<double> point = best.point;
    double value = 0;
    const nlopt_result result = nlopt_optimize(own, point.data(), &value);
    if (failure) std::rethrow_exception(failure);
    if (result == NLOPT_OUT_OF_MEMORY) throw std::bad_alloc();
    if (result == NLOPT_INVALID_ARGS) throw std::logic_error("a search began outside its bounds");
    return result;
  }
};

}  // namespace

LocalMaximum climb_from(std::vector<double> start, const LocalSearch& search) {
  const auto size = static_cast<unsigned>(start.size());
  LocalMaximum best{std::move(start), -HUGE_VAL};
  for (int attempts = 0; attempts < kMostAttempts && !best.reached; ++attempts) {
    Attempt attempt{search, best, {nlopt_create(NLOPT_LD_LBFGS, size), nlopt_destroy}};
    const nlopt_result result = attempt.run();
    if (result == NLOPT_FORCED_STOP || !attempt.first_value) break;
    // A line search fails when the curvature that it remembers misleads it, so it starts afresh.
    // One that gains nothing even then is at the top, as far as rounding can tell.
    const bool converged = result > 0 && result != NLOPT_MAXEVAL_REACHED;
    best.reached = converged || best.value - *attempt.first_value <= search.tolerance;
  }
  return best;
}

}  // namespace gramarye

// A case is one posterior of rr_dnf, found by both methods with the code of `infer`. Results that
// name the same case share its runs.
#pragma once

#include <array>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "jobs/reproduce/reproduce.hpp"

namespace gramarye::paper {

inline constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

struct Case {
  std::string path;
  /// For --where, if the file holds several concepts.
  std::string where;
  /// For --features, if it holds other columns too.
  std::vector<std::string> features;
  int b = 1;
  bool two_category = true;
  /// Of the paper's estimator, for each category. The paper averaged five; more only lessen noise.
  std::uint32_t runs = 5;
  /// For the true posterior.
  double tolerance = 0.01;
  /// The list in formulas.csv whose probabilities are wanted, if any.
  std::string formulas;
  /// The response noise, if patterns are wanted.
  std::optional<double> eta;

  bool operator==(const Case&) const = default;
};

enum class Method { estimator, truth };
inline constexpr std::array kMethods = {Method::estimator, Method::truth};

enum class Quantity {
  prediction,  ///< of A, for each row
  error,       ///< one: the mean chance of a wrong answer on the labelled rows
  complexity,  ///< from 1 to kComplexities, the last with all above it
  feature,     ///< each one's weight
  formula,     ///< each one's probability
  pooled,      ///< the same, were the runs' lists of formulas joined before renormalising
  rank,        ///< for each formula, one more than the number found that are more probable
  pattern,     ///< indexed as a binary number in which B is 1
};
inline constexpr std::size_t kComplexities = 9;

/// By Quantity. An error that is not known is NaN.
using Findings = std::array<std::vector<Estimate>, static_cast<std::size_t>(Quantity::pattern) + 1>;

struct Solved {
  Case asked;
  /// By Method.
  std::array<Findings, kMethods.size()> findings;
  /// False if an interrupt came first.
  bool finished = true;

  [[nodiscard]] std::span<const Estimate> all(Method method, Quantity quantity) const {
    return findings[static_cast<std::size_t>(method)][static_cast<std::size_t>(quantity)];
  }
  [[nodiscard]] double value(Method method, Quantity quantity, std::size_t index = 0) const {
    return all(method, quantity)[index].value;
  }
};

std::vector<Solved> solve(std::span<const Case> cases, const ReproduceRequest& request,
                          const Monitor& monitor);

/// To be run from the project's folder.
std::string command_of(const Case& asked, Method method, const ReproduceRequest& request);

}  // namespace gramarye::paper

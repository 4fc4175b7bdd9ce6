// Means and their standard errors from batches that are close to independent: long stretches of a
// chain, or whole populations of particles.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/posterior.hpp"

namespace gramarye::core {

/// Weighted sums of every statistic, and the total of the weights.
struct BatchSums {
  double weight = 0;
  std::vector<double> sums;

  void add(const BatchSums& other);
};

std::vector<const BatchSums*> pointers_to(const std::vector<BatchSums>& batches);

/// The mean of one statistic over at least one batch with weight. Batches may differ in
/// weight. If there is only one, the error is the largest that a probability can have.
Estimate batch_mean(std::span<const BatchSums* const> batches, std::size_t statistic);

/// Allows for events too rare to have been seen, which leave no trace in the spread of batches:
/// nothing is known to better than about one part in the effective sample size.
Estimate allow_for_unseen(Estimate estimate, double effective_size);

/// The standard error of an estimate, from its values with each batch left out in turn.
double jackknife_error(std::span<const double> left_out);

}  // namespace gramarye::core

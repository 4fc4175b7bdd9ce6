// Sums and products of numbers too small or too large for a double.
#pragma once

#include <cmath>
#include <limits>

namespace gramarye {

inline constexpr double kLogZero = -std::numeric_limits<double>::infinity();

/// Unlike std::lgamma, it is safe on any thread.
inline double log_gamma(double value) {
  int sign = 0;
  return lgamma_r(value, &sign);
}

/// A sum of terms given by their logarithms.
class LogSum {
 public:
  void add(double log_term) {
    if (log_term > largest_) {
      sum_ = sum_ * std::exp(largest_ - log_term) + 1;
      largest_ = log_term;
    } else if (log_term > kLogZero) {
      sum_ += std::exp(log_term - largest_);
    }
  }
  [[nodiscard]] double log() const { return largest_ + std::log(sum_); }

 private:
  double largest_ = kLogZero;
  double sum_ = 0;
};

/// A product that takes a logarithm only when it nears the end of the range.
class LogProduct {
 public:
  void times(double factor) {
    if (product_ < 1e-20 || product_ > 1e20) {
      log_ += std::log(product_);
      product_ = 1;
    }
    product_ *= factor;
  }
  [[nodiscard]] double log() const { return log_ + std::log(product_); }
  /// An upper bound on log() if no factor exceeded one. It takes no logarithm.
  [[nodiscard]] double upper_bound() const { return log_; }

 private:
  double product_ = 1;
  double log_ = 0;
};

}  // namespace gramarye

// A number that a model of people has, and the scale on which people differ in it.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace gramarye {

/// How many standard deviations a 95% interval reaches.
inline constexpr double kNormalInterval = 1.959964;

/// Maps the values that a parameter can have onto the whole line: by a log if they have one limit,
/// and by a logit if they have two. A population is normal there.
struct Scale {
  double lower = 0;
  double upper = HUGE_VAL;

  [[nodiscard]] double position(double value) const;
  [[nodiscard]] double value(double position) const;
  /// "log", "logit" or "linear".
  [[nodiscard]] std::string_view name() const;
};

struct FitParameter {
  std::string name;
  double value = 0;
  /// The range that is searched.
  double least = 0;
  double most = 1;
  bool free = false;
  Scale scale;
  /// The ends of its 95% interval, once they are known.
  std::optional<double> low;
  std::optional<double> high;
  /// How far the value would vary with the seed.
  std::optional<double> mcse;
};

}  // namespace gramarye

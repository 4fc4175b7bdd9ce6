#include "jobs/learners/parameter.hpp"

namespace gramarye {

double Scale::position(double value) const {
  if (std::isinf(lower) && std::isinf(upper)) return value;
  return (std::isinf(lower) ? 0 : std::log(value - lower)) -
         (std::isinf(upper) ? 0 : std::log(upper - value));
}

double Scale::value(double position) const {
  if (std::isinf(lower)) return std::isinf(upper) ? position : upper - std::exp(-position);
  if (std::isinf(upper)) return lower + std::exp(position);
  return lower + (upper - lower) / (1 + std::exp(-position));
}

std::string_view Scale::name() const {
  if (std::isinf(lower) != std::isinf(upper)) return "log";
  return std::isinf(lower) ? "linear" : "logit";
}

}  // namespace gramarye

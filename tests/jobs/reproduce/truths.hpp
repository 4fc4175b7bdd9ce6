// The reference posteriors, which come from no tree sampler.
#pragma once

#include <fstream>

#include "program.hpp"

namespace gramarye::test {

/// Of rr_dnf, with A as the concept.
inline Json reference(const std::string& data, int b) {
  std::ifstream file(source_file("tests/samples/posteriors.json"));
  for (const Json& truth : Json::parse(file)) {
    if (truth["grammar"] == "rr_dnf" && truth["data"] == data + ".csv" && truth["b"] == b) {
      return truth;
    }
  }
  throw std::runtime_error("no reference for " + data);
}

/// On the training rows, whose ids begin with their category.
inline double mean_error(const Json& truth) {
  double sum = 0;
  double rows = 0;
  for (const auto& [id, probability] : truth["predictions"].items()) {
    if (id[0] == 'T') continue;
    sum += id[0] == 'A' ? 1 - probability.get<double>() : probability.get<double>();
    ++rows;
  }
  return sum / rows;
}

/// Four standard errors, and what the size limit may move a reference by.
inline bool agrees(double value, double mcse, double truth) {
  return std::abs(value - truth) <= 4 * mcse + 0.002;
}

}  // namespace gramarye::test

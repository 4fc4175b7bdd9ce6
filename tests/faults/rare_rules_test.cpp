// A rule that the prior almost never draws gets its true share of the posterior, or the run warns.
#include <cmath>

#include "inputs.hpp"

namespace gramarye::test {
namespace {

/// A row on which only the first feature is 1, a row of zeros, and the first again with no label.
/// Just one rule of conjunction.gram fits them: the one that tests that feature 27 times.
std::string one_feature_table(int features) {
  std::string header = "f0,";
  std::string zeros;
  for (int feature = 1; feature < features; ++feature) {
    header += "f" + std::to_string(feature) + ",";
    zeros += "0,";
  }
  return header + "label\n1," + zeros + "1\n0," + zeros + "0\n1," + zeros + "\n";
}

/// That rule's prior, by Eq. 7 of the paper.
double log_prior(int features) {
  return std::lgamma(28) + std::lgamma(features) - std::lgamma(features + 27);
}

double posterior(int features, int b) { return 1 / (1 + std::exp(-b - log_prior(features))); }

Words problem(int b) {
  return {input("sampling/conjunction.gram"), "-", "--set", "b=" + std::to_string(b)};
}

TEST_CASE("the collapsed engine finds a rule that needs extreme probabilities") {
  const Json result = run_json(Words{"infer"} + problem(43) + Words{"--engine", "collapsed"},
                               one_feature_table(40));
  CHECK(result["converged"] == true);
  CHECK(std::abs(probabilities(result).back() - posterior(40, 43)) < 0.02);
  const double evidence = log_prior(40) - std::log(posterior(40, 43));
  CHECK(std::abs(result["log_evidence"]["value"].get<double>() - evidence) < 0.05);
}

TEST_CASE("a sampler that misses such a rule says that it has not converged") {
  for (const char* engine : {"tempering", "smc"}) {
    INFO(std::string(engine));
    const Json result =
        run_json(Words{"infer"} + problem(43) + Words{"--engine", engine, "--budget", "0.02"},
                 one_feature_table(40));
    const bool right = std::abs(probabilities(result).back() - posterior(40, 43)) < 0.02;
    CHECK((right || result["converged"] == false));
  }
}

TEST_CASE("so does a curve") {
  const Json result = run_json(Words{"curve"} + problem(25) + Words{"--whole", "--budget", "0.2"},
                               one_feature_table(16));
  const double found = result["curves"][0]["points"][0]["predictions"].back()["probability"];
  CHECK((std::abs(found - posterior(16, 25)) < 0.02 || result["converged"] == false));
}

TEST_CASE("a curve is right where most of the prior lies beyond the size limit") {
  const Words words{input("sampling/long.gram"), "-"};
  const std::string table = "a,b,label\n1,0,1\n";
  // With b = 0 this is the prior, and this engine meets the limit exactly.
  const Json truth =
      run_json(Words{"infer"} + words + Words{"--engine", "collapsed", "--set", "b=0"}, table);
  const Json curve = run_json(Words{"curve"} + words, table);
  const double found = probabilities(curve["trials"][0]).back();
  CHECK(std::abs(found - probabilities(truth).back()) < 0.01);
}

}  // namespace
}  // namespace gramarye::test

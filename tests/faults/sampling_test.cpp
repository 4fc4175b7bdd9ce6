// A run is right within its error bars, or says that it has not converged and why.
#include <cmath>

#include "inputs.hpp"

using namespace gramarye::test;

namespace {

/// Two rules, over the `a` and the `b` columns, fit equally well, and no small change leads from
/// one to the other. They disagree on the last row, whose probability is 0.5 by symmetry.
Words on_mirror(const char* command) {
  return {command, "rr_dnf", input("sampling/mirror3.csv"), "--prior", "fixed", "--set", "b=3"};
}

/// Small enough for the exact engine, and easy for every sampler.
Words on_five_four(const char* command) {
  return {command,   "rr_dnf", source_file("examples/medin_schaffer_1978.csv"), "--max-nodes", "20",
          "--prior", "fixed"};
}

void check_against_exact(const Json& result) {
  static const std::vector<double> truth =
      probabilities(run_json(on_five_four("infer") + Words{"--engine", "exact"}));
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const Json& found = result["predictions"][row];
    CHECK(std::abs(found["probability"].get<double>() - truth[row]) <
          4 * found["mcse"].get<double>());
  }
}

}  // namespace

TEST_CASE("no sampler calls a lopsided answer on two equal rules converged") {
  for (const char* engine : {"tempering", "mcmc", "smc"}) {
    for (const char* seed : {"1", "2", "3"}) {
      INFO(std::string(engine), ", seed ", std::string(seed));
      const Json result =
          run_json(on_mirror("infer") + Words{"--engine", engine, "--seed", seed, "--steps",
                                              "60000", "--tolerance", "0.1"});
      if (result["converged"] == true) {
        const Json& last = result["predictions"].back();
        CHECK(std::abs(last["probability"].get<double>() - 0.5) < 4 * last["mcse"].get<double>());
      } else {
        CHECK((warns(result, "cannot be trusted") || warns(result, "no round trip")));
      }
    }
  }
}

TEST_CASE("particles that find a parity rule late or seldom have not converged") {
  for (const char* command : {"infer", "curve"}) {
    Words words{command,
                input("sampling/xor.gram"),
                input("sampling/xor12_9.csv"),
                "--budget",
                "0.02",
                "--tolerance",
                "0.1"};
    // With --steps a curve is sampled, though it could be summed.
    const Json result = run_json(
        words + (words[0] == "infer" ? Words{"--engine", "smc"} : Words{"--steps", "2000000"}));
    INFO(words[0], result["warnings"].dump());
    CHECK(result["converged"] == false);
    CHECK(warns(result, "cannot be trusted"));
  }
}

TEST_CASE("a run too short for its diagnostics does not pass them") {
  for (const char* engine : {"tempering", "mcmc", "smc"}) {
    INFO(std::string(engine));
    // No standard error can exceed this tolerance.
    const Json result = run_json(on_five_four("infer") +
                                 Words{"--engine", engine, "--tolerance", "1", "--steps", "1"});
    CHECK(result["diagnostics"]["rhat"].is_null());
    CHECK(result["diagnostics"]["chains_agree"] == false);
    CHECK(result["diagnostics"]["evidence_reliable"] == false);
    CHECK(result["converged"] == false);
    CHECK(warns(result, "could not be checked"));
  }
  const Json curve = run_json(on_five_four("curve") + Words{"--steps", "1", "--tolerance", "1"});
  CHECK(curve["converged"] == false);
  CHECK(warns(curve, "could not be checked"));
}

TEST_CASE("chains with one start are trusted only if fresh rules keep arriving from the prior") {
  for (const Words& start : {Words{"--chains", "1"}, Words{"--start", "x.f1 == 0"}}) {
    INFO(start[0]);
    const Words words = on_five_four("infer") + start + Words{"--tolerance", "0.01", "--engine"};
    const Json plain = run_json(words + Words{"mcmc"});
    CHECK(plain["converged"] == false);
    CHECK(plain["stop"] == "tolerance");
    CHECK(warns(plain, "leave out " + start[0]));

    const Json tempered = run_json(words + Words{"tempering"});
    CHECK(tempered["converged"] == true);
    check_against_exact(tempered);
  }
}

TEST_CASE("sound runs raise no alarm") {
  for (const char* engine : {"tempering", "mcmc", "smc"}) {
    for (const char* seed : {"1", "2", "3"}) {
      INFO(std::string(engine), ", seed ", std::string(seed));
      const Json result = run_json(
          on_five_four("infer") + Words{"--engine", engine, "--seed", seed, "--tolerance", "0.01"});
      CHECK(result["converged"] == true);
      CHECK_FALSE(warns(result, "cannot be trusted"));
      check_against_exact(result);
    }
  }
}

TEST_CASE("a curve says when the size limit shapes it") {
  const Words words{"curve", "rr_dnf", source_file("examples/medin_schaffer_1978.csv"),
                    "--tolerance", "0.02"};
  CHECK(run_json(words)["warnings"].empty());
  CHECK(warns(run_json(words + Words{"--max-nodes", "10"}), "the size limit shapes"));
}

TEST_CASE("an exact sum that runs out of time blames the time, not the data") {
  // Parity can be learnt without error, though not by a rule that a chain is likely to start from.
  const Words words{"infer",
                    input("sampling/xor.gram"),
                    input("sampling/xor12_9.csv"),
                    "--set",
                    "b=inf",
                    "--max-nodes",
                    "18",
                    "--engine"};
  CHECK(run_json(words + Words{"exact"})["rules"][0]["errors"] == 0);
  for (const char* engine : {"exact", "auto"}) {
    const Json result = run_json(words + Words{engine, "--time-limit", "0.001"});
    CHECK(result["converged"] == false);
    CHECK(result["stop"] == "time_limit");
    CHECK(result["warnings"].size() == 1);
    CHECK(warns(result, "the time limit was reached before the exact sum was complete"));
  }
}

TEST_CASE("a curve predicts each label with the noise learnt so far") {
  const Scratch scratch;
  const Json result = run_json(
      {"curve", scratch.write("g.gram", "likelihood outlier(b = unknown); S -> x.a == 1;"), "-"},
      "a,label\n1,1\n1,0\n1,1\n");
  const std::vector<double> expected{9.0 / 10, 10.0 / 11, 10.0 / 12};
  for (std::size_t trial = 0; trial < expected.size(); ++trial) {
    CHECK(result["trials"][trial]["predictions"][0]["label_probability"].get<double>() ==
          doctest::Approx(expected[trial]));
  }
}

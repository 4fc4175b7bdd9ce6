// The jobs that reweight pooled rules: their verdicts and errors, their time, and their memory.
#include <chrono>
#include <thread>

#include "conjunctions.hpp"

namespace gramarye::test {
namespace {

TEST_CASE("curves and fits find a parity rule") {
  const std::string grammar = input("sampling/xor.gram");
  const Json curve = run_json({"curve", grammar, input("sampling/xor12_9.csv"), "--whole"});
  CHECK(curve["converged"] == true);
  CHECK(curve["curves"][0]["points"][0]["error"] < 0.001);
  const Json fit =
      run_json({"fit", grammar, input("sampling/xorfit.csv"), "--fixed", "--set", "eta=0.1"});
  CHECK(fit["converged"] == true);
  CHECK(std::abs(fit["total"]["log_likelihood"].get<double>() + 7.38) < 0.02);
}

TEST_CASE("a search that shuns the values at which chains got stuck has not converged") {
  const Json fit = run_json({"fit", input("sampling/xor.gram"), input("sampling/xorfit.csv")});
  CHECK((fit["converged"] == false || fit["total"]["log_likelihood"] > -1));
}

TEST_CASE("the evidence counts a parity rule, or comes with a warning") {
  for (int seed = 1; seed <= 2; ++seed) {
    const Json result = run_json({"compare", input("sampling/xor.gram"),
                                  input("sampling/xorfit.csv"), "--baselines", "none", "--fixed",
                                  "--budget", "0.5", "--seed", std::to_string(seed)});
    const Json& evidence = result["models"][0]["log_evidence"];
    CHECK((warns(result, "the evidence of") ||
           std::abs(evidence["value"].get<double>() + 18.08) < 0.3));
  }
}

TEST_CASE("the best rule is as doubtful as the pool that it comes from") {
  const Json result = run_json({"compare", "rr_dnf", input("fitting/complete.csv"), "--concept",
                                "learner", "--baselines", "best_rule", "--steps", "4"});
  CHECK(result["converged"] == false);
  CHECK(result["models"][1]["converged"] == false);
  CHECK(result["models"][1]["mcse"].is_null());
}

TEST_CASE("runs too short to be checked are not taken on trust") {
  for (const std::string command : {"fit", "compare", "curve", "simulate"}) {
    const Json result = run_json({command, "rr_dnf", input("fitting/se_trials.csv"), "--concept",
                                  "subj", "--where", "concept=0", "--steps", "4"});
    CHECK_MESSAGE(warns(result, "not converged"), command);
  }
}

TEST_CASE("a fit's Monte Carlo errors cover its distance from the exact fit") {
  std::mt19937 random(1);
  const ByObject yes = draw_counts(choices(beliefs(kLabels, 1), 0.1), 100, random);
  const std::string table = kHeader + rows("1", kLabels, yes, 100);
  std::vector<double> top = {1, 0.1};
  const double peak = climb(top, [&](const std::vector<double>& at) {
    return log_likelihood(choices(beliefs(kLabels, at[0]), at[1]), yes, 100);
  });
  constexpr int kSeeds = 12;
  std::array<double, 3> errors{};
  std::array<double, 3> stated{};
  for (int seed = 1; seed <= kSeeds; ++seed) {
    // With --steps the rules are sampled, though they could be summed.
    const Json result = run_json(Words{"fit", input("fitting/two.gram"), "-", "--steps", "3000",
                                       "--tolerance", "0.03", "--seed", std::to_string(seed)} +
                                     kCounts,
                                 table);
    CHECK_MESSAGE(result["converged"] == true, result["warnings"].dump());
    const Json& fit = result["fits"][0];
    const auto add = [&](std::size_t i, double error, const Json& mcse) {
      errors.at(i) += error * error;
      stated.at(i) += std::pow(mcse.get<double>(), 2);
    };
    add(0, value(fit, "b") - top[0], parameter(fit, "b")["mcse"]);
    add(1, value(fit, "eta") - top[1], parameter(fit, "eta")["mcse"]);
    add(2, fit["log_likelihood"].get<double>() - peak, fit["mcse"]);
  }
  for (std::size_t i = 0; i < errors.size(); ++i) CHECK(errors.at(i) < 2 * stated.at(i));
}

TEST_CASE("with endlessly many rules, a fit's Monte Carlo errors are its spread over seeds") {
  std::mt19937 random(1);
  const std::string table =
      kHeader +
      rows("1", kLabels, draw_counts(choices(beliefs(kLabels, 1), 0.1), 100, random), 100);
  constexpr int kSeeds = 12;
  std::array<std::array<double, 3>, 2> sums{};
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const Json fit = run_json(Words{"fit", "rr_dnf", "-", "--steps", "10000", "--tolerance", "0.03",
                                    "--seed", std::to_string(seed)} +
                                  kCounts,
                              table)["fits"][0];
    const auto add = [&](std::size_t i, double estimate, double mcse) {
      sums.at(i)[0] += estimate / kSeeds;
      sums.at(i)[1] += estimate * estimate / kSeeds;
      sums.at(i)[2] += mcse * mcse / kSeeds;
    };
    add(0, value(fit, "b"), parameter(fit, "b")["mcse"]);
    add(1, fit["log_likelihood"], fit["mcse"]);
  }
  for (const auto& [mean, square, stated] : sums) {
    const double ratio = std::sqrt((square - mean * mean) / stated);
    CHECK((ratio > 0.25 && ratio < 1.6));
  }
}

TEST_CASE("a family of curves gives the chance of each new label") {
  const Json points = run_json({"curve", input("fitting/two.gram"), "-", "--whole", "--sweep",
                                "b=0.5,2", "--features", "f1,f2,f3,f4"},
                               kHeader + rows("1", kLabels, {}, 1))["curves"];
  for (const Json& curve : points) {
    const double b = curve["parameters"]["b"];
    const ByObject truth = choices(beliefs(kLabels, b), 1 / (1 + std::exp(b)));
    for (int x = 0; x < kObjects; ++x) {
      CHECK(curve["points"][0]["predictions"][x]["label_probability"] == doctest::Approx(truth[x]));
    }
  }
}

TEST_CASE("one person's fit on few objects is the same for every seed, and agrees with sampling") {
  const Words words{"fit", "rr_dnf", input("sampling/seed.csv"), "--concept", "task", "--online"};
  const Json summed = run_json(words);
  CHECK(summed["samples"] == 0);
  CHECK(summed["converged"] == true);
  CHECK(summed["fits"] == run_json(words + Words{"--seed", "2"})["fits"]);
  CHECK(summed["total"]["mcse"] > 0);
  CHECK(summed["total"]["mcse"] < 0.05);
  // The parity task is beyond a short run of the sampler.
  const Words fixed =
      words + Words{"--fixed", "--set", "b=2", "--set", "eta=0.1", "--where", "task=xor"};
  const Json sampled = run_json(fixed + Words{"--steps", "30000"})["total"];
  const double exact = run_json(fixed)["total"]["log_likelihood"];
  CHECK(std::abs(sampled["log_likelihood"].get<double>() - exact) <
        4 * sampled["mcse"].get<double>());
}

/// One learner's trials on many distinct objects, which make every pass over them slow.
std::string long_session(int trials) {
  std::mt19937 random(2);
  std::string table = "a,b,c,d,e,f,g,h,i,j,k,l,label,response\n";
  for (int trial = 0; trial < trials; ++trial) {
    const auto bits = random();
    for (int i = 0; i < 12; ++i) table += (bits >> i & 1U) != 0 ? "1," : "0,";
    const bool label = (bits & 3U) == 3 || (bits >> 12U) % 10 == 0;
    table += std::string(label ? "1," : "0,") + (label != ((bits >> 20U) % 5 == 0) ? "1\n" : "0\n");
  }
  return table;
}

// Each of these would take minutes. The cap on processor time is what fails one that does not stop.
TEST_CASE("fits, comparisons, folds and sweeps stop at the time limit, and say so") {
  const std::string table = long_session(300);
  for (const Words& job :
       {Words{"fit", "--online", "--folds", "5"}, Words{"compare", "--online"},
        Words{"fit", "--by", "k,l"}, Words{"curve", "--ignore", "response", "--sweep", "b=1..3"}}) {
    const Program program(Words{job[0], "rr_dnf", "-", "--time-limit", "0.5", "--budget", "1000",
                                "--tolerance", "1e-4", "--threads", "1", "--json"} +
                              Words(job.begin() + 1, job.end()),
                          table);
    program.cap(RLIMIT_CPU, 20);
    const Finished finished = program.wait();
    REQUIRE_MESSAGE(finished.status == 0, job[0], finished.err);
    CHECK_MESSAGE(contains(finished.err, "--time-limit"), job[0]);
  }
}

TEST_CASE("Ctrl-C ends a long pass over the trials, in the grammar's fit and in a baseline's") {
  const std::string table = long_session(10'000);
  for (const Words& job : {Words{"fit", "rr_dnf"}, Words{"compare", input("fitting/one.gram")}}) {
    const Program program(job + Words{"-", "--online", "--steps", "200", "--threads", "1"}, table);
    program.cap(RLIMIT_CPU, 20);
    std::this_thread::sleep_for(std::chrono::seconds(1));
    program.interrupt();
    const Finished finished = program.wait();
    CHECK(finished.status == -SIGINT);
    CHECK(contains(finished.err, "interrupted"));
  }
}

TEST_CASE("simulate holds neither its trials nor every concept's rules") {
  const Scratch scratch;
  const std::string trials = scratch.write("trials.csv", "");
  const Program program({"simulate", "rr_dnf", "--random", "30", "--learners", "100", "--steps",
                         "1500", "--tolerance", "0.03", "--threads", "1"},
                        "", trials);
  rusage usage{};
  int status = 0;
  wait4(program.process(), &status, 0, &usage);
  CHECK(status == 0);
  CHECK(std::ranges::count(scratch.read("trials.csv"), '\n') == 30 * 128 * 100 + 1);
  CHECK(usage.ru_maxrss < 50'000);
}

}  // namespace
}  // namespace gramarye::test

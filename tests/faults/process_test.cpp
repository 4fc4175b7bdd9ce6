// The program as a process: interrupted, killed, launched by a scheduler, and feeding a pipe.
#include <algorithm>
#include <map>

#include <sched.h>
#include <sys/stat.h>

#include "inputs.hpp"

namespace gramarye::test {
namespace {

namespace fs = std::filesystem;

const std::string kTable = source_file("examples/medin_schaffer_1978.csv");
const Words kQuick = {"infer", "rr_dnf", kTable, "--max-nodes", "4"};
const Words kEndless = {"infer", "rr_dnf", kTable, "--steps", "1e11", "--threads", "1"};

Program in_shell(const std::string& script, const Words& words) {
  return Program(words, "", "", {"/bin/sh", "-c", script, "sh"});
}

std::string make_fifo(const Scratch& scratch) {
  REQUIRE(mkfifo(scratch.path("fifo").c_str(), 0600) == 0);
  return scratch.path("fifo");
}

TEST_CASE("after Ctrl-C the program dies of it, even if an output then fails") {
  const Program program(kEndless + Words{"--csv", "patterns=-"});
  program.interrupt();
  const Finished finished = program.wait();
  CHECK(contains(finished.out, "Best rules"));
  CHECK(contains(finished.err, "no table `patterns`"));
  CHECK(finished.status == -SIGINT);
}

TEST_CASE("a Ctrl-C that was ignored on entry stays ignored") {
  const Scratch scratch;
  const std::string fifo = make_fifo(scratch);
  const Program program = in_shell(
      "trap '' INT; exec \"$@\"",
      {"sample", "rr_dnf", kTable, "-n", "30000", "--max-nodes", "9", "--csv", "draws=" + fifo});
  // The table is longer than a pipe holds, so the run is under way until it has been read.
  std::ifstream table(fifo);
  int lines = 0;
  for (std::string line; std::getline(table, line); ++lines) {
    if (lines == 0) kill(program.process(), SIGINT);
  }
  CHECK(lines == 30'001);
  CHECK(program.wait().status == 0);
}

TEST_CASE("one Ctrl-C ends a finished run that is stuck on an output, and loses no work") {
  const Scratch scratch;
  const Words words = kQuick + Words{"--out", scratch.path("run")};
  const Program program(words + Words{"--report", make_fifo(scratch)});
  while (!fs::exists(scratch.path("run"))) usleep(2000);
  kill(program.process(), SIGINT);
  CHECK(program.wait().status == -SIGINT);
  CHECK(contains(run(words).err, "resuming from"));
}

TEST_CASE("tasks of srun that cannot reach each other stop, and a single task runs") {
  const auto under = [](const std::string& variables) {
    return in_shell("exec env -i " + variables + " \"$@\"", kQuick).wait();
  };
  for (const char* task : {"0", "1"}) {
    const Finished finished =
        under(std::string("SLURM_NTASKS=2 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=") + task);
    CHECK(finished.status == 2);
    CHECK(contains(finished.err, "--mpi=pmix"));
    CHECK(finished.out.empty());
  }
  // A batch script; one task; a terminal; a job for each task; and `mpirun -n 1` within a step.
  for (const char* variables :
       {"SLURM_NTASKS=4 SLURM_PROCID=0", "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0",
        "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_PTY_PORT=40000",
        "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3 GRAMARYE_NO_MPI=1",
        "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1"}) {
    CHECK_MESSAGE(under(variables).status == 0, variables);
  }
}

TEST_CASE("there is a thread for each core that the process may use") {
  cpu_set_t usual{};
  sched_getaffinity(0, sizeof usual, &usual);
  CHECK(run_json(kQuick)["timing"]["threads"] == CPU_COUNT(&usual));
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  const Program confined(kQuick + Words{"--json"});
  sched_setaffinity(0, sizeof usual, &usual);
  CHECK(Json::parse(confined.wait().out)["timing"]["threads"] == 1);
}

/// A checkpoint's text in two parts: what describes the run, and the whole records of its work.
struct Checkpoint {
  std::string run;
  std::string work;

  explicit Checkpoint(const std::string& text) {
    std::size_t at = text.find('\n') + 1;
    run = text.substr(0, at);
    for (std::size_t body = 0; (body = text.find('\n', at) + 1) > 0;) {
      const std::size_t end = body + std::stoul(text.substr(at, 20)) + 1;
      if (end > text.size()) break;
      (text[body] == '/' ? work : run) += text.substr(at, end - at);
      at = end;
    }
  }
};

Checkpoint kill_midway(const Words& words) {
  const Scratch scratch;
  // Nothing reads the FIFO, so however late the kill comes, the run has not ended.
  const Program program(words + Words{"--checkpoint", scratch.path("kept"), "--checkpoint-every",
                                      "0", "--out", make_fifo(scratch)});
  for (int waited = 0; Checkpoint(scratch.read("kept")).work.empty() && waited < 30'000; ++waited) {
    usleep(2000);
  }
  kill(program.process(), SIGKILL);
  REQUIRE(program.wait().status == -SIGKILL);
  return Checkpoint(scratch.read("kept"));
}

Json findings(const Words& words) {
  Json result = run_json(words);
  result.erase("timing");
  return result;
}

TEST_CASE("a killed curve, fit or comparison goes on from its checkpoint to the same result") {
  const Scratch scratch;
  const Words brief = {"--steps", "3000", "--max-nodes", "30", "--threads", "1"};
  const std::string trials = scratch.write(
      "trials.csv", run(Words{"simulate", "rr_dnf", "--random", "3", "--dimensions", "4",
                              "--positives", "3", "--negatives", "3", "--learners", "1"} +
                        brief)
                        .out);
  const Words study = {trials, "--concept", "concept", "--features", "f1,f2,f3,f4"};
  for (const Words& job :
       {Words{"curve", "rr_dnf", kTable, "--tolerance", "0.005", "--max-nodes", "30", "--threads",
              "1"},
        Words{"curve", "rr_dnf"} + study + Words{"--blocks", "2"} + brief,
        Words{"fit", "rr_dnf"} + study + brief,
        Words{"compare", "rr_dnf", "cnf"} + study + Words{"--baselines", "none"} + brief}) {
    INFO(job[0], " ", job[2]);
    const Json unbroken = findings(job);
    const Checkpoint killed = kill_midway(job);
    const Words resume = job + Words{"--checkpoint", scratch.path("kept")};
    scratch.write("kept", killed.run + killed.work);
    CHECK(findings(resume) == unbroken);
    CHECK_FALSE(fs::exists(scratch.path("kept")));
    // A run that started afresh would pass that check too. It would not notice this change.
    scratch.write("kept", killed.run + kill_midway(job + Words{"--seed", "2"}).work);
    CHECK(findings(resume) != unbroken);
  }
}

TEST_CASE("sample draws each formula as often as its prior says, alike in every form") {
  const Scratch scratch;
  const Words sample = {"sample", scratch.write("g.gram", "prior fixed; S -> true @ 3 | not S;"),
                        kTable, "-n", "4000"};
  const Finished both = run(sample + Words{"--csv", "draws=" + scratch.path("draws")});
  std::string text;
  std::map<int, double> shares;
  const Json draws = run_json(sample).at("draws");
  for (const Json& draw : draws) {
    text += draw["formula"].get<std::string>() + '\n';
    shares[draw["nodes"]] += 1.0 / 4000;
  }
  for (const auto& [nodes, prior] : {std::pair(1, 0.75), {2, 0.1875}, {3, 0.046875}}) {
    CHECK(std::abs(shares[nodes] - prior) < 4 * std::sqrt(prior * (1 - prior) / 4000));
  }
  CHECK(both.out == text);
  const std::string document = run(sample + Words{"--json"}).out;
  CHECK(scratch.read("draws") == run({"export", "-", "--csv", "draws=-"}, document).out);
  CHECK(run(sample + Words{"--csv", "draws=/dev/stdout"}).out == text + scratch.read("draws"));
}

TEST_CASE("a seed gives the formulas that it always has") {
  CHECK(run({"sample", "rr_dnf", kTable, "-n", "3", "--seed", "4", "--max-nodes", "12"}).out ==
        "x.f2 == 1\nx.f2 == 0 or x.f2 == 0\nx.f4 == 1\n");
}

TEST_CASE("sample writes as it draws, and stops when its reader or its user has had enough") {
  const Words endless = {"sample", "rr_dnf", kTable, "-n", "1e9", "--max-nodes", "30"};
  for (const Words& form : {Words{}, {"--json"}, {"--csv", "draws=-"}}) {
    const Finished piped =
        in_shell("{ \"$@\"; echo \"status $?\" >&2; } | head -n 9", endless + form).wait();
    CHECK(std::ranges::count(piped.out, '\n') == 9);
    CHECK(piped.err == "status 1\n");
  }
  const Scratch scratch;
  const Program program(endless + Words{"--json", "--csv", "draws=" + scratch.write("t", "old")});
  program.interrupt();
  const Finished finished = program.wait();
  CHECK(finished.status == -SIGINT);
  const Json result = Json::parse(finished.out);
  CHECK(warns(result, "interrupted after " + std::to_string(result["draws"].size()) + " of"));
  CHECK(warns(result, "t.partial"));
  CHECK(scratch.read("t") == "old");
  CHECK(std::ranges::count(scratch.read("t.partial"), '\n') == std::ssize(result["draws"]) + 1);
}

}  // namespace
}  // namespace gramarye::test

// The program as a user meets it: killed and run again, alone and under mpirun.
#include <algorithm>
#include <functional>

#include "frontends/cluster/journal.hpp"
#include "program.hpp"

namespace gramarye::test {
namespace {

namespace fs = std::filesystem;

const std::string kTable = source_file("examples/medin_schaffer_1978.csv");
const Words kInfer{"infer", "rr_dnf", kTable, "--json", "--steps", "6000", "--max-nodes", "30"};
/// Nine pieces, of a few hundredths of a second each.
const Words kFolds = kInfer + Words{"--folds", "8", "--threads", "1"};

/// All of a result that must be the same however it was run.
Json findings(const Finished& finished) {
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  Json result = Json::parse(finished.out);
  result.erase("timing");
  result["settings"].erase("threads");
  return result;
}

void await_record(const std::string& path, const std::string& key) {
  for (int waited = 0; !read_journal(path).contains(key); ++waited) {
    REQUIRE_MESSAGE(waited < 30'000, "no record ", key);
    usleep(2000);
  }
}

/// After a run of kFolds was killed. To show that finished folds are not computed again, they are
/// then changed in the checkpoint to ones that gave nothing, and must be missing from the result.
void check_folds_resume(const std::string& path, const std::function<Finished()>& again) {
  JournalRecords records = read_journal(path);
  const Finished resumed = again();
  CHECK(contains(resumed.err, "resuming from"));
  CHECK(findings(resumed) == findings(run(kFolds)));
  CHECK_FALSE(fs::exists(path));

  int kept = 0;
  for (int fold = 0; fold < 8; ++fold) {
    const auto found = records.find("/1/" + std::to_string(fold));
    if (found == records.end()) continue;
    found->second = "\1";
    ++kept;
  }
  std::ofstream(path, std::ios::binary) << encode_journal(records);
  CHECK(findings(again())["cross_validation"]["finished"] == 8 - kept);
}

/// Leaves a checkpoint, since the result cannot be printed.
void leave_checkpoint(const Words& words, const std::string& input = "") {
  REQUIRE(Program(words, input, "/dev/full").wait().status == 1);
}

TEST_CASE("a run that is killed resumes, with no finished fold lost") {
  const Scratch scratch;
  const std::string path = scratch.path("run");
  const Words words = kFolds + Words{"--checkpoint", path};
  const Program first(words);
  await_record(path, "/1/1");
  kill(first.process(), SIGKILL);
  REQUIRE(first.wait().status == -SIGKILL);
  check_folds_resume(path, [&] { return run(words + Words{"--threads", "2"}); });
}

TEST_CASE("a hierarchical fit that is killed resumes, to the same result") {
  const Scratch scratch;
  const std::string path = scratch.path("run");
  const std::string trials = scratch.write(
      "trials.csv", run({"simulate", "rr_dnf", kTable, "--max-nodes", "12", "--vary", "b=1"}).out);
  const Words words = {"fit",     "rr_dnf",         trials,        "--json", "--by",
                       "learner", "--hierarchical", "--max-nodes", "12"};
  const Words kept = words + Words{"--checkpoint", path};
  const Program first(kept + Words{"--threads", "1"});
  for (int waited = 0; read_journal(path).size() < 12; ++waited) {
    REQUIRE(waited < 30'000);
    usleep(2000);
  }
  kill(first.process(), SIGKILL);
  REQUIRE(first.wait().status == -SIGKILL);
  const Finished resumed = run(kept);
  CHECK(contains(resumed.err, "resuming from"));
  CHECK(findings(resumed) == findings(run(words)));
}

TEST_CASE("after Ctrl-C, chains go on from where they were") {
  const Scratch scratch;
  const std::string path = scratch.path("run");
  const Words plain = kInfer + Words{"--chains", "1", "--engine", "mcmc", "--steps", "5000000"};
  const Words words = plain + Words{"--checkpoint", path, "--checkpoint-every", "0"};
  const Program first(words);
  await_record(path, "/0/0/0/0");
  first.interrupt();
  const Finished stopped = first.wait();
  CHECK(stopped.status == -SIGINT);
  CHECK(contains(stopped.err, "will resume from"));
  const Finished resumed = run(words);
  CHECK(contains(resumed.err, "resuming from"));
  CHECK(findings(resumed) == findings(run(plain)));
}

TEST_CASE("a checkpoint is refused, and kept, if anything that matters has changed") {
  const Scratch scratch;
  const std::string path = scratch.path("run");
  const std::string table = "f1,f2,label\n0,0,0\n0,1,1\n1,0,1\n";
  const std::string grammar = scratch.write("a.gram", "include \"b.gram\";\n");
  const std::string rules = run({"presets", "rr_dnf"}).out;
  scratch.write("b.gram", rules);
  const Words words{"infer", grammar, "-", "--steps", "100", "--checkpoint", path};
  leave_checkpoint(words, table);
  const std::string left = scratch.read("run");
  const auto refused = [&](const Words& more, const std::string& input, const char* why) {
    const Finished finished = run(words + more, input);
    CHECK(finished.status == 2);
    CHECK_MESSAGE(contains(finished.err, why), finished.err);
    CHECK(scratch.read("run") == left);
  };
  refused({"--seed", "2"}, table, "differs in --seed");
  refused({}, table + "1,1,0\n", "differs in the data");
  scratch.write("b.gram", rules + "\n");
  refused({}, table, "b.gram");
  scratch.write("b.gram", rules);
  JournalRecords records = read_journal(path);
  records.at("the version of gramarye") = "0.0.1";
  scratch.write("old", encode_journal(records));
  refused({"--checkpoint", scratch.path("old")}, table, "differs in the version");
  refused({"--checkpoint", grammar}, table, "is not a checkpoint");
  refused({"--checkpoint", scratch.path("absent/run")}, table, "cannot write");
  CHECK(contains(run(words + Words{"--json", "--threads", "1"}, table).err, "resuming from"));
}

TEST_CASE("a run with --out checkpoints beside it, and sets another run's aside") {
  const Scratch scratch;
  const std::string out = scratch.path("result");
  const Words words = kInfer + Words{"--out", out};
  leave_checkpoint(words);
  CHECK(contains(run(words).err, "resuming from " + out + ".checkpoint"));
  leave_checkpoint(words + Words{"--seed", "2"});
  const Finished other = run(words);
  CHECK(contains(other.err, "starting afresh"));
  CHECK(fs::exists(out + ".checkpoint.old"));
  CHECK(findings(other) == findings(run(kInfer)));
  CHECK_FALSE(fs::exists(out + ".checkpoint"));
  CHECK(contains(run(words + Words{"--checkpoint", out}).err, "both the checkpoint and a result"));
}

TEST_CASE("a program without MPI says so under a launcher") {
  const Scratch scratch;
  fs::create_directory(scratch.path("bin"));
  fs::copy_file(GRAMARYE_PROGRAM, scratch.path("bin/gramarye"));
  const auto as_rank = [&](const std::string& rank, const std::string& more) {
    const std::string script = more + " PMI_SIZE=2 PMI_RANK=" + rank + " \"$0\" presets";
    return Program({}, "", "", {"/bin/sh", "-c", script, scratch.path("bin/gramarye")}).wait();
  };
  for (const std::string rank : {"0", "1"}) {
    const Finished finished = as_rank(rank, "");
    CHECK(finished.err.starts_with("rank " + rank +
                                   ": this gramarye was built or installed without"));
    CHECK(finished.status == 2);
    CHECK(finished.out.empty());
  }
  CHECK(contains(as_rank("1", "GRAMARYE_NO_MPI=1").out, "rr_dnf"));
}

/// Ranks talk through shared memory, and find each other through the loopback interface.
Program launch(int ranks, const Words& words, const Words& wrapper = {}) {
  Words launcher{GRAMARYE_MPIRUN,   "-n",        std::to_string(ranks),
                 "--oversubscribe", "--bind-to", "none"};
  for (const auto& [name, value] : {std::pair("pml", "ob1"),
                                    {"btl", "self,vader"},
                                    {"osc", "sm"},
                                    {"oob_tcp_if_include", "lo"},
                                    {"plm", "isolated"},
                                    {"odls_base_sigkill_timeout", "0"}}) {
    launcher = launcher + Words{"--mca", name, value};
  }
  if (geteuid() == 0) launcher.emplace_back("--allow-run-as-root");
  return Program(words, "", "", launcher + wrapper);
}

/// A wrapper that leaves the id of each rank's process in the files rank0, rank1 and so on.
Words noting_processes(const Scratch& scratch) {
  return {"/bin/sh", "-c", R"(echo $$ > "$0$OMPI_COMM_WORLD_RANK"; exec "$@")",
          scratch.path("rank")};
}

TEST_SUITE("mpi") {
  TEST_CASE("one, two and four ranks give the result of a plain run") {
    const Scratch scratch;
    const std::string trials = scratch.write(
        "trials.csv", run({"simulate", "rr_dnf", kTable, "--learners", "3", "--choice", "sampling",
                           "--steps", "2000", "--max-nodes", "30"})
                          .out);
    const std::vector<Words> jobs{
        kInfer + Words{"--folds", "3", "--two-category"},
        {"curve", "rr_dnf", kTable, "--json", "--steps", "20000", "--max-nodes", "30"},
        {"fit", "rr_dnf", trials, "--json", "--by", "learner", "--choice", "sampling", "--steps",
         "2000", "--max-nodes", "30"},
        {"fit", "rr_dnf", trials, "--json", "--by", "learner", "--hierarchical", "--steps", "500",
         "--tolerance", "0.05", "--max-nodes", "30"},
    };
    for (const Words& job : jobs) {
      const Json plain = findings(run(job));
      for (const int ranks : {1, 2, 4}) {
        INFO(job[0], " on ", ranks);
        CHECK(findings(launch(ranks, job).wait()) == plain);
      }
    }
  }

  TEST_CASE("killing a rank loses no finished fold") {
    const Scratch scratch;
    const std::string path = scratch.path("run");
    const Words words = kFolds + Words{"--checkpoint", path};
    const Program first = launch(2, words, noting_processes(scratch));
    await_record(path, "/1/0");
    await_record(path, "/1/1");
    kill(std::stoi(scratch.read("rank1")), SIGKILL);
    REQUIRE(first.wait().status != 0);
    check_folds_resume(path, [&] { return launch(3, words).wait(); });
  }

  TEST_CASE("Ctrl-C on any rank gives the results so far, and a status that tells of it") {
    for (const char* rank : {"rank0", "rank1"}) {
      const Scratch scratch;
      const std::string path = scratch.path("run");
      const Words words =
          kInfer + Words{"--steps", "1e11", "--chains",           "2", "--engine", "mcmc",
                         "--out",   path,   "--checkpoint-every", "0"};
      const Program job = launch(2, words, noting_processes(scratch));
      await_record(path + ".checkpoint", "/0/0/0/0");
      CHECK(contains(run(words).err, "in use by another run"));
      kill(std::stoi(scratch.read(rank)), SIGINT);
      const Finished finished = job.wait();
      CHECK(finished.status == 128 + SIGINT);
      CHECK(Json::parse(finished.out)["stop"] == "interrupted");
      CHECK(run_json({"export", path})["stop"] == "interrupted");
    }
  }

  TEST_CASE("results and faults are told once") {
    CHECK(launch(2, {"presets"}).wait().out == run({"presets"}).out);
    const Finished piped = launch(2, {"infer", "rr_dnf", "-"}).wait();
    CHECK(piped.status == 2);
    CHECK(contains(piped.err, "standard input"));
    CHECK(piped.err.find("standard input") == piped.err.rfind("standard input"));
    const Words own_seed{"/bin/sh", "-c", R"(exec "$0" "$@" --seed "$OMPI_COMM_WORLD_RANK")"};
    CHECK(contains(launch(2, kInfer, own_seed).wait().err, "ranks 0 and 1 differ in --seed"));
  }
}

}  // namespace
}  // namespace gramarye::test

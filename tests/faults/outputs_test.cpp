// Where results go: files, links and streams, the words that name them, and the warnings in them.
#include <set>

#include <sys/stat.h>

#include "inputs.hpp"

namespace gramarye::test {
namespace {

namespace fs = std::filesystem;

const std::string kTable = source_file("examples/medin_schaffer_1978.csv");
const Words kInfer = {"infer", "rr_dnf", kTable, "--max-nodes", "4", "--threads", "1"};
const Words kEndless = {"infer", "rr_dnf", kTable, "--steps", "1e11", "--threads", "1"};

/// Runs a script in the scratch folder, where "$@" is the program with these words.
Finished in_shell(const Scratch& scratch, const std::string& script, const Words& words) {
  return Program(words, "", "", {"/bin/sh", "-c", "cd \"$0\" && " + script, scratch.path("")})
      .wait();
}

std::set<std::string> names_in(const Scratch& scratch) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(scratch.path(""))) {
    names.insert(entry.path().filename());
  }
  return names;
}

struct Output {
  /// The name of the file is added to the last word.
  Words words;
  /// Something that this output has, and the printed result does not.
  std::string mark;

  [[nodiscard]] Words to(const std::string& name) const {
    Words all = words;
    all.back() += name;
    return all;
  }
};

std::vector<Output> every_output() {
  const Words fit = {"fit",
                     input("fitting/two.gram"),
                     input("fitting/narrow.csv"),
                     "--response",
                     "yes",
                     "--out-of",
                     "n",
                     "--ignore",
                     "subj",
                     "--fixed",
                     "--threads",
                     "1"};
  return {
      {kInfer + Words{"--out", ""}, "{\"gramarye_run\""},
      {kInfer + Words{"--csv", "complexity="}, "from,to,probability\n"},
      {kInfer + Words{"--report", ""}, "<!doctype html>"},
      {kInfer + Words{"--save-rule", "dax="}, "def dax("},
      {fit + Words{"--save-grammar", ""}, "likelihood outlier("},
      {{"report", source_file("tests/samples/runs/format1_binary.json"), "-o", ""}, "<!doctype"},
      {{"sample", "rr_dnf", kTable, "--csv", "draws="}, "formula,nodes,log_prior\n"}};
}

TEST_CASE("every output is added to a stream, and leaves nothing beside it") {
  for (const Output& output : every_output()) {
    for (const auto& [name, redirection] : {std::pair("/dev/stdout", ">> log"),
                                            {"/dev/stderr", "2>> log"},
                                            {"/dev/fd/7", "7>> log"},
                                            {"log", ">> log"},
                                            {"/dev/stdout", "| cat >> log"}}) {
      INFO(output.mark, " to ", std::string(name), " ", std::string(redirection));
      const Scratch scratch;
      scratch.write("log", "earlier\n");
      const Finished finished =
          in_shell(scratch, std::string("\"$@\" ") + redirection, output.to(name));
      CHECK_MESSAGE(finished.status == 0, finished.err);
      CHECK(scratch.read("log").starts_with("earlier\n"));
      CHECK(contains(scratch.read("log"), output.mark));
      CHECK(names_in(scratch) == std::set<std::string>{"log"});
    }
  }
}

TEST_CASE("every output goes through a FIFO or a link, and a replaced file keeps mode and group") {
  for (const Output& output : every_output()) {
    INFO(output.mark);
    const Scratch scratch;
    REQUIRE(mkfifo(scratch.path("fifo").c_str(), 0600) == 0);
    const Program writer(output.to(scratch.path("fifo")));
    CHECK(contains(scratch.read("fifo"), output.mark));
    CHECK(writer.wait().status == 0);
    CHECK(fs::is_fifo(scratch.path("fifo")));

    fs::create_directory(scratch.path("sub"));
    fs::create_symlink("sub/next", scratch.path("link"));
    fs::create_symlink("../file", scratch.path("sub/next"));
    CHECK(run(output.to(scratch.path("link"))).status == 0);
    CHECK(contains(scratch.read("file"), output.mark));

    const std::string file = scratch.write("file", "old");
    gid_t group = geteuid() == 0 ? 4321 : getegid();
    if (geteuid() != 0) getgroups(1, &group);
    REQUIRE((chown(file.c_str(), -1, group) == 0 && chmod(file.c_str(), 0640) == 0));
    CHECK(run(output.to(scratch.path("link"))).status == 0);
    CHECK(contains(scratch.read("file"), output.mark));
    struct stat facts{};
    stat(file.c_str(), &facts);
    CHECK(facts.st_mode == (S_IFREG | 0640));
    CHECK(facts.st_gid == group);
    CHECK(fs::is_symlink(scratch.path("link")));
    CHECK(names_in(scratch) == std::set<std::string>{"fifo", "file", "link", "sub"});
  }
}

TEST_CASE("a run or page on standard output can be read by the next command") {
  const Scratch scratch;
  const std::string rules = run(kInfer + Words{"--csv", "rules=-"}).out;
  for (const char* name : {"-", "/dev/stdout"}) {
    const Finished piped =
        in_shell(scratch, R"("$@" | "$1" export - --csv rules=-)", kInfer + Words{"--out", name});
    CHECK(piped.out == rules);
    CHECK(in_shell(scratch, R"("$@" | "$1" report - -o /dev/stdout)", kInfer + Words{"--out", name})
              .out.starts_with("<!doctype html>"));
  }
  CHECK(names_in(scratch).empty());
  in_shell(scratch, R"("$@" | "$1" report /dev/fd/0)", kInfer + Words{"--json"});
  CHECK(names_in(scratch) == std::set<std::string>{"report.html"});
  in_shell(scratch, "\"$@\" > rules", kInfer + Words{"--csv", "rules=rules"});
  CHECK(scratch.read("rules") == rules);
}

TEST_CASE("a stream has no checkpoint") {
  const Scratch scratch;
  const std::string fifo = scratch.path("fifo");
  REQUIRE(mkfifo(fifo.c_str(), 0600) == 0);
  const Program program(kEndless + Words{"--out", fifo, "--checkpoint-every", "0"});
  program.interrupt();
  CHECK(contains(scratch.read("fifo"), "\"interrupted\""));
  const Finished finished = program.wait();
  CHECK_FALSE(contains(finished.err, "resume"));
  // A name so long that nothing can be made beside it.
  const std::string link = scratch.path(std::string(250, 'x'));
  fs::create_symlink("/dev/stdout", link);
  CHECK(run(kInfer + Words{"--out", link}).out.starts_with("{\"gramarye_run\""));
  CHECK(names_in(scratch).size() == 2);
  CHECK(contains(run(kInfer + Words{"--checkpoint", fifo}).err, "needs a regular file"));
}

TEST_CASE("an output that cannot work is refused before the work") {
  const Scratch scratch;
  scratch.write("d.csv", "a,label\n0,1\n1,0\n");
  fs::create_symlink("loop", scratch.path("loop"));
  fs::create_symlink("absent/file", scratch.path("astray"));
  fs::create_symlink("new", scratch.path("link"));
  const std::set<std::string> before = names_in(scratch);
  const std::vector<std::pair<Words, std::string>> cases = {
      {kEndless + Words{"--out", "loop"}, "cannot write loop"},
      {kEndless + Words{"--out", "astray"}, "cannot write astray"},
      {kEndless + Words{"--report", "."}, "cannot write ."},
      {kEndless + Words{"--report", "/dev/stdin"}, "cannot write /dev/stdin"},
      {kEndless + Words{"--out", "new", "--report", "/dev/fd/3"}, "cannot write /dev/fd/3"},
      {kEndless + Words{"--out", "new", "--report", "link"}, "two outputs"},
      {kEndless + Words{"--out", "link", "--checkpoint", "new"}, "both the checkpoint"},
      {kEndless + Words{"--out", "-", "--csv", "rules=-"}, "takes one thing"},
      {{"sample", "rr_dnf", "d.csv", "--csv", "draws=d.csv"}, "would overwrite"}};
  for (const auto& [words, message] : cases) {
    const Finished finished = in_shell(scratch, "\"$@\" 3>&-", words);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
    CHECK(finished.status == 2);
    CHECK(names_in(scratch) == before);
  }
}

TEST_CASE("a second run cannot take the files of one that is at work, until that is killed") {
  const Scratch scratch;
  const std::string out = scratch.write("run", "old");
  fs::create_symlink("run", scratch.path("link"));
  const Program first(kEndless + Words{"--out", out, "--csv", "rules=" + scratch.path("rules")});
  first.await_work();
  for (const Words& clash : {Words{"--out", out},
                             {"--report", scratch.path("link")},
                             {"--save-rule", "dax=" + scratch.path("./rules")},
                             {"--checkpoint", out + ".checkpoint"}}) {
    const Finished second = run(kInfer + clash);
    CHECK_MESSAGE(contains(second.err, "in use by another run"), second.err);
    CHECK(second.status == 2);
    CHECK(second.out.empty());
  }
  CHECK(run(kInfer + Words{"--out", scratch.path("other")}).status == 0);
  kill(first.process(), SIGKILL);
  CHECK(first.wait().status == -SIGKILL);
  fs::remove(out + ".checkpoint");
  CHECK(names_in(scratch) == std::set<std::string>{"link", "other", "run"});
  CHECK(scratch.read("run") == "old");
  CHECK(run(kInfer + Words{"--out", out}).status == 0);
}

TEST_CASE("a run says so if it replaces what another program wrote meanwhile") {
  const Scratch scratch;
  const std::string data = scratch.path("data");
  REQUIRE(mkfifo(data.c_str(), 0600) == 0);
  const Program program({"infer", "rr_dnf", data, "--max-nodes", "4", "--json", "--csv",
                         "rules=" + scratch.path("rules")});
  {
    // This waits until the run, having claimed its outputs, reads its table.
    std::ofstream table(data);
    scratch.write("rules", "another's");
    table << "a,label\n0,1\n1,0\n";
  }
  CHECK(warns(Json::parse(program.wait().out), "something else wrote"));
}

TEST_CASE("an option never takes the next option for its value") {
  const Scratch scratch;
  for (const Words& words : {kInfer + Words{"--report", "--json"},
                             kInfer + Words{"--out", "--seed=2"},
                             kInfer + Words{"--checkpoint", "--jsno"},
                             kInfer + Words{"--positive", "--two-category"},
                             kInfer + Words{"--ignore", "-h"},
                             kInfer + Words{"--out"},
                             {"sample", "rr_dnf", "--id", "-n", "3"},
                             {"report", "run", "-o", "--json"}}) {
    const Finished finished = in_shell(scratch, "\"$@\"", words);
    CHECK_MESSAGE(contains(finished.err, "needs a value"), finished.err);
    CHECK(finished.status == 2);
  }
  CHECK(contains(in_shell(scratch, "\"$@\"", kInfer + Words{"--out=", "--json"}).err, "is empty"));
  CHECK(names_in(scratch).empty());

  const Words infer = {"infer", "rr_dnf", "-", "--max-nodes", "4"};
  for (const std::string label : {"-", "--", "-1", "-x"}) {
    const Json result = run_json(infer + Words{"--positive", label}, "a,label\n0,y\n1," + label);
    CHECK(result["classes"][1] == label);
  }
  CHECK(run_json(infer + Words{"--positive=--json"}, "a,label\n0,y\n1,--json")["classes"][1] ==
        "--json");
}

TEST_CASE("full-width signs are guarded in a table, and read back as they were") {
  const Scratch scratch;
  for (const std::string id : {"＝1+1", "＋A1", "－A1", "＠SUM(A1)"}) {
    const Words infer = {"infer", "rr_dnf", "-", "--max-nodes", "4"};
    const std::string table =
        run(infer + Words{"--csv", "predictions=-"}, "id,a,label\n" + id + ",0,1\nq,1,0\n").out;
    CHECK_MESSAGE(contains(table, "\n'" + id + ","), table);
    const Json again =
        run_json(infer + Words{"--label", "observed", "--features", "predicted"}, table);
    CHECK(again["predictions"][0]["id"] == id);
  }
}

/// As the terminal shows them.
std::string told(const Json& warnings) {
  std::string text;
  for (const std::string warning : warnings) text += "warning: " + warning + '\n';
  return text;
}

TEST_CASE("the JSON and the saved run list just the warnings that the terminal shows") {
  const Scratch scratch;
  const std::string grammar = scratch.write("g.gram", "S -> x.a == 1 | x.a == 0;");
  const std::string stimuli = scratch.write("stimuli.csv", "id,a,label\nx,0,1\ny,1,0\n");
  const std::string trials = scratch.write("trials.csv", "id,label,response\nx,1,1\ny,,0\n");
  const Words inputs = {grammar, trials, "--join", stimuli};
  const std::string saved = scratch.path("run");
  const Words out = {"--out", saved, "--threads", "1"};
  for (const Words& words :
       {Words{"infer"} + inputs + out, Words{"predict", saved, trials, "--join", stimuli},
        Words{"curve"} + inputs + out, Words{"curve", "--whole"} + inputs + out,
        Words{"fit", "--fixed"} + inputs + out,
        Words{"compare", "--fixed", "--baselines", "none"} + inputs + out,
        Words{"simulate", "--ignore", "response"} + inputs, Words{"check"} + inputs,
        Words{"sample"} + inputs, Words{"score"} + inputs + Words{"x.a == 1"}}) {
    INFO(words[0]);
    const Finished finished = run(words + Words{"--json"});
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    const Json result = Json::parse(finished.out);
    CHECK(told(result.at("warnings")) == finished.err);
    if (words[0] != "sample") CHECK(warns(result, "filled in the empty labels"));
    if (words.back() == "1") CHECK(run_json({"export", saved})["warnings"] == result["warnings"]);
  }
}

TEST_CASE("warnings about the outputs are in the outputs") {
  const Scratch scratch;
  const Finished finished =
      run({"infer", scratch.write("g.gram", "S -> x.a == 1 | S and S;"), "-", "--set", "b=inf",
           "--engine", "mcmc", "--steps", "10", "--json", "--save-rule",
           "dax=" + scratch.path("dax"), "--csv", "rules=" + scratch.path("rules"), "--out",
           scratch.path("run"), "--report", scratch.path("page")},
          "a,label\n0,1\n1,0\n");
  for (const std::string& text :
       {finished.err, finished.out, scratch.read("run"), scratch.read("page")}) {
    CHECK(contains(text, "there is no rule to save"));
    CHECK(contains(text, "the table `rules` is empty"));
  }
}

}  // namespace
}  // namespace gramarye::test

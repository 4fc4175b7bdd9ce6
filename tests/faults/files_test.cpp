// Tables as other programs export them. The figures come from enumerating g.gram on the rows that
// were meant; other cases must give just what the same table gives once it is cleaned by hand.
#include <cmath>

#include "inputs.hpp"

namespace gramarye::test {
namespace {

using namespace std::string_literals;

std::string file(const std::string& name) { return input("files/" + name); }

std::string bytes_of(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(file(name), std::ios::binary).rdbuf();
  return bytes.str();
}

const std::string kGrammar = file("g.gram");
const Words kTrials = {"--features", "color,shape,size", "--online",  "--fixed",
                       "--set",      "eta=0.1",          "--threads", "1"};
const Words kSurvey = {"--label", "Q3", "--id", "ResponseId", "--positive", "Yes"};

Json infer_file(const std::string& name, const Words& options = {}) {
  return run_json(Words{"infer", kGrammar, file(name)} + options);
}

Json infer_text(const std::string& table, const Words& options = {}) {
  return run_json(Words{"infer", kGrammar, "-"} + options, table);
}

double evidence(const Json& result) { return result.at("log_evidence").at("value"); }

void check_answer(const Json& result, const std::string& rule, double log_evidence) {
  CHECK(result.at("merged_rules").at(0).at("formula") == rule);
  CHECK(std::abs(evidence(result) - log_evidence) < 0.0005);
  CHECK(result.at("warnings") == Json::array());
}

void check_same(const Json& result, const Json& clean) {
  CHECK(evidence(result) == evidence(clean));
  CHECK(result.at("predictions") == clean.at("predictions"));
}

void check_fit(const std::string& table, const Words& options, double log_likelihood) {
  const Json result = run_json(Words{"fit", kGrammar, table} + options + kTrials);
  CHECK(std::abs(result.at("total").at("log_likelihood").get<double>() - log_likelihood) < 0.05);
}

bool remarks(const Json& result, std::string_view part, const char* table = "data") {
  return contains(result.at(table).at("remarks").dump(), part);
}

/// Returns the message.
std::string check_refused(const Words& words, std::string_view part, const std::string& text = "") {
  const Finished finished = run(words, text);
  CHECK(finished.status == 2);
  CHECK_MESSAGE(contains(finished.err, part), finished.err);
  return finished.err;
}

/// The rest of the line that follows `cue`.
std::string after(const std::string& message, const std::string& cue) {
  REQUIRE_MESSAGE(contains(message, cue), message);
  const std::size_t start = message.find(cue) + cue.size();
  return message.substr(start, message.find('\n', start) - start);
}

/// In the line, "$0" is the program.
Finished paste(const Scratch& folder, const std::string& line) {
  return Program({}, "", "", {"/bin/sh", "-c", "cd " + folder.path("") + " && " + line}).wait();
}

/// A table whose first column has `gap` in two rows, among these values.
std::string with_gaps(const std::string& gap, const std::string& one, const std::string& other) {
  return "a,b,label\n" + one + ",p,1\n" + gap + ",q,1\n" + other + ",p,0\n" + other + ",q,0\n" +
         one + ",q,1\n" + gap + ",p,\n";
}

TEST_CASE("null words are missing only where they are plainly no value") {
  const Json spss = infer_file("spss_null.csv");
  check_answer(spss, "x.age >= 40", -8.909);
  CHECK(remarks(spss, "`#NULL!` is taken as missing in `age`"));

  struct Case {
    std::string gap, one, other;
    bool missing;
  };
  for (const Case& each : std::vector<Case>{{"null", "1.5", "2", true},
                                            {"None", "\"1,5\"", "2", true},
                                            {"None", "True", "False", true},
                                            {"null", "Yes", "No", true},
                                            {"#NULL!", "Low", "High", true},
                                            {"None", "Low", "High", false},
                                            {"None", "Yes", "Yes", false},
                                            {"None", "1", "2+", false},
                                            {"null", "drug", "placebo", false}}) {
    const std::string table = with_gaps(each.gap, each.one, each.other);
    CAPTURE(table);
    const Json result = infer_text(table);
    check_same(result, infer_text(with_gaps(each.missing ? "" : "word", each.one, each.other)));
    CHECK(result.at("data").at("missing_cells") == (each.missing ? 2 : 0));
    CHECK(remarks(result, "taken as missing") == each.missing);
  }
}

TEST_CASE("a row that --where leaves out has no say in whether null is a value") {
  const std::string table = with_gaps("null", "1.5", "2") + "welcome,intro,\n";
  check_same(infer_text(table, {"--where", "b!=intro"}), infer_text(with_gaps("", "1.5", "2")));
}

TEST_CASE("--missing gives the only markers") {
  check_answer(infer_file("regions.csv", {"--missing", ""}), "x.region == \"NA\"", -4.403);
  const Json gaps = infer_text(with_gaps("", "1.5", "2"));
  check_same(infer_text(with_gaps("-99.00", "1.5", "2"), {"--missing", "-98,-99"}), gaps);
  check_same(infer_text(with_gaps(".", "1.5", "2"), {"--missing", ".", "--missing", "x"}), gaps);
  for (const std::string word : {"NA", "null", "#NULL!"}) {
    const Json kept = infer_text(with_gaps(word, "1", "2"), {"--missing", "-99"});
    CHECK(kept.at("data").at("missing_cells") == 0);
  }
  CHECK(infer_text("a,label\n0,0\n1,1\n1,9\n", {"--missing", "9"}).at("data").at("labelled") == 2);
  const std::string codes = "c,label\n0?,1\n1x,0\n1x,0\n";
  CHECK(infer_text(codes, {"--split", "c"}).at("data").at("missing_cells") == 1);
  CHECK(infer_text(codes, {"--split", "c", "--missing", "x"}).at("data").at("missing_cells") == 2);
  check_refused({"infer", kGrammar, "-", "--positive", "None"}, "marks a missing cell",
                "a,label\n0,None\n1,1\n2,2\n");
}

TEST_CASE("a marker keeps its spelling as an id and for --where") {
  const Scratch scratch;
  const std::string table = "id,a,label\nNA,null,1\n?,NA,0\nnan,1,0\nx,2,1\n";
  const Json rows = infer_text(table).at("predictions");
  CHECK(Json{rows[0]["id"], rows[1]["id"], rows[2]["id"]} == Json{"NA", "?", "nan"});
  CHECK(infer_text(table, {"--where", "a!=null"}).at("data").at("rows") == 3);
  CHECK(infer_text(table, {"--where", "a!=NA"}).at("data").at("rows") == 2);
  const Json related =
      run_json({"score", scratch.write("r.gram", "S -> exists y in objects: near(x, y);"), "-",
                "exists y in objects: near(x, y)", "--relations",
                scratch.write("r.csv", "relation,from,to\nnear,NA,?\nnear,x,nan\n")},
               table);
  CHECK(related.at("errors") == 0);
}

TEST_CASE("--missing reaches the joined table and the test table") {
  const Scratch scratch;
  const std::string stimuli = scratch.write("s.csv", "key,a\nNA,1.5\nEU,-9\nAS,2.5\n");
  const std::string test = scratch.write("t.csv", "key\nEU\nNA\n");
  check_same(infer_text("key,label\nNA,1\nEU,0\nAS,0\n",
                        {"--join", stimuli, "--test", test, "--missing", "-9", "--ignore", "key"}),
             infer_text("a,label\n1.5,1\n,0\n2.5,0\n",
                        {"--test", scratch.write("clean.csv", "a,b\n,0\n1.5,0\n")}));
}

TEST_CASE("new rows are read as the rows that were learned from") {
  const Scratch scratch;
  const std::string saved = scratch.path("run.json");
  struct Case {
    std::string data, rows;
    Words options;
    int missing_cells;
  };
  for (const Case& each :
       std::vector<Case>{{with_gaps("NA", "EU", "AS"), "a,b\nNA,p\n", {"--missing", ""}, 0},
                         {with_gaps("-9", "1.5", "2"), "a,b\n-9,p\n", {"--missing", "-9"}, 1},
                         {with_gaps("", "1.5", "2"), "a,b\nnull,p\n", {}, 1},
                         {with_gaps("None", "1", "2+"), "a,b\nNone,p\n1,p\n", {}, 0}}) {
    CAPTURE(each.data);
    const double meant = probabilities(infer_text(each.data, each.options)).back();
    const std::string rows = scratch.write("new.csv", each.rows);
    const Json tested = infer_text(each.data, each.options + Words{"--test", rows, "--out", saved});
    CHECK(probabilities(tested)[0] == doctest::Approx(meant));
    const Json predicted = run_json({"predict", saved, rows});
    CHECK(probabilities(predicted)[0] == doctest::Approx(meant));
    CHECK(predicted.at("data").at("missing_cells") == each.missing_cells);
  }
  const Json typed = run_json({"predict", saved, "-", "--missing", "q", "--skip-lines", "2"},
                              "a,b\nno row\n1,q\n");
  CHECK(typed.at("data").at("missing_cells") == 1);
}

TEST_CASE("a saved fit keeps its markers, but not its skipped lines") {
  const Scratch scratch;
  const std::string saved = scratch.path("fit.json");
  const std::string table = "a,label,response\nNA,1,1\nNA,1,0\nEU,0,0\nEU,0,.\n";
  const Json fitted = run_json({"fit", kGrammar, "-", "--fixed", "--set", "eta=0.1", "--missing",
                                ".", "--skip-lines", "-1", "--threads", "1", "--out", saved},
                               table + "END\n");
  const Json again = run_json({"predict", saved, "-", "--threads", "1"}, table);
  CHECK(again.at("data").at("rows") == 4);
  CHECK(again.at("data").at("missing_cells") == 0);
  CHECK(again.at("total").at("responses") == 3);
  CHECK(again.at("total").at("log_likelihood").get<double>() ==
        doctest::Approx(fitted.at("total").at("log_likelihood").get<double>()).epsilon(0.01));
  const Json typed =
      run_json({"predict", saved, "-", "--missing", ".,EU", "--threads", "1"}, table);
  CHECK(typed.at("data").at("missing_cells") == 2);
}

TEST_CASE("--skip-lines leaves out second headers, preambles and footers") {
  const Words skip = kSurvey + Words{"--skip-lines", "2,3"};
  check_answer(infer_file("qualtrics.csv", skip), "x.Q1 >= 40", -6.991);
  check_answer(infer_file("qualtrics_text.csv", skip), "x.Q1 == \"Urban\"", -2.853);
  check_fit(file("eprime_text.txt"),
            {"--label", "Stim.CRESP", "--response", "Stim.RESP", "--positive", "f", "--concept",
             "Subject", "--skip-lines", "1..3"},
            -30.035);
  check_fit(file("gorilla.csv"),
            {"--label", "ANSWER", "--positive", "A", "--concept", "Participant Private ID",
             "--skip-lines", "-1"},
            -21.025);
}

TEST_CASE("--skip-lines counts the lines of the file from either end") {
  const std::string table = "id,a,label\r\n2,0,0\r\n3,1,1\r\n4,0,0\r\n5,1,1\r\n6,0,0\r\n7,1,1";
  for (const auto& [list, kept] :
       std::vector<std::pair<std::string, std::string>>{{"2", "34567"},
                                                        {"-1", "23456"},
                                                        {"-3", "23467"},
                                                        {"-3..-2,3", "247"},
                                                        {"4..-2", "237"},
                                                        {"-5..4", "2567"},
                                                        {"2..4,3..5", "67"}}) {
    const Json result = infer_text(table, {"--skip-lines", list});
    std::string ids;
    for (const Json& row : result.at("predictions")) ids += row.at("id").get<std::string>();
    CHECK_MESSAGE(ids == kept, list);
  }
  std::string preamble;
  for (int i = 0; i < 1500; ++i) preamble += "\"caf\xE9;;\n";
  check_same(infer_text(preamble + table, {"--skip-lines", "1..1500"}), infer_text(table));
  CHECK(warns(infer_text(table + "\n\n", {"--skip-lines", "-1"}), "only blank lines"));

  const Words check = {"check", kGrammar, "-", "--skip-lines"};
  check_refused(check + Words{"1,2"}, "<stdin>:5:", "x\ny\na,b\n1,2\n1,2,3\n1,2\n");
  check_refused(check + Words{"3"}, "part of a quoted cell", "a,b\n1,\"x\ny\"\n1,2\n");
  check_refused(check + Words{"2..-1"}, "leaves no rows", table);
  for (const char* list : {"8", "-8", "6..-3"})
    check_refused(check + Words{list}, "7 lines", table);
  for (const char* list : {"0", "3..2", "-1..-2", "2-3", "1.5", "2..", "", "1e30"}) {
    check_refused(check + Words{list}, "neither a line nor a rising range", table);
  }
}

TEST_CASE("every command that reads a table takes both options") {
  const Scratch scratch;
  const std::string table = scratch.write("t.csv", "a,label\nx,y,z\nNA,1\nEU,0\n-,0\n");
  for (const Words& command :
       std::vector<Words>{{"check", kGrammar, table},
                          {"sample", kGrammar, table},
                          {"curve", kGrammar, table, "--threads", "1", "--budget", "0.05"},
                          {"curve", kGrammar, table, "--whole", "--threads", "1"},
                          {"compare", kGrammar, table, "--threads", "1"},
                          {"simulate", kGrammar, table, "--threads", "1"}}) {
    CAPTURE(command[0]);
    const Json data = run_json(command + Words{"--missing", "-", "--skip-lines", "2"}).at("data");
    CHECK(data.at("rows") == 3);
    CHECK(data.at("missing_cells") == 1);
  }
  const Words score = {"score", kGrammar, table, "x.a == \"NA\""};
  CHECK(run_json(score + Words{"--missing", "-", "--skip-lines", "2"}).at("errors") == 0);
}

TEST_CASE("--positive lists the negative labels, and warns of rare ones at either end") {
  for (const char* name : {"qualtrics.csv", "qualtrics_text.csv"}) {
    const Json result = infer_file(name, kSurvey);
    CHECK(warns(result, "lines 2, 3 count as negative"));
    CHECK(warns(result, "--skip-lines 2,3"));
  }
  const Words positive = {"--positive", "A"};
  const std::string head = "a,label\n";
  const std::string body = "0,B\n1,A\n0,b\n0,C\n1,A\n0,B\n1,A\n";
  const Json sound = infer_text(head + body, positive);
  CHECK(remarks(sound, "counted as negative: `B` (3), `C` (1)"));
  CHECK(sound.at("warnings") == Json::array());
  CHECK(warns(infer_text(head + body + "1,\n0,end\n", positive), "line 10 counts as negative"));
  CHECK(warns(infer_text(head + "0,x\n" + body + "0,x\n", positive), "lines 2, 10 count"));
  // A label that also occurs further in, the concept itself, and a small sorted table are sound.
  for (const std::string& rows : {"0,C\n" + body, "1,A\n0,B\n0,B\n0,C\n0,B\n0,B\n"s,
                                  "1,A\n1,A\n1,A\n1,A\n0,B\n"s, "1,A\n1,A\n0,B\n0,C\n"s}) {
    CHECK_MESSAGE(infer_text(head + rows, positive).at("warnings") == Json::array(), rows);
  }

  const Scratch scratch;
  const std::string test = scratch.write("t.csv", head + "0,Which?\n" + body);
  const std::string saved = scratch.path("run.json");
  const Json tested = infer_text(head + body, positive + Words{"--test", test, "--out", saved});
  CHECK(warns(tested, "t.csv:2:3: line 2 counts as negative"));
  CHECK(remarks(tested, "`Which?` (1)", "test_data"));
  CHECK(warns(run_json({"predict", saved, test}), "line 2 counts as negative"));
}

TEST_CASE("null beside two labels draws a warning, unless --missing has settled it") {
  const std::string table = "a,label\n1,A\n0,B\n1,null\n0,null\n0,B\n1,A\n";
  const Words positive = {"--positive", "A"};
  CHECK(warns(infer_text(table, positive), ":4:3: `null` is read as a label"));
  CHECK(warns(infer_text(table), "`null` is read as a label"));
  CHECK(infer_text(table, positive + Words{"--missing", ""}).at("warnings") == Json::array());
  check_same(infer_text(table, positive + Words{"--missing", "null,NA"}),
             infer_text("a,label\n1,A\n0,B\n1,\n0,\n0,B\n1,A\n", positive));
}

TEST_CASE("a header inside the file is no example") {
  check_refused({"infer", kGrammar, file("merged.csv"), "--label", "corrAns", "--positive", "f",
                 "--features", "color,shape,size"},
                "merged.csv:18:1: this is the header again");
  const std::string rows = "A,0,1\nB,1,1\nB,1,0\n";
  const Words positive = {"--positive", "A"};
  check_same(infer_text("label,1,2\n" + rows + "LABEL,1,2\n" + rows, positive),
             infer_text("label,1,2\n" + rows + rows, positive));
  CHECK(warns(infer_text("label,u,v\n" + rows + "u,label,w\n" + rows, positive),
              ":5:1: this row looks like another header"));
  // Forms often write a ticked box as its column's name.
  const Json ticks = infer_text("red,big,spam\nred,big,ham\nred,,spam\n,big,ham\nred,,spam\n",
                                {"--label", "spam", "--positive", "spam"});
  CHECK(ticks.at("data").at("rows") == 4);
  CHECK(ticks.at("warnings") == Json::array());
}

TEST_CASE("a --trial counter that starts again draws a warning") {
  const Words options = {"--label",    "corrAns",          "--positive", "f",
                         "--features", "color,shape,size", "--threads",  "1"};
  const auto restarts = [&](const char* command, const Words& more) {
    return warns(run_json(Words{command, kGrammar, file("psychopy_blank.csv")} + options + more),
                 "psychopy_blank.csv:10:20: the --trial counter starts again");
  };
  CHECK(restarts("infer", {"--trial", "trials.thisTrialN"}));
  CHECK(restarts("curve", {"--trial", "trials.thisTrialN", "--budget", "0.02"}));
  for (const Words& sound :
       std::vector<Words>{{"infer", "--trial", "participant,trials.thisRepN,trials.thisTrialN"},
                          {"infer", "--trial", "trials.thisN", "--where", "participant=002"},
                          {"curve", "--trial", "trials.thisN", "--concept", "participant"}}) {
    const Json result = run_json(sound + Words{kGrammar, file("psychopy_blank.csv")} + options);
    CHECK_FALSE(warns(result, "starts again"));
  }
  const std::string shuffled =
      "t,a,label\n3,0,0\n1,1,1\n4,0,0\n2,1,1\n1,0,0\n4,1,1\n3,1,1\n2,0,0\n";
  CHECK(infer_text(shuffled, {"--trial", "t"}).at("warnings") == Json::array());
}

TEST_CASE("the last letter of a converted file is kept") {
  const Json result =
      infer_file("no_last_newline.csv", {"--encoding", "windows-1258", "--positive", "yes"});
  check_same(result, infer_text("f1,label\n0,no\n1,yes\n0,no\n1,yes\n"));
}

TEST_CASE("gzip is unpacked, whole or not at all") {
  const Words positive = {"--positive", ">50K"};
  const std::string packed = bytes_of("shell.csv.gz");
  const std::string plain = bytes_of("shell.csv");
  check_same(infer_file("shell.csv.gz", positive), infer_text(plain, positive));
  check_same(infer_text(packed + packed, positive + Words{"--encoding", "latin1"}),
             infer_text(plain + plain, positive));
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  for (const std::string& bytes : {packed.substr(0, packed.size() - 4), damaged}) {
    check_refused({"check", kGrammar, "-"}, "gzip data are damaged or cut short", bytes);
  }
}

TEST_CASE("other formats are refused by name") {
  const std::string message = check_refused({"infer", kGrammar, file("weka.arff")}, "an ARFF file");
  REQUIRE(contains(message, "--skip-lines 1..7 "));
  const Json read = infer_file("weka.arff", {"--skip-lines", "1..7", "--columns", "age,pet,label"});
  check_answer(read, "x.age >= 40", -6.991);
  for (const auto& [start, name] : std::vector<std::pair<std::string, std::string>>{
           {"% Iris\n\n@RELATION iris\n", "an ARFF file"},
           {"PK\3\4\x14\0\6\0"s, "an xlsx workbook"},
           {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "an xls workbook"},
           {"PAR1\x15\4\x15", "a Parquet file"},
           {"$FL2@(#) IBM SPSS STATISTICS\2\0"s, "an SPSS file"}}) {
    check_refused({"check", kGrammar, "-"}, name, start);
    check_refused({"check", kGrammar, "-", "--encoding", "latin1"}, name, start);
  }
  CHECK(infer_text("PAR1\tlabel\n0\t0\n1\t1\n").at("data").at("rows") == 2);
}

TEST_CASE("backslash escapes are named, with a command that converts them") {
  const Scratch scratch;
  const std::string table = scratch.write("it's a.csv", bytes_of("opensesame.csv"));
  const std::string message = check_refused({"check", kGrammar, table}, ":2:46: a backslash");
  REQUIRE(paste(scratch, after(message, "convert the file with: ")).status == 0);
  check_fit(table + ".converted",
            {"--label", "correct_response", "--positive", "f", "--concept", "subject_nr"}, -21.025);
  check_refused({"check", kGrammar, "-"}, "a backslash", "a,b\n1,\"5\\\"\"\n");
  CHECK(infer_text("a,label\n\"C:\\\",1\n\"D:\\\",0\n").at("data").at("rows") == 2);
}

TEST_CASE("a hint with the user's text can be pasted into a shell") {
  const Scratch scratch;
  CHECK(after(run({"infer", kGrammar, file("shell.csv")}).err, "as in ") == "--positive '>50K'");
  for (const std::string label : {">50K", "it's $HOME", "a b", "*", "~", "-x", "é&`pwd`"}) {
    scratch.write("t.csv", "a,label\n1," + label + "\n0,other\n");
    const std::string command = "\"$0\" infer rr_dnf t.csv --json --steps 100 --threads 1 ";
    const Finished pasted = paste(scratch, command + after(paste(scratch, command).err, "as in "));
    REQUIRE_MESSAGE(pasted.status == 0, pasted.err);
    CHECK(Json::parse(pasted.out).at("classes").at(1) == label);
  }
}

TEST_CASE("the warning that --join filled in labels is in the result") {
  const Scratch scratch;
  const std::string stimuli = scratch.write("s.csv", "id,a,label\np,0,0\nq,1,1\nr,1,\n");
  const std::string trials = "id,label,response\np,0,0\nq,,1\nr,,1\n";
  for (const Words& command : std::vector<Words>{
           {"infer", "--ignore", "response"}, {"check"}, {"fit", "--fixed", "--threads", "1"}}) {
    const Json result = run_json(command + Words{kGrammar, "-", "--join", stimuli}, trials);
    CHECK(warns(result, "--join filled in the empty labels"));
  }
  CHECK_FALSE(warns(infer_text("id,label\np,0\nq,1\nr,\n", {"--join", stimuli}), "filled"));
}

}  // namespace
}  // namespace gramarye::test

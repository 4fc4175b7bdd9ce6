// Studies as people really keep them: with rows lost or shuffled, and responses in their own codes.
#include <map>

#include "conjunctions.hpp"

namespace gramarye::test {
namespace {

/// Words between spaces. Those that name a grammar or a table are files of the folder.
Words words_in(const std::string& folder, const std::string& command) {
  Words words;
  std::istringstream text(command);
  for (std::string word; text >> word;) {
    const bool file = word.ends_with(".gram") || word.ends_with(".csv");
    words.push_back(file ? input((folder + '/').append(word)) : word);
  }
  return words;
}

Json job(const std::string& command, const std::string& table = "") {
  return run_json(words_in("fitting", command), table);
}

double distance(const Json& number, double truth) { return std::abs(number.get<double>() - truth); }

bool notes(const Json& result, std::string_view part) {
  return contains(result.at("notes").dump(), part);
}

TEST_CASE("a lost row leaves the concept, the folds and the scores as they were") {
  const std::string options = " --concept learner --baselines exemplar";
  const Json whole = job("compare one.gram two.gram complete.csv" + options);
  const Json lost = job("compare one.gram two.gram one_row_lost.csv" + options);
  CHECK(lost["concepts"] == 1);
  REQUIRE(lost["folds"].size() == 5);
  for (const Json& fold : lost["folds"]) CHECK((fold["unit"] == "episode" && fold["units"] == 4));
  CHECK(distance(lost["models"][0]["log_evidence"]["value"], -5.949) < 0.001);
  for (const std::size_t m : {0, 1, 2}) {
    const Json& held = whole["models"][m]["held_out"];
    CHECK(distance(lost["models"][m]["held_out"]["difference"], held["difference"]) < 0.6);
    CHECK(distance(lost["models"][m]["held_out"]["r2"], held["r2"]) < 0.02);
  }
}

TEST_CASE("scenes in any order are one concept") {
  for (const std::string table : {"scenes_same.csv", "scenes_shuffled.csv"}) {
    const Json result = job("compare one.gram two.gram " + table +
                            " --concept subj --context set --online --baselines none");
    CHECK(distance(result["models"][0]["log_evidence"]["value"], -5.536) < 0.001);
    CHECK(result["folds"][0]["unit"] == "episode");
  }
}

TEST_CASE("episodes are one concept if they differ only by what is absent") {
  // A label for each object: `.` if it was only asked about, and `_` if it has no row.
  const std::vector<std::pair<Words, int>> cases = {
      {{"11010010", "1101001_", "_1010010"}, 1},  // lost rows
      {{"1101001_", "_1010010"}, 1},              // and nobody has all
      {{"11010010", "1101001."}, 1},              // a lost label
      {{"11______", "11010010", "11010010"}, 1},  // someone stopped early
      {{"1_______", "1111____"}, 2},              // two conditions, one within the other
      {{"11010010", "11010011"}, 2},              // one exception
      {{"1.......", "1.1.1..."}, 2},              // one example against three, by design
      {{"111_____", "11_1____"}, 2},              // other examples
      {{"1100____", "____0011"}, 2},
      {{"11010010", "00101101", "0010110_"}, 2},
  };
  for (const auto& [episodes, concepts] : cases) {
    std::string table = "who,a,b,c,label\n";
    for (std::size_t who = 0; who < episodes.size(); ++who) {
      for (int x = 0; x < 8; ++x) {
        if (episodes[who][x] == '_') continue;
        table += std::to_string(who);
        for (const int f : {1, 2, 3}) table += ',' + std::to_string(bit(x, f));
        table += episodes[who][x] == '.' ? ",\n" : std::string{',', episodes[who][x], '\n'};
      }
    }
    CHECK_MESSAGE(job("compare one.gram - --concept who", table)["concepts"] == concepts, table);
  }
}

TEST_CASE("an episode whose concept is in doubt is named") {
  const std::string header = "who,a,b,label\n";
  const auto whole = [](const std::string& who) {
    return who + ",0,0,0\n" + who + ",0,1,0\n" + who + ",1,0,1\n" + who + ",1,1,1\n";
  };
  const std::string command = "compare one.gram - --concept who";
  CHECK(job(command, header + whole("p") + whole("q"))["notes"].empty());
  CHECK(notes(job(command, header + whole("p") + whole("q") + "r,0,0,0\n"),
              "(`r`) had only some of the examples"));
  CHECK(
      notes(job(command, header + whole("p") + "r,0,0,0\n"), "(`r`) counted as a further concept"));
}

TEST_CASE("with noisy feedback, concepts differ in the label that an object mostly has") {
  const auto evidence = [](const Words& episodes) {
    std::string table = "who,a,label\n";
    for (const std::string& labels : episodes) {
      for (std::size_t i = 0; i < labels.size(); ++i) {
        table += "p" + labels + (i < 4 ? ",0," : ",1,") + labels[i] + '\n';
      }
    }
    return job("compare one.gram - --concept who", table)["models"][0]["log_evidence"]["value"]
        .get<double>();
  };
  CHECK(evidence({"00011110", "11101110"}) ==
        doctest::Approx(evidence({"00011110"}) + evidence({"11101110"})));
  CHECK(evidence({"00011110", "01001011"}) == doctest::Approx(evidence({"00011110"})));
}

/// Each person sees two scenes of three objects. The first person lacks the first `lost` rows.
std::string scenes(int people, int lost) {
  std::string table = "who,scene,a,b,label,response\n";
  for (int who = 0; who < people; ++who) {
    for (int row = who == 0 ? lost : 0; row < 6; ++row) {
      table +=
          std::to_string(who) + std::array{",s,0,0,0,0\n", ",s,0,1,0,1\n", ",s,1,0,1,1\n",
                                           ",t,1,1,1,1\n", ",t,1,0,1,0\n", ",t,0,1,0,0\n"}[row];
    }
  }
  return table;
}

TEST_CASE("a row lost from a scene leaves the concept as it was") {
  const std::string command =
      "compare one.gram - --concept who --context scene --online --baselines none";
  const Json lost = job(command, scenes(3, 1));
  CHECK(lost["concepts"] == 1);
  CHECK(lost["models"][0]["log_evidence"] ==
        job(command, scenes(3, 0))["models"][0]["log_evidence"]);
}

TEST_CASE("a trial of several objects is held out whole") {
  const Json folds =
      job("fit one.gram - --ignore who --context scene --online --folds 4", scenes(1, 0))["folds"];
  REQUIRE(folds.size() == 2);
  CHECK((folds[0]["unit"] == "trial" && folds[0]["responses"] == 3));
}

TEST_CASE("conditions are not taken for a sample when people are held out") {
  std::string table = "cond," + kHeader;
  std::mt19937 random(1);
  for (int who = 0; who < 24; ++who) {
    std::istringstream lines(rows(std::to_string(who), kLabels,
                                  draw_counts(choices(beliefs(kLabels, 1), 0.1), 1, random), 1));
    for (std::string line; std::getline(lines, line);)
      table += (who < 12 ? "x," : "y,") + line + '\n';
  }
  const std::string command = "compare one.gram two.gram - --ignore n --baselines none --fixed ";
  const Json apart = job(command + "--concept who --by cond", table);
  const Json pooled = job(command + "--concept who,cond", table);
  CHECK(apart["notes"] == pooled["notes"]);
  for (const std::size_t m : {0, 1}) {
    CHECK(distance(apart["models"][m]["held_out"]["difference_se"],
                   pooled["models"][m]["held_out"]["difference_se"]) < 1e-9);
  }
}

TEST_CASE("a code for a time-out is not read as a label in silence, and spoils no proportions") {
  const std::string trials = "a,label,response\n0,B,B\n1,A,A\n1,A,0\n";
  CHECK(warns(job("fit one.gram - --positive A", trials), "`0` as `B`, though other cells"));
  CHECK(job("fit one.gram - --positive A --answers 0=", trials)["total"]["responses"] == 2);
  CHECK(job("fit one.gram - --answers late=",
            "a,label,response\n0,0,0.2\n1,1,0.7\n1,,late\n")["response_kind"] == "proportions");
}

TEST_CASE("simulate copies a missing cell as it was written") {
  CHECK(contains(
      run(words_in("fitting", "simulate one.gram - --learners 1"), "a,label\n0,0\n1,1\nNA,1\n").out,
      "1,NA,1,"));
}

TEST_CASE("online, a person who lost a trial still shares the others' cells") {
  std::string table = "who,a,b,label,response\n";
  for (const std::string who : {"1", "2", "3"}) {
    for (int trial = 0; trial < 12; ++trial) {
      if (who == "2" && trial == 5) continue;
      table += who + std::array{",0,0,0,0\n", ",0,1,0,1\n", ",1,0,1,1\n", ",1,1,1,1\n"}[trial % 4];
    }
  }
  const Json cells = job("fit one.gram - --concept who --online --fixed", table)["cells"];
  REQUIRE(cells.size() == 12);
  for (std::size_t i = 0; i < cells.size(); ++i) CHECK(cells[i]["responses"] == (i == 5 ? 2 : 3));
}

TEST_CASE("standard errors are over what is held out, however the responses are counted") {
  const std::string models = "compare sal1.gram sal2.gram --baselines none --folds 4 ";
  for (const std::string rest : {"se_trials.csv --concept subj,concept",
                                 "se_counts.csv --concept concept --response yes --out-of 40"}) {
    const Json held = job(models + rest)["models"][1]["held_out"];
    CHECK(distance(held["difference"], -30.5) < 0.1);
    CHECK(distance(held["difference_se"], 103.1) < 0.2);
  }
  // With nothing fitted, it does not matter whether each person has a fit of their own.
  const Json pooled = job(models + "se_trials.csv --concept subj,concept --fixed");
  const Json apart = job(models + "se_trials.csv --concept concept --by subj --fixed");
  for (const std::size_t m : {0, 1}) {
    CHECK(distance(apart["models"][m]["held_out"]["difference_se"],
                   pooled["models"][m]["held_out"]["difference_se"]) < 1e-6);
  }
}

TEST_CASE("the user chooses what is held out, and is told") {
  const std::string command =
      "compare sal1.gram sal2.gram se_trials.csv --concept subj,concept --baselines none --fixed "
      "--hold-out-by subj --folds 3";
  const Json result = job(command);
  CHECK(result["folds"][0] ==
        Json::parse(R"({"group":null,"fold":1,"unit":"subj","units":14,"responses":1792})"));
  CHECK(contains(run(words_in("fitting", command)).out,
                 "3 folds, each 13 to 14 of 40 values of subj (1664 to 1792 responses)"));
  const Json people = job(command + " --by subj --hold-out-by concept")["groups"];
  double sum = 0;
  double squares = 0;
  for (const Json& person : people) {
    const double gap =
        person["log_likelihoods"][0].get<double>() - person["log_likelihoods"][1].get<double>();
    sum += gap;
    squares += gap * gap;
  }
  const Json& worse = result["models"][sum > 0 ? 1 : 0]["held_out"];
  CHECK(distance(worse["difference"], -std::abs(sum)) < 1e-6);
  CHECK(distance(worse["difference_se"], std::sqrt((squares - sum * sum / 40) * 40 / 39)) < 1e-6);
}

TEST_CASE("folds that one mistyped label has made lopsided get a warning") {
  std::string table = kHeader;
  Labels labels = kLabels;
  for (int who = 0; who < 10; ++who) {
    labels[0] = who == 3 ? 1 : 0;
    table += rows(std::to_string(who), labels, {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1}, 1);
  }
  CHECK(warns(job("compare one.gram - --concept who --ignore n --baselines none", table),
              "one of the 2 folds has 144 of the 160 responses"));
}

TEST_CASE("a climb does not stay where a sensitivity has ceased to matter") {
  const Json result = job(
      "compare one.gram exemplar.csv --response yes --out-of 1000 --baselines exemplar --folds 2");
  CHECK(distance(result["models"][1]["log_likelihood"], -6846.5) < 0.1);
}

TEST_CASE("intervals follow the profile over a plateau, and say that they are pooled") {
  const std::string options = " --response yes --out-of n --ignore subj";
  const Json plateau = job("fit two.gram plateau.csv" + options);
  CHECK(parameter(plateau["fits"][0], "b")["high"] == 20);
  CHECK(notes(plateau, "ignore differences between people"));
  const Json narrow = job("fit two.gram narrow.csv" + options);
  CHECK(distance(parameter(narrow["fits"][0], "eta")["low"], 0.196) < 0.0006);
  CHECK(job("fit two.gram complete.csv --by learner")["notes"].empty());
}

TEST_CASE("from positive examples alone, the baselines set similarity against a criterion") {
  const Json models =
      job("compare intervals.gram positives.csv --response yes --out-of 40 "
          "--features size --baselines exemplar,prototype")["models"];
  const std::vector<double> yes = {1,  1,  1,  2,  3,  4,  5, 7, 9, 12, 16, 22, 30, 40, 40,
                                   30, 40, 30, 22, 16, 12, 9, 7, 5, 4,  3,  2,  1,  1,  1};
  for (const std::size_t m : {1, 2}) {
    const auto height = [&](const std::vector<double>& at) {
      double sum = 0;
      for (int size = 1; size <= 30; ++size) {
        const auto near = [&](double to) {
          return std::exp(-std::exp(at[0]) * std::abs(size - to) / 29);
        };
        const double similar = m == 1 ? near(14) + near(15) + near(17) : near(46 / 3.0);
        const double eta = std::abs(at[2]);
        const double p = eta + (1 - 2 * eta) * similar / (similar + std::exp(at[1]));
        sum += yes[size - 1] * std::log(p) + (40 - yes[size - 1]) * std::log1p(-p);
      }
      return sum;
    };
    std::vector<double> top = {2, 0, 0.05};
    CHECK(distance(models[m]["log_likelihood"], climb(top, height)) < 0.02);
    CHECK(models[m]["r2"] > 0.9);
  }
}

TEST_CASE("a rule's agreement stands beside the count that it is of") {
  const Json found = job("fit two.gram agreement.csv --online")["runs"][0];
  CHECK(found["responses"] == 44);
  CHECK(found["out_of"] == 4);
  CHECK(found["agreeing"] == 4 * found["agreement"].get<double>());
  CHECK(contains(run(words_in("fitting", "fit two.gram agreement.csv --online")).out,
                 found["agreeing"].dump() + " of 4"));
}

TEST_CASE("curves of different lengths stand under their own blocks") {
  std::istringstream out(
      run(words_in("fitting", "fit one.gram ragged.csv --concept cond --online --curve cond,block"))
          .out);
  std::map<std::string, Words> lines;
  for (std::string line; std::getline(out, line);) {
    Words cells = words_in("", line);
    if (!cells.empty()) lines[cells[0]] = cells;
  }
  CHECK(lines["block"] == Words{"block", "1", "2", "3", "4"});
  CHECK(lines["short"] == Words{"short", "people", "0.500", "0.500", "-", "-"});
  CHECK(lines["late"] == Words{"late", "people", "-", "-", "0.000", "0.000"});
}

TEST_CASE("one person spelled in two ways gets a warning, in every job") {
  for (const std::string command : {"fit", "compare", "curve", "simulate"}) {
    CHECK(warns(job(command + " two.gram participant_case.csv --concept participant --features "
                              "colour,size"),
                "`anna` and `ANNA`"));
  }
  CHECK(warns(job("fit one.gram - --by who", "who,a,label,response\n7,0,0,0\n07,1,1,1\n"),
              "`07` and `7`"));
}

TEST_CASE("a person whose initials are NA is refused with the cause, and can be kept") {
  const std::string table = "who,a,label,response\nNA,0,0,0\nJB,1,1,1\n";
  const Words words = words_in("fitting", "fit one.gram - --by who");
  CHECK(contains(run(words, table).err, "`NA` marks a missing cell"));
  CHECK(run_json(words + Words{"--missing", ""}, table)["fits"][0]["group"] == "NA");
}

TEST_CASE("a wide table has the prototype's likelihood, in little time") {
  const Program program(words_in(
      "fitting", "compare one.gram wide1000.csv --baselines prototype --threads 1 --json"));
  program.cap(RLIMIT_CPU, 20);
  const Json model = Json::parse(program.wait().out)["models"][1];
  CHECK(model["converged"] == true);
  CHECK(model["log_likelihood"] > 1000 * std::log(0.5));
}

Words trials_job(const std::string& rest) {
  return words_in("files",
                  "fit g.gram --features color,shape,size --online --fixed --set eta=0.1 " + rest);
}

TEST_CASE("numbered buttons are matched to labels aloud, or as the user says") {
  const std::string buttons = "buttons.csv --positive A --concept subj";
  const Json guessed = run_json(trials_job(buttons));
  CHECK(notes(guessed, "`1` as `A` and `0` as `B`"));
  CHECK(warns(guessed, "38 of 48 responses run against the labels"));
  const Scratch scratch;
  const Json told =
      run_json(trials_job(buttons + " --answers 0=A,1=B --out " + scratch.path("fit.json")));
  CHECK(distance(told["total"]["log_likelihood"], -21.025) < 0.001);
  CHECK((told["warnings"].empty() && told["notes"].empty()));
  const Json applied = run_json({"predict", scratch.path("fit.json"), input("files/buttons.csv")});
  CHECK(distance(applied["total"]["log_likelihood"], -21.025) < 0.001);
  for (const auto& [answers, message] :
       std::map<std::string, std::string>{{"0=A", "`1` is not a response"},
                                          {"0=A,1=C", "no label `C`"},
                                          {"0=A,0=B", "twice"},
                                          {"A", "RESPONSE=LABEL"}}) {
    const Finished refused = run(trials_job((buttons + " --answers ").append(answers)));
    CHECK_MESSAGE((refused.status == 2 && contains(refused.err, message)), refused.err);
  }
}

TEST_CASE("one person whose keys were the other way round is named") {
  std::string table = "who,a,label,response\n";
  for (const std::string who : {"ann", "bob", "cy"}) {
    for (int i = 0; i < 10; ++i) table += who + (who == "bob" ? ",0,0,1\n" : ",0,0,0\n");
    for (int i = 0; i < 10; ++i) table += who + (who == "bob" ? ",1,1,0\n" : ",1,1,1\n");
  }
  CHECK(warns(job("fit one.gram - --concept who", table), "20 of 20 responses of `bob`"));
}

TEST_CASE("a time-out is no response, but its feedback still counts") {
  const std::string psychopy =
      " --label corrAns --response key_resp.keys --positive f --concept participant";
  for (const std::string& rest :
       {std::string("jspsych.csv --label category --positive f --concept subject"),
        "psychopy_none.csv" + psychopy, "psychopy_blank.csv" + psychopy,
        "psychopy_none.csv --answers None=" + psychopy,
        "psychopy_blank.csv --trial trials.thisRepN,trials.thisTrialN" + psychopy}) {
    const Json result = run_json(trials_job(rest));
    CHECK_MESSAGE(distance(result["total"]["log_likelihood"], -30.035) < 0.001, rest);
    CHECK(result["warnings"].empty());
  }
  CHECK(warns(run_json(trials_job("psychopy_blank.csv --trial trials.thisTrialN" + psychopy)),
              "counter starts again"));
}

}  // namespace
}  // namespace gramarye::test

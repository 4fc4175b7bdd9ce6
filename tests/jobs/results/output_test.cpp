// CSV and saved runs below the command line, and the seeds and findings of the fuzzers.
#include <doctest/doctest.h>

#include "../../fuzz/targets.hpp"
#include "data/files/files.hpp"
#include "data/reading/read_table.hpp"
#include "jobs/predict/predict.hpp"
#include "jobs/problem/grammar_files.hpp"
#include "jobs/results/csv.hpp"
#include "jobs/results/text/grid.hpp"
#include "jobs/results/text/parts.hpp"
#include "jobs/saved/run_file.hpp"
#include "scratch.hpp"

namespace gramarye {
namespace {

using doctest::Contains;
using test::Scratch;
using Cells = std::vector<std::string>;

std::string csv_of(const ResultFrame& rows) {
  std::ostringstream text;
  write_csv(text, rows);
  return text.str();
}

TEST_CASE("a written table holds no formula for a spreadsheet, and reads back as it was") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"+", "+"},           {"-", "-"},
      {"-1", "-1"},         {"+1e3", "+1e3"},
      {"0101", "0101"},     {"=1+1", "'=1+1"},
      {"-x.a", "'-x.a"},    {"+-+", "'+-+"},
      {"@A1", "'@A1"},      {"='a'", "\" ='a'\""},
      {"'-'", "'-'"},       {"a;=1", "\"a;=1\""},
      {"a\nb", "\"a\nb\""}, {"=A(\"b\",1)", "\"'=A(\"\"b\"\",1)\""}};
  for (const auto& [cell, written] : cases) {
    const ResultFrame table{.columns = {"=n", "label"}, .rows = {{"1", cell}}};
    CHECK(csv_of(table) == "'=n,label\n1," + written + "\n");
    const Table back = read_table(Scratch().write("t.csv", csv_of(table)));
    CHECK(back.columns.at(0).name == "=n");
    CHECK(back.columns.at(1).cell(0) == cell);
  }
  CHECK(csv_of({.columns = {"a"}, .rows = {{""}, {"1"}}}) == "a\nNA\n1\n");
}

TEST_CASE("nested results become tidy tables") {
  struct Case {
    std::string table;
    std::string document;
    std::string csv;
  };
  const std::vector<Case> cases = {
      {"class_probabilities",
       R"({"command":"infer","predictions":[{"id":"=a","classes":[{"label":"x","probability":0.25}]}]})",
       "id,label,probability\n'=a,x,0.25\n"},
      {"curves",
       R"({"command":"curve","curves":[{"concept":null,"parameters":{"b":2},"points":[{"block":1},{"block":2}]}]})",
       "concept,b,block\n,2,1\n,2,2\n"},
      {"curves", R"({"command":"fit","curves":{"r2":1,"points":[{"x":1}]}})", "x\n1\n"},
      {"parameters",
       R"({"command":"compare","models":[{"name":"m","parameters":[{"name":"b","free":true}]}]})",
       "model,name,free\nm,b,TRUE\n"},
      {"models",
       R"({"command":"compare","models":[{"name":"m","held_out":null,"log_evidence":null},
           {"name":"n","held_out":{"r2":0.5},"log_evidence":{"value":-1.5,"mcse":0.5}}]})",
       "name,log_evidence,held_out_r2,log_evidence_mcse\nm,,,\nn,-1.5,0.5,0.5\n"},
      {"groups",
       R"({"command":"compare","models":[{"name":"m"}],"groups":[{"group":"1","log_likelihoods":[-2]}]})",
       "group,log_likelihood_m\n1,-2\n"},
      {"tables",
       R"({"command":"reproduce","results":[{"name":"r","title":"no","tables":[{"title":"t","columns":["a","b"],"rows":[["x",1]]}]}]})",
       "result,table,row,column,value,text\nr,t,1,a,,x\nr,t,1,b,1,\n"},
      {"figures",
       R"({"command":"reproduce","results":[{"name":"r","figures":[{"title":"f","series":[{"name":"s","points":[{"x":1}]}]}]}]})",
       "result,figure,series,x\nr,f,s,1\n"}};
  for (const auto& [table, document, csv] : cases) {
    CHECK(csv_of(frames_of(result_document(
                               {"run", run_file_text(result_document({"json", document}), {})}),
                           Cells{table})
                     .at(0)) == csv);
  }
}

TEST_CASE("a saved run can reach no file, and its trees must be trees of its grammar") {
  const Scratch scratch;
  const std::string outside = scratch.write("outside.gram", "S -> true;");
  const SavedModel sound{{.sources = {{"g", "S -> x.a == 1 | not S;"}}},
                         SavedPosterior{.features = {{{"a", {Kind::integer}, true, {0, 1}}}},
                                        .task = "binary",
                                        .labels = {.classes = {"no", "yes"}},
                                        .productions = {"S -> not S", "S -> x.a == 1"},
                                        .samples = {{.listed = {{{1}, 0.75}, {{0, 1}, 0.25}}}}}};
  const auto first_prediction = [](const SavedModel& model) {
    const SavedModel back =
        read_saved_model({"run", run_file_text(ResultDocument(Json{{"format", 1}}), model)});
    const Tables tables{{"t", 1, {make_column("a", Cells{"1"})}}};
    return predict(*back.posterior, {"run", stored_request(back.grammar), tables})
        .predictions.at(0)
        .entries[0]
        .estimate.value;
  };
  CHECK(first_prediction(sound) == 0.75);
  const auto refuses = [&](const char* message, const auto& change) {
    SavedModel model = sound;
    change(model.grammar.sources[0].text, *model.posterior);
    CHECK_THROWS_WITH_AS(first_prediction(model), Contains(message), InputError);
  };
  refuses("no copy of", [&](auto& text, auto&) { text += "include \"" + outside + "\";"; });
  refuses("no production", [](auto& text, auto&) { text = "S -> true;"; });
  refuses("not a tree", [](auto&, auto& saved) { saved.samples[0].listed[0].productions = {0}; });
  refuses("not a tree",
          [](auto&, auto& saved) { saved.samples[0].listed[0].productions = {1, 1}; });
  refuses("not a tree", [](auto&, auto& saved) { saved.samples[0].listed[0].productions = {2}; });
  refuses("too few", [](auto&, auto& saved) { saved.samples.clear(); });
  refuses("another kind of label", [](auto&, auto& saved) { saved.task = "real"; });
  refuses("another kind of label", [](auto&, auto& saved) { saved.labels.classes.pop_back(); });
  CHECK_THROWS_WITH(stored_request(sound.grammar).locate(outside), Contains("no copy of"));

  SavedModel binary = sound;
  binary.grammar.plugin_inputs = {{"../up", std::string("\xFF\0a", 3)}};
  std::string copy;
  {
    const GrammarRequest request = stored_request(
        read_saved_model({"run", run_file_text(ResultDocument(Json{{"format", 1}}), binary)})
            .grammar);
    copy = request.locate("../up");
    CHECK(InputFile(copy, 10).rest() == binary.grammar.plugin_inputs[0].text);
  }
  CHECK(!std::filesystem::exists(copy));
}

TEST_CASE("an include is a file beside its includer, or else a preset") {
  const Scratch scratch;
  scratch.write("parts/a.gram", "A -> true;");
  const GrammarRequest request = open_grammar(scratch.write("main.gram", "S -> A;"));
  const Source part = request.includer("parts/a.gram", request.source);
  CHECK(part.text == "A -> true;");
  CHECK(request.includer("../parts/./a.gram", part).name == part.name);
  CHECK(request.includer("rr_dnf.gram", part).name == "<rr_dnf>");
  scratch.write("rr_dnf.gram", "mine");
  CHECK(request.includer("rr_dnf.gram", request.source).text == "mine");
  CHECK_THROWS_WITH(request.includer("parts", request.source), Contains("not a regular file"));
  CHECK_THROWS_WITH(request.includer("b.gram", request.source), Contains("no such file or preset"));
  CHECK(open_grammar("RR_DNF").source.name == "<rr_dnf>");
  CHECK_THROWS_WITH(open_grammar("rr_dfn"), Contains("did you mean `rr_dnf`?"));
}

TEST_CASE("terminal text is aligned and carries no control characters") {
  CHECK(printable("a\x1b[31m\u009B\n\xFF") == "a\uFFFD[31m\uFFFD\uFFFD\uFFFD");
  CHECK(printable("größe\n", true) == "größe\n");
  CHECK(shorten("größer", 4) == "grö…");
  CHECK(shorten("größe", 5) == "größe");
  Grid grid("lr");
  grid.add({"größe", "1"});
  grid.add({"色", "100"});
  CHECK(grid.lines() == Lines{"größe    1", "色     100"});
}

TEST_CASE("only all shows as 100%, and only none as 0%") {
  const std::vector<std::pair<double, std::string>> cases = {
      {0, "0%"},    {1e-4, "<0.1%"},    {0.004, "0.4%"},
      {0.5, "50%"}, {0.9999, ">99.9%"}, {1 - 1e-15, "100%"}};
  for (const auto& [fraction, text] : cases) CHECK(percent(fraction) == text);
  const Prediction right{.observed = 1, .entries = {{{1, 0}, 1}}};
  const Prediction wrong{.observed = 0, .entries = right.entries};
  std::vector<const Prediction*> rows(8000, &right);
  rows[0] = &wrong;
  CHECK(describe_scores({8000, 0, concept_output().score(rows)}).starts_with("accuracy >99.9%"));
}

TEST_CASE("the fuzzers' seeds are accepted, and what they once found is harmless") {
  const std::vector<std::pair<std::string, bool (*)(std::string_view)>> targets = {
      {"grammar", fuzz::try_grammar}, {"table", fuzz::try_table}, {"run", fuzz::try_run}};
  for (const auto& [name, target] : targets) {
    for (const auto& entry :
         std::filesystem::directory_iterator(GRAMARYE_SOURCE_DIR "/tests/fuzz/seeds/" + name)) {
      const std::string path = entry.path();
      CAPTURE(path);
      const bool found = entry.path().filename().string().starts_with("found_");
      CHECK((target(InputFile(path, 1U << 20U).rest()) || found));
    }
  }
}

}  // namespace
}  // namespace gramarye

// The reproduced results against the paper's printed figures, and the true column against the
// reference posteriors.
#include <algorithm>
#include <set>
#include <sstream>

#include "truths.hpp"

namespace gramarye::test {
namespace {

constexpr const char* kEstimator = "paper's estimator";
constexpr const char* kTruth = "true posterior";

/// From one run of the whole, with a quarter of the work so as to be quick.
const Json& reproduced(const std::string& name) {
  static const Json all = run_json({"reproduce", "--budget", "0.25"});
  for (const Json& exhibit : all["results"]) {
    if (exhibit["name"] == name) return exhibit;
  }
  throw std::runtime_error("no result " + name);
}

/// Each row of a table as an object, keyed by the columns.
std::vector<Json> rows_of(const Json& exhibit, const std::string& title) {
  std::vector<Json> rows;
  for (const Json& table : exhibit["tables"]) {
    if (table["title"] != title) continue;
    for (const Json& cells : table["rows"]) {
      REQUIRE(cells.size() == table["columns"].size());
      Json& row = rows.emplace_back();
      for (std::size_t i = 0; i < cells.size(); ++i) row[table["columns"][i]] = cells[i];
    }
  }
  REQUIRE_MESSAGE(!rows.empty(), title);
  return rows;
}

double gap(const Json& row, const char* column = kEstimator) {
  return std::abs(row[column].get<double>() - row["published"].get<double>());
}

void check_findings(const Json& exhibit) {
  for (const Json& row : rows_of(exhibit, "What the paper finds")) {
    CHECK_MESSAGE(row[kEstimator] == "yes", row.dump());
    CHECK_MESSAGE(row[kTruth] == "yes", row.dump());
  }
}

TEST_CASE("Table 3 is reproduced, and its commands give the same numbers") {
  const Json& exhibit = reproduced("table3");
  const std::vector<Json> rows = rows_of(exhibit, "Probability of A at b = 1");
  REQUIRE(rows.size() == 16);
  CHECK(rows[8]["published"] == 0.07);
  for (const Json& row : rows) CHECK(gap(row) <= 0.015);
  // The paper's own columns give 0.973, so only the true posterior reaches the 0.98 of its text.
  const Json fit = rows_of(exhibit, "Agreement at b = 1")[1];
  CHECK(std::abs(fit[kEstimator].get<double>() - 0.973) < 0.002);
  CHECK(gap(fit, kTruth) < 0.005);

  for (const auto& [index, column] : {std::pair{0, kEstimator}, {1, kTruth}}) {
    std::istringstream command(exhibit["commands"][index].get<std::string>());
    Words words(std::istream_iterator<std::string>(command), {});
    words.erase(words.begin());
    words[2] = source_file(words[2]);
    const std::vector<double> again = probabilities(run_json(words));
    for (std::size_t i = 0; i < rows.size(); ++i) CHECK(rows[i][column] == again[i]);
  }
}

TEST_CASE("Table 2 has the printed order and ratios") {
  const Json& exhibit = reproduced("table2");
  check_findings(exhibit);
  for (const auto& [title, b] : {std::pair{"At b = 1", 1}, {"At b = 6", 6}}) {
    const std::vector<Json> rows = rows_of(exhibit, title);
    const double scale = rows[0]["published"].get<double>() / rows[0][kEstimator].get<double>();
    // The paper rounds to three places.
    for (const Json& row : rows) {
      CHECK(std::abs(scale * row[kEstimator].get<double>() - row["published"].get<double>()) <
            0.001);
    }
    // The prior of x.f3 == 0 is 1/32, and it gets two of the nine examples wrong.
    const Json& rule = rows[b == 1 ? 0 : 2];
    const double joint = std::exp(-2.0 * b) / std::pow(1 + std::exp(-b), 9) / 32;
    const double evidence = reference("medin_schaffer_1978", b)["log_evidence"];
    CHECK(agrees(rule[kTruth], rule["true s.e."], joint / std::exp(evidence)));
  }
}

TEST_CASE("Table 6 is reproduced at both values of b") {
  const Json& exhibit = reproduced("table6");
  for (const auto& [b, most, r2] : {std::tuple{1, 0.015, 0.69}, {7, 0.04, 0.95}}) {
    const std::string at = " at b = " + std::to_string(b);
    for (const Json& row : rows_of(exhibit, "Probability of A" + at)) CHECK(gap(row) <= most);
    CHECK(std::abs(rows_of(exhibit, "Agreement" + at)[1][kEstimator].get<double>() - r2) <= 0.03);
  }
}

TEST_CASE("the six types have the printed errors, and II is inverted at b = 1") {
  const Json& exhibit = reproduced("shepard");
  check_findings(exhibit);
  const std::vector<Json> rows = rows_of(exhibit, "Errors at b = 3");
  REQUIRE(rows.size() == 6);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    CHECK(gap(rows[i]) <= 0.03);
    CHECK(agrees(rows[i][kTruth], rows[i]["true s.e."],
                 mean_error(reference("shepard_1961_type" + std::to_string(i + 1), 3))));
  }
}

TEST_CASE("the findings that the paper plots or lists hold both ways") {
  for (const char* name : {"fig4", "fig5", "fig6", "fig8", "fig9", "filtration", "table7"}) {
    CAPTURE(name);
    check_findings(reproduced(name));
  }
  for (const Json& row : rows_of(reproduced("fig5"), "Errors on the training set")) {
    if (row["b"] != 3) continue;
    const std::string data = row["concept"] == "LS" ? "ls" : "nls";
    CHECK(agrees(row[kTruth], row["true s.e."],
                 mean_error(reference("medin_schwanenflugel_1981_" + data, 3))));
  }
  // Early answers are fitted best by a low b, and late ones by a high b.
  const std::vector<Json> fits = rows_of(reproduced("fig7"), "R² against people");
  REQUIRE(fits.size() == 16);
  CHECK(fits[0][kEstimator] > fits[7][kEstimator]);
  CHECK(fits[8][kEstimator] < fits[15][kEstimator]);
}

TEST_CASE("the commonest patterns are those of the two best rules of one feature") {
  const Json& exhibit = reproduced("fig10");
  const Json& points = exhibit["figures"][0]["series"][0]["points"];
  REQUIRE(points.size() == 36);
  CHECK(std::set<Json>{points[0]["x"], points[1]["x"]} == std::set<Json>{"AAABBBB", "BBAABAB"});
  CHECK(contains(exhibit["notes"].dump(), "not public"));
}

TEST_CASE("a result asked for alone is the same, and prints its table") {
  Words words = {"reproduce", "Fig3", "--budget", "0.25", "--threads", "1"};
  CHECK(run_json(words)["results"] == Json::array({reproduced("table3")}));
  CHECK(contains(run(words).out, "B4       0.150      0.070"));
}

TEST_CASE("an unknown result is answered with the list") {
  const Finished finished = run({"reproduce", "table1"});
  CHECK(finished.status == 2);
  CHECK(contains(finished.err, "table2, table3"));
}

TEST_CASE("an interrupt leaves out the results that were not finished") {
  const Program program({"reproduce", "--json", "--threads", "1"});
  program.interrupt();
  const Finished finished = program.wait();
  CHECK(finished.status == -SIGINT);
  CHECK(warns(Json::parse(finished.out), "table7"));
}

}  // namespace
}  // namespace gramarye::test

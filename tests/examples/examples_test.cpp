// The commands of examples/README.md and of the manual, run as written.
#include <functional>
#include <map>

#include "pages.hpp"
#include "shown.hpp"

namespace gramarye::test {
namespace {

const Json& best_rule(const Json& result) { return result.at("merged_rules").at(0); }

const Json& row(const Json& result, const std::string& id) {
  for (const Json& prediction : result.at("predictions")) {
    if (prediction.at("id") == id) return prediction;
  }
  throw std::runtime_error("no row " + id);
}

double chance(const Json& result, const std::string& id) {
  return row(result, id).at("probability");
}

using Check = std::function<void(const Json&)>;

/// The best rule errs only on the noisy labels, and has these parts, in whatever order.
Check finds(Words parts, int noisy = 0) {
  return [parts = std::move(parts), noisy](const Json& result) {
    const std::string formula = best_rule(result).at("formula");
    CHECK(best_rule(result).at("errors") == noisy);
    for (const std::string& part : parts) CHECK_MESSAGE(contains(formula, part), formula);
  };
}

void check_prototype(const Json& result) {
  CHECK(chance(result, "A1") > 0.7);
  CHECK(chance(result, "B4") < 0.3);
}

void check_customers(const Json& result) {
  const Json& leaves = result.at("leaves");
  REQUIRE(leaves.size() == 3);
  const std::string first = leaves[0].at("condition");
  CHECK((contains(first, R"(x.plan == "basic")") && contains(first, "x.months < 1")));
  CHECK(contains(leaves[1].at("condition").get<std::string>(), "x.rating"));
}

void check_graded(const Json& result) {
  CHECK(result.at("engine") == "exact");
  CHECK(best_rule(result).at("probability") < 0.5);
  for (const char* number : {"4", "17", "32"}) {
    CHECK(chance(result, number) > 0.1);
    CHECK(chance(result, number) < 0.9);
  }
  CHECK(chance(result, "87") < 0.05);
}

void check_powers_of_two(const Json& result) {
  for (unsigned n = 1; n <= 100; ++n) {
    CHECK(std::abs(chance(result, std::to_string(n)) - ((n & (n - 1)) == 0 ? 1 : 0)) < 0.01);
  }
}

void check_parabola(const Json& result) {
  REQUIRE(result.at("predictions").size() == 25);
  double t = -3;
  for (const Json& prediction : result.at("predictions")) {
    // The noise has a standard deviation of 0.3.
    CHECK(std::abs(prediction.at("mean").get<double>() - (3 * t * t + 2)) < 0.1);
    t += 0.25;
  }
}

void check_poison(const Json& result) {
  finds({"forall y", R"(related("inside", x, y))", "organism", "=> y.injured == true"})(result);
  CHECK(chance(result, "nightshade") > 0.95);
  CHECK(chance(result, "honey") < 0.05);
}

void check_animals(const Json& result) {
  CHECK(row(result, "swan").at("predicted") == "bird");
  CHECK(row(result, "herring").at("predicted") == "fish");
  CHECK(row(result, "iguana").at("predicted") == "reptile");
  CHECK(row(result, "beaver").at("predicted") == "mammal");
}

void check_nested(const Json& result) {
  REQUIRE(result.at("outputs").size() == 25);
  std::string expected = "o";
  for (const Json& output : result.at("outputs")) {
    expected.insert(0, "<").append(">");
    CHECK(output.at("value") == expected);
  }
}

void check_kin_terms(const Json& result) {
  REQUIRE(result.at("words").size() == 3);
  // One example of each word is a mistake.
  for (const Json& word : result.at("words")) CHECK(word.at("meanings").at(0).at("errors") == 1);
}

Check extends_to_poodles(double low, double high) {
  return [=](const Json& result) {
    CHECK(chance(result, "poodle") > low);
    CHECK(chance(result, "poodle") < high);
  };
}

TEST_CASE("every example finds what its description says") {
  std::map<std::string, Check> checks = {
      {"medin_schaffer_1978.csv", check_prototype},
      {"customers.csv", check_customers},
      {"one_example.csv", check_graded},
      {"four_examples.csv", check_powers_of_two},
      {"scenes.csv", finds({"greatest(", "y.shape == x.shape"})},
      {"heavy.csv", finds({"scaled(x.metres", "scaled(x.grams"})},
      {"points.csv", check_parabola},
      {"things.csv", check_poison},
      {"daxes.csv", finds({"red", "cube", "blue", "ball"})},
      {"blickets.csv", finds({"dax(x)", R"(x.texture == "fuzzy")"})},
      {"dials.csv", finds({"count(f in features: x[f] == 1) == 2"})},
      {"animals.csv", check_animals},
      {"one_dalmatian.csv", extends_to_poodles(0.3, 0.7)},
      {"three_dalmatians.csv", extends_to_poodles(0, 0.15)},
      {"strings.csv", finds({R"(literal("a"))", R"(repeat(literal("b")))", "any()"})},
      {"doubled_evens.csv", finds({"map(y in filter(y in xs: y % 2 == 0): "})},
      {"nested.csv", check_nested},
      {"family.csv", check_kin_terms},
      {"sizes.csv", finds({"singleton(things)", "next(recurse("}, 28)},
      {"sorted.csv", finds({"recurse(remove(xs, m"})},
      {"reversed.csv", finds({"append(recurse(tail(xs)), head(xs))"})},
      {"no_repeats.csv", finds({"cons(head(xs), ", "recurse("})},
  };
  const Desk desk;
  std::filesystem::remove(desk.path("examples/blicket/dax.gram"));
  for (const Block& block : blocks_of("examples/README.md")) {
    for (const std::string& command : lines_of(block.text)) {
      CAPTURE(command);
      const auto check = std::ranges::find_if(
          checks, [&](const auto& entry) { return contains(command, '/' + entry.first); });
      REQUIRE(check != checks.end());
      const Json result = desk.result_of(command);
      const bool program =
          result.at("task") == "values" || result.contains("outputs") || result.contains("words");
      const bool excused = result["task"] == "real" && warns(result, "no round trip");
      CHECK(
          (program ? result.at("engine") == "search" : result.at("converged") == true || excused));
      check->second(result);
      checks.erase(check);
    }
  }
  CHECK(checks.empty());
}

TEST_CASE("shown output allows for another seed, but not for another answer") {
  const std::string printed =
      "Engine  tempering, 1357 steps: converged\n"
      "  0.224  █████▍  0  33%  x.a == 1 and x.b > 6\n"
      "  plain.gram  -1588.8  -40.0 ± 5.7\n";
  for (const char* shown : {"0.231  █████▌  0  33%  x.a == 1 and x.b > 6", "0.224 0",
                            "Engine tempering, … converged", "plain.gram  -1588.5  -39.4 ± 6.3"}) {
    CHECK_MESSAGE(prints(printed, shown), shown);
  }
  for (const char* shown :
       {"0.300  0  33%  x.a == 1 and x.b > 6", "0.224  1  33%  x.a == 1 and x.b > 6",
        "0.224  0  33%  x.a == 1 and x.b > 7", "0.224  0  33%  x.a == 1 or x.b > 6",
        "0.224  0  33%  x.a == 1", "x.b > 6", "Engine tempering, … not converged",
        "plain.gram  -1588.8  40.0 ± 5.7", "plain.gram  -1588.8  -40.0 ± 0.6"}) {
    CHECK_FALSE_MESSAGE(prints(printed, shown), shown);
  }
}

/// Saves the files of a page, types its commands, and finds what it shows in what they print.
void follow(const std::string& page, const Desk& desk) {
  Finished last;
  std::size_t shown = 0;
  for (const Block& block : blocks_of(page)) {
    CAPTURE(block.text);
    // These build or install the program, which scripts/check-install tests.
    if (block.language == "bash") continue;
    if (block.language == "sh") {
      last = desk.type(lines_of(block.text).at(0));
      REQUIRE(lines_of(block.text).size() == 1);
      CHECK_MESSAGE(last.status == (contains(block.text, "slip.gram") ? 2 : 0), last.err);
    } else if (block.language == "text") {
      const std::string printed = last.out + last.err;
      for (const std::string& line : lines_of(block.text)) {
        CAPTURE(line);
        CHECK_MESSAGE(prints(printed, line), printed);
        ++shown;
      }
    } else {
      REQUIRE(block.file.ends_with('.' + block.language));
      desk.write(block.file, block.text);
    }
  }
  CHECK(shown > 0);
}

TEST_CASE("the guide prints what it shows") {
  for (const std::string& page : pages_in("docs/guide")) {
    // The Python tests follow the first, and the next test the second.
    if (page.ends_with("/python.md") || page.ends_with("/grammar.md")) continue;
    CAPTURE(page);
    follow(page, Desk());
  }
}

TEST_CASE("the guide's grammar learns the card game") {
  const Desk desk;
  follow("docs/guide/grammar.md", desk);
  const Json result = desk.result_of("gramarye infer cards.gram cards.csv");
  finds({"red(x)", "x.rank > "})(result);
  CHECK(chance(result, "JH") > 0.95);
  CHECK(chance(result, "QS") < 0.05);
  CHECK(std::abs(chance(result, "8D") - 2.0 / 3) < 0.05);
}

TEST_CASE("the commands for saved runs work as written") {
  const Desk desk;
  for (const std::string& command : lines_of(blocks_of("docs/reference/runs.md").at(0).text)) {
    const Finished finished = desk.type(command);
    CHECK_MESSAGE(finished.status == 0, finished.err);
  }
  CHECK(desk.read("rules.csv").starts_with("formula,"));
  CHECK(desk.read("draws.csv").starts_with(".chain,"));
}

TEST_CASE("the command for the paper's results works, given less work") {
  const std::string command =
      lines_of(blocks_of("docs/reference/reproduction.md").at(0).text).at(0);
  const Finished finished = Desk().type(command + " --budget 0.1");
  CHECK_MESSAGE(finished.status == 0, finished.err);
}

TEST_CASE("the command for a checkpoint works as written, and leaves no file") {
  const Desk desk;
  const Finished finished =
      desk.type(lines_of(blocks_of("docs/reference/clusters.md").at(0).text).at(0));
  CHECK_MESSAGE(finished.status == 0, finished.err);
  CHECK_FALSE(std::filesystem::exists(desk.path("job.checkpoint")));
}

TEST_CASE("the documented plugin builds against the installed header alone, and works") {
  const std::vector<Block> blocks = blocks_of("docs/reference/plugins.md");
  const Block& listing = blocks.at(0);
  CHECK(listing.text == read_source(listing.file));
  CHECK(lines_of(listing.text).size() < 40);
  CHECK(blocks.at(2).text == read_source("examples/plugin/digits.gram"));

  const Desk desk;
  desk.write(listing.file, listing.text);
  const Words commands = lines_of(blocks.at(1).text);
  REQUIRE(commands.size() == 3);
  for (const std::string& command : {commands[0], commands[1]}) {
    const Finished finished = desk.type(command);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
  }
  CHECK(desk.read(".local/include/gramarye/plugin.hpp") ==
        read_source("include/gramarye/plugin.hpp"));
  finds({"digit_sum(x.n) == 7"})(desk.result_of(commands[2]));
}

TEST_CASE("the number game follows the range of the table") {
  std::string table = "id,n,label\n";
  for (int n = 5000; n < 7000; ++n) {
    const bool example = n == 6101 || n == 6132 || n == 6150 || n == 6177;
    table += std::to_string(n) + ',' + std::to_string(n) + (example ? ",1\n" : ",\n");
  }
  const Json result = run_json({"infer", "number_game", "-"}, table);
  CHECK(chance(result, "6140") > 0.95);
  CHECK(chance(result, "5500") < 0.05);
}

}  // namespace
}  // namespace gramarye::test

#include "jobs/infer/infer.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "data/join.hpp"
#include "jobs/curve/curve.hpp"
#include "jobs/inspect/inspect.hpp"
#include "jobs/problem/advice.hpp"
#include "jobs/problem/presets.hpp"

namespace gramarye {
namespace {

using doctest::Approx;
using doctest::Contains;
using Strings = std::vector<std::string>;

Strings split(const std::string& text, char separator) {
  Strings parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// From columns such as "a:0 1 1", where `_` is an empty cell.
Table table(const Strings& columns) {
  Table made{.name = "t"};
  for (const std::string& column : columns) {
    const Strings parts = split(column, ':');
    Strings cells = split(parts[1], ' ');
    std::ranges::replace(cells, "_", "");
    made.rows = cells.size();
    made.columns.push_back(make_column(parts[0], cells));
  }
  return made;
}

Problem problem(const std::string& grammar, Tables tables, DataOptions options = {},
                Overrides overrides = {}) {
  const auto preset = find_preset(grammar);
  return prepare_problem({{.source = preset ? preset->source() : Source{"g", grammar},
                           .overrides = std::move(overrides)},
                          std::move(tables),
                          std::move(options)});
}

Problem dnf(const Strings& columns, DataOptions options = {}) {
  return problem("rr_dnf", {table(columns)}, std::move(options));
}

std::string predicted(const InferResult& result, std::size_t row) {
  return result.setup.output->cells(result.predictions.at(row), result.setup.classes).at(1);
}

double measured(const Scores& scores, const std::string& name) {
  const auto found = std::ranges::find(scores.measurements, name, &Measurement::name);
  return found != scores.measurements.end() ? found->value : NAN;
}

bool warns(const Strings& warnings, std::string_view part) {
  return std::ranges::any_of(warnings, [&](const std::string& warning) {
    return warning.find(part) != std::string::npos;
  });
}

TEST_CASE("a column's kind follows from its cells") {
  struct Case {
    std::string cells;
    Kind kind;
    bool categorical;
    std::vector<double> numbers;
    std::string warning;
  };
  const std::vector<Case> cases = {
      {"1 1 1", Kind::integer, true, {0, 1}},
      {"3.0 +1 \u22122", Kind::integer, true, {-2, 1, 3}},
      {"2 1 3 4 5 6 7 8 9 10 11", Kind::integer, false, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
      {"0.5 NA ? _ NaN 1e1", Kind::real, false, {0.5, 10}},
      {"0,5 1,250 2", Kind::real, false, {0.5, 1.25, 2}},
      {"TRUE false True", Kind::boolean, true, {0, 1}},
      {"red green inf", Kind::text, true},
      {"1 2 oops", Kind::text, true, {}, "t:3:1: column `a` looks numeric, but `oops`"},
      {"1,234 2,500 900", Kind::text, true, {}, "decimals or thousands"},
      {"0101 1100", Kind::text, true, {}, "--split"},
      {"red Red", Kind::text, true, {}, "count as different values"},
      {"red red.", Kind::text, true, {}, "count as different values"},
      {"caf\u00E9 cafe\u0301", Kind::text, true, {}, "count as different values"},
      {"caf\u00E9 caf\u00E8", Kind::text, true},
      {"red \uFF52\uFF45\uFF44", Kind::text, true, {}, "count as different values"},
      {"red red\u200B", Kind::text, true, {}, "count as different values"},
      {"1\u00A0500 2\u202F000 3", Kind::text, true, {}, "looks numeric"},
      {"p q r s t u v w", Kind::text, true, {}, "looks like an identifier"},
  };
  for (const Case& each : cases) {
    CAPTURE(each.cells);
    const std::string blanks(static_cast<std::size_t>(std::ranges::count(each.cells, ' ')), ' ');
    const Problem made = dnf({"a:" + each.cells, "label:" + blanks});
    const Feature& feature = made.data.rows.objects.features.at(0);
    CHECK(feature.type.kind == each.kind);
    CHECK(feature.categorical == each.categorical);
    CHECK(feature.numbers == each.numbers);
    CHECK((each.warning.empty() ? made.warnings.empty() : warns(made.warnings, each.warning)));
  }
}

TEST_CASE("options give columns their roles") {
  const Strings columns = {"Name:p q r s", "code:01 10 11 00", "n:1 2 3 NA",
                           "set:u v u v",  "when:9 2 2 1",     "LABEL:1 0 _ 1"};
  const Problem made = dnf(columns, {.id = "name",
                                     .numeric = {"n"},
                                     .context = {"set"},
                                     .trial = {"when"},
                                     .split = {"code"},
                                     .max_thresholds = 1});
  const Reading& reading = made.data.reading;
  CHECK(reading.categorical == Strings{"code1", "code2"});
  CHECK(reading.numeric == Strings{"n"});
  CHECK(reading.capped == Strings{"n"});
  CHECK(reading.missing_cells == 1);
  CHECK(made.data.rows.name(2) == "r");
  CHECK(made.data.rows.objects.features[1].codes == std::vector<std::uint32_t>{0, 1, 1, 0});
  CHECK(made.data.rows.objects.scenes == std::vector<std::uint32_t>{0, 1, 0, 1});
  REQUIRE(made.data.examples.size() == 3);
  CHECK(made.data.examples[0].row == 3);
  CHECK(made.data.examples[2].trial == 2);

  const Problem some = dnf(columns, {.features = {"when"}, .where = {"set=v", "when!=2.0"}});
  CHECK(some.data.reading.rows == 1);
  CHECK(some.data.rows.name(0) == "4");
  CHECK(dnf(columns, {.where = {"when=9", "when=1"}}).data.reading.rows == 2);
}

TEST_CASE("a join matches rows on the shared columns, and fills in what is missing") {
  const Table stimuli = table({"Type:1 1 2", "item:a A a", "cat:x y y", "size:0,5 1,250 2"});
  Table trials = table({"type:2.0 1 1 1", "item:A a A NA", "cat:y _ NA y", "said:p q r s"});
  join_table(trials, stimuli, std::vector<std::string>{"said!=p"});
  const auto cells = [&](std::size_t column) {
    std::string text;
    for (std::size_t row = 0; row < trials.rows; ++row)
      text += trials.columns[column].cell(row) + " ";
    return text;
  };
  REQUIRE(trials.columns.size() == 5);
  CHECK(cells(1) == "A a A A ");
  CHECK(cells(2) == "y x y y ");
  // The first row matches nothing, which passes only because it is to be left out.
  CHECK(cells(4) == " 0.5 1.250 1.250 ");
  CHECK(warns(trials.remarks, "filled in 3 cells"));

  const auto refuses = [&](const Strings& columns, const char* message) {
    Table data = table(columns);
    CHECK_THROWS_WITH_AS(join_table(data, stimuli, {}), Contains(message), InputError);
  };
  refuses({"type:2 3"}, "t:2:1: --join: no row of t matches `type` = `3`");
  refuses({"type:2", "cat:x"}, "matches `type` = `2`, `cat` = `x`");
  refuses({"type:2 1"}, "t:2:1: --join: lines 1 and 2 of t both match");
  refuses({"kind:1"}, "share no column");
}

TEST_CASE("labels come back as they were written") {
  struct Case {
    std::string cells;
    LabelOptions options;
    Strings classes;
    std::vector<double> codes;
  };
  const std::vector<Case> cases = {
      {"Yes no YES", {}, {"no", "Yes"}, {1, 0, 1}},
      {"-1 1 1.0", {}, {"-1", "1"}, {0, 1, 1}},
      {"- - +", {}, {"-", "+"}, {0, 0, 1}},
      {"0 0 0", {}, {"0", "1"}, {0, 0, 0}},
      {"A B b", {.positive = "b"}, {"A", "B"}, {0, 1, 1}},
      {"A B C", {.positive = "C"}, {"not C", "C"}, {0, 0, 1}},
      {"10 9 2", {}, {"2", "9", "10"}, {2, 1, 0}},
  };
  for (const Case& each : cases) {
    CAPTURE(each.cells);
    const Problem made = dnf({"a:0 1 1", "label:" + each.cells}, {.labels = each.options});
    CHECK(made.labels.classes == each.classes);
    CHECK(made.labels.data == each.codes);
    CHECK(made.warnings.empty());
  }
  CHECK(warns(dnf({"a:0 1", "label:2 1"}).warnings, "`1` is taken as the concept"));
  CHECK(warns(dnf({"a:0 1 1 0 0 1", "label:yes yes yes no no yse"}).warnings,
              "t:6:3: only this row"));
  CHECK(warns(dnf({"a:0 1 2", "label:1.2 3 4.5"}).warnings, "look like measurements"));
  CHECK(warns(dnf({"id:p q Total", "a:0 1 1", "label:0 1 1"}).warnings, "t:3:1: the last row"));
}

TEST_CASE("what is unclear or wrong in the data is refused by name") {
  const Strings plain = {"id:p q", "a:0 1", "label:1 0"};
  const auto refuses = [](const std::string& grammar, Tables tables, DataOptions options,
                          const char* message) {
    CHECK_THROWS_WITH_AS(problem(grammar, std::move(tables), std::move(options)), Contains(message),
                         InputError);
  };
  refuses("rr_dnf", {table({"a:0 1", "label:A B"})}, {}, "--positive A");
  refuses("rr_dnf", {table({"a:0 1", "class:1 0"})}, {}, "--label");
  refuses("rr_dnf", {table(plain)}, {.labels = {.positive = "7"}}, "no row has the label `7`");
  refuses("rr_dnf", {table(plain)}, {.label = "lable"}, "did you mean `label`?");
  refuses("rr_dnf", {table(plain)}, {.features = {"label"}}, "which is the label");
  refuses("rr_dnf", {table(plain)}, {.where = {"id=z"}}, "no row has `z`");
  refuses("rr_dnf", {table(plain)}, {.features = {"id"}, .numeric = {"id"}}, "t:1:1: `p` is not a");
  refuses("rr_dnf", {table({"a:01 1", "label:1 0"})}, {.split = {"a"}}, "t:2:1: cannot split `1`");
  refuses("rr_dnf", {table({"s:1 _", "label:1 0"})}, {.context = {"s"}}, "this row has no `s`");
  refuses("rr_dnf", {table(plain), table({"b:0"})}, {}, "no column `a`");
  refuses("rr_dnf", {table(plain), table({"a:low"})}, {}, "`low` is not a number");
  refuses("rr_dnf", {table(plain), table({"a:0", "label:yes"})}, {}, "never have the label `yes`");
  refuses("rr_dnf", {table(plain), {}, table({"relation:in", "from:p", "to:z"})}, {},
          "t:1:6: no row has the id `z`");
  refuses("S -> x.label == 1;", {table(plain)}, {}, "it is the label");
  refuses("likelihood gaussian; S -> x.a;", {table({"a:0 1", "label:2.5 big"})}, {},
          "t:2:3: `big` is not a number");
}

TEST_CASE("overrides are laid over the grammar's own statements") {
  const auto with = [](Overrides overrides) {
    return setup_of(problem("prior dirichlet(alpha = 2, max_nodes = 9); S -> x.a == 1;",
                            {table({"a:0", "label:1"})}, {}, std::move(overrides)));
  };
  CHECK(with({}).prior.alpha == 2);
  CHECK(with({.parameters = {"alpha=3", "b=6"}}).prior.alpha == 3);
  CHECK(with({.parameters = {"b=2", "b=6"}}).parameters.at(0).value == 6);
  CHECK(with({.max_nodes = 5}).prior.max_nodes == 5);
  CHECK(!with({.prior = "fixed"}).prior.dirichlet);
  CHECK(with({.prior = "fixed"}).prior.max_nodes == 9);
  CHECK(with({.likelihood = "size_principle"}).parameters.at(0).name == "noise");
  CHECK_THROWS_WITH(with({.parameters = {"alpah=1"}}), Contains("did you mean `alpha`?"));
  CHECK_THROWS_WITH(with({.parameters = {"alpha=0"}}), Contains("above 0"));
  CHECK_THROWS_WITH(with({.parameters = {"b"}}), Contains("NAME=VALUE"));
}

TEST_CASE("summaries match a posterior worked by hand") {
  // At b = 0 the posterior is the prior: 1/2, 1/4 and 1/4. The data cannot tell a from b.
  const Problem made = problem(
      "likelihood outlier(b = 0); S -> x.a == 1 @ 2 | x.a == 1 and x.a != 0 | x.a == 1 and x.b == "
      "1;",
      {table({"a:1 1 0", "b:1 1 0", "label:1 0 0"})});
  const InferResult result = infer(made, {});
  REQUIRE(result.rules.size() == 3);
  CHECK(result.rules_mass == Approx(1));
  REQUIRE(result.merged_rules.size() == 2);
  const Rule& best = result.merged_rules[0];
  CHECK(best.formula == "x.a == 1");
  CHECK(best.probability == Approx(0.75));
  CHECK(best.fit->errors == 1);
  CHECK(best.fit->coverage == Approx(2.0 / 3));
  CHECK(*best.fit->precision == Approx(0.5));
  CHECK(result.profile.complexity.at(1).from == 2);
  CHECK(result.profile.complexity.at(1).probability == Approx(0.5));
  CHECK(result.profile.feature_weights.at(1).weight == Approx(0.125));
}

TEST_CASE("rules that differ on one row of a large table are not merged") {
  std::string numbers = "n:1";
  std::string labels = "label:0";
  for (int n = 2; n <= 6000; ++n) {
    numbers += fmt::format(" {}", n);
    labels += n == 2 ? " 1" : " 0";
  }
  const Problem made =
      problem("prior fixed; likelihood outlier(b = 20); S -> false @ 100 | x.n == k for k in 1..9;",
              {table({numbers, labels})});
  CHECK(infer(made, {}).merged_rules.at(0).formula == "x.n == 2");
}

TEST_CASE("production probabilities are the Dirichlet's posterior mean") {
  const Problem made =
      problem("likelihood outlier(b = inf); S -> A and A; A -> x.a == 1 | x.a == 0;",
              {table({"a:1 0", "label:1 0"})});
  const Profile profile = infer(made, {}).profile;
  REQUIRE(profile.productions.size() == 2);
  CHECK(profile.productions[0].uses == Approx(2));
  CHECK(profile.productions[0].probability == Approx(0.75));
  CHECK(profile.productions[1].probability == Approx(0.25));
}

TEST_CASE("two categories mix two runs evenly") {
  // With one rule, learning A fits both rows and learning B neither.
  const Problem made = problem("S -> x.a == 1;", {table({"a:1 0", "label:1 0"})});
  const InferResult result = infer(made, {.two_category = true});
  const double right = 1 / (1 + std::exp(-1));
  CHECK(result.predictions[0].entries[0].estimate.value == Approx(0.5));
  CHECK(result.outcome.log_evidence->value ==
        Approx(std::log((right * right + (1 - right) * (1 - right)) / 2)));
  REQUIRE(result.rules.size() == 2);
  CHECK(result.rules[1].category == "0");
  CHECK(result.rules[1].probability == Approx(0.5));
}

TEST_CASE("rules may give classes or numbers") {
  const InferResult classes =
      infer(problem(R"(likelihood exact_match(noise = 0); S -> if x.a == 1 then K else K;
                       K -> "cat" | "dog";)",
                    {table({"a:1 0 2", "label:dog cat _"})}),
            {});
  CHECK(predicted(classes, 2) == "cat");
  CHECK(classes.predictions[0].entries[1].estimate.value == Approx(1));

  const InferResult numbers =
      infer(problem("likelihood gaussian(sd = 0.1); S -> k * x.a for k in 1..4;",
                    {table({"a:1 2", "label:3.1 5.9"}), table({"a:10 20", "label:33 56"})}),
            {});
  CHECK(numbers.predictions[0].entries[0].estimate.value == Approx(30));
  CHECK(measured(*numbers.test_scores, "rmse") == Approx(std::sqrt(12.5)));
}

TEST_CASE("a class is matched in any letter case, and one out of reach draws a warning") {
  const Problem made = problem(R"(likelihood exact_match; S -> "cat" | "dog";)",
                               {table({"a:1 2 3", "label:Dog dog eel"})});
  const InferResult result = infer(made, {});
  CHECK(result.rules.at(0).probability > 0.99);
  CHECK(predicted(result, 0) == "Dog");
  CHECK(warns(result.warnings, "no rule can give the label `eel`"));
}

TEST_CASE("rows on which a numeric rule has no value are not passed over in silence") {
  const std::string grammar = "likelihood gaussian; S -> 1 / x.a | 2 / x.a;";
  const Table clean = table({"a:1 2", "label:1 1"});
  const Table zero = table({"a:1 0 1", "label:1 1 2"});
  CHECK(problem(grammar, {clean}).warnings.empty());
  CHECK(warns(problem(grammar, {table({"a:1 _", "label:1 1"})}).warnings,
              "row 2 has a label but no `a`"));
  CHECK(warns(infer(problem(grammar, {clean, zero}), {}).warnings, "leaves out 1 labelled row"));
  CHECK_THROWS_WITH(infer(problem(grammar, {zero}), {}), Contains("divisions by zero"));
}

TEST_CASE("the size principle needs objects besides the examples") {
  const std::string grammar = "likelihood size_principle; S -> x.n % k == 0 for k in 2..4;";
  CHECK(
      warns(problem(grammar, {table({"n:4 8", "label:1 1"})}).warnings, "other possible objects"));
  CHECK(problem(grammar, {table({"n:4 8 6", "label:1 1 _"})}).warnings.empty());
}

TEST_CASE("a made-up table suits the grammar") {
  const auto check = [](const std::string& grammar) {
    return check_problem(
        prepare_problem({.grammar = {.source = {"g", grammar}}, .label_use = LabelUse::optional}));
  };
  const CheckResult values = check(R"(S -> x.a == 0 | "red" != x.colour;)");
  CHECK(values.warnings.empty());
  CHECK(values.constant_rules->value == 0);
  for (const std::string grammar :
       {"S -> true | false;",
        "def near(a, b) = inside(a, b); S -> exists y in objects: near(x, y) and y.hurt;",
        R"(S -> exists y in context: related("eats", y, x);)",
        "S -> (exists y in objects: R); R -> related(r, x, y) for r in relations;"}) {
    CAPTURE(grammar);
    CHECK(check(grammar).warnings.empty());
  }
  CHECK_THROWS_WITH(check("S -> inside(x.a, 2);"), Contains("no function `inside`"));
}

TEST_CASE("a grammar that needs relations asks for them") {
  const Tables tables{table({"a:0", "label:1"})};
  CHECK_THROWS_WITH(problem("S -> inside(x, x);", tables), Contains("--relations FILE"));
  CHECK(warns(problem("S -> true | related(r, x, x) for r in relations;", tables).warnings,
              "--relations FILE"));
}

TEST_CASE("advice suits the engine and the likelihood") {
  const Problem numbers =
      problem("likelihood gaussian; S -> x.a | 1;", {table({"a:0", "label:1"})});
  const Posterior uneven{.engine = Engine::smc,
                         .stop = Stop::budget,
                         .diagnostics = {.largest_mcse = 0.1, .chains_agree = false}};
  const Strings warnings = run_warnings(numbers, {}, uneven);
  CHECK(warns(warnings, "a few populations"));
  CHECK(warns(warnings, "0.1 of the labels' standard deviation"));
  CHECK(!warns(warnings, "lower b"));
  CHECK(warns(run_warnings(dnf({"a:0", "label:1"}), {}, uneven), "lower b"));
}

TEST_CASE("relations reach the rules") {
  const Problem made =
      problem("likelihood outlier(b = inf); S -> (exists y in objects: eats(x, y)) | x.a == 1;",
              {table({"id:p q r", "a:0 1 0", "label:1 0 _"}),
               {},
               table({"relation:eats eats", "from:p r", "to:q q"})});
  CHECK(infer(made, {}).predictions[2].entries[0].estimate.value == Approx(1));
}

TEST_CASE("folds are stratified, seeded, and keep scenes whole") {
  const Strings columns = {"s:1 1 2 2 3 3 4 4 5 5 6 6", "a:0 1 0 1 0 1 0 1 0 1 0 1",
                           "label:1 1 1 0 0 0 0 0 0 0 0 0"};
  const Problem rows = dnf(columns);
  const auto folds = assign_folds(rows, 3, 1);
  CHECK(std::ranges::is_permutation(std::span(folds).first(3), std::vector{0U, 1U, 2U}));
  CHECK(std::ranges::count(folds, 0U) == 4);
  CHECK(folds == assign_folds(rows, 3, 1));
  CHECK(folds != assign_folds(rows, 3, 2));
  const Problem scenes = dnf(columns, {.context = {"s"}});
  const auto by_scene = assign_folds(scenes, 3, 1);
  for (std::size_t row = 0; row < 12; row += 2) CHECK(by_scene[row] == by_scene[row + 1]);
  CHECK_THROWS_WITH(assign_folds(scenes, 7, 1), Contains("6 labelled scenes"));
}

TEST_CASE("a held-out label is not seen") {
  // Each row alone supports the rule that gets the other wrong.
  const Problem made = problem("S -> x.a == 1 | x.a == 0;", {table({"a:1 0", "label:1 1"})});
  const Scores scores = *infer(made, {.folds = 2}).cross_validation->scores;
  CHECK(measured(scores, "accuracy") == 0);
  // The label needs that rule and an error, or the other rule and none.
  const double error = 1 / (1 + std::exp(1));
  CHECK(measured(scores, "log_loss") == Approx(-std::log(2 * error * (1 - error))));
}

TEST_CASE("a curve predicts each trial from the earlier ones") {
  const Experiment experiment({{.source = {"g", "S -> x.a == 1 | x.a == 0;"}},
                               Tables{table({"t:1 2 2 3", "a:1 1 0 1", "label:1 1 0 1"})},
                               {.trial = {"t"}, .one_learner = true}},
                              {});
  const auto trials =
      learning_curves(experiment, {.settings = {.tolerance = 0.005}}).curves.at(0).points;
  const std::vector<std::vector<double>> log_odds = {{0}, {1, -1}, {3}};
  REQUIRE(trials.size() == 3);
  for (std::size_t trial = 0; trial < 3; ++trial) {
    for (std::size_t row = 0; row < log_odds[trial].size(); ++row) {
      const double chance = trials[trial].predictions.at(row).entries[0].estimate.value;
      CHECK(std::abs(chance - 1 / (1 + std::exp(-log_odds[trial][row]))) < 0.02);
    }
  }
  CHECK(std::abs(trials[2].log_evidence->value -
                 infer(experiment.problem, {}).outcome.log_evidence->value) < 0.05);
}

TEST_CASE("check measures the prior") {
  const CheckResult result =
      check_problem(problem("prior fixed(max_nodes = 2); S -> true | x.a == 1 | not S @ 2;",
                            {table({"a:0", "label:1"})}));
  CHECK(*result.expected_size == Approx(2));
  CHECK(std::abs(result.beyond_limit.value - 0.25) < 0.03);
  CHECK(std::abs(result.constant_rules->value - 0.5) < 4 * result.constant_rules->mcse);
  CHECK(result.constant_rules->mcse < 0.01);
}

}  // namespace
}  // namespace gramarye

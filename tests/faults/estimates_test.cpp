// What `fit` and `compare` estimate, against plain sums and plain searches.
#include <algorithm>
#include <map>

#include "conjunctions.hpp"

namespace gramarye::test {
namespace {

using Point = std::vector<double>;

Json fit_two(const std::string& table, const Words& options = {}) {
  return run_json(Words{"fit", input("fitting/two.gram"), "-"} + kCounts + options,
                  kHeader + table);
}

ByObject some_counts(double b, double eta, int out_of, unsigned seed) {
  std::mt19937 random(seed);
  return draw_counts(choices(beliefs(kLabels, b), eta), out_of, random);
}

double distance(const Json& number, double truth) { return std::abs(number.get<double>() - truth); }

/// The point has b and eta. It is reflected at zero, so that a search cannot stick below that.
double plain_fit(const Point& point, const ByObject& yes, int out_of, unsigned used = ~0U) {
  return log_likelihood(choices(beliefs(kLabels, std::min(std::abs(point[0]), 20.0)),
                                std::min(std::abs(point[1]), 0.5)),
                        yes, out_of, used);
}

/// The ends of the values whose profile is within 1.92 of the maximum, between points of a grid.
std::array<double, 2> interval(const Point& values, const Point& profile, double peak) {
  const double level = peak - 1.9207;
  std::array<double, 2> ends = {HUGE_VAL, -HUGE_VAL};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (profile[i] < level) continue;
    for (const std::size_t j : {i - 1, i, i + 1}) {
      if (j >= values.size()) continue;
      const double share =
          profile[j] < level ? (profile[i] - level) / (profile[i] - profile[j]) : 0;
      const double end = std::lerp(values[i], values[j], share);
      ends = {std::min(ends[0], end), std::max(ends[1], end)};
    }
  }
  return ends;
}

TEST_CASE("200 people have the maxima and the intervals of an exact profile") {
  Point bs;
  Point etas;
  for (int i = 0; i <= 400; ++i) bs.push_back(20 * std::pow(i / 400.0, 2));
  for (int i = 0; i <= 500; ++i) etas.push_back(0.5 * std::pow(i / 500.0, 2));
  std::mt19937 random(12);
  std::vector<std::pair<ByObject, int>> people;
  std::string table;
  for (int who = 0; who < 200; ++who) {
    const int out_of = std::array{1, 4, 20, 1000}[who % 4];
    const double b = 0.3 * std::pow(30, uniform(random));
    const ByObject chances = choices(beliefs(kLabels, b), 0.35 * uniform(random));
    people.emplace_back(draw_counts(chances, out_of, random), out_of);
    table += rows(std::to_string(who), kLabels, people.back().first, out_of);
  }
  std::vector<Point> by_b(people.size(), Point(bs.size(), -HUGE_VAL));
  std::vector<Point> by_eta(people.size(), Point(etas.size(), -HUGE_VAL));
  for (std::size_t i = 0; i < bs.size(); ++i) {
    const ByObject inside = beliefs(kLabels, bs[i]);
    for (std::size_t j = 0; j < etas.size(); ++j) {
      ByObject log_odds{};
      double all_no = 0;
      for (int x = 0; x < kObjects; ++x) {
        const double p = std::clamp(etas[j] + (1 - 2 * etas[j]) * inside[x], 1e-12, 1 - 1e-12);
        log_odds[x] = std::log(p / (1 - p));
        all_no += std::log1p(-p);
      }
      for (std::size_t who = 0; who < people.size(); ++who) {
        double sum = people[who].second * all_no;
        for (int x = 0; x < kObjects; ++x) sum += people[who].first[x] * log_odds[x];
        by_b[who][i] = std::max(by_b[who][i], sum);
        by_eta[who][j] = std::max(by_eta[who][j], sum);
      }
    }
  }
  const Json result = fit_two(table, {"--by", "who"});
  CHECK(result["converged"] == true);
  CHECK(result["total"]["mcse"] == 0);
  for (std::size_t who = 0; who < people.size(); ++who) {
    CAPTURE(who);
    const Json& fit = result["fits"][who];
    Point top = {bs[std::ranges::max_element(by_b[who]) - by_b[who].begin()],
                 etas[std::ranges::max_element(by_eta[who]) - by_eta[who].begin()]};
    const double peak = climb(
        top, [&](const Point& at) { return plain_fit(at, people[who].first, people[who].second); });
    CHECK(distance(fit["log_likelihood"], peak) < 0.05);
    for (const auto& [name, ends] : {std::pair("b", interval(bs, by_b[who], peak)),
                                     std::pair("eta", interval(etas, by_eta[who], peak))}) {
      CHECK(distance(parameter(fit, name)["low"], ends[0]) < 0.05 * (ends[1] - ends[0]));
      CHECK(distance(parameter(fit, name)["high"], ends[1]) < 0.05 * (ends[1] - ends[0]));
    }
  }
}

/// The point has the log of each sensitivity, and then eta.
ByObject exemplar_choices(const Labels& labels, const Point& point) {
  ByObject inside{};
  for (int x = 0; x < kObjects; ++x) {
    std::array<double, 2> similar{};
    for (int y = 0; y < kObjects; ++y) {
      double apart = 0;
      for (int f = 0; f < 4; ++f) apart += bit(x ^ y, f) * std::min(50.0, std::exp(point[f]));
      if (labels[y] >= 0) similar[labels[y]] += std::exp(-apart);
    }
    inside[x] = similar[1] / (similar[0] + similar[1]);
  }
  return choices(inside, std::min(std::abs(point[4]), 0.5));
}

/// Eight objects, half of them in the concept.
Labels random_labels(std::mt19937& random) {
  Labels labels{};
  for (int x = 0; x < kObjects; ++x) {
    labels[x] = x < 8 ? x % 2 : -1;
    std::swap(labels[x], labels[random() % (x + 1)]);
  }
  return labels;
}

TEST_CASE("the exemplar model reaches its maximum on 30 random tables") {
  std::mt19937 random(5);
  const auto random_point = [&] {
    Point point(5, 0.2 * uniform(random));
    for (int f = 0; f < 4; ++f) point[f] = 3.5 * uniform(random) - 1.5;
    return point;
  };
  for (int table = 0; table < 30; ++table) {
    CAPTURE(table);
    const Labels labels = random_labels(random);
    Point point = random_point();
    const int out_of = table % 2 == 0 ? 1000 : 30;
    const ByObject yes = draw_counts(exemplar_choices(labels, point), out_of, random);
    const auto height = [&](const Point& at) {
      return log_likelihood(exemplar_choices(labels, at), yes, out_of);
    };
    double best = -HUGE_VAL;
    for (int start = 0; start < 3; ++start, point = random_point()) {
      best = std::max(best, climb(point, height));
    }
    const Json model = run_json(Words{"compare", input("fitting/one.gram"), "-", "--baselines",
                                      "exemplar", "--folds", "2"} +
                                    kCounts,
                                kHeader + rows("1", labels, yes, out_of))["models"][1];
    for (int f = 0; f < 4; ++f) point[f] = std::log(value(model, "c_f" + std::to_string(f + 1)));
    point[4] = value(model, "eta");
    CHECK(distance(model["log_likelihood"], height(point)) < 1e-6);
    CHECK(model["log_likelihood"] > best - 0.05);
  }
}

TEST_CASE("of two grammars that are equally good, neither often wins by two standard errors") {
  constexpr int kSets = 70;
  std::mt19937 random(3);
  int claims = 0;
  for (int set = 0; set < kSets; ++set) {
    // Each concept's learners favour f1 or f2, by the toss of a coin.
    std::string table = "task," + kHeader;
    for (int task = 0; task < 8; ++task) {
      const Labels labels = random_labels(random);
      Weights weights{.length = {1, 0}};
      weights.feature[random() % 2] = 4;
      const ByObject chances = choices(beliefs(labels, 2, weights), 0.1);
      for (int who = 0; who < 10; ++who) {
        table += rows(std::to_string(task) + ',' + std::to_string(who), labels,
                      draw_counts(chances, 1, random), 1);
      }
    }
    const Json result = run_json(
        {"compare", input("fitting/sal1.gram"), input("fitting/sal2.gram"), "-", "--ignore", "n",
         "--concept", "who,task", "--baselines", "none", "--folds", "4", "--threads", "1"},
        table);
    for (const Json& model : result["models"]) {
      const Json& held = model["held_out"];
      claims += held["difference"] < -2 * held["difference_se"].get<double>() ? 1 : 0;
    }
  }
  CHECK(claims <= kSets / 7);
}

/// A bit for each object whose cell is held out.
unsigned held_objects(const Json& result) {
  unsigned held = 0;
  for (const Json& cell : result["cells"]) {
    if (cell["held_out"] == true) held |= 1U << (std::stoi(cell["id"].get<std::string>()) - 1);
  }
  return held;
}

TEST_CASE("--hold-out fits the rest, and scores what was held out at that fit") {
  const ByObject yes = some_counts(1.2, 0.1, 60, 1);
  const Json result = fit_two(rows("1", kLabels, yes, 60), {"--hold-out", "0.25"});
  const unsigned held = held_objects(result);
  REQUIRE(std::popcount(held) == 4);
  CHECK(result["folds"] ==
        Json::parse(R"([{"group":null,"fold":1,"unit":"stimulus","units":4,"responses":240}])"));
  Point top = {1, 0.1};
  const double best = climb(top, [&](const Point& at) { return plain_fit(at, yes, 60, ~held); });
  const Json& fit = result["fits"][0];
  CHECK(distance(fit["log_likelihood"], best) < 0.002);
  CHECK(distance(fit["held_out"]["log_likelihood"], plain_fit(top, yes, 60, held)) < 0.05);
}

TEST_CASE("held-out responses have no bearing on their own predictions") {
  ByObject yes = some_counts(1.2, 0.1, 60, 2);
  const auto predictions = [&](const Words& options) {
    std::map<int, double> held;
    const Json result = fit_two(rows("1", kLabels, yes, 60), options);
    for (const Json& cell : result["cells"]) {
      if (cell["held_out"] == true) {
        held[std::stoi(cell["id"].get<std::string>()) - 1] = cell["predicted"];
      }
    }
    return held;
  };
  for (const Words& options : {Words{"--hold-out", "0.25"}, Words{"--folds", "4"},
                               Words{"--folds", "2", "--free", "weights,gamma"}}) {
    const std::map<int, double> before = predictions(options);
    const int changed = before.begin()->first;
    yes[changed] = 60 - yes[changed];
    const std::map<int, double> after = predictions(options);
    CHECK(after.at(changed) == before.at(changed));
    // With folds, it is among what the others are fitted to.
    CHECK((after != before) == (options[0] == "--folds"));
  }
}

TEST_CASE("when a person holds one rule, their other answers tell which") {
  const ByObject said = {0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 0, 0};
  const auto joint = [&](unsigned used) {
    double sum = 0;
    each_rule(kLabels, 1, {}, [&](unsigned holds, double probability) {
      for (int x = 0; x < kObjects; ++x) {
        if ((used >> x & 1U) != 0) probability *= (holds >> x & 1U) == said[x] ? 0.9 : 0.1;
      }
      sum += probability;
    });
    return std::log(sum);
  };
  const Json result = run_json({"fit", input("fitting/two.gram"), "-", "--ignore", "who,n",
                                "--fixed", "--choice", "sampling", "--hold-out", "0.4"},
                               kHeader + rows("1", kLabels, said, 1));
  CHECK(distance(result["total"]["held_out"]["log_likelihood"],
                 joint(~0U) - joint(~held_objects(result))) < 1e-6);
}

TEST_CASE("bias and gamma are fitted to their maximum") {
  std::mt19937 random(4);
  const ByObject yes = draw_counts(choices(beliefs(kLabels, 0.8), 0.15, 0.8, 1.8), 500, random);
  const auto height = [&](const Point& at) {
    return log_likelihood(choices(beliefs(kLabels, at[0]), at[1], at[2], at[3]), yes, 500);
  };
  const Json fit = fit_two(rows("1", kLabels, yes, 500), {"--free", "bias,gamma"})["fits"][0];
  const Point found = {value(fit, "b"), value(fit, "eta"), value(fit, "bias"), value(fit, "gamma")};
  Point top = {0.8, 0.15, 0.8, 1.8};
  CHECK(distance(fit["log_likelihood"], height(found)) < 1e-6);
  CHECK(distance(fit["log_likelihood"], climb(top, height)) < 0.01);
  for (const auto& [name, index] : {std::pair("bias", 2), std::pair("gamma", 3)}) {
    for (const char* end : {"low", "high"}) {
      Point rest = top;
      const double profile =
          climb(rest, [&, at = index, held = parameter(fit, name)[end]](Point point) {
            point[at] = held;
            return height(point);
          });
      CHECK(std::abs(height(top) - profile - 1.92) < 0.03);
    }
  }
}

TEST_CASE("weights are fitted to the maximum of the likelihood times their prior") {
  std::mt19937 random(6);
  const ByObject yes =
      draw_counts(choices(beliefs(kLabels, 0.5, {.feature = {1, 1, 1, 6}}), 0.1), 40, random);
  const auto fit_of = [&](const Point& at) {
    Weights weights{.length = {std::exp(at[0]), std::exp(at[1])}};
    for (int f = 0; f < 4; ++f) weights.feature[f] = std::exp(at[2 + f]);
    return log_likelihood(choices(beliefs(kLabels, 0.5, weights), 0.1), yes, 40);
  };
  for (const double spread : {0.2, 2.0}) {
    const auto height = [&](const Point& at) {
      double sum = fit_of(at);
      for (const double log_factor : at) sum -= std::pow(log_factor / spread, 2) / 2;
      return sum;
    };
    const Json fit = fit_two(rows("1", kLabels, yes, 40),
                             {"--free", "weights", "--weight-spread", std::to_string(spread),
                              "--set", "b=0.5", "--set", "eta=0.1"})["fits"][0];
    Point found;
    for (const Json& weight : fit["weights"])
      found.push_back(std::log(weight["factor"].get<double>()));
    REQUIRE(found.size() == 6);
    Point top(6);
    CHECK(distance(fit["log_likelihood"], fit_of(found)) < 1e-6);
    CHECK(std::abs(height(found) - climb(top, height)) < 0.05);
    CHECK(std::abs(found[5] - top[5]) < 0.1);
  }
}

TEST_CASE("--two-category mixes learners of the concept and of its opposite") {
  Labels opposite = kLabels;
  for (int& label : opposite) label = label < 0 ? label : 1 - label;
  const ByObject yes = some_counts(1.5, 0.05, 80, 7);
  const auto height = [&](const Point& at) {
    ByObject inside = beliefs(kLabels, std::abs(at[0]));
    const ByObject outside = beliefs(opposite, std::abs(at[0]));
    for (int x = 0; x < kObjects; ++x) inside[x] = (inside[x] + 1 - outside[x]) / 2;
    return log_likelihood(choices(inside, std::abs(at[1])), yes, 80);
  };
  const Json fit = fit_two(rows("1", kLabels, yes, 80), {"--two-category"})["fits"][0];
  Point top = {1, 0.1};
  CHECK(distance(fit["log_likelihood"], height({value(fit, "b"), value(fit, "eta")})) < 1e-6);
  CHECK(distance(fit["log_likelihood"], climb(top, height)) < 0.01);
}

TEST_CASE("with --context, a rule sees its own scene, whose labels come after all its answers") {
  struct Row {
    int scene, size, label, response;
  };
  const std::vector<Row> trials = {{1, 1, 0, 0}, {1, 2, 1, 1}, {2, 2, 0, 1}, {2, 3, 1, 1},
                                   {2, 1, 0, 0}, {3, 1, 1, 0}, {4, 3, 1, 1}, {4, 2, 0, 0}};
  const auto largest = [&](const Row& x) {
    return std::ranges::none_of(
        trials, [&](const Row& y) { return y.scene == x.scene && y.size > x.size; });
  };
  const std::vector<std::function<bool(const Row&)>> rules = {
      largest, [](const Row& x) { return x.size >= 2; }, [](const Row& x) { return x.size >= 3; }};
  double truth = 0;
  std::string table = "who,scene,size,label,response\n";
  for (const Row& x : trials) {
    double inside = 0;
    double total = 0;
    for (const auto& rule : rules) {
      double weight = 1;
      for (const Row& y : trials) {
        if (y.scene < x.scene && rule(y) != (y.label == 1)) weight *= std::exp(-1.5);
      }
      total += weight;
      inside += rule(x) ? weight : 0;
    }
    const double p = 0.1 + 0.8 * inside / total;
    truth += 2 * std::log(x.response == 1 ? p : 1 - p);
    // Two people's rows, interleaved, whose scenes have the same numbers.
    for (const char* who : {"ann", "bob"}) {
      table += who;
      for (const int cell : {x.scene, x.size, x.label, x.response})
        table += ',' + std::to_string(cell);
      table += '\n';
    }
  }
  const Scratch scratch;
  const std::string grammar =
      scratch.write("scenes.gram",
                    "prior fixed; likelihood outlier(b = 1.5);\n"
                    "S -> (forall y in context: y.size <= x.size) | x.size >= 2 | x.size >= 3;");
  const Json result = run_json(
      {"fit", grammar, "-", "--context", "scene", "--concept", "who", "--online", "--fixed"},
      table);
  CHECK(distance(result["total"]["log_likelihood"], truth) < 1e-6);
}

}  // namespace
}  // namespace gramarye::test

// A hierarchical posterior against quadrature. Each person gives counts for the eight objects.
#include <algorithm>
#include <random>

#include "trial_world.hpp"

namespace gramarye::test {
namespace {

using doctest::Approx;
using Vector = std::vector<double>;

constexpr int kPeople = 12;
constexpr int kAsked = 12;

struct Study {
  std::vector<std::array<int, 8>> yes;
  std::string table = "group,who,block,a,b,c,label,response\n";

  /// The first half are "x", and learn faster.
  Study() {
    std::mt19937 random(5);
    const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
    for (int who = 0; who < kPeople; ++who) {
      const double b = (who < kPeople / 2 ? 2 : 0.8) * std::exp(1.6 * uniform() - 0.8);
      std::array<int, 8>& own = yes.emplace_back();
      for (const int object : kOrder) {
        for (int i = 0; i < kAsked; ++i)
          own[object] += uniform() < small_choice(object, b, 0.1) ? 1 : 0;
        table += std::string(who < kPeople / 2 ? "x," : "y,") + std::to_string(who) + ",1," +
                 small_row(object) + std::to_string(own[object]) + '\n';
      }
    }
  }

  [[nodiscard]] Json fit(const Words& options) const {
    return run_grammar("fit", kSmallGrammar, table,
                       Words{"--features", "a,b,c", "--out-of", std::to_string(kAsked), "--by",
                             "who", "--hierarchical"} +
                           options);
  }
};

/// Equal steps, with the weight that a posterior gives to each.
struct Grid {
  Vector points;
  Vector weights;

  Grid(double low, double high, int count) : weights(count) {
    for (int i = 0; i < count; ++i) points.push_back(low + (high - low) * (i + 0.5) / count);
  }

  [[nodiscard]] double share_below(double point) const {
    const double step = points[1] - points[0];
    double below = 0;
    for (std::size_t i = 0; i < points.size(); ++i)
      below += weights[i] * std::clamp((point - points[i]) / step + 0.5, 0.0, 1.0);
    return below / std::accumulate(weights.begin(), weights.end(), 0.0);
  }
};

double kernel(double gap, double deviation) {
  return std::abs(gap) > 9 * deviation ? 0 : std::exp(-gap * gap / (2 * deviation * deviation));
}

double eta_at(double position) { return 0.5 / (1 + std::exp(-position)); }

/// Of log b in each condition, and of a shared eta.
struct Quadrature {
  Grid eta{-6, 1, 42};
  std::array<Grid, 2> means{Grid(-4, 5, 90), Grid(-4, 5, 90)};
  std::array<Grid, 2> spreads{Grid(0, 3, 40), Grid(0, 3, 40)};
  /// Of the first person.
  Grid first{-7, 8, 150};
  /// That the first condition's median is the higher.
  double above = 0;

  Quadrature(const Study& study, double centre, double width, double scale) {
    std::vector<std::array<double, 8>> inside;
    for (const double log_b : first.points) {
      std::array<double, 8>& own = inside.emplace_back();
      for (int object = 0; object < 8; ++object)
        own[object] = small_choice(object, std::min(20.0, std::exp(log_b)), 0);
    }
    for (std::size_t k = 0; k < eta.points.size(); ++k) {
      std::vector<Vector> fits(kPeople);
      for (int who = 0; who < kPeople; ++who) {
        for (const std::array<double, 8>& chances : inside)
          fits[who].push_back(fit_of(study.yes[who], chances, eta_at(eta.points[k])));
      }
      add(k, {given_eta(fits, 0, centre, width, scale), given_eta(fits, 1, centre, width, scale)});
    }
    above /= std::accumulate(eta.weights.begin(), eta.weights.end(), 0.0);
  }

 private:
  struct Condition {
    Vector means;
    Vector spreads;
    Vector first;
    double total = 0;
  };

  /// Over that of guessing, to keep it in range.
  static double fit_of(const std::array<int, 8>& yes, const std::array<double, 8>& inside,
                       double noise) {
    double fit = 1;
    for (int object = 0; object < 8; ++object) {
      const double p = noise + (1 - 2 * noise) * inside[object];
      fit *= std::pow(2 * p, yes[object]) * std::pow(2 - 2 * p, kAsked - yes[object]);
    }
    return fit;
  }

  [[nodiscard]] Condition given_eta(const std::vector<Vector>& fits, int condition, double centre,
                                    double width, double scale) {
    const Vector& mus = means[0].points;
    const Vector& sigmas = spreads[0].points;
    Condition sums{Vector(mus.size()), Vector(sigmas.size()), Vector(first.points.size())};
    for (std::size_t at = 0; at < mus.size() * sigmas.size(); ++at) {
      const std::size_t m = at / sigmas.size();
      const std::size_t s = at % sigmas.size();
      if (at == people_.size()) {
        Vector& shares = people_.emplace_back();
        for (const double z : first.points) shares.push_back(kernel(z - mus[m], sigmas[s]));
        const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
        for (double& share : shares) share /= total;
      }
      const auto average = [&](int who) {
        return std::transform_reduce(fits[who].begin(), fits[who].end(), people_[at].begin(), 0.0);
      };
      double weight = kernel(mus[m] - centre, width) * kernel(sigmas[s], scale);
      for (int who = 0; who < kPeople / 2; ++who) weight *= average(condition * kPeople / 2 + who);
      sums.total += weight;
      sums.means[m] += weight;
      sums.spreads[s] += weight;
      const double without = condition == 0 && weight > 0 ? weight / average(0) : 0;
      for (std::size_t i = 0; without > 0 && i < sums.first.size(); ++i)
        sums.first[i] += without * fits[0][i] * people_[at][i];
    }
    return sums;
  }

  void add(std::size_t k, const std::array<Condition, 2>& both) {
    const double prior = kernel(eta.points[k] - std::log(0.1 / 0.4), 1.5);
    const auto add_to = [&](Grid& grid, const Vector& own, double others) {
      for (std::size_t i = 0; i < own.size(); ++i) grid.weights[i] += prior * others * own[i];
    };
    eta.weights[k] = prior * both[0].total * both[1].total;
    for (int i = 0; i < 2; ++i) {
      add_to(means[i], both[i].means, both[1 - i].total);
      add_to(spreads[i], both[i].spreads, both[1 - i].total);
    }
    add_to(first, both[0].first, both[1].total);
    double lower = 0;
    for (std::size_t m = 0; m < both[0].means.size(); ++m) {
      above += prior * both[0].means[m] * (lower + both[1].means[m] / 2);
      lower += both[1].means[m];
    }
  }

  /// For each mean and spread, the share of people at each point.
  std::vector<Vector> people_;
};

/// Each bound is four standard errors for 4,000 independent draws.
void check_quantiles(const Grid& grid, const std::array<double, 3>& ours,
                     double (*position)(double)) {
  CHECK(std::abs(grid.share_below(position(ours[0])) - 0.025) < 0.01);
  CHECK(std::abs(grid.share_below(position(ours[1])) - 0.5) < 0.032);
  CHECK(std::abs(grid.share_below(position(ours[2])) - 0.975) < 0.01);
}

double log_of(double value) { return std::log(value); }

TEST_CASE("populations, a shared parameter, a person and a contrast agree with quadrature") {
  const Study study;
  const Words common = {"--between", "group", "--shared", "eta", "--draws", "4000"};
  for (const bool usual : {true, false}) {
    const Json result = study.fit(
        usual ? common : common + Words{"--median-prior", "b=1..4", "--spread-prior", "b=0.3"});
    const Quadrature truth = usual ? Quadrature(study, 0, 1.5, 1)
                                   : Quadrature(study, std::log(2), std::log(2) / 1.96, 0.3);
    CHECK(result["converged"] == true);
    REQUIRE(result["population"].size() == 3);
    for (int i = 0; i < 2; ++i) {
      const Json& own = result["population"][i];
      CHECK(own["group"] == (i == 0 ? "x" : "y"));
      check_quantiles(truth.means[i], {own["low"], own["median"], own["high"]}, log_of);
      check_quantiles(truth.spreads[i], {own["spread_low"], own["spread"], own["spread_high"]},
                      [](double x) { return x; });
    }
    const Json& eta = result["population"][2];
    CHECK(eta["group"].is_null());
    check_quantiles(truth.eta, {eta["low"], eta["median"], eta["high"]},
                    [](double x) { return std::log(x / (0.5 - x)); });
    const Json& first = parameter(result["fits"][0], "b");
    check_quantiles(truth.first, {first["low"], first["value"], first["high"]}, log_of);
    REQUIRE(result["contrasts"].size() == 1);
    CHECK(result["contrasts"][0]["groups"] == Json{"x", "y"});
    CHECK(std::abs(result["contrasts"][0]["probability"].get<double>() - truth.above) < 0.02);
  }
}

TEST_CASE("the draws are those that the summaries are of, on any number of threads") {
  const Study study;
  const Scratch scratch;
  Json result =
      study.fit({"--between", "group", "--threads", "1", "--out", scratch.path("run.json")});
  const Json again = study.fit({"--between", "group", "--threads", "3"});
  for (const char* key : {"timing", "settings"}) result[key] = again[key];
  CHECK(result == again);
  CHECK(result["total"]["bic"].is_null());
  const Json draws = Json::parse(scratch.read("run.json"))["result"]["draws"];
  REQUIRE(draws.size() == 4000);
  CHECK(draws[3999][".chain"] == 4);
  CHECK(draws[0].size() == 3 + 8 + 2 * kPeople);
  Vector gaps;
  for (const Json& draw : draws)
    gaps.push_back(draw["b_median[x]"].get<double>() - draw["b_median[y]"].get<double>());
  std::ranges::sort(gaps);
  const Json& contrast = result["contrasts"][0];
  CHECK(contrast["difference"] == Approx(gaps[2000]).epsilon(0.003));
  CHECK(gaps[98] < contrast["low"]);
  CHECK(gaps[102] > contrast["low"]);
}

TEST_CASE("a predictive band is as wide as the answers of the same people would vary") {
  const Study study;
  const Scratch scratch;
  const Json point =
      study.fit({"--curve", "block", "--out", scratch.path("run.json")})["curves"]["points"][0];
  const Json draws = Json::parse(scratch.read("run.json"))["result"]["draws"];
  std::mt19937 random(1);
  Vector rates;
  for (std::size_t i = 0; i < draws.size(); i += 4) {
    double errors = 0;
    for (int who = 0; who < kPeople; ++who) {
      const std::string index = '[' + std::to_string(who) + ']';
      for (const auto [object, label] : kExamples) {
        const double yes = small_choice(object, draws[i]["b" + index], draws[i]["eta" + index]);
        for (int k = 0; k < kAsked; ++k)
          errors += (static_cast<double>(random()) / 0x1p32 < yes) != label ? 1 : 0;
      }
    }
    rates.push_back(errors / (5 * kPeople * kAsked));
  }
  std::ranges::sort(rates);
  const double width = rates[975] - rates[25];
  CHECK(std::abs(point["predicted"].get<double>() - rates[500]) < width / 8);
  CHECK(std::abs(point["low"].get<double>() - rates[25]) < width / 6);
  CHECK(std::abs(point["high"].get<double>() - rates[975]) < width / 6);
}

TEST_CASE("sampled rules widen the Monte Carlo error to match, and short chains are not trusted") {
  const Study study;
  const Json exact = study.fit({})["population"][0];
  const Json sampled = study.fit({"--steps", "150", "--tolerance", "0.1"})["population"][0];
  CHECK(sampled["mcse"] > 2 * exact["mcse"].get<double>());
  CHECK(std::abs(sampled["median"].get<double>() - exact["median"].get<double>()) <
        4 * sampled["mcse"].get<double>());

  const Json hurried = study.fit({"--draws", "50"});
  CHECK(hurried["converged"] == false);
  CHECK(warns(hurried, "R-hat"));
  CHECK(warns(study.fit({"--shared", "eta", "--median-prior", "eta=0.3..0.42"}),
              "far out in the tail"));
}

TEST_CASE("simulated learners vary as asked, and their population is found") {
  const Scratch scratch;
  const std::string grammar = scratch.write("g.gram", kSmallGrammar);
  const Words simulate = {"simulate", grammar, "-",      "--online", "--learners", "60",
                          "--set",    "b=0.5", "--vary", "b=0.6",    "--vary",     "eta=0.4"};
  const std::string design = trial_table(make_trials(3, 64));
  const Json learners = run_json(simulate, design)["learners"];
  const Json result =
      run_json({"fit", grammar, "-", "--online", "--by", "learner", "--hierarchical"},
               run(simulate, design).out);
  const Json& b = result["population"][0];
  CHECK(b["low"] < 0.5);
  CHECK(b["high"] > 0.5);
  CHECK(b["spread_low"] < 0.6);
  CHECK(b["spread_high"] > 0.6);
  int covered = 0;
  for (std::size_t i = 0; i < 60; ++i) {
    const Json& own = parameter(result["fits"][i], "b");
    const Json& made = learners[i]["parameters"]["b"];
    covered += own["low"] < made && made < own["high"] ? 1 : 0;
  }
  CHECK(covered >= 51);
}

TEST_CASE("people who are numbered afresh in each condition are told apart, with a warning") {
  const Json result = run_grammar(
      "fit", kSmallGrammar, "g,who,a,label,response\nx,1,0,0,0\nx,2,1,1,1\ny,1,0,0,1\ny,2,1,1,1\n",
      {"--by", "who", "--between", "g", "--hierarchical"});
  CHECK(result["fits"].size() == 4);
  CHECK(warns(result, "different person in each"));
  CHECK(contains(result["notes"].dump(), "over half as wide as the prior"));
}

TEST_CASE("a hierarchical request that cannot work names its cause") {
  const std::string table = "g,who,a,label,response\nx,1,0,0,0\ny,2,1,1,1\n";
  const Words fit = {"fit", "rr_dnf", "-"};
  check_refused(fit + Words{"--between", "g"}, table, "--between needs --hierarchical");
  check_refused(fit + Words{"--hierarchical"}, table, "--by");
  check_refused(fit + Words{"--hierarchical", "--by", "who"}, table + "y,2,0,0,0.5\n",
                "5 proportions or more");
  for (const auto& [options, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--between", "gg"}, "--between"},
           {{"--where", "who=1"}, "needs several people"},
           {{"--fixed"}, "no population"},
           {{"--folds", "2"}, "--hold-out-by"},
           {{"--set", "b=1", "--set", "eta=0.1"}, "no parameter to fit"},
           {{"--model", "alcove"}, "at most 4 parameters"},
           {{"--shared", "gamma"}, "not one of the parameters"},
           {{"--median-prior", "b=4..1"}, "a rising range"},
           {{"--median-prior", "eta=0..0.2"}, "between 0 and 0.5"},
           {{"--spread-prior", "b=0"}, "above 0"},
           {{"--shared", "b", "--spread-prior", "b=1"}, "no spread"}}) {
    check_refused(fit + Words{"--by", "who", "--hierarchical"} + options, table, cause);
  }
}

}  // namespace
}  // namespace gramarye::test

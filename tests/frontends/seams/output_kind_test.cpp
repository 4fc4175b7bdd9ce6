// A new output kind and a likelihood for it, from this one file: rules that give a compass bearing,
// in degrees. Bearings cannot be averaged as numbers, since 350 and 10 are close.
#include "semantics/outputs/output_kind.hpp"

#include <cmath>
#include <numbers>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "frontends/cli/command.hpp"
#include "scratch.hpp"
#include "semantics/likelihoods/likelihood.hpp"

namespace gramarye {
namespace {

using doctest::Approx;
using Names = std::span<const std::string>;
using Words = std::vector<std::string>;

constexpr double kDegree = std::numbers::pi / 180;

/// An object's statistics are the cosine and the sine of its bearing.
class BearingOutput final : public OutputKind {
 public:
  [[nodiscard]] std::string_view name() const override { return "bearing"; }

  [[nodiscard]] std::size_t statistics_per_object(const Statistics& /*statistics*/) const override {
    return 2;
  }
  std::uint64_t accumulate(const Statistics& statistics, const Outputs& outputs,
                           const LabelNoise& /*learned*/, double weight,
                           std::span<double> sums) const override {
    for (std::size_t i = 0; i < statistics.objects; ++i) {
      if (std::isnan(outputs.at(i))) continue;
      sums[2 * i] += weight * std::cos(outputs.at(i) * kDegree);
      sums[2 * i + 1] += weight * std::sin(outputs.at(i) * kDegree);
    }
    return 40 * statistics.objects;
  }
  void predict(std::span<const RowMeans> parts, Prediction& prediction) const override {
    const Estimate north = parts[0].means[0];
    const Estimate east = parts[0].means[1];
    prediction.entries[0].estimate = {
        std::atan2(east.value, north.value) / kDegree,
        std::max(north.mcse, east.mcse) / std::hypot(north.value, east.value) / kDegree};
  }

  [[nodiscard]] Estimate error(const Prediction& prediction) const override {
    const Estimate bearing = prediction.entries[0].estimate;
    return {std::abs(std::remainder(bearing.value - prediction.observed, 360)), bearing.mcse};
  }
  [[nodiscard]] std::vector<Measurement> score(
      std::span<const Prediction* const> predictions) const override {
    double worst = 0;
    for (const Prediction* prediction : predictions)
      worst = std::max(worst, error(*prediction).value);
    return {{"worst_miss", worst, fmt::format("worst miss {:.1f}°", worst)}};
  }

  void add_fields(const Prediction& prediction, Names /*classes*/, Json& row) const override {
    row["bearing"] = prediction.entries[0].estimate.value;
  }
  [[nodiscard]] Words headings(Names /*classes*/) const override { return {"label", "bearing"}; }
  [[nodiscard]] Words cells(const Prediction& prediction, Names /*classes*/) const override {
    return {fmt::to_string(prediction.observed),
            fmt::format("{:.1f}°", prediction.entries[0].estimate.value)};
  }
};

class VonMises final : public Likelihood {
 public:
  explicit VonMises(const LikelihoodInputs& inputs)
      : kappa_(inputs.parameters[0].value_or(0)),
        examples_(inputs.observations.begin(), inputs.observations.end()) {
    work = 20 * examples_.size();
  }

  [[nodiscard]] double score(const Outputs& outputs, double /*floor*/) const override {
    ScoreSum product;
    for (const Observation& example : examples_) {
      const double miss = (outputs.at(example.row) - example.label) * kDegree;
      product.add(1, std::exp(kappa_ * std::cos(miss)) / (360 * std::cyl_bessel_i(0, kappa_)));
    }
    return product.score();
  }

 private:
  double kappa_;
  std::vector<Observation> examples_;
};

void add_bearings(Registry& registry) {
  static const BearingOutput kBearing;
  registry.add_likelihood(
      {.name = "von_mises",
       .parameters = {{"kappa", 1, 0, 100}},
       .kinds = {Kind::integer, Kind::real},
       .output = &kBearing,
       .make = [](const LikelihoodInputs& inputs) { return std::make_unique<VonMises>(inputs); }});
}

std::string run(const Words& words) {
  std::ostringstream out;
  Host host{.extend = add_bearings, .out = &out};
  execute(words, host);
  return out.str();
}

/// The posterior mean of the wind's bearing plus a turn of -40, 0 or 40, given the table below.
double true_bearing(double wind) {
  double north = 0;
  double east = 0;
  for (const double turn : {-40, 0, 40}) {
    const double weight = std::exp(
        2 * (std::cos((350 + turn - 20) * kDegree) + std::cos((90 + turn - 105) * kDegree)));
    north += weight * std::cos((wind + turn) * kDegree);
    east += weight * std::sin((wind + turn) * kDegree);
  }
  return std::atan2(east, north) / kDegree;
}

TEST_CASE("a new output kind and likelihood serve infer, curve, CSV, saved runs and predict") {
  const test::Scratch scratch;
  const std::string grammar = scratch.write(
      "wind.gram", "likelihood von_mises(kappa = 2); S -> x.wind - 40 | x.wind | x.wind + 40;");
  const std::string data = scratch.write("data.csv", "wind,label\n350,20\n90,105\n355,\n");
  const std::string saved = scratch.path("run.json");

  const Json inferred = Json::parse(run({"infer", grammar, data, "--json", "--out", saved, "--csv",
                                         "predictions=" + scratch.path("rows.csv")}));
  CHECK(inferred["task"] == "bearing");
  CHECK(inferred["predictions"][2]["bearing"] == Approx(true_bearing(355)));
  const std::string table = scratch.read("rows.csv");
  CHECK(table.starts_with("id,bearing,input\n1,"));
  CHECK(std::stod(table.substr(table.rfind("\n3,") + 3)) == Approx(true_bearing(355)));
  CHECK(run({"export", saved, "--csv", "predictions=-"}) == table);

  const std::string fresh = scratch.write("new.csv", "wind,label\n340,355\n180,\n");
  const Json predicted = Json::parse(run({"predict", saved, fresh, "--json"}));
  CHECK(predicted["predictions"][1]["bearing"] == Approx(true_bearing(180)));
  const double miss = std::abs(true_bearing(340) + 5);
  CHECK(predicted["test"]["worst_miss"] == Approx(miss));
  CHECK(predicted["test"]["best_rule"]["worst_miss"] == Approx(25));
  CHECK(run({"predict", saved, fresh}).find(fmt::format("worst miss {:.1f}° on 1 row", miss)) !=
        std::string::npos);

  // Before any example the turns cancel, and 350 is 30 from 20.
  const Json curve = Json::parse(run({"curve", grammar, data, "--sweep", "kappa=2", "--json"}));
  CHECK(std::abs(curve["curves"][0]["points"][0]["error"].get<double>() - 30) < 2);
}

}  // namespace
}  // namespace gramarye

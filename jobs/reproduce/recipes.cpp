// Which posteriors each result needs. Run counts are raised from the paper's five only where single
// runs differ widely, so that the mean depends little on the seed.
#include "jobs/reproduce/exhibits.hpp"
#include "jobs/reproduce/files.hpp"

namespace gramarye::paper {
namespace {

Case five_four(int b) { return {.path = "examples/medin_schaffer_1978.csv", .b = b}; }

/// One run in a few never meets the best formula at a high b, but a dozen together do.
Case listing(Case asked, std::string formulas) {
  asked.two_category = false;
  asked.runs = 12;
  asked.formulas = std::move(formulas);
  return asked;
}

Case chosen(std::string_view file, std::string where, int b) {
  return {.path = path_of(file), .where = std::move(where), .b = b};
}

/// A concept whose two categories are mirror images.
Case mirrored(std::string_view file, std::string where, int b) {
  Case asked = chosen(file, std::move(where), b);
  asked.two_category = false;
  asked.runs *= 2;
  return asked;
}

Case separable(const std::string& name, int b) { return mirrored("table4", "concept=" + name, b); }

/// At b = 7 two kinds of rule fit every example and disagree on the transfer objects. A run meets
/// more of one or the other by chance, so single runs differ by about 0.07.
Case correlated(int b) {
  return {.path = path_of("table6"),
          .features = {"f1", "f2", "f3", "f4"},
          .b = b,
          .runs = b == 7 ? 160U : 5U};
}

template <class Make>
void add_each_b(std::vector<Case>& cases, Make make) {
  for (int b = 1; b <= kLargestB; ++b) cases.push_back(make(b));
}

std::vector<Case> shepard_cases() {
  std::vector<Case> cases;
  for (const int b : {3, 1}) {
    for (const std::string type : kTypes) {
      Case& asked = cases.emplace_back(mirrored("table5", "type=" + type, b));
      // Type II's error hangs on how many of its perfect rules a run meets: runs differ by 0.02.
      if (b == 3 && type == "II") asked.runs = 200;
    }
  }
  return cases;
}

}  // namespace

std::vector<Recipe> recipes() {
  std::vector<Case> separables;
  for (const char* name : {"LS", "NLS"}) {
    add_each_b(separables, [&](int b) { return separable(name, b); });
  }
  std::vector<Case> stages;
  add_each_b(stages, correlated);
  const std::vector<Case> three_stages = {correlated(1), correlated(4), correlated(7)};
  Case prototypes = five_four(1);
  prototypes.tolerance = 0.005;
  Case individuals = five_four(4);
  individuals.eta = 0.09;
  return {
      {{"table2"},
       "Table 2: the best formulas for the 5-4 structure",
       {listing(five_four(1), "table2_b1"), listing(five_four(6), "table2_b6")},
       table2},
      {{"table3", "fig3"}, "Table 3 and Fig. 3: the 5-4 structure", {prototypes}, table3},
      {{"fig4"}, "Fig. 4: what the 5-4 rules are made of, at b = 1", {prototypes}, fig4},
      {{"fig5", "ls-nls"}, "Fig. 5: linearly separable (LS) against not (NLS)", separables, fig5},
      {{"fig6"},
       "Fig. 6: complexity for LS and NLS, at b = 3",
       {separable("LS", 3), separable("NLS", 3)},
       fig6},
      {{"shepard"}, "The six types of Shepard, Hovland & Jenkins", shepard_cases(), shepard},
      {{"table6"}, "Table 6: correlated features", {correlated(1), correlated(7)}, table6},
      {{"fig7"}, "Fig. 7: the fit to early and late learning of Table 6", stages, fig7},
      {{"fig8"}, "Fig. 8: complexity for Table 6", three_stages, fig8},
      {{"fig9"}, "Fig. 9: feature weights for Table 6", three_stages, fig9},
      {{"filtration"},
       "Filtration against condensation",
       {chosen("filtration", "concept=filtration", 3),
        chosen("filtration", "concept=condensation", 3)},
       filtration},
      {{"fig10"}, "Fig. 10: individual patterns of generalisation", {individuals}, fig10},
      {{"table7"},
       "Table 7: the best formulas for two runs with seven features",
       {listing(chosen("table7", "run=1", 1), "table7_run1"),
        listing(chosen("table7", "run=2", 8), "table7_run2")},
       table7},
  };
}

}  // namespace gramarye::paper

#include "jobs/reproduce/exhibits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "jobs/reproduce/files.hpp"
#include "jobs/reproduce/layout.hpp"

namespace gramarye::paper {
namespace {

using enum Quantity;

constexpr const char* kOnlyPlotted =
    "The paper prints a plot and no numbers, so only its findings can be compared.";
constexpr const char* kMirrored =
    "B is A with features renamed or reversed, so learning A alone gives the same averages.";
constexpr const char* kThreeValues =
    "The paper's text does not name its three values of b; these are our choice.";
constexpr const char* kErrorAxis = "probability of an error";

std::string at_b(const Solved& solved) { return fmt::format("b = {}", solved.asked.b); }

/// The concept that a case picks out of its file.
std::string concept_of(const Solved& solved) {
  return solved.asked.where.substr(solved.asked.where.find('=') + 1);
}

Line error_line(Cell label, const Solved& solved, double published = kNone) {
  return line_of(
      std::move(label), [&](Method method) { return solved.all(method, error)[0]; }, published);
}

Line fit_line(Cell label, const Solved& solved, std::span<const double> people, double published) {
  const auto fit = [&](Method method) { return r_squared(solved.all(method, prediction), people); };
  return line_of(std::move(label), fit, published);
}

/// The same lines as a table and as a figure.
void show(Exhibit& exhibit, Exhibit::Figure frame, std::span<const Group> groups,
          const std::string& by = {}) {
  exhibit.tables.push_back(sheet_of(frame.title, frame.x, groups, by));
  exhibit.figures.push_back(figure_of(std::move(frame), groups));
}

/// A table of the paper with a row for each object, and the names of its columns in our file.
struct ObjectTable {
  std::string_view file, people, model, r2;
};

void show_objects(Exhibit& exhibit, const Solved& solved, const ObjectTable& table) {
  const std::vector<double> people = printed_numbers(table.file, table.people);
  const std::vector<double> published = printed_numbers(table.file, table.model);
  Group objects{.lines = lines_of(solved, prediction, printed_texts(table.file, "id"))};
  std::vector<Estimate> printed;
  for (std::size_t i = 0; i < people.size(); ++i) {
    objects.lines[i].people = people[i];
    objects.lines[i].published = published[i];
    printed.push_back({published[i], 0});
  }
  show(exhibit, {"Probability of A at " + at_b(solved), "bar", "object", "probability of A"},
       {&objects, 1});

  const auto gap = [&](Method method) {
    Estimate largest;
    for (std::size_t i = 0; i < published.size(); ++i) {
      const Estimate ours = solved.all(method, prediction)[i];
      const double size = std::abs(ours.value - published[i]);
      if (size > largest.value) largest = {size, ours.mcse};
    }
    return largest;
  };
  const Group fit{.lines = {line_of("largest gap from the published column", gap),
                            fit_line("R² against people", solved, people, quoted(table.r2))}};
  exhibit.tables.push_back(sheet_of("Agreement at " + at_b(solved), "measure", {&fit, 1}));
  const double own = r_squared(printed, people).value;
  if (std::abs(own - quoted(table.r2)) > 0.005) {
    exhibit.notes.push_back(
        fmt::format("The paper's own printed columns give an R² of {:.3f}, where its text has {}.",
                    own, quoted(table.r2)));
  }
}

/// Complexity or feature weights, with a group for each case.
void show_profile(Exhibit& exhibit, Cases cases, Quantity quantity, const std::string& by = {}) {
  std::vector<std::string> labels;
  for (std::size_t i = 1; i <= cases[0].all(Method::truth, quantity).size(); ++i) {
    labels.push_back(quantity == feature ? fmt::format("f{}", i)
                                         : fmt::format("{}{}", i, i == kComplexities ? "+" : ""));
  }
  std::vector<Group> groups;
  for (const Solved& solved : cases) {
    groups.push_back({solved.asked.where.empty() ? at_b(solved) : concept_of(solved),
                      lines_of(solved, quantity, labels)});
  }
  show(exhibit,
       quantity == feature
           ? Exhibit::Figure{"Feature weights", "bar", "feature", "posterior feature weight"}
           : Exhibit::Figure{"Complexity", "bar", "complexity", "posterior probability"},
       groups, by);
}

Exhibit concluded(Exhibit exhibit, const std::vector<Claim>& claims) {
  exhibit.tables.push_back(claims_sheet(claims));
  return exhibit;
}

}  // namespace

Exhibit table3(Cases cases) {
  Exhibit exhibit;
  show_objects(exhibit, cases[0], {"table3", "human", "model", "table3_r2"});
  return exhibit;
}

Exhibit fig4(Cases cases) {
  Exhibit exhibit{.notes = {kOnlyPlotted}};
  show_profile(exhibit, cases, complexity);
  show_profile(exhibit, cases, feature);
  const Solved& solved = cases[0];
  const auto simplest = [&](Method method) {
    const auto bins = solved.all(method, complexity);
    return std::ranges::max_element(bins, {}, &Estimate::value) == bins.begin();
  };
  const auto ordered = [&](Method method) {
    const auto weight = [&](std::size_t f) { return solved.value(method, feature, f - 1); };
    return std::min(weight(1), weight(3)) > weight(4) && weight(4) > weight(2);
  };
  return concluded(std::move(exhibit), {{"Rules of one feature weigh most", simplest},
                                        {"f1 and f3 weigh most, then f4, then f2", ordered}});
}

Exhibit fig5(Cases cases) {
  Exhibit exhibit{
      .notes = {kOnlyPlotted, "People's errors (Fig. 5a) too are only plotted.", kMirrored}};
  std::array<Group, 2> groups;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Group& group = groups.at(i / kLargestB);
    group.name = concept_of(cases[i]);
    group.lines.push_back(error_line(static_cast<double>(cases[i].asked.b), cases[i]));
  }
  show(exhibit, {"Errors on the training set", "line", "b", kErrorAxis}, groups, "concept");
  const auto harder = [&](Method method) {
    std::array<double, kLargestB> scores{};
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const Estimate ls = cases[i].all(method, error)[0];
      const Estimate nls = cases[i + kLargestB].all(method, error)[0];
      scores.at(i) = (ls.value - nls.value) / std::hypot(ls.mcse, nls.mcse);
    }
    return std::ranges::max(scores) > 3 && std::ranges::min(scores) > -3;
  };
  return concluded(
      std::move(exhibit),
      {{"LS draws more errors than NLS, wherever they differ by over 3 s.e.", harder}});
}

Exhibit fig6(Cases cases) {
  Exhibit exhibit{.notes = {kOnlyPlotted, kMirrored}};
  show_profile(exhibit, cases, complexity, "concept");
  const auto simpler = [&](Method method) {
    return cases[0].value(method, complexity) > cases[1].value(method, complexity);
  };
  return concluded(std::move(exhibit), {{"LS leans more on rules of one feature", simpler}});
}

Exhibit shepard(Cases cases) {
  Exhibit exhibit{.notes = {"The paper gives no numbers at b = 1.", kMirrored}};
  const std::array<Cases, 2> sets = {cases.first(kTypes.size()), cases.last(kTypes.size())};
  for (const Cases set : sets) {
    Group types;
    for (const Solved& solved : set) {
      const std::string type = concept_of(solved);
      types.lines.push_back(
          error_line(type, solved, solved.asked.b == 3 ? quoted("error_" + type) : kNone));
    }
    show(exhibit, {"Errors at " + at_b(set[0]), "bar", "type", kErrorAxis}, {&types, 1});
  }
  const auto errors = [](Cases set, Method method) {
    std::array<double, kTypes.size()> values{};
    std::ranges::transform(set, values.begin(),
                           [&](const Solved& solved) { return solved.value(method, error); });
    return values;
  };
  const auto ordered = [&](Method method) {
    const auto [one, two, three, four, five, six] = errors(sets[0], method);
    return one < two && two < std::min({three, four, five}) && std::max({three, four, five}) < six;
  };
  const auto inverted = [&](Method method) {
    const auto [one, two, three, four, five, six] = errors(sets[1], method);
    return two > std::max({three, four, five});
  };
  return concluded(std::move(exhibit), {{"At b = 3, I < II < III, IV, V < VI", ordered},
                                        {"At b = 1, II is harder than III, IV and V", inverted}});
}

Exhibit table6(Cases cases) {
  Exhibit exhibit{.notes = {"People's answers are after the first block for b = 1, and after the "
                            "last for b = 7."}};
  show_objects(exhibit, cases[0], {"table6", "human_initial", "model_b1", "table6_r2_initial"});
  show_objects(exhibit, cases[1], {"table6", "human_final", "model_b7", "table6_r2_final"});
  return exhibit;
}

Exhibit fig7(Cases cases) {
  Exhibit exhibit{.notes = {"The paper plots these, and gives two of them in its text."}};
  std::vector<Group> groups;
  for (const auto& [block, quoted_b] : {std::pair{"initial", 1}, std::pair{"final", 7}}) {
    const std::vector<double> people = printed_numbers("table6", fmt::format("human_{}", block));
    Group& group = groups.emplace_back(Group{block});
    for (const Solved& solved : cases) {
      const int b = solved.asked.b;
      const double published = b == quoted_b ? quoted(fmt::format("table6_r2_{}", block)) : kNone;
      group.lines.push_back(fit_line(static_cast<double>(b), solved, people, published));
    }
  }
  show(exhibit, {"R² against people", "line", "b", "R²"}, groups, "block");
  return exhibit;
}

Exhibit fig8(Cases cases) {
  Exhibit exhibit{.notes = {kOnlyPlotted, kThreeValues}};
  show_profile(exhibit, cases, complexity, "outlier parameter");
  const auto falls = [&](Method method) {
    return std::ranges::is_sorted(cases, std::ranges::greater(), [&](const Solved& solved) {
      return solved.value(method, complexity);
    });
  };
  return concluded(std::move(exhibit), {{"Rules of one feature give way as b rises", falls}});
}

Exhibit fig9(Cases cases) {
  Exhibit exhibit{.notes = {kOnlyPlotted, kThreeValues}};
  show_profile(exhibit, cases, feature, "outlier parameter");
  const auto shifts = [&](Method method) {
    const auto correlated = [&](const Solved& solved) {
      return solved.value(method, feature, 2) + solved.value(method, feature, 3);
    };
    return correlated(cases.front()) < 0.5 && correlated(cases.back()) > 0.5;
  };
  return concluded(std::move(exhibit),
                   {{"Weight passes from f1 and f2 to the correlated f3 and f4", shifts}});
}

Exhibit filtration(Cases cases) {
  Exhibit exhibit{
      .notes = {
          "The paper gives neither stimuli nor numbers. These stimuli are made up: the corners "
          "of an octagon, split by one dimension, and the same turned by 45 degrees.",
          "Not compared: the R² of 0.82 on continuous features. The data of Nosofsky & Palmeri "
          "(1998) are not public."}};
  Group concepts;
  for (const Solved& one : cases) concepts.lines.push_back(error_line(concept_of(one), one));
  show(exhibit, {"Errors at " + at_b(cases[0]), "bar", "concept", kErrorAxis}, {&concepts, 1});
  const auto easier = [&](Method method) {
    return cases[0].value(method, error) < cases[1].value(method, error);
  };
  return concluded(std::move(exhibit), {{"Filtration is easier than condensation", easier}});
}

Exhibit fig10(Cases cases) {
  constexpr std::size_t kTransfers = 7;
  constexpr std::size_t kShown = 36;
  Exhibit exhibit{
      .notes = {"A pattern is the answers to T1 to T7 of Table 3. These are the 36 most probable, "
                "which need not be the paper's 36. It plots its values and prints none.",
                "Not compared: the R² of 0.85 and the RMSD of 0.016. People's patterns (Nosofsky, "
                "Palmeri & McKinley 1994) are not public as data."}};
  std::vector<std::string> labels(std::size_t{1} << kTransfers);
  for (std::size_t index = 0; index < labels.size(); ++index) {
    for (std::size_t bit = kTransfers; bit-- > 0;) labels[index] += "AB"[index >> bit & 1U];
  }
  Group patterns{.lines = lines_of(cases[0], pattern, labels)};
  std::ranges::stable_sort(patterns.lines, std::ranges::greater(),
                           [](const Line& line) { return line.ours[0].value; });
  patterns.lines.resize(kShown);
  show(exhibit, {"Patterns at b = 4 and eta = 0.09", "bar", "pattern", "probability"},
       {&patterns, 1});
  return exhibit;
}

}  // namespace gramarye::paper

// The paper's lists of best formulas. Within one list of visited formulas, as in the true
// posterior, ratios are those of prior x likelihood. A mean over runs loses that when some runs
// never meet a formula, so the runs are also shown pooled into one list.
#include <algorithm>

#include <fmt/format.h>

#include "jobs/reproduce/exhibits.hpp"
#include "jobs/reproduce/files.hpp"
#include "jobs/reproduce/layout.hpp"

namespace gramarye::paper {
namespace {

constexpr const char* kPooledNote =
    "The estimator's runs are pooled into one list before renormalising, which keeps the ratios of "
    "a single run. Their mean, which `infer` prints, favours the formulas that every run meets.";
constexpr const char* kRankNote =
    "A rank counts the formulas found to be more probable, each order of their terms apart.";

Exhibit::Sheet formula_sheet(std::string title, const Solved& solved) {
  const std::string& list = solved.asked.formulas;
  Group group{.lines =
                  lines_of(solved, Quantity::formula, printed_texts("formulas", "formula", list))};
  const std::vector<double> published = printed_numbers("formulas", "probability", list);
  for (std::size_t i = 0; i < published.size(); ++i) {
    group.lines[i].published = published[i];
    group.lines[i].ours[0] = solved.all(Method::estimator, Quantity::pooled)[i];
  }
  Exhibit::Sheet sheet = sheet_of(std::move(title), "formula", {&group, 1});
  sheet.columns.insert(sheet.columns.end(), {"mean of runs", "rank"});
  for (std::size_t i = 0; i < published.size(); ++i) {
    sheet.rows[i].emplace_back(solved.value(Method::estimator, Quantity::formula, i));
    sheet.rows[i].emplace_back(solved.value(Method::truth, Quantity::rank, i));
  }
  return sheet;
}

std::span<const Estimate> probabilities(const Solved& solved, Method method) {
  return solved.all(method, method == Method::truth ? Quantity::formula : Quantity::pooled);
}

Group ratios_of(const Solved& solved) {
  const std::string& list = solved.asked.formulas;
  const std::vector<std::string> formulas = printed_texts("formulas", "formula", list);
  const std::vector<double> published = printed_numbers("formulas", "probability", list);
  Group group{std::to_string(solved.asked.b)};
  for (std::size_t i = 1; i < formulas.size(); ++i) {
    const auto ratio = [&](Method method) {
      const auto all = probabilities(solved, method);
      return Estimate{all[0].value > 0 ? all[i].value / all[0].value : kNone, kNone};
    };
    group.lines.push_back(line_of(formulas[i], ratio, published[i] / published[0]));
  }
  return group;
}

Claim in_printed_order(const std::string& subject, const Solved& solved) {
  return {subject + ", the formulas are in the printed order, up to ties",
          [&solved](Method method) {
            constexpr double kRounding = 1 + 1e-9;
            const auto all = probabilities(solved, method);
            return all.back().value > 0 &&
                   std::ranges::adjacent_find(all, [](const Estimate& a, const Estimate& b) {
                     return b.value > a.value * kRounding;
                   }) == all.end();
          }};
}

Claim heads_the_list(const std::string& subject, const Solved& solved) {
  return {subject + ", no formula is more probable than the first",
          [&solved](Method method) { return solved.value(method, Quantity::rank) == 1; }};
}

}  // namespace

Exhibit table2(Cases cases) {
  Exhibit exhibit{.notes = {kPooledNote, kRankNote}};
  std::vector<Group> ratios;
  std::vector<Claim> claims;
  for (const Solved& solved : cases) {
    const std::string subject = fmt::format("At b = {}", solved.asked.b);
    exhibit.tables.push_back(formula_sheet(subject, solved));
    ratios.push_back(ratios_of(solved));
    claims.push_back(in_printed_order(subject, solved));
    claims.push_back(heads_the_list(subject, solved));
  }
  exhibit.tables.push_back(sheet_of("Ratio to the first formula", "formula", ratios, "b"));
  exhibit.tables.push_back(claims_sheet(claims));
  return exhibit;
}

Exhibit table7(Cases cases) {
  Exhibit exhibit{
      .notes = {
          "The paper prints the formulas' order, but not their probabilities.", kPooledNote,
          kRankNote,
          "Not compared: each formula's agreement with the participant, the fitted b and eta, "
          "and Figs. 11 to 13. The answers in the seven-feature experiment are not public. "
          "`gramarye fit` makes those analyses of other data."}};
  std::vector<Claim> claims;
  for (std::size_t run = 0; run < cases.size(); ++run) {
    const std::string subject = fmt::format("In run {} (b = {})", run + 1, cases[run].asked.b);
    exhibit.tables.push_back(formula_sheet(subject, cases[run]));
    claims.push_back(in_printed_order(subject, cases[run]));
    claims.push_back(heads_the_list(subject, cases[run]));
  }
  exhibit.tables.push_back(claims_sheet(claims));
  return exhibit;
}

}  // namespace gramarye::paper

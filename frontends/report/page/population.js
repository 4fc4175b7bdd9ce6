// The population of a hierarchical fit: its medians and spreads, and the contrasts of conditions.
import { chart, seriesOf } from "./chart.js";
import { facts, note, section, table } from "./dom.js";
import { figures } from "./figure.js";
import { brief, count, fixed } from "./format.js";
import { groupBy } from "./lists.js";

/** @param {Maybe} value @param {Maybe} low @param {Maybe} high @returns {string} */
function withInterval(value, low, high) {
  return value == null ? "" : `${brief(value)} (${brief(low)} to ${brief(high)})`;
}

/** @param {string} name @param {Population[]} rows @returns {HTMLElement | null} */
function medianChart(name, rows) {
  const medians = seriesOf("", "dots", rows, (row) => row.median);
  medians.points.forEach((point, i) => (point.interval = [rows[i].low, rows[i].high]));
  return chart({
    title: `Median of ${name}`,
    subtitle: "With 95% intervals",
    x: { title: "", categories: rows.map((row) => row.group ?? "everyone") },
    y: { title: name },
    sideways: true,
    series: [medians],
  });
}

/** @param {FitResult} result @returns {HTMLElement | null} */
export function populationSection({ population = [], contrasts = [], diagnostics }) {
  if (population.length === 0 || !diagnostics) return null;
  const byName = groupBy(population, (row) => row.name);
  return section(
    "The population",
    note("A spread is the standard deviation of people on the parameter's log or logit scale."),
    figures(...byName.map(([name, rows]) => medianChart(name, rows))),
    table(population, [
      { title: "Parameter", cell: (row) => row.name },
      { title: "Condition", cell: (row) => row.group },
      { title: "Median (95% interval)", cell: (row) => withInterval(row.median, row.low, row.high) },
      { title: "Monte Carlo error", number: true, cell: (row) => brief(row.mcse) },
      {
        title: "Spread (95% interval)",
        cell: (row) => withInterval(row.spread, row.spread_low, row.spread_high) || "shared",
      },
    ]),
    contrasts.length > 0 &&
      table(contrasts, [
        { title: "Parameter", cell: (row) => row.name },
        { title: "Contrast", cell: (row) => row.groups.join(" less ") },
        {
          title: "Difference (95% interval)",
          cell: (row) => withInterval(row.difference, row.low, row.high),
        },
        { title: "Probability above 0", number: true, cell: (row) => fixed(row.probability) },
      ]),
    facts([
      ["Largest R-hat", fixed(diagnostics.rhat)],
      ["Least effective sample size", count(diagnostics.ess)],
    ]),
  );
}

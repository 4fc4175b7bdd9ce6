// The population of a hierarchical fit: its medians and spreads, and the contrasts of conditions.
import { chart, seriesOf } from "./chart.js";
import { facts, note, section } from "./dom.js";
import { figures } from "./figure.js";
import { count, errorText, fixed, sampleText, withInterval } from "./format.js";
import { groupBy, highest, intervalOf } from "./lists.js";
import { table } from "./table.js";

/** @param {string} name @param {Population[]} rows @returns {HTMLElement | null} */
function medianChart(name, rows) {
  return chart({
    title: `Median of ${name}`,
    subtitle: "With 95% intervals",
    x: { title: "", categories: rows.map((row) => row.group ?? "everyone") },
    y: { title: name },
    sideways: true,
    series: [seriesOf("", "dots", rows, (row) => row.median, intervalOf)],
  });
}

/** @param {string} name @param {Contrast[]} rows @returns {HTMLElement | null} */
function contrastChart(name, rows) {
  return chart({
    title: `Contrasts of ${name}`,
    subtitle: "With 95% intervals",
    x: { title: "", categories: rows.map((row) => row.groups.join(" less ")) },
    y: { title: "Difference of the medians" },
    sideways: true,
    level: 0,
    series: [seriesOf("", "dots", rows, (row) => row.difference, intervalOf)],
  });
}

/**
 * Each person's estimate, in order within their condition.
 * @param {FitResult} result @param {string} name @returns {HTMLElement | null}
 */
export function personChart(result, name) {
  const people = result.fits.flatMap((fit) =>
    fit.parameters.filter((each) => each.name === name).map((own) => ({ ...own, fit })),
  );
  const ordered = groupBy(people, ({ fit }) => fit.condition).flatMap(([, own]) =>
    highest(own, ({ value }) => -(value ?? 0)),
  );
  return chart({
    title: `Each person's ${name}`,
    subtitle: `Posterior medians, with 95% intervals\n${sampleText(result, "fits")}`,
    x: { title: `People, in order of ${name}`, whole: true },
    y: { title: name },
    series: groupBy(ordered, ({ fit }) => fit.condition).map(([condition, own]) => ({
      name: condition ?? "",
      mark: "dots",
      points: own.map((person) => ({
        x: ordered.indexOf(person) + 1,
        y: person.value,
        label: person.fit.group ?? "",
        ...intervalOf(person),
      })),
    })),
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
      {
        title: "Median (95% interval)",
        number: true,
        cell: (row) => withInterval(row.median, row),
      },
      { title: "Monte Carlo error", number: true, cell: (row) => errorText(row.mcse) },
      {
        title: "Spread (95% interval)",
        number: true,
        cell: (row) =>
          withInterval(row.spread, { low: row.spread_low, high: row.spread_high }) || "shared",
      },
    ]),
    figures(
      ...groupBy(contrasts, (row) => row.name).map(([name, rows]) => contrastChart(name, rows)),
    ),
    contrasts.length > 0 &&
      table(contrasts, [
        { title: "Parameter", cell: (row) => row.name },
        { title: "Contrast", cell: (row) => row.groups.join(" less ") },
        {
          title: "Difference (95% interval)",
          number: true,
          cell: (row) => withInterval(row.difference, row),
        },
        { title: "Probability above 0", number: true, cell: (row) => fixed(row.probability) },
      ]),
    facts([
      ["Largest R-hat", fixed(diagnostics.rhat)],
      ["Least effective sample size", count(diagnostics.ess)],
    ]),
  );
}

// What a fit found: parameters and scores, for everyone or for each group, and weights.
import { extentOf } from "./axes.js";
import { chart } from "./chart.js";
import { code, folded, note, section } from "./dom.js";
import { figures } from "./figure.js";
import {
  brief,
  count,
  errorText,
  fixed,
  groupName,
  groupTitle,
  intervalText,
  sampleText,
  selection,
  withArrow,
} from "./format.js";
import { highest, histogram, intervalOf, known } from "./lists.js";
import { personChart } from "./population.js";
import { table } from "./table.js";

/** @param {Fit} fit @param {string} name @returns {Parameter | undefined} */
function parameterOf(fit, name) {
  return fit.parameters.find((parameter) => parameter.name === name);
}

/** @returns {import("./table.js").TableColumn<Goodness>[]} */
export function goodnessColumns() {
  return [
    { title: "Log likelihood", number: true, cell: (fit) => fixed(fit.log_likelihood, 1) },
    { title: "Its Monte Carlo error", number: true, cell: (fit) => errorText(fit.mcse) },
    { title: "Free parameters", number: true, cell: (fit) => count(fit.free_parameters) },
    { title: "AIC", number: true, cell: (fit) => fixed(fit.aic, 1) },
    { title: "BIC", number: true, cell: (fit) => fixed(fit.bic, 1) },
    { title: "R²", number: true, cell: (fit) => fixed(fit.r2) },
    { title: "RMSD", number: true, cell: (fit) => fixed(fit.rmsd) },
  ];
}

/** @returns {import("./table.js").TableColumn<Goodness>[]} */
export function heldOutColumns() {
  return [
    {
      title: "Held-out log likelihood",
      number: true,
      cell: (fit) => fixed(fit.held_out?.log_likelihood, 1),
    },
    { title: "Held-out R²", number: true, cell: (fit) => fixed(fit.held_out?.r2) },
    { title: "Held-out RMSD", number: true, cell: (fit) => fixed(fit.held_out?.rmsd) },
  ];
}

/** @param {(Goodness & {responses: number}) | null} fit @returns {HTMLElement | null} */
function heldOutNote(fit) {
  if (!fit?.held_out) return null;
  return note(
    `The log likelihood is of the ${count(fit.responses)} responses that were fitted. ` +
      `The held-out one is of ${count(fit.held_out.responses)} responses, ` +
      "each predicted by a fit that did not see it.",
  );
}

/** @param {Fit} fit @returns {HTMLElement} */
function sharedParameters(fit) {
  return section(
    "Parameters",
    table(fit.parameters, [
      { title: "Parameter", cell: (parameter) => parameter.name },
      { title: "Value", number: true, cell: (parameter) => fixed(parameter.value) },
      {
        title: "95% interval",
        cell: (parameter) => (parameter.free ? intervalText(parameter) : "held fixed"),
      },
      { title: "Monte Carlo error", number: true, cell: ({ mcse }) => errorText(mcse) },
    ]),
    table([fit], [...goodnessColumns(), ...heldOutColumns()]),
    heldOutNote(fit),
  );
}

/** @param {FitResult} result @param {string} name @returns {HTMLElement | null} */
function parameterHistogram(result, name) {
  const values = known(result.fits.map((fit) => parameterOf(fit, name)?.value));
  const [from, to] = extentOf(values);
  const bins = Math.min(20, 4 + Math.ceil(Math.sqrt(values.length)));
  return chart({
    title: `Fitted ${name}`,
    subtitle: sampleText(result, "fits"),
    x: { title: name },
    y: { title: `Count, by ${groupName(result)}`, whole: true },
    step: (to - from) / bins,
    series: [{ name: "", mark: "bars", points: histogram(values, from, to, bins) }],
  });
}

/** @param {FitResult} result @returns {HTMLElement | null} */
function noiseChart(result) {
  const { fits, classes } = result;
  // Totals are comparable only over equally many responses.
  const even = fits.every((fit) => fit.responses === fits[0].responses);
  const points = fits.flatMap((fit) =>
    known([parameterOf(fit, "eta")?.value]).map((x) => ({
      x,
      y: fit.log_likelihood && fit.log_likelihood / (even ? 1 : fit.responses),
      label: fit.group ?? "",
    })),
  );
  return chart({
    title: "Log likelihood against response noise",
    subtitle: `A point for each ${groupName(result)}; the dashed line is guessing`,
    x: { title: "eta" },
    y: { title: even ? "Log likelihood" : "Log likelihood of a response" },
    level: -Math.log(classes?.length ?? 2) * (even ? fits[0].responses : 1),
    series: [{ name: "", mark: "dots", points }],
  });
}

/** @param {FitResult} result @returns {HTMLElement} */
function groupParameters(result) {
  const { fits } = result;
  const draw = result.population?.length ? personChart : parameterHistogram;
  const free = [
    ...new Set(
      fits.flatMap((fit) => fit.parameters.flatMap(({ name, free }) => (free ? [name] : []))),
    ),
  ];
  return section(
    `Parameters by ${groupName(result)}`,
    figures(...free.map((name) => draw(result, name)), noiseChart(result)),
    table(fits, [
      { title: groupTitle(result), cell: (fit) => fit.group },
      { title: "Condition", cell: (fit) => fit.condition },
      ...free.map((name) => ({
        title: `${name} (95% interval)`,
        number: true,
        cell: (/** @type {Fit} */ fit) => {
          const own = parameterOf(fit, name);
          return own && fixed(own.value) + (intervalText(own) && ` (${intervalText(own)})`);
        },
      })),
      { title: "Responses", number: true, cell: (fit) => count(fit.responses) },
      ...goodnessColumns(),
      ...heldOutColumns(),
    ]),
    heldOutNote(result.total),
  );
}

/** @param {FitResult} result @returns {HTMLElement | null} */
export function parameterSection(result) {
  const { fits } = result;
  return fits.length > 1 ? groupParameters(result) : fits[0] && sharedParameters(fits[0]);
}

/** @param {FitResult} result @returns {HTMLElement | null} */
export function weightSection(result) {
  const rows = result.fits.flatMap(({ group, weights }) =>
    (weights ?? []).map((weight) => ({ group, ...weight })),
  );
  if (rows.length === 0) return null;
  const all = [
    ...new Set(
      highest(rows, ({ factor }) => Math.abs(Math.log(factor))).map((row) => row.production),
    ),
  ];
  const changed = new Set(all.slice(0, 40));
  const shown = highest(
    rows.filter((row) => changed.has(row.production)),
    (row) => row.factor,
  );
  const names = [...new Set(shown.map((row) => row.production))];
  const points = shown.map((row) => ({
    x: names.indexOf(row.production),
    y: row.factor,
    ...intervalOf(row),
    label: row.group ?? "",
  }));
  return section(
    "Fitted weights",
    figures(
      chart({
        title: "Fitted weights of the productions",
        subtitle: [
          points.some(({ interval }) => interval) ? "With 95% intervals" : "",
          selection(names.length, all.length, "most changed"),
        ].join("\n"),
        x: { title: "", categories: names.map(withArrow) },
        y: { title: "Factor on the grammar's weight", log: true },
        sideways: true,
        level: 1,
        width: 330,
        series: [{ name: "", mark: "dots", points }],
      }),
    ),
    folded(
      "The weights as a table",
      table(rows, [
        { title: groupTitle(result), cell: (row) => row.group },
        { title: "Production", cell: (row) => code(row.production) },
        { title: "Factor", number: true, cell: (row) => brief(row.factor) },
        { title: "95% interval", cell: intervalText },
      ]),
    ),
  );
}

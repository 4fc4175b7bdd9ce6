// The report of `fit`: parameters, for everyone or for each group, and the rules that people used.
import { extentOf, unitAxis } from "./axes.js";
import { chart, seriesOf } from "./chart.js";
import { code, facts, folded, note, section, table } from "./dom.js";
import { figures } from "./figure.js";
import { agreementText, brief, count, fixed, percent, sampleText, withArrow } from "./format.js";
import { highest, histogram, intervalOf, known } from "./lists.js";
import { patternSection } from "./patterns.js";
import { fittedCurves, peopleSection } from "./people.js";
import { populationSection } from "./population.js";
import { selection } from "./rules.js";

/** @param {{low?: Maybe, high?: Maybe}} estimate @returns {string} */
function intervalText({ low, high }) {
  return low == null || high == null ? "" : `${fixed(low)} to ${fixed(high)}`;
}

/** @param {Fit} fit @param {string} name @returns {Parameter | undefined} */
function parameterOf(fit, name) {
  return fit.parameters.find((parameter) => parameter.name === name);
}

/** @returns {import("./dom.js").TableColumn<Goodness>[]} */
export function goodnessColumns() {
  return [
    { title: "Log likelihood", number: true, cell: (fit) => fixed(fit.log_likelihood, 1) },
    { title: "Its Monte Carlo error", number: true, cell: (fit) => brief(fit.mcse || null) },
    { title: "Free parameters", number: true, cell: (fit) => count(fit.free_parameters) },
    { title: "AIC", number: true, cell: (fit) => fixed(fit.aic, 1) },
    { title: "BIC", number: true, cell: (fit) => fixed(fit.bic, 1) },
    { title: "R²", number: true, cell: (fit) => fixed(fit.r2) },
    { title: "RMSD", number: true, cell: (fit) => fixed(fit.rmsd) },
    {
      title: "Held-out log likelihood",
      number: true,
      cell: (fit) => fixed(fit.held_out?.log_likelihood, 1),
    },
    { title: "Held-out R²", number: true, cell: (fit) => fixed(fit.held_out?.r2) },
  ];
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
      { title: "Monte Carlo error", number: true, cell: ({ mcse }) => brief(mcse || null) },
    ]),
    table([fit], goodnessColumns()),
  );
}

/**
 * @param {Fit[]} fits @param {string} name @param {string} subtitle
 * @returns {HTMLElement | null}
 */
function parameterHistogram(fits, name, subtitle) {
  const values = known(fits.map((fit) => parameterOf(fit, name)?.value));
  const [from, to] = extentOf(values);
  const bins = Math.min(20, 4 + Math.ceil(Math.sqrt(values.length)));
  return chart({
    title: `Fitted ${name}`,
    subtitle,
    x: { title: name },
    y: { title: "Groups", whole: true },
    step: (to - from) / bins,
    series: [{ name: "", mark: "bars", points: histogram(values, from, to, bins) }],
  });
}

/** @param {FitResult} result @returns {HTMLElement | null} */
function noiseChart({ fits, classes }) {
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
    subtitle: "One point a group; the dashed line is guessing",
    x: { title: "eta" },
    y: { title: even ? "Log likelihood" : "Log likelihood of a response" },
    level: -Math.log(classes?.length ?? 2) * (even ? fits[0].responses : 1),
    series: [{ name: "", mark: "dots", points }],
  });
}

/** @param {FitResult} result @returns {HTMLElement} */
function groupParameters(result) {
  const { fits } = result;
  const sample = sampleText(result, "fits");
  const free = [
    ...new Set(
      fits.flatMap((fit) => fit.parameters.flatMap(({ name, free }) => (free ? [name] : []))),
    ),
  ];
  return section(
    "Parameters of each group",
    figures(noiseChart(result), ...free.map((name) => parameterHistogram(fits, name, sample))),
    table(fits, [
      { title: "Group", cell: (fit) => fit.group },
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
    ]),
  );
}

/** @param {Fit[]} fits @returns {HTMLElement | null} */
function weightSection(fits) {
  const rows = fits.flatMap(({ group, weights }) =>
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
    interval: intervalOf(row),
    label: row.group ?? "",
  }));
  return section(
    "Fitted weights",
    figures(
      chart({
        title: "Fitted weights of the productions",
        subtitle: selection(names.length, all.length, "most changed"),
        x: { title: "", categories: names.map(withArrow) },
        y: { title: "Factor on the grammar's weight", log: true },
        sideways: true,
        level: 1,
        width: 420,
        series: [{ name: "", mark: "dots", points }],
      }),
    ),
    folded(
      "The weights as a table",
      table(rows, [
        { title: "Group", cell: (row) => row.group },
        { title: "Production", cell: (row) => code(row.production) },
        { title: "Factor", number: true, cell: (row) => brief(row.factor) },
        { title: "95% interval", cell: intervalText },
      ]),
    ),
  );
}

/** @param {FitResult} result @returns {HTMLElement | null} */
function usedRules({ runs, forms }) {
  if (!runs?.some((run) => run.rule)) return null;
  const shown = highest(forms ?? [], (each) => each.runs, 12);
  /** @type {import("./dom.js").TableColumn<{group?: string | null, concept?: string | null}>[]} */
  const whose = [
    { title: "Group", cell: (run) => run.group },
    { title: "Concept", cell: (run) => run.concept },
  ];
  const candidates = runs.flatMap(({ group, concept, candidates }) =>
    (candidates ?? []).map((candidate) => ({ group, concept, ...candidate })),
  );
  return section(
    "Rules that people used",
    note(
      "A run is one group's responses to one concept. Agreement is the share of them that the rule gives.",
    ),
    figures(
      chart({
        title: "Forms of the likeliest rules",
        subtitle: [
          "f stands for any test of a feature",
          selection(shown.length, forms?.length ?? 0, "commonest"),
        ].join("\n"),
        x: { title: "", categories: shown.map((each) => each.form) },
        y: { title: "Runs", whole: true },
        sideways: true,
        series: [seriesOf("", "bars", shown, (each) => each.runs)],
      }),
    ),
    table(runs, [
      ...whose,
      { title: "Likeliest rule", cell: (run) => run.rule && code(run.rule) },
      { title: "Probability", number: true, cell: (run) => fixed(run.probability) },
      {
        title: "Agreement",
        number: true,
        cell: (run) => (run.out_of ? `${run.agreeing} of ${run.out_of}` : percent(run.agreement)),
      },
      { title: "All responses", number: true, cell: (run) => count(run.responses) },
      { title: "Log likelihood", number: true, cell: (run) => fixed(run.log_likelihood, 1) },
    ]),
    candidates.length > 0 &&
      folded(
        "Other candidates",
        table(candidates, [
          ...whose,
          { title: "Rule", cell: (row) => code(row.formula) },
          { title: "Probability", number: true, cell: (row) => fixed(row.probability) },
          { title: "Agreement", number: true, cell: (row) => percent(row.agreement) },
        ]),
      ),
  );
}

/**
 * What was held out, and the choices and limits that the job noted.
 * @param {Study} result @returns {HTMLElement | null}
 */
export function notesSection({ notes = [], folds = [] }) {
  if (notes.length + folds.length === 0) return null;
  return section(
    "Notes",
    ...notes.map((text) => note(`${text[0].toUpperCase()}${text.slice(1)}.`)),
    folds.length > 0 &&
      table(folds, [
        { title: "Group", cell: (fold) => fold.group },
        { title: "Fold", number: true, cell: (fold) => count(fold.fold) },
        { title: "Held out by", cell: (fold) => fold.unit },
        { title: "Units", number: true, cell: (fold) => count(fold.units) },
        { title: "Responses", number: true, cell: (fold) => count(fold.responses) },
      ]),
  );
}

/** @param {FitResult} result @returns {HTMLElement} */
function fitChecks({ fits, permutation: test }) {
  const least = known(fits.map((fit) => fit.ess?.least));
  const median =
    fits.length === 1 && fits[0].ess ? `; the median is ${count(fits[0].ess.median)}` : "";
  return section(
    "Checks",
    facts([
      [
        "Effective sample size",
        least.length > 0 &&
          `At least ${count(Math.min(...least))} after reweighting to the fitted parameters${median}.`,
      ],
      [
        "Permutation test",
        test &&
          `p = ${brief(test.p)}. The responses have log likelihood ${fixed(test.log_likelihood, 1)}; ` +
            `the best of ${count(test.permutations)} shuffles of them has ${fixed(test.best_permuted, 1)}.`,
      ],
    ]),
  );
}

/**
 * A saved fit that was applied to a new table also predicts its rows.
 * @param {FitResult} result @returns {HTMLElement | null}
 */
function rowPredictions(result) {
  const rows = result.predictions;
  if (!rows?.length) return null;
  const points = histogram(known(rows.map((row) => row.probability)), 0, 1, 10);
  return section(
    "Predictions",
    figures(
      chart({
        title: "Distribution of the predictions",
        subtitle: sampleText(result, "predictions"),
        x: unitAxis(`Probability of ${rows[0].predicted ? "the likeliest" : "a positive"} response`),
        y: { title: "Rows", whole: true },
        step: 0.1,
        series: [{ name: "", mark: "bars", points }],
      }),
      table(rows, [
        { title: "Concept", cell: (row) => row.concept },
        { title: "Row", cell: (row) => row.id },
        { title: "Likeliest response", cell: (row) => row.predicted },
        { title: "Probability", number: true, cell: (row) => fixed(row.probability) },
        { title: "Effective sample size", number: true, cell: (row) => count(row.ess) },
      ]),
    ),
  );
}

/** @param {FitResult} result @returns {Layout} */
export function fitReport(result) {
  const { fits, total } = result;
  return {
    title: result.predictions ? "A fitted model, applied" : "A model fitted to people's responses",
    headlines: [
      ["Groups", fits.length > 1 && count(result.abridged.fits?.total ?? fits.length)],
      ["Responses", count(total?.responses)],
      ["Log likelihood", fixed(total?.log_likelihood, 1)],
      ["Fit", agreementText(total)],
      ["Held out", agreementText(total?.held_out)],
    ],
    sections: [
      populationSection(result),
      fits.length > 1 ? groupParameters(result) : fits[0] && sharedParameters(fits[0]),
      notesSection(result),
      peopleSection(result),
      rowPredictions(result),
      fittedCurves(result),
      weightSection(fits),
      patternSection(result),
      usedRules(result),
      fits.length > 0 ? fitChecks(result) : null,
    ],
  };
}

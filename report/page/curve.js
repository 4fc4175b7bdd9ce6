// The report of `curve`: learning block by block, and trial by trial.
import { GREY, chart, unitAxis } from "./chart.js";
import { convergence, evidenceText, verdict } from "./convergence.js";
import { note, section, table } from "./dom.js";
import { figures } from "./figure.js";
import { brief, count, fixed, scoresText, withError } from "./format.js";
import { groupBy, known, total } from "./lists.js";
import { ERROR_BARS, chartsOfRealRows, predictionColumns, twoErrors } from "./predictions.js";

export const MOST_CURVES = 12;

/** @param {Curve} curve @returns {string} */
function parametersText({ parameters }) {
  return Object.entries(parameters ?? {}).map(([name, value]) => `${name} = ${brief(value)}`).join(", ");
}

/**
 * Concepts are compared within a chart; with one concept, parameters are.
 * @param {Curve[]} curves
 */
function blockCharts(curves) {
  const concepts = new Set(curves.map((curve) => curve.concept)).size > 1;
  const panels = groupBy(curves, (curve) => (concepts ? parametersText(curve) : curve.concept));
  const most = Math.max(0.5, ...curves.map(({ points }) => Math.max(...known(points.map((point) => point.error)))));
  return panels.slice(0, MOST_CURVES).map(([panel, own]) => chart({
    title: panel ? `Learning curves, ${panel}` : "Learning curves",
    subtitle: own.length > MOST_CURVES ? `The first ${MOST_CURVES} of ${count(own.length)}. ${ERROR_BARS}` : ERROR_BARS,
    x: { title: "Block", whole: true },
    y: { title: "Error", domain: [0, Math.ceil(most * 10) / 10] },
    series: own.slice(0, MOST_CURVES).map((curve) => ({
      name: concepts ? curve.concept ?? "" : parametersText(curve),
      mark: "joined",
      points: curve.points.map((point) => ({ x: point.block, y: point.error, error: twoErrors(point) })),
    })),
  }));
}

/** @param {CurveResult} result @returns {HTMLElement | null} */
function blockSection({ curves }) {
  if (!curves?.length) return null;
  const rows = curves.flatMap((curve) => curve.points.map((point) => ({ curve, ...point })));
  return section("Learning curves", figures(...blockCharts(curves)), table(rows, [
    { title: "Concept", cell: (row) => row.curve.concept },
    { title: "Parameters", cell: (row) => parametersText(row.curve) },
    { title: "Block", number: true, cell: (row) => count(row.block) },
    { title: "Error", number: true, cell: (row) => withError(row.error, row.mcse) },
  ]));
}

/** @param {import("./chart.js").Point[]} points @param {number} reach */
function movingMean(points, reach) {
  return points.map(({ x }, i) => {
    const near = known(points.slice(Math.max(0, i - reach), i + reach + 1).map(({ y }) => y));
    return { x, y: near.length > 0 ? total(near) / near.length : null };
  });
}

/** @param {(Prediction & {trial: number})[]} rows @returns {HTMLElement | null} */
function correctChart(rows) {
  const points = rows.map((row) => ({ x: row.trial, y: row.probability_correct, error: twoErrors(row), label: row.id }));
  const reach = Math.max(2, Math.round(rows.length / 20));
  return chart({
    title: "Each trial, predicted from the earlier ones",
    subtitle: ERROR_BARS,
    x: { title: "Trial", whole: true },
    y: unitAxis("Probability of the right label"),
    series: rows.length < 20 ? [{ name: "", mark: "joined", points }] : [
      { name: "each row", mark: "dots", points, style: GREY },
      { name: `mean of ${2 * reach + 1} neighbours`, mark: "line", points: movingMean(points, reach), style: 0 },
    ],
  });
}

/** @param {Trial[]} trials @returns {HTMLElement | null} */
function evidenceChart(trials) {
  const points = trials.map(({ trial, log_evidence: evidence }) => (
    { x: trial, y: evidence?.value, error: twoErrors(evidence ?? {}) }
  ));
  return chart({
    title: "Evidence of the trials so far",
    subtitle: "It falls most where a label surprises the model",
    x: { title: "Trial", whole: true },
    y: { title: "Log evidence" },
    series: [{ name: "", mark: trials.length > 60 ? "line" : "joined", points }],
  });
}

/** @param {CurveResult} result @returns {HTMLElement | null} */
function trialSection(result) {
  const { trials } = result;
  if (!trials?.length) return null;
  const rows = trials.flatMap(({ trial, predictions }) => predictions.map((row) => ({ trial, ...row })));
  return section(
    "Trial by trial",
    note("Each prediction is made before the trial's label is seen."),
    figures(...(result.task === "real" ? chartsOfRealRows(result, rows) : [correctChart(rows)]), evidenceChart(trials)),
    table(rows, [
      { title: "Trial", number: true, cell: (row) => count(row.trial) },
      ...predictionColumns(result),
      { title: "P(right label)", number: true, cell: (row) => fixed(row.probability_correct) },
    ]),
  );
}

/** @param {CurveResult} result @returns {Layout} */
export function curveReport(result) {
  return {
    title: "Learning over trials",
    headlines: [
      ["Score", scoresText(result.scores)],
      ["Log evidence", evidenceText(result)],
      [`Engine: ${result.engine}`, verdict(result)],
    ],
    sections: [blockSection(result), trialSection(result), convergence(result)],
  };
}

// The report of `curve`: learning block by block, and trial by trial.
import { shareAxis, unitAxis } from "./axes.js";
import { chart, seriesOf } from "./chart.js";
import { convergence, evidenceText, verdictFact } from "./convergence.js";
import { note, section } from "./dom.js";
import { errorCaption, errorOf } from "./errors.js";
import { figures } from "./figure.js";
import { count, fixed, given, measured, scoresText, withError } from "./format.js";
import { GREY } from "./legend.js";
import { evenlySpaced, groupBy, known, total } from "./lists.js";
import { predictionColumns } from "./prediction_tables.js";
import { chartsOfRealRows } from "./regression.js";
import { table } from "./table.js";

const MOST_CURVES = 16;

/**
 * As many curves or panels as can be read, and what to say if that is not all.
 * @template Item
 * @param {Item[]} items @param {string} what @returns {{shown: Item[], caption: string}}
 */
export function readableCurves(items, what) {
  const shown = evenlySpaced(items, MOST_CURVES);
  const cut = `${shown.length} of ${count(items.length)} ${what}, evenly spaced; the table has all`;
  return { shown, caption: shown.length < items.length ? cut : "" };
}

/** @param {Record<string, number>} parameters @returns {string} */
function parametersText(parameters) {
  return Object.entries(parameters)
    .map(([name, value]) => `${name} = ${given(value)}`)
    .join(", ");
}

/**
 * Every point of every curve. With no blocks, the curves run along the first swept parameter.
 * @param {CurveResult} result
 */
function curvePoints({ curves = [], unit, classes }) {
  const along = unit === "whole" ? Object.keys(curves[0].parameters)[0] : undefined;
  const points = curves.flatMap(({ concept, parameters, points: own }) => {
    const { [along ?? ""]: swept, ...others } = parameters;
    return own.map((point) => ({
      ...point,
      concept,
      x: point.block ?? swept,
      setting: parametersText(others),
    }));
  });
  const title = along ?? (unit === "trial" ? "Trial" : "Block");
  return { points, title, error: classes?.length ? "Error rate" : "Mean absolute error" };
}

/**
 * Concepts are compared within a chart; with one concept, parameters are.
 * @param {CurveResult} result @param {ReturnType<typeof curvePoints>} curves
 */
function curveCharts(result, { points, title, error }) {
  const errors = points.map(({ error, mcse }) => error && error + 2 * (mcse ?? 0));
  const y = error === "Error rate" ? shareAxis(error, errors) : { title: error };
  if (points[0].x === undefined) {
    return [
      chart({
        title: "Error after one showing",
        subtitle: errorCaption(result, points),
        x: { title: "", categories: points.map((point) => point.concept ?? "all rows") },
        y,
        series: [seriesOf("", "bars", points, (point) => point.error, errorOf)],
      }),
    ];
  }
  const concepts = new Set(points.map((point) => point.concept)).size > 1;
  const panels = readableCurves(
    groupBy(points, (point) => (concepts ? point.setting : point.concept)),
    "charts",
  );
  return panels.shown.map(([panel, own]) => {
    const lines = readableCurves(
      groupBy(own, (point) => (concepts ? point.concept : point.setting)),
      "curves",
    );
    return chart({
      title:
        (own[0].block == null ? `Error against ${title}` : "Learning curves") +
        (panel ? `, ${panel}` : ""),
      subtitle: [panels.caption, lines.caption, errorCaption(result, own)].join("\n"),
      x: { title, whole: own.every(({ x }) => Number.isInteger(x)) },
      y,
      series: lines.shown.map(([name, line]) => ({
        name: name ?? "",
        mark: line.length > 40 ? "line" : "joined",
        points: line.map((point) => ({ x: point.x, y: point.error, error: point.mcse })),
      })),
    });
  });
}

/** @param {CurveResult} result @returns {HTMLElement | null} */
function curveSection(result) {
  if (!result.curves?.length) return null;
  const curves = curvePoints(result);
  const written = result.classes?.length ? withError : measured;
  return section(
    "Learning curves",
    figures(
      ...curveCharts(result, curves),
      table(curves.points, [
        { title: "Concept", cell: (point) => point.concept },
        { title: "Parameters", cell: (point) => point.setting },
        { title: curves.title, number: true, cell: (point) => given(point.x) },
        { title: curves.error, number: true, cell: (point) => written(point.error, point.mcse) },
      ]),
    ),
  );
}

/** @param {import("./chart.js").Point[]} points @param {number} reach */
function movingMean(points, reach) {
  return points.map(({ x }, i) => {
    const near = known(points.slice(Math.max(0, i - reach), i + reach + 1).map(({ y }) => y));
    return { x, y: near.length > 0 ? total(near) / near.length : null };
  });
}

/**
 * Among many values, a row's own error is that of the predicted one, which may not be the label.
 * @param {Prediction} row @returns {{mcse?: Maybe}}
 */
function correctEstimate(row) {
  return row.values ? (row.values.find(({ value }) => value === row.observed) ?? {}) : row;
}

/**
 * @param {CurveResult} result @param {(Prediction & {trial: number})[]} rows
 * @returns {HTMLElement | null}
 */
function correctChart(result, rows) {
  const points = rows.map((row) => ({
    x: row.trial,
    y: row.probability_correct,
    error: correctEstimate(row).mcse,
    label: row.id,
  }));
  const reach = Math.max(2, Math.round(rows.length / 20));
  return chart({
    title: "Each trial, predicted from the earlier ones",
    subtitle: errorCaption(result, rows.map(correctEstimate)),
    x: { title: "Trial", whole: true },
    y: unitAxis("Probability of the right label"),
    series:
      rows.length < 20
        ? [{ name: "", mark: "joined", points }]
        : [
            { name: "each row", mark: "dots", points, style: GREY },
            {
              name: `mean of ${2 * reach + 1} neighbours`,
              mark: "line",
              points: movingMean(points, reach),
              style: 0,
            },
          ],
  });
}

/** @param {CurveResult} result @param {Trial[]} trials @returns {HTMLElement | null} */
function evidenceChart(result, trials) {
  const points = trials.map(({ trial, log_evidence: evidence }) => ({
    x: trial,
    y: evidence?.value,
    error: evidence?.mcse,
  }));
  return chart({
    title: "Evidence of the trials so far",
    subtitle: errorCaption(
      result,
      trials.map((trial) => trial.log_evidence ?? {}),
    ),
    x: { title: "Trial", whole: true },
    y: { title: "Log evidence" },
    series: [{ name: "", mark: trials.length > 60 ? "line" : "joined", points }],
  });
}

/** @param {CurveResult} result @returns {HTMLElement | null} */
function trialSection(result) {
  const { trials } = result;
  if (!trials?.length) return null;
  const rows = trials.flatMap(({ trial, predictions }) =>
    predictions.map((row) => ({ trial, ...row })),
  );
  return section(
    "Trial by trial",
    note("Each prediction is made before the trial's label is seen."),
    figures(
      ...(result.classes?.length ? [correctChart(result, rows)] : []),
      ...(rows.some((row) => row.mean != null) ? chartsOfRealRows(result, rows) : []),
      evidenceChart(result, trials),
    ),
    table(rows, [
      { title: "Trial", number: true, cell: (row) => count(row.trial) },
      ...predictionColumns(result, rows),
      {
        title: "P(right label)",
        number: true,
        cell: (row) => row.observed_probability == null && fixed(row.probability_correct),
      },
    ]),
  );
}

/** @param {CurveResult} result @returns {Layout} */
export function curveReport(result) {
  return {
    title: "The course of learning",
    headlines: [
      ["Score", scoresText(result.scores)],
      ["Log evidence", evidenceText(result)],
      verdictFact(result),
    ],
    sections: [curveSection(result), trialSection(result), convergence(result)],
  };
}

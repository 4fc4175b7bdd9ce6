// A fitted model against people's responses: item by item, in bins, and as learning goes on.
import { shareAxis, unitAxis } from "./axes.js";
import { chart } from "./chart.js";
import { readableCurves } from "./curve.js";
import { folded, note, section } from "./dom.js";
import { figures } from "./figure.js";
import {
  agreementText,
  brief,
  capitalised,
  count,
  fixed,
  given,
  groupTitle,
  intervalText,
  sampleText,
  withError,
} from "./format.js";
import { GREY } from "./legend.js";
import { groupBy, intervalOf } from "./lists.js";
import { table } from "./table.js";

/** The share of fewer answers than this has so few values that the points fall in stripes. */
const FEWEST_ANSWERS = 4;
const MOST_CURVES_TOGETHER = 3;
const BINOMIAL_BARS = "Error bars: ± 2 binomial standard errors";

/**
 * @param {Cell[]} cells
 * @param {boolean} heldOut
 * @param {string} subtitle
 * @returns {HTMLElement | null}
 */
function cellChart(cells, heldOut, subtitle) {
  const points = cells
    .filter((cell) => Boolean(cell.held_out) === heldOut)
    .map((cell) => ({
      x: cell.predicted,
      y: cell.observed,
      label: [cell.group, cell.concept, cell.id, cell.label].filter(Boolean).join(", "),
    }));
  return chart({
    title: `Model against people${heldOut ? ", held out" : ""}`,
    subtitle,
    x: unitAxis("Model's probability"),
    y: unitAxis("People's proportion"),
    diagonal: true,
    series: [{ name: "", mark: "dots", points, style: heldOut ? 1 : 0 }],
  });
}

/** @param {FitResult} result @returns {HTMLElement | null} */
function calibrationChart({ calibration }) {
  const points = (calibration ?? []).map((bin) => ({
    x: bin.predicted,
    y: bin.observed,
    error: bin.se,
    label: `${count(bin.responses)} responses`,
  }));
  const bars = points.some(({ error }) => error) ? BINOMIAL_BARS : "";
  return chart({
    title: "Calibration",
    subtitle: `Responses, binned by prediction\n${bars}`,
    x: unitAxis("Model's probability"),
    y: unitAxis("People's proportion"),
    diagonal: true,
    series: [{ name: "", mark: "joined", points }],
  });
}

/** @param {FitResult} result @returns {HTMLElement | null} */
export function peopleSection(result) {
  const cells = result.cells ?? [];
  const sparse = cells.filter(({ responses }) => responses < FEWEST_ANSWERS).length;
  const striped = result.response_kind !== "proportions" && sparse > cells.length / 2;
  const shares = striped ? [] : cells;
  const sample = sampleText(result, "cells");
  const charts = [
    cellChart(shares, false, `${agreementText(result.total)}\n${sample}`),
    cellChart(shares, true, `${agreementText(result.total?.held_out)}\n${sample}`),
    calibrationChart(result),
  ];
  if (!charts.some(Boolean)) return null;
  return section(
    "Model against people",
    striped &&
      note(
        `Most points rest on fewer than ${FEWEST_ANSWERS} answers, so they are drawn only in bins. ` +
          "R² is of the points themselves, whose noise lowers it.",
      ),
    figures(...charts),
    folded(
      "The points as a table",
      table(cells, [
        { title: groupTitle(result), cell: (cell) => cell.group },
        { title: "Concept", cell: (cell) => cell.concept },
        { title: "Item", cell: (cell) => cell.id },
        { title: "Class", cell: (cell) => cell.label },
        { title: "Responses", number: true, cell: (cell) => brief(cell.responses) },
        { title: "People", number: true, cell: (cell) => fixed(cell.observed) },
        { title: "Model", number: true, cell: (cell) => fixed(cell.predicted) },
        { title: "Held out", cell: (cell) => cell.held_out && "yes" },
      ]),
    ),
  );
}

/**
 * People as dots and the model as a line, in one colour where a chart has several pairs.
 * @param {[string | null, CurvePoint[]][]} curves @param {string[] | undefined} categories
 * @returns {import("./chart.js").Series[]}
 */
function curvePairs(curves, categories) {
  return curves.flatMap(([name, points], style) => {
    const whose = curves.length > 1 ? `${name}: ` : "";
    /** @param {CurvePoint} point */
    const x = (point) => categories?.indexOf(String(point.x)) ?? Number(point.x);
    const people = points.map((each) => ({ x: x(each), y: each.observed, error: each.se }));
    const model = points.map((each) => ({ x: x(each), y: each.predicted, ...intervalOf(each) }));
    return [
      { name: `${whose}people`, mark: "dots", points: people, style },
      {
        name: `${whose}model`,
        mark: points.length > 1 ? "band" : "joined",
        points: model,
        style: points.length > 1 ? style : GREY,
      },
    ];
  });
}

/** @param {FitResult} result @returns {HTMLElement | null} */
export function fittedCurves({ curves }) {
  if (!curves?.points.length) return null;
  const { points, columns } = curves;
  const [along, across] = [columns[columns.length - 1], columns.slice(0, -1).join(", ")];
  const numeric = points.every((point) => typeof point.x === "number");
  const categories = numeric ? undefined : [...new Set(points.map((point) => String(point.x)))];
  const { shown, caption } = readableCurves(
    groupBy(points, (point) => point.series),
    "curves",
  );
  const panels = shown.length > MOST_CURVES_TOGETHER ? shown.map((curve) => [curve]) : [shown];
  const tops = points.flatMap(({ observed, se, predicted, high }) => [
    observed && observed + 2 * (se ?? 0),
    predicted,
    high,
  ]);
  const subtitle = [
    caption,
    points.some(({ se }) => se) ? BINOMIAL_BARS : "",
    points.some(({ low }) => low != null) ? "Shaded: the model's 95% predictive interval" : "",
  ].join("\n");
  const charts = panels.map((own) =>
    chart({
      title:
        panels.length > 1
          ? `Learning curves, ${across} ${own[0][0]}`
          : `Learning curves${across && ` by ${across}`}`,
      subtitle,
      x: { title: along, categories, whole: points.every(({ x }) => Number.isInteger(x)) },
      y: shareAxis("Error rate", tops),
      overlaid: true,
      series: curvePairs(own, categories),
    }),
  );
  return section(
    "Learning curves",
    note(
      `Over all the points, ${agreementText(curves)}.` +
        (points.some(({ se }) => se)
          ? " The error bars treat responses as independent, so they are too short if people differ."
          : ""),
    ),
    figures(...charts),
    folded(
      "The curves as a table",
      table(points, [
        { title: capitalised(across), cell: (point) => point.series },
        { title: capitalised(along), number: numeric, cell: (point) => given(point.x) },
        {
          title: "People's error rate",
          number: true,
          cell: (point) => withError(point.observed, point.se),
        },
        { title: "Model's", number: true, cell: (point) => fixed(point.predicted) },
        { title: "95% predictive interval", number: true, cell: intervalText },
      ]),
    ),
  );
}

// A fitted model against people's responses: item by item, in bins, and as learning goes on.
import { shareAxis, unitAxis } from "./axes.js";
import { chart } from "./chart.js";
import { MOST_CURVES } from "./curve.js";
import { folded, section, table } from "./dom.js";
import { figures } from "./figure.js";
import { agreementText, brief, count, fixed, sampleText } from "./format.js";
import { groupBy, intervalOf } from "./lists.js";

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
  return chart({
    title: "Calibration",
    subtitle: "Binned by prediction, ± 1 standard error",
    x: unitAxis("Model's probability"),
    y: unitAxis("People's proportion"),
    diagonal: true,
    series: [{ name: "", mark: "joined", points }],
  });
}

/** @param {FitResult} result @returns {HTMLElement | null} */
export function peopleSection(result) {
  const cells = result.cells ?? [];
  // Single answers are all 0 or 1, and say something only in bins.
  const shares = cells.every(({ observed }) => observed === 0 || observed === 1) ? [] : cells;
  const sample = sampleText(result, "cells");
  const charts = [
    cellChart(shares, false, `${agreementText(result.total)}\n${sample}`),
    cellChart(shares, true, `${agreementText(result.total?.held_out)}\n${sample}`),
    calibrationChart(result),
  ];
  if (!charts.some(Boolean)) return null;
  return section(
    "Model against people",
    figures(...charts),
    folded(
      "The points as a table",
      table(cells, [
        { title: "Group", cell: (cell) => cell.group },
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

/** @param {FitResult} result @returns {HTMLElement | null} */
export function fittedCurves({ curves }) {
  if (!curves?.points.length) return null;
  const all = groupBy(curves.points, (point) => point.series);
  const shown = all.slice(0, MOST_CURVES);
  const numeric = curves.points.every((point) => typeof point.x === "number");
  const categories = numeric
    ? undefined
    : [...new Set(curves.points.map((point) => String(point.x)))];
  const y = shareAxis(
    "Error rate",
    curves.points.flatMap((point) => [point.observed, point.predicted, point.high]),
  );
  const cut =
    all.length > shown.length ? `The first ${shown.length} of ${count(all.length)}. ` : "";

  /**
   * @param {"observed" | "predicted"} key
   * @param {string} [name]
   * @returns {import("./chart.js").Series[]}
   */
  const seriesFor = (key, name) =>
    shown.map(([series, points]) => ({
      name:
        name ??
        (curves.columns.length > 1 ? `${curves.columns.slice(0, -1).join(", ")} ${series}` : ""),
      mark: "joined",
      points: points.map((point) => ({
        x: categories?.indexOf(String(point.x)) ?? Number(point.x),
        y: point[key],
        interval: key === "predicted" ? intervalOf(point) : undefined,
      })),
    }));
  /** @param {string} title @param {import("./chart.js").Series[]} series */
  const draw = (title, series) =>
    chart({
      title,
      subtitle: cut + agreementText(curves),
      x: { title: curves.columns[curves.columns.length - 1], categories, whole: true },
      y,
      series,
    });
  const charts =
    shown.length === 1
      ? [
          draw("Learning curve", [
            ...seriesFor("predicted", "model"),
            ...seriesFor("observed", "people"),
          ]),
        ]
      : [
          draw("Learning curves of people", seriesFor("observed")),
          draw("Learning curves of the model", seriesFor("predicted")),
        ];
  return section("Learning curves", figures(...charts));
}

// Predictions of numbers, beside the numbers that were observed.
import { extentOf } from "./axes.js";
import { chart } from "./chart.js";
import { isSearch } from "./convergence.js";
import { errorCaption } from "./errors.js";
import { count, sampleText } from "./format.js";
import { inputAxis } from "./inputs.js";
import { known } from "./lists.js";
import { MOST_NAMED_ROWS, rowNames } from "./predictions.js";

/** @param {Outcome} result @returns {string} */
export function meanTitle(result) {
  return isSearch(result) ? "Mean of the rules found" : "Posterior mean";
}

/** @param {Prediction} row @returns {Maybe} */
export function observedNumber({ observed }) {
  return typeof observed === "number" ? observed : null;
}

/**
 * Where each row of numbers goes: at its input, at its trial, or else in the table's order.
 * @param {JobResult} result @param {Prediction[]} rows
 * @returns {{x: import("./axes.js").Axis, places: Maybe[]}}
 */
function placesOfRealRows(result, rows) {
  const along = inputAxis(result, rows);
  if (along)
    return { x: along.x, places: rows.map(({ input }) => (input == null ? null : Number(input))) };
  if (rows[0].trial)
    return { x: { title: "Trial", whole: true }, places: rows.map((row) => row.trial) };
  // The order of many rows shows nothing.
  if (rows.length > MOST_NAMED_ROWS) return { x: { title: "" }, places: [] };
  const { title, names } = rowNames(result, rows);
  return { x: { title, categories: names }, places: rows.map((_, i) => i) };
}

/** @param {JobResult} result @param {Prediction[]} rows @returns {(HTMLElement | null)[]} */
export function chartsOfRealRows(result, rows) {
  // After few examples a mean can be ruled by rare formulas with huge values, and flatten the rest.
  const labels = new Set(known(rows.map(observedNumber)));
  const [least, most] = extentOf([...labels]);
  const wild = new Set(rows.filter(({ mcse }) => labels.size > 1 && Number(mcse) > most - least));
  const omitted = `Not drawn: ${count(wild.size)} with a standard error wider than the labels' range`;
  /** @param {string} caption */
  const captioned = (
    caption = `${errorCaption(result, rows)}\n${sampleText(result, "predictions")}`,
  ) => (wild.size > 0 ? `${caption}\n${omitted}` : caption);
  const title = result.data?.label ?? "label";
  const mean = meanTitle(result);
  const along = inputAxis(result, rows);
  const { x, places } = placesOfRealRows(result, rows);
  /** @param {Maybe[]} xs @param {(row: Prediction) => Omit<import("./chart.js").Point, "x">} point */
  const at = (xs, point) =>
    rows.flatMap((row, i) => known([xs[i]]).map((x) => ({ x, label: row.id, ...point(row) })));
  /** @param {Prediction} row */
  const predicted = (row) => ({ y: wild.has(row) ? null : row.mean, error: row.mcse });
  const observed = at(places, (row) => ({ y: observedNumber(row) }));
  return [
    chart({
      title: "Predictions",
      subtitle: captioned(along?.subtitle),
      x,
      y: { title },
      overlaid: true,
      series: [
        { name: mean.toLowerCase(), mark: along ? "line" : "dots", points: at(places, predicted) },
        { name: "observed", mark: "dots", points: observed },
      ],
    }),
    chart({
      title: "Predicted against observed",
      subtitle: captioned(),
      x: { title: `Observed ${title}` },
      y: { title: mean },
      diagonal: true,
      series: [{ name: "", mark: "dots", points: at(rows.map(observedNumber), predicted) }],
    }),
  ];
}

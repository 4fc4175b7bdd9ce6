// Predictions row by row, and counted by label.
import { extentOf } from "./axes.js";
import { code, element, folded, note } from "./dom.js";
import { LEAST_VISIBLE, count, fixed, given, measured, valueText, withError } from "./format.js";
import { groupBy } from "./lists.js";
import { isOpen, labelChanceTitle, probabilityTitle } from "./predictions.js";
import { meanTitle, observedNumber } from "./regression.js";
import { table } from "./table.js";

const MOST_CONFUSED_CLASSES = 12;

/** @param {string | Maybe} value @returns {HTMLElement | null} */
export function valueCell(value) {
  return value == null ? null : code(valueText(value));
}

/** @param {Prediction} row @returns {HTMLElement | null} */
function otherValues({ values = [] }) {
  const lines = values
    .slice(1)
    .map(({ value, probability, mcse }) =>
      element("div", "", `${withError(probability, mcse)} `, valueCell(value)),
    );
  return lines.length > 0 ? folded(`${lines.length} more`, ...lines) : null;
}

/**
 * @param {JobResult} result @param {Prediction[]} rows
 * @returns {import("./table.js").TableColumn<Prediction>[]}
 */
export function predictionColumns(result, rows) {
  const [least, most] = extentOf(rows.flatMap((row) => [row.mean, observedNumber(row)]));
  const unanswered = rows.some((row) => Number(row.unanswered) >= LEAST_VISIBLE);
  const cut = rows.some((row) => Number(row.cut_off) >= LEAST_VISIBLE);
  const open = isOpen(result);
  const classes = open ? [] : (result.classes ?? []);
  return [
    { title: "Row", cell: (row) => row.id },
    {
      title: result.input_column ?? "",
      number: rows.some(({ input }) => typeof input === "number"),
      cell: ({ input }) => (open && typeof input === "string" ? valueCell(input) : given(input)),
    },
    {
      title: "Label",
      number: result.task === "real",
      cell: (row) => (open ? valueCell(row.observed) : given(row.observed)),
    },
    {
      title: "Predicted",
      cell: (row) =>
        open ? (valueCell(row.predicted) ?? "none") : row.mean == null && row.predicted,
    },
    {
      title: probabilityTitle(result),
      number: true,
      cell: (row) => withError(row.probability, row.mcse),
    },
    {
      title: labelChanceTitle(result),
      number: true,
      cell: (row) => fixed(row.observed_probability),
    },
    { title: "P(cut off)", number: true, cell: (row) => cut && fixed(row.cut_off) },
    { title: "P(no value)", number: true, cell: (row) => unanswered && fixed(row.unanswered) },
    { title: "New label, with noise", number: true, cell: (row) => fixed(row.label_probability) },
    {
      title: meanTitle(result),
      number: true,
      cell: (row) => measured(row.mean, row.mcse, most - least),
    },
    ...(classes.length > 8 ? [] : classes).map((label, i) => ({
      title: `P(${label})`,
      number: true,
      cell: (/** @type {Prediction} */ row) => fixed(row.classes?.[i].probability),
    })),
    { title: "Other values", cell: otherValues },
  ];
}

/** @param {Scores | null | undefined} scores @param {string} rows @returns {HTMLElement | null} */
export function confusionMatrix(scores, rows) {
  const pairs = scores?.confusion ?? [];
  if (pairs.length === 0) return null;
  const labels = groupBy(pairs, (pair) => pair.observed);
  const answers = new Set([
    ...labels.map(([label]) => label),
    ...pairs.map((pair) => pair.predicted),
  ]);
  if (answers.size > MOST_CONFUSED_CLASSES) return null;
  return element(
    "div",
    "",
    note(`The confusion matrix of the ${rows} rows.`),
    table(labels, [
      { title: "Label", cell: ([label]) => label ?? "(other)" },
      ...[...answers].map((answer) => ({
        title: `Predicted ${answer ?? "nothing"}`,
        number: true,
        cell: (/** @type {(typeof labels)[0]} */ [, own]) =>
          count(own.find((pair) => pair.predicted === answer)?.rows ?? 0),
      })),
    ]),
  );
}

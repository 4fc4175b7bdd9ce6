// Predictions: along their input if they have one, else row by row while the rows can be told
// apart, and as distributions beyond that.
import { unitAxis } from "./axes.js";
import { chart } from "./chart.js";
import { isSearch } from "./convergence.js";
import { note, section } from "./dom.js";
import { errorCaption } from "./errors.js";
import { figures } from "./figure.js";
import { given, sampleText, valueText } from "./format.js";
import { answerCurves, inputAxis } from "./inputs.js";
import { GREY } from "./legend.js";
import { highest, histogram, known } from "./lists.js";
import { confusionMatrix, predictionColumns } from "./prediction_tables.js";
import { chartsOfRealRows } from "./regression.js";
import { table } from "./table.js";

export const MOST_NAMED_ROWS = 120;
const MOST_SORTED_ROWS = 300;
const BINS = 10;

/**
 * Whether rules give open-ended values, rather than a class or a real number.
 * @param {Labelled} result @returns {boolean}
 */
export function isOpen({ task = "binary" }) {
  return ["values", "distributions", "referents"].includes(task);
}

/** @param {Labelled} result @returns {string} */
export function probabilityTitle(result) {
  const { task, classes, data } = result;
  return task === "binary"
    ? `P(${data?.label ?? "label"} = ${classes?.[1]})`
    : `Probability of the predicted ${isOpen(result) ? "value" : "class"}`;
}

/** @param {Labelled} result @returns {string} */
export function labelChanceTitle({ task }) {
  return task === "referents" ? "P(the word can mean the label)" : "P(the label, before noise)";
}

/** @param {string} name @param {number} style @param {(row: Prediction) => boolean} has */
function rowKind(name, style, has) {
  return { name, style, has };
}

/** @param {Labelled} result @returns {ReturnType<typeof rowKind>[]} */
function kindsOfRow({ task, classes = [] }) {
  const unlabelled = rowKind("unlabelled", GREY, (row) => row.observed == null);
  if (task === "binary") {
    const labelled = [1, 0].map((i) =>
      rowKind(`labelled ${classes[i]}`, 1 - i, (row) => row.observed === classes[i]),
    );
    return [...labelled, unlabelled];
  }
  return [
    rowKind(
      "predicted rightly",
      0,
      (row) => row.observed != null && row.observed === row.predicted,
    ),
    rowKind(
      "predicted wrongly",
      1,
      (row) => row.observed != null && row.observed !== row.predicted,
    ),
    unlabelled,
  ];
}

/**
 * @param {Labelled} result @param {Prediction[]} rows @param {"bars" | "dots"} mark
 * @param {(row: Prediction, index: number) => number} place
 */
function probabilitySeries(result, rows, mark, place = (_, index) => index) {
  return kindsOfRow(result).map(({ name, style, has }) => ({
    name,
    style,
    mark,
    points: rows.flatMap((row, i) =>
      has(row) ? [{ x: place(row, i), y: row.probability, error: row.mcse, label: row.id }] : [],
    ),
  }));
}

/**
 * Rows with no names of their own go by their inputs, which say more than their numbers.
 * @param {JobResult} result @param {Prediction[]} rows @returns {{title: string, names: string[]}}
 */
export function rowNames({ data, test_data: test, input_column: column }, rows) {
  const id = (test ?? data)?.id;
  if (id || !column) return { title: id ?? "Row", names: rows.map((row) => row.id) };
  return { title: column, names: rows.map((row) => given(row.input) || `row ${row.id}`) };
}

/** @param {JobResult} result @param {Prediction[]} rows @returns {HTMLElement | null} */
function chartOfFewRows(result, rows) {
  const binary = result.task === "binary";
  const { title, names } = rowNames(result, rows);
  return chart({
    title: "Predictions",
    subtitle: errorCaption(result, rows),
    x: binary
      ? { title, categories: names }
      : {
          title: `${title} → predicted`,
          categories: rows.map((row, i) => `${names[i]} → ${valueText(row.predicted ?? "none")}`),
        },
    y: unitAxis(probabilityTitle(result)),
    overlaid: true,
    level: binary ? (result.settings?.cutoff ?? 0.5) : undefined,
    series: probabilitySeries(result, rows, "bars"),
  });
}

/** @param {JobResult} result @param {Prediction[]} rows @returns {HTMLElement | null} */
function conceptByInput(result, rows) {
  const along = inputAxis(result, rows);
  if (!along || result.task !== "binary") return null;
  const { x, step, subtitle } = along;
  return chart({
    title: "Predictions",
    subtitle,
    x,
    y: unitAxis(probabilityTitle(result)),
    overlaid: true,
    step,
    width: Math.min(740, Math.max(330, 8 * rows.length)),
    series: probabilitySeries(result, along.rows, step ? "bars" : "dots", (row) =>
      Number(row.input),
    ),
  });
}

/** @param {JobResult} result @param {Prediction[]} rows @returns {(HTMLElement | null)[]} */
function chartsOfManyRows(result, rows) {
  const title = probabilityTitle(result);
  const stride = Math.ceil(rows.length / MOST_SORTED_ROWS);
  const sorted = highest(rows, (row) => row.probability ?? -1).filter((_, i) => i % stride === 0);
  return [
    chart({
      title: "Distribution of the predictions",
      subtitle: sampleText(result, "predictions"),
      x: unitAxis(title),
      y: { title: "Rows", whole: true },
      step: 1 / BINS,
      series: kindsOfRow(result).flatMap(({ name, style, has }) => {
        const values = known(rows.filter(has).map((row) => row.probability));
        return values.length > 0
          ? [{ name, style, mark: "bars", points: histogram(values, 0, 1, BINS) }]
          : [];
      }),
    }),
    chart({
      title: "Predictions, sorted",
      subtitle: errorCaption(result, rows),
      x: { title: `${sorted.length} rows at even ranks, most probable first`, whole: true },
      y: unitAxis(title),
      series: probabilitySeries(result, sorted, "dots"),
    }),
  ];
}

/**
 * Where a row has many right answers, the likeliest one says little about its label.
 * @param {JobResult} result @param {number[]} chances @returns {HTMLElement | null}
 */
function labelChances(result, chances) {
  return chart({
    title: "How well the labels are predicted",
    subtitle: sampleText(result, "predictions"),
    x: unitAxis(labelChanceTitle(result)),
    y: { title: "Rows", whole: true },
    step: 1 / BINS,
    series: [{ name: "", mark: "bars", points: histogram(chances, 0, 1, BINS) }],
  });
}

/** @param {InferResult} result @param {Prediction[]} rows @returns {string} */
function predictionNote(result, rows) {
  if (isSearch(result)) {
    return (
      "Each is averaged over the rules that were found, with no response noise. " +
      "A rule that the search missed could change it."
    );
  }
  const error = rows.some(({ mcse }) => mcse) ? " Its error is the sampler's alone." : "";
  const noise = result.settings?.likelihood?.name === "leaves" ? "" : ", with no response noise";
  return `Each is averaged over the posterior${noise}.${error}`;
}

/** @param {JobResult} result @param {Prediction[]} rows @returns {(HTMLElement | null)[]} */
function predictionCharts(result, rows) {
  if (rows.some((row) => row.mean != null)) return chartsOfRealRows(result, rows);
  const chances = known(rows.map((row) => row.observed_probability));
  if (chances.length > 0) return [labelChances(result, chances)];
  const byInput = conceptByInput(result, rows);
  if (byInput) return [byInput];
  const byRow =
    rows.length <= MOST_NAMED_ROWS
      ? [chartOfFewRows(result, rows)]
      : chartsOfManyRows(result, rows);
  return [answerCurves(result, rows), ...byRow];
}

/** @param {InferResult} result @returns {HTMLElement | null} */
export function predictionSection(result) {
  const rows = result.predictions ?? [];
  if (rows.every((row) => (row.probability ?? row.mean ?? row.unanswered) == null)) return null;
  // Rows with the same inputs all have one prediction, which the outputs show.
  if (result.outputs?.length && !result.test_data) return null;
  return section(
    "Predictions",
    note(predictionNote(result, rows)),
    figures(...predictionCharts(result, rows), table(rows, predictionColumns(result, rows))),
    confusionMatrix(result.test, "test"),
    confusionMatrix(result.cross_validation, "held-out"),
  );
}

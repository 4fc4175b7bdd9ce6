// Predictions as a function of the one column that the rules read.
import { extentOf, unitAxis } from "./axes.js";
import { chart } from "./chart.js";
import { errorCaption } from "./errors.js";
import { sampleText } from "./format.js";
import { groupBy, known } from "./lists.js";

const FEWEST_INPUTS = 3;
const MOST_BAR_PLACES = 150;
const MOST_ANSWERS = 12;
/** A row lists this many of its values at most. */
const LISTED_VALUES = 10;

/**
 * The different inputs, ascending; none unless they are numbers, and enough to show a shape.
 * @param {Prediction[]} rows @returns {number[]}
 */
function numericInputs(rows) {
  const inputs = [
    ...new Set(known(rows.map(({ input }) => (typeof input === "number" ? input : null)))),
  ];
  return inputs.length < FEWEST_INPUTS ? [] : inputs.sort((a, b) => a - b);
}

/**
 * Nothing, unless the rows can be laid along a numeric input. A row that lacks it is left out.
 * @param {JobResult} result @param {Prediction[]} rows
 */
export function inputAxis(result, rows) {
  const inputs = numericInputs(rows);
  if (!result.input_column || inputs.length === 0) return null;
  const placed = rows.filter(({ input }) => typeof input === "number");
  const [from, to] = extentOf(inputs);
  const step = inputs.slice(1).reduce((least, x, i) => Math.min(least, x - inputs[i]), Infinity);
  const lacking = rows.length - placed.length;
  return {
    x: { title: result.input_column, whole: inputs.every(Number.isInteger) },
    rows: placed,
    /** The distance between bars, if each row can have one of its own. */
    step: inputs.length === placed.length && to - from < step * MOST_BAR_PLACES ? step : undefined,
    subtitle: [
      errorCaption(result, rows),
      sampleText(result, "predictions"),
      lacking > 0 ? `Without the rows that have no ${result.input_column} (${lacking})` : "",
    ].join("\n"),
  };
}

/** @param {Prediction} row @param {string} answer @returns {{probability?: Maybe, mcse?: Maybe}} */
function chanceOf({ values, classes = [] }, answer) {
  if (!values) return classes.find(({ label }) => label === answer) ?? {};
  const unlisted = values.length < LISTED_VALUES ? { probability: 0 } : {};
  return values.find(({ value }) => value === answer) ?? unlisted;
}

/**
 * A curve for each class or value that is ever predicted, such as each number word.
 * @param {JobResult} result @param {Prediction[]} rows @returns {HTMLElement | null}
 */
export function answerCurves(result, rows) {
  const along = inputAxis(result, rows);
  if (!along || result.task === "binary") return null;
  const ordered = groupBy(along.rows, (row) => JSON.stringify([row.input, row.values, row.classes]))
    .map(([, [row]]) => row)
    .sort((a, b) => Number(a.input) - Number(b.input));
  const answers = [...new Set(ordered.flatMap(({ predicted }) => predicted ?? []))];
  if (answers.length > MOST_ANSWERS) return null;
  return chart({
    title: `Answers by ${along.x.title}`,
    subtitle: along.subtitle,
    x: along.x,
    y: unitAxis("Probability of the answer"),
    series: answers.map((answer) => ({
      name: answer,
      mark: "joined",
      points: ordered.map((row) => {
        const { probability, mcse } = chanceOf(row, answer);
        return { x: Number(row.input), y: probability, error: mcse };
      }),
    })),
  });
}

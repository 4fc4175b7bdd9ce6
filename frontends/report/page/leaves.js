// A rule that sorts rows into leaves, with a line for each leaf.
import { unitAxis } from "./axes.js";
import { chart, seriesOf } from "./chart.js";
import { code, folded, note, section } from "./dom.js";
import { figures } from "./figure.js";
import { bounded, count, fixed, intervalText } from "./format.js";
import { intervalOf } from "./lists.js";
import { listedRules, ruleTable, thresholdNote } from "./rules.js";
import { table } from "./table.js";

/** More bars than this could not be told apart in grey. */
const MOST_COUNTED_CLASSES = 5;

/** @param {Leaf} leaf @param {number} place @returns {string} */
function lineOf({ condition }, place) {
  if (condition == null) return place === 0 ? "every row" : "else";
  return `${place === 0 ? "if" : "else if"} ${condition}`;
}

/**
 * The whole list in a line. Its formula would have only the word "leaf" for each answer.
 * @param {Leaf[]} leaves @returns {string}
 */
export function leavesText(leaves) {
  return leaves
    .map((leaf, place) => {
      const answer = leaf.mean == null ? leaf.predicted : bounded(leaf.mean, leaf)[0];
      return `${lineOf(leaf, place)} → ${answer}`;
    })
    .join("; ");
}

/** @param {Labelled} result @returns {string} */
function estimateTitle({ task, classes, data }) {
  const label = data?.label ?? "label";
  if (task === "real") return `Mean of ${label}`;
  return task === "binary" ? `P(${label} = ${classes?.[1]})` : "Probability of the predicted class";
}

/** @param {InferResult} result @returns {HTMLElement | null} */
function leafCounts({ leaves = [], classes = [], data }) {
  if (classes.length > MOST_COUNTED_CLASSES) return null;
  return chart({
    title: "The rows that each line takes",
    x: { title: "Line", categories: leaves.map((_, place) => String(place + 1)) },
    y: { title: "Labelled rows", whole: true },
    // The concept comes first, as it does among the predictions.
    series: (classes.length === 2 ? [1, 0] : classes.map((_, i) => i)).map((i) =>
      seriesOf(
        `${data?.label ?? "label"} = ${classes[i]}`,
        "bars",
        leaves,
        (leaf) => leaf.classes?.[i].rows,
      ),
    ),
  });
}

/** @param {InferResult} result @returns {HTMLElement | null} */
export function leafSection(result) {
  if (!result.leaves) return null;
  const numbers = result.task === "real";
  const classes = !numbers && result.task !== "binary";
  const title = estimateTitle(result);
  const lines = result.leaves.map((leaf, place) => ({
    ...leaf,
    number: String(place + 1),
    text: lineOf(leaf, place),
    written: numbers ? bounded(leaf.mean, leaf) : [fixed(leaf.probability), intervalText(leaf)],
  }));
  const estimates = seriesOf(
    "",
    "dots",
    lines,
    (line) => line.probability ?? line.mean,
    intervalOf,
  );
  const others = listedRules(result)?.slice(1) ?? [];
  return section(
    "Best rule",
    note(
      `A row takes the first line that it meets.${result.trust ? ` Trust: ${result.trust}.` : ""}`,
    ),
    table(lines, [
      { title: "Line", number: true, cell: (line) => line.number },
      { title: "Rule", cell: (line) => code(line.text) },
      { title: "Rows", number: true, cell: (line) => count(line.rows) },
      { title: "Predicted", cell: (line) => !numbers && String(line.predicted) },
      { title, number: true, cell: (line) => line.written[0] },
      { title: "95% interval", number: true, cell: (line) => line.written[1] },
    ]),
    thresholdNote(result),
    figures(
      chart({
        title: "The lines of the best rule",
        subtitle: "With 95% intervals",
        x: {
          title: "",
          categories: lines.map(
            ({ number, text, predicted }) =>
              `${number}. ${text}${classes ? ` → ${predicted}` : ""}`,
          ),
        },
        y: numbers ? { title } : unitAxis(title),
        sideways: true,
        series: [estimates],
      }),
      leafCounts(result),
    ),
    others.length > 0 && folded("Other rules", ruleTable(others)),
  );
}

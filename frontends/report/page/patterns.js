// Generalisation patterns: how often each way of classifying all the transfer items comes up.
import { chart, seriesOf } from "./chart.js";
import { note, section } from "./dom.js";
import { figures } from "./figure.js";
import { selection, shorten } from "./format.js";
import { highest } from "./lists.js";

/**
 * @param {{patterns?: Pattern[] | null, pattern_ids?: string[]} & Labelled} result
 * @returns {HTMLElement | null}
 */
export function patternSection({ patterns, pattern_ids: ids, classes = [], data }) {
  if (!patterns?.length) return null;
  /** @param {Pattern} each */
  const model = (each) => each.predicted ?? each.probability;
  const shown = highest(patterns, (each) => Math.max(model(each) ?? 0, each.observed ?? 0), 24);
  const label = data?.label ?? "label";
  const other = classes.length === 2 ? `${label} = ${classes[0]}` : "any other answer";
  const key = `A is ${label} = ${classes[1]}, and B is ${other}`;
  return section(
    "Generalisation patterns",
    ids &&
      note(
        `A pattern is a learner's answers to ${shorten(ids.join(", "), 600)}, in order. ${key}.`,
      ),
    figures(
      chart({
        title: "Generalisation patterns",
        subtitle: `${key}\n${selection(shown.length, patterns.length, "most frequent")}`,
        x: { title: "Pattern", categories: shown.map((each) => each.pattern) },
        y: { title: "Share of learners" },
        series: [
          seriesOf("model", "bars", shown, model),
          seriesOf("people", "bars", shown, (each) => each.observed),
        ],
      }),
    ),
  );
}

// Generalisation patterns: how often each way of classifying all the transfer items comes up.
import { chart, seriesOf } from "./chart.js";
import { note, section } from "./dom.js";
import { figures } from "./figure.js";
import { shorten } from "./format.js";
import { highest } from "./lists.js";
import { selection } from "./rules.js";

/**
 * @param {{patterns?: Pattern[] | null, pattern_ids?: string[]}} result
 * @returns {HTMLElement | null}
 */
export function patternSection({ patterns, pattern_ids: ids }) {
  if (!patterns?.length) return null;
  /** @param {Pattern} each */
  const model = (each) => each.predicted ?? each.probability;
  const shown = highest(patterns, (each) => Math.max(model(each) ?? 0, each.observed ?? 0), 24);
  return section(
    "Generalisation patterns",
    ids &&
      note(`A pattern gives the class of each of ${shorten(ids.join(", "), 300)}, in that order.`),
    figures(
      chart({
        title: "Generalisation patterns",
        subtitle: selection(shown.length, patterns.length, "most frequent"),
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

// What a stochastic program writes: its likeliest outputs, beside their shares of the examples.
import { chart, seriesOf } from "./chart.js";
import { note, section } from "./dom.js";
import { figures } from "./figure.js";
import { LEAST_VISIBLE, count, fixed, percent, selection, valueText } from "./format.js";
import { GREY } from "./legend.js";
import { total } from "./lists.js";
import { valueCell } from "./prediction_tables.js";
import { table } from "./table.js";

const MOST_OUTPUT_BARS = 16;

/** @param {number} probability @returns {string} */
function chanceText(probability) {
  return probability < 0.001 ? probability.toExponential(1).replace("-", "−") : fixed(probability);
}

/** @param {InferResult} result @returns {string} */
function lossText({ outputs = [], best_program: best }) {
  const bound = outputs.length === 0 ? "up to " : "";
  const cut = best?.cut_off
    ? `The limits cut off runs with probability ${bound}${chanceText(best.cut_off)} in all.`
    : "The limits cut off none of the best rule's runs.";
  return best?.undefined
    ? `${cut} Runs are undefined with probability ${bound}${chanceText(best.undefined)}.`
    : cut;
}

/** @param {Output[]} outputs @param {number} examples @returns {HTMLElement | null} */
function outputChart(outputs, examples) {
  const shown = outputs
    .slice(0, MOST_OUTPUT_BARS)
    .filter(({ probability }, rank) => rank === 0 || probability >= LEAST_VISIBLE);
  const seen = seriesOf("share of the examples", "bars", shown, (each) => each.observed / examples);
  return chart({
    title: "Outputs of the best rule",
    subtitle: selection(shown.length, outputs.length, "likeliest"),
    x: { title: "", categories: shown.map(({ value }) => valueText(value)) },
    y: { title: "Probability, before noise" },
    sideways: true,
    series: [
      seriesOf("best rule", "bars", shown, (each) => each.probability),
      ...(examples > 0 ? [{ ...seen, style: GREY }] : []),
    ],
  });
}

/** @param {InferResult} result @returns {HTMLElement | null} */
export function outputSection(result) {
  const { outputs = [], best_program: best } = result;
  if (!best) return null;
  if (outputs.length === 0) return section("Runs of the best rule", note(lossText(result)));
  const seen = total(outputs.map(({ observed }) => observed));
  const mass = total(outputs.map(({ probability }) => probability));
  return section(
    "Outputs",
    note(
      `The outputs listed hold ${percent(mass)} of the best rule's probability, and ` +
        `${count(seen)} of the ${count(best.examples)} examples. ${lossText(result)}`,
    ),
    figures(
      outputChart(outputs, best.examples),
      table(outputs, [
        { title: "Output", cell: (each) => valueCell(each.value) },
        { title: "Probability", number: true, cell: (each) => chanceText(each.probability) },
        { title: "Examples", number: true, cell: (each) => count(each.observed) },
      ]),
    ),
  );
}

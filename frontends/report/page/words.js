// A lexicon word by word, since its whole formula is too long to read.
import { unitAxis } from "./axes.js";
import { chart, seriesOf } from "./chart.js";
import { code, folded, note, section } from "./dom.js";
import { figures } from "./figure.js";
import { LEAST_VISIBLE, count, fixed, selection } from "./format.js";
import { listedRules, ruleTable, shareTitle } from "./rules.js";
import { table } from "./table.js";

const MOST_WORD_BARS = 30;

/** @param {InferResult} result @returns {HTMLElement | null} */
export function wordSection(result) {
  const words = result.words?.filter(({ meanings }) => meanings.length > 0) ?? [];
  if (words.length === 0) return null;
  const shown = words.slice(0, MOST_WORD_BARS);
  const rows = words.flatMap(({ word, examples, meanings }) =>
    meanings
      .filter(({ probability }, rank) => rank === 0 || probability >= LEAST_VISIBLE)
      .map((meaning) => ({ word, examples, ...meaning })),
  );
  return section(
    "Words",
    note("Meanings that agree are merged. Their probabilities have no standard errors."),
    figures(
      chart({
        title: "The best meaning of each word",
        subtitle: selection(shown.length, words.length, "first"),
        x: {
          title: "",
          categories: shown.map(({ word, meanings }) => `${word}: ${meanings[0].formula}`),
        },
        y: unitAxis(shareTitle(result)),
        sideways: true,
        series: [seriesOf("", "bars", shown, ({ meanings }) => meanings[0].probability)],
      }),
    ),
    table(rows, [
      { title: "Word", cell: (row) => row.word },
      { title: "Probability", number: true, cell: (row) => fixed(row.probability) },
      { title: "Meaning", cell: (row) => code(row.formula) },
      { title: "Examples", number: true, cell: (row) => count(row.examples) },
      { title: "Errors", number: true, cell: (row) => count(row.errors) },
    ]),
    folded("Whole lexicons", ruleTable(listedRules(result) ?? [])),
  );
}

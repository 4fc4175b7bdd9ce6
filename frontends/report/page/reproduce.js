// The report of `reproduce`, whose result already says what to tabulate and what to draw.
import { shareAxis } from "./axes.js";
import { chart } from "./chart.js";
import { element, facts, folded, section } from "./dom.js";
import { errorCaption } from "./errors.js";
import { figures } from "./figure.js";
import { brief, fixed } from "./format.js";
import { GREY } from "./legend.js";
import { groupBy, known } from "./lists.js";
import { table } from "./table.js";

const ESTIMATOR = "paper's estimator";

/** Each source of numbers has one colour throughout. */
const SOURCE_STYLES = new Map([
  [ESTIMATOR, 0],
  ["true posterior", 1],
  ["published", 2],
  ["people", GREY],
]);

/**
 * Series with names like "b = 1, true posterior" are parted into a panel for each of our two
 * methods. The others, such as published values, go in both.
 * @param {PaperFigure["series"]} series @returns {[string, PaperFigure["series"]][]}
 */
function panelsOf(series) {
  const parted = series.map((each) => {
    const [, name = each.name, method = ""] =
      each.name.match(/^(.*), (paper's estimator|true posterior)$/) ?? [];
    return { ...each, name, method };
  });
  const shared = parted.filter(({ method }) => !method);
  const panels = groupBy(parted, ({ method }) => method).filter(([method]) => method);
  return panels.length > 0
    ? panels.map(([method, own]) => [method, [...own, ...shared]])
    : [["", series]];
}

/** @param {string} source @param {PaperFigure["series"]} series @returns {string} */
function paperCaption(source, series) {
  const estimates = series.flatMap(({ points }) => points.map(({ error }) => ({ mcse: error })));
  const unknown = series.some(
    ({ name, points }) =>
      (name === ESTIMATOR || (source === ESTIMATOR && !name.includes("published"))) &&
      points.every(({ error }) => error == null),
  );
  const lacking = unknown ? `The ${ESTIMATOR} gives no standard errors here` : "";
  return `${errorCaption({}, estimates)}\n${lacking}`;
}

/** @param {PaperFigure} wanted @returns {(HTMLElement | null)[]} */
function paperCharts({ title, kind, x, y, series }) {
  const points = series.flatMap((each) => each.points);
  const named = kind === "bar" || points.some((point) => typeof point.x === "string");
  const categories = named ? [...new Set(points.map((point) => brief(point.x)))] : undefined;
  const shares = known(points.map((point) => point.y)).every(
    (value) => value >= 0 && value < 1.001,
  );
  const tops = points.map((point) => point.y && point.y + 2 * (point.error ?? 0));
  // A name that several panels share has the same colour in each.
  const names = [...new Set(panelsOf(series).flatMap(([, own]) => own.map(({ name }) => name)))];
  return panelsOf(series).map(([source, own]) =>
    chart({
      title: source ? `${title}: ${source}` : title,
      subtitle: paperCaption(source, own),
      x: { title: x, categories, whole: points.every((point) => Number.isInteger(point.x)) },
      y: shares ? shareAxis(y, tops) : { title: y },
      series: own.map((each) => ({
        name: each.name,
        mark: kind === "bar" ? "bars" : "joined",
        style: SOURCE_STYLES.get(each.name) ?? names.indexOf(each.name),
        points: each.points.map((point) => ({
          x: categories?.indexOf(brief(point.x)) ?? Number(point.x),
          y: point.y,
          error: point.error,
        })),
      })),
    }),
  );
}

/** @param {PaperTable} wanted @returns {HTMLElement} */
function paperTable({ columns, rows }) {
  return table(
    rows,
    columns.map((heading, i) => {
      const numbers = rows.flatMap((row) => (typeof row[i] === "number" ? [Number(row[i])] : []));
      // As many decimals as the column needs, up to three, so that a printed 0.82 gains none.
      const digits = [0, 1, 2].find((some) =>
        numbers.every((value) => Number(value.toFixed(some)) === value),
      );
      return {
        title: heading,
        number: numbers.length > 0,
        cell: (/** @type {PaperTable["rows"][0]} */ { [i]: cell }) => {
          if (typeof cell !== "number") return cell;
          return cell > 0 && cell < 0.0005 ? "<0.001" : fixed(cell, digits);
        },
      };
    }),
  );
}

/**
 * A table that only repeats a chart starts folded, unless the paper has it as a table.
 * @param {ReproduceResult["results"][0]} exhibit @returns {HTMLElement[]}
 */
function paperTables({ name, tables, figures: drawn }) {
  return tables.flatMap((each) =>
    !name.startsWith("table") && drawn.some(({ title }) => title === each.title)
      ? [folded(`${each.title}, as a table`, paperTable(each))]
      : [element("h3", "", each.title), paperTable(each)],
  );
}

/** @returns {HTMLElement} */
function sourceSection() {
  return section(
    "Where the numbers come from",
    facts([
      ["People", "The participants' responses, as the paper gives them."],
      ["Published", "The model's values, as the paper prints them."],
      [
        "Paper's estimator",
        "The model, computed in the way that matches the paper's tables: all the probability is " +
          "shared among the different formulas that a run visits, by prior × likelihood. That is " +
          "biased towards short formulas.",
      ],
      [
        "True posterior",
        "The same model, computed without that bias. Every other command does this by default.",
      ],
      ["s.e.", "One Monte Carlo standard error of the column before it."],
      [
        "A and B",
        "An experiment's two categories. A pattern has a letter for each transfer item: the " +
          "category that a learner puts it in.",
      ],
    ]),
  );
}

/** @param {ReproduceResult} result @returns {Layout} */
export function reproduceReport({ results }) {
  return {
    title: "Goodman, Tenenbaum, Feldman & Griffiths (2008), reproduced",
    headlines: [],
    sections: [
      sourceSection(),
      ...results.map((each) =>
        section(
          each.title,
          ...each.notes.map((text) => element("p", "", text)),
          figures(...each.figures.flatMap(paperCharts)),
          ...paperTables(each),
          folded(
            "The commands that give this",
            element("pre", "", element("code", "", each.commands.join("\n"))),
          ),
        ),
      ),
    ],
  };
}

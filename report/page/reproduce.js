// The report of `reproduce`, whose result already says what to tabulate and what to draw.
import { chart } from "./chart.js";
import { element, folded, section, table } from "./dom.js";
import { figures } from "./figure.js";
import { brief, count, fixed } from "./format.js";
import { ERROR_BARS, twoErrors } from "./predictions.js";

/** @param {PaperFigure} wanted @returns {HTMLElement | null} */
function paperFigure({ title, kind, x, y, series }) {
  const points = series.flatMap((each) => each.points);
  const named = kind === "bar" || points.some((point) => typeof point.x === "string");
  const categories = named ? [...new Set(points.map((point) => brief(point.x)))] : undefined;
  return chart({
    title,
    subtitle: points.some((point) => point.error) ? ERROR_BARS : "",
    x: { title: x, categories, whole: points.every((point) => Number.isInteger(point.x)) },
    y: { title: y },
    sideways: kind === "bar" && categories?.some((name) => name.length > 16),
    series: series.map((each) => ({
      name: each.name,
      mark: kind === "bar" ? "bars" : "joined",
      points: each.points.map((point) => ({
        x: categories?.indexOf(brief(point.x)) ?? Number(point.x),
        y: point.y,
        error: twoErrors({ mcse: point.error }),
      })),
    })),
  });
}

/** @param {PaperTable} wanted @returns {HTMLElement[]} */
function paperTable({ title, columns, rows }) {
  const made = table(rows, columns.map((heading, i) => {
    const numbers = rows.flatMap((row) => (typeof row[i] === "number" ? [Number(row[i])] : []));
    // As many decimals as the column needs, up to three, so that a printed 0.82 gains none.
    const digits = [0, 1, 2].find((some) => numbers.every((value) => Number(value.toFixed(some)) === value));
    return {
      title: heading,
      number: numbers.length > 0,
      cell: (/** @type {PaperTable["rows"][0]} */ { [i]: cell }) => {
        if (typeof cell !== "number") return cell;
        return cell !== 0 && Math.abs(cell) < 0.0005 ? cell.toExponential(1) : fixed(cell, digits);
      },
    };
  }));
  return [element("h3", "", title), made];
}

/** @param {ReproduceResult} result @returns {Layout} */
export function reproduceReport({ results }) {
  return {
    title: "Goodman, Tenenbaum, Feldman & Griffiths (2008), reproduced",
    headlines: [["Results", results.length > 1 && count(results.length)]],
    sections: results.map((each) => section(
      each.title,
      ...each.notes.map((text) => element("p", "", text)),
      figures(...each.figures.map(paperFigure)),
      ...each.tables.flatMap(paperTable),
      folded("The commands that give this", element("pre", "", element("code", "", each.commands.join("\n")))),
    )),
  };
}

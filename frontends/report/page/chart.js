// Every chart but the trees: series of bars, dots or lines, with error bars, on two axes.
//
// Categories and series reach Vega as numbers, and their names only as the values of a scale. So
// two may share a name, and no name is ever parsed as a field or an expression.
import { axisOf, extentOf, footLabels, labelHeight, numberLabels, sideLabels } from "./axes.js";
import { figure } from "./figure.js";
import { widest } from "./labels.js";
import { legendOf } from "./legend.js";
import { known } from "./lists.js";
import { guideMarks, placePoints, seriesMarks } from "./marks.js";

/**
 * @typedef {import("./axes.js").Axis} Axis
 *
 * @typedef {object} Point
 * @property {number} x A position, or the index of a category.
 * @property {Maybe} y A point with none is left out.
 * @property {Maybe} [error] Its standard error. The error bar reaches two each way.
 * @property {[number, number]} [interval] The ends of its bar, if that is lopsided.
 * @property {string} [label] Shown on hovering.
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {"bars" | "dots" | "line" | "joined" | "trace" | "band"} mark `joined` is dots on a
 *     line, `trace` a line that others show through, and `band` one with its intervals shaded.
 * @property {Point[]} points
 * @property {number} [style] Which colour and shape; by default, its place among the series.
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {string} [subtitle]
 * @property {Axis} x
 * @property {Axis} y
 * @property {Series[]} series
 * @property {boolean} [sideways] The categories run down the side, where long names fit. They
 *     also do if they would not fit along the foot.
 * @property {boolean} [overlaid] The series share each category's place, rather than divide it.
 * @property {boolean} [diagonal] A square plot, with the line y = x.
 * @property {number} [level] A value of y to mark with a line.
 * @property {number} [step] The distance between bars, if they are not categories.
 * @property {number} [width] Of the plot, if the page has room.
 *
 * @typedef {{x: [number, number], y: [number, number]}} Extents
 */

/** Half of the last label on the foot hangs past the plot. */
const OVERHANG = 16;
const MOST_SIDEWAYS = 60;

/** @param {Chart} plot @param {Extents} extents @param {number} room */
function uprightFrame({ x, y, series, overlaid, diagonal, width: wanted }, extents, room) {
  const bars = (x.categories?.length ?? 0) * (12 + 10 * (overlaid ? 1 : series.length));
  const height = diagonal ? Math.min(256, room - 100) : 220;
  // The line y = x needs the same ticks on both axes.
  const left = axisOf("y", y, numberLabels(y, extents.y, height, Boolean(diagonal)), {
    orient: "left",
    range: [height, 0],
    grid: true,
  });
  const width = diagonal
    ? height
    : Math.min(wanted ?? Math.max(330, bars), room - left.depth - OVERHANG);
  const labelling = x.categories
    ? footLabels(x.categories, width)
    : numberLabels(x, extents.x, width, true);
  const foot = axisOf("x", x, labelling, { orient: "bottom", range: [0, width], grid: false });
  // Many short labels are still easy to read when turned.
  const cramped =
    labelling.turned &&
    (labelling.values.length < Math.max(13, x.categories?.length ?? 0) ||
      widest(labelling.labels.flat()) > 80);
  return { width, height, left, foot, cramped, step: undefined };
}

/** @param {Chart} plot @param {Extents} extents @param {number} room */
function sidewaysFrame({ x, y, series, overlaid, width: wanted = 250 }, extents, room) {
  const { categories = [], title } = x;
  const labelling = sideLabels(categories, Math.max(room * 0.52, room - 280) - (title ? 24 : 0));
  const thickness = 10 + 9 * (overlaid ? 1 : series.length);
  const each = Math.max(1.1 * labelHeight(labelling) + 4, thickness);
  const height = each * (categories.length + 0.2);
  const grid = series[0].mark === "dots";
  const left = axisOf("x", x, labelling, { orient: "left", range: [0, height], grid });
  const width = Math.min(wanted, room - left.depth - OVERHANG);
  const foot = axisOf("y", y, numberLabels(y, extents.y, width, true), {
    orient: "bottom",
    range: [0, width],
    grid: true,
  });
  // Bars stay thin when their labels take several lines.
  return { width, height, left, foot, step: thickness / each };
}

/** @param {Chart} plot @returns {Extents} */
function extentsOf(plot) {
  const { series, level, diagonal } = plot;
  const placed = series.flatMap((each) => placePoints(plot, each));
  const xs = placed.flatMap(({ from, to }) => [from, to]);
  const ys = placed.flatMap(({ y, low, high }) => [y, low, high]);
  ys.push(...known([level, series.some(({ mark }) => mark === "bars") ? 0 : null]));
  const x = extentOf(diagonal ? [...xs, ...ys] : xs);
  return { x, y: diagonal ? x : extentOf(ys) };
}

/** @param {Chart} plot @param {number} room @returns {import("./figure.js").Drawing} */
function drawChart(plot, room) {
  const { series } = plot;
  const extents = extentsOf(plot);
  const upright = plot.sideways ? null : uprightFrame(plot, extents, room);
  const canTurn =
    series.every(({ mark }) => /bars|dots/.test(mark)) &&
    Number(plot.x.categories?.length) <= MOST_SIDEWAYS;
  if (upright?.cramped && canTurn)
    return drawChart({ ...plot, sideways: true, width: undefined }, room);
  const { width, height, left, foot, step } = upright ?? sidewaysFrame(plot, extents, room);
  const placed = series.map((each) => placePoints({ step, ...plot }, each));
  const whole = left.depth + width + OVERHANG;
  const { scales, legend } = legendOf(series, {
    x: -left.depth,
    y: height + foot.depth + 10,
    width: whole,
  });
  const spec = {
    width,
    height,
    data: placed.flatMap((values, i) => [
      { name: `points${i}`, values },
      {
        name: `errors${i}`,
        values: values.filter(({ low, high }) => low < high).map((point) => ({ ...point })),
      },
    ]),
    scales: [...left.scales, ...foot.scales, ...scales],
    axes: [foot.axis, left.axis],
    legends: series.length > 1 ? [legend] : [],
    marks: [
      ...guideMarks(plot, (upright ? foot : left).scales[0].domain),
      ...seriesMarks(plot, placed),
    ],
  };
  return { spec, width: whole };
}

/**
 * Nothing, if there is nothing to draw.
 * @param {Chart} wanted @returns {HTMLElement | null}
 */
export function chart(wanted) {
  const series = wanted.series
    .map((each, i) => ({ style: i, ...each }))
    .filter(({ points }) => points.some(({ y }) => y != null));
  return series.length > 0
    ? figure(wanted, (room) => drawChart({ ...wanted, series }, room))
    : null;
}

/**
 * One point for each item, at its index.
 * @template Item
 * @param {string} name @param {Series["mark"]} mark @param {Item[]} items
 * @param {(item: Item) => Maybe} value @param {(item: Item) => Partial<Point>} [more]
 * @returns {Series}
 */
export function seriesOf(name, mark, items, value, more) {
  return { name, mark, points: items.map((item, x) => ({ x, y: value(item), ...more?.(item) })) };
}

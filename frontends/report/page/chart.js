// Every chart but the trees: series of bars, dots or lines, with error bars, on two axes.
//
// Categories and series reach Vega as numbers, and their names only as the values of a scale. So
// two may share a name, and no name is ever parsed as a field or an expression.
import { axisOf, extentOf, namesScale, scaleOf } from "./axes.js";
import { FAINT_INK, INK, figure } from "./figure.js";
import { brief } from "./format.js";
import { known } from "./lists.js";

/**
 * @typedef {import("./axes.js").Axis} Axis
 *
 * @typedef {object} Point
 * @property {number} x A position, or the index of a category.
 * @property {Maybe} y A point with none is left out.
 * @property {Maybe} [error] Half the length of its error bar.
 * @property {[number, number]} [interval] The ends of its bar, if that is lopsided.
 * @property {string} [label] Shown on hovering.
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {"bars" | "dots" | "line" | "joined" | "trace"} mark `joined` is dots on a line, and
 *     `trace` a line that others show through.
 * @property {Point[]} points
 * @property {number} [style] Which colour and shape; by default, its place among the series.
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {string} [subtitle]
 * @property {Axis} x
 * @property {Axis} y
 * @property {Series[]} series
 * @property {boolean} [sideways] The categories run down the side, where long names fit.
 * @property {boolean} [overlaid] The series share each category's place, rather than divide it.
 * @property {boolean} [diagonal] A square plot, with the line y = x.
 * @property {number} [level] A value of y to mark with a line.
 * @property {number} [step] The distance between bars, if they are not categories.
 * @property {number} [width]
 */

// Okabe and Ito's colours, which differ under colour blindness. Shapes and dashes differ in print.
const COLOURS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#000000",
  "#8f979f",
];
const SHAPES = [
  "circle",
  "triangle-up",
  "square",
  "diamond",
  "triangle-down",
  "cross",
  "triangle-right",
];
const DASHES = [
  [1, 0],
  [6, 3],
  [2, 2],
  [8, 3, 2, 3],
  [4, 4],
];
export const GREY = 7;
const WIDE = 900;

/** @param {Series} series @param {number} place */
function lookOf({ mark, style }, place) {
  const index = style ?? place;
  return {
    colour: COLOURS[index % COLOURS.length],
    shape:
      mark === "bars"
        ? "square"
        : /line|trace/.test(mark)
          ? "M-1.8,0H1.8"
          : SHAPES[index % SHAPES.length],
    dash: mark === "line" ? DASHES[index % DASHES.length] : DASHES[0],
  };
}

/**
 * A series' points, with every coordinate worked out.
 * @param {Chart} plot @param {Series} series
 */
function placePoints(plot, series) {
  const side =
    plot.overlaid || !/bars|dots/.test(series.mark)
      ? [series]
      : plot.series.filter(({ mark }) => mark === series.mark);
  const step = plot.step ?? (plot.x.categories ? 1 : 0);
  const room = (step * (series.mark === "bars" ? 0.8 : 0.5)) / side.length;
  const shift = (side.indexOf(series) - (side.length - 1) / 2) * room;
  const [least, most] = plot.y.domain ?? [-Infinity, Infinity];
  const ordered = [...series.points].sort((a, b) => a.x - b.x);
  return ordered.flatMap(({ x, y, error, interval, label }) => {
    if (typeof y !== "number" || typeof x !== "number" || (plot.y.log && y <= 0)) return [];
    const where = plot.x.categories?.[x] ?? brief(x);
    const value = `${where}: ${brief(y)}${error ? ` ± ${brief(error)}` : ""}`;
    return [
      {
        x: x + shift,
        from: x + shift - room / 2,
        to: x + shift + room / 2,
        y,
        low: Math.max(least, interval?.[0] ?? y - (error ?? 0)),
        high: Math.min(most, interval?.[1] ?? y + (error ?? 0)),
        tip: [label, series.name, value].filter(Boolean).join("\n"),
      },
    ];
  });
}

/** @typedef {ReturnType<typeof placePoints>} Placed */

/** @param {Series[]} series @param {number} width */
function legendOf(series, width) {
  const looks = series.map(lookOf);
  const domain = series.map((_, i) => i);
  const longest = Math.max(...series.map(({ name }) => Math.min(name.length, 48)));
  const rows = Math.ceil(series.length / Math.max(1, Math.floor(width / (longest * 6 + 30))));
  return {
    scales: [
      namesScale(
        "series",
        series.map(({ name }) => name),
        48,
      ),
      { name: "colour", type: "ordinal", domain, range: looks.map((look) => look.colour) },
      { name: "shape", type: "ordinal", domain, range: looks.map((look) => look.shape) },
      { name: "dash", type: "ordinal", domain, range: looks.map((look) => look.dash) },
    ],
    legend: {
      fill: "colour",
      stroke: "colour",
      shape: "shape",
      strokeDash: "dash",
      orient: "bottom",
      direction: "horizontal",
      offset: 10,
      symbolSize: 70,
      columns: Math.ceil(series.length / rows),
      encode: { labels: { update: { text: { scale: "series", field: "value" } } } },
    },
  };
}

/**
 * Encodes a mark in the chart's own x and y, whichever way they lie.
 * @param {Chart} plot
 */
function markMaker({ sideways }) {
  /** @type {Record<string, string>} */
  const channels = sideways ? { x: "y", x2: "y2", y: "x", y2: "x2" } : {};
  /**
   * @param {string} type @param {string | null} data
   * @param {Record<string, string | number>} places A field or a constant for each coordinate.
   * @param {Record<string, unknown>} values
   */
  return (type, data, places, values) => {
    const placed = Object.entries(places).map(([channel, at]) => [
      channels[channel] ?? channel,
      { scale: channel[0], [typeof at === "string" ? "field" : "value"]: at },
    ]);
    const plain = Object.entries(values).map(([name, value]) => [name, { value }]);
    const enter = Object.fromEntries([...placed, ...plain]);
    if (!data) return { type, aria: false, encode: { enter } };
    return {
      type,
      aria: false,
      from: { data },
      encode: { enter: { ...enter, tooltip: { field: "tip" } } },
    };
  };
}

/** @param {Chart} plot @param {Placed[]} placed @returns {object[]} */
function seriesMarks(plot, placed) {
  const mark = markMaker(plot);
  const crowd = placed.flat().length;
  const dot =
    crowd > 600
      ? { size: 12, opacity: 0.4 }
      : crowd > 100
        ? { size: 24, opacity: 0.7 }
        : { size: 50, opacity: 0.9 };
  return plot.series.flatMap((series, i) => {
    const { colour, shape, dash } = lookOf(series, i);
    const bars = series.mark === "bars";
    const weight =
      series.mark === "trace" ? { strokeWidth: 0.8, opacity: 0.7 } : { strokeWidth: 1.8 };
    const stroke = { stroke: colour, strokeDash: dash, strokeJoin: "round", ...weight };
    return [
      bars && mark("rect", `points${i}`, { x: "from", x2: "to", y: "y", y2: 0 }, { fill: colour }),
      /line|joined|trace/.test(series.mark) &&
        mark("line", `points${i}`, { x: "x", y: "y" }, stroke),
      mark(
        "rule",
        `errors${i}`,
        { x: "x", y: "low", y2: "high" },
        { stroke: bars ? INK : colour, strokeWidth: 1.3 },
      ),
      /dots|joined/.test(series.mark) &&
        mark("symbol", `points${i}`, { x: "x", y: "y" }, { fill: colour, shape, ...dot }),
    ].flatMap((made) => (made ? [made] : []));
  });
}

/** @param {Chart} plot @param {[number, number]} across @returns {object[]} */
function guideMarks(plot, [from, to]) {
  const mark = markMaker(plot);
  const dashed = { stroke: FAINT_INK, strokeDash: [4, 3] };
  if (plot.diagonal) return [mark("rule", null, { x: from, y: from, x2: to, y2: to }, dashed)];
  return plot.level == null ? [] : [mark("rule", null, { x: from, x2: to, y: plot.level }, dashed)];
}

/** @param {Chart} plot @returns {{width: number, height: number}} */
function sizeOf({ x, series, sideways, overlaid, diagonal, width }) {
  const categories = x.categories?.length ?? 0;
  const each = overlaid ? 1 : series.length;
  if (sideways) return { width: width ?? 280, height: categories * (12 + 9 * each) + 6 };
  if (diagonal) return { width: 256, height: 256 };
  return {
    width: width ?? Math.min(WIDE, Math.max(400, categories * (12 + 10 * each))),
    height: 220,
  };
}

/**
 * Nothing, if there is nothing to draw.
 * @param {Chart} wanted @returns {HTMLElement | null}
 */
export function chart(wanted) {
  const series = wanted.series
    .map((each, i) => ({ style: i, ...each }))
    .filter(({ points }) => points.some(({ y }) => y != null));
  if (series.length === 0) return null;
  const plot = { ...wanted, series };
  const placed = series.map((each) => placePoints(plot, each));
  const xs = placed.flat().flatMap(({ from, to }) => [from, to]);
  const ys = placed.flat().flatMap(({ low, high }) => [low, high]);
  ys.push(...known([plot.level, series.some(({ mark }) => mark === "bars") ? 0 : null]));
  const xExtent = extentOf(plot.diagonal ? [...xs, ...ys] : xs);
  const yExtent = plot.diagonal ? xExtent : extentOf(ys);

  const { width, height } = sizeOf(plot);
  const { sideways } = plot;
  const xScale = scaleOf("x", plot.x, xExtent, [0, sideways ? height : width]);
  const yScale = scaleOf("y", plot.y, yExtent, sideways ? [0, width] : [height, 0]);
  const { scales, legend } = legendOf(series, width + 20);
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
    scales: [
      xScale,
      yScale,
      namesScale("categories", plot.x.categories ?? [""], sideways ? 64 : 24),
      ...scales,
    ],
    axes: [
      axisOf(
        xScale,
        plot.x,
        sideways ? "left" : "bottom",
        Boolean(sideways) && series[0].mark === "dots",
      ),
      axisOf(yScale, plot.y, sideways ? "bottom" : "left", true),
    ],
    legends: series.length > 1 ? [legend] : [],
    marks: [
      ...guideMarks(plot, [xScale.domain[0], xScale.domain[1]]),
      ...seriesMarks(plot, placed),
    ],
  };
  return figure(plot, spec, sideways ? 420 : width + 50);
}

/**
 * One point for each item, at its index.
 * @template Item
 * @param {string} name @param {Series["mark"]} mark @param {Item[]} items
 * @param {(item: Item) => Maybe} value @param {(item: Item) => Maybe} [error] @returns {Series}
 */
export function seriesOf(name, mark, items, value, error) {
  return {
    name,
    mark,
    points: items.map((item, x) => ({ x, y: value(item), error: error?.(item) })),
  };
}

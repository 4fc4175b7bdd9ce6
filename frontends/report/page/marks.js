// What is drawn inside a chart's axes: bars, dots, lines, and their errors.
import { FAINT_INK, INK } from "./figure.js";
import { given, measured } from "./format.js";
import { lookOf } from "./legend.js";

/**
 * @typedef {import("./chart.js").Chart} Chart
 * @typedef {ReturnType<typeof placePoints>} Placed
 */

/**
 * A series' points, with every coordinate worked out.
 * @param {Chart} plot @param {import("./chart.js").Series} series
 */
export function placePoints(plot, series) {
  const side =
    plot.overlaid || !/bars|dots/.test(series.mark)
      ? [series]
      : plot.series.filter(({ mark }) => mark === series.mark);
  const step = plot.step ?? (plot.x.categories ? 1 : 0);
  const room = (step * (series.mark === "bars" ? 0.8 : 0.5)) / side.length;
  const shift = (side.indexOf(series) - (side.length - 1) / 2) * room;
  const [least, most] = plot.y.domain ?? (plot.y.log ? [1e-99, 1e99] : [-Infinity, Infinity]);
  const ordered = [...series.points].sort((a, b) => a.x - b.x);
  return ordered.flatMap(({ x, y, error, interval, label }) => {
    if (typeof y !== "number" || typeof x !== "number" || (plot.y.log && y <= 0)) return [];
    const value = `${plot.x.categories?.[x] ?? given(x)}: ${measured(y, error)}`;
    const reach = 2 * (error ?? 0);
    return [
      {
        x: x + shift,
        from: x + shift - room / 2,
        to: x + shift + room / 2,
        y,
        low: Math.max(least, interval?.[0] ?? y - reach),
        high: Math.min(most, interval?.[1] ?? y + reach),
        tip: [label, series.name, value].filter(Boolean).join("\n"),
      },
    ];
  });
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
export function seriesMarks(plot, placed) {
  const mark = markMaker(plot);
  const crowd = placed.flat().length;
  const dot =
    crowd > 600
      ? { size: 12, opacity: 0.4 }
      : crowd > 100
        ? { size: 24, opacity: 0.7 }
        : { size: 50, opacity: 0.9 };
  return plot.series.flatMap((series, i) => {
    const { fill, stroke, shape, dash } = lookOf(series);
    const points = `points${i}`;
    const bars = series.mark === "bars";
    const weight =
      series.mark === "trace" ? { strokeWidth: 0.8, opacity: 0.7 } : { strokeWidth: 1.8 };
    const line = { stroke, strokeDash: dash, strokeJoin: "round", ...weight };
    const outline = fill === stroke ? {} : { stroke, strokeWidth: 1.2 };
    const span = { x: "x", y: "low", y2: "high" };
    return [
      bars &&
        mark(
          "rect",
          points,
          { x: "from", x2: "to", y: "y", y2: 0 },
          { fill, stroke, strokeWidth: 0.5 },
        ),
      !/bars|dots/.test(series.mark) && mark("line", points, { x: "x", y: "y" }, line),
      series.mark === "band"
        ? mark("area", `errors${i}`, span, { fill, opacity: 0.18 })
        : mark("rule", `errors${i}`, span, { stroke: bars ? INK : stroke, strokeWidth: 1.3 }),
      /dots|joined/.test(series.mark) &&
        mark("symbol", points, { x: "x", y: "y" }, { fill, shape, ...dot, ...outline }),
    ].flatMap((made) => (made ? [made] : []));
  });
}

/** @param {Chart} plot @param {number[]} across @returns {object[]} */
export function guideMarks(plot, [from, to]) {
  const mark = markMaker(plot);
  const dashed = { stroke: FAINT_INK, strokeDash: [4, 3] };
  if (plot.diagonal) return [mark("rule", null, { x: from, y: from, x2: to, y2: to }, dashed)];
  return plot.level == null ? [] : [mark("rule", null, { x: from, x2: to, y: plot.level }, dashed)];
}

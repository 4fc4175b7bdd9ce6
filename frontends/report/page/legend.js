// How series are told apart, on a screen and in grey on paper.
import { distinctLabels, widest } from "./labels.js";

/** @typedef {import("./chart.js").Series} Series */

// Okabe and Ito's colours, which differ under colour blindness. Shapes and dashes differ in print.
const COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #8f979f".split(" ");
// A bar has no shape or dash, so these differ in lightness too.
const FILLS = "#0072b2 #e69f00 #30353b #ffffff #009e73 #f0e442 #cc79a7 #d0d5da".split(" ");
const SHAPES = "circle triangle-up square diamond triangle-down cross triangle-right".split(" ");
const DASHES = [
  [1, 0],
  [6, 3],
  [2, 2],
  [8, 3, 2, 3],
  [4, 4],
];
export const GREY = 7;

/** @param {Series} series */
export function lookOf({ mark, style = 0 }) {
  /** @template Choice @param {Choice[]} choices */
  const own = (choices) => choices[style % choices.length];
  if (mark === "bars")
    return { fill: own(FILLS), stroke: "#545c66", shape: "square", dash: DASHES[0] };
  const line = /line|trace|band/.test(mark);
  // Once the colours run out, shapes are hollow.
  const hollow = !line && style >= COLOURS.length;
  return {
    fill: hollow ? "#ffffff" : own(COLOURS),
    stroke: own(COLOURS),
    shape: line ? "M-1.8,0H1.8" : own(hollow ? [...SHAPES, "triangle-left"] : SHAPES),
    dash: line && mark !== "trace" ? own(DASHES) : DASHES[0],
  };
}

/** @param {Series[]} series @param {{x: number, y: number, width: number}} place */
export function legendOf(series, { x, y, width }) {
  const names = distinctLabels(
    series.map(({ name }) => name),
    width - 30,
    1,
  ).map(([line = ""]) => line);
  const looks = series.map((each, i) => ({ ...lookOf(each), name: names[i] }));
  const rows = Math.ceil(series.length / Math.max(1, Math.floor(width / (widest(names) + 34))));
  const channels = /** @type {const} */ (["name", "fill", "stroke", "shape", "dash"]);
  return {
    scales: channels.map((name) => ({
      name,
      type: "ordinal",
      domain: series.map((_, i) => i),
      range: looks.map((look) => look[name]),
    })),
    legend: {
      fill: "fill",
      stroke: "stroke",
      shape: "shape",
      strokeDash: "dash",
      orient: "none",
      legendX: x,
      legendY: y,
      direction: "horizontal",
      symbolSize: 70,
      columns: Math.ceil(series.length / rows),
      encode: { labels: { update: { text: { scale: "name", field: "value" } } } },
    },
  };
}

// Scales and axes. Categories lie on a linear scale at 0, 1, 2 and so on, so that bars, dots and
// error bars are all placed in one way. The page lays out every label itself, and so knows how much
// room an axis takes before it is drawn.
import { shorten } from "./format.js";
import { LINE_HEIGHT, distinctLabels, widest, wrapped } from "./labels.js";
import { known } from "./lists.js";
import { clearTicks, linearTicks, logTicks } from "./ticks.js";

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {string[]} [categories]
 * @property {[number, number]} [domain]
 * @property {boolean} [log]
 * @property {boolean} [whole] Ticks at whole numbers only.
 *
 * @typedef {object} Labelling
 * @property {[number, number]} domain
 * @property {number[]} values
 * @property {string[][]} labels The lines at each value.
 * @property {boolean} [turned] They read upwards.
 */

/** @param {Maybe[]} values @returns {[number, number]} */
export function extentOf(values) {
  const least = known(values).reduce((a, b) => Math.min(a, b), Infinity);
  const most = known(values).reduce((a, b) => Math.max(a, b), -Infinity);
  // A smaller gap is rounding.
  if (most - least > 1e-13 * Math.abs(most)) return [least, most];
  const margin = Math.abs(least) / 10 || 1;
  return least <= most ? [least - margin, most + margin] : [0, 1];
}

/**
 * @param {Axis} axis @param {[number, number]} extent Of what is drawn. @param {number} length
 * @param {boolean} level Whether it runs across the page. @returns {Labelling}
 */
export function numberLabels({ domain, log, whole = false }, [from, to], length, level) {
  // Trials and blocks start at 1, and rounding that down would show a trial 0.
  const margin = (8 * (to - from)) / length;
  /** @type {[number, number] | undefined} */
  const ends = domain ?? (whole && level && from !== 0 ? [from - margin, to + margin] : undefined);
  const choices = log
    ? logTicks([from, to])
    : linearTicks(ends ?? [from, to], Boolean(ends), whole);
  const ticks = clearTicks(choices, length, { level, log });
  return { ...ticks, labels: ticks.texts.map((text) => [text]) };
}

/** @param {string[][]} labels @param {number} stride @returns {Labelling} */
function everyNth(labels, stride) {
  const values = labels.map((_, i) => i).filter((i) => i % stride === 0);
  return { domain: [-0.6, labels.length - 0.4], values, labels: values.map((i) => labels[i]) };
}

/**
 * For categories that run down the side. The fewer they are, the more lines each may have.
 * @param {string[]} categories @param {number} width @returns {Labelling}
 */
export function sideLabels(categories, width) {
  const lines = Math.max(2, Math.min(6, Math.floor(60 / categories.length)));
  return everyNth(distinctLabels(categories, width, lines), 1);
}

/**
 * For categories that run along the foot.
 * @param {string[]} categories @param {number} length @returns {Labelling}
 */
export function footLabels(categories, length) {
  const each = length / (categories.length + 0.2);
  const labels = distinctLabels(categories, 140, 1);
  if (widest(labels.flat()) + 3 <= each) return everyNth(labels, 1);
  return { ...everyNth(labels, Math.ceil(LINE_HEIGHT / each)), turned: true };
}

/** @param {Labelling} labelling @returns {number} */
export function labelHeight({ labels }) {
  return LINE_HEIGHT * Math.max(1, ...labels.map((lines) => lines.length));
}

/**
 * An axis as Vega wants it, and how far it reaches from the plot.
 * @param {"x" | "y"} name @param {Axis} axis @param {Labelling} labelling
 * @param {{orient: "left" | "bottom", range: number[], grid: boolean}} place
 */
export function axisOf(name, { title, log }, labelling, { orient, range, grid }) {
  const { domain, values, labels, turned } = labelling;
  const titleLines = wrapped(shorten(title, 100), Math.max(...range, 100) + 20, "13px");
  const side = orient === "left";
  /** @param {string} what @param {unknown[]} each */
  const byValue = (what, each) => ({
    name: name + what,
    type: "ordinal",
    domain: values,
    range: each,
  });
  const update = {
    text: { scale: `${name}Text`, field: "value" },
    dy: { scale: `${name}Lift`, field: "value" },
  };
  return {
    depth:
      9 +
      (side || turned ? widest(labels.flat()) : LINE_HEIGHT) +
      (title ? 8 + 15 * titleLines.length : 0),
    scales: [
      { name, type: log ? "log" : "linear", domain, range, zero: false },
      byValue(
        "Text",
        labels.map((lines) => (lines.length > 1 ? lines : (lines[0] ?? ""))),
      ),
      byValue(
        "Lift",
        labels.map((lines) => (-LINE_HEIGHT * (lines.length - 1)) / 2),
      ),
    ],
    axis: {
      scale: name,
      orient,
      grid,
      values,
      title: title ? titleLines : undefined,
      ...(turned && { labelAngle: -90, labelAlign: "right", labelBaseline: "middle" }),
      encode: { labels: { update } },
    },
  };
}

/** @param {string} title @returns {Axis} */
export function unitAxis(title) {
  return { title, domain: [0, 1] };
}

/**
 * From zero to the next tenth above the highest share, so that panels can have the same axis.
 * @param {string} title @param {Maybe[]} shares @returns {Axis}
 */
export function shareAxis(title, shares) {
  return { title, domain: [0, Math.min(1, Math.ceil(10 * extentOf([0, ...shares])[1]) / 10)] };
}

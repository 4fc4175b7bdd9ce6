// Scales and axes. Categories lie on a linear scale at 0, 1, 2 and so on, so that bars, dots and
// error bars are all placed in one way.
import { shorten } from "./format.js";
import { known } from "./lists.js";

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {string[]} [categories]
 * @property {[number, number]} [domain]
 * @property {boolean} [log]
 * @property {boolean} [whole] Ticks at whole numbers only.
 */

/** @param {Maybe[]} values @returns {[number, number]} */
export function extentOf(values) {
  const least = known(values).reduce((a, b) => Math.min(a, b), Infinity);
  const most = known(values).reduce((a, b) => Math.max(a, b), -Infinity);
  if (least < most) return [least, most];
  const margin = Math.abs(least) / 10 || 1;
  return least === most ? [least - margin, most + margin] : [0, 1];
}

/**
 * @param {string} name
 * @param {Axis} axis
 * @param {[number, number]} extent
 * @param {number[]} range
 */
export function scaleOf(name, axis, extent, range) {
  const domain = axis.categories ? [-0.6, axis.categories.length - 0.4] : (axis.domain ?? extent);
  const nice = !axis.categories && !axis.domain && !axis.log && !(axis.whole && name === "x");
  const padding = axis.categories || axis.domain || nice ? 0 : 8;
  return { name, type: axis.log ? "log" : "linear", domain, range, zero: false, nice, padding };
}

/** @param {string} name @param {string[]} texts @param {number} longest */
export function namesScale(name, texts, longest) {
  const range = texts.map((text) => shorten(text, longest));
  return { name, type: "ordinal", domain: texts.map((_, i) => i), range };
}

/** @param {number[]} domain @returns {number[]} */
function logTicks([from, to]) {
  const multiples =
    to / from > 300 ? [1] : to / from > 4 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 3, 4, 6, 8, 9];
  const first = Math.floor(Math.log10(from));
  const powers = Array.from({ length: Math.ceil(Math.log10(to)) - first + 1 }, (_, i) => first + i);
  return powers.flatMap((power) => multiples.map((multiple) => Number(`${multiple}e${power}`)));
}

/**
 * @param {{name: string, domain: number[], range: number[]}} scale @param {Axis} axis
 * @param {"left" | "bottom"} orient @param {boolean} grid
 */
export function axisOf({ name, domain, range }, { title, categories, whole, log }, orient, grid) {
  const length = Math.max(...range);
  const common = { scale: name, orient, grid, title: shorten(title, 70) || undefined };
  if (log) {
    const text = { signal: "format(datum.value, ',~r')" };
    return { ...common, values: logTicks(domain), encode: { labels: { update: { text } } } };
  }
  if (!categories) {
    const most = whole ? Math.max(1, Math.floor(domain[1] - domain[0])) : Infinity;
    return { ...common, tickCount: Math.min(most, Math.round(length / 50)), labelOverlap: true };
  }
  const room = length / categories.length;
  const slanted = orient === "bottom" && categories.some((text) => text.length * 7 > room);
  const stride = Math.ceil(14 / room);
  return {
    ...common,
    ...(slanted && {
      labelAngle: room < 24 ? -90 : -40,
      labelAlign: "right",
      labelBaseline: "middle",
    }),
    values: categories.map((_, i) => i).filter((i) => i % stride === 0),
    encode: { labels: { update: { text: { scale: "categories", field: "value" } } } },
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

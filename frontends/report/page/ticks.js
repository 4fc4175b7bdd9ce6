// Where an axis of numbers has its ticks: as many round values as there is room to write.
import { brief, magnitude, toPlace } from "./format.js";
import { LINE_HEIGHT, widest } from "./labels.js";

/** @typedef {{domain: [number, number], values: number[], texts: string[]}} Ticks */

/** @param {number} first @param {number} last @returns {number[]} */
function integersFrom(first, last) {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
}

/** @param {number} multiple @param {number} power @returns {number} */
function timesPowerOfTen(multiple, power) {
  return Number(`${multiple}e${power}`);
}

/**
 * Closest first. Unless the ends are `kept`, they move out to ticks that are near.
 * @param {[number, number]} extent @param {boolean} kept @param {boolean} whole @returns {Ticks[]}
 */
export function linearTicks([from, to], kept, whole) {
  const finest = Math.max(magnitude(to - from) - 1, whole ? 0 : -Infinity);
  // An end that would move further than this leaves too much of the plot empty.
  const reach = kept ? 0 : (to - from) / 4;
  return integersFrom(finest, finest + 2).flatMap((power) =>
    [1, 2, 5].map((multiple) => {
      const step = timesPowerOfTen(multiple, power);
      // Division can land a hair to either side of a whole number.
      const slack = Math.min(reach / step + 1e-6, 1 - 1e-6);
      const values = integersFrom(
        Math.ceil(from / step - slack),
        Math.floor(to / step + slack),
      ).map((steps) => timesPowerOfTen(steps * multiple, power));
      return {
        domain: [Math.min(from, ...values), Math.max(to, ...values)],
        values,
        texts: values.map((value) => toPlace(value, power)),
      };
    }),
  );
}

/**
 * Closest first, each with a tick at or beyond both ends.
 * @param {[number, number]} extent @returns {Ticks[]}
 */
export function logTicks([from, to]) {
  const within = [
    [1, 1.5, 2, 3, 5, 7],
    [1, 2, 5],
    [1, 3],
  ].map((multiples) => ({ multiples, stride: 1 }));
  const across = [1, 2, 5, 20, 100].map((stride) => ({ multiples: [1], stride }));
  return [...within, ...across].map(({ multiples, stride }) => {
    const all = integersFrom(
      Math.floor(magnitude(from) / stride),
      Math.ceil((magnitude(to) + 1) / stride),
    ).flatMap((steps) => multiples.map((multiple) => timesPowerOfTen(multiple, steps * stride)));
    const values = all.filter((_, i) => !(all[i + 1] <= from || all[i - 1] >= to));
    return {
      domain: [values[0], values[values.length - 1]],
      values,
      texts: values.map(brief),
    };
  });
}

/**
 * The first whose labels stand clear of each other.
 * @param {Ticks[]} choices @param {number} length In pixels.
 * @param {{level: boolean, log?: boolean}} axis A level axis has its labels end to end.
 * @returns {Ticks}
 */
export function clearTicks(choices, length, { level, log }) {
  const place = log ? Math.log : Number;
  const clear = choices.find(({ domain: [from, to], values, texts }) => {
    const needed = level ? widest(texts) + 14 : 2 * LINE_HEIGHT;
    const scale = length / (place(to) - place(from));
    return values.slice(1).every((value, i) => scale * (place(value) - place(values[i])) >= needed);
  });
  if (clear) return clear;
  const { domain, values, texts } = choices[choices.length - 1];
  return { domain, values: values.slice(-1), texts: texts.slice(-1) };
}

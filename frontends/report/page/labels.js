// Text that must fit a chart: measured, broken into lines, and only as a last resort shortened.

export const FONT = "Helvetica, Arial, sans-serif";
export const LINE_HEIGHT = 14;
const LABEL_TYPE = "12px";

const ruler = document.createElement("canvas").getContext("2d");
/** @type {Map<string, number>} */
const letterWidths = new Map();

/**
 * In pixels. Kerning is left out, which errs on the wide side.
 * @param {string} text @param {string} type A size, after any weight. @returns {number}
 */
export function textWidth(text, type = LABEL_TYPE) {
  let width = 0;
  for (const letter of text) {
    if (ruler && !letterWidths.has(type + letter)) {
      ruler.font = `${type} ${FONT}`;
      letterWidths.set(type + letter, ruler.measureText(letter).width);
    }
    width += letterWidths.get(type + letter) ?? 8;
  }
  return width;
}

/** @param {string[]} texts @returns {number} */
export function widest(texts) {
  return texts.reduce((most, text) => Math.max(most, textWidth(text)), 0);
}

/**
 * Breaks at spaces, and inside a word only if it is longer than a line.
 * @param {string} text @param {number} width @param {string} [type] @returns {string[]}
 */
export function wrapped(text, width, type) {
  /** @param {string} piece */
  const fits = (piece) => textWidth(piece.trimEnd(), type) <= width;
  const pieces = (text.match(/\S+\s*/g) ?? [])
    .flatMap((word) => (fits(word) ? [word] : word.split(/(?<=[/,_(])(?=\S)/)))
    .flatMap((part) => (fits(part) ? [part] : [...part]));
  /** @type {string[]} */
  const lines = [];
  for (const piece of pieces) {
    const last = lines.length - 1;
    if (last >= 0 && fits(lines[last] + piece)) lines[last] += piece;
    else lines.push(piece);
  }
  return lines.map((line) => line.trimEnd());
}

/**
 * Keeps the letters that are nearest to its ends, and to where it parts from each of the others.
 * @param {string[]} letters @param {string[][]} others
 * @param {(text: string) => boolean} fits @returns {string}
 */
function elided(letters, others, fits) {
  const forks = others.map((other) => letters.findIndex((letter, i) => letter !== other[i]));
  const anchors = [...new Set([0, letters.length - 1, ...forks.filter((fork) => fork >= 0)])];
  // What follows a fork says more than what leads to it.
  const distances = letters.map((_, i) =>
    Math.min(...anchors.map((at) => (i < at ? 2 * (at - i) : i - at))),
  );
  /** @param {number} reach */
  const within = (reach) =>
    letters
      .map((letter, i) => (distances[i] <= reach ? letter : "…"))
      .join("")
      .replace(/\s*…[…\s]*/g, "…");
  let reach = 0;
  while (reach < 2 * letters.length && fits(within(reach + 1))) ++reach;
  return within(reach);
}

/**
 * The lines of each label, no two of them alike. If the texts themselves are, they get numbers.
 * @param {string[]} texts @param {number} width @param {number} mostLines @returns {string[][]}
 */
export function distinctLabels(texts, width, mostLines) {
  /** @param {string} text */
  const fits = (text) => wrapped(text, width).length <= mostLines;
  /** @param {string[]} wanted */
  const fitted = (wanted) => {
    const spelled = wanted.map((text) => [...text]);
    return wanted.map((text, i) => (fits(text) ? text : elided(spelled[i], spelled, fits)));
  };
  const plain = fitted(texts);
  const labels =
    new Set(plain).size === texts.length
      ? plain
      : fitted(texts.map((text, i) => `${i + 1}. ${text}`));
  return labels.map((label) => wrapped(label, width).slice(0, mostLines));
}

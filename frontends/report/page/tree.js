// A derivation tree: each node shows a nonterminal, and the alternative that was chosen. A tree that
// is too wide for the page becomes an indented outline.
import { FAINT_INK, INK, figure } from "./figure.js";
import { count, shorten } from "./format.js";
import { LINE_HEIGHT, textWidth, wrapped } from "./labels.js";
import { total } from "./lists.js";

const LEVEL_HEIGHT = 50;
const BOLD = "bold 12px";

/**
 * @typedef {{symbol: string, choice: string, below: string, end: boolean, children: Branch[]}} Branch
 * @typedef {{x: number, y: number, text: string, fill: string, weight?: string}} Word
 * @typedef {{x: number, y: number, x2: number, y2: number}} Link
 * @typedef {{words: Word[], links: Link[], align: string, width: number}} TreeLayout
 */

/** @param {TreeNode[]} tree @param {number} id @returns {Branch} */
function branchOf(tree, id) {
  const { production, nodes } = tree[id];
  const [symbol, ...rest] = production.split(" -> ");
  const children = tree.flatMap(({ parent }, i) =>
    parent === id && i > id ? [branchOf(tree, i)] : [],
  );
  return {
    symbol: `${shorten(symbol, 28)} →`,
    choice: shorten(rest.join(" -> "), 200),
    below: children.length === 0 && nodes > 1 ? `+ ${count(nodes - 1)} more` : "",
    end: nodes === 1,
    children,
  };
}

/** @param {Branch} branch @returns {{fill: string, weight?: string}} */
function choiceLook({ end }) {
  return end ? { fill: "#0072b2", weight: "bold" } : { fill: INK };
}

/** @param {Branch} branch @returns {number} */
function spanOf({ symbol, choice, below, children }) {
  const own = Math.max(...[symbol, choice, below].map((text) => textWidth(text, BOLD))) + 12;
  return Math.max(own, total(children.map(spanOf)));
}

/** @param {Branch} root @returns {TreeLayout} */
function spreadOut(root) {
  /** @type {TreeLayout} */
  const layout = { words: [], links: [], align: "center", width: spanOf(root) };
  /** @param {Branch} branch @param {number} x @param {number} y */
  const place = (branch, x, y) => {
    layout.words.push(
      { x, y, text: branch.symbol, fill: FAINT_INK },
      { x, y: y + LINE_HEIGHT, text: branch.choice, ...choiceLook(branch) },
      { x, y: y + 2 * LINE_HEIGHT, text: branch.below, fill: FAINT_INK },
    );
    let edge = x - total(branch.children.map(spanOf)) / 2;
    for (const child of branch.children) {
      const x2 = edge + spanOf(child) / 2;
      layout.links.push({ x, y: y + 19, x2, y2: y + LEVEL_HEIGHT - 12 });
      place(child, x2, y + LEVEL_HEIGHT);
      edge += spanOf(child);
    }
  };
  place(root, 0, 0);
  return layout;
}

/** @param {Branch} branch @returns {number} */
function depthOf({ children }) {
  return 1 + Math.max(0, ...children.map(depthOf));
}

/** @param {Branch} root @param {number} width @returns {TreeLayout} */
function outlined(root, width) {
  /** @type {TreeLayout} */
  const layout = { words: [], links: [], align: "left", width };
  const indent = Math.min(18, width / 2 / depthOf(root));
  let y = 0;
  /** @param {Branch} branch @param {number} x */
  const place = (branch, x) => {
    const { symbol, choice, below, children } = branch;
    for (const text of wrapped(`${symbol} ${choice} ${below}`, width - x, BOLD)) {
      layout.words.push({ x, y, text, ...choiceLook(branch) });
      y += LINE_HEIGHT;
    }
    const stem = { x: x + indent / 4, y: y - 9 };
    for (const child of children) {
      y += 3;
      layout.links.push(
        { ...stem, x2: stem.x, y2: y - 4 },
        { x: stem.x, y: y - 4, x2: x + indent - 2, y2: y - 4 },
      );
      place(child, x + indent);
    }
  };
  place(root, 0);
  return layout;
}

/** @param {TreeLayout} layout @returns {import("./figure.js").Drawing} */
function drawTree({ words, links, align, width }) {
  /** @param {string[]} names */
  const fields = (names) => Object.fromEntries(names.map((field) => [field, { field }]));
  const link = { ...fields(["x", "y", "x2", "y2"]), stroke: { value: "#8f979f" } };
  const word = {
    ...fields(["x", "y", "text", "fill"]),
    fontWeight: { field: "weight" },
    align: { value: align },
  };
  const spec = {
    data: [
      { name: "words", values: words.filter(({ text }) => text) },
      { name: "links", values: links },
    ],
    marks: [
      { type: "rule", aria: false, from: { data: "links" }, encode: { enter: link } },
      { type: "text", from: { data: "words" }, encode: { enter: word } },
    ],
  };
  return { spec, width };
}

/**
 * @param {{title: string, subtitle: string}} heading
 * @param {TreeNode[]} tree
 * @returns {HTMLElement}
 */
export function treeFigure(heading, tree) {
  const root = branchOf(tree, 0);
  return figure(heading, (room) =>
    drawTree(spanOf(root) <= room ? spreadOut(root) : outlined(root, Math.min(room, 480))),
  );
}

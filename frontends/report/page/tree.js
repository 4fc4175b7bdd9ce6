// A derivation tree: each node shows a nonterminal, and under it the alternative that was chosen.
import { FAINT_INK, INK, figure } from "./figure.js";
import { count, shorten } from "./format.js";

const LEVEL_HEIGHT = 50;
const LETTER_WIDTH = 6.6;

/** @param {TreeNode[]} tree */
function labelNodes(tree) {
  return tree.map(({ production, parent, nodes }, id) => {
    const [symbol, ...rest] = production.split(" -> ");
    const leaf = !tree.some((node) => node.parent === id);
    return {
      id,
      parent,
      symbol: `${shorten(symbol, 28)} →`,
      choice: shorten(rest.join(" -> "), 40),
      below: leaf && nodes > 1 ? `+ ${count(nodes - 1)} more` : "",
      colour: nodes === 1 ? "#0072b2" : INK,
      weight: nodes === 1 ? "bold" : "normal",
      production,
    };
  });
}

/** @param {string} field @param {number} dy @param {object} look */
function nodeText(field, dy, look) {
  const place = { x: { field: "x" }, y: { field: "y", offset: dy }, align: { value: "center" } };
  const enter = { ...place, text: { field }, tooltip: { field: "production" }, ...look };
  return { type: "text", from: { data: "nodes" }, encode: { enter } };
}

/**
 * @param {{title: string, subtitle: string}} heading
 * @param {TreeNode[]} tree
 * @returns {HTMLElement}
 */
export function treeFigure(heading, tree) {
  const values = labelNodes(tree);
  const widest = Math.max(
    ...values.flatMap(({ symbol, choice }) => [symbol.length, choice.length]),
  );
  const nodeSize = [widest * LETTER_WIDTH + 16, LEVEL_HEIGHT];
  const layout = [
    { type: "stratify", key: "id", parentKey: "parent" },
    { type: "tree", method: "tidy", nodeSize, separation: false },
  ];
  const link = {
    x: { field: "source.x" },
    y: { field: "source.y", offset: 19 },
    x2: { field: "target.x" },
    y2: { field: "target.y", offset: -12 },
    stroke: { value: "#8f979f" },
  };
  const faint = { fill: { value: FAINT_INK }, fontSize: { value: 11 } };
  const spec = {
    data: [
      { name: "nodes", values, transform: layout },
      { name: "links", source: "nodes", transform: [{ type: "treelinks" }] },
    ],
    marks: [
      { type: "rule", aria: false, from: { data: "links" }, encode: { enter: link } },
      nodeText("symbol", 0, faint),
      nodeText("choice", 14, { fill: { field: "colour" }, fontWeight: { field: "weight" } }),
      nodeText("below", 28, { ...faint, fontStyle: { value: "italic" } }),
    ],
  };
  return figure(heading, spec, 340);
}

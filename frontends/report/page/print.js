// Paper cannot scroll or unfold. So before printing, everything is opened, long folded tables move
// to the end, and a table that is too wide is cut into blocks of columns.
import { element, note, section } from "./dom.js";

const MOST_ROWS_IN_PLACE = 40;

/** @typedef {() => void} Undo */

/**
 * The indices of the columns in each block. All of them repeat the first.
 * @param {HTMLTableElement} whole @returns {number[][]}
 */
function columnBlocks(whole) {
  // This class gives it the type and width that it will have on paper.
  const box = /** @type {HTMLElement} */ (whole.parentElement);
  box.classList.add("on-paper");
  const room = box.clientWidth + 1;
  const widths = [...whole.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
  box.classList.remove("on-paper");
  const blocks = [[0]];
  let used = widths[0];
  for (let column = 1; column < widths.length; ++column) {
    if (used + widths[column] > room && column > 1) {
      blocks.push([0]);
      used = widths[0];
    }
    blocks[blocks.length - 1].push(column);
    used += widths[column];
  }
  return blocks;
}

/** @param {HTMLTableElement} whole @param {number[]} columns @returns {HTMLTableElement} */
function blockOf(whole, columns) {
  const copy = /** @type {HTMLTableElement} */ (whole.cloneNode(true));
  for (const row of [...copy.rows]) row.replaceChildren(...columns.map((i) => row.cells[i]));
  return copy;
}

/** @param {HTMLTableElement} whole @returns {Undo[]} */
function cutToFit(whole) {
  const blocks = columnBlocks(whole);
  if (blocks.length === 1) return [];
  const parts = element("div", "", ...blocks.map((columns) => blockOf(whole, columns)));
  whole.replaceWith(parts);
  return [() => parts.replaceWith(whole)];
}

/** @param {HTMLDetailsElement} details @returns {Undo[]} */
function unfold(details) {
  const { open } = details;
  details.open = true;
  const refold = () => (details.open = open);
  if (details.querySelectorAll("tr").length <= MOST_ROWS_IN_PLACE) return [refold];
  const pointer = note(`${details.firstChild?.textContent}: see the appendix.`);
  const appendix = section(`Appendix: ${details.closest("section")?.firstChild?.textContent}`);
  details.replaceWith(pointer);
  appendix.append(details);
  document.body.append(appendix);
  return [refold, () => pointer.replaceWith(details), () => appendix.remove()];
}

export function prepareToPrint() {
  /** @type {Undo[]} */
  let changes = [];
  const restore = () => changes.splice(0).forEach((undo) => undo());
  addEventListener("afterprint", restore);
  addEventListener("beforeprint", () => {
    restore();
    changes = [...document.querySelectorAll("details")].flatMap(unfold);
    changes.push(...[...document.querySelectorAll("table")].flatMap(cutToFit));
  });
}

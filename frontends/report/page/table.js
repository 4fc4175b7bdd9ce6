// Tables. Every row is on the page, where the browser's Find reaches it; a large table scrolls.
import { button, element } from "./dom.js";
import { count } from "./format.js";

const MOST_UNSCROLLED_ROWS = 24;
const LONGEST_UNBROKEN_CELL = 24;
const FEWEST_SORTED_ROWS = 3;

/**
 * @template Row
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {(row: Row) => import("./dom.js").Part} cell
 * @property {boolean} [number]
 */

/** @param {string} text @returns {number} The number that a cell starts with, or NaN. */
function leadingNumber(text) {
  return parseFloat(text.replace(/[,<>]/g, "").replaceAll("−", "-"));
}

/**
 * Empty cells come last, whichever the direction.
 * @param {HTMLElement[]} lines @param {number} column @param {number} direction 1 or -1.
 * @returns {HTMLElement[]}
 */
function sortedLines(lines, column, direction) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const keyed = lines.map((line) => ({ line, text: line.children[column].textContent ?? "" }));
  /** @param {string} a @param {string} b */
  const order = (a, b) => leadingNumber(a) - leadingNumber(b) || compare(a, b);
  return keyed
    .sort((a, b) => Number(!a.text) - Number(!b.text) || direction * order(a.text, b.text))
    .map(({ line }) => line);
}

/**
 * A heading sorts upwards, then downwards, and then puts the rows back.
 * @param {HTMLElement[]} headings @param {HTMLElement} body @param {HTMLElement[]} lines
 */
function makeSortable(headings, body, lines) {
  headings.forEach((heading, column) => {
    const sort = () => {
      const before = heading.getAttribute("aria-sort");
      for (const each of headings) each.removeAttribute("aria-sort");
      if (before === "descending") return body.append(...lines);
      heading.setAttribute("aria-sort", before ? "descending" : "ascending");
      body.append(...sortedLines(lines, column, before ? -1 : 1));
    };
    if (heading.textContent) heading.replaceChildren(button(heading.textContent, sort));
  });
}

/**
 * Says which way a table scrolls, since many browsers hide their scroll bars.
 * @param {HTMLElement} box @param {number} rows @returns {HTMLElement}
 */
function scrollCue(box, rows) {
  const cue = element("p", "note cue");
  const update = () => {
    const cues = [
      box.scrollHeight > box.clientHeight + 1 && `${count(rows)} rows: scroll down ↓`,
      box.scrollWidth > box.clientWidth + 1 && "More columns: scroll sideways →",
    ];
    cue.textContent = cues.filter(Boolean).join(" · ");
    if (cue.textContent) box.tabIndex = 0;
  };
  // Not at once, since the cue may itself change the layout that is being observed.
  new ResizeObserver(() => setTimeout(update)).observe(box);
  return cue;
}

/**
 * Leaves out the columns that are empty throughout.
 * @template Row
 * @param {Row[]} rows @param {TableColumn<Row>[]} columns @returns {HTMLElement}
 */
export function table(rows, columns) {
  const used = columns.filter((column) => rows.some((row) => column.cell(row)));
  const lines = rows.map((row) =>
    element("tr", "", ...used.map((column) => element("td", "", column.cell(row)))),
  );
  const headings = used.map(({ title, number }, i) => {
    const heading = element("th", "", title);
    // A long heading would otherwise take a line for each word.
    heading.style.minWidth = `${Math.min(16, title.length / 2.2)}ch`;
    const cells = lines.map((line) => line.children[i]);
    const long = cells.some(
      ({ textContent: text }) => Number(text?.length) > LONGEST_UNBROKEN_CELL,
    );
    for (const cell of [heading, ...cells])
      cell.className = number ? "number" : long ? "wrapped" : "";
    return heading;
  });
  const head = element("thead", "", element("tr", "", ...headings));
  const body = element("tbody", "", ...lines);
  if (rows.length >= FEWEST_SORTED_ROWS) makeSortable(headings, body, lines);
  const long = rows.length > MOST_UNSCROLLED_ROWS;
  const box = element("div", long ? "scroller long" : "scroller", element("table", "", head, body));
  return element("div", "table", scrollCue(box, rows.length), box);
}

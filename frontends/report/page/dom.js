// The page's building blocks. Text enters the page only as text nodes, never as markup, which is
// what keeps a user's column names harmless.
import { shorten } from "./format.js";

/**
 * @typedef {Node | string | null | undefined | false} Part Anything but a node or text is skipped.
 */

/** @param {Part[]} parts @returns {(Node | string)[]} */
export function present(parts) {
  return parts.flatMap((part) => (part ? [part] : []));
}

/** @param {string} tag @param {string} className @param {Part[]} parts @returns {HTMLElement} */
export function element(tag, className, ...parts) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(parts));
  return made;
}

/** @param {string} text @returns {HTMLElement} */
export function note(text) {
  return element("p", "note", text);
}

/**
 * A very long formula opens on a click.
 * @param {string} text @returns {HTMLElement}
 */
export function code(text) {
  const whole = element("code", "", text);
  if (text.length <= 400) return whole;
  return element(
    "details",
    "formula",
    element("summary", "", element("code", "", shorten(text, 80))),
    whole,
  );
}

/** @param {string} label @param {() => void} action @returns {HTMLElement} */
export function button(label, action) {
  const made = element("button", "", label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} title @param {Part[]} parts @returns {HTMLElement} */
export function section(title, ...parts) {
  return element("section", "", element("h2", "", title), ...parts);
}

/** @param {string} title @param {Part[]} parts @returns {HTMLElement} */
export function folded(title, ...parts) {
  return element("details", "", element("summary", "", title), ...parts);
}

/**
 * @typedef {[string, Part]} Fact A name, and its value if it has one.
 */

/** @param {Fact[]} entries @returns {HTMLElement} */
export function facts(entries) {
  const rows = entries.flatMap(([name, value]) =>
    value ? [element("dt", "", name), element("dd", "", value)] : [],
  );
  return element("dl", "", ...rows);
}

/**
 * The few figures that a reader wants first.
 * @param {Fact[]} entries @returns {HTMLElement}
 */
export function tiles(entries) {
  const made = entries.map(
    ([name, value]) =>
      value && element("div", "", element("span", "", name), element("strong", "", value)),
  );
  return element("div", "tiles", ...made);
}

// A chart on the page, with its button. Titles and legends are inside the SVG, so that the saved
// file stands alone.
import { button, element } from "./dom.js";
import { shorten } from "./format.js";
import { vega } from "./library.js";

const FONT = "Helvetica, Arial, sans-serif";
export const INK = "#1c1f23";
export const FAINT_INK = "#545c66";

const LOOK = {
  background: "white",
  padding: 6,
  text: { font: FONT, fontSize: 12, fill: INK },
  title: {
    anchor: "start",
    frame: "bounds",
    offset: 10,
    font: FONT,
    fontSize: 14,
    color: INK,
    subtitleFont: FONT,
    subtitleFontSize: 12,
    subtitleColor: FAINT_INK,
    subtitlePadding: 4,
  },
  axis: {
    labelFont: FONT,
    labelFontSize: 12,
    labelColor: INK,
    labelPadding: 4,
    labelLimit: 0,
    titleFont: FONT,
    titleFontSize: 13,
    titleFontWeight: "normal",
    titleColor: INK,
    titlePadding: 8,
    domainColor: FAINT_INK,
    tickColor: FAINT_INK,
    gridColor: "#e8ebee",
  },
  legend: { labelFont: FONT, labelFontSize: 12, labelColor: INK, labelLimit: 0, columnPadding: 14 },
};

/** @type {Promise<unknown>[]} */
const drawings = [];

/**
 * Settles when every figure made so far is on the page.
 * @returns {Promise<unknown>}
 */
export function allDrawn() {
  return Promise.all(drawings);
}

/** @param {string} title @param {string} svg */
function saveSvg(title, svg) {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? ["chart"];
  const link = document.createElement("a");
  link.download = `${words.join("-").slice(0, 60)}.svg`;
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.click();
}

/**
 * Breaks a heading between words, so that it does not widen its chart.
 * @param {string} text @param {number} letters @returns {string[]}
 */
function headingLines(text, letters) {
  const lines = shorten(text, 240).match(new RegExp(`\\S.{0,${letters}}(?=\\s|$)|\\S+`, "gu"));
  return lines ?? [];
}

/**
 * @param {{title: string, subtitle?: string}} heading
 * @param {object} spec A Vega specification. No expression in it may hold a user's text.
 * @param {number} width Roughly, in pixels.
 * @returns {HTMLElement}
 */
export function figure({ title, subtitle = "" }, spec, width) {
  const holder = element("div", "");
  const heading = {
    text: headingLines(title, Math.round(width / 7.2)),
    subtitle: subtitle
      ? subtitle.split("\n").flatMap((line) => headingLines(line, Math.round(width / 5.6)))
      : undefined,
  };
  const runtime = vega.parse({ ...spec, config: LOOK, title: heading, description: title });
  const view = new vega.View(runtime, { renderer: "svg", container: holder, hover: false });
  drawings.push(view.runAsync());
  const save = button("Save as SVG", async () => saveSvg(title, await view.toSVG()));
  return element("figure", "", holder, save);
}

/**
 * Side by side, where there is room.
 * @param {import("./dom.js").Part[]} made @returns {HTMLElement}
 */
export function figures(...made) {
  return element("div", "figures", ...made);
}

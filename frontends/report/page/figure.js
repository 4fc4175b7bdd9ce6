// A chart on the page, with its button. Titles and legends are inside the SVG, so that the saved
// file stands alone. A chart is laid out again for a narrow page, since shrinking it would shrink
// its text.
import { button, element } from "./dom.js";
import { shorten } from "./format.js";
import { FONT, LINE_HEIGHT, wrapped } from "./labels.js";
import { vega } from "./library.js";

export const INK = "#1c1f23";
export const FAINT_INK = "#545c66";

/** A printed page is this wide, at the scale at which charts are printed. */
const WIDEST = 820;
const NARROWEST = 280;
const PADDING = 4;

const look = () => ({
  background: "white",
  padding: PADDING,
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
    labelLineHeight: LINE_HEIGHT,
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
});

/**
 * @typedef {object} Drawing
 * @property {object} spec A Vega specification. No expression in it may hold a user's text.
 * @property {number} width In pixels, labels included.
 */

/** @type {((room: number) => Promise<void>)[]} */
const painters = [];

/**
 * Draws every figure that has been made, or draws it again if the page's width has changed.
 * @param {number} pageWidth @returns {Promise<void>}
 */
export async function drawFigures(pageWidth) {
  const room = Math.max(NARROWEST, Math.min(WIDEST, pageWidth)) - 2 * PADDING;
  for (const paint of painters) await paint(room);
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
 * @param {{title: string, subtitle?: string}} heading @param {Drawing} drawing @param {number} room
 * @returns {object}
 */
function withHeading({ title, subtitle = "" }, { spec, width }, room) {
  const line = Math.min(room, Math.max(width, 300));
  const below = subtitle.split("\n").flatMap((text) => wrapped(shorten(text, 240), line));
  const text = wrapped(shorten(title, 240), line, "bold 14px");
  const heading = { text, subtitle: below.length > 0 ? below : undefined };
  return { ...spec, config: look(), title: heading, description: title };
}

/**
 * @param {{title: string, subtitle?: string}} heading
 * @param {(room: number) => Drawing} draw
 * @returns {HTMLElement}
 */
export function figure(heading, draw) {
  const holder = element("div", "");
  /** @type {import("./library.js").VegaView | undefined} */
  let view;
  let drawn = "";
  painters.push(async (room) => {
    const spec = withHeading(heading, draw(room), room);
    const wanted = JSON.stringify(spec);
    if (wanted === drawn) return;
    drawn = wanted;
    view?.finalize();
    view = new vega.View(vega.parse(spec), { renderer: "svg", container: holder, hover: false });
    await view.runAsync();
  });
  const save = button(
    "Save as SVG",
    async () => view && saveSvg(heading.title, await view.toSVG()),
  );
  return element("figure", "", holder, save);
}

/**
 * Side by side, where there is room.
 * @param {import("./dom.js").Part[]} made @returns {HTMLElement}
 */
export function figures(...made) {
  return element("div", "figures", ...made);
}

// Reads the embedded result and lays out its report.
import { compareReport } from "./compare.js";
import { curveReport } from "./curve.js";
import { button, element, note, present, tiles } from "./dom.js";
import { drawFigures } from "./figure.js";
import { fitReport } from "./fit.js";
import { grammarName, shorten } from "./format.js";
import { glossarySection } from "./glossary.js";
import { inferReport } from "./infer.js";
import { plainReport } from "./plain.js";
import { prepareToPrint } from "./print.js";
import { reproduceReport } from "./reproduce.js";
import { abridgedNote, dataSection, settingsSection, warningBox } from "./setup.js";

/** @type {Record<string, (result: any) => Layout>} */
const REPORTS = {
  infer: inferReport,
  predict: inferReport,
  curve: curveReport,
  fit: fitReport,
  compare: compareReport,
  reproduce: reproduceReport,
};

/** @returns {Common} */
function readResult() {
  // XML cannot hold these characters, and one of them would make a saved chart unreadable.
  const unfit = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
  return JSON.parse(document.getElementById("result")?.textContent ?? "", (_, value) =>
    typeof value === "string" ? value.replace(unfit, "\ufffd") : value,
  );
}

/**
 * Buttons, since in a notebook's frame a link to a fragment would load the notebook instead.
 * @param {HTMLElement[]} sections @returns {HTMLElement}
 */
function contents(sections) {
  const jumps = sections.map((each) => {
    const heading = /** @type {HTMLElement} */ (each.firstChild);
    heading.tabIndex = -1;
    return button(shorten(heading.textContent ?? "", 48), () => {
      heading.focus({ preventScroll: true });
      each.scrollIntoView();
    });
  });
  return element("nav", "", ...jumps);
}

/**
 * Their text, with a space between one cell or paragraph and the next.
 * @param {(Node | null)[]} nodes @returns {string}
 */
function wordsOf(nodes) {
  return nodes.map((node) => node?.nodeValue ?? wordsOf([...(node?.childNodes ?? [])])).join(" ");
}

/** @param {Common} result */
function layOut(result) {
  const known = Object.keys(REPORTS).includes(result.command);
  const report = (known ? REPORTS[result.command] : plainReport)(result);
  const headlines = tiles(report.headlines);
  const settings = settingsSection(result);
  const text = wordsOf([headlines, ...report.sections, settings]);
  const sections = [
    ...report.sections,
    glossarySection(text),
    dataSection(result),
    settings,
  ].flatMap((each) => (each ? [each] : []));
  const sources = [
    result.run && `Saved run: ${result.run}`,
    result.command !== "compare" &&
      result.settings?.grammar &&
      `Grammar: ${grammarName(result.settings.grammar)}`,
    result.data && `Data: ${result.data.name}`,
  ];
  document.title = `${report.title} · Gramarye`;
  document.body.append(
    ...present([
      element("h1", "", report.title),
      note(sources.filter(Boolean).join(" · ")),
      warningBox(result),
      headlines,
      text.includes("±") &&
        note("In text and tables, ± gives one standard error. Each chart says what its bars are."),
      abridgedNote(result),
      contents(sections),
      ...sections,
    ]),
  );
}

/** @param {unknown} error */
function showFault(error) {
  const text = `This result cannot be drawn. Was its file edited? (${error})`;
  document.body.prepend(element("div", "warnings", element("p", "", text)));
  console.error(error);
  document.body.dataset.drawn = "never";
}

/** Draws the figures whenever the page takes a new width, which `data-drawn` then holds. */
function followWidth() {
  const { dataset } = document.body;
  const redraw = async () => {
    const width = document.body.clientWidth;
    if (dataset.drawn === String(width) || dataset.drawn === "never") return;
    await drawFigures(width);
    dataset.drawn = String(width);
  };
  // The first drawing does not wait to be seen, since a page may be printed without being shown.
  let drawing = redraw().catch(showFault);
  const queue = () => (drawing = drawing.then(redraw).catch(showFault));
  new ResizeObserver(() => setTimeout(queue)).observe(document.body);
}

try {
  layOut(readResult());
  prepareToPrint();
  followWidth();
} catch (error) {
  showFault(error);
}

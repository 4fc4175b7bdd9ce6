// Reads the embedded result and lays out its report.
import { compareReport } from "./compare.js";
import { curveReport } from "./curve.js";
import { button, element, note, present, tiles } from "./dom.js";
import { allDrawn } from "./figure.js";
import { fitReport } from "./fit.js";
import { grammarName, shorten } from "./format.js";
import { inferReport } from "./infer.js";
import { plainReport } from "./plain.js";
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
  const jumps = sections.map((each) =>
    button(shorten(each.firstChild?.textContent ?? "", 48), () => each.scrollIntoView()),
  );
  return element("nav", "", ...jumps);
}

/** @param {Common} result */
function layOut(result) {
  const known = Object.keys(REPORTS).includes(result.command);
  const report = (known ? REPORTS[result.command] : plainReport)(result);
  const sections = [...report.sections, dataSection(result), settingsSection(result)].flatMap(
    (each) => (each ? [each] : []),
  );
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
      tiles(report.headlines),
      abridgedNote(result),
      contents(sections),
      ...sections,
    ]),
  );
}

async function showReport() {
  try {
    layOut(readResult());
    await allDrawn();
  } catch (error) {
    const text = `This result cannot be drawn. Was its file edited? (${error})`;
    document.body.prepend(element("div", "warnings", element("p", "", text)));
    console.error(error);
  }
  document.body.dataset.drawn = "yes";
}

showReport();

// What every report has: its warnings, what it left out, how the data were read, and the settings.
import { element, facts, note, section } from "./dom.js";
import { brief, count, fixed, grammarName } from "./format.js";

/** @param {Common} result @returns {HTMLElement | null} */
export function warningBox({ warnings = [] }) {
  if (warnings.length === 0) return null;
  const title = warnings.length === 1 ? "Warning" : `${warnings.length} warnings`;
  const lines = warnings.map((warning) => element("p", "", warning));
  return element("div", "warnings", element("p", "", element("strong", "", title)), ...lines);
}

/** @param {Common} result @returns {HTMLElement | null} */
export function abridgedNote({ abridged }) {
  const lists = Object.entries(abridged).map(
    ([name, { kept, total }]) =>
      `${count(kept)} of the ${count(total)} ${name.replaceAll("_", " ")}`,
  );
  if (lists.length === 0) return null;
  return note(
    `To stay small, this page draws and lists only ${lists.join(", ")}. ` +
      "Scores are for the whole result, and --json and --csv give all of it.",
  );
}

/** @param {string[] | undefined} names @returns {string} */
function someNames(names = []) {
  const most = 40;
  return (
    names.slice(0, most).join(", ") +
    (names.length > most ? `, and ${count(names.length - most)} more` : "")
  );
}

/**
 * @param {string} title
 * @param {Reading | undefined} reading
 * @returns {import("./dom.js").Fact[]}
 */
function readingFacts(title, reading) {
  if (!reading) return [];
  const scenes = reading.scenes ? ` in ${count(reading.scenes)} scenes` : "";
  return [
    [title, reading.name],
    ["Rows", `${count(reading.rows)}${scenes}`],
    [
      "Label",
      reading.label != null && `${reading.label}, given in ${count(reading.labelled)} rows`,
    ],
    ["Row names", reading.id],
    ["Categorical features", someNames(reading.categorical)],
    ["Numeric features", someNames(reading.numeric)],
    ["Thresholds capped for", someNames(reading.capped_thresholds)],
    ["Missing cells", count(reading.missing_cells)],
    ["Remarks", reading.remarks?.join("; ")],
  ];
}

/** @param {Common} result @returns {HTMLElement | undefined} */
export function dataSection({ data, test_data: test }) {
  return (
    data &&
    section(
      "How the data were read",
      facts(readingFacts("Table", data)),
      test && facts(readingFacts("Test table", test)),
    )
  );
}

/**
 * Any setting at all, so that a new option needs no new code here.
 * @param {unknown} value @returns {string}
 */
function settingText(value) {
  if (value == null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(settingText).join("; ");
  const { name, parameters, ...others } = /** @type {Record<string, unknown>} */ (value);
  const members = Object.entries(others).flatMap(([key, member]) =>
    settingText(member) ? [`${key} = ${settingText(member)}`] : [],
  );
  const inside = [settingText(parameters), ...members].filter(Boolean).join(", ");
  return name == null ? inside : `${name}${inside && ` (${inside})`}`;
}

/**
 * The settings hold each parameter's value from before it was fitted or swept.
 * @param {Common & {fits?: Fit[], curves?: Curve[]}} result
 * @returns {Record<string, string>} What to say in place of those values.
 */
function replacedValues({ fits = [], curves }) {
  const fitted = fits.flatMap(({ parameters }) =>
    parameters.flatMap(({ name, value, free }) =>
      free ? [[name, fits.length > 1 ? "fitted" : `${fixed(value)} as fitted`]] : [],
    ),
  );
  const swept = Array.isArray(curves) ? Object.keys(curves[0]?.parameters ?? {}) : [];
  return Object.fromEntries([...fitted, ...swept.map((name) => [name, "swept"])]);
}

/**
 * @param {object | undefined} values @param {Record<string, string>} replaced
 * @returns {object | undefined}
 */
function withReplaced(values, replaced) {
  const entries = Object.entries(values ?? {}).map(([name, value]) => [
    name,
    name === "parameters" ? withReplaced(value, replaced) : (replaced[name] ?? value),
  ]);
  return values && Object.fromEntries(entries);
}

/** @param {Common} result @returns {HTMLElement} */
export function settingsSection(result) {
  const { command, settings = {}, choice, online, seed, max_nodes, timing } = result;
  const { grammar, prior, likelihood, ...options } = settings;
  const replaced = replacedValues(result);
  // Of the several grammars of a comparison, the settings describe only the first. Some rivals
  // use no grammar.
  const model =
    command === "compare" || ["exemplar", "prototype", "alcove"].includes(result.model ?? "")
      ? {}
      : {
          grammar: grammar && grammarName(grammar),
          prior: withReplaced(prior, replaced),
          likelihood: withReplaced(likelihood, replaced),
          max_nodes,
        };
  const all = {
    command,
    ...model,
    learner: result.model,
    choice,
    online,
    seed,
    ...options,
  };
  /** @type {import("./dom.js").Fact[]} */
  const entries = Object.entries(all).map(([key, value]) => [
    key.replaceAll("_", " "),
    settingText(value),
  ]);
  const threads = timing?.threads === 1 ? "1 thread" : `${brief(timing?.threads)} threads`;
  const time = timing && `${fixed(timing.seconds, 1)} s${timing.threads ? ` on ${threads}` : ""}`;
  return section("Settings", facts([...entries, ["time", time]]));
}

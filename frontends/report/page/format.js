// Numbers as a reader wants them. An unknown number becomes empty text, which tables and lists of
// facts leave out.

/** A smaller probability is written as 0.000, and has no bar that could be seen. */
export const LEAST_VISIBLE = 0.0005;

/** @param {Maybe} value @param {number} digits @returns {string} */
export function fixed(value, digits = 3) {
  if (value == null) return "";
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value
    .toLocaleString("en-US", options)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

/** @param {Maybe} value @returns {string} */
export function count(value) {
  return fixed(value, 0);
}

/**
 * The power of ten of a number's first digit.
 * @param {number} value @returns {number}
 */
export function magnitude(value) {
  return Number(value.toExponential().split("e")[1]);
}

/**
 * With its last digit in the place of this power of ten, as far as a double has digits.
 * @param {number} value @param {number} place @returns {string}
 */
export function toPlace(value, place) {
  const size = magnitude(value);
  const last = value === 0 ? place : Math.max(place, size - 14);
  if (Math.abs(last) < 7 || (value !== 0 && last < 0 && size > -5))
    return fixed(value, Math.max(0, -last)).replaceAll(",", "");
  if (value === 0 || size < last) return "0";
  return value
    .toExponential(size - last)
    .replace("+", "")
    .replaceAll("-", "−");
}

/**
 * For a number of any scale: four digits, or more if it is large, as in the terminal.
 * @param {Maybe | string} value @returns {string}
 */
export function brief(value) {
  if (typeof value !== "number") return value ?? "";
  const digits = magnitude(value) < 15 ? Math.max(4, magnitude(value) + 3) : 4;
  return given(Number(value.toPrecision(digits)));
}

/**
 * For a number that the user wrote, which keeps all of its digits.
 * @param {Maybe | string} value @returns {string}
 */
export function given(value) {
  if (typeof value !== "number") return value ?? "";
  return String(Number(value.toPrecision(15))).replaceAll("-", "−");
}

/**
 * An estimate of any scale, as far as the second digit of its standard error. If it has none, it
 * gets the digits that tell it from others within `spread` of it, and at least its hundredths.
 * @param {Maybe} value @param {Maybe} error @param {number} spread @returns {string}
 */
export function measured(value, error, spread = Infinity) {
  if (value == null) return "";
  if (!error && spread === Infinity) return brief(value);
  const scale = magnitude(Math.min(spread, Math.abs(value) || spread, Number.MAX_VALUE));
  if (!error) return toPlace(value, Math.abs(value) < 1e15 ? Math.min(-2, scale - 3) : scale - 3);
  // An error far below that is only rounding.
  const place = Math.max(magnitude(error) - 1, value ? scale - 8 : -Infinity);
  return `${toPlace(value, place)} ± ${toPlace(Math.max(error, 10 ** place), place)}`;
}

/** @param {Maybe} error @returns {string} A standard error that stands alone, or none for 0. */
export function errorText(error) {
  if (!error) return "";
  return error < 1e-4 ? "<0.0001" : toPlace(error, magnitude(error) - 1);
}

/**
 * An estimate and the ends of its interval, with the digits that tell those apart.
 * @param {Maybe} value @param {{low?: Maybe, high?: Maybe}} interval @returns {[string, string]}
 */
export function bounded(value, { low, high }) {
  if (value == null || low == null || high == null) return [brief(value), ""];
  const place =
    magnitude(Math.min(high - low || 1, Math.max(Math.abs(value), 0.01 * (high - low)) || 1)) - 2;
  return [toPlace(value, place), `${toPlace(low, place)} to ${toPlace(high, place)}`];
}

/** @param {Maybe} value @param {{low?: Maybe, high?: Maybe}} interval @returns {string} */
export function withInterval(value, interval) {
  const [middle, ends] = bounded(value, interval);
  return ends ? `${middle} (${ends})` : middle;
}

/**
 * Only none shows as 0%, and only all as 100%.
 * @param {Maybe} share @returns {string}
 */
export function percent(share) {
  if (share == null) return "";
  const margin = Math.min(share, 1 - share);
  if (margin > 1e-9 && margin < 0.001) return share < 0.5 ? "<0.1%" : ">99.9%";
  return `${fixed(100 * share, margin > 1e-9 && margin < 0.01 ? 1 : 0)}%`;
}

/**
 * The error is rounded up, so that an estimate never looks exact.
 * @param {Maybe} value @param {Maybe} error @param {number} digits @returns {string}
 */
export function withError(value, error, digits = 3) {
  if (value == null || !error) return fixed(value, digits);
  return `${fixed(value, digits)} ± ${fixed(Math.max(error, 10 ** -digits), digits)}`;
}

/** @param {{low?: Maybe, high?: Maybe}} estimate @returns {string} */
export function intervalText({ low, high }) {
  return low == null || high == null ? "" : `${fixed(low)} to ${fixed(high)}`;
}

/** @param {string} text @param {number} most @returns {string} */
export function shorten(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most - 1).join("")}…`;
}

/**
 * Messages put a preset's name in angle brackets, which a figure can do without.
 * @param {string} name @returns {string}
 */
export function grammarName(name) {
  return name.replace(/^<(\w+)>$/, "$1");
}

/**
 * For a chart's subtitle, since a saved chart leaves the page's own notice behind.
 * @param {Common} result @param {string} list @returns {string}
 */
export function sampleText({ abridged }, list) {
  const loss = abridged[list];
  return loss ? `A sample of ${count(loss.kept)} of ${count(loss.total)} ${list}` : "";
}

/** @param {number} shown @param {number} all @param {string} which @returns {string} */
export function selection(shown, all, which) {
  return shown < all ? `The ${shown} ${which} of ${count(all)}` : "";
}

/** @param {string} text @returns {string} */
export function capitalised(text) {
  return text.replace(/^./, (letter) => letter.toUpperCase());
}

/**
 * What the groups of a study are called: the columns of --by, where the result names them.
 * @param {Study} result @returns {string}
 */
export function groupName({ by }) {
  return by?.join(", ") || "group";
}

/** @param {Study} result @returns {string} */
export function groupTitle(result) {
  return capitalised(groupName(result));
}

/**
 * Empty text is a value too, so it is shown as a pair of quotes. Spaces that a browser would drop
 * or run together get a sign.
 * @param {string | number} value @returns {string}
 */
export function valueText(value) {
  return String(value).replace(/^ +| +$| {2,}/g, (run) => "␣".repeat(run.length)) || '""';
}

/** @param {string} production @returns {string} */
export function withArrow(production) {
  return production.replace(" -> ", " → ");
}

/** @param {Scores | null | undefined} scores @returns {string} */
export function scoresText(scores) {
  if (!scores?.rows) return "";
  const rows = `on ${count(scores.rows)} ${scores.rows === 1 ? "row" : "rows"}`;
  if (scores.rmse != null) return `RMSE ${brief(scores.rmse)} ${rows}`;
  const loss = scores.log_loss == null ? "" : `, log loss ${fixed(scores.log_loss)}`;
  const auc = scores.auc == null ? "" : `, AUC ${fixed(scores.auc)}`;
  return `${percent(scores.accuracy)} right${loss}${auc} ${rows}`;
}

/** @param {{r2?: Maybe, rmsd?: Maybe} | null | undefined} fit @returns {string} */
export function agreementText(fit) {
  const parts = [
    fit?.r2 != null && `R² = ${fixed(fit.r2)}`,
    fit?.rmsd != null && `RMSD = ${fixed(fit.rmsd)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

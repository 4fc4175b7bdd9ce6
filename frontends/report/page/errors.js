// What the page says of Monte Carlo error. A ± is always one standard error, and a bar is two.
import { isSearch } from "./convergence.js";

/** @param {{mcse?: Maybe}} estimate @returns {{error: Maybe}} */
export function errorOf({ mcse }) {
  return { error: mcse };
}

/**
 * A chart's caption, which must not promise bars that are not there, nor let an estimate with no
 * error pass for an exact one.
 * @param {Outcome} result @param {{mcse?: Maybe}[]} estimates @returns {string}
 */
export function errorCaption(result, estimates) {
  const bars = "Error bars: ± 2 Monte Carlo standard errors";
  if (estimates.some(({ mcse }) => mcse))
    return isSearch(result) ? `${bars}, except where a search was used` : bars;
  if (isSearch(result)) return "No error bars: a search gives no standard errors";
  return result.stop === "exact" ? "Exact: there is no sampling error" : "";
}

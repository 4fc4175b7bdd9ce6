// The report of a command that has no page of its own: its values, and a table for each list.
import { facts, section } from "./dom.js";
import { table } from "./table.js";

/** @param {unknown} value @returns {string} */
function plainText(value) {
  if (value == null) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** @param {Record<string, any>} result @returns {Layout} */
export function plainReport(result) {
  // The rest of the page shows these.
  const common = "format command seed max_nodes data test_data settings warnings timing abridged";
  const entries = Object.entries(result).filter(([key]) => !common.split(" ").includes(key));
  /** @param {[string, any]} entry */
  const hasRows = ([, value]) => Array.isArray(value) && value[0]?.constructor === Object;
  /** @param {Record<string, unknown>[]} rows */
  const tableOf = (rows) =>
    table(
      rows,
      Object.keys(rows[0]).map((key) => ({ title: key, cell: (row) => plainText(row?.[key]) })),
    );
  const values = entries.filter((entry) => !hasRows(entry));
  return {
    title: `The result of ${result.command}`,
    headlines: [],
    sections: [
      section("Result", facts(values.map(([key, value]) => [key, plainText(value)]))),
      ...entries.filter(hasRows).map(([key, rows]) => section(key, tableOf(rows))),
    ],
  };
}

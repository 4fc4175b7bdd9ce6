// A scratch folder in which the program runs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const MARKUP = "</script><b>";
export const QUICK = "--threads 1 --steps 500 --top 2";
export const ROUGH = "--threads 1 --budget 0.01";
export const FIVE_FOUR = "rr_dnf examples/medin_schaffer_1978.csv";

const program = resolve(process.argv[2]);
export const desk = fs.mkdtempSync(join(tmpdir(), "gramarye-report-"));
fs.symlinkSync(
  fileURLToPath(new URL("../../../examples", import.meta.url)),
  join(desk, "examples"),
);

export const onDesk = (name) => join(desk, name);
export const read = (name) => fs.readFileSync(onDesk(name), "utf8");
export const write = (name, text) => fs.writeFileSync(onDesk(name), text);
const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
export const writeTable = (name, rows) =>
  write(name, rows.map((row) => `${row.map(quoted)}\n`).join(""));

/** `more` are words that hold spaces. */
export function run(line, ...more) {
  const options = { cwd: desk, encoding: "utf8", maxBuffer: 1 << 28 };
  return spawnSync(program, [...line.split(" "), ...more], options);
}

export function succeed(line, ...more) {
  const { status, stdout, stderr } = run(line, ...more);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Checks that a cell has these numbers, each rounded at its last digit. */
export function checkNumbers(cell, ...values) {
  const written =
    cell
      .replaceAll(",", "")
      .replaceAll("−", "-")
      .match(/-?\d+(\.\d+)?/g) ?? [];
  assert.equal(written.length, values.length, `${cell} is not ${values}`);
  written.forEach((text, i) => {
    const unit = 10 ** -(text.split(".")[1]?.length ?? 0);
    // A standard error is never rounded to nothing.
    const value = i === 1 && cell.includes("±") ? Math.max(values[i], unit) : values[i];
    assert.ok(Math.abs(text - value) <= 0.5001 * unit, `${cell} is not ${values}`);
  });
}

export function clearDesk() {
  fs.rmSync(desk, { recursive: true, force: true, maxRetries: 5 });
}

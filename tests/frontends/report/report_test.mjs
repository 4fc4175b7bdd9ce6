// Each kind of report, written by the program and opened in each browser.
// Usage: node report_test.mjs GRAMARYE CHROMIUM [FIREFOX]
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import {
  checkMarks,
  checkPrinted,
  chromium,
  closeBrowsers,
  inChromiumAlone,
  inspect,
  report,
  saveChart,
} from "./browsers.mjs";
import {
  FIVE_FOUR,
  MARKUP,
  QUICK,
  ROUGH,
  checkNumbers,
  clearDesk,
  read,
  run,
  succeed,
  write,
  writeTable,
} from "./desk.mjs";
import { READING_CASES } from "./reading_cases.mjs";
import { STUDY_CASES } from "./study_cases.mjs";

async function inferShowsItsResult() {
  const page = await report(
    `infer ${FIVE_FOUR} ${QUICK} --patterns 0.1 --seed 18446744073709551615`,
    [
      "Most probable rules",
      "Tree of rule 1",
      "Predictions",
      "Complexity",
      "Feature weights",
      "Generalisation patterns",
      "Productions",
      "Log likelihood along each chain",
      "Tree size along each chain",
    ],
  );
  const {
    shown_rules: [best],
    predictions,
    warnings,
  } = page.result;
  assert.ok(page.rows.some((row) => row.startsWith(best.probability.toFixed(3) + best.formula)));
  assert.ok(page.chart("Tree of rule 1").texts.includes("D →"));
  assert.ok(warnings.length > 0 && warnings.every((warning) => page.text.includes(warning)));
  assert.match(page.text, /18446744073709551615/);

  assert.equal(
    page.tiles[0],
    `Best rule (probability ${best.probability.toFixed(3)}): ${best.formula}`,
  );
  assert.match(page.text, /± gives one standard error/);
  assert.match(
    page.chart("Generalisation patterns").subtitle,
    /A is label = 1, and B is label = 0/,
  );

  page.table("P(label = 1)").forEach((row, i) => {
    checkNumbers(row["P(label = 1)"], predictions[i].probability, predictions[i].mcse);
  });
  const bars = predictions.map(({ probability }, x) => ({ x, low: 0, high: probability }));
  await checkMarks(page, "Predictions", "rect", bars, 0.003);
  const errors = predictions.map(({ probability, mcse }) => ({
    low: Math.max(0, probability - 2 * mcse),
    high: Math.min(1, probability + 2 * mcse),
  }));
  await checkMarks(page, "Predictions", "rule", errors, 0.003);
  await checkPrinted(page);
  assert.equal(await saveChart(page, "Predictions"), "predictions.svg");
  // The page's policy refuses every connection, even one that would stay inside the browser.
  await assert.rejects(
    chromium.evaluate(() => fetch("data:,")),
    /Failed to fetch/,
  );
}

async function savedRunsGiveTheSamePage() {
  const page = new URL("../../../docs/reference/reports.md", import.meta.url);
  const manual = fs.readFileSync(page, "utf8");
  for (const [, line] of manual.matchAll(/^gramarye (.*)$/gm)) succeed(line);
  assert.ok(read("again.html") === read("result.html"));

  write("plain.json", succeed(`infer ${FIVE_FOUR} ${QUICK} --json --out saved.run`));
  assert.equal(succeed("report saved.run"), "Writing saved.html\n");
  assert.equal(JSON.parse(succeed("report plain.json -o other.html --json")).file, "other.html");
  await inspect("other.html", ["Predictions"]);
  await report("predict saved.run examples/medin_schaffer_1978.csv", ["Predictions"]);
}

function badInputIsRefused() {
  const infer = (more) => `{"format": 1, "command": "infer", ${more}}`;
  const cases = [
    [read("saved.run").slice(0, 900), /cut short/],
    [read("plain.json").slice(0, 900), /cut short/],
    ["id,label\n", /bad\.run/],
    ['{"format": 99, "command": "infer"}', /newer Gramarye/],
    [infer(`"rules": ${"[".repeat(1e5)}${"]".repeat(1e5)}`), /bad\.run/],
  ];
  write("bad.html", "kept");
  for (const [text, message] of cases) {
    write("bad.run", text);
    const { status, stderr } = run("report bad.run");
    assert.equal(status, 2, stderr);
    assert.match(stderr, message);
    assert.equal(read("bad.html"), "kept");
  }
  assert.match(run("report saved.run -o saved.run").stderr, /overwrite/);
}

async function usersTextStaysText() {
  const names = [MARKUP, "<!--<script>", "__proto__", `a'+datum["x"]+'&amp;`, "{{result}}\u0001"];
  const rows = Array.from({ length: 8 }, (_, i) => [
    names[i] ?? `<img src=x${i}>`,
    i & 1,
    (i >> 1) & 1,
    i >> 2,
    i % 3,
    i & 1,
    i & 1 ? MARKUP : "constructor",
  ]);
  writeTable("<b>.csv", [["id", ...names, "label"], ...rows]);
  const page = await report(`infer rr_dnf <b>.csv ${QUICK} --two-category --positive ${MARKUP}`, [
    "Feature weights",
  ]);
  const shown = names.map((name) => name.replace("\u0001", "\ufffd"));
  assert.ok(
    shown.every((name) => page.facts.some((fact) => fact.split(", ").includes(name))),
    page.text,
  );
  for (const title of ["Feature weights", "Predictions"]) {
    assert.ok(
      shown.every((name) => page.chart(title).texts.includes(name)),
      title,
    );
    await saveChart(page, title);
  }
  assert.equal(
    await saveChart(page, `Tree of rule 1 for ${MARKUP}`),
    "tree-of-rule-1-for-script-b.svg",
  );
}

async function largeResultsStaySmall() {
  const rows = Array.from({ length: 20000 }, (_, i) => [
    `r${i}`,
    i & 1,
    (i >> 1) & 1,
    i % 5000 === 7 ? "" : i & 1,
  ]);
  writeTable("large.csv", [["id", "a", "b", "label"], ...rows]);
  const result = JSON.parse(succeed(`infer rr_dnf large.csv ${QUICK} --json`));
  result.merged_rules[0].formula = "x.é == 1 and ".repeat(10000);
  write("large.json", JSON.stringify(result));
  succeed("report large.json");
  assert.ok(read("large.html").length < 1.3e6);
  const page = await inspect("large.html", ["Distribution of the predictions"]);
  assert.match(page.chart("Distribution of the predictions").texts.join(), /A sample of/);
  assert.match(page.text, /only [\d,]+ of the 20,000 predictions/);

  const { predictions } = JSON.parse(read("large.html").match(/id="result">(.*)<\/script>/)[1]);
  const share = (label) =>
    predictions.filter((row) => row.observed === label).length / predictions.length;
  assert.ok(Math.abs(share("1") - 0.5) < 0.02);
  assert.deepEqual(
    predictions.filter((row) => row.observed === null).map((row) => row.id),
    ["r7", "r5007", "r10007", "r15007"],
  );
  assert.equal(page.table("P(label = 1)").length, predictions.length);
}

async function oldRunsAreDrawn() {
  const folder = new URL("../../samples/runs/", import.meta.url);
  for (const name of fs.readdirSync(folder)) {
    write("old.run", fs.readFileSync(new URL(name, folder)));
    succeed("report old.run");
    assert.ok((await inspect("old.html", [])).charts.length > 0, name);
  }
}

async function noRuleIsSaidPlainly() {
  const page = await report(
    "infer rr_dnf examples/counting/dials.csv --set b=inf --steps 5 --engine mcmc",
    [],
  );
  assert.match(page.text, /No valid rule was found/);
}

/** The warning is there, and nothing that only a sample of the posterior could support. */
function checkSearch(page) {
  assert.ok(page.result.warnings.some((warning) => /only the best rules/.test(warning)));
  assert.ok(page.result.warnings.every((warning) => page.text.includes(warning)));
  assert.match(page.text, /best rules only/);
  assert.doesNotMatch(page.text, /converge|R-hat|fell below|along each chain|Posterior (probability|mean)/i);
}

async function searchesClaimNoErrors() {
  const lists = "list_functions examples/lists/doubled_evens.csv --threads 1 --budget 0.002";
  const found = await report(`infer ${lists} --out lists.run`, ["Tree of rule 1", "Predictions"]);
  const applied = await report("predict lists.run examples/lists/reversed.csv", ["Predictions"]);
  const binary = await report(`infer ${FIVE_FOUR} ${ROUGH} --engine search`, ["Predictions"]);
  for (const page of [found, applied, binary]) {
    checkSearch(page);
    assert.doesNotMatch(page.text, /±/);
    assert.match(page.chart("Predictions").texts.join(), /No error bars/);
    const guides = page === binary ? 1 : 0;
    assert.equal(page.chart("Predictions").marks, page.result.predictions.length + guides);
  }

  const curve = await report(`curve ${lists}`, ["Each trial, predicted from the earlier ones"]);
  checkSearch(curve);
  const trials = curve.result.trials.flatMap(({ predictions }) => predictions);
  assert.ok(trials.some(({ values }) => values.length > 1));
  for (const [page, rows] of [
    [found, found.result.predictions],
    [applied, applied.result.predictions],
    [curve, trials],
  ]) {
    for (const { id, input, observed, predicted, probability, values } of rows) {
      const start = `${id}${input ?? ""}${observed ?? ""}${predicted}${probability.toFixed(3)}`;
      const row = page.rows.find((text) => text.includes(start));
      assert.ok(row && values.every(({ value }) => row.includes(value)), start);
    }
  }
}

async function valuesMayBeAbsentOrMarkup() {
  write("words.gram", "likelihood exact_value; input w = text_list(x.w); S -> [w[0]] | [w[1]];");
  writeTable("words.csv", [
    ["w", "label"],
    ["[a,a]", "[a]"],
    [`[${MARKUP},b]`, ""],
    ["[]", ""],
  ]);
  const page = await report("infer words.gram words.csv --threads 1", ["Predictions"]);
  assert.ok(page.rows.some((row) => row.includes(`["${MARKUP}"]`) && row.includes('["b"]')));
  assert.ok(page.rows.some((row) => row.startsWith("3[]none")));
  assert.doesNotMatch(page.text, /search/);
}

async function leavesAreListed() {
  const rows = Array.from({ length: 40 }, (_, i) => (i % 4 ? ["plain", "no"] : [MARKUP, "yes"]));
  writeTable("leaves.csv", [["kind", "label"], ...rows]);
  const page = await report(
    "infer rule_list leaves.csv --threads 1 --budget 0.1 --test leaves.csv",
    ["The lines of the best rule", "The rows that each line takes", "Predictions"],
  );
  for (const { condition, low, high } of page.result.leaves) {
    const interval = `${low.toFixed(3)} to ${high.toFixed(3)}`;
    assert.ok(page.rows.some((row) => row.includes(condition ?? "else") && row.endsWith(interval)));
  }
  const counts = page.result.leaves.flatMap(({ classes }) =>
    [1, 0].map((i) => ({ high: classes[i].rows })),
  );
  await checkMarks(page, "The rows that each line takes", "rect", counts, 0.1);
  assert.ok(page.text.includes(page.result.trust));
  assert.match(page.text, /AUC 1\.000/);
  assert.ok(page.rows.includes("no300") && page.rows.includes("yes010"), page.rows.join("\n"));
}

const ANIMALS = "examples/many_classes/animals.csv";
const KINDS = [
  [
    `infer examples/many_classes/decision_list.gram ${ANIMALS} ${QUICK} --engine smc`,
    ["Predictions"],
  ],
  [`infer rule_list ${ANIMALS} ${QUICK}`, ["The lines of the best rule"]],
  [`infer rule_list examples/regression/points.csv ${QUICK}`, ["The lines of the best rule"]],
  [`infer rr_dnf ${ANIMALS} ${QUICK} --folds 2`, ["Predictions", "Tree of rule 1 for fish"]],
  [`curve ${FIVE_FOUR} --whole --sweep b=1,2 ${ROUGH}`, ["Error against b"]],
  [`curve regression examples/regression/points.csv --threads 1 --budget 0.002`, ["Predictions"]],
  [`reproduce fig4 ${ROUGH}`, ["Complexity", "Feature weights"]],
];

test("reports", async (t) => {
  try {
    await t.test("infer shows its result", inferShowsItsResult);
    await t.test("saved runs give the same page", () => inChromiumAlone(savedRunsGiveTheSamePage));
    await t.test("bad input is refused, and the old page kept", badInputIsRefused);
    await t.test("users' text stays text", usersTextStaysText);
    await t.test("large results stay small", () => inChromiumAlone(largeResultsStaySmall));
    await t.test("runs that an earlier version saved are drawn", () =>
      inChromiumAlone(oldRunsAreDrawn),
    );
    await t.test("a run that finds no rule says so", noRuleIsSaidPlainly);
    await t.test("searches show their values, and claim no errors", () =>
      inChromiumAlone(searchesClaimNoErrors),
    );
    await t.test("values may be absent, or look like markup", valuesMayBeAbsentOrMarkup);
    await t.test("a list of rules has a line for each leaf", leavesAreListed);
    for (const [name, check] of [...READING_CASES, ...STUDY_CASES]) await t.test(name, check);
    for (const [line, titles] of KINDS)
      await t.test(line, () => inChromiumAlone(() => report(line, titles)));
  } finally {
    await closeBrowsers();
    clearDesk();
  }
});

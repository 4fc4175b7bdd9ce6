// Each kind of report, written by the program and opened in a browser.
// Usage: node report_test.mjs GRAMARYE CHROMIUM
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import {
  browser,
  clearDesk,
  inspect,
  read,
  report,
  run,
  saveChart,
  succeed,
  write,
  writeTable,
} from "./desk.mjs";

const MARKUP = "</script><b>";
const QUICK = "--threads 1 --steps 500 --top 2";
const ROUGH = "--threads 1 --budget 0.01";
const FIVE_FOUR = "rr_dnf examples/medin_schaffer_1978.csv";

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
    merged_rules: [best],
    predictions,
    warnings,
  } = page.result;
  assert.ok(page.rows.some((row) => row.startsWith(best.probability.toFixed(3) + best.formula)));
  assert.ok(page.chart("Tree of rule 1").texts.includes("D →"));
  assert.ok(warnings.length > 0 && warnings.every((warning) => page.text.includes(warning)));
  assert.match(page.text, /18446744073709551615/);

  // The bars' heights on the screen, against the plot's, are the probabilities.
  const drawn = await browser.evaluate(
    (index) => {
      const figure = document.querySelectorAll("figure")[index];
      const boxes = (selector) =>
        [...figure.querySelectorAll(selector)]
          .map((each) => each.getBoundingClientRect())
          .sort((a, b) => a.x - b.x);
      const unit = Math.max(...boxes(".role-axis-domain line").map((box) => box.height));
      const heights = (kind) =>
        boxes(`.role-mark.mark-${kind} > *`)
          .filter((box) => box.width < 50)
          .map((box) => box.height / unit);
      return { bars: heights("rect"), errors: heights("rule") };
    },
    page.charts.indexOf(page.chart("Predictions")),
  );
  predictions.forEach(({ probability, mcse }, i) => {
    assert.ok(Math.abs(drawn.bars[i] - probability) < 0.001);
    const span = Math.min(1, probability + 2 * mcse) - Math.max(0, probability - 2 * mcse);
    assert.ok(Math.abs(drawn.errors[i] - span) < 0.001);
  });
  assert.equal(await saveChart(page, "Predictions"), "predictions.svg");
  // The page's policy refuses every connection, even one that would stay inside the browser.
  await assert.rejects(
    browser.evaluate(() => fetch("data:,")),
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
  const listed = await browser.evaluate(() => {
    const more = document.querySelector(".figures .table button");
    const holder = more.parentElement;
    more.click();
    return holder.querySelectorAll("tbody tr").length;
  });
  assert.equal(listed, predictions.length);
}

async function studiesAreDrawn() {
  const trials = succeed(
    `simulate ${FIVE_FOUR} --learners 4 --choice sampling --set eta=0.1 ${ROUGH}`,
  );
  write("trials.csv", trials.replace(/^1,/gm, `${MARKUP},`));

  const apart = await report(
    `fit rr_dnf trials.csv --by learner --choice sampling --permutations 9 ${ROUGH}`,
    [
      "Log likelihood against response noise",
      "Fitted eta",
      "Calibration",
      "Forms of the likeliest rules",
    ],
  );
  assert.equal(
    apart.chart("Log likelihood against response noise").marks,
    4 + 1,
    "four learners, and chance",
  );
  assert.ok(apart.rows.some((row) => row.startsWith(MARKUP)));
  assert.match(apart.text, /the best of 9 shuffles/);

  const together = await report(
    `fit rr_dnf trials.csv --concept learner --free weights --folds 2 --curve learner,id --out fit.run ${ROUGH}`,
    [
      "Model against people",
      "Model against people, held out",
      "Fitted weights of the productions",
      "Generalisation patterns",
      "Learning curves of people",
      "Learning curves of the model",
    ],
  );
  const { r2, held_out: held } = together.result.total;
  assert.match(
    together.chart("Model against people").texts.join(),
    RegExp(`R² = ${r2.toFixed(3)}`),
  );
  assert.match(
    together.chart("Model against people, held out").texts.join(),
    RegExp(`R² = ${held.r2.toFixed(3)}`),
  );
  write("new.csv", trials.replace(/,[^,\n]*$/gm, ""));
  await report("predict fit.run new.csv", ["Distribution of the predictions"]);

  const population = await report(
    `fit rr_dnf trials.csv --by learner --between learner --hierarchical --curve id ${ROUGH}`,
    ["Median of b", "Median of eta", "Learning curve"],
  );
  assert.ok(population.rows.some((row) => row.includes(`${MARKUP} less`)));
  assert.match(population.text, /Largest R-hat/);

  const compared = await report(
    `compare rr_dnf rr_rulex trials.csv --by learner --folds 2 ${ROUGH}`,
    [
      "Evidence",
      "Held-out fit, against the best model",
      "Held-out R²",
      "Groups that each model fits best",
    ],
  );
  assert.ok(
    ["rr_rulex", "exemplar"].every((name) => compared.chart("Held-out R²").texts.includes(name)),
  );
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
  assert.doesNotMatch(page.text, /converge|R-hat|along each chain|Posterior (probability|mean)/i);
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
    for (const { id, observed, predicted, probability, values } of rows) {
      const start = `${id}${observed ?? ""}${predicted}${probability.toFixed(3)}`;
      const row = page.rows.find((text) => text.includes(start));
      assert.ok(row && values.every(({ value }) => row.includes(value)), start);
    }
  }
}

async function valuesMayBeAbsentOrMarkup() {
  write("words.gram", "likelihood exact_value; input w = text_list(x.w); S -> [w[0]] | [w[1]];");
  writeTable("words.csv", [["w", "label"], ["[a,a]", "[a]"], [`[${MARKUP},b]`, ""], ["[]", ""]]);
  const page = await report("infer words.gram words.csv --threads 1", ["Predictions"]);
  assert.ok(page.rows.some((row) => row.includes(`["${MARKUP}"]`) && row.includes('["b"]')));
  assert.ok(page.rows.some((row) => row.startsWith("3none")));
  assert.doesNotMatch(page.text, /search/);
}

async function leavesAreListed() {
  const rows = Array.from({ length: 40 }, (_, i) => (i % 4 ? ["plain", "no"] : [MARKUP, "yes"]));
  writeTable("leaves.csv", [["kind", "label"], ...rows]);
  const page = await report("infer rule_list leaves.csv --threads 1 --budget 0.1 --test leaves.csv", [
    "The lines of the best rule",
    "Predictions",
  ]);
  for (const { condition, low, high } of page.result.leaves) {
    const interval = `${low.toFixed(3)} to ${high.toFixed(3)}`;
    assert.ok(page.rows.some((row) => row.includes(condition ?? "else") && row.endsWith(interval)));
  }
  assert.ok(page.text.includes(page.result.trust));
  assert.match(page.text, /AUC 1\.000/);
  assert.ok(page.rows.includes("no300") && page.rows.includes("yes010"), page.rows.join("\n"));
}

const ANIMALS = "examples/many_classes/animals.csv";
const KINDS = [
  ["infer number_game examples/number_game/one_example.csv --top 2", ["Predictions", "Tree of rule 1"]],
  [`infer regression examples/regression/points.csv ${QUICK}`, ["Predicted against observed"]],
  [
    `infer examples/many_classes/decision_list.gram ${ANIMALS} ${QUICK} --engine smc`,
    ["Predictions"],
  ],
  [`infer rule_list ${ANIMALS} ${QUICK}`, ["The lines of the best rule"]],
  [`infer rule_list examples/regression/points.csv ${QUICK}`, ["The lines of the best rule"]],
  [`infer rr_dnf ${ANIMALS} ${QUICK} --folds 2`, ["Predictions", "Tree of rule 1 for fish"]],
  [`curve ${FIVE_FOUR} --blocks 3 --sweep b=1,2 ${ROUGH}`, ["Learning curves"]],
  [`curve ${FIVE_FOUR} --whole --sweep b=1,2 ${ROUGH}`, ["Error against b"]],
  [`reproduce fig4 ${ROUGH}`, ["Complexity", "Feature weights"]],
  [
    `curve ${FIVE_FOUR} ${ROUGH}`,
    ["Each trial, predicted from the earlier ones", "Evidence of the trials so far"],
  ],
];

test("reports", async (t) => {
  try {
    await t.test("infer shows its result", inferShowsItsResult);
    await t.test("saved runs give the same page", savedRunsGiveTheSamePage);
    await t.test("bad input is refused, and the old page kept", badInputIsRefused);
    await t.test("users' text stays text", usersTextStaysText);
    await t.test("large results stay small", largeResultsStaySmall);
    await t.test("fits and comparisons are drawn", studiesAreDrawn);
    await t.test("a run that finds no rule says so", noRuleIsSaidPlainly);
    await t.test("searches show their values, and claim no errors", searchesClaimNoErrors);
    await t.test("values may be absent, or look like markup", valuesMayBeAbsentOrMarkup);
    await t.test("a list of rules has a line for each leaf", leavesAreListed);
    for (const [line, titles] of KINDS) await t.test(line, () => report(line, titles));
  } finally {
    await clearDesk();
  }
});

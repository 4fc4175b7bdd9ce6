// Whether a reader can make out what a page says: its digits, axes, labels and tables.
import assert from "node:assert/strict";

import {
  DESKTOP,
  PHONE,
  checkMarks,
  checkPrinted,
  inChromiumAlone,
  inEach,
  inspect,
  report,
  resize,
  saveChart,
} from "./browsers.mjs";
import {
  FIVE_FOUR,
  QUICK,
  ROUGH,
  checkNumbers,
  read,
  succeed,
  write,
  writeTable,
} from "./desk.mjs";
import { describePage } from "./in_page.mjs";
import { until } from "./waiting.mjs";

async function closeNumbersAreToldApart() {
  const rows = [5, 2, 8, 1, 3, 7, 4, 6].map((t) => [t, `1000.${t}`]);
  writeTable("close.csv", [["t", "label"], ...rows]);
  const result = JSON.parse(succeed(`infer regression close.csv ${QUICK} --json --out close.run`));
  const applied = JSON.parse(succeed("predict close.run close.csv --json"));
  for (const { input_column: column, predictions } of [result, applied]) {
    assert.equal(column, "t");
    assert.deepEqual(
      predictions.map(({ input }) => input),
      rows.map(([t]) => t),
    );
  }
  // So short a run finds no good rule, so these stand in for one's predictions.
  for (const row of result.predictions)
    Object.assign(row, { mean: row.observed + 0.01234, mcse: 0.0021 });
  result.predictions[1].mcse = 0;
  write("close.json", JSON.stringify(result));
  succeed("report close.json");
  const page = await inspect("close.html", ["Predictions", "Predicted against observed"]);
  const table = page.table("Posterior mean");
  assert.deepEqual(
    table.map((row) => row.Label),
    rows.map(([, label]) => label),
  );
  assert.deepEqual(
    table.slice(0, 2).map((row) => row["Posterior mean"]),
    ["1000.5123 ± 0.0021", "1000.2123"],
  );
  assert.deepEqual(page.chart("Predictions").axisTitles, ["t", "label"]);
  const dots = rows.map(([x, label]) => ({ x, y: Number(label) })).sort((a, b) => a.x - b.x);
  await checkMarks(page, "Predictions", "symbol", dots, 0.01);
}

function severalColumnsGiveNoInput() {
  const { input_column: column, predictions } = JSON.parse(
    succeed(`infer ${FIVE_FOUR} ${QUICK} --json`),
  );
  assert.equal(column, null);
  assert.ok(predictions.every((row) => !("input" in row)));

  write("two.gram", "likelihood gaussian(sd = 0.1); S -> x.a | x.b | x.a + x.b;");
  const inputFor = (label) => {
    const rows = [
      [1.5, 7.5],
      [2.5, 3.5],
      [4.5, 9.5],
    ].map(([a, b]) => [a, b, label(a, b)]);
    writeTable("two.csv", [["a", "b", "label"], ...rows]);
    return JSON.parse(succeed("infer two.gram two.csv --threads 1 --json")).input_column;
  };
  assert.deepEqual([inputFor((_, b) => b), inputFor((a, b) => a + b)], ["b", null]);
}

async function barsStandAtTheirNumbers() {
  const examples = [16, 8, 2, 64];
  const others = Array.from({ length: 100 }, (_, i) => i + 1).filter((n) => !examples.includes(n));
  writeTable("game.csv", [
    ["n", "label"],
    ...examples.map((n) => [n, 1]),
    ...others.map((n) => [n, ""]),
  ]);
  const page = await report("infer number_game game.csv --top 2", [
    "Predictions",
    "Tree of rule 1",
  ]);
  const numbers = [...examples, ...others];
  const bars = page.result.predictions.map(({ probability }, i) => ({
    x: numbers[i],
    high: probability,
  }));
  await checkMarks(
    page,
    "Predictions",
    "rect",
    bars.sort((a, b) => a.x - b.x),
    0.003,
  );
  assert.equal(page.chart("Predictions").axisTitles[0], "n");
  assert.match(page.chart("Predictions").subtitle, /Exact/);
  assert.doesNotMatch(page.text, /Error bars|±|Its error is/);

  await inEach(async (browser) => {
    const cues = () =>
      browser.evaluate(() =>
        [...document.querySelectorAll(".cue")].map((cue) => cue.innerText).join(),
      );
    await until(
      async () => /100 rows: scroll down/.test(await cues()) && !/sideways/.test(await cues()),
    );
    await resize(browser, PHONE);
    await until(async () => /scroll sideways/.test(await cues()));
    await resize(browser, DESKTOP);

    const sorted = async () => {
      await browser.evaluate(() =>
        [...document.querySelectorAll("th button")]
          .find((each) => each.textContent === "n")
          .click(),
      );
      const { tables } = await browser.evaluate(describePage);
      return tables.find(([row]) => "n" in row).map(({ n }) => Number(n));
    };
    const ascending = [...numbers].sort((a, b) => a - b);
    assert.deepEqual(await sorted(), ascending);
    assert.deepEqual(await sorted(), ascending.reverse());
    assert.deepEqual(await sorted(), numbers);

    const focused = await browser.evaluate(() => {
      document.querySelectorAll("nav button")[1].click();
      return document.activeElement.textContent;
    });
    assert.equal(focused, "Predictions");
  });
}

async function longLabelsStayApart() {
  const table = read("examples/medin_schaffer_1978.csv");
  write("ids.csv", table.replace(/^([ABT]\d),/gm, "stimuli/experiment1/creature_$1.png,"));
  const result = JSON.parse(succeed(`infer rr_dnf ids.csv ${ROUGH} --top 4 --json`));
  // These differ only deep inside, and are too long to be written whole.
  const filler = "x.f1 == 0 and x.f2 == 1 or ".repeat(20);
  result.shown_rules.forEach(
    (rule, i) => (rule.formula = `${filler}x.mark${i} == 1 or ${filler}true`),
  );
  write("ids.json", JSON.stringify(result));
  succeed("report ids.json");
  const page = await inspect("ids.html", ["Most probable rules", "Predictions"]);
  assert.deepEqual(
    page.chart("Predictions").axes[1],
    result.predictions.map(({ id }) => id),
  );
  page
    .chart("Most probable rules")
    .axes[1].forEach((label, i) => assert.match(label, RegExp(`….*mark${i}.*…`)));
  await saveChart(page, "Most probable rules");

  const animals = "examples/many_classes/decision_list.gram examples/many_classes/animals.csv";
  const classes = await report(`infer ${animals} ${ROUGH} --top 4`, ["Predictions"]);
  const scenes = await report(
    `infer first_order examples/first_order/scenes.csv --context scene ${ROUGH} --top 4`,
    ["Predictions"],
  );
  for (const {
    chart,
    result: { shown_rules: rules },
  } of [classes, scenes])
    assert.deepEqual(
      chart("Most probable rules").axes[1],
      rules.map(({ formula }) => formula),
    );
  await saveChart(scenes, "Tree of rule 1");
}

async function trialsAreFollowed() {
  const titles = ["Each trial, predicted from the earlier ones", "Evidence of the trials so far"];
  const page = await report(`curve ${FIVE_FOUR} ${ROUGH}`, titles);
  const evidence = page.result.trials.map(({ trial, log_evidence: { value } }) => ({
    x: trial,
    y: value,
  }));
  await checkMarks(page, titles[1], "symbol", evidence, 0.02);
}

async function sweepsSayWhatTheyLeaveOut() {
  const few = await report(`curve ${FIVE_FOUR} --blocks 2 --sweep b=1..14 ${ROUGH}`, [
    "Learning curves",
  ]);
  assert.equal(few.chart("Learning curves").legend.length, 14);
  assert.ok(few.facts.includes("outlier (b = swept)"));
  const points = few.result.curves.flatMap((curve) => curve.points);
  few.table("Error rate").forEach((row, i) => {
    checkNumbers(row["Error rate"], points[i].error, ...(points[i].mcse ? [points[i].mcse] : []));
  });

  const types = "examples/goodman_2008/table5.csv --where type=I --where type=IV --concept type";
  const many = await report(`curve rr_dnf ${types} --blocks 2 --sweep b=1..17 ${ROUGH}`, [
    "Learning curves, b = 1",
    "Learning curves, b = 17",
  ]);
  assert.equal(many.charts.length, 16);
  assert.ok(many.charts.every(({ subtitle }) => subtitle.includes("16 of 17 charts")));
}

async function programsShowTheirInputs() {
  const words = "examples/number_words/heard.csv --test examples/number_words/sizes.csv";
  const page = await report(`infer number_words ${words} --threads 1 --budget 0.005`, [
    "Answers by size",
  ]);
  const { predictions } = page.result;
  assert.deepEqual(page.chart("Answers by size").legend, [
    ...new Set(predictions.map((row) => row.predicted)),
  ]);
  assert.deepEqual(
    page.chart("Predictions").axes[1],
    predictions.map(({ predicted }, i) => `${i + 1} → ${predicted}`),
  );
}

async function languagesShowTheirOutputs() {
  write(
    "coin.gram",
    `likelihood exact_value(noise = 0.01, values = 9);
     S -> if flip(0.75) then "" else concat("a", recurse(n)) | "a"; input n = 0;`,
  );
  write("coin.csv", 'label,n\n"",6\na,3\nb,1\n');
  const title = "Outputs of the best rule";
  const page = await report("infer coin.gram coin.csv --repeats n --threads 1", [title]);
  const { outputs, best_program: best } = page.result;
  assert.deepEqual(page.chart(title).axes[1].slice(0, 3), ['""', "a", "aa"]);
  page.table("Output").forEach((row, i) => {
    const ratio = row.Probability.replace("−", "-") / (0.75 * 0.25 ** i);
    assert.ok(Math.abs(ratio - 1) < 0.05, row.Probability);
    assert.equal(row.Examples, String([6, 3][i] ?? 0));
  });
  assert.equal(page.table("Output").length, outputs.length);
  assert.match(page.text, /9 of the 10 examples/);
  assert.ok(best.cut_off > 0 && /cut off runs with probability \d/.test(page.text));
  await saveChart(page, title);
}

async function lexiconsShowEachWord() {
  const title = "The best meaning of each word";
  const page = await report(
    "infer kinship examples/kinship/heard.csv --relations examples/kinship/family.csv " +
      "--threads 1 --budget 0.005",
    [title, "How well the labels are predicted"],
  );
  const { words } = page.result;
  assert.equal(page.chart(title).axes[1].length, words.length);
  for (const { word, meanings } of words) {
    const row = page.table("Meaning").find((each) => each.Word === word);
    assert.equal(row.Meaning, meanings[0].formula);
    checkNumbers(row.Probability, meanings[0].probability);
  }
  const heard = read("examples/kinship/heard.csv").trim().split("\n").slice(1);
  assert.deepEqual(
    page.table("speaker, word").map((row) => `${row["speaker, word"]}, ${row.Label}`),
    heard.map((line) => line.replaceAll(",", ", ")),
  );
  await checkPrinted(page);
}

async function smallErrorsAndSpacesShow() {
  write("level.gram", "likelihood gaussian(sd = 0.00001); S -> 0.0001;");
  write("level.csv", "label\n0.00012\n0.00008\n");
  const curve = await report("curve level.gram level.csv --blocks 2", ["Learning curves"]);
  assert.equal(curve.table("Mean absolute error")[0]["Mean absolute error"], "0.00002");
  assert.match(succeed("curve level.gram level.csv --blocks 2"), /2e-05/);

  write("gaps.gram", 'likelihood prefix_noise; S -> sample(["a b", "a  b"]);');
  write("gaps.csv", "label\na b\n");
  const gaps = await report("infer gaps.gram gaps.csv", ["Outputs of the best rule"]);
  assert.deepEqual(gaps.chart("Outputs of the best rule").axes[1], ["a b", "a␣␣b"]);
}

/** CIE L*, from 0 for black to 100 for white. */
function lightness(colour) {
  const [red, green, blue] = [1, 3, 5].map(
    (at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2,
  );
  return 116 * Math.cbrt(0.2126 * red + 0.7152 * green + 0.0722 * blue) - 16;
}

async function thePaperSurvivesGrey() {
  const title = "Probability of A at b = 1";
  const page = await report(`reproduce table3 ${ROUGH}`, [title]);
  const greys = page
    .chart(title)
    .fills.map(lightness)
    .sort((a, b) => a - b);
  assert.equal(greys.length, 4);
  assert.ok(
    greys.slice(1).every((grey, i) => grey - greys[i] > 12),
    `${greys}`,
  );
  assert.match(page.text, /Paper's estimator\s+The model.*\s+True posterior\s+The same model/);
  await saveChart(page, title);
}

export const READING_CASES = [
  ["close numbers are told apart, and drawn against their input", closeNumbersAreToldApart],
  ["there is an input only if rules read one column", severalColumnsGiveNoInput],
  ["the number game's bars stand at their numbers, and its table sorts", barsStandAtTheirNumbers],
  ["long labels stay apart", longLabelsStayApart],
  ["a curve's evidence is drawn trial by trial", trialsAreFollowed],
  ["sweeps say what they leave out", () => inChromiumAlone(sweepsSayWhatTheyLeaveOut)],
  ["programs show their inputs", () => inChromiumAlone(programsShowTheirInputs)],
  ["a language shows its outputs", () => inChromiumAlone(languagesShowTheirOutputs)],
  ["a lexicon shows each word", () => inChromiumAlone(lexiconsShowEachWord)],
  ["small errors and runs of spaces show", () => inChromiumAlone(smallErrorsAndSpacesShow)],
  ["the paper's series differ in grey", thePaperSurvivesGrey],
];

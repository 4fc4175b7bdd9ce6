// The reports of `fit` and `compare`, on the trials of simulated learners.
import assert from "node:assert/strict";

import { checkMarks, checkPrinted, inChromiumAlone, inspect, report } from "./browsers.mjs";
import { FIVE_FOUR, MARKUP, ROUGH, checkNumbers, succeed, write } from "./desk.mjs";

/** The first learner's name looks like markup. */
function simulate(learners) {
  const trials = succeed(
    `simulate ${FIVE_FOUR} --learners ${learners} --choice sampling --set eta=0.1 ${ROUGH}`,
  );
  write("trials.csv", trials.replace(/^1,/gm, `${MARKUP},`));
  return trials;
}

async function eachPersonIsFitted() {
  simulate(30);
  const noise = "Log likelihood against response noise";
  const page = await report(
    `fit rr_dnf trials.csv --by learner --choice sampling --permutations 9 --hold-out 0.25 ${ROUGH}`,
    [noise, "Fitted eta", "Calibration", "Forms of the likeliest rules"],
  );
  const { fits, permutation } = page.result;
  assert.equal(page.chart(noise).marks, 30 + 1, "thirty learners, and chance");
  const rows = page.table("BIC");
  assert.deepEqual(
    rows.map((row) => row.Learner),
    fits.map(({ group }) => group),
  );
  fits.forEach(({ parameters: [b], bic, log_likelihood: fitted, held_out: held }, i) => {
    checkNumbers(rows[i]["b (95% interval)"], b.value, b.low, b.high);
    checkNumbers(rows[i].BIC, bic);
    checkNumbers(rows[i]["Log likelihood"], fitted);
    checkNumbers(rows[i]["Held-out log likelihood"], held.log_likelihood);
  });
  const test = page.facts.find((fact) => fact.includes("can differ from the fit's own"));
  checkNumbers(test, permutation.p, permutation.log_likelihood, 9, permutation.best_permuted);
  assert.ok(page.facts.includes("outlier (b = fitted)"));
  await checkPrinted(page);

  // One share among single answers does not make them worth a scatter plot.
  Object.assign(page.result.cells[0], { observed: 0.5, responses: 2 });
  write("stripes.json", JSON.stringify(page.result));
  succeed("report stripes.json");
  await inChromiumAlone(async () => {
    assert.ok(!(await inspect("stripes.html", ["Calibration"])).chart("Model against people"));
  });
}

async function everyoneIsFitted() {
  const trials = simulate(4);
  const weights = "Fitted weights of the productions";
  const page = await report(
    `fit rr_dnf trials.csv --concept learner --free weights --folds 2 --curve id --out fit.run ${ROUGH}`,
    [
      "Model against people",
      "Model against people, held out",
      weights,
      "Generalisation patterns",
      "Learning curves",
    ],
  );
  const {
    total,
    curves,
    fits: [{ parameters }],
  } = page.result;
  checkNumbers(page.chart("Model against people").subtitle, total.r2, total.rmsd);
  checkNumbers(
    page.chart("Model against people, held out").subtitle,
    total.held_out.r2,
    total.held_out.rmsd,
  );
  checkNumbers(
    page.facts.find((fact) => fact.startsWith("outlier")),
    parameters[0].value,
  );
  assert.match(page.text, /The held-out one is of 64 responses/);
  const ticks = page.chart(weights).axes[0].map(Number);
  assert.ok(ticks[0] < 1 && ticks.at(-1) > 1, `${ticks}`);

  assert.deepEqual(page.chart("Learning curves").legend, ["people", "model"]);
  const people = curves.points.map(({ observed }, x) => ({ x, y: observed }));
  await checkMarks(page, "Learning curves", "symbol", people, 0.005);
  const bars = curves.points
    .map(({ observed, responses }) => [
      observed,
      2 * Math.sqrt((observed * (1 - observed)) / responses),
    ])
    .flatMap(([share, reach]) =>
      reach > 0 ? [{ low: Math.max(0, share - reach), high: Math.min(1, share + reach) }] : [],
    );
  assert.ok(bars.length > 0);
  await checkMarks(page, "Learning curves", "rule", bars, 0.005);

  write("new.csv", trials.replace(/,[^,\n]*$/gm, ""));
  await report("predict fit.run new.csv", ["Distribution of the predictions"]);
}

async function populationsAreDrawn() {
  simulate(4);
  const page = await report(
    `fit rr_dnf trials.csv --by learner --between learner --hierarchical --curve learner,id ${ROUGH}`,
    [
      "Median of b",
      "Median of eta",
      "Contrasts of b",
      "Each person's b",
      `Learning curves, learner ${MARKUP}`,
    ],
  );
  const { population, contrasts, fits } = page.result;
  page.table("Median (95% interval)").forEach((row, i) => {
    checkNumbers(
      row["Median (95% interval)"],
      population[i].median,
      population[i].low,
      population[i].high,
    );
  });
  page.table("Contrast").forEach((row, i) => {
    assert.equal(row.Contrast, contrasts[i].groups.join(" less "));
    checkNumbers(
      row["Difference (95% interval)"],
      contrasts[i].difference,
      contrasts[i].low,
      contrasts[i].high,
    );
  });
  const intervals = fits.map(({ parameters: [{ low, high }] }) => ({ low, high }));
  await checkMarks(
    page,
    "Each person's b",
    "rule",
    intervals,
    Math.max(...intervals.map(({ high }) => high)) / 200,
  );
  assert.match(page.text, /Largest R-hat/);
}

async function modelsAreCompared() {
  simulate(4);
  const page = await report(`compare rr_dnf rr_rulex trials.csv --by learner --folds 2 ${ROUGH}`, [
    "Evidence",
    "Held-out fit, against the best model",
    "Held-out R²",
    "How many each model fits best",
  ]);
  const { models, groups } = page.result;
  const ranked = [...models].sort((a, b) => b.held_out.difference - a.held_out.difference);
  const [best, ...others] = page.table("Difference from the best");
  assert.equal(best["Difference from the best"], "best");
  others.forEach((row, i) => {
    const { name, held_out: held } = ranked[i + 1];
    assert.ok(name.includes(row.Model));
    checkNumbers(row["Difference from the best"], held.difference, held.difference_se);
  });
  const { difference, difference_se: error } = ranked[1].held_out;
  checkNumbers(page.tiles.at(-1).split(": ").at(-1), -difference, error);
  assert.match(page.text, /Held-out log likelihood by learner/);
  page
    .table("Best model")
    .forEach((row, i) => checkNumbers(row.rr_dnf, groups[i].log_likelihoods[0]));

  // More models than any page is wide enough for.
  page.result.models = Array.from({ length: 20 }, (_, i) => ({
    ...ranked.at(-1),
    name: `rival_number_${i}`,
  }));
  groups.forEach(
    (group, i) => (group.log_likelihoods = page.result.models.map((_, k) => -1000 * (i + 1) - k)),
  );
  write("wide.json", JSON.stringify(page.result));
  succeed("report wide.json");
  await checkPrinted(await inspect("wide.html", []));
}

export const STUDY_CASES = [
  ["a fit of each of 30 people agrees with its result, and prints whole", eachPersonIsFitted],
  ["a fit of everyone sets the model beside people", everyoneIsFitted],
  ["a population is drawn with its people", populationsAreDrawn],
  ["a comparison gives its margins, and prints however wide it is", modelsAreCompared],
];

// The report of `fit`: its sections in order, its notes and its checks.
import { unitAxis } from "./axes.js";
import { chart } from "./chart.js";
import { facts, folded, note, section } from "./dom.js";
import { figures } from "./figure.js";
import {
  agreementText,
  brief,
  capitalised,
  count,
  fixed,
  groupName,
  groupTitle,
  sampleText,
} from "./format.js";
import { histogram, known } from "./lists.js";
import { parameterSection, weightSection } from "./parameters.js";
import { patternSection } from "./patterns.js";
import { fittedCurves, peopleSection } from "./people.js";
import { populationSection } from "./population.js";
import { table } from "./table.js";
import { usedRules } from "./used_rules.js";

/** The effective sample size that a result gives an exact sum. */
const EXACT_SAMPLE_SIZE = 1e9;

/**
 * What was held out, and the choices and limits that the job noted.
 * @param {Study} result @returns {HTMLElement | null}
 */
export function notesSection(result) {
  const { notes = [], folds = [] } = result;
  if (notes.length + folds.length === 0) return null;
  return section(
    "Notes",
    ...notes.map((text) => note(`${capitalised(text)}.`)),
    folds.length > 0 &&
      folded(
        "What was held out",
        table(folds, [
          { title: groupTitle(result), cell: (fold) => fold.group },
          { title: "Fold", number: true, cell: (fold) => count(fold.fold) },
          { title: "Held out by", cell: (fold) => fold.unit },
          { title: "Units", number: true, cell: (fold) => count(fold.units) },
          { title: "Responses", number: true, cell: (fold) => count(fold.responses) },
        ]),
      ),
  );
}

/** @param {Fit[]} fits @returns {string} */
function reweightingText(fits) {
  const least = Math.min(...known(fits.map((fit) => fit.ess?.least)));
  if (least === Infinity) return "";
  if (least >= EXACT_SAMPLE_SIZE) return "Unlimited, as the prior was summed exactly.";
  const median = fits.length === 1 ? `; the median is ${count(fits[0].ess?.median)}` : "";
  return `At least ${count(least)} after reweighting to the fitted parameters${median}.`;
}

/** @param {FitResult} result @returns {HTMLElement | null} */
function fitChecks({ fits, permutation: test }) {
  const rules = reweightingText(fits);
  if (!rules && !test) return null;
  return section(
    "Checks",
    facts([
      ["Effective number of sampled rules", rules],
      [
        "Permutation test",
        test &&
          `p = ${brief(test.p)}. The responses have log likelihood ` +
            `${fixed(test.log_likelihood, 1)}; the best of ${count(test.permutations)} shuffles ` +
            `of them has ${fixed(test.best_permuted, 1)}. Both are the best over a fixed grid of ` +
            "parameters, under probability matching, so the first can differ from the fit's own.",
      ],
    ]),
  );
}

/**
 * A saved fit that was applied to a new table also predicts its rows.
 * @param {FitResult} result @returns {HTMLElement | null}
 */
function rowPredictions(result) {
  const rows = result.predictions;
  if (!rows?.length) return null;
  const points = histogram(known(rows.map((row) => row.probability)), 0, 1, 10);
  return section(
    "Predictions",
    figures(
      chart({
        title: "Distribution of the predictions",
        subtitle: sampleText(result, "predictions"),
        x: unitAxis(
          `Probability of ${rows[0].predicted ? "the likeliest" : "a positive"} response`,
        ),
        y: { title: "Rows", whole: true },
        step: 0.1,
        series: [{ name: "", mark: "bars", points }],
      }),
      table(rows, [
        { title: "Concept", cell: (row) => row.concept },
        { title: "Row", cell: (row) => row.id },
        { title: "Likeliest response", cell: (row) => row.predicted },
        { title: "Probability", number: true, cell: (row) => fixed(row.probability) },
        {
          title: "Effective sample size",
          number: true,
          cell: ({ ess }) => Number(ess) < EXACT_SAMPLE_SIZE && count(ess),
        },
      ]),
    ),
  );
}

/** @param {FitResult} result @returns {Layout} */
export function fitReport(result) {
  const { fits, total } = result;
  return {
    title: result.predictions ? "A fitted model, applied" : "A model fitted to people's responses",
    headlines: [
      [
        `Fits, one for each ${groupName(result)}`,
        fits.length > 1 && count(result.abridged.fits?.total ?? fits.length),
      ],
      ["Responses", count(total?.responses)],
      ["Log likelihood", fixed(total?.log_likelihood, 1)],
      ["Fit", agreementText(total)],
      ["Held-out log likelihood", fixed(total?.held_out?.log_likelihood, 1)],
      ["Held-out fit", agreementText(total?.held_out)],
    ],
    sections: [
      populationSection(result),
      parameterSection(result),
      notesSection(result),
      peopleSection(result),
      rowPredictions(result),
      fittedCurves(result),
      weightSection(result),
      patternSection(result),
      usedRules(result),
      fitChecks(result),
    ],
  };
}

// The reports of `infer` and `predict`, which differ only in what their results hold.
import { convergence, evidenceText, isSearch, verdictFact } from "./convergence.js";
import { code } from "./dom.js";
import { brief, count, fixed, given, scoresText } from "./format.js";
import { leafSection, leavesText } from "./leaves.js";
import { groupBy } from "./lists.js";
import { outputSection } from "./outputs.js";
import { patternSection } from "./patterns.js";
import { predictionSection } from "./predictions.js";
import { bestRules, listedRules, ruleProfile } from "./rules.js";
import { wordSection } from "./words.js";

const MOST_RULE_TILES = 6;

/** @param {InferResult} result @returns {string} */
function noiseText({ learned_noise: means = [] }) {
  return means
    .map(({ name, value, category }) => {
      const owner = category == null ? "" : ` for ${category}`;
      return `${name} ${brief(value)}${owner}`;
    })
    .join(", ");
}

/** @param {InferResult} result @param {number} probability @returns {string} */
function shareText(result, probability) {
  if (isSearch(result)) return `${fixed(probability)} of what was found`;
  // A rule list's line on trust gives its probability, if the chains agree on that.
  return result.leaves ? "of those found" : `probability ${fixed(probability)}`;
}

/**
 * The best rule and its probability; for each class or word, if each has rules of its own.
 * @param {InferResult} result @returns {import("./dom.js").Fact[]}
 */
function bestRuleFacts(result) {
  const meanings = result.words?.flatMap(({ word, meanings }) =>
    meanings.slice(0, 1).map((meaning) => ({ ...meaning, category: word })),
  );
  const best =
    meanings ??
    groupBy(listedRules(result) ?? [], (rule) => result.task === "one_vs_rest" && rule.category).map(
      ([, [rule]]) => rule,
    );
  /** @type {import("./dom.js").Fact[]} */
  const shown = best
    .slice(0, MOST_RULE_TILES)
    .map(({ category, probability, formula }) => [
      `Best rule${category == null ? "" : ` for ${category}`} (${shareText(result, probability)})`,
      code(result.leaves ? leavesText(result.leaves) : formula),
    ]);
  const others = best.length - shown.length;
  return [...shown, [meanings ? "Other words" : "Other classes", others > 0 && `${others} below`]];
}

/** @param {InferResult} result @returns {string} */
function cutoffText({ task, classes, settings }) {
  const cutoff = settings?.cutoff ?? 0.5;
  return task === "binary" && cutoff !== 0.5
    ? `${classes?.[1]} is predicted from a probability of ${given(cutoff)}`
    : "";
}

/** @param {InferResult} result @returns {Layout} */
export function inferReport(result) {
  const title = isSearch(result) ? "The best rules found" : "The posterior over rules";
  return {
    title: result.command === "predict" ? "Predictions from a saved run" : title,
    headlines: [
      ...bestRuleFacts(result),
      ["Cutoff", cutoffText(result)],
      ["Log evidence", evidenceText(result)],
      ["Learned noise", noiseText(result)],
      ["Test score", scoresText(result.test)],
      ["Test score of the best rule alone", scoresText(result.test?.best_rule)],
      [
        `Cross-validation, ${count(result.cross_validation?.finished)} folds`,
        scoresText(result.cross_validation),
      ],
      ["Cross-validation of each fold's best rule", scoresText(result.cross_validation?.best_rule)],
      verdictFact(result),
    ],
    sections: [
      leafSection(result) ?? wordSection(result) ?? bestRules(result),
      outputSection(result),
      predictionSection(result),
      patternSection(result),
      ruleProfile(result),
      convergence(result),
    ],
  };
}

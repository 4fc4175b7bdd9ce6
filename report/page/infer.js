// The reports of `infer` and `predict`, which differ only in what their results hold.
import { convergence, evidenceText, verdictFact } from "./convergence.js";
import { count, fixed, scoresText } from "./format.js";
import { patternSection } from "./patterns.js";
import { predictionSection } from "./predictions.js";
import { bestRules, ruleProfile } from "./rules.js";

/** @param {InferResult} result @returns {Layout} */
export function inferReport(result) {
  return {
    title:
      result.command === "predict" ? "Predictions from a saved run" : "The posterior over rules",
    headlines: [
      ["Best rule's probability", fixed(result.merged_rules?.[0]?.probability)],
      ["Log evidence", evidenceText(result)],
      ["Test score", scoresText(result.test)],
      [
        `Cross-validation, ${count(result.cross_validation?.finished)} folds`,
        scoresText(result.cross_validation),
      ],
      verdictFact(result),
    ],
    sections: [
      bestRules(result),
      predictionSection(result),
      patternSection(result),
      ruleProfile(result),
      convergence(result),
    ],
  };
}

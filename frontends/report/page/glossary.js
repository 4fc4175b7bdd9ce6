// The words that a reader of the page may not know. Only those that the page uses are explained.
import { facts, section } from "./dom.js";

/** @type {[string, RegExp, string][]} A term, what calls for it, and its meaning. */
const TERMS = [
  [
    "Posterior",
    /posterior/i,
    "How probable each rule is after seeing the labels. The prior is that before.",
  ],
  [
    "Log evidence",
    /log evidence/i,
    "The log of the probability that the grammar gave to the labels before seeing them. " +
      "Higher is better.",
  ],
  [
    "Log likelihood",
    /log likelihood/i,
    "The log of the probability of the labels under a rule or, in a fit, of people's " +
      "responses under the model. Higher is better.",
  ],
  [
    "Covers, precision",
    /Precision/,
    "The share of the labelled rows of which a rule is true, and the share of those that are " +
      "positive.",
  ],
  [
    "New label, with noise",
    /New label, with noise/,
    "The chance that a label drawn anew for the row would be that one, given that labels can " +
      "be wrong.",
  ],
  [
    "Monte Carlo error",
    /Monte Carlo|sampler's/,
    "How far an estimate would typically move with another seed. A longer run makes it smaller.",
  ],
  [
    "Run, cut off",
    /cut off/,
    "A run is one way for a rule's random choices to go. One that is too long or too improbable " +
      "to follow is cut off, and gives no output.",
  ],
  [
    "Factor",
    /\[factor\]/,
    "A numbered part of a program. It starts at factor 0, and recurse(1, s) runs factor 1 on s.",
  ],
  ["Held out", /held.out/i, "Kept from the model while it was fitted, and then used to test it."],
  [
    "b",
    /\boutlier \(b = /,
    "How far the learner trusts the labels. Each error divides a rule's probability by e to " +
      "the power b.",
  ],
  ["eta", /\beta\b/, "The chance that a person gives an answer that they did not mean."],
  ["AIC, BIC", /BIC/, "Scores of a fit that charge for each free parameter. Lower is better."],
  ["R²", /R²/, "The squared correlation of predictions with observations, from 0 to 1."],
  [
    "RMSD, RMSE",
    /RMS[DE]/,
    "The root mean square of the gaps between predictions and observations.",
  ],
  [
    "Log loss",
    /log loss/,
    "Minus the mean log probability that was given to the true labels. Lower is better.",
  ],
  [
    "AUC",
    /AUC/,
    "The chance that a positive row is ranked above a negative one. Guessing scores 0.5.",
  ],
];

/** @param {string} text Of the rest of the page. @returns {HTMLElement | null} */
export function glossarySection(text) {
  const used = TERMS.filter(([, pattern]) => pattern.test(text));
  return used.length > 0
    ? section("Terms", facts(used.map(([term, , meaning]) => [term, meaning])))
    : null;
}

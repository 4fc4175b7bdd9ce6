// The report of `compare`. Evidence is about the labels and fit is about people, so the two are
// never put in one chart.
import { chart, seriesOf } from "./chart.js";
import { evidenceText } from "./convergence.js";
import { facts, note, section, table } from "./dom.js";
import { figures } from "./figure.js";
import { goodnessColumns, notesSection } from "./fit.js";
import { count, fixed, grammarName } from "./format.js";
import { highest, known, total } from "./lists.js";
import { ERROR_BARS, twoErrors } from "./predictions.js";

/**
 * Best first, without those that have no score.
 * @param {Model[]} models @param {(model: Model) => Maybe} score @returns {Model[]}
 */
function rankModels(models, score) {
  return highest(
    models.filter((model) => score(model) != null),
    (model) => score(model) ?? 0,
  );
}

/**
 * @param {Model[]} models
 * @param {{title: string, subtitle?: string, y: import("./axes.js").Axis, level?: number}} text
 * @param {"bars" | "dots"} mark @param {(model: Model) => Maybe} score
 * @param {(model: Model) => Maybe} [error]
 */
function modelChart(models, text, mark, score, error) {
  const ranked = rankModels(models, score);
  const series = [...new Set(["grammar", "baseline", ...models.map(({ kind }) => kind)])].map((kind) =>
    seriesOf(kind, mark, ranked, (model) => (model.kind === kind ? score(model) : null), error),
  );
  const x = { title: "", categories: ranked.map((model) => model.name) };
  return chart({ ...text, x, sideways: true, overlaid: true, width: 320, series });
}

/** @param {Model[]} models @returns {HTMLElement | null} */
function evidenceSection(models) {
  const ranked = rankModels(models, (model) => model.log_evidence?.value);
  if (ranked.length === 0) return null;
  const text = {
    title: "Evidence",
    subtitle: ERROR_BARS,
    y: { title: "Log evidence (higher is better)" },
  };
  return section(
    "Evidence",
    note(
      "How well each grammar predicts the training labels. People's responses play no part in it.",
    ),
    figures(
      modelChart(
        ranked,
        text,
        "dots",
        (model) => model.log_evidence?.value,
        (model) => twoErrors(model.log_evidence ?? {}),
      ),
    ),
    table(ranked, [
      { title: "Grammar", cell: (model) => model.name },
      { title: "Log evidence", number: true, cell: (each) => evidenceText(each) },
      { title: "Posterior probability", number: true, cell: (model) => fixed(model.probability) },
    ]),
  );
}

/** @param {Model[]} models @returns {(HTMLElement | null)[]} */
function fitCharts(models) {
  const held = models.some((model) => model.held_out);
  const leastBic = rankModels(models, (model) => model.bic && -model.bic)[0]?.bic ?? 0;
  const byHeldOut = {
    title: "Held-out fit, against the best model",
    subtitle: "Error bars: ± 1 standard error of the difference",
    y: { title: "Difference in log likelihood" },
    level: 0,
  };
  const byBic = { title: "BIC, against the best model", y: { title: "Best BIC − BIC" }, level: 0 };
  const byR2 = { title: held ? "Held-out R²" : "R²", y: { title: "R² against people" } };
  const byWins = { title: "Groups that each model fits best", y: { title: "Groups", whole: true } };
  return [
    modelChart(
      models,
      byHeldOut,
      "dots",
      (model) => model.held_out?.difference,
      (model) => model.held_out?.difference_se,
    ),
    modelChart(models, byR2, "bars", (model) => (held ? model.held_out?.r2 : model.r2)),
    modelChart(models, byBic, "dots", (model) => model.bic && leastBic - model.bic),
    total(known(models.map((model) => model.wins))) > 1
      ? modelChart(models, byWins, "bars", (model) => model.wins)
      : null,
  ];
}

/** @param {Model} model @returns {Maybe} */
function fitScore(model) {
  return model.held_out?.log_likelihood ?? (model.bic && -model.bic);
}

/** @param {Model} model @returns {string} */
function freeParameters({ parameters = [] }) {
  return parameters
    .flatMap(({ name, value, free }) => (free ? [`${name} = ${fixed(value)}`] : []))
    .join(", ");
}

/** @param {Model[]} models @returns {HTMLElement | null} */
function fitSection(models) {
  const ranked = rankModels(models, fitScore);
  if (ranked.length === 0) return null;
  return section(
    "Fit to people",
    figures(...fitCharts(ranked)),
    table(ranked, [{ title: "Model", cell: (model) => model.name }, ...goodnessColumns()]),
    facts(ranked.map((model) => [model.name, freeParameters(model)])),
  );
}

/** @param {CompareResult} result @returns {HTMLElement | null} */
function groupSection({ models, groups }) {
  if (!groups?.length) return null;
  return section(
    "Each group",
    note("The log likelihood of each group's responses under each model."),
    table(groups, [
      { title: "Group", cell: (group) => group.group },
      { title: "Best model", cell: (group) => grammarName(group.best) },
      ...models.map((model, i) => ({
        title: model.name,
        number: true,
        cell: (/** @type {ComparedGroup} */ group) => fixed(group.log_likelihoods[i], 1),
      })),
    ]),
  );
}

/** @param {CompareResult} result @returns {Layout} */
export function compareReport(result) {
  const models = result.models.map((model) => ({ ...model, name: grammarName(model.name) }));
  const [fittest] = rankModels(models, fitScore);
  return {
    title: "Models compared",
    headlines: [
      ["Models", count(models.length)],
      ["Highest evidence", rankModels(models, (model) => model.log_evidence?.value)[0]?.name],
      [fittest?.held_out ? "Best held-out fit to people" : "Lowest BIC", fittest?.name],
    ],
    sections: [
      evidenceSection(models),
      fitSection(models),
      notesSection(result),
      groupSection({ ...result, models }),
    ],
  };
}

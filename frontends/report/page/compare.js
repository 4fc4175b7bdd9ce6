// The report of `compare`. Evidence is about the labels and fit is about people, so the two are
// never put in one chart.
import { chart, seriesOf } from "./chart.js";
import { evidenceText } from "./convergence.js";
import { note, section } from "./dom.js";
import { errorCaption } from "./errors.js";
import { figures } from "./figure.js";
import { notesSection } from "./fit.js";
import { count, fixed, grammarName, groupName, groupTitle, withError } from "./format.js";
import { highest, known, total } from "./lists.js";
import { goodnessColumns, heldOutColumns } from "./parameters.js";
import { table } from "./table.js";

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
  const series = [...new Set(["grammar", "baseline", ...models.map(({ kind }) => kind)])].map(
    (kind) =>
      seriesOf(
        kind,
        mark,
        ranked,
        (model) => (model.kind === kind ? score(model) : null),
        (model) => ({ error: error?.(model) }),
      ),
  );
  const x = { title: "", categories: ranked.map((model) => model.name) };
  return chart({ ...text, x, sideways: true, overlaid: true, series });
}

/** @param {Model[]} models @returns {HTMLElement | null} */
function evidenceSection(models) {
  const ranked = rankModels(models, (model) => model.log_evidence?.value);
  if (ranked.length === 0) return null;
  const text = {
    title: "Evidence",
    subtitle: errorCaption(
      {},
      ranked.map((model) => model.log_evidence ?? {}),
    ),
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
        (model) => model.log_evidence?.mcse,
      ),
    ),
    table(ranked, [
      { title: "Grammar", cell: (model) => model.name },
      { title: "Log evidence", number: true, cell: (each) => evidenceText(each) },
      { title: "Posterior probability", number: true, cell: (model) => fixed(model.probability) },
    ]),
  );
}

/** @param {CompareResult} result @param {Model[]} models @returns {(HTMLElement | null)[]} */
function fitCharts(result, models) {
  const held = models.some((model) => model.held_out);
  const leastBic = rankModels(models, (model) => model.bic && -model.bic)[0]?.bic ?? 0;
  const byHeldOut = {
    title: "Held-out fit, against the best model",
    subtitle: models.some((model) => model.held_out?.difference_se)
      ? "Error bars: ± 2 standard errors of the difference"
      : "",
    y: { title: "Difference in log likelihood" },
    level: 0,
  };
  const byBic = { title: "BIC, against the best model", y: { title: "Best BIC − BIC" }, level: 0 };
  const byR2 = { title: held ? "Held-out R²" : "R²", y: { title: "R² against people" } };
  const byWins = {
    title: "How many each model fits best",
    subtitle: "By held-out log likelihood",
    y: { title: `Count, by ${groupName(result)}`, whole: true },
  };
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

/** @param {Model | undefined} model @param {number} sign @returns {string} */
function marginText(model, sign) {
  const { difference, difference_se: error } = model?.held_out ?? {};
  return withError(difference && sign * difference, error, 1);
}

/** @param {CompareResult} result @returns {HTMLElement | null} */
function fitSection(result) {
  const ranked = rankModels(result.models, fitScore);
  if (ranked.length === 0) return null;
  /** @type {import("./table.js").TableColumn<Model>} */
  const name = { title: "Model", cell: (model) => model.name };
  const [heldOut, ...others] = heldOutColumns();
  return section(
    "Fit to people",
    figures(...fitCharts(result, ranked)),
    note(
      "Each model is scored on responses that were held out of its fit. The error of a difference " +
        "comes from how it varies among the parts held out, and is not the sampler's.",
    ),
    table(ranked, [
      name,
      heldOut,
      {
        title: "Difference from the best",
        number: true,
        cell: (model) => (model === ranked[0] ? "best" : marginText(model, 1)),
      },
      ...others,
    ]),
    ranked.some((model) => model.free_parameters) &&
      note("These scores are of the responses that each model was fitted to, so they flatter it."),
    table(ranked, [name, ...goodnessColumns(), { title: "Fitted values", cell: freeParameters }]),
  );
}

/** @param {CompareResult} result @returns {HTMLElement | null} */
function groupSection(result) {
  const { models, groups } = result;
  if (!groups?.length) return null;
  const title = groupTitle(result);
  return section(
    `Held-out log likelihood by ${groupName(result)}`,
    note(
      "Under each model's name is the log likelihood of the responses that were held out of its fit.",
    ),
    table(groups, [
      { title, cell: (group) => group.group },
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
  const [fittest, second] = rankModels(models, fitScore);
  return {
    title: "Models compared",
    headlines: [
      ["Models", count(models.length)],
      ["Highest evidence", rankModels(models, (model) => model.log_evidence?.value)[0]?.name],
      [fittest?.held_out ? "Best held-out fit to people" : "Lowest BIC", fittest?.name],
      [`Its lead over ${second?.name}, in held-out log likelihood`, marginText(second, -1)],
    ],
    sections: [
      evidenceSection(models),
      fitSection({ ...result, models }),
      notesSection(result),
      groupSection({ ...result, models }),
    ],
  };
}

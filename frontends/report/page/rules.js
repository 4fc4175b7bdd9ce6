// What the posterior says of the rules: the best ones, their trees, and what rules are made of.
import { chart, seriesOf } from "./chart.js";
import { isSearch } from "./convergence.js";
import { code, folded, note, section } from "./dom.js";
import { figures } from "./figure.js";
import { LEAST_VISIBLE, count, fixed, percent, selection, shorten, withArrow } from "./format.js";
import { GREY } from "./legend.js";
import { groupBy, highest, total } from "./lists.js";
import { table } from "./table.js";
import { treeFigure } from "./tree.js";

const MOST_BARS = 16;
const MOST_TREES = 12;
const FEWEST_DRAWN = 4;

/** @param {Rule[]} rules @returns {HTMLElement} */
export function ruleTable(rules) {
  return table(rules, [
    { title: "Probability", number: true, cell: (rule) => fixed(rule.probability) },
    { title: "Rule", cell: (rule) => code(rule.formula) },
    { title: "For", cell: (rule) => rule.category },
    { title: "Errors", number: true, cell: (rule) => count(rule.errors) },
    { title: "Covers", number: true, cell: (rule) => percent(rule.coverage) },
    { title: "Precision", number: true, cell: (rule) => percent(rule.precision) },
    { title: "Log prior", number: true, cell: (rule) => fixed(rule.log_prior, 2) },
    { title: "Log likelihood", number: true, cell: (rule) => fixed(rule.log_likelihood, 2) },
  ]);
}

/** @param {InferResult} result @returns {HTMLElement | null} */
export function thresholdNote({ shown_rules: rules = [] }) {
  const ranges = (rules[0]?.thresholds ?? [])
    .filter(({ low, high }) => low < high)
    .map((each) => `${each.column} ${each.comparison} ${each.value} (${each.low} to ${each.high})`);
  if (ranges.length === 0) return null;
  return note(`The best rule's thresholds, with their 95% ranges: ${ranges.join("; ")}.`);
}

/** @param {InferResult} result @returns {string} */
export function shareTitle(result) {
  return isSearch(result) ? "Share of what was found" : "Posterior probability";
}

/**
 * The best of each category come first. After a few, those of no weight are left out.
 * @param {Rule[]} rules @param {number} most @returns {{rule: Rule, rank: number}[]}
 */
function leadingRules(rules, most) {
  const ranked = groupBy(rules, (rule) => rule.category).flatMap(([, own]) =>
    own.map((rule, rank) => ({ rule, rank })),
  );
  return highest(
    ranked.filter(({ rule, rank }) => rank < FEWEST_DRAWN || rule.probability >= LEAST_VISIBLE),
    ({ rank }) => -rank,
    most,
  );
}

/** @param {Rule} rule @returns {string} */
function ruleLabel({ category, formula }) {
  return category == null ? formula : `for ${category}: ${formula}`;
}

/** @param {InferResult} result @param {Rule[]} rules @returns {HTMLElement | null} */
function ruleChart(result, rules) {
  const leading = new Set(leadingRules(rules, MOST_BARS).map(({ rule }) => rule));
  const shown = rules.filter((rule) => leading.has(rule));
  return chart({
    title: "Most probable rules",
    subtitle: selection(shown.length, rules.length, "leading"),
    x: { title: "", categories: shown.map(ruleLabel) },
    y: { title: shareTitle(result) },
    sideways: true,
    series: [seriesOf("", "bars", shown, (rule) => rule.probability)],
  });
}

/** @param {Rule[]} rules @returns {HTMLElement[]} */
function ruleTrees(rules) {
  return leadingRules(
    rules.filter(({ tree }) => tree),
    MOST_TREES,
  ).map(({ rule, rank }) => {
    const subject = rule.category == null ? "" : ` for ${shorten(rule.category, 24)}`;
    const title = `Tree of rule ${rank + 1}${subject}`;
    return treeFigure({ title, subtitle: rule.formula }, rule.tree ?? []);
  });
}

/** @param {InferResult} result @returns {Rule[] | undefined} */
export function listedRules(result) {
  return result.shown_rules ?? result.merged_rules ?? result.rules;
}

/** @param {InferResult} result @returns {HTMLElement | null} */
export function bestRules(result) {
  const rules = listedRules(result);
  if (!rules) return null;
  if (rules.length === 0) return section("Best rules", note("No valid rule was found."));
  const posteriors = result.task === "one_vs_rest" ? (result.classes?.length ?? 1) : 1;
  const single = result.task === "binary" && rules[0].category == null;
  const subject = single
    ? `Rules for ${result.data?.label ?? "label"} = ${result.classes?.[1]}. `
    : "";
  const mass =
    result.merged_rules && Math.min(1, total(rules.map((rule) => rule.probability)) / posteriors);
  const whole = isSearch(result) ? "what was found" : "the posterior";
  const trees = ruleTrees(result.merged_rules ?? rules);
  const contenders = rules[1]?.probability > rules[0].probability / 10 ? 2 : 1;
  const others = trees.slice(contenders);
  return section(
    "Best rules",
    mass != null &&
      note(`${subject}Equivalent formulas are merged; these hold ${percent(mass)} of ${whole}.`),
    figures(ruleChart(result, rules), ...trees.slice(0, contenders)),
    ruleTable(rules),
    thresholdNote(result),
    others.length > 0 && folded("More trees", figures(...others)),
    result.merged_rules &&
      result.rules &&
      folded("Formulas before merging", ruleTable(result.rules)),
  );
}

/** @param {InferResult} result @returns {HTMLElement | null} */
function complexityChart(result) {
  const { complexity = [] } = result;
  if (complexity.length < 2) return null;
  const categories = complexity.map(({ from, to }) =>
    to == null ? `${from}+` : to > from ? `${from}–${to}` : `${from}`,
  );
  return chart({
    title: "Complexity",
    x: { title: "Mentions of features in a rule", categories },
    y: { title: shareTitle(result) },
    width: Math.max(140, 46 * complexity.length),
    series: [seriesOf("", "bars", complexity, (bin) => bin.probability)],
  });
}

/** @param {InferResult} result @returns {HTMLElement | null} */
function featureChart({ feature_weights: all = [] }) {
  if (all.length < 2) return null;
  const shown = highest(all, (each) => each.weight, MOST_BARS);
  return chart({
    title: "Feature weights",
    subtitle: selection(shown.length, all.length, "heaviest"),
    x: { title: "", categories: shown.map((each) => each.feature) },
    y: { title: "Mean share of a rule's mentions" },
    sideways: true,
    series: [seriesOf("", "bars", shown, (each) => each.weight)],
  });
}

/** @param {InferResult} result @returns {HTMLElement | null} */
function productionChart({ productions: all = [], settings }) {
  const most = new Set(highest(all, (each) => each.uses, MOST_BARS));
  const shown = all.filter((each) => most.has(each) && each.uses >= LEAST_VISIBLE);
  // Fixed weights learn nothing, so what is left to show is how often each is used.
  const learned = settings?.prior?.name === "dirichlet";
  return chart({
    title: "Productions",
    // The result lists only so many, and does not say how many there are.
    subtitle: shown.length < all.length ? `The ${shown.length} most used` : "",
    x: { title: "", categories: shown.map((each) => withArrow(each.production)) },
    y: { title: learned ? "Probability" : "Mean uses in a rule" },
    sideways: true,
    overlaid: true,
    series: learned
      ? [
          { ...seriesOf("prior", "dots", shown, (each) => each.prior), style: GREY },
          seriesOf("posterior", "dots", shown, (each) => each.probability),
        ]
      : [seriesOf("", "bars", shown, (each) => each.uses)],
  });
}

/** @param {InferResult} result @returns {HTMLElement | null} */
export function ruleProfile(result) {
  const charts = [complexityChart(result), featureChart(result), productionChart(result)];
  return charts.some(Boolean) ? section("What the rules are made of", figures(...charts)) : null;
}

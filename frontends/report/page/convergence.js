// Whether the sampler can be trusted: each diagnostic with what it means, and the chains' traces.
import { chart } from "./chart.js";
import { element, facts, note, section } from "./dom.js";
import { figures } from "./figure.js";
import { brief, count, fixed, percent, withError } from "./format.js";
import { groupBy } from "./lists.js";
import { table } from "./table.js";

const STOPS = new Map([
  ["exact", "Every tree was enumerated, so there is no sampling error."],
  ["tolerance", "It stopped when every prediction's standard error fell below the tolerance."],
  [
    "settled",
    "It stopped when their typical standard error was under 8 times the tolerance. The chains " +
      "may be on different rules.",
  ],
  ["steps", "It ran the steps that were asked for."],
  ["budget", "It used up its budget of work; --budget allows more."],
  ["time_limit", "It stopped at the time limit."],
  ["interrupted", "It was interrupted, and these are the results so far."],
]);

/**
 * Whether the rules come from a search, and so are no sample of the posterior.
 * @param {Outcome} result @returns {boolean}
 */
export function isSearch({ engine }) {
  return engine === "search";
}

/** @param {Outcome} outcome @returns {string} */
function verdict(outcome) {
  const { converged, stop } = outcome;
  if (converged == null) return "";
  if (isSearch(outcome)) return "best rules only";
  if (!converged) return "NOT converged";
  if (stop === "settled") return "predictions settled";
  return stop === "exact" ? "no sampling error" : "converged";
}

/** @param {Outcome} outcome @returns {import("./dom.js").Fact} */
export function verdictFact(outcome) {
  return [outcome.engine ? `Engine: ${outcome.engine}` : "The run", verdict(outcome)];
}

/** @param {{log_evidence?: Estimate | null}} outcome @returns {string} */
export function evidenceText({ log_evidence: evidence }) {
  return withError(evidence?.value, evidence?.mcse);
}

/** @param {Maybe} error @returns {string} */
function errorOfAnySize(error) {
  return Number(error) < 1000 ? fixed(error, 4) : brief(error);
}

/** @param {Outcome & Labelled} result @returns {string[][]} */
function diagnosticRows({
  diagnostics: found = {},
  largest_mcse,
  ess,
  trees,
  steps,
  chains,
  settings,
  task,
}) {
  const unit = task === "real" ? ", in standard deviations of the labels" : "";
  const rhat = typeof found.rhat === "string" ? "infinite" : fixed(found.rhat);
  const verdict = found.chains_agree ? "agree" : "DISAGREE";
  const agreement = `The chains ${found.checked === false ? "could not be compared" : verdict}`;
  return [
    [
      "Steps",
      count(steps),
      chains ? `Proposals made, over ${count(chains)} chains.` : "Proposals made.",
    ],
    [
      "Largest standard error",
      errorOfAnySize(found.largest_mcse ?? largest_mcse),
      `Of any prediction${unit}. The tolerance is ${brief(settings?.tolerance)}.`,
    ],
    ["Typical standard error", errorOfAnySize(found.typical_mcse), "The root mean square of them all."],
    ["R-hat", rhat, `${agreement}. A value above 1.01 means that they explored different rules.`],
    [
      "Effective sample size",
      count(found.ess ?? ess),
      "How many independent draws the sample is worth, at worst.",
    ],
    ["Saved trees", count(trees), "The weighted sample that the predictions come from."],
    [
      "Acceptance rate",
      percent(found.acceptance_rate),
      "The share of proposals that were accepted.",
    ],
    ["Temperatures", count(found.temperatures), "Stages between the prior and the posterior."],
    [
      "Round trips",
      count(found.round_trips),
      "From the prior to the posterior and back. With few, rules may have been missed.",
    ],
    [
      "Evidence",
      found.evidence_reliable === false ? "unreliable" : "",
      "It may be further off than its standard error says.",
    ],
    [
      "Mass near the size limit",
      percent(found.mass_near_limit),
      "In trees over half the limit. Unless it is small, --max-nodes shapes the answer.",
    ],
    [
      "Mass covered",
      percent(found.distinct_coverage?.value),
      "The share of the posterior in the formulas that the distinct estimator weighted.",
    ],
  ].filter(([, value]) => value);
}

/** @param {Trace[]} traces @returns {(HTMLElement | null)[]} */
function traceCharts(traces) {
  return groupBy(traces, (trace) => trace.category)
    .slice(0, 4)
    .flatMap(([category, own]) => {
      /** @param {"log_likelihood" | "nodes"} key @param {string} title */
      const draw = (key, title) =>
        chart({
          title: `${title} along each chain${category == null ? "" : `, for ${category}`}`,
          subtitle: own.length > 8 ? `The first 8 of ${own.length} chains` : "",
          x: { title: "Draw (thinned)", whole: true },
          y: { title, log: key === "nodes" },
          series: own.slice(0, 8).map((trace) => ({
            name: `chain ${trace.chain}`,
            mark: "trace",
            points: trace[key].map((y, i) => ({ x: i + 1, y })),
          })),
        });
      return [draw("log_likelihood", "Log likelihood"), draw("nodes", "Tree size")];
    });
}

/** @param {Outcome[]} runs @returns {HTMLElement} */
function runTable(runs) {
  return table(runs, [
    { title: "Run for", cell: (run) => run.category },
    { title: "Engine", cell: (run) => run.engine },
    { title: "Steps", number: true, cell: (run) => count(run.steps) },
    { title: "Log evidence", number: true, cell: (each) => evidenceText(each) },
    {
      title: "Largest standard error",
      number: true,
      cell: (run) => errorOfAnySize(run.diagnostics?.largest_mcse),
    },
    { title: "Verdict", cell: verdict },
  ]);
}

/**
 * A search has no chains to compare, and nothing to converge to.
 * @param {Outcome & {runs?: Outcome[]}} result @returns {HTMLElement}
 */
function searchSection({ stop, steps, trees, runs }) {
  const opening = "The search gives the best rules that it found, not the whole posterior.";
  const reason =
    stop === "tolerance"
      ? "It stopped when it seemed unlikely to find better ones."
      : STOPS.get(stop ?? "");
  return section(
    "The search",
    element("p", "", element("strong", "", opening), " ", reason),
    facts([
      ["Steps", count(steps)],
      ["Saved trees", count(trees)],
    ]),
    runs && runTable(runs),
  );
}

/**
 * @param {Outcome & Labelled & {runs?: Outcome[], traces?: Trace[]}} result
 * @returns {HTMLElement | null}
 */
export function convergence(result) {
  const { converged, stop, runs, traces = [] } = result;
  if (converged == null) return null;
  if (isSearch(result)) return searchSection(result);
  const opening = converged
    ? `The ${stop === "settled" ? "predictions" : "run"} converged.`
    : "The run did not converge, so its results are rough.";
  const reason = STOPS.get(stop ?? "");
  if (stop === "exact") return section("Convergence", element("p", "", reason));
  return section(
    "Convergence",
    element("p", "", element("strong", "", opening), " ", reason),
    table(diagnosticRows(result), [
      { title: runs ? "Worst of the runs" : "Diagnostic", cell: (row) => row[0] },
      { title: "Value", number: true, cell: (row) => row[1] },
      { title: "Meaning", cell: (row) => row[2] },
    ]),
    runs && runTable(runs),
    traces.length > 0 &&
      note(
        "Chains that mix well overlap, with no trend and none that stays apart from the others.",
      ),
    figures(...traceCharts(traces)),
  );
}

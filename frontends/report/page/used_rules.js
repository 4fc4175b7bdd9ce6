// The rule that each person most likely used, and the forms that those rules take.
import { chart, seriesOf } from "./chart.js";
import { code, folded, note, section } from "./dom.js";
import { figures } from "./figure.js";
import { count, fixed, groupTitle, percent, selection } from "./format.js";
import { highest } from "./lists.js";
import { table } from "./table.js";

/** @param {FitResult} result @returns {HTMLElement | null} */
export function usedRules(result) {
  const { runs, forms } = result;
  if (!runs?.some((run) => run.rule)) return null;
  const shown = highest(forms ?? [], (each) => each.runs, 12);
  /** @type {import("./table.js").TableColumn<{group?: string | null, concept?: string | null}>[]} */
  const whose = [
    { title: groupTitle(result), cell: (run) => run.group },
    { title: "Concept", cell: (run) => run.concept },
  ];
  const candidates = runs.flatMap(({ group, concept, candidates }) =>
    (candidates ?? []).map((candidate) => ({ group, concept, ...candidate })),
  );
  return section(
    "Rules that people used",
    note(
      "A run is one learner's responses to one concept. " +
        "Agreement is the share of them that the rule gives.",
    ),
    figures(
      chart({
        title: "Forms of the likeliest rules",
        subtitle: [
          "f stands for any test of a feature",
          selection(shown.length, forms?.length ?? 0, "commonest"),
        ].join("\n"),
        x: { title: "", categories: shown.map((each) => each.form) },
        y: { title: "Runs", whole: true },
        sideways: true,
        series: [seriesOf("", "bars", shown, (each) => each.runs)],
      }),
    ),
    table(runs, [
      ...whose,
      { title: "Likeliest rule", cell: (run) => run.rule && code(run.rule) },
      { title: "Probability", number: true, cell: (run) => fixed(run.probability) },
      {
        title: "Agreement",
        number: true,
        cell: (run) => (run.out_of ? `${run.agreeing} of ${run.out_of}` : percent(run.agreement)),
      },
      { title: "All responses", number: true, cell: (run) => count(run.responses) },
      { title: "Log likelihood", number: true, cell: (run) => fixed(run.log_likelihood, 1) },
    ]),
    candidates.length > 0 &&
      folded(
        "Other candidates",
        table(candidates, [
          ...whose,
          { title: "Rule", cell: (row) => code(row.formula) },
          { title: "Probability", number: true, cell: (row) => fixed(row.probability) },
          { title: "Agreement", number: true, cell: (row) => percent(row.agreement) },
        ]),
      ),
  );
}

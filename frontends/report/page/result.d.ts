// The JSON results, as far as the page reads them. docs/reference/json.md says what the keys mean.

type Maybe = number | null | undefined;
type Estimate = { value: number; mcse: number };

interface Scores {
  rows?: number;
  accuracy?: number;
  log_loss?: Maybe;
  auc?: Maybe;
  confusion?: { observed: string | null; predicted: string | null; rows: number }[];
  rmse?: number;
  best_rule?: Scores | null;
}

/** What each job makes of its result. */
interface Layout {
  title: string;
  headlines: import("./dom.js").Fact[];
  sections: (HTMLElement | null)[];
}

interface Reading {
  name: string;
  rows: number;
  labelled: number;
  label: string | null;
  id: string | null;
  categorical?: string[];
  numeric?: string[];
  capped_thresholds?: string[];
  missing_cells?: number;
  scenes?: number;
  remarks?: string[];
}

interface Common {
  command: string;
  abridged: Record<string, { kept: number; total: number }>;
  warnings?: string[];
  seed?: number | string;
  max_nodes?: number;
  data?: Reading;
  test_data?: Reading;
  settings?: {
    grammar?: string;
    prior?: { name: string };
    likelihood?: { name: string };
    tolerance?: number;
    cutoff?: number;
  };
  run?: string;
  model?: string | null;
  choice?: string;
  online?: boolean;
  timing?: { seconds: number; threads?: number };
}

interface Labelled extends Common {
  task?: "binary" | "one_vs_rest" | "classes" | "real" | "values" | "distributions" | "referents";
  classes?: string[];
}

interface Outcome {
  category?: string;
  engine?: string;
  steps?: number;
  chains?: number;
  converged?: boolean;
  stop?: string;
  log_evidence?: Estimate | null;
  largest_mcse?: Maybe;
  ess?: Maybe;
  trees?: number;
  diagnostics?: {
    largest_mcse?: Maybe;
    typical_mcse?: Maybe;
    rhat?: Maybe | "inf";
    ess?: Maybe;
    chains_agree?: boolean;
    checked?: boolean;
    acceptance_rate?: Maybe;
    temperatures?: Maybe;
    round_trips?: Maybe;
    evidence_reliable?: boolean;
    mass_near_limit?: number;
    distinct_coverage?: Estimate | null;
  };
}

/** What `infer`, `predict` and `curve` share. */
interface JobResult extends Labelled, Outcome {
  input_column?: string | null;
}

type TreeNode = { production: string; parent: number | null; nodes: number };
type Trace = { chain: number; category?: string | null; log_likelihood: Maybe[]; nodes: number[] };
type Pattern = { pattern: string; probability?: Maybe; predicted?: Maybe; observed?: Maybe };

interface Rule {
  formula: string;
  probability: number;
  log_prior: Maybe;
  log_likelihood: Maybe;
  category?: string;
  errors?: number;
  coverage?: number;
  precision?: Maybe;
  tree?: TreeNode[];
  thresholds?: { column: string; comparison: string; value: number; low: number; high: number }[];
}

interface Leaf {
  condition: string | null;
  rows: number;
  predicted: string | number;
  probability?: number;
  mean?: number;
  low: number;
  high: number;
  classes?: { rows: number }[];
}

interface Prediction {
  id: string;
  /** Only on the page, for the rows of a curve. */
  trial?: number;
  input?: string | Maybe;
  observed: string | Maybe;
  predicted?: string | null;
  probability?: Maybe;
  label_probability?: Maybe;
  probability_correct?: Maybe;
  mean?: Maybe;
  mcse: Maybe;
  classes?: { label: string; probability: Maybe; mcse: Maybe }[];
  values?: { value: string; probability: Maybe; mcse: Maybe }[];
  unanswered?: Maybe;
  observed_probability?: Maybe;
  cut_off?: Maybe;
}

type Output = { value: string; probability: number; observed: number };
type Meaning = { formula: string; probability: number; errors: Maybe };

interface InferResult extends JobResult {
  rules?: Rule[];
  merged_rules?: Rule[];
  shown_rules?: Rule[];
  leaves?: Leaf[];
  trust?: string;
  outputs?: Output[];
  best_program?: { examples: number; cut_off: number; undefined: number };
  words?: { word: string; examples: number; meanings: Meaning[] }[];
  predictions?: Prediction[];
  learned_noise?: { name: string; value: number; category?: string }[];
  test?: Scores | null;
  cross_validation?: Scores & { finished: number };
  complexity?: { from: number; to: number | null; probability: number }[];
  feature_weights?: { feature: string; weight: number }[];
  productions?: { production: string; prior: number; probability: number; uses: number }[];
  patterns?: Pattern[];
  pattern_ids?: string[];
  runs?: Outcome[];
  traces?: Trace[];
}

type Trial = { trial: number; log_evidence: Estimate | null; predictions: Prediction[] };

interface Curve {
  concept: string | null;
  parameters: Record<string, number>;
  points: { block: number | null; error: Maybe; mcse: Maybe }[];
}

interface CurveResult extends JobResult {
  unit?: "trial" | "block" | "whole";
  trials?: Trial[];
  curves?: Curve[];
  scores?: Scores | null;
}

interface Parameter {
  name: string;
  value: Maybe;
  free: boolean;
  low: Maybe;
  high: Maybe;
  mcse?: Maybe;
}

/** What `fit` and `compare` share. */
interface Study extends Common {
  by?: string[];
  notes?: string[];
  folds?: { group: string | null; fold: number; unit: string; units: number; responses: number }[];
}

interface Goodness {
  log_likelihood: Maybe;
  mcse?: Maybe;
  free_parameters: Maybe;
  aic: Maybe;
  bic: Maybe;
  r2: Maybe;
  rmsd: Maybe;
  held_out: {
    log_likelihood: Maybe;
    responses: number;
    r2: Maybe;
    rmsd: Maybe;
    difference?: Maybe;
    difference_se?: Maybe;
  } | null;
}

interface Fit extends Goodness {
  group: string | null;
  condition?: string | null;
  parameters: Parameter[];
  responses: number;
  weights?: { production: string; factor: number; low?: Maybe; high?: Maybe }[];
  ess?: { least: Maybe; median: Maybe };
}

interface Cell {
  group: string | null;
  concept: string | null;
  id: string;
  observed: Maybe;
  predicted: number;
  responses: number;
  held_out: boolean;
  label?: string;
}

interface Population {
  name: string;
  group: string | null;
  median: number;
  low: number;
  high: number;
  mcse: Maybe;
  spread: Maybe;
  spread_low: Maybe;
  spread_high: Maybe;
}

interface Contrast {
  name: string;
  groups: string[];
  difference: number;
  low: number;
  high: number;
  probability: number;
}

interface FittedRun {
  group: string | null;
  concept: string | null;
  responses: number;
  log_likelihood: Maybe;
  rule: string | null;
  probability: Maybe;
  agreement: Maybe;
  agreeing?: number;
  out_of?: number;
  candidates?: { formula: string; probability: Maybe; agreement: Maybe }[];
}

interface CurvePoint {
  series: string | null;
  x: number | string;
  observed: Maybe;
  se?: Maybe;
  predicted: Maybe;
  low?: Maybe;
  high?: Maybe;
}

interface FitResult extends Study {
  fits: Fit[];
  response_kind?: "trials" | "counts" | "proportions" | null;
  total: (Goodness & { responses: number }) | null;
  classes?: string[];
  population?: Population[];
  contrasts?: Contrast[];
  diagnostics?: { rhat: Maybe; ess: Maybe } | null;
  predictions?: {
    concept: string | null;
    id?: string;
    predicted?: string;
    probability: Maybe;
    ess: Maybe;
  }[];
  cells?: Cell[];
  runs?: FittedRun[];
  forms?: { form: string; runs: number }[];
  patterns?: Pattern[];
  calibration?: { predicted: number; observed: number; se: Maybe; responses: number }[];
  permutation?: {
    permutations: number;
    log_likelihood: number;
    best_permuted: number;
    p: number;
  } | null;
  curves?: {
    columns: string[];
    r2: Maybe;
    rmsd: Maybe;
    points: CurvePoint[];
  } | null;
}

interface Model extends Goodness {
  name: string;
  kind: "grammar" | "baseline" | "outside";
  log_evidence: Estimate | null;
  probability: Maybe;
  wins: Maybe;
  parameters?: Parameter[];
}

type ComparedGroup = { group: string; best: string; log_likelihoods: Maybe[] };

interface CompareResult extends Study {
  models: Model[];
  groups?: ComparedGroup[];
}

type PaperTable = { title: string; columns: string[]; rows: (string | number | null)[][] };

interface PaperFigure {
  title: string;
  kind: "bar" | "line";
  x: string;
  y: string;
  series: { name: string; points: { x: string | number; y: Maybe; error?: Maybe }[] }[];
}

interface ReproduceResult extends Common {
  results: {
    name: string;
    title: string;
    notes: string[];
    commands: string[];
    tables: PaperTable[];
    figures: PaperFigure[];
  }[];
}

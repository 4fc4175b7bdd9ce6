"""Errors against the true posteriors of tests/samples/posteriors.json."""

import json
import statistics
from typing import Any

from bench import PROJECT, Bench, Result, Run, predictions, show

FOLDER = PROJECT / "tests/samples"
Case = dict[str, Any]
CASES: list[Case] = json.loads((FOLDER / "posteriors.json").read_text(encoding="utf-8"))


def name_of(case: Case) -> str:
    return f"{case['grammar']} {case['data'].removesuffix('.csv')} b={case['b']}"


def infer(bench: Bench, case: Case, *options: object) -> Run:
    return bench.infer(case["grammar"], FOLDER / case["data"], "--set", f"b={case['b']}", *options)


def worst_error(case: Case, result: Result) -> float:
    truth: dict[str, float] = case["predictions"]
    return max(abs(truth[id_] - p) for id_, p in predictions(result).items())


def reference(bench: Bench) -> None:
    """Every case with default options."""
    show("worst over seeds", "prediction", "log evidence", "converged", "median s", "longest s")
    for case in CASES:
        errors, evidence, seconds, converged = [], [], [], 0
        for seed in bench.seeds(3):
            done = infer(bench, case, "--seed", seed)
            result = done.result
            errors.append(worst_error(case, result))
            evidence.append(abs(result["log_evidence"]["value"] - case["log_evidence"]))
            seconds.append(done.seconds)
            converged += result["converged"]
        gaps = (f"{max(errors):.4f}", f"{max(evidence):.3f}", f"{converged}/{len(errors)}")
        show(name_of(case), *gaps, f"{statistics.median(seconds):.1f}", f"{max(seconds):.1f}")


def race(bench: Bench) -> None:
    """The largest error on the 5-4 at b = 6, against the processor time spent."""
    case = next(case for case in CASES if name_of(case) == "rr_dnf medin_schaffer_1978 b=6")
    show("steps in each chain", "core seconds", "median error", "worst error")
    lengths = {"auto": (125_000, 250_000, 500_000, 1_000_000), "mcmc": (3_000_000, 12_000_000)}
    for engine, ladder in lengths.items():
        for steps in ladder:
            seconds, errors = [], []
            for seed in bench.seeds(5):
                done = infer(bench, case, "--engine", engine, "--steps", steps, "--seed", seed)
                seconds.append(done.core_seconds)
                errors.append(worst_error(case, done.result))
            cells = (f"{statistics.median(errors):.4f}", f"{max(errors):.4f}")
            show(f"{engine}, {steps:,}", f"{statistics.median(seconds):.1f}", *cells)


def calibration(bench: Bench) -> None:
    """How often short runs on the 5-4 fall within two reported standard errors of the truth."""
    show("", "within 2 s.e.", "mean s.e.")
    dnf = [c for c in CASES if c["grammar"] == "rr_dnf" and "medin_schaffer" in c["data"]]
    # The plain sampler cannot reach the tail of the unlimited Dirichlet prior, and warns of that.
    # So it is also tried under a size limit, where the exact engine gives the truth.
    limited = ("--max-nodes", 20)
    trials: list[tuple[Case, tuple[object, ...]]] = [(case, ()) for case in dnf]
    for case in dnf:
        truth = predictions(infer(bench, case, "--engine", "exact", *limited).result)
        trials.append(({**case, "predictions": truth}, limited))
    for case, options in trials:
        for engine in ("tempering", "smc", "mcmc"):
            covered, errors = [], []
            for seed in bench.seeds(30):
                short = ("--engine", engine, "--steps", 50_000, "--seed", seed)
                for row in infer(bench, case, *short, *options).result["predictions"]:
                    gap = abs(row["probability"] - case["predictions"][row["id"]])
                    covered.append(gap <= 2 * row["mcse"])
                    errors.append(row["mcse"])
            name = f"{engine} b={case['b']} {' '.join(map(str, options))}"
            show(name, f"{statistics.mean(covered):.1%}", f"{statistics.mean(errors):.4f}")

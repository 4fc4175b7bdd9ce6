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


def within_two_errors(case: Case, result: Result) -> list[bool]:
    return [
        abs(row["probability"] - case["predictions"][row["id"]]) <= 2 * row["mcse"]
        for row in result["predictions"]
    ]


def reference(bench: Bench) -> None:
    """Every case with default options."""
    show("worst over seeds", "prediction", "log evidence", "converged", "core s", "longest")
    covered = []
    for case in CASES:
        errors, evidence, seconds, converged = [], [], [], 0
        for seed in bench.seeds(3):
            done = infer(bench, case, "--seed", seed)
            result = done.result
            errors.append(worst_error(case, result))
            evidence.append(abs(result["log_evidence"]["value"] - case["log_evidence"]))
            seconds.append(done.core_seconds)
            covered += within_two_errors(case, result)
            converged += result["converged"]
        gaps = (f"{max(errors):.4f}", f"{max(evidence):.3f}", f"{converged}/{len(errors)}")
        show(name_of(case), *gaps, f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}")
    show("predictions within two standard errors", f"{statistics.mean(covered):.1%}")


def race(bench: Bench) -> None:
    """The largest error on the 5-4 at b = 6, at finer tolerances until it is under 0.01."""
    case = next(case for case in CASES if name_of(case) == "rr_dnf medin_schaffer_1978 b=6")
    show("tolerance", "core seconds", "median error", "worst error")
    for tolerance in (0.04, 0.028, 0.02, 0.014, 0.01, 0.007, 0.005, 0.0035, 0.0025):
        seconds, errors = [], []
        for seed in bench.seeds(15):
            done = infer(bench, case, "--tolerance", tolerance, "--seed", seed)
            seconds.append(done.core_seconds)
            errors.append(worst_error(case, done.result))
        cells = (f"{statistics.median(errors):.4f}", f"{max(errors):.4f}")
        show(str(tolerance), f"{statistics.mean(seconds):.3f}", *cells)
        if statistics.median(errors) <= 0.01:
            return


def reproduce(bench: Bench) -> None:
    done = bench.job("reproduce")
    print(f"  {done.core_seconds:.1f} core seconds; warnings: {done.result['warnings']}")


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
        for engine in ("collapsed", "tempering", "smc", "mcmc"):
            covered, errors = [], []
            steps = 2_000 if engine == "collapsed" else 50_000
            for seed in bench.seeds(30):
                short = ("--engine", engine, "--steps", steps, "--seed", seed)
                result = infer(bench, case, *short, *options).result
                covered += within_two_errors(case, result)
                errors += [row["mcse"] for row in result["predictions"]]
            name = f"{engine} b={case['b']} {' '.join(map(str, options))}"
            show(name, f"{statistics.mean(covered):.1%}", f"{statistics.mean(errors):.4f}")

"""Whether simulated learners of random seven-feature concepts give back what made them."""

import itertools
import statistics
from collections import Counter
from dataclasses import replace
from pathlib import Path

from bench import Bench, Result

GRAMMARS = ("rr_dnf", "rr_inf", "rr_rulex")
NOISES = (0.03, 0.1, 0.2)
CONCEPTS = 8
LEARNERS = 10
MODEL = ("--choice", "sampling", "--budget", "0.2")
OBJECTS = list(itertools.product((0, 1), repeat=7))


def simulate(bench: Bench, grammar: str, eta: float) -> tuple[Result, Path]:
    made = bench.job(
        *("simulate", grammar, "--random", str(CONCEPTS), "--learners", str(LEARNERS)),
        *("--set", "b=3", "--set", f"eta={eta}", *MODEL),
    ).result
    rows = made["responses"]
    return made, bench.table(list(rows[0]), (list(row.values()) for row in rows))


def extension(formula: str) -> list[bool]:
    """Of a formula in disjunctive normal form."""
    terms = [[test.split(" == ") for test in term.split(" and ")] for term in formula.split(" or ")]
    return [
        any(all(bits[int(name[-1]) - 1] == int(value) for name, value in term) for term in terms)
        for bits in OBJECTS
    ]


def noise_and_rules(bench: Bench, other: Bench, eta: float) -> None:
    made, table = simulate(other, "rr_dnf", eta)
    result = bench.job("fit", "rr_dnf", table, "--by", "learner,concept", *MODEL).result
    etas = [fit["parameters"][1] for fit in result["fits"]]
    covered = sum(each["low"] <= eta <= each["high"] for each in etas)
    held = {f"{rule['learner']},{rule['concept']}": rule["formula"] for rule in made["rules"]}
    found = sum(extension(run["rule"]) == extension(held[run["group"]]) for run in result["runs"])
    print(
        f"  eta {eta}: mean estimate {statistics.mean(each['value'] for each in etas):.3f},"
        f" covered in {covered} of {len(etas)} runs, rule found in {found}",
        flush=True,
    )


def grammar(bench: Bench, other: Bench, truth: str) -> None:
    _, table = simulate(other, truth, 0.1)
    result = bench.job(
        *("compare", *GRAMMARS, table, "--by", "learner", "--concept", "concept"),
        *("--folds", "2", *MODEL),
    ).result
    winners = Counter(group["best"].strip("<>") for group in result["groups"])
    best = max(result["models"], key=lambda model: model["held_out"]["log_likelihood"])
    print(f"  {truth}: best overall {best['name']}; by learner {dict(winners)}", flush=True)


def run(bench: Bench) -> None:
    # Each simulation has its own seed, and so its own concepts.
    for index, eta in enumerate(NOISES):
        noise_and_rules(bench, replace(bench, seed=bench.seed + 1000 + index), eta)
    for index, truth in enumerate(GRAMMARS):
        grammar(bench, replace(bench, seed=bench.seed + 2000 + index), truth)

"""Whether the default engine finds the right rule in large and in real tables."""

import re
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path

from bench import Bench, Result, show
from measure.planted import plant

SQUARES = [
    f"{r}-{c}-square" for r in ("top", "middle", "bottom") for c in ("left", "middle", "right")
]
LINES = ("012", "345", "678", "036", "147", "258", "048", "246")


def report(name: str, outcomes: Sequence[tuple[bool, bool, float]]) -> None:
    right, converged, seconds = zip(*outcomes, strict=True)
    counts = (f"{sum(flags)}/{len(outcomes)}" for flags in (right, converged))
    show(name, *counts, f"{statistics.median(seconds):.1f}", f"{max(seconds):.1f}")


def planted(bench: Bench) -> None:
    """Each seed has a table and a rule of its own."""
    show("", "top rule", "converged", "median s", "longest s")
    for rows in (1_000, 100_000):
        outcomes = []
        for seed in bench.seeds(20):
            table = plant(bench.scratch, rows, seed=seed)
            done = bench.infer("rr_dnf", table.path, "--seed", seed)
            result = done.result
            found = table.matches(result["rules"][0]["formula"])
            outcomes.append((found, result["converged"], done.seconds))
        report(f"20 features x {rows:,} rows", outcomes)


def has_the_eight_lines(result: Result) -> bool:
    terms = result["rules"][0]["formula"].split(" or ")
    found = sorted(sorted(re.findall(r'x\["(.*?)"\] == "(.)"', term)) for term in terms)
    return found == sorted(sorted((SQUARES[int(at)], "x") for at in line) for line in LINES)


def tables(bench: Bench) -> None:
    """A small budget, since the rule is found long before the heavy tail has converged."""

    def trial(
        name: str, path: str, options: Sequence[object], right: Callable[[Result], bool]
    ) -> None:
        outcomes = []
        for seed in bench.seeds(10):
            common = ("--label", "class", "--budget", 0.15, "--seed", seed)
            done = bench.infer("rr_dnf", bench.file(path), *common, *options)
            result = done.result
            outcomes.append((right(result), result["converged"], done.seconds))
        report(name, outcomes)

    def monks(number: int) -> tuple[str, Path]:
        return "--test", bench.file(f"monks/monks-{number}-test.csv")

    strict = ("--set", "b=6")
    show("", "solved", "converged", "median s", "longest s")
    trial(
        "tic-tac-toe: the eight lines",
        "uci/tic-tac-toe.csv",
        (*strict, "--positive", "positive"),
        has_the_eight_lines,
    )
    trial(
        "mushrooms: no error",
        "uci/mushroom.csv",
        (*strict, "--positive", "p"),
        lambda result: bool(result["rules"][0]["errors"] == 0),
    )
    trial(
        "MONK's 1: 100% on the test set",
        "monks/monks-1-train.csv",
        (*strict, *monks(1)),
        lambda result: bool(result["test"]["accuracy"] == 1),
    )
    trial(
        "MONK's 3: 97% on the test set",
        "monks/monks-3-train.csv",
        ("--set", "b=3", "--positive", 0, *monks(3)),
        lambda result: bool(result["test"]["accuracy"] >= 0.97),
    )

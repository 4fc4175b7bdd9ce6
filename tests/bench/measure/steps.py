"""The cost of a step of the plain sampler on one thread, beside a hard-wired one."""

import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import FIVE_FOUR, PLAIN, Bench, Command, show
from measure.planted import plant

# From a number of steps to the command that runs them.
Sampler = Callable[[int], Command]


def ours(bench: Bench, table: Path, options: Command, steps: int) -> Command:
    more = ("--threads", 1, "--chains", 1, "--steps", steps)
    return bench.command("infer", "rr_dnf", table, *options, *more)


def hard_wired(bench: Bench, table: Path, start: str, steps: int) -> Command:
    return [bench.bin / "baseline", table, steps, start]


def rate(bench: Bench, sampler: Sampler, steps: int) -> tuple[float, float]:
    """Steps a second, summaries included but not loading, and peak megabytes: the best of three."""
    best = (0.0, 0.0)
    for _ in range(3):
        done = bench.run(sampler(steps))
        best = max(best, (steps / done.result["timing"]["seconds"], done.megabytes))
    return best


def instructions(bench: Bench, sampler: Sampler) -> str:
    """The difference between two runs leaves out start-up and printing."""
    if shutil.which("valgrind") is None:
        return "no valgrind"
    counts = bench.scratch / "callgrind"
    totals = []
    for steps in (1_000_000, 3_000_000):
        bench.run(
            ["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}", *sampler(steps)]
        )
        totals.append(int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0]))
    return f"{(totals[1] - totals[0]) / 2_000_000:,.0f}"


def run(bench: Bench) -> None:
    def measure(name: str, sampler: Sampler, steps: int, counted: bool = False) -> float:
        speed, megabytes = rate(bench, sampler, steps)
        show(
            name,
            f"{speed:,.0f}",
            f"{megabytes:.0f}",
            instructions(bench, sampler) if counted else "",
        )
        return speed

    def compare(name: str, table: Path, start: tuple[Command, str], steps: int) -> None:
        small = table == FIVE_FOUR
        own = measure(name, partial(ours, bench, table, (*PLAIN, *start[0])), steps, small)
        wired = partial(hard_wired, bench, table, start[1])
        other = measure("  hard-wired", wired, steps if small else steps // 10, small)
        show("  ratio", f"{own / other:.2f}")

    show("", "steps/s", "peak MB", "instructions")
    compare("5-4", FIVE_FOUR, ((), "0"), 10_000_000)
    dirichlet = partial(ours, bench, FIVE_FOUR, ("--engine", "mcmc", "--max-nodes", 64))
    measure("5-4, Dirichlet prior", dirichlet, 10_000_000, counted=True)
    for rows, steps in ((1_000, 5_000_000), (100_000, 1_000_000)):
        table = plant(bench.scratch, rows)
        start = (("--start", table.formula), table.for_baseline)
        compare(f"20 features x {rows:,} rows, at the rule", table.path, start, steps)

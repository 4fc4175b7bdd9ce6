"""The cost of a step of the plain sampler on one thread, beside a hard-wired one."""

import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure.planted import plant
from measure.rig import FIVE_FOUR, PLAIN, Command, Rig, show

# From a number of steps to the command that runs them.
Sampler = Callable[[int], Command]


def ours(rig: Rig, table: Path, options: Command, steps: int) -> Command:
    more = ("--threads", 1, "--chains", 1, "--steps", steps)
    return rig.infer_command("rr_dnf", table, *options, *more)


def hard_wired(rig: Rig, table: Path, start: str, steps: int) -> Command:
    return [rig.bin / "baseline", table, steps, start]


def rate(rig: Rig, sampler: Sampler, steps: int) -> tuple[float, float]:
    """Steps a second, summaries included but not loading, and peak megabytes: the best of three."""
    best = (0.0, 0.0)
    for _ in range(3):
        done = rig.run(sampler(steps))
        best = max(best, (steps / done.result["timing"]["seconds"], done.megabytes))
    return best


def instructions(rig: Rig, sampler: Sampler) -> str:
    """The difference between two runs leaves out start-up and printing."""
    if shutil.which("valgrind") is None:
        return "no valgrind"
    counts = rig.scratch / "callgrind"
    totals = []
    for steps in (1_000_000, 3_000_000):
        rig.run(["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}", *sampler(steps)])
        totals.append(int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0]))
    return f"{(totals[1] - totals[0]) / 2_000_000:,.0f}"


def run(rig: Rig) -> None:
    def measure(name: str, sampler: Sampler, steps: int, counted: bool = False) -> float:
        speed, megabytes = rate(rig, sampler, steps)
        show(
            name, f"{speed:,.0f}", f"{megabytes:.0f}", instructions(rig, sampler) if counted else ""
        )
        return speed

    def compare(name: str, table: Path, start: tuple[Command, str], steps: int) -> None:
        small = table == FIVE_FOUR
        own = measure(name, partial(ours, rig, table, (*PLAIN, *start[0])), steps, small)
        wired = partial(hard_wired, rig, table, start[1])
        other = measure("  hard-wired", wired, steps if small else steps // 10, small)
        show("  ratio", f"{own / other:.2f}")

    show("", "steps/s", "peak MB", "instructions")
    compare("5-4", FIVE_FOUR, ((), "0"), 10_000_000)
    dirichlet = partial(ours, rig, FIVE_FOUR, ("--engine", "mcmc", "--max-nodes", 64))
    measure("5-4, Dirichlet prior", dirichlet, 10_000_000, counted=True)
    for rows, steps in ((1_000, 5_000_000), (100_000, 1_000_000)):
        table = plant(rig.scratch, rows)
        start = (("--start", table.formula), table.for_baseline)
        compare(f"20 features x {rows:,} rows, at the rule", table.path, start, steps)

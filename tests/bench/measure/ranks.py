"""Two MPI ranks against one, and the sizes that limit how many more would help."""

import os
import shutil
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

from bench import FIVE_FOUR, Bench, Command, Run, UnavailableError, show

LEARNERS = 40
RANDOM_CONCEPTS = ("--random", 4, "--dimensions", 4, "--positives", "3,4", "--negatives", 3)


def launcher(ranks: int) -> Command:
    """Shared memory and the loopback interface only."""
    root = ("--allow-run-as-root",) if os.geteuid() == 0 else ()
    local = ("--mca", "pml", "ob1", "--mca", "btl", "self,vader")
    return ("mpirun", "-n", ranks, *root, *local, "--mca", "oob_tcp_if_include", "lo")


def race(bench: Bench, name: str, command: Command) -> None:
    """The best of each, taken in turns. They must give one result."""
    runs: dict[int, list[Run]] = {1: [], 2: []}
    results = []
    for _ in bench.seeds(2):
        for ranks, done in runs.items():
            done.append(bench.run((*launcher(ranks), *command, "--json", "--threads", 1)))
            results.append(done[-1].result | {"timing": None})
    if any(result != results[0] for result in results):
        raise SystemExit(f"{name}: the result depends on the number of ranks")
    one, two = (min(done, key=lambda run: run.seconds) for done in runs.values())
    wall = (one.seconds, two.seconds, one.seconds / two.seconds)
    show(name, *(f"{cell:.2f}" for cell in (*wall, one.core_seconds, two.core_seconds)))


def piece_sizes(checkpoint: Path) -> dict[str, list[int]]:
    """Bytes of each outermost piece, by the call that it belongs to."""
    sizes = defaultdict(list)
    with checkpoint.open("rb") as file:
        file.readline()
        while head := file.readline():
            key, _, value = file.read(int(head.split()[0]) + 1).partition(b"\n")
            if key.startswith(b"/") and key.count(b"/") == 2:
                sizes[key.decode().split("/")[1]].append(len(value) - 1)
    return sizes


def show_pieces(bench: Bench, name: str, command: Command) -> None:
    """A run that cannot print its result leaves its checkpoint, which holds what ranks send."""
    checkpoint = bench.scratch / "checkpoint"
    words = [str(word) for word in (*command, "--checkpoint", checkpoint)]
    with Path("/dev/full").open("wb") as full:
        subprocess.run(words, stdout=full, stderr=subprocess.DEVNULL, check=False)
    for call, sizes in sorted(piece_sizes(checkpoint).items(), key=lambda item: int(item[0])):
        median, total = statistics.median(sizes) / 1000, sum(sizes) / 1000
        show(f"{name}, stage {int(call) + 1}", len(sizes), f"{median:.1f}", f"{total:.0f}")
    checkpoint.unlink()


def fit_by_participant(bench: Bench, name: str, design: Command, *options: object) -> Command:
    """Of simulated learners."""
    program, trials = bench.bin / "gramarye", bench.scratch / name
    sampling = ("--choice", "sampling")
    simulate = (program, "simulate", "rr_dnf", *design, "--learners", LEARNERS, *sampling)
    bench.run((*simulate, "--budget", 0.01)).output.rename(trials)
    return (program, "fit", "rr_dnf", trials, "--by", "learner", *sampling, *options)


def jobs(bench: Bench) -> dict[str, Command]:
    infer = (bench.bin / "gramarye", "infer", "rr_dnf", FIVE_FOUR)
    return {
        f"fit, {LEARNERS} people, 4 concepts": fit_by_participant(
            bench, "four.csv", RANDOM_CONCEPTS, "--concept", "concept"
        ),
        f"fit, {LEARNERS} people, 5-4": fit_by_participant(bench, "one.csv", (FIVE_FOUR,)),
        f"hierarchical fit, {LEARNERS} people, 4 concepts": (
            *fit_by_participant(bench, "all.csv", RANDOM_CONCEPTS, "--concept", "concept"),
            "--hierarchical",
        ),
        "infer, 4 chains": (*infer, "--steps", 1_000_000),
        "infer, 8 folds": (*infer, "--folds", 8, "--steps", 20_000),
    }


def speed(bench: Bench) -> None:
    if shutil.which("mpirun") is None:
        raise UnavailableError("there is no mpirun")
    show("", "1 rank, s", "2 ranks, s", "speed-up", "1, core-s", "2, core-s")
    for name, command in jobs(bench).items():
        race(bench, name, command)
    race(bench, "start-up", (bench.bin / "gramarye", "infer", "rr_dnf", FIVE_FOUR, "--steps", 1))


def pieces(bench: Bench) -> None:
    show("", "pieces", "median kB", "in all, kB")
    for name, command in jobs(bench).items():
        show_pieces(bench, name, command)

"""Measures speed, accuracy and memory, and fits published data. See docs/results.md."""

import argparse
import tempfile
from pathlib import Path

from bench import PROJECT, Bench, UnavailableError
from measure import (
    accuracy,
    designs,
    modes,
    populations,
    programs,
    ranks,
    rule_lists,
    scaling,
    search,
    steps,
)
from published import (
    counting,
    kinship,
    languages,
    lists,
    numbers,
    people,
    recovery,
    regression,
    sets,
    tables,
    words,
)

PERFORMANCE = {
    "steps": steps.run,
    "reference": accuracy.reference,
    "race": accuracy.race,
    "calibration": accuracy.calibration,
    "modes": modes.run,
    "reproduce": accuracy.reproduce,
    "planted": search.planted,
    "tables": search.tables,
    "rule-list-growth": rule_lists.growth,
    "rule-list-calibration": rule_lists.calibration,
    "number-words": programs.number_words,
    "knowers": programs.knowers,
    "recursion": programs.recursion,
    "program-memory": programs.memory,
    "coverage": populations.coverage,
    "jags": populations.against_jags,
    "rivals": designs.rivals,
    "stimuli": designs.chosen_stimuli,
    "scaling": scaling.growth,
    "memory": scaling.memory,
    "ranks": ranks.speed,
    "pieces": ranks.pieces,
}
STUDIES = {
    "rule-lists": tables.run,
    "numbers": numbers.run,
    "words": words.run,
    "sets": sets.run,
    "counting": counting.run,
    "lists": lists.library,
    "list-primitives": lists.primitives,
    "lists-held-out": lists.held_out,
    "six-languages": languages.first_six,
    "languages": languages.every_language,
    "kinship": kinship.run,
    "regression": regression.run,
    "recovery": recovery.run,
    "shepard": people.shepard,
    "continuous": people.continuous,
    "participants": people.participants,
    "person": people.person,
    "everyone": people.everyone,
    "population": people.population,
    "aliens": people.aliens,
    "number-weights": numbers.weights,
    "weights": people.weights,
}
BENCHMARKS = PERFORMANCE | STUDIES
GROUPS = {"performance": PERFORMANCE, "studies": STUDIES, "all": BENCHMARKS}


def measure(name: str, benches: list[Bench]) -> None:
    """Runs one benchmark on each build, and compares the processor time that they take."""
    try:
        for bench in benches:
            print(f"\n{name}" if bench is benches[0] else f"{name}, with {bench.bin}", flush=True)
            BENCHMARKS[name](bench)
    except UnavailableError as reason:
        print(f"  skipped: {reason}")
        return
    own, *others = (sum(bench.core_seconds) for bench in benches)
    for other in others:
        print(f"{own:.1f} core seconds against {other:.1f}: a ratio of {own / other:.3f}")


def main() -> None:
    choices = ", ".join([*BENCHMARKS, *GROUPS])
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--bin", type=Path, default=PROJECT / "build/bin", metavar="FOLDER")
    parser.add_argument("--beside", type=Path, metavar="FOLDER", help="another build's programs")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the published data sets")
    parser.add_argument("--threads", type=int, default=1, help="default: 1")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--seeds", type=int, help="how many, for a benchmark that tries several")
    parser.add_argument("names", nargs="*", default=["steps"], metavar="NAME", help=choices)
    options = parser.parse_args()
    names = [name for given in options.names for name in GROUPS.get(given, [given])]
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {choices}")
    folders = [folder.resolve() for folder in (options.bin, options.beside) if folder]
    for folder in folders:
        if not (folder / "gramarye").is_file():
            parser.error(f"there is no program in {folder}; build it, or name another folder")
    with tempfile.TemporaryDirectory() as scratch:
        settings = (options.data, Path(scratch), options.threads, options.seed, options.seeds)
        for name in names:
            measure(name, [Bench(folder, *settings) for folder in folders])


if __name__ == "__main__":
    main()

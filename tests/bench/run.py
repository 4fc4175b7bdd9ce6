"""Measures speed, accuracy and memory, and fits published data. See docs/results.md."""

import argparse
import tempfile
from pathlib import Path

from bench import PROJECT, Bench, UnavailableError
from measure import accuracy, ranks, scaling, search, steps
from published import counting, numbers, people, recovery, regression, sets, words

PERFORMANCE = {
    "steps": steps.run,
    "reference": accuracy.reference,
    "race": accuracy.race,
    "calibration": accuracy.calibration,
    "planted": search.planted,
    "tables": search.tables,
    "scaling": scaling.growth,
    "memory": scaling.memory,
    "ranks": ranks.speed,
    "pieces": ranks.pieces,
}
STUDIES = {
    "numbers": numbers.run,
    "words": words.run,
    "sets": sets.run,
    "counting": counting.run,
    "regression": regression.run,
    "recovery": recovery.run,
    "shepard": people.shepard,
    "continuous": people.continuous,
    "participants": people.participants,
    "weights": people.weights,
}
BENCHMARKS = PERFORMANCE | STUDIES
GROUPS = {"performance": PERFORMANCE, "studies": STUDIES, "all": BENCHMARKS}


def main() -> None:
    choices = ", ".join([*BENCHMARKS, *GROUPS])
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--bin", type=Path, default=PROJECT / "build/bin", metavar="FOLDER")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the published data sets")
    parser.add_argument("--threads", type=int, help="default: 2 for performance, 1 for a study")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--seeds", type=int, help="how many, for a benchmark that tries several")
    parser.add_argument("names", nargs="*", default=["steps"], metavar="NAME", help=choices)
    options = parser.parse_args()
    names = [name for given in options.names for name in GROUPS.get(given, [given])]
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {choices}")
    folder = options.bin.resolve()
    if not (folder / "gramarye").is_file():
        parser.error(f"there is no program in {folder}; build it, or name its folder with --bin")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            print(f"\n{name}", flush=True)
            threads = options.threads or (1 if name in STUDIES else 2)
            bench = Bench(folder, options.data, Path(scratch), threads, options.seed, options.seeds)
            try:
                BENCHMARKS[name](bench)
            except UnavailableError as reason:
                print(f"  skipped: {reason}")


if __name__ == "__main__":
    main()

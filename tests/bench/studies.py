#!/usr/bin/env python3
"""Measures presets and fits on published data: see docs/presets.md and docs/fitting.md."""

import argparse
import tempfile
from pathlib import Path

from published import counting, numbers, people, recovery, regression, sets, words
from published.common import PROJECT, Bench, MissingDataError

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROJECT / "build/bin/gramarye")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the published data sets")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(STUDIES)} (default: all)")
    options = parser.parse_args()
    if unknown := [name for name in options.studies if name not in STUDIES]:
        parser.error(f"there is no study {unknown[0]!r}; choose from {', '.join(STUDIES)}")
    if not options.program.is_file():
        parser.error(f"there is no program {options.program}; build it, or name it with --program")
    with tempfile.TemporaryDirectory() as scratch:
        program = options.program.resolve()
        bench = Bench(program, options.data, Path(scratch), options.threads, options.seed)
        for name in options.studies or STUDIES:
            print(name, flush=True)
            try:
                STUDIES[name](bench)
            except MissingDataError as reason:
                print(f"  skipped: {reason}")


if __name__ == "__main__":
    main()

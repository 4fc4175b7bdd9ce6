#!/usr/bin/env python3
"""Measures speed, accuracy and memory. docs/performance.md gives the method and the figures."""

import argparse
import tempfile
from pathlib import Path

from measure import accuracy, ranks, scaling, search, steps
from measure.rig import Rig
from published.common import PROJECT

SECTIONS = {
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=PROJECT / "build/bin", metavar="FOLDER")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the published data sets")
    parser.add_argument("--seeds", type=int, help="instead of each section's own number")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}, or all")
    options = parser.parse_args()
    names = list(SECTIONS) if options.sections == ["all"] else options.sections or ["steps"]
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    with tempfile.TemporaryDirectory() as scratch:
        rig = Rig(options.bin.resolve(), options.data, Path(scratch), options.seeds)
        for name in names:
            print(f"\n{name}", flush=True)
            SECTIONS[name](rig)


if __name__ == "__main__":
    main()

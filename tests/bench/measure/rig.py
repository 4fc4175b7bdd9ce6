"""Runs the programs as a user would, and takes their time and peak memory from outside."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from published.common import PROJECT, Result

FIVE_FOUR = PROJECT / "tests/samples/medin_schaffer_1978.csv"
# The model that Fleet and the baseline run.
PLAIN = ("--engine", "mcmc", "--prior", "fixed", "--max-nodes", 64)

Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    output: Path
    seconds: float
    megabytes: float
    core_seconds: float

    @property
    def result(self) -> Result:
        """Read it before the next run replaces it."""
        with self.output.open(encoding="utf-8") as file:
            result: Result = json.load(file)
        return result


@dataclass(frozen=True)
class Rig:
    bin: Path
    data: Path | None
    scratch: Path
    seed_count: int | None

    def seeds(self, usual: int) -> range:
        return range(1, 1 + (self.seed_count or usual))

    def run(self, command: Command) -> Run:
        output, errors = self.scratch / "output", self.scratch / "errors"
        # The peak that the kernel reports for a child starts from its parent's, so GNU time, which
        # is small, stands in between.
        peak = self.scratch / "peak"
        words = [str(word) for word in ("time", "-f", "%M %U", "-o", peak, *command)]
        with output.open("wb") as out, errors.open("wb") as err:
            start = time.perf_counter()
            status = subprocess.run(words, stdout=out, stderr=err, check=False).returncode
            seconds = time.perf_counter() - start
        if status != os.EX_OK:
            raise SystemExit(f"{' '.join(words)} failed:\n{errors.read_text()}")
        kilobytes, core_seconds = map(float, peak.read_text().split())
        return Run(output, seconds, kilobytes / 1024, core_seconds)

    def infer_command(self, grammar: str, table: Path, *options: object) -> Command:
        threads = () if "--threads" in options else ("--threads", 2)
        return [self.bin / "gramarye", "infer", grammar, table, "--json", *threads, *options]

    def infer(self, grammar: str, table: Path, *options: object) -> Run:
        return self.run(self.infer_command(grammar, table, *options))


def show(name: str, *cells: object) -> None:
    print(f"  {name:<44}" + "".join(f"{cell!s:>14}" for cell in cells), flush=True)

"""Runs the programs as a user would, and takes their time and peak memory from outside."""

import csv
import json
import os
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
FIVE_FOUR = PROJECT / "tests/samples/medin_schaffer_1978.csv"
# The model that Fleet and the baseline run.
PLAIN = ("--engine", "mcmc", "--prior", "fixed", "--max-nodes", 64)

Command = Sequence[object]
Row = dict[str, str]
Result = dict[str, Any]


class UnavailableError(Exception):
    """The benchmark is skipped, because a data set or a tool that it needs is absent."""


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
class Bench:
    bin: Path
    data: Path | None
    scratch: Path
    threads: int
    seed: int
    seed_count: int | None
    # The processor time of each run so far.
    core_seconds: list[float] = field(default_factory=list)

    def seeds(self, usual: int) -> range:
        return range(self.seed, self.seed + (self.seed_count or usual))

    def file(self, name: str) -> Path:
        if self.data is None:
            raise UnavailableError("no --data folder was given")
        if not (self.data / name).is_file():
            raise UnavailableError(f"there is no {self.data / name}")
        return self.data / name

    def read(self, name: str) -> list[Row]:
        with self.file(name).open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
        """Replaces the table that was written before."""
        path = self.scratch / "table.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    def run(self, command: Command) -> Run:
        output, errors = self.scratch / "output", self.scratch / "errors"
        # The peak that the kernel reports for a child starts from its parent's, so GNU time, which
        # is small, stands in between.
        peak = self.scratch / "peak"
        words = [str(word) for word in ("time", "-f", "%M %U %S", "-o", peak, *command)]
        with output.open("wb") as out, errors.open("wb") as err:
            start = time.perf_counter()
            status = subprocess.run(words, stdout=out, stderr=err, check=False).returncode
            seconds = time.perf_counter() - start
        if status != os.EX_OK:
            raise SystemExit(f"{' '.join(words)} failed:\n{errors.read_text()}")
        kilobytes, user, system = map(float, peak.read_text().split())
        self.core_seconds.append(user + system)
        return Run(output, seconds, kilobytes / 1024, user + system)

    def command(self, *words: object) -> Command:
        """A job that prints JSON, with this bench's threads and seed unless `words` give others."""
        threads = () if "--threads" in words else ("--threads", self.threads)
        seed = () if "--seed" in words else ("--seed", self.seed)
        return [self.bin / "gramarye", *words, "--json", *threads, *seed]

    def job(self, *words: object) -> Run:
        return self.run(self.command(*words))

    def infer(self, grammar: str | Path, table: Path, *options: object) -> Run:
        return self.job("infer", grammar, table, *options)


def show(name: str, *cells: object) -> None:
    print(f"  {name:<44}" + "".join(f"{cell!s:>14}" for cell in cells), flush=True)


def preset(name: str) -> Path:
    return PROJECT / "grammars" / f"{name}.gram"


def group_by(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return dict(groups)


def predictions(result: Result) -> dict[str, float]:
    return {row["id"]: row["probability"] for row in result["predictions"]}


def r_squared(pairs: Sequence[tuple[float, float]]) -> float:
    """The squared correlation of (model, people) pairs."""
    return statistics.correlation([pair[0] for pair in pairs], [pair[1] for pair in pairs]) ** 2

"""What the studies share. They use the command line alone, so they measure what a user gets."""

import csv
import json
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[3]

Row = dict[str, str]
Result = dict[str, Any]


class MissingDataError(Exception):
    """The study is skipped."""


@dataclass(frozen=True)
class Bench:
    program: Path
    data: Path | None
    scratch: Path
    threads: int
    seed: int

    def file(self, name: str) -> Path:
        if self.data is None:
            raise MissingDataError("no --data folder was given")
        if not (self.data / name).is_file():
            raise MissingDataError(f"there is no {self.data / name}")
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

    def infer(self, grammar: Path, table: Path, *options: str | Path) -> Result:
        return self.job("infer", grammar, table, *options)

    def job(self, *words: str | Path) -> Result:
        command: list[str | Path] = [self.program, *words, "--json"]
        command += ["--threads", str(self.threads), "--seed", str(self.seed)]
        finished = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if finished.returncode != 0:
            raise SystemExit(f"{self.program} failed:\n{finished.stderr}")
        result: Result = json.loads(finished.stdout)
        return result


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

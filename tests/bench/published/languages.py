"""Yang and Piantadosi's (2022) formal languages, each learned from 100 tokens."""

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import Bench, Result, Row, group_by, show
from published.membership import TESTS

FIRST_SIX = ("An", "ABn", "AnBn", "AnBnCn", "XXR", "Dyck")
SECONDS = 30
GOOD = 0.9
SHORTEST = 30_000


@dataclass(frozen=True)
class Language:
    name: str
    sample: Sequence[Row]
    commonest: Sequence[str]

    def has(self, string: str) -> bool:
        """With no test, only the strings that are known count, which can only lower a score."""
        known = {*self.commonest, *(row["string"] for row in self.sample)}
        test = TESTS.get(self.name)
        if test is not None and not all(map(test, known)):
            raise SystemExit(f"the test for {self.name} refuses one of its strings")
        return string in known if test is None else test(string)

    def table(self, bench: Bench) -> Path:
        rows = ((row["string"], row["count"]) for row in self.sample)
        return bench.table(("label", "count"), rows)

    def infer(self, bench: Bench, *options: object) -> tuple[Result, float]:
        run = bench.infer("formal_languages", self.table(bench), "--repeats", "count", *options)
        return run.result, run.core_seconds

    def gives(self, bench: Bench, result: Result, strings: Sequence[str]) -> list[bool]:
        """Whether the best program, run alone, can give each string."""
        grammar, test = bench.scratch / "best.gram", bench.scratch / "strings.csv"
        formula = result["merged_rules"][0]["formula"]
        grammar.write_text(f'Best -> {formula};\ninclude "formal_languages";\n', encoding="utf-8")
        test.write_text("label\n" + "".join(f'"{string}"\n' for string in strings), "utf-8")
        rows = bench.infer(grammar, self.table(bench), "--repeats", "count", "--test", test).result
        return [row["observed_probability"] > 0 for row in rows["predictions"]]

    def score(self, bench: Bench, result: Result) -> tuple[float, float]:
        """The precision and recall of the best program."""
        outputs = [output["value"] for output in result["outputs"]]
        precision = statistics.mean(map(self.has, outputs)) if outputs else 0
        if not self.commonest:
            return precision, math.nan
        return precision, statistics.mean(self.gives(bench, result, self.commonest))

    def is_learned(self, bench: Bench, result: Result) -> bool:
        """Both scores are 1, and of the shortest strings it gives none that the language lacks."""
        if not result.get("outputs") or self.score(bench, result) != (1, 1):
            return False
        symbols = sorted({symbol for row in self.sample for symbol in row["string"]})
        strings = (
            "".join(letters)
            for length in range(50)
            for letters in itertools.product(symbols, repeat=length)
        )
        others = itertools.filterfalse(TESTS[self.name], itertools.islice(strings, SHORTEST))
        return not any(self.gives(bench, result, list(others)))


def read_languages(bench: Bench) -> dict[str, Language]:
    commonest = group_by(bench.read("languages/top25.csv"), "language")
    return {
        name: Language(name, sample, [row["string"] for row in commonest.get(name, [])])
        for name, sample in group_by(bench.read("languages/samples.csv"), "language").items()
    }


def seconds_to_learn(bench: Bench, language: Language, seed: int, most: float) -> float:
    """By the job's own clock, which leaves out starting the program and reading the table.

    A time limit only cuts a run short, so it is raised until the best program is right.
    """
    limit = 0.001
    while limit < most:
        result, _ = language.infer(bench, "--seed", seed, "--time-limit", limit, "--top", 1)
        if language.is_learned(bench, result):
            return min(float(result["timing"]["seconds"]), most)
        limit *= 1.5
    return most


def first_six(bench: Bench) -> None:
    languages = read_languages(bench)
    show("", "learned", "median run, s", "longest, s", "right by, s", "9 in 10 by")
    for name in FIRST_SIX:
        whole, soonest = [], []
        for seed in bench.seeds(10):
            result, seconds = languages[name].infer(bench, "--seed", seed)
            whole.append(seconds)
            learned = languages[name].is_learned(bench, result)
            soonest.append(
                seconds_to_learn(bench, languages[name], seed, seconds) if learned else math.inf
            )
        soonest.sort()
        times = (
            statistics.median(whole),
            max(whole),
            statistics.median(soonest),
            soonest[math.ceil(GOOD * len(soonest)) - 1],
        )
        count = f"{sum(map(math.isfinite, soonest))} of {len(soonest)}"
        show(name, count, *(f"{seconds:.3g}" for seconds in times))


def every_language(bench: Bench) -> None:
    show("", "precision", "recall", "core-seconds")
    good = 0
    languages = read_languages(bench)
    for name, language in languages.items():
        result, seconds = language.infer(bench, "--time-limit", SECONDS / bench.threads)
        precision, recall = language.score(bench, result)
        good += precision >= GOOD and recall >= GOOD
        show(name, f"{precision:.2f}", f"{recall:.2f}", f"{seconds:.1f}")
    show(f"both at {GOOD} or more", f"{good} of {len(languages)}")

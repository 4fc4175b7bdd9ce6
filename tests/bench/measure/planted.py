"""Made-up tables of binary features whose labels follow a planted rule, with 5% flipped."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

Term = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class Planted:
    path: Path
    # Three terms of three (feature, value) literals, on nine different features.
    terms: frozenset[Term]

    @property
    def formula(self) -> str:
        return " or ".join(" and ".join(f"x.f{f} == {v}" for f, v in t) for t in self.ordered())

    @property
    def for_baseline(self) -> str:
        return " ".join(",".join(str(2 * f + v) for f, v in t) for t in self.ordered())

    def ordered(self) -> list[list[tuple[int, int]]]:
        return sorted(sorted(term) for term in self.terms)

    def matches(self, formula: str) -> bool:
        """Whether a formula is the planted one, up to order."""
        terms = (re.findall(r"x\.f(\d+) == (\d)", term) for term in formula.split(" or "))
        return {frozenset((int(f), int(v)) for f, v in term) for term in terms} == self.terms


def plant(folder: Path, rows: int, features: int = 20, seed: int = 1) -> Planted:
    chance = random.Random(seed)
    literals = [(feature, chance.getrandbits(1)) for feature in chance.sample(range(features), 9)]
    terms = [literals[at : at + 3] for at in (0, 3, 6)]
    tests = [(sum(1 << f for f, _ in term), sum(v << f for f, v in term)) for term in terms]
    path = folder / "planted.csv"
    with path.open("w", encoding="utf-8") as file:
        file.write(",".join(f"f{feature}" for feature in range(features)) + ",label\n")
        for _ in range(rows):
            bits = chance.getrandbits(features)
            label = any(bits & mask == wanted for mask, wanted in tests) ^ (chance.random() < 0.05)
            file.write(",".join(f"{bits:0{features}b}"[::-1]) + f",{label:d}\n")
    return Planted(path, frozenset(frozenset(term) for term in terms))

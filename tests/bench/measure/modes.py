"""Rules that fit about equally well, with no small change that leads from one to another."""

import math
import random
import statistics
from collections.abc import Sequence
from pathlib import Path

from bench import Bench, show

# The sizes of each rule's terms, and how many errors each rival makes. A rule needs two terms or
# more: with one, conjunctions that mix the rivals' columns would fit as well.
PROBLEMS = (
    ((3, 3), (0, 0)),
    ((3, 3), (0, 1, 2)),
    ((2, 3), (0, 1, 1, 3)),
    ((2, 2, 2), (0, 1, 2)),
)
ROWS = 900


def rivals(bench: Bench, terms: Sequence[int], errors: Sequence[int], seed: int) -> Path:
    """Rules of one form, each over columns of its own. The last rows have no label, and each is
    covered by one rule alone. At b = 1 a rule's share is then in proportion to exp(-errors)."""
    source = random.Random(seed)
    width = sum(terms)
    starts = [sum(terms[:i]) for i in range(len(terms))]

    def block(holds: bool) -> list[int]:
        while True:
            bits = [source.randrange(2) for _ in range(width)]
            if any(all(bits[i : i + n]) for i, n in zip(starts, terms, strict=True)) == holds:
                return bits

    def row(blocks: Sequence[list[int]], label: object) -> list[object]:
        return [*(bit for bits in blocks for bit in bits), label]

    labels = [i % 3 == 0 for i in range(ROWS)]
    rows = [row([block(label) for _ in errors], int(label)) for label in labels]
    rows += [row([block(count <= i) for count in errors], 1) for i in range(max(errors))]
    numbers = range(len(errors))
    rows += [row([[int(i == own)] * width for i in numbers], "") for own in numbers]
    return bench.table([*(f"r{i}_{j}" for i in numbers for j in range(width)), "label"], rows)


def run(bench: Bench) -> None:
    """The largest error in a rule's share, with a new table for each seed."""
    show("terms; errors", "within 0.02", "worst error", "converged", "core seconds")
    for terms, errors in PROBLEMS:
        shares = [math.exp(-count) / sum(math.exp(-each) for each in errors) for count in errors]
        for prior in ("fixed", "dirichlet"):
            gaps, seconds, converged = [], [], 0
            for seed in bench.seeds(10):
                table = rivals(bench, terms, errors, seed)
                done = bench.infer("rr_dnf", table, "--prior", prior, "--seed", seed)
                found = [row["probability"] for row in done.result["predictions"][-len(errors) :]]
                gaps.append(max(abs(p - share) for p, share in zip(found, shares, strict=True)))
                seconds.append(done.core_seconds)
                converged += done.result["converged"]
            right = f"{sum(gap <= 0.02 for gap in gaps)}/{len(gaps)}"
            cells = (f"{max(gaps):.4f}", converged, f"{statistics.median(seconds):.1f}")
            show(f"{terms}; {errors}; {prior}", right, *cells)

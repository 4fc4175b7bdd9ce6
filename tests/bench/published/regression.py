"""Whether the regression preset recovers 3 * x * x + 2 from made-up noisy points."""

import math
import random

from bench import Bench, preset

DATA_SETS = 10
POINTS = 30
NOISE = 0.5
# Mostly far outside the training range, where a formula that only comes close would show.
PROBES = (-100, -7.3, 0, 0.37, 1, 12.9, 1000)


def truth(x: float) -> float:
    return 3 * x * x + 2


def is_truth(bench: Bench, formula: str) -> bool:
    """The program evaluates the formula, as a grammar with that one rule."""
    grammar = bench.scratch / "one.gram"
    grammar.write_text(f"likelihood gaussian;\nS -> {formula};\n", encoding="utf-8")
    result = bench.infer(
        grammar, bench.table(["x", "label"], ((x, truth(x)) for x in PROBES))
    ).result
    values = [row["mean"] for row in result["predictions"]]
    return len(values) == len(PROBES) and all(
        math.isclose(value, truth(x), rel_tol=1e-6) for value, x in zip(values, PROBES, strict=True)
    )


def run(bench: Bench) -> None:
    recovered = 0
    for seed in range(DATA_SETS):
        draw = random.Random(seed)
        xs = [draw.uniform(-3, 3) for _ in range(POINTS)]
        table = bench.table(["x", "label"], ((x, draw.gauss(truth(x), NOISE)) for x in xs))
        best = bench.infer(preset("regression"), table, "--budget", "0.05").result["merged_rules"][
            0
        ]
        right = is_truth(bench, best["formula"])
        recovered += right
        print(f"  {'right' if right else 'wrong'}  {best['probability']:.3f} {best['formula']}")
    print(f"  the top rule is 3 * x * x + 2 for {recovered} of {DATA_SETS} data sets")

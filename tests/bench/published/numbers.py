"""The number game, against people's mean ratings and against simulated ones."""

import random

from bench import Bench, group_by, predictions, preset, r_squared

NUMBERS = range(1, 101)
SHOWN_SETS = ("16", "16 8 2 64")
SHOWN_PROBES = ("4", "32", "10", "17", "87")


def run(bench: Bench) -> None:
    pairs: list[tuple[float, float]] = []
    for examples, ratings in group_by(bench.read("numbers/tenenbaum.csv"), "examples").items():
        rows = [(n, n, 1 if str(n) in examples.split() else "") for n in NUMBERS]
        result = bench.infer(preset("number_game"), bench.table(["id", "n", "label"], rows)).result
        model = predictions(result)
        own = [(model[row["probe"]], float(row["rating"])) for row in ratings]
        pairs += own
        best = result["rules"][0]
        print(
            f"  {examples:12} R² {r_squared(own):.3f}  {result['engine']}"
            f"  {best['probability']:.3f} {best['formula']}"
        )
        if examples in SHOWN_SETS:
            print(" " * 15 + "  ".join(f"P({n}) {model[n]:.3f}" for n in SHOWN_PROBES))
    print(f"  R² over all {len(pairs)} ratings: {r_squared(pairs):.3f}")


def weights(bench: Bench) -> None:
    """Fits the weights to 255 sets of examples, each with 30 numbers judged by ten people.

    The people are made up: they mostly accept the members of the set that the examples came from.
    """
    source = random.Random(bench.seed)
    concepts = [
        *(range(step, 101, step) for step in range(2, 13)),
        *(range(low, low + 15) for low in range(1, 86, 7)),
        *(range(digit, 101, 10) for digit in range(1, 10)),
        [n * n for n in range(1, 11)],
        [2**n for n in range(1, 7)],
    ]
    rows: list[tuple[object, ...]] = []
    for number in range(255):
        concept = source.choice(concepts)
        examples = source.sample(concept, source.randint(1, 4))
        judged = source.sample(NUMBERS, 30)
        for n in NUMBERS:
            yes = sum(source.random() < (0.8 if n in concept else 0.15) for _ in range(10))
            rows.append((number, n, 1 if n in examples else "", yes if n in judged else ""))
    table = bench.table(["set", "n", "label", "yes"], rows)
    options = "--concept set --response yes --out-of 10 --free weights".split()
    done = bench.job("fit", preset("number_game"), table, *options)
    print(
        f"  {done.core_seconds:.1f} core seconds, {done.megabytes:.0f} MB;"
        f" log likelihood {done.result['total']['log_likelihood']:.1f}"
    )

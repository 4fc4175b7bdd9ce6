"""The number game against people's mean ratings: one grammar, with nothing fitted."""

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

"""The second MONK's problem, under the grammar of the counting example."""

from bench import PROJECT, Bench


def run(bench: Bench) -> None:
    train, test = (bench.file(f"monks/monks-2-{part}.csv") for part in ("train", "test"))
    grammar = PROJECT / "examples/counting/counting.gram"
    result = bench.infer(
        grammar, train, "--label", "class", "--test", test, "--budget", "0.05"
    ).result
    best = result["merged_rules"][0]
    rows = result["predictions"]
    right = sum(row["predicted"] == row["observed"] for row in rows)
    print(f"  {best['probability']:.3f} {best['formula']}  ({result['engine']})")
    print(f"  {right} of {len(rows)} test rows are right")

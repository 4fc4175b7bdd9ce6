"""How many set concepts the first-order preset gets right, with one budget for all of them."""

from bench import Bench, group_by, preset

FEATURES = ("shape", "color", "size")
# The labels have no noise, so a mistake is made to cost more than the preset's default.
OPTIONS = ("--context", "set_number", "--set", "b=8", "--budget", "0.02")


def run(bench: Bench) -> None:
    concepts = group_by(bench.read("sets/responses.csv"), "concept")
    header = ("set_number", *FEATURES, "label")
    solved = 0
    seconds = 0.0
    for name in sorted(concepts, key=lambda name: int(name.removeprefix("hg"))):
        table = bench.table(header, ([row[column] for column in header] for row in concepts[name]))
        result = bench.infer(preset("first_order"), table, *OPTIONS).result
        best = result["rules"][0]
        solved += best["errors"] == 0
        seconds += result["timing"]["seconds"]
        print(f"  {name:6} {best['errors']:2} errors  {best['formula']}", flush=True)
    print(
        f"  the top rule is error-free for {solved} of {len(concepts)} concepts ({seconds:.0f} s)"
    )

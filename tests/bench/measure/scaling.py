"""How time and memory grow with threads, rows, features and the length of a run."""

from bench import FIVE_FOUR, PLAIN, Bench, show
from measure.planted import plant


def growth(bench: Bench) -> None:
    show("", "1 thread, s", "2 threads, s", "speed-up")
    for name, options in (
        ("default", ("--steps", 3_000_000)),
        ("mcmc", (*PLAIN, "--steps", 8_000_000)),
    ):
        one, two = (
            min(
                bench.infer("rr_dnf", FIVE_FOUR, *options, "--threads", n).seconds for _ in range(2)
            )
            for n in (1, 2)
        )
        show(f"5-4, {name} engine", f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}")

    show("default engine, 4 x 100,000 steps", "us a step", "in all, s", "peak MB")
    for rows, features in ((100_000, 20), (1_000_000, 20), (100_000, 200)):
        table = plant(bench.scratch, rows, features)
        done = bench.infer("rr_dnf", table.path, "--steps", 100_000)
        step = done.result["timing"]["seconds"] / 400_000 * 1e6
        cells = (f"{step:.1f}", f"{done.seconds:.1f}", f"{done.megabytes:.0f}")
        show(f"{features} features x {rows:,} rows", *cells)


def memory(bench: Bench) -> None:
    """Peak megabytes by the total number of steps."""
    totals = (100_000, 1_000_000, 10_000_000, 100_000_000)
    show("", *(f"{total:.0e}" for total in totals))
    table = plant(bench.scratch, 1_000).path
    runs = [(f"5-4, {engine}", FIVE_FOUR, engine) for engine in ("tempering", "smc", "mcmc")]
    for name, path, engine in [*runs, ("1,000 rows, tempering", table, "tempering")]:
        options = ("--engine", engine, "--chains", 4, "--steps")
        peaks = (bench.infer("rr_dnf", path, *options, total // 4).megabytes for total in totals)
        show(name, *(f"{peak:.0f}" for peak in peaks))

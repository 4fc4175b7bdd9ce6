"""Hierarchical fits against the populations that made their data, and against JAGS."""

import csv
import math
import random
import shutil
import statistics
import subprocess
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from bench import Bench, Result, UnavailableError, show

OBJECTS = list(product((0, 1), repeat=3))
PEOPLE = 12
BLOCKS = 8
FIT = ("--online", "--by", "condition,learner", "--hierarchical", "--between", "condition")


@dataclass(frozen=True)
class Population:
    b: float
    eta: float
    b_spread: float
    eta_spread: float

    def options(self) -> list[str]:
        values = ("--set", f"b={self.b}", "--set", f"eta={self.eta}")
        return [*values, "--vary", f"b={self.b_spread}", "--vary", f"eta={self.eta_spread}"]


def any_population(draws: random.Random) -> Population:
    """Not from the fit's own priors, under which coverage would be a matter of course."""
    b = math.exp(draws.uniform(math.log(0.3), math.log(3)))
    return Population(b, draws.uniform(0.03, 0.25), *(draws.uniform(0.2, 1) for _ in range(2)))


def simulate_study(
    bench: Bench, grammar: str | Path, populations: list[Population], draws: random.Random
) -> Path:
    """Two conditions, whose people all learn "a, and b or c" in one order."""
    order = [each for _ in range(BLOCKS) for each in draws.sample(OBJECTS, len(OBJECTS))]
    rows = []
    for condition, population in enumerate(populations):
        design = bench.table([*"abc", "label"], [(a, b, c, a & (b | c)) for a, b, c in order])
        options = ("--online", "--learners", PEOPLE, "--seed", draws.randrange(10**9))
        made = bench.job("simulate", grammar, design, *options, *population.options()).result
        rows += [(condition, *row.values()) for row in made["responses"]]
    return bench.table(["condition", "learner", *"abc", "label", "response"], rows)


def count_coverage(result: Result, populations: list[Population], counts: Counter[str]) -> None:
    def count(name: str, truth: float, low: float, high: float) -> None:
        counts[name] += 1
        counts[f"{name} covered"] += low <= truth <= high

    for own in result["population"]:
        name, made = own["name"], vars(populations[int(own["group"])])
        count(f"median of {name}", made[name], own["low"], own["high"])
        count(f"spread of {name}", made[f"{name}_spread"], own["spread_low"], own["spread_high"])
    for own in result["contrasts"]:
        first, second = (vars(population)[own["name"]] for population in populations)
        kind = "with none" if first == second else "with one"
        count(f"contrast in {own['name']}, {kind}", first - second, own["low"], own["high"])


def coverage(bench: Bench) -> None:
    """Every other study has no contrast."""
    counts: Counter[str] = Counter()
    converged = claims = 0
    seeds = bench.seeds(200)
    for seed in seeds:
        draws = random.Random(seed)
        first = any_population(draws)
        populations = [first, first if seed % 2 else any_population(draws)]
        result = bench.job(
            "fit", "rr_dnf", simulate_study(bench, "rr_dnf", populations, draws), *FIT
        ).result
        count_coverage(result, populations, counts)
        converged += result["converged"]
        claims += seed % 2 and any(own["low"] > 0 or own["high"] < 0 for own in result["contrasts"])
    show("", "intervals", "covered")
    for name in sorted(name for name in counts if not name.endswith("covered")):
        show(name, counts[name], f"{counts[f'{name} covered'] / counts[name]:.1%}")
    print(f"  {converged} of {len(seeds)} converged; {claims} with no contrast claimed some")


SMALL_GRAMMAR = "prior fixed; S -> P | P and P; P -> x[f] == v for f in features, v in [0, 1];"
JAGS_MODEL = """model {
  for (k in 1:2) {
    b_mean[k] ~ dnorm(0, 1 / 2.25)
    eta_mean[k] ~ dnorm(log(0.25), 1 / 2.25)
    b_spread[k] ~ dnorm(0, 1) T(0,)
    eta_spread[k] ~ dnorm(0, 1) T(0,)
  }
  for (i in 1:N) {
    log_b[i] ~ dnorm(b_mean[condition[i]], pow(b_spread[condition[i]], -2))
    logit_eta[i] ~ dnorm(eta_mean[condition[i]], pow(eta_spread[condition[i]], -2))
    eta[i] <- ilogit(logit_eta[i]) / 2
    for (e in 1:E) { odds[i, e] <- exp(-min(20, exp(log_b[i])) * (e - 1)) }
    for (t in 1:T) {
      inside[i, t] <- inprod(holding[t,], odds[i,]) / inprod(all[t,], odds[i,])
      response[i, t] ~ dbern(eta[i] + (1 - 2 * eta[i]) * inside[i, t])
    }
  }
}"""


def r_matrix(rows: list[list[float]]) -> str:
    cells = ",".join(str(cell) for column in zip(*rows, strict=True) for cell in column)
    return f"structure(c({cells}), .Dim = c({len(rows)}, {len(rows[0])}))"


def jags_data(table: Path) -> str:
    """At each trial, the prior of the rules with each number of errors more than the fewest."""
    with table.open(newline="") as file:
        rows = [[int(cell) for cell in row] for row in list(csv.reader(file))[1:]]
    trials = BLOCKS * len(OBJECTS)
    tests = [{each for each in OBJECTS if each[f] == v} for f in range(3) for v in (0, 1)]
    rules = [(test, 1 / 12) for test in tests] + [(p & q, 1 / 72) for p in tests for q in tests]
    errors = [0] * len(rules)
    every, holding = ([[0.0] * trials for _ in range(trials)] for _ in range(2))
    for t, row in enumerate(rows[:trials]):
        holds = [tuple(row[2:5]) in extension for extension, _ in rules]
        for (_, prior), inside, count in zip(rules, holds, errors, strict=True):
            every[t][count - min(errors)] += prior
            holding[t][count - min(errors)] += prior * inside
        errors = [count + (inside != row[5]) for inside, count in zip(holds, errors, strict=True)]
    people = [rows[first : first + trials] for first in range(0, len(rows), trials)]
    values = {
        "N": len(people),
        "T": trials,
        "E": trials,
        "condition": f"c({','.join(str(person[0][0] + 1) for person in people)})",
        "response": r_matrix([[row[-1] for row in person] for person in people]),
        "all": r_matrix(every),
        "holding": r_matrix(holding),
    }
    return "".join(f'"{name}" <- {value}\n' for name, value in values.items())


def jags_draws(folder: Path, table: Path) -> dict[str, list[float]]:
    (folder / "model.bug").write_text(JAGS_MODEL)
    (folder / "data.R").write_text(jags_data(table))
    monitors = [f"monitor {a}_{b}" for a in ("b", "eta") for b in ("mean", "spread")]
    script = ['model in "model.bug"', 'data in "data.R"', "compile", "initialize", "update 2000"]
    (folder / "script").write_text("\n".join([*script, *monitors, "update 40000", "coda *", ""]))
    subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
    values = [
        float(line.split()[1]) for line in (folder / "CODAchain1.txt").read_text().splitlines()
    ]
    index = [line.split() for line in (folder / "CODAindex.txt").read_text().splitlines()]
    return {name: values[int(first) - 1 : int(last)] for name, first, last in index}


def against_jags(bench: Bench) -> None:
    """The share of JAGS's draws below each of our quantiles."""
    if shutil.which("jags") is None:
        raise UnavailableError("there is no jags")
    grammar = bench.scratch / "small.gram"
    grammar.write_text(SMALL_GRAMMAR)
    populations = [Population(1, 0.1, 0.6, 0.6), Population(0.3, 0.1, 0.6, 0.6)]
    table = simulate_study(bench, grammar, populations, random.Random(bench.seed))
    result = bench.job("fit", grammar, table, *FIT, "--draws", 10_000).result
    theirs = jags_draws(bench.scratch, table)
    show("", "0.025", "0.5", "0.975")
    for own in result["population"]:
        name, k = own["name"], int(own["group"]) + 1
        ends = [own[key] for key in ("low", "median", "high")]
        means = [math.log(end if name == "b" else end / (0.5 - end)) for end in ends]
        spreads = [own[key] for key in ("spread_low", "spread", "spread_high")]
        for title, ours in ((f"{name}_mean[{k}]", means), (f"{name}_spread[{k}]", spreads)):
            show(title, *(f"{statistics.mean(x < end for x in theirs[title]):.3f}" for end in ours))
